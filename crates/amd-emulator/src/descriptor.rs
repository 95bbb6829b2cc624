//! Buffer, image and sampler descriptors, in RDNA3's bit layouts. Of what differs in other generations, only the
//! field that compiled code reads is modelled.

use std::array::from_fn;

use amd::isa::{BufferFormat, Dim, Numeric};
use ir::ImageFormat;
use run::texture::{Border, Compare, DepthMode, Filter, Layout, Sampler, Shape, Texel, Wrap};

use super::access::format;
use super::alu::bits::sign_extend;
use super::{Fault, Model};

/// A bit field of four dwords. Those of an image descriptor's second half count from there.
#[derive(Clone, Copy)]
struct Field {
    first_bit: u32,
    width: u32,
}

impl Field {
    const fn new(first_bit: u32, width: u32) -> Self {
        Self { first_bit, width }
    }

    fn max(self) -> u64 {
        (1 << self.width) - 1
    }

    fn get(self, words: u128) -> u64 {
        (words >> self.first_bit) as u64 & self.max()
    }

    fn put(self, value: u64) -> u128 {
        u128::from(value & self.max()) << self.first_bit
    }

    /// The field of the same width `index` places further on.
    fn nth(self, index: usize) -> Self {
        Self::new(self.first_bit + self.width * index as u32, self.width)
    }

    /// The value whose number is in the field.
    fn get_choice<T: Copy>(self, words: u128, numbered: &[(u64, T)]) -> Result<T, Fault> {
        let found = numbered.iter().find(|&&(number, _)| number == self.get(words));
        found.map(|&(_, value)| value).ok_or(Fault::BadDescriptor)
    }

    fn put_choice<T: PartialEq>(self, value: T, numbered: &[(u64, T)]) -> u128 {
        numbered.iter().find(|(_, candidate)| *candidate == value).map_or(0, |&(number, _)| self.put(number))
    }
}

pub(super) fn join(dwords: &[u32]) -> u128 {
    dwords.iter().rev().fold(0, |words, &dword| words << 32 | u128::from(dword))
}

pub(super) fn split(words: u128) -> [u32; 4] {
    from_fn(|dword| (words >> (32 * dword)) as u32)
}

/// What a channel of a result is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Select {
    Zero,
    One,
    Channel(u8),
}

impl Select {
    pub const IDENTITY: [Self; 4] = [Self::Channel(0), Self::Channel(1), Self::Channel(2), Self::Channel(3)];

    const FIELD: Field = Field::new(96, 3);
    const NUMBERS: [(u64, Self); 6] = [
        (0, Self::Zero),
        (1, Self::One),
        (4, Self::Channel(0)),
        (5, Self::Channel(1)),
        (6, Self::Channel(2)),
        (7, Self::Channel(3)),
    ];

    /// What turns luminance, which a comparison gives, into a depth mode.
    fn of_depth_mode(mode: DepthMode) -> [Self; 4] {
        let result = Self::Channel(0);
        match mode {
            DepthMode::Luminance => Self::IDENTITY,
            DepthMode::Intensity => [result; 4],
            DepthMode::Alpha => [Self::Zero, Self::Zero, Self::Zero, result],
            DepthMode::Red => [result, Self::Zero, Self::Zero, Self::One],
        }
    }

    pub(super) fn apply(self, texel: Texel, one: u32) -> u32 {
        match self {
            Self::Zero => 0,
            Self::One => one,
            Self::Channel(channel) => texel[usize::from(channel)],
        }
    }

    fn pack(selects: [Self; 4]) -> u128 {
        (0..4).map(|channel| Self::FIELD.nth(channel).put_choice(selects[channel], &Self::NUMBERS)).sum()
    }

    fn unpack(words: u128) -> Result<[Self; 4], Fault> {
        let [x, y, z, w] = from_fn(|channel| Self::FIELD.nth(channel).get_choice(words, &Self::NUMBERS));
        Ok([x?, y?, z?, w?])
    }
}

/// What puts a buffer access out of range, so that it loads zero or stores nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RangeCheck {
    /// An index past `num_records`, or an offset past `stride`.
    IndexAndOffset,
    Index,
    /// Only a `num_records` of zero.
    Disabled,
    /// An offset past `num_records` bytes.
    Raw,
}

