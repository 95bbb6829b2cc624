//! The two tables that the WGSL front end and the WGSL, MSL and HLSL writers share: which of naga's capabilities are
//! standard WGSL, and how its storage formats correspond to GLSL's.

use ir::ImageFormat;
use naga::StorageFormat;
use naga::valid::Capabilities;

/// What the WGSL specification has, without naga's own extensions.
pub const STANDARD_WGSL: Capabilities = Capabilities::CLIP_DISTANCES
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::DUAL_SOURCE_BLENDING)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::MULTISAMPLED_SHADING)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS)
    .union(Capabilities::SUBGROUP);

/// The formats of storage images, as GLSL and naga name them.
pub const STORAGE_FORMATS: &[(ImageFormat, StorageFormat)] = &[
    (ImageFormat::Rgba32f, StorageFormat::Rgba32Float),
    (ImageFormat::Rgba16f, StorageFormat::Rgba16Float),
    (ImageFormat::R32f, StorageFormat::R32Float),
    (ImageFormat::Rgba8, StorageFormat::Rgba8Unorm),
    (ImageFormat::Rgba8Snorm, StorageFormat::Rgba8Snorm),
    (ImageFormat::Rg32f, StorageFormat::Rg32Float),
    (ImageFormat::Rg16f, StorageFormat::Rg16Float),
    (ImageFormat::R11fG11fB10f, StorageFormat::Rg11b10Ufloat),
    (ImageFormat::R16f, StorageFormat::R16Float),
    (ImageFormat::Rgba16, StorageFormat::Rgba16Unorm),
    (ImageFormat::Rgb10A2, StorageFormat::Rgb10a2Unorm),
    (ImageFormat::Rg16, StorageFormat::Rg16Unorm),
    (ImageFormat::Rg8, StorageFormat::Rg8Unorm),
    (ImageFormat::R16, StorageFormat::R16Unorm),
    (ImageFormat::R8, StorageFormat::R8Unorm),
    (ImageFormat::Rgba16Snorm, StorageFormat::Rgba16Snorm),
    (ImageFormat::Rg16Snorm, StorageFormat::Rg16Snorm),
    (ImageFormat::Rg8Snorm, StorageFormat::Rg8Snorm),
    (ImageFormat::R16Snorm, StorageFormat::R16Snorm),
    (ImageFormat::R8Snorm, StorageFormat::R8Snorm),
    (ImageFormat::Rgba32i, StorageFormat::Rgba32Sint),
    (ImageFormat::Rgba16i, StorageFormat::Rgba16Sint),
    (ImageFormat::Rgba8i, StorageFormat::Rgba8Sint),
    (ImageFormat::R32i, StorageFormat::R32Sint),
    (ImageFormat::Rg32i, StorageFormat::Rg32Sint),
    (ImageFormat::Rg16i, StorageFormat::Rg16Sint),
    (ImageFormat::Rg8i, StorageFormat::Rg8Sint),
    (ImageFormat::R16i, StorageFormat::R16Sint),
    (ImageFormat::R8i, StorageFormat::R8Sint),
    (ImageFormat::Rgba32ui, StorageFormat::Rgba32Uint),
    (ImageFormat::Rgba16ui, StorageFormat::Rgba16Uint),
    (ImageFormat::Rgba8ui, StorageFormat::Rgba8Uint),
    (ImageFormat::R32ui, StorageFormat::R32Uint),
    (ImageFormat::Rg32ui, StorageFormat::Rg32Uint),
    (ImageFormat::Rg16ui, StorageFormat::Rg16Uint),
    (ImageFormat::Rg8ui, StorageFormat::Rg8Uint),
    (ImageFormat::R16ui, StorageFormat::R16Uint),
    (ImageFormat::R8ui, StorageFormat::R8Uint),
    (ImageFormat::Rgb10A2ui, StorageFormat::Rgb10a2Uint),
];
