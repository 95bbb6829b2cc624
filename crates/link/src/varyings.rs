//! Matches the outputs of one stage with the inputs of the next (OpenGL 4.6 section 7.4.1), and turns those that
//! carry nothing into temporaries, which the optimiser then removes with all that feeds them.

use ir::{Decorations, Interpolation, Mode, Shader, ShaderInfo, SideTable, Type, VarId};
use source::Diagnostic;

use crate::declarations::{Declaration, Matched, Uses, first_of, interface, type_difference};
use crate::locations::{Pair, Start, explicit_start, share_components};

/// Gives the pairs that must get one location.
pub fn connect(
    producer: &mut Shader,
    produced: &Uses,
    consumer: &mut Shader,
    consumed: &Uses,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut is_read = SideTable::<VarId, bool>::with_len(producer.variables.len());
    for input in interface(consumer, Mode::In) {
        let outputs: Vec<_> = interface(producer, Mode::Out).filter(|&output| feeds(output, input)).collect();
        for &output in &outputs {
            // GLSL 1.30 section 4.3.7: the qualifiers of built-ins must match only if they are used.
            let are_both_used = consumed.is_used(input.id) && produced.is_used(output.id);
            if (input.decorations.builtin.is_none() || are_both_used)
                && let Some(difference) = difference(output, input)
            {
                diagnostics.push(input.mismatch(output, &difference));
            }
        }
        if !consumed.get(input.id).read {
            continue;
        }
        if input.decorations.builtin.is_none()
            && let Some(diagnostic) = check_supply(producer, produced, &outputs, input)
        {
            diagnostics.push(diagnostic);
        }
        for output in &outputs {
            is_read[output.id] = true;
        }
        // Of the two colours that feed `gl_Color`, it shares a location with the front one.
        if let Some(output) = outputs.iter().min_by_key(|output| output.name.starts_with("gl_Back")) {
            pairs.push(Pair { output: output.id, input: input.id });
        }
    }

    // The invocations of a control or mesh shader read one another's outputs.
    let is_shared = |output| producer.stage.shares_outputs() && produced.get(output).read;
    let is_idle = |&output: &VarId| !is_read[output] && !produced.get(output).captured && !is_shared(output);
    let idle: Vec<_> = interface(producer, Mode::Out).map(|output| output.id).filter(is_idle).collect();
    make_temporary(producer, &idle);
    let unread = interface(consumer, Mode::In).map(|input| input.id).filter(|&input| !consumed.get(input).read);
    let unread: Vec<_> = unread.collect();
    make_temporary(consumer, &unread);
    pairs
}

/// Whether an input reads an output: by location if the source gives one, and otherwise by name.
fn feeds(output: Declaration, input: Declaration) -> bool {
    let is_placed = |whole: Declaration| whole.decorations.explicit_location;
    match (input.name.as_str(), explicit_start(input)) {
        ("gl_Color", _) => matches!(output.name.as_str(), "gl_FrontColor" | "gl_BackColor"),
        ("gl_SecondaryColor", _) => matches!(output.name.as_str(), "gl_FrontSecondaryColor" | "gl_BackSecondaryColor"),
        (_, Some(_)) if input.shader.info.vulkan || input.shader.info.spirv => share_components(output, input),
        (_, start @ Some(_)) if input.block().is_none() || (is_placed(input) && is_placed(output)) => {
            explicit_start(output) == start
        }
        _ => output.block().is_some() == input.block().is_some() && output.external_name() == input.external_name(),
    }
}

fn difference(output: Declaration, input: Declaration) -> Option<String> {
    let written = output.stage_type(output.vertex_type());
    let read = input.stage_type(input.vertex_type());
    let info = &input.shader.info;
    let matched = if explicit_start(input).is_some() { Matched::ByLocation } else { Matched::ByName };
    if output.decorations.per_primitive != input.decorations.per_primitive {
        return Some("`perprimitiveEXT` differs".into());
    }
    if (info.vulkan || info.spirv) && matched == Matched::ByLocation {
        // Vulkan matches components, not declarations, and lets an input leave the last ones unread.
        return match (written.get(), read.get()) {
            (Type::Vector(given, has), Type::Vector(wanted, needs)) if given != wanted || has < needs => {
                type_difference(written, read, matched, &|_, _| None)
            }
            _ => None,
        };
    }
    let in_member = |a: &Decorations, b: &Decorations| {
        let placed_apart = a.explicit_location && b.explicit_location && a.location != b.location;
        first_of([(placed_apart, "the location"), (a.component != b.component, "the component")])
            .or_else(|| qualifier_difference(a, b, info))
    };
    // Each stage sizes `gl_TexCoord` by its own use of it.
    if input.decorations.builtin.is_none()
        && let Some(difference) = type_difference(written, read, matched, &in_member)
    {
        return Some(difference);
    }
    let qualifier = qualifier_difference(&output.decorations, &input.decorations, info)?;
    Some(format!("{qualifier} differs"))
}

/// Each qualifier had to match until some version of the language stopped asking.
fn qualifier_difference(a: &Decorations, b: &Decorations, info: &ShaderInfo) -> Option<&'static str> {
    const ALWAYS: u32 = u32::MAX;
    const NEVER: u32 = 0;
    let before = |desktop, es| info.version.is_some_and(|version| version < if info.es { es } else { desktop });
    // Desktop GLSL asks that a qualifier be present on both sides or on neither; ES compares meanings.
    let interpolation = |side: &Decorations| side.interpolation.or(info.es.then_some(Interpolation::Smooth));
    first_of([
        (a.patch != b.patch, "`patch`"),
        (before(440, ALWAYS) && interpolation(a) != interpolation(b), "the interpolation qualifier"),
        (before(430, NEVER) && a.sample != b.sample, "`sample`"),
        (before(420, 300) && a.invariant != b.invariant && b.builtin.is_none(), "`invariant`"),
    ])
}

/// Checks that an input which is read has something to read.
fn check_supply(producer: &Shader, produced: &Uses, outputs: &[Declaration], input: Declaration) -> Option<Diagnostic> {
    let name = input.external_name();
    let from = producer.stage.description();
    let to = input.shader.stage.description();
    let Some(&output) = outputs.first() else {
        let start = if input.block().is_none() { explicit_start(input) } else { None };
        let place = match start {
            Some(Start { location, component: 0 }) => format!("at location {location}"),
            Some(Start { location, component }) => format!("at location {location}, component {component}"),
            None => "of that name".into(),
        };
        let message = format!("the {to} shader reads `{name}`, but the {from} shader has no output {place}");
        return Some(Diagnostic::error(input.span, message));
    };
    if let Some(stream @ 1..) = output.decorations.stream {
        let message = format!("`{name}` is sent to stream {stream}, and only stream 0 reaches the {to} shader");
        return Some(input.conflict(output, message));
    }
    if outputs.iter().any(|output| produced.get(output.id).written) {
        return None;
    }
    // An error up to GLSL 1.20 (section 4.3.6); an undefined value since.
    let is_error = !producer.info.es && producer.info.version.is_some_and(|version| version <= 120);
    let message = format!("the {to} shader reads `{name}`, which the {from} shader never writes");
    Some(if is_error { input.conflict(output, message) } else { Diagnostic::warning(input.span, message) })
}

fn make_temporary(shader: &mut Shader, variables: &[VarId]) {
    if variables.is_empty() {
        return;
    }
    for &id in variables {
        let variable = &mut shader.variables[id];
        variable.mode = Mode::Temp;
        variable.decorations = Decorations { precision: variable.decorations.precision, ..Decorations::default() };
    }
    ir::fixup_deref_modes(shader);
}
