//! Compiles our output again, and compares what the interpreter makes of it with what it makes of the source.

use std::collections::BTreeMap;

use ir::{Builtin, ImageKind, Mode, Shader, Type, TypeId};
use link::bindings::{Bindings, ResourceBinding};
use link::descriptor_count;
use middle::pipeline::Passes;
use run::resources::{DEFAULT_BLOCK, counter_buffer};
use run::verify::{Finding, Reference, random_job};
use shaderlens::internal::link_stages;
use shaderlens::{Emit, Request, Source};

const JOBS: u32 = 4;
const SUBGROUP_SIZE: usize = 32;

/// The request for WGSL that keeps its source's conventions, as a job for the source knows no others.
pub fn request_for_wgsl(mut request: Request) -> Request {
    request.emit = Some(vec![Emit::Wgsl]);
    request.options.insert("translate_conventions".into(), false.into());
    request.options.insert("frag_color_attachments".into(), 1.into());
    request
}

/// `wgsl` is what `request`, a program of one stage, gave. The two are the same if a job shows it and none differs.
pub fn compare(request: &Request, wgsl: &str) -> Result<Finding, String> {
    compare_with(request, Source::new("again.wgsl", wgsl))
}

/// The same, for output in any language that is read here.
pub fn compare_with(request: &Request, written: Source) -> Result<Finding, String> {
    let link = |request: &Request| {
        let stages = link_stages(request, None).map_err(|diagnostics| diagnostics[0].to_string())?;
        let mut portable = stages[0].shader.clone();
        Passes::new(&mut portable).optimize_and_lower_alu();
        Ok::<_, String>((stages[0].clone(), portable))
    };
    let (stage, portable) = link(request)?;
    let (_, mut again) = link(&Request::new([written]))?;
    let mut linked = stage.shader;
    adopt_names(&mut again, &linked);
    for id in linked.variables.handles() {
        if matches!(linked.variables[id].decorations.builtin, Some(Builtin::PointSize | Builtin::ClipVertex)) {
            linked.variables[id].mode = Mode::Temp;
        }
    }
    let capture = Default::default();
    let mut findings = Vec::new();
    for round in 0..JOBS {
        let reference =
            Reference::new(&linked, portable.clone(), &capture, SUBGROUP_SIZE, &random_job(&linked, round))?;
        findings.push(reference.compare_ir(&again));
    }
    findings.sort();
    Ok(findings.swap_remove(if matches!(findings.last(), Some(Finding::Differs(_))) { findings.len() - 1 } else { 0 }))
}

/// A job knows resources by name, so each takes the name of what the source has at its binding.
fn adopt_names(again: &mut Shader, source: &Shader) {
    let names = names_by_binding(source);
    let has_frag_color = source.variables.values().any(|found| found.decorations.builtin == Some(Builtin::FragColor));
    for id in again.variables.handles() {
        let variable = &mut again.variables[id];
        if let (Some(group), Some(binding)) = (variable.decorations.set, variable.decorations.binding) {
            let name = names[&ResourceBinding { group, binding }].clone();
            match again.types[variable.ty] {
                Type::Struct(block) => again.types[block].name = name,
                _ => variable.name = name,
            }
        } else if variable.mode == Mode::Out && has_frag_color && variable.decorations.location.take().is_some() {
            variable.decorations.builtin = Some(Builtin::FragColor);
        }
    }
}

fn names_by_binding(shader: &Shader) -> BTreeMap<ResourceBinding, String> {
    let mut walk = Walk { shader, bindings: Bindings::assign([shader]), names: BTreeMap::new() };
    if let Some(binding) = shader.info.default_block_descriptor {
        walk.names.insert(ResourceBinding { group: 0, binding }, DEFAULT_BLOCK.into());
    }
    for variable in shader.variables.values() {
        let element = shader.types.without_arrays(variable.ty);
        let name =
            shader.types.as_struct(element).filter(|found| found.is_block).map_or(&variable.name, |block| &block.name);
        let group = variable.decorations.set.unwrap_or(0);
        match variable.decorations.descriptor.map(|binding| ResourceBinding { group, binding }) {
            None if variable.mode == Mode::PushConstant => {
                _ = walk.names.insert(walk.bindings.push_constants(), name.clone())
            }
            None => {}
            Some(at) if shader.types[element] == Type::AtomicCounter => {
                walk.names.insert(at, counter_buffer(variable.decorations.binding.unwrap_or(0)));
            }
            Some(at) => walk.visit(name.clone(), variable.ty, at, 0),
        }
    }
    walk.names
}

struct Walk<'a> {
    shader: &'a Shader,
    bindings: Bindings,
    names: BTreeMap<ResourceBinding, String>,
}

impl Walk<'_> {
    fn visit(&mut self, name: String, ty: TypeId, mut descriptor: ResourceBinding, element: u32) {
        let types = &self.shader.types;
        match types[ty] {
            Type::Array { element: inner, length } => {
                (0..length).for_each(|index| {
                    self.visit(format!("{name}[{index}]"), inner, descriptor, element * length + index)
                });
            }
            Type::Struct(id) if !types[id].is_block => {
                for field in &types[id].fields {
                    self.visit(format!("{name}.{}", field.name), field.ty, descriptor, element);
                    descriptor.binding += descriptor_count(types, field.ty);
                }
            }
            found @ (Type::Struct(_) | Type::Image(_) | Type::Sampler { .. }) => {
                if matches!(found, Type::Image(image) if image.kind == ImageKind::Sampler) {
                    self.names.insert(self.bindings.sampler(descriptor, element), name.clone());
                }
                self.names.insert(self.bindings.element(descriptor, element), name);
            }
            _ => {}
        }
    }
}
