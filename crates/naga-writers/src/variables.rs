//! Variables, which are declared when first used, and the instructions that access them.

use bitflags::bitflags;
use ir::*;
use link::bindings::ResourceBinding;
use naga::{AddressSpace, AtomicFunction, Expression, Statement, StorageAccess};
use rustc_hash::FxHashMap;
use writers::typed::clamp_index;

use super::types::{self, NagaType};
use super::{Expr, Language, Result, Typed, Writer};

/// A variable or a member inside it, over all the elements of the arrays on the way.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Part {
    variable: VarId,
    pub members: Vec<u32>,
}

impl Part {
    pub fn whole(variable: VarId) -> Self {
        Self { variable, members: Vec::new() }
    }

    pub fn of(shader: &Shader, deref: Value) -> Option<Self> {
        let members = shader.deref_path(deref).into_iter().filter(|&link| shader.function[link].op == Op::deref_struct);
        let members = members.map(|link| shader.pointee(link).index).collect();
        Some(Self { variable: shader.root_variable(deref)?, members })
    }
}

bitflags! {
    /// What GLSL leaves to each instruction, and naga wants in the type.
    #[derive(Clone, Copy, Default)]
    pub struct Usage: u8 {
        const ATOMIC = 1;
        const COMPARED = 2;
        const READ = 4;
        const WRITTEN = 8;
    }
}

pub fn usage(shader: &Shader) -> FxHashMap<Part, Usage> {
    let function = &shader.function;
    let mut found = FxHashMap::<_, Usage>::default();
    function.walk(function.body, &mut |value| {
        let usage = match function[value].op {
            Op::deref_atomic | Op::image_deref_atomic => Usage::ATOMIC,
            Op::load_deref if is_atomic_load(shader, value) => Usage::ATOMIC,
            Op::image_deref_load => Usage::READ,
            Op::image_deref_store => Usage::WRITTEN,
            _ if function.tex_source(value, TexSrc::Comparator).is_some() => Usage::COMPARED,
            _ => return,
        };
        let derefs = [Some(function.args(value)[0]), function.tex_source(value, TexSrc::Sampler)];
        for part in derefs.into_iter().flatten().filter_map(|deref| Part::of(shader, deref)) {
            *found.entry(part).or_default() |= usage;
        }
    });
    found
}

/// Nothing writes to a buffer that is bound as read-only, and it can have no atomics.
fn is_atomic_load(shader: &Shader, load: Value) -> bool {
    let variable = shader.root_variable(shader.function.args(load)[0]).map(|id| &shader.variables[id]);
    shader.function[load].flags.contains(Flags::ATOMIC)
        && variable.is_some_and(|variable| match variable.mode {
            Mode::Ssbo => !variable.decorations.access.contains(Access::READONLY),
            mode => mode == Mode::Shared,
        })
}

