//! The catalogue of options and passes, and the trace.

#![cfg(not(target_arch = "wasm32"))]

mod pipeline;
mod reference;

use shaderlens::{
    Datum, Emit, Engine, IrRequest, OptionInfo, OptionValue, Preset, Request, Side, Source, Stage, StageOutput,
    Verdict, Verification, compare, compile, options, passes, run, sample_job, verify,
};

fn request(text: &str, settings: &[(&str, OptionValue)]) -> Request {
    let mut request = Request::new([Source::new("a.frag", text)]);
    request.options = settings.iter().map(|&(name, value)| (name.into(), value)).collect();
    request
}

fn emit(request: &Request, emit: Emit) -> StageOutput {
    let mut request = request.clone();
    request.emit = Some(vec![emit]);
    let mut compiled = compile(&request);
    assert!(compiled.ok, "{:?}: {:#?}", request.options, compiled.diagnostics);
    compiled.stages.remove(0)
}

/// The option's example, with the option as in `radv` and the other way.
fn both_ways(option: &OptionInfo) -> [Request; 2] {
    let usual = option.presets["radv"];
    let other = match usual {
        OptionValue::Switch(on) => OptionValue::Switch(!on),
        _ => OptionValue::Number(option.choices.iter().copied().find(|&choice| usual != choice.into()).unwrap_or(0)),
    };
    [usual, other].map(|value| {
        let mut request = request(&option.example, &[(option.name, value)]);
        request.options.extend(option.example_options.clone());
        request
    })
}

fn assert_keeps_its_meaning(request: &Request) {
    let verified = verify(request, None);
    assert!(verified.ok, "{:?}: {:#?}", request.options, verified.diagnostics);
    let Verification { verdict, detail, .. } = &verified.stages[0];
    assert_eq!(*verdict, Verdict::Same, "{:?}: {detail}\n{}", request.options, request.sources[0].text);
}

/// Some examples cannot be judged as they stand: a pixel has helpers, a float is cut to an integer, or a product leaves
/// the range of floats. Those are judged as vertex shaders with small inputs, and a float result where they make one.
fn assert_example_keeps_its_meaning(request: &Request) {
    let mut request = request.clone();
    if verify(&request, None).stages[0].verdict == Verdict::Inconclusive {
        let mut text = request.sources[0].text.replace("flat in", "in");
        text = text.replace("void main() {", "void main() { uvec2 a = min(a, 7u) + 1u, b = min(b, 3u) + 1u;");
        if text.contains("vec2(a), vec2(b)") {
            text = text.replace("out uvec2", "out vec2").replace("result = uvec2", "result = vec2");
        }
        request.sources = vec![Source::new("a.vert", text)];
    }
    assert_keeps_its_meaning(&request);
}

#[test]
fn every_option_changes_the_ir_of_its_example_and_keeps_its_meaning() {
    for option in options() {
        let [usual, other] = both_ways(&option);
        let shown = |request| match option.side {
            Side::Export => emit(request, Emit::Wgsl).wgsl,
            _ => emit(request, Emit::Ir).ir,
        };
        assert_ne!(shown(&usual), shown(&other), "{}", option.name);
        assert_example_keeps_its_meaning(&usual);
        assert_example_keeps_its_meaning(&other);
    }
}

#[test]
fn every_bit_changes_the_ir_of_its_example() {
    for option in options() {
        for (bit, example) in option.bits.iter().filter_map(|bit| Some((bit, bit.example.as_ref()?))) {
            let [off, on] = [0, bit.value].map(|mask| {
                let mut request = request(example, &[(option.name, mask.into())]);
                request.preset = Preset::LowerNone;
                request
            });
            assert_ne!(emit(&off, Emit::Ir).ir, emit(&on, Emit::Ir).ir, "{}", bit.name);
            assert_example_keeps_its_meaning(&on);
        }
    }
}

#[test]
fn an_option_shows_only_on_its_own_side() {
    for option in options().into_iter().filter(|option| option.side != Side::Portable) {
        let [usual, other] = both_ways(&option);
        assert_eq!(emit(&usual, Emit::Glsl).glsl, emit(&other, Emit::Glsl).glsl, "{}", option.name);
        assert!(
            option.side == Side::Hardware || emit(&usual, Emit::Bin).bin == emit(&other, Emit::Bin).bin,
            "{}",
            option.name
        );
    }
}

