//! Inlines calls, and turns a source language's jumps into the IR's.
//!
//! The IR is one function with no `return` and no `switch`. Its `break` and `continue` reach only the innermost loop,
//! and its loops have no step. So:
//!
//! - a call is the callee's body, emitted in a [`Frame`] of its own;
//! - `return` stores the result, sets a flag and breaks, and each loop around it passes that break on;
//! - `continue` emits the loop's step again before it jumps;
//! - a `switch` that has a `break` is a loop that runs once, with a flag to carry a `continue` out of it.
//!
//! A front end walks its own tree. It implements the first few methods of [`Inliner`], and calls the rest.

use std::mem;

use ir::{Builder, Flags, Mode, Op, OriginId, TypeId, Value, VarId, Variable};

use crate::limits::CONTROL_DEPTH;
use crate::rvalue::Rvalue;

bitflags::bitflags! {
    /// The ways in which control can leave a statement.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Exits: u8 {
        /// It goes on to the next statement.
        const NEXT = 1;
        const BREAK = 2;
        const CONTINUE = 4;
        const RETURN = 8;
    }
}

/// How a function's `return`s skip the rest of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// Nothing follows any of them, and none is in a loop, so there is nothing to skip.
    InTails,
    /// The front end guards what follows one, with [`Inliner::begin_if_not_returned`].
    Guarded,
    /// They break from a loop that runs once, around the whole body.
    FromLoop,
}

/// Makes a local variable that the source does not declare.
pub fn temporary(b: &mut Builder, name: impl Into<String>, ty: TypeId) -> VarId {
    let variable = local(b, name, ty);
    if b.shader.has_debug_info() {
        b.shader.debug_info.temporaries.push(variable);
    }
    variable
}

/// Makes a local variable, declared where the builder is in the source.
pub fn local(b: &mut Builder, name: impl Into<String>, ty: TypeId) -> VarId {
    let span = b.function().origins[b.origin].span;
    b.shader.variables.push(Variable { span, ..Variable::new(name.into(), ty, Mode::Temp) })
}

/// A boolean local that records which way control has gone.
#[derive(Clone, Copy)]
pub struct Flag(VarId);

impl Flag {
    pub fn cleared(b: &mut Builder, name: &str) -> Self {
        let flag = Self(temporary(b, name, TypeId::BOOL));
        flag.store(b, false);
        flag
    }

    pub fn store(self, b: &mut Builder, value: bool) {
        let value = b.bool(value);
        let deref = b.deref_var(self.0);
        b.store(deref, value);
    }

    pub fn load(self, b: &mut Builder) -> Value {
        let deref = b.deref_var(self.0);
        b.load(deref)
    }
}

/// The state of the function that is being inlined. The default is the entry point's.
pub struct Frame<Step> {
    caller: Option<OriginId>,
    result: Option<VarId>,
    /// Set once the function has returned. There is none with [`Returns::InTails`].
    returned: Option<Flag>,
    /// The IR loops that are open in this function, the innermost last.
    loops: Vec<OpenLoop<Step>>,
}

impl<Step> Default for Frame<Step> {
    fn default() -> Self {
        Self { caller: None, result: None, returned: None, loops: Vec::new() }
    }
}

impl<Step> Frame<Step> {
    /// The call that this frame stands for, which belongs in the origin of each of its instructions.
    pub fn caller(&self) -> Option<OriginId> {
        self.caller
    }

    pub fn has_open_loop(&self) -> bool {
        !self.loops.is_empty()
    }

    /// Whether a `continue` here goes straight to its loop, with no [`Inliner::breakable_switch`] between.
    pub fn is_directly_in_loop(&self) -> bool {
        matches!(self.loops.last(), Some(OpenLoop::Source(_)))
    }
}

/// What an IR loop stands for.
#[derive(Clone, Copy)]
enum OpenLoop<Step> {
    /// A loop of the source.
    Source(Step),
    /// Runs once. The flag is there if the `switch` has a `continue`.
    Switch { continued: Option<Flag> },
    /// Runs once, around a whole function.
    Function,
}

