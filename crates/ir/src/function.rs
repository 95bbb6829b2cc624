//! Instructions, regions and where they came from.
//!
//! A region is a list of instructions that ends in a jump. `yield` leaves a branch of an `if`, `break` leaves the
//! innermost `loop` and `continue` repeats it. Their operands become the results of the `if`, the results of the
//! loop and the loop's parameters; no value leaves a region any other way, so a definition always precedes its uses.

use std::ops::{Index, IndexMut, Range};

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use source::{Diagnostic, Span};

use super::arena::padded;
use super::{Arena, Attributes, Handle, Imm, Op, SideTable, Tex, TexSrc, VarId, handle, short_copy};

/// How many instructions passes may make, including those that they replace again.
const MAX_CREATED: usize = 1 << 22;
/// How many instructions may be left for a back end.
const MAX_INSTRUCTIONS: usize = 1 << 19;

handle! {
    /// An instruction, and its result.
    #[derive(Serialize, Deserialize)]
    Value
}

impl Value {
    /// Fills the operand slots that an instruction does not use. Every function has it, as a `phi` of no shape that is
    /// in no region, so a walk can look it up like any other value.
    pub const NONE: Self = Self(0);
}

handle! {
    #[derive(Serialize, Deserialize)]
    RegionId
}
handle! {
    #[derive(Serialize, Deserialize)]
    ControlId
}
handle! {
    /// The default stands for code with no place in the source.
    #[derive(Serialize, Deserialize)]
    OriginId
}

/// The width and number of a value's components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub bits: u8,
    pub components: u8,
}

impl Shape {
    /// The shape of an instruction without a result.
    pub const NONE: Self = Self::new(0, 0);
    pub const BOOL: Self = Self::scalar(1);
    pub const WORD: Self = Self::scalar(32);

    pub const fn new(bits: u8, components: u8) -> Self {
        Self { bits, components }
    }

    pub const fn scalar(bits: u8) -> Self {
        Self::new(bits, 1)
    }

    /// The write mask of all components.
    pub const fn full_mask(self) -> u32 {
        (1 << self.components) - 1
    }
}

bitflags! {
    /// The floating-point liberties that an instruction withholds, and hints.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u16 {
        /// All that `precise` asks for.
        const EXACT = 0b1_1111;
/// It may not be fused with another instruction into one that rounds less often.
const NO_CONTRACT = 1;
const NO_REASSOCIATE = 1 << 1;
const KEEP_NAN = 1 << 2;
const KEEP_INFINITY = 1 << 3;
const KEEP_SIGNED_ZERO = 1 << 4;
/// On a `deref_array`: the index may pick another resource in each invocation.
const NON_UNIFORM = 1 << 5;
/// On a `loop`, the `[[unroll]]` attribute; on an `if`, `[[flatten]]`.
const FLATTEN = 1 << 6;
const DONT_FLATTEN = 1 << 7;
        /// It feeds an `invariant` output, so every shader that has it must get the same bits from it.
        const INVARIANT = 1 << 8;
        /// The source allows it `mediump`'s precision.
        const RELAXED_PRECISION = 1 << 9;
        /// On a load: it sees what other invocations store, so a loop may be waiting on it.
        const COHERENT = 1 << 10;
        /// On a load: it is made whole, once, and where it stands.
        const ATOMIC = 1 << 11;
    }
}

impl Flags {
    /// Those that only a load can have.
    pub const MEMORY: Self = Self::COHERENT.union(Self::ATOMIC);
    /// Those that pass from an instruction to the ones that replace it.
    pub(crate) const INHERITED: Self =
        Self::EXACT.union(Self::INVARIANT).union(Self::RELAXED_PRECISION).union(Self::MEMORY);

    /// The flags of one instruction that does the work of two: it has only the freedom that both had.
    pub fn strictest(self, other: Self) -> Self {
        ((self | other) - Self::RELAXED_PRECISION) | (self & other)
    }
}

/// The `arg_count` of an instruction whose operands are in the function's pool.
const POOLED: u8 = u8::MAX;

/// An instruction. Its operands are read through [`Function::args`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    pub shape: Shape,
    pub flags: Flags,
    pub imm: Imm,
    pub origin: OriginId,
    arg_count: u8,
    /// The operands if they fit. If not, the first is their place in the function's pool, and the second their number.
    args: [Value; 3],
}

const _: () = assert!(size_of::<Inst>() <= 36);

impl Inst {
    pub fn new(op: Op, shape: Shape, imm: Imm) -> Self {
        Self {
            op,
            shape,
            flags: Flags::empty(),
            imm,
            origin: OriginId::default(),
            arg_count: 0,
            args: [Value::NONE; 3],
        }
    }