const BUSY: &str = "#version 450
    #extension GL_INTEL_shader_integer_functions2 : require
    #extension GL_ARB_gpu_shader_int64 : require
    flat in uvec4 a;
    in mat2 turns[2];
    noperspective in vec2 uv;
    uniform struct { double weights[3]; bool flag; sampler2D map; } material;
    layout(std140, row_major) uniform Block { mat3x2 m; bvec2 b; } blocks[2];
    out uvec4 result;
    out vec2 more[2];
    void main() {
        struct { uvec2 part[3]; } local;
        for (int i = 0; i < 3; i++) local.part[i] = average(a.xy, a.zw) / uint(i + 3);
        local.part[a.x % 3u][a.y & 1u] = uint(bitCount(a.w) + findLSB(a.z));
        result.xy = local.part[a.z % 3u];
        result.zw = unpackUint2x32(packUint2x32(a.xy) / (packUint2x32(a.zw) | 1ul));
        more[0] = more[1] = turns[a.x & 1u] * blocks[1].m[a.y % 3u] + interpolateAtOffset(uv, vec2(0.25));
        more[a.w & 1u].y = float(sqrt(abs(material.weights[a.x % 3u])) / 3.0);
        if (material.flag || blocks[0].b.y) more[1] += textureGather(material.map, uv).yz + dFdy(gl_FragCoord.xy);
    }";

#[test]
fn random_options_and_skipped_passes_keep_a_shaders_meaning() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..6 {
        let mut request = request(BUSY, &[]);
        for option in options().into_iter().filter(|option| option.name != "native_integers") {
            let value = match option.presets["radv"] {
                OptionValue::Switch(_) => random.bool().into(),
                _ if !option.bits.is_empty() => {
                    option.bits.iter().map(|bit| bit.value * random.u32(..2)).sum::<u32>().into()
                }
                _ => random.choice(option.choices.clone()).unwrap_or(random.u32(..9)).into(),
            };
            request.options.insert(option.name.into(), value);
        }
        request.skip = passes().iter().filter(|_| random.u8(..8) == 0).map(|pass| pass.name.into()).collect();
        let verified = verify(&request, None);
        assert!(
            verified.ok && verified.stages[0].verdict == Verdict::Same,
            "{:?} {:?}: {:#?}",
            request.options,
            request.skip,
            verified.diagnostics
        );
    }
}

#[test]
fn without_native_integers_bit_operations_are_refused_where_they_stand() {
    let text = "#version 450\nflat in int a; out int b;\nvoid main() {\n    b = a ^ 5;\n}";
    let diagnostic = compile(&request(text, &[("native_integers", false.into())])).diagnostics.remove(0);
    assert!(diagnostic.message.contains("`ixor`") && diagnostic.message.contains("native_integers"), "{diagnostic}");
    assert_eq!(diagnostic.location.unwrap().line, 4);
}

#[test]
fn a_trace_names_rules_keeps_value_names_and_finds_masked_options() {
    let option = options().into_iter().find(|option| option.name == "lower_mul_2x32_64").unwrap();
    let trace = emit(&request(&option.example, &[("lower_int64_options", true.into())]), Emit::Trace).trace.unwrap();
    let step = trace.passes.iter().position(|pass| pass.rules.contains_key("umul_2x32_64")).unwrap();
    let [before, after] = [step - 1, step].map(|step| &trace.passes[step].ir);
    assert_eq!(
        before.lines().filter(|&line| !after.lines().any(|other| other == line)).count(),
        3,
        "{before}\n{after}"
    );
    let idle = |name| trace.idle_options.iter().find(|idle| idle.name == name).map(|idle| idle.masked_by);
    assert_eq!(
        [idle("lower_mul_2x32_64"), idle("lower_hadd"), idle("lower_io")],
        [Some(Some("lower_int64_options")), Some(None), None]
    );
}

#[test]
fn passes_run_on_ir_text_as_listed() {
    let text = "#version 450\nin float a; out float b; void main() { float unused = a * a; b = a + (a - a); }";
    let input = emit(&request(text, &[]), Emit::Trace).trace.unwrap().passes.remove(0).ir;
    let ops = |passes: &[&str]| {
        let mut request = IrRequest::default();
        request.passes = Some(passes.iter().map(|&name| name.into()).collect());
        let ir = shaderlens::optimize(&input, &request).ir;
        ir.map(|ir| ["fmul", "fadd"].map(|op| ir.contains(op)))
    };
    assert_eq!(ops(&["lower_vars_to_ssa"]), Some([true, true]));
    assert_eq!(ops(&["opt_dce"]), Some([false, true]));
    assert_eq!(ops(&["opt_cse", "opt_algebraic", "opt_dce"]), Some([false, false]));
    assert_eq!(ops(&["opt_nothing"]), None);
}

