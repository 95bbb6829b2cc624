//! The seam between the pipeline and a target.
//!
//! A target is a [`Chip`], which is plain data, and a [`Backend`], which turns IR into a [`Program`]. The seam is coarse
//! on purpose: no type stands for the instructions of more than one vendor.
//!
//! The rest is what back ends have in common, as parts that each puts together for itself:
//!
//! | Module | Job |
//! | --- | --- |
//! | [`lower`] | Expands the ALU ops that a chip lacks, pairs half floats, lays out variables in memory, and takes apart meshes, matrices and ray queries |
//! | [`bvh`] | Lays out a scene for ray queries |
//! | [`facts`] | Finds which values and branches are divergent, and the range of each integer |
//! | [`divergence`] | Marks the divergent values and branches in a listing of portable IR |
//! | [`peak`] | Finds where the most registers are live, and what they hold |
//! | [`merge`] | Groups the loads and the stores of neighbouring words |
//! | [`schedule`] | Orders instructions, within the registers that there are |
//! | [`regalloc`] | Liveness, coalescing, first fit, the choice of spills, and a symbolic check |
//! | [`subject`] | Remembers what each instruction is about, for the listing |

pub mod bvh;
mod chip;
mod comments;
pub mod divergence;
pub mod facts;
mod intrinsics;
pub mod lower;
pub mod merge;
pub mod peak;
pub mod regalloc;
pub mod schedule;
pub mod subject;

use std::any::Any;

use ir::{Listing, OriginId, Shader};
use link::Destination;
use middle::pipeline::PassManager;
use source::{Diagnostic, SourceMap};

pub use chip::{Chip, MetricRow, OptionalPass, STAGES, SyntaxRow, TokenRole, common_metrics};
pub use comments::Comments;
pub use intrinsics::Intrinsics;

pub trait Backend: Sync {
    fn chip(&self) -> &'static Chip;

    /// Takes the IR after `lower_for_hardware`, under any options, and expands for itself what the chip lacks. `lanes`
    /// is one of the chip's wave sizes, or `None` for the back end's own choice. A stage that the chip runs at only one
    /// size gets that. Every pass goes through `manager`.
    fn compile(
        &self,
        shader: Shader,
        destination: &Destination,
        lanes: Option<u32>,
        manager: &mut PassManager,
    ) -> Result<Box<dyn Program>, Diagnostic>;
}

/// The machine code of one stage. The target's emulator casts it back to the back end's own type.
pub trait Program: Any {
    /// The instructions and any constant data.
    fn code(&self) -> &[u32];

    /// The wave size that it was compiled for.
    fn lanes(&self) -> u32;

    /// Text that the vendor's assembler or disassembler agrees with.
    fn assembly(&self, sources: &SourceMap) -> Assembly;

    /// The value of each of the chip's metrics.
    fn metrics(&self) -> Vec<(&'static MetricRow, u64)>;

    /// The chief figures, in one line.
    fn summary(&self) -> String;

    /// The other figures, and what limits the occupancy.
    fn details(&self) -> String;

    /// The lowered IR, which has the origins of the instructions.
    fn shader(&self) -> &Shader;

    /// There is one only if the shader has debug information.
    fn peak(&self) -> Option<&peak::Peak>;

    fn prospect(&self) -> peak::Prospect;
}

impl dyn Program {
    /// For an emulator, which is registered with its own back end.
    pub fn downcast<P: Program>(&self) -> &P {
        (self as &dyn Any).downcast_ref().expect("the program is of this back end")
    }
}

/// A listing, with what there is to know about its instructions.
#[derive(Default)]
pub struct Assembly {
    pub listing: Listing,
    pub instructions: Vec<InstructionPlace>,
    /// For each of the chip's register files, and each instruction: the registers that hold a value after it.
    pub live_registers: Vec<Vec<u32>>,
}

#[derive(Clone, Copy)]
pub struct InstructionPlace {
    /// In the listing, counting from zero.
    pub line: u32,
    /// In bytes from the start of the code.
    pub offset: u32,
    pub origin: OriginId,
}
