//! Everything between the directives and `main`.

use ir::*;
use source::Diagnostic;

use super::names::legal;
use super::qualifiers::Qualifiers;
use super::{Writer, split_array_sizes};

impl<'a> Writer<'a> {
    pub(super) fn declarations(&mut self) {
        let sections: [fn(&mut Self); 6] = [
            Self::stage_layout,
            Self::extension_layout,
            Self::structs,
            Self::subroutines,
            Self::builtins,
            Self::variables,
        ];
        for section in sections {
            section(self);
            if !self.text.ends_with("\n\n") {
                self.text.push('\n');
            }
        }
    }

    fn stage_layout(&mut self) {
        let info = &self.shader.info;
        let mut input = Qualifiers::default();
        let mut output = Qualifiers::default();
        if self.shader.stage.has_workgroups() {
            for (name, size) in ["local_size_x", "local_size_y", "local_size_z"].into_iter().zip(info.local_size()) {
                input.number(name, Some(size));
            }
        }
        input.name(info.input_primitive);
        input.name(info.spacing);
        input.name(info.winding);
        input.layout_if(info.point_mode, "point_mode");
        input.layout_if(info.early_fragment_tests, "early_fragment_tests");
        input.number("invocations", info.invocations);
        input.number("num_views", info.views);
        if info.views.is_some() {
            self.require("OVR_multiview2");
        }
        output.name(info.output_primitive);
        let count_name = if self.shader.stage == Stage::TessControl { "vertices" } else { "max_vertices" };
        output.number(count_name, info.output_vertices);
        output.number("max_primitives", info.output_primitives);
        if !input.layout.is_empty() {
            self.line(format!("{input}in;"));
        }
        if !output.layout.is_empty() {
            self.line(format!("{output}out;"));
        }
        for (buffer, stride) in info.xfb_strides.iter().enumerate() {
            if let Some(stride) = stride {
                self.line(format!("layout(xfb_buffer = {buffer}, xfb_stride = {stride}) out;"));
            }
        }
        // This also keeps the application's list of varyings ignored, when nothing is captured.
        if info.has_xfb_qualifiers {
            self.line("layout(xfb_buffer = 0) out;");
        }
    }

    /// The stages and the layouts that come with an extension.
    fn extension_layout(&mut self) {
        let Shader { stage, info, .. } = self.shader;
        if stage.is_ray_tracing() {
            self.require("EXT_ray_tracing");
        } else if matches!(stage, Stage::Task | Stage::Mesh) {
            self.require("EXT_mesh_shader");
        }
        if let Some(group) = info.derivative_group {
            // More compilers know the older extension, which is for compute shaders alone.
            let (extension, vendor) = if *stage == Stage::Compute {
                ("NV_compute_shader_derivatives", "NV")
            } else {
                ("KHR_compute_shader_derivatives", "KHR")
            };
            self.require(extension);
            self.line(format!("layout(derivative_group_{}{vendor}) in;", <&str>::from(group)));
        }
        if let Some(interlock) = info.interlock {
            self.require("ARB_fragment_shader_interlock");
            self.line(format!("layout({}) in;", <&str>::from(interlock)));
        }
        for (is_declared, word) in [(info.full_quads, "full_quads"), (info.quad_derivatives, "quad_derivatives")] {
            if is_declared {
                self.require("EXT_shader_quad_control");
                self.line(format!("layout({word}) in;"));
            }
        }
    }

    fn structs(&mut self) {
        let (referenced, plain): (Vec<_>, Vec<_>) =
            self.names.declared.iter().partition(|id| self.names.referenced.contains(id));
        for &id in &referenced {
            self.require("EXT_buffer_reference");
            self.line(format!("layout(buffer_reference) buffer {};", self.names.structs[id]));
        }
        for id in plain {
            self.line(format!("struct {} {{", self.names.structs[id]));
            self.members(&self.shader.types[id], None);
            self.line("};");
        }
        for id in referenced {
            let block = &self.shader.types[id];
            let mut list = Qualifiers::default();
            list.name(Some("buffer_reference"));
            // The IR keeps no alignment, so promise only that of the widest scalar.
            let scalars = LayoutRules::new(Packing::Scalar);
            let widest = block.fields.iter().map(|field| self.shader.types.extent(field.ty, scalars).align).max();
            list.number("buffer_reference_align", widest);
            self.packing(block.packing, &mut list);
            self.line(format!("{list}buffer {} {{", self.names.structs[id]));
            self.members(block, Some(Mode::Global));
            self.line("};");
        }
    }

    /// The members of a block in `mode`, or of a struct.
    fn members(&mut self, definition: &StructType, mode: Option<Mode>) {
        for Field { name, ty, decorations } in &definition.fields {
            let list = mode.map(|mode| self.member_qualifiers(decorations, *ty, mode)).unwrap_or_default();
            let declarator = self.declarator(*ty, &legal(name));
            self.line(format!("    {list}{declarator};"));
        }
    }

    /// The bodies are inlined, so each function only tells which it is.
    fn subroutines(&mut self) {
        let names = &self.shader.types.subroutine_names;
        for name in names.values() {
            self.line(format!("subroutine uint {name}();"));
        }
        for (position, subroutine) in self.shader.subroutines.iter().enumerate() {
            let mut list = Qualifiers::default();
            list.number("index", subroutine.index);
            let types: Vec<_> = subroutine.types.iter().map(|&ty| names[ty].as_str()).collect();
            let types = types.join(", ");
            let name = legal(&subroutine.name);
            self.line(format!("{list}subroutine({types}) uint {name}() {{ return {position}u; }}"));
        }
    }

