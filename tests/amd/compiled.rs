//! The compiler's own output: its listing, its statistics, and the need for each wait in it.

use amd::isa::{ExportTarget, Flags, Instruction, Opcode, Reg, WaveSize};
use amd_emulator::Launcher;
use middle::pipeline::{PassManager, Passes};
use run::verify::{Finding, Reference, random_job};
use serde_json::json;
use shaderlens::{Emit, Engine, Limiter, Request, Source, StageOutput};

use crate::llvm;

const LIT: &str = "#version 450
    uniform struct { vec3 direction; float power; } light;
    uniform sampler2D albedo;
    in vec2 uv;
    in vec3 normal;
    out vec4 colour;
    void main() {
        colour = texture(albedo, uv) * pow(abs(dot(normal, light.direction)), light.power);
    }";

const CAPTURED: &str = "#version 450
    in vec4 corner;
    layout(xfb_buffer = 2, xfb_offset = 8, xfb_stride = 40) out vec2 seen;
    void main() { gl_Position = corner; seen = corner.zw; }";

fn request(source: Source, wave: u32) -> Request {
    let mut request = Request::new([source]);
    request.includes.push(Source::new("noise.glsl", include_str!("../../www/examples/noise.glsl")));
    request.includes.push(Source::new("common.glsl", include_str!("../../www/examples/common.glsl")));
    request.wave = Some(wave);
    request.emit = Some(vec![Emit::Asm, Emit::Bin]);
    request
}

fn compile(source: Source, wave: u32) -> StageOutput {
    let mut compiled = shaderlens::compile(&request(source, wave));
    assert!(compiled.ok, "{:#?}", compiled.diagnostics);
    compiled.stages.remove(0)
}

/// The shaders of the page, and the example of each option.
fn examples() -> Vec<Source> {
    let mut sources = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/www/examples")).unwrap() {
        let entry = entry.unwrap();
        let source = Source::new(entry.file_name().to_string_lossy(), std::fs::read_to_string(entry.path()).unwrap());
        if source.stage().is_some() || source.is_wgsl() {
            sources.push(source);
        }
    }
    for option in shaderlens::options().iter() {
        let of_bits = option.bits.iter().filter_map(|bit| bit.example.as_ref());
        for text in of_bits.chain([&option.example]) {
            sources.push(Source::new("a.frag", text.as_str()));
        }
    }
    sources
}

#[test]
fn llvm_assembles_each_listing_to_our_bytes_in_both_wave_sizes() {
    let sources = examples();
    for generation in crate::GENERATIONS {
        for wave in [WaveSize::Wave32, WaveSize::Wave64] {
            let mut listings = String::new();
            let mut ours = Vec::new();
            for (index, source) in sources.iter().enumerate() {
                let mut request = request(source.clone(), wave.lanes() as u32);
                request.target = generation.chip.name.parse().unwrap();
                let mut compiled = shaderlens::compile(&request);
                let lacks_matrices =
                    |fault: &shaderlens::Diagnostic| fault.message.contains("support cooperative matrices");
                if compiled.diagnostics.iter().any(lacks_matrices) {
                    continue;
                }
                assert!(compiled.ok, "{}: {:#?}", request.target, compiled.diagnostics);
                let output = compiled.stages.remove(0);
                // All are assembled at once, so each needs labels of its own.
                listings += &output.asm.unwrap().replace("BB", &format!("BB{index}_"));
                ours.extend(output.bin.unwrap());
            }
            let Some(theirs) = llvm::assemble_section(&listings, generation, wave) else { return };
            assert!(theirs == ours, "{}, {wave:?}", generation.chip.name);
        }
    }
}

