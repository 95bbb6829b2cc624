//! The emulator stops at what the hardware would get wrong in silence.

use nvidia_emulator::{Bindings, Code, Fault, Warp, Workgroup};
use nvidia_isa::Generation::Sm86;
use nvidia_isa::*;
use run::memory::Memory;

use crate::kernels::{Compiler, decode, kernels};

const R0: Register = Register::general(0);
const R1: Register = Register::general(1);
const P0: Register = Register::predicate(0);
const B0: Register = Register::new(File::Barrier, 0);

pub fn encode(generation: Generation, instructions: &[Instruction]) -> Vec<u32> {
    let addresses = (0..).step_by(INSTRUCTION_BYTES as usize);
    instructions
        .iter()
        .zip(addresses)
        .flat_map(|(instruction, address)| instruction.encode(generation, address).unwrap())
        .collect()
}

/// Runs them on one warp, and then an `EXIT`.
fn fault(instructions: &[Instruction]) -> Option<Fault> {
    let code = Code::decode(Sm86, &encode(Sm86, &[instructions, &[Instruction::new(Opcode::Exit)]].concat()));
    let ids: Vec<[u32; 3]> = (0..32).map(|x| [x, 0, 0]).collect();
    let bindings = Bindings::default();
    let outcome = Workgroup::new(&code, &bindings, vec![Warp::new(&ids, 0)], 64).run(&mut Memory::default(), 1000);
    outcome.err().map(|error| error.fault)
}

fn timed(mut instruction: Instruction, change: impl FnOnce(&mut Control)) -> Instruction {
    change(&mut instruction.control);
    instruction
}

fn stalled(instruction: Instruction, stall: u8) -> Instruction {
    timed(instruction, |control| control.stall = stall)
}

fn copy(to: Register, from: impl Into<Source>) -> Instruction {
    Instruction::new(Opcode::Mov).writing(0, to).reading(&[from.into()])
}

/// `P0` holds in the odd lanes, and is ready.
fn odd_lanes() -> [Instruction; 2] {
    let id = Instruction::new(Opcode::S2r).writing(0, R0).with(Special::LaneId);
    let test = Instruction::new(Opcode::Lop3).writing(1, P0).reading(&[
        R0.into(),
        Source::immediate(1),
        Source::ZERO,
        Source::immediate(0xc0),
    ]);
    [
        timed(stalled(id, 2), |control| control.write_barrier = Some(0)),
        timed(stalled(test, 13), |control| control.waits = 1),
    ]
}

#[test]
fn a_stall_must_be_as_long_as_its_pair_of_units_needs() {
    let add = Instruction::new(Opcode::Fadd).writing(0, R1).reading(&[R0.into(), R0.into()]);
    let compare = Instruction::new(Opcode::Isetp).writing(0, P0).reading(&[R0.into(), R0.into(), Source::TRUE]);
    let select = Instruction::new(Opcode::Sel).writing(0, R1).reading(&[R0.into(), R0.into(), P0.into()]);
    let uniform = Instruction::new(Opcode::Iadd3).writing(0, Register::uniform(0));
    for (first, second, cycles) in [
        (copy(R0, Source::ZERO), copy(R1, R0), 4),
        (copy(R0, Source::ZERO), add, 5),
        (compare, select, 4),
        (compare, add.guarded(P0.into()), 13),
        (uniform, copy(R1, Register::uniform(0)), 6),
    ] {
        assert_eq!(fault(&[stalled(first, cycles), second]), None);
        let short = fault(&[stalled(first, cycles - 1), second]);
        assert!(matches!(short, Some(Fault::ShortStall { needed, .. }) if needed == cycles), "{short:?}");
    }
}

#[test]
fn slow_work_holds_its_registers_until_its_barrier_is_waited_on() {
    let load = Instruction::new(Opcode::Lds).writing(0, R0).reading(&[R1.into()]);
    let counted = timed(stalled(load, 15), |control| {
        control.write_barrier = Some(2);
        control.read_barrier = Some(3);
    });
    let after = |next: Instruction, waits: u8| {
        fault(&[stalled(copy(R1, Source::ZERO), 5), counted, timed(next, |control| control.waits = waits)])
    };
    let missing = |register: Register| Some(Fault::MissingWait { register, earlier: INSTRUCTION_BYTES });
    assert_eq!(after(copy(R1, R0), 1 << 2), None);
    assert_eq!(after(copy(R1, R0), 1 << 3), missing(R0));
    assert_eq!(after(copy(R0, Source::ZERO), 1 << 3), missing(R0));
    assert_eq!(after(copy(R1, Source::ZERO), 1 << 3), None);
    assert_eq!(after(copy(R1, Source::ZERO), 1 << 4), missing(R1));

    let at_once = [
        stalled(copy(R1, Source::ZERO), 5),
        stalled(counted, 1),
        timed(copy(R1, R0), |control| control.waits = 1 << 2),
    ];
    assert!(matches!(fault(&at_once), Some(Fault::Illegal(_))));
}

