//! The three writers.

use run::verify::Finding;
use shaderlens::{Emit, Request, Source, Stage, compile};

use crate::variants::variants;
use crate::{accepted, common, rejection, request, round_trip, shaders};

#[test]
fn wgsl_computes_what_its_source_does() {
    for request in shaders().into_iter().flat_map(variants).map(round_trip::request_for_wgsl) {
        let wgsl = accepted(compile(&request)).stages[0].wgsl.clone().unwrap();
        let name = &request.sources[0].name;
        assert_eq!(round_trip::compare(&request, &wgsl), Ok(Finding::Same), "{name}, {}:\n{wgsl}", request.preset);
    }
}

#[test]
fn the_round_trip_notices_a_change() {
    let request = round_trip::request_for_wgsl(request(
        "a.frag",
        "uniform sampler2D map; uniform vec2 uv; void main() { gl_FragColor = texture2D(map, uv) * 3.0; }",
    ));
    let wgsl = accepted(compile(&request)).stages[0].wgsl.clone().unwrap();
    assert_eq!(round_trip::compare(&request, &wgsl), Ok(Finding::Same));
    assert!(matches!(round_trip::compare(&request, &wgsl.replace("3f", "4f")), Ok(Finding::Differs(_))));
}

/// The shaders with something that glslang reads otherwise than Direct3D defines it, or not at all.
const BEYOND_GLSLANG: [(&str, &str); 3] = [
    ("floats.wgsl", "it gives `frexp` an exponent of the wrong type"),
    ("memory.wgsl", "it makes `InterlockedMin` on a buffer unsigned"),
    ("subgroups.comp", "it makes `WavePrefixSum` inclusive"),
];

/// Only compute shaders are run, since a job cannot fill the heap that samplers come from.
#[test]
fn hlsl_means_to_glslang_what_its_source_does() {
    let mut compared = 0;
    for mut request in shaders().into_iter().map(round_trip::request_for_wgsl) {
        let Source { name, text, .. } = request.sources[0].clone();
        if text.contains("gl_ClipDistance") || BEYOND_GLSLANG.iter().any(|&(beyond, _)| beyond == name) {
            continue;
        }
        request.emit = Some(vec![Emit::Hlsl]);
        let stage = accepted(compile(&request)).stages.remove(0);
        let Some(module) = common::hlsl_through_glslang(stage.stage.into(), &stage.hlsl.unwrap()) else { return };
        let module = module.unwrap_or_else(|complaint| panic!("{name}: {complaint}"));
        if stage.stage == Stage::Compute {
            assert_eq!(round_trip::compare_with(&request, Source::spirv("a.spv", module)), Ok(Finding::Same), "{name}");
            compared += 1;
        }
    }
    assert!(compared >= 4);
}

#[test]
fn a_lookup_at_level_zero_names_its_level() {
    let mut request = request(
        "a.frag",
        "#version 450\nuniform sampler2D map; uniform sampler2DShadow depths; in vec3 at; out vec4 colour;
        void main() { colour = textureLod(map, at.xy, 0.0) * textureLod(depths, at, 0.0); }",
    );
    request.emit = Some(vec![Emit::Msl, Emit::Hlsl]);
    let stage = accepted(compile(&request)).stages.remove(0);
    let msl = stage.msl.unwrap();
    assert_eq!(msl.matches("metal::level(0.0)").count(), 2, "{msl}");
    if let Some(module) = common::hlsl_through_glslang("frag", &stage.hlsl.unwrap()) {
        module.unwrap();
    }
}

#[test]
fn msl_and_hlsl_are_written() {
    for mut request in shaders().into_iter().flat_map(variants) {
        let has_clipping = request.sources[0].text.contains("gl_ClipDistance");
        request.emit = Some(if has_clipping { vec![Emit::Msl] } else { vec![Emit::Msl, Emit::Hlsl] });
        let stage = accepted(compile(&request)).stages.remove(0);
        let msl = stage.msl.unwrap();
        assert!(msl.contains(" main_(") && !msl.contains("fake"), "{msl}");
        assert!(has_clipping || stage.hlsl.unwrap().contains(" main("));
    }
}

