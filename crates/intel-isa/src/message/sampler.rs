//! Messages to the sampler.

use std::fmt;

use strum::{FromRepr, IntoStaticStr, VariantArray};

use super::{BINDING_TABLE_INDEX, HAS_HEADER};
use crate::layout::{Field, bit, bits};

/// After any header come the operation's [parameters](SamplerOperation::parameters), of which those at the end may be
/// left out, and are then zero. The response has four components, less those that the header masks. Without a header,
/// a short response has the first ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub operation: SamplerOperation,
    /// In the binding table, or [`BINDLESS`](super::BINDLESS).
    pub surface: u8,
    /// Below 16. It counts from the header's pointer, if there is one.
    pub sampler: u8,
    /// 8 or 16.
    pub channels: u8,
    pub has_header: bool,
    /// The parameters have 16 bits. Each still starts a register.
    pub has_half_payload: bool,
    pub has_half_response: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(u8)]
pub enum SamplerOperation {
    Sample = 0,
    SampleB = 1,
    SampleL = 2,
    SampleC = 3,
    /// It has two dimensions. A compiler works out the level for a cube or a volume.
    SampleD = 4,
    #[strum(serialize = "sample_b_c")]
    SampleBC = 5,
    #[strum(serialize = "sample_l_c")]
    SampleLC = 6,
    Ld = 7,
    Gather4 = 8,
    /// Gives the level, clamped and then as it was computed.
    Lod = 9,
    /// Gives the width, the height, the depth or the layers, and the number of levels.
    Resinfo = 10,
    /// Gives the number of samples.
    Sampleinfo = 11,
    Gather4C = 16,
    Gather4Po = 17,
    Gather4PoC = 18,
    #[strum(serialize = "sample_d_c")]
    SampleDC = 20,
    SampleLz = 24,
    SampleCLz = 25,
    LdLz = 26,
    /// Its payload has 16 bits.
    Ld2dmsW = 28,
    /// Gives the word that says how a pixel's samples are compressed.
    LdMcs = 29,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    /// Of u, v, r and ai. An array's layer follows the last coordinate that the surface has.
    Coordinate(u8),
    /// The derivative of a coordinate.
    Ddx(u8),
    Ddy(u8),
    /// Whole texels to add to a coordinate.
    Offset(u8),
    Bias,
    Lod,
    MinLod,
    Reference,
    SampleIndex,
    /// A part of what `ld_mcs` gave.
    Mcs,
}

impl SamplerOperation {
    pub const fn parameters(self) -> &'static [Parameter] {
        use Parameter::{Bias, Ddx, Ddy, Lod, Mcs, MinLod, Offset, Reference, SampleIndex};
        const U: Parameter = Parameter::Coordinate(0);
        const V: Parameter = Parameter::Coordinate(1);
        const R: Parameter = Parameter::Coordinate(2);
        const AI: Parameter = Parameter::Coordinate(3);
        match self {
            Self::Sample => &[U, V, R, AI, MinLod],
            Self::SampleB => &[Bias, U, V, R, AI, MinLod],
            Self::SampleL => &[Lod, U, V, R, AI],
            Self::SampleC => &[Reference, U, V, R, AI, MinLod],
            Self::SampleD => &[U, Ddx(0), Ddy(0), V, Ddx(1), Ddy(1), R, MinLod],
            Self::SampleBC => &[Reference, Bias, U, V, R, AI],
            Self::SampleLC => &[Reference, Lod, U, V, R, AI],
            Self::SampleDC => &[Reference, U, Ddx(0), Ddy(0), V, Ddx(1), Ddy(1), R, Ddx(2), Ddy(2), AI],
            Self::SampleLz | Self::Gather4 | Self::Lod => &[U, V, R, AI],
            Self::SampleCLz | Self::Gather4C => &[Reference, U, V, R, AI],
            Self::Gather4Po => &[U, V, Offset(0), Offset(1), R],
            Self::Gather4PoC => &[Reference, U, V, Offset(0), Offset(1), R],
            Self::Ld => &[U, V, Lod, R],
            Self::LdLz | Self::LdMcs => &[U, V, R],
            Self::Ld2dmsW => &[SampleIndex, Mcs, Mcs, Mcs, Mcs, U, V, R, Lod],
            Self::Resinfo => &[Lod],
            Self::Sampleinfo => &[],
        }
    }

    /// Its parameters are integers, and it needs no sampler.
    pub const fn is_unfiltered(self) -> bool {
        matches!(self, Self::Ld | Self::LdLz | Self::LdMcs | Self::Ld2dmsW | Self::Resinfo | Self::Sampleinfo)
    }
}

