//! Global and local variables.
//!
//! A module's globals may be other entry points', so each becomes an IR variable only when it is first reached. The
//! entry point's interface is reached at the start, so that the layout lists what is declared and not used.

use front::clear::{clear, clear_shared};
use front::inline::local;
use ir::{
    Access, Builtin, Decorations, Field, Interpolation, Mode, Precision, Stage, StructType, TypeId, VarId, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Decoration, StorageClass};

use super::memory::{Pointer, Root};
use super::tables::Usage;
use super::types::Type;
use super::{Item, Operation, Translator, WRONG_TYPE, builtins, names};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};
use crate::module::{Module, Target};

pub struct Globals {
    usage: Usage,
    /// In the module's order.
    all: Vec<Global>,
    /// By place in `all`, and by member for a block of built-ins.
    declared: FxHashMap<(usize, Option<usize>), VarId>,
    /// By the constant that each holds.
    tables: FxHashMap<Id, VarId>,
    /// What each variable of an opaque type has been given.
    pub slots: FxHashMap<Id, Item>,
    pub null_initializers: FxHashSet<Id>,
    /// The constant that overrides `LocalSize`.
    pub workgroup_size: Option<Id>,
    names: FxHashSet<String>,
}

#[derive(Clone, Copy)]
struct Global {
    instruction: usize,
    id: Id,
    class: StorageClass,
    /// What it holds.
    ty: Id,
    initializer: Option<Id>,
}

impl Globals {
    pub fn new(module: &Module) -> Self {
        Self {
            usage: Usage::of(module),
            all: Vec::new(),
            declared: FxHashMap::default(),
            tables: FxHashMap::default(),
            slots: FxHashMap::default(),
            null_initializers: FxHashSet::default(),
            workgroup_size: None,
            names: FxHashSet::default(),
        }
    }

    pub fn is_only_an_initializer(&self, null: Id) -> bool {
        self.usage.is_only_an_initializer(null)
    }

    /// The linker and a job tell resources apart by name.
    pub fn unique_name(&mut self, name: String) -> String {
        names::unique(name, &mut self.names)
    }
}

