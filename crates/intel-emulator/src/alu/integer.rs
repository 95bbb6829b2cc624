//! Integer operations. The pipe is wider than a dword, so a sum or an average does not overflow before it is stored.

use intel_isa::{Detail, Instruction, Opcode, Type};

pub(super) struct Computed {
    pub value: i64,
    /// If the accumulator gets something else.
    pub accumulated: Option<i64>,
}

/// Keeps the bits that a type has, and extends them as it says.
pub(super) fn wrap(value: i64, ty: Type) -> i64 {
    let unused = 64 - 8 * ty.bytes();
    if ty.is_signed_integer() { value << unused >> unused } else { ((value as u64) << unused >> unused) as i64 }
}

pub(super) fn clamp(value: i64, ty: Type) -> i64 {
    let count = 1 << (8 * ty.bytes());
    if ty.is_signed_integer() { value.clamp(-count / 2, count / 2 - 1) } else { value.clamp(0, count - 1) }
}

pub(super) fn compute(instruction: &Instruction, [a, b, c]: [i64; 3], accumulator: i64) -> Computed {
    let with_accumulator = |value: i64, accumulated: i64| Computed { value, accumulated: Some(accumulated) };
    let value = match instruction.opcode {
        Opcode::Addc => return with_accumulator(a + b, (a + b) >> 32 & 1),
        Opcode::Subb => return with_accumulator(a - b, (a < b).into()),
        Opcode::Mach => {
            // The multiplier takes the high word of b, and the `mul` before it has taken the low.
            let product = a.wrapping_mul(b & !0xffff).wrapping_add(accumulator);
            return with_accumulator(product >> 32, product);
        }
        Opcode::Add => a.wrapping_add(b),
        Opcode::Add3 => a.wrapping_add(b).wrapping_add(c),
        Opcode::Avg => a.wrapping_add(b).wrapping_add(1) >> 1,
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::Mad => a.wrapping_add(b.wrapping_mul(c)),
        Opcode::Dp4a => {
            let [_, left, right] = instruction.sources.map(|source| source.ty.is_signed_integer());
            let byte = |word: i64, is_signed: bool, index: i64| {
                wrap(word >> (8 * index), if is_signed { Type::B } else { Type::UB })
            };
            a.wrapping_add((0..4).map(|index| byte(b, left, index) * byte(c, right, index)).sum())
        }
        _ => bit_operation(instruction, [a, b, c]),
    };
    Computed { value, accumulated: None }
}

fn bit_operation(instruction: &Instruction, [a, b, c]: [i64; 3]) -> i64 {
    let ty = instruction.sources[0].ty;
    let dword = a as u32;
    let count = b as u32 % 32;
    let position_or_none = |position: u32| if position == 32 { -1 } else { position.into() };
    match (instruction.opcode, instruction.detail) {
        (Opcode::Not, _) => !a,
        (Opcode::And, _) => a & b,
        (Opcode::Or, _) => a | b,
        (Opcode::Xor, _) => a ^ b,
        (Opcode::Bfn, Detail::Function(table)) => {
            let literal = |value: i64, is_true: bool| if is_true { value } else { !value };
            let minterm = |row: u8| literal(a, row & 1 != 0) & literal(b, row & 2 != 0) & literal(c, row & 4 != 0);
            (0..8).filter(|row| table >> row & 1 != 0).map(minterm).fold(0, |sum, term| sum | term)
        }
        (Opcode::Shl, _) => a << count,
        (Opcode::Shr, _) => (dword >> count).into(),
        (Opcode::Asr, _) => (dword as i32 >> count).into(),
        (Opcode::Rol, _) if ty.bytes() == 2 => (a as u16).rotate_left(count).into(),
        (Opcode::Ror, _) if ty.bytes() == 2 => (a as u16).rotate_right(count).into(),
        (Opcode::Rol, _) => dword.rotate_left(count).into(),
        (Opcode::Ror, _) => dword.rotate_right(count).into(),
        (Opcode::Bfrev, _) => dword.reverse_bits().into(),
        (Opcode::Bfe, _) => extract(c as u32, count, dword % 32, instruction.destination.ty.is_signed_integer()),
        (Opcode::Bfi1, _) => ((1 << (dword % 32)) - 1) << count,
        (Opcode::Bfi2, _) => (b << (dword.trailing_zeros() % 32)) & a | c & !a,
        (Opcode::Lzd, _) => dword.leading_zeros().into(),
        (Opcode::Fbh, _) => position_or_none(if a < 0 { dword.leading_ones() } else { dword.leading_zeros() }),
        (Opcode::Fbl, _) => position_or_none(dword.trailing_zeros()),
        (Opcode::Cbit, _) => dword.count_ones().into(),
        (opcode, _) => unreachable!("the rules refuse {opcode:?} on integers"),
    }
}

/// A field that would pass bit 31 ends there.
fn extract(dword: u32, offset: u32, width: u32, is_signed: bool) -> i64 {
    let width = width.min(32 - offset);
    if width == 0 {
        return 0;
    }
    let at_top = dword << (32 - width - offset);
    if is_signed { (at_top as i32 >> (32 - width)).into() } else { (at_top >> (32 - width)).into() }
}
