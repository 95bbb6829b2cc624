//! The emulator stops where the hardware would silently compute something else.

use intel_emulator::{Bindings, Fault, Thread, Wait};
use intel_isa::*;
use run::memory::Memory;

use crate::bench;
use crate::kernels::KERNELS;

fn source(register: usize, ty: Type) -> Source {
    Source::general(register * REGISTER_BYTES, 1, ty)
}

fn alu(opcode: Opcode, to: usize, from: &[usize], ty: Type) -> Instruction {
    let sources: Vec<_> = from.iter().map(|&register| source(register, ty)).collect();
    Instruction::new(opcode, 8, Destination::general(to * REGISTER_BYTES, 1, ty), &sources)
}

fn float(to: usize, from: usize) -> Instruction {
    alu(Opcode::Mov, to, &[from], Type::F)
}

fn integer(to: usize, from: usize) -> Instruction {
    alu(Opcode::Mov, to, &[from], Type::D)
}

/// It holds token 2.
fn math(to: usize, from: usize) -> Instruction {
    Instruction { swsb: Swsb::token(2, TokenMode::Set), ..alu(Opcode::MathInv, to, &[from], Type::F) }
}

fn run(instructions: &[Instruction]) -> Result<Thread, Fault> {
    bench::run(instructions, bench::counting_thread(), &Bindings::default(), &mut Memory::default())
}

/// What the last instruction lacks. With that wait before it, it must run.
fn missing_wait(instructions: &[Instruction]) -> Option<Wait> {
    let wait = match run(instructions) {
        Ok(_) => return None,
        Err(Fault::MissingDependency { wait, .. }) => wait,
        Err(other) => panic!("{other}"),
    };
    let swsb = match wait {
        Wait::Distance(pipe, count) => Swsb::distance(Pipes::One(pipe), count as u8),
        Wait::Source(token) => Swsb::token(token as u8, TokenMode::Source),
        Wait::Destination(token) => Swsb::token(token as u8, TokenMode::Destination),
    };
    let mut mended = instructions.to_vec();
    mended.insert(instructions.len() - 1, Instruction::sync(Opcode::SyncNop, swsb));
    assert_eq!(run(&mended).err(), None);
    Some(wait)
}

#[test]
fn each_kind_of_dependency_needs_its_wait() {
    let last_float = Some(Wait::Distance(Pipe::Float, 1));
    let last_integer = Some(Wait::Distance(Pipe::Integer, 1));
    assert_eq!(missing_wait(&[float(2, 1), float(3, 2)]), last_float);
    assert_eq!(missing_wait(&[integer(2, 1), float(3, 2)]), last_integer);
    assert_eq!(missing_wait(&[float(2, 1), integer(1, 3)]), last_float);
    assert_eq!(missing_wait(&[float(2, 1), integer(2, 3)]), last_float);
    assert_eq!(missing_wait(&[float(2, 1), math(3, 2)]), last_float);
    assert_eq!(missing_wait(&[float(2, 1), float(1, 3), float(2, 3)]), None);

    assert_eq!(missing_wait(&[math(2, 1), float(3, 2)]), Some(Wait::Destination(2)));
    assert_eq!(missing_wait(&[math(2, 1), float(2, 3)]), Some(Wait::Destination(2)));
    assert_eq!(missing_wait(&[math(2, 1), float(1, 3)]), Some(Wait::Source(2)));
    assert_eq!(missing_wait(&[math(2, 1), float(3, 1)]), None);
    assert_eq!(missing_wait(&[math(2, 1), math(3, 2)]), None, "taking a token waits for its holder");

    let compare = |ty| Instruction { condition: Some(Condition::Lt), ..alu(Opcode::Cmp, 2, &[0, 1], ty) };
    let predicated = Instruction { predicate: Some(Predicate::SET), ..integer(3, 4) };
    assert_eq!(missing_wait(&[compare(Type::F), predicated]), last_float);
    assert_eq!(missing_wait(&[predicated, compare(Type::F)]), last_integer);
    assert_eq!(missing_wait(&[compare(Type::D), predicated]), None);

    let address = Destination::new(Place::start_of(Register::Address), 1, Type::UW);
    let point_at_r2 = Instruction::new(Opcode::Mov, 1, address, &[Source::immediate(64, Type::UW)]);
    let mut indirect = integer(3, 0);
    indirect.sources[0].place = Place::Indirect { address: 0, offset: 0 };
    assert_eq!(missing_wait(&[point_at_r2, indirect]), last_integer);
    indirect.swsb = Swsb::distance(Pipes::Inferred, 1);
    assert_eq!(missing_wait(&[point_at_r2, float(2, 1), indirect]), last_float);
}

#[test]
fn a_wait_that_is_too_weak_is_caught() {
    let with = |swsb, instruction| Instruction { swsb, ..instruction };
    let in_floats = |count| Swsb::distance(Pipes::One(Pipe::Float), count);
    assert!(missing_wait(&[float(2, 1), float(4, 1), with(in_floats(2), float(3, 2))]).is_none());
    assert!(missing_wait(&[float(2, 1), integer(4, 1), with(in_floats(2), float(3, 2))]).is_some());
    assert!(missing_wait(&[integer(2, 1), with(in_floats(1), float(3, 2))]).is_some());
    assert!(missing_wait(&[integer(2, 1), with(Swsb::distance(Pipes::Inferred, 1), float(3, 2))]).is_some());
    assert!(missing_wait(&[math(2, 1), with(Swsb::token(2, TokenMode::Source), float(3, 2))]).is_some());
    assert!(missing_wait(&[math(2, 1), with(Swsb::token(3, TokenMode::Destination), float(3, 2))]).is_some());

    let after = |others| [&[float(2, 1)], &vec![float(4, 1); others][..], &[float(3, 2)]].concat();
    assert_eq!(missing_wait(&after(9)), Some(Wait::Distance(Pipe::Float, 7)));
    assert_eq!(missing_wait(&after(10)), None);
}

