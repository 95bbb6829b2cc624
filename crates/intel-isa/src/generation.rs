//! The figures of Xe-HPG that other generations change. `layout` has the bit positions.

pub const INSTRUCTION_BYTES: usize = 16;

/// Xe2 has 64.
pub const REGISTER_BYTES: usize = 32;

pub const REGISTER_COUNT: usize = 128;

/// The payload of the `send` that ends a thread must lie in this register and those above, since the next thread's
/// payload may already be arriving in the low ones. Xe2 has no such rule.
pub const FIRST_END_OF_THREAD_REGISTER: u8 = 112;

/// How many out-of-order instructions of a thread can be in flight.
pub const TOKEN_COUNT: u8 = 16;

/// The furthest back that a distance can point.
pub const MAX_DISTANCE: u8 = 7;

/// An instruction further back than this in its own in-order pipe has finished, so that nothing need wait for it.
pub const PIPE_DEPTH: u8 = 10;

/// `math` is out of order, and has a token. Xe2 gives it an in-order pipe.
pub const MATH_IS_OUT_OF_ORDER: bool = true;

/// Without it, the second factor of an integer product has 16 bits.
pub const HAS_DWORD_MULTIPLY: bool = false;

/// The most channels that a message takes. Xe2 doubles each.
pub const MAX_MEMORY_CHANNELS: u8 = 16;
pub const MAX_TYPED_CHANNELS: u8 = 8;
pub const MAX_SAMPLER_CHANNELS: u8 = 16;
pub const MAX_URB_CHANNELS: u8 = 8;

/// The most registers in a sampler message, with its header.
pub const MAX_SAMPLER_PAYLOAD: u8 = 11;