/// Interleaves groups of `index_stride` records, `element_bytes` at a time. The attribute ring uses 32 and 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle {
    /// 4 or 16.
    pub element_bytes: u32,
    /// 8, 16, 32 or 64.
    pub index_stride: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDescriptor {
    pub address: u64,
    pub stride: u32,
    pub num_records: u32,
    pub range_check: RangeCheck,
    pub swizzle: Option<Swizzle>,
    /// Adds the lane's number to the index.
    pub add_tid: bool,
    /// For `buffer_*_format_*`, as is `selects`.
    pub format: Option<BufferFormat>,
    pub selects: [Select; 4],
}

impl BufferDescriptor {
    const ADDRESS: Field = Field::new(0, 48);
    const STRIDE: Field = Field::new(48, 14);
    const ELEMENT_SIZE: Field = Field::new(62, 2);
    const NUM_RECORDS: Field = Field::new(64, 32);
    const FORMAT: Field = Field::new(108, 6);
    const INDEX_STRIDE: Field = Field::new(117, 2);
    const ADD_TID: Field = Field::new(119, 1);
    const RANGE_CHECK: Field = Field::new(124, 2);
    const TYPE: Field = Field::new(126, 2);

    const ELEMENT_SIZES: [(u64, Option<u32>); 3] = [(0, None), (1, Some(4)), (3, Some(16))];
    const INDEX_STRIDES: [(u64, u32); 4] = [(0, 8), (1, 16), (2, 32), (3, 64)];
    const RANGE_CHECKS: [(u64, RangeCheck); 4] =
        [(0, RangeCheck::IndexAndOffset), (1, RangeCheck::Index), (2, RangeCheck::Disabled), (3, RangeCheck::Raw)];

    /// Plain bytes, as a uniform or storage buffer is.
    pub const fn raw(address: u64, bytes: u32) -> Self {
        Self {
            address,
            stride: 0,
            num_records: bytes,
            range_check: RangeCheck::Raw,
            swizzle: None,
            add_tid: false,
            format: Some(BufferFormat { channels: &[32], numeric: Numeric::Float }),
            selects: Select::IDENTITY,
        }
    }

    /// Indexed records, as a vertex or texel buffer is.
    pub const fn structured(address: u64, stride: u32, num_records: u32) -> Self {
        Self { stride, range_check: RangeCheck::Index, ..Self::raw(address, num_records) }
    }

    pub fn pack(&self) -> [u32; 4] {
        split(
            Self::ADDRESS.put(self.address)
                | Self::STRIDE.put(self.stride.into())
                | Self::ELEMENT_SIZE
                    .put_choice(self.swizzle.map(|swizzle| swizzle.element_bytes), &Self::ELEMENT_SIZES)
                | Self::NUM_RECORDS.put(self.num_records.into())
                | Select::pack(self.selects)
                | Self::FORMAT.put(self.format.and_then(BufferFormat::code).unwrap_or(0).into())
                | Self::INDEX_STRIDE
                    .put_choice(self.swizzle.map_or(8, |swizzle| swizzle.index_stride), &Self::INDEX_STRIDES)
                | Self::ADD_TID.put(self.add_tid.into())
                | Self::RANGE_CHECK.put_choice(self.range_check, &Self::RANGE_CHECKS),
        )
    }

    pub(super) fn unpack(dwords: [u32; 4]) -> Result<Self, Fault> {
        let words = join(&dwords);
        if Self::TYPE.get(words) != 0 {
            return Err(Fault::BadDescriptor);
        }
        let index_stride = Self::INDEX_STRIDE.get_choice(words, &Self::INDEX_STRIDES)?;
        let element_bytes = Self::ELEMENT_SIZE.get_choice(words, &Self::ELEMENT_SIZES)?;
        Ok(Self {
            // The upper half of the address space is reached with the top bit.
            address: sign_extend(Self::ADDRESS.get(words), Self::ADDRESS.width) as u64,
            stride: Self::STRIDE.get(words) as u32,
            num_records: Self::NUM_RECORDS.get(words) as u32,
            range_check: Self::RANGE_CHECK.get_choice(words, &Self::RANGE_CHECKS)?,
            swizzle: element_bytes.map(|element_bytes| Swizzle { element_bytes, index_stride }),
            add_tid: Self::ADD_TID.get(words) != 0,
            format: BufferFormat::from_code(Self::FORMAT.get(words) as u8),
            selects: Select::unpack(words)?,
        })
    }
}

