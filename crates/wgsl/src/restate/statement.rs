//! Statements, among them the swizzled assignments, long `else if` chains and `for` loops that naga cannot take.

use source::{Diagnostic, Span};

use super::scope::Meaning;
use super::{Restater, Result};
use crate::constant::{Kind, Type};
use crate::syntax::*;

/// So many arms of an `if` nest as `else if`. More stand in a row of such chains.
const LONGEST_CHAIN: usize = 16;
/// Deeper than this, chains are kept short, so that the depth stays near that of the source's braces.
const DEEP: usize = 48;

/// An assignment's target that is several components of a vector.
struct Swizzled {
    vector: ExprId,
    picks: Vec<usize>,
}

impl<'a> Restater<'a> {
    fn block(&mut self, block: &'a Block<'a>) -> Result<()> {
        self.open(block.span);
        self.statements(&block.statements)?;
        self.close(block.span);
        Ok(())
    }

    fn open(&mut self, span: Span) {
        self.put("{", span);
        self.scopes.open();
        self.depth += 1;
    }

    fn close(&mut self, span: Span) {
        self.depth -= 1;
        self.scopes.close();
        self.put("}", span);
    }

    pub(super) fn statement(&mut self, statement: &'a Statement<'a>) -> Result<()> {
        let span = statement.span;
        match statement.kind {
            StatementKind::Block(ref block) => return self.block(block),
            StatementKind::If { ref arms, ref otherwise } => return self.branches(arms, otherwise.as_ref(), span),
            StatementKind::Switch { selector, ref clauses } => return self.switch(selector, clauses, span),
            StatementKind::Loop { ref body, ref continuing, break_if } => {
                return self.plain_loop(body, continuing.as_ref(), break_if, span);
            }
            StatementKind::For(ref repeat) => return self.counted_loop(repeat, span),
            StatementKind::Variable(ref variable) => self.local(variable, span)?,
            StatementKind::Assignment { target, operator, value } => self.assignment(target, operator, value, span)?,
            StatementKind::Assertion(condition) => self.assertion(condition, span)?,
            StatementKind::Call(call) => {
                let ExprKind::Call { callee, ref arguments } = self.file.expressions[call].kind else {
                    unreachable!("the parser has seen a call")
                };
                self.call_of(callee, arguments, span)?;
            }
            StatementKind::Phony(value) => {
                self.put("_ =", span);
                self.expression(value)?;
            }
            StatementKind::Return(value) => {
                self.put("return", span);
                self.list(value.as_slice())?;
            }
            StatementKind::Break => self.put("break", span),
            StatementKind::Continue => self.put("continue", span),
            StatementKind::Discard => self.put("discard", span),
        }
        self.put(";", span);
        Ok(())
    }

    fn local(&mut self, variable: &'a Variable<'a>, span: Span) -> Result<()> {
        let name = self.scopes.local_name(variable.name.text);
        let ty = self.variable_type(variable);
        let meaning = match variable.keyword {
            Keyword::Const => Meaning::Constant(self.initial_value(variable)),
            Keyword::Var => Meaning::Variable(ty),
            _ => Meaning::Value(ty),
        };
        if variable.keyword == Keyword::Let && self.would_pass_for_constant(variable) {
            let holder = self.make_up_name();
            self.variable(&Variable { keyword: Keyword::Var, template: Vec::new(), ..*variable }, &holder, span)?;
            self.put(&format!("; let {name} = {holder}"), span);
        } else if !matches!(meaning, Meaning::Constant(Ok(_))) {
            self.variable(variable, &name, span)?;
        }
        self.scopes.declare(variable.name, meaning)
    }

    /// naga refuses a `let` of an integer constant as a divisor, shift or index that would be wrong for a constant.
    /// And if the value is a `const` that it knows by name, it takes that for a `let` from then on.
    fn would_pass_for_constant(&mut self, variable: &Variable) -> bool {
        if let Ok(value) = self.initial_value(variable) {
            return value.ty.is_basic() && value.ty.kind().is_some_and(Kind::is_integer);
        }
        let name = variable.initializer.and_then(|value| self.file.as_name(self.file.without_parentheses(value)));
        name.is_some_and(|(name, _)| matches!(self.scopes.meaning(name), Some(Meaning::Constant(_))))
    }