/// The mode of a storage class that passes between shaders, and the stages that have it.
fn payload_mode(class: StorageClass) -> Option<(Mode, &'static [Stage])> {
    Some(match class {
        StorageClass::TaskPayloadWorkgroupEXT => (Mode::TaskPayload, &[Stage::Task, Stage::Mesh]),
        StorageClass::RayPayloadKHR => (Mode::RayPayload, builtins::RAY_TRACING),
        StorageClass::IncomingRayPayloadKHR => (Mode::RayPayloadIn, &[Stage::AnyHit, Stage::ClosestHit, Stage::Miss]),
        StorageClass::HitAttributeKHR => (Mode::HitAttribute, builtins::HIT_GROUP),
        StorageClass::CallableDataKHR => (Mode::CallableData, builtins::RAY_TRACING),
        StorageClass::IncomingCallableDataKHR => (Mode::CallableDataIn, &[Stage::Callable]),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn global_variable(&mut self, instruction: Instruction) -> Result<()> {
        let [pointer, id] = instruction.take()?;
        let (class, ty) = self.types.pointee(pointer)?;
        let root = match class {
            StorageClass::Private if self.types.is_opaque(ty)? => Root::Slot(id),
            StorageClass::Private if let Some(table) = self.table(id, ty)? => Root::Table(table),
            _ => {
                let initializer = instruction.operands.get(3).copied();
                self.globals.all.push(Global { instruction: instruction.index, id, class, ty, initializer });
                let global = self.globals.all.len() - 1;
                if self.builtin_block(ty)?.is_some() { Root::Builtins(global) } else { Root::Global(global) }
            }
        };
        self.define(id, pointer, Item::Pointer(Pointer::to(root, ty)))
    }

    pub(super) fn local_variable(&mut self, operation: Operation) -> Result<Item> {
        let id = operation.id;
        let (_, ty) = self.types.pointee(operation.ty)?;
        if self.types.is_opaque(ty)? {
            self.globals.slots.remove(&id);
            return Ok(Item::Pointer(Pointer::to(Root::Slot(id), ty)));
        }
        if let Some(table) = self.table(id, ty)? {
            return Ok(Item::Pointer(Pointer::to(Root::Table(table), ty)));
        }
        let name = self.name(id).unwrap_or_default();
        let plain = self.plain_type(ty)?;
        let variable = local(&mut self.b, name, plain);
        let pointer = Pointer::to(Root::Local(variable), ty);
        if let Some(&initializer) = operation.args.get(1) {
            self.initialize(&pointer, initializer)?;
        }
        Ok(Item::Pointer(pointer))
    }

    /// The constant variable that stands for `variable`, if that is an array which never changes.
    fn table(&mut self, variable: Id, ty: Id) -> Result<Option<VarId>> {
        let Some(constant) = self.globals.usage.table(variable) else { return Ok(None) };
        if !matches!(self.types.get(ty)?, Type::Array { .. }) || self.defined(constant)?.ty != ty {
            return Ok(None);
        }
        if let Some(&known) = self.globals.tables.get(&constant) {
            return Ok(Some(known));
        }
        let Some(initializer) = self.value(constant)?.scalars(self.b.function()) else { return Ok(None) };
        let name = self.name(variable).unwrap_or_else(|| "table".into());
        let table = Variable { initializer, ..Variable::new(name, self.plain_type(ty)?, Mode::Constant) };
        let table = self.b.shader.variables.push(table);
        self.globals.tables.insert(constant, table);
        Ok(Some(table))
    }

    /// Declares what the entry point has, whether or not it is used.
    pub(super) fn interface(&mut self) -> Result<()> {
        let listed: FxHashSet<Id> = self.entry.interface.iter().copied().collect();
        let is_alone = self.module.entry_points.len() == 1;
        for (place, global) in self.globals.all.clone().into_iter().enumerate() {
            let is_own = match global.class {
                StorageClass::Input | StorageClass::Output => listed.contains(&global.id),
                StorageClass::Private | StorageClass::Workgroup => false,
                class if payload_mode(class).is_some() => listed.contains(&global.id),
                _ => is_alone || listed.contains(&global.id),
            };
            if !is_own {
                continue;
            }
            match self.builtin_block(global.ty)? {
                // Compilers declare all of `gl_PerVertex`. A member that is not used counts only if it is captured.
                Some((block, members)) => {
                    for member in 0..members {
                        if self.module.has(Target::member(block, member), Decoration::Offset) {
                            self.declared_variable(place, Some(member))?;
                        }
                    }
                }
                None => _ = self.declared_variable(place, None)?,
            }
        }
        Ok(())
    }

    /// Runs the initialisers of private variables, outputs and workgroup memory.
    pub(super) fn initializers(&mut self) -> Result<()> {
        let mut has_cleared_shared = false;
        for global in self.globals.all.clone() {
            let Some(initializer) = global.initializer else { continue };
            let instruction = self.module.instruction(global.instruction);
            self.at(instruction);
            let pointer = self.pointer(global.id)?;
            let initialized = match global.class {
                StorageClass::Output if !self.entry.interface.contains(&global.id) => Ok(()),
                StorageClass::Private | StorageClass::Output => self.initialize(&pointer, initializer),
                StorageClass::Workgroup if self.entry.stage.has_workgroups() => {
                    has_cleared_shared = true;
                    self.deref(&pointer).map(|deref| clear_shared(&mut self.b, deref))
                }
                _ => Ok(()),
            };
            initialized.map_err(|fault| instruction.blame(fault))?;
        }
        if has_cleared_shared {
            self.emit_barrier(Some(ir::Scope::Workgroup), ir::Scope::Workgroup, ir::Storage::SHARED);
        }
        Ok(())
    }

    fn initialize(&mut self, pointer: &Pointer, initializer: Id) -> Result<()> {
        if self.globals.null_initializers.contains(&initializer) {
            let deref = self.deref(pointer)?;
            clear(&mut self.b, deref);
            return Ok(());
        }
        let value = self.value(initializer)?;
        self.write(pointer, &value)
    }

    /// The struct and its number of members, if `ty` is `gl_PerVertex` or an array of that.
    fn builtin_block(&self, ty: Id) -> Result<Option<(Id, usize)>> {
        let block = self.types.without_arrays(ty)?;
        Ok(match self.types.get(block)? {
            Type::Struct(members) if self.module.has(Target::member(block, 0), Decoration::BuiltIn) => {
                Some((block, members.len()))
            }
            _ => None,
        })
    }

    /// The IR's variable for a global, or for one member of a block of built-ins.
    pub(super) fn declared_variable(&mut self, place: usize, member: Option<usize>) -> Result<VarId> {
        if let Some(&known) = self.globals.declared.get(&(place, member)) {
            return Ok(known);
        }
        let global = self.globals.all[place];
        let instruction = self.module.instruction(global.instruction);
        let variable = self.variable(global, member).map_err(|fault| instruction.blame(fault))?;
        // HLSL lets a shader take one built-in as two parameters.
        let is_same = |(_, other): &(VarId, &Variable)| {
            let builtin = variable.decorations.builtin;
            builtin.is_some()
                && (other.decorations.builtin, other.mode, other.ty) == (builtin, variable.mode, variable.ty)
        };
        let known = self.b.shader.variables.iter().find(is_same).map(|(id, _)| id);
        let id = known.unwrap_or_else(|| {
            self.b.shader.variables.push(Variable { span: self.lines.span(instruction), ..variable })
        });
        self.globals.declared.insert((place, member), id);
        Ok(id)
    }

    fn variable(&mut self, global: Global, member: Option<usize>) -> Result<Variable> {
        match global.class {
            StorageClass::Input => self.varying(global, member, Mode::In),
            StorageClass::Output => self.varying(global, member, Mode::Out),
            _ if member.is_some() => Err(Fault::new("a built-in must be an input or an output")),
            StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant => self.buffer(global),
            StorageClass::UniformConstant | StorageClass::AtomicCounter => self.uniform(global),
            StorageClass::Private | StorageClass::Workgroup => {
                let mut mode = Mode::Temp;
                if global.class == StorageClass::Workgroup {
                    self.require_workgroups()?;
                    mode = Mode::Shared;
                }
                let ty = self.plain_type(global.ty)?;
                self.check_contents(ty, mode)?;
                Ok(Variable::new(self.name(global.id).unwrap_or_else(|| "global".into()), ty, mode))
            }
            StorageClass::ShaderRecordBufferKHR => {
                self.require_stage(builtins::RAY_TRACING)?;
                self.buffer(global)
            }
            class if let Some((mode, stages)) = payload_mode(class) => {
                self.require_stage(stages)?;
                self.payload(global, mode)
            }
            other => Err(Fault::not_offered(format_args!("the storage class `{other:?}`"))),
        }
    }

    /// For a variable that is no resource.
    fn check_contents(&self, ty: TypeId, mode: Mode) -> Result<()> {
        let types = &self.b.shader.types;
        let is_resource = |ty: ir::Type| ty.is_opaque() && ty != ir::Type::RayQuery;
        ensure(!types.contains(ty, is_resource), "this variable cannot hold images or samplers")?;
        ensure(mode == Mode::Temp || types.object_count(ty) == 0, "only a local can hold this type")
    }

    /// What one shader hands to another that it invokes.
    fn payload(&mut self, global: Global, mode: Mode) -> Result<Variable> {
        let ty = self.plain_type(global.ty)?;
        self.check_contents(ty, mode)?;
        let name = self.name(global.id).unwrap_or_else(|| "payload".into());
        let mut variable = Variable::new(self.globals.unique_name(name), ty, mode);
        // SPIR-V points at the variable that it sends, where GLSL names it by a location that no other has.
        if !matches!(mode, Mode::TaskPayload | Mode::HitAttribute) {
            let others = self.b.shader.variables.values().filter(|other| other.decorations.explicit_location);
            variable.decorations.location = Some(others.count() as u32);
            variable.decorations.explicit_location = true;
        }
        Ok(variable)
    }

    /// `element`, in the arrays that `ty` has around its innermost type.
    fn in_arrays(&mut self, ty: Id, element: TypeId) -> Result<TypeId> {
        let Type::Array { element: inner, length } = *self.types.get(ty)? else { return Ok(element) };
        let inner = self.in_arrays(inner, element)?;
        Ok(self.b.shader.types.array(inner, length))
    }

    fn resource_decorations(&self, id: Id) -> Decorations {
        let number = |decoration| self.module.number(id, decoration);
        Decorations {
            set: number(Decoration::DescriptorSet).filter(|_| !self.settings.is_for_opengl),
            binding: number(Decoration::Binding),
            input_attachment_index: number(Decoration::InputAttachmentIndex),
            location: number(Decoration::Location),
            explicit_location: number(Decoration::Location).is_some(),
            access: self.access(id.into()),
            ..Decorations::default()
        }
    }

    /// A name for a resource that has none, which is the same in every stage.
    fn name_by_place(&self, kind: &str, decorations: &Decorations) -> String {
        match (decorations.location, decorations.set, decorations.binding) {
            (Some(location), ..) => format!("{kind}_at_{location}"),
            (_, Some(set), Some(binding)) => format!("{kind}_{set}_{binding}"),
            (_, None, Some(binding)) => format!("{kind}_{binding}"),
            _ => kind.into(),
        }
    }

    fn buffer(&mut self, global: Global) -> Result<Variable> {
        let block = self.types.without_arrays(global.ty)?;
        ensure(matches!(self.types.get(block)?, Type::Struct(_)), "a buffer must hold a struct")?;
        let (mode, kind) = match global.class {
            StorageClass::PushConstant => (Mode::PushConstant, "PushConstants"),
            StorageClass::ShaderRecordBufferKHR => (Mode::ShaderRecord, "Record"),
            StorageClass::Uniform if !self.module.has(block, Decoration::BufferBlock) => (Mode::Ubo, "Uniforms"),
            _ => (Mode::Ssbo, "Buffer"),
        };
        ensure(matches!(mode, Mode::Ubo | Mode::Ssbo) || block == global.ty, "this block cannot be an array")?;
        let mut decorations =
            Decorations { location: None, explicit_location: false, ..self.resource_decorations(global.id) };

        // An application knows a GLSL block by its type's name. HLSL and Slang name the type after the kind of buffer,
        // so there it is the variable's name that says which this is.
        let mut instance = self.name(global.id);
        let type_name = self.module.name(block).unwrap_or_default();
        let is_generic =
            type_name.contains('.') || type_name.contains("StructuredBuffer") || type_name.ends_with("_std140");
        let name = match self.name(block) {
            Some(name) if !is_generic || instance.is_none() => name,
            _ => instance.take().unwrap_or_else(|| self.name_by_place(kind, &decorations)),
        };
        let name = self.globals.unique_name(name);
        let is_anonymous = self.module.name(global.id) == Some("") && block == global.ty;
        let instance = match instance.filter(|instance| *instance != name) {
            Some(instance) => instance,
            None if is_anonymous => String::new(),
            None => format!("{}_data", name.trim_end_matches('_')),
        };

        let element = self.block_type(block, name, mode == Mode::Ubo)?;
        let members = self.b.shader.types.fields(element).iter().map(|field| field.decorations.access);
        decorations.access |= members.reduce(|common, access| common & access).unwrap_or_default();
        if mode != Mode::Ssbo {
            decorations.access = Access::empty();
        }
        Ok(Variable { decorations, ..Variable::new(instance, self.in_arrays(global.ty, element)?, mode) })
    }

    /// An image, a sampler, an atomic counter, or one of OpenGL's uniforms outside a block.
    fn uniform(&mut self, global: Global) -> Result<Variable> {
        let mut decorations = self.resource_decorations(global.id);
        let innermost = self.types.without_arrays(global.ty)?;
        let (kind, element) = match *self.types.get(innermost)? {
            _ if global.class == StorageClass::AtomicCounter => {
                ensure(self.types.shape(innermost)? == ir::Shape::WORD, WRONG_TYPE)?;
                let offset = self.module.number(global.id, Decoration::Offset).unwrap_or(0);
                ensure(offset < 1 << 16 && offset.is_multiple_of(4), "a counter has no valid `Offset`")?;
                decorations.offset = Some(offset);
                decorations.binding.get_or_insert(0);
                (format!("counter_{offset}"), self.b.shader.types.intern(ir::Type::AtomicCounter))
            }
            Type::Image { format, .. } => {
                decorations.format = format;
                ("image".into(), self.simple_type(innermost)?)
            }
            Type::Sampler => ("sampler".into(), self.simple_type(innermost)?),
            Type::Scene => ("scene".into(), self.simple_type(innermost)?),
            _ => ("uniform".into(), self.plain_type(innermost)?),
        };
        ensure(self.b.shader.types.object_count(element) == 0, "only a local can hold this type")?;
        decorations.precision = self.precision(global.id.into());
        let ty = self.in_arrays(global.ty, element)?;
        let name = self.name(global.id).unwrap_or_else(|| self.name_by_place(&kind, &decorations));
        let mut variable = Variable { decorations, ..Variable::new(self.globals.unique_name(name), ty, Mode::Uniform) };
        if let Some(initializer) = global.initializer.filter(|id| !self.globals.null_initializers.contains(id)) {
            let value = self.value(initializer)?;
            self.check_value(global.ty, &value)?;
            variable.initializer = value.scalars(self.b.function()).unwrap_or_default();
        }
        Ok(variable)
    }

    fn precision(&self, target: Target) -> Option<Precision> {
        self.module.has(target, Decoration::RelaxedPrecision).then_some(Precision::Mediump)
    }

    /// What an input, an output or a member of one says, over what it inherits from `outer`.
    fn varying_decorations(&self, target: Target, outer: &Decorations) -> Result<Decorations> {
        let has = |decoration| self.module.has(target, decoration);
        let number = |decoration, limit: u32| match self.module.number(target, decoration) {
            Some(number) if number >= limit => Err(Fault::new(format!("`{decoration:?}` cannot be {number}"))),
            number => Ok(number),
        };
        let captures = self.b.shader.info.has_xfb_qualifiers;
        let xfb = |decoration| number(decoration, 1 << 16).map(|number| number.filter(|_| captures));
        let interpolation = if has(Decoration::Flat) {
            Some(Interpolation::Flat)
        } else {
            has(Decoration::NoPerspective).then_some(Interpolation::NoPerspective)
        };
        Ok(Decorations {
            location: number(Decoration::Location, 1 << 16)?,
            explicit_location: has(Decoration::Location),
            component: number(Decoration::Component, 4)?,
            index: number(Decoration::Index, 2)?,
            interpolation: interpolation.or(outer.interpolation),
            centroid: outer.centroid || has(Decoration::Centroid),
            sample: outer.sample || has(Decoration::Sample),
            patch: outer.patch || has(Decoration::Patch),
            invariant: outer.invariant || has(Decoration::Invariant),
            precision: self.precision(target),
            stream: number(Decoration::Stream, 4)?.or(outer.stream),
            xfb_buffer: xfb(Decoration::XfbBuffer)?.or(outer.xfb_buffer),
            explicit_xfb_buffer: captures && has(Decoration::XfbBuffer),
            xfb_offset: xfb(Decoration::Offset)?,
            explicit_xfb_offset: captures && has(Decoration::Offset),
            xfb_stride: xfb(Decoration::XfbStride)?.or(outer.xfb_stride),
            explicit_xfb_stride: outer.explicit_xfb_stride || (captures && has(Decoration::XfbStride)),
            ..Decorations::default()
        })
    }

    /// Whether the inputs or outputs of this stage come in arrays over the vertices of a primitive, or over a mesh.
    fn has_vertex_arrays(&self, mode: Mode) -> bool {
        matches!(
            (self.entry.stage, mode),
            (Stage::TessControl, _) | (Stage::TessEval | Stage::Geometry, Mode::In) | (Stage::Mesh, Mode::Out)
        )
    }

    fn varying(&mut self, global: Global, member: Option<usize>, mode: Mode) -> Result<Variable> {
        let mut decorations = self.varying_decorations(global.id.into(), &Decorations::default())?;
        let innermost = self.types.without_arrays(global.ty)?;
        let mut target = global.id.into();
        if let Some(member) = member {
            target = Target::member(innermost, member);
            decorations = self.varying_decorations(target, &decorations)?;
        }
        if let Some(builtin) = self.module.number(target, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            return self.builtin(global, member, builtin, Variable { decorations, mode, ..Variable::default() });
        }
        let stage = self.entry.stage;
        let has_varyings =
            !(stage.has_workgroups() || stage.is_ray_tracing()) || (stage, mode) == (Stage::Mesh, Mode::Out);
        ensure(member.is_none() && has_varyings, "this must be a built-in")?;

        let element = match self.types.get(innermost)?.clone() {
            Type::Struct(members)
                if self.module.has(innermost, Decoration::Block)
                    || !decorations.explicit_location
                    || self.has_qualified_member(innermost, members.len()) =>
            {
                self.varying_block(innermost, &members, mode, &mut decorations)?
            }
            _ => {
                ensure(decorations.explicit_location, "an input or output has no `Location`")?;
                self.plain_type(innermost)?
            }
        };
        let ty = self.in_arrays(global.ty, element)?;
        let types = &self.b.shader.types;
        let is_no_number = |ty: ir::Type| ty.scalar().is_none_or(|scalar| scalar == ir::Scalar::Bool);
        ensure(!types.contains(ty, is_no_number), "an input or output must be made of numbers")?;
        ensure(types.location_count(ty) < 1 << 16, "an input or output is too large")?;
        // Compilers put these on the variable, or on every member.
        let has = |decoration| {
            self.module.has(global.id, decoration) || self.module.has(Target::member(innermost, 0), decoration)
        };
        let is_fragment_input = (stage, mode) == (Stage::Fragment, Mode::In);
        decorations.patch &= stage != Stage::Mesh;
        decorations.per_primitive = (is_fragment_input || stage == Stage::Mesh) && has(Decoration::PerPrimitiveEXT);
        decorations.per_vertex = (self.has_vertex_arrays(mode) && !decorations.patch)
            || (is_fragment_input && has(Decoration::PerVertexKHR));
        ensure(!decorations.per_vertex || innermost != global.ty, "this must be an array over the vertices")?;

        let side = if mode == Mode::In { "input" } else { "output" };
        let name = match (self.name(global.id), decorations.component) {
            (Some(name), _) => name,
            (None, Some(component @ 1..)) => format!("{}_{component}", self.name_by_place(side, &decorations)),
            (None, _) => self.name_by_place(side, &decorations),
        };
        Ok(Variable { decorations, ..Variable::new(self.globals.unique_name(name), ty, mode) })
    }

    /// In the IR only the members of a block can be interpolated in ways of their own.
    fn has_qualified_member(&self, ty: Id, members: usize) -> bool {
        let qualifiers = [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];
        (0..members).any(|member| qualifiers.iter().any(|&each| self.module.has(Target::member(ty, member), each)))
    }

    fn varying_block(&mut self, ty: Id, members: &[Id], mode: Mode, outer: &mut Decorations) -> Result<TypeId> {
        let is_open_end = matches!((self.entry.stage, mode), (Stage::Vertex, Mode::In) | (Stage::Fragment, Mode::Out));
        ensure(!is_open_end && !members.is_empty(), "this input or output cannot be a block")?;
        let mut fields = Vec::new();
        for (member, name) in self.member_names(ty, members.len()).into_iter().enumerate() {
            let decorations = self.varying_decorations(Target::member(ty, member), outer)?;
            ensure(outer.explicit_location || decorations.explicit_location, "an input or output has no `Location`")?;
            fields.push(Field { name, ty: self.plain_type(members[member])?, decorations });
        }
        // Compilers put these on the members or on the variable, and the linker looks at the variable.
        let first = &fields[0].decorations;
        outer.patch |= first.patch;
        outer.stream = outer.stream.or(first.stream);
        outer.xfb_buffer = outer.xfb_buffer.or(fields.iter().find_map(|field| field.decorations.xfb_buffer));
        let name = self.name(ty).unwrap_or_else(|| if mode == Mode::In { "Inputs".into() } else { "Outputs".into() });
        // Members go by their block's name. An input block and an output block may have the same one.
        let shader = &self.b.shader;
        let same_side = shader.variables.values().filter(|variable| variable.mode == mode);
        let blocks = same_side.filter_map(|variable| shader.types.block(variable.ty));
        let name = names::unique(name, &mut blocks.map(|block| block.name.clone()).collect());
        Ok(self.b.shader.types.add_struct(StructType { name, fields, is_block: true, packing: None }))
    }

    /// Gives `variable` the name and type of a built-in.
    fn builtin(
        &mut self,
        global: Global,
        member: Option<usize>,
        builtin: BuiltIn,
        variable: Variable,
    ) -> Result<Variable> {
        let Variable { mode, mut decorations, .. } = variable;
        let row = builtins::row(builtin, self.entry.stage, mode, self.settings.is_for_opengl)?;
        decorations.builtin = Some(row.builtin);
        decorations.location = None;
        decorations.explicit_location = false;
        decorations.component = None;
        decorations.patch = matches!(row.builtin, Builtin::TessLevelOuter | Builtin::TessLevelInner);
        let is_of_mesh = (self.entry.stage, mode) == (Stage::Mesh, Mode::Out);
        decorations.per_primitive = is_of_mesh && !row.is_of_a_vertex();
        decorations.per_vertex = is_of_mesh || (self.has_vertex_arrays(mode) && row.is_of_a_vertex());
        let is_flat = matches!(row.builtin, Builtin::PrimitiveId | Builtin::Layer | Builtin::ViewportIndex);
        decorations.interpolation = (is_flat && self.entry.stage == Stage::Fragment).then_some(Interpolation::Flat);

        let (mut declared, vertices) = match *self.types.get(global.ty)? {
            Type::Array { element, length } if decorations.per_vertex => (element, Some(length)),
            _ if decorations.per_vertex => return Err(Fault::new("this must be an array over the vertices")),
            _ => (global.ty, None),
        };
        if let Some(member) = member {
            let Type::Struct(members) = self.types.get(declared)? else { return Err(Fault::new(WRONG_TYPE)) };
            declared = members[member];
        }
        let declared = self.plain_type(declared)?;
        let types = &mut self.b.shader.types;
        let mut ty = row.ty(declared, types)?;
        if let Some(length) = vertices {
            let most = if is_of_mesh { 256 } else { 32 };
            ensure((1..=most).contains(&length), "this array has too many vertices or primitives")?;
            ty = types.array(ty, length);
        }
        Ok(Variable { decorations, ..Variable::new(row.name, ty, mode) })
    }
}