    /// The operands, and then [`Value::NONE`]. `None` if there are more than three.
    #[inline]
    pub fn slots(&self) -> Option<[Value; 3]> {
        (self.arg_count != POOLED).then_some(self.args)
    }

    fn pooled_args(&self) -> Range<usize> {
        let start = self.args[0].index();
        let count = self.args[1].index();
        start..start + count
    }

    #[inline]
    fn set_inline_args(&mut self, args: &[Value]) {
        self.args = padded(args);
        self.arg_count = args.len() as u8;
    }

    fn set_pooled_args(&mut self, start: usize, count: usize) {
        self.args[0] = Value::new(start);
        self.args[1] = Value::new(count);
        self.arg_count = POOLED;
    }

    pub fn gives_residency(&self) -> bool {
        self.op == Op::image_deref_residency || matches!(self.imm, Imm::Tex(Tex { residency: true, .. }))
    }

    /// The variable that the immediate names.
    pub fn variable(&self) -> Option<VarId> {
        match self.imm {
            Imm::Deref(deref) if self.op == Op::deref_var => Some(deref.variable()),
            Imm::Io(io) => Some(io.var),
            _ => None,
        }
    }
}

/// The regions of an `if` or `loop` and the values that it defines. Those are `phi` instructions in no region.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Control {
    /// The two branches, or the one body.
    pub regions: SmallVec<[RegionId; 2]>,
    /// A loop's parameters. They start as its operands.
    pub params: Vec<Value>,
    pub results: Vec<Value>,
}

/// The place in the source that an instruction comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub span: Span,
    /// The call that this code was inlined for.
    pub caller: Option<OriginId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub insts: Arena<Value, Inst>,
    pub regions: Arena<RegionId, Vec<Value>>,
    pub controls: Arena<ControlId, Control>,
    pub origins: Arena<OriginId, Origin>,
    /// The outermost region, which alone ends without a jump.
    pub body: RegionId,
    /// How many instructions the `sweep` pass has freed.
    pub freed: usize,
    /// While passes are traced: the [stable number](Self::stable_number) of each value that the last sweep kept.
    pub kept_numbers: Vec<u32>,
    /// The pool for lists of operands that are too long for an [`Inst`].
    operands: Vec<Value>,
    vector_constants: Vec<[u64; 4]>,
}

impl Default for Function {
    fn default() -> Self {
        let mut regions = Arena::default();
        let body = regions.push(Vec::new());
        let mut origins = Arena::default();
        origins.push(Origin::default());
        let mut insts = Arena::default();
        insts.push(Inst::new(Op::phi, Shape::NONE, Imm::None));
        Self {
            insts,
            regions,
            controls: Arena::default(),
            origins,
            body,
            freed: 0,
            kept_numbers: Vec::new(),
            operands: Vec::new(),
            vector_constants: Vec::new(),
        }
    }
}

impl Function {
    /// Makes an instruction that is in no region yet.
    #[inline]
    pub fn create(&mut self, mut inst: Inst, args: &[Value]) -> Value {
        if args.len() <= inst.args.len() {
            inst.set_inline_args(args);
        } else {
            inst.set_pooled_args(self.add_to_pool(args), args.len());
        }
        self.insts.push(inst)
    }

    /// Gives the place of the first.
    #[inline(never)]
    fn add_to_pool(&mut self, args: &[Value]) -> usize {
        self.operands.extend_from_slice(args);
        self.operands.len() - args.len()
    }

