use serde_json::{Value, json};

use crate::harness::{expect, fragment, source};

/// Texel `k` is `(k, k + 0.25, k + 0.5, 1)`.
fn counting(size: &[u32], texels: u32) -> Value {
    json!({"size": size, "nearest": true, "texels": (0..texels).flat_map(|k| texel(k as f32)).collect::<Vec<_>>()})
}

fn texel(k: f32) -> [f32; 4] {
    [k, k + 0.25, k + 0.5, 1.0]
}

#[test]
fn two_and_three_dimensions() {
    let job = json!({"textures": {"flat2": counting(&[11, 7], 77), "solid": counting(&[2, 2, 2], 8)}});
    let text = "uniform sampler2D flat2; uniform sampler3D solid; void main() {
        colour = vec4(textureOffset(flat2, uv, ivec2(1, 0)).x, texture(solid, vec3(uv + 0.01, 0.7)).z,
            texelFetch(flat2, ivec2(gl_FragCoord), 0).y, textureSize(flat2, 0).y);
    }";
    fragment(text, job, |[x, y], [u, v]| {
        let solid = 4.5 + f32::from(u > 0.49) + 2.0 * f32::from(v > 0.49);
        Some([(11 * y + (x + 1) % 11) as f32, solid, (11 * y + x) as f32 + 0.25, 7.0])
    });
}

#[test]
fn derivatives_choose_the_level() {
    let mut texture = counting(&[2, 2], 5);
    texture["levels"] = json!(2);
    let text = "uniform sampler2D t; void main() {
        colour = vec4(texture(t, 11.0 * uv).x, texture(t, 0.2 * uv).x, textureGrad(t, uv, vec2(1.0), vec2(0.0)).x, textureLod(t, uv, 1.0).x);
    }";
    fragment(text, json!({"textures": {"t": texture}}), |_, _| Some([4.0, 0.0, 4.0, 4.0]));
}

#[test]
fn cube_faces() {
    let text = "uniform samplerCube t; void main() { colour = texture(t, vec3(4.0 * uv - 2.01, -0.9)); }";
    fragment(text, json!({"textures": {"t": counting(&[1, 1], 6)}}), |_, uv| {
        let [x, y] = uv.map(|part| 4.0 * part - 2.01);
        let (axis, major) =
            [(0.0, x), (2.0, y), (4.0, -0.9)].into_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
        Some(texel(axis + f32::from(major < 0.0)))
    });
}

#[test]
fn shadows_and_gathers() {
    let text = "uniform sampler2DShadow depth; uniform sampler2DArray layers; void main() {
        colour = vec4(textureProj(depth, 2.0 * vec4(uv.x + 0.01, 0.5, uv.y, 1.0)), textureGather(layers, vec3(0.5, 0.5, 1.0), 1).xzw);
    }";
    let depth = json!({"size": [2, 1], "nearest": true, "texels": [0.3, 0, 0, 0, 0.7, 0, 0, 0]});
    fragment(text, json!({"textures": {"depth": depth, "layers": counting(&[2, 2, 2], 8)}}), |_, [u, v]| {
        Some([f32::from(v <= if u < 0.49 { 0.3 } else { 0.7 }), 6.25, 5.25, 4.25])
    });
}

#[test]
fn a_different_texture_in_each_lane() {
    let text = "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D maps[2];
        void main() { colour = textureLod(maps[nonuniformEXT(int(gl_FragCoord.x) % 2)], uv, 0.0); }";
    let textures = json!({"maps[0]": counting(&[1, 1], 1), "maps[1]": {"size": [1, 1], "texels": texel(1.0)}});
    fragment(text, json!({"textures": textures}), |[x, _], _| Some(texel((x % 2) as f32)));
}

#[test]
fn storage_images() {
    let text =
        "layout(local_size_x = 2) in; layout(rgba32f) uniform image2D picture; layout(r32ui) uniform uimageBuffer sums;
        void main() {
            ivec2 at = ivec2(gl_LocalInvocationID);
            imageStore(picture, at, imageLoad(picture, at).wzyx);
            imageAtomicAdd(sums, 0, uint(imageSize(picture).x + at.x));
        }";
    let textures =
        json!({"picture": {"texels": [1.0, 0.5, 0.25, 0.0, 1.0, 1.5, 1.25, 1.0]}, "sums": {"texels": [5, 0, 0, 1]}});
    expect(
        source("a.comp", text),
        json!({"textures": {"picture": counting(&[2, 1], 2)}}),
        json!({"textures": textures}),
    );
}

