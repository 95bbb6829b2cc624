//! Intel's assembler makes our bytes from our text, for every opcode and every form of operand.

use std::collections::BTreeSet;

use fastrand::Rng;
use intel_isa::message::*;
use intel_isa::*;
use strum::VariantArray;

use crate::iga;

const SAMPLES_PER_OPCODE: usize = 120;

const LOAD: Access = Access {
    memory: Memory::Global,
    operation: Operation::Load,
    surface: Surface::BindingTable(3),
    address_size: AddressSize::A32,
    data_size: DataSize::D32,
    shape: Shape::Vector(1),
    cache_control: 0,
};

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn send(exec_size: u8, message: Message, [payload, data, response]: [u8; 3]) -> Instruction {
    let send = Instruction::send(exec_size, message, Lengths { payload, data, response }, 10, 112, 120);
    Instruction { swsb: Swsb::token(3, TokenMode::Set), ..send }
}

/// A legal instruction to start from.
fn plain(opcode: Opcode, random: &mut Rng) -> Instruction {
    let info = opcode.info();
    // Every opcode takes the last type of one of its signatures for all its operands.
    let types: Vec<Type> =
        info.signatures.iter().filter_map(|signature| signature.destinations.last().copied()).collect();
    let ty = random.choice(types).filter(|ty| ty.bytes() > 1).unwrap_or(Type::UD);
    let count = info.format.source_count();
    let mut sources = [4, 6, 8].map(|number| Source::general(number * REGISTER_BYTES, 1, ty));
    if matches!(opcode, Opcode::Mul | Opcode::Mad) && !ty.is_float() {
        sources[count - 1].ty = Type::W;
    }
    let alu = Instruction::new(opcode, 8, Destination::general(2 * REGISTER_BYTES, 1, ty), &sources[..count]);
    match (opcode, info.format) {
        (Opcode::Sel | Opcode::Csel | Opcode::Cmp, _) => Instruction { condition: Some(Condition::Lt), ..alu },
        (Opcode::Bfn, _) => Instruction { detail: Detail::Function(random.u8(..)), ..alu },
        (Opcode::Jmpi, _) => Instruction { no_mask: true, ..Instruction::branch(opcode, 1, 16, 0) },
        (_, Format::Math(_)) => Instruction { swsb: Swsb::token(1, TokenMode::Set), ..alu },
        (_, Format::Send) => Instruction {
            opcode,
            ..send(16, Message::Access(Access { operation: Operation::Store, ..LOAD }), [2, 2, 0])
        },
        (_, Format::Systolic) => {
            let bytes = [Type::B, Type::UB];
            let [sum, one, other] = if random.bool() {
                [Type::F, Type::HF, Type::HF]
            } else {
                [Type::D, pick(random, &bytes), pick(random, &bytes)]
            };
            let mut start = |quarter: usize| (32 * quarter + random.usize(..=24)) * REGISTER_BYTES;
            let sources = [(1, sum), (2, one), (3, other)].map(|(quarter, ty)| Source::general(start(quarter), 1, ty));
            let product = Instruction::new(opcode, 8, Destination::general(start(0), 1, sum), &sources);
            Instruction { swsb: Swsb::token(2, TokenMode::Set), ..product }
        }
        (_, Format::Sync(_)) => Instruction::sync(opcode, Swsb::NONE),
        (_, Format::Jump) => Instruction::branch(opcode, 16, if opcode == Opcode::While { -32 } else { 16 }, 0),
        (_, Format::Fork) => Instruction::branch(opcode, 16, 16, 32),
        (_, Format::Bare) => Instruction::new(opcode, 1, Destination::NULL, &[]),
        _ => alu,
    }
}

fn any_place(random: &mut Rng, ty: Type) -> Place {
    let offset = (random.usize(..REGISTER_BYTES / ty.bytes()) * ty.bytes()) as u8;
    match random.u8(..12) {
        0 => Place::Indirect { address: random.u8(..16), offset: 4 * random.i16(-128..128) },
        1 => Place::start_of(Register::Accumulator(random.u8(..2))),
        2 if ty == Type::UW || ty == Type::W => pick(random, Flag::VARIANTS).place(),
        3 if ty == Type::UD => {
            Place::start_of(pick(random, &[Register::ChannelEnable, Register::Control, Register::Timestamp]))
        }
        4 if ty == Type::UD => Place::Direct { register: pick(random, &[Register::Address, Register::State]), offset },
        5..8 => Place::Direct { register: Register::General(random.u8(..128)), offset },
        _ => Place::start_of(Register::General(random.u8(..128))),
    }
}

