//! What passes between stages.

use shaderlens::Port;

use crate::{assert_refused, layout, linked, program};

const EMPTY: &str = "void main() {}";

fn locations(ports: &[Port]) -> Vec<String> {
    ports.iter().map(|port| format!("{} {} {}", port.stage, port.name, port.location)).collect()
}

#[test]
fn both_sides_get_one_location_around_the_explicit_ones() {
    let vertex = "out mat2 m; layout(location = 1) out float fixedly; out float f; out B { vec2 p; vec2 q[2]; } b;
        void main() { m = mat2(1); fixedly = 1.0; f = 1.0; b.p = vec2(1); }";
    let fragment = "in B { vec2 p; vec2 q[2]; } other; in float f; layout(location = 1) in float renamed; in mat2 m;
        out vec2 colour; void main() { colour = m[0] * f * renamed * other.p; }";
    let layout = layout("450", &[("vert", vertex), ("frag", fragment)]);
    assert_eq!(locations(&layout.inputs), ["frag f 0", "frag renamed 1", "frag m 2", "frag B.p 4", "frag B.q 5"]);
    let outputs = ["vert f 0", "vert fixedly 1", "vert m 2", "vert B.p 4", "vert B.q 5", "frag colour 0"];
    assert_eq!(locations(&layout.outputs), outputs);
}

#[test]
fn an_output_goes_with_what_feeds_it_unless_it_is_read_or_captured() {
    let vertex = "in float x; out float used, unread, captured;
        void main() { used = x; unread = sin(x); captured = cos(x); }";
    let fragment = "in float used, unread; out float colour; void main() { colour = used; }";
    let mut request = program("450", &[("vert", vertex), ("frag", fragment)]);
    request.xfb_varyings = vec!["captured".into()];
    let compiled = linked(&request);
    let ir = compiled.stages[0].ir.as_ref().unwrap();
    assert!(ir.contains("fcos") && !ir.contains("fsin"), "{ir}");
    assert_eq!(locations(&compiled.layout.unwrap().outputs), ["vert used 0", "vert captured 1", "frag colour 0"]);

    let alone = layout("450", &[("vert", vertex)]);
    assert_eq!(locations(&alone.outputs), ["vert used 0", "vert unread 1", "vert captured 2"]);
}

#[test]
fn a_control_shader_keeps_the_outputs_that_it_reads_itself() {
    let control = "layout(vertices = 2) out; out float mine[], idle[]; patch out float sum;
        void main() { mine[gl_InvocationID] = 1.0; idle[gl_InvocationID] = 1.0; barrier(); sum = mine[0] + mine[1]; }";
    let evaluation = "layout(quads) in; patch in float sum; void main() { gl_Position = vec4(sum); }";
    let layout = layout("450", &[("vert", EMPTY), ("tesc", control), ("tese", evaluation)]);
    assert_eq!(locations(&layout.outputs), ["tesc mine 0", "tesc sum 1"]);
    assert_eq!(locations(&layout.inputs), ["tese sum 1"]);
}

#[test]
fn fixed_function_varyings_are_matched_by_meaning() {
    let vertex = "void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Color; gl_TexCoord[0] = vec4(1); }";
    let layout =
        layout("120", &[("vert", vertex), ("frag", "void main() { gl_FragColor = gl_Color * gl_TexCoord[2]; }")]);
    let location = |ports: &[Port], name| ports.iter().rfind(|port| port.name == name).unwrap().location;
    assert_eq!(location(&layout.outputs, "gl_FrontColor"), location(&layout.inputs, "gl_Color"));
    assert_eq!(location(&layout.outputs, "gl_TexCoord"), location(&layout.inputs, "gl_TexCoord"));
    assert_ne!(location(&layout.inputs, "gl_Color"), location(&layout.inputs, "gl_TexCoord"));
}

