//! What compiled code must do for the hardware around it, in states that a job cannot describe.

use amd::Program;
use amd::abi::{Argument, rings};
use amd::isa::{ExportTarget, WaveSize};
use amd_emulator::{BufferDescriptor, LoadedProgram, Memory, Wave, Workgroup, WorkgroupResources};
use ir::{Builtin, Varying};
use middle::pipeline::{PassManager, Passes};
use serde_json::json;
use shaderlens::{Emit, Engine, OptionValue, Request, Source};

const LANES: usize = 32;
const SLOT_WORDS: usize = 4;
const PRIMITIVE_ID: Varying = Varying::Builtin(Builtin::PrimitiveId, 0);

fn request(files: &[(&str, &str)]) -> Request {
    Request::new(files.iter().map(|(name, text)| Source::new(*name, format!("#version 450\n{text}"))))
}

fn compile(files: &[(&str, &str)], stage: usize) -> Program {
    let mut stage = shaderlens::internal::link_stages(&request(files), None).unwrap().remove(stage);
    Passes::new(&mut stage.shader).optimize_and_lower_alu();
    amd::GFX1100
        .compile_program(stage.shader, &stage.destination, WaveSize::Wave32, &mut PassManager::default())
        .unwrap()
}

/// Runs one whole wave, and gives it with its attribute ring: for each lane, a slot for each parameter.
fn launch(program: &Program, argument: impl Fn(Argument, u32) -> u32) -> (Wave, Vec<Vec<u32>>) {
    let mut memory = Memory::default();
    let code = LoadedProgram::load(&program.code, crate::model(program.generation), program.wave, &mut memory);
    let stride = SLOT_WORDS * program.interface.parameters.len().max(1);
    let ring = memory.allocate_dwords(&vec![0; LANES * stride]);
    let mut table = [0; 64];
    let descriptor = BufferDescriptor::structured(ring, 4 * stride as u32, u32::MAX).pack();
    table[rings::ATTRIBUTES as usize / 4..][..4].copy_from_slice(&descriptor);
    let table = memory.allocate_dwords(&table);

    let mut group = Workgroup::new(&code, WorkgroupResources { waves: 1, lds_bytes: 1024, scratch_bytes_per_lane: 0 });
    group.waves[0].set_exec(u32::MAX.into());
    for &(wanted, reg) in &program.interface.arguments {
        let lanes = if reg.is_vgpr() { LANES } else { 1 };
        for lane in 0..lanes {
            let word = if wanted == Argument::Rings { table as u32 } else { argument(wanted, lane as u32) };
            group.waves[0].set(reg, lane, word);
        }
    }
    group.run(&mut memory, 10_000).unwrap();
    let bytes = memory.bytes(ring, 4 * LANES * stride).unwrap();
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    (group.waves.remove(0), words.chunks(stride).map(<[u32]>::to_vec).collect())
}

/// The first word of one slot, for each of some lanes of the ring.
fn parameter(lanes: &[Vec<u32>], slot: usize) -> Vec<u32> {
    lanes.iter().map(|slots| slots[SLOT_WORDS * slot]).collect()
}

#[test]
fn a_shader_that_runs_for_each_sample_is_covered_by_that_sample_alone() {
    let masks = |declarations: &str, statement: &str| {
        let text = format!("{declarations} out int mask; void main() {{ {statement} mask = gl_SampleMaskIn[0]; }}");
        let (wave, _) = launch(&compile(&[("a.frag", &text)], 0), |argument, lane| match argument {
            Argument::Coverage => 0b1111,
            Argument::Ancillary => (lane % 4) << 8,
            _ => 0,
        });
        wave.exports[0].channels[0].as_ref().unwrap()[..4].to_vec()
    };
    assert_eq!(masks("", ""), [0b1111; 4]);
    assert_eq!(masks("centroid in vec2 uv;", ""), [0b1111; 4]);
    for (declarations, statement) in [
        ("", "int id = gl_SampleID;"),
        ("", "vec2 at = gl_SamplePosition;"),
        ("sample in vec2 uv;", "vec2 at = uv;"),
        ("in Block { sample vec2 uv; };", "vec2 at = uv;"),
    ] {
        assert_eq!(masks(declarations, statement), [1, 2, 4, 8], "{declarations} {statement}");
    }
}

const READS_PRIMITIVE_ID: (&str, &str) =
    ("a.frag", "in float shade; out vec2 colour; void main() { colour = vec2(gl_PrimitiveID, shade); }");
const SHADES: &str = "out float shade; void main() { gl_Position = vec4(1); shade = 2.0; }";

#[test]
fn a_vertex_shader_passes_on_the_number_of_each_primitive() {
    let program = compile(&[("a.vert", SHADES), READS_PRIMITIVE_ID], 0);
    assert_eq!(program.interface.parameters, [Varying::Location(0), PRIMITIVE_ID]);
    let vertices = 4;
    let primitives = 6;
    let (wave, ring) = launch(&program, |argument, lane| match argument {
        Argument::WaveInfo => vertices | primitives << 8,
        Argument::PrimitiveId => 100 + lane,
        _ => 0,
    });
    assert_eq!(parameter(&ring[..7], 1), [100, 101, 102, 103, 104, 105, 0]);
    assert_eq!(parameter(&ring[..5], 0), [2.0, 2.0, 2.0, 2.0, 0.0].map(f32::to_bits));
    assert!(wave.exports.iter().all(|export| !export.stores_pending));

    let ignores_it = ("a.frag", "in float shade; out float colour; void main() { colour = shade; }");
    assert_eq!(compile(&[("a.vert", SHADES), ignores_it], 0).interface.parameters, [Varying::Location(0)]);
}

