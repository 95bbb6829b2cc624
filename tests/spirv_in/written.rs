//! Forms that glslang never makes, in assembly. Each result is worked out on the host.

use serde_json::json;
use shaderlens::{Engine, Request, compile, run};

use crate::{assembled, request};

const LANES: u32 = 8;

/// A kernel whose `body` takes `%x`, the invocation's number, and leaves `%result` for the buffer.
fn kernel(annotations: &str, declarations: &str, body: &str) -> String {
    let constants: String = (0..10).map(|value| format!("%c{value} = OpConstant %uint {value}\n")).collect();
    format!(
        r#"OpCapability Shader
        OpCapability VariablePointersStorageBuffer
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index %data
        OpExecutionMode %main LocalSize {LANES} 1 1
        OpName %Data "Data"
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %words ArrayStride 4
        OpDecorate %word_pointer ArrayStride 4
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        {annotations}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat 32
        %words = OpTypeRuntimeArray %uint
        %Data = OpTypeStruct %words
        %data_pointer = OpTypePointer StorageBuffer %Data
        %word_pointer = OpTypePointer StorageBuffer %uint
        %input_pointer = OpTypePointer Input %uint
        %procedure = OpTypeFunction %void
        %data = OpVariable %data_pointer StorageBuffer
        %index = OpVariable %input_pointer Input
        {constants}
        {declarations}
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %x = OpLoad %uint %index
        {body}
        %place = OpAccessChain %word_pointer %data %c0 %x
        OpStore %place %result
        OpReturn
        OpFunctionEnd"#
    )
}

/// The buffer starts as 100, 101 and so on, twice as long as the results.
#[track_caller]
fn check(text: &str, adjust: impl Fn(&mut Request), expected: impl Fn(u32) -> u32) {
    let Some(module) = assembled(text, "vulkan1.2") else { return };
    let mut request = request(&module);
    adjust(&mut request);
    let words: Vec<u32> = (100..100 + 2 * LANES).collect();
    let job = serde_json::from_value(json!({"buffers": {"Data": {"words": words}}})).unwrap();
    let expected: Vec<u32> = (0..LANES).map(expected).collect();
    for engine in [Engine::Ir, Engine::Gfx1100] {
        let ran = run(&request, engine, &job, None);
        assert!(ran.ok, "{:?}", ran.diagnostics);
        assert_eq!(ran.buffers["Data"].words[..LANES as usize], expected, "{engine}");
    }
}

#[test]
fn phis_change_together_in_a_loop_of_one_block() {
    let body = "OpBranch %loop
        %loop = OpLabel
        %result = OpPhi %uint %c1 %entry %other %loop
        %other = OpPhi %uint %c2 %entry %result %loop
        %count = OpPhi %uint %c0 %entry %next %loop
        %next = OpIAdd %uint %count %c1
        %again = OpULessThan %bool %count %x
        OpLoopMerge %end %loop None
        OpBranchConditional %again %loop %end
        %end = OpLabel";
    check(&kernel("", "", body), |_| {}, |x| 1 + x % 2);
}

#[test]
fn a_case_falls_into_the_default_and_on() {
    let body = "OpSelectionMerge %end None
        OpSwitch %x %default 1 %first 5 %first 3 %last 7 %end
        %first = OpLabel
        OpBranch %default
        %default = OpLabel
        %a = OpPhi %uint %c1 %entry %c2 %first
        %b = OpIMul %uint %a %c3
        OpBranch %last
        %last = OpLabel
        %c = OpPhi %uint %c9 %entry %b %default
        %d = OpIAdd %uint %c %x
        OpBranch %end
        %end = OpLabel
        %result = OpPhi %uint %c0 %entry %d %last";
    let expected = |x| match x {
        1 | 5 => 6 + x,
        3 => 9 + x,
        7 => 0,
        _ => 3 + x,
    };
    check(&kernel("", "", body), |_| {}, expected);
}

#[test]
fn a_switch_breaks_and_continues_the_loop_around_it() {
    let body = "OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %x %entry %next %step
        %sum = OpPhi %uint %c0 %entry %kept %step
        OpLoopMerge %end %step None
        OpBranch %choose
        %choose = OpLabel
        OpSelectionMerge %add None
        OpSwitch %i %add 2 %skip 5 %leave
        %skip = OpLabel
        OpBranch %step
        %leave = OpLabel
        OpBranch %end
        %add = OpLabel
        %more = OpIAdd %uint %sum %i
        OpBranch %step
        %step = OpLabel
        %kept = OpPhi %uint %sum %skip %more %add
        %next = OpIAdd %uint %i %c1
        %again = OpULessThan %bool %next %c9
        OpBranchConditional %again %head %end
        %end = OpLabel
        %total = OpPhi %uint %sum %leave %kept %step
        %result = OpIMul %uint %total %i";
    let expected = |x: u32| {
        let added = (x..9).take_while(|&i| i != 5).filter(|&i| i != 2);
        added.sum::<u32>() * if x <= 5 { 5 } else { 8 }
    };
    check(&kernel("", "", body), |_| {}, expected);
}

