//! What the encoding has room for but the hardware does not do. Intel's assembler checks few of these rules.

use crate::generation::{FIRST_END_OF_THREAD_REGISTER, HAS_DWORD_MULTIPLY};
use crate::message::Lengths;
use crate::{
    Condition, Descriptor, Detail, Format, Instruction, MATRIX_REGISTERS, Modifiers, Opcode, Pipes, Place,
    REGISTER_BYTES, REGISTER_COUNT, Region, Register, Send, Source, TokenMode, Type,
};

/// The rule that is broken.
type Checked = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(rule) }
}

impl Instruction {
    /// Fails with the first rule that the instruction breaks.
    pub fn check(&self) -> Result<(), &'static str> {
        self.encode()?;
        self.check_controls()?;
        if let Detail::Send(send) = self.detail {
            self.check_send(send)?;
        }
        if self.opcode == Opcode::Dpas {
            self.check_matrices()?;
        }
        if self.opcode.info().format.is_alu() {
            self.check_types()?;
            self.check_opcode()?;
            self.check_destination()?;
            self.used_sources().iter().try_for_each(|source| self.check_source(source))?;
        }
        Ok(())
    }

    fn check_controls(&self) -> Checked {
        let info = self.opcode.info();
        require(
            self.first_channel.is_multiple_of(self.exec_size),
            "the first channel must be a multiple of the execution size",
        )?;
        require(!self.saturate || info.can_saturate, "this opcode cannot saturate")?;
        require(self.condition.is_none() || info.takes_condition, "this opcode takes no condition")?;
        if self.predicate.is_some() || self.writes_flag() {
            let end = 16 * (self.flag as u8 % 2) + self.first_channel + self.exec_size;
            require(end <= 32, "the channels must not run past the end of the flag register")?;
        }

        let takes_token = self.swsb.token.is_some_and(|token| token.mode == TokenMode::Set);
        if self.is_out_of_order() {
            require(takes_token || self.ends_thread(), "an out-of-order instruction must take a token")?;
        } else {
            require(!takes_token, "only an out-of-order instruction can take a token")?;
        }
        let infers = self.swsb.distance.is_some_and(|distance| distance.pipes == Pipes::Inferred);
        require(!infers || self.inferred_pipes().is_some(), "without typed sources, a distance must name its pipe")
    }

    fn check_send(&self, send: Send) -> Checked {
        let number = |place: Place| place.general_address().map(|address| address / REGISTER_BYTES);
        let payload = number(self.sources[0].place).ok_or("a message must have a payload")?;
        let data = number(self.sources[1].place);
        if send.ends_thread {
            let lowest = data.map_or(payload, |data| data.min(payload));
            require(lowest >= FIRST_END_OF_THREAD_REGISTER.into(), "a thread's last message must be in r112 to r127")?;
        }
        let Descriptor::Immediate(descriptor) = send.descriptor else { return Ok(()) };
        let lengths = Lengths::of(descriptor, send.data_length);
        let payload_end = payload + usize::from(lengths.payload);
        let data_end = data.unwrap_or(0) + usize::from(lengths.data);
        let response_end = number(self.destination.place).unwrap_or(0) + usize::from(lengths.response);
        require(payload_end.max(data_end).max(response_end) <= REGISTER_COUNT, "a message must end by r127")?;
        require(
            data.is_none_or(|data| data >= payload_end || data_end <= payload),
            "a message's two sources must not overlap",
        )
    }

    fn check_matrices(&self) -> Checked {
        use Type::{B, D, F, HF, UB, UD};
        let has_all_columns = self.exec_size == MATRIX_REGISTERS && self.first_channel == 0 && self.predicate.is_none();
        require(has_all_columns, "`dpas` has eight channels, and no predicate")?;
        let has_types = matches!(
            (self.destination.ty, self.sources.map(|source| source.ty)),
            (F, [F, HF, HF]) | (D | UD, [D | UD, B | UB, B | UB])
        );
        require(has_types, "`dpas` sums products of halves in floats, or of bytes in dwords")?;

        let first = |place: Place| match place.register() {
            Some(Register::General(number)) if usize::from(number + MATRIX_REGISTERS) <= REGISTER_COUNT => Ok(number),
            _ => Err("a matrix must lie in general registers"),
        };
        let result = first(self.destination.place)?;
        let is_apart = |source: Source| first(source.place).map(|own| own.abs_diff(result) >= MATRIX_REGISTERS);
        let [addends, one, other] = self.sources;
        let adds_in_place = addends.place == self.destination.place;
        require(
            (adds_in_place || is_apart(addends)?) && is_apart(one)? && is_apart(other)?,
            "the result of `dpas` may overlap only its first source, and that exactly",
        )
    }

    /// The bytes of the type that the operation is done in. Bytes are worked on as words.
    fn execution_bytes(&self) -> usize {
        self.used_sources().iter().map(|source| source.ty.bytes()).fold(2, usize::max)
    }

    /// It copies bits, and so is free of the rules for conversions.
    fn is_raw_move(&self) -> bool {
        let source = self.sources[0];
        let ty = self.destination.ty;
        let is_same_kind = source.ty.bytes() == ty.bytes() && source.ty.is_float() == ty.is_float();
        let is_plain = !(self.saturate || source.negate || source.absolute || source.ty.is_vector());
        self.opcode == Opcode::Mov && is_same_kind && is_plain
    }

    fn check_types(&self) -> Checked {
        let info = self.opcode.info();
        let sources = self.used_sources();
        let is_float = sources[0].ty.is_float();
        for source in sources {
            require(source.ty.is_float() == is_float, "the sources must be all floats or all integers")?;
            let takes_modifiers = match info.modifiers {
                Modifiers::Plain => !source.negate && !source.absolute,
                Modifiers::Logic => !source.absolute,
                Modifiers::Arithmetic => true,
            };
            require(takes_modifiers, "the opcode does not take this source modifier")?;
        }
        if info.format == Format::Ternary {
            let places = sources.iter().map(|source| source.place).chain([self.destination.place]);
            let is_reachable =
                |register| matches!(register, Register::General(_) | Register::Accumulator(_) | Register::Null);
            let rule = "a three-source instruction reaches only general registers and accumulators";
            require(places.filter_map(Place::register).all(is_reachable), rule)?;
        }
        require(sources[1..].iter().all(|source| source.ty.bytes() > 1), "only the first source can be a byte")?;

        let is_one_float = !is_float || sources.iter().all(|source| source.ty.bytes() == sources[0].ty.bytes());
        require(is_one_float, "the sources cannot be both `f` and `hf`")?;

        let is_same_size = |a: Type, b: Type| a.bytes() == b.bytes() && a.is_float() == b.is_float();
        // An immediate is widened as the opcode needs.
        let is_widened = sources[0].place.is_immediate() && !is_float && !self.destination.ty.is_float();
        require(self.has_signature(is_same_size) || is_widened, "the opcode does not take these types")
    }

    /// Intel's assembler warns of a signed type where an opcode is defined on unsigned ones, and the reverse. The hardware
    /// takes them, and drivers use them.
    pub fn check_signs(&self) -> Result<(), &'static str> {
        let is_typed = self.opcode.info().format.is_alu();
        require(!is_typed || self.has_signature(|a, b| a == b), "the assembler wants other types for this opcode")
    }

    fn has_signature(&self, is_alike: fn(Type, Type) -> bool) -> bool {
        // Three sources leave room for only a word as an immediate, whatever the opcode wants, so the next one counts.
        let skips_first = self.opcode.info().format == Format::Ternary && self.sources[0].place.is_immediate();
        let source = match self.sources[usize::from(skips_first)].ty {
            Type::UV => Type::UW,
            Type::V => Type::W,
            Type::VF => Type::F,
            scalar => scalar,
        };
        let has = |types: &[Type], ty: Type| types.iter().any(|&known| is_alike(known, ty));
        let mut signatures = self.opcode.info().signatures.iter();
        signatures.any(|signature| has(signature.destinations, self.destination.ty) && has(signature.sources, source))
    }

    fn check_opcode(&self) -> Checked {
        let [first, second, third] = self.sources;
        let is_integer = !first.ty.is_float();
        match self.opcode {
            Opcode::Cmp => require(self.condition.is_some(), "`cmp` needs a condition"),
            Opcode::Sel => {
                require(
                    self.condition.is_some() != self.predicate.is_some(),
                    "`sel` needs either a predicate or a condition",
                )?;
                let is_extreme = matches!(self.condition, None | Some(Condition::Lt | Condition::Ge));
                require(is_extreme, "`sel` takes only `lt`, for the minimum, and `ge`, for the maximum")
            }
            Opcode::Csel => {
                require(
                    self.condition.is_some() && self.predicate.is_none(),
                    "`csel` needs a condition, and takes no predicate",
                )?;
                let bytes = self.destination.ty.bytes();
                require(
                    self.sources.iter().all(|source| source.ty.bytes() == bytes),
                    "the operands of `csel` must be of one size",
                )
            }
            Opcode::Mul if is_integer => {
                require(
                    HAS_DWORD_MULTIPLY || second.ty.bytes() < 4,
                    "the second factor of an integer `mul` must be a word",
                )?;
                if first.ty.bytes() < 4 {
                    return Ok(());
                }
                require(!second.negate && !second.absolute, "the word that multiplies a dword takes no modifier")?;
                require(!self.saturate && self.condition.is_none(), "a `mul` of a dword cannot saturate or set a flag")
            }
            Opcode::Mad if is_integer => require(
                HAS_DWORD_MULTIPLY || third.ty.bytes() < 4,
                "the last factor of an integer `mad` must be a word",
            ),
            Opcode::Mach | Opcode::Addc | Opcode::Subb => {
                require(self.exec_size <= 8, "the accumulator holds only eight dword integers")
            }
            Opcode::Bfi2 => {
                require(!first.place.is_immediate() && !third.place.is_immediate(), "`bfi2` takes no immediate")
            }
            Opcode::Bfn => require(
                self.sources.iter().all(|source| matches!(source.ty, Type::UD | Type::UW)),
                "`bfn` takes only `ud` and `uw`",
            ),
            _ if matches!(self.opcode.info().format, Format::Math(_)) => {
                require(self.destination.place.general_address().is_some(), "`math` must write a general register")?;
                let broadcasts_half = first.ty == Type::HF && first.region == Region::SCALAR && self.exec_size > 1;
                require(!broadcasts_half, "`math` cannot broadcast a half float")
            }
            _ => Ok(()),
        }
    }

    fn check_destination(&self) -> Checked {
        let destination = self.destination;
        let bytes = destination.ty.bytes();
        let step = usize::from(destination.stride) * bytes;
        let offset = start(destination.place);
        check_extent(destination.place, bytes, (usize::from(self.exec_size) - 1) * step)?;

        if let Some(vector) = self.used_sources().iter().find(|source| source.ty.is_vector()) {
            require(offset.is_multiple_of(16), "the destination of a vector immediate must be aligned to 16 bytes")?;
            require(step == vector.ty.bytes(), "the destination's stride must be the size of the vector's elements")?;
        }
        if self.exec_size == 1 || self.opcode.info().format == Format::Ternary || (bytes == 1 && self.is_raw_move()) {
            return Ok(());
        }
        let source_type = self.sources[0].ty;
        if source_type.is_float() != destination.ty.is_float() && [source_type, destination.ty].contains(&Type::HF) {
            let is_in_dwords = step == 4 && offset.is_multiple_of(4);
            return require(
                is_in_dwords,
                "a conversion between `hf` and an integer must write a dword for each channel",
            );
        }
        let execution_bytes = self.execution_bytes();
        if execution_bytes > bytes {
            require(step == execution_bytes, "a narrower destination must have the stride of the sources' type")?;
            let is_aligned = offset % execution_bytes <= usize::from(bytes == 1);
            require(is_aligned, "a narrower destination must have the alignment of the sources' type")?;
        }
        Ok(())
    }

    fn check_source(&self, source: &Source) -> Checked {
        let is_indirect = matches!(source.place, Place::Indirect { .. });
        if source.place.is_immediate() {
            return Ok(());
        }
        require(source.place != Place::NULL, "a source cannot be null")?;
        if source.region == Region::PER_CHANNEL {
            require(is_indirect, "only an indirect source can have an address for each channel")?;
            require(self.exec_size <= 16, "`a0` has only sixteen addresses")?;
            return require(!source.ty.is_float(), "a float source cannot have an address for each channel");
        }
        if self.opcode.info().format != Format::Ternary {
            self.check_region(source)?;
        }
        let bytes = source.ty.bytes();
        check_extent(source.place, bytes, source.region.element(usize::from(self.exec_size) - 1) * bytes)?;

        // The float pipe has no crossbar: it can broadcast, but not move data from one channel's bits to another's.
        let destination = self.destination;
        if destination.ty.is_float() && !is_indirect {
            let is_plain = matches!(source.place.register(), Some(Register::General(_) | Register::Accumulator(_)));
            require(is_plain, "the float pipe reads only general registers and accumulators")?;
            let step = source.region.stride().map(|stride| usize::from(stride) * bytes);
            let is_in_place = step == Some(usize::from(destination.stride) * destination.ty.bytes())
                && start(source.place) == start(destination.place);
            require(
                step == Some(0) || is_in_place,
                "with a float destination, a source must be a scalar, or have its stride and offset in bytes",
            )?;
        }
        Ok(())
    }

    fn check_region(&self, source: &Source) -> Checked {
        let Region { vertical, width, horizontal } = source.region;
        require(width <= self.exec_size, "a region cannot be wider than the execution size")?;
        require(width > 1 || horizontal == 0, "a region of width 1 must have a horizontal stride of 0")?;
        require(self.exec_size > 1 || vertical == 0, "one channel must read a scalar")?;
        require(width == 1 || vertical != 0 || horizontal != 0, "a scalar's region must have a width of 1")?;
        let is_one_row = width == self.exec_size && horizontal != 0;
        require(
            !is_one_row || vertical == width * horizontal,
            "a region of one row must have that row's length as its vertical stride",
        )?;

        let Some(address) = source.place.general_address() else { return Ok(()) };
        let register_of =
            |channel: u8| (address + source.region.element(channel.into()) * source.ty.bytes()) / REGISTER_BYTES;
        let mut rows = (0..self.exec_size).step_by(width.into());
        require(
            rows.all(|first| register_of(first) == register_of(first + width - 1)),
            "only the vertical stride can cross into another register",
        )
    }
}

