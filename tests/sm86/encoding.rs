//! `nvdisasm` reads every row of the table as we spell it, with every modifier and every kind of operand.

use std::collections::BTreeSet;

use fastrand::Rng;
use nvidia_isa::layout::{Field, Kind, Row, Space, Spelling};
use nvidia_isa::*;
use strum::VariantArray;

use crate::nvdisasm::{bare, disassemble};

/// Enough for each row to show each of its spellings, which the test checks.
const SAMPLES: usize = 150;

const IMMEDIATES: [u32; 16] = [
    0,
    1,
    2,
    0x1_0000,
    0x8000_0000,
    u32::MAX,
    0x3f80_0000,
    0x3dcc_cccd,
    0x38d1_b717,
    0x4e6e_6b28,
    0x4e6e_6b27,
    0x7f80_0000,
    0x7f80_0001,
    0xfff0_0000,
    0x7ff8_0000,
    0x7c00_fe00,
];

/// Fills a row at random. Many tries break some rule of the encoder's, and are dropped.
struct Sampler<'a> {
    row: &'static Row,
    random: &'a mut Rng,
    instruction: Instruction,
}

impl Sampler<'_> {
    fn register(&mut self, file: File) -> Register {
        let file = self.row.file(file);
        let number = self.random.u32(..file.size());
        Register::new(file, if file.is_predicate() || self.random.u8(..8) == 0 { number } else { number & !3 })
    }

    fn source(&mut self, file: File) -> Source {
        let is_constant = file != File::Barrier && self.random.u8(..6) == 0;
        let source = if is_constant { Source::ZERO } else { self.register(file).into() };
        if file.is_predicate() && self.random.bool() { source.negated() } else { source }
    }

    fn constant(&mut self, is_bindless: bool) -> Source {
        let offset = if self.random.u8(..4) == 0 { 0 } else { self.random.u16(..) & !7 };
        Source::new(match is_bindless {
            true => Value::Bindless { handle: self.random.u32(..62) & !1, offset },
            false => Value::Constant { bank: self.random.u8(..18), offset },
        })
    }

    fn number(&mut self, bits: u8) -> Source {
        Source::immediate(if self.random.u8(..4) == 0 { 0 } else { self.random.u64(..1 << bits) as u32 })
    }

    fn choose(&mut self, key: Key, spellings: &[Spelling]) {
        self.instruction.modifiers.set_variant(key, self.random.choice(spellings).unwrap().variant);
    }

    fn sample(mut self) -> Instruction {
        for field in self.row.fields {
            match *field {
                Field::Flag { flag, .. } => self.instruction.modifiers.flags.set(flag, self.random.u8(..3) == 0),
                Field::Required(flag) => self.instruction.modifiers.flags |= flag,
                Field::Choice { key, spellings, .. } | Field::Integer { key, spellings, .. } => {
                    self.choose(key, spellings)
                }
                _ => {}
            }
        }
        for slot in self.row.slots {
            if slot.is_in(self.instruction.modifiers.flags)
                && let Some(source) = self.operand(slot.index.into(), slot.kind)
            {
                self.instruction.sources[usize::from(slot.index)] = source;
            }
        }
        if self.random.bool() {
            self.instruction.guard = self.source(File::Predicate);
        }
        self.instruction.control =
            Control { stall: self.random.u8(1..=LONGEST_STALL), waits: self.random.u8(..64), ..Control::default() };
        self.instruction
    }

    fn operand(&mut self, index: usize, kind: Kind) -> Option<Source> {
        match kind {
            Kind::Destination { file, .. } => self.instruction.destinations[index] = self.source(file).register(),
            Kind::Choice { key, spellings, .. } => self.choose(key, spellings),
            Kind::Channels(_) => self.instruction.modifiers.channels = self.random.u8(1..16),
            Kind::Text(_) => {}
            Kind::Register { file, .. } => return Some(self.source(file)),
            Kind::Input { number, .. } => {
                let number = number.resolve(&self.instruction);
                let mut source = match self.random.u8(..10) {
                    0 => return Some(Source::immediate(self.random.choice(IMMEDIATES).unwrap())),
                    1 => return Some(Source::immediate(self.random.u32(..))),
                    kind @ (2 | 3) => self.constant(kind == 3),
                    4 => self.register(File::Uniform).into(),
                    _ => self.source(File::General),
                };
                source.negate = number.can_negate() && self.random.bool();
                source.absolute = number.is_float() && self.random.bool();
                source.select = self.random.choice(number.selects()).map_or(Select::Whole, |select| select.0);
                return Some(source);
            }
            Kind::Unsigned(bits) | Kind::QuadPattern(bits) => return Some(self.number(bits.count)),
            Kind::Implied(number) => return Some(Source::immediate(number)),
            Kind::Table(..) => return Some(self.number(8)),
            Kind::Address(address) => {
                let offset = self.number(24).number()? as i32;
                self.instruction.sources[2] = Source::immediate((offset << 8 >> 8) as u32);
                if address.space == Space::Shared {
                    self.instruction.modifiers.stride = *self.random.choice(Stride::VARIANTS)?;
                }
                if self.random.bool() {
                    self.instruction.sources[1] = self.register(File::Uniform).into();
                    self.instruction.modifiers.flags |=
                        self.random.choice([Flags::empty(), Flags::WIDE_OFFSET, Flags::DESCRIPTOR])?;
                }
                return Some(self.source(File::General));
            }
            Kind::Indexed { has_register, offset, .. } => {
                self.instruction.sources[2] = Source::immediate(self.number(offset.count).number()? & !3);
                return has_register.then(|| self.source(File::General));
            }
            Kind::Interpolant => return Some(Source::immediate(4 * self.random.u32(..256))),
            Kind::Constant { is_bindless, register } => {
                if register.is_some() {
                    self.instruction.sources[index + 1] = self.source(File::General);
                }
                return Some(self.constant(is_bindless));
            }
            Kind::Coordinates | Kind::Factor { .. } => return Some(self.source(File::General)),
            Kind::Handle => return Some(self.constant(false)),
            Kind::Target(..) => return Some(Source::target(INSTRUCTION_BYTES * self.random.u32(..20_000))),
        }
        None
    }
}

