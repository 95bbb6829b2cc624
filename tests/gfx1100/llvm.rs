//! Machine code from LLVM's tools.

use amd::isa::WaveSize;
use amd_emulator::Resources;

use crate::common::{pipe, tool};

/// The dwords of each instruction in `text`, according to `llvm-mc`.
pub fn assemble(text: &str, wave: WaveSize) -> Option<Vec<Vec<u32>>> {
    let mut command = tool("llvm-mc-22")?;
    command.args(["-triple=amdgcn--amdpal", "-mcpu=gfx1100", "-show-encoding"]);
    command.args((wave == WaveSize::Wave64).then_some("-mattr=+wavefrontsize64"));
    let listing = String::from_utf8(pipe(command, text)).unwrap();
    let encodings = listing.lines().filter_map(|line| line.split_once("encoding: [")?.1.strip_suffix(']'));
    let bytes =
        |list: &str| list.split(',').map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap()).collect::<Vec<_>>();
    Some(encodings.map(|list| dwords(&bytes(list))).collect())
}

/// The whole of `.text`, with its branches resolved.
pub fn assemble_section(text: &str, wave: WaveSize) -> Option<Vec<u32>> {
    let mut command = tool("llvm-mc-22")?;
    command.args(["-triple=amdgcn--amdpal", "-mcpu=gfx1100", "-filetype=obj", "-o", "-"]);
    command.args((wave == WaveSize::Wave64).then_some("-mattr=+wavefrontsize64"));
    Some(dwords(Object(pipe(command, &format!("all:\n{text}\n.size all, . - all\n"))).symbol("all")))
}

fn dwords(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
}

/// Compiles OpenCL C, without the device libraries.
pub fn compile_opencl(source: &str, wave: WaveSize) -> Option<Object> {
    clang(
        source,
        wave,
        &["--target=amdgcn-amd-amdhsa", "-xcl", "-cl-std=CL2.0", "-cl-fp32-correctly-rounded-divide-sqrt"],
    )
}

/// Compiles LLVM IR, and gives the code of one function.
pub fn compile_shader(source: &str, function: &str, wave: WaveSize) -> Option<Vec<u32>> {
    Some(dwords(clang(source, wave, &["--target=amdgcn--amdpal", "-xir"])?.symbol(function)))
}

fn clang(source: &str, wave: WaveSize, language: &[&str]) -> Option<Object> {
    let mut command = tool("clang-22")?;
    command.args(language).args(["-mcpu=gfx1100", "-nogpulib", "-O2", "-c", "-", "-o", "-"]);
    command.args((wave == WaveSize::Wave64).then_some("-mwavefrontsize64"));
    Some(Object(pipe(command, source)))
}

/// An ELF64 object file.
pub struct Object(Vec<u8>);

pub struct Kernel {
    pub code: Vec<u32>,
    pub resources: Resources,
    /// Where the kernel expects the pointer to its arguments.
    pub arguments_sgpr: u16,
}

impl Object {
    /// Reads a kernel's code and its HSA kernel descriptor.
    pub fn kernel(&self, name: &str) -> Kernel {
        let descriptor = dwords(self.symbol(&format!("{name}.kd")));
        let lds_bytes = descriptor[0] as usize;
        let scratch_bytes_per_lane = descriptor[1] as usize;
        // The dispatch and queue pointers come first, if the kernel asks for them.
        let earlier_pointers = (descriptor[14] & 0b110).count_ones() as u16;
        Kernel {
            code: dwords(self.symbol(name)),
            resources: Resources { lds_bytes, scratch_bytes_per_lane, ..Resources::default() },
            arguments_sgpr: 2 * earlier_pointers,
        }
    }

    fn symbol(&self, name: &str) -> &[u8] {
        const SYMBOL_TABLE: usize = 2;
        let header = |section: usize| &self.0[field(&self.0, 0x28..0x30) + 64 * section..];
        let contents = |header: &[u8]| &self.0[field(header, 24..32)..][..field(header, 32..40)];
        let table = (0..).map(header).find(|header| field(header, 4..8) == SYMBOL_TABLE).unwrap();
        let names = contents(header(field(table, 40..44)));
        let name = format!("{name}\0");
        let symbol =
            contents(table).chunks(24).find(|symbol| names[field(symbol, 0..4)..].starts_with(name.as_bytes()));
        let symbol = symbol.unwrap_or_else(|| panic!("no symbol {name}"));
        &contents(header(field(symbol, 6..8)))[field(symbol, 8..16)..][..field(symbol, 16..24)]
    }
}

fn field(bytes: &[u8], range: std::ops::Range<usize>) -> usize {
    bytes[range].iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}
