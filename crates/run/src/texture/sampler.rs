//! Sampler state.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub wrap: [Wrap; 3],
    pub magnify: Filter,
    pub minify: Filter,
    /// `None` keeps to level 0.
    pub mipmap: Option<Filter>,
    pub min_lod: f32,
    pub max_lod: f32,
    pub lod_bias: f32,
    /// Used by lookups that have a reference value.
    pub compare: Compare,
    pub border: Border,
    /// Coordinates count texels.
    pub unnormalized: bool,
    /// Filtering crosses the edges of cube faces.
    pub seamless: bool,
}

impl Sampler {
    /// Repeats, and uses one filter within and between levels.
    pub const fn new(filter: Filter) -> Self {
        Self {
            wrap: [Wrap::Repeat; 3],
            magnify: filter,
            minify: filter,
            mipmap: Some(filter),
            min_lod: 0.0,
            max_lod: 15.0,
            lod_bias: 0.0,
            compare: Compare::LessEqual,
            border: Border::TransparentBlack,
            unnormalized: false,
            seamless: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    MirroredRepeat,
    ClampToEdge,
    MirrorClampToEdge,
    ClampToBorder,
}

impl Wrap {
    /// The texel that stands for `index` along an axis of `size` texels, or `None` for the border.
    pub(super) fn apply(self, index: i64, size: u32) -> Option<u32> {
        let size = i64::from(size);
        let mirror = |index: i64| if index < 0 { !index } else { index };
        let wrapped = match self {
            Self::Repeat => index.rem_euclid(size),
            Self::MirroredRepeat => size - 1 - mirror(index.rem_euclid(2 * size) - size),
            Self::ClampToEdge => index.clamp(0, size - 1),
            Self::MirrorClampToEdge => mirror(index).min(size - 1),
            Self::ClampToBorder => index,
        };
        (0..size).contains(&wrapped).then_some(wrapped as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Border {
    TransparentBlack,
    OpaqueBlack,
    OpaqueWhite,
}

/// How the reference value must relate to the texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Compare {
    pub(super) fn passes(self, reference: f32, texel: f32) -> bool {
        match self {
            Self::Never => false,
            Self::Less => reference < texel,
            Self::Equal => reference == texel,
            Self::LessEqual => reference <= texel,
            Self::Greater => reference > texel,
            Self::NotEqual => reference != texel,
            Self::GreaterEqual => reference >= texel,
            Self::Always => true,
        }
    }
}
