//! The compiler's own output: its listing, what the options cost, and the need for its waits and stalls.

use std::any::Any;

use nvidia_isa::{Generation, WARP_SIZE};
use run::verify::{Finding, Reference, random_job};
use serde_json::json;
use shaderlens::internal::{Pipeline, Watchers, link_stages};
use shaderlens::{Emit, Engine, Preset, Request, Source, StageOutput, Target, Verdict};

use crate::host::{self, Expected, GROUPS, INVOCATIONS};
use crate::nvdisasm;
use crate::strictness::Weakenings;

const LIT: &str = "#version 450
    uniform struct { vec3 direction; float power; } light;
    uniform sampler2D albedo;
    in vec2 uv;
    in vec3 normal;
    out vec4 colour;
    void main() {
        colour = texture(albedo, uv) * pow(abs(dot(normal, light.direction)), light.power);
    }";

/// Those of `../kernels` that need only buffers.
pub const KERNELS: [(&str, Expected); 7] = [
    ("integers", host::integers),
    ("floats", host::floats),
    ("control", host::control),
    ("workgroup", host::workgroup),
    ("subgroup", host::subgroup),
    ("scratch", host::scratch),
    ("matrices", host::matrices),
];

fn request(name: &str, text: &str) -> Request {
    let mut request = Request::new([Source::new(name, text)]);
    request.target = Target::Sm86;
    request.preset = Preset::Nak;
    request.emit = Some(vec![Emit::Asm, Emit::Bin]);
    request
}

fn file_request(path: &str) -> Request {
    request(path, &std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap())
}

pub fn kernel_request(name: &str) -> Request {
    file_request(&format!("tests/kernels/{name}.comp"))
}

fn compile(request: &Request) -> StageOutput {
    let mut compiled = shaderlens::compile(request);
    assert!(compiled.ok, "{:#?}", compiled.diagnostics);
    compiled.stages.remove(0)
}

/// A listing's instructions, with addresses for its labels, counting from `start`.
fn instructions(listing: &str, start: usize) -> Vec<String> {
    let lines = listing.lines().map(|line| line.split("//").next().unwrap().trim()).filter(|line| !line.is_empty());
    let mut labels = Vec::new();
    let mut instructions = Vec::new();
    for line in lines {
        match line.strip_suffix(':') {
            Some(label) => labels.push((format!("`({label})"), format!("{:#x}", 16 * (start + instructions.len())))),
            None => instructions.push(nvdisasm::bare(line.trim_end_matches(';'))),
        }
    }
    let resolve = |text: String| labels.iter().fold(text, |text, (label, address)| text.replace(label, address));
    instructions.into_iter().map(resolve).collect()
}

fn count(request: &Request, part: &str) -> usize {
    instructions(&compile(request).asm.unwrap(), 0).iter().filter(|text| text.contains(part)).count()
}

#[test]
fn the_listing_is_what_nvdisasm_makes_of_the_bytes() {
    let compute = ["integers", "floats", "control", "workgroup", "subgroup", "scratch"].map(kernel_request);
    let graphics = ["skinning.vert", "terrain.tesc", "terrain.tese", "streams.geom", "lighting.frag", "gradients.frag"]
        .map(|name| file_request(&format!("www/examples/{name}")));
    for (target, generation, requests) in [
        (Target::Sm86, Generation::Sm86, [&compute[..], &graphics].concat()),
        (Target::Sm89, Generation::Sm89, vec![kernel_request("floats"), kernel_request("images")]),
        (Target::Sm90, Generation::Sm90, compute.to_vec()),
    ] {
        // Branches are relative, so the programs can be disassembled as one.
        let mut ours = Vec::new();
        let mut code = Vec::new();
        for mut request in requests {
            request.target = target;
            let stage = compile(&request);
            ours.extend(instructions(&stage.asm.unwrap(), ours.len()));
            code.extend(stage.bin.unwrap());
        }
        let Some(theirs) = nvdisasm::disassemble(generation, &code) else { return };
        assert_eq!(ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs), None, "{target}");
        assert_eq!(ours.len(), theirs.len());
    }
}

#[test]
fn our_code_for_the_kernels_gives_what_the_host_works_out() {
    let inputs = host::inputs();
    for (name, expected) in KERNELS {
        let zeros = vec![0; INVOCATIONS * expected(0, &inputs, WARP_SIZE).len()];
        let job = json!({"groups": [GROUPS, 1, 1], "buffers": {"In": {"words": inputs.as_flattened()}, "Out": {"words": zeros}}});
        for engine in [Engine::Sm86, Engine::Sm90] {
            let ran =
                shaderlens::run(&kernel_request(name), engine, &serde_json::from_value(job.clone()).unwrap(), None);
            assert!(ran.ok, "{name} on {engine}: {:#?}", ran.diagnostics);
            let outputs: Vec<u32> = serde_json::from_value(json!(ran)["buffers"]["Out"]["words"].take()).unwrap();
            host::check(&format!("{name} on {engine}"), &outputs, expected, WARP_SIZE);
        }
    }
}

#[test]
fn lowering_the_wide_product_costs_its_one_instruction() {
    let mut request = request(
        "a.comp",
        "#version 450
        layout(local_size_x = 32) in;
        buffer Pairs { uvec2 pairs[32]; };
        void main() {
            uvec2 pair = pairs[gl_LocalInvocationID.x];
            umulExtended(pair.x, pair.y, pair.y, pair.x);
            pairs[gl_LocalInvocationID.x] = pair;
        }",
    );
    request.options.insert("lower_mul_2x32_64".into(), false.into());
    let wide = count(&request, "IMAD.WIDE");
    let all = count(&request, "");
    request.options.insert("lower_mul_2x32_64".into(), true.into());
    assert_eq!(count(&request, "IMAD.WIDE") + 1, wide);
    assert!(count(&request, "") > all);
}