/// A whole image, stored as its [`Layout`] says rather than tiled. Its texels take four 32-bit channels whatever the
/// format, which decides only what values they can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    /// A multiple of 256.
    pub address: u64,
    pub layout: Layout,
    pub format: BufferFormat,
    pub selects: [Select; 4],
}

impl ImageDescriptor {
    const ADDRESS: Field = Field::new(0, 40);
    const FORMAT: Field = Field::new(52, 8);
    const LAST_X: Field = Field::new(62, 14);
    const LAST_Y: Field = Field::new(78, 14);
    /// Its low bits.
    const BASE_LEVEL: Field = Field::new(108, 3);
    /// Eight more than the [`Dim`].
    const TYPE: Field = Field::new(124, 4);
    /// In the second half.
    const LAST_Z_OR_LAYER: Field = Field::new(0, 13);
    const BASE_LAYER: Field = Field::new(16, 13);

    pub fn new(address: u64, layout: Layout) -> Self {
        let numeric = if layout.is_integer { Numeric::Uint } else { Numeric::Float };
        let format = layout.format.map_or(BufferFormat { channels: &[32; 4], numeric }, format::of_image);
        Self { address, layout, format, selects: Select::of_depth_mode(layout.depth_mode) }
    }

    /// Or, when multisampled, the logarithm of the number of samples.
    fn last_level(model: &Model) -> Field {
        Field::new(model.last_level_bits.start, model.last_level_bits.len() as u32)
    }

    pub fn pack(&self, model: &Model) -> [u32; 8] {
        let Layout { shape, size: [width, height, depth], layers, levels, samples, .. } = self.layout;
        let dim = match (shape, layers > 1, samples > 1) {
            (Shape::D1, false, _) => Dim::D1,
            (Shape::D1, true, _) => Dim::D1Array,
            (Shape::D2, false, false) => Dim::D2,
            (Shape::D2, true, false) => Dim::D2Array,
            (Shape::D2, false, true) => Dim::D2Msaa,
            (Shape::D2, true, true) => Dim::D2MsaaArray,
            (Shape::D3, ..) => Dim::D3,
            (Shape::Cube, ..) => Dim::Cube,
        };
        let last = |count: u32| u64::from(count.saturating_sub(1));
        let first_half = Self::ADDRESS.put(self.address >> 8)
            | Self::FORMAT.put(self.format.code().unwrap_or(0).into())
            | Self::LAST_X.put(last(width))
            | Self::LAST_Y.put(last(height))
            | Select::pack(self.selects)
            | Self::last_level(model).put(if samples > 1 { samples.ilog2().into() } else { last(levels) })
            | Self::TYPE.put(8 + dim as u64);
        let second_half = Self::LAST_Z_OR_LAYER.put(last(depth.max(layers)));
        let halves = [split(first_half), split(second_half)];
        from_fn(|dword| halves.as_flattened()[dword])
    }

    pub(super) fn unpack(dwords: [u32; 8], model: &Model) -> Result<Self, Fault> {
        let words = join(&dwords[..4]);
        let second_half = join(&dwords[4..]);
        if Self::BASE_LEVEL.get(words) != 0 || Self::BASE_LAYER.get(second_half) != 0 {
            return Err(Fault::Unsupported);
        }
        let dim = Dim::ALL[Self::TYPE.get(words).checked_sub(8).ok_or(Fault::BadDescriptor)? as usize];
        let count = |field: Field, words| field.get(words) as u32 + 1;
        let shape = match dim {
            Dim::D1 | Dim::D1Array => Shape::D1,
            Dim::D2 | Dim::D2Array | Dim::D2Msaa | Dim::D2MsaaArray => Shape::D2,
            Dim::D3 => Shape::D3,
            Dim::Cube => Shape::Cube,
        };
        let slices = count(Self::LAST_Z_OR_LAYER, second_half);
        let depth = if shape == Shape::D3 { slices } else { 1 };
        let is_multisampled = matches!(dim, Dim::D2Msaa | Dim::D2MsaaArray);
        let format = BufferFormat::from_code(Self::FORMAT.get(words) as u8).ok_or(Fault::BadDescriptor)?;
        let layout = Layout {
            shape,
            size: [count(Self::LAST_X, words), count(Self::LAST_Y, words), depth],
            layers: if shape == Shape::D3 { 1 } else { slices },
            levels: if is_multisampled { 1 } else { count(Self::last_level(model), words) },
            samples: if is_multisampled { 1 << Self::last_level(model).get(words) } else { 1 },
            is_integer: matches!(format.numeric, Numeric::Uint | Numeric::Sint),
            // Of all formats, only that of a fixed-point depth texture matters to sampling.
            format: (format == format::of_image(ImageFormat::R16)).then_some(ImageFormat::R16),
            depth_mode: DepthMode::Luminance,
        };
        Ok(Self { address: Self::ADDRESS.get(words) << 8, layout, format, selects: Select::unpack(words)? })
    }
}