#[test]
fn an_evaluation_shader_passes_on_the_number_of_its_patch() {
    let evaluation = format!("layout(triangles) in; {SHADES}");
    let program = compile(&[("a.vert", "void main() {}"), ("a.tese", &evaluation), READS_PRIMITIVE_ID], 1);
    let slot = program.interface.parameters.iter().position(|&varying| varying == PRIMITIVE_ID).unwrap();
    let (_, ring) = launch(&program, |argument, _| match argument {
        Argument::WaveInfo => 3 | 1 << 8,
        Argument::PrimitiveId => 9,
        _ => 0,
    });
    assert_eq!(parameter(&ring[..4], slot), [9, 9, 9, 0]);
}

#[test]
fn a_wave_that_discards_every_pixel_ends_with_the_kind_of_export_that_is_awaited() {
    let last_export = |statements: &str| {
        let text = format!("out vec4 colour; void main() {{ if (gl_FragCoord.x < 0.5) discard; {statements} }}");
        let (mut wave, _) = launch(&compile(&[("a.frag", &text)], 0), |_, _| 0);
        let export = wave.exports.pop().unwrap();
        assert!(export.done && export.exec == 0, "{statements}");
        export.target
    };
    assert_eq!(last_export("gl_FragDepth = gl_FragCoord.y;"), ExportTarget::MRTZ);
    assert_eq!(last_export("gl_SampleMask[0] = int(gl_FragCoord.y);"), ExportTarget::MRTZ);
    assert_eq!(last_export("gl_FragDepth = gl_FragCoord.y; colour = vec4(1);"), ExportTarget::mrt(0));
    assert_eq!(last_export(""), ExportTarget::mrt(0));
}

#[test]
fn the_level_of_detail_follows_the_derivatives_down_to_zero() {
    let text = "uniform sampler2D map; in vec2 uv; out vec2 lod; void main() { lod = textureQueryLod(map, uv); }";
    for engine in [Engine::Ir, Engine::Gfx1100] {
        for (extent, expected) in [(1.0, [3.0, 3.0]), (1.0 / 32.0, [0.0, -2.0]), (0.0, [0.0, f32::MIN])] {
            let job = json!({
                "size": [2, 2],
                "inputs": { "uv": [0, 0, extent, 0, 0, extent] },
                "textures": { "map": { "size": [16, 16], "levels": 5 } },
            });
            let ran =
                shaderlens::run(&request(&[("a.frag", text)]), engine, &serde_json::from_value(job).unwrap(), None);
            let lod = serde_json::to_value(ran).unwrap()["outputs"][0]["lod"].take();
            assert_eq!(serde_json::from_value::<[f32; 2]>(lod).unwrap(), expected, "{engine:?}");
        }
    }
}

#[test]
fn the_wave_and_the_subgroup_size_must_agree() {
    for lower_subgroups in [false, true] {
        let compile = |wave| {
            let mut request =
                request(&[("a.comp", "layout(local_size_x = 64) in; buffer B { uint n; }; void main() { n = 1u; }")]);
            request.options.insert("lower_subgroups".into(), OptionValue::Switch(lower_subgroups));
            request.options.insert("subgroup_size".into(), OptionValue::Number(64));
            request.wave = wave;
            (request.lanes(), shaderlens::compile(&request))
        };
        assert!(matches!(compile(None), (64, compiled) if compiled.ok));
        assert!(matches!(compile(Some(64)), (64, compiled) if compiled.ok));
        let (_, refused) = compile(Some(32));
        assert!(refused.diagnostics[0].message.contains("`subgroup_size` is 64, but the wave has 32 lanes"));
    }
}

#[test]
fn a_mask_in_vcc_counts_among_the_sgprs() {
    for wave in [32, 64] {
        let text = "out float colour; void main() { colour = gl_FragCoord.x < gl_FragCoord.y ? gl_FragCoord.z : 0.0; }";
        let mut request = request(&[("a.frag", text)]);
        request.wave = Some(wave);
        request.emit = Some(vec![Emit::Asm]);
        let stats = shaderlens::compile(&request).stages.remove(0).stats.unwrap();
        assert_eq!((stats.live_sgprs, stats.sgprs), (wave / 32, wave / 32));
    }
}

#[test]
fn saves_of_exec_that_were_dropped_are_not_live() {
    let steps = "if (depth > 1.0) break; depth += sqrt(abs(depth - gl_FragCoord.y));".repeat(24);
    let text = format!("out float depth; void main() {{ depth = gl_FragCoord.x; do {{ {steps} }} while (false); }}");
    let stats = compile(&[("a.frag", &text)], 0).stats;
    assert!((1..=stats.sgprs).contains(&stats.live_sgprs), "{stats:#}");
}
