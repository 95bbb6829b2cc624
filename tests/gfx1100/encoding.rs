//! Every row of the opcode table, through the encoder, the decoder, the printer and LLVM's assembler.

use amd::isa::*;

use crate::llvm;
use crate::samples::Sampler;

const WAVES: [WaveSize; 2] = [WaveSize::Wave32, WaveSize::Wave64];
const FORMS_PER_ROW: usize = 24;

fn samples(wave: WaveSize) -> Vec<Instruction> {
    let mut sampler = Sampler::new(wave);
    let rows = Opcode::ALL.iter().flat_map(|&opcode| [opcode; FORMS_PER_ROW]);
    let mut samples: Vec<_> = rows.map(|opcode| sampler.instruction(opcode)).collect();
    if wave == WaveSize::Wave32 {
        let halves: Vec<_> = samples.iter().filter(|half| half.opcode.info().dual_code.is_some()).collect();
        let pairs: Vec<_> = halves.iter().flat_map(|x| halves.iter().filter_map(|y| Instruction::pair(x, y))).collect();
        assert!(pairs.len() > 1000);
        samples.extend(pairs);
    }
    samples
}

pub fn encoded(instruction: &Instruction) -> Vec<u32> {
    let mut dwords = Vec::new();
    encode(instruction, &mut dwords).unwrap_or_else(|error| panic!("{error}: {instruction:?}"));
    dwords
}

#[test]
fn every_row_decodes_to_itself() {
    for instruction in WAVES.into_iter().flat_map(samples) {
        let dwords = encoded(&instruction);
        assert_eq!(size_in_dwords(&instruction), dwords.len(), "{instruction:?}");
        assert_eq!(decode(&dwords[..dwords.len() - 1]), Err(DecodeError::Truncated));
        assert_eq!(decode(&dwords), Ok((instruction, dwords.len())));
    }
}

#[test]
fn every_row_prints_what_llvm_assembles_to_our_bytes() {
    for wave in WAVES {
        let samples = samples(wave);
        let lines: Vec<_> = samples.iter().map(|instruction| instruction.display(wave).to_string()).collect();
        let Some(theirs) = llvm::assemble(&lines.join("\n"), wave) else { return };
        assert_eq!(theirs.len(), samples.len());
        let compared = samples.iter().map(encoded).zip(theirs).zip(lines);
        let wrong: Vec<_> = compared
            .filter(|((ours, theirs), _)| ours != theirs)
            .map(|((ours, theirs), line)| format!("{line}: ours {ours:08x?}, LLVM's {theirs:08x?}"))
            .collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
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

#[test]
fn the_shortest_form_is_chosen() {
    let v = |index| Src::Reg(Reg::vgpr(index));
    let s = |index| Src::Reg(Reg::sgpr(index));
    let size = |opcode, def, srcs: &[Src]| encoded(&Instruction::new(opcode, &[def], srcs)).len();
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
        assert!(encode(&instruction, &mut Vec::new()).is_err(), "{instruction:?}");
    }
}

#[test]
fn immediates_print_symbolically() {
    let text = |opcode, imm| Instruction::immediate(opcode, imm).display(WaveSize::Wave32).to_string();
    assert_eq!(text(Opcode::s_waitcnt, Waitcnt { vm: 2, ..Waitcnt::NONE }.pack()), "s_waitcnt vmcnt(2)");
    assert_eq!(text(Opcode::s_waitcnt_depctr, Depctr { vm_vsrc: 0, ..Depctr::NONE }.pack()), "s_waitcnt_depctr 0xffe3");
    assert_eq!(text(Opcode::s_waitcnt_depctr, Depctr { va_sdst: 0, ..Depctr::NONE }.pack()), "s_waitcnt_depctr 0xf1ff");
    let branch = Instruction::immediate(Opcode::s_branch, 3);
    assert_eq!(branch.display(WaveSize::Wave32).with_label(&"BB2").to_string(), "s_branch BB2");
}
