//! The walk that most passes are made of.
//!
//! There are no use lists. A replaced value is recorded, and since definitions precede uses, every use is put right
//! when the walk reaches it.

use smallvec::SmallVec;

use super::{Builder, Deref, Flags, Function, Handle, Imm, Inst, Op, RegionId, Shader, SideTable, Value, short_copy};

/// What becomes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Remove,
    Replace(Value),
}

impl From<Option<Value>> for Action {
    fn from(replacement: Option<Value>) -> Self {
        replacement.map_or(Self::Keep, Self::Replace)
    }
}

/// The replacement of each value that a walk has replaced.
///
/// An entry is the old handle XOR the new one. A table of zeros then replaces nothing, and a look-up needs no branch.
#[derive(Default)]
pub struct Forwarding(SideTable<Value, u32>);

impl Forwarding {
    pub fn new(function: &Function) -> Self {
        Self(SideTable::with_len(function.insts.len()))
    }

    /// `new` must be a value that the walk has already passed, or made.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.0[old] = (old.index() ^ new.index()) as u32;
    }

    pub fn forget(&mut self, old: Value) {
        self.0[old] = 0;
    }

    pub fn resolve(&self, value: Value) -> Value {
        Value::new(value.index() ^ self.0[value] as usize)
    }

    #[inline]
    pub fn resolve_args(&self, function: &mut Function, value: Value) {
        function.map_args(value, |arg| self.resolve(arg));
    }
}

/// Offers every instruction to `visit` in program order, with a builder that inserts before it and inherits its
/// origin and floating-point flags. What `visit` builds is not offered, nor is anything once the function is
/// [overgrown](Function::is_overgrown). Tells whether anything was replaced.
pub fn rewrite(shader: &mut Shader, visit: impl FnMut(&mut Builder, Value) -> Action) -> bool {
    rewrite_where(shader, |_| true, visit)
}

/// As [`rewrite`], but quicker for a pass that looks at few instructions. It offers those that are `wanted`, and each
/// `if` and `loop`.
pub fn rewrite_where(
    shader: &mut Shader,
    wanted: impl Fn(&Inst) -> bool,
    mut visit: impl FnMut(&mut Builder, Value) -> Action,
) -> bool {
    let is_skipped = |inst: &Inst| !wanted(inst) && !matches!(inst.op, Op::r#if | Op::r#loop);
    let pass_over = |b: &mut Builder, forwarding: &Forwarding, values: &[Value]| {
        let function = &mut b.shader.function;
        let has_replacements = !forwarding.0.is_empty();
        for (index, &value) in values.iter().enumerate() {
            let stays = is_skipped(&function[value]);
            if has_replacements {
                forwarding.resolve_args(function, value);
            }
            if !stays {
                return index;
            }
            b.insts.push(value);
        }
        values.len()
    };
    Rewriter::run(shader, &pass_over, &mut visit)
}

/// Gives each deref the mode of its variable, after a pass has changed that.
pub fn fixup_deref_modes(shader: &mut Shader) {
    rewrite(shader, |b, value| {
        if let Imm::Deref(link) = b.function()[value].imm
            && let Some(root) = b.shader.root_variable(value)
        {
            b.shader.function[value].imm = Imm::Deref(Deref { mode: b.shader.variables[root].mode, ..link });
        }
        Action::Keep
    });
}

/// Keeps the next instructions that are not to be offered, and tells how many. It puts right their operands, and those of
/// the one after them. This loop alone is compiled anew for each pass.
type PassOver<'a> = &'a dyn Fn(&mut Builder, &Forwarding, &[Value]) -> usize;

struct Rewriter<'a> {
    /// The table is allocated at the first replacement, so a pass that finds nothing to do is cheap.
    forwarding: Forwarding,
    pass_over: PassOver<'a>,
    visit: &'a mut dyn FnMut(&mut Builder, Value) -> Action,
    progress: bool,
}

impl<'a> Rewriter<'a> {
    fn run(
        shader: &mut Shader,
        pass_over: PassOver<'a>,
        visit: &'a mut dyn FnMut(&mut Builder, Value) -> Action,
    ) -> bool {
        let mut rewriter = Rewriter { forwarding: Forwarding::default(), pass_over, visit, progress: false };
        let mut builder = Builder::new(shader);
        let body = builder.take_instructions();
        rewriter.instructions(&mut builder, &body);
        rewriter.progress
    }

