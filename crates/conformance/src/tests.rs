//! Plays the scripts of `scripts/`, and checks that the player can tell a failure.

use clap::Parser;
use ir::{Primitive, ShaderInfo, Spacing};

use crate::fault::{Fault, Outcome};
use crate::tessellator::tessellate;
use crate::{Arguments, player};

const COMPATIBILITY: &str = include_str!("scripts/compatibility.shader_test");

fn play(text: &str, flags: &str) -> Outcome {
    let command_line = ["play_scripts"].into_iter().chain(flags.split_whitespace());
    player::play(text, &Arguments::parse_from(command_line).build)
}

#[test]
fn scripts_pass_on_each_engine() {
    let scripts = [
        COMPATIBILITY,
        include_str!("scripts/stages.shader_test"),
        include_str!("scripts/compute.shader_test"),
        include_str!("scripts/capture.shader_test"),
    ];
    let mut builds = vec![String::new(), "--preset lower-all --set lower_fdiv=false".into()];
    for target in
        shaderlens::targets().into_iter().filter(|target| target.stages.contains(&shaderlens::Stage::Fragment))
    {
        builds.extend(target.wave_sizes.iter().map(|wave| format!("--engine {} --wave {wave}", target.name)));
    }
    for flags in &builds {
        for script in scripts {
            assert_eq!(play(script, flags), Ok(()), "with `{flags}`: {}", script.lines().next().unwrap());
        }
    }
}

#[test]
fn one_wrong_or_undefined_pixel_fails_a_probe() {
    let script = |colour| {
        format!(
            "[require]\nGLSL >= 1.20\nSIZE 8 8\n[fragment shader]
            uniform float pair[2] = float[](0.5, 0.5);
            void main() {{ gl_FragColor = gl_FragCoord.xy == vec2(6.5, 7.5) ? {colour} : vec4(0.5); }}
            \n[test]\ndraw rect -1 -1 2 2\nprobe all rgba 0.5 0.5 0.5 0.5"
        )
    };
    assert_eq!(play(&script("vec4(0.505)"), ""), Ok(()));
    for colour in ["vec4(0.5, 0.5, 0.5, 0.515)", "vec4(0.5, 0.5, 0.5, pair[int(gl_FragCoord.y)])"] {
        let outcome = play(&script(colour), "");
        assert!(matches!(&outcome, Err(Fault::Failed(message)) if message.contains("at [6, 7]")), "{outcome:?}");
    }
}

#[test]
fn an_unknown_command_leaves_a_script_unplayed() {
    let script = format!("{COMPATIBILITY}enable GL_BLEND");
    assert_eq!(play(&script, ""), Err(Fault::Unsupported("`enable GL_BLEND`".into())));
}

#[test]
fn the_tessellator_covers_its_domain_once() {
    let mesh = |domain, spacing, outer, inner| {
        let info = ShaderInfo { input_primitive: Some(domain), spacing: Some(spacing), ..ShaderInfo::default() };
        tessellate(&info, outer, inner)
    };
    for spacing in [Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd] {
        for (domain, doubled_domain_area) in [(Primitive::Triangles, 1.0), (Primitive::Quads, 2.0)] {
            for inner in [[1.0, 1.0], [2.0, 5.5], [4.2, 3.0], [64.0, 1.0]] {
                let mesh = mesh(domain, spacing, [1.0, 7.5, 2.0, 4.0], inner);
                let doubled_area = |corners: &Vec<usize>| {
                    let [a, b, c] = [0, 1, 2].map(|corner| mesh.points[corners[corner]].map(f64::from));
                    ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).max(0.0)
                };
                let covered: f64 = mesh.primitives.iter().map(doubled_area).sum();
                assert!((covered - doubled_domain_area).abs() < 1e-5, "{domain:?}, {spacing:?}, {inner:?}: {covered}");
            }
        }
    }
    let points = |domain| mesh(domain, Spacing::Equal, [4.0; 4], [4.0; 2]).points.len();
    assert_eq!(points(Primitive::Triangles), 12 + 6 + 1);
    assert_eq!(points(Primitive::Quads), 25);
    assert_eq!(points(Primitive::Isolines), 20);
}
