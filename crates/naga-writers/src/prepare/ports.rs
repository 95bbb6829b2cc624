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

/// What tells one port from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    location: u32,
    /// For dual-source blending.
    index: u32,
}

type Ports = BTreeMap<Slot, VarId>;

/// The inputs, or the outputs.
struct Interface {
    /// Those that the source declared, without the built-ins that have no location.
    located: Vec<VarId>,
    /// Those of them that are accessed.
    used: Vec<Used>,
    ports: Ports,
}

struct Used {
    id: VarId,
    scalars: Vec<VaryingScalar>,
    /// For dual-source blending.
    index: Option<u32>,
}

/// A built-in output, and the local that now stands for it.
struct BuiltinOutput {
    local: VarId,
    output: VarId,
}

pub fn split(shader: &mut Shader, language: Language, program: &[LinkedStage], warnings: &mut Vec<Diagnostic>) -> bool {
    let mut is_used = SideTable::<VarId, bool>::default();
    shader.function.walk(shader.function.body, &mut |value| {
        if let Some(id) = shader.function[value].variable() {
            is_used[id] = true;
        }
    });
    if shader.has_idle_sample_inputs() {
        shader.system_value(Builtin::SampleId, "gl_SampleID", TypeId::INT);
    }
    for variable in shader.variables.values_mut() {
        if variable.decorations.builtin == Some(Builtin::FragColor) {
            variable.decorations.builtin = None;
            variable.decorations.location = Some(0);
        }
    }

    let declared: Vec<_> = shader.variables.handles().collect();
    let inputs = Interface::declare(shader, Mode::In, program, &is_used);
    let outputs = Interface::declare(shader, Mode::Out, program, &is_used);
    let builtins = builtin_outputs(shader, &declared, &is_used, language, warnings);
    for &id in inputs.located.iter().chain(&outputs.located) {
        shader.variables[id].mode = Mode::Temp;
    }
    fixup_deref_modes(shader);
    if language == Language::Hlsl && shader.stage == Stage::Fragment {
        shader.system_value(Builtin::FragCoord, "gl_FragCoord", TypeId::vector(Scalar::F32, 4));
    }

    let b = &mut Builder::new(shader);
    b.prepend(|b| {
        for input in &inputs.used {
            copy_in(b, input, &inputs.ports);
        }
    });
    copy_out(b, &outputs);
    for BuiltinOutput { local, output } in builtins {
        b.copy_variable(local, output);
    }
    true
}

impl Interface {
    /// Declares the ports of the inputs, or of the outputs.
    fn declare(shader: &mut Shader, mode: Mode, program: &[LinkedStage], is_used: &SideTable<VarId, bool>) -> Self {
        let located: Vec<_> =
            shader.variables.handles().filter(|&id| is_located(&shader.variables[id], mode)).collect();
        let mut used = Vec::new();
        for &id in located.iter().filter(|&&id| is_used[id]) {
            let variable = &shader.variables[id];
            used.push(Used { id, scalars: shader.varying_scalars(variable), index: variable.decorations.index });
        }
        let is_varying = (shader.stage == Stage::Vertex) == (mode == Mode::Out);
        let agreed = if is_varying { between_stages(program, mode) } else { None };
        let mut ports = Ports::new();
        for (slot, port) in agreed.unwrap_or_else(|| describe(shader, mode)) {
            ports.insert(slot, shader.variables.push(port));
        }
        Self { located, used, ports }
    }
}

