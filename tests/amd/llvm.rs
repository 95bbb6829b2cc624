//! Machine code from LLVM's tools.

use std::ops::Range;
use std::process::Command;

use amd::generation::{Family, Generation};
use amd::isa::WaveSize;
use amd_emulator::WorkgroupResources;

use crate::common::{pipe, tool};

pub struct Assembled {
    /// As LLVM spells it, without a suffix for the encoding.
    pub mnemonic: String,
    pub dwords: Vec<u32>,
}

/// Each instruction of `text`, according to `llvm-mc`.
pub fn assemble(text: &str, generation: &Generation, wave: WaveSize) -> Option<Vec<Assembled>> {
    let mut command = llvm_mc(generation, wave)?;
    command.arg("-show-encoding");
    let listing = String::from_utf8(pipe(command, text)).unwrap();
    let read = |line: &str| {
        let (text, list) = line.split_once("encoding: [")?;
        let bytes = list.strip_suffix(']')?.split(',').map(|byte| u8::from_str_radix(&byte[2..], 16).unwrap());
        let word = text.split_whitespace().next()?;
        let mnemonic = word.trim_end_matches("_dpp").trim_end_matches("_e32").trim_end_matches("_e64").into();
        Some(Assembled { mnemonic, dwords: dwords(&bytes.collect::<Vec<_>>()) })
    };
    Some(listing.lines().filter_map(read).collect())
}

/// The whole of `.text`, with its branches resolved.
pub fn assemble_section(text: &str, generation: &Generation, wave: WaveSize) -> Option<Vec<u32>> {
    let mut command = llvm_mc(generation, wave)?;
    command.args(["-filetype=obj", "-o", "-"]);
    let object = Object(pipe(command, format!("all:\n{text}\n.size all, . - all\n")));
    Some(dwords(object.symbol("all")))
}

fn llvm_mc(generation: &Generation, wave: WaveSize) -> Option<Command> {
    let mut command = tool("llvm-mc-22")?;
    command.args(["-triple=amdgcn--amdpal", &format!("-mcpu={}", generation.chip.name)]);
    if wave == WaveSize::Wave64 {
        command.arg("-mattr=+wavefrontsize64");
    }
    Some(command)
}

fn dwords(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
}

/// Compiles OpenCL C, without the device libraries.
pub fn compile_opencl(source: &str, generation: &Generation, wave: WaveSize) -> Option<Object> {
    clang(
        source,
        generation,
        wave,
        &["--target=amdgcn-amd-amdhsa", "-xcl", "-cl-std=CL2.0", "-cl-fp32-correctly-rounded-divide-sqrt"],
    )
}

/// Compiles LLVM IR, and gives the code of one function.
pub fn compile_shader(source: &str, function: &str, generation: &Generation, wave: WaveSize) -> Option<Vec<u32>> {
    Some(dwords(clang(source, generation, wave, &["--target=amdgcn--amdpal", "-xir"])?.symbol(function)))
}

fn clang(source: &str, generation: &Generation, wave: WaveSize, language: &[&str]) -> Option<Object> {
    let mut command = tool("clang-22")?;
    command.args(language).args([&format!("-mcpu={}", generation.chip.name), "-nogpulib", "-O2", "-c", "-", "-o", "-"]);
    if generation.family == Family::Rdna2 {
        // The emulator has neither SDWA nor scratch memory behind a buffer descriptor.
        command.args([
            "-mllvm",
            "-amdgpu-sdwa-peephole=0",
            "-Xclang",
            "-target-feature",
            "-Xclang",
            "+enable-flat-scratch",
        ]);
    }
    if wave == WaveSize::Wave64 {
        command.arg("-mwavefrontsize64");
    }
    Some(Object(pipe(command, source)))
}

/// An ELF64 object file.
pub struct Object(Vec<u8>);

pub struct Kernel {
    pub code: Vec<u32>,
    pub resources: WorkgroupResources,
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
            resources: WorkgroupResources { lds_bytes, scratch_bytes_per_lane, ..WorkgroupResources::default() },
            arguments_sgpr: 2 * earlier_pointers,
        }
    }

    fn symbol(&self, name: &str) -> &[u8] {
        let table = (0..).map(|index| self.section(index)).find(|section| section.kind == SHT_SYMTAB).unwrap();
        let names = self.section(table.link).contents;
        let terminated = format!("{name}\0");
        let has_name = |symbol: &&[u8]| names[field(symbol, ST_NAME)..].starts_with(terminated.as_bytes());
        let symbol = table.contents.chunks(SYMBOL_BYTES).find(has_name).unwrap_or_else(|| panic!("no symbol {name}"));
        let contents = self.section(field(symbol, ST_SHNDX)).contents;
        &contents[field(symbol, ST_VALUE)..][..field(symbol, ST_SIZE)]
    }

    fn section(&self, index: usize) -> Section<'_> {
        let header = &self.0[field(&self.0, E_SHOFF) + SECTION_HEADER_BYTES * index..];
        let contents = &self.0[field(header, SH_OFFSET)..][..field(header, SH_SIZE)];
        Section { kind: field(header, SH_TYPE), link: field(header, SH_LINK), contents }
    }
}

struct Section<'a> {
    kind: usize,
    /// For a symbol table, the section that has the names.
    link: usize,
    contents: &'a [u8],
}

// The fields of the file header, of a section header and of a symbol, under ELF's names.
const E_SHOFF: Range<usize> = 40..48;
const SH_TYPE: Range<usize> = 4..8;
const SH_OFFSET: Range<usize> = 24..32;
const SH_SIZE: Range<usize> = 32..40;
const SH_LINK: Range<usize> = 40..44;
const ST_NAME: Range<usize> = 0..4;
const ST_SHNDX: Range<usize> = 6..8;
const ST_VALUE: Range<usize> = 8..16;
const ST_SIZE: Range<usize> = 16..24;
const SHT_SYMTAB: usize = 2;
const SECTION_HEADER_BYTES: usize = 64;
const SYMBOL_BYTES: usize = 24;

fn field(bytes: &[u8], range: Range<usize>) -> usize {
    bytes[range].iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}
