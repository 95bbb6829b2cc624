//! Writes portable IR as GLSL 4.50 or ES 3.00 that can replace the source in a running program.
//!
//! Everything that an application or another stage can name keeps its name, type and layout. `main` is written first,
//! because what it needs decides the `#version` and `#extension` lines.

mod alu;
mod cooperative_matrix;
mod declarations;
mod es;
mod expression;
mod from_spirv;
mod intrinsics;
mod literal;
mod names;
mod plan;
mod prepare;
mod qualifiers;
mod ray;
mod statements;
mod subgroup;
mod texture;

use std::collections::BTreeSet;

use ir::{Function, Scalar, Shader, Type, TypeId, Value};
use middle::pipeline::PassManager;
use source::Diagnostic;

pub use self::es::share_varying_names;
use self::names::Names;
use self::plan::Plan;
use super::typed::{Typing, Written};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Desktop450,
    Es300,
}

pub fn write(mut shader: Shader, version: Version, manager: &mut PassManager) -> Written<String> {
    let mut diagnostics = Vec::new();
    if shader.info.wgsl || shader.info.spirv {
        names::avoid_glsl_words(&mut shader, &mut diagnostics);
    }
    if shader.info.spirv
        && let Err(refusal) = from_spirv::adapt(&mut shader, &mut diagnostics)
    {
        return Written { output: None, diagnostics: vec![refusal] };
    }
    let mut passes = manager.over(&mut shader);
    if version == Version::Es300
        && let Err(refusal) = es::legalize(&mut passes, &mut diagnostics)
    {
        return Written { output: None, diagnostics: vec![refusal] };
    }
    prepare::prepare(&mut passes);
    let mut writer = Writer {
        shader: &shader,
        version,
        function: &shader.function,
        typing: Typing::of(&shader),
        plan: Plan::of(&shader),
        names: Names::of(&shader, &mut diagnostics),
        text: String::new(),
        indent: 0,
        extensions: BTreeSet::new(),
        needs_compatibility: shader.info.compatibility,
        wrappers: Vec::new(),
        sparse_texel: None,
        diagnostics,
    };
    writer.main();
    let main = std::mem::take(&mut writer.text);
    writer.declarations();
    let parts = [writer.head(), writer.wrappers.concat(), writer.text, main];
    let parts: Vec<_> = parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
    let text = parts.join("\n\n");
    manager.ended("write_glsl");
    Written::new(text + "\n", writer.diagnostics)
}

struct Writer<'a> {
    shader: &'a Shader,
    version: Version,
    function: &'a Function,
    typing: Typing<'a>,
    plan: Plan,
    names: Names,
    text: String,
    indent: usize,
    /// Without `GL_`.
    extensions: BTreeSet<&'static str>,
    needs_compatibility: bool,
    /// Functions that stand before the declarations, to reach the built-ins that those hide.
    wrappers: Vec<String>,
    /// A lookup that is still to come, and the variable that the call for its residency has put its result in.
    sparse_texel: Option<(Value, String)>,
    diagnostics: Vec<Diagnostic>,
}

impl Writer<'_> {
    fn head(&mut self) -> String {
        if self.version == Version::Es300 {
            self.diagnostics.extend(self.extensions.iter().map(|name| es::lacks(None, format_args!("`GL_{name}`"))));
            return format!("#version 300 es\n{}", es::precisions(self.shader));
        }
        let profile = if self.needs_compatibility && !self.shader.info.vulkan { " compatibility" } else { "" };
        // The extensions for rays are written against GLSL 4.60.
        let version = if self.extensions.iter().any(|name| name.starts_with("EXT_ray_")) { 460 } else { 450 };
        let mut head = format!("#version {version}{profile}\n");
        head.extend(self.extensions.iter().map(|name| format!("#extension GL_{name} : require\n")));
        head
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("    ", self.indent));
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn require(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    fn require_scalar(&mut self, scalar: Scalar) {
        self.require(match scalar {
            Scalar::I8 | Scalar::U8 => "EXT_shader_explicit_arithmetic_types_int8",
            Scalar::I16 | Scalar::U16 => "EXT_shader_explicit_arithmetic_types_int16",
            Scalar::F16 => "EXT_shader_explicit_arithmetic_types_float16",
            Scalar::I64 | Scalar::U64 if self.shader.info.vulkan => "EXT_shader_explicit_arithmetic_types_int64",
            Scalar::I64 | Scalar::U64 => "ARB_gpu_shader_int64",
            _ => return,
        });
    }

    fn require_handles(&mut self, image: ir::ImageType) {
        self.require("ARB_bindless_texture");
        if image.kind == ir::ImageKind::Image {
            self.require("EXT_shader_image_load_formatted");
        }
    }

    fn type_name(&mut self, ty: TypeId) -> String {
        let types = &self.shader.types;
        match types[types.without_arrays(ty)] {
            Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => self.require_scalar(scalar),
            Type::Reference(_) => self.require("EXT_buffer_reference"),
            Type::CooperativeMatrix(matrix) => {
                self.require("KHR_cooperative_matrix");
                self.require("KHR_memory_scope_semantics");
                self.require_scalar(matrix.scalar);
            }
            Type::Handle(image) => self.require_handles(image),
            Type::AccelerationStructure if self.shader.stage.is_ray_tracing() => {}
            Type::AccelerationStructure | Type::RayQuery => self.require("EXT_ray_query"),
            _ => {}
        }
        types.name_with(ty, &|id| self.names.structs[id].clone())
    }

    /// A type and a name, with the array sizes after the name.
    fn declarator(&mut self, ty: TypeId, name: &str) -> String {
        let whole = self.type_name(ty);
        let (base, sizes) = split_array_sizes(&whole);
        format!("{base} {name}{sizes}")
    }
}

/// `vec3[4][2]` as `vec3` and `[4][2]`.
fn split_array_sizes(type_name: &str) -> (&str, &str) {
    type_name.split_at(type_name.find('[').unwrap_or(type_name.len()))
}
