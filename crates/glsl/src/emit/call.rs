//! Calls: arguments are copied in from left to right, the body is inlined, and results are copied out.

use ir::{Flags, OriginId, TypeId, Value};
use smallvec::SmallVec;
use source::Span;

use super::place::{Operand, Part, Place};
use super::statement::Frame;
use super::{Binding, Emitter, Rvalue, arithmetic};
use crate::builtins::{Arguments, Builtin};
use crate::report::Result;
use crate::tree::{Expr, ExprId, Facts, Function, FunctionId, List, Parameter, Passing};

/// An evaluated argument.
struct Argument {
    /// What the parameter starts as.
    input: Option<Operand>,
    /// Where the parameter is copied afterwards, and the type there.
    output: Option<(Place, TypeId)>,
}

impl Emitter<'_> {
    /// With a `selector`, calls whichever subroutine it picks among those that fit the prototype `function`.
    pub(super) fn call(
        &mut self,
        span: Span,
        function: FunctionId,
        selector: Option<ExprId>,
        args: List,
    ) -> Result<Rvalue> {
        let selector = selector.map(|selector| self.leaf(selector)).transpose()?;
        let parameters = &self.tree.functions[function].signature.parameters;
        let args = self.tree.list(args);
        let mut arguments = SmallVec::<[_; 4]>::new();
        for (position, &parameter) in parameters.iter().enumerate() {
            arguments.push(self.argument(args[position], parameter)?);
        }
        self.at(span);
        match selector {
            Some(selector) => self.dispatch(span, function, selector, &arguments),
            None => self.invoke(span, function, &arguments),
        }
    }

    fn argument(&mut self, arg: ExprId, parameter: Parameter) -> Result<Argument> {
        let ty = self.tree.exprs[arg].ty;
        let operand = self.operand(arg)?;
        let output = match operand {
            Operand::Place(place) if parameter.passing != Passing::In => Some((place, ty)),
            _ => None,
        };
        let input = match operand {
            _ if parameter.passing == Passing::Out => None,
            // What nothing can change is read when it is needed. That spares a copy of a uniform array, and lets an
            // array of samplers be indexed.
            Operand::Place(place)
                if self.b.shader.pointee(place.deref).mode.is_read_only()
                    && (self.has_array(ty) || self.b.shader.types.contains_opaque(ty)) =>
            {
                Some(operand)
            }
            _ => Some(Operand::Value(self.read(operand)?)),
        };
        Ok(Argument { input, output })
    }

    fn invoke(&mut self, span: Span, id: FunctionId, arguments: &[Argument]) -> Result<Rvalue> {
        let id = self.tree.functions[id].defined_by.unwrap_or(id);
        let Function { name, span: declared, ref parameters, ref body, .. } = self.tree.functions[id];
        if body.is_none() {
            return Err(self.report.conflict(
                span,
                format!("`{}` is called but has no body", &self.names[name]),
                declared,
            ));
        }
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            match argument.input.clone() {
                Some(place @ Operand::Place(_)) if !self.tree.variables[parameter].facts.contains(Facts::WRITTEN) => {
                    self.bindings[parameter] = Some(Binding::Alias(place));
                }
                input => {
                    let initial = input.map(|input| self.read(input)).transpose()?;
                    self.bind(parameter, initial);
                }
            }
        }
        let caller = self.b.origin;
        let result = self.nested(span, |this| this.inline(id, Some(caller)))?;
        self.b.origin = caller;
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            if let (Some((place, ty)), &Some(Binding::Variable(var))) = (argument.output, &self.bindings[parameter]) {
                let value = self.load_variable(var)?;
                self.copy_out(value, self.tree.variables[parameter].ty, place, ty);
            }
        }
        Ok(result)
    }

    fn copy_out(&mut self, value: Rvalue, from: TypeId, place: Place, to: TypeId) {
        let value = if from == to { value } else { arithmetic::construct(&mut self.b, to, &[(value, from)]) };
        self.store(place, &value);
    }

    /// Emits a function's body, with its parameters already bound.
    pub(super) fn inline(&mut self, id: FunctionId, caller: Option<OriginId>) -> Result<Rvalue> {
        let outer = std::mem::replace(&mut self.frame, Frame::called_from(caller));
        let result = self.body(&self.tree.functions[id]);
        self.frame = outer;
        result
    }

    fn dispatch(
        &mut self,
        span: Span,
        prototype: FunctionId,
        selector: Value,
        arguments: &[Argument],
    ) -> Result<Rvalue> {
        let prototype = &self.tree.functions[prototype];
        let ty = prototype.signature.result;
        let result = (ty != TypeId::VOID).then(|| self.temporary("result", ty));
        for (position, &candidate) in self.tree.subroutines.iter().enumerate() {
            if self.b.shader.subroutines[position].types.iter().any(|&ty| Some(ty) == prototype.subroutine_type) {
                let position = self.b.word(position as u32);
                let is_chosen = self.b.ieq(selector, position);
                self.begin_if(is_chosen, Flags::empty())?;
                let value = self.invoke(span, candidate, arguments)?;
                result.inspect(|&result| self.store_variable(result, &value));
                self.b.end_if();
            }
        }
        result.map_or(Ok(Rvalue::Void), |result| self.load_variable(result))
    }

    #[inline(never)]
    pub(super) fn call_builtin(&mut self, expr: &Expr, builtin: Builtin, args: List) -> Result<Rvalue> {
        let args = self.tree.list(args);
        let mut values = SmallVec::<[Rvalue; 4]>::new();
        let mut outputs = Vec::new();
        // An interpolant is interpolated whole, and its components are picked afterwards.
        let mut part = Part::Whole;
        for (position, &arg) in args.iter().enumerate() {
            match builtin.passing(position) {
                Passing::In | Passing::Constant => values.push(self.value(arg)?),
                Passing::Out | Passing::InOut => outputs.push((position, self.place(arg)?)),
                Passing::Memory => {
                    let place = self.place(arg)?;
                    values.push(self.scalar_deref(place).into());
                }
                Passing::Interpolant => {
                    let place = self.place(arg)?;
                    part = place.part;
                    values.push(place.deref.into());
                }
            }
        }
        self.at(expr.span);
        let first = args.first().map_or(TypeId::VOID, |&first| self.tree.exprs[first].ty);
        let arguments = Arguments::new(&values, self.b.shader.types[first]);
        let mut result = builtin.emit(&mut self.b, &arguments);
        if !outputs.is_empty() {
            for (value, &(position, place)) in result.parts()[1..].iter().zip(&outputs) {
                let from = builtin.output_type(position, self.b.shader.types[first], &mut self.b.shader.types);
                self.copy_out(value.clone(), from, place, self.tree.exprs[args[position]].ty);
            }
            result = result.parts()[0].clone();
        }
        Ok(if matches!(part, Part::Whole) { result } else { self.pick(result.leaf(), part).into() })
    }
}
