//! Declarations and their attributes.

use std::rc::Rc;

use front::inline::Exits;
use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};

use super::evaluate::{Evaluated, NoValue};
use super::expression::LARGEST_REPEATED;
use super::extensions::check_offered;
use super::parts::Splitting;
use super::scope::Meaning;
use super::{Restater, Result, Table};
use crate::constant::{MOST_SCALARS, Member, Structure, Type};
use crate::syntax::*;

/// Whether a const-expression or a type can depend on a declaration.
fn is_static(declaration: &Declaration) -> bool {
    match &declaration.kind {
        DeclarationKind::Variable(variable) => variable.keyword == Keyword::Const,
        kind => matches!(kind, DeclarationKind::Alias { .. } | DeclarationKind::Struct { .. }),
    }
}

/// The constants and types, each after those that it mentions. A cycle is left for naga to report.
fn dependency_order<'a>(file: &'a File<'a>) -> Vec<&'a Declaration<'a>> {
    let statics = || file.declarations.iter().filter(|declaration| is_static(declaration));
    let mut unvisited: FxHashMap<_, _> = statics().filter_map(|found| Some((found.name()?.text, found))).collect();
    let mut order = Vec::new();
    for root in statics().filter_map(Declaration::name) {
        let mut visit = |name| unvisited.remove(name).map(|found| (found, file.names(found.expressions.clone())));
        // A depth-first search: each declaration on the path, with the names that it has yet to mention.
        let mut path = Vec::new();
        path.extend(visit(root.text));
        while let Some((declaration, mentions)) = path.last_mut() {
            match mentions.next() {
                Some((_, name)) => path.extend(visit(name)),
                None => {
                    order.push(*declaration);
                    path.pop();
                }
            }
        }
    }
    order
}

impl<'a> Restater<'a> {
    pub(super) fn declarations(&mut self) -> Result<()> {
        let file = self.file;
        for name in file.declarations.iter().filter_map(Declaration::name) {
            self.scopes.declare(name, Meaning::Value(None))?;
        }
        let statics = dependency_order(file);
        let others = file.declarations.iter().filter(|declaration| !is_static(declaration));
        let in_order: Vec<_> = statics.into_iter().chain(others).collect();
        for declaration in &in_order {
            if let Some(name) = declaration.name() {
                let meaning = self.meaning_of(declaration);
                self.scopes.define(name.text, meaning);
            }
        }
        for declaration in in_order {
            self.declaration(declaration)?;
        }
        Ok(())
    }

    fn meaning_of(&mut self, declaration: &Declaration) -> Meaning {
        match &declaration.kind {
            DeclarationKind::Variable(variable) => match (variable.keyword, variable.ty) {
                (Keyword::Const, _) => Meaning::Constant(self.initial_value(variable)),
                (Keyword::Var, Some(ty)) if variable.template.is_empty() => Meaning::Handle(ty),
                (Keyword::Var, _) => Meaning::Variable(self.variable_type(variable)),
                _ => Meaning::Value(self.variable_type(variable)),
            },
            DeclarationKind::Alias { ty, .. } => Meaning::Type(self.named_type(*ty)),
            DeclarationKind::Struct { name, members } => {
                let name = self.scopes.restated_name(name.text).into_owned();
                let members = members
                    .iter()
                    .map(|member| Some(Member { name: member.name.text.into(), ty: self.named_type(member.ty)? }));
                let structure = members.collect::<Option<_>>().and_then(|members| Structure::declared(name, members));
                Meaning::Type(structure.map(|structure| Type::Struct(Rc::new(structure))))
            }
            DeclarationKind::Function(function) => {
                Meaning::Function(function.result.and_then(|ty| self.named_type(ty)))
            }
            DeclarationKind::Assertion(_) => unreachable!("an assertion has no name"),
        }
    }

    /// In the declared type, if there is one.
    pub(super) fn initial_value(&mut self, variable: &Variable) -> Evaluated {
        let value = self.evaluate(variable.initializer.ok_or(NoValue::NotConstant)?)?;
        let Some(ty) = variable.ty else { return Ok(value) };
        let coerced = self.named_type(ty).and_then(|ty| value.coerce(&ty));
        coerced.filter(|coerced| self.afford(coerced)).ok_or(NoValue::Unknown)
    }

    fn declaration(&mut self, declaration: &'a Declaration<'a>) -> Result<()> {
        let span = declaration.span;
        let meaning = declaration.name().and_then(|name| self.scopes.meaning(name.text));
        let is_folded = matches!(meaning, Some(Meaning::Constant(Ok(_))));
        let takes_attributes = !is_static(declaration) && declaration.name().is_some();
        if let Some(attribute) = declaration.attributes.first()
            && !takes_attributes
        {
            return Err(Diagnostic::error(attribute.span, "this declaration can have no attribute"));
        }
        self.attributes(&declaration.attributes)?;
        match &declaration.kind {
            DeclarationKind::Variable(_) if is_folded => return Ok(()),
            DeclarationKind::Variable(variable) => self.global_variable(variable, span)?,
            DeclarationKind::Alias { name, ty } => {
                self.put("alias", span);
                self.name(*name);
                self.put("=", span);
                self.expression(*ty)?;
            }
            DeclarationKind::Struct { name, members } => {
                self.put("struct", span);
                self.name(*name);
                self.put("{", span);
                for member in members {
                    self.attributes(&member.attributes)?;
                    self.put(&format!("{}:", member.name.text), member.name.span);
                    self.expression(member.ty)?;
                    self.put(",", span);
                }
                self.put("}", span);
            }
            DeclarationKind::Function(function) => self.function(function, declaration)?,
            DeclarationKind::Assertion(condition) => self.assertion(*condition, span)?,
        }
        self.put(";", span);
        Ok(())
    }