#[test]
fn compare_tells_a_change_of_options_from_a_change_of_meaning() {
    let shader = |body| format!("#version 450\nflat in uvec2 a; uniform uint k; out uint r; void main() {{ {body} }}");
    let verdict = |after: Request| {
        let compared = compare(&request(&shader("r = a.x / 7u + k;"), &[]), &after, None);
        assert!(compared.ok, "{:?}", compared.diagnostics);
        compared.stages[0].verdict
    };
    assert_eq!(verdict(request(&shader("r = a.x / 7u + k;"), &[("opt_idiv_const", false.into())])), Verdict::Same);
    assert_eq!(verdict(request(&shader("r = k + (a.x - a.x % 7u) / 7u;"), &[])), Verdict::Same);
    assert_eq!(verdict(request(&shader("r = a.x / 8u + k;"), &[])), Verdict::Differs);
    assert_eq!(verdict(request(&shader("r = a.x / 7u + k; gl_FragDepth = 0.5;"), &[])), Verdict::Differs);
}

#[test]
fn verify_does_not_blame_a_threshold_on_a_hash_of_sines() {
    for threshold in [0.03, 0.05, 0.1, 0.9] {
        let text = format!(
            "#version 450\nin vec2 uv; out vec4 colour;
            void main() {{ colour = vec4(step({threshold}, fract(sin(dot(uv, vec2(12.9898, 78.233))) * 43758.5453))); }}"
        );
        assert_ne!(verify(&request(&text, &[]), None).stages[0].verdict, Verdict::Differs, "{threshold}");
    }
}

#[test]
fn a_sample_job_runs_and_keeps_initialisers() {
    let text = "#version 450\nuniform float gain = 3.0; uniform mat2 turn; in vec2 p; out vec2 r;
        void main() { r = gain * turn * p; }";
    let request = Request::new([Source::new("a.vert", text)]);
    let job = sample_job(&request, Stage::Vertex, None).unwrap();
    let ran = run(&request, Engine::Gfx1100, &job, None);
    assert_eq!(ran.outputs[1].as_ref().unwrap()["r"], [2.25, 3.0].map(|number| Some(Datum::Float(number))));
    assert!(sample_job(&request, Stage::Fragment, None).is_none());
}

/// From each driver's `nir_shader_compiler_options`.
#[test]
fn a_drivers_preset_sets_what_the_driver_does() {
    const DRIVERS: [&str; 7] = ["radv", "intel", "nak", "v3d", "panfrost", "freedreno", "asahi"];
    let options = options();
    let value = |name: &str, preset: &str| options.iter().find(|option| option.name == name).unwrap().presets[preset];
    for (name, expected) in [
        ("lower_bitfield_insert", "radv intel nak v3d panfrost freedreno asahi"),
        ("lower_bitfield_extract", "radv intel v3d panfrost freedreno"),
        ("has_bfe", "radv intel"),
        ("lower_ifind_msb", "intel v3d panfrost freedreno asahi"),
        ("lower_ufind_msb", "intel v3d freedreno"),
        ("lower_find_lsb", "v3d panfrost asahi"),
        ("lower_bit_count", "v3d"),
        ("lower_bitfield_reverse", "v3d"),
        ("lower_iadd_sat", "nak v3d"),
        ("lower_mul_high", "v3d panfrost freedreno"),
        ("lower_hadd64", "intel panfrost freedreno"),
        ("lower_fpow", "radv intel nak v3d freedreno asahi"),
    ] {
        let drivers = DRIVERS.into_iter().filter(|driver| value(name, driver) == OptionValue::Switch(true));
        assert_eq!(Vec::from_iter(drivers).join(" "), expected, "{name}");
    }
    assert_eq!(value("max_unroll_iterations", "v3d"), OptionValue::Number(16));
    assert_eq!(value("lower_int64_options", "v3d"), OptionValue::Number(0x80_dff5));
}

#[test]
fn nak_lowers_signed_saturation_and_keeps_unsigned() {
    let mut request = request(
        "#version 450
        #extension GL_INTEL_shader_integer_functions2 : require
        flat in ivec2 a; out uvec2 sums;
        void main() { sums = uvec2(addSaturate(a.x, a.y), addSaturate(uint(a.x), uint(a.y))); }",
        &[],
    );
    request.preset = Preset::Nak;
    let ir = emit(&request, Emit::Ir).ir.unwrap();
    assert!(ir.contains("uadd_sat") && !ir.contains("iadd_sat"), "{ir}");
    assert_keeps_its_meaning(&request);
}
