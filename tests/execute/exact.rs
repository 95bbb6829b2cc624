//! Results that are the same to the bit on every host. The WebAssembly tests run this too.

use serde_json::{Value, json};

pub fn check(run: impl Fn(Value, &str, Value) -> Value) {
    let text = "#version 450\nlayout(local_size_x = 1) in; layout(std430) buffer B { float x, y, z, w; };
        void main() { y = exp2(x); z = log2(x); w = inversesqrt(x); }";
    let x = f64::from(1.7f32);
    let expected = [x, libm::exp2(x), libm::log2(x), 1.0 / libm::sqrt(x)].map(|exact| (exact as f32).to_bits());
    for engine in ["ir", "gfx1100"] {
        let job = json!({"buffers": {"B": {"words": [expected[0], 0, 0, 0]}}});
        let ran = run(json!({"sources": [{"name": "a.comp", "text": text}]}), engine, job);
        assert_eq!(ran["buffers"]["B"]["words"], json!(expected), "{engine}");
    }
}
