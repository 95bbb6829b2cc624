//! NVIDIA's disassembler.

use nvidia_isa::Generation;

use crate::common::tool;

/// Each instruction, as [`bare`] makes it.
pub fn disassemble(generation: Generation, code: &[u32]) -> Option<Vec<String>> {
    let bytes: Vec<u8> = code.iter().flat_map(|dword| dword.to_le_bytes()).collect();
    run(&["--binary", &format!("SM{}", generation.number())], &bytes)
}

pub fn run(flags: &[&str], bytes: &[u8]) -> Option<Vec<String>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let result = tool("nvdisasm")?.arg("--no-dataflow").args(flags).arg(file.path()).output().unwrap();
    assert!(result.status.success(), "nvdisasm: {}", String::from_utf8_lossy(&result.stderr));
    let listing = String::from_utf8(result.stdout).unwrap();
    Some(
        listing
            .lines()
            .filter_map(|line| line.split_once("*/")?.1.split_once(';'))
            .map(|(text, _)| bare(text))
            .collect(),
    )
}

/// Without spaces, and without the hints for the operand cache, which the decoder passes over.
pub fn bare(instruction: &str) -> String {
    instruction.replace(".reuse", "").split_whitespace().collect()
}
