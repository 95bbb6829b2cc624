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
        let mut operands = self.operands(value);
        let vec2 = TypeId::vector(Scalar::F32, 2);
        let spelling = match op {
            _ if op.is_conversion() => return self.construct(ty, operands),
            fneg | ineg => return operands.remove(0).unary("-"),
            inot if !is_bool => return operands.remove(0).unary("~"),
            inot if !is_vector => return operands.remove(0).unary("!"),
            frcp => {
                operands.insert(0, self.float_like(value, 1.0));
                Spelling::Operator("/")
            }
            fsat => {
                operands.push(self.float_like(value, 0.0));
                operands.push(self.float_like(value, 1.0));
                Spelling::Function("clamp")
            }
            bcsel if !is_vector => return conditional(operands, ty),
            bcsel => {
                operands.reverse();
                Spelling::Function("mix")
            }
            pack_half_2x16_split => {
                operands = vec![self.construct(vec2, operands)];
                Spelling::Function("packHalf2x16")
            }
            unpack_half_2x16_split_x | unpack_half_2x16_split_y => {
                let both = self.call("unpackHalf2x16", vec2, &operands);
                let half = if op == unpack_half_2x16_split_x { 0 } else { 1 };
                return both.swizzle(&[half], Scalar::F32);
            }
            fadd | iadd if operands[1].level == Level::Unary && operands[1].text.starts_with('-') => {
                operands[1].text.remove(0);
                Spelling::Operator("-")
            }
            iand if is_bool => Spelling::Operator("&&"),
            ior if is_bool => Spelling::Operator("||"),
            ixor if is_bool => spelling(ine),
            _ => spelling(op),
        };
        match spelling {
            Spelling::Function(function) => self.call(function, ty, &operands),
            Spelling::Comparison { of_vectors, .. } if is_vector => self.call(of_vectors, ty, &operands),
            Spelling::Operator(operator) | Spelling::Comparison { of_scalars: operator, .. } => {
                let right = operands.remove(1);
                operands.remove(0).binary(operator, right, ty)
            }
        }
    }

    /// A scalar constant of the type of a value's components.
    fn float_like(&mut self, value: Value, float: f64) -> Expr {
        let scalar = self.typing.scalar(value);
        self.constant(scalar, &[float_bits(float, scalar.bits())])
    }

    /// Defines a value whose function also has an `out` parameter.
    pub(super) fn call_with_output(&mut self, value: Value) {
        let op = self.function[value].op;
        let mut args = self.operands(value);
        let name = self.names.value(value);
        let exponent = TypeId::vector(Scalar::I32, self.function.shape(value).components);
        let ty = self.typing.ty(value);
        let unused = self.names.temporary();
        let (function, outputs) = match op {
            Op::frexp_sig => ("frexp", vec![(exponent, &unused)]),
            Op::frexp_exp => ("frexp", vec![(ty, &name)]),
            Op::imul_high => ("imulExtended", vec![(ty, &name), (ty, &unused)]),
            _ => ("umulExtended", vec![(ty, &name), (ty, &unused)]),
        };
        for (ty, name) in outputs {
            let declarator = self.declarator(ty, name);
            self.line(declarator + ";");
            args.push(Expr::fixed(name));
        }
        let call = self.call(function, ty, &args).text;
        let receiver = if op == Op::frexp_sig { self.declarator(ty, &name) + " = " } else { String::new() };
        self.line(format!("{receiver}{call};"));
    }
}

/// `condition ? then : otherwise`.
fn conditional(operands: Vec<Expr>, ty: TypeId) -> Expr {
    let Ok([condition, then, otherwise]) = <[Expr; 3]>::try_from(operands) else {
        unreachable!("`bcsel` has three operands")
    };
    let condition = if condition.text.contains('?') { format!("({})", condition.text) } else { condition.text };
    let text = format!("{condition} ? {} : {}", then.at(Level::Sum), otherwise.at(Level::Sum));
    Expr { text, level: Level::Loose, ty }
}

enum Spelling {
    Operator(&'static str),
    Function(&'static str),
    /// An operator for scalars, and a function for vectors.
    Comparison {
        of_scalars: &'static str,
        of_vectors: &'static str,
    },
}

fn spelling(op: Op) -> Spelling {
    use Op::*;
    use Spelling::{Comparison, Function, Operator};
    match op {
        fadd | iadd => Operator("+"),
        fsub | isub => Operator("-"),
        fmul | imul => Operator("*"),
        fdiv | idiv | udiv => Operator("/"),
        irem | umod => Operator("%"),
        iand => Operator("&"),
        ior => Operator("|"),
        ixor => Operator("^"),
        ishl => Operator("<<"),
        ishr | ushr => Operator(">>"),
        flt | ilt | ult => Comparison { of_scalars: "<", of_vectors: "lessThan" },
        fge | ige | uge => Comparison { of_scalars: ">=", of_vectors: "greaterThanEqual" },
        feq | ieq => Comparison { of_scalars: "==", of_vectors: "equal" },
        fneu | ine => Comparison { of_scalars: "!=", of_vectors: "notEqual" },
        inot => Function("not"),
        fabs | iabs => Function("abs"),
        fsign | isign => Function("sign"),
        ffloor => Function("floor"),
        fceil => Function("ceil"),
        ftrunc => Function("trunc"),
        fround_even => Function("roundEven"),
        ffract => Function("fract"),
        fsqrt => Function("sqrt"),
        frsq => Function("inversesqrt"),
        fexp2 => Function("exp2"),
        flog2 => Function("log2"),
        fsin => Function("sin"),
        fcos => Function("cos"),
        fmod => Function("mod"),
        fpow => Function("pow"),
        fmin | imin | umin => Function("min"),
        fmax | imax | umax => Function("max"),
        ffma => Function("fma"),
        flrp => Function("mix"),
        ldexp => Function("ldexp"),
        bit_count => Function("bitCount"),
        bitfield_reverse => Function("bitfieldReverse"),
        find_lsb => Function("findLSB"),
        ufind_msb | ifind_msb => Function("findMSB"),
        ubitfield_extract | ibitfield_extract => Function("bitfieldExtract"),
        bitfield_insert => Function("bitfieldInsert"),
        _ => unreachable!("`{}` is expanded before GLSL is written", op.name()),
    }
}
