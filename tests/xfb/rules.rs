//! The reasons given for offsets and gaps, and what the diagnostics say.

use shaderlens::{Compiled, GapRule, OffsetRule, Preset, Request, Severity, Source, compile};

fn vertex(declarations: &str, varyings: &[&str]) -> Compiled {
    let text = format!("#version 450\n{declarations}\nvoid main() {{ gl_Position = vec4(0); }}");
    crate::link(vec![Source::new("a.vert", text)], varyings, false)
}

#[track_caller]
fn assert_rules(linked: Compiled, offsets: &[(&str, u32, OffsetRule)], gaps: &[(u32, u32, GapRule)]) {
    assert!(linked.diagnostics.is_empty(), "{:?}", linked.diagnostics);
    let xfb = linked.xfb.unwrap();
    assert_eq!(
        xfb.varyings.iter().map(|each| (each.name.as_str(), each.offset, each.rule)).collect::<Vec<_>>(),
        offsets
    );
    assert_eq!(xfb.gaps.iter().map(|gap| (gap.offset, gap.size, gap.rule)).collect::<Vec<_>>(), gaps);
}

#[track_caller]
fn assert_says(linked: &Compiled, severity: Severity, parts: &[&str]) {
    let [diagnostic] = &linked.diagnostics[..] else { panic!("{:?}", linked.diagnostics) };
    assert_eq!(diagnostic.severity, severity);
    assert!(parts.iter().all(|part| diagnostic.to_string().contains(part)), "{diagnostic}");
}

#[test]
fn a_struct_with_a_double() {
    assert_rules(
        vertex("struct S { float a; double b; int c; }; layout(xfb_offset = 8, xfb_stride = 40) out S s;", &[]),
        &[("s.a", 8, OffsetRule::Explicit), ("s.b", 16, OffsetRule::Aligned), ("s.c", 24, OffsetRule::Follows)],
        &[
            (0, 8, GapRule::Unassigned),
            (12, 4, GapRule::Alignment),
            (28, 4, GapRule::AggregatePadding),
            (32, 8, GapRule::ExplicitStride),
        ],
    );
}

#[test]
fn members_follow_one_that_has_its_own_offset() {
    assert_rules(
        vertex("layout(xfb_offset = 0) out B { double a; layout(xfb_offset = 12) float b; float c; } v;", &[]),
        &[("B.a", 0, OffsetRule::BlockOffset), ("B.b", 12, OffsetRule::Explicit), ("B.c", 16, OffsetRule::Follows)],
        &[(8, 4, GapRule::Unassigned), (20, 4, GapRule::StrideAlignment)],
    );
}

#[test]
fn a_member_can_fill_the_gap_that_aligned_another() {
    assert_rules(
        vertex("layout(xfb_offset = 0) out B { float a; double b; layout(xfb_offset = 4) float c; };", &[]),
        &[("a", 0, OffsetRule::BlockOffset), ("c", 4, OffsetRule::Explicit), ("b", 8, OffsetRule::Aligned)],
        &[],
    );
}

#[test]
fn a_list_names_elements_members_and_built_ins() {
    let declarations = "out float w[3]; struct S { vec2 uv; }; out S s[2]; out B { int n; } b;";
    assert_rules(
        vertex(declarations, &["w[2]", "gl_SkipComponents2", "s[1].uv", "B.n", "gl_Position", "w[0]"]),
        &[("w[2]", 0), ("s[1].uv", 12), ("B.n", 20), ("gl_Position", 24), ("w[0]", 40)]
            .map(|(name, offset)| (name, offset, OffsetRule::ListOrder)),
        &[(4, 8, GapRule::Skipped)],
    );
}

/// Chromium refuses to link each of the faulty lists, and links the last.
#[test]
fn webgl2_takes_fewer_kinds_of_entry() {
    let link = |list: &[&str], separate: bool| {
        let text = "#version 300 es
            out float a; out float w[3]; out mat4 m; struct S { vec2 uv; }; out S s;
            void main() { gl_Position = vec4(0); }";
        let mut request = Request::new([Source::new("a.vert", text)]);
        request.preset = Preset::Webgl2;
        request.xfb_varyings = list.iter().map(|&name| name.into()).collect();
        request.xfb_separate = separate;
        compile(&request)
    };
    for (list, separate, message) in [
        (&["a", "gl_SkipComponents1"][..], false, "WebGL 2 has no `gl_SkipComponents1`"),
        (&["a", "gl_NextBuffer", "m"], false, "WebGL 2 has no `gl_NextBuffer`"),
        (&["w"], false, "cannot capture the array `w`"),
        (&["w[1]"], false, "cannot capture the array `w`"),
        (&["m"], true, "`m` has 16 components"),
    ] {
        assert_says(&link(list, separate), Severity::Error, &[message]);
    }
    assert_eq!(link(&["a", "m", "s.uv"], false).xfb.unwrap().buffers[0].stride, 76);
}

#[test]
fn faults_in_a_list() {
    let declarations = "out float w[3]; struct S { vec2 uv; int n; }; out S s; out mat4 big[5];";
    let next = "gl_NextBuffer";
    for (list, message) in [
        (&["w", "w[1]"][..], "`w[1]` more than once"),
        (&["w[3]"], "`w` is a `float[3]`"),
        (&["s"], "it can name s.uv, s.n"),
        (&["x"], "not an output of the vertex shader"),
        (&["big"], "ends at byte 320"),
        (&[next, next, next, next, "w"], "would go to buffer 4"),
    ] {
        assert_says(&vertex(declarations, list), Severity::Error, &[message]);
    }
}

#[test]
fn an_overlap_names_both_variables() {
    let linked = vertex("layout(xfb_offset = 0) out vec3 first;\nlayout(xfb_offset = 8) out vec2 second;", &[]);
    assert_says(
        &linked,
        Severity::Error,
        &["a.vert:3:", "`second` (bytes 8 to 15)", "`first` (bytes 0 to 11)", "a.vert:2:"],
    );
}

#[test]
fn a_nested_struct_with_a_double_is_flattened_with_a_warning() {
    let linked =
        vertex("struct I { float b; double c; }; struct O { float a; I i; }; layout(xfb_offset = 0) out O o;", &[]);
    assert_says(&linked, Severity::Warning, &["takes 16 bytes", "takes 24"]);
    assert_eq!(linked.xfb.unwrap().buffers[0].stride, 16);
}

#[test]
fn a_list_that_is_ignored_or_misaligned_gets_a_warning() {
    assert_says(&vertex("layout(xfb_offset = 0) out float a;", &["a"]), Severity::Warning, &["ignored"]);
    assert_says(&vertex("out float a; out double d;", &["a", "d"]), Severity::Warning, &["`d` is misaligned"]);
}

#[test]
fn an_overlap_in_a_block_points_at_both_members() {
    let linked = vertex("layout(xfb_offset = 0) out B {\nvec3 tint;\nlayout(xfb_offset = 8) float heat;\n};", &[]);
    assert_says(&linked, Severity::Error, &["a.vert:4:30: error: `heat`", "a.vert:3:6: note: `tint`"]);
}