/// A front end's emitter, as inlining sees it.
pub trait Inliner<'a>: Sized {
    type Error;
    /// What a loop runs between two iterations, such as the third clause of a `for`.
    type Step: Copy;

    fn builder(&mut self) -> &mut Builder<'a>;

    fn frame(&mut self) -> &mut Frame<Self::Step>;

    fn emit_step(&mut self, step: Self::Step) -> Result<(), Self::Error>;

    fn load_variable(&mut self, variable: VarId) -> Result<Rvalue, Self::Error>;

    fn store_variable(&mut self, variable: VarId, value: &Rvalue);

    /// The error for passing [`CONTROL_DEPTH`].
    fn too_deep(&mut self) -> Self::Error;

    /// Runs `callee`, which emits a function, in a new frame. The builder's origin must be the call.
    fn inline_call(
        &mut self,
        callee: impl FnOnce(&mut Self) -> Result<Rvalue, Self::Error>,
    ) -> Result<Rvalue, Self::Error> {
        let call = self.builder().origin;
        let outer = mem::replace(self.frame(), Frame { caller: Some(call), ..Frame::default() });
        let result = callee(self);
        *self.frame() = outer;
        self.builder().origin = call;
        result
    }

    /// Emits the statements of the frame's function, and gives what its `return`s have left in `result`.
    fn function_body(
        &mut self,
        result: Option<VarId>,
        returns: Returns,
        statements: impl FnOnce(&mut Self) -> Result<(), Self::Error>,
    ) -> Result<Rvalue, Self::Error> {
        self.frame().result = result;
        if returns != Returns::InTails {
            let returned = Flag::cleared(self.builder(), "returned");
            self.frame().returned = Some(returned);
        }
        if returns == Returns::FromLoop {
            run_once(self, OpenLoop::Function, statements)?;
        } else {
            statements(self)?;
        }
        match result {
            Some(result) => self.load_variable(result),
            None => Ok(Rvalue::Void),
        }
    }

    fn emit_return(&mut self, value: Option<&Rvalue>) {
        if let Some(result) = self.frame().result
            && let Some(value) = value
        {
            self.store_variable(result, value);
        }
        if let Some(returned) = self.frame().returned {
            returned.store(self.builder(), true);
        }
        if self.frame().has_open_loop() {
            self.emit_break();
        }
    }

    /// Opens the guard of [`Returns::Guarded`]. It is needed only outside loops, since a `return` breaks from those.
    fn begin_if_not_returned(&mut self) -> Result<(), Self::Error> {
        let has_returned = load_returned(self);
        let goes_on = self.builder().inot(has_returned);
        self.begin_if(goes_on, Flags::empty())
    }

    /// Emits a loop of the source, which has the `exits` given. `body` must end with the step or with a `continue`.
    fn emit_loop(
        &mut self,
        step: Self::Step,
        hints: Flags,
        exits: Exits,
        body: impl FnOnce(&mut Self) -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error> {
        begin_loop(self, OpenLoop::Source(step), hints)?;
        body(self)?;
        end_loop(self);
        pass_return_on(self, exits)
    }

    fn emit_break(&mut self) {
        self.builder().jump(Op::r#break, &[]);
    }

    fn break_if(&mut self, condition: Value) -> Result<(), Self::Error> {
        self.begin_if(condition, Flags::empty())?;
        self.emit_break();
        self.builder().end_if();
        Ok(())
    }

    fn emit_continue(&mut self) -> Result<(), Self::Error> {
        match self.frame().loops.last().copied() {
            Some(OpenLoop::Source(step)) => {
                self.emit_step(step)?;
                self.builder().jump(Op::r#continue, &[]);
            }
            Some(OpenLoop::Switch { continued }) => {
                if let Some(continued) = continued {
                    continued.store(self.builder(), true);
                }
                self.emit_break();
            }
            Some(OpenLoop::Function) | None => unreachable!("a front end lets `continue` stand only in a loop"),
        }
        Ok(())
    }

    /// Emits the `cases` of a `switch` that has the `exits` given, so that a `break` can leave them.
    ///
    /// If a case has met a `continue`, what `go_on` emits runs afterwards. That is [`Self::emit_continue`], or nothing
    /// where the loop's step comes next in any case.
    fn breakable_switch(
        &mut self,
        exits: Exits,
        cases: impl FnOnce(&mut Self) -> Result<(), Self::Error>,
        go_on: impl FnOnce(&mut Self) -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error> {
        let continued =
            if exits.contains(Exits::CONTINUE) { Some(Flag::cleared(self.builder(), "continued")) } else { None };
        run_once(self, OpenLoop::Switch { continued }, cases)?;
        pass_return_on(self, exits)?;
        if let Some(continued) = continued {
            let has_continued = continued.load(self.builder());
            self.begin_if(has_continued, Flags::empty())?;
            go_on(self)?;
            self.builder().end_if();
        }
        Ok(())
    }

    /// Opens an `if`, within the limit on depth. The builder ends it.
    fn begin_if(&mut self, condition: Value, hints: Flags) -> Result<(), Self::Error> {
        check_depth(self)?;
        self.builder().flagged(hints, |b| b.begin_if(condition));
        Ok(())
    }
}

fn check_depth<'a, I: Inliner<'a>>(inliner: &mut I) -> Result<(), I::Error> {
    if inliner.builder().depth() >= CONTROL_DEPTH { Err(inliner.too_deep()) } else { Ok(()) }
}

fn begin_loop<'a, I: Inliner<'a>>(inliner: &mut I, open: OpenLoop<I::Step>, hints: Flags) -> Result<(), I::Error> {
    check_depth(inliner)?;
    inliner.frame().loops.push(open);
    inliner.builder().flagged(hints, |b| b.begin_loop());
    Ok(())
}

fn end_loop<'a>(inliner: &mut impl Inliner<'a>) {
    inliner.frame().loops.pop();
    inliner.builder().end_loop();
}

/// Emits `body` in a loop that runs once, for a `break` to leave.
fn run_once<'a, I: Inliner<'a>>(
    inliner: &mut I,
    open: OpenLoop<I::Step>,
    body: impl FnOnce(&mut I) -> Result<(), I::Error>,
) -> Result<(), I::Error> {
    begin_loop(inliner, open, Flags::empty())?;
    body(inliner)?;
    inliner.emit_break();
    end_loop(inliner);
    Ok(())
}

/// After a loop that a `return` may have left, leaves the loop around it too.
fn pass_return_on<'a, I: Inliner<'a>>(inliner: &mut I, exits: Exits) -> Result<(), I::Error> {
    if exits.contains(Exits::RETURN) && inliner.frame().has_open_loop() {
        let has_returned = load_returned(inliner);
        inliner.break_if(has_returned)?;
    }
    Ok(())
}

fn load_returned<'a>(inliner: &mut impl Inliner<'a>) -> Value {
    let returned = inliner.frame().returned.expect("a function with an early `return` has a flag");
    returned.load(inliner.builder())
}
