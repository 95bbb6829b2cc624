//! From an instruction to its bits.

use crate::layout::{self, Field, basic, place, send, systolic, ternary};
use crate::{
    Descriptor, Detail, ExtendedDescriptor, Format, Instruction, MATRIX_REGISTERS, Opcode, Place, PredicateControl,
    Region, Register, Send, Source,
};

/// What the encoding has no room for.
type Encoded<T = ()> = Result<T, &'static str>;

impl Instruction {
    /// Fails with what the encoding has no room for. What it has room for may still be illegal: see
    /// [`Instruction::check`].
    pub fn encode(&self) -> Result<[u32; 4], &'static str> {
        let mut encoder = Encoder { instruction: self, word: 0 };
        encoder.controls()?;
        match (self.opcode.info().format, self.detail) {
            (Format::Unary | Format::Binary, Detail::None) => encoder.basic(encoder.condition())?,
            (Format::Math(function), Detail::None) => encoder.basic(function.into())?,
            (Format::Ternary, Detail::None | Detail::Function(_)) => encoder.ternary()?,
            (Format::Systolic, Detail::None) => encoder.systolic()?,
            (Format::Sync(function), Detail::None) => encoder.sync(function)?,
            (Format::Send, Detail::Send(send)) => encoder.send(send)?,
            (Format::Jump, Detail::Targets { jip, .. }) => encoder.targets(jip, None),
            (Format::Fork, Detail::Targets { jip, uip }) => encoder.targets(jip, Some(uip)),
            (Format::Bare, Detail::None) => {}
            _ => return Err("the detail is not the opcode's"),
        }
        Ok([0, 32, 64, 96].map(|shift| (encoder.word >> shift) as u32))
    }
}

struct Encoder<'a> {
    instruction: &'a Instruction,
    word: u128,
}

