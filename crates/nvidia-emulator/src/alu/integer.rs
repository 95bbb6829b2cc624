//! Integers, bits and predicates.

use nvidia_isa::{Flags, Opcode, Type};

use super::{Inputs, Results};

/// Gives `None` for an opcode that works on floats.
pub(super) fn evaluate(inputs: &Inputs) -> Option<Results> {
    let instruction = inputs.instruction;
    let [a, b, c] = [0, 1, 2].map(|index| inputs.word(index));
    let word = match instruction.opcode {
        Opcode::Iadd3 => {
            let sum: u128 = (0..3).map(|index| inputs.term(index, inputs.bits[index], 32)).sum::<u128>()
                + inputs.carry(3)
                + inputs.carry(4);
            return Some([sum as u64, (sum >> 32 >= 1).into(), (sum >> 32 >= 2).into()]);
        }
        Opcode::Viadd => a.wrapping_add(inputs.term(1, b.into(), 32) as u32),
        Opcode::Imad => a.wrapping_mul(b).wrapping_add((inputs.term(2, c.into(), 32) + inputs.carry(3)) as u32),
        Opcode::ImadWide | Opcode::ImadHi => {
            let product = inputs.number(0).wrapping_mul(inputs.number(1)) as u64;
            let sum = u128::from(product) + inputs.term(2, inputs.bits[2], 64) + inputs.carry(3);
            let shift = if instruction.opcode == Opcode::ImadHi { 32 } else { 0 };
            return Some([sum as u64 >> shift, (sum >> 64 != 0).into(), 0]);
        }
        Opcode::Lea => {
            let above = if instruction.has(Flags::SIGN_EXTEND) { (a as i32 >> 31) as u32 } else { c };
            let shifted = pair(a, above) << inputs.word(3);
            let shifted = if instruction.has(Flags::HIGH) { shifted >> 32 } else { shifted & 0xffff_ffff };
            let sum = inputs.term(0, shifted, 32) + inputs.term(1, b.into(), 32) + inputs.carry(4);
            return Some([sum as u64, (sum >> 32 != 0).into(), 0]);
        }
        Opcode::Idp4a => {
            let byte = |word: u32, index: usize, signed: Flags| match word.to_le_bytes()[index] {
                byte if instruction.has(signed) => i32::from(byte as i8),
                byte => i32::from(byte),
            };
            let products = (0..4).map(|index| byte(a, index, Flags::SIGNED_A) * byte(b, index, Flags::SIGNED_B));
            (inputs.term(2, c.into(), 32) as u32).wrapping_add_signed(products.sum())
        }
        Opcode::Iabs => (a as i32).unsigned_abs(),
        Opcode::Imnmx => inputs.extreme(2),
        Opcode::Vimnmx3 => inputs.extreme(3),
        Opcode::Isetp if instruction.has(Flags::EXTENDED) && a == b => {
            return Some(inputs.set_predicates(inputs.predicate(3)));
        }
        Opcode::Isetp => {
            return Some(inputs.set_predicates(inputs.compares(Some(inputs.number(0).cmp(&inputs.number(1))))));
        }
        Opcode::Lop3 => {
            let word = look_up(inputs.word(3), a, b, c);
            return Some([word.into(), (word != 0 || inputs.predicate(4)).into(), 0]);
        }
        Opcode::Plop3 => {
            let [a, b, c] = [0, 1, 2].map(|index| u32::from(inputs.predicate(index)));
            let [p, q] = [3, 4].map(|table| u64::from(look_up(inputs.word(table), a, b, c) & 1));
            return Some([p, q, 0]);
        }
        Opcode::Shf => funnel_shift(inputs),
        Opcode::Prmt => u32::from_le_bytes([0, 4, 8, 12].map(|at| {
            let digit = b >> at;
            let byte = pair(a, c).to_le_bytes()[digit as usize & 7];
            if digit & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
        })),
        Opcode::Bmsk => (!u32::MAX.unbounded_shl(inputs.count(1, 32))).unbounded_shl(inputs.count(0, 32)),
        Opcode::Sgxt => match 32 - inputs.count(1, 32) {
            32 => 0,
            unused if inputs.is_signed() => ((a << unused) as i32 >> unused) as u32,
            unused => a << unused >> unused,
        },
        Opcode::Brev => a.reverse_bits(),
        Opcode::Popc => inputs.inverted().count_ones(),
        Opcode::Flo => {
            let word = inputs.inverted();
            let word = if inputs.is_signed() && word >> 31 == 1 { !word } else { word };
            let place = match word.checked_ilog2() {
                Some(place) if instruction.has(Flags::FROM_TOP) => 31 - place,
                Some(place) => place,
                None => u32::MAX,
            };
            return Some([place.into(), (word != 0).into(), 0]);
        }
        Opcode::Mov => a,
        Opcode::Sel if inputs.predicate(2) => a,
        Opcode::Sel => b,
        _ => return None,
    };
    Some([word.into(), 0, 0])
}

fn pair(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Each row of the truth table that is true adds the bits in which the three words are as that row says.
fn look_up(table: u32, a: u32, b: u32, c: u32) -> u32 {
    let matching = |word: u32, bit: u32| if bit == 0 { !word } else { word };
    let rows = (0..8).filter(|row| table >> row & 1 == 1);
    rows.fold(0, |word, row| word | matching(a, row & 4) & matching(b, row & 2) & matching(c, row & 1))
}

fn funnel_shift(inputs: &Inputs) -> u32 {
    let instruction = inputs.instruction;
    let count = inputs.count(1, 8 * instruction.modifiers.data_type.bytes());
    let bits = pair(inputs.word(0), inputs.word(2));
    let number = if inputs.is_signed() { i128::from(bits as i64) } else { i128::from(bits) };
    let shifted = if instruction.has(Flags::RIGHT) { number >> count } else { number << count };
    (if instruction.has(Flags::HIGH) { shifted >> 32 } else { shifted }) as u32
}

impl Inputs<'_> {
    fn is_signed(&self) -> bool {
        self.instruction.modifiers.data_type.is_signed()
    }

    fn number(&self, index: usize) -> i64 {
        match self.instruction.modifiers.data_type {
            Type::S32 => (self.word(index) as i32).into(),
            _ => self.word(index).into(),
        }
    }

    /// What a source adds to a sum. The adder negates by inverting and adding one, so even minus zero carries. A higher
    /// word gets that one from the carry.
    fn term(&self, index: usize, bits: u64, width: u32) -> u128 {
        if !self.instruction.sources[index].negate {
            return bits.into();
        }
        u128::from(!bits & u64::MAX >> (64 - width)) + u128::from(!self.instruction.has(Flags::EXTENDED))
    }

    fn carry(&self, index: usize) -> u128 {
        self.predicate(index).into()
    }

    fn inverted(&self) -> u32 {
        if self.instruction.sources[0].negate { !self.word(0) } else { self.word(0) }
    }

    fn count(&self, index: usize, width: u32) -> u32 {
        if self.instruction.has(Flags::WRAP) { self.word(index) % width } else { self.word(index).min(width) }
    }

    /// Of the first sources. The next is the predicate that asks for the least.
    fn extreme(&self, sources: usize) -> u32 {
        let numbers = (0..sources).map(|index| self.number(index));
        let extreme = if self.predicate(sources) { numbers.min() } else { numbers.max() };
        extreme.unwrap_or(0) as u32
    }
}
