//! Seeded random arithmetic on small whole numbers, which half floats hold exactly. However it is narrowed, packed or
//! regrouped, it must give what the interpreter gives in 32 bits.

use fastrand::Rng;
use serde_json::{Value, json};
use shaderlens::{Engine, Request};

use crate::harness::{compute, expect, source};

const VARIABLES: [&str; 4] = ["a", "b", "c", "d"];

/// The types of a program, by their number of components less one.
const FLOATS: [&str; 4] = ["float", "vec2", "vec3", "vec4"];
const HALVES: [&str; 4] = ["float16_t", "f16vec2", "f16vec3", "f16vec4"];

struct Writer(Rng);

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())]
    }

    /// Half of the time the first components in their order, as most swizzles are.
    fn swizzle(&mut self, size: usize) -> String {
        let mut letters = ['x', 'y', 'z', 'w'];
        if self.0.bool() {
            self.0.shuffle(&mut letters);
        }
        letters[..size].iter().collect()
    }

    /// Between -4 and 4.
    fn leaf(&mut self, size: usize) -> String {
        let variable = self.pick(&VARIABLES);
        match self.0.u8(..9) {
            0 => format!("T{size}({})", self.0.i32(-4..=4)),
            1 => format!("T4(1, 0, -2, 3).{}", self.swizzle(size)),
            2 => format!("T4(given).{}", self.swizzle(size)),
            3 => format!("T{size}({variable}.{})", self.swizzle(1)),
            _ => format!("{variable}.{}", self.swizzle(size)),
        }
    }

    /// At a depth of 2 it stays below 512.
    fn expression(&mut self, size: usize, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(size);
        }
        let [x, y, z] = [(); 3].map(|()| self.expression(size, depth - 1));
        match self.0.u8(..11) {
            0 => format!("({x} + {y})"),
            1 => format!("({x} - {y})"),
            2 => format!("({x} * {y})"),
            3 => format!("({x} * {y} + {z})"),
            4 => format!("({z} - {x} * {y})"),
            5 => format!("min({x}, -{y})"),
            6 => format!("max(abs({x}), {y})"),
            7 => format!("clamp({x} * {y}, T1(0), T1(1))"),
            8 => format!("({} ? {x} : {y})", self.condition()),
            9 if depth == 2 => format!("T{size}(dot({x}, {}))", self.leaf(size)),
            _ => x,
        }
    }

    fn condition(&mut self) -> String {
        format!("({} < {})", self.leaf(1), self.leaf(1))
    }

    fn statement(&mut self, depth: u32) -> String {
        let kind = if depth == 0 { 2 } else { self.0.u8(..6) };
        let block = |writer: &mut Self| [(); 2].map(|()| writer.statement(depth - 1)).concat();
        match kind {
            0 => format!("if {} {{\n{}}} else {{\n{}}}\n", self.condition(), block(self), block(self)),
            1 => {
                let exit = format!("if {} break;", self.condition());
                format!("for (int i{depth} = 0; i{depth} < trips; i{depth}++) {{\n{}{exit}\n}}\n", block(self))
            }
            _ => {
                let size = self.0.usize(1..=4);
                let target = format!("{}.{}", self.pick(&VARIABLES), self.swizzle(size));
                let value = self.expression(size, 2);
                if self.0.bool() {
                    return format!("{target} = clamp({value}, T1(-4), T1(4));\n");
                }
                format!("{target} = {value}; {target} -= T1(8) * floor({target} * T1(0.125) + T1(0.5));\n")
            }
        }
    }
}

fn program(header: &str, types: [&str; 4], body: &str) -> String {
    let defines: String = types.iter().zip(1..).map(|(name, size)| format!("#define T{size} {name}\n")).collect();
    format!(
        "{header}\n{defines}precision mediump float;
        uniform mediump sampler2D image; uniform vec4 given; uniform int trips;
        in highp vec2 uv; layout(location = 0) out vec4 first; layout(location = 1) out vec3 second;
        void main() {{
            T4 a = T4(texture(image, uv)), b = T4(texture(image, uv.yx).wyyw);
            T4 c = T4(texture(image, -uv).zwxy), d = T4(given);
            {body}
            first = vec4(a * b + c);
            second = vec3(d.zy - a.xy, 1);
        }}"
    )
}

