//! The faults that naga finds as it reads. It gives them as text only.

use naga::front::wgsl::ParseError;
use source::Diagnostic;

use super::{HALF_FREXP, INVALID};
use crate::restate::{Text, source_name};

/// The start of naga's message, with `{}` for each part that varies, and ours, which can have those parts by number.
/// The first row that fits is taken.
#[rustfmt::skip]
const MESSAGES: &[(&str, &str)] = &[
    ("{}`i16`", HALF_FREXP),
    ("{}<i16>", HALF_FREXP),

    // Names and declarations.
    ("no definition in scope for identifier: `{}`", "`{0}` is not declared"),
    ("declaration of `{}` is ", "this declaration depends on itself"),
    ("declaration of `{}` needs", "`{0}` needs a type or a value"),
    ("name `{}` is a reserved", "`{0}` is reserved, and cannot be a name"),
    ("the type of `{}` is expected to be `{}`, but got `{}`", "the type is declared as `{1}`, but the value has `{2}`"),
    ("the `{}` enable extension is not enabled", "this needs `enable {0};`"),
    ("invalid address space for local", "a local variable is in the address space `function`"),
    ("unknown address space: `{}`", "`{0}` is no address space"),
    ("unknown access: `{}`", "`{0}` is no access mode"),
    ("unknown storage format: `{}`", "`{0}` is no texel format"),
    ("identifier `{}` resolves to a declaration", "a declaration hides the built-in meaning of `{0}`"),
    ("entry point cannot be called", "an entry point cannot be called"),
    ("local declaration cannot be called", "this is no function"),
    ("expected variable access", "this is a type or a function, and no value"),
    ("expected function", "this is no function"),

    // Attributes.
    ("unknown attribute: `{}`", "`@{0}` is no attribute of this"),
    ("repeated attribute: `{}`", "`@{0}` is given twice"),
    ("unknown builtin: `{}`", "the built-in value `{0}` is not supported"),
    ("{} needs a '{}' attribute", "a resource needs both `@group` and `@binding`"),
    ("input/output binding is not consistent", "these attributes of an input or output do not go together"),
    ("struct member size must be at least {}", "`@size` must be at least {0}"),
    ("struct member alignment must be at least {}", "`@align` must be at least {0}"),
    ("struct member alignment", "`@align` must be a power of 2"),
    ("@size attribute", "`@size` needs a member whose size is fixed"),
    ("workgroup size is missing", "a compute shader needs `@workgroup_size`"),
    ("pipeline constant ID", "`@id` must be from 0 to 65535"),
    ("function annotated with @must_use", "`@must_use` needs a function with a result"),
    ("attribute `@must_use`", "`@must_use` needs a function with a result"),
    ("invalid `diagnostic", "a severity is `error`, `warning`, `info` or `off`"),
    ("found conflicting `diagnostic", "this rule has two diagnostic filters"),
    ("`@diagnostic", "`@diagnostic` cannot stand here"),
    ("internal WGSL front end error", "only a variable can have `@group` and `@binding`"),

    // Types.
    ("`{}` needs a template argument", "`{0}` needs more in its template list"),
    ("unused expressions for template", "the template list is too long"),
    ("unexpected template", "this takes no template list"),
    ("unexpected expression", "expected a type, an address space, an access mode or a texel format"),
    ("unknown scalar type", "expected a scalar type"),
    ("matrix scalar type", "a matrix has floats as its components"),
    ("texture sample type", "a texture has `f32`, `i32` or `u32` as its components"),
    ("array element count", "an array has at least one element"),
    ("{} is too large", "this type is too large"),
    ("{} is not constructible", "no value can have this type"),
    ("type can't be inferred", "the type cannot be told from these arguments"),

    // Conversions and calls.
    ("expected `{}`, found `{}`", "a value has the type `{1}`, where `{0}` is needed"),
    ("automatic conversions cannot convert {}`{}` to `{}`", "a value has the type `{1}`, where `{2}` is needed"),
    ("cannot cast a {} to a {}", "`{0}` cannot be converted to `{1}`"),
    ("Cannot cast scalar components of expression `{}` to type `{}`", "this cannot be converted to `{1}`"),
    ("the concrete type `{}` cannot represent the abstract value `{}`", "{1} does not fit the type `{0}`"),
    ("failed to convert expression to a concrete", "this has no value that fits a concrete type"),
    ("invalid type for constructor component", "this argument does not fit the constructor"),
    ("unexpected components", "these arguments do not fit the constructor"),
    ("Constructor expects {} components, found {}", "the constructor takes {0} components, and not {1}"),
    ("Constructor must", "these arguments do not fit the constructor"),
    ("array constructor exceeds", "an array constructor with more than 2047 arguments is not supported, unless all are constants that fit it"),
    ("wrong number of arguments", "this call has the wrong number of arguments"),
    ("too many arguments passed to `{}`", "`{0}` takes fewer arguments"),
    ("{} type passed as argument #{} to `{}`", "argument {1} of `{2}` has the wrong type"),
    ("{}`select`", "the arguments of `select` do not go together"),
    ("Expected {}arg", "the arguments of `select` do not go together"),
    ("function does not return", "this function has no result"),
    ("unused return value", "the result of this call must be used"),
    ("incorrect type passed to workgroupUniformLoad", "`workgroupUniformLoad` takes a pointer to workgroup memory"),
    ("atomic operation is done on", "this is no pointer to an atomic"),
    ("atomic operand type", "this does not have the atomic's type"),
    ("direct access to atomic", "an atomic can be used only through the atomic functions"),
    ("expected an image", "this is no texture"),
    ("textureStore can only", "this is no storage texture"),
    ("textureGather component", "the component to gather is 0, 1, 2 or 3"),

    // Operators and statements.
    ("invalid field accessor `{}`", "there is no member or component `{0}` here"),
    ("unary operator `{}` is not defined for operand type `{}`", "`{0}` cannot be applied to `{1}`"),
    ("the operand of the `*`", "`*` needs a pointer"),
    ("{} must be a reference", "only a variable, or a part of one, has an address"),
    ("cannot take the address", "a component of a vector has no address"),
    ("invalid left-hand side", "this cannot be assigned to"),
    ("increment/decrement", "`++` and `--` need a variable of type `i32` or `u32`"),
    ("invalid `switch` selector", "a `switch` needs an integer"),
    ("invalid `switch` case", "a case must be a constant of the selector's type"),
    ("brace nesting limit", "this is nested deeper than the limit of 127 levels"),
    ("`const_assert` failure", "this assertion does not hold"),
    ("Incompatible operands", "an operator has operands whose types do not go together"),
    ("Cannot apply the {} op", "the operator cannot be applied to these types"),
    ("Cannot apply {} function", "the function cannot be applied to these types"),
    ("Call to builtin {} has", "a built-in function has arguments of the wrong types"),
    ("Index {} is out of bounds", "the index {0} is out of bounds"),
    ("Cannot access at the index", "the index is out of bounds"),
    ("Cannot access with index", "an index must be an integer that is not negative"),
    ("{}ccess {}", "only an array, a vector or a matrix can be indexed"),

    // Constants.
    ("invalid numeric literal format: `{}`", "`{0}` is no number"),
    ("numeric literal not representable by target type: `{}`", "`{0}` does not fit its type"),
    ("must be a const-expression that resolves to a `bool`", "this must be a constant `bool`"),
    ("must be a const-expression", "this must be a constant integer"),
    ("must be non-negative", "this must not be negative"),
    ("{} by zero", "this divides by a constant zero"),
    ("RHS of shift", "this shifts by as many bits as the value has, or more"),
    ("{}overflowed", "the result does not fit its type"),
    ("Float literal is", "the result does not fit its type"),
    ("{} argument is out of valid range", "the function is not defined for this argument"),
    ("`offset` + `count`", "the bit field does not lie within the word"),
    ("value of `low`", "the lower bound of `clamp` is above the upper"),
    ("Not implemented as constant", "this has no constant value: an argument is out of range or of the wrong type"),
    ("{}override", "this must be a constant, and cannot depend on an override"),
    ("{}overridable", "this must be a constant, and cannot depend on an override"),
    ("Unexpected runtime", "this must be a constant"),
    ("Constants ", "this must be a constant"),
    ("Subexpression", "this must be a constant"),
    ("this operation is not supported in a const", "this must be a constant"),
    ("expected {}, found \"{}\"", "`{1}` cannot stand here"),
];

