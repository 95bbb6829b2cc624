//! Errors say where, say what to do, and do not hide or breed one another.

use crate::{compile, errors};

/// The notes of the one error in a fragment shader.
#[track_caller]
fn notes(version: &str, body: &str) -> String {
    let compiled = compile("a.frag", &format!("#version {version}\nprecision highp float;\nvoid main() {{ {body} }}"));
    let [error] = errors(&compiled)[..] else { panic!("{:#?}", compiled.diagnostics) };
    error.notes.iter().map(|note| format!("{}\n", note.message)).collect()
}

#[test]
fn what_an_old_version_refuses_names_the_version_that_allows_it() {
    for (text, wanted) in [
        ("void main() { const float root = sqrt(2.0); gl_FragColor = vec4(root); }", "120"),
        ("void main() { float list[int(max(1.0, 2.0)) + 1]; }", "120"),
        ("#version 120\nfloat none() { return 0; } void main() { gl_FragColor = vec4(none()); }", "420"),
    ] {
        let refused = compile("a.frag", text);
        assert!(errors(&refused)[0].notes[0].message.contains(&format!("`#version {wanted}`")), "{text}");
        let allowed = format!("#version {wanted}\n{}", text.trim_start_matches("#version 120"));
        assert!(compile("a.frag", &allowed.replace("gl_FragColor =", "vec4 colour =")).ok, "{allowed}");
    }
}

#[test]
fn notes_say_what_to_write() {
    for (version, body, wanted) in [
        ("450", "vec3 colour; color.x = 1.0;", "did you mean `colour`?"),
        ("450", "normalise(vec3(1));", "did you mean `normalize`?"),
        ("450", "gl_FragCord.x;", "did you mean `gl_FragCoord`?"),
        ("450", "flaot x = 1.0; x++;", "did you mean `float`?"),
        ("450", "struct S { int count; } s; s.cuont++;", "did you mean `count`?"),
        ("450", "lerp(0.0, 1.0, 0.5);", "did you mean `mix`?"),
        ("450", "cross(vec2(1), vec2(1));", "there is `vec3 cross(vec3, vec3)`"),
        ("330", "bitCount(1);", "it needs `#version 400` or `#extension GL_ARB_gpu_shader5 : enable`"),
        ("100", "dFdx(1.0);", "`#extension GL_OES_standard_derivatives : enable`"),
        ("450", "gl_VertexID;", "only vertex shaders have it"),
        ("300 es", "gl_FragColor = vec4(1);", "declare an output"),
        ("300 es", "float x = 2.0 * 3;", "write `1.0` for `1`"),
        ("450", "1.0 % 2.0;", "use `mod(x, y)`"),
        ("450", "float x = 1.0 \u{2212} 2.0;", "replace it with `-`"),
    ] {
        let notes = notes(version, body);
        assert!(notes.contains(wanted), "{body}: {notes}");
    }
}

#[test]
fn each_faulty_line_gets_one_error() {
    let text = "#version 450
        struct Light { vec3 position; flaot power; }; // wrong
        in vec2 uv // wrong
        out vec4 color;
        float shade(vec3 n) { return n.w; } // wrong
        void main() {
            vec3 n = normalise(vec3(uv, 1)); // wrong
            Light light;
            light.power = shade(n);
            if (n > 0) { // wrong
                color = n; // wrong
            } else color = vec4(n, 1);
            for (int i = 0; i < 3; i++ { color.x += i; } // wrong
            color = vec4(missing, missing, n.xy); // wrong
            color.x = missing;
            switch (1) { case 0: color = (1 + ; break; default: break; } // wrong
        }";
    let compiled = compile("a.frag", text);
    let found: Vec<_> = errors(&compiled).iter().map(|error| error.location.as_ref().unwrap().line).collect();
    let marked: Vec<_> =
        (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("wrong")).map(|(at, _)| at).collect();
    assert_eq!(found, marked, "{:#?}", compiled.diagnostics);
}

#[test]
fn an_error_in_a_macro_points_at_its_use() {
    let compiled =
        compile("a.frag", "#version 450\n#define TWICE(x) (x + true)\nfloat a = TWICE(1.0), b = TWICE(nope);");
    let place = errors(&compiled)[0].location.clone().unwrap();
    assert_eq!((place.line, place.column, place.end_column), (3, 11, 21));
    let compiled = compile("a.frag", "#version 450\n#define TWICE(x) (x + x)\nfloat b = TWICE(nope);");
    let place = errors(&compiled)[0].location.clone().unwrap();
    assert_eq!((place.line, place.column, place.end_column), (3, 17, 21));
}

#[test]
fn a_bare_image_keeps_its_line_numbers() {
    let image = |last: &str| {
        let text = format!(
            "#if HW_PERFORMANCE\n#endif\nvoid mainImage(out vec4 c, vec2 p) {{\nc = vec4(p, iTime, {last});\n}}"
        );
        compile("a.frag", &text)
    };
    assert!(image("iMouse.x").ok);
    assert_eq!(errors(&image("iMoose.x"))[0].location.as_ref().unwrap().line, 4);
}

#[test]
fn every_instruction_has_a_place() {
    let text = "#version 450\nin vec2 p; out vec4 c;\nfloat f(float x) { if (x < 0) return 0; return sqrt(x); }
        void main() { for (int i = 0; i < p.x; i++) { if (p.y > i) discard; c += f(p.y); } }";
    let stage = compile("a.frag", text).stages.remove(0);
    let lines = stage.ir.as_ref().unwrap().lines().zip(&stage.ir_lines);
    let placed: Vec<_> =
        lines.filter(|(line, _)| line.contains(" = ")).map(|(line, place)| (line, place.is_some())).collect();
    assert!(placed.len() > 10 && placed.iter().all(|&(_, is_placed)| is_placed), "{placed:#?}");
}
