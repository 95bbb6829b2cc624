//! The entry point, with its inputs, outputs and resources. Built-ins have the names and types of GLSL's.

use front::clear::clear_shared;
use front::rvalue::Rvalue;
use ir::*;
use naga::common::wgsl::{ToWgsl, TryToWgsl};
use naga::{AddressSpace, Binding, BuiltIn, Handle, ImageClass, Sampling, StorageAccess, TypeInner};
use naga_terms::STORAGE_FORMATS;

use super::effect::BarrierKind;
use super::types::{identifier, suits_std140};
use super::{Global, Result, Translator};
use crate::restate::source_name;
use crate::walk::used_globals;

const MOST_INVOCATIONS: u32 = 1024;

fn access(given: StorageAccess) -> Access {
    let mut access = Access::empty();
    access.set(Access::READONLY, !given.contains(StorageAccess::STORE));
    access.set(Access::WRITEONLY, !given.contains(StorageAccess::LOAD));
    access
}

impl<'a> Translator<'a> {
    pub(super) fn entry_point(&mut self, entry: &'a naga::EntryPoint) -> Result<()> {
        let info = &mut self.b.shader.info;
        info.version = Some(450);
        info.vulkan = true;
        info.early_fragment_tests = entry.early_depth_test == Some(naga::EarlyDepthTest::Force);
        if self.b.shader.stage == Stage::Compute {
            self.set_workgroup_size(entry)?;
        }
        for handle in used_globals(self.module, &entry.function) {
            self.global(handle)?;
        }
        for (position, argument) in (0..).zip(&entry.function.arguments) {
            let expressions = &entry.function.expressions;
            let declared = expressions.fetch_if(|found| *found == naga::Expression::FunctionArgument(position));
            if let Some(declared) = declared {
                self.at(expressions.get_span(declared));
            }
            let value =
                self.input(argument.name.as_deref().map(source_name), argument.ty, argument.binding.as_ref())?;
            self.scope.arguments.push(value);
        }
        self.clear_workgroup();
        let value = self.body(&entry.function)?;
        if let Some(result) = &entry.function.result {
            self.output(None, result.ty, result.binding.as_ref(), &value)?;
        }
        Ok(())
    }

    fn set_workgroup_size(&mut self, entry: &naga::EntryPoint) -> Result<()> {
        if let Some(span) = self.unit.text.locate_function(&entry.name) {
            self.b.at(Origin { span, caller: None });
        }
        let [x, y, z] = self.workgroup_size(entry)?;
        if x.saturating_mul(y).saturating_mul(z) > MOST_INVOCATIONS {
            return self.error(format!("a workgroup has at most {MOST_INVOCATIONS} invocations"));
        }
        let info = &mut self.b.shader.info;
        info.local_size_x = Some(x);
        info.local_size_y = Some(y);
        info.local_size_z = Some(z);
        Ok(())
    }

    fn global(&mut self, handle: Handle<naga::GlobalVariable>) -> Result<()> {
        let global = &self.module.global_variables[handle];
        self.at(self.module.global_variables.get_span(handle));
        let restated_name = global.name.as_deref().unwrap_or_default();
        let mut name = identifier(source_name(restated_name));
        let mut ty = self.ty(global.ty)?;
        let mut table_variable = None;
        if let Some(table) = self.unit.tables.get(restated_name) {
            let variable = self.table(ty, &mut table.value.scalars.iter().map(|scalar| scalar.to_bits()));
            if table.is_constant {
                self.globals.insert(handle, Global { variable, is_wrapped: false });
                return Ok(());
            }
            table_variable = Some(variable);
        }

        let (mode, decorations) = self.storage_of(global)?;
        let is_block = matches!(mode, Mode::Ubo | Mode::Ssbo | Mode::PushConstant);
        let is_wrapped = is_block && self.b.shader.types.as_struct(ty).is_none();
        if is_block {
            // The block has the variable's name, since applications know a buffer by its block.
            ty = self.block_type(&name, ty, mode, decorations.access);
            name.push('_');
        }
        let span = self.span();
        let variable = self.b.shader.variables.push(Variable { decorations, span, ..Variable::new(name, ty, mode) });
        self.globals.insert(handle, Global { variable, is_wrapped });

        if let Some(table) = table_variable {
            self.b.copy_variable(table, variable);
        } else if mode == Mode::Temp {
            let initial = global.init.map(|init| self.constant(init)).transpose()?;
            self.initialize(variable, initial.as_ref());
        }
        Ok(())
    }