#[test]
fn comments_name_uniforms_varyings_and_the_prologue() {
    let has_line = |output: &StageOutput, words: &[&str]| {
        output.asm.as_ref().unwrap().lines().any(|line| words.iter().all(|word| line.contains(word)))
    };
    let lit = compile(Source::new("a.frag", LIT), 32);
    for words in [
        ["s_buffer_load", "light.direction, light.power"],
        ["image_sample", "albedo"],
        ["lds_param_load", "normal"],
        ["exp mrt0", "; colour"],
    ] {
        assert!(has_line(&lit, &words), "{words:?} in\n{}", lit.asm.unwrap());
    }
    let captured = compile(Source::new("a.vert", CAPTURED), 32);
    for words in [
        &["; ABI: the primitives are passed on"][..],
        &["buffer_store_b64", "offset:8", "; seen"],
        &["mul", "40"],
        &["buffer_load_format", "corner"],
    ] {
        assert!(has_line(&captured, words), "{words:?} in\n{}", captured.asm.unwrap());
    }
}

#[test]
fn statistics_add_up_and_name_what_limits_the_waves() {
    let output = compile(Source::new("a.frag", LIT), 32);
    let stats = output.stats.unwrap();
    let last = output.asm_instructions.last().unwrap();
    let units = &stats.units;
    assert_eq!(
        units.valu + units.salu + units.smem + units.vmem + units.lds + units.export + units.control + units.wait,
        stats.instructions
    );
    assert_eq!(output.asm_instructions.len() as u32, stats.instructions);
    assert_eq!(last.offset + 4, stats.code_size);
    assert_eq!(last.live_vgprs, 0);
    assert_eq!((units.vmem, units.lds), (1, 5));
    assert_eq!(stats.allocated_vgprs, 24);
    assert_eq!(stats.waves_limited_by, Limiter::Hardware);
    assert!((4..=stats.vgprs).contains(&stats.live_vgprs));
    assert!(stats.estimated_cycles > 320);

    let text = "#version 450\nlayout(local_size_x = 64) in; shared uint big[8192]; buffer B { uint n; };
        void main() { big[n + gl_LocalInvocationIndex] = 1u; barrier(); n = big[n]; }";
    let stats = compile(Source::new("a.comp", text), 32).stats.unwrap();
    assert_eq!((stats.lds_bytes, stats.waves, stats.waves_limited_by), (32768, 2, Limiter::Lds));
}

#[test]
fn uniform_counters_stay_scalar_in_a_long_row_of_loops() {
    let row = "{ float s = 0.0; for (int i = 0; i < n; i++) s += x * w[i]; x = s; }".repeat(30);
    let text = format!(
        "#version 450\nuniform int n; uniform float w[64]; in float start; out float x;
        void main() {{ x = start; for (int k = 0; k < n; k++) {{ {row} }} }}"
    );
    assert_eq!(compile(Source::new("a.frag", text), 32).stats.unwrap().units.vmem, 0);
}

#[test]
fn without_any_one_of_its_waits_or_hazard_fixes_the_code_faults() {
    remove_each_wait(&amd::GFX1030, &["vmcnt", "lgkmcnt"]);
    remove_each_wait(&amd::GFX1100, &["vmcnt", "lgkmcnt", "TransUse"]);
    remove_each_wait(&amd::GFX1201, &["samplecnt", "kmcnt"]);
}

fn remove_each_wait(backend: &amd::Backend, expected_faults: &[&str]) {
    let isa = backend.generation.isa;
    let stage = shaderlens::internal::link_stages(&Request::new([Source::new("a.frag", LIT)]), None).unwrap().remove(0);
    let mut shader = stage.shader.clone();
    let capture = &stage.destination.capture;
    Passes::new(&mut shader).optimize_and_lower_alu();
    let mut program = backend
        .compile_program(shader.clone(), &stage.destination, WaveSize::Wave32, &mut PassManager::default())
        .unwrap();
    let reference = Reference::new(&stage.shader, shader.clone(), capture, 32, &random_job(&stage.shader, 0)).unwrap();
    let run =
        |program: &amd::Program| reference.compare(&Launcher { shader: &shader, capture, program: program.into() });
    assert_eq!(run(&program), Finding::Same);

    let nop = isa.encode_control(Opcode::s_nop, 0);
    let mut faults = Vec::new();
    let mut at = 0;
    while at < program.stats.code_size as usize / 4 {
        let (instruction, dwords) = isa.decode(&program.code[at..]).unwrap();
        if instruction.opcode.has(Flags::WAIT) || instruction.opcode == Opcode::s_waitcnt_depctr {
            let wait = std::mem::replace(&mut program.code[at], nop);
            faults.push(format!("{:?}", run(&program)));
            program.code[at] = wait;
        }
        at += dwords;
    }
    assert!(faults.iter().all(|fault| fault.starts_with("Differs")), "{faults:#?}");
    assert!(expected_faults.iter().all(|kind| faults.iter().any(|fault| fault.contains(kind))), "{faults:#?}");
}

