//! Emits the tree of a function, and inlines calls.
//!
//! The IR's `break` leaves only the innermost loop. So a scope is a loop that runs once, and an exit that must leave
//! several sets a flag, which each loop on the way tests after it ends. A phi is a local that each edge stores to.

use std::rc::Rc;

use front::inline::{Flag, temporary};
use front::limits::CONTROL_DEPTH;
use ir::{Flags, Imm, Op, OriginId, Shape, Stage, Value};
use rustc_hash::FxHashMap;

use super::memory::{Pointer, Root};
use super::types::Type;
use super::{Defined, Item, Operation, Translator, WRONG_TYPE};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};
use crate::module::Function;
use crate::structure::{self, Case, Label, Node};

/// A longer switch is a row of `if`s, where a chain of `else if` would nest too deeply.
const LONGEST_CHAIN: usize = 16;

#[derive(Default)]
pub struct Calls {
    trees: FxHashMap<Id, Rc<[Node]>>,
    /// The functions that are being inlined.
    open: Vec<Id>,
}

impl Calls {
    pub fn is_in_function(&self) -> bool {
        !self.open.is_empty()
    }
}

/// The state of the function that is being inlined.
#[derive(Default)]
pub struct Frame {
    /// The call that this stands for, which belongs in the origin of each of its instructions.
    pub caller: Option<OriginId>,
    /// The innermost comes last.
    loops: Vec<OpenLoop>,
    phis: FxHashMap<Id, Pointer>,
    /// Where `OpReturnValue` leaves its value, if there are several.
    result_variable: Option<Pointer>,
    result: Option<Item>,
}

/// An IR loop, which stands for a scope or for a loop of the module.
struct OpenLoop {
    label: Label,
    /// Set by an exit from further inside.
    left: Option<Flag>,
    /// The loops further out that exits inside this one are for.
    pending: Vec<Label>,
}