fn change_operand(instruction: &mut Instruction, random: &mut Rng) {
    let count = instruction.used_sources().len();
    let is_ternary = count == 3;
    let destination = &mut instruction.destination;
    let source = &mut instruction.sources[random.usize(..count)];
    let ty = pick(random, Type::VARIANTS);
    match random.u8(..12) {
        0 if !ty.is_vector() => *destination = Destination::new(destination.place, pick(random, &[1, 2, 4]), ty),
        1 => destination.place = any_place(random, destination.ty),
        2 => destination.place = Place::NULL,
        3 => {
            *source = Source::immediate(random.u32(..) >> pick(random, &[0, 0, 16, 29]), pick(random, &[ty, source.ty]))
        }
        _ if source.place.is_immediate() => {}
        4 => source.ty = ty,
        5 | 6 => source.place = any_place(random, source.ty),
        7 => source.negate = true,
        8 => source.absolute = true,
        9 if matches!(source.place, Place::Indirect { .. }) => source.region = Region::PER_CHANNEL,
        10 if !is_ternary => {
            let vertical = pick(random, &[0, 1, 2, 4, 8, 16, 32]);
            source.region = Region::new(vertical, 1 << random.u8(..5), pick(random, &[0, 1, 2, 4]));
        }
        _ => source.region = Region::strided(pick(random, &[0, 0, 1, 2, 4])),
    }
}

fn change_send(send: &mut Send, random: &mut Rng) {
    match random.u8(..6) {
        0 => send.descriptor = Descriptor::Address,
        1 => send.extended = ExtendedDescriptor::SurfaceOffset(random.u8(..8)),
        2 => *send = Send { extended: ExtendedDescriptor::Address(random.u8(..8)), data_length: 0, ..*send },
        3 if send.data_length != 0 => send.extended = ExtendedDescriptor::Immediate(random.u32(..) << 12),
        4 => send.function = pick(random, SharedFunction::VARIANTS),
        _ => send.ends_thread = true,
    }
}

/// The change may make the instruction illegal.
fn change(instruction: &mut Instruction, random: &mut Rng) {
    let Instruction { opcode, .. } = *instruction;
    let format = opcode.info().format;
    let has_channels = !matches!(format, Format::Sync(_) | Format::Bare) && opcode != Opcode::Jmpi;
    let takes_predicate = has_channels && !matches!(opcode, Opcode::Else | Opcode::Endif) || opcode == Opcode::Jmpi;
    match random.u8(..24) {
        0 if has_channels => {
            let resized = Instruction::new(opcode, 1 << random.u8(..6), instruction.destination, &instruction.sources);
            *instruction = Instruction { exec_size: resized.exec_size, sources: resized.sources, ..*instruction };
        }
        1 if has_channels => instruction.first_channel = 4 * random.u8(..8),
        2 if has_channels => instruction.no_mask = true,
        3 if takes_predicate => {
            let size = 2 << random.u8(..5);
            let control =
                pick(random, &[PredicateControl::Each, PredicateControl::Any(size), PredicateControl::All(size)]);
            instruction.predicate = Some(Predicate { control, inverted: random.bool() });
            instruction.condition.take_if(|_| opcode == Opcode::Sel);
        }
        4 => instruction.condition = Some(pick(random, Condition::VARIANTS)),
        5 if instruction.predicate.is_some() || instruction.condition.is_some() => {
            instruction.flag = pick(random, Flag::VARIANTS);
        }
        6 => instruction.saturate = true,
        7 => {
            let pipes =
                pick(random, &[Pipes::One(Pipe::Float), Pipes::One(Pipe::Integer), Pipes::All, Pipes::Inferred]);
            instruction.swsb.distance = Some(Distance { pipes, count: random.u8(1..8) });
        }
        8 => {
            let mode = pick(random, &[TokenMode::Set, TokenMode::Source, TokenMode::Destination]);
            instruction.swsb.token = Some(Token { id: random.u8(..16), mode });
        }
        9 if matches!(opcode, Opcode::Mach | Opcode::Addc | Opcode::Subb) => instruction.writes_accumulator = true,
        10 if matches!(opcode, Opcode::SyncAllRd | Opcode::SyncAllWr) => {
            instruction.sources[0] = Source::immediate(random.u32(1..1 << 16), Type::UD);
        }
        _ if format.is_alu() => change_operand(instruction, random),
        11..14 if let Detail::Send(send) = &mut instruction.detail => change_send(send, random),
        _ => {}
    }
}

