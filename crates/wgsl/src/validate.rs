//! Has naga's validator check a module, apart from what WGSL allows and it does not.

use naga::front::Typifier;
use naga::proc::{ResolveContext, TypeResolution};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Module, ResourceBinding, Statement, TypeInner,
};
use naga_terms::STANDARD_WGSL;
use source::Diagnostic;

use crate::messages::{Context, wrong_argument, wrong_argument_count};
use crate::restate::Text;
use crate::walk::{blocks_mut, for_each_statement, for_each_statement_mut};

/// With those of naga's extensions that the IR has a meaning for. An external texture is refused only if it is used.
const CAPABILITIES: Capabilities = STANDARD_WGSL
    .union(Capabilities::DRAW_INDEX)
    .union(Capabilities::EARLY_DEPTH_TEST)
    .union(Capabilities::FLOAT64)
    .union(Capabilities::IMMEDIATES)
    .union(Capabilities::SHADER_INT64)
    .union(Capabilities::SUBGROUP_BARRIER)
    .union(Capabilities::TEXTURE_ATOMIC)
    .union(Capabilities::TEXTURE_EXTERNAL);

/// A uniform buffer may have a storage buffer's layout, and naga's uniformity analysis is not the specification's.
const CHECKS: ValidationFlags = ValidationFlags::all()
    .difference(ValidationFlags::STRUCT_LAYOUTS)
    .difference(ValidationFlags::CONTROL_FLOW_UNIFORMITY);

/// The type of every expression of a module.
pub struct Typing {
    pub global: Typifier,
    pub functions: Vec<Typifier>,
    pub entry_points: Vec<Typifier>,
}

pub fn validate(module: &Module, text: &Text) -> Result<Typing, Diagnostic> {
    let stand_in = stand_in_for(module);
    let functions = || module.functions.iter().map(|(_, function)| function);
    let entry_points = || module.entry_points.iter().map(|entry| &entry.function);
    if let Err(error) = Validator::new(CHECKS, CAPABILITIES).validate(&stand_in) {
        return Err(Context { module: &stand_in, text }.invalid(&error));
    }

    let typify = |function: &Function| {
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let types = resolve(&function.expressions, &context);
        check_calls(module, function, &types, text)?;
        Ok(types)
    };
    Ok(Typing {
        global: resolve(&module.global_expressions, &ResolveContext::with_locals(module, &Arena::new(), &[])),
        functions: functions().map(typify).collect::<Result<_, Diagnostic>>()?,
        entry_points: entry_points().map(typify).collect::<Result<_, Diagnostic>>()?,
    })
}

/// A copy of the module without the valid WGSL that naga's validator would refuse.
fn stand_in_for(module: &Module) -> Module {
    let mut stand_in = module.clone();
    replace_pointer_parameters(module, &mut stand_in);
    for (_, function) in stand_in.functions.iter_mut() {
        drop_added_returns(&mut function.body);
    }
    for entry in &mut stand_in.entry_points {
        drop_added_returns(&mut entry.function.body);
        // naga refuses the subgroup built-ins in a workgroup of several dimensions.
        if !entry.workgroup_size.contains(&0) {
            entry.workgroup_size = [1; 3];
        }
    }
    stand_in
}

fn resolve(expressions: &Arena<Expression>, context: &ResolveContext) -> Typifier {
    let mut types = Typifier::new();
    if let Some((last, _)) = expressions.iter().next_back() {
        types.grow(last, expressions, context).expect("the validator has found each type");
    }
    types
}

/// What a parameter points at, if that is in an address space which naga cannot pass.
fn unrestricted_pointer(
    module: &Module,
    parameter: &naga::FunctionArgument,
) -> Option<(naga::Handle<naga::Type>, AddressSpace)> {
    match module.types[parameter.ty].inner {
        TypeInner::Pointer { space: AddressSpace::Function | AddressSpace::Private, .. } => None,
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    }
}

/// Each such parameter becomes a variable of module scope, which has the same type in the function's body.
fn replace_pointer_parameters(module: &Module, stand_in: &mut Module) {
    let drop_arguments = |statement: &mut Statement| {
        if let Statement::Call { function, arguments, .. } = statement {
            let mut parameters = module.functions[*function].arguments.iter();
            arguments.retain(|_| {
                parameters.next().is_none_or(|parameter| unrestricted_pointer(module, parameter).is_none())
            });
        }
    };
    for entry in &mut stand_in.entry_points {
        for_each_statement_mut(&mut entry.function.body, &drop_arguments);
    }
    for (handle, function) in stand_in.functions.iter_mut() {
        for_each_statement_mut(&mut function.body, &drop_arguments);
        let mut replacements = Vec::new();
        for parameter in std::mem::take(&mut function.arguments) {
            let Some((ty, space)) = unrestricted_pointer(module, &parameter) else {
                replacements.push(Expression::FunctionArgument(function.arguments.len() as u32));
                function.arguments.push(parameter);
                continue;
            };
            // An entry point may have only one variable of immediate data.
            let space = if space == AddressSpace::Immediate { AddressSpace::Uniform } else { space };
            let unused_binding = ResourceBinding { group: u32::MAX, binding: stand_in.global_variables.len() as u32 };
            let variable = GlobalVariable {
                name: parameter.name,
                space,
                binding: (space != AddressSpace::WorkGroup).then_some(unused_binding),
                ty,
                init: None,
                memory_decorations: naga::MemoryDecorations::empty(),
            };
            let variable = stand_in.global_variables.append(variable, module.functions.get_span(handle));
            replacements.push(Expression::GlobalVariable(variable));
        }
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::FunctionArgument(position) = *expression {
                *expression = replacements[position as usize].clone();
            }
        }
    }
}

/// naga ends a function with a bare `return` unless its last statement is one. A function with a result never gets
/// there, as has been checked on the syntax tree.
fn drop_added_returns(body: &mut Block) {
    fn drop_last(block: &mut Block) {
        if let Some((Statement::Return { value: None }, span)) = block.span_iter().last()
            && !span.is_defined()
        {
            block.cull(block.len() - 1..);
        }
    }
    drop_last(body);
    for_each_statement_mut(body, &|statement| {
        for inner in blocks_mut(statement) {
            drop_last(inner);
        }
    });
}

/// The validator has not seen the arguments that were dropped.
fn check_calls(module: &Module, caller: &Function, types: &Typifier, text: &Text) -> Result<(), Diagnostic> {
    let mut fault = None;
    for_each_statement(&caller.body, &mut |statement, span| {
        let Statement::Call { function, arguments, .. } = statement else { return };
        let callee = &module.functions[*function];
        let differs = |(parameter, &argument): (&naga::FunctionArgument, _)| {
            !module.compare_types(&TypeResolution::Handle(parameter.ty), &types[argument])
        };
        let message = match callee.arguments.iter().zip(arguments).position(differs) {
            _ if arguments.len() != callee.arguments.len() => wrong_argument_count(callee, arguments.len()),
            Some(position) => wrong_argument(module, callee, position),
            None => return,
        };
        fault.get_or_insert(Diagnostic::error(text.locate(span), message));
    });
    fault.map_or(Ok(()), Err)
}
