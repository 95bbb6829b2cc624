use serde_json::json;

use crate::harness::{SIZE, expect, fragment, source};

const STEP: [f32; 2] = [1.0 / SIZE[0] as f32, 1.0 / SIZE[1] as f32];

#[test]
fn interpolation_and_transcendentals() {
    let text = "flat in int k; void main() { colour = vec4(sin(7.0 * uv.x), pow(uv.y, 2.2), atan(uv.y, uv.x - 0.5), k + gl_FragCoord.x); }";
    fragment(text, json!({"inputs": {"k": [3, 50, 60]}}), |[x, _], [u, v]| {
        Some([(7.0 * u).sin(), v.powf(2.2), v.atan2(u - 0.5), x as f32 + 3.5])
    });
}

#[test]
fn derivatives_use_helpers_at_the_edge() {
    let text = "void main() { colour = vec4(dFdx(uv.x), dFdy(uv.y), dFdxFine(uv.x * uv.y), interpolateAtOffset(uv, vec2(0.25, -0.5))[1]); }";
    fragment(text, json!({}), |_, [_, v]| Some([STEP[0], STEP[1], STEP[0] * v, v - 0.5 * STEP[1]]));
}

#[test]
fn discard_in_a_branch() {
    let text = "void main() { colour = vec4(1.0); if (uv.x > 0.3) { if (uv.y < uv.x) discard; colour.xy = uv; } }";
    fragment(text, json!({}), |_, [u, v]| if u > 0.3 { (v >= u).then_some([u, v, 1.0, 1.0]) } else { Some([1.0; 4]) });
}

#[test]
fn discard_of_every_pixel() {
    fragment("void main() { if (uv.x > 0.0) discard; colour = dFdx(uv).xyxy; }", json!({}), |_, _| None);
}

#[test]
fn discard_is_the_only_way_out_of_a_loop_for_some() {
    let text = "void main() {
        int k = int(gl_FragCoord.x);
        for (;; k += 2) { if (k == 20) break; if (k > 20) discard; }
        colour = vec4(uv, k, 0.0);
    }";
    fragment(text, json!({}), |[x, _], [u, v]| (x % 2 == 0).then_some([u, v, 20.0, 0.0]));
}

#[test]
fn demoted_pixels_still_help() {
    let text = "#extension GL_EXT_demote_to_helper_invocation : require
        void main() { if (int(gl_FragCoord.x) % 2 == 1) demote; colour = vec4(dFdxFine(uv.x), dFdxFine(float(helperInvocationEXT())), uv); }";
    fragment(text, json!({}), |[x, _], [u, v]| (x % 2 == 0).then_some([STEP[0], 1.0, u, v]));
}

#[test]
fn helpers_and_discarded_pixels_write_no_memory() {
    let text = "layout(std430) buffer Count { uint count; }; out vec4 colour;
        void main() {
            if (gl_FragCoord.x > 2.0) discard;
            atomicAdd(count, 1u);
            colour = dFdy(gl_FragCoord);
            gl_FragDepth = 0.25;
        }";
    let outputs = json!([{}, {"colour": [0.0, 1.0, 0.0, 0.0], "gl_FragDepth": [0.25]}, null]);
    expect(
        source("a.frag", text),
        json!({"size": [3, 1]}),
        json!({"buffers": {"Count": {"words": [2]}}, "outputs": outputs}),
    );
}

#[test]
fn two_sources_of_blending_beside_discarded_pixels() {
    let text = "layout(location = 0) out vec4 first; layout(location = 0, index = 1) out vec2 second;
        void main() {
            float x = gl_FragCoord.x;
            if (x > 1.0 && x < 3.0) discard;
            first = vec4(x, 1.0, 2.0, -x); second = vec2(3.0, x * x);
        }";
    let pixel = |x: f32| json!({"first": [x, 1.0, 2.0, -x], "second": [3.0, x * x]});
    let outputs = json!([pixel(0.5), null, null, pixel(3.5), pixel(4.5), pixel(5.5)]);
    expect(source("a.frag", text), json!({"size": [6, 1]}), json!({"outputs": outputs}));
}

#[test]
fn a_shader_without_outputs_still_says_which_pixels_survive() {
    let job = json!({"size": [2, 1]});
    expect(source("a.frag", "void main() {}"), job.clone(), json!({"outputs": [{}, {}]}));
    let text = "void main() { if (gl_FragCoord.x > 1.0) discard; }";
    expect(source("a.frag", text), job, json!({"outputs": [{}, null]}));
}
