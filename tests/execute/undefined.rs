//! Verify must not blame the compiler for what the shader leaves undefined.

use crate::harness::source;

#[track_caller]
fn assert_blameless(text: &str) {
    let verified = shaderlens::verify(&serde_json::from_value(source("a.comp", text)).unwrap(), None);
    assert!(verified.ok, "{:#?}", verified.diagnostics);
}

#[test]
fn a_read_far_outside_a_local_array() {
    assert_blameless(
        "layout(local_size_x = 4) in; buffer Data { uint words[100]; uint result; };
        void main() { uint copy[100] = words; result = copy[gl_NumWorkGroups.x * 100000u]; }",
    );
}

#[test]
fn a_varying_index_into_blocks_that_is_not_marked() {
    assert_blameless(
        "layout(local_size_x = 4) in; buffer Data { uint word; } all[4];
        void main() { all[gl_LocalInvocationIndex].word = gl_LocalInvocationIndex + 7u; }",
    );
}