impl Writer<'_> {
    pub(super) fn usage_of(&self, part: &Part) -> Usage {
        self.usage.get(part).copied().unwrap_or_default()
    }

    pub(super) fn local(&mut self, name: &str, ty: NagaType) -> Expr {
        let local = naga::LocalVariable { name: Some(name.into()), ty, init: None };
        let local = self.main.local_variables.append(local, naga::Span::UNDEFINED);
        self.emit(Expression::LocalVariable(local))
    }

    pub(super) fn global(
        &mut self,
        name: &str,
        ty: NagaType,
        space: AddressSpace,
        binding: Option<ResourceBinding>,
        init: Option<Expr>,
    ) -> Expr {
        let global = naga::GlobalVariable {
            name: Some(name.into()),
            space,
            binding: binding.map(|ResourceBinding { group, binding }| naga::ResourceBinding { group, binding }),
            ty,
            init,
            memory_decorations: naga::MemoryDecorations::empty(),
        };
        let global = self.module.global_variables.append(global, self.naga_span());
        self.emit(Expression::GlobalVariable(global))
    }

    fn variable(&mut self, id: VarId) -> Result<Expr> {
        if let Some(declared) = self.variables[id] {
            return Ok(declared);
        }
        let variable @ Variable { mode, decorations, .. } = &self.shader.variables[id];
        let name = if variable.name.is_empty() { "local" } else { &variable.name };
        let ty = self.ty(variable.ty, &mut Part::whole(id))?;
        let binding =
            decorations.descriptor.map(|binding| ResourceBinding { group: decorations.set.unwrap_or(0), binding });
        let pointer = match mode {
            Mode::Temp => self.local(name, ty),
            Mode::Shared => self.global(name, ty, AddressSpace::WorkGroup, None, None),
            Mode::Constant => {
                let init = self.initializer(id, variable.ty, &mut variable.initializer.iter().copied())?;
                self.global(name, ty, AddressSpace::Private, None, Some(init))
            }
            Mode::Ssbo => {
                let mut access = StorageAccess::LOAD;
                access.set(StorageAccess::STORE, !decorations.access.contains(Access::READONLY));
                let pointer = self.global(name, ty, AddressSpace::Storage { access }, binding, None);
                // WGSL has no such word, and gets atomics instead.
                if decorations.access.contains(Access::COHERENT)
                    && self.language != Language::Wgsl
                    && let Expression::GlobalVariable(global) = self.main.expressions[pointer]
                {
                    self.module.global_variables[global].memory_decorations = naga::MemoryDecorations::COHERENT;
                }
                pointer
            }
            _ => self.global(name, ty, AddressSpace::Uniform, binding, None),
        };
        Ok(*self.variables[id].insert(pointer))
    }

    fn initializer(&mut self, owner: VarId, ty: TypeId, bits: &mut dyn Iterator<Item = u64>) -> Result<Expr> {
        let types = &self.shader.types;
        let expression = if let Type::Vector(scalar, 1) = types[ty] {
            let Some(literal) = types::literal(scalar, bits.next().unwrap_or(0)) else {
                return self.refuse("infinity or NaN in a constant table");
            };
            Expression::Literal(literal)
        } else {
            let components = types.parts(ty).map(|part| self.initializer(owner, part, bits)).collect::<Result<_>>()?;
            Expression::Compose { ty: self.ty(ty, &mut Part::whole(owner))?, components }
        };
        Ok(self.module.global_expressions.append(expression, naga::Span::UNDEFINED))
    }

    /// For an input, this is its value.
    fn pointer(&mut self, deref: Value) -> Result<Expr> {
        let pointee = self.shader.pointee(deref);
        let args = self.function.args(deref);
        let base = match self.function[deref].op {
            Op::deref_var => return self.variable(pointee.variable()),
            _ => self.pointer(args[0])?,
        };
        let Some((_, length)) = self.shader.types.elements(self.shader.pointee(args[0]).ty) else {
            return Ok(self.component(base, pointee.index));
        };
        if self.is_constant(args[1]) {
            // A constant index out of range is undefined in the IR, and an error to naga.
            let index = self.function.scalar_constant(args[1]).unwrap_or(0) as u32;
            return Ok(self.component(base, clamp_index(index, length)));
        }
        let index = self.operand(deref, 1)?;
        Ok(self.emit(Expression::Access { base, index }))
    }

    fn stored(&self, deref: Value) -> Scalar {
        self.shader.types[self.shader.pointee(deref).ty].scalar().unwrap_or(Scalar::U32)
    }

    pub(super) fn load(&mut self, value: Value) -> Result<Typed> {
        let deref = self.function.args(value)[0];
        if is_atomic_load(self.shader, value) {
            self.check_atomic_place(deref)?;
        }
        let pointer = self.pointer(deref)?;
        if self.shader.pointee(deref).mode == Mode::In {
            return Ok(Typed::new(pointer, self.stored(deref)));
        }
        let loaded = self.emit(Expression::Load { pointer });
        let member =
            self.shader.deref_path(deref).into_iter().rfind(|&link| self.function[link].op == Op::deref_struct);
        self.name(loaded, member.map_or("t", |link| &self.shader.member(link).name));
        Ok(Typed::new(loaded, self.stored(deref)))
    }

    pub(super) fn store(&mut self, store: Value, mask: u32) -> Result<()> {
        let &[deref, data] = self.function.args(store) else { unreachable!("a store has two operands") };
        if self.shader.pointee(deref).mode == Mode::Out
            && let Some(output) = self.shader.root_variable(deref)
        {
            let element = self.shader.place(deref, |_, _| 1).offset;
            self.outputs.insert((output, element), data);
            return Ok(());
        }
        let pointer = self.pointer(deref)?;
        let value = self.value(data, self.stored(deref))?;
        let shape = self.function.shape(data);
        if mask == shape.full_mask() {
            self.statement(Statement::Store { pointer, value });
            return Ok(());
        }
        // Other invocations may own the other components.
        for index in (0..shape.components.into()).filter(|index| mask & (1 << index) != 0) {
            let pointer = self.component(pointer, index);
            let value = self.component(value, index);
            self.statement(Statement::Store { pointer, value });
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self, value: Value) -> Result<Typed> {
        let array = self.function.args(value)[0];
        let length = match self.shader.types[self.shader.pointee(array).ty] {
            Type::Array { length: length @ 1.., .. } => self.word(length),
            _ => {
                let pointer = self.pointer(array)?;
                self.emit(Expression::ArrayLength(pointer))
            }
        };
        Ok(Typed::new(length, Scalar::U32))
    }

    /// `None` for a compare-exchange. naga tells the sign of a minimum or maximum from the memory's type.
    pub(super) fn atomic_function(&self, op: AtomicOp, stored: Scalar) -> Result<Option<AtomicFunction>> {
        use AtomicOp::*;
        Ok(Some(match op {
            Fadd if stored.is_float() && self.language == Language::Msl => AtomicFunction::Add,
            _ if matches!(op, Fadd | Fmin | Fmax) || stored.is_float() => return self.refuse("atomics on floats"),
            Imin | Imax if !stored.is_signed() => return self.refuse("signed atomic minimum or maximum on this block"),
            Iadd | Fadd => AtomicFunction::Add,
            Imin | Umin | Fmin => AtomicFunction::Min,
            Imax | Umax | Fmax => AtomicFunction::Max,
            Iand => AtomicFunction::And,
            Ior => AtomicFunction::InclusiveOr,
            Ixor => AtomicFunction::ExclusiveOr,
            Xchg => AtomicFunction::Exchange { compare: None },
            Cmpxchg => return Ok(None),
        }))
    }

    fn check_atomic_place(&self, deref: Value) -> Result<()> {
        if self.shader.component_of(deref).is_some() {
            return self.refuse("atomics on a component of a vector, or in a padded array");
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, atomic: Value, op: AtomicOp) -> Result<Typed> {
        let args = self.function.args(atomic);
        let deref = args[0];
        let stored = self.stored(args[0]);
        self.check_atomic_place(deref)?;
        let pointer = self.pointer(deref)?;
        let value = self.value(args[args.len() - 1], stored)?;
        let Some(fun) = self.atomic_function(op, stored)? else {
            let compare = self.value(args[1], stored)?;
            return self.compare_exchange(pointer, compare, value, stored);
        };
        let ty = self.vector_type(stored, 1)?;
        let result = self.declare(Expression::AtomicResult { ty, comparison: false });
        self.statement(Statement::Atomic { pointer, fun, value, result: Some(result) });
        Ok(Typed::new(result, stored))
    }

    /// naga's may fail for no reason, so it is repeated until it succeeds or finds another value.
    fn compare_exchange(&mut self, pointer: Expr, compare: Expr, value: Expr, stored: Scalar) -> Result<Typed> {
        use naga::BinaryOperator::{LogicalOr, NotEqual};
        let outcome = naga::PredeclaredType::AtomicCompareExchangeWeakResult(self.scalar(stored)?);
        let ty = self.module.generate_predeclared_type(outcome);
        let word = self.vector_type(stored, 1)?;
        let found = self.local("found", word);
        let outer = std::mem::take(&mut self.block);
        let result = self.declare(Expression::AtomicResult { ty, comparison: true });
        let fun = AtomicFunction::Exchange { compare: Some(compare) };
        self.statement(Statement::Atomic { pointer, fun, value, result: Some(result) });
        let old = self.component(result, 0);
        let is_exchanged = self.component(result, 1);
        self.statement(Statement::Store { pointer: found, value: old });
        let differs = self.binary(NotEqual, old, compare);
        let is_done = self.binary(LogicalOr, is_exchanged, differs);
        self.only_if(is_done, vec![Statement::Break]);
        let body = std::mem::replace(&mut self.block, outer);
        self.statement(Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
        Ok(Typed::new(self.emit(Expression::Load { pointer: found }), stored))
    }
}
