//! The six ray-tracing stages. Nothing here runs them, so spirv-val and glslang are the judges.

use shaderlens::Source;

use crate::{through_glslang, variants, written};

const HEAD: &str = "#version 460
    #extension GL_EXT_ray_tracing : require
    #extension GL_EXT_ray_cull_mask : require
    struct Payload { vec3 colour; int depth; };
    layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;";

/// A stage, its source, and something that the GLSL written for it must still do.
const STAGES: &[[&str; 3]] = &[
    ["rgen", "layout(location = 1) rayPayloadEXT Payload sent; layout(set = 0, binding = 1, rgba8) uniform image2D picture;
        void main() {
            sent.depth = 0;
            traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xffu, 0u, 1u, 0u, vec3(gl_LaunchIDEXT), 0.0, vec3(0, 0, 1), 9.0, 1);
            imageStore(picture, ivec2(gl_LaunchIDEXT.xy), vec4(sent.colour, gl_LaunchSizeEXT.x));
        }", "imageStore"],
    ["rint", "hitAttributeEXT vec2 where;
        void main() { where = gl_ObjectRayOriginEXT.xy; if (reportIntersectionEXT(gl_RayTminEXT, 3u)) where.x = gl_RayTmaxEXT; }",
        "reportIntersectionEXT"],
    ["rahit", "rayPayloadInEXT Payload got; hitAttributeEXT vec2 where;
        void main() {
            if (where.x > 0.5) ignoreIntersectionEXT;
            got.depth += gl_InstanceCustomIndexEXT + int(gl_CullMaskEXT);
            if (gl_HitKindEXT == gl_HitKindBackFacingTriangleEXT) terminateRayEXT;
        }", "terminateRayEXT"],
    ["rchit", "rayPayloadInEXT Payload got; layout(location = 0) callableDataEXT float shade;
        layout(shaderRecordEXT, std430) buffer Record { vec4 tint; };
        void main() {
            shade = gl_HitTEXT;
            executeCallableEXT(uint(gl_GeometryIndexEXT + gl_PrimitiveID + gl_InstanceID), 0);
            got.colour = shade * (gl_ObjectToWorldEXT * tint) + gl_WorldToObject3x4EXT[0].xyz;
        }", "executeCallableEXT"],
    ["rmiss", "rayPayloadInEXT Payload got; void main() { got.colour = gl_WorldRayDirectionEXT; }", "gl_WorldRayDirectionEXT"],
    ["rcall", "callableDataInEXT float shade; void main() { shade = sqrt(shade); }", "sqrt"],
];

#[test]
fn each_stage_is_written() {
    for &[stage, text, kept] in STAGES {
        for request in variants(&[Source::new(format!("a.{stage}"), format!("{HEAD}\n{text}"))]) {
            let glsl = written(&request).stages.remove(0).glsl.unwrap();
            assert!(glsl.contains(kept), "{glsl}");
            let Some(words) = through_glslang(stage, &glsl) else { continue };

            // What glslang makes of that must be read back, and be written again.
            let module = Source::spirv("a.spv", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
            let [again, ..] = variants(&[module]);
            let glsl = written(&again).stages.remove(0).glsl.unwrap();
            assert!(glsl.contains(kept), "{glsl}");
            through_glslang(stage, &glsl);
        }
    }
}
