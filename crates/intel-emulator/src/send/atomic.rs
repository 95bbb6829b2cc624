//! What an atomic operation leaves in memory.

use half::f16;
use intel_isa::message::Atomic;

/// The values have `bytes` bytes, and nothing above them. The result may have.
pub(super) fn apply(atomic: Atomic, old: u64, [first, second]: [u64; 2], bytes: usize) -> u64 {
    let unused = 64 - 8 * bytes;
    let signed = |value: u64| (value << unused) as i64;
    let float = |bits: u64| match bytes {
        2 => f16::from_bits(bits as u16).to_f64(),
        4 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    };
    let bits = |value: f64| match bytes {
        2 => f16::from_f64(value).to_bits().into(),
        4 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    let first_if = |holds: bool| if holds { first } else { old };
    match atomic {
        Atomic::Increment => old.wrapping_add(1),
        Atomic::Decrement => old.wrapping_sub(1),
        Atomic::Load => old,
        Atomic::Exchange => first,
        Atomic::Add => old.wrapping_add(first),
        Atomic::Subtract => old.wrapping_sub(first),
        Atomic::SignedMin => first_if(signed(first) < signed(old)),
        Atomic::SignedMax => first_if(signed(first) > signed(old)),
        Atomic::UnsignedMin => old.min(first),
        Atomic::UnsignedMax => old.max(first),
        Atomic::CompareExchange if old == first => second,
        Atomic::FloatCompareExchange if float(old) == float(first) => second,
        Atomic::CompareExchange | Atomic::FloatCompareExchange => old,
        Atomic::FloatAdd => bits(float(old) + float(first)),
        Atomic::FloatSubtract => bits(float(old) - float(first)),
        Atomic::FloatMin => first_if(float(first) < float(old) || float(old).is_nan()),
        Atomic::FloatMax => first_if(float(first) > float(old) || float(old).is_nan()),
        Atomic::And => old & first,
        Atomic::Or => old | first,
        Atomic::Xor => old ^ first,
    }
}
