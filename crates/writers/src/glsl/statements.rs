//! `main`. Each result or parameter of an `if` or a loop is a variable, assigned just before the jump.

use ir::*;

use super::expression::{Expr, Level, swizzle_letters};
use super::plan::has_out_parameter;
use super::prepare::observes_helpers;
use super::{Version, Writer};
use crate::typed::is_precise;

/// Where jumps go.
#[derive(Clone, Copy, Default)]
struct Enclosing<'a> {
    yields: &'a [Value],
    r#loop: Option<&'a Control>,
}

impl<'a> Writer<'a> {
    pub(super) fn main(&mut self) {
        self.line("void main() {");
        self.indent += 1;
        for (id, variable) in self.shader.variables.iter().filter(|(_, variable)| variable.mode == Mode::Temp) {
            let declarator = self.declarator(variable.ty, &self.names.variables[id].clone());
            self.line(declarator + ";");
        }
        if self.shader.has_idle_sample_inputs() {
            self.line("gl_SampleID; // Runs the shader for each sample.");
        }
        self.indent -= 1;
        self.region(self.function.body, Enclosing::default());
        self.line("}");
    }

    fn region(&mut self, region: RegionId, enclosing: Enclosing<'a>) {
        self.indent += 1;
        for &value in &self.function.regions[region] {
            if !self.plan.is_inline(value) {
                self.statement(value, region, enclosing);
            }
        }
        self.indent -= 1;
    }

    fn statement(&mut self, value: Value, region: RegionId, enclosing: Enclosing<'a>) {
        let inst = &self.function[value];
        let args = self.function.args(value);
        match (inst.op, self.function.control(value), enclosing.r#loop) {
            (Op::r#if, Some(control), _) => self.branch(value, control, enclosing),
            (Op::r#loop, Some(control), _) => self.repeat(control, args),
            (Op::r#yield, ..) => self.assign(enclosing.yields, args),
            (Op::r#break, _, Some(r#loop)) => {
                self.assign(&r#loop.results, args);
                self.line("break;");
            }
            (Op::r#continue, _, Some(r#loop)) => {
                self.assign(&r#loop.params, args);
                if region != r#loop.regions[0] {
                    self.line("continue;");
                }
            }
            (Op::store_deref, ..) => self.store(value),
            (Op::terminate_if, ..) => self.guarded(args[0], "discard"),
            (Op::demote_if, ..)
                if self.version != Version::Es300 && (self.shader.info.vulkan || observes_helpers(self.function)) =>
            {
                self.require("EXT_demote_to_helper_invocation");
                self.guarded(args[0], "demote");
            }
            (Op::demote_if, ..) => self.guarded(args[0], "discard"),
            (Op::ignore_ray_intersection, ..) => self.line("ignoreIntersectionEXT;"),
            (Op::terminate_ray, ..) => self.line("terminateRayEXT;"),
            (Op::barrier, ..) => self.barrier(value),
            (op, ..) if has_out_parameter(op) => self.call_with_output(value),
            _ if inst.shape == Shape::NONE => {
                let call = self.compute(value);
                self.line(call.text + ";");
            }
            _ => {
                let computed = self.compute(value);
                let declarator = self.declare(value);
                let precise = if is_precise(inst) && self.version != Version::Es300 { "precise " } else { "" };
                self.line(format!("{precise}{declarator} = {};", computed.text));
            }
        }
    }

    fn declare(&mut self, value: Value) -> String {
        let name = self.names.value(value);
        self.declarator(self.typing.ty(value), &name)
    }

    fn declare_results(&mut self, control: &Control) {
        for &result in &control.results {
            let declarator = self.declare(result);
            self.line(declarator + ";");
        }
    }

    fn repeat(&mut self, control: &'a Control, initial_values: &[Value]) {
        for (&param, &initial) in control.params.iter().zip(initial_values) {
            let declarator = self.declare(param);
            let initial = self.value(initial, self.typing.scalar(param));
            self.line(format!("{declarator} = {};", initial.text));
        }
        self.declare_results(control);
        self.line("while (true) {");
        self.region(control.regions[0], Enclosing { yields: &[], r#loop: Some(control) });
        self.line("}");
    }

    /// The text of a region, which is not added to the output.
    fn region_text(&mut self, region: RegionId, enclosing: Enclosing<'a>) -> String {
        let before = std::mem::take(&mut self.text);
        self.region(region, enclosing);
        std::mem::replace(&mut self.text, before)
    }

    fn branch(&mut self, value: Value, control: &'a Control, outer: Enclosing<'a>) {
        self.declare_results(control);
        let mut condition = self.operand(value, 0);
        let enclosing = Enclosing { yields: &control.results, ..outer };
        let mut then = self.region_text(control.regions[0], enclosing);
        let mut otherwise = self.region_text(control.regions[1], enclosing);
        if then.is_empty() {
            condition = match condition.text.strip_prefix('!') {
                Some(positive) if condition.level == Level::Unary => Expr::fixed(positive),
                _ => condition.unary("!"),
            };
            std::mem::swap(&mut then, &mut otherwise);
        }
        self.line(format!("if ({}) {{", condition.text));
        self.text += &then;
        if !otherwise.is_empty() {
            self.line("} else {");
            self.text += &otherwise;
        }
        self.line("}");
    }

    fn guarded(&mut self, condition: Value, keyword: &str) {
        if self.function.scalar_constant(condition) == Some(1) {
            return self.line(format!("{keyword};"));
        }
        let condition = self.value(condition, Scalar::Bool);
        self.line(format!("if ({}) {keyword};", condition.text));
    }

    /// Assigns all at once: a source that reads a variable assigned before it is saved first.
    fn assign(&mut self, receivers: &[Value], sources: &[Value]) {
        let mut moves: Vec<_> = receivers.iter().copied().zip(sources.iter().copied()).collect();
        moves.retain(|&(receiver, source)| receiver != source && self.function[source].op != Op::undef);
        let mut lines = Vec::new();
        for (position, &(receiver, source)) in moves.iter().enumerate() {
            let mut text = self.value(source, self.typing.scalar(receiver)).text;
            if moves[..position].iter().any(|&(earlier, _)| self.plan.mentions(self.function, source, earlier)) {
                let saved = self.names.temporary();
                let declarator = self.declarator(self.typing.ty(receiver), &saved);
                self.line(format!("{declarator} = {text};"));
                text = saved;
            }
            lines.push(format!("{} = {text};", self.names.value(receiver)));
        }
        for line in lines {
            self.line(line);
        }
    }

    fn store(&mut self, store: Value) {
        let Imm::Index(mask) = self.function[store].imm else { unreachable!("a store has a mask") };
        let deref = self.function.args(store)[0];
        let value = self.function.args(store)[1];
        let mut target = self.path(deref);
        let shape = self.function.shape(value);
        let picks: Vec<_> = (0..shape.components).filter(|component| mask & (1 << component) != 0).collect();
        let mut stored = self.components(value, &picks, self.typing.operand(store, 1));
        if let Type::Reference(_) = self.shader.types[target.ty] {
            stored = self.construct(target.ty, vec![stored]);
        } else if let Type::Handle(image) = self.shader.types[target.ty] {
            stored = self.handle(image, &stored);
        } else if mask != shape.full_mask() {
            target.text += &format!(".{}", swizzle_letters(&picks));
        }
        self.line(format!("{} = {};", target.text, stored.text));
    }
}
