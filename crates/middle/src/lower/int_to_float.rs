//! For chips without integers: 32-bit integer arithmetic is done in floats, which is exact up to 2^24.
//!
//! What comes from or goes to memory, or indexes it, is still an integer, and is converted there.

use ir::*;
use smallvec::SmallVec;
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
    let mut found = None;
    function.walk(function.body, &mut |value| {
        let op = function[value].op;
        let width = function.args(value).first().map_or(0, |&arg| function.shape(arg).bits);
        let works_on_integers = Op::INTEGER_ARITHMETIC.contains(&op) && op != Op::bcsel && width > 1;
        if works_on_integers && (float_form(op).is_none() || width != 32) {
            found = found.or(Some((value, width)));
        }
    });
    found.map_or(Ok(()), |(value, width)| {
        let message =
            format!("`{}` on {width} bits needs integers, and `native_integers` is off", function[value].op.name());
        Err(Diagnostic::error(function.span(function[value].origin), message))
    })
}

/// For each integer, the float that holds the same number.
type Twins = SideTable<Value, Option<Value>>;

pub fn int_to_float(shader: &mut Shader) -> bool {
    let mut twins = Twins::default();
    let mut float_args = SideTable::<Value, Vec<usize>>::default();
    let body = shader.function.body;
    let is_integer = integers(&shader.function);
    let mut converter = Phis { is_integer, twins: &mut twins, float_args: &mut float_args };
    converter.region(&mut shader.function, body, Vec::new(), &[], [&[], &[]]);
    let has_phis = shader.function.any(|value| !float_args[value].is_empty());
    let progress = rewrite(shader, |b, value| {
        for &position in &float_args[value] {
            b.shader.function.args_mut(value)[position] = as_float(b, &twins, b.function().args(value)[position]);
        }
        let Some(float) = in_floats(b, &twins, value) else { return Action::Keep };
        if matches!(b.function()[value].op, Op::i2f | Op::u2f) || b.shape(value).bits == 1 {
            return Action::Replace(float);
        }
        let integer = b.f2i(float, 32);
        twins[integer] = Some(float);
        Action::Replace(integer)
    });
    progress | has_phis
}

fn as_float(b: &mut Builder, twins: &Twins, integer: Value) -> Value {
    twins[integer].unwrap_or_else(|| b.i2f(integer, 32))
}

fn in_floats(b: &mut Builder, twins: &Twins, value: Value) -> Option<Value> {
    let Inst { op, shape, imm, .. } = b.function()[value];
    let mut args = b.function().copy_args(value);
    let data = &mut args[usize::from(op == Op::bcsel)..];
    let moves_integers = matches!(op, Op::bcsel | Op::mov | Op::vec) && data.iter().any(|&arg| twins[arg].is_some());
    match op {
        Op::f2i | Op::f2u if twins[value].is_none() && [shape.bits, b.shape(data[0]).bits] == [32; 2] => {
            return Some(b.ftrunc(data[0]));
        }
        Op::b2i if shape.bits == 32 => return Some(b.b2f(data[0], 32)),
        Op::i2f | Op::u2f => return twins[data[0]].map(|float| b.f2f(float, shape.bits)),
        _ if moves_integers || (float_form(op).is_some() && b.shape(data[0]).bits == 32) => {}
        _ => return None,
    }
    data.iter_mut().for_each(|arg| *arg = as_float(b, twins, *arg));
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
            function
                .args(value)
                .iter()
                .chain([&value])
                .for_each(|&touched| is_integer[touched] = function.shape(touched).bits == 32);
        }
    });
    is_integer
}

/// Makes each integer phi the conversion of a new float one.
struct Phis<'a> {
    is_integer: SideTable<Value, bool>,
    twins: &'a mut Twins,
    /// For each jump and loop, the operands that must become floats.
    float_args: &'a mut SideTable<Value, Vec<usize>>,
}

impl Phis<'_> {
    /// `values` go first. The lists are of the positions converted for `yield`, and for `break` and `continue`.
    fn region(
        &mut self,
        function: &mut Function,
        region: RegionId,
        mut values: Vec<Value>,
        yields: &[usize],
        jumps: [&[usize]; 2],
    ) {
        for value in std::mem::take(&mut function.regions[region]) {
            values.push(value);
            match function[value].op {
                Op::r#yield => self.float_args[value] = yields.into(),
                op @ (Op::r#break | Op::r#continue) => {
                    self.float_args[value] = jumps[usize::from(op == Op::r#continue)].into()
                }
                _ => {}
            }
            let Some(id) = function.control_id(value) else { continue };
            let mut control = std::mem::take(&mut function.controls[id]);
            let (params, mut starts) = self.convert(function, &mut control.params);
            let (results, conversions) = self.convert(function, &mut control.results);
            let jumps = if function[value].op == Op::r#loop { [&results[..], &params] } else { jumps };
            control
                .regions
                .iter()
                .for_each(|&inner| self.region(function, inner, std::mem::take(&mut starts), &results, jumps));
            values.extend(conversions);
            function.controls[id] = control;
            self.float_args[value] = params;
        }
        function.regions[region] = values;
    }

    fn convert(&mut self, function: &mut Function, phis: &mut [Value]) -> (Vec<usize>, Vec<Value>) {
        let integers: SmallVec<[_; 8]> =
            phis.iter_mut().enumerate().filter(|(_, phi)| self.is_integer[**phi]).collect();
        let convert = |(position, phi): (usize, &mut Value)| {
            let integer = *phi;
            let float = function.create_phi(function.shape(*phi), function[*phi].origin);
            function.redefine(integer, Op::f2i, &[float]);
            *phi = float;
            self.twins[integer] = Some(float);
            (position, integer)
        };
        integers.into_iter().map(convert).unzip()
    }
}
