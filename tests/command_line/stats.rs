//! `stats`, and its guard against regressions.

use serde_json::Value;

use crate::{CHEAP, DEAR, KERNELS, folder, run};

const MARCH: &str = include_str!("march.frag");

fn figures(name: &str, text: &str, flags: &str) -> Value {
    let printed = run(&folder(&[(name, text)]), &format!("stats --json {name}{flags}"), "");
    assert_eq!(printed.status, 0, "{}", printed.out);
    printed.out.parse().unwrap()
}

#[test]
fn stats_has_a_line_for_each_entry_point() {
    let printed = run(&folder(&[("a.wgsl", KERNELS)]), "stats --json a.wgsl", "").out;
    let lines = printed.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert_eq!(lines.map(|line| line["entry_point"].clone()).collect::<Vec<_>>(), ["one", "two"]);
}

#[test]
fn a_baseline_tells_helped_from_hurt() {
    let old = run(
        &folder(&[("a.frag", CHEAP), ("b.frag", DEAR), ("c.frag", CHEAP)]),
        "stats --json a.frag b.frag c.frag",
        "",
    )
    .out;
    let here = folder(&[("a.frag", DEAR), ("b.frag", CHEAP), ("c.frag", CHEAP), ("d.frag", CHEAP), ("old.json", &old)]);
    let all = run(&here, "stats --baseline old.json a.frag b.frag c.frag d.frag", "");
    assert_eq!(all.status, 0);
    for expected in ["hurt   a.frag: cost", "helped b.frag: cost", "new    d.frag", "3 compared"] {
        assert!(all.out.contains(expected) && !all.out.contains("c.frag"), "{}", all.out);
    }
    let status = |files: &str| run(&here, &format!("stats --baseline old.json --fail-if-hurt {files}"), "").status;
    assert_eq!(["a.frag b.frag", "b.frag c.frag", "d.frag"].map(status), [1, 0, 2]);

    let both = run(&here, "stats --json --baseline - b.frag", &old);
    assert!(both.out.starts_with("{\"format\":1,") && both.out.lines().count() == 1 && both.errors.contains("helped"));
    assert_eq!(run(&here, "stats --baseline - b.frag", &old.replace("\"format\":1", "\"format\":2")).status, 2);
    assert_eq!(run(&here, "stats --baseline a.frag b.frag", "").status, 2);
}

#[test]
fn a_line_has_the_figures_that_every_target_gives() {
    let line = figures("a.frag", DEAR, " --wave 64 --time");
    assert_eq!(line["target"], "gfx1100");
    assert_eq!(line["wave"], 64);
    assert_eq!(line["registers"], line["vgprs"]);
    assert_eq!(line["spills"], 0);
    assert_eq!(line["cost"], line["estimated_cycles"], "there is no loop");
    assert!(line["milliseconds"].is_f64());
    assert!(figures("a.frag", DEAR, "").get("milliseconds").is_none());
}

#[test]
fn fewer_iterations_help_and_more_hurt() {
    let old = run(&folder(&[("march.frag", MARCH)]), "stats --json march.frag", "").out;
    let judge = |steps: &str, flags: &str| {
        let here = folder(&[("march.frag", &MARCH.replace("STEPS 80", steps))]);
        run(&here, &format!("stats --baseline - --fail-if-hurt march.frag{flags}"), &old)
    };
    let fewer = judge("STEPS 8", "");
    assert!(fewer.status == 0 && fewer.out.starts_with("helped march.frag: cost"), "{}", fewer.out);
    for steps in ["STEPS 81", "STEPS 800", "STEPS 8000"] {
        let more = judge(steps, "");
        assert!(more.status == 1 && more.out.starts_with("hurt   march.frag: cost"), "{}", more.out);
    }
    let unrolled = judge("STEPS 8", " --metric code_size");
    assert!(unrolled.status == 1 && unrolled.out.starts_with("hurt   march.frag: code_size"), "{}", unrolled.out);
}