/// The third dword of the header. The fourth points to the state of sampler 0, and each sampler has 16 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SamplerHeader {
    /// In texels, from -8 to 7.
    pub offsets: [i8; 3],
    /// The components that the response leaves out.
    pub masked: u8,
    pub gathered_component: u8,
    /// The response has one more register, whose first bits are set for the channels that found all their texels.
    pub tells_residency: bool,
}

const OFFSETS: [Field; 3] = [bits(11, 8), bits(7, 4), bits(3, 0)];
const MASKED: Field = bits(15, 12);
const GATHERED_COMPONENT: Field = bits(17, 16);
const TELLS_RESIDENCY: Field = bit(23);

impl SamplerHeader {
    pub fn encode(self) -> u32 {
        let offsets = OFFSETS.iter().zip(self.offsets).map(|(field, offset)| field.with(offset as u8));
        offsets.sum::<u32>()
            | MASKED.with(self.masked)
            | GATHERED_COMPONENT.with(self.gathered_component)
            | TELLS_RESIDENCY.with(self.tells_residency)
    }

    pub fn decode(dword: u32) -> Self {
        Self {
            offsets: OFFSETS.map(|field| (field.of(dword) as i8) << 4 >> 4),
            masked: MASKED.of(dword) as u8,
            gathered_component: GATHERED_COMPONENT.of(dword) as u8,
            tells_residency: TELLS_RESIDENCY.is_set(dword),
        }
    }
}

const SAMPLER: Field = bits(11, 8);
const OPERATION: Field = bits(16, 12);
/// In units of eight channels.
const CHANNELS: Field = bits(18, 17);
const HAS_HALF_PAYLOAD: Field = bit(29);
const HAS_HALF_RESPONSE: Field = bit(30);

impl Sample {
    pub(super) fn descriptor(self) -> u32 {
        BINDING_TABLE_INDEX.with(self.surface)
            | SAMPLER.with(self.sampler)
            | OPERATION.with(self.operation as u8)
            | CHANNELS.with(self.channels / 8)
            | HAS_HEADER.with(self.has_header)
            | HAS_HALF_PAYLOAD.with(self.has_half_payload)
            | HAS_HALF_RESPONSE.with(self.has_half_response)
    }

    pub(super) fn decode(descriptor: u32) -> Option<Self> {
        Some(Self {
            operation: SamplerOperation::from_repr(OPERATION.of(descriptor) as u8)?,
            surface: BINDING_TABLE_INDEX.of(descriptor) as u8,
            sampler: SAMPLER.of(descriptor) as u8,
            channels: Some(8 * CHANNELS.of(descriptor) as u8).filter(|channels| matches!(channels, 8 | 16))?,
            has_header: HAS_HEADER.is_set(descriptor),
            has_half_payload: HAS_HALF_PAYLOAD.is_set(descriptor),
            has_half_response: HAS_HALF_RESPONSE.is_set(descriptor),
        })
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", <&str>::from(self.operation), super::surface_name(self.surface))?;
        if self.operation.is_unfiltered() { Ok(()) } else { write!(f, ", sampler {}", self.sampler) }
    }
}
