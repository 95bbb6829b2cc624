//! Programs that use what compute shaders cannot. spirv-val and glslang must accept what is written for them.

use shaderlens::{Emit, Request, Source, compile};

use crate::{common, through_glslang, variants, written};

fn sources(version: &str, stages: &[(&str, &str)]) -> Vec<Source> {
    stages
        .iter()
        .map(|(stage, text)| Source::new(format!("a.{stage}"), format!("#version {version}\n{text}")))
        .collect()
}

#[track_caller]
fn check(version: &str, stages: &[(&str, &str)]) {
    for request in variants(&sources(version, stages)) {
        for stage in written(&request).stages {
            let (text, Some(mut glslang)) = (stage.glsl.unwrap(), common::tool("glslangValidator")) else { return };
            if text.contains("layout(set") || text.contains("push_constant") {
                through_glslang(stage.stage, &text);
            } else {
                glslang.args(["--stdin", "-S", stage.stage.into()]);
                common::pipe(glslang, &text);
            }
        }
    }
}

#[test]
fn five_stages() {
    let vertex = "in vec4 p; out V { vec3 n; flat int id; } v;
        void main() { gl_Position = p; gl_ClipDistance[1] = p.x; v.n = p.xyz; v.id = gl_InstanceID; }";
    let control = "layout(vertices = 3) out; in V { vec3 n; flat int id; } v[]; out vec3 n[]; patch out int id;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position * gl_in[0].gl_ClipDistance[1];
            n[gl_InvocationID] = v[gl_InvocationID].n; barrier(); id = v[0].id;
            gl_TessLevelOuter[gl_InvocationID] = n[1].x;
        }";
    let evaluation = "layout(triangles, cw, fractional_odd_spacing) in; in vec3 n[]; patch in int id; out vec3 m;
        void main() { gl_Position = gl_in[id].gl_Position; m = n[2] * gl_TessCoord; }";
    let geometry = "layout(triangles, invocations = 2) in; layout(line_strip, max_vertices = 3) out; in vec3 m[];
        out vec2 uv;
        void main() {
            for (int k = 0; k < 3; k++) { gl_Position = gl_in[k].gl_Position; gl_Layer = gl_InvocationID;
            uv = m[k].xy; EmitVertex(); }
            EndPrimitive();
        }";
    let fragment = "layout(pixel_center_integer) in vec4 gl_FragCoord; layout(depth_less) out float gl_FragDepth;
        sample in vec2 uv; out vec4 color;
        void main() {
            if (uv.x < 0.0) discard;
            color = vec4(interpolateAtOffset(uv, vec2(0.25)), fwidthFine(uv.y), gl_SampleID + gl_Layer);
            gl_FragDepth = gl_FragCoord.x;
        }";
    check("450", &[("vert", vertex), ("tesc", control), ("tese", evaluation), ("geom", geometry), ("frag", fragment)]);
}

#[test]
fn textures_and_images() {
    let fragment = "struct Material { float gain; sampler2D maps[2]; sampler2DRect screen; };
        uniform Material materials[3];
        uniform sampler1DShadow line; uniform samplerCubeArrayShadow cubes; uniform isampler2DMS samples;
        uniform usamplerBuffer list;
        layout(r32ui) uniform uimage2DArray counts; layout(rg16f) uniform image2DMS layers; uniform int k;
        in vec4 p; out vec4 color;
        void main() {
            color = textureProjOffset(materials[k].maps[1], p, ivec2(1, -2), 0.5) * materials[1].gain;
            color += textureGatherOffset(materials[0].maps[k], p.xy, ivec2(k), 2);
            color += textureGrad(materials[2].screen, p.xy, p.zw, p.wz);
            color += textureProj(line, p) + texture(cubes, p, 0.5);
            color += textureQueryLod(line, p.x).y + textureQueryLevels(cubes);
            color += texelFetch(samples, textureSize(samples), k) + texelFetch(list, k);
            color += texelFetch(materials[0].screen, ivec2(k));
            color.x += imageAtomicCompSwap(counts, imageSize(counts), 1u, 2u);
            imageStore(layers, ivec2(k), 1, imageLoad(layers, ivec2(0), k));
        }";
    check("450", &[("frag", fragment)]);
}

#[test]
fn fixed_function_and_old_names() {
    let vertex = "attribute vec2 sample; void main() { gl_Position = ftransform(); gl_TexCoord[1].xy = sample;
        gl_FrontColor = gl_Color; }";
    let fragment = "uniform sampler2D texture; uniform sampler2DShadow depth; uniform float length = 2.5;
        void main() {
            gl_FragColor = texture2D(texture, gl_TexCoord[1].xy) * shadow2DProj(depth, gl_Color);
            gl_FragColor *= gl_Fog.scale * length;
        }";
    check("120", &[("vert", vertex), ("frag", fragment)]);
}

#[test]
fn vulkan_resources() {
    let fragment = "#extension GL_EXT_nonuniform_qualifier : require
        #extension GL_EXT_buffer_reference : require
        #extension GL_EXT_demote_to_helper_invocation : require
        #extension GL_EXT_debug_printf : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, std430) buffer Node { Node next; vec2 value; };
        layout(push_constant) uniform Root { Node first; };
        layout(set = 1, binding = 0) uniform texture2D maps[];
        layout(set = 1, binding = 1) uniform samplerShadow compare;
        layout(input_attachment_index = 2, binding = 3) uniform subpassInput before;
        layout(location = 0) flat in int k; layout(location = 0) out vec4 color;
        void main() {
            if (k == 3) demote;
            Node second = first.next; second.value.y = 1.0; second.next = first;
            color = subpassLoad(before);
            color *= texture(sampler2DShadow(maps[nonuniformEXT(k)], compare), vec3(second.value, 0.5));
            if (helperInvocationEXT()) debugPrintfEXT(\"k = %d\\n\", k);
        }";
    check("450", &[("frag", fragment)]);
}

#[test]
fn what_vulkan_lacks_is_named() {
    let aliased =
        "layout(location = 0) in dvec4 a; layout(location = 1) in vec4 b; void main() { gl_Position = vec4(a) + b; }";
    let fetching = "#extension GL_EXT_shader_framebuffer_fetch : require\ninout vec4 c; void main() { c *= 0.5; }";
    for (stage, message) in [(("vert", aliased), "as `a` and `b` do"), (("frag", fetching), "framebuffer fetch")] {
        let mut request = Request::new(sources("450", &[stage]));
        request.emit = Some(vec![Emit::Spirv, Emit::Glsl]);
        let compiled = compile(&request);
        assert!(compiled.diagnostics[0].message.contains(message), "{:?}", compiled.diagnostics);
        assert!(compiled.stages[0].spirv.is_none() && compiled.stages[0].glsl.is_some());
    }
}

#[test]
fn what_has_no_effect_in_vulkan_is_left_out() {
    let vertex = "void main() { gl_Position = gl_ClipVertex = gl_Vertex; }";
    let fragment = "out vec4 idle; void main() { gl_FragColor = vec4(1); }";
    let [request, ..] = variants(&sources("130", &[("vert", vertex), ("frag", fragment)]));
    assert!(written(&request).diagnostics[0].message.contains("`gl_ClipVertex` has no effect"));
}
