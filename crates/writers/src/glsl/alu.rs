//! ALU ops as operators and built-in functions.

use ir::*;

use super::Writer;
use super::expression::{Expr, Level};

impl Writer<'_> {
    pub(super) fn alu(&mut self, value: Value) -> Expr {
        use Op::*;
        let Inst { op, shape, .. } = self.function[value];
        let ty = self.typing.ty(value);
        let is_vector = shape.components > 1;
        let is_bool = shape.bits == 1;
        let args = self.function.args(value);
        if matches!(op, fneu | feq) && args[0] == args[1] {
            let tested = self.operand(value, 0);
            let is_nan = self.call("isnan", ty, &[tested]);
            return match op {
                fneu => is_nan,
                _ if is_vector => self.call("not", ty, &[is_nan]),
                _ => is_nan.unary("!"),
            };
        }
        let mut x = self.operands(value);
        let pair = TypeId::vector(Scalar::F32, 2);
        let (operator, function) = match op {
            _ if op.is_conversion() => return self.construct(ty, x),
            fneg | ineg => return x.remove(0).unary("-"),
            inot if !is_bool => return x.remove(0).unary("~"),
            inot if !is_vector => return x.remove(0).unary("!"),
            frcp => {
                let one = self.constant(self.typing.scalar(value), &[float_bits(1.0, shape.bits)]);
                return one.binary("/", x.remove(0), ty);
            }
            fsat => {
                x.extend(
                    [0.0, 1.0].map(|end| self.constant(self.typing.scalar(value), &[float_bits(end, shape.bits)])),
                );
                (None, "clamp")
            }
            bcsel if !is_vector => {
                let [condition, then, otherwise] = std::array::from_fn(|_| x.remove(0));
                let condition = condition.text;
                let then = then.at(Level::Sum);
                let otherwise = otherwise.at(Level::Sum);
                let condition = if condition.contains('?') { format!("({condition})") } else { condition };
                return Expr { text: format!("{condition} ? {then} : {otherwise}"), level: Level::Loose, ty };
            }
            bcsel => {
                x.reverse();
                (None, "mix")
            }
            pack_half_2x16_split => {
                x = vec![self.construct(pair, x)];
                (None, "packHalf2x16")
            }
            unpack_half_2x16_split_x | unpack_half_2x16_split_y => {
                let both = self.call("unpackHalf2x16", pair, &x);
                return self.swizzle(both, &[(op == unpack_half_2x16_split_y).into()], Scalar::F32);
            }
            fadd | iadd if x[1].level == Level::Unary && x[1].text.starts_with('-') => {
                x[1].text.remove(0);
                (Some("-"), "")
            }
            iand if is_bool => (Some("&&"), ""),
            ior if is_bool => (Some("||"), ""),
            ixor if is_bool => spelling(ine),
            _ => spelling(op),
        };
        match operator.filter(|_| function.is_empty() || !is_vector) {
            Some(operator) => x.remove(0).binary(operator, x.remove(0), ty),
            None => self.call(function, ty, &x),
        }
    }

    /// Defines a value whose function also has an `out` parameter.
    pub(super) fn call_with_output(&mut self, value: Value) {
        let op = self.function[value].op;
        let mut args = self.operands(value);
        let name = self.names.value(value);
        let exponent = TypeId::vector(Scalar::I32, self.function.shape(value).components);
        let ty = self.typing.ty(value);
        let unused = self.names.temporary();
        let (function, outputs, declared) = match op {
            Op::frexp_sig => ("frexp", vec![&unused], vec![(exponent, &unused)]),
            Op::frexp_exp => ("frexp", vec![&name], vec![(ty, &name)]),
            Op::imul_high => ("imulExtended", vec![&name, &unused], vec![(ty, &name), (ty, &unused)]),
            _ => ("umulExtended", vec![&name, &unused], vec![(ty, &name), (ty, &unused)]),
        };
        for (ty, name) in declared {
            let declarator = self.declarator(ty, name);
            self.line(declarator + ";");
        }
        args.extend(outputs.into_iter().map(Expr::fixed));
        let call = self.call(function, ty, &args).text;
        let receiver = if op == Op::frexp_sig { self.declarator(ty, &name) + " = " } else { String::new() };
        self.line(format!("{receiver}{call};"));
    }
}

/// An op's operator and function. Where it has both, the function is for vectors.
fn spelling(op: Op) -> (Option<&'static str>, &'static str) {
    use Op::*;
    let function = |name| (None, name);
    let operator = |symbol| (Some(symbol), "");
    match op {
        fadd | iadd => operator("+"),
        fsub | isub => operator("-"),
        fmul | imul => operator("*"),
        fdiv | idiv | udiv => operator("/"),
        irem | umod => operator("%"),
        iand => operator("&"),
        ior => operator("|"),
        ixor => operator("^"),
        ishl => operator("<<"),
        ishr | ushr => operator(">>"),
        flt | ilt | ult => (Some("<"), "lessThan"),
        fge | ige | uge => (Some(">="), "greaterThanEqual"),
        feq | ieq => (Some("=="), "equal"),
        fneu | ine => (Some("!="), "notEqual"),
        inot => function("not"),
        fabs | iabs => function("abs"),
        fsign | isign => function("sign"),
        ffloor => function("floor"),
        fceil => function("ceil"),
        ftrunc => function("trunc"),
        fround_even => function("roundEven"),
        ffract => function("fract"),
        fsqrt => function("sqrt"),
        frsq => function("inversesqrt"),
        fexp2 => function("exp2"),
        flog2 => function("log2"),
        fsin => function("sin"),
        fcos => function("cos"),
        fmod => function("mod"),
        fpow => function("pow"),
        fmin | imin | umin => function("min"),
        fmax | imax | umax => function("max"),
        ffma => function("fma"),
        flrp => function("mix"),
        ldexp => function("ldexp"),
        bit_count => function("bitCount"),
        bitfield_reverse => function("bitfieldReverse"),
        find_lsb => function("findLSB"),
        ufind_msb | ifind_msb => function("findMSB"),
        ubitfield_extract | ibitfield_extract => function("bitfieldExtract"),
        bitfield_insert => function("bitfieldInsert"),
        _ => unreachable!("`{}` is expanded before GLSL is written", op.name()),
    }
}