    fn instructions(&mut self, b: &mut Builder, mut values: &[Value]) {
        loop {
            let skipped = (self.pass_over)(b, &self.forwarding, values);
            let Some((&value, rest)) = values[skipped..].split_first() else { return };
            self.offer(b, value);
            values = rest;
        }
    }

    #[inline]
    fn offer(&mut self, b: &mut Builder, value: Value) {
        b.inherit(value);
        let action = if b.function().is_overgrown() { Action::Keep } else { (self.visit)(b, value) };
        match action {
            Action::Keep => {
                for side in 0..b.function().inner_regions(value).len() {
                    let region = b.function().inner_regions(value)[side];
                    b.rebuild(region, |b, values| self.instructions(b, values));
                }
                b.keep(value);
            }
            Action::Remove => self.progress = true,
            Action::Replace(new) => {
                if self.forwarding.0.is_empty() {
                    self.forwarding = Forwarding::new(b.function());
                }
                self.forwarding.replace(value, new);
                self.progress = true;
            }
        }
    }
}

/// What a pass seldom outgrows, when it rebuilds a region of this length.
fn room_for(length: usize) -> usize {
    length + length / 2 + 32
}

/// For walks, this one and those that passes write for themselves.
impl Builder<'_> {
    /// Makes new instructions stand in for `value`: from the same source, and as exact.
    pub fn inherit(&mut self, value: Value) {
        let inst = &self.shader.function[value];
        self.origin = inst.origin;
        self.flags = inst.flags & Flags::INHERITED;
    }

    /// Appends an instruction that the walk has met in a region, and so before any jump.
    #[inline]
    pub fn keep(&mut self, value: Value) {
        self.insts.push(value);
    }

    /// Empties the region being built, and gives what it held.
    pub fn take_instructions(&mut self) -> Vec<Value> {
        let room = Vec::with_capacity(room_for(self.insts.len()));
        std::mem::replace(&mut self.insts, room)
    }

    /// Puts what `build` makes at the start of the region being built.
    pub fn prepend(&mut self, build: impl FnOnce(&mut Self)) {
        let rest = self.take_instructions();
        build(self);
        self.insts.extend(rest);
    }

    /// Runs `build`, and takes what it made back out of the region.
    pub fn build_detached<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (T, SmallVec<[Value; 8]>) {
        let start = self.mark();
        let built = build(self);
        (built, self.take_since(start))
    }

    /// The end of the region being built, for [`Self::take_since`].
    pub fn mark(&self) -> usize {
        self.insts.len()
    }

    pub fn take_since(&mut self, mark: usize) -> SmallVec<[Value; 8]> {
        let taken = short_copy(&self.insts[mark..]);
        self.insts.truncate(mark);
        taken
    }

    /// Builds a value, and offers each new instruction to `visit` in turn, which may replace it.
    pub fn then_rewrite(
        &mut self,
        build: impl FnOnce(&mut Self) -> Value,
        mut visit: impl FnMut(&mut Self, Value) -> Option<Value>,
    ) -> Value {
        let (result, built) = self.build_detached(build);
        let mut replaced = SmallVec::<[(Value, Value); 8]>::new();
        let resolve = |replaced: &[(Value, Value)], value| {
            replaced.iter().find(|&&(old, _)| old == value).map_or(value, |&(_, new)| new)
        };
        for step in built {
            for arg in self.shader.function.args_mut(step).iter_mut() {
                *arg = resolve(&replaced, *arg);
            }
            match visit(self, step) {
                Some(new) => replaced.push((step, new)),
                None => self.append(step),
            }
        }
        resolve(&replaced, result)
    }

    /// Refills a nested region with what `build` makes of its instructions.
    pub fn rebuild<T>(&mut self, region: RegionId, build: impl FnOnce(&mut Self, &[Value]) -> T) -> T {
        let mut values = std::mem::take(&mut self.shader.function.regions[region]);
        let outer = std::mem::replace(&mut self.insts, self.spare.pop().unwrap_or_default());
        self.insts.reserve(room_for(values.len()));
        let built = build(self, &values);
        // Copy back into the region's own allocation, so that the regions stay in program order in memory.
        let mut new = std::mem::replace(&mut self.insts, outer);
        values.clear();
        values.append(&mut new);
        self.spare.push(new);
        self.shader.function.regions[region] = values;
        built
    }
}
