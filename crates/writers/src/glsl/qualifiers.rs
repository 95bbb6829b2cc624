//! The qualifiers of variables and members.

use ir::*;

use super::Writer;

/// What stands before a type.
#[derive(Default)]
pub struct Qualifiers {
    pub layout: Vec<String>,
    pub words: Vec<&'static str>,
}

impl Qualifiers {
    /// Adds `name = value` to the layout, if there is a value.
    pub fn number(&mut self, name: &str, value: Option<u32>) {
        if let Some(value) = value {
            self.layout.push(format!("{name} = {value}"));
        }
    }

    /// Adds a name to the layout, if there is one.
    pub fn name(&mut self, name: Option<impl Into<&'static str>>) {
        if let Some(name) = name {
            self.layout.push(name.into().to_string());
        }
    }

    pub fn layout_if(&mut self, is_present: bool, name: &'static str) {
        if is_present {
            self.layout.push(name.to_string());
        }
    }

    fn word_if(&mut self, is_present: bool, word: &'static str) {
        if is_present {
            self.words.push(word);
        }
    }
}

/// Ends in a space, unless it is empty.
impl std::fmt::Display for Qualifiers {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if !self.layout.is_empty() {
            write!(f, "layout({}) ", self.layout.join(", "))?;
        }
        for word in &self.words {
            write!(f, "{word} ")?;
        }
        Ok(())
    }
}

impl Writer<'_> {
    pub(super) fn variable_qualifiers(&mut self, variable: &Variable) -> Qualifiers {
        let types = &self.shader.types;
        let decorations = &variable.decorations;
        let mode = variable.mode;
        let block = types.block(variable.ty);
        let mut list = match block {
            Some(_) => Qualifiers::default(),
            None => self.member_qualifiers(decorations, variable.ty, mode),
        };
        let is_vulkan = self.shader.info.vulkan;
        if block.is_some() {
            if decorations.explicit_location {
                list.number("location", decorations.location);
            }
            list.number("xfb_offset", decorations.xfb_offset);
        }
        // OpenGL matches by name, and lets the application choose the locations that the source leaves open.
        if is_vulkan && !decorations.explicit_location && decorations.builtin.is_none() {
            list.number("location", decorations.location);
        }
        self.packing(block.and_then(|block| block.packing), &mut list);
        if mode == Mode::PushConstant {
            list.name(Some("push_constant"));
        } else if mode == Mode::ShaderRecord {
            list.name(Some("shaderRecordEXT"));
        } else if is_vulkan {
            list.number("set", decorations.set);
        }
        list.number("binding", if is_vulkan { decorations.descriptor } else { decorations.binding });
        if let (Mode::Uniform, Type::Handle(image)) = (mode, types[types.without_arrays(variable.ty)]) {
            list.name(Some(if image.kind == ImageKind::Image { "bindless_image" } else { "bindless_sampler" }));
        }
        list.number("input_attachment_index", decorations.input_attachment_index);
        if types[types.without_arrays(variable.ty)] == Type::AtomicCounter {
            list.number("offset", decorations.offset);
        }
        if mode == Mode::Out && decorations.builtin.is_none() {
            list.number("stream", decorations.stream.filter(|&stream| stream != 0));
            if decorations.xfb_offset.is_some() || block.is_some_and(is_captured) {
                list.number("xfb_buffer", decorations.xfb_buffer);
            }
        }
        let is_subroutine = matches!(types[types.without_arrays(variable.ty)], Type::Subroutine(_));
        list.word_if(is_subroutine, "subroutine");
        list.word_if(decorations.patch, "patch");
        if decorations.per_primitive {
            self.require("EXT_mesh_shader");
            list.words.push("perprimitiveEXT");
        }
        if decorations.per_vertex && self.shader.stage == Stage::Fragment {
            self.require("EXT_fragment_shader_barycentric");
            list.words.push("pervertexEXT");
        }
        list.words.push(match mode {
            Mode::Out if decorations.framebuffer_fetch => {
                self.require("EXT_shader_framebuffer_fetch");
                "inout"
            }
            Mode::In | Mode::Out | Mode::Shared => mode.into(),
            Mode::Constant => "const",
            Mode::Ssbo | Mode::ShaderRecord => "buffer",
            Mode::TaskPayload => "taskPayloadSharedEXT",
            Mode::RayPayload => "rayPayloadEXT",
            Mode::RayPayloadIn => "rayPayloadInEXT",
            Mode::HitAttribute => "hitAttributeEXT",
            Mode::CallableData => "callableDataEXT",
            Mode::CallableDataIn => "callableDataInEXT",
            _ => "uniform",
        });
        list
    }

    pub(super) fn packing(&mut self, packing: Option<Packing>, list: &mut Qualifiers) {
        if packing == Some(Packing::Scalar) || (packing == Some(Packing::Std430) && self.shader.info.vulkan) {
            self.require("EXT_scalar_block_layout");
        }
        list.name(packing);
    }

    /// What a member can say as well as a variable.
    pub(super) fn member_qualifiers(&mut self, decorations: &Decorations, ty: TypeId, mode: Mode) -> Qualifiers {
        let mut list = Qualifiers::default();
        let is_placed = decorations.explicit_location || mode == Mode::Uniform;
        if is_placed {
            if decorations.builtin.is_none() {
                list.number("location", decorations.location);
            }
            list.number("component", decorations.component);
        }
        list.number("index", decorations.index);
        list.number("xfb_offset", decorations.xfb_offset);
        list.name(decorations.format);
        if matches!(mode, Mode::Ubo | Mode::Ssbo | Mode::PushConstant | Mode::Global | Mode::ShaderRecord) {
            list.number("offset", decorations.offset);
            list.number("align", decorations.align);
            let holds_matrix = self.shader.types.contains(ty, |ty| matches!(ty, Type::Matrix { .. }));
            list.layout_if(decorations.row_major && holds_matrix, "row_major");
        }
        let is_storage_image = |ty| matches!(ty, Type::Image(ImageType { kind: ImageKind::Image, .. }));
        if decorations.format.is_none()
            && !decorations.access.contains(Access::WRITEONLY)
            && is_storage_image(self.shader.types[self.shader.types.without_arrays(ty)])
        {
            self.require("EXT_shader_image_load_formatted");
        }
        list.word_if(decorations.invariant && mode == Mode::Out, "invariant");
        let is_varying = !matches!((self.shader.stage, mode), (Stage::Vertex, Mode::In) | (Stage::Fragment, Mode::Out));
        let is_read_by_vertex = decorations.per_vertex && self.shader.stage == Stage::Fragment;
        if is_varying
            && !is_read_by_vertex
            && let Some(interpolation) = decorations.interpolation
        {
            list.words.push(interpolation.into());
        }
        list.word_if(decorations.centroid, "centroid");
        list.word_if(decorations.sample, "sample");
        let accesses = [
            (Access::COHERENT, "coherent"),
            (Access::VOLATILE, "volatile"),
            (Access::RESTRICT, "restrict"),
            (Access::READONLY, "readonly"),
            (Access::WRITEONLY, "writeonly"),
        ];
        for (access, word) in accesses {
            list.word_if(decorations.access.contains(access), word);
        }
        list
    }
}

fn is_captured(block: &StructType) -> bool {
    block.fields.iter().any(|field| field.decorations.xfb_offset.is_some())
}
