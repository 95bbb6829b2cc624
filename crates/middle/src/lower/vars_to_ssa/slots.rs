//! Chooses the locals that become values, and numbers the vectors in them.

use ir::*;

/// A larger local stays in memory even if its indices are all constant.
const MAX_SCALARS: u32 = 1 << 14;

pub type Slot = usize;

pub struct Slots {
    /// The first slot of each chosen local.
    first: SideTable<VarId, Option<u32>>,
    pub shapes: Vec<Shape>,
}

/// What a load or store of a chosen local reaches.
pub struct Access {
    /// The offset is a slot.
    pub place: Place,
    /// The index, if one component of the vector is accessed.
    pub component: Option<Value>,
}

impl Slots {
    pub fn choose(shader: &Shader, max_indexed_scalars: u32) -> Option<Self> {
        let function = &shader.function;
        let types = &shader.types;
        if shader.variables.values().all(|variable| variable.mode != Mode::Temp) {
            return None;
        }
        // For each local that is used, how many scalars it may have.
        let mut limits = SideTable::<VarId, Option<u32>>::with_len(shader.variables.len());
        function.walk(function.body, &mut |value| match (function[value].op, function[value].imm) {
            (Op::deref_var, Imm::Deref(root)) if root.mode == Mode::Temp => {
                limits[root.variable()].get_or_insert(MAX_SCALARS);
            }
            (Op::deref_array, Imm::Deref(Deref { mode: Mode::Temp, .. })) => {
                let parent = shader.pointee(function.args(value)[0]).ty;
                let index = function.args(value)[1];
                if function[index].op != Op::load_const && types.shape(parent).is_none() {
                    limits[shader.root_variable(value).expect("a local")] = Some(max_indexed_scalars);
                }
            }
            _ => {}
        });
        let mut slots = Self {
            first: SideTable::with_len(shader.variables.len()),
            shapes: Vec::with_capacity(shader.variables.len()),
        };
        for (id, variable) in shader.variables.iter() {
            if limits[id].is_some_and(|limit| types.scalar_count(variable.ty) <= limit)
                && types.object_count(variable.ty) == 0
            {
                slots.first[id] = Some(slots.shapes.len() as u32);
                slots.add(types, variable.ty);
            }
        }
        (!slots.shapes.is_empty()).then_some(slots)
    }

    fn add(&mut self, types: &Types, ty: TypeId) {
        match (types.shape(ty), types.elements(ty)) {
            (Some(shape), _) => self.shapes.push(shape),
            (_, Some((element, length))) => {
                for _ in 0..length.max(1) {
                    self.add(types, element);
                }
            }
            _ => {
                for field in types.fields(ty).iter() {
                    self.add(types, field.ty);
                }
            }
        }
    }

    #[inline]
    pub fn access(&self, shader: &Shader, value: Value) -> Option<Access> {
        match shader.function[value].op {
            Op::load_deref | Op::store_deref => self.reach(shader, value),
            _ => None,
        }
    }

    fn reach(&self, shader: &Shader, value: Value) -> Option<Access> {
        let function = &shader.function;
        let deref = function.args(value)[0];
        if shader.pointee(deref).mode != Mode::Temp {
            return None;
        }
        let first = self.first[shader.root_variable(deref)?]?;
        if function[deref].op == Op::deref_var {
            return Some(Access { place: Place { offset: first, ..Place::default() }, component: None });
        }
        let (vector, component) = match shader.component_of(deref) {
            Some((vector, index)) => (vector, Some(index)),
            None => (deref, None),
        };
        let mut place = shader.place(vector, slot_count);
        place.offset += first;
        Some(Access { place, component })
    }
}

impl Access {
    /// Every slot that the indices can reach, the last index running fastest.
    #[inline]
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let Place { offset, steps, .. } = &self.place;
        let count: u32 = steps.iter().map(|step| step.length).product();
        (0..count).map(move |mut position| {
            let mut slot = *offset;
            for step in steps.iter().rev() {
                slot += position % step.length * step.stride;
                position /= step.length;
            }
            slot as Slot
        })
    }
}

/// A scalar, a vector and each column of a matrix have a slot.
fn slot_count(types: &Types, ty: TypeId) -> u32 {
    types.count(ty, &|ty| match ty {
        Type::Matrix { columns, .. } => columns.into(),
        _ => u32::from(!ty.is_opaque()),
    })
}
