//! What the language allows and forbids. glslang, where it is installed, must give the same verdicts.

use crate::{assert_refused, common, compile, request};

/// A stage, a version, the source after it, and part of the first error. Without `main`, an empty one is added.
type Row = (&'static str, &'static str, &'static str, &'static str);

const VALID: &str = "";

#[rustfmt::skip]
const ROWS: &[Row] = &[
    // Types and conversions.
    ("vert", "110", "void main() { float x = 1; }", "is `float`, but this is `int`"),
    ("vert", "120", "void main() { float x = 1; }", VALID),
    ("vert", "330", "uint u = 1;", "is `uint`, but this is `int`"),
    ("vert", "400", "uint u = 1; double d = 1u; dmat2 m = mat2(1);", VALID),
    ("vert", "450", "float f = 1.0lf;", "is `float`, but this is `double`"),
    ("vert", "450", "void main() { int i = 1; i += 1.0; }", "but the target is `int`"),
    ("vert", "450", "mat2x3 m; vec3 v = m * vec2(1); vec2 w = vec3(1) * m;", VALID),
    ("vert", "450", "mat2x3 m; vec3 v = m * vec3(1);", "cannot be applied"),
    ("vert", "450", "vec3 v = vec3(1, 2);", "needs 3 components"),
    ("vert", "450", "vec2 v = vec2(1, 2, 3);", "has all its components"),
    ("vert", "450", "float a[][2] = { { 1, 2 }, { 3, 4, }, }; float b[a.length()]; float c[2] = b;", VALID),
    ("vert", "450", "float a[2]; float x = a[2];", "outside `float[2]`"),
    ("vert", "450", "uniform int n; float a[n];", "constant expression"),
    ("vert", "450", "const vec2 v = vec2(3, 4); float a[int(length(v))]; float b[5] = a;", VALID),
    ("vert", "450", "void main() { vec2 v; v.xx = vec2(1); }", "named twice"),
    // Scopes and functions.
    ("vert", "450", "void main() { int x = 1; { float x = x; } }", VALID),
    ("vert", "450", "void main() { for (int i = 0; i < 2; i++) { int i; } }", "already declared"),
    ("vert", "450", "void f(int x) { int x; }", "already declared"),
    ("vert", "450", "struct S { int x; }; void main() { S S = S(1); S.x++; }", VALID),
    ("vert", "450", "void f(float x); void g() { f(1); } void f(float x) { g(); } void main() { g(); }",
        "no recursion"),
    ("vert", "450", "void f(); void main() { f(); }", "has no body"),
    ("vert", "450", "void f(float a, int b) {} void f(int a, float b) {} void main() { f(1, 1); }", "more than one"),
    ("vert", "450", "int f(float x) { return 1; } bool f(double x) { return true; } int i = f(1);", VALID),
    ("vert", "450", "void f(out int x) {} void main() { f(1); }", "cannot be assigned to"),
    ("vert", "300 es", "float sin(int x) { return 0.0; }", "is built in"),
    ("vert", "450", "void main() { switch (1) { case 1: case 2 - 1: break; } }", "already has this label"),
    ("vert", "450", "void main() { switch (1) { case 1: continue; } }", "inside a loop"),
    ("vert", "450", "void main() { discard; }", "not available in a vertex shader"),
    // Interfaces.
    ("frag", "300 es", "out vec4 color;", "no default precision"),
    ("frag", "450", "in int i;", "must be `flat`"),
    ("vert", "450", "in bool b;", "cannot have the type `bool`"),
    ("vert", "450", "uniform float u; void main() { u = 1.0; }", "is a uniform"),
    ("vert", "450", "layout(location = 0, component = 2) out vec3 v;", "does not fit"),
    ("vert", "450", "layout(xfb_offset = 4) out double d;", "multiple of 8"),
    ("vert", "450", "layout(std140) uniform B { layout(offset = 4) vec2 v; };", "multiple of its alignment"),
    ("vert", "450", "out gl_PerVertex { vec4 gl_Position; }; void main() { gl_PointSize = 1.0; }", "gl_PointSize"),
    ("geom", "450", "layout(lines) in; layout(points, max_vertices = 1) out; in vec4 v[3];", "there are 2 vertices"),
    ("geom", "450", "in vec4 v[]; layout(lines) in; layout(points, max_vertices = 1) out; float a[v.length()];", VALID),
    ("tesc", "450", "layout(vertices = 3) out; void main() { gl_out[0].gl_Position = vec4(0); }", "gl_InvocationID"),
    ("tesc", "450", "layout(vertices = 3) out; void main() { if (gl_InvocationID > 0) barrier(); }",
        "outside control flow"),
    // Resources.
    ("frag", "330", "uniform sampler2D s[2]; uniform int i; void main() { texture(s[i], vec2(0)); }",
        "array of samplers"),
    ("frag", "450", "uniform sampler2D s; void main() { textureOffset(s, vec2(0), ivec2(8)); }", "from -8 to 7"),
    ("frag", "450", "layout(r32i) uniform image2D i;", "does not go with"),
    ("frag", "450", "layout(r32f) readonly uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(0)); }",
        "readonly"),
    ("comp", "450", "layout(local_size_x = 4) in; int i; void main() { atomicAdd(i, 1); }", "`buffer` or `shared`"),
    ("comp", "450", "layout(local_size_x = 4) in; shared int s[gl_WorkGroupSize.x]; void main() { s[3] = 1; }", VALID),
    // Vulkan GLSL.
    ("comp", "450", "#extension GL_KHR_memory_scope_semantics : require
        layout(set = 0, binding = 0, r32ui) uniform uimage2D i;
        void main() { imageAtomicAdd(i, ivec2(0), imageAtomicLoad(i, ivec2(1), 1, 0, 0), 1, 0, 0); }", VALID),
    ("frag", "450", "layout(set = 0, binding = 0) uniform texture2D t; layout(set = 0, binding = 1) uniform sampler s;
        layout(location = 0) out vec4 c; void main() { c = texture(sampler2D(t, s), vec2(0)); }", VALID),
    ("comp", "450", "layout(set = 0, binding = 0) restrict readonly uniform U { readonly int n; };
        void main() { switch (n) { case 1: break; default: } }", VALID),
    ("comp", "450", "layout(constant_id = 0) const int N = 1; shared int s[N]; void main() { s[N - 1] = 0; }", VALID),
    ("comp", "450", "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Node; layout(buffer_reference, std430) buffer Node { Node next; int value; };
        layout(push_constant) uniform P { Node head; }; void main() { head.next.value = 1; }", VALID),
];

fn source(&(_, version, text, _): &Row) -> String {
    format!("#version {version}\n{text}\n{}", if text.contains("main()") { "" } else { "void main() {}" })
}

#[test]
fn each_rule_holds() {
    for row @ &(stage, _, text, error) in ROWS {
        let compiled = compile(&format!("a.{stage}"), &source(row));
        assert_eq!(compiled.ok, error == VALID, "{text}: {:#?}", compiled.diagnostics);
        if error != VALID {
            assert_refused(&compiled, error);
        }
    }
}

#[test]
fn glslang_agrees() {
    let folder = tempfile::tempdir().unwrap();
    for row @ &(stage, _, text, error) in ROWS {
        let Some(mut glslang) = common::tool("glslangValidator") else { return };
        let path = folder.path().join(format!("a.{stage}"));
        std::fs::write(&path, source(row)).unwrap();
        let is_vulkan = ["set =", "constant_id", "push_constant"].iter().any(|word| text.contains(word));
        let output = glslang.current_dir(&folder).arg(if is_vulkan { "-V" } else { "-l" }).arg(path).output().unwrap();
        assert_eq!(output.status.success(), error == VALID, "{text}: {}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn units_of_a_stage_must_agree() {
    let link = |one: &str, other: &str| {
        let one = format!("#version 450\n{one} void main() {{}}");
        let other = format!("#version 450\n{other}");
        shaderlens::compile(&request(&[("a.vert", &one), ("b.vert", &other)]))
    };
    assert!(
        link("struct S { int i; }; uniform S s; float g = 2.0;", "struct S { int i; }; uniform S s; float g = 2.0;").ok
    );
    assert_refused(&link("uniform int u;", "uniform float u;"), "the type of `u`");
    assert_refused(&link("float g = 1.0;", "float g = 2.0;"), "the initialiser of `g`");
    assert_refused(&link("uniform float a[2];", "uniform float a[]; float f() { return a[2]; }"), "the size of `a`");
    assert_refused(&link("", "void main() {}"), "has a body in two units");
}

#[test]
fn in_opengl_an_instance_can_have_the_name_of_its_block() {
    let text = "#version 330\nuniform Camera { vec4 eye; } Camera; void main() { gl_Position = Camera.eye; }";
    assert!(compile("a.vert", text).ok);
}