#[test]
fn many_textures_that_are_each_sampled_twice_spill_nothing() {
    let each = |line: &dyn Fn(u32) -> String| (0..12).map(line).collect::<String>();
    let text = format!(
        "{} void main() {{ colour = vec4(0); {} {} }}",
        each(&|k| format!("uniform sampler2D t{k};")),
        each(&|k| format!("colour += texture(t{k}, vec2(0.25, uv.y));")),
        each(&|k| format!("colour += {k}.0 * texture(t{k}, vec2(0.75, uv.y));")),
    );
    let texture = |k: u32| json!({"size": [2, 1], "nearest": true, "texels": [1, 0, 0, 0, 0, k, 0, 0]});
    let textures = Value::from_iter((0..12).map(|k| (format!("t{k}"), texture(k))));
    fragment(&text, json!({"textures": textures}), |_, _| Some([12.0, 506.0, 0.0, 0.0]));
    let request = source("a.frag", &format!("in vec2 uv; out vec4 colour; {text}"));
    let compiled = shaderlens::compile(&serde_json::from_value(request).unwrap());
    assert_eq!(compiled.stages[0].stats.as_ref().unwrap().spilled_sgprs, 0);
}

#[test]
fn a_texture_and_a_sampler_may_share_a_binding() {
    let text = "layout(set = 0, binding = 0) uniform texture2D maps[2];
        layout(set = 0, binding = 0) uniform sampler filters[2];
        layout(set = 0, binding = 1) buffer Out { uint which; float seen[2]; };
        void main() {
            seen[0] = textureLod(sampler2D(maps[0], filters[0]), vec2(0.625, 0.5), 0.0).x;
            seen[1] = textureLod(sampler2D(maps[which], filters[which]), vec2(0.625, 0.5), 0.0).x;
        }";
    let ramp = |to: f32| json!({"size": [2, 1], "texels": [0, 0, 0, 0, to, 0, 0, 0]});
    let job = json!({
        "buffers": {"Out": {"words": [1, 0, 0]}},
        "textures": {
            "maps[0]": ramp(4.0),
            "maps[1]": ramp(8.0),
            "filters[0]": {"nearest": true},
            "filters[1]": {"nearest": false},
        },
    });
    let words = [1, 4f32.to_bits(), 6f32.to_bits()];
    expect(source("a.comp", text), job, json!({"buffers": {"Out": {"words": words}}}));
}

#[test]
fn arrays_of_descriptors_may_be_large_or_have_no_size() {
    let text = "#extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 3) in;
        layout(set = 0, binding = 0) buffer Out { float results[]; };
        layout(set = 1, binding = 0) uniform sampler2D combined[300];
        layout(set = 2, binding = 0) uniform texture2D separate[];
        layout(set = 3, binding = 0) uniform sampler samplers[2];
        layout(set = 4, binding = 0) buffer Many { float value; } many[300];
        layout(set = 5, binding = 0, r32f) uniform image2D images[300];
        void main() {
            uint i = gl_LocalInvocationIndex, far = 149u * i;
            float sum = textureLod(combined[nonuniformEXT(far)], vec2(0.5), 0.0).x + many[nonuniformEXT(far)].value;
            sum += imageLoad(images[nonuniformEXT(far)], ivec2(0)).x;
            uint first = gl_WorkGroupID.x;
            results[i] = sum + textureLod(sampler2D(separate[first], samplers[first + 1u]), vec2(0.3), 0.0).x;
        }";
    let texel = |red: f32| json!({"size": [1, 1], "texels": [red, 0, 0, 0]});
    let textures = json!({
        "combined[0]": texel(1.0), "combined[149]": texel(2.0), "combined[298]": texel(3.0),
        "images[0]": texel(0.0), "images[149]": texel(0.0), "images[298]": texel(50.0),
        "separate[0]": texel(100.0),
    });
    let floats = |values: &[f32]| json!({"words": values.iter().map(|value| value.to_bits()).collect::<Vec<_>>()});
    let buffers = json!({
        "Out": floats(&[0.0; 3]), "Many[0]": floats(&[0.0]), "Many[149]": floats(&[20.0]), "Many[298]": floats(&[0.0]),
    });
    let expected = json!({"buffers": {"Out": floats(&[101.0, 122.0, 153.0])}});
    expect(source("a.comp", text), json!({"textures": textures, "buffers": buffers}), expected);
}
