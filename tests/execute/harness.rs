//! Runs one program in every way there is.

use serde_json::{Value, json};
use shaderlens::{Emit, Engine, Request, Source};

use crate::common;

/// More than a wave of either size, and no multiple of one.
pub const LANES: u32 = 80;

/// The only refusals that a test passes over: what the chip lacks, or its open driver does not offer.
fn is_beyond_chip(engine: Engine, message: &str) -> bool {
    let lacks: &[&str] = match engine {
        Engine::Gfx1030 => &["cooperative matrices", "fragment interlock"],
        Engine::Gfx1100 | Engine::Gfx1201 => &["rather than 16 by 16"],
        Engine::Dg2 => &[
            "inputs for each vertex",
            "the real-time clock",
            "multisampled storage images",
            "64-bit atomics in shared memory",
            "transform feedback of values that have fewer than 32 bits",
            "16 by 8, rather than multiples of 8 by 16",
        ],
        Engine::Sm86 | Engine::Sm89 => &[
            "fragment shader interlock",
            "`gl_FragStencilRefARB`",
            "transform feedback of values that have fewer than 32 bits",
            "a cooperative matrix of 8 by",
        ],
        Engine::Sm90 => &[" shaders", "a cooperative matrix of 8 by"],
        _ => &[],
    };
    let what = message.strip_prefix(&format!("the {engine} back end does not support"));
    what.is_some_and(|what| lacks.iter().any(|lacking| what.contains(lacking)))
}

/// Gives the result under each engine and wave size, four presets, and each named toggle on and off.
pub fn each_way(mut request: Value, job: Value, check: impl Fn(&Value, u32) -> Result<(), String>) {
    let job = serde_json::from_value(job).unwrap();
    let ways = [
        (Engine::Ir, 32, "lower-none", json!({})),
        (Engine::Ir, 64, "lower-all", json!({})),
        (Engine::Gfx1100, 32, "radv", json!({"lower_hadd": true, "lower_mul_2x32_64": false})),
        (Engine::Gfx1100, 64, "radv", json!({"lower_hadd": false, "lower_mul_2x32_64": true})),
        (Engine::Gfx1100, 32, "lower-all", json!({"max_unroll_iterations": 0})),
        (Engine::Gfx1100, 64, "lower-none", json!({})),
        (Engine::Gfx1030, 32, "radv", json!({})),
        (Engine::Gfx1030, 64, "lower-none", json!({})),
        (Engine::Gfx1201, 32, "radv", json!({})),
        (Engine::Gfx1201, 64, "lower-none", json!({})),
        (Engine::Dg2, 8, "lower-none", json!({})),
        (Engine::Dg2, 16, "intel", json!({})),
        (Engine::Dg2, 32, "lower-all", json!({"max_unroll_iterations": 0})),
        (Engine::Sm86, 32, "nak", json!({})),
        (Engine::Sm89, 32, "lower-all", json!({"max_unroll_iterations": 0})),
        (Engine::Sm90, 32, "lower-none", json!({})),
    ];
    for (engine, wave, preset, options) in ways {
        let way = format!("{engine}, wave{wave}, {preset}, {options}");
        (request["wave"], request["preset"], request["options"]) = (json!(wave), json!(preset), options);
        let request: Request = serde_json::from_value(request.clone()).unwrap();
        let ran = shaderlens::run(&request, engine, &job, None);
        if ran.diagnostics.first().is_some_and(|fault| is_beyond_chip(engine, &fault.message)) {
            continue;
        }
        assert!(ran.ok, "{way}: {:#?}", ran.diagnostics);
        check(&serde_json::to_value(ran).unwrap(), wave).unwrap_or_else(|fault| panic!("{way}: {fault}"));
    }
}

pub fn source(name: &str, text: &str) -> Value {
    json!({"sources": [{"name": name, "text": format!("#version 460\n{text}")}]})
}

/// Equal, except that floats may differ by rounding.
pub fn close(actual: &Value, expected: &Value) -> Result<(), String> {
    let is_close = match (actual, expected) {
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs).enumerate();
            return pairs.try_for_each(|(index, (a, b))| close(a, b).map_err(|fault| format!("[{index}]{fault}")));
        }
        (Value::Object(_), Value::Object(theirs)) => {
            return theirs
                .iter()
                .try_for_each(|(key, b)| close(&actual[key], b).map_err(|fault| format!(".{key}{fault}")));
        }
        (Value::Number(a), Value::Number(b)) if b.is_f64() => {
            let a = a.as_f64().unwrap();
            let b = b.as_f64().unwrap();
            (a - b).abs() <= 1e-4 * b.abs().max(1.0)
        }
        _ => actual == expected,
    };
    if is_close { Ok(()) } else { Err(format!(" is {actual}, not {expected}")) }
}

pub fn expect(request: Value, job: Value, expected: Value) {
    each_way(request, job, |ran, _| close(ran, &expected));
}

