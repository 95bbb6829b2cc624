//! GLSL that is valid for OpenGL and for Vulkan.

use std::collections::BTreeSet;

use shaderlens::{Emit, Env, Request, Source};

use crate::{attempt, common, compile, input, request, spirv_tool, text};

#[test]
fn it_keeps_its_bindings_and_is_read_in_the_dialect_of_the_output() {
    let source = input("vulkan-binding.frag");
    for (emit, env) in
        [(Emit::Spirv, Env::Vulkan), (Emit::Wgsl, Env::Vulkan), (Emit::Glsl, Env::Gl), (Emit::Asm, Env::Gl)]
    {
        let compiled = compile(&source, emit);
        assert_eq!((compiled.env, compiled.layout.unwrap().opaque[0].slot.descriptor), (Some(env), 1), "{emit:?}");
    }
    assert!(text(&source, Emit::Wgsl).unwrap().contains("@binding(1)\nvar colorMap:"));
}

#[test]
fn its_bindings_offsets_and_strides_are_glslangs() {
    let text = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 5) uniform Frame { mat3 turn; float weights[3]; vec3 shift; } frame;
        layout(binding = 2) buffer Data { vec3 first; float v[]; };
        layout(binding = 7, r32f) uniform image2D picture;
        void main() { v[1] = frame.weights[2] + (frame.turn * frame.shift).x + imageLoad(picture, ivec2(first)).x; }";
    let layout = |words: &[u32]| {
        let listing = spirv_tool("spirv-dis", &[], words)?;
        let is_layout =
            |word: &str| ["Binding", "DescriptorSet", "Offset", "ArrayStride", "MatrixStride"].contains(&word);
        let decorations = listing.lines().filter_map(|line| match Vec::from_iter(line.split_whitespace())[..] {
            [.., name, number] if is_layout(name) => Some(format!("{name} {number}")),
            _ => None,
        });
        Some(BTreeSet::from_iter(decorations))
    };
    let Some(theirs) = common::through_glslang("comp", text) else { return };
    let ours = compile(&request("a.comp", text), Emit::Spirv).stages.remove(0).spirv.unwrap();
    assert_eq!(layout(&ours), layout(&theirs));
}

#[test]
fn what_vulkan_would_refuse_stays_opengls() {
    for declarations in [
        "uniform float loose;",
        "uniform sampler2D unbound;",
        "in float unplaced;",
        "layout(binding = 0) uniform sampler2D map; layout(binding = 0) uniform Block { float x; };",
        "layout(binding = 0, shared) uniform Block { float x; };",
        "layout(binding = 0) uniform atomic_uint counter;",
        "int id() { return gl_VertexID; }",
    ] {
        let source = request("a.vert", &format!("#version 450\n{declarations}\nvoid main() {{}}"));
        assert_eq!(compile(&source, Emit::Spirv).env, Some(Env::Gl), "{declarations}");
    }
}

#[test]
fn a_program_that_only_vulkan_links_is_vulkans_for_any_output() {
    let stage = |name, binding, member| {
        let block = format!("layout(binding = {binding}) uniform UBO {{ vec4 {member}; }} ubo;");
        Source::new(name, format!("#version 450\n{block}\nvoid main() {{}}"))
    };
    let mut program = Request::new([stage("a.vert", 0, "place"), stage("a.frag", 1, "tint")]);
    assert_eq!(compile(&program, Emit::Asm).env, Some(Env::Vulkan));
    program.env = Some(Env::Gl);
    assert!(!attempt(&program, Emit::Asm).ok);
}

#[test]
fn names_that_glsl_reserves_are_changed() {
    let names = "@group(0) @binding(0) var<storage, read_write> gl_data: uniform;
        struct uniform { input: f32, bvec2: f32, texture2D: f32 }
        @compute @workgroup_size(1) fn main() { gl_data.input = gl_data.bvec2 + gl_data.texture2D; }";
    for source in [input("image-named-output.wgsl"), request("a.wgsl", names)] {
        let glsl = text(&source, Emit::Glsl).unwrap();
        assert!(attempt(&request("a.comp", &glsl), Emit::Ir).ok, "{glsl}");
        common::through_glslang("comp", &glsl);
    }
}
