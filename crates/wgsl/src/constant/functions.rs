//! The built-in functions that a const-expression can call. Floats are computed as doubles, and rounded once.

use std::rc::Rc;

use super::operators::{dot, order};
use super::{Constant, Kind, Member, Scalar, Structure, Type, packing, unify};

pub fn call(name: &str, arguments: &[Constant]) -> Option<Constant> {
    if let Some(function) = of_one_float(name) {
        return each_float(arguments, |[x]| function(x));
    }
    if let Some(function) = of_one_word(name) {
        let [operand] = arguments else { return None };
        return each_word(operand, function);
    }
    match (name, arguments) {
        ("atan2", _) => each_float(arguments, |[y, x]| libm::atan2(y, x)),
        ("pow", _) => each_float(arguments, |[x, y]| libm::pow(x, y)),
        ("step", _) => each_float(arguments, |[edge, x]| f64::from(edge <= x)),
        ("fma", _) => each_float(arguments, |[a, b, c]| libm::fma(a, b, c)),
        ("smoothstep", _) => each_float(arguments, |[low, high, x]| smoothstep(low, high, x)),
        ("mix", [a, b, share]) => {
            each_float(&[a.clone(), b.clone(), splat(share, a)?], |[a, b, share]| a * (1.0 - share) + b * share)
        }
        ("abs", _) => each(arguments, |[x]| on_number(x, i128::abs, f64::abs)),
        ("sign", [x]) if x.ty.kind()? != Kind::U32 => {
            each(arguments, |[x]| on_number(x, i128::signum, |x| if x == 0.0 { 0.0 } else { x.signum() }))
        }
        ("min", _) => each(arguments, |[a, b]| Some(if order(a, b)?.is_le() { a } else { b })),
        ("max", _) => each(arguments, |[a, b]| Some(if order(a, b)?.is_ge() { a } else { b })),
        ("clamp", _) => each(arguments, |[x, low, high]| clamp(x, low, high)),
        ("all", [x]) => Some(Scalar::Bool(booleans(x)?.iter().all(|&holds| holds)).into()),
        ("any", [x]) => Some(Scalar::Bool(booleans(x)?.contains(&true)).into()),
        ("select", [no, yes, condition]) => {
            let mut conditions = booleans(&splat(condition, no)?)?.into_iter();
            each(&[no.clone(), yes.clone()], |[no, yes]| Some(if conditions.next()? { yes } else { no }))
        }
        ("dot", [Constant { ty: Type::Vector(..), .. }, _]) => {
            let [a, b] = alike(arguments)?;
            dot(a.scalars.iter().copied().zip(b.scalars.iter().copied())).map(Constant::from)
        }
        ("quantizeToF16", [x]) => {
            x.components()?;
            x.coerce_kind(Kind::F32)?.map(|x| x.convert(Kind::F16)?.convert(Kind::F32))
        }
        ("ldexp", [x, exponent]) => ldexp(x, exponent),
        ("modf", [x]) => modf(x),
        ("frexp", [x]) => frexp(x),
        ("transpose", [matrix]) => transpose(matrix),
        ("determinant", [Constant { ty: Type::Matrix { columns, rows, kind }, scalars }]) if columns == rows => {
            let entries: Vec<_> = scalars.iter().filter_map(|entry| entry.as_float()).collect();
            Scalar::float(*kind, determinant(&entries, *rows)).map(Constant::from)
        }
        ("extractBits", [word, offset, count]) => extract_bits(word, field(offset, count)?),
        ("insertBits", [word, bits, offset, count]) => insert_bits([word.clone(), bits.clone()], field(offset, count)?),
        _ => geometry(name, arguments).or_else(|| packing::call(name, arguments)),
    }
}

/// Whether the result has the shape of the first argument, and the kind that the arguments have in common.
pub fn is_componentwise(name: &str) -> bool {
    of_one_float(name).is_some()
        || of_one_word(name).is_some()
        || matches!(name, "atan2" | "pow" | "step" | "fma" | "smoothstep" | "mix" | "abs" | "sign" | "min" | "max")
        || matches!(name, "clamp" | "quantizeToF16" | "normalize" | "cross" | "faceForward" | "reflect" | "refract")
}