#[test]
fn unused_attributes_do_not_count() {
    let layout = layout("450", &[("vert", "in mat4 idle[8]; in vec4 p; void main() { gl_Position = p; }")]);
    assert_eq!(locations(&layout.inputs), ["vert p 0", "vert idle 1"]);
    let all_used = "in mat4 m[8]; in vec4 p; void main() { gl_Position = m[3] * p; }";
    assert_refused("450", &[("vert", all_used)], "33 attribute locations; the limit is 32");
}

#[test]
fn interfaces_that_do_not_match() {
    for (version, output, input, message) in [
        ("450", "out vec3 v;", "in vec2 v;", "`vec3` is not `vec2`"),
        ("450", "out vec2 w;", "in vec2 v;", "no output of that name"),
        ("450", "layout(location = 1) out vec2 v;", "layout(location = 2) in vec2 v;", "no output at location 2"),
        ("450", "out B { vec2 v; float a; };", "in B { vec2 v; int a; };", "in the member `a`"),
        ("330", "flat out vec2 v;", "in vec2 v;", "the interpolation qualifier differs"),
        ("330", "invariant out vec2 v;", "in vec2 v;", "`invariant` differs"),
        ("120", "varying vec2 v;", "varying vec2 v;", "never writes"),
    ] {
        let vertex = format!("{output} void main() {{ gl_Position = vec4(0); }}");
        let fragment = format!("{input} void main() {{ gl_FragDepth = v.x; }}").replace("int a", "flat int a");
        assert_refused(version, &[("vert", &vertex), ("frag", &fragment)], message);
    }
}

#[test]
fn locations_are_shared_only_by_components_of_one_kind() {
    let with = |second: &str| format!("layout(location = 3) out vec2 a; {second} {EMPTY}");
    let shared = layout("450", &[("vert", &with("layout(location = 3, component = 2) out float b;"))]);
    assert_eq!(locations(&shared.outputs), ["vert a 3", "vert b 3"]);
    for (second, message) in [
        ("layout(location = 3, component = 1) out float b;", "`a` and `b` overlap at location 3"),
        ("layout(location = 2) out dvec3 b;", "`a` and `b` overlap at location 3"),
        ("layout(location = 3, component = 2) out int b;", "need the same component type"),
        ("layout(location = 3, component = 2) flat out float b;", "need the same interpolation"),
    ] {
        assert_refused("450", &[("vert", &with(second))], message);
    }
}

#[test]
fn stages_that_make_no_program() {
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out; void main() {}";
    assert_refused("450", &[("geom", geometry), ("frag", EMPTY)], "needs a vertex shader");
    assert_refused(
        "450",
        &[("vert", EMPTY), ("comp", "layout(local_size_x = 1) in; void main() {}")],
        "cannot be linked",
    );
    assert_refused("130", &[("vert", EMPTY), ("frag", EMPTY)], "must write `gl_Position`");
}

#[test]
fn a_location_pairs_blocks_and_structs_whatever_their_names() {
    let vertex = "layout(location = 0) out A { vec4 v; } a; layout(location = 2) out B { vec4 v; } b;
        layout(location = 4) out struct S { vec4 v; } s; void main() { a.v = vec4(1); b.v = vec4(2); s.v = vec4(3); }";
    let fragment = "layout(location = 2) in A { vec4 v; } a; layout(location = 4) in struct T { vec4 v; } t;
        void main() { gl_FragDepth = a.v.x + t.v.x; }";
    let outputs = layout("450", &[("vert", vertex), ("frag", fragment)]).outputs;
    assert_eq!(outputs.iter().map(|port| port.location).collect::<Vec<_>>(), [2, 4]);
}

#[test]
fn the_interpolation_of_colours_must_match_only_where_they_are_used() {
    let vertex = "flat out vec4 gl_FrontColor; void main() { gl_Position = gl_FrontColor = vec4(0); }";
    let fragment = |depth: &str| format!("smooth in vec4 gl_Color; void main() {{ gl_FragDepth = {depth}; }}");
    assert!(layout("130", &[("vert", vertex), ("frag", &fragment("0.0"))]).inputs.is_empty());
    assert_refused("130", &[("vert", vertex), ("frag", &fragment("gl_Color.x"))], "interpolation qualifier differs");
}
