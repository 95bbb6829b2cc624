//! The intermediate representation: one function in SSA form with structured control flow, over typed variables.
//!
//! A value is a scalar or a vector with a width; what the bits mean is up to the op that reads them. Structs,
//! arrays and matrices exist only in variables, and are reached through `deref_*` chains.
//!
//! | To learn about | Read |
//! | --- | --- |
//! | What a shader holds | [`Shader`], then [`Function`], [`Inst`] and [`Imm`] |
//! | What each op means | `op/table.rs`, from which [`Op`], the folder and the builder's methods are generated |
//! | Variables and types | [`Variable`], [`Decorations`], [`Types`] |
//! | Where data lies | [`LayoutRules`] and [`MemoryPlace`] in buffers, [`Varying`] between stages |
//! | Making instructions | [`Builder`] and [`expr!`] |
//! | Writing a pass | [`rewrite`], and [`validate`] for what a pass may rely on |
//! | The text form | [`print()`] and [`parse`] |

mod arena;
mod builder;
mod cooperative_matrix;
mod datum;
mod debug_info;
mod dependence;
mod expression;
mod function;
mod immediate;
mod info;
mod layout;
mod memory_place;
mod op;
mod placement;
mod ray;
mod rewrite;
mod shader;
mod stage;
mod text;
mod type_size;
mod types;
mod validate;
mod variable;
mod varying;

pub use arena::{Arena, Handle, SideTable, short_copy};
pub use builder::Builder;
pub use cooperative_matrix::{MatrixOp, MatrixRole, MatrixType};
pub use datum::Datum;
pub use debug_info::{DebugInfo, DebugLevel, NamedValue};
pub use dependence::{Dependence, flag_sources, flag_sources_of};
pub use expression::Term;
pub use function::{Control, ControlId, Flags, Function, Inst, Origin, OriginId, RegionId, Shape, Value};
pub use immediate::*;
pub use info::{DepthLayout, DerivativeGroup, Interlock, Primitive, ShaderInfo, Spacing, Winding};
pub use layout::{Extent, LayoutRules, Packing};
pub use memory_place::MemoryPlace;
pub use op::{
    AluType, Attributes, Class, Op, Signature, float_bits, float_value, least_normal, reduction_identity, sign_extend,
    truncate,
};
pub use placement::Measure;
pub use ray::{InstanceFlags, RayFlags, RayProperty, RayValue, intersection_type};
pub use rewrite::{Action, Forwarding, fixup_deref_modes, rewrite, rewrite_where};
pub use shader::*;
pub use stage::{PublicStage, Stage};
pub use text::{Listing, parse, print, print_with_comments, print_with_stable_names, push_decimal, push_hex};
pub use type_size::TypeSize;
pub use types::*;
pub use validate::{Invalid, validate};
pub use variable::*;
pub use varying::{Channel, SECOND_SOURCE, Varying, VaryingScalar, Varyings};

/// How deep `if` and `loop` may nest. Passes recurse over regions, and WebAssembly's stack is small.
pub const MAX_NESTING: usize = 256;