    /// Redeclares the built-ins that the source sized or qualified.
    fn builtins(&mut self) {
        let info = &self.shader.info;
        let mut origin = Qualifiers::default();
        origin.layout_if(info.origin_upper_left && !info.vulkan, "origin_upper_left");
        origin.layout_if(info.pixel_center_integer, "pixel_center_integer");
        if !origin.layout.is_empty() {
            self.line(format!("{origin}in vec4 gl_FragCoord;"));
        }
        if let Some(layout) = info.depth_layout {
            self.line(format!("layout({}) out float gl_FragDepth;", <&str>::from(layout)));
        }
        let is_declarable = |own: &Decorations| own.builtin.is_some() && !own.per_vertex;
        let builtins = self.shader.variables.iter().filter(|(_, variable)| is_declarable(&variable.decorations));
        let members: Vec<_> = builtins.clone().filter(|(_, variable)| is_in_vertex_block(variable)).collect();
        let has_block = self.vertex_block(&members);
        for (id, variable) in builtins {
            if !(has_block && is_in_vertex_block(variable)) {
                self.redeclare(id, variable);
            }
        }
    }

    /// Redeclares `gl_PerVertex` if a member is captured or is in another stream, and tells whether it did.
    fn vertex_block(&mut self, members: &[(VarId, &Variable)]) -> bool {
        let decorations = || members.iter().map(|(_, variable)| &variable.decorations);
        let Some(first) = decorations().find(|own| own.xfb_offset.is_some() || own.stream > Some(0)) else {
            return false;
        };
        let mut list = Qualifiers::default();
        list.number("stream", first.stream.filter(|&stream| stream != 0));
        if self.shader.info.has_xfb_qualifiers {
            list.number("xfb_buffer", first.xfb_buffer);
        }
        // A member without an offset of its own holds that of the block.
        list.number("xfb_offset", decorations().filter(|own| !own.explicit_xfb_offset).find_map(|own| own.xfb_offset));
        self.line(format!("{list}out gl_PerVertex {{"));
        for &(id, member) in members {
            let mut own = member.decorations.clone();
            if !own.explicit_xfb_offset {
                own.xfb_offset = None;
            }
            let list = self.member_qualifiers(&own, member.ty, Mode::Out);
            let name = self.variable_name(id);
            let declarator = self.declarator(member.ty, &name);
            self.line(format!("    {list}{declarator};"));
        }
        self.line("};");
        true
    }

    fn redeclare(&mut self, id: VarId, variable: &Variable) {
        let decorations = &variable.decorations;
        let is_sized = matches!(variable.name.as_str(), "gl_ClipDistance" | "gl_CullDistance" | "gl_TexCoord")
            && matches!(self.shader.types[variable.ty], Type::Array { length: 1.., .. });
        let is_interpolated =
            decorations.builtin == Some(Builtin::FixedFunction) && decorations.interpolation.is_some();
        if decorations.framebuffer_fetch {
            let message = format!("GLSL 4.50 has no `{}`", variable.name);
            let hint = "declare an `inout` output in its place";
            self.diagnostics.push(Diagnostic::error(variable.span, message).with_note(None, hint));
        } else if is_sized || is_interpolated {
            let list = self.variable_qualifiers(variable);
            let name = self.variable_name(id);
            let declarator = self.declarator(variable.ty, &name);
            self.line(format!("{list}{declarator};"));
        } else if decorations.invariant && is_in_vertex_block(variable) {
            let name = self.variable_name(id);
            self.line(format!("invariant {name};"));
        }
    }

    fn variables(&mut self) {
        let types = &self.shader.types;
        for (id, variable) in self.shader.variables.iter() {
            if variable.mode == Mode::Temp || variable.decorations.builtin.is_some() {
                continue;
            }
            let list = self.variable_qualifiers(variable);
            let name = self.names.variables[id].clone();
            let whole = self.type_name(variable.ty);
            let (base, sizes) = split_array_sizes(&whole);
            let sizes = match sizes.split_once(']') {
                // The stage's layout gives the number of vertices.
                Some((_, inner)) if variable.decorations.per_vertex => format!("[]{inner}"),
                _ => sizes.to_owned(),
            };
            if let Some(block) = types.block(variable.ty) {
                self.line(format!("{list}{} {{", legal(&block.name)));
                if self.shader.stage == Stage::Fragment && variable.decorations.per_vertex {
                    // Nothing is interpolated, and `pervertexEXT` excludes `flat`.
                    self.members(&without_interpolation(block), Some(variable.mode));
                } else {
                    self.members(block, Some(variable.mode));
                }
                let space = if name.is_empty() { "" } else { " " };
                self.line(format!("}}{space}{name}{sizes};"));
            } else if variable.initializer.is_empty() {
                self.line(format!("{list}{base} {name}{sizes};"));
            } else {
                let initializer = self.initializer(variable.ty, &mut &variable.initializer[..]);
                self.line(format!("{list}{base} {name}{sizes} = {initializer};"));
            }
        }
    }
}

fn without_interpolation(block: &StructType) -> StructType {
    let mut block = block.clone();
    for field in &mut block.fields {
        field.decorations.interpolation = None;
    }
    block
}

fn is_in_vertex_block(variable: &Variable) -> bool {
    use Builtin::*;
    let builtin = variable.decorations.builtin;
    variable.mode == Mode::Out
        && matches!(builtin, Some(Position | PointSize | ClipDistance | CullDistance | ClipVertex | FixedFunction))
}
