//! Execution modes: the facts about a stage as a whole, and the liberties that it allows with floats.

use ir::{DepthLayout, DerivativeGroup, Flags, Interlock, Primitive, Spacing, Stage, Winding};
use spirv::{Decoration, ExecutionMode, FPFastMathMode, FPRoundingMode, Op};

use super::types::Type;
use super::{Operation, Translator};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};

const MOST_INVOCATIONS: u64 = 1024;
const MOST_PATCH_VERTICES: u32 = 32;
const MOST_GEOMETRY_VERTICES: u32 = 1024;
const MOST_GEOMETRY_INVOCATIONS: u32 = 32;

/// The liberties that the entry point withholds, for each width of float.
#[derive(Default)]
pub struct FloatControls {
    half: Flags,
    single: Flags,
    double: Flags,
}

impl FloatControls {
    fn of_width(&mut self, bits: u32) -> Result<&mut Flags> {
        match bits {
            16 => Ok(&mut self.half),
            32 => Ok(&mut self.single),
            64 => Ok(&mut self.double),
            _ => Err(Fault::new(format!("there are no floats of {bits} bits"))),
        }
    }
}

impl Translator<'_> {
    pub(super) fn execution_modes(&mut self) -> Result<()> {
        for &index in &self.module.modes {
            let instruction = self.module.instruction(index);
            if instruction.get(0)? == self.entry.function {
                self.execution_mode(instruction).map_err(|fault| instruction.blame(fault))?;
            }
        }
        if let Some(id) = self.globals.workgroup_size.filter(|_| self.entry.stage.has_workgroups()) {
            let size = self.shaped(id, ir::Shape::new(32, 3))?;
            let [x, y, z, _] = self.b.function().constant(size).unwrap_or_default();
            self.set_local_size([x as u32, y as u32, z as u32])?;
        }
        let info = &self.b.shader.info;
        let most_vertices =
            if self.entry.stage == Stage::TessControl { MOST_PATCH_VERTICES } else { MOST_GEOMETRY_VERTICES };
        ensure(info.output_vertices.is_none_or(|count| count <= most_vertices), "`OutputVertices` is too large")?;
        ensure(info.invocations.is_none_or(|count| count <= MOST_GEOMETRY_INVOCATIONS), "`Invocations` is too large")
    }

    fn set_local_size(&mut self, size: [u32; 3]) -> Result<()> {
        self.require_workgroups()?;
        let invocations = size.iter().fold(1_u64, |product, &length| product.saturating_mul(length.into()));
        if !(1..=MOST_INVOCATIONS).contains(&invocations) {
            return Err(Fault::new(format!("a workgroup has 1 to {MOST_INVOCATIONS} invocations, not {invocations}")));
        }
        let info = &mut self.b.shader.info;
        info.local_size_x = Some(size[0]);
        info.local_size_y = Some(size[1]);
        info.local_size_z = Some(size[2]);
        Ok(())
    }

    fn execution_mode(&mut self, instruction: Instruction) -> Result<()> {
        use ExecutionMode::*;
        let mode = instruction.enumerant(1, "execution mode", ExecutionMode::from_u32)?;
        match mode {
            // A constant may yet override these, so a size that is out of range is no fault so far.
            LocalSize | LocalSizeId if self.globals.workgroup_size.is_some() => Ok(()),
            LocalSize => self.set_local_size([instruction.get(2)?, instruction.get(3)?, instruction.get(4)?]),
            LocalSizeId => {
                let [_, _, x, y, z] = instruction.take()?;
                let size = [self.known(x)?, self.known(y)?, self.known(z)?];
                self.set_local_size(size)
            }
            Xfb => {
                self.b.shader.info.has_xfb_qualifiers = true;
                Ok(())
            }
            // Control flow always reconverges at the end of its construct.
            SubgroupUniformControlFlowKHR | MaximallyReconvergesKHR => Ok(()),
            SignedZeroInfNanPreserve | FPFastMathDefault | DenormPreserve | DenormFlushToZero | RoundingModeRTE => {
                self.float_control(mode, instruction)
            }
            _ => self.stage_mode(mode, instruction),
        }
    }

    fn stage_mode(&mut self, mode: ExecutionMode, instruction: Instruction) -> Result<()> {
        use ExecutionMode::*;
        use Stage::{Compute, Fragment, Geometry, Mesh, Task, TessControl, TessEval};
        let info = &mut self.b.shader.info;
        match (self.entry.stage, mode) {
            (Fragment, OriginUpperLeft) => info.origin_upper_left = self.settings.is_for_opengl,
            (Fragment, OriginLowerLeft | DepthReplacing | StencilRefReplacingEXT) => {}
            (Fragment, PixelCenterInteger) => info.pixel_center_integer = true,
            (Fragment, EarlyFragmentTests) => info.early_fragment_tests = true,
            (Fragment, DepthGreater) => info.depth_layout = Some(DepthLayout::Greater),
            (Fragment, DepthLess) => info.depth_layout = Some(DepthLayout::Less),
            (Fragment, DepthUnchanged) => info.depth_layout = Some(DepthLayout::Unchanged),
            (Fragment, RequireFullQuadsKHR) => info.full_quads = true,
            (Fragment, QuadDerivativesKHR) => info.quad_derivatives = true,
            (Fragment, PixelInterlockOrderedEXT) => info.interlock = Some(Interlock::PixelOrdered),
            (Fragment, PixelInterlockUnorderedEXT) => info.interlock = Some(Interlock::PixelUnordered),
            (Fragment, SampleInterlockOrderedEXT) => info.interlock = Some(Interlock::SampleOrdered),
            (Fragment, SampleInterlockUnorderedEXT) => info.interlock = Some(Interlock::SampleUnordered),

            (Compute | Task | Mesh, DerivativeGroupQuadsKHR) => info.derivative_group = Some(DerivativeGroup::Quads),
            (Compute | Task | Mesh, DerivativeGroupLinearKHR) => info.derivative_group = Some(DerivativeGroup::Linear),
            (Mesh, OutputLinesEXT) => info.output_primitive = Some(Primitive::Lines),
            (Mesh, OutputTrianglesEXT) => info.output_primitive = Some(Primitive::Triangles),
            (Mesh, OutputPrimitivesEXT) => info.output_primitives = Some(instruction.get(2)?),

            (Geometry, Invocations) => info.invocations = Some(instruction.get(2)?.max(1)),
            (Geometry, InputPoints) => info.input_primitive = Some(Primitive::Points),
            (Geometry, InputLines) => info.input_primitive = Some(Primitive::Lines),
            (Geometry, InputLinesAdjacency) => info.input_primitive = Some(Primitive::LinesAdjacency),
            (Geometry, InputTrianglesAdjacency) => info.input_primitive = Some(Primitive::TrianglesAdjacency),
            (Geometry | Mesh, OutputPoints) => info.output_primitive = Some(Primitive::Points),
            (Geometry, OutputLineStrip) => info.output_primitive = Some(Primitive::LineStrip),
            (Geometry, OutputTriangleStrip) => info.output_primitive = Some(Primitive::TriangleStrip),
            (Geometry | Mesh, OutputVertices) => info.output_vertices = Some(instruction.get(2)?),
            (TessControl, OutputVertices) => info.output_vertices = Some(instruction.get(2)?.max(1)),
            (TessEval, OutputVertices) => {}

            // Either tessellation stage may describe the tessellator, and HLSL has the first do so.
            (Geometry | TessControl | TessEval, Triangles) => info.input_primitive = Some(Primitive::Triangles),
            (TessControl | TessEval, Quads) => info.input_primitive = Some(Primitive::Quads),
            (TessControl | TessEval, Isolines) => info.input_primitive = Some(Primitive::Isolines),
            (TessControl | TessEval, SpacingEqual) => info.spacing = Some(Spacing::Equal),
            (TessControl | TessEval, SpacingFractionalEven) => info.spacing = Some(Spacing::FractionalEven),
            (TessControl | TessEval, SpacingFractionalOdd) => info.spacing = Some(Spacing::FractionalOdd),
            (TessControl | TessEval, VertexOrderCw) => info.winding = Some(Winding::Cw),
            (TessControl | TessEval, VertexOrderCcw) => info.winding = Some(Winding::Ccw),
            (TessControl | TessEval, PointMode) => info.point_mode = true,
            (stage, _) => {
                let stage = stage.description();
                return Err(Fault::not_offered(format_args!("the execution mode `{mode:?}`, in a {stage} shader,")));
            }
        }
        Ok(())
    }

    fn float_control(&mut self, mode: ExecutionMode, instruction: Instruction) -> Result<()> {
        let operand = instruction.get(2)?;
        match mode {
            ExecutionMode::SignedZeroInfNanPreserve => {
                *self.float_controls.of_width(operand)? |=
                    Flags::KEEP_NAN | Flags::KEEP_INFINITY | Flags::KEEP_SIGNED_ZERO;
            }
            ExecutionMode::FPFastMathDefault => {
                let bits = self.types.shape(operand)?.bits;
                let granted = self.known(instruction.get(3)?)?;
                *self.float_controls.of_width(bits.into())? = withheld(granted);
            }
            // Machine code flushes the denormals of 32-bit floats, and keeps the others'.
            ExecutionMode::DenormPreserve | ExecutionMode::DenormFlushToZero
                if (mode == ExecutionMode::DenormFlushToZero) != (operand == 32) =>
            {
                return Err(Fault::not_offered(format_args!("`{mode:?}` for floats of {operand} bits")));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn withheld_liberties(&self, operation: Operation) -> Result<Flags> {
        let rounding = self.module.number(operation.id, Decoration::FPRoundingMode).and_then(FPRoundingMode::from_u32);
        if let Some(rounding) = rounding.filter(|&rounding| rounding != FPRoundingMode::RTE) {
            return Err(Fault::not_offered(format_args!("the rounding mode `{rounding:?}`")));
        }
        if let Some(granted) = self.module.number(operation.id, Decoration::FPFastMathMode) {
            return Ok(withheld(granted));
        }
        let FloatControls { half, single, double } = self.float_controls;
        if (half | single | double).is_empty() || operation.op == Op::Load {
            return Ok(Flags::empty());
        }
        // A comparison has floats only as operands.
        let operand_types = operation.args.iter().filter_map(|id| self.items.get(id)).map(|defined| defined.ty);
        let of_type = |ty| match self.float_width(ty) {
            Some(16) => half,
            Some(32) => single,
            Some(_) => double,
            None => Flags::empty(),
        };
        Ok(operand_types.chain([operation.ty]).map(of_type).collect())
    }

    fn float_width(&self, ty: Id) -> Option<u8> {
        match *self.types.get(ty).ok()? {
            Type::Vector { scalar, .. } if scalar.is_float() => Some(scalar.bits()),
            Type::Matrix { column, .. } => self.float_width(column),
            _ => None,
        }
    }
}

/// The liberties that a mask of `FPFastMathMode` does not grant.
fn withheld(granted: u32) -> Flags {
    let granted = FPFastMathMode::from_bits_truncate(granted);
    let liberties = [
        (FPFastMathMode::NOT_NAN, Flags::KEEP_NAN),
        (FPFastMathMode::NOT_INF, Flags::KEEP_INFINITY),
        (FPFastMathMode::NSZ, Flags::KEEP_SIGNED_ZERO),
        (FPFastMathMode::ALLOW_CONTRACT, Flags::NO_CONTRACT),
        (FPFastMathMode::ALLOW_REASSOC, Flags::NO_REASSOCIATE),
    ];
    let is_withheld = |liberty| !granted.intersects(liberty | FPFastMathMode::FAST);
    liberties.into_iter().filter(|&(liberty, _)| is_withheld(liberty)).map(|(_, flag)| flag).collect()
}
