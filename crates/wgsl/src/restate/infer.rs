//! The types of most expressions, for splitting a function and for telling a swizzle from a member. They hold for valid
//! code only. A statement that has a type which is not found here is not moved.

use super::Restater;
use super::scope::Meaning;
use crate::constant::{self, Kind, Type};
use crate::syntax::{ExprId, ExprKind, Variable};

impl Restater<'_> {
    pub(super) fn variable_type(&mut self, variable: &Variable) -> Option<Type> {
        match variable.ty {
            Some(ty) => self.named_type(ty),
            None => Some(self.infer(variable.initializer?)?.concrete()).filter(Type::has_name),
        }
    }

    /// Only a const-expression can be abstract.
    pub(super) fn infer(&mut self, id: ExprId) -> Option<Type> {
        if let Ok(value) = self.evaluate(id) {
            return Some(value.ty);
        }
        let ty = match self.file.expressions[id].kind {
            ExprKind::Name { name, .. } => match self.scopes.meaning(name.text)? {
                Meaning::Variable(ty) | Meaning::Value(ty) => ty.clone(),
                _ => None,
            },
            ExprKind::Parentheses(operand) | ExprKind::Unary { operator: "-" | "!" | "~", operand } => {
                self.infer(operand)
            }
            ExprKind::Unary { operator: "*", operand } => self.pointee(operand),
            ExprKind::Literal(_) | ExprKind::Unary { .. } => None,
            ExprKind::Binary { operator, left, right } => {
                constant::binary_type(operator, &self.infer(left)?, &self.infer(right)?)
            }
            ExprKind::Index { base, .. } => self.infer(base).or_else(|| self.pointee(base))?.element(),
            ExprKind::Member { base, member } => self.infer(base).or_else(|| self.pointee(base))?.member(member.text),
            ExprKind::Call { callee, ref arguments } => self.infer_call(callee, arguments),
        };
        ty.map(|ty| ty.concrete())
    }

    /// The template list in the declared type of a pointer or texture.
    fn handle_template(&self, id: ExprId) -> Option<Vec<ExprId>> {
        let (name, _) = self.file.as_name(id)?;
        let &Meaning::Handle(ty) = self.scopes.meaning(name)? else { return None };
        let (_, template) = self.file.as_name(ty)?;
        // The declaration belongs to module scope, so a local name must not be taken for one of its own.
        for &argument in template {
            let (name, inner) = self.file.as_name(argument)?;
            let is_local = self.scopes.find(name).is_some_and(|found| found.depth > 0);
            if is_local || !inner.is_empty() {
                return None;
            }
        }
        Some(template.into())
    }

    fn pointee(&mut self, pointer: ExprId) -> Option<Type> {
        let template = self.handle_template(pointer)?;
        self.named_type(*template.get(1)?)
    }

    fn infer_call(&mut self, callee: ExprId, arguments: &[ExprId]) -> Option<Type> {
        let (name, template) = self.file.as_name(callee)?;
        let constructor = self.constructor(callee);
        match (self.scopes.meaning(name), &constructor) {
            (Some(Meaning::Function(result)), _) => return result.clone(),
            (_, Some(constant::Constructor::Typed(ty))) => return Some(ty.clone()),
            (Some(_), _) => return None,
            (None, _) => {}
        }
        match name {
            "bitcast" => return self.named_type(*template.first()?),
            "all" | "any" => return Some(Type::Scalar(Kind::Bool)),
            _ if name.starts_with("pack") || name == "arrayLength" => return Some(Type::Scalar(Kind::U32)),
            _ if name.starts_with("textureSample") || name == "textureLoad" => {
                let [texel] = self.handle_template(*arguments.first()?)?[..] else { return None };
                return Some(Type::Vector(4, self.named_type(texel)?.kind()?));
            }
            _ => {}
        }
        let mut types: Vec<_> = arguments.iter().map(|&argument| self.infer(argument)).collect::<Option<_>>()?;
        if let Some(constructor) = constructor {
            return constructor.result(&types);
        }
        if name == "select" {
            types.pop();
        }
        let kind = Kind::common(types.iter().map(Type::kind))?;
        match name {
            "dot" | "length" | "distance" | "determinant" => Some(Type::Scalar(kind)),
            _ if constant::is_componentwise(name) || name == "select" => types[0].with_kind(kind),
            _ => None,
        }
    }
}