/// Each is a walk from a plain instruction, by those changes that keep it legal.
fn samples() -> Vec<Instruction> {
    let mut random = Rng::with_seed(16);
    let mut samples = Vec::new();
    for &opcode in Opcode::ALL {
        for steps in 0..SAMPLES_PER_OPCODE {
            let mut instruction = plain(opcode, &mut random);
            // Only one channel fits a flag, or another small register.
            if opcode.info().format.is_alu() && steps % 4 == 3 {
                instruction.exec_size = 1;
                instruction.sources.iter_mut().for_each(|source| source.region = Region::SCALAR);
            }
            assert_eq!(instruction.check(), Ok(()), "{instruction}");
            for _ in 0..steps / 2 {
                let mut changed = instruction;
                change(&mut changed, &mut random);
                if changed.check().and(changed.check_signs()).is_ok() {
                    instruction = changed;
                }
            }
            samples.push(instruction);
        }
    }
    samples
}

/// Each instruction has a label, which is its offset.
fn listing(instructions: &[Instruction]) -> String {
    let line = |(index, instruction): (usize, &Instruction)| {
        let offset = (index * INSTRUCTION_BYTES) as i32;
        format!("L{offset}:\n{}\n", Text { instruction, label: &|distance| format!("L{}", offset + distance) })
    };
    instructions.iter().enumerate().map(line).collect()
}

#[test]
fn iga_assembles_every_opcode_and_form_of_operand_to_our_bytes() {
    let samples = samples();
    let listing = listing(&samples);
    let forms = [
        "(sat)", "(abs)", " -r", " ~r", "r[a0.", "<1,0>", "<8;8,1>", "<4;2>", "<4;0>", "<0;0>", "null<", "acc1.0",
        " f1.", "ce0", "sr0.", "cr0.", "tm0.", ":ub", ":b", ":hf", ":v", ":uv", ":vf", "(W&~f", "any32h", "all2h",
        "(un)f", "(32|M0)", "(4|M28)", "AccWrEn", "EOT", "ExBSO", " a0.0", "($", "F@", "I@", "A@", "{@", ".src",
        ".dst",
    ];
    let missing: Vec<_> = forms.iter().filter(|&form| !listing.contains(form)).collect();
    assert!(missing.is_empty(), "no sample has {missing:?}");

    let Some(theirs) = iga::assemble(&listing) else { return };
    assert_eq!(theirs.len(), 4 * samples.len());
    let pairs = samples.iter().zip(theirs.as_chunks::<4>().0);
    let mut differing: Vec<_> = pairs.filter(|(ours, theirs)| ours.encode() != Ok(**theirs)).collect();
    differing.dedup_by_key(|(ours, _)| ours.opcode);
    let describe =
        |(ours, theirs): &(&Instruction, &[u32; 4])| format!("{ours}: {:08x?}, not {theirs:08x?}", ours.encode());
    assert!(differing.is_empty(), "{:#?}", Vec::from_iter(differing.iter().map(describe)));
}

#[test]
fn decoding_gives_back_what_was_encoded() {
    for instruction in samples() {
        let decoded = Instruction::decode(instruction.encode().unwrap());
        assert_eq!(decoded, Ok(instruction), "{instruction}");
    }
}

#[test]
fn any_bits_decode_or_are_refused_without_a_panic() {
    let mut random = Rng::with_seed(1);
    let mut decoded = BTreeSet::new();
    for instruction in samples() {
        let mut words = instruction.encode().unwrap();
        for _ in 0..6 {
            words[random.usize(..4)] ^= 1 << random.u8(..32);
            // It checks each instruction, and works out what the legal ones touch.
            intel_emulator::Code::decode(&words);
            decoded.insert(Instruction::decode(words).map(|instruction| instruction.to_string()).is_ok());
        }
    }
    assert_eq!(decoded.len(), 2);
}