fn samples(row: &'static Row, generation: Generation, random: &mut Rng) -> Vec<Instruction> {
    let tries = (0..200 * SAMPLES).map(|_| Sampler { row, random, instruction: Instruction::new(row.opcode) }.sample());
    let fitting = tries.filter(|instruction| instruction.row(generation).is_some_and(|own| std::ptr::eq(own, row)));
    let samples: Vec<Instruction> = fitting.take(SAMPLES).collect();
    assert_eq!(samples.len(), SAMPLES, "{row:?} is hidden by an earlier row, or fits next to nothing");
    for field in row.fields {
        if let Field::Choice { key, spellings, .. } | Field::Integer { key, spellings, .. } = field {
            let seen: BTreeSet<u8> = samples.iter().map(|sample| sample.modifiers.variant(*key)).collect();
            assert_eq!(seen.len(), spellings.len(), "{}: {key:?}", row.mnemonic);
        }
    }
    samples
}

fn check_rows(generation: Generation) {
    let mut random = Rng::with_seed(17);
    let rows = ROWS.iter().filter(|row| row.is_in(generation));
    let instructions: Vec<Instruction> = rows.flat_map(|row| samples(row, generation, &mut random)).collect();
    let mut code = Vec::new();
    for (instruction, address) in instructions.iter().zip((0..).step_by(INSTRUCTION_BYTES as usize)) {
        let dwords = instruction.encode(generation, address).unwrap();
        let decoded = Instruction::decode(generation, address, dwords).unwrap_or_else(|| panic!("{instruction:?}"));
        assert_eq!(decoded.encode(generation, address).ok(), Some(dwords), "{}", instruction.text(generation));
        assert_eq!(decoded.text(generation).to_string(), instruction.text(generation).to_string());
        code.extend(dwords);
    }
    assert_agrees(generation, &instructions, &code);
}

/// Names the first disagreement for each opcode.
pub fn assert_agrees(generation: Generation, instructions: &[Instruction], code: &[u32]) {
    let Some(theirs) = disassemble(generation, code) else { return };
    assert_eq!(theirs.len(), instructions.len());
    let pairs = instructions.iter().zip(theirs);
    let mut differing: Vec<_> =
        pairs.filter(|(ours, theirs)| bare(&ours.text(generation).to_string()) != *theirs).collect();
    differing.dedup_by_key(|(ours, _)| ours.opcode);
    let report: Vec<String> =
        differing.iter().map(|(ours, theirs)| format!("{}  is  {theirs}", ours.text(generation))).collect();
    assert!(report.is_empty(), "{generation:?}:\n{}", report.join("\n"));
}

#[test]
fn nvdisasm_agrees_with_every_row_on_sm86() {
    check_rows(Generation::Sm86);
}

#[test]
fn nvdisasm_agrees_with_every_row_on_sm89() {
    check_rows(Generation::Sm89);
}

#[test]
fn nvdisasm_agrees_with_every_row_on_sm90() {
    check_rows(Generation::Sm90);
}

#[test]
fn what_has_no_bits_is_refused_and_not_dropped() {
    let [r0, r1, r2] = [0, 1, 2].map(Register::general);
    let add = Instruction::new(Opcode::Fadd).writing(0, r0).reading(&[r1.into(), r2.into()]);
    assert!(add.encode(Generation::Sm86, 0).is_ok());
    let refused = [
        add.with(Flags::FMZ),
        add.with(Comparison::Lt),
        add.writing(1, Register::predicate(0)),
        add.writing(0, Register::general(255)),
        add.writing(0, Register::uniform(0)),
        add.reading(&[r1.into(), r2.into(), r2.into()]),
        add.reading(&[Source::immediate(1)]),
        add.reading(&[r1.into(), Source::immediate(1).negated()]),
        add.reading(&[r1.into(), Source::constant(0, 2)]),
        Instruction { opcode: Opcode::Dadd, ..add },
        Instruction { opcode: Opcode::Viadd, ..add },
        Instruction { control: Control { stall: 16, ..add.control }, ..add },
        Instruction::new(Opcode::Lds).writing(0, r0).reading(&[r1.into(), Source::ZERO, Source::immediate(1 << 23)]),
    ];
    for instruction in refused {
        assert!(instruction.encode(Generation::Sm86, 0).is_err(), "{instruction:?}");
    }
}