    fn assignment(&mut self, target: ExprId, operator: &str, value: Option<ExprId>, span: Span) -> Result<()> {
        self.check_is_no_constant(target, "cannot be assigned to")?;
        let Some(Swizzled { vector, picks }) = self.swizzled(target) else {
            self.plain_target(target)?;
            self.put(operator, span);
            return self.list(value.as_slice());
        };
        let letters: Vec<_> = picks.iter().map(|&pick| &"xyzw"[pick..=pick]).collect();
        if (1..picks.len()).any(|position| picks[..position].contains(&picks[position])) {
            let message = "a swizzle that is assigned to cannot have a component twice";
            return Err(Diagnostic::error(self.file.expressions[target].span, message));
        }
        // The place is found once, and before the value. The copy gives an abstract value its type.
        let place = self.make_up_name();
        let copy = self.make_up_name();
        let meaning = self.file.as_name(vector).and_then(|(name, _)| self.scopes.meaning(name));
        let is_pointer = matches!(meaning, Some(Meaning::Value(None) | Meaning::Handle(_)));
        self.put(&format!("{{ let {place} = {}(", if is_pointer { "&*" } else { "&" }), span);
        self.expression(vector)?;
        self.put(&format!("); var {copy} = {place}.{}; {copy} {operator}", letters.concat()), span);
        self.list(value.as_slice())?;
        for (position, letter) in letters.iter().enumerate() {
            let component = if letters.len() == 1 { copy.clone() } else { format!("{copy}[{position}]") };
            self.put(&format!("; {place}.{letter} = {component}"), span);
        }
        self.put("; }", span);
        Ok(())
    }

    /// An index into a swizzle becomes one into its vector.
    fn plain_target(&mut self, target: ExprId) -> Result<()> {
        let Expression { ref kind, span, .. } = self.file.expressions[self.file.without_parentheses(target)];
        let &ExprKind::Index { base, index } = kind else { return self.expression(target) };
        let Some(Swizzled { vector, picks }) = self.swizzled(base) else { return self.expression(target) };
        self.put("(", span);
        self.expression(vector)?;
        let picks: Vec<_> = picks.iter().map(usize::to_string).collect();
        self.put(&format!(")[array({})[", picks.join(", ")), span);
        self.expression(index)?;
        self.put("]]", span);
        Ok(())
    }

    /// The last step of a target, if it has the letters of a swizzle.
    fn last_picks(&self, target: ExprId) -> Option<Swizzled> {
        let ExprKind::Member { base, member } = self.file.expressions[self.file.without_parentheses(target)].kind
        else {
            return None;
        };
        Some(Swizzled { vector: self.file.without_parentheses(base), picks: swizzle(member.text)? })
    }

    /// The vector and the components of a target that picks several, through any number of swizzles.
    fn swizzled(&mut self, target: ExprId) -> Option<Swizzled> {
        let last = self.last_picks(target)?;
        if let Some(inner) = self.swizzled(last.vector) {
            let picks = last.picks.iter().map(|&pick| inner.picks.get(pick).copied()).collect::<Option<_>>()?;
            return Some(Swizzled { vector: inner.vector, picks });
        }
        // A struct can have a member such as `rgb`.
        let is_vector = match self.infer(last.vector) {
            Some(ty) => matches!(ty, Type::Vector(..)),
            None => !self.members_like_swizzles.contains(&last.picks),
        };
        (is_vector && last.picks.len() > 1).then_some(last)
    }

    /// Whether a target can be [`Self::swizzled`], whatever its names stand for.
    fn could_be_swizzled(&self, target: ExprId) -> bool {
        self.last_picks(target).is_some_and(|last| last.picks.len() > 1 || self.could_be_swizzled(last.vector))
    }

