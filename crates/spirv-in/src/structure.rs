//! Turns a function's graph of blocks into a tree, by its merge instructions (SPIR-V section 2.11).
//!
//! Every branch that leaves a construct becomes an [`Node::Exit`] from a labelled scope, and a `return` is an exit from
//! the scope around the whole function. Most exits are the last thing in their scope, and [`drop_tail_exits`] removes
//! those. A scope that is left with none needs no code at all.

use ir::Flags;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{LoopControl, Op, SelectionControl};

use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};
use crate::module::{Block, Function, Module};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(usize);

#[derive(Clone)]
pub enum Node {
    /// The instructions of a block, by its place in the function.
    Code(usize),
    /// Gives the phis of the block `to` their values.
    Edge {
        from: Id,
        to: usize,
    },
    /// `branch` is the instruction that has the condition.
    If {
        branch: usize,
        hints: Flags,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Switch {
        branch: usize,
        cases: Vec<Case>,
    },
    Scope {
        label: Label,
        body: Vec<Node>,
    },
    /// Runs `body` again and again, until an exit to `label`.
    Loop {
        label: Label,
        merge: usize,
        hints: Flags,
        body: Vec<Node>,
    },
    Exit(Label),
    /// Goes straight to the next iteration of the innermost loop. No scope stands between.
    Repeat,
    /// `OpReturnValue`, or an instruction that ends the invocation.
    Last(usize),
}

#[derive(Clone)]
pub struct Case {
    pub values: Vec<u64>,
    pub is_default: bool,
    /// It can go on into the next case.
    pub falls_through: bool,
    pub body: Vec<Node>,
}

/// A block that ends the walk of a construct.
struct Boundary {
    block: Id,
    label: Label,
    is_reached: bool,
}

struct Structurer<'a> {
    module: &'a Module,
    function: &'a Function,
    places: FxHashMap<Id, usize>,
    is_walked: Vec<bool>,
    /// The innermost comes last.
    boundaries: Vec<Boundary>,
    labels: usize,
    depth: usize,
}

const FUNCTION: Label = Label(0);

pub fn tree(module: &Module, function: &Function) -> Result<Vec<Node>> {
    let first = function.blocks.first().ok_or_else(|| Fault::new("a function that is called has no body"))?;
    let mut structurer = Structurer {
        module,
        function,
        places: function.blocks.iter().enumerate().map(|(place, block)| (block.label, place)).collect(),
        is_walked: vec![false; function.blocks.len()],
        boundaries: Vec::new(),
        labels: 1,
        depth: 0,
    };
    let body = structurer.nested(None, first.label)?;
    Ok(scope(FUNCTION, body))
}

impl<'a> Structurer<'a> {
    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn place(&self, block: Id) -> Result<usize> {
        self.places.get(&block).copied().ok_or_else(|| Fault::new(format!("%{block} is no block of this function")))
    }

    fn is_boundary(&self, block: Id) -> bool {
        self.boundaries.iter().any(|boundary| boundary.block == block)
    }

    fn open(&mut self, block: Id) -> Label {
        let label = self.label();
        self.boundaries.push(Boundary { block, label, is_reached: false });
        label
    }

    /// Tells whether any branch went to the innermost boundary.
    fn close(&mut self) -> bool {
        self.boundaries.pop().is_some_and(|boundary| boundary.is_reached)
    }

    /// The code from the branch `from`, if there is one, to the block `to` and on.
    fn nested(&mut self, from: Option<Id>, to: Id) -> Result<Vec<Node>> {
        if self.depth == ir::MAX_NESTING {
            return Err(Fault::new(format!("branches and loops nest deeper than the limit of {}", self.depth)));
        }
        self.depth += 1;
        let mut nodes = Vec::new();
        if let Some(from) = from {
            self.edge(from, to, &mut nodes)?;
        }
        self.follow(Some(to), &mut nodes)?;
        self.depth -= 1;
        Ok(nodes)
    }

    fn edge(&self, from: Id, to: Id, nodes: &mut Vec<Node>) -> Result<()> {
        let to = self.place(to)?;
        if !self.function.blocks[to].phis.is_empty() {
            nodes.push(Node::Edge { from, to });
        }
        Ok(())
    }