impl Translator<'_> {
    pub(super) fn function_call(&mut self, operation: Operation) -> Result<Option<Item>> {
        self.b.flags = Flags::empty();
        let arguments = operation.from(1).iter().map(|&id| self.defined(id).cloned()).collect::<Result<_>>()?;
        self.name_call(operation.get(0)?);
        let call = self.b.origin;
        let outer = std::mem::replace(&mut self.frame, Frame { caller: Some(call), ..Frame::default() });
        let result = self.call(operation.get(0)?, arguments)?;
        self.frame = outer;
        self.b.origin = call;
        match result {
            // The function never returns.
            None if !matches!(self.types.get(operation.ty)?, Type::Void) => {
                Ok(Some(Item::Value(self.undefined(operation.ty)?)))
            }
            result => Ok(result),
        }
    }

    /// Emits a function's body in the present frame.
    pub(super) fn call(&mut self, id: Id, arguments: Vec<Defined>) -> Result<Option<Item>> {
        let function = self.module.functions.get(&id).ok_or_else(|| Fault::new(format!("%{id} is no function")))?;
        ensure(!self.calls.open.contains(&id), "a function calls itself")?;
        ensure(arguments.len() == function.parameters.len(), "a call has the wrong number of arguments")?;
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.define(parameter.id, parameter.ty, argument.item)?;
        }

        let returns = function.blocks.iter().map(|block| self.module.instruction(block.terminator).op);
        if returns.filter(|&op| op == spirv::Op::ReturnValue).count() > 1 {
            self.frame.result_variable = Some(self.local_for("result".into(), function.result_type)?);
        }
        let tree = match self.calls.trees.get(&id) {
            Some(known) => known.clone(),
            None => structure::tree(self.module, function)?.into(),
        };
        self.calls.trees.insert(id, tree.clone());
        self.calls.open.push(id);
        self.nodes(function, &tree)?;
        self.calls.open.pop();

        match self.frame.result_variable.take() {
            Some(variable) => Ok(Some(Item::Value(self.read(&variable)?))),
            None => Ok(self.frame.result.take()),
        }
    }

    fn local_for(&mut self, name: String, ty: Id) -> Result<Pointer> {
        if self.types.is_opaque(ty)? {
            return Err(Fault::not_offered("an image, a sampler or a logical pointer that depends on control flow"));
        }
        let plain = self.plain_type(ty)?;
        Ok(Pointer::to(Root::Local(temporary(&mut self.b, name, plain)), ty))
    }

    fn nodes(&mut self, function: &Function, nodes: &[Node]) -> Result<()> {
        for node in nodes {
            if self.b.has_jumped() {
                break;
            }
            self.step(|this| this.node(function, node))?;
        }
        Ok(())
    }

    fn node(&mut self, function: &Function, node: &Node) -> Result<()> {
        match node {
            &Node::Code(place) => {
                let block = &function.blocks[place];
                for &phi in &block.phis {
                    self.located(phi, Self::read_phi)?;
                }
                block.body.clone().try_for_each(|index| self.instruction(self.module.instruction(index)))?;
                self.at(self.module.instruction(block.terminator));
                Ok(())
            }
            &Node::Edge { from, to } => {
                let mut phis = function.blocks[to].phis.iter();
                phis.try_for_each(|&phi| self.located(phi, |this, phi| this.write_phi(phi, from)))
            }
            Node::If { branch, hints, then, otherwise } => {
                self.located(*branch, |this, branch| {
                    let condition = this.shaped(branch.get(0)?, Shape::BOOL)?;
                    this.begin_if(condition, *hints)
                })?;
                self.nodes(function, then)?;
                self.b.begin_else();
                self.nodes(function, otherwise)?;
                self.b.end_if();
                Ok(())
            }
            Node::Switch { branch, cases } => {
                self.located(*branch, |this, branch| this.switch(function, branch, cases))
            }
            Node::Scope { label, body } => {
                self.begin_loop(*label, Flags::empty(), body)?;
                self.nodes(function, body)?;
                self.b.jump(Op::r#break, &[]);
                self.end_loop()
            }
            Node::Loop { label, merge, hints, body } => {
                self.located(*merge, |this, _| this.begin_loop(*label, *hints, body))?;
                self.nodes(function, body)?;
                self.end_loop()
            }
            &Node::Exit(label) => {
                self.exit(label);
                Ok(())
            }
            Node::Repeat => {
                self.b.jump(Op::r#continue, &[]);
                Ok(())
            }
            &Node::Last(terminator) => self.located(terminator, Self::last),
        }
    }

    /// Runs `emit` with an instruction as the origin of its code, and as the place of its faults.
    fn located(&mut self, index: usize, emit: impl FnOnce(&mut Self, Instruction) -> Result<()>) -> Result<()> {
        let instruction = self.module.instruction(index);
        self.at(instruction);
        emit(self, instruction).map_err(|fault| instruction.blame(fault))
    }

    fn phi_variable(&mut self, phi: Instruction) -> Result<Pointer> {
        let [ty, id] = phi.take()?;
        if let Some(known) = self.frame.phis.get(&id) {
            return Ok(known.clone());
        }
        let variable = self.local_for(self.name(id).unwrap_or_default(), ty)?;
        self.frame.phis.insert(id, variable.clone());
        Ok(variable)
    }

    fn read_phi(&mut self, phi: Instruction) -> Result<()> {
        let [ty, id] = phi.take()?;
        let variable = self.phi_variable(phi)?;
        let value = self.read(&variable)?;
        self.define(id, ty, Item::Value(value))
    }

    fn write_phi(&mut self, phi: Instruction, from: Id) -> Result<()> {
        let (pairs, _) = phi.from(2).as_chunks();
        let incoming = pairs.iter().find(|&&[_, parent]| parent == from);
        let &[value, _] =
            incoming.ok_or_else(|| Fault::new(format!("a phi has no value for the branch from %{from}")))?;
        let variable = self.phi_variable(phi)?;
        let value = self.value(value)?;
        self.write(&variable, &value)
    }

    fn last(&mut self, terminator: Instruction) -> Result<()> {
        match terminator.op {
            spirv::Op::ReturnValue => {}
            spirv::Op::EmitMeshTasksEXT => return self.give_counts(terminator),
            spirv::Op::IgnoreIntersectionKHR => return self.end_hit(Op::ignore_ray_intersection),
            spirv::Op::TerminateRayKHR => return self.end_hit(Op::terminate_ray),
            _ => return self.discard(Op::terminate_if),
        }
        let id = terminator.get(0)?;
        match self.frame.result_variable.clone() {
            Some(variable) => {
                let value = self.value(id)?;
                self.write(&variable, &value)
            }
            None => {
                self.frame.result = Some(self.defined(id)?.item.clone());
                Ok(())
            }
        }
    }

    pub(super) fn discard(&mut self, op: Op) -> Result<()> {
        self.require_stage(&[Stage::Fragment])?;
        let always = self.b.bool(true);
        self.b.emit(op, Shape::NONE, Imm::None, &[always]);
        Ok(())
    }

    fn check_depth(&self) -> Result<()> {
        if self.b.depth() < CONTROL_DEPTH {
            return Ok(());
        }
        Err(Fault::new(format!(
            "with every call inlined, branches and loops nest deeper than the limit of {CONTROL_DEPTH}"
        )))
    }

    pub(super) fn begin_if(&mut self, condition: Value, hints: Flags) -> Result<()> {
        self.check_depth()?;
        self.b.flagged(hints, |b| b.begin_if(condition));
        Ok(())
    }

    fn begin_loop(&mut self, label: Label, hints: Flags, body: &[Node]) -> Result<()> {
        self.check_depth()?;
        let left = if structure::has_far_exit(body, label) { Some(Flag::cleared(&mut self.b, "left")) } else { None };
        self.frame.loops.push(OpenLoop { label, left, pending: Vec::new() });
        self.b.flagged(hints, |b| b.begin_loop());
        Ok(())
    }

    fn exit(&mut self, label: Label) {
        let flag = self.flag_of(label);
        let innermost = self.frame.loops.last_mut().expect("an exit is inside its scope");
        if innermost.label != label {
            if !innermost.pending.contains(&label) {
                innermost.pending.push(label);
            }
            flag.expect("a scope with a far exit has a flag").store(&mut self.b, true);
        }
        self.b.jump(Op::r#break, &[]);
    }

    fn flag_of(&self, label: Label) -> Option<Flag> {
        self.frame.loops.iter().rfind(|open| open.label == label)?.left
    }

    /// Passes on the exits that were for a loop further out.
    fn end_loop(&mut self) -> Result<()> {
        self.b.end_loop();
        let ended = self.frame.loops.pop().expect("a loop is open");
        for label in ended.pending {
            let has_left = self.flag_of(label).expect("a scope with a far exit has a flag").load(&mut self.b);
            self.begin_if(has_left, Flags::empty())?;
            self.exit(label);
            self.b.end_if();
        }
        Ok(())
    }

    fn switch(&mut self, function: &Function, branch: Instruction, cases: &[Case]) -> Result<()> {
        let selector = self.leaf(branch.get(0)?)?;
        ensure(self.b.shape(selector).components == 1, WRONG_TYPE)?;
        if cases.len() <= LONGEST_CHAIN && cases.iter().all(|case| !case.falls_through) {
            return self.chain_of_cases(function, branch, selector, cases);
        }
        let matches: Vec<Value> = cases.iter().map(|case| self.matches(selector, &case.values)).collect();
        let mut fell = None;
        for (case, &own) in cases.iter().zip(&matches) {
            self.at(branch);
            let mut condition = own;
            if case.is_default {
                let any = matches.iter().copied().reduce(|any, next| self.b.ior(any, next)).expect("there is a case");
                let none = self.b.inot(any);
                condition = self.b.ior(condition, none);
            }
            if let Some(fell) = fell {
                condition = self.b.ior(fell, condition);
            }
            self.begin_if(condition, Flags::empty())?;
            self.nodes(function, &case.body)?;
            self.b.end_if();
            fell = case.falls_through.then_some(condition);
        }
        Ok(())
    }

    fn chain_of_cases(
        &mut self,
        function: &Function,
        branch: Instruction,
        selector: Value,
        cases: &[Case],
    ) -> Result<()> {
        for case in cases.iter().filter(|case| !case.is_default) {
            self.at(branch);
            let condition = self.matches(selector, &case.values);
            self.begin_if(condition, Flags::empty())?;
            self.nodes(function, &case.body)?;
            self.b.begin_else();
        }
        let default = cases.iter().find(|case| case.is_default).expect("a switch has a default");
        self.nodes(function, &default.body)?;
        for _ in 1..cases.len() {
            self.b.end_if();
        }
        Ok(())
    }

    fn matches(&mut self, selector: Value, values: &[u64]) -> Value {
        let mut any = None;
        for &value in values {
            let value = self.b.int_like(selector, value as i64);
            let is_equal = self.b.ieq(selector, value);
            any = Some(any.map_or(is_equal, |any| self.b.ior(any, is_equal)));
        }
        any.unwrap_or_else(|| self.b.bool(false))
    }
}
