//! Every row of the opcode table, through the encoder, the decoder, the printer and LLVM's assembler.

use amd::generation::Family;
use amd::isa::*;

use crate::samples::Sampler;
use crate::{GENERATIONS, Generation, RDNA3, llvm};

const WAVES: [WaveSize; 2] = [WaveSize::Wave32, WaveSize::Wave64];
const FORMS_PER_ROW: usize = 12;

fn samples(generation: &Generation, wave: WaveSize) -> Vec<Instruction> {
    let mut sampler = Sampler::new(generation, wave);
    let rows = generation.isa.opcodes().flat_map(|opcode| [opcode; FORMS_PER_ROW]);
    let mut samples: Vec<_> = rows.map(|opcode| sampler.instruction(opcode)).collect();
    if wave == WaveSize::Wave32 && generation.family != Family::Rdna2 {
        let halves: Vec<_> = samples.iter().filter(|half| half.opcode.info().dual_code.is_some()).collect();
        let pairs: Vec<_> = halves.iter().flat_map(|x| halves.iter().filter_map(|y| Instruction::pair(x, y))).collect();
        assert!(pairs.len() > 200);
        samples.extend(pairs);
    }
    samples
}

pub fn encoded(instruction: &Instruction, generation: &Generation) -> Vec<u32> {
    let mut dwords = Vec::new();
    generation.isa.encode(instruction, &mut dwords).unwrap_or_else(|error| panic!("{error}: {instruction:?}"));
    dwords
}

fn each_mode() -> impl Iterator<Item = (&'static Generation, WaveSize)> {
    GENERATIONS.into_iter().flat_map(|generation| WAVES.map(|wave| (generation, wave)))
}

#[test]
fn every_row_decodes_to_itself() {
    for (generation, wave) in each_mode() {
        let isa = generation.isa;
        for instruction in samples(generation, wave) {
            let dwords = encoded(&instruction, generation);
            assert_eq!(isa.size_in_dwords(&instruction), dwords.len(), "{instruction:?}");
            assert_eq!(isa.decode(&dwords[..dwords.len() - 1]), Err(DecodeError::Truncated));
            assert_eq!(isa.decode(&dwords), Ok((instruction, dwords.len())), "{}", generation.chip.name);
        }
    }
}

#[test]
fn every_row_prints_what_llvm_assembles_to_our_bytes_and_spells_alike() {
    for (generation, wave) in each_mode() {
        let samples = samples(generation, wave);
        let lines: Vec<_> = samples.iter().map(|sample| sample.display(generation.isa, wave).to_string()).collect();
        let Some(theirs) = llvm::assemble(&lines.join("\n"), generation, wave) else { return };
        assert_eq!(theirs.len(), samples.len());
        let mut wrong = Vec::new();
        for ((sample, line), theirs) in samples.iter().zip(lines).zip(theirs) {
            let ours = encoded(sample, generation);
            let is_spelt_alike =
                sample.modifiers.dual.is_some() || theirs.mnemonic == generation.isa.mnemonic(sample.opcode);
            if ours != theirs.dwords || !is_spelt_alike {
                wrong.push(format!("{line}: ours {ours:08x?}, LLVM's {} {:08x?}", theirs.mnemonic, theirs.dwords));
            }
        }
        assert!(wrong.is_empty(), "{}:\n{}", generation.chip.name, wrong.join("\n"));
    }
}

#[test]
fn swapped_twins_are_mutual() {
    for &opcode in Opcode::ALL {
        if let Some(twin) = opcode.info().swapped {
            assert_eq!(twin.info().swapped, Some(opcode));
            assert_eq!(opcode.info().srcs[0], opcode.info().srcs[1], "{opcode}");
        }
    }
}

/// LLVM checks the hardware's numbers. A comparison's number is its truth table, so this ties the named links and
/// properties to them.
#[test]
fn comparisons_agree_with_their_numbers() {
    use Relation::*;
    const BY_NUMBER: [Relation; 14] = [Lt, Eq, Le, Gt, Lg, Ge, Ordered, Unordered, Nge, Nlg, Ngt, Nle, Neq, Nlt];
    const UNSIGNED: u16 = 0x08;
    const TO_EXEC: u16 = 0x80;
    for &opcode in Format::Vopc.opcodes() {
        let info = opcode.info();
        let is_cmpx = opcode.has(Flags::WRITES_EXEC);
        let code_of = |link: Option<Opcode>| Some(RDNA3.isa.shortest_form(link?)?.1);
        let code = code_of(Some(opcode)).unwrap();
        assert_eq!(code_of(info.to_exec), (!is_cmpx).then_some(code | TO_EXEC), "{opcode}");
        if info.mnemonic.contains("class") {
            assert_eq!(info.relation, Some(Class));
            continue;
        }
        let is_float = info.srcs[0].is_float();
        let table_bits = if is_float { 0xf } else { 0x7 };
        assert_eq!(info.relation, Some(BY_NUMBER[usize::from(code & table_bits) - 1]), "{opcode}");
        assert_eq!(code_of(info.inverse), (!is_cmpx).then_some(code ^ table_bits), "{opcode}");
        assert_eq!(opcode.has(Flags::SIGNED), !is_float && code & UNSIGNED == 0, "{opcode}");
    }
}