#[test]
fn a_split_warp_joins_only_at_a_convergence_barrier() {
    // Moving a lane's number to a uniform register is legal only while that lane runs alone or with its like.
    let parity = Instruction::new(Opcode::Sel).writing(0, R1).reading(&[Source::ZERO, Source::immediate(1), P0.into()]);
    let agree = Instruction::new(Opcode::R2ur).writing(0, Register::uniform(0)).reading(&[R1.into()]);
    let program = |meeting: Instruction| {
        let note = Instruction::new(Opcode::Bssy).writing(0, B0).reading(&[Source::target(0x70)]);
        let skip = Instruction::new(Opcode::Bra).reading(&[Source::target(0x60)]).guarded(P0.into());
        [&odd_lanes()[..], &[stalled(parity, 4), note, skip, Instruction::new(Opcode::Nop), meeting, agree]].concat()
    };
    let together = fault(&program(Instruction::new(Opcode::Bsync).reading(&[B0.into()])));
    assert!(matches!(together, Some(Fault::Illegal(rule)) if rule.contains("agree")), "{together:?}");
    let apart = fault(&program(Instruction::new(Opcode::Nop)));
    assert!(!matches!(apart, Some(Fault::Illegal(_))), "{apart:?}");
}

#[test]
fn threads_at_different_barriers_are_a_deadlock() {
    let note = Instruction::new(Opcode::Bssy).writing(0, B0).reading(&[Source::target(0x50)]);
    let odd = Instruction::new(Opcode::Bar).guarded(P0.into());
    let even = Instruction::new(Opcode::Bsync).reading(&[B0.into()]);
    assert_eq!(fault(&[&odd_lanes()[..], &[note, odd, even]].concat()), Some(Fault::Deadlock));
}

/// How many of a program's waits and stalls the emulator asks for, when each is weakened alone.
#[derive(Debug, Default)]
pub struct Weakenings {
    pub waits: u32,
    pub waits_noticed: u32,
    pub stalls: u32,
    pub stalls_noticed: u32,
}

impl Weakenings {
    /// `faults` runs a changed program.
    pub fn add(&mut self, generation: Generation, code: &[u32], mut faults: impl FnMut(Vec<u32>) -> bool) {
        let instructions = decode(generation, code);
        for (index, instruction) in instructions.iter().enumerate() {
            let mut is_noticed = |control: Control| {
                let mut changed = code.to_vec();
                let address = INSTRUCTION_BYTES * index as u32;
                changed[4 * index..][..4]
                    .copy_from_slice(&Instruction { control, ..*instruction }.encode(generation, address).unwrap());
                u32::from(faults(changed))
            };
            let control = instruction.control;
            if control.waits != 0 {
                self.waits += 1;
                self.waits_noticed += is_noticed(Control { waits: 0, ..control });
            }
            // A stall of two may only let a unit of half the rate keep up, and a branch's is for fetching.
            if control.stall > 2 && instruction.unit() != Unit::Branch {
                self.stalls += 1;
                self.stalls_noticed += is_noticed(Control { stall: 1, ..control });
            }
        }
    }
}

/// If the emulator asked for less than the hardware does, NVIDIA's own waits and stalls would be idle here. Not all are
/// needed: some are for paths that the inputs do not take, and some only pace a busy unit.
#[test]
fn nearly_all_waits_and_half_the_stalls_of_ptxas_are_needed() {
    let mut counts = Weakenings::default();
    for kernel in kernels().iter().filter(|kernel| kernel.compiler == Compiler::Ptxas && kernel.generation == Sm86) {
        // Those with long loops would take too long to run so often.
        if !["scratch", "control"].contains(&kernel.name) {
            counts.add(Sm86, &kernel.code(), |code| kernel.run(&code, 1).is_err());
        }
    }
    assert!(counts.waits > 50 && 10 * counts.waits_noticed >= 9 * counts.waits, "{counts:?}");
    assert!(counts.stalls > 50 && 2 * counts.stalls_noticed >= counts.stalls, "{counts:?}");
}
