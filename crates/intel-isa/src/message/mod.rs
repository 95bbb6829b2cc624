//! What a `send` asks of a shared function, and how that is packed into its two descriptors.
//!
//! A message is the registers of the first source followed by those of the second. Only the load/store cache cares
//! where one ends. Unless a message says otherwise, each of its parameters is a dword for each channel, in whole
//! registers.

mod graphics;
mod memory;
mod sampler;
mod typed;

use std::fmt;

use strum::{FromRepr, IntoStaticStr, VariantArray};

use crate::layout::{Field, bit, bits};

pub use graphics::{Interpolation, InterpolationPoint, RenderTargetMode, RenderTargetWrite, Urb, UrbOperation};
pub use memory::{Access, AddressSize, Atomic, DataSize, Fence, FenceScope, Flush, Memory, Operation, Shape, Surface};
pub use sampler::{Parameter, Sample, SamplerHeader, SamplerOperation};
pub use typed::{Typed, TypedOperation};

/// The unit that a message goes to, with its SFID and its suffix in a listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr, VariantArray)]
#[repr(u8)]
pub enum SharedFunction {
    #[strum(serialize = "smpl")]
    Sampler = 2,
    #[strum(serialize = "gtwy")]
    Gateway = 3,
    #[strum(serialize = "rc")]
    RenderCache = 5,
    #[strum(serialize = "urb")]
    Urb = 6,
    #[strum(serialize = "pixi")]
    PixelInterpolator = 11,
    #[strum(serialize = "dc1")]
    DataCache = 12,
    #[strum(serialize = "tgm")]
    TypedMemory = 13,
    #[strum(serialize = "slm")]
    SharedMemory = 14,
    #[strum(serialize = "ugm")]
    GlobalMemory = 15,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    Access(Access),
    Fence(Fence),
    Typed(Typed),
    Sample(Sample),
    Urb(Urb),
    RenderTarget(RenderTargetWrite),
    Interpolation(Interpolation),
    /// This thread has reached a barrier, which `sync.bar` then waits at. Bytes 10 and 11 of the one register both
    /// hold the number of threads, which is byte 11 of `r0`.
    Barrier,
    /// Ends a thread that has no output. The payload is a copy of `r0`.
    EndOfThread,
}

/// In registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lengths {
    /// Of the first source, with any header: at most 15.
    pub payload: u8,
    /// Of the second.
    pub data: u8,
    pub response: u8,
}

const BINDING_TABLE_INDEX: Field = bits(7, 0);
const HAS_HEADER: Field = bit(19);
const RESPONSE_LENGTH: Field = bits(24, 20);
const PAYLOAD_LENGTH: Field = bits(28, 25);

/// Where an extended descriptor in `a0` has the length of the data.
const DATA_LENGTH: Field = bits(10, 6);

const GATEWAY_FUNCTION: Field = bits(2, 0);
const GATEWAY_END_OF_THREAD: u32 = 0;
const GATEWAY_BARRIER: u32 = 4;

/// In place of an index into the binding table: the extended descriptor has the offset of the surface's state.
pub const BINDLESS: u8 = 252;

impl Lengths {
    pub fn of(descriptor: u32, data: u8) -> Self {
        Self { payload: PAYLOAD_LENGTH.of(descriptor) as u8, data, response: RESPONSE_LENGTH.of(descriptor) as u8 }
    }

    /// For an extended descriptor in `a0` that is not a surface's offset.
    pub fn of_computed(descriptor: u32, extended: u32) -> Self {
        Self::of(descriptor, DATA_LENGTH.of(extended) as u8)
    }

    /// What such a descriptor must include.
    pub fn extended_descriptor(self) -> u32 {
        DATA_LENGTH.with(self.data)
    }
}

impl Message {
    pub fn function(self) -> SharedFunction {
        match self {
            Self::Access(Access { memory, .. }) | Self::Fence(Fence { memory, .. }) => memory.function(),
            Self::Typed(_) => SharedFunction::DataCache,
            Self::Sample(_) => SharedFunction::Sampler,
            Self::Urb(_) => SharedFunction::Urb,
            Self::RenderTarget(_) => SharedFunction::RenderCache,
            Self::Interpolation(_) => SharedFunction::PixelInterpolator,
            Self::Barrier | Self::EndOfThread => SharedFunction::Gateway,
        }
    }

    pub fn descriptor(self, lengths: Lengths) -> u32 {
        let particular = match self {
            Self::Access(access) => access.descriptor(),
            Self::Fence(fence) => fence.descriptor(),
            Self::Typed(typed) => typed.descriptor(),
            Self::Sample(sample) => sample.descriptor(),
            Self::Urb(urb) => urb.descriptor(),
            Self::RenderTarget(write) => write.descriptor(),
            Self::Interpolation(interpolation) => interpolation.descriptor(),
            Self::Barrier => GATEWAY_BARRIER,
            Self::EndOfThread => GATEWAY_END_OF_THREAD,
        };
        particular | PAYLOAD_LENGTH.with(lengths.payload) | RESPONSE_LENGTH.with(lengths.response)
    }

    /// Without the length of the data.
    pub fn extended_descriptor(self) -> u32 {
        match self {
            Self::Access(access) => access.extended_descriptor(),
            Self::RenderTarget(write) => write.extended_descriptor(),
            _ => 0,
        }
    }

    /// Gives nothing for a message that is not modelled here.
    pub fn decode(function: SharedFunction, descriptor: u32, extended: u32) -> Option<Self> {
        match function {
            SharedFunction::GlobalMemory => memory::decode(Memory::Global, descriptor, extended),
            SharedFunction::SharedMemory => memory::decode(Memory::Shared, descriptor, extended),
            SharedFunction::TypedMemory => memory::decode(Memory::Typed, descriptor, extended),
            SharedFunction::DataCache => Typed::decode(descriptor).map(Self::Typed),
            SharedFunction::Sampler => Sample::decode(descriptor).map(Self::Sample),
            SharedFunction::Urb => Urb::decode(descriptor).map(Self::Urb),
            SharedFunction::RenderCache => RenderTargetWrite::decode(descriptor, extended).map(Self::RenderTarget),
            SharedFunction::PixelInterpolator => Some(Self::Interpolation(Interpolation::decode(descriptor))),
            SharedFunction::Gateway => match GATEWAY_FUNCTION.of(descriptor) {
                GATEWAY_BARRIER => Some(Self::Barrier),
                GATEWAY_END_OF_THREAD => Some(Self::EndOfThread),
                _ => None,
            },
        }
    }
}

/// For a comment beside the `send`.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Access(access) => access.fmt(f),
            Self::Fence(fence) => fence.fmt(f),
            Self::Typed(typed) => typed.fmt(f),
            Self::Sample(sample) => sample.fmt(f),
            Self::Urb(urb) => urb.fmt(f),
            Self::RenderTarget(write) => write.fmt(f),
            Self::Interpolation(interpolation) => interpolation.fmt(f),
            Self::Barrier => f.write_str("barrier"),
            Self::EndOfThread => f.write_str("end of thread"),
        }
    }
}

fn surface_name(index: u8) -> String {
    if index == BINDLESS { "bindless".into() } else { format!("surface {index}") }
}

/// Spells a mask of components, as in `xyw`.
fn component_names(mask: u8) -> String {
    "xyzw".chars().enumerate().filter(|(index, _)| mask >> index & 1 != 0).map(|(_, name)| name).collect()
}