/// Outside its domain each gives NaN or infinity, which no scalar holds.
fn of_one_float(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "acos" => libm::acos,
        "acosh" => libm::acosh,
        "asin" => libm::asin,
        "asinh" => libm::asinh,
        "atan" => libm::atan,
        "atanh" => libm::atanh,
        "ceil" => libm::ceil,
        "cos" => libm::cos,
        "cosh" => libm::cosh,
        "degrees" => f64::to_degrees,
        "exp" => libm::exp,
        "exp2" => libm::exp2,
        "floor" => libm::floor,
        "fract" => |x| x - libm::floor(x),
        "inverseSqrt" => |x| 1.0 / libm::sqrt(x),
        "log" => libm::log,
        "log2" => libm::log2,
        "radians" => f64::to_radians,
        "round" => libm::rint,
        "saturate" => |x| x.clamp(0.0, 1.0),
        "sin" => libm::sin,
        "sinh" => libm::sinh,
        "sqrt" => libm::sqrt,
        "tan" => libm::tan,
        "tanh" => libm::tanh,
        "trunc" => libm::trunc,
        _ => return None,
    })
}

fn of_one_word(name: &str) -> Option<fn(u32, Kind) -> u32> {
    Some(match name {
        "countLeadingZeros" => |word, _| word.leading_zeros(),
        "countOneBits" => |word, _| word.count_ones(),
        "countTrailingZeros" => |word, _| word.trailing_zeros(),
        "reverseBits" => |word, _| word.reverse_bits(),
        "firstTrailingBit" => |word, _| if word == 0 { u32::MAX } else { word.trailing_zeros() },
        "firstLeadingBit" => |word, kind| {
            let unlike_sign = if kind == Kind::I32 && (word as i32) < 0 { !word } else { word };
            unlike_sign.checked_ilog2().unwrap_or(u32::MAX)
        },
        _ => return None,
    })
}

/// The arguments as scalars or vectors of one type.
fn alike<const N: usize>(arguments: &[Constant]) -> Option<[Constant; N]> {
    let unified = unify(arguments)?;
    unified[0].components()?;
    if unified.iter().any(|other| other.ty != unified[0].ty) {
        return None;
    }
    unified.try_into().ok()
}

/// Applies `function` to each component of `N` arguments of one type.
fn each<const N: usize>(
    arguments: &[Constant],
    mut function: impl FnMut([Scalar; N]) -> Option<Scalar>,
) -> Option<Constant> {
    let operands = alike::<N>(arguments)?;
    let positions = 0..operands[0].scalars.len();
    Constant::vector(positions.map(|position| function(operands.each_ref().map(|operand| operand.scalars[position]))))
}

fn each_float<const N: usize>(arguments: &[Constant], function: impl Fn([f64; N]) -> f64) -> Option<Constant> {
    each(arguments, |operands: [Scalar; N]| {
        let kind = operands[0].kind().as_float()?;
        Scalar::float(kind, function(operands.map(|operand| float(operand).unwrap_or(f64::NAN))))
    })
}

fn each_word(operand: &Constant, function: impl Fn(u32, Kind) -> u32) -> Option<Constant> {
    operand.components()?;
    operand.concretize()?.map(|scalar| {
        let word = scalar.as_integer()? as u32;
        Scalar::integer(scalar.kind(), function(word, scalar.kind()).into())
    })
}

fn float(scalar: Scalar) -> Option<f64> {
    scalar.coerce(scalar.kind().as_float()?)?.as_float()
}

fn booleans(value: &Constant) -> Option<Vec<bool>> {
    value.components()?.iter().map(|component| component.as_bool()).collect()
}

