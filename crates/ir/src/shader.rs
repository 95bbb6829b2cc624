//! One stage of a program, and the questions that need both its instructions and its variables to answer.

use super::*;
use options::Options;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shader {
    pub name: String,
    /// What an application has called it, for a debugger.
    pub label: Option<String>,
    pub stage: Stage,
    pub info: ShaderInfo,
    pub options: Options,
    /// The floating-point liberties that no pass takes, since they are for the compiler that reads our output.
    pub forbidden_liberties: Flags,
    pub types: Types,
    pub variables: Arena<VarId, Variable>,
    pub subroutines: Vec<Subroutine>,
    /// The format strings that `printf` instructions refer to.
    pub strings: Vec<String>,
    /// `main`, with every call inlined.
    pub function: Function,
    pub debug_info: DebugInfo,
    /// While a pass is traced: the rules that it has applied.
    #[serde(skip)]
    pub journal: Option<Vec<&'static str>>,
}

impl Shader {
    pub fn new(name: impl Into<String>, stage: Stage, types: Types) -> Self {
        Self {
            name: name.into(),
            stage,
            info: ShaderInfo::default(),
            options: Options::default(),
            forbidden_liberties: Flags::empty(),
            types,
            variables: Arena::default(),
            subroutines: Vec::new(),
            strings: Vec::new(),
            function: Function::default(),
            debug_info: DebugInfo::default(),
            label: None,
            journal: None,
        }
    }

    /// Whether the invocations form quads, and so have derivatives.
    pub fn has_quads(&self) -> bool {
        self.stage == Stage::Fragment || self.info.derivative_group.is_some()
    }

    /// The invocation at an index in the order of lanes, as its local id.
    pub fn local_id_of_lane(&self, index: u32) -> [u32; 3] {
        let [width, height, _] = self.info.local_size();
        let z = index / (width * height);
        if self.info.derivative_group != Some(DerivativeGroup::Quads) {
            return [index % width, index / width % height, z];
        }
        let quad = index % (width * height) / 4;
        [quad % (width / 2) * 2 + index % 2, quad / (width / 2) * 2 + index / 2 % 2, z]
    }

    /// Where the shader first declares or uses a bindless texture or image.
    pub fn first_handle(&self) -> Option<source::Span> {
        let declared = self.variables.values().find(|variable| self.types.contains_handle(variable.ty));
        let is_cast = |value: Value| {
            self.function[value].op == Op::deref_cast && matches!(self.types[self.pointee(value).ty], Type::Image(_))
        };
        let used = || {
            self.function
                .find_map(|value| is_cast(value).then(|| self.function.origins[self.function[value].origin].span))
        };
        declared.map(|variable| variable.span).or_else(used)
    }

    pub fn task_payload(&self) -> Option<VarId> {
        self.variables.iter().find(|(_, variable)| variable.mode == Mode::TaskPayload).map(|(id, _)| id)
    }

    /// What a `deref_*` instruction points at.
    pub fn pointee(&self, deref: Value) -> Deref {
        match self.function[deref].imm {
            Imm::Deref(pointee) => pointee,
            _ => unreachable!("the validator lets only derefs stand here"),
        }
    }

    /// The member that a `deref_struct` picks.
    pub fn member(&self, link: Value) -> &Field {
        let parent = self.function.args(link)[0];
        &self.types.fields(self.pointee(parent).ty)[self.pointee(link).index as usize]
    }

    /// The vector and the index, if a deref points at one component of a vector.
    pub fn component_of(&self, deref: Value) -> Option<(Value, Value)> {
        let &[vector, index] = self.function.args(deref) else { return None };
        self.types.shape(self.pointee(vector).ty).map(|_| (vector, index))
    }

    /// Whether every index in a deref chain is a constant.
    pub fn has_constant_indices(&self, deref: Value) -> bool {
        self.place(deref, |_, _| 0).steps.is_empty()
    }

