//! Intel's assembler.

use std::path::Path;

use crate::common::tool;

/// The dwords of a listing, which must draw no warning.
pub fn assemble(listing: &str) -> Option<Vec<u32>> {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("listing.s");
    let output = folder.path().join("code.bin");
    std::fs::write(&input, listing).unwrap();
    run(&["-a", "-Wregions", "-Wtypes"], &input, &output)?;
    let bytes = std::fs::read(output).unwrap();
    Some(bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect())
}

pub fn disassemble(code: &[u32]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("code.bin");
    let output = folder.path().join("listing.s");
    std::fs::write(&input, code.iter().flat_map(|dword| dword.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    run(&["-d"], &input, &output)?;
    Some(std::fs::read_to_string(output).unwrap())
}

fn run(flags: &[&str], input: &Path, output: &Path) -> Option<()> {
    let result = tool("iga64")?.arg("-p=xehpg").args(flags).arg(input).arg("-o").arg(output).output().unwrap();
    let said = String::from_utf8_lossy(&[result.stdout, result.stderr].concat()).into_owned();
    assert!(result.status.success() && said.is_empty(), "iga64: {said}");
    Some(())
}
