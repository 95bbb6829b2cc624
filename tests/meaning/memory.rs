//! Memory that other invocations can change. An engine runs them in a fixed order, so these look at the code too.

use serde_json::json;
use shaderlens::{Emit, Engine, Request};

use crate::{attempt, common, exported, input, request, run, text, warnings};

fn compute(declarations: &str, body: &str) -> Request {
    let extension = "#extension GL_KHR_memory_scope_semantics : require";
    let text =
        format!("#version 450\n{extension}\nlayout(local_size_x = 2) in;\n{declarations}\nvoid main() {{ {body} }}");
    request("a.comp", &text)
}

#[track_caller]
fn assert_never_ends(request: &Request, engine: Engine) {
    let job = serde_json::from_value(json!({"groups": [1, 1, 1], "step_limit": 5000})).unwrap();
    let ran = shaderlens::run(request, engine, &job, None);
    let is_at_limit = ran.diagnostics.iter().any(|diagnostic| diagnostic.message.contains("limit"));
    assert!(!ran.ok && is_at_limit, "{engine}: {:?}\n{}", ran.diagnostics, request.sources[0].text);
}

#[test]
fn a_loop_that_waits_for_a_store_that_never_comes_does_not_end() {
    for source in [
        compute("layout(binding = 0) volatile buffer B { uint flag; };", "while (flag == 0u) {}"),
        compute("layout(binding = 0) coherent buffer B { vec2 flag; };", "while (flag.y == 0.0) {}"),
        compute("layout(binding = 0) buffer B { uint other; coherent uint flag; };", "while (flag == 0u) {}"),
        compute(
            "layout(binding = 0) buffer B { uint flag; };",
            "while (atomicLoad(flag, gl_ScopeDevice, 0, 0) == 0u) {}",
        ),
        compute("layout(binding = 0, r32ui) coherent uniform uimage2D i;", "while (imageLoad(i, ivec2(0)).x == 0u) {}"),
        compute("shared uint flag;", "flag = 0u; barrier(); while (flag == 0u) {}"),
    ] {
        assert_never_ends(&source, Engine::Ir);
        assert_never_ends(&source, Engine::Gfx1100);
        assert_never_ends(&exported(&source, Emit::Glsl), Engine::Ir);
        if !source.sources[0].text.contains("image") {
            assert_never_ends(&exported(&source, Emit::Wgsl), Engine::Ir);
        }
    }
}

#[test]
fn every_output_has_the_load_inside_the_loop() {
    let source = input("wait-for-flag.comp");
    for (emit, start, load, end) in [
        (Emit::Glsl, "while", "flag", "break"),
        (Emit::Wgsl, "loop", "atomicLoad", "break"),
        (Emit::Msl, "while", "atomic_load", "break"),
        (Emit::Hlsl, "while", "InterlockedOr", "break"),
        (Emit::Spirv, "OpLoopMerge", "OpLoad", "OpBranchConditional"),
    ] {
        let Some(text) = text(&source, emit) else { continue };
        let body = text.split_once(start).and_then(|(_, rest)| rest.split_once(end));
        assert!(body.is_some_and(|(body, _)| body.contains(load)), "{text}");
    }
    for engine in [Engine::Ir, Engine::Gfx1100] {
        assert_eq!(run(&source, engine, json!({"groups": [2, 1, 1]}))["buffers"]["B"]["words"], json!([1, 42, 42]));
    }
}

#[test]
fn a_loop_that_only_sums_shared_memory_for_nothing_goes() {
    let source =
        compute("shared uint s[99]; uniform int n;", "uint sum = 0u; for (int i = 0; i < n; i++) sum += s[i];");
    assert!(!text(&source, Emit::Ir).unwrap().contains("loop"));
}

#[test]
fn volatile_reads_stay_apart_and_an_atomic_load_writes_nothing() {
    let source = input("volatile-reads.comp");
    for (emit, load, count) in [
        (Emit::Asm, "buffer_load_b32", 3),
        (Emit::Glsl, "= counter;", 2),
        (Emit::Wgsl, "atomicLoad", 2),
        (Emit::Msl, "atomic_load", 2),
        (Emit::Hlsl, "shared_.InterlockedOr", 2),
        (Emit::Spirv, "OpLoad", 2),
    ] {
        let Some(text) = text(&source, emit) else { continue };
        assert_eq!(text.matches(load).count(), count, "{text}");
        let writes =
            ["buffer_atomic", "atomicOr", "fetch_or", "status.Interlocked", "OpAtomicOr", "read_write> status"];
        assert!(!writes.iter().any(|write| text.contains(write)), "{text}");
    }
    common::through_glslang("comp", &text(&source, Emit::Glsl).unwrap());
}

