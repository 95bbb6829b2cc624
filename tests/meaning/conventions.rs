//! A translated program puts the same point, pixel and instance in the same place under its own API's rules.

use serde_json::{Value, json};
use shaderlens::{Emit, Engine, Preset, Request, Requirement, RequirementKind, Source};

use crate::vulkan::lavapipe;
use crate::{compile, exported, input, request, run, text};

fn for_webgl(mut request: Request) -> Request {
    request.preset = Preset::Webgl2;
    request
}

fn position(request: &Request, mut job: Value) -> Value {
    job["vertices"] = json!(1);
    run(request, Engine::Ir, job)["outputs"][0]["gl_Position"].clone()
}

fn requirement(request: &Request, kind: RequirementKind) -> Option<Requirement> {
    compile(request, Emit::Ir).layout.unwrap().requirements.into_iter().find(|found| found.kind == kind)
}

#[test]
fn clip_space() {
    let opengl = input("clip-space.vert");
    let webgpu = input("clip-space.wgsl");
    let vulkan =
        request("a.vert", "#version 450\nvoid main() { gl_Position = vec4(0.25, -0.5, 0.125, gl_VertexIndex + 1); }");
    for (source, emit, expected) in [
        (opengl.clone(), Emit::Glsl, [0.25, 0.5, -0.5, 1.0]),
        (opengl.clone(), Emit::Wgsl, [0.25, 0.5, 0.25, 1.0]),
        (webgpu.clone(), Emit::Wgsl, [0.25, 0.5, 0.125, 1.0]),
        (webgpu.clone(), Emit::Glsl, [0.25, -0.5, 0.125, 1.0]),
        (for_webgl(webgpu), Emit::Glsl, [0.25, 0.5, -0.75, 1.0]),
        (vulkan.clone(), Emit::Wgsl, [0.25, 0.5, 0.125, 1.0]),
        (for_webgl(vulkan), Emit::Glsl, [0.25, 0.5, -0.75, 1.0]),
    ] {
        assert_eq!(
            position(&exported(&source, emit), json!({})),
            json!(expected),
            "{}, {emit:?}",
            source.sources[0].name
        );
    }
    assert!(text(&opengl, Emit::Msl).unwrap().contains("float4(0.25, 0.5, 0.25, 1.0)"));
    assert!(text(&opengl, Emit::Hlsl).unwrap().contains("float4(0.25, 0.5, 0.25, 1.0)"));
    let Some(listing) = text(&opengl, Emit::Spirv) else { return };
    assert!(listing.contains("%float_0_25 %float_n0_5 %float_0_25 %float_1"), "{listing}");
}

#[test]
fn the_option_leaves_them_to_the_application_and_says_so() {
    let mut source = input("clip-space.vert");
    assert!(requirement(&source, RequirementKind::ClipDepth).is_none());
    source.options.insert("translate_conventions".into(), false.into());
    assert_eq!(position(&exported(&source, Emit::Wgsl), json!({})), json!([0.25, 0.5, -0.5, 1.0]));
    assert_eq!(requirement(&source, RequirementKind::ClipDepth).unwrap().outputs, ["spirv", "wgsl", "msl", "hlsl"]);
    assert_eq!(requirement(&source, RequirementKind::ClipY).unwrap().outputs, ["spirv"]);
}

#[test]
fn transform_feedback_gets_the_position_that_the_source_wrote() {
    let mut source = input("clip-space.vert");
    source.xfb_varyings = vec!["gl_Position".into()];
    let module = compile(&source, Emit::Spirv).stages.remove(0).spirv.unwrap();
    let Some(device) = lavapipe() else { return };
    assert_eq!(device.capture(&[module], 1, &[vec![0; 4]]), [[0.25, 0.5, -0.5, 1.0].map(f32::to_bits)]);
}