/// Each channel of each pixel.
fn shade(text: &str, engine: Engine, mut request: Value) -> Vec<f64> {
    let mut random = Rng::with_seed(1);
    let texels: Vec<f32> = (0..4 * 16).map(|_| random.i8(-4..=4).into()).collect();
    let job = json!({
        "size": [4, 4],
        "inputs": {"uv": [0, 0, 1, 0, 0, 1]},
        "uniforms": {"given": [2.0, -3.0, 1.0, -1.0], "trips": [2]},
        "textures": {"image": {"size": [4, 4], "nearest": true, "texels": texels}},
    });
    request["sources"] = json!([{"name": "test.frag", "text": text}]);
    let request: Request = serde_json::from_value(request).unwrap();
    let ran = shaderlens::run(&request, engine, &serde_json::from_value(job).unwrap(), None);
    assert!(ran.ok, "{engine}: {:#?}\n{text}", ran.diagnostics);
    let ran = serde_json::to_value(ran).unwrap();
    let colours = ran["outputs"].as_array().unwrap().iter().flat_map(|pixel| [&pixel["first"], &pixel["second"]]);
    colours.flat_map(|colour| colour.as_array().unwrap()).map(|channel| channel.as_f64().unwrap()).collect()
}

#[test]
fn random_arithmetic_is_exact_at_either_width() {
    let count = std::env::var("SHADERLENS_HALF_SEEDS").map_or(16, |count| count.parse().unwrap());
    let everything: Vec<_> = shaderlens::passes().iter().map(|pass| pass.name.to_string()).collect();
    for seed in 0..count {
        let mut writer = Writer(Rng::with_seed(seed));
        let body = [(); 5].map(|()| writer.statement(2)).concat();
        let es = program("#version 320 es", FLOATS, &body);
        let explicit =
            program("#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require", HALVES, &body);
        let expected = shade(&es, Engine::Ir, json!({"skip": everything}));
        for engine in [Engine::Gfx1100, Engine::Gfx1030, Engine::Gfx1201, Engine::Dg2, Engine::Sm86] {
            for (text, lower_mediump) in [(&es, false), (&es, true), (&explicit, false)] {
                let actual = shade(text, engine, json!({"options": {"lower_mediump": lower_mediump}}));
                assert_eq!(actual, expected, "seed {seed} on {engine}, lower_mediump={lower_mediump}:\n{text}");
            }
        }
    }
}

#[test]
fn a_product_that_is_an_output_modifier_is_made_once() {
    compute("r = uint(float16_t(floor(float(a & 255u) * 0.75) * 2.0));", |a, _| (a & 255) * 3 / 4 * 2);
}

#[test]
fn a_test_and_what_it_guards_see_the_same_rounding() {
    // The nearest half float to the product is 4.
    let body = "highp float exact = given.x; float near = exact * 1.99975;
        a = vec4(near >= 4.0 ? sqrt(near - 4.0) : 1.0, sqrt(mod(near, 4.0)), 0, 0); b = vec4(1); c = vec4(0);";
    let text = program("#version 320 es", FLOATS, body);
    for engine in [Engine::Gfx1100, Engine::Gfx1030] {
        let colours = shade(&text, engine, json!({"options": {"lower_mediump": true}}));
        assert_eq!(colours[..2], [0.0, 0.0], "{engine}");
    }
}

#[test]
fn the_bits_of_an_integer_texture_are_sampled_whole() {
    let text = "#version 300 es\nprecision mediump float; uniform highp usampler2D t; in vec2 p; out vec4 o;
        void main() { vec4 c = uintBitsToFloat(texture(t, p)); o = c * c; }";
    let request = json!({"sources": [{"name": "a.frag", "text": text}], "options": {"lower_mediump": true}});
    let compiled = shaderlens::compile(&serde_json::from_value(request).unwrap());
    let asm = serde_json::to_value(compiled).unwrap()["stages"][0]["asm"].to_string();
    assert!(asm.contains("image_sample") && asm.contains("_f16") && !asm.contains("d16"), "{asm}");
}

