//! Calls, and the choice among overloads: GLSL 4.60 section 6.1.1.

use std::cmp::Ordering;

use ir::{Access, SubroutineTypeId, Type, TypeId};
use smallvec::{SmallVec, smallvec};
use source::{Diagnostic, Span};

use super::Parser;
use super::conversion::Conversion;
use super::expression::Arguments;
use super::function_table::OverloadKey;
use crate::builtins::{Overload, exact_overload};
use crate::features::{EXPLICIT_TYPES, RANKED_CONVERSIONS};
use crate::names::Name;
use crate::report::{Reported, Result};
use crate::signature::{ExprFlags, Parameter, Passing, Signature};
use crate::tree::{Call, ExprId, ExprKind, FunctionId};

/// How many overloads an error lists.
const LISTED: usize = 8;

#[derive(Clone, Copy)]
enum Callee<'a> {
    User(FunctionId),
    Builtin(&'a Overload),
}

enum Choice<'a> {
    One(Callee<'a>),
    Several,
    None,
}

impl Parser<'_> {
    /// Goes on from the function's name.
    pub(super) fn call(&mut self, name: Name, name_span: Span) -> Result<ExprId> {
        if let Some(special) = self.special_call(name, name_span) {
            return special;
        }
        let arguments = self.arguments()?;
        self.resolve_call(name, name_span, arguments)
    }

    #[inline(never)]
    fn resolve_call(&mut self, name: Name, name_span: Span, mut arguments: Arguments) -> Result<ExprId> {
        let span = self.cursor.since(name_span);
        let key = OverloadKey { name, parameter_types: self.argument_types(&arguments) };
        let is_declared = !self.functions.named(name).is_empty();
        if !is_declared
            && let Some(overload) =
                exact_overload(&self.names[name], &key.parameter_types, &self.dialect, &mut self.shader.types)
        {
            self.pass(&overload.signature.parameters, &mut arguments)?;
            return self.builtin_call(name, &overload, &arguments, span);
        }
        let exact = self.functions.find(&key);
        let own: SmallVec<[FunctionId; 2]> = match exact {
            Some(id) => smallvec![id],
            None if is_declared => self.functions.shaped_like(&key, self.types()).into(),
            None => SmallVec::new(),
        };
        let types = key.parameter_types;
        // In the first desktop versions, declaring a function hides every built-in of its name.
        let hides_builtins = is_declared && !self.reaches(130, 100);
        let mut overloads = None;
        if exact.is_none() && !hides_builtins {
            let first = self.without_handle(types.first().copied().unwrap_or(TypeId::VOID));
            overloads = Some(self.builtin_overloads(name, first));
        }
        let overloads = overloads.as_deref().unwrap_or_default();
        let available = overloads.iter().filter(|overload| self.allows(overload.gate)).map(Callee::Builtin);
        match self.choose(own.iter().map(|&id| Callee::User(id)).chain(available), &types) {
            Choice::One(Callee::User(id)) => {
                self.pass_to_function(id, &mut arguments, span)?;
                let list = self.tree.add_list(&arguments);
                Ok(self.add(
                    ExprKind::Call(id, list),
                    self.tree.functions[id].signature.result,
                    span,
                    ExprFlags::empty(),
                ))
            }
            Choice::One(Callee::Builtin(overload)) => {
                self.pass(&overload.signature.parameters, &mut arguments)?;
                self.builtin_call(name, overload, &arguments, span)
            }
            Choice::Several => {
                let message =
                    format!("more than one `{}` can take ({})", &self.names[name], self.type_list(&arguments));
                self.fail(span, message)
            }
            Choice::None => {
                let declared = self.functions.named(name).to_vec();
                Err(self.no_overload(name, name_span, &declared, overloads, &arguments))
            }
        }
    }

    /// A call through a subroutine uniform.
    pub(super) fn dispatch(&mut self, selector: ExprId, ty: SubroutineTypeId) -> Result<ExprId> {
        let prototype = self.subroutine_prototype(ty);
        let mut arguments = self.arguments()?;
        let span = self.cursor.since(self.expr(selector).span);
        let function = &self.tree.functions[prototype];
        let types = self.argument_types(&arguments);
        if !self.accepts(Callee::User(prototype), &types) {
            return Err(self.no_overload(function.name, span, &[prototype], &[], &arguments));
        }
        let result = function.signature.result;
        self.pass_to_function(prototype, &mut arguments, span)?;
        let list = self.tree.add_list(&arguments);
        Ok(self.add(ExprKind::Dispatch(selector, prototype, list), result, span, ExprFlags::empty()))
    }

    fn argument_types(&self, arguments: &[ExprId]) -> SmallVec<[TypeId; 8]> {
        arguments.iter().map(|&argument| self.expr(argument).ty).collect()
    }

    fn signature<'a>(&'a self, callee: Callee<'a>) -> &'a Signature {
        match callee {
            Callee::User(id) => &self.tree.functions[id].signature,
            Callee::Builtin(overload) => &overload.signature,
        }
    }

    fn is_exact(&self, callee: Callee, types: &[TypeId]) -> bool {
        let parameters = &self.signature(callee).parameters;
        parameters.len() == types.len() && parameters.iter().zip(types).all(|(parameter, &ty)| parameter.ty == ty)
    }

    fn accepts(&self, callee: Callee, types: &[TypeId]) -> bool {
        let parameters = &self.signature(callee).parameters;
        let fits = |(parameter, &ty): (&Parameter, &TypeId)| match parameter.passing {
            Passing::In | Passing::Constant => self.converts(ty, parameter.ty),
            Passing::Out => self.converts(parameter.ty, ty),
            Passing::InOut | Passing::Memory | Passing::Interpolant => parameter.ty == ty,
        };
        parameters.len() == types.len() && parameters.iter().zip(types).all(fits)
    }

    fn choose<'a>(&self, callees: impl Iterator<Item = Callee<'a>> + Clone, types: &[TypeId]) -> Choice<'a> {
        if let Some(exact) = callees.clone().find(|&callee| self.is_exact(callee, types)) {
            return Choice::One(exact);
        }
        let viable: Vec<_> = callees.filter(|&callee| self.accepts(callee, types)).collect();
        match viable.iter().find(|&&one| viable.iter().all(|&other| self.beats(one, other, types))) {
            Some(&best) => Choice::One(best),
            None if viable.is_empty() => Choice::None,
            None => Choice::Several,
        }
    }

    /// Whether `one` is to be preferred to `other`, or is `other`. Both accept arguments of these `types`.
    fn beats(&self, one: Callee, other: Callee, types: &[TypeId]) -> bool {
        let own = self.signature(one);
        let others = self.signature(other);
        if own.takes_same_types(others) {
            // A function of the user's replaces the built-in that takes the same types.
            return matches!((one, other), (Callee::User(_), _) | (_, Callee::Builtin(_)));
        }
        let is_ranked = self.allows(RANKED_CONVERSIONS) || self.allows(EXPLICIT_TYPES);
        if !is_ranked && matches!(other, Callee::User(_)) {
            return false;
        }
        // It must be better for some argument, and worse for none.
        let mut is_better = false;
        for ((one, other), &argument) in own.parameters.iter().zip(&others.parameters).zip(types) {
            match self.argument_conversion(one, argument).compare(self.argument_conversion(other, argument)) {
                Ordering::Less => is_better = true,
                Ordering::Equal => {}
                Ordering::Greater => return false,
            }
        }
        is_better
    }

    fn argument_conversion(&self, parameter: &Parameter, argument: TypeId) -> Conversion {
        if parameter.passing == Passing::Out {
            Conversion::between(self.types(), parameter.ty, argument)
        } else {
            Conversion::between(self.types(), argument, parameter.ty)
        }
    }

    /// Converts the arguments that are copied in, and checks the others.
    fn pass(&mut self, parameters: &[Parameter], arguments: &mut [ExprId]) -> Result<()> {
        for (parameter, argument) in parameters.iter().zip(arguments) {
            if !matches!(parameter.passing, Passing::Out | Passing::Memory) {
                self.read(*argument)?;
            }
            match parameter.passing {
                Passing::In | Passing::Constant => *argument = self.convert(*argument, parameter.ty),
                Passing::Out | Passing::InOut => self.write(*argument)?,
                Passing::Memory | Passing::Interpolant => {}
            }
        }
        Ok(())
    }

    fn pass_to_function(&mut self, id: FunctionId, arguments: &mut [ExprId], span: Span) -> Result<()> {
        self.pass(&self.tree.functions[id].signature.parameters.clone(), arguments)?;
        for (position, &argument) in arguments.iter().enumerate() {
            if let Type::Image(_) = self.base_type(self.expr(argument).ty) {
                let parameter = self.tree.functions[id].parameters[position];
                let mut kept = self.tree.variables[parameter].decorations.access;
                if self.reaches(430, 310) {
                    kept |= Access::RESTRICT;
                }
                let is_lost = self.root(argument).is_some_and(|root| !kept.contains(root.access));
                let message = "the parameter lacks a memory qualifier that this image has";
                self.error_if(is_lost, self.expr(argument).span, message);
            }
        }
        if let Some(caller) = self.current.function {
            self.tree.functions[caller].calls.push(Call { callee: id, span });
        }
        Ok(())
    }

    pub(super) fn type_list(&self, arguments: &[ExprId]) -> String {
        arguments.iter().map(|&argument| self.type_name(self.expr(argument).ty)).collect::<Vec<_>>().join(", ")
    }

    #[cold]
    fn no_overload(
        &mut self,
        name: Name,
        span: Span,
        own: &[FunctionId],
        overloads: &[Overload],
        arguments: &[ExprId],
    ) -> Reported {
        let types = self.argument_types(arguments);
        let call = format!("`{}({})`", &self.names[name], self.type_list(arguments));
        let is_builtin = self.is_builtin_function(name);
        if own.is_empty() && !is_builtin {
            return self.undeclared(name, span, "function");
        }
        if self.scopes.is_poisoned(name) && !is_builtin {
            return Reported;
        }
        if let Some(gated) = overloads.iter().find(|overload| self.is_exact(Callee::Builtin(overload), &types)) {
            return self.refuse(gated.gate, span, &call);
        }
        let available = overloads.iter().filter(|overload| self.allows(overload.gate)).map(Callee::Builtin);
        let mut candidates: Vec<_> = own.iter().map(|&id| Callee::User(id)).chain(available).collect();
        candidates.sort_by_key(|&callee| {
            let parameters = &self.signature(callee).parameters;
            let misfits = parameters.iter().zip(&types).filter(|&(parameter, &ty)| !self.converts(ty, parameter.ty));
            (parameters.len().abs_diff(types.len()), misfits.count())
        });
        let mut error = Diagnostic::error(span, format!("there is no {call}"));
        for &callee in candidates.iter().take(LISTED) {
            let place = if let Callee::User(id) = callee { Some(self.tree.functions[id].span) } else { None };
            error = error.with_note(place, format!("there is `{}`", self.describe(name, self.signature(callee))));
        }
        if candidates.len() > LISTED {
            error = error.with_note(None, format!("and there are {} more", candidates.len() - LISTED));
        }
        if let Some(&nearest) = candidates.first() {
            let mut pairs = self.signature(nearest).parameters.iter().zip(&types);
            if let Some(hint) = pairs.find_map(|(parameter, &ty)| self.conversion_hint(parameter.ty, ty)) {
                error = error.with_note(None, hint);
            }
        }
        self.report.add(error)
    }

    fn describe(&self, name: Name, signature: &Signature) -> String {
        let parameter = |parameter: &Parameter| match parameter.passing {
            Passing::Out => format!("out {}", self.type_name(parameter.ty)),
            Passing::InOut | Passing::Memory => format!("inout {}", self.type_name(parameter.ty)),
            _ => self.type_name(parameter.ty),
        };
        let parameters: Vec<_> = signature.parameters.iter().map(parameter).collect();
        format!("{} {}({})", self.type_name(signature.result), &self.names[name], parameters.join(", "))
    }
}
