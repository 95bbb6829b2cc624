//! Bounds on what a source may ask of the front end. They lie far above real shaders, and keep a hostile or
//! half-typed one within a second, a modest heap and WebAssembly's small stack.

use std::ops::RangeInclusive;

/// Bytes in a unit, with a file counted each time that it is included.
pub const SOURCE_BYTES: usize = 16 << 20;
/// Tokens in a unit, once it is preprocessed.
pub const TOKENS: usize = 4 << 20;
pub const INCLUDE_DEPTH: usize = 32;
/// Files included by one unit, counting repeats.
pub const INCLUDES: usize = 4096;
/// Tokens that a unit's macros produce and read as arguments, all told.
pub const MACRO_TOKENS: usize = 4 << 20;
/// Macro calls inside the arguments of macro calls, and parentheses in an `#if`.
pub const MACRO_NESTING: usize = 64;
/// Characters in an identifier or a number.
pub const TOKEN_LENGTH: usize = 1 << 15;
/// The same in GLSL ES, and for what `##` makes.
pub const SHORT_TOKEN_LENGTH: usize = 1024;
/// Statements and expressions inside one another, in one function.
pub const SYNTAX_NESTING: usize = 200;
/// How many arms of a chain of `else if`, `?:` or cases nest. Further arms start a new run after them.
pub const NESTED_ARMS: usize = 16;
/// Arrays and structs inside one another.
pub const TYPE_NESTING: u32 = 32;
/// Members in a struct, counting those of nested structs.
pub const TYPE_MEMBERS: u32 = 1 << 14;
/// Scalars in one type.
pub const TYPE_SCALARS: u32 = 1 << 26;
/// Scalars in a value that is copied, compared or constructed whole.
pub const VALUE_SCALARS: u32 = 1 << 17;
/// Instructions after inlining.
pub const INSTRUCTIONS: usize = 1 << 20;
/// After so many errors the rest is not worth reading.
pub const ERRORS: usize = 50;

// The limits of the implementation that no `gl_Max` constant states.

pub const BLOCK_BINDINGS: u32 = 96;
pub const UNIFORM_LOCATIONS: u32 = 98_304;
pub const SUBROUTINES: u32 = 256;
pub const SUBROUTINE_LOCATIONS: u32 = 1024;
pub const STREAMS: u32 = 4;
/// For `num_views`.
pub const VIEWS: u32 = 32;
/// Of a geometry shader, for each primitive.
pub const INVOCATIONS: u32 = 32;
/// Invocations in a workgroup.
pub const WORKGROUP: u32 = 1024;
pub const TEXEL_OFFSETS: RangeInclusive<i64> = -8..=7;
pub const GATHER_OFFSETS: RangeInclusive<i64> = -32..=31;
