//! Finds the values of const-expressions, and the types that expressions name.

use super::Restater;
use super::scope::Meaning;
use crate::constant::{self, Constant, Constructor, Kind, Scalar, Type};
use crate::syntax::{ExprId, ExprKind};

pub type Evaluated = Result<Constant, NoValue>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoValue {
    /// It depends on something that is not constant.
    NotConstant,
    /// Its operands are constant. It is wrong, or else it has one of naga's own types.
    Unknown,
}

/// A built-in name of a type, or of a constructor that infers one.
pub fn predeclared_type(name: &str) -> Option<Constructor> {
    let size = |digit: &u8| matches!(digit, b'2'..=b'4').then(|| usize::from(digit - b'0'));
    let (shape, suffix) = match name.as_bytes() {
        b"array" => return Some(Constructor::Array),
        [b'v', b'e', b'c', components, suffix @ ..] => (Constructor::Vector(size(components)?), suffix),
        [b'm', b'a', b't', columns, b'x', rows, suffix @ ..] => {
            (Constructor::Matrix { columns: size(columns)?, rows: size(rows)? }, suffix)
        }
        _ => return name.parse().ok().map(|kind| Constructor::Typed(Type::Scalar(kind))),
    };
    let kind = match suffix {
        b"" => return Some(shape),
        b"i" => Kind::I32,
        b"u" => Kind::U32,
        b"f" => Kind::F32,
        b"h" => Kind::F16,
        _ => return None,
    };
    shape.result(&[Type::Scalar(kind)]).map(Constructor::Typed)
}

impl Restater<'_> {
    /// The expression must belong to the scope that is open.
    pub(super) fn evaluate(&mut self, id: ExprId) -> Evaluated {
        if let Some(known) = &self.evaluated[id] {
            return known.clone();
        }
        let evaluated = self.compute(id);
        self.evaluated[id] = Some(evaluated.clone());
        evaluated
    }

    fn evaluate_all(&mut self, operands: &[ExprId]) -> Result<Vec<Constant>, NoValue> {
        let values: Vec<_> = operands.iter().map(|&operand| self.evaluate(operand)).collect();
        if values.iter().any(|value| matches!(value, Err(NoValue::NotConstant))) {
            return Err(NoValue::NotConstant);
        }
        values.into_iter().collect()
    }

    fn compute(&mut self, id: ExprId) -> Evaluated {
        let value = match self.file.expressions[id].kind {
            ExprKind::Literal(text) => {
                constant::literal(text).filter(|value| self.allows(value.kind())).map(Constant::from)
            }
            ExprKind::Name { name, ref template } => match self.scopes.meaning(name.text) {
                Some(Meaning::Constant(Ok(value))) if template.is_empty() => return Ok(value.clone()),
                Some(Meaning::Constant(_)) => None,
                _ => return Err(NoValue::NotConstant),
            },
            ExprKind::Parentheses(inner) => return self.evaluate(inner),
            ExprKind::Unary { operator, operand } => constant::unary(operator, &self.evaluate(operand)?),
            ExprKind::Binary { operator: operator @ ("&&" | "||"), left, right } => {
                self.short_circuit(operator, left, right)?.map(|holds| Scalar::Bool(holds).into())
            }
            ExprKind::Binary { operator, left, right } => {
                let operands = self.evaluate_all(&[left, right])?;
                constant::binary(operator, &operands[0], &operands[1])
            }
            ExprKind::Index { base, index } => {
                let operands = self.evaluate_all(&[base, index])?;
                let index = operands[1].as_scalar().and_then(Scalar::as_integer);
                index.and_then(|index| operands[0].element(index.try_into().ok()?))
            }
            ExprKind::Member { base, member } => self.evaluate(base)?.member(member.text),
            ExprKind::Call { callee, ref arguments } => self.call(callee, arguments)?,
        };
        value.filter(|value| self.afford(value)).ok_or(NoValue::Unknown)
    }

    /// `&&` or `||`. Where the left side decides, the right side need not have a value.
    fn short_circuit(&mut self, operator: &str, left: ExprId, right: ExprId) -> Result<Option<bool>, NoValue> {
        let deciding = operator == "||";
        let truth = |value: &Constant| value.as_scalar()?.as_bool();
        let right = self.evaluate(right);
        if matches!(right, Err(NoValue::NotConstant)) {
            return Err(NoValue::NotConstant);
        }
        Ok(match (truth(&self.evaluate(left)?), right) {
            (Some(left), Ok(right)) => truth(&right).map(|right| if left == deciding { left } else { right }),
            (left, _) => left.filter(|&left| left == deciding),
        })
    }

    fn call(&mut self, callee: ExprId, arguments: &[ExprId]) -> Result<Option<Constant>, NoValue> {
        let (name, template) = self.file.as_name(callee).expect("only a name is called");
        let is_built_in = match self.scopes.meaning(name) {
            None => true,
            Some(Meaning::Type(_)) => false,
            Some(_) => return Err(NoValue::NotConstant),
        };
        let arguments = self.evaluate_all(arguments)?;
        if let Some(constructor) = self.constructor(callee) {
            return Ok(constant::construct(constructor, &arguments));
        }
        Ok(match (name, template, &arguments[..]) {
            _ if !is_built_in => None,
            ("bitcast", &[ty], [operand]) => self.named_type(ty).and_then(|ty| constant::bitcast(&ty, operand)),
            (_, [], _) => constant::call(name, &arguments),
            _ => None,
        })
    }

    /// Without its directive, `f16` is left for naga to refuse.
    fn allows(&self, kind: Kind) -> bool {
        kind != Kind::F16 || self.has_f16
    }

    pub(super) fn constructor(&mut self, callee: ExprId) -> Option<Constructor> {
        let (name, template) = self.file.as_name(callee)?;
        let may_infer = template.is_empty() && self.scopes.find(name).is_none();
        match predeclared_type(name) {
            None | Some(Constructor::Typed(_)) => {}
            inferring if may_infer => return inferring,
            Some(_) => {}
        }
        self.named_type(callee).map(Constructor::Typed)
    }

    /// The type that an expression names, if [`Type`] can hold it.
    pub(super) fn named_type(&mut self, id: ExprId) -> Option<Type> {
        let (name, template) = self.file.as_name(id)?;
        match self.scopes.meaning(name) {
            Some(Meaning::Type(ty)) if template.is_empty() => return ty.clone(),
            Some(_) => return None,
            None => {}
        }
        let ty = match (predeclared_type(name), template) {
            (Some(Constructor::Typed(ty)), []) => ty,
            (Some(Constructor::Array), &[element]) => Type::array(self.named_type(element)?, 0)?,
            (Some(Constructor::Array), &[element, length]) => {
                let length = self.evaluate(length).ok()?.as_scalar()?.as_integer()?;
                let length = i32::try_from(length).ok().filter(|&length| length > 0)?;
                Type::array(self.named_type(element)?, length as usize)?
            }
            (Some(Constructor::Typed(_)), _) => return None,
            (shape, &[component]) => {
                let Type::Scalar(kind) = self.named_type(component)? else { return None };
                match shape {
                    Some(shape) => shape.result(&[Type::Scalar(kind)])?,
                    None if name == "atomic" => Type::Atomic(kind),
                    None => return None,
                }
            }
            _ => return None,
        };
        ty.kind().is_none_or(|kind| self.allows(kind)).then_some(ty)
    }
}