/// In code without branches, the back end knows exactly what is under way, so it should ask for nothing more.
/// One wait is for a unit that works in order, which the emulator knows and the back end does not count on.
#[test]
fn the_code_faults_without_each_of_its_waits_and_stalls() {
    let mut counts = Weakenings::default();
    for request in [request("a.frag", LIT), file_request("www/examples/skinning.vert")] {
        let stage = link_stages(&request, None).unwrap().remove(0);
        let pipeline = Pipeline { backend: Some(&nvidia::SM86), keeps_hardware_ir: true, ..request.pipeline() };
        let products = pipeline.run(stage.shader.clone(), &stage.destination, Watchers::default()).complete().unwrap();
        let shader = products.hardware_ir.unwrap();
        let mut program: Box<nvidia::Program> = (products.program.unwrap() as Box<dyn Any>).downcast().unwrap();
        let capture = &stage.destination.capture;
        let job = random_job(&stage.shader, 0);
        let reference = Reference::new(&stage.shader, shader.clone(), capture, WARP_SIZE as _, &job).unwrap();

        let code = program.code.clone();
        let mut differs = |code: Vec<u32>| {
            program.code = code;
            reference.compare(&*nvidia_emulator::launch(&*program, &shader, capture)) != Finding::Same
        };
        assert!(!differs(code.clone()));
        counts.add(Generation::Sm86, &code, differs);
    }
    assert!(counts.waits > 5 && counts.waits_noticed + 1 >= counts.waits, "{counts:?}");
    assert!(counts.stalls > 5 && counts.stalls_noticed == counts.stalls, "{counts:?}");
}

#[test]
fn a_read_beyond_a_buffer_does_not_keep_verify_from_the_other_results() {
    let text = "#version 450
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data { uint near[8], far[8], rest[]; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            near[i] = i;
            far[i] = rest[rest.length() + i];
        }";
    let verified = shaderlens::verify(&request("a.comp", text), None);
    assert_eq!(verified.stages[0].verdict, Verdict::Same, "{}", verified.stages[0].detail);
}

#[test]
fn what_is_not_offered_is_named() {
    let task = "#version 460\n#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 257) in; void main() { EmitMeshTasksEXT(1, 1, 1); }";
    for (target, mut request, named) in [
        (Target::Sm86, request("a.task", task), "more than 256 invocations"),
        (Target::Sm90, request("a.frag", LIT), ""),
    ] {
        request.target = target;
        let refusal = format!("the {target} back end does not support {named}");
        let diagnostics = shaderlens::compile(&request).diagnostics;
        assert!(diagnostics.iter().any(|found| found.message.starts_with(&refusal)), "{diagnostics:#?}");
    }
}

#[test]
fn the_hardwares_fixed_point_numbers_are_no_difference() {
    for value in [
        "textureQueryLod(map, at.xy).y",
        "textureClampARB(map, at.xy, at.z).x",
        "1e3 * (interpolateAtOffset(at, 0.3 * fract(at.yz)).x - at.x)",
    ] {
        let text = format!(
            "#version 450
            #extension GL_ARB_sparse_texture_clamp : require
            uniform sampler2D map; in vec4 at; out float result;
            void main() {{ result = {value}; }}"
        );
        let verified = shaderlens::verify(&request("a.frag", &text), None);
        assert_ne!(verified.stages[0].verdict, Verdict::Differs, "{value}: {}", verified.stages[0].detail);
    }
}

#[test]
fn shared_memory_has_atomics_on_64_bits() {
    let text = "#version 450
        #extension GL_ARB_gpu_shader_int64 : require
        #extension GL_EXT_shader_atomic_int64 : require
        layout(local_size_x = 40) in;
        layout(binding = 0) buffer Data { uint64_t terms[40], results[3]; };
        shared uint64_t sum, bits;
        shared int64_t least;
        void main() {
            uint i = gl_LocalInvocationIndex;
            if (i == 0) { sum = 0; bits = 0; least = 0; }
            barrier();
            uint64_t term = terms[i] * 0x9e3779b97f4a7c15ul + i;
            atomicAdd(sum, term); atomicXor(bits, term); atomicMin(least, int64_t(term));
            barrier();
            if (i == 0 && gl_WorkGroupID == uvec3(0)) results = uint64_t[](sum, bits, uint64_t(least));
        }";
    let verified = shaderlens::verify(&request("a.comp", text), None);
    assert_eq!(verified.stages[0].verdict, Verdict::Same, "{}", verified.stages[0].detail);
}

#[test]
fn an_index_past_the_descriptors_does_not_keep_verify_from_the_other_results() {
    let text = "#version 450
        #extension GL_EXT_nonuniform_qualifier : require
        layout(set = 0, binding = 0) uniform sampler2D maps[];
        layout(location = 0) out vec4 colour;
        void main() { colour = texture(maps[nonuniformEXT(int(gl_FragCoord.x))], gl_FragCoord.xy); }";
    let verified = shaderlens::verify(&request("a.frag", text), None);
    assert_eq!(verified.stages[0].verdict, Verdict::Same, "{}", verified.stages[0].detail);
}
