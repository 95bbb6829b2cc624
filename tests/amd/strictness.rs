//! Code that lacks a wait or a hazard fix is reported, and the same code with it is not.

use amd::isa::WaveSize::{self, Wave32, Wave64};
use amd::isa::{Instruction, Opcode, Reg};
use amd_emulator::*;
use run::texture::{self, Filter, Layout, Shape};

use crate::bench::Bench;
use crate::encoding::encoded;
use crate::samples::Sampler;
use crate::{GENERATIONS, Generation, RDNA2, RDNA3, RDNA4, model};

/// Runs with a pointer in s[0:1], an image in s[8:15], a sampler in s[16:19] and zero in v1.
fn outcome(text: &str, generation: &Generation, wave_size: WaveSize) -> Option<Result<(), Error>> {
    let mut bench = Bench::new(text, generation, wave_size)?;
    let address = bench.memory.allocate(vec![0; 256]);
    let result = bench.run(|group| {
        let wave = &mut group.waves[0];
        wave.set_sgprs(0, &[address as u32, (address >> 32) as u32]);
        wave.set_sgprs(8, &ImageDescriptor::new(address, Layout::new(Shape::D1, [4, 1, 1])).pack(model(generation)));
        wave.set_sgprs(16, &sampler_descriptor(&texture::Sampler::new(Filter::Nearest)));
        wave.set_vgpr(1, |_| 0);
    });
    Some(result.map(drop))
}

/// Puts each of `too_little` and then each of `enough` in place of the `@` in `text`.
fn check_on(
    generation: &Generation,
    wave_size: WaveSize,
    text: &str,
    expected: impl Fn(Fault) -> bool,
    too_little: &[&str],
    enough: &[&str],
) {
    for fix in too_little.iter().chain(enough) {
        let text = text.replace('@', fix);
        match outcome(&text, generation, wave_size) {
            Some(Ok(())) => assert!(enough.contains(fix), "not reported: {text}"),
            Some(Err(error)) => assert!(too_little.contains(fix) && expected(error.fault), "{text}: {error}"),
            None => return,
        }
    }
}

fn check(wave_size: WaveSize, text: &str, expected: impl Fn(Fault) -> bool, too_little: &[&str], enough: &[&str]) {
    check_on(&RDNA3, wave_size, text, expected, too_little, enough);
}

fn check_wait(counter: Counter, text: &str, too_little: &[&str], enough: &[&str]) {
    let expected = |fault| matches!(fault, Fault::MissingWait { counter: found, .. } if found == counter);
    check(Wave32, text, expected, too_little, enough);
}

fn check_hazard(hazard: Hazard, wave_size: WaveSize, text: &str, too_little: &[&str], enough: &[&str]) {
    check(wave_size, text, |fault| fault == Fault::Hazard(hazard), too_little, enough);
}

fn filler(count: usize) -> String {
    "v_mov_b32 v20, 0;".repeat(count)
}

#[test]
fn vector_loads_finish_in_order() {
    let loads = "global_load_b32 v2, v1, s[0:1]; global_load_b32 v3, v1, s[0:1]; global_store_b32 v1, v1, s[0:1]";
    check_wait(
        Counter::Vm,
        &format!("{loads}; @; v_mov_b32 v4, v2"),
        &["", "s_waitcnt vmcnt(2)"],
        &["s_waitcnt vmcnt(1)"],
    );
    check_wait(Counter::Vm, &format!("{loads}; @; v_mov_b32 v3, 0"), &["s_waitcnt vmcnt(1)"], &["s_waitcnt vmcnt(0)"]);
}

#[test]
fn only_a_load_of_the_same_kind_may_overwrite_a_pending_one() {
    let sample = "image_sample_lz v2, v1, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D";
    check_wait(Counter::Vm, "@; global_load_b32 v2, v1, s[0:1]", &[sample], &["global_load_b32 v2, v1, s[0:1]"]);
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let text = "s_load_b32 s4, s[0:1], 0; s_load_b32 s5, s[0:1], 4; @; s_mov_b32 s6, s4";
    check_wait(Counter::Lgkm, text, &["", "s_waitcnt lgkmcnt(1)"], &["s_waitcnt lgkmcnt(0)"]);
    let text = "ds_load_b32 v2, v1; @; s_waitcnt lgkmcnt(1); v_mov_b32 v4, v2";
    check_wait(Counter::Lgkm, text, &["s_load_b32 s4, s[0:1], 0"], &["ds_load_b32 v3, v1"]);
}

#[test]
fn exports_keep_their_sources_and_exec() {
    for clobber in ["v_mov_b32 v1, 1", "s_mov_b32 exec_lo, 1"] {
        let text = format!("exp mrt0 v1, off, off, off; @; {clobber}");
        check_wait(
            Counter::Exp,
            &text,
            &["", "exp pos0 v0, v0, v0, v0; s_waitcnt expcnt(1)"],
            &["s_waitcnt expcnt(0)"],
        );
    }
}

