//! Request in, result out: the one door for WebAssembly, the command line and Rust programs.
//!
//! A fault in a shader or a request is a [`Diagnostic`] in the result, never an `Err` or a panic.

mod catalogue;
#[cfg(feature = "tools")]
mod compare;
mod compile;
mod export;
mod features;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod glossary;
mod ir_text;
mod request;
mod result;
#[cfg(feature = "tools")]
mod run;
mod session;
mod trace;
#[cfg(feature = "tools")]
mod verify;
#[cfg(feature = "naga")]
mod wgsl;
#[cfg(feature = "tools")]
mod writers;

pub use crate::back::amd::{AsmInstruction, Limiter, Stats, UnitCounts};
pub use crate::front::glsl::Includes;
pub use crate::ir::{Datum, Stage};
pub use crate::link::layout::{
    Block, BlockKind, Layout, Member, Opaque, Port, Repeat, Requirement, RequirementKind, Slot, SuppliedUniform,
};
pub use crate::link::xfb::{GapRule, OffsetRule, Xfb, XfbBuffer, XfbGap, XfbVarying};
pub use crate::location::Location;
pub use crate::options::{Group, OptionValue, Preset, Side};
#[cfg(feature = "tools")]
pub use crate::run::{
    engine::WaveState,
    job::{BufferData, Job, TextureData},
};
pub use catalogue::{OptionBit, OptionInfo, PassInfo, options, passes};
#[cfg(feature = "tools")]
pub use compare::compare;
pub use compile::{check, check_linked, compile, compile_with, link_stages};
pub use ir_text::{lower, optimize};
pub use request::{Emit, Env, IrRequest, Request, Source, Target};
pub use result::{Compiled, Diagnostic, EntryPoint, Note, Rewritten, Severity, StageOutput};
#[cfg(feature = "tools")]
pub use run::{Engine, Ran, Strip, run, sample_job};
pub use trace::{IdleOption, Trace, TracedPass};
#[cfg(feature = "tools")]
pub use verify::{Verdict, Verification, Verified, verify};