#[test]
fn a_branch_leaves_a_selection_early() {
    let body = "%is_low = OpULessThan %bool %x %c6
        OpSelectionMerge %end None
        OpBranchConditional %is_low %low %end
        %low = OpLabel
        %is_least = OpULessThan %bool %x %c2
        OpBranchConditional %is_least %end %middle
        %middle = OpLabel
        %square = OpIMul %uint %x %x
        OpBranch %end
        %end = OpLabel
        %result = OpPhi %uint %c7 %entry %c8 %low %square %middle";
    let expected = |x| match x {
        0..2 => 8,
        2..6 => x * x,
        _ => 7,
    };
    check(&kernel("", "", body), |_| {}, expected);
}

#[test]
fn operations_on_specialisation_constants_follow_their_values() {
    let declarations = "%size = OpSpecConstant %uint 2
        %shifted = OpSpecConstantOp %uint ShiftLeftLogical %size %c3
        %is_large = OpSpecConstantOp %bool UGreaterThan %size %c4
        %chosen = OpSpecConstantOp %uint Select %is_large %shifted %c1";
    let text = kernel("OpDecorate %size SpecId 4", declarations, "%result = OpIMul %uint %x %chosen");
    check(&text, |_| {}, |x| x);
    check(&text, |request| request.spec = [("4".into(), "5".into())].into(), |x| 40 * x);
}

#[test]
fn a_variable_pointer_is_chosen_and_moved() {
    let body = "%near = OpAccessChain %word_pointer %data %c0 %c8
        %far = OpAccessChain %word_pointer %data %c0 %c9
        %is_low = OpULessThan %bool %x %c3
        %chosen = OpSelect %word_pointer %is_low %far %near
        %moved = OpPtrAccessChain %word_pointer %chosen %x
        %result = OpLoad %uint %moved";
    check(&kernel("", "", body), |_| {}, |x| 108 + x + u32::from(x < 3));
}

#[test]
fn no_contraction_keeps_the_rounding_of_a_product() {
    let declarations = "%base = OpConstant %float 4097\n%offset = OpConstant %float -16785408";
    let body = "%lane = OpConvertUToF %float %x
        %factor = OpFAdd %float %lane %base
        %product = OpFMul %float %factor %factor
        %sum = OpFAdd %float %product %offset
        %result = OpConvertFToU %uint %sum";
    let expected = |x| ((4097.0 + x as f32).powi(2) - 16_785_408.0) as u32;
    check(&kernel("OpDecorate %product NoContraction", declarations, body), |_| {}, expected);
}

#[test]
fn nmin_and_nmax_pass_over_a_nan() {
    let declarations = "%zero = OpConstant %float 0\n%one = OpConstant %float 1\n%nan = OpConstant %uint 0x7fc00000";
    let body = "%bits = OpIAdd %uint %nan %x
        %value = OpBitcast %float %bits
        %low = OpExtInst %float %glsl NMin %value %one
        %clamped = OpExtInst %float %glsl NMax %low %zero
        %result = OpConvertFToU %uint %clamped";
    let import = "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel";
    check(&kernel("", declarations, body).replace("OpMemoryModel", import), |_| {}, |_| 1);
}

#[test]
fn smod_takes_the_sign_of_the_divisor() {
    let body = "%dividend = OpISub %uint %x %c4
        %result = OpSMod %uint %dividend %c3";
    check(&kernel("", "", body), |_| {}, |x| (x as i32 - 4).rem_euclid(3) as u32);
}

#[test]
fn a_name_picks_among_entry_points() {
    let second = r#"OpEntryPoint GLCompute %main "other" %index %data
        OpExecutionMode"#;
    let text = kernel("", "", "%result = OpCopyObject %uint %x").replacen("OpExecutionMode", second, 1);
    check(&text, |request| request.entry_point = Some("other".into()), |x| x);

    let Some(module) = assembled(&text, "vulkan1.2") else { return };
    let compiled = compile(&request(&module));
    assert_eq!(compiled.entry_points.len(), 2);
    assert!(compiled.diagnostics[0].message.contains("`main` (compute), `other` (compute)"));
}

#[test]
fn a_capability_that_is_not_offered_is_named() {
    let text = format!("OpCapability Kernel\n{}", kernel("", "", "%result = OpCopyObject %uint %x"));
    let Some(module) = assembled(&text, "vulkan1.2") else { return };
    let message = &compile(&request(&module)).diagnostics[0].message;
    assert_eq!(message, "the capability `Kernel` is not offered (`OpCapability` at word 5 of a.spv)");
}
