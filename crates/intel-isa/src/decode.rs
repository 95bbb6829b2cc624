//! From bits to an instruction.

use strum::VariantArray;

use crate::layout::{self, Field, basic, place, send, systolic, ternary};
use crate::message::SharedFunction;
use crate::{
    Condition, Descriptor, Destination, Detail, ExtendedDescriptor, Flag, Format, Instruction, MATRIX_REGISTERS,
    Opcode, Place, Predicate, PredicateControl, Region, Register, Send, Source, Swsb, Type,
};

/// What is wrong with the bits.
type Decoded<T> = Result<T, &'static str>;

impl Instruction {
    pub fn decode(words: [u32; 4]) -> Result<Self, &'static str> {
        let decoder = Decoder { word: words.iter().rev().fold(0, |high, &low| high << 32 | u128::from(low)) };
        if decoder.is_set(layout::COMPACTED) {
            return Err("the instruction is compacted");
        }
        let mut instruction = decoder.controls()?;
        let format = instruction.opcode.info().format;
        match format {
            Format::Unary | Format::Binary | Format::Math(_) => decoder.basic(&mut instruction)?,
            Format::Ternary => decoder.ternary(&mut instruction)?,
            Format::Sync(_) if decoder.is_set(basic::SOURCES[0].is_immediate) => {
                instruction.sources[0] = decoder.basic_source(&basic::SOURCES[0])?;
            }
            Format::Systolic => decoder.systolic(&mut instruction)?,
            Format::Send => decoder.send(&mut instruction)?,
            Format::Jump | Format::Fork => {
                let uip = if format == Format::Fork { decoder.get(layout::UIP) as i32 } else { 0 };
                instruction.detail = Detail::Targets { jip: decoder.get(layout::JIP) as i32, uip };
            }
            Format::Sync(_) | Format::Bare => {}
        }
        if format.is_alu() {
            instruction.saturate = decoder.is_set(layout::SATURATE);
            instruction.writes_accumulator = decoder.is_set(layout::WRITES_ACCUMULATOR);
        }
        Ok(instruction)
    }
}

struct Decoder {
    word: u128,
}

impl Decoder {
    fn get(&self, field: Field) -> u32 {
        field.get(self.word)
    }

