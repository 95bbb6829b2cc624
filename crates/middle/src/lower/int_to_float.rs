//! For chips without integers: 32-bit integer arithmetic is done in floats, which is exact up to 2^24.
//!
//! What comes from or goes to memory, or indexes it, is still an integer, and is converted there.

use ir::*;

use source::Diagnostic;

fn float_form(op: Op) -> Option<Op> {
    use Op::*;
    Some(match op {
        ineg => fneg,
        iabs => fabs,
        isign => fsign,
        iadd => fadd,
        isub => fsub,
        imul => fmul,
        idiv | udiv | irem | umod => fdiv,
        imin | umin => fmin,
        imax | umax => fmax,
        ilt | ult => flt,
        ige | uge => fge,
        ieq => feq,
        ine => fneu,
        _ => return None,
    })
}

/// Fails at the first operation that floats cannot stand in for.
pub fn refuse_bit_operations(shader: &Shader) -> Result<(), Diagnostic> {
    let function = &shader.function;
    let refusal = function.find_map(|value| {
        let Inst { op, origin, .. } = function[value];
        let width = function.shape(*function.args(value).first()?).bits;
        let works_on_integers = Op::INTEGER_ARITHMETIC.contains(&op) && op != Op::bcsel && width > 1;
        if !works_on_integers || (float_form(op).is_some() && width == 32) {
            return None;
        }
        let message = format!("`{}` on {width} bits needs integers, and `native_integers` is off", op.name());
        Some(Diagnostic::error(function.span(origin), message))
    });
    refusal.map_or(Ok(()), Err)
}

/// For each integer, the float that holds the same number.
type Floats = SideTable<Value, Option<Value>>;

pub fn int_to_float(shader: &mut Shader) -> bool {
    let mut phis =
        Phis { is_integer: integers(&shader.function), floats: Floats::default(), float_args: SideTable::default() };
    let body = shader.function.body;
    phis.region(&mut shader.function, body, Vec::new(), Converted::default());
    let Phis { mut floats, float_args, .. } = phis;
    let has_phis = shader.function.any(|value| !float_args[value].is_empty());
    let progress = rewrite(shader, |b, value| {
        for &position in &float_args[value] {
            let float = as_float(b, &floats, b.function().args(value)[position]);
            b.shader.function.args_mut(value)[position] = float;
        }
        let Some(float) = in_floats(b, &floats, value) else { return Action::Keep };
        if matches!(b.function()[value].op, Op::i2f | Op::u2f) || b.shape(value).bits == 1 {
            return Action::Replace(float);
        }
        let integer = b.f2i(float, 32);
        floats[integer] = Some(float);
        Action::Replace(integer)
    });
    progress | has_phis
}

fn as_float(b: &mut Builder, floats: &Floats, integer: Value) -> Value {
    floats[integer].unwrap_or_else(|| b.i2f(integer, 32))
}

fn in_floats(b: &mut Builder, floats: &Floats, value: Value) -> Option<Value> {
    let Inst { op, shape, imm, .. } = b.function()[value];
    let mut args = b.function().copy_args(value);
    let data = if op == Op::bcsel { &mut args[1..] } else { &mut args[..] };
    let moves_integers = matches!(op, Op::bcsel | Op::mov | Op::vec) && data.iter().any(|&arg| floats[arg].is_some());
    match op {
        Op::f2i | Op::f2u if floats[value].is_none() && shape.bits == 32 && b.shape(data[0]).bits == 32 => {
            return Some(b.ftrunc(data[0]));
        }
        Op::b2i if shape.bits == 32 => return Some(b.b2f(data[0], 32)),
        Op::i2f | Op::u2f => return floats[data[0]].map(|float| b.f2f(float, shape.bits)),
        _ if moves_integers || (float_form(op).is_some() && b.shape(data[0]).bits == 32) => {}
        _ => return None,
    }
    for arg in data.iter_mut() {
        *arg = as_float(b, floats, *arg);
    }
    Some(match op {
        _ if moves_integers => b.emit(op, shape, imm, &args),
        // Half a unit more keeps an exact quotient from falling short by a rounding error.
        Op::idiv | Op::udiv | Op::irem | Op::umod => {
            let n = args[0];
            let d = args[1];
            let quotient = expr!(b, (ftrunc (fdiv (fadd n (fmul (fsign n) 0.5)) d)));
            if matches!(op, Op::idiv | Op::udiv) { quotient } else { expr!(b, (fsub n (fmul quotient d))) }
        }
        _ => b.alu(float_form(op)?, &args),
    })
}

/// The values that integer arithmetic makes or reads.
fn integers(function: &Function) -> SideTable<Value, bool> {
    let mut is_integer = SideTable::with_len(function.insts.len());
    function.walk(function.body, &mut |value| {
        if float_form(function[value].op).is_some() {
            for &touched in function.args(value).iter().chain([&value]) {
                is_integer[touched] = function.shape(touched).bits == 32;
            }
        }
    });
    is_integer
}

/// Makes each integer phi the conversion of a new float one.
struct Phis {
    is_integer: SideTable<Value, bool>,
    floats: Floats,
    /// For each jump and loop, the positions of the operands that must become floats.
    float_args: SideTable<Value, Vec<usize>>,
}

/// The positions of the converted phis that each kind of jump feeds.
#[derive(Clone, Copy, Default)]
struct Converted<'a> {
    if_results: &'a [usize],
    loop_results: &'a [usize],
    loop_params: &'a [usize],
}

impl Phis {
    /// `values` are put at the start of the region.
    fn region(&mut self, function: &mut Function, region: RegionId, mut values: Vec<Value>, outer: Converted) {
        for value in std::mem::take(&mut function.regions[region]) {
            values.push(value);
            match function[value].op {
                Op::r#yield => self.float_args[value] = outer.if_results.into(),
                Op::r#break => self.float_args[value] = outer.loop_results.into(),
                Op::r#continue => self.float_args[value] = outer.loop_params.into(),
                _ => {}
            }
            let Some(id) = function.control_id(value) else { continue };
            let mut control = std::mem::take(&mut function.controls[id]);
            let mut param_conversions = Vec::new();
            let params = self.convert(function, &mut control.params, &mut param_conversions);
            let results = self.convert(function, &mut control.results, &mut values);
            let converted = if function[value].op == Op::r#loop {
                Converted { loop_results: &results, loop_params: &params, ..outer }
            } else {
                Converted { if_results: &results, ..outer }
            };
            for &inner in &control.regions {
                self.region(function, inner, std::mem::take(&mut param_conversions), converted);
            }
            function.controls[id] = control;
            self.float_args[value] = params;
        }
        function.regions[region] = values;
    }

    /// Gives the positions of the integer phis, and appends the `f2i` that each has become to `conversions`.
    fn convert(&mut self, function: &mut Function, phis: &mut [Value], conversions: &mut Vec<Value>) -> Vec<usize> {
        let mut positions = Vec::new();
        for (position, phi) in phis.iter_mut().enumerate() {
            let integer = *phi;
            if self.is_integer[integer] {
                let float = function.create_phi(function.shape(integer), function[integer].origin);
                function.redefine(integer, Op::f2i, &[float]);
                *phi = float;
                self.floats[integer] = Some(float);
                positions.push(position);
                conversions.push(integer);
            }
        }
        positions
    }
}