#[test]
fn cost_follows_the_trips_of_every_form_of_loop() {
    let glsl = [
        "for (int i = 0; i < N; i++) WORK",
        "for (int i = N; i > 0; i -= 2) WORK",
        "for (uint i = uint(N); i != 0u; i--) WORK",
        "for (float t = 0.0; t < float(N) / 100.0; t += 0.01) WORK",
        "for (float t = v; t < v + float(N); t++) WORK",
        "for (float t = v; t < float(N); t += 0.5) WORK",
        "for (float t = 0.0; t < v * float(N); t++) WORK",
        "for (int i = 0; i * i < N * N; i++) WORK",
        "for (int i = 0; i < N && x < 9.0; i++) WORK",
        "for (int i = 0; x < 9.0 && i < N; i++) WORK",
        "for (int i = 0; i < N && texture(picture, vec2(x)).x < 0.5; i++) WORK",
        "for (int i = 0; i < N; i++) { WORK if (x > 9.0 || i == n) break; }",
        "for (int i = 0; i < N; i++) { if (x > 9.0) continue; WORK x += texture(picture, vec2(x)).x; }",
        "for (int i = 0; i < N; i++) { WORK if (x > 9.0) { color = 0.0; return; } }",
        "for (int i = 0; i < min(n, N); i++) WORK",
        "for (int i = n; i < n + N; i++) WORK",
        "for (int i = int(v); i < N; i += 4) WORK",
        "for (int i = 0; i < n * N; i++) WORK",
        "for (int i = 0; i < 100; i++) for (int j = 0; j < N; j++) WORK",
        "for (int i = 0; i < N; i++) for (int j = 0; j < n; j++) WORK",
        "int i = 0; do WORK while (++i < N);",
        "int i = 0; while (true) { if (i++ >= N) break; WORK }",
    ];
    let wgsl = [
        "for (var i = 0; i < N; i++) WORK",
        "for (var i = 0; i < N && x < 9.0; i++) { if x < 0.0 { continue; } WORK }",
        "var i = 0; loop { WORK continuing { i++; break if i >= N; } }",
    ];
    let glsl = glsl.map(|code| {
        let head = "#version 450\nin float v; out float color; uniform int n; uniform sampler2D picture;";
        ("a.frag", format!("{head} void main() {{ float x = v; {code} color = x; }}"))
    });
    let wgsl = wgsl.map(|code| {
        ("a.wgsl", format!("@fragment fn f(@location(0) v: f32) -> @location(0) f32 {{ var x = v; {code} return x; }}"))
    });
    for (name, text) in glsl.into_iter().chain(wgsl) {
        let cost = |trips: &str| {
            let text = text.replace("WORK", "{ x = sin(x) * v + 1.0; }").replace('N', trips);
            figures(name, &text, "")["cost"].as_f64().unwrap()
        };
        let growth = cost("4000") / cost("400");
        assert!((8.0..=10.1).contains(&growth), "ten times the trips cost {growth} times as much in {text}");
    }
}

#[test]
fn each_permutation_is_compared_with_its_own_line() {
    let text = "#version 450\nlayout(constant_id = 0) const int SCALE = 1;\nlayout(location = 0) out float x;
        void main() { x = gl_FragCoord.x; for (int i = 0; i < STEPS * SCALE; i++) x = sin(x); }";
    let here = folder(&[("a.frag", text)]);
    let permutations =
        ["-DSTEPS=50", "-DSTEPS=500", "-DSTEPS=50 --spec 0=3", "-DSTEPS=50 --wave 64", "-DSTEPS=50 --preset lower-all"];
    let old = String::from_iter(permutations.map(|flags| run(&here, &format!("stats --json a.frag {flags}"), "").out));
    for flags in permutations {
        let again = run(&here, &format!("stats --baseline - --fail-if-hurt a.frag {flags}"), &old);
        assert!(again.status == 0 && again.out.starts_with("1 compared"), "{flags}: {}", again.out);
    }
    let other = run(&here, "stats --baseline - --fail-if-hurt a.frag -DSTEPS=7", &old);
    assert!(other.status == 2 && other.out.starts_with("new    a.frag"), "{}", other.out);
}

#[test]
fn a_file_is_matched_however_its_path_is_spelt() {
    let here = folder(&[("a.frag", DEAR)]);
    std::fs::create_dir(here.path().join("inner")).unwrap();
    let old = run(&here, "stats --json ./a.frag", "").out;
    for path in ["a.frag", "inner/../a.frag", here.path().canonicalize().unwrap().join("a.frag").to_str().unwrap()] {
        assert!(run(&here, &format!("stats --baseline - {path}"), &old).out.starts_with("1 compared"), "{path}");
    }
}

#[test]
fn a_baseline_of_the_first_release_still_opens() {
    let old = include_str!("baseline-0.1.0.json");
    let here = folder(&[("a.frag", DEAR), ("march.frag", MARCH)]);
    let hurt = run(&here, "stats --baseline - --fail-if-hurt a.frag", old);
    assert!(hurt.status == 1 && hurt.out.starts_with("hurt   a.frag: instructions"), "{}", hurt.out);
    assert!(hurt.out.contains("without `cost`"));

    // It has two permutations of this file, and nothing to tell them by.
    let unsure = run(&here, "stats --baseline - --fail-if-hurt march.frag", old);
    assert!(unsure.status == 2 && unsure.out.starts_with("unsure march.frag: 2 lines"), "{}", unsure.out);
}

#[test]
fn a_constant_that_the_source_lacks_is_an_error() {
    let here = folder(&[
        (
            "a.comp",
            "#version 450\nlayout(local_size_x_id = 2) in;\nlayout(constant_id = 1) const int N = 1; void main() {}",
        ),
        ("a.wgsl", "@id(1) override size = 1; @compute @workgroup_size(size) fn main() {}"),
    ]);
    for command in ["check", "compile", "stats"] {
        for known in ["a.comp --spec 1=4 --spec 2=8", "a.comp --spec N=4", "a.wgsl --spec 1=4", "a.wgsl --spec size=4"]
        {
            assert_eq!(run(&here, &format!("{command} {known}"), "").status, 0, "{command} {known}");
        }
        for (unknown, message) in [
            ("a.comp --spec 7=4", "no specialisation constant 7\nnote: the source declares 1 (`N`), 2"),
            ("a.wgsl --spec 7=4", "no override `7`"),
            ("a.wgsl --spec sise=4", "no override `sise`\nnote: the source declares `size`"),
        ] {
            let refused = run(&here, &format!("{command} {unknown}"), "");
            assert!(refused.status == 1 && (refused.out + &refused.errors).contains(message), "{command} {unknown}");
        }
    }
}