#[test]
fn only_the_last_stage_changes_the_position_and_the_tessellator_keeps_its_winding() {
    let evaluation = "#version 400\nlayout(triangles, ccw) in; void main() { gl_Position = gl_in[0].gl_Position; }";
    let program = Request::new([input("clip-space.vert").sources.remove(0), Source::new("a.tese", evaluation)]);
    let listings = compile(&program, Emit::Spirv)
        .stages
        .into_iter()
        .map(|stage| crate::spirv_tool("spirv-dis", &[], &stage.spirv?));
    let Some(listings) = listings.collect::<Option<Vec<_>>>() else { return };
    assert!(listings[0].contains("%float_0_25 %float_0_5 %float_n0_5 %float_1"), "{}", listings[0]);
    assert!(listings[1].contains("OpFNegate") && listings[1].contains("VertexOrderCw"), "{}", listings[1]);
}

#[test]
fn rows_count_from_the_sources_edge() {
    let column = |request: &Request, output: &str, job: Value| {
        let ran = run(request, Engine::Ir, job);
        (0..2).map(|row| json!(ran["outputs"][row][output].as_array().unwrap()[..2])).collect::<Vec<_>>()
    };
    let job = json!({"size": [1, 2], "buffers": {"conventions": {"words": [10f32.to_bits(), 0, 0, 0]}}});
    let source = input("frag-coord.frag");
    assert_eq!(
        column(&exported(&source, Emit::Wgsl), "FragColor", job.clone()),
        [json!([9.5, 1.0]), json!([8.5, 1.0])]
    );
    let uniform = requirement(&source, RequirementKind::FramebufferHeight).unwrap().uniform.unwrap();
    assert_eq!((uniform.slot.unwrap().descriptor, uniform.offset), (0, Some(0)));

    let whole_rows = "#version 330\nlayout(pixel_center_integer) in vec4 gl_FragCoord; out vec2 o; void main() { o = gl_FragCoord.xy; }";
    assert_eq!(
        column(&exported(&request("a.frag", whole_rows), Emit::Wgsl), "o", job),
        [json!([0.0, 9.0]), json!([0.0, 8.0])]
    );

    let from_top =
        "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec2f { return vec2f(p.y, dpdy(p.y)); }";
    let job = json!({"size": [1, 2], "uniforms": {"conventions_framebuffer_height": [10]}});
    let webgl = exported(&for_webgl(request("a.wgsl", from_top)), Emit::Glsl);
    assert_eq!(column(&webgl, "result", job), [json!([9.5, 1.0]), json!([8.5, 1.0])]);
}

/// An engine's own instance number is 0.
#[test]
fn the_first_instance_is_counted_in_or_out() {
    let opengl = input("instance-id.vert");
    let webgpu = input("instance-index.wgsl");
    let job = json!({"buffers": {"conventions": {"words": [0, 5, 0, 0]}}});
    assert_eq!(position(&exported(&opengl, Emit::Wgsl), job)[0], json!(-5.0));
    assert_eq!(requirement(&opengl, RequirementKind::FirstInstance).unwrap().outputs, ["wgsl", "msl"]);
    assert_eq!(requirement(&opengl, RequirementKind::FirstVertex).unwrap().outputs, ["hlsl"]);
    assert!(text(&opengl, Emit::Spirv).is_none_or(|text| text.contains("BaseInstance") && text.contains("OpISub")));

    let job = json!({"uniforms": {"conventions_first_instance": [5]}});
    assert_eq!(position(&exported(&for_webgl(webgpu.clone()), Emit::Glsl), job)[0], json!(5.0));
    assert_eq!(requirement(&webgpu, RequirementKind::FirstInstance).unwrap().outputs, ["hlsl"]);
    assert!(
        text(&webgpu, Emit::Hlsl).unwrap().contains(" + asuint(first_instance)")
            || text(&webgpu, Emit::Hlsl).unwrap().contains("+ uint(first_instance)")
    );
}

#[test]
fn frag_color_reaches_every_attachment() {
    let attachments = |request: &Request| {
        let ran = run(request, Engine::Ir, json!({"size": [1, 1]}));
        let colours = ran["outputs"][0].as_object().unwrap().values();
        colours.filter(|&colour| *colour == json!([1.0, 1.0, 1.0, 1.0])).count()
    };
    let source = input("frag-color-broadcast.frag");
    assert_eq!(attachments(&exported(&source, Emit::Wgsl)), 8);
    assert_eq!(attachments(&exported(&for_webgl(source.clone()), Emit::Glsl)), 4);
    assert!(text(&source, Emit::Spirv).is_none_or(|text| text.contains("Location 7")));
    let single = request("a.frag", "#version 100\nvoid main() { gl_FragColor = vec4(1); }");
    assert_eq!(attachments(&exported(&single, Emit::Wgsl)), 1);
}