/// ANV often waits twice for the same thing, or for what shares only a register, so not every wait can be missed.
#[test]
fn anvs_waits_are_missed_when_they_are_taken_away() {
    for kernel in KERNELS.iter().filter(|kernel| matches!(kernel.name, "floats" | "images")) {
        let code = kernel.code();
        let mut waits = 0;
        let mut caught = 0;
        for (index, &words) in code.as_chunks().0.iter().enumerate() {
            let instruction = Instruction::decode(words).unwrap();
            let kept = instruction.swsb.token.filter(|token| token.mode == TokenMode::Set);
            let bare = Instruction { swsb: Swsb { distance: None, token: kept }, ..instruction };
            if bare == instruction {
                continue;
            }
            let mut changed = code.clone();
            changed[4 * index..][..4].copy_from_slice(&bare.encode().unwrap());
            waits += 1;
            match kernel.run(&changed, 1).map_err(|error| error.fault) {
                Err(Fault::MissingDependency { .. }) => caught += 1,
                other => assert_eq!(other.err(), None),
            }
        }
        assert!(2 * caught > waits, "{}: {caught} of {waits}", kernel.name);
    }
}

#[test]
fn illegal_regions_and_types_are_caught() {
    let broken_rule = |change: fn(&mut Instruction)| {
        let mut instruction = alu(Opcode::Add, 2, &[4, 6], Type::D);
        change(&mut instruction);
        match run(&[instruction]) {
            Err(Fault::Illegal(rule)) => rule,
            other => panic!("`{instruction}` gives {:?}", other.err()),
        }
    };
    type Change = fn(&mut Instruction);
    let cases: [(Change, &str); 14] = [
        (|add| add.sources[0].region = Region::strided(4), "more than two registers"),
        (|add| add.destination.stride = 4, "more than two registers"),
        (|add| add.sources[0].region = Region::new(16, 16, 1), "wider than the execution size"),
        (|add| add.sources[0].region = Region::new(16, 8, 2), "only the vertical stride can cross"),
        (|add| add.sources[0].region = Region::new(4, 8, 1), "one row"),
        (|add| add.sources[0].region = Region::new(1, 1, 1), "width 1"),
        (|add| add.sources[0].place = Place::general(130), "aligned to its type"),
        (|add| add.sources[0].place = Place::general(127 * REGISTER_BYTES + 4), "past the end"),
        (|add| add.destination.ty = Type::W, "narrower destination"),
        (|add| add.sources[1].ty = Type::B, "only the first source can be a byte"),
        (|add| add.sources[1].ty = Type::F, "all floats or all integers"),
        (|add| add.opcode = Opcode::Mul, "must be a word"),
        (|add| add.first_channel = 4, "multiple of the execution size"),
        (
            |add| *add = Instruction { destination: Destination::general(68, 1, Type::F), ..float(2, 4) },
            "float destination",
        ),
    ];
    for (change, words) in cases {
        let rule = broken_rule(change);
        assert!(rule.contains(words), "{rule}");
    }
}

#[test]
fn the_second_half_of_an_instruction_sees_what_the_first_wrote() {
    let first_dword = Source::general(2 * REGISTER_BYTES, 0, Type::D);
    let sum =
        Instruction::new(Opcode::Add, 16, Destination::general(2 * REGISTER_BYTES, 1, Type::D), &[first_dword; 2]);
    let thread = run(&[sum]).unwrap();
    assert_eq!([2, 3].map(|register| thread.dword(Register::General(register), 0)), [32, 64]);
}

#[test]
fn a_jump_past_waiting_channels_is_caught() {
    let all_break = Instruction::branch(Opcode::Break, 16, 48, 16);
    let nop = Instruction::new(Opcode::Nop, 1, Destination::NULL, &[]);
    assert!(matches!(run(&[all_break, nop, nop, nop]), Err(Fault::Illegal(rule)) if rule.contains("JIP")));
}

#[test]
fn an_average_rounds_up_and_a_sum_saturates_without_overflow() {
    let computed = |opcode, saturate, ty, [a, b]: [u32; 2]| {
        let destination = Destination::general(2 * REGISTER_BYTES, 1, ty);
        let load = Instruction::new(Opcode::Mov, 8, destination, &[Source::immediate(a, ty)]);
        let compute = Instruction::new(opcode, 8, destination, &[source(2, ty), Source::immediate(b, ty)]);
        let swsb = Swsb::distance(Pipes::Inferred, 1);
        run(&[load, Instruction { saturate, swsb, ..compute }]).unwrap().dword(Register::General(2), 0)
    };
    assert_eq!(computed(Opcode::Avg, false, Type::UD, [u32::MAX, u32::MAX - 1]), u32::MAX);
    assert_eq!(computed(Opcode::Avg, false, Type::D, [-4i32 as u32, 1]), -1i32 as u32);
    assert_eq!(computed(Opcode::Add, true, Type::UD, [u32::MAX, 2]), u32::MAX);
    assert_eq!(computed(Opcode::Add, true, Type::D, [1 << 31, u32::MAX]), 1 << 31);
}