/// Where an operand starts in its register, if that is known.
fn start(place: Place) -> usize {
    match place {
        Place::Direct { offset, .. } => offset.into(),
        _ => 0,
    }
}

/// `last` is how many bytes the last element is after the first.
fn check_extent(place: Place, bytes: usize, last: usize) -> Checked {
    require(start(place).is_multiple_of(bytes), "an operand must be aligned to its type")?;
    let narrowest = match place.register() {
        Some(Register::Address | Register::Flag(_)) => 2,
        Some(Register::ChannelEnable | Register::State | Register::Control | Register::Timestamp) => 4,
        _ => 1,
    };
    require(bytes >= narrowest, "this register cannot be reached in such small parts")?;
    let end = start(place) + last + bytes;
    require(end <= 2 * REGISTER_BYTES, "an operand cannot span more than two registers")?;
    let room = match place.register() {
        Some(Register::General(number)) => REGISTER_COUNT.saturating_sub(number.into()) * REGISTER_BYTES,
        Some(Register::Accumulator(number)) => (2 - usize::from(number)) * REGISTER_BYTES,
        Some(Register::Address) => REGISTER_BYTES,
        Some(Register::Flag(_) | Register::ChannelEnable) => 4,
        Some(Register::State | Register::Control | Register::Timestamp) => 16,
        Some(Register::Null) | None => end,
    };
    require(end <= room, "an operand runs past the end of its register file")
}