#[test]
fn interpolation_waits_for_its_parameter() {
    let text = "lds_param_load v2, attr0.x; lds_param_load v3, attr0.y; v_interp_p10_f32 v4, v2, v0, v2 wait_exp:@";
    check_wait(Counter::Exp, text, &["7", "2"], &["1", "0"]);
}

#[test]
fn transcendental_results_need_time() {
    let one = "v_exp_f32 v5, v0";
    let two = "v_exp_f32 v5, v0; v_log_f32 v6, v0";
    let text = "v_rcp_f32 v2, v0; @; v_add_f32 v3, v2, v2";
    check_hazard(Hazard::TransUse, Wave32, text, &["", &filler(5), one], &["s_waitcnt_depctr 0xfff", &filler(6), two]);
}

#[test]
fn parameter_loads_wait_for_earlier_users_of_their_destination() {
    let text = format!("v_mov_b32 v3, v2; {} lds_param_load v2, attr0.x wait_vdst:@", filler(2));
    check_hazard(Hazard::LdsDirectValu, Wave32, &text, &["15", "3"], &["2", "0"]);
    let text = "v_mov_b32 v3, v2; v_rcp_f32 v4, v0; lds_param_load v2, attr0.x wait_vdst:@";
    check_hazard(Hazard::LdsDirectValu, Wave32, text, &["1"], &["0"]);
    let text = "global_store_b32 v1, v2, s[0:1]; @; lds_param_load v2, attr0.x";
    check_hazard(
        Hazard::LdsDirectVmem,
        Wave32,
        text,
        &[""],
        &["s_waitcnt_depctr 0xffe3", "v_nop", "s_waitcnt_vscnt null, 0"],
    );
}

#[test]
fn a_permlane_cannot_follow_a_compare_that_writes_exec() {
    let text = "v_cmpx_eq_u32 0, v1; @; v_permlane16_b32 v2, v0, 0, 0";
    check_hazard(Hazard::VcmpxPermlane, Wave32, text, &["", "s_nop 0"], &["v_nop"]);
}

#[test]
fn wave64_cannot_forward_across_a_write_of_exec() {
    let text = "v_mov_b32 v2, 0; s_mov_b64 exec, -1; v_mov_b32 v3, 0; @; v_add_f32 v4, v2, v3";
    check_hazard(Hazard::PartialForwarding, Wave64, text, &["", &filler(4)], &["s_waitcnt_depctr 0xfff", &filler(5)]);
    let text = "v_mov_b32 v2, 0; s_mov_b64 exec, -1; @; v_mov_b32 v3, 0; v_add_f32 v4, v2, v3";
    check_hazard(Hazard::PartialForwarding, Wave64, text, &[&filler(2)], &[&filler(3)]);
}

#[test]
fn wave64_masks_cannot_be_rewritten_and_read_at_once() {
    for (mask, write, fix) in [
        ("s[4:5]", "s_mov_b64 s[4:5], 0", "fffe"),
        ("s[4:5]", "v_cmp_eq_u32 s[4:5], v0, v1", "f1ff"),
        ("vcc", "v_cmp_eq_u32 vcc, v0, v1", "fffd"),
    ] {
        let text = format!("v_cndmask_b32 v2, v0, v1, {mask}; {write}; s_waitcnt_depctr 0x@; s_mov_b64 s[6:7], {mask}");
        check_hazard(Hazard::MaskWrite, Wave64, &text, &["0fff"], &[fix]);
    }
}

#[test]
fn releasing_vgprs_needs_a_nop_and_finished_spills() {
    let text = "scratch_store_b32 off, v1, off; @; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
    check_hazard(
        Hazard::Deallocation,
        Wave32,
        text,
        &["s_nop 0", "s_waitcnt_vscnt null, 0"],
        &["s_waitcnt_vscnt null, 0; s_nop 0"],
    );
}

#[test]
fn addresses_must_be_in_bounds() {
    for (text, outside, inside) in [
        ("global_load_b32 v2, v1, s[0:1] offset:@", "253", "252"),
        ("s_load_b32 s4, s[0:1], @", "-4", "0"),
        ("ds_store_b32 v1, v1 offset:@", "1024", "1020"),
        ("scratch_load_b64 v[2:3], off, off offset:@", "12", "8"),
    ] {
        check(Wave32, text, |fault| matches!(fault, Fault::OutOfBounds { .. }), &[outside], &[inside]);
    }
}

#[test]
fn control_must_stay_in_the_program_and_end() {
    check(
        Wave32,
        "s_branch @; s_mov_b32 s4, 0x1234",
        |fault| fault == Fault::LeftProgram,
        &["1", "3", "-2"],
        &["0", "2"],
    );
    check(
        Wave32,
        "s_load_b32 s4, s[0:1], 0; s_waitcnt 0; s_branch @",
        |fault| fault == Fault::StepLimit,
        &["-4"],
        &["0"],
    );
}