impl Encoder<'_> {
    fn set(&mut self, field: Field, value: impl Into<u32>) {
        self.word |= field.put(value.into());
    }

    fn set_checked(&mut self, field: Field, value: Option<u32>, fault: &'static str) -> Encoded {
        self.set(field, value.filter(|&value| value <= field.max()).ok_or(fault)?);
        Ok(())
    }

    fn condition(&self) -> u32 {
        self.instruction.condition.map_or(0, |condition| condition as u32)
    }

    fn controls(&mut self) -> Encoded {
        let instruction = self.instruction;
        self.set(layout::OPCODE, instruction.opcode.info().code);
        let swsb = instruction.swsb.encode(instruction.is_out_of_order());
        self.set(layout::SWSB, swsb.ok_or("one instruction cannot state these dependencies")?);
        if instruction.opcode.info().format == Format::Bare {
            return Ok(());
        }

        let exec_size = logarithm(instruction.exec_size).filter(|&code| code <= 5);
        self.set_checked(layout::EXEC_SIZE, exec_size, "the execution size is not a power of two up to 32")?;
        let quads = instruction.first_channel.is_multiple_of(4).then_some(u32::from(instruction.first_channel / 4));
        self.set_checked(layout::FIRST_CHANNEL, quads, "the first channel is not a multiple of four below 32")?;
        self.set(layout::NO_MASK, instruction.no_mask);
        self.set(layout::SATURATE, instruction.saturate);
        self.set(layout::WRITES_ACCUMULATOR, instruction.writes_accumulator);
        if instruction.predicate.is_some() || instruction.condition.is_some() {
            self.set(layout::FLAG, instruction.flag as u8);
        }
        if let Some(predicate) = instruction.predicate {
            let group_code = |size: u8| logarithm(size).filter(|power| (1..=5).contains(power));
            let code = match predicate.control {
                PredicateControl::Each => Some(1),
                PredicateControl::Any(size) => group_code(size).map(|power| 2 * power + 2),
                PredicateControl::All(size) => group_code(size).map(|power| 2 * power + 3),
            };
            self.set_checked(layout::PREDICATE, code, "a predicate's group is not a power of two from 2 to 32")?;
            self.set(layout::PREDICATE_INVERTED, predicate.inverted);
        }
        Ok(())
    }

    fn basic(&mut self, condition_or_function: u32) -> Encoded {
        let destination = self.instruction.destination;
        self.set(layout::CONDITION, condition_or_function);
        self.set(layout::DESTINATION, place_code(destination.place)?);
        self.set(basic::DESTINATION_IS_INDIRECT, matches!(destination.place, Place::Indirect { .. }));
        self.set(basic::DESTINATION_TYPE, layout::type_code(destination.ty));
        let stride = stride_code(destination.stride).filter(|&code| code != 0);
        self.set_checked(basic::DESTINATION_STRIDE, stride, "the destination's stride is not 1, 2 or 4")?;

        let sources = self.instruction.used_sources();
        if sources.len() == 2 && sources[0].place.is_immediate() {
            return Err("only the last source can be an immediate");
        }
        sources.iter().zip(&basic::SOURCES).try_for_each(|(source, fields)| self.basic_source(source, fields))
    }

    fn basic_source(&mut self, source: &Source, fields: &basic::SourceFields) -> Encoded {
        self.set(fields.ty, layout::type_code(source.ty));
        if let Place::Immediate(bits) = source.place {
            check_immediate(source)?;
            let is_doubled = source.ty.bytes() == 2 && !source.ty.is_vector();
            self.set(fields.is_immediate, true);
            self.set(layout::IMMEDIATE, if is_doubled { bits << 16 | bits & 0xffff } else { bits });
            return Ok(());
        }
        if source.ty.is_vector() {
            return Err("only an immediate can be a vector");
        }
        self.set(fields.place, place_code(source.place)?);
        self.set(fields.is_indirect, matches!(source.place, Place::Indirect { .. }));
        self.set(fields.negate, source.negate);
        self.set(fields.absolute, source.absolute);

        let Region { vertical, width, horizontal } = source.region;
        let vertical = match source.region {
            Region::PER_CHANNEL => Some(basic::PER_CHANNEL),
            _ => stride_code(vertical).filter(|_| vertical <= 32),
        };
        self.set_checked(fields.vertical, vertical, "a vertical stride is not 0 or a power of two up to 32")?;
        let width = logarithm(width).filter(|_| width <= 16);
        self.set_checked(fields.width, width, "a region's width is not a power of two up to 16")?;
        self.set_checked(fields.horizontal, stride_code(horizontal), "a horizontal stride is not 0, 1, 2 or 4")
    }

    fn ternary(&mut self) -> Encoded {
        let instruction = self.instruction;
        let destination = instruction.destination;
        if instruction.sources.iter().any(|source| source.ty.is_float() != destination.ty.is_float()) {
            return Err("a three-source instruction cannot mix floats and integers");
        }
        self.set(layout::DESTINATION, direct_place_code(destination.place)?);
        self.set(ternary::DESTINATION_TYPE, layout::type_code(destination.ty));
        self.set(ternary::IS_FLOAT, destination.ty.is_float());
        let stride = logarithm(destination.stride);
        self.set_checked(ternary::DESTINATION_STRIDE, stride, "a three-source destination's stride is not 1 or 2")?;

        match (instruction.opcode, instruction.detail) {
            (Opcode::Bfn, Detail::Function(function)) => {
                if instruction.sources.iter().any(|source| source.negate || source.absolute) {
                    return Err("`bfn` has no source modifiers");
                }
                let code = layout::FUNCTION_CONDITIONS.iter().position(|&known| known == instruction.condition);
                self.set(ternary::FUNCTION_CONDITION, code.ok_or("`bfn` takes only `eq`, `gt` and `lt`")? as u32);
                self.word |= layout::scatter(&ternary::FUNCTION, function.into());
            }
            (Opcode::Bfn, _) | (_, Detail::Function(_)) => return Err("only `bfn` has a function, and it needs one"),
            _ => self.set(layout::CONDITION, self.condition()),
        }
        let mut sources = instruction.sources.iter().zip(&ternary::SOURCES);
        sources.try_for_each(|(source, fields)| self.ternary_source(source, fields))
    }

    fn ternary_source(&mut self, source: &Source, fields: &ternary::SourceFields) -> Encoded {
        if source.ty.is_vector() {
            return Err("a three-source instruction takes no vector");
        }
        self.set(fields.ty, layout::type_code(source.ty));
        if let Place::Immediate(bits) = source.place {
            check_immediate(source)?;
            let (is_immediate, value) = fields.immediate.ok_or("the second of three sources cannot be an immediate")?;
            if source.ty.bytes() != 2 {
                return Err("an immediate of a three-source instruction must have 16 bits");
            }
            self.set(is_immediate, true);
            self.set(value, bits);
            return Ok(());
        }
        self.set(fields.place, direct_place_code(source.place)?);
        self.set(fields.negate, source.negate);
        self.set(fields.absolute, source.absolute);

        const NO_SUCH_REGION: &str = "a three-source instruction takes only the strides 0, 1, 2 and 4";
        let stride = source.region.stride().filter(|stride| matches!(stride, 0 | 1 | 2 | 4)).ok_or(NO_SUCH_REGION)?;
        let (vertical, horizontal) = if fields.vertical.is_empty() { (0, stride) } else { ternary::spelling(stride) };
        let vertical = ternary::VERTICAL_STRIDES.iter().position(|&known| known == vertical).ok_or(NO_SUCH_REGION)?;
        self.word |= layout::scatter(fields.vertical, vertical as u32);
        self.set_checked(fields.horizontal, stride_code(horizontal), NO_SUCH_REGION)
    }

    fn systolic(&mut self) -> Encoded {
        let Instruction { destination, sources, .. } = *self.instruction;
        self.set(systolic::REPEAT_COUNT, MATRIX_REGISTERS - 1);
        self.set(systolic::DEPTH, MATRIX_REGISTERS.ilog2());
        self.set(layout::DESTINATION, whole_register_code(destination.place)?);
        self.set(ternary::DESTINATION_TYPE, layout::type_code(destination.ty));
        self.set(ternary::IS_FLOAT, destination.ty.is_float());
        for (source, fields) in sources.iter().zip(&ternary::SOURCES) {
            self.set(fields.place, whole_register_code(source.place)?);
            self.set(fields.ty, layout::type_code(source.ty));
        }
        Ok(())
    }

    fn sync(&mut self, function: u8) -> Encoded {
        self.set(layout::CONDITION, function);
        self.set(basic::DESTINATION_STRIDE, 1u32);
        match self.instruction.sources[0] {
            Source::NULL => Ok(()),
            tokens if tokens.place.is_immediate() => self.basic_source(&tokens, &basic::SOURCES[0]),
            _ => Err("the source of `sync` is not an immediate"),
        }
    }

    fn send(&mut self, detail: Send) -> Encoded {
        let Instruction { destination, sources: [payload, data, _], .. } = *self.instruction;
        self.set(layout::CONDITION, detail.function as u8);
        self.set(send::ENDS_THREAD, detail.ends_thread);
        self.set(layout::DESTINATION, whole_register_code(destination.place)?);
        self.set(basic::SOURCES[0].place, whole_register_code(payload.place)?);
        self.set(basic::SOURCES[1].place, whole_register_code(data.place)?);
        self.set_checked(send::DATA_LENGTH, Some(detail.data_length.into()), "the data is too long")?;

        match detail.descriptor {
            Descriptor::Immediate(bits) => self.word |= layout::scatter(&send::DESCRIPTOR, bits),
            Descriptor::Address => self.set(send::DESCRIPTOR_IS_ADDRESS, true),
        }
        match detail.extended {
            ExtendedDescriptor::Immediate(bits) if bits.trailing_zeros() < send::EXTENDED_SHIFT => {
                return Err("the low bits of an extended descriptor are not zero");
            }
            ExtendedDescriptor::Immediate(bits) => {
                self.word |= layout::scatter(&send::EXTENDED, bits >> send::EXTENDED_SHIFT);
            }
            ExtendedDescriptor::Address(_) if detail.data_length != 0 => {
                return Err("the length of the data belongs in the computed descriptor");
            }
            ExtendedDescriptor::Address(dword) | ExtendedDescriptor::SurfaceOffset(dword) => {
                self.set(send::EXTENDED_IS_ADDRESS, true);
                self.set(send::IS_SURFACE_OFFSET, matches!(detail.extended, ExtendedDescriptor::SurfaceOffset(_)));
                self.set_checked(send::EXTENDED_ADDRESS, Some(dword.into()), "`a0` has only eight dwords")?;
            }
        }
        Ok(())
    }

    fn targets(&mut self, jip: i32, uip: Option<i32>) {
        self.set(basic::SOURCES[0].is_immediate, true);
        self.set(layout::JIP, jip as u32);
        if let Some(uip) = uip {
            self.set(basic::SOURCES[1].is_immediate, true);
            self.set(layout::UIP, uip as u32);
        }
    }
}

