//! GLSL ES 3.00. glslang must accept it, and it must give the source's results.

use shaderlens::{Compiled, Datum, Emit, Engine, Job, Preset, Request, Source, compile, run};

use crate::common;

const EDGES: [u32; 8] = [0, 1, 7, 0xffff, 0x7fff_ffff, 0x8000_0000, 0x9e37_79b9, u32::MAX];

fn source(declarations: &str, body: &str) -> Source {
    let text = format!(
        "#version 450
        #extension GL_INTEL_shader_integer_functions2 : enable
        #extension GL_ARB_gpu_shader_int64 : enable
        #extension GL_EXT_shader_explicit_arithmetic_types : enable
        in uint a, b; out uvec2 r;
        {declarations}
        void main() {{ r = uvec2(0); {body} }}"
    );
    Source::new("a.vert", text)
}

fn to_es(source: &Source) -> Compiled {
    let mut request = Request::new([source.clone()]);
    request.preset = Preset::Webgl2;
    request.emit = Some(vec![Emit::Glsl]);
    compile(&request)
}

#[track_caller]
fn accepted(source: &Source) -> Source {
    let mut compiled = to_es(source);
    assert!(compiled.ok, "{}\n{:?}", source.text, compiled.diagnostics);
    let text = compiled.stages.remove(0).glsl.unwrap();
    assert!(text.starts_with("#version 300 es\n"));
    if let Some(mut glslang) = common::tool("glslangValidator") {
        glslang.args(["--stdin", "-S", source.stage().unwrap().into()]);
        common::pipe(glslang, &text);
    }
    Source::new(&source.name, text)
}

fn results(source: Source, uniforms: &[(&str, &[Datum])]) -> Vec<Vec<Option<Datum>>> {
    let mut job = Job::default();
    let column =
        |pick: fn(usize) -> usize| (0..64).map(|at| Datum::Integer(EDGES[pick(at)].into())).collect::<Vec<_>>();
    job.inputs.extend([("a".into(), column(|at| at / 8)), ("b".into(), column(|at| at % 8))]);
    job.uniforms.extend(uniforms.iter().map(|&(name, data)| (name.into(), data.into())));
    let mut request = Request::new([source]);
    request.preset = Preset::LowerNone;
    let ran = run(&request, Engine::Ir, &job, None);
    assert!(ran.ok, "{:?}", ran.diagnostics);
    ran.outputs.into_iter().map(|vertex| vertex.unwrap().remove("r").unwrap()).collect()
}

#[test]
fn what_es_lacks_is_lowered_to_the_same_results() {
    let wide = "uint64_t x = packUint2x32(uvec2(a, b)), y = packUint2x32(uvec2(b, a)) | 1ul;";
    let cases = [
        ("", "r = uvec2(findMSB(a), findLSB(b)) + uvec2(bitCount(a), bitfieldReverse(b));".into()),
        ("", "umulExtended(a, b, r.x, r.y); r.x ^= bitfieldInsert(a, b, 3, 9) + average(a, b);".into()),
        ("", "int e; r = uvec2(floatBitsToUint(frexp(float(a), e)), e + int(ldexp(3.0, int(b % 20u))));".into()),
        ("", format!("{wide} r = unpackUint2x32(x * y + x / y + (x << (b & 63u)));")),
        ("", format!("{wide} for (uint i = 0u; i < (a & 7u); i++) x += y; r = unpackUint2x32(x);")),
        (
            "",
            format!(
                "{wide} u64vec2 l[2] = u64vec2[](u64vec2(x, y), u64vec2(3, -x)); r = unpackUint2x32(l[a & 1u][b & 1u]);"
            ),
        ),
        ("", "precise double d = double(a) * double(b) + 0.125; r = unpackDouble2x32(d);".into()),
        (
            "const dmat2 m[2] = dmat2[](dmat2(0.1), dmat2(1, 2, 3, 4));",
            "r = unpackDouble2x32(m[a & 1u][b & 1u].y);".into(),
        ),
        (
            "const int8_t t[3] = int8_t[](int8_t(-3), int8_t(4), int8_t(9));",
            "r.x = uint(t[a % 3u] * int8_t(b));".into(),
        ),
        ("", "r = uvec2(uint16_t(a) * uint16_t(b), packFloat2x16(f16vec2(a & 255u, b & 15u) * 0.5hf));".into()),
        (
            "struct S { uint g[2][3]; };",
            "S s[2]; s[a & 1u].g[b & 1u][a % 3u] = b; r.x = s[a & 1u].g[b & 1u][a % 3u];".into(),
        ),
    ];
    for (declarations, body) in cases {
        let source = source(declarations, &body);
        assert_eq!(results(accepted(&source), &[]), results(source, &[]), "{body}");
    }
}

