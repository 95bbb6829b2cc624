use serde_json::{Value, json};

use crate::harness::{expect, source};

/// Stores a value to an image and to a texel buffer of one format. Both must then hold `kept`, and give it to a load.
fn store(format: &str, prefix: &str, value: Value, kept: Value) {
    let text = format!(
        "layout(local_size_x = 1) in;
        layout({format}) uniform {prefix}image2D picture; layout({format}) uniform {prefix}imageBuffer list;
        layout(rgba32{}) uniform {prefix}image1D loaded;
        uniform {prefix}vec4 value;
        void main() {{
            imageStore(picture, ivec2(0), value);
            imageStore(list, 1, value);
            imageStore(loaded, 0, imageLoad(picture, ivec2(0)));
            imageStore(loaded, 1, imageLoad(list, 0));
        }}",
        match prefix {
            "" => "f",
            "u" => "ui",
            other => other,
        }
    );
    let twice = [kept.as_array().unwrap().clone(), kept.as_array().unwrap().clone()].concat();
    let job = json!({"uniforms": {"value": value}, "textures": {"list": {"size": [2], "texels": value}, "loaded": {"size": [2]}}});
    let textures = json!({"picture": {"texels": kept}, "list": {"texels": twice}, "loaded": {"texels": twice}});
    expect(source("a.comp", &text), job, json!({"textures": textures}));
}

#[test]
fn normalized_channels_are_clamped_and_rounded() {
    store("rgba8", "", json!([0.3, -1.0, 7.0, 0.001]), json!([77.0 / 255.0, 0.0, 1.0, 0.0]));
    store("rg8_snorm", "", json!([-0.3, -2.0, 0.5, 0.5]), json!([-38.0 / 127.0, -1.0, 0.0, 1.0]));
    store("rgb10_a2", "", json!([0.25, 0.0, 1.0, 0.6]), json!([256.0 / 1023.0, 0.0, 1.0, 2.0 / 3.0]));
}

#[test]
fn small_floats_lose_precision() {
    store("rgba16f", "", json!([2049.0, 2051.0, -1.0004, 0.5]), json!([2048.0, 2052.0, -1.0, 0.5]));
    store("r11f_g11f_b10f", "", json!([1e9, -3.0, 67.5, 9.0]), json!([65024.0, 0.0, 68.0, 1.0]));
    store("r32f", "", json!([0.3, 2.0, 3.0, 4.0]), json!([0.3, 0.0, 0.0, 1.0]));
}

#[test]
fn integers_are_clamped() {
    store("rgba8i", "i", json!([-200, 200, -5, 5]), json!([-128, 127, -5, 5]));
    store("r16ui", "u", json!([70000, 1, 2, 3]), json!([65535, 0, 0, 1]));
}