/// Edges first, then seeded values of every magnitude.
pub fn operands() -> Vec<[u32; 2]> {
    let edges = [0, 1, 2, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let mut random = fastrand::Rng::with_seed(7);
    let any = std::iter::repeat_with(|| [(); 2].map(|()| random.u32(..) >> random.u32(..32)));
    edges.into_iter().flat_map(|a| edges.map(|b| [a, b])).chain(any).take(LANES as usize).collect()
}

/// Runs statements that set `uint r` from `uint a`, `b`, the invocation's index `i`, and the uniform `n`, which is 5.
/// `expected` is given `a`, `b`, `i` and the wave size.
pub fn compute_with(declarations: &str, statements: &str, expected: impl Fn(u32, u32, u32, u32) -> u32) {
    let text = format!(
        "#extension GL_INTEL_shader_integer_functions2 : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_integer_dot_product : require
        #extension GL_EXT_null_initializer : require
        #extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_ballot : require
        #extension GL_KHR_shader_subgroup_clustered : require
        #extension GL_KHR_shader_subgroup_shuffle : require
        #extension GL_KHR_shader_subgroup_vote : require
        layout(local_size_x = {LANES}) in;
        layout(std430) readonly buffer In {{ uvec2 operands[]; }};
        layout(std430) buffer Out {{ uint results[]; }};
        uniform uint n;
        {declarations}
        void main() {{
            uint i = gl_LocalInvocationIndex, a = operands[i].x, b = operands[i].y, r = 0u;
            {statements}
            results[i] = r;
        }}"
    );
    let buffers = json!({"In": {"words": operands().as_flattened()}, "Out": {"words": vec![0; LANES as usize]}});
    each_way(source("test.comp", &text), json!({"buffers": buffers, "uniforms": {"n": [5]}}), |ran, wave| {
        let words: Vec<_> = operands().into_iter().zip(0..).map(|([a, b], i)| expected(a, b, i, wave)).collect();
        close(&ran["buffers"]["Out"]["words"], &json!(words))
    });
}

pub fn compute(statements: &str, expected: impl Fn(u32, u32) -> u32) {
    compute_with("", statements, |a, b, _, _| expected(a, b));
}

pub const SIZE: [u32; 2] = [11, 7];

/// Shades a rectangle in which `uv` runs from 0 to 1. `expected` is given the pixel and its `uv`, and gives `None`
/// for one that is discarded.
pub fn fragment(text: &str, mut job: Value, expected: impl Fn([u32; 2], [f32; 2]) -> Option<[f32; 4]>) {
    (job["size"], job["inputs"]["uv"]) = (json!(SIZE), json!([0, 0, 1, 0, 0, 1]));
    let pixel = |at: [u32; 2]| {
        let colour = expected(at, [0, 1].map(|axis| (at[axis] as f32 + 0.5) / SIZE[axis] as f32));
        colour.map(|colour| json!({"colour": colour}))
    };
    let pixels: Vec<_> = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| [x, y])).map(pixel).collect();
    let (extensions, text) = text.split_at(text.rfind(": require").map_or(0, |at| at + ": require".len()));
    expect(
        source("test.frag", &format!("{extensions}\nin vec2 uv;\nout vec4 colour;\n{text}")),
        job,
        json!({"outputs": pixels}),
    );
}

/// As [`expect`]. The SPIR-V that is written for the shader must be valid, and it and the GLSL must give the same results.
pub fn expect_when_written_too(request: Value, job: Value, expected: Value) {
    expect(request.clone(), job.clone(), expected.clone());
    let mut request: Request = serde_json::from_value(request).unwrap();
    request.emit = Some(vec![Emit::Spirv, Emit::Glsl]);
    let compiled = shaderlens::compile(&request);
    assert!(compiled.ok, "{:#?}", compiled.diagnostics);
    let stage = &compiled.stages[0];
    let words = stage.spirv.as_ref().unwrap();
    common::validate_spirv(words);

    let glsl = Source::new(request.sources[0].name.clone(), stage.glsl.as_ref().unwrap());
    let spirv = Source::spirv("a.spv", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    let job = serde_json::from_value(job).unwrap();
    for (written, engine) in [(glsl, Engine::Ir), (spirv, Engine::Gfx1100)] {
        let name = written.name.clone();
        let ran = shaderlens::run(&Request::new([written]), engine, &job, None);
        assert!(ran.ok, "{name}: {:#?}", ran.diagnostics);
        close(&serde_json::to_value(ran).unwrap(), &expected).unwrap_or_else(|fault| panic!("{name}: {fault}"));
    }
}

/// The error that a shader gets when machine code is asked for.
pub fn refusal(mut request: Value) -> String {
    request["emit"] = json!(["asm"]);
    let compiled = shaderlens::compile(&serde_json::from_value(request).unwrap());
    assert!(!compiled.ok);
    compiled.diagnostics[0].message.clone()
}

/// One source on each target that has its stage, under that target's preset. A `#version` is not added, so line numbers are the text's own.
pub fn on_each_target(name: &str, text: &str) -> impl Iterator<Item = Request> {
    let source = Source::new(name, text);
    let stage = source.stage().unwrap();
    shaderlens::targets().into_iter().filter(move |target| target.stages.contains(&stage)).map(move |target| {
        let mut request = Request::new([source.clone()]);
        request.target = target.name;
        request.preset = target.default_preset;
        request
    })
}

/// The number of the one line that has `part`.
pub fn line_of(text: &str, part: &str) -> u32 {
    let found: Vec<_> = text.lines().zip(1..).filter(|(line, _)| line.contains(part)).collect();
    assert_eq!(found.len(), 1, "{part}");
    found[0].1
}

/// Vulkan GLSL as glslang compiles it, with its lines and names.
pub fn as_spirv_with_lines(stage: &str, text: &str) -> Option<Request> {
    let mut glslang = common::tool("glslangValidator")?;
    let folder = tempfile::tempdir().unwrap();
    let name = format!("a.{stage}");
    std::fs::write(folder.path().join(&name), text).unwrap();
    glslang.current_dir(&folder).args(["-V", "-g", &name, "-o", "a.spv"]);
    common::pipe(glslang, "");
    Some(Request::new([Source::spirv("a.spv", std::fs::read(folder.path().join("a.spv")).unwrap())]))
}