    fn global_variable(&mut self, variable: &Variable, span: Span) -> Result<()> {
        if variable.keyword == Keyword::Const
            && self.variable_type(variable).is_some_and(|ty| ty.scalar_count() > MOST_SCALARS)
        {
            let message = format!("this constant has more than the limit of {MOST_SCALARS} scalars");
            return Err(Diagnostic::error(span, message));
        }
        let name = self.scopes.restated_name(variable.name.text);
        let is_private =
            matches!(variable.template[..], [space] if matches!(self.file.as_name(space), Some(("private", _))));
        // A large initial value goes into a table, and not into the text.
        if let Ok(value) = self.initial_value(variable)
            && is_private
            && value.scalars.len() > LARGEST_REPEATED
            && let Some(value) = value.concretize()
            && value.ty.has_name()
        {
            self.put(&format!("var<private> {name}: {}", value.ty), span);
            self.tables.insert(name.into(), Table { value, is_constant: false });
            return Ok(());
        }
        self.variable(variable, &name, span)
    }

    /// Writes a `var`, `let`, `const` or `override` under `name`, without the semicolon.
    pub(super) fn variable(&mut self, variable: &Variable, name: &str, span: Span) -> Result<()> {
        self.put(variable.keyword.into(), span);
        self.template(&variable.template, span)?;
        self.put(name, variable.name.span);
        if let Some(ty) = variable.ty {
            self.put(":", span);
            self.expression(ty)?;
        }
        if let Some(initializer) = variable.initializer {
            self.put("=", span);
            self.expression(initializer)?;
        }
        Ok(())
    }

    /// naga takes a parenthesis after the keyword for one around the whole condition.
    pub(super) fn assertion(&mut self, condition: ExprId, span: Span) -> Result<()> {
        self.put("const_assert (", span);
        self.expression(condition)?;
        self.put(")", span);
        Ok(())
    }

    fn function(&mut self, function: &'a Function<'a>, declaration: &Declaration) -> Result<()> {
        let Function { name, parameters, result_attributes, result, body } = function;
        if result.is_some() && body.behaviour().exits.contains(Exits::NEXT) {
            let message = format!("`{}` can come to its end without returning a value", name.text);
            return Err(Diagnostic::error(name.span, message));
        }
        self.put("fn", declaration.span);
        self.name(*name);
        self.put("(", name.span);
        // A parameter hides nothing from the types of the signature.
        let mut meanings = Vec::new();
        for parameter in parameters {
            self.attributes(&parameter.attributes)?;
            let restated = self.scopes.local_name(parameter.name.text);
            self.put(&format!("{restated}:"), parameter.name.span);
            self.expression(parameter.ty)?;
            self.put(",", parameter.name.span);
            meanings.push(match self.named_type(parameter.ty) {
                Some(ty) => Meaning::Value(Some(ty)),
                None => Meaning::Handle(parameter.ty),
            });
        }
        self.put(")", name.span);
        if let Some(result) = *result {
            self.put("->", name.span);
            self.attributes(result_attributes)?;
            self.expression(result)?;
        }

        self.splitting = Splitting::of(self.file, declaration);
        self.scopes.open();
        for (parameter, meaning) in parameters.iter().zip(meanings) {
            self.scopes.declare(parameter.name, meaning)?;
        }
        self.put("{", body.span);
        self.statements(&body.statements)?;
        self.put("}", body.span);
        self.scopes.close();
        self.splitting = None;
        Ok(())
    }

    fn attributes(&mut self, attributes: &[Attribute]) -> Result<()> {
        for attribute in attributes {
            self.put("@", attribute.span);
            self.attribute_contents(attribute)?;
        }
        Ok(())
    }

    pub(super) fn attribute_contents(&mut self, Attribute { name, arguments, span }: &Attribute) -> Result<()> {
        self.put(name.text, name.span);
        if arguments.is_empty() {
            return Ok(());
        }
        self.put("(", *span);
        if matches!(name.text, "builtin" | "interpolate" | "diagnostic" | "early_depth_test") {
            self.attribute_words(name.text, arguments)?;
        } else {
            self.list(arguments)?;
        }
        self.put(")", *span);
        Ok(())
    }

    /// Arguments that are words of the attribute's own, which no declaration hides.
    fn attribute_words(&mut self, attribute: &str, arguments: &[ExprId]) -> Result<()> {
        let mut words = Vec::new();
        for &argument in arguments {
            let Expression { ref kind, span, .. } = self.file.expressions[argument];
            let word = match *kind {
                ExprKind::Name { name, .. } => {
                    check_offered(name)?;
                    name.text.into()
                }
                ExprKind::Member { base, member } if let Some((group, _)) = self.file.as_name(base) => {
                    format!("{group}.{}", member.text)
                }
                _ => return Err(Diagnostic::error(span, format!("`@{attribute}` takes names, and not this"))),
            };
            words.push((word, span));
        }
        // A promise about the depth that is written only lets a driver keep its early test.
        if let [(first, _), (second, _)] = &words[..]
            && first == "frag_depth"
            && matches!(second.as_str(), "less" | "greater")
        {
            words.pop();
        }
        for (position, (word, span)) in words.iter().enumerate() {
            let separator = if position == 0 { "" } else { ", " };
            self.put(&format!("{separator}{word}"), *span);
        }
        Ok(())
    }
}