    /// What a global's address space, binding and texel format become.
    fn storage_of(&self, global: &naga::GlobalVariable) -> Result<(Mode, Decorations)> {
        let mut decorations = Decorations {
            binding: global.binding.map(|at| at.binding),
            set: global.binding.map(|at| at.group),
            ..Default::default()
        };
        let mode = match global.space {
            AddressSpace::Private => Mode::Temp,
            AddressSpace::WorkGroup => Mode::Shared,
            AddressSpace::Uniform => Mode::Ubo,
            AddressSpace::Immediate => Mode::PushConstant,
            AddressSpace::Handle => Mode::Uniform,
            AddressSpace::Storage { access: given } => {
                decorations.access = access(given);
                Mode::Ssbo
            }
            _ => return self.unsupported("this address space"),
        };
        if let TypeInner::Image { class: ImageClass::Storage { format, access: given }, .. } =
            self.module.types[global.ty].inner
        {
            let Some(&(format, _)) = STORAGE_FORMATS.iter().find(|&&(_, found)| found == format) else {
                return self.unsupported(&format!("the texel format `{}`", format.to_wgsl()));
            };
            decorations.format = Some(format);
            decorations.access = access(given);
        }
        Ok((mode, decorations))
    }

    fn block_type(&mut self, name: &str, contents: TypeId, mode: Mode, access: Access) -> TypeId {
        let types = &mut self.b.shader.types;
        let mut fields = match types.as_struct(contents) {
            Some(found) => found.fields.clone(),
            None => vec![Field { name: "value".into(), ty: contents, ..Field::default() }],
        };
        for field in &mut fields {
            field.decorations.access = access;
        }
        let packing =
            if mode == Mode::Ubo && suits_std140(types, contents) { Packing::Std140 } else { Packing::Std430 };
        let block = types.add_struct(StructType { name: name.into(), fields, is_block: true, packing: Some(packing) });
        self.members.insert(block, self.members.get(&contents).cloned().unwrap_or_default());
        block
    }

    /// Workgroup memory starts as zeros.
    fn clear_workgroup(&mut self) {
        let shared = self.b.shader.variables.iter().filter(|(_, variable)| variable.mode == Mode::Shared);
        let shared: Vec<_> = shared.map(|(id, variable)| (id, variable.span)).collect();
        for &(id, span) in &shared {
            self.b.at(Origin { span, caller: None });
            let deref = self.b.deref_var(id);
            clear_shared(&mut self.b, deref);
        }
        if !shared.is_empty() {
            self.barrier(BarrierKind::Control, naga::Barrier::WORK_GROUP);
        }
    }

    fn input(&mut self, name: Option<&str>, ty: Handle<naga::Type>, binding: Option<&Binding>) -> Result<Rvalue> {
        match (binding, &self.module.types[ty].inner) {
            (None, TypeInner::Struct { members, .. }) => members
                .iter()
                .map(|member| self.input(member.name.as_deref(), member.ty, member.binding.as_ref()))
                .collect(),
            _ => {
                let deref = self.port(name, ty, binding, Mode::In)?;
                self.load(deref)
            }
        }
    }

    fn output(
        &mut self,
        name: Option<&str>,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
        value: &Rvalue,
    ) -> Result<()> {
        match (binding, &self.module.types[ty].inner) {
            (None, TypeInner::Struct { members, .. }) => {
                for (member, value) in members.iter().zip(value.parts()) {
                    self.output(member.name.as_deref(), member.ty, member.binding.as_ref(), value)?;
                }
            }
            _ => {
                let deref = self.port(name, ty, binding, Mode::Out)?;
                self.store(deref, value);
            }
        }
        Ok(())
    }