    pub fn create_phi(&mut self, shape: Shape, origin: OriginId) -> Value {
        self.create(Inst { origin, ..Inst::new(Op::phi, shape, Imm::None) }, &[])
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let inst = &self[value];
        match inst.args.get(..usize::from(inst.arg_count)) {
            Some(inline) => inline,
            // Without a path that panics, this is small enough to inline everywhere.
            None => self.operands.get(inst.pooled_args()).unwrap_or_default(),
        }
    }

    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.insts[value];
        let pooled = inst.pooled_args();
        match inst.args.get_mut(..usize::from(inst.arg_count)) {
            Some(inline) => inline,
            None => self.operands.get_mut(pooled).unwrap_or_default(),
        }
    }

    /// Visits the operands, and then [`Value::NONE`] as often as makes three visits. For a walk that does little else,
    /// that is quicker than [`Self::args`]: the processor cannot predict how many operands the next instruction has.
    #[inline(always)]
    pub fn for_each_slot(&self, value: Value, mut visit: impl FnMut(Value)) {
        let Some([first, second, third]) = self[value].slots() else {
            return self.args(value).iter().copied().for_each(visit);
        };
        visit(first);
        visit(second);
        visit(third);
    }

    /// [`Value::NONE`] if there are no operands.
    #[inline]
    pub fn first_arg(&self, value: Value) -> Value {
        match self[value].slots() {
            Some([first, ..]) => first,
            None => self.args(value).first().copied().unwrap_or(Value::NONE),
        }
    }

    /// Replaces each operand. `map` is also given [`Value::NONE`], and must leave it as it is.
    #[inline(always)]
    pub fn map_args(&mut self, value: Value, map: impl Fn(Value) -> Value) {
        let inst = &mut self.insts[value];
        if inst.arg_count == POOLED {
            for arg in &mut self.operands[inst.pooled_args()] {
                *arg = map(*arg);
            }
        } else {
            inst.args = inst.args.map(map);
        }
    }

    /// The operands as a copy, for use while the function changes.
    #[inline]
    pub fn copy_args(&self, value: Value) -> SmallVec<[Value; 4]> {
        let inst = &self[value];
        match inst.slots() {
            Some([first, second, third]) => {
                SmallVec::from_buf_and_len([first, second, third, Value::NONE], inst.arg_count.into())
            }
            None => short_copy(self.args(value)),
        }
    }

    pub fn set_args(&mut self, value: Value, args: &[Value]) {
        let inst = &mut self.insts[value];
        if args.len() <= inst.args.len() {
            return inst.set_inline_args(args);
        }
        let old = inst.pooled_args();
        if inst.arg_count == POOLED && args.len() <= old.len() {
            inst.set_pooled_args(old.start, args.len());
            self.operands[inst.pooled_args()].copy_from_slice(args);
        } else {
            let start = self.add_to_pool(args);
            self.insts[value].set_pooled_args(start, args.len());
        }
    }

    pub fn shape(&self, value: Value) -> Shape {
        self[value].shape
    }

    /// The immediate of a `load_const` with these components.
    pub fn constant_imm(&mut self, components: &[u64]) -> Imm {
        if let [bits] = *components {
            return Imm::Const([bits as u32, (bits >> 32) as u32]);
        }
        self.vector_constants.push(padded(components));
        Imm::Const([self.vector_constants.len() as u32 - 1, 0])
    }

    /// The components of a `load_const`, zero-extended.
    pub fn constant(&self, value: Value) -> Option<[u64; 4]> {
        let Imm::Const([index, _]) = self[value].imm else { return None };
        Some(match self.scalar_constant(value) {
            Some(bits) => [bits, 0, 0, 0],
            None => self.vector_constants[index as usize],
        })
    }

    pub fn scalar_constant(&self, value: Value) -> Option<u64> {
        match self[value] {
            Inst { imm: Imm::Const([low, high]), shape: Shape { components: 1, .. }, .. } => {
                Some(u64::from(high) << 32 | u64::from(low))
            }
            _ => None,
        }
    }

    pub fn tex_source_position(&self, tex: Value, source: TexSrc) -> Option<usize> {
        let Imm::Tex(info) = self[tex].imm else { return None };
        info.sources.position(source)
    }

    pub fn tex_source(&self, tex: Value, source: TexSrc) -> Option<Value> {
        self.tex_source_position(tex, source).map(|position| self.args(tex)[position])
    }

    pub fn control_id(&self, value: Value) -> Option<ControlId> {
        match self[value].imm {
            Imm::Control(id) => Some(id),
            _ => None,
        }
    }

    /// The regions and values of an `if` or a `loop`.
    pub fn control(&self, value: Value) -> Option<&Control> {
        self.control_id(value).map(|id| &self.controls[id])
    }

    /// The regions of an `if` or a `loop`. Any other instruction has none.
    pub fn inner_regions(&self, value: Value) -> &[RegionId] {
        self.control(value).map_or(&[], |control| &control.regions)
    }

    /// The jump that ends a region other than the outermost.
    pub fn jump(&self, region: RegionId) -> Value {
        *self.regions[region].last().expect("a nested region ends in a jump")
    }

    /// The two regions of an `if`.
    pub fn branches(&self, value: Value) -> Option<[RegionId; 2]> {
        self.control(value)?.regions[..].try_into().ok()
    }

    /// The region of a `loop`.
    pub fn loop_body(&self, value: Value) -> Option<RegionId> {
        if self[value].op == Op::r#loop { self.inner_regions(value).first().copied() } else { None }
    }

    /// False only if there is none. It takes no walk, since a loop is the control with one region.
    pub fn may_have_loops(&self) -> bool {
        self.controls.values().any(|control| control.regions.len() == 1)
    }

    /// Whether any instruction in the function is `wanted`.
    pub fn any(&self, mut wanted: impl FnMut(Value) -> bool) -> bool {
        let mut found = false;
        self.walk(self.body, &mut |value| found = found || wanted(value));
        found
    }

    /// What `find` gives for the first instruction, in program order, for which it gives anything.
    pub fn find_map<T>(&self, mut find: impl FnMut(Value) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.walk(self.body, &mut |value| {
            if found.is_none() {
                found = find(value);
            }
        });
        found
    }

    /// The lookup whose residency `code` gives, if it follows with no effect or control flow in between. One machine
    /// instruction can then give both.
    pub fn texel_of_code(&self, code: Value) -> Option<Value> {
        let (op, imm) = match self[code].imm {
            Imm::Tex(tex) => (self[code].op, Imm::Tex(Tex { residency: false, ..tex })),
            other => (Op::image_deref_load, other),
        };
        let mut has_passed_code = false;
        let end_of_search = self.find_map(|value| {
            if !has_passed_code {
                has_passed_code = value == code;
                return None;
            }
            if self[value].op == op && self[value].imm == imm && self.args(value) == self.args(code) {
                return Some(Some(value));
            }
            let is_fence = self[value].op.is(Attributes::EFFECT | Attributes::JUMP) || self.control(value).is_some();
            is_fence.then_some(None)
        });
        end_of_search.flatten()
    }

    /// Turns an instruction or a phi into another, so that its uses need no change.
    pub fn redefine(&mut self, value: Value, op: Op, args: &[Value]) {
        self[value].op = op;
        self[value].imm = Imm::None;
        self.set_args(value, args);
    }

    /// Visits the instructions in and under a region in program order; an `if` or `loop` comes before its contents.
    pub fn walk(&self, region: RegionId, visit: &mut impl FnMut(Value)) {
        for &value in &self.regions[region] {
            visit(value);
            if let Some(id) = self.control_id(value) {
                for &inner in self.controls[id].regions.iter() {
                    self.walk(inner, visit);
                }
            }
        }
    }

    /// Visits the jumps that belong to the loop with this body.
    pub fn walk_loop_jumps(&self, body: RegionId, visit: &mut impl FnMut(Value)) {
        for &value in &self.regions[body] {
            match self[value].op {
                Op::r#break | Op::r#continue => visit(value),
                Op::r#if => {
                    for &branch in self.inner_regions(value).iter() {
                        self.walk_loop_jumps(branch, visit);
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether the loop with this body has a jump of this kind.
    pub fn has_loop_jump(&self, body: RegionId, op: Op) -> bool {
        let mut found = false;
        self.walk_loop_jumps(body, &mut |jump| found |= self[jump].op == op);
        found
    }

    /// How many instructions the function has had.
    pub fn created(&self) -> usize {
        // `Value::NONE` is no instruction of the shader's.
        self.insts.len() - 1 + self.freed
    }

    /// A number that a value keeps through all the passes of a trace, although a sweep gives it another handle.
    pub fn stable_number(&self, value: Value) -> u32 {
        let index = value.index() - 1;
        self.kept_numbers.get(index).copied().unwrap_or((index + self.freed) as u32)
    }

    /// How many instructions are in regions, counting some regions that have been removed.
    pub fn placed(&self) -> usize {
        self.regions.values().map(Vec::len).sum()
    }

    /// Passes have made so many instructions that no more are run, to keep time and memory bounded.
    pub fn is_overgrown(&self) -> bool {
        self.insts.len() > MAX_CREATED
    }

    /// Fails if passes have stopped short, or have left more than a back end has memory for.
    pub fn check_size(&self) -> Result<(), Diagnostic> {
        if self.is_overgrown() {
            let message = format!("lowering makes more than the limit of {MAX_CREATED} instructions");
            return Err(Diagnostic::error(None, message));
        }
        // The arena's length is an upper bound, which spares most shaders the walk.
        if self.insts.len() > MAX_INSTRUCTIONS && self.count(|_| true) > MAX_INSTRUCTIONS {
            let message =
                format!("after lowering, the shader has more than the limit of {MAX_INSTRUCTIONS} instructions");
            return Err(Diagnostic::error(None, message));
        }
        Ok(())
    }

    /// How many instructions in the function are `wanted`.
    pub fn count(&self, mut wanted: impl FnMut(Value) -> bool) -> usize {
        let mut count = 0;
        self.walk(self.body, &mut |value| {
            if wanted(value) {
                count += 1;
            }
        });
        count
    }

    /// The instructions that are `wanted`, in program order.
    pub fn filter(&self, mut wanted: impl FnMut(Value) -> bool) -> Vec<Value> {
        let mut found = Vec::new();
        self.walk(self.body, &mut |value| {
            if wanted(value) {
                found.push(value);
            }
        });
        found
    }

    pub fn use_counts(&self) -> SideTable<Value, u32> {
        let mut counts = SideTable::with_len(self.insts.len());
        self.walk(self.body, &mut |value| {
            for &arg in self.args(value) {
                counts[arg] += 1;
            }
        });
        counts
    }

    /// Where in the source a value comes from, if anywhere.
    pub fn span(&self, origin: OriginId) -> Option<Span> {
        (origin != OriginId::default()).then(|| self.origins[origin].span)
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}