fn check_immediate(source: &Source) -> Encoded {
    if source.negate || source.absolute {
        Err("an immediate takes no modifier")
    } else if source.ty.bytes() == 1 {
        Err("an immediate cannot be a byte")
    } else {
        Ok(())
    }
}

fn logarithm(value: u8) -> Option<u32> {
    value.is_power_of_two().then(|| value.ilog2())
}

fn stride_code(stride: u8) -> Option<u32> {
    if stride == 0 { Some(0) } else { logarithm(stride).map(|power| power + 1) }
}

fn place_code(place: Place) -> Encoded<u32> {
    match place {
        Place::Indirect { address: address @ 0..16, offset: offset @ -512..512 } => {
            Ok(place::INDIRECT_ADDRESS.with(address) | place::INDIRECT_OFFSET.with(offset as u16))
        }
        Place::Indirect { .. } => Err("an indirect operand's address or offset is out of range"),
        _ => direct_place_code(place),
    }
}

fn direct_place_code(place: Place) -> Encoded<u32> {
    let Place::Direct { register, offset } = place else { return Err("this operand must name a register") };
    if u32::from(offset) > place::OFFSET.max() {
        return Err("an operand starts past the end of its register");
    }
    let register = match register {
        Register::General(number) => place::IS_GENERAL.with(true) | place::REGISTER.with(number),
        _ => {
            let row = layout::ARCHITECTURE_REGISTERS.iter().find(|row| row.0 == register);
            place::REGISTER.with(row.ok_or("there is no such register")?.1)
        }
    };
    Ok(register | place::OFFSET.with(offset))
}

fn whole_register_code(place: Place) -> Encoded<u32> {
    match place {
        Place::Direct { register: Register::General(_) | Register::Null, offset: 0 } => direct_place_code(place),
        _ => Err("the operands of a `send` or a `dpas` must be whole general registers"),
    }
}
