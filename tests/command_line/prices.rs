//! `stats` and `compare` over all targets, permutations and folders, and as Markdown.

use serde_json::Value;

use crate::{CHEAP, DEAR, folder, run};

const LOOP: &str = "#version 450
    layout(constant_id = 3) const int ROUNDS = 1;
    layout(location = 0) out vec2 x;
    void main() {
        x = gl_FragCoord.xy * SCALE;
        for (int i = 0; i < ROUNDS; i++) x = sin(x);
    }";

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn all_targets_give_what_each_gives_alone() {
    let here = folder(&[("a.frag", DEAR), ("b.frag", CHEAP)]);
    let alone =
        |target: shaderlens::TargetInfo| run(&here, &format!("stats --json a.frag --target {}", target.name), "");
    let able = shaderlens::targets().into_iter().filter(|target| target.stages.contains(&shaderlens::Stage::Fragment));
    let each: String = able.map(|target| alone(target).out).collect();
    assert_eq!(run(&here, "stats --json a.frag --target all", "").out, each);
    assert_eq!(run(&here, "stats a.frag --target all --wave 64", "").out.lines().count(), 1 + each.lines().count());
    assert_eq!(run(&here, "compile a.frag --target all", "").status, 2);

    let compared = run(&here, "compare a.frag b.frag --target all --json", "");
    let prices = lines(&compared.out)[0]["prices"].as_array().unwrap().clone();
    assert_eq!(compared.status, 1, "their results differ");
    assert_eq!(Vec::from_iter(prices.iter().map(|price| price["before"].clone())), lines(&each));
    assert!(prices.iter().all(|price| price["verdict"] == "helped"));
    assert_eq!(run(&here, "compare b.frag a.frag --target all", "").out.matches("hurt").count(), prices.len());
}

#[test]
fn identical_variants_are_merged() {
    let here = folder(&[("a.frag", LOOP)]);
    let command = "stats a.frag --vary SCALE=vec2(1,2) --vary UNUSED --vary-spec ROUNDS=,1,50";
    let variants = lines(&run(&here, &format!("{command} --json"), "").out);
    let hashes = std::collections::BTreeSet::from_iter(variants.iter().map(|line| line["code_hash"].to_string()));
    assert_eq!((variants.len(), hashes.len()), (6, 2));
    let by_number = lines(&run(&here, "stats --json a.frag -DSCALE=vec2(1,2) --spec 3=50", "").out);
    assert_eq!(variants[2]["cost"], by_number[0]["cost"]);

    let table = run(&here, &format!("{command} --sort cost"), "").out;
    let rows: Vec<_> = table.lines().skip(1).map(|row| row.matches("ROUNDS=50").count()).collect();
    assert_eq!(rows, [2, 0], "{table}");
    assert_eq!(run(&here, &format!("{command} --sort cycles"), "").out, table);
}

#[test]
fn lists_that_would_mislead_are_refused() {
    let here = folder(&[("a.frag", CHEAP)]);
    let too_many: String = (0..70).map(|number| format!(" --vary A{number}")).collect();
    for flags in [" --vary A=1,2 --vary A=3", " --vary A,B", &too_many] {
        assert_eq!(run(&here, &format!("stats a.frag{flags}"), "").status, 2, "{flags}");
    }
}

#[test]
fn a_module_takes_a_constant_by_its_name() {
    let here = folder(&[("a.frag", LOOP)]);
    let mut glslang = std::process::Command::new("glslangValidator");
    if glslang.current_dir(&here).args(["-V", "-DSCALE=2.0", "a.frag", "-o", "a.spv"]).output().is_err() {
        assert!(std::env::var_os("SHADERLENS_REQUIRE_TOOLS").is_none(), "glslangValidator is missing");
        return eprintln!("skipped: glslangValidator is missing");
    }
    let cost = |flags: &str| lines(&run(&here, &format!("stats --json a.spv{flags}"), "").out)[0]["cost"].as_u64();
    assert!(cost(" --spec ROUNDS=50") == cost(" --spec 3=50") && cost(" --spec ROUNDS=50") > cost(""));
}

#[test]
fn a_folder_stands_for_its_shaders_in_order() {
    let here = folder(&[("b.frag", DEAR), ("b.frag.orig", "?"), ("noise.glsl", "?"), (".hidden.frag", "?")]);
    for name in ["a", "empty"] {
        std::fs::create_dir(here.path().join(name)).unwrap();
    }
    std::fs::write(here.path().join("a/c.frag.glsl"), CHEAP).unwrap();
    let listed = run(&here, "stats --json --jobs 1 ./a/c.frag.glsl ./b.frag", "").out;
    assert_eq!(run(&here, "stats --json --jobs 4 .", "").out, listed);
    assert_eq!(run(&here, "stats empty", "").status, 2);
}

#[test]
fn markdown_has_the_changes_beyond_their_thresholds() {
    let name = "<b>|@a.frag";
    let shader = |rounds: u32| folder(&[(name, &LOOP.replace("ROUNDS = 1", &format!("ROUNDS = {rounds}")))]);
    let old = run(&shader(1000), "stats --json . -DSCALE=2.0", "").out;
    let judge = |threshold: &str| {
        let flags = format!("--baseline - --markdown --fail-if-hurt --threshold {threshold}");
        run(&shader(1040), &format!("stats . -DSCALE=2.0 {flags}"), &old)
    };
    let hurt = judge("9,cost=3");
    assert!(hurt.status == 1 && hurt.out.starts_with("### Shader costs: 1 hurt, 0 helped"), "{}", hurt.out);
    assert!(hurt.out.contains(r"| hurt | ./\<b\>\|@&#8288;a.frag | cost |"), "{}", hurt.out);
    let tolerated = judge("5%");
    assert!(tolerated.status == 0 && tolerated.out.contains("not counted: 1."), "{}", tolerated.out);
    assert_eq!(judge("speed=1").status, 2);
}
