//! What the smaller extensions allow is refused without them, and reaches machine code with them.

use shaderlens::Emit;

use crate::{assert_refused, compile, ir, request};

/// A stage, a version, an extension, declarations, and the body of `main`.
#[rustfmt::skip]
const ROWS: &[[&str; 5]] = &[
    ["vert", "450", "AMD_gpu_shader_half_float", "out f16vec2 h;", "h = f16vec2(1.5hf);"],
    ["vert", "450", "AMD_gpu_shader_int16", "out int i;", "i = int(int16_t(gl_VertexID));"],
    ["vert", "450", "ARB_shader_viewport_layer_array", "", "gl_Layer = 1; gl_ViewportIndex = gl_InstanceID;"],
    ["frag", "300 es", "EXT_blend_func_extended", "layout(location = 0, index = 1) out lowp vec4 c;", "c = vec4(1);"],
    ["frag", "300 es", "EXT_conservative_depth", "layout(depth_less) out highp float gl_FragDepth;", ""],
    ["vert", "450", "EXT_expect_assume", "out int i;", "assumeEXT(gl_VertexID < 9); i = expectEXT(gl_VertexID, 0);"],
    ["comp", "450", "EXT_null_initializer", "layout(local_size_x = 2) in; shared int s[3] = {};", ""],
    ["vert", "310 es", "EXT_shader_implicit_conversions", "out float f;", "f = gl_VertexID; uint u = 1;"],
    ["comp", "450", "EXT_shader_atomic_float", "layout(local_size_x = 2) in; shared float f;", "atomicAdd(f, 1.0);"],
    ["frag", "450", "EXT_terminate_invocation", "", "if (gl_FrontFacing) terminateInvocation;"],
    ["frag", "450", "EXT_texture_shadow_lod", "uniform sampler2DArrayShadow s; in vec4 p; out float f;",
        "f = textureLod(s, p, p.x) + texture(s, p, 1.0);"],
    ["vert", "300 es", "NV_shader_noperspective_interpolation", "noperspective out float f;", ""],
    ["vert", "300 es", "OES_EGL_image_external_essl3", "uniform samplerExternalOES s;",
        "gl_Position = texture(s, vec2(0));"],
    ["frag", "450", "EXT_fragment_shader_barycentric", "out vec3 c;", "c = gl_BaryCoordEXT;"],
    ["frag", "450", "EXT_fragment_shading_rate", "out int i;", "i = gl_ShadingRateEXT;"],
    ["frag", "450", "EXT_fragment_invocation_density", "out ivec2 i;", "i = gl_FragSizeEXT;"],
    ["frag", "450", "ARB_shader_stencil_export", "", "gl_FragStencilRefARB = 3;"],
    ["frag", "450", "ARB_shader_clock", "out uvec2 t;", "t = clock2x32ARB();"],
    ["frag", "450", "ARB_sparse_texture2", "layout(rgba8) uniform image2D p; out vec4 c; out int i;",
        "i = int(sparseTexelsResidentARB(sparseImageLoadARB(p, ivec2(0), c)));"],
    ["vert", "300 es", "OVR_multiview2", "layout(num_views = 2) in; uniform vec4 eyes[2];",
        "gl_Position = eyes[gl_ViewID_OVR];"],
];

#[test]
fn each_is_needed_and_is_enough() {
    for &[stage, version, extension, declarations, body] in ROWS {
        for behaviour in ["disable", "require"] {
            let head = format!("#version {version}\n#extension GL_{extension} : {behaviour}");
            let mut request =
                request(&[(&format!("a.{stage}"), &format!("{head}\n{declarations} void main() {{ {body} }}"))]);
            request.emit = Some(vec![Emit::Asm, Emit::Spirv, Emit::Glsl]);
            let compiled = shaderlens::compile(&request);
            assert_eq!(compiled.ok, behaviour == "require", "{head}: {:#?}", compiled.diagnostics);
            for written in compiled.stages.iter().filter_map(|stage| stage.glsl.as_ref()) {
                ir(compile(&format!("a.{stage}"), written));
            }
        }
    }
}

#[test]
fn a_known_extension_that_is_not_built_is_not_offered() {
    let text = "#version 460\n#extension GL_ARM_tensors : require\nvoid main() {}";
    assert_refused(&compile("a.comp", text), "`GL_ARM_tensors` is not offered");
}

#[test]
fn a_reference_to_a_block_without_a_size_cannot_move() {
    let text = "#version 450\n#extension GL_EXT_buffer_reference2 : require
        layout(buffer_reference) buffer List { int items[]; }; layout(push_constant) uniform P { List list; };
        void main() { list[1].items[0] = 0; }";
    assert_refused(&compile("a.comp", text), "known size");
}

#[test]
fn attributes_of_functions_are_read_and_warned_of() {
    let text =
        "#version 450\n#extension GL_EXT_maximal_reconvergence : require\nvoid main() [[maximally_reconverges]] {}";
    let compiled = compile("a.vert", text);
    assert!(compiled.ok && compiled.diagnostics[0].message.contains("no effect"));
}

#[test]
fn a_precision_qualifier_without_a_version_means_webgl() {
    let text = "attribute highp vec4 p;\n#ifdef GL_ES\nvoid main() { gl_Position = p; }\n#endif";
    assert!(compile("a.vert", text).ok);
}

#[test]
fn an_interlock_begins_once_and_then_ends_once() {
    let compiled = |calls: &[&str]| {
        let body: String = calls.iter().map(|call| format!("{call}InvocationInterlockARB();")).collect();
        let head = "#version 450\n#extension GL_ARB_fragment_shader_interlock : require";
        compile("a.frag", &format!("{head}\nvoid main() {{ {body} }}"))
    };
    ir(compiled(&["begin", "end"]));
    assert_refused(&compiled(&["begin"]), "never ends");
    for calls in [&["end"][..], &["begin", "begin", "end"], &["begin", "end", "end"], &["begin", "end", "begin", "end"]]
    {
        assert_refused(&compiled(calls), "must begin once");
    }
}

#[test]
fn handles_in_structs_take_the_qualifiers_of_uniforms() {
    let unit = |text: &str| format!("#version 450\n#extension GL_ARB_bindless_texture : require\n{text}");
    let compiled = |members: &str| compile("a.frag", &unit(&format!("struct S {{ {members} }}; void main() {{}}")));
    ir(compiled("layout(bindless_sampler) sampler2D map; writeonly image2D target; layout(r32f) image2D depths;"));
    assert_refused(&compiled("image2D depths;"), "needs a format");
    assert_refused(&compiled("writeonly sampler2D map;"), "cannot qualify");
    assert_refused(&compiled("layout(bindless_sampler) float gain;"), "cannot qualify");

    let bindless = unit("layout(bindless_image) uniform; void main() {}");
    let bound = unit("layout(bound_image) uniform;");
    assert_refused(&shaderlens::compile(&request(&[("a.frag", &bindless), ("b.frag", &bound)])), "disagree");
    assert_refused(&compile("a.frag", &format!("{bindless} layout(bound_image) uniform;")), "contradicts");
}