    /// Walks one block after another, up to a boundary or the end of the function.
    fn follow(&mut self, mut next: Option<Id>, nodes: &mut Vec<Node>) -> Result<()> {
        while let Some(id) = next {
            if let Some(boundary) = self.boundaries.iter_mut().rfind(|boundary| boundary.block == id) {
                boundary.is_reached = true;
                nodes.push(Node::Exit(boundary.label));
                break;
            }
            let place = self.place(id)?;
            let block = &self.function.blocks[place];
            let terminator = self.module.instruction(block.terminator);
            let is_new = !std::mem::replace(&mut self.is_walked[place], true);
            let walked = match block.merge.map(|merge| self.module.instruction(merge)) {
                _ if !is_new => Err(Fault::new(format!("the control flow that reaches %{id} is not structured"))),
                Some(merge) if merge.op == Op::LoopMerge => self.r#loop(place, merge, nodes),
                _ => self.block(place, nodes),
            };
            next = walked.map_err(|fault| terminator.blame(fault))?;
        }
        Ok(())
    }

    /// Gives the block that comes next, if control goes on.
    fn block(&mut self, place: usize, nodes: &mut Vec<Node>) -> Result<Option<Id>> {
        let block = &self.function.blocks[place];
        let terminator = self.module.instruction(block.terminator);
        let merge = block.merge.map(|merge| self.module.instruction(merge));
        nodes.push(Node::Code(place));
        match (terminator.op, merge.filter(|merge| merge.op == Op::SelectionMerge)) {
            (Op::BranchConditional | Op::Switch, Some(merge)) => self.selection(block, merge, nodes),
            (Op::BranchConditional, None) => self.conditional_exit(block, nodes),
            (Op::Switch, None) => Err(Fault::new("a switch has no `OpSelectionMerge`")),
            (Op::Branch, _) => {
                let target = terminator.get(0)?;
                self.edge(block.label, target, nodes)?;
                Ok(Some(target))
            }
            (Op::Unreachable, _) => Ok(None),
            (op, _) => {
                if op != Op::Return {
                    nodes.push(Node::Last(block.terminator));
                }
                // A killed invocation has ended, wherever the tree would take it next.
                if matches!(op, Op::Return | Op::ReturnValue) {
                    nodes.push(Node::Exit(FUNCTION));
                }
                Ok(None)
            }
        }
    }

    fn selection(&mut self, header: &Block, merge: Instruction, nodes: &mut Vec<Node>) -> Result<Option<Id>> {
        let [merge_block, control] = merge.take()?;
        let terminator = self.module.instruction(header.terminator);
        let label = self.open(merge_block);
        let body = match *terminator.operands {
            _ if terminator.op == Op::Switch => self.switch(header, terminator)?,
            [_, only, same, ..] if only == same => self.nested(Some(header.label), only)?,
            _ => {
                let [_, on_true, on_false] = terminator.take()?;
                let control = SelectionControl::from_bits_truncate(control);
                let mut hints = Flags::empty();
                hints.set(Flags::FLATTEN, control.contains(SelectionControl::FLATTEN));
                hints.set(Flags::DONT_FLATTEN, control.contains(SelectionControl::DONT_FLATTEN));
                let then = self.nested(Some(header.label), on_true)?;
                let otherwise = self.nested(Some(header.label), on_false)?;
                vec![Node::If { branch: header.terminator, hints, then, otherwise }]
            }
        };
        let is_merged = self.close();
        nodes.extend(scope(label, body));
        Ok(is_merged.then_some(merge_block))
    }

    /// A branch without a merge of its own: one side or both leave a construct. The other goes on after the `if`.
    fn conditional_exit(&mut self, block: &Block, nodes: &mut Vec<Node>) -> Result<Option<Id>> {
        let [_, on_true, on_false] = self.module.instruction(block.terminator).take()?;
        if on_true == on_false {
            self.edge(block.label, on_true, nodes)?;
            return Ok(Some(on_true));
        }
        let stays = match (self.is_boundary(on_true), self.is_boundary(on_false)) {
            (true, false) => Some(on_false),
            (false, true) => Some(on_true),
            _ => None,
        };
        let mut side = |to| if stays == Some(to) { Ok(Vec::new()) } else { self.nested(Some(block.label), to) };
        let then = side(on_true)?;
        let otherwise = side(on_false)?;
        nodes.push(Node::If { branch: block.terminator, hints: Flags::empty(), then, otherwise });
        if let Some(next) = stays {
            self.edge(block.label, next, nodes)?;
        }
        Ok(stays)
    }

    fn r#loop(&mut self, place: usize, merge: Instruction, nodes: &mut Vec<Node>) -> Result<Option<Id>> {
        let [merge_block, continue_target, control] = merge.take()?;
        let header = self.function.blocks[place].label;
        ensure(self.depth < ir::MAX_NESTING, "loops nest deeper than the limit")?;
        self.depth += 1;
        let label = self.open(merge_block);

