//! Gives each location of the inputs and outputs a variable of its own, a scalar or vector of 32-bit words.
//!
//! What the source declared becomes a local, filled at the start or copied out at the end. Built-in outputs are
//! copied out in the same way, so every output is written once, in the outermost region.

use std::collections::BTreeMap;

use ir::*;
use link::LinkedStage;
use link::ports::named_varyings;
use source::Diagnostic;

use crate::Language;

/// By location and dual-source index.
type Ports = BTreeMap<(u32, u32), VarId>;

/// The inputs, or the outputs.
struct Interface {
    /// Those that the source declared, without the built-ins that have no location.
    located: Vec<VarId>,
    /// Those of them that are accessed, each with its scalars and its dual-source index.
    used: Vec<(VarId, Vec<VaryingScalar>, Option<u32>)>,
    ports: Ports,
}

pub fn split(shader: &mut Shader, language: Language, program: &[LinkedStage], warnings: &mut Vec<Diagnostic>) -> bool {
    let mut is_used = SideTable::<VarId, bool>::default();
    shader.function.walk(shader.function.body, &mut |value| {
        shader.function[value].variable().inspect(|&id| is_used[id] = true);
    });
    if shader.has_idle_sample_inputs() {
        shader.system_value(Builtin::SampleId, "gl_SampleID", TypeId::vector(Scalar::I32, 1));
    }
    let declared = shader.variables.handles().collect::<Vec<_>>();
    for &id in &declared {
        let variable = &mut shader.variables[id].decorations;
        if variable.builtin == Some(Builtin::FragColor) {
            variable.builtin = None;
            variable.location = Some(0);
        }
    }
    let [inputs, outputs] = [Mode::In, Mode::Out].map(|mode| {
        let located = Vec::from_iter(declared.iter().copied().filter(|&id| is_located(&shader.variables[id], mode)));
        let is_varying = (shader.stage == Stage::Vertex) == (mode == Mode::Out);
        let described = between_stages(program, mode).filter(|_| is_varying).unwrap_or_else(|| describe(shader, mode));
        let ports = described.into_iter().map(|(place, port)| (place, shader.variables.push(port))).collect();
        let scalars =
            |&id: &VarId| (id, shader.varying_scalars(&shader.variables[id]), shader.variables[id].decorations.index);
        Interface { used: located.iter().filter(|&&id| is_used[id]).map(scalars).collect(), located, ports }
    });
    let builtins = builtin_outputs(shader, &declared, &is_used, language, warnings);
    for &id in inputs.located.iter().chain(&outputs.located) {
        shader.variables[id].mode = Mode::Temp;
    }
    fixup_deref_modes(shader);
    if (language, shader.stage) == (Language::Hlsl, Stage::Fragment) {
        shader.system_value(Builtin::FragCoord, "gl_FragCoord", TypeId::vector(Scalar::F32, 4));
    }

    let b = &mut Builder::new(shader);
    b.prepend(|b| inputs.used.iter().for_each(|(id, scalars, _)| copy_in(b, *id, scalars, &inputs.ports)));
    let mut words = BTreeMap::new();
    for (id, scalars, index) in &outputs.used {
        read_out(b, *id, scalars, |channel, word| _ = words.insert((port_of(channel, *index), channel.1), word));
    }
    for (&place, &port) in &outputs.ports {
        let deref = b.deref_var(port);
        let Type::Vector(_, components) = b.shader.types[b.shader.pointee(deref).ty] else { continue };
        let parts = Vec::from_iter(
            (0..components).map(|at| words.get(&(place, at)).copied().unwrap_or_else(|| b.undef(Shape::WORD))),
        );
        let whole = b.vec(&parts);
        b.store(deref, whole);
    }
    builtins.into_iter().for_each(|[local, output]| b.copy_variable(local, output));
    true
}

fn port_of(Channel(varying, _): Channel, index: Option<u32>) -> (u32, u32) {
    let (Varying::Location(location) | Varying::Builtin(_, location)) = varying;
    (location - SECOND_SOURCE * index.unwrap_or(0), index.unwrap_or(0))
}

/// The type that a scalar passes between stages as.
fn carrier(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::F16 | Scalar::F32 => Scalar::F32,
        Scalar::I8 | Scalar::I16 | Scalar::I32 => Scalar::I32,
        _ => Scalar::U32,
    }
}

fn is_located(variable: &Variable, mode: Mode) -> bool {
    variable.mode == mode && variable.decorations.unlocated_builtin().is_none()
}

/// The ports that a vertex and a fragment shader both declare, if the program has both. WebGPU and Direct3D want the
/// two sides alike, where GLSL lets the fragment shader read less, and decide the interpolation.
fn between_stages(program: &[LinkedStage], mode: Mode) -> Option<BTreeMap<(u32, u32), Variable>> {
    let [vertex, fragment] = program else { return None };
    if fragment.shader.stage != Stage::Fragment {
        return None;
    }
    let mut ports = describe(&vertex.shader, Mode::Out);
    for (place, input) in describe(&fragment.shader, Mode::In) {
        let port = ports.entry(place).or_insert_with(|| input.clone());
        let width = |port: &Variable| fragment.shader.types.scalar_count(port.ty);
        if width(&input) > width(port) {
            port.ty = input.ty;
        }
        port.decorations = input.decorations;
    }
    ports.values_mut().for_each(|port| port.mode = mode);
    Some(ports)
}