    fn is_set(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    fn opcode(&self) -> Decoded<Opcode> {
        let is_this = |opcode: &Opcode| {
            let info = opcode.info();
            let has_function = match info.format {
                Format::Math(function) | Format::Sync(function) => u32::from(function) == self.get(layout::CONDITION),
                _ => true,
            };
            u32::from(info.code) == self.get(layout::OPCODE) && has_function
        };
        Opcode::ALL.iter().copied().find(is_this).ok_or("the opcode is unknown")
    }

    fn controls(&self) -> Decoded<Instruction> {
        let exec_size = match self.get(layout::EXEC_SIZE) {
            power @ 0..=5 => 1 << power,
            _ => return Err("the execution size is reserved"),
        };
        let mut instruction = Instruction::new(self.opcode()?, exec_size, Destination::NULL, &[]);
        instruction.first_channel = 4 * self.get(layout::FIRST_CHANNEL) as u8;
        instruction.no_mask = self.is_set(layout::NO_MASK);
        instruction.flag = Flag::VARIANTS[self.get(layout::FLAG) as usize];
        let swsb = Swsb::decode(self.get(layout::SWSB) as u8, instruction.is_out_of_order());
        instruction.swsb = swsb.ok_or("the dependency is of an unknown kind")?;

        let control = match self.get(layout::PREDICATE) {
            0 => None,
            1 => Some(PredicateControl::Each),
            code @ 4..=13 if code % 2 == 0 => Some(PredicateControl::Any(1 << (code / 2 - 1))),
            code @ 4..=13 => Some(PredicateControl::All(1 << (code / 2 - 1))),
            _ => return Err("the predicate is of an unknown kind"),
        };
        let inverted = self.is_set(layout::PREDICATE_INVERTED);
        instruction.predicate = control.map(|control| Predicate { control, inverted });
        Ok(instruction)
    }

    fn condition(&self) -> Decoded<Option<Condition>> {
        match self.get(layout::CONDITION) {
            0 => Ok(None),
            code => Condition::from_repr(code as u8).map(Some).ok_or("the condition is reserved"),
        }
    }

    fn basic(&self, instruction: &mut Instruction) -> Decoded<()> {
        let format = instruction.opcode.info().format;
        if !matches!(format, Format::Math(_)) {
            instruction.condition = self.condition()?;
        }
        instruction.destination = Destination {
            place: place(self.get(layout::DESTINATION), self.is_set(basic::DESTINATION_IS_INDIRECT))?,
            stride: stride(self.get(basic::DESTINATION_STRIDE)),
            ty: register_type(self.get(basic::DESTINATION_TYPE))?,
        };
        for (source, fields) in instruction.sources.iter_mut().zip(&basic::SOURCES).take(format.source_count()) {
            *source = self.basic_source(fields)?;
        }
        Ok(())
    }

    fn basic_source(&self, fields: &basic::SourceFields) -> Decoded<Source> {
        if self.is_set(fields.is_immediate) {
            return Ok(Source::immediate(self.get(layout::IMMEDIATE), immediate_type(self.get(fields.ty))?));
        }
        let region = match (self.get(fields.vertical), self.get(fields.width)) {
            (basic::PER_CHANNEL, 0) => Region::PER_CHANNEL,
            (vertical @ 0..=6, width @ 0..=4) => {
                Region::new(stride(vertical), 1 << width, stride(self.get(fields.horizontal)))
            }
            _ => return Err("the region is of an unknown kind"),
        };
        Ok(Source {
            place: place(self.get(fields.place), self.is_set(fields.is_indirect))?,
            region,
            ty: register_type(self.get(fields.ty))?,
            negate: self.is_set(fields.negate),
            absolute: self.is_set(fields.absolute),
        })
    }

    fn ternary_type(&self, field: Field) -> Decoded<Type> {
        register_type(self.get(ternary::IS_FLOAT) << field.width | self.get(field))
    }

    fn ternary(&self, instruction: &mut Instruction) -> Decoded<()> {
        instruction.destination = Destination {
            place: place(self.get(layout::DESTINATION), false)?,
            stride: 1 << self.get(ternary::DESTINATION_STRIDE),
            ty: self.ternary_type(ternary::DESTINATION_TYPE)?,
        };
        let is_function = instruction.opcode == Opcode::Bfn;
        if is_function {
            instruction.detail = Detail::Function(layout::gather(&ternary::FUNCTION, self.word) as u8);
            instruction.condition = layout::FUNCTION_CONDITIONS[self.get(ternary::FUNCTION_CONDITION) as usize];
        } else {
            instruction.condition = self.condition()?;
        }
        for (source, fields) in instruction.sources.iter_mut().zip(&ternary::SOURCES) {
            *source = self.ternary_source(fields)?;
            if !is_function {
                source.negate = self.is_set(fields.negate);
                source.absolute = self.is_set(fields.absolute);
            }
        }
        Ok(())
    }

    fn ternary_source(&self, fields: &ternary::SourceFields) -> Decoded<Source> {
        let ty = self.ternary_type(fields.ty)?;
        if let Some((is_immediate, value)) = fields.immediate
            && self.is_set(is_immediate)
        {
            return Ok(Source::immediate(self.get(value), ty));
        }
        // The width is such that each row starts where the last would go on.
        let vertical = ternary::VERTICAL_STRIDES[layout::gather(fields.vertical, self.word) as usize];
        let horizontal = stride(self.get(fields.horizontal));
        if !fields.vertical.is_empty() && vertical < horizontal {
            return Err("the region is of an unknown kind");
        }
        let region = Region::strided(if horizontal == 0 { vertical } else { horizontal });
        Ok(Source::new(place(self.get(fields.place), false)?, region, ty))
    }

    fn systolic(&self, instruction: &mut Instruction) -> Decoded<()> {
        let shape = [self.get(systolic::REPEAT_COUNT) + 1, 1 << self.get(systolic::DEPTH)];
        if shape != [MATRIX_REGISTERS.into(); 2] || self.is_set(systolic::SUB_BYTES) {
            return Err("the shape of the matrices is of an unknown kind");
        }
        let ty = self.ternary_type(ternary::DESTINATION_TYPE)?;
        instruction.destination = Destination::new(self.whole_register(layout::DESTINATION)?, 1, ty);
        for (source, fields) in instruction.sources.iter_mut().zip(&ternary::SOURCES) {
            *source = Source::new(self.whole_register(fields.place)?, Region::PACKED, self.ternary_type(fields.ty)?);
        }
        Ok(())
    }

    fn whole_register(&self, field: Field) -> Decoded<Place> {
        place(self.get(field) & !place::OFFSET.with(u32::MAX), false)
    }

    fn send(&self, instruction: &mut Instruction) -> Decoded<()> {
        instruction.destination.place = self.whole_register(layout::DESTINATION)?;
        for (source, fields) in instruction.sources.iter_mut().zip(&basic::SOURCES) {
            source.place = self.whole_register(fields.place)?;
        }
        let descriptor = if self.is_set(send::DESCRIPTOR_IS_ADDRESS) {
            Descriptor::Address
        } else {
            Descriptor::Immediate(layout::gather(&send::DESCRIPTOR, self.word))
        };
        let dword = self.get(send::EXTENDED_ADDRESS) as u8;
        let extended = if !self.is_set(send::EXTENDED_IS_ADDRESS) {
            ExtendedDescriptor::Immediate(layout::gather(&send::EXTENDED, self.word) << send::EXTENDED_SHIFT)
        } else if self.is_set(send::IS_SURFACE_OFFSET) {
            ExtendedDescriptor::SurfaceOffset(dword)
        } else {
            ExtendedDescriptor::Address(dword)
        };
        let function = SharedFunction::from_repr(self.get(layout::CONDITION) as u8);
        instruction.detail = Detail::Send(Send {
            function: function.ok_or("the shared function is unknown")?,
            descriptor,
            extended,
            data_length: self.get(send::DATA_LENGTH) as u8,
            ends_thread: self.is_set(send::ENDS_THREAD),
        });
        Ok(())
    }
}

fn stride(code: u32) -> u8 {
    (1 << code) >> 1
}

fn type_where(code: u32, is_allowed: impl Fn(Type) -> bool) -> Decoded<Type> {
    let mut types = Type::VARIANTS.iter().copied();
    types.find(|&ty| layout::type_code(ty) == code && is_allowed(ty)).ok_or("the chip has no such type")
}

fn register_type(code: u32) -> Decoded<Type> {
    type_where(code, |ty| !ty.is_vector())
}

fn immediate_type(code: u32) -> Decoded<Type> {
    type_where(code, |ty| ty.bytes() > 1)
}

fn place(code: u32, is_indirect: bool) -> Decoded<Place> {
    if is_indirect {
        let unused_bits = 16 - place::INDIRECT_OFFSET.width;
        let offset = (place::INDIRECT_OFFSET.of(code) as i16) << unused_bits >> unused_bits;
        return Ok(Place::Indirect { address: place::INDIRECT_ADDRESS.of(code) as u8, offset });
    }
    let number = place::REGISTER.of(code);
    let register = if place::IS_GENERAL.is_set(code) {
        Register::General(number as u8)
    } else {
        layout::ARCHITECTURE_REGISTERS.iter().find(|row| row.1 == number).ok_or("the register is unknown")?.0
    };
    Ok(Place::Direct { register, offset: place::OFFSET.of(code) as u8 })
}