fn slot_of(Channel(varying, _): Channel, index: Option<u32>) -> Slot {
    let (Varying::Location(location) | Varying::Builtin(_, location)) = varying;
    let index = index.unwrap_or(0);
    Slot { location: location - SECOND_SOURCE * index, index }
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
fn between_stages(program: &[LinkedStage], mode: Mode) -> Option<BTreeMap<Slot, Variable>> {
    let [vertex, fragment] = program else { return None };
    if fragment.shader.stage != Stage::Fragment {
        return None;
    }
    let mut ports = describe(&vertex.shader, Mode::Out);
    for (slot, input) in describe(&fragment.shader, Mode::In) {
        let port = ports.entry(slot).or_insert_with(|| input.clone());
        let width = |port: &Variable| fragment.shader.types.scalar_count(port.ty);
        if width(&input) > width(port) {
            port.ty = input.ty;
        }
        port.decorations = input.decorations;
    }
    for port in ports.values_mut() {
        port.mode = mode;
    }
    Some(ports)
}

/// A variable for each location of the inputs, or of the outputs.
fn describe(shader: &Shader, mode: Mode) -> BTreeMap<Slot, Variable> {
    let located = || shader.variables.values().filter(|variable| is_located(variable, mode));
    let leaves = named_varyings(shader, mode);
    let mut names = BTreeMap::new();
    for leaf in &leaves {
        names.extend(leaf.scalars.iter().map(|scalar| (scalar.first, &leaf.name)));
    }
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
                let slot = slot_of(channel, variable.decorations.index);
                let port = ports.entry(slot).or_insert_with(|| {
                    let name = name.replace('[', "_").replace(']', "");
                    let ty = TypeId::vector(carrier(scalar.scalar), 1);
                    let decorations = Decorations {
                        location: Some(slot.location),
                        index: has_two_sources.then_some(slot.index),
                        interpolation: scalar.interpolation,
                        centroid: either(|found| found.centroid),
                        sample: either(|found| found.sample),
                        ..Decorations::default()
                    };
                    Variable { span: variable.span, decorations, ..Variable::new(name, ty, mode) }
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
) -> Vec<BuiltinOutput> {
    let mut pairs = Vec::new();
    let mut has_position = false;
    for &id in declared {
        let output = shader.variables[id].clone();
        if output.mode != Mode::Out {
            continue;
        }
        let Some(builtin) = output.decorations.unlocated_builtin() else { continue };
        shader.variables[id].mode = Mode::Temp;
        let is_ignored = builtin == Builtin::ClipVertex || (builtin == Builtin::PointSize && language != Language::Msl);
        if is_used[id] && is_ignored {
            let message = format!("{language} has no `{}`, so writing it has no effect", output.name);
            warnings.push(Diagnostic::warning(output.span, message));
        } else if is_used[id] {
            has_position |= builtin == Builtin::Position;
            pairs.push(BuiltinOutput { local: id, output: shader.variables.push(output) });
        }
    }
    if shader.stage == Stage::Vertex && !has_position {
        let mut position = Variable::new("gl_Position", TypeId::vector(Scalar::F32, 4), Mode::Out);
        position.decorations.builtin = Some(Builtin::Position);
        shader.variables.push(position);
    }
    pairs
}

fn copy_in(b: &mut Builder, input: &Used, ports: &Ports) {
    let deref = b.deref_var(input.id);
    let mut scalars = input.scalars.iter();
    b.for_each_vector([deref], &mut |b, [to]| {
        let count = b.shader.types.scalar_count(b.shader.pointee(to).ty) as usize;
        let parts: Vec<_> = scalars.by_ref().take(count).map(|&scalar| load_scalar(b, scalar, ports)).collect();
        let whole = b.vec(&parts);
        b.store(to, whole);
    });
}

fn load_scalar(b: &mut Builder, scalar: VaryingScalar, ports: &Ports) -> Value {
    let mut words = Vec::new();
    for channel @ Channel(_, component) in scalar.channels() {
        let port = b.deref_var(ports[&slot_of(channel, None)]);
        let whole = b.load(port);
        words.push(b.channel(whole, component));
    }
    let words = b.vec(&words);
    match scalar.scalar {
        Scalar::Bool => expr!(b, (ine words 0)),
        Scalar::F16 => b.f2f(words, 16),
        wide if wide.bits() == 64 => b.pack(words),
        other => b.u2u(words, other.bits()),
    }
}

/// Several outputs may share a port, so all are read before any port is written.
fn copy_out(b: &mut Builder, outputs: &Interface) {
    let mut words = BTreeMap::new();
    for output in &outputs.used {
        read_words(b, output, &mut words);
    }
    for (&slot, &port) in &outputs.ports {
        let deref = b.deref_var(port);
        let Type::Vector(_, components) = b.shader.types[b.shader.pointee(deref).ty] else { continue };
        let word = |component| words.get(&(slot, component)).copied().unwrap_or_else(|| b.undef(Shape::WORD));
        let parts: Vec<_> = (0..components).map(word).collect();
        let whole = b.vec(&parts);
        b.store(deref, whole);
    }
}

/// Adds the words of an output to `found`, by slot and component.
fn read_words(b: &mut Builder, output: &Used, found: &mut BTreeMap<(Slot, u8), Value>) {
    let deref = b.deref_var(output.id);
    let mut scalars = output.scalars.iter();
    b.for_each_vector([deref], &mut |b, [from]| {
        let whole = b.load(from);
        for (part, scalar) in b.channels(whole).into_iter().zip(&mut scalars) {
            let words = match scalar.scalar {
                Scalar::Bool => b.b2i(part, 32),
                Scalar::F16 => b.f2f(part, 32),
                wide if wide.bits() == 64 => b.unpack(part, 32),
                other => b.convert(if other.is_signed() { Op::i2i } else { Op::u2u }, part, 32),
            };
            for (channel @ Channel(_, component), word) in scalar.channels().zip(b.channels(words)) {
                found.insert((slot_of(channel, output.index), component), word);
            }
        }
    });
}