// The fields of a sampler descriptor.
const WRAP: Field = Field::new(0, 3);
const COMPARE: Field = Field::new(12, 3);
const UNNORMALIZED: Field = Field::new(15, 1);
const DISABLE_CUBE_WRAP: Field = Field::new(28, 1);
const MIN_LOD: Field = Field::new(32, 12);
const MAX_LOD: Field = Field::new(44, 12);
const LOD_BIAS: Field = Field::new(64, 14);
const MAGNIFY: Field = Field::new(84, 2);
const MINIFY: Field = Field::new(86, 2);
const MIPMAP: Field = Field::new(90, 2);
const BORDER: Field = Field::new(126, 2);

/// Levels of detail are fixed-point, with eight bits of fraction.
const LOD_UNIT: f32 = 256.0;

const WRAPS: [(u64, Wrap); 5] = [
    (0, Wrap::Repeat),
    (1, Wrap::MirroredRepeat),
    (2, Wrap::ClampToEdge),
    (3, Wrap::MirrorClampToEdge),
    (6, Wrap::ClampToBorder),
];
const FILTERS: [(u64, Filter); 2] = [(0, Filter::Nearest), (1, Filter::Linear)];
const MIPMAPS: [(u64, Option<Filter>); 3] = [(0, None), (1, Some(Filter::Nearest)), (2, Some(Filter::Linear))];
const BORDERS: [(u64, Border); 3] = [(0, Border::TransparentBlack), (1, Border::OpaqueBlack), (2, Border::OpaqueWhite)];
const COMPARES: [(u64, Compare); 8] = {
    use Compare::*;
    [(0, Never), (1, Less), (2, Equal), (3, LessEqual), (4, Greater), (5, NotEqual), (6, GreaterEqual), (7, Always)]
};

pub fn sampler_descriptor(sampler: &Sampler) -> [u32; 4] {
    let fixed = |lod: f32, min: f32| (lod.clamp(min, 15.0) * LOD_UNIT) as i64 as u64;
    split(
        (0..3).map(|axis| WRAP.nth(axis).put_choice(sampler.wrap[axis], &WRAPS)).sum::<u128>()
            | COMPARE.put_choice(sampler.compare, &COMPARES)
            | UNNORMALIZED.put(sampler.unnormalized.into())
            | DISABLE_CUBE_WRAP.put((!sampler.seamless).into())
            | MIN_LOD.put(fixed(sampler.min_lod, 0.0))
            | MAX_LOD.put(fixed(sampler.max_lod, 0.0))
            | LOD_BIAS.put(fixed(sampler.lod_bias, -16.0))
            | MAGNIFY.put_choice(sampler.magnify, &FILTERS)
            | MINIFY.put_choice(sampler.minify, &FILTERS)
            | MIPMAP.put_choice(sampler.mipmap, &MIPMAPS)
            | BORDER.put_choice(sampler.border, &BORDERS),
    )
}

pub(super) fn unpack_sampler(dwords: [u32; 4]) -> Result<Sampler, Fault> {
    let words = join(&dwords);
    let [x, y, z] = from_fn(|axis| WRAP.nth(axis).get_choice(words, &WRAPS));
    Ok(Sampler {
        wrap: [x?, y?, z?],
        magnify: MAGNIFY.get_choice(words, &FILTERS)?,
        minify: MINIFY.get_choice(words, &FILTERS)?,
        mipmap: MIPMAP.get_choice(words, &MIPMAPS)?,
        min_lod: MIN_LOD.get(words) as f32 / LOD_UNIT,
        max_lod: MAX_LOD.get(words) as f32 / LOD_UNIT,
        lod_bias: sign_extend(LOD_BIAS.get(words), LOD_BIAS.width) as f32 / LOD_UNIT,
        compare: COMPARE.get_choice(words, &COMPARES)?,
        border: BORDER.get_choice(words, &BORDERS)?,
        unnormalized: UNNORMALIZED.get(words) != 0,
        seamless: DISABLE_CUBE_WRAP.get(words) == 0,
    })
}