#[test]
fn a_64_bit_uniform_is_a_pair_of_words() {
    let source =
        source("uniform dvec2 scale;", "precise double d = scale[a & 1u] * double(b); r = unpackDouble2x32(d);");
    let words = [0.1f64, -3.0]
        .map(|double| [0, 32].map(|shift| Datum::Integer((double.to_bits() >> shift & 0xffff_ffff) as i64)));
    let expected = results(source.clone(), &[("scale", &[0.1, -3.0].map(Datum::Float))]);
    assert_eq!(results(accepted(&source), &[("scale", words.as_flattened())]), expected);
}

#[test]
fn old_and_vulkan_interfaces_are_rewritten() {
    accepted(&Source::new(
        "a.frag",
        "uniform sampler2D s; varying vec2 uv; void main() { gl_FragColor = texture2D(s, uv); }",
    ));
    let vulkan = "#version 450
        layout(set = 1, binding = 2) uniform Block { mat4 m; double d; };
        layout(set = 0, binding = 0) uniform sampler2DArrayShadow maps[2];
        layout(location = 1) in vec4 p; layout(location = 3) out float lit;
        void main() { gl_Position = m * p * float(d) + float(gl_VertexIndex); lit = texture(maps[1], p); }";
    accepted(&Source::new("a.vert", vulkan));
}

#[test]
fn the_rest_is_refused_by_name() {
    let cases = [
        ("buffer B { uint w; };", "r.x = w;", "storage blocks"),
        ("uniform usampler2D s;", "r = textureGather(s, vec2(a)).xy;", "texture gathers"),
        ("uniform usampler1D s;", "r = texture(s, 0.5).xy;", "`usampler1D`"),
        ("uniform usampler2D s[2];", "r = texture(s[a], vec2(0)).xy;", "computed index"),
        ("uniform B { dvec2 d; };", "r = uvec2(d);", "64-bit vectors in blocks"),
        ("", "gl_ClipDistance[0] = 1.0;", "`gl_ClipDistance`"),
    ];
    for (declarations, body, name) in cases {
        let compiled = to_es(&source(declarations, body));
        assert!(!compiled.ok && compiled.diagnostics[0].message.contains(name), "{name}: {:?}", compiled.diagnostics);
    }
}

#[test]
fn varyings_that_were_matched_by_location_link_by_name() {
    let vertex = "#version 450\nlayout(location = 0) in vec4 corner;
        layout(location = 0) out vec4 colour; layout(location = 1) out vec2 a; layout(location = 2) out vec3 b;
        void main() { gl_Position = colour = corner; a = corner.xy; b = corner.xyz; }";
    let fragment = "#version 450\nlayout(location = 0) out vec4 colour;
        layout(location = 0) in vec4 tint; layout(location = 1) in vec2 b; layout(location = 2) in vec3 a;
        void main() { colour = tint + vec4(b, a.xy); }";
    let mut request = Request::new([Source::new("a.vert", vertex), Source::new("a.frag", fragment)]);
    request.preset = Preset::Webgl2;
    request.emit = Some(vec![Emit::Glsl]);
    let stages = compile(&request).stages.into_iter();
    let written = stages.map(|stage| Source::new(format!("a.{}", stage.stage), stage.glsl.unwrap()));
    let again = Request::new(written);
    assert_eq!(again.sources.len(), 2);
    let linked = shaderlens::check_linked(&again, None);
    assert!(linked.ok, "{:?}\n{:?}", linked.diagnostics, again.sources);
}
