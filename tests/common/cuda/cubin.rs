//! Wraps a kernel as the ELF file that CUDA loads, laid out as `ptxas` 12.9 lays out one for sm90.

use nvidia_isa::{INSTRUCTION_BYTES, Instruction, Opcode};

/// Where the parameters start in constant bank 0.
pub const PARAMETERS: u32 = 0x210;
/// CUDA counts this much shared memory as its own, whether or not the code leaves it alone.
const RESERVED_SHARED_BYTES: u32 = 1024;

const SYMBOL_TABLE: u32 = 2;
const TEXT: u32 = 5;
const CONSTANTS: u32 = 7;
const CONSTANTS_SYMBOL: u32 = 1;
const KERNEL_SYMBOL: u32 = 2;

const PROGBITS: u32 = 1;
const SYMTAB: u32 = 2;
const STRTAB: u32 = 3;
const NOBITS: u32 = 8;
const CUDA_INFO: u32 = 0x7000_0000;

const LOCAL_SECTION: u8 = 0x03;
const GLOBAL_FUNCTION: u8 = 0x12;
const IS_ENTRY: u8 = 0x10;

const WRITE: u64 = 1;
const ALLOCATE: u64 = 2;
const EXECUTE: u64 = 4;
const INFO_IS_SECTION: u64 = 0x40;
/// The number of workgroup barriers is among the flags of the code.
const ONE_BARRIER: u64 = 1 << 20;

/// The attributes of `.nv.info`.
mod attribute {
    pub const PARAMETER_BANK: u8 = 0x0a;
    pub const FRAME_SIZE: u8 = 0x11;
    pub const MIN_STACK_SIZE: u8 = 0x12;
    pub const PARAMETER: u8 = 0x17;
    pub const PARAMETER_BYTES: u8 = 0x19;
    pub const MAX_REGISTERS: u8 = 0x1b;
    pub const EXITS: u8 = 0x1c;
    pub const REGISTERS: u8 = 0x2f;
    pub const API_VERSION: u8 = 0x37;
}

#[derive(Default)]
struct Section {
    name: &'static str,
    kind: u32,
    flags: u64,
    link: u32,
    info: u32,
    alignment: u64,
    entry_size: u64,
    bytes: Vec<u8>,
}

