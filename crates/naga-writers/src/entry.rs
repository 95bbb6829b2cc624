//! The entry point: each input is an argument, and the outputs are the members of its result.

use ir::*;
use naga::{Binding, BuiltIn, Expression, Sampling, ShaderStage, Statement, StructMember};

use super::control::Exits;
use super::retouch::Retouches;
use super::variables::Part;
use super::{Expr, Language, Result, Typed, Writer};

impl Writer<'_> {
    pub(super) fn finish(mut self) -> Result<(naga::Module, Retouches)> {
        let outputs = self.declare_result()?;
        self.declare_inputs()?;
        self.region(self.function.body, Exits::default())?;
        if let Some(ty) = self.main.result.as_ref().map(|result| result.ty) {
            let components = outputs.into_iter().map(|output| self.output(output)).collect::<Result<_>>()?;
            let value = Some(self.emit(Expression::Compose { ty, components }));
            self.statement(Statement::Return { value });
        }
        let info = &self.shader.info;
        let stage = self.shader.stage;
        if info.early_fragment_tests && self.language == Language::Wgsl {
            self.span = None;
            return self.refuse("`early_fragment_tests`");
        }
        // naga writes `enable f16;` if the module lists such a type, which a scalar expression does not make it do.
        let makes_half = |(_, expression): (_, &Expression)| {
            matches!(
                expression,
                Expression::As { target: naga::Scalar::F16, .. } | Expression::Literal(naga::Literal::F16(_))
            )
        };
        if self.main.expressions.iter().any(makes_half) {
            self.vector_type(Scalar::F16, 1)?;
        }
        self.module.entry_points.push(naga::EntryPoint {
            name: "main".into(),
            stage: match stage {
                Stage::Vertex => ShaderStage::Vertex,
                Stage::Fragment => ShaderStage::Fragment,
                _ => ShaderStage::Compute,
            },
            early_depth_test: info.early_fragment_tests.then_some(naga::EarlyDepthTest::Force),
            workgroup_size: if stage == Stage::Compute { info.local_size() } else { [0; 3] },
            workgroup_size_overrides: None,
            function: naga::Function { body: self.block, ..self.main },
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Ok((self.module, self.retouches))
    }

    /// Returns from the entry point with no outputs to give.
    pub(super) fn return_early(&mut self) -> Statement {
        let ty = self.main.result.as_ref().map(|result| result.ty);
        Statement::Return { value: ty.map(|ty| self.emit(Expression::ZeroValue(ty))) }
    }

    /// A vertex shader has every output, for the next stage may name it. A fragment shader has those that it writes.
    fn declare_result(&mut self) -> Result<Vec<VarId>> {
        let shader = self.shader;
        let mut is_written = SideTable::<VarId, bool>::default();
        for &value in &self.function.regions[self.function.body] {
            if let (Op::store_deref, &[deref, data]) = (self.function[value].op, self.function.args(value))
                && let Some(variable) = shader.root_variable(deref)
            {
                let parts = if self.function[data].op == Op::vec { self.function.args(data) } else { &[data] };
                is_written[variable] |= parts.iter().any(|&part| self.function[part].op != Op::undef);
            }
        }
        let mut outputs = Vec::new();
        let mut members = Vec::new();
        for (id, variable) in shader.variables.iter() {
            if variable.mode == Mode::Out && (shader.stage == Stage::Vertex || is_written[id]) {
                self.span = Some(variable.span);
                let ty = match variable.decorations.builtin {
                    Some(Builtin::SampleMask) => self.vector_type(Scalar::U32, 1)?,
                    _ => self.ty(variable.ty, &mut Part::whole(id))?,
                };
                let name = Some(name(variable));
                let binding = Some(self.binding(variable)?);
                members.push(StructMember { name, ty, binding, offset: 0 });
                outputs.push(id);
            }
        }
        if !members.is_empty() {
            self.main.result = Some(naga::FunctionResult { ty: self.struct_type("Outputs", members)?, binding: None });
        }
        Ok(outputs)
    }

    fn output(&mut self, id: VarId) -> Result<Expr> {
        let types = &self.shader.types;
        let variable = &self.shader.variables[id];
        let Type::Vector(scalar, components) = types[types.without_arrays(variable.ty)] else {
            unreachable!("outputs have been taken apart")
        };
        let element = |this: &mut Self, index, scalar| match this.outputs.get(&(id, index)) {
            Some(&value) => this.value(value, scalar),
            None => this.constant(scalar, &[0; 4][..components.into()]),
        };
        match types[variable.ty] {
            _ if variable.decorations.builtin == Some(Builtin::SampleMask) => element(self, 0, Scalar::U32),
            Type::Array { length, .. } => {
                let components = (0..length).map(|index| element(self, index, scalar)).collect::<Result<_>>()?;
                let ty = self.ty(variable.ty, &mut Part::whole(id))?;
                Ok(self.emit(Expression::Compose { ty, components }))
            }
            _ => element(self, 0, scalar),
        }
    }

    /// Declares the inputs that are read. They come before all else, as any block may use them.
    ///
    /// Direct3D links stages by register, so a pixel shader has all that the vertex shader gives, read or not.
    fn declare_inputs(&mut self) -> Result<()> {
        let mut first_uses = SideTable::<VarId, Option<OriginId>>::default();
        self.function.walk(self.function.body, &mut |value| {
            if let Some(id) = self.function[value].variable() {
                first_uses[id].get_or_insert(self.function[value].origin);
            }
        });
        for (id, variable) in self.shader.variables.iter() {
            let holds_register = self.language == Language::Hlsl
                && self.shader.stage == Stage::Fragment
                && matches!(variable.decorations.builtin, None | Some(Builtin::FragCoord));
            let sets_rate = variable.decorations.builtin == Some(Builtin::SampleId);
            if variable.mode == Mode::In && (first_uses[id].is_some() || holds_register || sets_rate) {
                self.span = first_uses[id].and_then(|origin| self.function.span(origin));
                self.variables[id] = Some(self.argument(id, variable)?);
            }
        }
        Ok(())
    }

    /// An input's value, in the type that GLSL gives it.
    fn argument(&mut self, id: VarId, variable: &Variable) -> Result<Expr> {
        let types = &self.shader.types;
        let binding = self.binding(variable)?;
        let Type::Vector(declared, components) = types[types.without_arrays(variable.ty)] else {
            unreachable!("inputs have been taken apart")
        };
        let given = if variable.decorations.builtin.is_some() && declared.is_signed() { Scalar::U32 } else { declared };
        let known = self.main.arguments.iter().position(|argument| argument.binding.as_ref() == Some(&binding));
        let position = known.unwrap_or(self.main.arguments.len());
        if known.is_none() {
            let ty = self.vector_type(given, components)?;
            self.main.arguments.push(naga::FunctionArgument { name: Some(name(variable)), ty, binding: Some(binding) });
        }
        let argument = self.emit(Expression::FunctionArgument(position as u32));
        let value = self.cast(Typed::new(argument, given), declared, components)?;
        if types.without_arrays(variable.ty) == variable.ty {
            return Ok(value);
        }
        let ty = self.ty(variable.ty, &mut Part::whole(id))?;
        Ok(self.emit(Expression::Compose { ty, components: vec![value] }))
    }

    fn binding(&self, variable: &Variable) -> Result<Binding> {
        let Variable { decorations, mode, .. } = variable;
        let Some(builtin) = decorations.builtin else { return Ok(self.location(variable)) };
        let is_metal = self.language == Language::Msl;
        Ok(Binding::BuiltIn(match (builtin, mode) {
            (Builtin::Position | Builtin::FragCoord, _) => BuiltIn::Position { invariant: decorations.invariant },
            (Builtin::PointSize, _) => BuiltIn::PointSize,
            (Builtin::ClipDistance, Mode::Out) if self.language != Language::Hlsl => BuiltIn::ClipDistances,
            (Builtin::VertexId, _) => BuiltIn::VertexIndex,
            (Builtin::InstanceId | Builtin::InstanceIndex, _) => BuiltIn::InstanceIndex,
            (Builtin::ViewIndex, _) if self.language != Language::Wgsl => BuiltIn::ViewIndex,
            (Builtin::PrimitiveId, _) => BuiltIn::PrimitiveIndex,
            (Builtin::FrontFacing, _) => BuiltIn::FrontFacing,
            (Builtin::PointCoord, _) if is_metal => BuiltIn::PointCoord,
            (Builtin::BaryCoord | Builtin::BaryCoordNoPersp, _) if self.language != Language::Wgsl => {
                BuiltIn::Barycentric { perspective: decorations.builtin == Some(Builtin::BaryCoord) }
            }
            (Builtin::SampleId, _) => BuiltIn::SampleIndex,
            (Builtin::SampleMaskIn | Builtin::SampleMask, _) => BuiltIn::SampleMask,
            (Builtin::FragDepth, _) => BuiltIn::FragDepth,
            (Builtin::NumWorkgroups, _) if self.language != Language::Hlsl => BuiltIn::NumWorkGroups,
            (Builtin::WorkgroupId, _) => BuiltIn::WorkGroupId,
            (Builtin::LocalInvocationId, _) => BuiltIn::LocalInvocationId,
            (Builtin::GlobalInvocationId, _) => BuiltIn::GlobalInvocationId,
            (Builtin::LocalInvocationIndex, _) => BuiltIn::LocalInvocationIndex,
            (Builtin::SubgroupSize, _) => BuiltIn::SubgroupSize,
            (Builtin::SubgroupInvocationId, _) => BuiltIn::SubgroupInvocationId,
            (Builtin::NumSubgroups, _) => BuiltIn::NumSubgroups,
            (Builtin::SubgroupId, _) => BuiltIn::SubgroupId,
            _ => return self.refuse(format!("`{}`", variable.name)),
        }))
    }

    fn location(&self, Variable { ty, mode, decorations, .. }: &Variable) -> Binding {
        let is_varying = (self.shader.stage == Stage::Vertex) == (*mode == Mode::Out);
        let interpolation = match decorations.interpolation {
            _ if self.shader.types[*ty].scalar() != Some(Scalar::F32) => naga::Interpolation::Flat,
            Some(Interpolation::Flat) => naga::Interpolation::Flat,
            Some(Interpolation::NoPerspective) => naga::Interpolation::Linear,
            _ => naga::Interpolation::Perspective,
        };
        let sampling = if !is_varying || interpolation == naga::Interpolation::Flat {
            None
        } else if decorations.sample {
            Some(Sampling::Sample)
        } else if decorations.centroid {
            Some(Sampling::Centroid)
        } else {
            None
        };
        Binding::Location {
            location: decorations.location.unwrap_or(0),
            interpolation: is_varying.then_some(interpolation),
            sampling,
            blend_src: decorations.index,
            per_primitive: false,
        }
    }
}

fn name(variable: &Variable) -> String {
    variable.name.trim_start_matches("gl_").into()
}