        let continue_label = self.open(continue_target);
        let mut iteration = Vec::new();
        let next = self.block(place, &mut iteration)?;
        self.follow(next, &mut iteration)?;
        let continues = self.close();

        let mut step = Vec::new();
        if continues && continue_target != header {
            let back_edge = self.open(header);
            step = scope(back_edge, self.nested(None, continue_target)?);
            self.close();
        }
        let is_merged = self.close();
        self.depth -= 1;

        drop_tail_exits(&mut iteration, continue_label);
        if self.can_repeat(&step) {
            repeat_in_place(&mut iteration, continue_label, &step);
        }
        let mut body = scope(continue_label, iteration);
        body.extend(step);

        let control = LoopControl::from_bits_truncate(control);
        let mut hints = Flags::empty();
        hints.set(Flags::FLATTEN, control.contains(LoopControl::UNROLL));
        hints.set(Flags::DONT_FLATTEN, control.contains(LoopControl::DONT_UNROLL));
        nodes.push(Node::Loop { label, merge: merge.index, hints, body });
        Ok(is_merged.then_some(merge_block))
    }

    /// Whether a loop's step can be emitted again at each `continue`, as the other front ends do. It must be short, and
    /// need no other invocation. It has no exit, so none of its values is seen after it.
    fn can_repeat(&self, step: &[Node]) -> bool {
        use Op::*;
        const LONGEST: usize = 32;
        let is_plain = |index| {
            let op = self.module.instruction(index).op;
            let is_arithmetic = (ConvertFToU as u32..=BitCount as u32).contains(&(op as u32));
            let is_composite = (VectorExtractDynamic as u32..=Transpose as u32).contains(&(op as u32));
            is_arithmetic || is_composite || matches!(op, Load | Store | AccessChain | Phi | Line | NoLine | ExtInst)
        };
        step.iter().all(|node| match node {
            Node::Code(place) => {
                let mut body = self.function.blocks[*place].body.clone();
                body.len() <= LONGEST && body.all(is_plain)
            }
            Node::Edge { .. } => true,
            _ => false,
        })
    }

    fn switch(&mut self, header: &Block, switch: Instruction) -> Result<Vec<Node>> {
        let [selector, default] = switch.take()?;
        let words = self.module.literal_words(selector);
        ensure(switch.from(2).len().is_multiple_of(words + 1), "a case has no target")?;

        // The cases, by the order in which their targets first appear.
        let mut targets = Vec::new();
        let mut cases = Vec::new();
        let mut case_of = FxHashMap::default();
        let literals = switch.from(2).chunks(words + 1).map(|pair| (Some(literal(&pair[..words])), pair[words]));
        for (value, target) in literals.chain([(None, default)]) {
            let place = *case_of.entry(target).or_insert_with(|| {
                targets.push(target);
                cases.push(Case { values: Vec::new(), is_default: false, falls_through: false, body: Vec::new() });
                cases.len() - 1
            });
            cases[place].values.extend(value);
            cases[place].is_default |= value.is_none();
        }

        let successors = self.fall_throughs(&targets)?;
        // A case that another falls into has its phis set before the switch, so that falling in can set them again.
        let mut nodes = Vec::new();
        let mut is_fallen_into = vec![false; cases.len()];
        for &successor in successors.iter().flatten() {
            ensure(!std::mem::replace(&mut is_fallen_into[successor], true), "two cases fall into one")?;
            self.edge(header.label, targets[successor], &mut nodes)?;
        }
        for (place, case) in cases.iter_mut().enumerate() {
            let from = if is_fallen_into[place] { None } else { Some(header.label) };
            case.body = match successors[place] {
                Some(successor) => {
                    let label = self.open(targets[successor]);
                    let body = self.nested(from, targets[place])?;
                    case.falls_through = self.close();
                    scope(label, body)
                }
                None => self.nested(from, targets[place])?,
            };
        }

        let mut unordered: Vec<Option<Case>> = cases.into_iter().map(Some).collect();
        let firsts = (0..unordered.len()).filter(|&place| !is_fallen_into[place]);
        let order = firsts.flat_map(|first| std::iter::successors(Some(first), |&place| successors[place]));
        let cases: Vec<Case> = order.filter_map(|place| unordered[place].take()).collect();
        ensure(cases.len() == targets.len(), "cases fall into one another in a circle")?;
        nodes.push(Node::Switch { branch: header.terminator, cases });
        Ok(nodes)
    }

    /// For each target of a switch, the other one that it reaches without leaving the switch.
    fn fall_throughs(&self, targets: &[Id]) -> Result<Vec<Option<usize>>> {
        let case_of: FxHashMap<Id, usize> = targets.iter().enumerate().map(|(case, &id)| (id, case)).collect();
        let mut seen = FxHashSet::default();
        let mut successors = vec![None; targets.len()];
        for (case, &target) in targets.iter().enumerate() {
            let mut pending = vec![target];
            while let Some(id) = pending.pop() {
                if self.is_boundary(id) {
                    continue;
                }
                match case_of.get(&id) {
                    Some(&other) if other != case => successors[case] = Some(other),
                    _ if seen.insert(id) => pending.extend(self.successors(id)?),
                    _ => {}
                }
            }
        }
        Ok(successors)
    }

    fn successors(&self, block: Id) -> Result<Vec<Id>> {
        let terminator = self.module.instruction(self.function.blocks[self.place(block)?].terminator);
        Ok(match terminator.op {
            Op::Branch => vec![terminator.get(0)?],
            Op::BranchConditional => vec![terminator.get(1)?, terminator.get(2)?],
            Op::Switch => {
                let words = self.module.literal_words(terminator.get(0)?);
                terminator.from(1).iter().step_by(words + 1).copied().collect()
            }
            _ => Vec::new(),
        })
    }
}