#[test]
fn links_lead_to_the_opcodes_that_their_names_say() {
    for &opcode in Opcode::ALL {
        let info = opcode.info();
        if let Some(inverse) = info.inverse {
            assert_eq!(inverse.info().inverse, Some(opcode));
        }
        if let Some(wide) = info.wide {
            assert_eq!(wide.info().mnemonic, info.mnemonic.replace("_b32", "_b64"));
        }
        if let Some(narrower) = info.narrower {
            assert_eq!(narrower.info().mnemonic, &info.mnemonic[..info.mnemonic.len() - 1]);
        }
    }
}

#[test]
fn the_shortest_form_is_chosen() {
    let v = |index| Src::Reg(Reg::vgpr(index));
    let s = |index| Src::Reg(Reg::sgpr(index));
    let size = |opcode, def, srcs: &[Src]| encoded(&Instruction::new(opcode, &[def], srcs), &RDNA3).len();
    assert_eq!(size(Opcode::v_add_f32, Reg::V0, &[s(0), v(1)]), 1);
    assert_eq!(size(Opcode::v_add_f32, Reg::V0, &[v(1), s(0)]), 2);
    assert_eq!(size(Opcode::v_add_f32, Reg::V0, &[Src::Const(Bits(0x3f80_0000)), v(1)]), 1);
    assert_eq!(size(Opcode::v_add_f32, Reg::V0, &[Src::Const(Bits(0x4040_0000)), v(1)]), 2);
    assert_eq!(size(Opcode::v_add_f16, Reg::V0, &[v(127), v(1)]), 1);
    assert_eq!(size(Opcode::v_add_f16, Reg::V0, &[v(128), v(1)]), 2);
    assert_eq!(size(Opcode::v_cmp_lt_f32, Reg::VCC, &[v(0), v(1)]), 1);
    assert_eq!(size(Opcode::v_cmp_lt_f32, Reg::sgpr(0), &[v(0), v(1)]), 2);
}

#[test]
fn operands_that_no_encoding_holds_are_refused() {
    let v0 = Reg::V0;
    let s0 = Reg::sgpr(0);
    for instruction in [
        Instruction::new(Opcode::v_add_f32, &[s0], &[v0.into(), v0.into()]),
        Instruction::new(Opcode::s_mov_b32, &[s0], &[v0.into()]),
        Instruction::new(Opcode::v_add_f32, &[v0], &[Src::Const(Bits(100)), Src::Const(Bits(101))]),
        Instruction::new(Opcode::v_add_f64, &[v0], &[Src::Const(Bits(0.1f64.to_bits())), v0.into()]),
        Instruction::new(Opcode::v_fmac_f32, &[v0], &[v0.into(), v0.into(), Reg::vgpr(1).into()]),
        Instruction::new(Opcode::scratch_load_b32, &[v0], &[Src::Off, Src::Off])
            .with(Modifiers { offset: 4096, ..Modifiers::default() }),
    ] {
        assert!(RDNA3.isa.encode(&instruction, &mut Vec::new()).is_err(), "{instruction:?}");
    }
}

#[test]
fn immediates_print_symbolically() {
    let text = |opcode, imm| Instruction::immediate(opcode, imm).display(RDNA3.isa, WaveSize::Wave32).to_string();
    assert_eq!(text(Opcode::s_waitcnt, Waitcnt { vm: 2, ..Waitcnt::NONE }.pack()), "s_waitcnt vmcnt(2)");
    assert_eq!(text(Opcode::s_waitcnt_depctr, Depctr { vm_vsrc: 0, ..Depctr::NONE }.pack()), "s_waitcnt_depctr 0xffe3");
    assert_eq!(text(Opcode::s_waitcnt_depctr, Depctr { va_sdst: 0, ..Depctr::NONE }.pack()), "s_waitcnt_depctr 0xf1ff");
    let branch = Instruction::immediate(Opcode::s_branch, 3);
    assert_eq!(branch.display(RDNA3.isa, WaveSize::Wave32).with_label(&"BB2").to_string(), "s_branch BB2");
}