/// A variable for each location of the inputs, or of the outputs.
fn describe(shader: &Shader, mode: Mode) -> BTreeMap<(u32, u32), Variable> {
    let located = || shader.variables.values().filter(|variable| is_located(variable, mode));
    let leaves = named_varyings(shader, mode);
    let names = BTreeMap::from_iter(
        leaves.iter().flat_map(|leaf| leaf.scalars.iter().map(|scalar| (scalar.first, &leaf.name))),
    );
    let has_two_sources = located().any(|variable| variable.decorations.index == Some(1));
    let mut ports = BTreeMap::new();
    for variable in located() {
        for scalar in shader.varying_scalars(variable) {
            let name = names.get(&scalar.first).and_then(|name| name.rsplit('.').next()).unwrap_or(&variable.name);
            let member = shader.types.fields(variable.ty).iter().find(|field| field.name == name);
            let either = |has: fn(&Decorations) -> bool| {
                has(&variable.decorations) || member.is_some_and(|field| has(&field.decorations))
            };
            for channel in scalar.channels() {
                let place @ (location, index) = port_of(channel, variable.decorations.index);
                let port = ports.entry(place).or_insert_with(|| Variable {
                    span: variable.span,
                    decorations: Decorations {
                        location: Some(location),
                        index: has_two_sources.then_some(index),
                        interpolation: scalar.interpolation,
                        centroid: either(|found| found.centroid),
                        sample: either(|found| found.sample),
                        ..Decorations::default()
                    },
                    ..Variable::new(
                        name.replace('[', "_").replace(']', ""),
                        TypeId::vector(carrier(scalar.scalar), 1),
                        mode,
                    )
                });
                if let Type::Vector(scalar, components) = shader.types[port.ty] {
                    port.ty = TypeId::vector(scalar, components.max(channel.1 + 1));
                }
            }
        }
    }
    ports
}

/// Makes locals of the built-in outputs, and pairs each that is kept with a new output.
fn builtin_outputs(
    shader: &mut Shader,
    declared: &[VarId],
    is_used: &SideTable<VarId, bool>,
    language: Language,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<[VarId; 2]> {
    let mut pairs = Vec::new();
    let mut has_position = false;
    for &id in declared {
        let output = shader.variables[id].clone();
        let Some(builtin) = output.decorations.unlocated_builtin().filter(|_| output.mode == Mode::Out) else {
            continue;
        };
        shader.variables[id].mode = Mode::Temp;
        let is_ignored = builtin == Builtin::ClipVertex || (builtin == Builtin::PointSize && language != Language::Msl);
        if is_used[id] && is_ignored {
            let message = format!("{language} has no `{}`, so writing it has no effect", output.name);
            warnings.push(Diagnostic::warning(output.span, message));
        } else if is_used[id] {
            has_position |= builtin == Builtin::Position;
            pairs.push([id, shader.variables.push(output)]);
        }
    }
    if shader.stage == Stage::Vertex && !has_position {
        let decorations = Decorations { builtin: Some(Builtin::Position), ..Decorations::default() };
        shader
            .variables
            .push(Variable { decorations, ..Variable::new("gl_Position", TypeId::vector(Scalar::F32, 4), Mode::Out) });
    }
    pairs
}

fn copy_in(b: &mut Builder, local: VarId, scalars: &[VaryingScalar], ports: &Ports) {
    let deref = b.deref_var(local);
    let mut scalars = scalars.iter();
    b.for_each_vector([deref], &mut |b, [to]| {
        let count = b.shader.types.scalar_count(b.shader.pointee(to).ty) as usize;
        let parts = Vec::from_iter(scalars.by_ref().take(count).map(|scalar| {
            let words = Vec::from_iter(scalar.channels().map(|channel| {
                let port = b.deref_var(ports[&port_of(channel, None)]);
                let whole = b.load(port);
                b.channel(whole, channel.1)
            }));
            let words = b.vec(&words);
            match scalar.scalar {
                Scalar::Bool => expr!(b, (ine words 0)),
                Scalar::F16 => b.f2f(words, 16),
                wide if wide.bits() == 64 => b.pack(words),
                other => b.convert(Op::u2u, words, other.bits()),
            }
        }));
        let whole = b.vec(&parts);
        b.store(to, whole);
    });
}

fn read_out(b: &mut Builder, local: VarId, scalars: &[VaryingScalar], mut give: impl FnMut(Channel, Value)) {
    let deref = b.deref_var(local);
    let mut scalars = scalars.iter();
    b.for_each_vector([deref], &mut |b, [from]| {
        let whole = b.load(from);
        for (part, scalar) in b.channels(whole).into_iter().zip(&mut scalars) {
            let words = match scalar.scalar {
                Scalar::Bool => b.b2i(part, 32),
                Scalar::F16 => b.f2f(part, 32),
                wide if wide.bits() == 64 => b.unpack(part, 32),
                other => b.convert(if other.is_signed() { Op::i2i } else { Op::u2u }, part, 32),
            };
            scalar.channels().zip(b.channels(words)).for_each(|(channel, word)| give(channel, word));
        }
    });
}