/// The low word comes first.
pub fn literal(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word))
}

/// `body` in a scope, if any exit needs one.
fn scope(label: Label, mut body: Vec<Node>) -> Vec<Node> {
    drop_tail_exits(&mut body, label);
    if has_exit(&body, label) { vec![Node::Scope { label, body }] } else { body }
}

/// Removes the exits to `label` after which control would reach the end of `nodes` anyway.
fn drop_tail_exits(nodes: &mut Vec<Node>, label: Label) {
    match nodes.last_mut() {
        Some(Node::Exit(target)) if *target == label => {
            nodes.pop();
            drop_tail_exits(nodes, label);
        }
        Some(Node::If { then, otherwise, .. }) => {
            drop_tail_exits(then, label);
            drop_tail_exits(otherwise, label);
        }
        Some(Node::Switch { cases, .. }) => {
            for case in cases.iter_mut().filter(|case| !case.falls_through) {
                drop_tail_exits(&mut case.body, label);
            }
        }
        Some(Node::Scope { label: inner, body } | Node::Loop { label: inner, body, .. }) => {
            retarget(body, label, *inner);
        }
        _ => {}
    }
}

/// The lists of nodes directly inside a node.
fn inner_lists(node: &mut Node) -> Vec<&mut Vec<Node>> {
    match node {
        Node::If { then, otherwise, .. } => vec![then, otherwise],
        Node::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Node::Scope { body, .. } | Node::Loop { body, .. } => vec![body],
        _ => Vec::new(),
    }
}

fn retarget(nodes: &mut [Node], from: Label, to: Label) {
    for node in nodes {
        if matches!(node, Node::Exit(target) if *target == from) {
            *node = Node::Exit(to);
        }
        for list in inner_lists(node) {
            retarget(list, from, to);
        }
    }
}

fn has_exit(nodes: &[Node], label: Label) -> bool {
    nodes.iter().any(|node| match node {
        Node::Exit(target) => *target == label,
        Node::If { then, otherwise, .. } => has_exit(then, label) || has_exit(otherwise, label),
        Node::Switch { cases, .. } => cases.iter().any(|case| has_exit(&case.body, label)),
        Node::Scope { body, .. } | Node::Loop { body, .. } => has_exit(body, label),
        _ => false,
    })
}

/// Whether an exit to `label` is inside a scope or loop of `nodes`, and so must leave that first.
pub fn has_far_exit(nodes: &[Node], label: Label) -> bool {
    nodes.iter().any(|node| match node {
        Node::If { then, otherwise, .. } => has_far_exit(then, label) || has_far_exit(otherwise, label),
        Node::Switch { cases, .. } => cases.iter().any(|case| has_far_exit(&case.body, label)),
        Node::Scope { body, .. } | Node::Loop { body, .. } => has_exit(body, label),
        _ => false,
    })
}

/// Replaces each `continue` by the step and a jump, unless one of them is inside a scope.
fn repeat_in_place(nodes: &mut Vec<Node>, label: Label, step: &[Node]) {
    fn replace(nodes: &mut Vec<Node>, label: Label, step: &[Node]) {
        for list in nodes.iter_mut().flat_map(inner_lists) {
            replace(list, label, step);
        }
        if nodes.pop_if(|last| matches!(last, Node::Exit(target) if *target == label)).is_some() {
            nodes.extend_from_slice(step);
            nodes.push(Node::Repeat);
        }
    }
    if !has_far_exit(nodes, label) {
        replace(nodes, label, step);
    }
}
