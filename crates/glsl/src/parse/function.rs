//! Prototypes, definitions and subroutines: GLSL 4.60 section 6.1.

use ir::{ImageKind, ImageType, Subroutine, SubroutineTypeId, Type, TypeId};

use super::Parser;
use super::function_state::FunctionState;
use super::function_table::OverloadKey;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::resource::UNIFORM_LOCATIONS;
use super::scope::Symbol;
use super::specifier::Declarator;
use crate::dialect::NEVER;
use crate::features::V120;
use crate::keyword::Keyword;
use crate::names::{Name, Names};
use crate::report::Result;
use crate::signature::{Parameter, Passing, Signature};
use crate::token::{Kind, Punct};
use crate::tree::{Function, FunctionId, VarFlags, Variable, VariableId};
use crate::{flow, limits};

impl Parser<'_> {
    /// Goes on from the result type.
    pub(super) fn function(&mut self, qualifiers: &Qualifiers, result: TypeId) -> Result<()> {
        let (name, span) = self.identifier()?;
        let result = self.as_handles(result);
        let is_subroutine = !qualifiers.subroutine_types.is_empty();
        let words = KeywordSet::PRECISION.with(&[Keyword::Precise, Keyword::Subroutine, Keyword::NonUniform]);
        self.allow_only(qualifiers, words, KeySet::NONE.with_if(is_subroutine, &[Key::Index]), "a function");
        if self.is_array(result) {
            self.require(V120, span, "returning an array");
        }
        if self.is_unsized(result) || self.is_opaque(result) {
            return self.fail(span, format!("a function cannot return `{}`", self.type_name(result)));
        }
        let decorations = self.common_decorations(qualifiers, Declarator { name, ty: result, span });
        let signature = Signature { result, ..Signature::default() };
        let mut function = Function { name, span, decorations, signature, ..Function::default() };
        self.parameters(&mut function)?;
        self.attributes()?;
        let has_body = self.cursor.at(Punct::LeftBrace);
        if !self.scopes.is_global() && (has_body || self.reaches(120, 100)) {
            return self.fail(span, "a function cannot be declared inside another; is a `}` missing before this?");
        }
        if qualifiers.has(Keyword::Subroutine) && !is_subroutine {
            self.subroutine_type(function);
            return self.expect(Punct::Semicolon);
        }
        let id = self.declare_function(function, has_body)?;
        if !has_body {
            self.error_if(is_subroutine, span, "a subroutine must be declared with its body");
            return self.end_statement();
        }
        if is_subroutine {
            self.subroutine(qualifiers, id);
        }
        let overloads = self.functions.named(name);
        let is_overloaded = overloads.len() > 1 && self.tree.subroutines.iter().any(|id| overloads.contains(id));
        self.error_if(is_overloaded, span, "a subroutine cannot be overloaded");
        self.function_body(id)
    }

    fn parameters(&mut self, function: &mut Function) -> Result<()> {
        self.expect(Punct::LeftParen)?;
        if self.cursor.peek().kind == Kind::Type(TypeId::VOID) && self.cursor.ahead(1).is(Punct::RightParen) {
            self.cursor.bump();
        }
        while !self.cursor.eat(Punct::RightParen) {
            if !function.parameters.is_empty() && !self.cursor.eat(Punct::Comma) {
                return Err(self.expected("`,` or `)`"));
            }
            let (id, passing) = self.parameter()?;
            function.parameters.push(id);
            function.signature.parameters.push(Parameter { ty: self.tree.variables[id].ty, passing });
        }
        Ok(())
    }

    fn parameter(&mut self) -> Result<(VariableId, Passing)> {
        use Keyword::*;
        let start = self.cursor.peek().span;
        let qualifiers = self.qualifiers()?;
        let mut base = self.type_specifier()?;
        if matches!(qualifiers.storage(), Some(Out | InOut)) {
            base = self.as_handles(base);
        }
        let declarator = match self.cursor.peek().kind {
            Kind::Identifier(_) => self.declarator(base)?,
            _ => Declarator { name: Names::EMPTY, ty: base, span: self.cursor.since(start) },
        };
        let Declarator { name, ty, span } = declarator;
        if ty == TypeId::VOID || self.is_unsized(ty) {
            return self.fail(span, format!("a parameter cannot have the type `{}`", self.type_name(ty)));
        }
        let has_memory = matches!(
            self.base_type(ty),
            Type::Image(ImageType { kind: ImageKind::Image, .. }) | Type::Reference(_) | Type::Handle(_)
        );
        let mut words = KeywordSet::PRECISION.with(&[Const, In, Out, InOut, Precise, NonUniform]);
        if has_memory {
            words = words.union(KeywordSet::MEMORY);
        }
        self.allow_only(&qualifiers, words, KeySet::NONE, "this parameter");
        let passing = match qualifiers.storage() {
            // A query is never copied, so the function works on the caller's in any case.
            _ if self.base_type(ty) == Type::RayQuery => Passing::In,
            Some(Out) => Passing::Out,
            Some(InOut) => Passing::InOut,
            _ => Passing::In,
        };
        if passing != Passing::In {
            self.error_if(qualifiers.has(Const), span, "a `const` parameter cannot be an output");
            self.error_if(self.is_opaque(ty), span, "a parameter of an opaque type cannot be an output");
            if self.is_array(ty) && !self.is_es() {
                self.require(V120, span, "an array as an output parameter");
            }
        }
        let mut decorations = self.common_decorations(&qualifiers, declarator);
        decorations.access = qualifiers.access();
        let flags = if qualifiers.has(Const) { VarFlags::READ_ONLY } else { VarFlags::empty() };
        let id = self.tree.variables.push(Variable { name, ty, decorations, span, flags, ..Variable::default() });
        Ok((id, passing))
    }

    /// Enters a new overload, or finds the prototype that this repeats.
    fn declare_function(&mut self, function: Function, has_body: bool) -> Result<FunctionId> {
        let Function { name, span, ref signature, .. } = function;
        // GLSL 1.10 keeps the names of functions apart from those of variables.
        if self.reaches(120, 100) || matches!(self.scopes.own(name), Some(Symbol::Type(_))) {
            self.declare(name, span, Symbol::Functions);
        } else {
            self.check_name(name, span);
        }
        let is_wrong_main = name == Names::MAIN && *signature != Signature::default();
        self.error_if(is_wrong_main, span, "`main` must take no parameters and return `void`");
        if self.is_es() && self.replaces_builtin(name, signature) {
            let message = format!("`{}` is built in, and GLSL ES does not let it be declared again", &self.names[name]);
            self.report.error(span, message);
        }
        let parameter_types = signature.parameters.iter().map(|parameter| parameter.ty).collect();
        let key = OverloadKey { name, parameter_types };
        let Some(id) = self.functions.find(&key) else {
            let id = self.tree.functions.push(function);
            self.functions.add(key, id, &self.shader.types);
            return Ok(id);
        };
        let earlier = &self.tree.functions[id];
        if let Some(fault) = self.redeclaration_fault(earlier, &function, has_body) {
            return Err(self.report.conflict(span, format!("`{}` {fault}", &self.names[name]), earlier.span));
        }
        if has_body {
            self.tree.functions[id] = function;
        }
        Ok(id)
    }

    /// What is wrong with declaring an overload `again`, as the end of a sentence about it.
    fn redeclaration_fault(&self, earlier: &Function, again: &Function, has_body: bool) -> Option<&'static str> {
        let qualifiers = |&id: &VariableId| {
            let Variable { flags, ref decorations, .. } = self.tree.variables[id];
            (flags & VarFlags::READ_ONLY, decorations.access, decorations.precision)
        };
        let has_same_qualifiers = earlier.signature == again.signature
            && earlier.decorations.precision == again.decorations.precision
            && earlier.parameters.iter().map(qualifiers).eq(again.parameters.iter().map(qualifiers));
        let is_es_100 = self.is_es() && !self.reaches(NEVER, 300);
        if earlier.signature.result != again.signature.result {
            Some("was declared with another result type")
        } else if earlier.body.is_some() && has_body {
            Some("already has a body")
        } else if !has_same_qualifiers {
            Some("was declared with other qualifiers")
        } else if is_es_100 && earlier.body.is_none() && !has_body {
            Some("already has a prototype")
        } else {
            None
        }
    }

    /// GLSL ES 1.00 lets a built-in function gain overloads; later versions keep the whole name.
    fn replaces_builtin(&mut self, name: Name, signature: &Signature) -> bool {
        if !self.is_builtin_function(name) {
            return false;
        }
        if self.reaches(NEVER, 300) {
            return true;
        }
        let first = signature.parameters.first().map_or(TypeId::VOID, |first| first.ty);
        let overloads = self.builtin_overloads(name, first);
        overloads.iter().any(|overload| self.allows(overload.gate) && overload.signature.takes_same_types(signature))
    }

    fn function_body(&mut self, id: FunctionId) -> Result<()> {
        self.current = FunctionState::at_start_of(id);
        let errors_before = self.report.errors;
        let start = self.cursor.position();
        let mut statements = Vec::new();
        let parsed = self.scoped(|this| {
            this.declare_parameters(id);
            this.braces(&mut statements)
        });
        for span in self.directives.global_pragmas_within(start..self.cursor.position()) {
            self.report.error(span, "this pragma cannot stand inside a function");
        }
        let has_returned = self.current.has_returned;
        self.current = FunctionState::default();

        let function = &mut self.tree.functions[id];
        function.body = Some(flow::function_body(statements));
        // After another error, the `return` may be in what was skipped.
        if function.signature.result != TypeId::VOID && !has_returned && self.report.errors == errors_before {
            self.report.error(function.span, format!("`{}` never returns its result", &self.names[function.name]));
        }
        parsed
    }

    fn declare_parameters(&mut self, id: FunctionId) {
        for position in 0..self.tree.functions[id].parameters.len() {
            let parameter = self.tree.functions[id].parameters[position];
            let Variable { name, span, .. } = self.tree.variables[parameter];
            if name == Names::EMPTY {
                self.error_if(!self.is_es() && !self.is_vulkan(), span, "this parameter needs a name");
            } else {
                self.declare(name, span, Symbol::Variable(parameter));
            }
        }
    }

    /// Declares the type of `subroutine R name(…);`. Units that declare one name share the type.
    fn subroutine_type(&mut self, prototype: Function) {
        let Function { name, span, .. } = &prototype;
        let types = &mut self.shader.types;
        let known = types.subroutine_names.iter().find_map(|(id, known)| (known == &self.names[*name]).then_some(id));
        let id = known.unwrap_or_else(|| types.subroutine_names.push(self.names[*name].into()));
        let ty = types.intern(Type::Subroutine(id));
        self.declare(*name, *span, Symbol::Type(ty));
        self.tree.functions.push(Function { subroutine_type: Some(id), ..prototype });
    }

    /// The function that says what a subroutine type takes and gives.
    pub(super) fn subroutine_prototype(&self, ty: SubroutineTypeId) -> FunctionId {
        let mut functions = self.tree.functions.handles();
        functions.rfind(|&id| self.tree.functions[id].subroutine_type == Some(ty)).expect("a type has its prototype")
    }

    fn subroutine(&mut self, qualifiers: &Qualifiers, id: FunctionId) {
        let Function { name, span, .. } = self.tree.functions[id];
        for &ty in &qualifiers.subroutine_types {
            let prototype = &self.tree.functions[self.subroutine_prototype(ty)];
            if prototype.signature != self.tree.functions[id].signature {
                let message = format!("this does not match the subroutine type `{}`", &self.names[prototype.name]);
                self.report.conflict(span, message, prototype.span);
            }
        }
        if let Some(item) = qualifiers.item(Key::Index) {
            self.require(UNIFORM_LOCATIONS, item.span, "an `index` on a subroutine");
        }
        let index = self.value_below(qualifiers, Key::Index, 1, limits::SUBROUTINES);
        let is_taken = index.is_some() && self.shader.subroutines.iter().any(|other| other.index == index);
        self.error_if(is_taken, span, "another subroutine has this index");
        if self.tree.subroutines.len() == limits::SUBROUTINES as usize {
            self.report.error(span, format!("this passes the limit of {} subroutines", limits::SUBROUTINES));
        }
        let types = qualifiers.subroutine_types.clone();
        self.shader.subroutines.push(Subroutine { name: self.names[name].into(), index, types });
        self.tree.subroutines.push(id);
    }
}
