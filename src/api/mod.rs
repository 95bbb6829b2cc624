//! Request in, result out: the one door for WebAssembly, the command line and Rust programs.
//!
//! A fault in a shader or a request is a [`Diagnostic`] in the result, never an `Err` or a panic.
//!
//! Each function works in two steps, which in a browser can be in two modules. [`program`] reads the sources and links
//! them, and then the linked program is compiled, run or checked.

pub(crate) mod catalogue;
#[cfg(feature = "tools")]
pub(crate) mod compare;
pub(crate) mod compile;
#[cfg(feature = "tools")]
pub(crate) mod debug;
mod export;
#[cfg(feature = "tools")]
mod inspection;
mod ir_text;
pub(crate) mod parses;
#[cfg(feature = "tools")]
pub(crate) mod peak;
#[cfg(feature = "tools")]
pub(crate) mod profile;
pub(crate) mod program;
pub(crate) mod read_glsl;
#[cfg(feature = "tools")]
pub(crate) mod read_spirv;
#[cfg(feature = "naga")]
pub(crate) mod read_wgsl;
#[cfg(feature = "tools")]
pub(crate) mod reduce;
mod request;
mod result;
#[cfg(feature = "tools")]
pub(crate) mod running;
#[cfg(feature = "tools")]
pub(crate) mod scan;
pub(crate) mod sources;
mod trace;
#[cfg(feature = "tools")]
pub(crate) mod verify;
#[cfg(feature = "tools")]
pub(crate) mod write;

pub use glsl::Includes;
pub use ir::{Datum, PublicStage as Stage};
pub use link::layout::{
    Block, BlockKind, Layout, Member, Opaque, Port, Repeat, Requirement, RequirementKind, Slot, SuppliedUniform,
};
pub use link::xfb::{GapRule, OffsetRule, Xfb, XfbBuffer, XfbGap, XfbVarying};
pub use machine::TokenRole;
pub use options::{Group, OptionValue, Preset, Side};
#[cfg(feature = "tools")]
pub use run::{
    debug::{faults::FaultKind, scan::PixelRun},
    engine::{LaneMask, Register},
    job::{BufferData, GeometryData, InstanceData, Job, SceneData, TextureData},
    results::{MeshOutput, Strip, TaskOutput},
};
pub use source::{Location, Severity};

pub use crate::pipeline::Phase;
pub use catalogue::{MetricInfo, OptionBit, OptionInfo, PassInfo, SyntaxRule, TargetInfo, options, passes, targets};
#[cfg(feature = "tools")]
pub use compare::{compare, compare_on};
pub use compile::{check, check_linked, compile, compile_with};
#[cfg(feature = "tools")]
pub use debug::{DebugStep, DebugSubject, Debugged, Finding, Printed, debug};
#[cfg(feature = "tools")]
pub use inspection::{OnProgress, Progress};
pub use ir_text::{lower, optimize};
#[cfg(feature = "tools")]
pub use peak::{LiveValue, RegisterPeak, RegisterPeaks, explain_registers};
#[cfg(feature = "tools")]
pub use profile::{FunctionProfile, HeatMap, LineProfile, LoopProfile, Profile, ProfileOptions, profile};
#[cfg(feature = "tools")]
pub use reduce::reduce;
pub use request::{Emit, Env, IrRequest, Request};
pub use result::{Compiled, Diagnostic, EntryPoint, Metric, Note, RegisterPressure, Rewritten, ShownFile, StageOutput};
#[cfg(feature = "tools")]
pub use running::{Ran, run, sample_job};
#[cfg(feature = "tools")]
pub use scan::{FaultSource, Scanned, scan_frame};
pub use sources::Source;
pub use trace::{IdleOption, Trace, TracedPass};
#[cfg(feature = "tools")]
pub use verify::{Verdict, Verification, Verified, verify};
