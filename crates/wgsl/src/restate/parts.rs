//! Moves runs of statements out of a long function, into functions that the translator inlines again.
//!
//! Each time that naga wants the type of a new expression, it steps over all the earlier ones of the function.
//!
//! A part takes the `var`s that it mentions by pointer, and other locals by value. What it declares for later
//! statements is copied out through a pointer, and declared again after the call.

use std::mem;

use rustc_hash::FxHashMap;
use source::Span;

use super::scope::Meaning;
use super::{Restater, Result, Text};
use crate::constant::Type;
use crate::syntax::{Declaration, ExprId, File, Keyword, Statement, StatementKind, Variable};

/// In expressions. Below this, the square of a function's length is not felt.
const LONG_FUNCTION: usize = 4096;
const LONGEST_PART: usize = 512;

pub struct Splitting<'a> {
    last_mentions: FxHashMap<&'a str, ExprId>,
    /// While a part is being written: how many declarations come before it.
    part_start: Option<usize>,
}

impl<'a> Splitting<'a> {
    pub fn of(file: &File<'a>, function: &Declaration) -> Option<Self> {
        if function.expressions.len() <= LONG_FUNCTION {
            return None;
        }
        Some(Self { last_mentions: file.last_mentions(function.expressions.clone()), part_start: None })
    }
}

/// A parameter of a part.
struct Parameter {
    /// As the signature has it.
    declaration: String,
    /// What the call gives for it.
    argument: String,
}

impl Parameter {
    fn by_value(name: &str, ty: &Type) -> Self {
        Self { declaration: format!("{name}: {ty}"), argument: name.into() }
    }

    fn by_pointer(name: &str, ty: &Type) -> Self {
        Self { declaration: format!("{name}: ptr<function, {ty}>"), argument: format!("&{name}") }
    }
}

/// A run of statements on its way into a function of its own.
#[derive(Default)]
struct Part<'a> {
    body: Text,
    span: Option<Span>,
    length: usize,
    /// The first expression after it.
    end: ExprId,
    parameters: Vec<Parameter>,
    /// The locals from before it that are among the parameters.
    taken: Vec<&'a str>,
    declared: Vec<&'a Variable<'a>>,
}

impl<'a> Restater<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>]) -> Result<()> {
        if self.splitting.as_ref().is_none_or(|splitting| splitting.part_start.is_some()) {
            for statement in statements {
                self.statement(statement)?;
            }
            return Ok(());
        }
        let mut part = Part::default();
        for statement in statements {
            let can_move = self.can_move(statement);
            if !can_move || part.length > LONGEST_PART {
                self.finish_part(mem::take(&mut part));
            }
            if can_move { self.move_into(&mut part, statement)? } else { self.statement(statement)? }
        }
        self.finish_part(part);
        Ok(())
    }

    fn part_start(&mut self) -> &mut Option<usize> {
        &mut self.splitting.as_mut().expect("the function is being split").part_start
    }

    /// Whether a name is a `var` of the function that the current part has been moved out of.
    pub(super) fn is_behind_pointer(&self, name: &str) -> bool {
        let part_start = self.splitting.as_ref().and_then(|splitting| splitting.part_start);
        part_start.zip(self.scopes.find(name)).is_some_and(|(part_start, binding)| {
            binding.depth > 0 && binding.order < part_start && matches!(binding.meaning, Meaning::Variable(_))
        })
    }

    fn can_move(&mut self, statement: &Statement) -> bool {
        let can_be_passed = |name| {
            self.scopes.find(name).filter(|binding| binding.depth > 0).is_none_or(|local| {
                matches!(local.meaning, Meaning::Constant(Ok(_)) | Meaning::Variable(Some(_)) | Meaning::Value(Some(_)))
            })
        };
        if statement.expressions.len() > LONGEST_PART
            || !statement.behaviour.jumps.is_empty()
            || !self.file.names(statement.expressions.clone()).all(|(_, name)| can_be_passed(name))
        {
            return false;
        }
        match &statement.kind {
            StatementKind::Variable(variable) if variable.keyword == Keyword::Const => {
                self.initial_value(variable).is_ok()
            }
            // An array is too much to copy out.
            StatementKind::Variable(variable) => self.variable_type(variable).is_some_and(|ty| ty.is_basic()),
            _ => true,
        }
    }

    fn move_into(&mut self, part: &mut Part<'a>, statement: &'a Statement<'a>) -> Result<()> {
        let declarations = self.scopes.count();
        let part_start = *self.part_start().get_or_insert(declarations);
        for (_, name) in self.file.names(statement.expressions.clone()) {
            let Some(local) = self.scopes.find(name) else { continue };
            let is_from_before = local.depth > 0 && local.order < part_start;
            if !is_from_before || part.taken.contains(&name) {
                continue;
            }
            let restated = self.scopes.restated_name(name);
            let parameter = match &local.meaning {
                Meaning::Variable(Some(ty)) => Parameter::by_pointer(&restated, ty),
                Meaning::Value(Some(ty)) => Parameter::by_value(&restated, ty),
                _ => continue,
            };
            part.parameters.push(parameter);
            part.taken.push(name);
        }
        mem::swap(&mut self.text, &mut part.body);
        self.statement(statement)?;
        mem::swap(&mut self.text, &mut part.body);

        part.span = Some(part.span.unwrap_or(statement.span).to(statement.span));
        part.length += statement.expressions.len();
        part.end = statement.expressions.end;
        if let StatementKind::Variable(variable) = &statement.kind {
            part.declared.push(variable);
        }
        Ok(())
    }

    /// Writes the call, and the function in the appendix.
    fn finish_part(&mut self, mut part: Part<'a>) {
        *self.part_start() = None;
        let Some(span) = part.span else { return };
        let mut after_call = Text::default();
        for variable in part.declared {
            let Some(ty) = self.type_if_needed_after(variable.name.text, part.end) else { continue };
            let name = self.scopes.restated_name(variable.name.text);
            let copy = self.make_up_name();
            self.put(&format!("var {copy}: {ty};"), variable.name.span);
            part.parameters.push(Parameter::by_pointer(&copy, &ty));
            part.body.put(&format!("*{copy} = {name};"), variable.name.span);
            after_call.put(&format!("{} {name} = {copy};", <&str>::from(variable.keyword)), variable.name.span);
        }
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            part.parameters.into_iter().map(|parameter| (parameter.declaration, parameter.argument)).unzip();
        let function = self.make_up_name();
        // The inner braces let the statements declare a parameter's name again.
        self.appendix.put(&format!("fn {function}({}) {{ {{", parameters.join(", ")), span);
        self.appendix.append(part.body);
        self.appendix.put("} }", span);
        self.put(&format!("{function}({});", arguments.join(", ")), span);
        self.text.append(after_call);
    }

    fn type_if_needed_after(&self, name: &str, end: ExprId) -> Option<Type> {
        let last_mention = *self.splitting.as_ref()?.last_mentions.get(name)?;
        if last_mention < end {
            return None;
        }
        match self.scopes.meaning(name)? {
            Meaning::Variable(ty) | Meaning::Value(ty) => ty.clone(),
            _ => None,
        }
    }
}
