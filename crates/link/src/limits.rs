//! How much of everything a program may use. Where OpenGL leaves the choice, these are at least llvmpipe's.
//!
//! Only what a stage uses counts. Vulkan's limits on resources are far higher and vary by device, so none is applied.

use ir::{Builtin, Mode, Scalar, Shader, Stage, Type};
use source::Diagnostic;

use crate::declarations::{Declaration, Uses, declarations, interface};
use crate::leaves::element_count;

pub const VERTEX_ATTRIBUTES: u32 = 32;
pub const VARYING_LOCATIONS: u32 = 32;
pub const DRAW_BUFFERS: u32 = 8;
pub const DUAL_SOURCE_DRAW_BUFFERS: u32 = 1;
pub const XFB_BUFFERS: usize = 4;
/// In bytes: 64 components, interleaved or separate.
pub const XFB_STRIDE: u32 = 256;
/// The vertices of a mesh, its primitives, and the invocations that make it.
pub const MESH_SIZE: u32 = 256;
/// In bytes.
pub const TASK_PAYLOAD_SIZE: u32 = 1 << 14;

const PATCH_COMPONENTS: u32 = 120;
const CLIP_AND_CULL_DISTANCES: u32 = 8;
const UNIFORM_COMPONENTS: u32 = 16384;
const TEXTURE_UNITS: u32 = 32;
const IMAGE_UNIFORMS: u32 = 64;
const BLOCKS: u32 = 16;
const UNIFORM_BLOCK_SIZE: u32 = 1 << 16;
const STORAGE_BLOCK_SIZE: u32 = 1 << 27;
/// Keeps every offset well inside 32 bits.
pub const ADDRESSABLE_SIZE: u32 = 1 << 31;

pub fn check(shader: &Shader, uses: &Uses, diagnostics: &mut Vec<Diagnostic>) {
    let mut totals = Totals { shader, uses, diagnostics };
    totals.check_interface(Mode::In, "input components");
    totals.check_interface(Mode::Out, "output components");
    if !shader.info.vulkan {
        totals.check_resources();
    }
    check_block_sizes(shader, diagnostics);
    check_es_outputs(shader, diagnostics);
}

/// Checks the limits on sums over the variables that a stage uses.
struct Totals<'a> {
    shader: &'a Shader,
    uses: &'a Uses,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Totals<'_> {
    /// The error is at the first variable that takes the sum past `most`.
    fn limit(&mut self, mode: Mode, most: u32, what: &str, weigh: &dyn Fn(Declaration) -> u32) {
        let mut total = 0u32;
        let mut culprit = None;
        for variable in declarations(self.shader, mode).filter(|variable| self.uses.is_used(variable.id)) {
            total = total.saturating_add(weigh(variable));
            if total > most && culprit.is_none() {
                culprit = Some(variable.span);
            }
        }
        if let Some(span) = culprit {
            let stage = self.shader.stage.description();
            let message = format!("the {stage} shader has {total} {what}; the limit is {most}");
            self.diagnostics.push(Diagnostic::error(span, message));
        }
    }

    fn check_interface(&mut self, mode: Mode, what: &str) {
        let types = &self.shader.types;
        let components = |variable: Declaration| match variable.decorations.builtin {
            None => types.count(variable.vertex_type(), &words),
            Some(_) => 0,
        };
        let vertex_components =
            |variable: Declaration| if variable.decorations.patch { 0 } else { components(variable) };
        let patch_components =
            |variable: Declaration| if variable.decorations.patch { components(variable) } else { 0 };
        let locations = |variable: Declaration| match variable.decorations.builtin {
            // Explicit locations may be shared, and their range has been checked.
            None if !variable.decorations.explicit_location => types.location_count(variable.ty),
            _ => 0,
        };
        match (self.shader.stage, mode) {
            (Stage::Vertex, Mode::In) => self.limit(mode, VERTEX_ATTRIBUTES, "attribute locations", &locations),
            (Stage::Fragment, Mode::Out) => self.limit(mode, DRAW_BUFFERS, "output locations", &locations),
            _ => {
                self.limit(mode, 4 * VARYING_LOCATIONS, what, &vertex_components);
                self.limit(mode, PATCH_COMPONENTS, "patch components", &patch_components);
            }
        }

        let distances = |variable: Declaration| match variable.decorations.builtin {
            Some(Builtin::ClipDistance | Builtin::CullDistance) => element_count(types, variable.vertex_type()),
            _ => 0,
        };
        self.limit(mode, CLIP_AND_CULL_DISTANCES, "clip and cull distances", &distances);
    }

    fn check_resources(&mut self) {
        let types = &self.shader.types;
        self.limit(Mode::Uniform, UNIFORM_COMPONENTS, "uniform components", &|uniform| types.count(uniform.ty, &words));
        self.limit(Mode::Uniform, TEXTURE_UNITS, "samplers", &|uniform| types.sampler_count(uniform.ty));
        self.limit(Mode::Uniform, IMAGE_UNIFORMS, "images", &|uniform| types.image_count(uniform.ty));
        self.limit(Mode::Ubo, BLOCKS, "uniform blocks", &|block| element_count(types, block.ty));
        self.limit(Mode::Ssbo, BLOCKS, "storage blocks", &|block| element_count(types, block.ty));
    }
}

/// The 32-bit components of a scalar, vector or matrix.
fn words(ty: Type) -> u32 {
    let each = |scalar: Scalar| scalar.bytes().div_ceil(4);
    match ty {
        Type::Vector(scalar, components) => each(scalar) * u32::from(components),
        Type::Matrix { scalar, columns, rows } => each(scalar) * u32::from(columns * rows),
        _ => 0,
    }
}

fn check_block_sizes(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    let types = &shader.types;
    for mode in [Mode::Ubo, Mode::Ssbo, Mode::PushConstant] {
        let most = match mode {
            _ if shader.info.vulkan => ADDRESSABLE_SIZE,
            Mode::Ssbo => STORAGE_BLOCK_SIZE,
            _ => UNIFORM_BLOCK_SIZE,
        };
        for block in declarations(shader, mode) {
            let Some(rules) = types.block_rules(block.ty) else { continue };
            if types.extent(types.without_arrays(block.ty), rules).size > most {
                let message = format!("the block `{}` is larger than the limit of {most} bytes", block.external_name());
                diagnostics.push(Diagnostic::error(block.span, message));
            }
        }
    }
}

/// GLSL ES 3.00 section 4.3.8.2: only a lone fragment output may leave its location out.
fn check_es_outputs(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    if shader.info.es && shader.stage == Stage::Fragment && interface(shader, Mode::Out).count() > 1 {
        for output in interface(shader, Mode::Out).filter(|output| !output.decorations.explicit_location) {
            let message = format!("`{}` needs a `layout(location = …)`, since there are several outputs", output.name);
            diagnostics.push(Diagnostic::error(output.span, message));
        }
    }
}
