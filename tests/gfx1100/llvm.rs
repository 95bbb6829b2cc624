//! Machine code from LLVM's tools.

use crate::common::{pipe, tool};
use shaderlens::back::amd::isa::WaveSize;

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

fn dwords(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
}