#[test]
fn an_error_names_the_instruction() {
    let Some(result) = outcome("global_load_b32 v2, v1, s[0:1]; v_mov_b32 v3, v2", &RDNA3, Wave32) else { return };
    let expected = "wave 0 at 0x8, `v_mov_b32 v3, v2`: v2 needs a wait on vmcnt for the instruction at 0x0";
    assert_eq!(result.unwrap_err().to_string(), expected);
}

#[test]
fn rdna4_counts_each_kind_of_access_apart() {
    let lacks = |counter| move |fault| matches!(fault, Fault::MissingWait { counter: found, .. } if found == counter);
    let sample = "image_sample v2, v1, s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D; @; v_mov_b32 v3, v2";
    check_on(&RDNA4, Wave32, sample, lacks(Counter::Sample), &["", "s_wait_loadcnt 0"], &["s_wait_samplecnt 0"]);
    let scalar = "s_load_b32 s2, s[0:1], 0; @; s_mov_b32 s3, s2";
    check_on(&RDNA4, Wave32, scalar, lacks(Counter::Km), &["s_wait_dscnt 0"], &["s_wait_kmcnt 0"]);
    let twice = "global_load_b32 v2, v1, s[0:1]; @; global_load_b32 v2, v1, s[0:1]";
    check_on(&RDNA4, Wave32, twice, lacks(Counter::Load), &["s_wait_loadcnt_dscnt 0x100"], &["s_wait_loadcnt_dscnt 1"]);
}

#[test]
fn rdna4_loses_track_of_an_sgpr_that_the_valu_has_read() {
    let is_hazard = |fault| fault == Fault::Hazard(Hazard::ReadSgpr);
    let by_salu = "v_mov_b32 v2, s4; s_mov_b32 s5, 1; @; s_mov_b32 s6, s5";
    check_on(&RDNA4, Wave32, by_salu, is_hazard, &["", "s_wait_alu 0xfffd"], &["s_wait_alu 0xfffe"]);
    let by_valu = "v_mov_b32 v2, vcc_lo; v_cmp_eq_u32 vcc_lo, 1, v0; @; v_cndmask_b32 v2, v0, v1, vcc_lo";
    check_on(&RDNA4, Wave32, by_valu, is_hazard, &["", "s_wait_alu 0xfffe"], &["s_wait_alu 0xfffd"]);
}

#[test]
fn rdna2_has_no_scratch_memory_until_it_is_given_the_address() {
    let low = "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s0";
    let both = format!("{low}; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s1");
    let text = "@; scratch_store_dword off, v0, off";
    check_on(&RDNA2, Wave32, text, |fault| fault == Fault::NoScratchAddress, &["", low], &[&both]);
}

/// Junk operands may well fault, but must not panic, and no row may be beyond the emulator in every form.
#[test]
fn every_row_executes() {
    for (generation, wave_size) in [(&RDNA3, Wave64)].into_iter().chain(GENERATIONS.map(|each| (each, Wave32))) {
        let mut sampler = Sampler::new(generation, wave_size);
        // A wait for the barrier must follow a signal, and only RDNA2 has a register that can be set.
        let needs_more = |opcode| matches!(opcode, Opcode::s_barrier_wait | Opcode::s_setreg_b32);
        for opcode in generation.isa.opcodes().filter(|&opcode| !needs_more(opcode)) {
            let mut is_modelled = false;
            for sgpr_value in [0, 1, 0x8000_0000, u32::MAX] {
                let instruction = match opcode {
                    Opcode::s_round_mode | Opcode::s_denorm_mode => Instruction::immediate(opcode, 0),
                    _ => sampler.instruction(opcode),
                };
                is_modelled |= fault_of(&instruction, generation, wave_size, sgpr_value) != Some(Fault::Unsupported);
            }
            assert!(is_modelled, "{opcode}");
        }
    }
}

/// Executes one instruction in a few lanes, with the same value in every SGPR.
fn fault_of(instruction: &Instruction, generation: &Generation, wave_size: WaveSize, sgpr_value: u32) -> Option<Fault> {
    let code =
        [instruction, &Instruction::immediate(Opcode::s_endpgm, 0)].map(|each| encoded(each, generation)).concat();
    let mut memory = Memory::default();
    let program = LoadedProgram::load(&code, model(generation), wave_size, &mut memory);
    let mut group =
        Workgroup::new(&program, WorkgroupResources { lds_bytes: 1 << 16, ..WorkgroupResources::default() });
    group.waves[0].set_exec(0x8000_0013);
    group.waves[0].set(Reg::M0, 0, 1);
    group.waves[0].set_sgprs(0, &[sgpr_value; Reg::SGPR_COUNT as usize]);
    group.step(&mut memory).err().map(|error| error.fault)
}