#[test]
fn an_atomic_load_of_a_texel_writes_nothing() {
    let declarations = "layout(binding = 0, r32ui) uniform uimage2D i; layout(binding = 1) buffer B { uint seen; };";
    let source = compute(declarations, "seen = imageAtomicLoad(i, ivec2(0), gl_ScopeDevice, 0, 0);");
    assert!(text(&source, Emit::Spirv).is_none_or(|text| text.contains("OpAtomicLoad")));
    let job = json!({"textures": {"i": {"size": [1, 1], "texels": [7, 0, 0, 0]}}});
    for request in [exported(&source, Emit::Glsl), source] {
        assert_eq!(run(&request, Engine::Gfx1100, job.clone())["buffers"]["B"]["words"], json!([7]));
    }
}

#[test]
fn a_fence_waits_for_nobody() {
    let source = input("fence-in-branch.comp");
    let [wgsl, msl, hlsl] = [Emit::Wgsl, Emit::Msl, Emit::Hlsl].map(|emit| text(&source, emit).unwrap());
    assert!(!wgsl.contains("Barrier"), "{wgsl}");
    assert!(warnings(&source, Emit::Wgsl).contains("WGSL has no memory fence"));
    assert!(
        msl.contains("atomic_thread_fence") && msl.contains("coherent device") && !msl.contains("_barrier"),
        "{msl}"
    );
    assert!(
        hlsl.contains("DeviceMemoryBarrier()") && hlsl.contains("globallycoherent") && !hlsl.contains("Sync"),
        "{hlsl}"
    );
}

#[test]
fn the_next_barrier_orders_what_an_omitted_fence_would_have() {
    let body = "if (gl_LocalInvocationIndex == 0u) { v[0] = 1u; memoryBarrierBuffer(); } barrier(); v[1] = v[0];";
    let wgsl = text(&compute("layout(binding = 0) buffer B { uint v[]; };", body), Emit::Wgsl).unwrap();
    assert!(wgsl.contains("    }\n    storageBarrier();\n    workgroupBarrier();"), "{wgsl}");
}

#[test]
fn a_coherent_image_is_globally_coherent_in_hlsl() {
    let source =
        compute("layout(set = 1, binding = 3, r32f) coherent uniform image2D i;", "imageStore(i, ivec2(0), vec4(1));");
    assert!(text(&source, Emit::Hlsl).unwrap().contains("globallycoherent RWTexture2D"));
    assert!(warnings(&source, Emit::Wgsl).contains("not coherent"));
}

#[test]
fn wgsl_refuses_a_barrier_that_depends_on_the_invocation() {
    let source = compute("uniform uint n;", "if (gl_GlobalInvocationID.x >= n) return; barrier();");
    let compiled = attempt(&source, Emit::Wgsl);
    assert!(!compiled.ok && compiled.diagnostics[0].message.contains("WGSL has no barrier that some invocations"));
}

#[test]
fn wgsl_takes_a_barrier_that_depends_on_the_workgroups_share_of_the_invocations_number() {
    for number in ["gl_GlobalInvocationID.y", "gl_LocalInvocationID.z", "gl_GlobalInvocationID.x / 2u"] {
        let body = format!(
            "if ({number} >= n) return; s[gl_LocalInvocationIndex] = 5u + gl_LocalInvocationIndex; barrier(); n = s[0] + s[1];"
        );
        let source = compute("layout(binding = 0) buffer B { uint n; }; shared uint s[2];", &body);
        let ran = run(&exported(&source, Emit::Wgsl), Engine::Ir, json!({"buffers": {"b": {"words": [1]}}}));
        assert_eq!(ran["buffers"]["b"]["words"], json!([11]), "{number}");
    }
}

#[test]
fn a_read_only_buffer_that_may_change_gets_a_warning() {
    let blocks =
        "layout(binding = 0) volatile readonly buffer A { uint a; }; layout(binding = 1) buffer B { uint b; };";
    for emit in [Emit::Wgsl, Emit::Msl, Emit::Hlsl] {
        assert!(warnings(&compute(blocks, "b = a;"), emit).contains("remove `readonly` to keep it"), "{emit:?}");
    }
}