pub fn unreadable(error: &ParseError, text: &Text) -> Diagnostic {
    let fitting = MESSAGES.iter().find_map(|(pattern, ours)| Some((parts(pattern, error.message())?, ours)));
    let message = match fitting {
        Some((parts, ours)) => fill(ours, &parts),
        None => INVALID.into(),
    };
    let mut places = error.labels().filter_map(|(span, label)| Some((text.locate(span)?, label)));
    let first = places.next().map(|(span, _)| span);
    let mut diagnostic = Diagnostic::error(first, message);
    for (span, label) in places.filter(|&(span, _)| Some(span) != first) {
        if label.ends_with("is required here") {
            diagnostic = diagnostic.with_note(span, "it is needed here");
        } else if label.starts_with("this expression has") {
            diagnostic = diagnostic.with_note(span, "the value is from here");
        }
    }
    diagnostic
}

/// Puts each part in the place of its `{number}`.
fn fill(template: &str, parts: &[&str]) -> String {
    let mut message = template.to_owned();
    for (number, part) in parts.iter().enumerate() {
        message = message.replace(&format!("{{{number}}}"), &tidy(part));
    }
    message
}

/// What stands in a message for each `{}` of a pattern, if it begins as the pattern does.
fn parts<'a>(pattern: &str, message: &'a str) -> Option<Vec<&'a str>> {
    let mut fixed = pattern.split("{}");
    let mut rest = message.strip_prefix(fixed.next()?)?;
    let mut parts = Vec::new();
    for next in fixed {
        let (part, after) = if next.is_empty() { (rest, "") } else { rest.split_once(next)? };
        parts.push(part);
        rest = after;
    }
    Some(parts)
}

/// A name or a type, as the specification writes it.
fn tidy(part: &str) -> String {
    source_name(part).replace("{AbstractInt}", "abstract-int").replace("{AbstractFloat}", "abstract-float")
}