    /// Whether a link of a deref chain picks from an array of blocks or of opaque values, which have descriptors.
    pub fn picks_resource(&self, link: Value) -> bool {
        let types = &self.types;
        let Deref { ty, mode, .. } = self.pointee(link);
        self.function[link].op == Op::deref_array
            && matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo)
            && types[types.without_arrays(ty)] != Type::AtomicCounter
            && (types.contains_opaque(ty) || types.block_rules(ty).is_some())
    }

    /// The variable at the start of a deref chain; a chain from a buffer reference has none.
    pub fn root_variable(&self, mut deref: Value) -> Option<VarId> {
        loop {
            match self.function[deref].op {
                Op::deref_var => return Some(self.pointee(deref).variable()),
                Op::deref_array | Op::deref_struct => deref = self.function.args(deref)[0],
                _ => return None,
            }
        }
    }

    /// The links of a deref chain, from its root to `deref`.
    pub fn deref_path(&self, mut deref: Value) -> SmallVec<[Value; 8]> {
        let mut path = smallvec![deref];
        while matches!(self.function[deref].op, Op::deref_array | Op::deref_struct) {
            deref = self.function.args(deref)[0];
            path.push(deref);
        }
        path.reverse();
        path
    }

    /// Where a deref chain leads within its variable, if everything inside takes the room that `measure` gives it.
    pub fn place(&self, deref: Value, measure: Measure) -> Place {
        let Deref { ty, index, .. } = self.pointee(deref);
        let op = self.function[deref].op;
        let args = self.function.args(deref);
        if !matches!(op, Op::deref_array | Op::deref_struct) {
            return Place::default();
        }
        let mut place = self.place(args[0], measure);
        let parent = self.pointee(args[0]).ty;
        if let Some((_, length)) = self.types.elements(parent) {
            let stride = self.types.measured(ty, measure);
            match self.function.scalar_constant(args[1]) {
                Some(index) if index < length.into() => place.offset += index as u32 * stride,
                Some(_) => place.is_out_of_range = true,
                None => place.steps.push(Step { index: args[1], stride, length }),
            }
        } else {
            place.offset += self.types.placed_by(parent, measure).offsets[index as usize];
        }
        place
    }

    /// Whether two runs of an instruction with the same operands may give different results.
    pub fn reads_changing_memory(&self, value: Value) -> bool {
        match self.function[value].op {
            Op::load_deref => {
                let deref = self.function.args(value)[0];
                let pointee = self.pointee(deref);
                let variable = self.root_variable(deref);
                let builtin = variable.and_then(|variable| self.variables[variable].decorations.builtin);
                !pointee.mode.is_read_only()
                    || self.types[pointee.ty] == Type::AtomicCounter
                    || builtin == Some(Builtin::HelperInvocation)
                    || variable.is_some_and(|variable| self.builtin_can_change(&self.variables[variable]))
            }
            op => op.is(Attributes::READS),
        }
    }

    /// Whether a built-in of a ray-tracing stage may have another value once other shaders have run.
    pub fn builtin_can_change(&self, variable: &Variable) -> bool {
        match variable.decorations.builtin {
            // Each hit that is accepted shortens the ray.
            Some(Builtin::RayTmax) => self.stage == Stage::Intersection,
            // The invocation may come back in another subgroup.
            Some(builtin) => builtin.is_of_subgroup() && self.stage.is_ray_tracing() && self.stage != Stage::AnyHit,
            None => false,
        }
    }

    /// Whether a load is `coherent`, or `volatile` as well, by its own flags or by what it reads.
    pub fn load_access(&self, load: Value) -> Access {
        let Inst { op, flags, .. } = self.function[load];
        let deref = self.function.args(load).first().copied().unwrap_or_default();
        let declared = match op {
            Op::load_deref => match self.pointee(deref).mode {
                Mode::Ssbo | Mode::Global => self.memory_place(deref).qualifiers,
                Mode::Shared => Access::COHERENT,
                Mode::TaskPayload if self.stage == Stage::Task => Access::COHERENT,
                Mode::Uniform if self.types[self.pointee(deref).ty] == Type::AtomicCounter => Access::COHERENT,
                _ => return Access::empty(),
            },
            // A handle does not keep the qualifiers of its declaration.
            Op::image_deref_load if self.function[deref].op == Op::deref_cast => Access::COHERENT,
            Op::image_deref_load => {
                self.root_variable(deref).map(|id| self.variables[id].decorations.access).unwrap_or_default()
            }
            _ => Access::empty(),
        };
        if flags.contains(Flags::ATOMIC) || declared.contains(Access::VOLATILE) {
            Access::COHERENT | Access::VOLATILE
        } else if flags.contains(Flags::COHERENT) {
            Access::COHERENT
        } else {
            declared & Access::COHERENT
        }
    }

    /// Whether an instruction can be computed anywhere that its operands are known, or not at all.
    #[inline]
    pub fn is_pure(&self, value: Value) -> bool {
        let inst = &self.function[value];
        let is_pinned = inst.op.is(Attributes::EFFECT | Attributes::CONVERGENT | Attributes::JUMP);
        let may_read = inst.op == Op::load_deref || inst.op.is(Attributes::READS);
        !is_pinned && inst.shape != Shape::NONE && !(may_read && self.reads_changing_memory(value))
    }

    pub fn image_type(&self, deref: Value) -> ImageType {
        match self.types[self.pointee(deref).ty] {
            Type::Image(image) => image,
            _ => unreachable!("the validator lets only images stand here"),
        }
    }
}

/// An offset in a variable: a constant, and a step for each index that is not one.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub offset: u32,
    pub steps: SmallVec<[Step; 2]>,
    /// A constant index is past the end of its array.
    pub is_out_of_range: bool,
}

/// Adds `index * stride` to an offset.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub index: Value,
    pub stride: u32,
    /// Of the array that is indexed.
    pub length: u32,
}

/// A function that subroutine uniforms can select. Its body is inlined wherever it might be called.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subroutine {
    pub name: String,
    /// The `index` qualifier.
    pub index: Option<u32>,
    pub types: Vec<SubroutineTypeId>,
}