#[test]
fn the_gallery_s_half_floats_save_instructions_and_registers() {
    let text = include_str!("../../www/examples/tone-map.frag");
    let [wide, narrow] = [false, true].map(|lower_mediump| {
        let sources = json!([{"name": "tone-map.frag", "text": text}]);
        let request = json!({"sources": sources, "emit": ["asm"], "options": {"lower_mediump": lower_mediump}});
        let compiled = shaderlens::compile(&serde_json::from_value(request).unwrap());
        serde_json::to_value(compiled).unwrap()["stages"][0]["stats"].clone()
    });
    for metric in ["instructions", "vgprs"] {
        assert!(narrow[metric].as_u64().unwrap() < wide[metric].as_u64().unwrap(), "{narrow}\n{wide}");
    }
}

const HALF_TYPES: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

#[test]
fn half_floats_without_partners_share_registers() {
    // Each is made from the last, so none can be packed with another, and all are needed at the end.
    let steps: String = (1..24).map(|k| format!("float16_t h{k} = floor(h{} * 0.75hf + {k}.0hf);", k - 1)).collect();
    let choices: String = (0..23).rev().map(|k| format!("last = abs(last - h{k});")).collect();
    let statements =
        format!("float16_t h0 = float16_t(a & 255u); {steps} float16_t last = h23; {choices} r = uint(last);");
    compute(&statements, |a, _| {
        let mut values = vec![a & 255];
        for k in 1..24 {
            values.push(values[k - 1] * 3 / 4 + k as u32);
        }
        values.into_iter().rev().reduce(u32::abs_diff).unwrap()
    });

    let text = format!("{HALF_TYPES}flat in uint a; out uint r; void main() {{ {statements} }}");
    let [shared, apart] = [json!([]), json!(["amd_share_halves"])].map(|skip| {
        let mut request = source("a.frag", &text);
        request["skip"] = skip;
        let compiled = shaderlens::compile(&serde_json::from_value(request).unwrap());
        serde_json::to_value(compiled).unwrap()["stages"][0]["stats"]["vgprs"].as_u64().unwrap()
    });
    assert!(apart >= 24 && shared <= 15, "{shared} against {apart}");
}

#[test]
fn half_floats_are_handed_over_and_interpolated() {
    let vertex = "in vec4 given; out f16vec3 tint; flat out float16_t level[2];
        void main() { tint = f16vec3(given) * 2.0hf; level = float16_t[](float16_t(given.w), 3.0hf); }";
    let job = json!({"vertices": 2, "inputs": {"given": [1, 2, 3, 4, -1, 0.5, 0, 7]}});
    let outputs =
        json!([{"tint": [2.0, 4.0, 6.0], "level": [4.0, 3.0]}, {"tint": [-2.0, 1.0, 0.0], "level": [7.0, 3.0]}]);
    expect(source("a.vert", &format!("{HALF_TYPES}{vertex}")), job, json!({"outputs": outputs}));

    let fragment = "in f16vec2 ramp; flat in float16_t level; out vec4 colour;
        void main() { colour = f16vec4(ramp * 2.0hf, level, 1.0hf); }";
    let request = source("a.frag", &format!("{HALF_TYPES}{fragment}"));
    let job = json!({"size": [2, 1], "inputs": {"ramp": [1, 0, 5, 0, 1, 8], "level": [6, 6, 6]}});
    let outputs = json!([{"colour": [4.0, 8.0, 6.0, 1.0]}, {"colour": [8.0, 8.0, 6.0, 1.0]}]);
    expect(request.clone(), job, json!({"outputs": outputs}));
    let compiled = shaderlens::compile(&serde_json::from_value(request).unwrap());
    let asm = compiled.stages[0].asm.as_ref().unwrap();
    assert!(asm.contains("v_interp_p2_f16_f32") && !asm.contains("v_cvt"), "{asm}");
}

#[test]
fn verify_allows_for_the_rounding_of_16_bit_interpolation() {
    let fragment = "in f16vec4 ramp; out f16vec4 colour; void main() { colour = ramp; }";
    let request = serde_json::from_value(source("a.frag", &format!("{HALF_TYPES}{fragment}"))).unwrap();
    let verified = shaderlens::verify(&request, None);
    assert_eq!(verified.stages[0].verdict, shaderlens::Verdict::Same, "{verified:#?}");
}