    fn branches(&mut self, arms: &'a [Arm<'a>], otherwise: Option<&'a Block<'a>>, span: Span) -> Result<()> {
        let longest = if self.depth < DEEP { LONGEST_CHAIN } else { 2 };
        if arms.len() <= longest {
            return self.chain(arms, otherwise, span);
        }
        let undecided = self.make_up_name();
        self.put(&format!("var {undecided} = true;"), span);
        self.depth += 1;
        let mut chains = arms.chunks(longest).peekable();
        while let Some(chain) = chains.next() {
            self.put(&format!("if {undecided} {{ {undecided} = false;"), span);
            if chains.peek().is_some() {
                self.chain(chain, None, span)?;
                self.put(&format!("else {{ {undecided} = true; }}"), span);
            } else {
                self.chain(chain, otherwise, span)?;
            }
            self.put("}", span);
        }
        self.depth -= 1;
        Ok(())
    }

    fn chain(&mut self, arms: &'a [Arm<'a>], otherwise: Option<&'a Block<'a>>, span: Span) -> Result<()> {
        let outer = self.depth;
        for (position, Arm { condition, body }) in arms.iter().enumerate() {
            if position == 0 {
                self.put("if", span);
            } else {
                self.put("else if", self.file.expressions[*condition].span);
            }
            self.expression(*condition)?;
            self.depth = outer + position;
            self.block(body)?;
        }
        if let Some(otherwise) = otherwise {
            self.put("else", otherwise.span);
            self.block(otherwise)?;
        }
        self.depth = outer;
        Ok(())
    }

    fn switch(&mut self, selector: ExprId, clauses: &'a [Clause<'a>], span: Span) -> Result<()> {
        self.put("switch", span);
        self.expression(selector)?;
        self.put("{", span);
        for Clause { labels, body } in clauses {
            self.put("case", body.span);
            for label in labels {
                match *label {
                    Some(label) => self.expression(label)?,
                    None => self.put("default", body.span),
                }
                self.put(",", body.span);
            }
            self.block(body)?;
        }
        self.put("}", span);
        Ok(())
    }

    fn plain_loop(
        &mut self,
        body: &'a Block<'a>,
        continuing: Option<&'a Block<'a>>,
        break_if: Option<ExprId>,
        span: Span,
    ) -> Result<()> {
        self.put("loop", span);
        self.open(span);
        self.statements(&body.statements)?;
        if let Some(continuing) = continuing {
            self.put("continuing", continuing.span);
            self.open(continuing.span);
            self.statements(&continuing.statements)?;
            if let Some(condition) = break_if {
                self.put("break if", continuing.span);
                self.expression(condition)?;
                self.put(";", continuing.span);
            }
            self.close(continuing.span);
        }
        self.close(span);
        Ok(())
    }

    /// The header of a `for` has room for one statement at each end, and some are restated as several.
    fn counted_loop(&mut self, repeat: &'a For<'a>, span: Span) -> Result<()> {
        let is_one_statement = |statement: &Statement| match statement.kind {
            StatementKind::Variable(ref variable) => variable.keyword == Keyword::Var,
            StatementKind::Assignment { target, .. } => !self.could_be_swizzled(target),
            _ => true,
        };
        let fits_header = repeat.initializer.iter().chain(&repeat.update).all(is_one_statement);
        self.scopes.open();
        if fits_header {
            self.as_for(repeat, span)?;
        } else {
            self.as_loop(repeat, span)?;
        }
        self.scopes.close();
        Ok(())
    }

    fn as_for(&mut self, For { initializer, condition, update, body }: &'a For<'a>, span: Span) -> Result<()> {
        self.put("for (", span);
        match initializer {
            Some(initializer) => self.statement(initializer)?,
            None => self.put(";", span),
        }
        self.list(condition.as_slice())?;
        self.put(";", span);
        if let Some(update) = update {
            self.statement(update)?;
            // The update has no semicolon.
            self.text.take_back_last();
        }
        self.put(")", span);
        self.block(body)
    }

    fn as_loop(&mut self, For { initializer, condition, update, body }: &'a For<'a>, span: Span) -> Result<()> {
        self.put("{", span);
        if let Some(initializer) = initializer {
            self.statement(initializer)?;
        }
        self.put("loop {", span);
        if let Some(condition) = *condition {
            self.put("if", span);
            self.expression(condition)?;
            self.put("{} else { break; }", span);
        }
        self.block(body)?;
        self.put("continuing {", span);
        if let Some(update) = update {
            self.statement(update)?;
        }
        self.put("} } }", span);
        Ok(())
    }
}