/// Concatenates numbers of any width, each with its low byte first.
macro_rules! record {
    ($($number:expr),* $(,)?) => { [$(&$number.to_le_bytes()[..]),*].concat() };
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn short_attribute(name: u8, value: u32) -> Vec<u8> {
    record![3u8, name, value as u16]
}

fn long_attribute(name: u8, values: &[u32]) -> Vec<u8> {
    [record![4u8, name, 4 * values.len() as u16], words(values)].concat()
}

/// The kernel is called `main`, and has one parameter of so many bytes.
pub fn wrap(program: &nvidia::Program, parameter_bytes: u32) -> Vec<u8> {
    let offsets = (0..).step_by(INSTRUCTION_BYTES as usize);
    let is_exit = |&(&dwords, offset): &(&[u32; 4], u32)| {
        Instruction::decode(program.generation, offset, dwords)
            .is_some_and(|instruction| instruction.opcode == Opcode::Exit)
    };
    let exits: Vec<u32> =
        program.code.as_chunks().0.iter().zip(offsets).filter(is_exit).map(|(_, offset)| offset).collect();
    let module_info = [
        long_attribute(attribute::REGISTERS, &[KERNEL_SYMBOL, program.stats.registers.max(8)]),
        long_attribute(attribute::FRAME_SIZE, &[KERNEL_SYMBOL, 0]),
        long_attribute(attribute::MIN_STACK_SIZE, &[KERNEL_SYMBOL, 0]),
    ];
    let kernel_info = [
        long_attribute(attribute::API_VERSION, &[129]),
        long_attribute(attribute::PARAMETER, &[0, 0, parameter_bytes << 18 | 0x1f << 12]),
        short_attribute(attribute::MAX_REGISTERS, 255),
        long_attribute(attribute::EXITS, &exits),
        short_attribute(attribute::PARAMETER_BYTES, parameter_bytes),
        long_attribute(attribute::PARAMETER_BANK, &[CONSTANTS_SYMBOL, parameter_bytes << 16 | PARAMETERS]),
    ];

    // The SM fetches ahead of the last instruction.
    let mut code = program.code.clone();
    let idle = Instruction::new(Opcode::Nop).encode(program.generation, 0).unwrap();
    while code.len() < program.code.len() + 32 || !code.len().is_multiple_of(32) {
        code.extend(idle);
    }
    let code = words(&code);

    let of_kernel = |name: &'static str, kind: u32, flags: u64, bytes: Vec<u8>| Section {
        name,
        kind,
        flags: flags | INFO_IS_SECTION,
        info: TEXT,
        alignment: 4,
        bytes,
        ..Section::default()
    };
    let shared = vec![0; (RESERVED_SHARED_BYTES + program.interface.shared_bytes) as usize];
    let mut sections = [
        Section::default(),
        Section { name: ".strtab", kind: STRTAB, alignment: 1, ..Section::default() },
        Section {
            name: ".symtab",
            kind: SYMTAB,
            link: 1,
            info: KERNEL_SYMBOL,
            alignment: 8,
            entry_size: 24,
            ..Section::default()
        },
        Section {
            name: ".nv.info",
            kind: CUDA_INFO,
            link: SYMBOL_TABLE,
            alignment: 4,
            bytes: module_info.concat(),
            ..Section::default()
        },
        Section { link: SYMBOL_TABLE, ..of_kernel(".nv.info.main", CUDA_INFO, 0, kernel_info.concat()) },
        Section {
            name: ".text.main",
            kind: PROGBITS,
            flags: ALLOCATE | EXECUTE | ONE_BARRIER,
            link: SYMBOL_TABLE,
            info: KERNEL_SYMBOL,
            alignment: 128,
            entry_size: 0,
            bytes: code.clone(),
        },
        of_kernel(".nv.shared.main", NOBITS, ALLOCATE | WRITE, shared),
        of_kernel(".nv.constant0.main", PROGBITS, ALLOCATE, vec![0; (PARAMETERS + parameter_bytes) as usize]),
    ];

    // One table has the names of the sections and of the symbols.
    let strings: String =
        sections.iter().map(|section| section.name).chain(["main"]).flat_map(|name| [name, "\0"]).collect();
    let name_of = |name: &str| strings.find(&format!("\0{name}\0")).map_or(0, |at| at as u32 + 1);
    sections[1].bytes = strings.clone().into_bytes();
    sections[SYMBOL_TABLE as usize].bytes = [
        vec![0; 24],
        record![name_of(".nv.constant0.main"), LOCAL_SECTION, 0u8, CONSTANTS as u16, 0u64, 0u64],
        record![name_of("main"), GLOBAL_FUNCTION, IS_ENTRY, TEXT as u16, 0u64, code.len() as u64],
    ]
    .concat();
    elf(&sections, name_of)
}

fn elf(sections: &[Section], name_of: impl Fn(&str) -> u32) -> Vec<u8> {
    const HEADER_BYTES: u16 = 64;
    const SEGMENT_BYTES: u16 = 56;
    const LOAD: u32 = 1;
    let mut file = vec![0; HEADER_BYTES.into()];
    let mut section_table = vec![0; HEADER_BYTES.into()];
    let mut segment_table = Vec::new();
    for section in &sections[1..] {
        file.resize(file.len().next_multiple_of(section.alignment as usize), 0);
        let offset = file.len() as u64;
        let size = section.bytes.len() as u64;
        if section.kind != NOBITS {
            file.extend(&section.bytes);
        }
        let Section { name, kind, flags, link, info, alignment, entry_size, .. } = *section;
        section_table.extend(record![
            name_of(name),
            kind,
            flags,
            0u64,
            offset,
            size,
            link,
            info,
            alignment,
            entry_size
        ]);
        if flags & ALLOCATE != 0 {
            let access = 4 | u32::from(flags & WRITE != 0) << 1 | u32::from(flags & EXECUTE != 0);
            segment_table.extend(record![LOAD, access, offset, 0u64, 0u64, file.len() as u64 - offset, size, 8u64]);
        }
    }

    file.resize(file.len().next_multiple_of(8), 0);
    let sections_at = file.len() as u64;
    let segments_at = sections_at + section_table.len() as u64;
    let segments = segment_table.len() as u16 / SEGMENT_BYTES;
    // An executable for CUDA 12.9 with 64-bit addresses, on sm90.
    let identity = *b"\x7fELF\x02\x01\x01\x33\x07\0\0\0\0\0\0\0";
    let kind = record![2u16, 190u16, 129u32, 0u64, segments_at, sections_at, 0x5a_055a_u32];
    let sizes = record![HEADER_BYTES, SEGMENT_BYTES, segments, HEADER_BYTES, sections.len() as u16, 1u16];
    file[..HEADER_BYTES.into()].copy_from_slice(&[identity.to_vec(), kind, sizes].concat());
    [file, section_table, segment_table].concat()
}
