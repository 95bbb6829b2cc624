//! Calls: arguments are copied in from left to right, the body is inlined, and results are copied out.

use front::inline::Inliner;
use front::rvalue::Rvalue;
use ir::{Flags, Origin, TypeId, Value};
use smallvec::SmallVec;
use source::Span;

use super::arithmetic::Typed;
use super::place::{Operand, Part, Place};
use super::{Binding, Emitter, arithmetic};
use crate::builtins::{Arguments, Builtin};
use crate::report::Result;
use crate::signature::{Parameter, Passing};
use crate::tree::{Expr, ExprId, Function, FunctionId, List, VarFlags};

/// An evaluated argument.
struct Argument {
    /// What the parameter starts as.
    input: Option<Operand>,
    output: Option<Output>,
}

/// Where an `out` parameter is copied after the call.
#[derive(Clone, Copy)]
struct Output {
    place: Place,
    /// The argument's type, which the parameter's converts to.
    ty: TypeId,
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
        let mut arguments = SmallVec::<[_; 4]>::new();
        for (&arg, &parameter) in self.tree.list(args).iter().zip(parameters) {
            arguments.push(self.argument(arg, parameter)?);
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
            Operand::Place(place) if parameter.passing != Passing::In => Some(Output { place, ty }),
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
            Operand::Place(_) if self.b.shader.types.contains(ty, |ty| ty == ir::Type::RayQuery) => Some(operand),
            _ => Some(Operand::Value(self.read(operand)?)),
        };
        Ok(Argument { input, output })
    }

    fn invoke(&mut self, span: Span, id: FunctionId, arguments: &[Argument]) -> Result<Rvalue> {
        let function = &self.tree.functions[self.tree.definition(id)];
        let Function { name, parameters, body, .. } = function;
        if body.is_none() {
            let message = format!("`{}` is called but has no body", &self.names[*name]);
            return Err(self.report.conflict(span, message, function.span));
        }
        let call = self.b.origin;
        front::debug::name_call(&mut self.b, &self.names[*name]);
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            // A debugger shows a parameter inside its function.
            if self.b.shader.keeps_values() {
                self.b.at(Origin { span: self.tree.variables[parameter].span, caller: Some(call) });
            }
            match argument.input.clone() {
                Some(place @ Operand::Place(_))
                    if !self.tree.variables[parameter].flags.contains(VarFlags::WRITTEN) =>
                {
                    self.bindings[parameter] = Some(Binding::Alias(place));
                }
                input => {
                    let initial = input.map(|input| self.read(input)).transpose()?;
                    self.bind(parameter, initial);
                }
            }
        }
        self.b.origin = call;
        let result = self.nested(span, |this| this.inline_call(|this| this.body(function)))?;
        if self.b.shader.keeps_values() {
            self.name_value(&format!("{}()", &self.names[*name]), function.signature.result, &result);
        }
        for (&parameter, argument) in parameters.iter().zip(arguments) {
            if let Some(output) = argument.output
                && let Some(Binding::Variable(var)) = self.bindings[parameter]
            {
                let value = self.load_variable(var)?;
                self.copy_out(value, self.tree.variables[parameter].ty, output);
            }
        }
        Ok(result)
    }

    fn copy_out(&mut self, mut value: Rvalue, ty: TypeId, output: Output) {
        if ty != output.ty {
            value = arithmetic::construct(&mut self.b, output.ty, &[Typed { value, ty }]);
        }
        self.store(output.place, &value);
    }

    /// Inlines each subroutine of the prototype's type, under a test of the selector.
    fn dispatch(
        &mut self,
        span: Span,
        prototype: FunctionId,
        selector: Value,
        arguments: &[Argument],
    ) -> Result<Rvalue> {
        let prototype = &self.tree.functions[prototype];
        let result = self.result_variable("result", prototype.signature.result);
        for (position, &candidate) in self.tree.subroutines.iter().enumerate() {
            if self.b.shader.subroutines[position].types.iter().any(|&ty| Some(ty) == prototype.subroutine_type) {
                let position = self.b.word(position as u32);
                let is_chosen = self.b.ieq(selector, position);
                self.begin_if(is_chosen, Flags::empty())?;
                let value = self.invoke(span, candidate, arguments)?;
                self.store_result(result, &value);
                self.b.end_if();
            }
        }
        self.load_result(result)
    }

    #[inline(never)]
    pub(super) fn call_builtin(&mut self, expr: &Expr, builtin: Builtin, args: List) -> Result<Rvalue> {
        let args = self.tree.list(args);
        let first = args.first().map_or(TypeId::VOID, |&first| self.tree.exprs[first].ty);
        let first = self.b.shader.types[first];
        let mut values = SmallVec::<[Rvalue; 4]>::new();
        let mut outputs = Vec::new();
        // An interpolant is interpolated whole, and its components are picked afterwards.
        let mut part = Part::Whole;
        for (position, &arg) in args.iter().enumerate() {
            match builtin.passing(position, first) {
                Passing::In | Passing::Constant => values.push(self.value(arg)?),
                Passing::Out | Passing::InOut => {
                    let output = Output { place: self.place(arg)?, ty: self.tree.exprs[arg].ty };
                    outputs.push((position, output));
                }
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

        let mut result = builtin.emit(&mut self.b, &Arguments::new(&values, first));
        if !outputs.is_empty() {
            let (returned, output_values) = result.parts().split_first().expect("the result comes before the outputs");
            for (value, &(position, output)) in output_values.iter().zip(&outputs) {
                let ty = builtin.output_type(position, first, &mut self.b.shader.types);
                self.copy_out(value.clone(), ty, output);
            }
            result = returned.clone();
        }
        Ok(if matches!(part, Part::Whole) { result } else { self.pick(result.leaf(), part).into() })
    }
}
