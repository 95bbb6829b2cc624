//! The three languages: what each has, and how naga is asked to print it.

use std::collections::BTreeMap;
use std::error::Error;
use std::iter::successors;

use naga::back::{hlsl, msl, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, BuiltIn, Expression, Literal, Module, SampleLevel, StorageAccess, TypeInner};
use naga_terms::STANDARD_WGSL;
use source::{Diagnostic, Span};

use super::retouch::Retouches;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Language {
    Wgsl,
    Msl,
    Hlsl,
}

const SHADER_MODEL: hlsl::ShaderModel = hlsl::ShaderModel::V6_6;

/// The slots of Metal's argument tables.
const METAL_BUFFERS: u8 = 31;
const METAL_TEXTURES: u8 = 128;
const METAL_SAMPLERS: u8 = 16;

impl Language {
    pub(super) fn capabilities(self) -> Capabilities {
        match self {
            Self::Wgsl => STANDARD_WGSL,
            Self::Msl => msl::supported_capabilities(),
            Self::Hlsl => hlsl::supported_capabilities(),
        }
    }

    pub(super) fn print(self, module: &Module, retouches: &Retouches) -> Result<String, Diagnostic> {
        let refusal = |span: Option<Span>, error: &dyn Error| {
            let reason = successors(Some(error), |&error| error.source()).last().unwrap_or(error);
            Diagnostic::error(span, format!("naga cannot write this as {self}: {reason}"))
        };
        let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
        let info = Validator::new(flags, self.capabilities()).validate(module).map_err(|error| {
            let range = error.spans().last().and_then(|(span, _)| span.to_range());
            refusal(range.map(|range| Span { start: range.start as u32, end: range.end as u32 }), error.as_inner())
        })?;
        match self {
            Self::Wgsl => print_wgsl(module, &info),
            Self::Msl => print_msl(&with_explicit_levels(module), &info, retouches),
            Self::Hlsl => print_hlsl(module, &info).map(|text| retouches.on_hlsl(&text)),
        }
        .map_err(|error| refusal(None, &*error))
    }
}

type Printed = Result<String, Box<dyn Error>>;

/// naga leaves out two directives that browsers insist on.
fn print_wgsl(module: &Module, info: &ModuleInfo) -> Printed {
    let main = &module.entry_points[0];
    let has = |wanted: fn(&Expression) -> bool| main.function.expressions.iter().any(|(_, found)| wanted(found));
    let has_subgroups =
        has(|found| matches!(found, Expression::SubgroupBallotResult | Expression::SubgroupOperationResult { .. }));
    let names_subgroups = main.function.arguments.iter().any(|argument| {
        use BuiltIn::*;
        matches!(
            argument.binding,
            Some(Binding::BuiltIn(NumSubgroups | SubgroupId | SubgroupSize | SubgroupInvocationId))
        )
    });
    // In GLSL these are allowed anywhere, and are undefined where the invocations have parted.
    let has_derivatives = has(|found| match found {
        Expression::ImageSample { level, .. } => level.implicit_derivatives(),
        other => matches!(other, Expression::Derivative { .. }),
    });
    let mut directives = String::new();
    if has_subgroups || names_subgroups {
        directives += "enable subgroups;\n";
    }
    if has_subgroups {
        directives += "diagnostic(off, subgroup_uniformity);\n";
    }
    if has_derivatives {
        directives += "diagnostic(off, derivative_uniformity);\n";
    }
    if !directives.is_empty() {
        directives.push('\n');
    }
    Ok(directives + &wgsl::write_string(module, info, wgsl::WriterFlags::empty())?)
}

/// In MSL naga leaves out the level of a comparison at level 0, so that Metal would take it from the derivatives. Its
/// validator refuses an explicit level there, which is why this comes after that.
fn with_explicit_levels(module: &Module) -> Module {
    let mut module = module.clone();
    let mut zero = None;
    for (handle, expression) in module.entry_points[0].function.expressions.iter_mut() {
        match expression {
            Expression::Literal(Literal::F32(number)) if number.to_bits() == 0 => zero = Some(handle),
            Expression::ImageSample { level: level @ SampleLevel::Zero, gather: None, .. } => {
                *level = SampleLevel::Exact(zero.expect("the lookup comes with a literal"));
            }
            _ => {}
        }
    }
    module
}

/// Metal has no sets: buffers, textures and samplers are each numbered from 0, in the order of their bindings.
fn print_msl(module: &Module, info: &ModuleInfo, retouches: &Retouches) -> Printed {
    let globals = module.global_variables.iter().filter_map(|(_, global)| Some((global.binding?, global)));
    let mut buffers = 0..METAL_BUFFERS;
    let mut textures = 0..METAL_TEXTURES;
    let mut samplers = 0..METAL_SAMPLERS;
    let take = |slots: &mut std::ops::Range<u8>, what: &str| {
        let most = slots.end;
        slots.next().ok_or_else(|| format!("Metal binds at most {most} {what}"))
    };
    let mut resources = msl::EntryPointResources::default();
    for (binding, global) in globals.collect::<BTreeMap<_, _>>() {
        let mut target = msl::BindTarget::default();
        match module.types[global.ty].inner {
            TypeInner::Image { .. } => target.texture = Some(take(&mut textures, "textures")?),
            TypeInner::Sampler { .. } => {
                target.sampler = Some(msl::BindSamplerTarget::Resource(take(&mut samplers, "samplers")?));
            }
            _ => target.buffer = Some(take(&mut buffers, "buffers")?),
        }
        target.mutable = match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Storage { access }, _)
            | (_, &TypeInner::Image { class: naga::ImageClass::Storage { access, .. }, .. }) => {
                access.contains(StorageAccess::STORE)
            }
            _ => false,
        };
        resources.resources.insert(binding, target);
    }
    resources.sizes_buffer = buffers.next();
    let has_coherent = module.global_variables.iter().any(|(_, global)| !global.memory_decorations.is_empty());
    let options = msl::Options {
        lang_version: if has_coherent || retouches.needs_metal_3_2() { (3, 2) } else { (3, 1) },
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let pipeline = msl::PipelineOptions { allow_and_force_point_size: writes_point_size(module), ..Default::default() };
    let (text, mut translation) = msl::write_string(module, info, &options, &pipeline)?;
    translation.entry_point_names.pop().transpose()?;
    Ok(retouches.on_msl(text)?)
}

fn writes_point_size(module: &Module) -> bool {
    let is_point_size = |member: &naga::StructMember| member.binding == Some(Binding::BuiltIn(BuiltIn::PointSize));
    module
        .types
        .iter()
        .any(|(_, ty)| matches!(&ty.inner, TypeInner::Struct { members, .. } if members.iter().any(is_point_size)))
}

/// A binding's number is its register, and its set is the space.
fn print_hlsl(module: &Module, info: &ModuleInfo) -> Printed {
    // naga keeps the last space for itself.
    if module.global_variables.iter().any(|(_, global)| global.binding.is_some_and(|at| at.group >= u8::MAX.into())) {
        return Err("a set's number must be below 255".into());
    }
    let options = hlsl::Options {
        shader_model: SHADER_MODEL,
        fake_missing_bindings: true,
        zero_initialize_workgroup_memory: false,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let mut reflection = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    reflection.entry_point_names.pop().transpose()?;
    Ok(text)
}
