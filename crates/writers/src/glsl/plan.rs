//! Chooses which values get a variable, and which are written where they are used.

use ir::*;

use crate::typed::is_precise;

/// The most operations in one expression.
const MAX_OPERATIONS: u32 = 6;

/// The values without a variable, and how many operations writing each takes.
pub struct Plan(SideTable<Value, Option<u32>>);

impl Plan {
    pub fn of(shader: &Shader) -> Self {
        let function = &shader.function;
        let mut uses = SideTable::with_len(function.insts.len());
        count_uses(function, function.body, &mut SideTable::with_len(function.insts.len()), &mut uses);
        let mut sizes = SideTable::<Value, Option<u32>>::with_len(function.insts.len());
        function.walk(function.body, &mut |value| {
            let inst = &function[value];
            let args = function.args(value);
            let inner: u32 = args.iter().filter_map(|&arg| sizes[arg]).sum();
            let is_movable =
                shader.is_pure(value) && !is_precise(inst) && !has_out_parameter(inst.op) && !inst.gives_residency();
            sizes[value] = match inst.op {
                Op::load_const | Op::undef => Some(0),
                Op::deref_array if function.constant(args[1]).is_none() => Some(inner + 1),
                op if op.is_deref() => Some(inner),
                Op::mov | Op::load_deref if is_movable && inner == 0 => Some(0),
                _ => (is_movable && uses[value] == 1 && inner < MAX_OPERATIONS).then_some(inner + 1),
            };
        });
        Self(sizes)
    }

    pub fn is_inline(&self, value: Value) -> bool {
        self.0[value].is_some()
    }

    /// Whether the expression for `value` names the variable of `named`.
    pub fn mentions(&self, function: &Function, value: Value, named: Value) -> bool {
        value == named
            || (self.is_inline(value) && function.args(value).iter().any(|&arg| self.mentions(function, arg, named)))
    }
}

/// A use counts twice if it would repeat the computation: in another region, or in text that is itself repeated.
fn count_uses(
    function: &Function,
    region: RegionId,
    defined_in: &mut SideTable<Value, RegionId>,
    uses: &mut SideTable<Value, u32>,
) {
    for &value in &function.regions[region] {
        defined_in[value] = region;
        let is_repeated = function[value].op.is_deref() || function[value].op == Op::mov;
        for &arg in function.args(value) {
            uses[arg] += if is_repeated || defined_in[arg] != region { 2 } else { 1 };
        }
        for &inner in function.inner_regions(value) {
            count_uses(function, inner, defined_in, uses);
        }
    }
}

pub fn has_out_parameter(op: Op) -> bool {
    matches!(op, Op::imul_high | Op::umul_high | Op::frexp_sig | Op::frexp_exp)
}
