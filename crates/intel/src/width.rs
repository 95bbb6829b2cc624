//! Chooses how many lanes a thread has, as a driver does: the most that pay, and that need no spilling.

use std::fmt;

use intel_isa::REGISTER_COUNT;
use ir::{Builtin, Shader, Stage, Variable};
use source::Diagnostic;

use crate::{Stats, refusal};

/// Why a width was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The hardware dispatches the stage at no other width.
    Stage(Stage),
    /// A render-target write with a stencil value has no other.
    Stencil,
    /// The workgroup fits in a narrower thread.
    SmallWorkgroup,
    /// A driver takes SIMD32 for a workgroup only if it is asked to.
    NotRequired,
    /// The code would keep so many values alive, in registers, that it would have to spill.
    Spills {
        registers: u32,
    },
    /// The payload alone would take so many registers.
    Inputs {
        registers: u32,
    },
    NoFaster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GivenUp {
    pub lanes: u32,
    pub reason: Reason,
}

impl fmt::Display for GivenUp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "not SIMD{}: ", self.lanes)?;
        match self.reason {
            Reason::Stage(stage) => write!(f, "the hardware runs {} shaders at SIMD8 alone", stage.description()),
            Reason::Stencil => f.write_str("the hardware takes stencil values at SIMD8 alone"),
            Reason::SmallWorkgroup => f.write_str("the workgroup fits in a narrower thread"),
            Reason::NotRequired => f.write_str("a workgroup gets it only when asked"),
            Reason::Spills { registers } if registers as usize > REGISTER_COUNT => {
                write!(f, "it would spill, needing about {registers} of the {REGISTER_COUNT} registers")
            }
            Reason::Spills { registers } => {
                write!(f, "it would spill, finding no room for runs among about {registers} live registers")
            }
            Reason::Inputs { registers } => {
                write!(f, "its inputs would take {registers} of the {REGISTER_COUNT} registers")
            }
            Reason::NoFaster => f.write_str("narrower threads already keep the execution unit busy"),
        }
    }
}

/// Where the search for a width starts.
pub enum Plan {
    /// There is no choice. If that is not for the user's asking, there is a reason.
    Only(u32, Option<GivenUp>),
    /// SIMD16, or SIMD8 if that would spill, or for a fragment shader SIMD32 if that pays.
    Search,
}

pub fn plan(shader: &Shader, wish: Option<u32>) -> Result<Plan, Diagnostic> {
    let assumed = shader.info.subgroup_size.map(u32::from);
    let only_simd8 = |reason: Reason| Plan::Only(8, Some(GivenUp { lanes: 16, reason }));
    let stage = shader.stage;
    let is_stencil = |variable: &Variable| variable.decorations.builtin == Some(Builtin::FragStencilRef);
    let invocations: u32 = shader.info.local_size().iter().product();
    let plan = match wish.or(assumed) {
        _ if stage != Stage::Fragment && !stage.has_workgroups() => only_simd8(Reason::Stage(stage)),
        _ if shader.variables.values().any(is_stencil) => only_simd8(Reason::Stencil),
        Some(lanes) => Plan::Only(lanes, None),
        None if stage.has_workgroups() && invocations <= 8 => only_simd8(Reason::SmallWorkgroup),
        None => Plan::Search,
    };
    match (&plan, assumed) {
        (&Plan::Only(lanes, _), Some(assumed)) if lanes != assumed || lanes > 32 => {
            Err(refusal(None, &format!("subgroups of {assumed} in this {} shader", shader.stage.description())))
        }
        _ => Ok(plan),
    }
}

/// Why SIMD32 is not worth compiling, going by the code for SIMD16.
pub fn reason_against_32(stage: Stage, narrow: &Stats) -> Option<Reason> {
    if stage.has_workgroups() {
        Some(Reason::NotRequired)
    } else if narrow.keeps_unit_busy() {
        Some(Reason::NoFaster)
    } else {
        None
    }
}
