//! The entry point with its execution modes, and the instructions that belong to one stage.

use ir::*;
use source::Diagnostic;
use spirv::{BuiltIn, Capability, ExecutionMode, ExecutionModel, GlslStd450Op, Op as Spv};

use super::Writer;
use super::module::{Id, string};

impl Writer<'_> {
    pub(super) fn entry_point(&mut self, main: Id) {
        let (model, capability) = match self.shader.stage {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::TessEval => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
            Stage::Task => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
            Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
            Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
            Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
            Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
            Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
            Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
            Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
        };
        self.module.require(capability);
        self.module.entry.push(Spv::EntryPoint, &[&[model as u32, main], &string("main"), &self.module.interface]);
        if self.xfb.is_some() {
            self.module.require(Capability::TransformFeedback);
        }
        self.execution_modes(main);
        self.extension_modes(main);
        self.float_controls(main);
        if self.module.has_overflowed() {
            let message = "a constant or a struct has more than the 65,532 parts that SPIR-V can hold";
            self.diagnostics.push(Diagnostic::error(None, message));
        }
    }

    fn execution_modes(&mut self, main: Id) {
        use ExecutionMode::*;
        let info = &self.shader.info;
        let stage = self.shader.stage;
        let writes_depth = self.known_builtin(BuiltIn::FragDepth, Mode::Out).is_some();
        let mut add = |mode: ExecutionMode, operands: &[u32]| {
            self.module.entry.push(Spv::ExecutionMode, &[&[main, mode as u32], operands])
        };
        if let Some(primitive) = info.input_primitive {
            add(input_mode(primitive), &[]);
        }
        match info.output_primitive {
            None => {}
            Some(Primitive::Points) => add(OutputPoints, &[]),
            Some(Primitive::LineStrip) => add(OutputLineStrip, &[]),
            Some(Primitive::Lines) => add(OutputLinesEXT, &[]),
            Some(Primitive::Triangles) => add(OutputTrianglesEXT, &[]),
            Some(_) => add(OutputTriangleStrip, &[]),
        }
        // GLSL has defaults for these. In SPIR-V, what one tessellation stage leaves out the other gives.
        let has_defaults = stage == Stage::TessEval && !info.spirv;
        match info.spacing.or(has_defaults.then_some(Spacing::Equal)) {
            None => {}
            Some(Spacing::Equal) => add(SpacingEqual, &[]),
            Some(Spacing::FractionalEven) => add(SpacingFractionalEven, &[]),
            Some(Spacing::FractionalOdd) => add(SpacingFractionalOdd, &[]),
        }
        match info.winding.or(has_defaults.then_some(Winding::Ccw)) {
            None => {}
            Some(Winding::Cw) => add(VertexOrderCw, &[]),
            Some(Winding::Ccw) => add(VertexOrderCcw, &[]),
        }
        if info.point_mode {
            add(PointMode, &[]);
        }
        if stage == Stage::Fragment {
            add(OriginUpperLeft, &[]);
        }
        if info.early_fragment_tests {
            add(EarlyFragmentTests, &[]);
        }
        if writes_depth {
            add(DepthReplacing, &[]);
        }
        match info.depth_layout {
            None | Some(DepthLayout::Any) => {}
            Some(DepthLayout::Greater) => add(DepthGreater, &[]),
            Some(DepthLayout::Less) => add(DepthLess, &[]),
            Some(DepthLayout::Unchanged) => add(DepthUnchanged, &[]),
        }
        if self.xfb.is_some() {
            add(Xfb, &[]);
        }
        if stage.has_workgroups() {
            add(LocalSize, &info.local_size());
        }
        if stage == Stage::Geometry {
            add(Invocations, &[info.invocations.unwrap_or(1)]);
        }
        if let Some(count) = info.output_vertices {
            add(OutputVertices, &[count.max(1)]);
        }
        if let Some(count) = info.output_primitives {
            add(OutputPrimitivesEXT, &[count.max(1)]);
        }
    }

    /// The modes that each need a capability of their own.
    fn extension_modes(&mut self, main: Id) {
        use {Capability::*, ExecutionMode::*};
        let info = &self.shader.info;
        let writes_stencil = self.known_builtin(BuiltIn::FragStencilRefEXT, Mode::Out).is_some();
        let derivatives = info.derivative_group.map(|group| match group {
            DerivativeGroup::Quads => (DerivativeGroupQuadsKHR, ComputeDerivativeGroupQuadsKHR),
            DerivativeGroup::Linear => (DerivativeGroupLinearKHR, ComputeDerivativeGroupLinearKHR),
        });
        let interlock = info.interlock.map(|interlock| match interlock {
            Interlock::PixelOrdered => (PixelInterlockOrderedEXT, FragmentShaderPixelInterlockEXT),
            Interlock::PixelUnordered => (PixelInterlockUnorderedEXT, FragmentShaderPixelInterlockEXT),
            Interlock::SampleOrdered => (SampleInterlockOrderedEXT, FragmentShaderSampleInterlockEXT),
            Interlock::SampleUnordered => (SampleInterlockUnorderedEXT, FragmentShaderSampleInterlockEXT),
        });
        let modes = [
            derivatives,
            interlock,
            writes_stencil.then_some((StencilRefReplacingEXT, StencilExportEXT)),
            info.full_quads.then_some((RequireFullQuadsKHR, QuadControlKHR)),
            info.quad_derivatives.then_some((QuadDerivativesKHR, QuadControlKHR)),
        ];
        for (mode, capability) in modes.into_iter().flatten() {
            self.module.require(capability);
            self.module.entry.push(Spv::ExecutionMode, &[&[main, mode as u32]]);
        }
    }

    /// Of the sources, only a SPIR-V module can ask for signed zeros. Its reader has put that on each instruction.
    fn float_controls(&mut self, main: Id) {
        for bits in [16, 32, 64] {
            let keeps_zeros = |value: Value| {
                self.function[value].flags.contains(Flags::KEEP_SIGNED_ZERO) && self.function.shape(value).bits == bits
            };
            if self.shader.info.spirv && self.function.any(keeps_zeros) {
                self.module.require(Capability::SignedZeroInfNanPreserve);
                let mode = ExecutionMode::SignedZeroInfNanPreserve as u32;
                self.module.entry.push(Spv::ExecutionMode, &[&[main, mode, bits.into()]]);
            }
        }
    }

    pub(super) fn stage_op(&mut self, value: Value) -> Option<Id> {
        use Op::*;
        let Inst { op, imm, .. } = self.function[value];
        let (instruction, capability) = match (op, imm) {
            (emit_vertex | end_primitive, Imm::Index(stream)) => return Some(self.stream_op(op, stream)),
            (printf, Imm::Index(format)) => return Some(self.printf(value, format)),
            (interp_deref_at_centroid, _) => return Some(self.interpolate(value, GlslStd450Op::InterpolateAtCentroid)),
            (interp_deref_at_sample, _) => return Some(self.interpolate(value, GlslStd450Op::InterpolateAtSample)),
            (interp_deref_at_offset, _) => return Some(self.interpolate(value, GlslStd450Op::InterpolateAtOffset)),
            (is_helper_invocation, _) => (Spv::IsHelperInvocationEXT, Capability::DemoteToHelperInvocation),
            (launch_mesh_workgroups, _) => return Some(self.launch_meshes(value)),
            (_, Imm::Clock(clock)) => return Some(self.read_clock(value, clock)),
            (set_vertex_and_primitive_count, _) => (Spv::SetMeshOutputsEXT, Capability::MeshShadingEXT),
            (begin_invocation_interlock, _) => (Spv::BeginInvocationInterlockEXT, Capability::Shader),
            (end_invocation_interlock, _) => (Spv::EndInvocationInterlockEXT, Capability::Shader),
            (is_sparse_texels_resident, _) => (Spv::ImageSparseTexelsResident, Capability::SparseResidency),
            (quad_vote_any, _) => (Spv::GroupNonUniformQuadAnyKHR, Capability::QuadControlKHR),
            (quad_vote_all, _) => (Spv::GroupNonUniformQuadAllKHR, Capability::QuadControlKHR),
            (ddx, _) => (Spv::DPdx, Capability::Shader),
            (ddy, _) => (Spv::DPdy, Capability::Shader),
            (ddx_fine, _) => (Spv::DPdxFine, Capability::DerivativeControl),
            (ddy_fine, _) => (Spv::DPdyFine, Capability::DerivativeControl),
            (ddx_coarse, _) => (Spv::DPdxCoarse, Capability::DerivativeControl),
            (ddy_coarse, _) => (Spv::DPdyCoarse, Capability::DerivativeControl),
            _ => return None,
        };
        self.module.require(capability);
        let shape = self.function.shape(value);
        if shape == Shape::NONE {
            let operands = self.operands(value, 0);
            return Some(self.module.effect(instruction, &operands));
        }
        let ty = self.result_type(value);
        let operands = self.operands(value, 0);
        if shape.bits != 16 {
            return Some(self.module.op(instruction, ty, &operands));
        }
        // Derivatives take 32 bits only.
        let wide = self.vector(Scalar::F32, shape.components);
        let widened = self.module.op(Spv::FConvert, wide, &operands);
        let derivative = self.module.op(instruction, wide, &[widened]);
        Some(self.module.op(Spv::FConvert, ty, &[derivative]))
    }

    fn launch_meshes(&mut self, value: Value) -> Id {
        let mut operands = self.operands(value, 0);
        let payload = self.shader.task_payload().and_then(|payload| self.declared[payload].data);
        operands.extend(payload.map(|data| data.variable));
        self.module.effect(Spv::EmitMeshTasksEXT, &operands)
    }

    fn read_clock(&mut self, value: Value, clock: Clock) -> Id {
        self.module.require(Capability::ShaderClockKHR);
        let scope = if clock.realtime { spirv::Scope::Device } else { spirv::Scope::Subgroup };
        let scope = self.word(scope as u32);
        let ty = self.result_type(value);
        self.module.op(Spv::ReadClockKHR, ty, &[scope])
    }

    fn stream_op(&mut self, op: Op, stream: u32) -> Id {
        let is_vertex = op == Op::emit_vertex;
        let has_streams = self.shader.variables.values().any(|variable| variable.decorations.stream > Some(0));
        if stream == 0 && !has_streams {
            return self.module.effect(if is_vertex { Spv::EmitVertex } else { Spv::EndPrimitive }, &[]);
        }
        self.module.require(Capability::GeometryStreams);
        let stream = self.word(stream);
        self.module.effect(if is_vertex { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive }, &[stream])
    }

    fn interpolate(&mut self, value: Value, how: GlslStd450Op) -> Id {
        let deref = self.function.args(value)[0];
        let pointer = self.pointer(deref);
        let ty = self.result_type(value);
        self.module.require(Capability::InterpolationFunction);
        let operands = [vec![pointer.id], self.operands(value, 1)].concat();
        self.module.glsl(how, ty, &operands)
    }

    fn printf(&mut self, value: Value, format: u32) -> Id {
        const DEBUG_PRINTF: u32 = 1;
        self.module.require_extension("SPV_KHR_non_semantic_info");
        let set = self.module.import("NonSemantic.DebugPrintf");
        let void = self.module.ty(Spv::TypeVoid, &[]);
        let format = self.module.string(&self.shader.strings[format as usize]);
        let operands = [vec![set, DEBUG_PRINTF, format], self.operands(value, 0)].concat();
        self.module.op(Spv::ExtInst, void, &operands)
    }
}

fn input_mode(primitive: Primitive) -> ExecutionMode {
    match primitive {
        Primitive::Points => ExecutionMode::InputPoints,
        Primitive::Lines | Primitive::LineStrip => ExecutionMode::InputLines,
        Primitive::LinesAdjacency => ExecutionMode::InputLinesAdjacency,
        Primitive::Triangles | Primitive::TriangleStrip => ExecutionMode::Triangles,
        Primitive::TrianglesAdjacency => ExecutionMode::InputTrianglesAdjacency,
        Primitive::Quads => ExecutionMode::Quads,
        Primitive::Isolines => ExecutionMode::Isolines,
    }
}