    /// Declares an input or output.
    fn port(
        &mut self,
        name: Option<&str>,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
        mode: Mode,
    ) -> Result<Value> {
        let mut variable =
            Variable { span: self.span(), ..Variable::new(identifier(name.unwrap_or("result")), self.ty(ty)?, mode) };
        let is_varying = (self.b.shader.stage == Stage::Vertex) == (mode == Mode::Out);
        match binding {
            Some(&Binding::BuiltIn(builtin)) => self.describe_builtin(builtin, &mut variable)?,
            Some(&Binding::Location { location, interpolation, sampling, blend_src, .. }) => {
                let interpolation = match interpolation {
                    Some(naga::Interpolation::Flat) if is_varying => Some(Interpolation::Flat),
                    Some(naga::Interpolation::Linear) if is_varying => Some(Interpolation::NoPerspective),
                    _ => None,
                };
                variable.decorations = Decorations {
                    location: Some(location),
                    explicit_location: true,
                    index: blend_src,
                    interpolation,
                    centroid: is_varying && sampling == Some(Sampling::Centroid),
                    sample: is_varying && sampling == Some(Sampling::Sample),
                    ..Decorations::default()
                };
                // Members of different structs may share a name, and GLSL's globals may not.
                while self.is_name_taken(&variable.name) {
                    variable.name += if mode == Mode::In { "_in" } else { "_out" };
                }
            }
            None => return self.unsupported("an input or output without `@location` or `@builtin`"),
        }
        let is_mask = matches!(variable.decorations.builtin, Some(Builtin::SampleMask | Builtin::SampleMaskIn));
        let id = self.b.shader.variables.push(variable);
        let deref = self.b.deref_var(id);
        Ok(if is_mask { self.b.deref_element(deref, 0) } else { deref })
    }

    fn is_name_taken(&self, name: &str) -> bool {
        let mut globals = self.b.shader.variables.values().filter(|other| other.mode != Mode::Temp);
        globals.any(|other| other.name.trim_end_matches('_') == name)
    }

    /// Gives `variable` the meaning, the name and the type of GLSL's built-in.
    fn describe_builtin(&mut self, builtin: BuiltIn, variable: &mut Variable) -> Result<()> {
        let is_input = variable.mode == Mode::In;
        let own = variable.ty;
        let int = TypeId::INT;
        let mask = self.b.shader.types.array(int, 1);
        let (meaning, name, ty) = match builtin {
            BuiltIn::Position { .. } if is_input => (Builtin::FragCoord, "gl_FragCoord", own),
            BuiltIn::Position { .. } => (Builtin::Position, "gl_Position", own),
            BuiltIn::ClipDistances => (Builtin::ClipDistance, "gl_ClipDistance", own),
            BuiltIn::VertexIndex => (Builtin::VertexId, "gl_VertexIndex", int),
            BuiltIn::InstanceIndex => (Builtin::InstanceIndex, "gl_InstanceIndex", int),
            BuiltIn::DrawIndex => (Builtin::DrawId, "gl_DrawID", int),
            BuiltIn::PrimitiveIndex => (Builtin::PrimitiveId, "gl_PrimitiveID", int),
            BuiltIn::FrontFacing => (Builtin::FrontFacing, "gl_FrontFacing", own),
            BuiltIn::SampleIndex => (Builtin::SampleId, "gl_SampleID", int),
            BuiltIn::SampleMask if is_input => (Builtin::SampleMaskIn, "gl_SampleMaskIn", mask),
            BuiltIn::SampleMask => (Builtin::SampleMask, "gl_SampleMask", mask),
            BuiltIn::FragDepth => (Builtin::FragDepth, "gl_FragDepth", own),
            BuiltIn::GlobalInvocationId => (Builtin::GlobalInvocationId, "gl_GlobalInvocationID", own),
            BuiltIn::LocalInvocationId => (Builtin::LocalInvocationId, "gl_LocalInvocationID", own),
            BuiltIn::LocalInvocationIndex => (Builtin::LocalInvocationIndex, "gl_LocalInvocationIndex", own),
            BuiltIn::WorkGroupId => (Builtin::WorkgroupId, "gl_WorkGroupID", own),
            BuiltIn::NumWorkGroups => (Builtin::NumWorkgroups, "gl_NumWorkGroups", own),
            BuiltIn::NumSubgroups => (Builtin::NumSubgroups, "gl_NumSubgroups", own),
            BuiltIn::SubgroupId => (Builtin::SubgroupId, "gl_SubgroupID", own),
            BuiltIn::SubgroupSize => (Builtin::SubgroupSize, "gl_SubgroupSize", own),
            BuiltIn::SubgroupInvocationId => (Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", own),
            other => {
                return self.unsupported(&format!("the built-in value `{}`", other.try_to_wgsl().unwrap_or_default()));
            }
        };
        variable.name = name.into();
        variable.ty = ty;
        variable.decorations.builtin = Some(meaning);
        variable.decorations.invariant = !is_input && builtin == BuiltIn::Position { invariant: true };
        variable.decorations.interpolation = (meaning == Builtin::PrimitiveId).then_some(Interpolation::Flat);
        Ok(())
    }
}