#[test]
fn the_stages_of_a_program_agree_on_bindings() {
    let vertex = "#version 330\nuniform sampler2D heights[2], both; void main() { gl_Position = texture(heights[1], vec2(0)) + texture(both, vec2(1)); }";
    let fragment = "#version 330\nuniform sampler2D both, own; out vec4 c; void main() { c = texture(both, vec2(0)) + texture(own, vec2(1)); }";
    let mut request = Request::new([Source::new("a.vert", vertex), Source::new("a.frag", fragment)]);
    request.emit = Some(vec![Emit::Wgsl]);
    let bindings: Vec<_> = accepted(compile(&request))
        .stages
        .iter()
        .map(|stage| {
            let module = naga::front::wgsl::parse_str(&stage.wgsl.clone().unwrap()).unwrap();
            let globals = module
                .global_variables
                .iter()
                .map(|(_, global)| format!("{} {}", global.binding.unwrap().binding, global.name.as_ref().unwrap()));
            Vec::from_iter(std::collections::BTreeSet::from_iter(globals)).join(", ")
        })
        .collect();
    assert_eq!(bindings[0], "1 both, 4 heights_1_, 5 heights_1_sampler, 6 both_sampler");
    assert_eq!(bindings[1], "1 both, 2 own, 6 both_sampler, 7 own_sampler");
}

#[test]
fn what_a_language_lacks_is_refused_by_name() {
    for (name, emit, text, expected) in [
        (
            "a.geom",
            Emit::Msl,
            "layout(points) in; layout(points, max_vertices = 1) out; void main() {}",
            "error: MSL has no geometry shaders",
        ),
        (
            "a.frag",
            Emit::Wgsl,
            "out vec2 c; void main() { c = gl_PointCoord; }",
            "a.frag:2:31: error: WGSL has no `gl_PointCoord`",
        ),
        (
            "a.frag",
            Emit::Hlsl,
            "uniform samplerBuffer b; out vec4 c; void main() { c = texelFetch(b, 0); }",
            "HLSL has no `samplerBuffer` type",
        ),
        (
            "a.frag",
            Emit::Wgsl,
            "in vec4 v; out vec4 c; void main() { c = interpolateAtCentroid(v); }",
            "WGSL has no `interpolateAt` functions",
        ),
        (
            "a.frag",
            Emit::Wgsl,
            "uniform sampler2D s; in vec2 v; out vec2 c; void main() { c = textureQueryLod(s, v); }",
            "WGSL has no `textureQueryLod`",
        ),
        (
            "a.comp",
            Emit::Wgsl,
            "layout(local_size_x = 1) in; layout(r32ui) uniform uimage2D i; void main() { imageAtomicAdd(i, ivec2(0), 1); }",
            "WGSL has no atomics on images",
        ),
    ] {
        let mut request = request(name, &format!("#version 450\n{text}"));
        request.emit = Some(vec![emit]);
        let message = rejection(&request);
        assert!(message.ends_with(expected), "{message}");
    }
}

#[test]
fn an_output_without_effect_gets_a_warning() {
    let mut request = request("a.vert", "void main() { gl_PointSize = 2.0; }");
    request.emit = Some(vec![Emit::Wgsl, Emit::Msl]);
    let compiled = accepted(compile(&request));
    assert_eq!(
        compiled.diagnostics.iter().map(|found| &found.message).collect::<Vec<_>>(),
        ["WGSL has no `gl_PointSize`, so writing it has no effect"]
    );
    assert!(compiled.stages[0].msl.as_ref().unwrap().contains("[[point_size]]"));
}

#[test]
fn barycentrics_are_written_where_the_language_has_them() {
    let text = "#version 450\n#extension GL_EXT_fragment_shader_barycentric : require
        out vec3 colour; void main() { colour = gl_BaryCoordEXT; }";
    let mut request = request("a.frag", text);
    request.emit = Some(vec![Emit::Msl, Emit::Hlsl]);
    let stage = accepted(compile(&request)).stages.remove(0);
    assert!(stage.msl.unwrap().contains("barycentric_coord") && stage.hlsl.unwrap().contains("SV_Barycentrics"));
    request.emit = Some(vec![Emit::Wgsl]);
    assert!(compile(&request).diagnostics[0].message.contains("WGSL has no `gl_BaryCoordEXT`"));
}

#[test]
fn a_mesh_shader_is_not_offered() {
    let text = "#version 450\n#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 1) in; layout(points, max_vertices = 1, max_primitives = 1) out; void main() {}";
    let mut request = request("a.mesh", text);
    request.emit = Some(vec![Emit::Hlsl]);
    assert_eq!(compile(&request).diagnostics[0].message, "mesh and task shaders are not offered in HLSL");
}
