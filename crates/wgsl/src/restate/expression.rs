//! Expressions, with each constant part as its value.

use std::rc::Rc;

use source::{Diagnostic, Span};

use super::extensions::check_offered;
use super::scope::Meaning;
use super::{Restater, Result, Table};
use crate::constant::{Constant, Scalar, Type};
use crate::syntax::{ExprId, ExprKind, Expression, Word};

/// naga's limit on the arguments of an array's constructor.
const MOST_ELEMENTS: usize = 2047;
/// A constant with more scalars is not written out at each place that uses it.
pub const LARGEST_REPEATED: usize = 64;
/// How many scalars the larger ones that are written out all the same may have together.
const MOST_WRITTEN_OUT: usize = 1 << 14;

fn fits_a_constructor(ty: &Type) -> bool {
    match ty {
        Type::Array(element, length) => *length <= MOST_ELEMENTS && fits_a_constructor(element),
        Type::Struct(structure) => structure.members.iter().all(|member| fits_a_constructor(&member.ty)),
        _ => true,
    }
}

/// A value as a WGSL expression.
fn spell(ty: &Type, scalars: &[Scalar]) -> String {
    let parts = match ty {
        Type::Scalar(_) => return scalars[0].to_string(),
        Type::Struct(structure) if !structure.is_declared => {
            let argument = Constant { ty: ty.clone(), scalars: scalars.into() }.unsplit();
            return format!("{ty}({})", argument.map(|value| spell(&value.ty, &value.scalars)).unwrap_or_default());
        }
        Type::Struct(structure) => structure.members.iter().map(|member| member.ty.clone()).collect(),
        _ => {
            let element = ty.element().expect("a value is no atomic");
            vec![element.clone(); scalars.len() / element.scalar_count()]
        }
    };
    let mut rest = scalars;
    let mut arguments = Vec::new();
    for part in &parts {
        let own = rest.split_off(..part.scalar_count()).expect("the parts make up the whole");
        arguments.push(spell(part, own));
    }
    format!("{ty}({})", arguments.join(", "))
}

impl Restater<'_> {
    pub(super) fn expression(&mut self, id: ExprId) -> Result<()> {
        let Expression { ref kind, span, .. } = self.file.expressions[id];
        if let Ok(value) = self.evaluate(id) {
            return self.constant(&value, span);
        }
        match *kind {
            ExprKind::Literal(text) => self.put(text, span),
            ExprKind::Name { name, ref template } => self.mention(name, template, span)?,
            ExprKind::Call { callee, ref arguments } => self.call_of(callee, arguments, span)?,
            ExprKind::Parentheses(inner) => {
                self.put("(", span);
                self.expression(inner)?;
                self.put(")", span);
            }
            ExprKind::Unary { operator, operand } => {
                if operator == "&" {
                    self.check_is_no_constant(operand, "has no address")?;
                }
                self.put(operator, span);
                self.expression(operand)?;
            }
            ExprKind::Binary { operator, left, right } => {
                self.expression(left)?;
                self.put(operator, span);
                self.expression(right)?;
            }
            ExprKind::Index { base, index } => {
                match self.evaluate(base) {
                    Ok(table) if table.scalars.len() > LARGEST_REPEATED && self.scopes.is_in_function() => {
                        self.table(&table, self.file.expressions[base].span)?;
                    }
                    _ => self.expression(base)?,
                }
                self.put("[", span);
                self.expression(index)?;
                self.put("]", span);
            }
            ExprKind::Member { base, member } => {
                self.expression(base)?;
                self.put(&format!(".{}", member.text), member.span);
            }
        }
        Ok(())
    }

    pub(super) fn list(&mut self, items: &[ExprId]) -> Result<()> {
        for (position, &item) in items.iter().enumerate() {
            if position > 0 {
                self.put(",", self.file.expressions[item].span);
            }
            self.expression(item)?;
        }
        Ok(())
    }

    pub(super) fn template(&mut self, arguments: &[ExprId], span: Span) -> Result<()> {
        if !arguments.is_empty() {
            self.put("<", span);
            self.list(arguments)?;
            self.put(">", span);
        }
        Ok(())
    }

    pub(super) fn name(&mut self, name: Word) {
        self.put(&self.scopes.restated_name(name.text), name.span);
    }

    /// Writes a use of a name, with its template list.
    pub(super) fn mention(&mut self, name: Word, template: &[ExprId], span: Span) -> Result<()> {
        match self.scopes.meaning(name.text) {
            None => check_offered(name)?,
            Some(Meaning::Type(Some(ty))) if template.is_empty() => {
                self.put(&ty.to_string(), span);
                return Ok(());
            }
            Some(Meaning::Constant(Ok(_))) => {
                let message = format!("`{}` is a constant, and no type or function", name.text);
                return Err(Diagnostic::error(name.span, message));
            }
            Some(_) => {}
        }
        if self.is_behind_pointer(name.text) {
            self.put(&format!("(*{})", self.scopes.restated_name(name.text)), name.span);
        } else {
            self.name(name);
        }
        self.template(template, span)
    }

    pub(super) fn constant(&mut self, value: &Constant, span: Span) -> Result<()> {
        if let Type::Struct(structure) = &value.ty
            && !structure.is_declared
        {
            return self.constant_split(&structure.name, value, span);
        }
        if self.is_worth_writing_out(value) {
            self.put(&spell(&value.ty, &value.scalars), span);
            return Ok(());
        }
        self.table(value, span)
    }

    /// A table's variable has a concrete type, and cannot stand in an initialiser at module scope.
    fn is_worth_writing_out(&mut self, value: &Constant) -> bool {
        if value.scalars.len() <= LARGEST_REPEATED {
            return true;
        }
        let has_use_for_table = value.ty.has_name() && self.scopes.is_in_function();
        if has_use_for_table
            || !fits_a_constructor(&value.ty)
            || self.written_out + value.scalars.len() > MOST_WRITTEN_OUT
        {
            return false;
        }
        self.written_out += value.scalars.len();
        true
    }

    /// Writes the name of a variable that holds a constant.
    fn table(&mut self, value: &Constant, span: Span) -> Result<()> {
        // The evaluated expressions keep the scalars alive, so their address is never another's.
        let address = Rc::as_ptr(&value.scalars).cast();
        if !self.table_names.contains_key(&address) {
            let Some(value) = value.concretize().filter(|value| value.ty.has_name()) else {
                return Err(Diagnostic::error(span, "this constant does not fit a concrete type"));
            };
            if !self.afford(&value) {
                let message = format!("the constants have more than the limit of {} scalars", super::SCALAR_BUDGET);
                return Err(Diagnostic::error(span, message));
            }
            let name = self.make_up_name();
            self.appendix.put(&format!("var<private> {name}: {};", value.ty), span);
            self.tables.insert(name.clone(), Table { value, is_constant: true });
            self.table_names.insert(address, name);
        }
        self.text.put(&self.table_names[&address], span);
        Ok(())
    }

    /// naga cannot tell, since it gets a value or a table's variable in the constant's place.
    pub(super) fn check_is_no_constant(&mut self, place: ExprId, consequence: &str) -> Result<()> {
        let mut root = place;
        while let ExprKind::Parentheses(base) | ExprKind::Index { base, .. } | ExprKind::Member { base, .. } =
            self.file.expressions[root].kind
        {
            root = base;
        }
        match self.evaluate(root) {
            Ok(_) => Err(Diagnostic::error(self.file.expressions[place].span, format!("a constant {consequence}"))),
            Err(_) => Ok(()),
        }
    }
}