/// Repeats a scalar to the length of `like`. A vector must have that length.
fn splat(value: &Constant, like: &Constant) -> Option<Constant> {
    let length = like.ty.components()?;
    match value.as_scalar() {
        Some(scalar) => Constant::vector(vec![Some(scalar); length]),
        None => (value.ty.components()? == length).then(|| value.clone()),
    }
}

fn on_number(x: Scalar, on_integer: fn(i128) -> i128, on_float: fn(f64) -> f64) -> Option<Scalar> {
    match x {
        // The least integer is its own absolute value.
        Scalar::Integer(Kind::AbstractInt, i64::MIN) if on_integer(i64::MIN.into()) > 0 => Some(x),
        Scalar::Integer(kind, value) => Scalar::integer(kind, on_integer(value.into())),
        Scalar::Float(kind, value) => Scalar::float(kind, on_float(value)),
        Scalar::Bool(_) => None,
    }
}

fn clamp(x: Scalar, low: Scalar, high: Scalar) -> Option<Scalar> {
    if order(low, high)?.is_gt() {
        None
    } else if order(x, low)?.is_lt() {
        Some(low)
    } else if order(x, high)?.is_gt() {
        Some(high)
    } else {
        Some(x)
    }
}

fn smoothstep(low: f64, high: f64, x: f64) -> f64 {
    if low == high {
        return f64::NAN;
    }
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn ldexp(x: &Constant, exponent: &Constant) -> Option<Constant> {
    let mut kind = x.ty.kind()?.as_float()?;
    match exponent.ty.kind()? {
        Kind::AbstractInt => {}
        Kind::I32 => kind = kind.concrete(),
        _ => return None,
    }
    if x.ty.components()? != exponent.ty.components()? {
        return None;
    }
    Constant::vector(x.scalars.iter().zip(&*exponent.scalars).map(|(x, exponent)| {
        let exponent = exponent.as_integer()?.clamp(i32::MIN.into(), i32::MAX.into());
        Scalar::float(kind, libm::scalbn(x.coerce(kind)?.as_float()?, exponent as i32))
    }))
}

/// The result has a `fract` and a `whole`.
fn modf(x: &Constant) -> Option<Constant> {
    let argument = std::slice::from_ref(x);
    let fraction = each_float(argument, |[x]| x - libm::trunc(x))?;
    let whole = each_float(argument, |[x]| libm::trunc(x))?;
    split_result("modf", fraction, "whole", whole)
}

/// The result has a `fract` and an `exp`.
fn frexp(x: &Constant) -> Option<Constant> {
    let kind = if x.ty.kind()?.is_abstract() { Kind::AbstractInt } else { Kind::I32 };
    let exponent = x.map(|x| Scalar::integer(kind, libm::frexp(float(x)?).1.into()))?;
    let fraction = each_float(std::slice::from_ref(x), |[x]| libm::frexp(x).0)?;
    split_result("frexp", fraction, "exp", exponent)
}

fn split_result(function: &str, fraction: Constant, second_name: &str, second: Constant) -> Option<Constant> {
    let scalars = fraction.scalars.iter().chain(&*second.scalars).copied().collect();
    let members =
        vec![Member { name: "fract".into(), ty: fraction.ty }, Member { name: second_name.into(), ty: second.ty }];
    let mut structure = Structure::declared(function.into(), members)?;
    structure.is_declared = false;
    Some(Constant { ty: Type::Struct(Rc::new(structure)), scalars })
}

impl Constant {
    /// For a result of `modf` or `frexp`, which has no constructor: the concrete argument that gives it.
    pub fn unsplit(&self) -> Option<Self> {
        let fraction = self.member("fract")?;
        let whole = match self.member("exp") {
            Some(exponent) => ldexp(&fraction, &exponent)?,
            None => super::binary("+", &fraction, &self.member("whole")?)?,
        };
        whole.concretize()
    }
}

fn transpose(matrix: &Constant) -> Option<Constant> {
    let Type::Matrix { columns, rows, kind } = matrix.ty else { return None };
    let scalars = (0..rows).flat_map(|row| matrix.scalars.iter().skip(row).step_by(rows)).copied().collect();
    Some(Constant { ty: Type::Matrix { columns: rows, rows: columns, kind }, scalars })
}

/// By expansion along the first column.
fn determinant(entries: &[f64], size: usize) -> f64 {
    if size == 1 {
        return entries[0];
    }
    let term = |row: usize| {
        let minor = entries[size..].iter().enumerate().filter(|(position, _)| position % size != row);
        let minor: Vec<_> = minor.map(|(_, &entry)| entry).collect();
        let sign = if row.is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * entries[row] * determinant(&minor, size - 1)
    };
    (0..size).map(term).sum()
}

/// A run of bits that lies within a word.
#[derive(Clone, Copy)]
struct Field {
    offset: u32,
    count: u32,
}

fn field(offset: &Constant, count: &Constant) -> Option<Field> {
    let word = |value: &Constant| Some(value.as_scalar()?.coerce(Kind::U32)?.to_bits() as u32);
    let field = Field { offset: word(offset)?, count: word(count)? };
    (field.offset.checked_add(field.count)? <= 32).then_some(field)
}

fn extract_bits(operand: &Constant, Field { offset, count }: Field) -> Option<Constant> {
    each_word(operand, |word, kind| {
        if count == 0 {
            return 0;
        }
        let at_top = word << (32 - offset - count);
        if kind == Kind::I32 { (at_top as i32 >> (32 - count)) as u32 } else { at_top >> (32 - count) }
    })
}

fn insert_bits(operands: [Constant; 2], Field { offset, count }: Field) -> Option<Constant> {
    let mask = ((1i64 << count) - 1) << offset;
    each(&operands, |[word, bits]| {
        let kind = word.kind().concrete();
        let word = word.coerce(kind)?.as_integer()?;
        let bits = bits.coerce(kind)?.as_integer()?;
        Scalar::integer(kind, ((word & !mask) | ((bits << offset) & mask)).into())
    })
}

fn geometry(name: &str, arguments: &[Constant]) -> Option<Constant> {
    let kind = Kind::common(arguments.iter().map(|argument| argument.ty.kind()))?.as_float()?;
    let numbers = |value: &Constant| value.components()?.iter().map(|x| x.coerce(kind)?.as_float()).collect();
    let operands: Vec<Vec<f64>> = arguments.iter().map(numbers).collect::<Option<_>>()?;
    let length = operands[0].len();
    // The last argument of `refract` is the one scalar among vectors.
    let vectors = if name == "refract" { operands.get(..2)? } else { &operands };
    if vectors.iter().any(|vector| vector.len() != length) || (length == 1 && !matches!(name, "length" | "distance")) {
        return None;
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let magnitude = |a: &[f64]| a.iter().copied().fold(0.0, libm::hypot);
    // `p * a + q * b`.
    let combine =
        |p: f64, a: &[f64], q: f64, b: &[f64]| a.iter().zip(b).map(|(a, b)| p * a + q * b).collect::<Vec<_>>();
    let result = match (name, &operands[..]) {
        ("length", [a]) => vec![magnitude(a)],
        ("distance", [a, b]) => vec![magnitude(&combine(1.0, a, -1.0, b))],
        ("normalize", [a]) => a.iter().map(|x| x / magnitude(a)).collect(),
        ("cross", [a, b]) if length == 3 => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into(),
        ("faceForward", [normal, incident, reference]) => {
            normal.iter().map(|&x| if dot(incident, reference) < 0.0 { x } else { -x }).collect()
        }
        ("reflect", [incident, normal]) => combine(1.0, incident, -2.0 * dot(normal, incident), normal),
        ("refract", [incident, normal, ratio]) => {
            let &[ratio] = &ratio[..] else { return None };
            let cosine = dot(normal, incident);
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            if k < 0.0 {
                vec![0.0; length]
            } else {
                combine(ratio, incident, -(ratio * cosine + libm::sqrt(k)), normal)
            }
        }
        _ => return None,
    };
    Constant::vector(result.into_iter().map(|x| Scalar::float(kind, x)))
}