#[test]
fn the_layout_has_initial_values_and_the_provoking_vertex() {
    let initial_values = |request: &Request| {
        let members = compile(request, Emit::Ir).layout.unwrap().blocks.remove(0).members;
        json!(members.iter().map(|member| &member.initial_value).collect::<Vec<_>>())
    };
    assert_eq!(initial_values(&input("uniform-initialiser.frag")), json!([[0.25, 0.5, 0.75]]));
    let nested = "#version 330\nstruct S { int i; bool b[2]; }; uniform float unset; flat in int id;
        uniform S s[2] = S[](S(-1, bool[](true, false)), S(2, bool[](false, true))); void main() {}";
    let nested = request("a.frag", nested);
    assert_eq!(initial_values(&nested), json!([null, [-1], [true, false], [2], [false, true]]));
    assert_eq!(requirement(&nested, RequirementKind::ProvokingVertex).unwrap().value.unwrap(), "last");
}

#[test]
fn the_depth_range_is_the_applications_to_set() {
    let source = request(
        "a.frag",
        "#version 330\nout vec3 o; void main() { o = vec3(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff); }",
    );
    let state = requirement(&source, RequirementKind::OpenglState).unwrap();
    assert_eq!(state.value.unwrap(), "gl_DepthRange");
    assert!(state.outputs.contains(&"wgsl") && !state.outputs.contains(&"glsl"));
    assert_eq!(run(&source, Engine::Ir, json!({"size": [1, 1]}))["outputs"], json!([{"o": [0.0, 1.0, 1.0]}]));
    assert!(!text(&source, Emit::Glsl).unwrap().contains("uniform"));
}

#[test]
fn a_pixel_shader_has_the_vertex_shaders_signature() {
    let narrower = Request::new([
        Source::new(
            "a.vert",
            "#version 450\nlayout(location = 1) out vec4 v; void main() { v = gl_Position = vec4(gl_VertexIndex); }",
        ),
        Source::new(
            "a.frag",
            "#version 450\nlayout(location = 1) flat in vec2 v; layout(location = 0) out vec2 o; void main() { o = v; }",
        ),
    ]);
    let unread = Request::new(["unread-input.vert", "unread-input.frag"].map(|name| input(name).sources.remove(0)));
    for program in [unread, narrower] {
        let stages = compile(&program, Emit::Hlsl).stages;
        let signature = |stage: usize, name: &str| {
            let members = stages[stage].hlsl.as_ref().unwrap().split_once(name).unwrap().1.lines().skip(1);
            let without_name = |line: &str| {
                let (declaration, semantic) = line.split_once(" : ").unwrap();
                format!("{} : {semantic}", declaration.rsplit_once(' ').unwrap().0)
            };
            members.take_while(|line| *line != "};").map(without_name).collect::<Vec<_>>()
        };
        assert_eq!(signature(0, "struct VertexOutput"), signature(1, "struct FragmentInput"));
    }
}

#[test]
fn naming_the_sample_makes_an_export_run_for_each_one_too() {
    for (declaration, read) in
        [("", "gl_SampleID"), ("", "gl_SamplePosition"), ("layout(location = 0) sample in vec2 uv;", "uv")]
    {
        let source = format!(
            "#version 450\n{declaration} layout(location = 0) out vec4 colour; void main() {{ {read}; colour = vec4(1); }}"
        );
        let source = crate::request("a.frag", &source);
        for (emit, mark) in [
            (Emit::Glsl, "gl_SampleID"),
            (Emit::Spirv, "SampleRateShading"),
            (Emit::Wgsl, "sample_index"),
            (Emit::Msl, "sample_id"),
            (Emit::Hlsl, "SV_SampleIndex"),
        ] {
            crate::text(&source, emit).inspect(|text| assert!(text.contains(mark), "{read}:\n{text}"));
        }
    }
}
