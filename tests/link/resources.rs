//! Uniforms and blocks.

use shaderlens::{Block, BlockKind, Stage};

use crate::{assert_refused, layout};

fn offsets(block: &Block) -> Vec<(&str, u32)> {
    block.members.iter().map(|member| (member.name.as_str(), member.offset)).collect()
}

#[test]
fn each_packing_places_members_its_own_way() {
    let names = ["a", "b", "c", "s[0].p", "s[0].q", "s[1].p", "s[1].q", "m"];
    for (packing, expected, array_stride, matrix_stride) in [
        ("std140", [0, 16, 32, 64, 72, 80, 88, 96], 16, 16),
        ("std430", [0, 16, 28, 40, 48, 56, 64, 72], 4, 8),
        ("scalar", [0, 4, 16, 24, 32, 36, 44, 48], 4, 8),
    ] {
        let text = format!(
            "#extension GL_EXT_scalar_block_layout : require
            struct S {{ vec2 p; float q; }};
            layout({packing}, binding = 0) buffer B {{ float a; vec3 b; float c[2]; S s[2]; layout(row_major) mat2x3 m; }};
            void main() {{}}"
        );
        let block = &layout("450", &[("vert", &text)]).blocks[0];
        assert_eq!(offsets(block), names.into_iter().zip(expected).collect::<Vec<_>>(), "{packing}");
        assert_eq!(block.members[2].array_stride, Some(array_stride));
        assert_eq!((block.members[7].matrix_stride, block.members[7].row_major), (Some(matrix_stride), true));
    }
}

#[test]
fn a_long_array_of_structs_is_shown_by_its_first_element() {
    let text = "struct S { vec3 p; }; layout(std430) buffer B { S many[1000]; S rest[]; }; void main() {}";
    let block = &layout("450", &[("vert", text)]).blocks[0];
    assert_eq!(offsets(block), [("many[0].p", 0), ("rest[0].p", 16000)]);
    let repeats = block.members.iter().map(|member| (member.repeats[0].length, member.repeats[0].stride));
    assert_eq!(Vec::from_iter(repeats), [(1000, 16), (0, 16)]);
}

#[test]
fn stages_share_one_default_block_and_one_set() {
    let vertex = "uniform float a; uniform vec3 both; layout(binding = 2) uniform U { int n; }; void main() {}";
    let fragment = "struct Layer { sampler2D image; float weight; sampler2D mask; };
        uniform Layer layer; uniform vec3 both; layout(binding = 2) uniform samplerCube sky; void main() {}";
    let layout = layout("450", &[("vert", vertex), ("frag", fragment)]);
    let [default, named] = &layout.blocks[..] else { panic!("{layout}") };
    assert_eq!((default.kind, &default.stages[..]), (BlockKind::Default, &[Stage::Vertex, Stage::Fragment][..]));
    assert_eq!(offsets(default), [("a", 0), ("both", 16), ("layer.weight", 32)]);
    assert_eq!(named.slot.map(|slot| (slot.binding, slot.descriptor)), Some((Some(2), 0)));
    let opaque = layout.opaque.iter().map(|each| (each.name.as_str(), each.slot.binding, each.slot.descriptor));
    assert_eq!(Vec::from_iter(opaque), [("layer.image", None, 1), ("layer.mask", None, 2), ("sky", Some(2), 3)]);
}

#[test]
fn vulkan_bindings_stand() {
    let vertex = "layout(set = 1, binding = 4) uniform U { int n; }; void main() {}";
    let fragment = "layout(set = 1, binding = 5) uniform U { float other; };
        layout(push_constant) uniform P { vec3 p; float q; }; void main() {}";
    let layout = layout("450", &[("vert", vertex), ("frag", fragment)]);
    let slots = layout.blocks.iter().map(|block| block.slot.map(|slot| (slot.set, slot.descriptor)));
    assert_eq!(Vec::from_iter(slots), [Some((1, 4)), Some((1, 5)), None]);
}

#[test]
fn counters_in_one_buffer_share_a_descriptor() {
    let text = "layout(binding = 1) uniform atomic_uint a; layout(binding = 0) uniform atomic_uint b;
        layout(binding = 1) uniform atomic_uint c; void main() {}";
    let layout = layout("450", &[("frag", text)]);
    let places = layout.opaque.iter().map(|counter| (counter.slot.descriptor, counter.offset));
    assert_eq!(Vec::from_iter(places), [(0, Some(0)), (1, Some(0)), (0, Some(4))]);
}

#[test]
fn declarations_that_disagree() {
    for (version, vertex, fragment, message) in [
        ("450", "uniform float u;", "uniform int u;", "`float` is not `int`"),
        ("450", "uniform float u = 1.0;", "uniform float u = 2.0;", "the initialiser differs"),
        // A loose uniform makes it OpenGL's. To Vulkan these would be two samplers.
        (
            "450",
            "layout(binding = 0) uniform sampler2D u;",
            "layout(binding = 1) uniform sampler2D u; uniform int n;",
            "the binding",
        ),
        ("450", "uniform B { int a; int b; };", "uniform B { int b; int a; };", "the member `a` stands where `b` does"),
        ("450", "uniform B { mat2 m; };", "layout(row_major) uniform B { mat2 m; };", "the layout of a matrix"),
        ("450", "uniform B { int a; };", "uniform int a;", "not in the same block"),
        (
            "450",
            "layout(location = 0) uniform int a[2];",
            "layout(location = 1) uniform int b;",
            "overlap at location 1",
        ),
        ("300 es", "uniform float u;", "uniform mediump float u;", "the precision differs"),
    ] {
        let [vertex, fragment] = [vertex, fragment].map(|declaration| format!("{declaration} void main() {{}}"));
        assert_refused(version, &[("vert", &vertex), ("frag", &fragment)], message);
    }
}

#[test]
fn limits_count_only_what_is_used() {
    let with = |body: &str| format!("uniform sampler2D many[33]; out vec4 c; void main() {{ {body} }}");
    assert_eq!(layout("450", &[("frag", &with(""))]).opaque.len(), 1);
    assert_refused("450", &[("frag", &with("c = texture(many[0], vec2(0));"))], "33 samplers; the limit is 32");
}