#[test]
fn iga_reads_each_message_as_we_mean_it() {
    let access = |exec_size, access: Access, lengths| send(exec_size, Message::Access(access), lengths);
    let flat = Access { surface: Surface::Flat, address_size: AddressSize::A64, ..LOAD };
    let shared = Access { memory: Memory::Shared, surface: Surface::Flat, ..LOAD };
    let fence = Fence { memory: Memory::Global, scope: FenceScope::Gpu, flush: Flush::Evict };
    let mut instructions = vec![
        access(16, LOAD, [2, 0, 2]),
        access(16, Access { shape: Shape::Vector(3), ..flat }, [4, 0, 6]),
        access(1, Access { shape: Shape::Block(32), ..LOAD }, [1, 0, 4]),
        access(8, Access { operation: Operation::Store, data_size: DataSize::D8U32, ..shared }, [1, 1, 0]),
        access(8, Access { data_size: DataSize::D16U32, ..shared }, [1, 0, 1]),
        access(8, Access { operation: Operation::Store, shape: Shape::Components(0b1011), ..LOAD }, [1, 3, 0]),
        send(1, Message::Fence(fence), [1, 0, 1]),
    ];
    for &atomic in Atomic::VARIANTS {
        let operation = Operation::Atomic(atomic);
        instructions.push(access(8, Access { operation, ..LOAD }, [1, atomic.operand_count() as u8, 1]));
    }
    let message = |instruction: &Instruction| match instruction.detail {
        Detail::Send(send) => send.message().unwrap(),
        _ => unreachable!(),
    };
    let mut expected: Vec<String> = instructions.iter().map(|send| message(send).to_string()).collect();

    // It words the others in its own way.
    let target = RenderTargetWrite {
        mode: RenderTargetMode::Simd8,
        surface: 2,
        target: 2,
        is_upper_half: false,
        is_last: true,
        has_first_alpha: false,
        is_null: false,
    };
    let urb = Urb { operation: UrbOperation::Write, offset: 5, has_channel_offsets: true, has_masks: true };
    let typed = Typed { operation: TypedOperation::Read(0b0011), surface: 4, is_upper_half: false };
    let mut others = vec![
        (Message::RenderTarget(target), "render target write SIMD8; last render target to surface 2".to_owned()),
        (Message::Urb(urb), "urb".to_owned()),
        (Message::Typed(typed), "typed surface read with xy".to_owned()),
        (Message::Barrier, "barrier".to_owned()),
        (Message::EndOfThread, "end of thread".to_owned()),
    ];
    let operations = [
        (SamplerOperation::Sample, ""),
        (SamplerOperation::SampleB, "+LOD bias"),
        (SamplerOperation::SampleL, " override LOD"),
        (SamplerOperation::SampleC, " compare"),
        (SamplerOperation::SampleD, " gradient"),
        (SamplerOperation::SampleBC, " compare+LOD bias"),
        (SamplerOperation::SampleLC, " compare+override LOD"),
        (SamplerOperation::Ld, " load"),
        (SamplerOperation::Gather4, " gather4"),
        (SamplerOperation::Lod, " override lod"),
        (SamplerOperation::Resinfo, " res info"),
        (SamplerOperation::Sampleinfo, " info"),
        (SamplerOperation::Gather4C, " gather4+compare"),
        (SamplerOperation::Gather4Po, " gather4+pixel offset"),
        (SamplerOperation::Gather4PoC, " gather4 pixel offset+compare"),
        (SamplerOperation::SampleDC, " derivatives+compare"),
        (SamplerOperation::SampleLz, " with lod forced to 0"),
        (SamplerOperation::SampleCLz, " compare+with lod forced to 0"),
        (SamplerOperation::LdLz, " load with lod forced to 0"),
        (SamplerOperation::Ld2dmsW, " ld2 multi-sample wide"),
        (SamplerOperation::LdMcs, " load mcs auxiliary data"),
    ];
    assert_eq!(operations.len(), SamplerOperation::VARIANTS.len());
    for (operation, words) in operations {
        let sample = Sample {
            operation,
            surface: 7,
            sampler: 2,
            channels: 16,
            has_header: false,
            has_half_payload: false,
            has_half_response: false,
        };
        others.push((Message::Sample(sample), format!("simd16 sample{words} using sampler index 2")));
    }
    for (sent, words) in others {
        instructions.push(send(8, sent, [1, 0, 0]));
        assert_eq!(message(instructions.last().unwrap()), sent);
        expected.push(words);
    }

    let code: Vec<u32> = instructions.iter().flat_map(|instruction| instruction.encode().unwrap()).collect();
    let Some(listing) = iga::disassemble(&code) else { return };
    let comments: Vec<&str> = listing.lines().filter_map(|line| Some(line.split_once("; ")?.1.trim())).collect();
    assert_eq!(comments.len(), expected.len());
    let differing: Vec<_> = comments.iter().zip(&expected).filter(|(theirs, ours)| !theirs.contains(*ours)).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}