/// What the emulator makes of a vertex shader without the first instruction of some kind.
fn without(backend: &amd::Backend, text: &str, is_removed: impl Fn(&Instruction) -> bool) -> String {
    let isa = backend.generation.isa;
    let request = Request::new([Source::new("a.vert", format!("#version 450\n{text}"))]);
    let stage = shaderlens::internal::link_stages(&request, None).unwrap().remove(0);
    let mut shader = stage.shader.clone();
    let capture = &stage.destination.capture;
    Passes::new(&mut shader).optimize_and_lower_alu();
    let mut program = backend
        .compile_program(shader.clone(), &stage.destination, WaveSize::Wave32, &mut PassManager::default())
        .unwrap();
    let reference = Reference::new(&stage.shader, shader.clone(), capture, 32, &random_job(&stage.shader, 0)).unwrap();
    let run =
        |program: &amd::Program| reference.compare(&Launcher { shader: &shader, capture, program: program.into() });
    assert_eq!(run(&program), Finding::Same);

    let mut at = 0;
    loop {
        let (instruction, dwords) = isa.decode(&program.code[at..]).unwrap();
        if is_removed(&instruction) {
            program.code[at..][..dwords].fill(isa.encode_control(Opcode::s_nop, 0));
            return format!("{:?}", run(&program));
        }
        at += dwords;
    }
}

#[test]
fn a_vertex_shader_must_enable_its_lanes_pass_its_primitive_on_and_finish_its_stores() {
    let text = "in vec4 corner; buffer B { vec4 seen[]; }; void main() { gl_Position = seen[gl_VertexID] = corner; }";
    for backend in [&amd::GFX1030, &amd::GFX1100, &amd::GFX1201] {
        let fault = without(backend, text, |instruction| instruction.defs.first() == Some(&Reg::EXEC));
        assert!(fault.contains("primitive must export it"), "{fault}");
        let fault = without(backend, text, |instruction| {
            instruction.opcode == Opcode::exp && instruction.modifiers.target == ExportTarget::PRIMITIVE
        });
        assert!(fault.contains("primitive must export it"), "{fault}");
        let fault = without(backend, text, |instruction| {
            matches!(instruction.opcode, Opcode::s_waitcnt_vscnt | Opcode::s_wait_storecnt)
        });
        assert!(fault.contains("must follow every store"), "{fault}");
    }
}

#[test]
fn the_emulator_can_be_stepped_through_a_branch() {
    let text = "#version 450\nlayout(local_size_x = 4) in; layout(std430) buffer B { uint words[4]; };
        void main() { if (gl_LocalInvocationID.x % 2u == 1u) words[gl_LocalInvocationID.x] = 0x12345u + gl_LocalInvocationID.x; }";
    let request = Request::new([Source::new("a.comp", text)]);
    let step = |steps: u32| {
        let job = serde_json::from_value(json!({"pause_after": steps})).unwrap();
        shaderlens::run(&request, Engine::Gfx1100, &job, None).paused
    };
    let states: Vec<_> = (0..).map_while(step).collect();
    let store = states.iter().find(|state| state.instruction.starts_with("buffer_store")).unwrap();
    assert_eq!(states[0].exec[..5], [true, true, true, true, false]);
    assert_eq!(store.exec[..5], [false, true, false, true, false]);
    assert!(store.vgprs.iter().any(|lanes| [lanes[1], lanes[3]] == [0x12346, 0x12348]));
    assert_eq!(states.last().unwrap().instruction, "s_endpgm");
}
