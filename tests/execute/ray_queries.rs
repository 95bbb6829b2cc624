use serde_json::{Value, json};

use crate::harness::{LANES, expect, expect_when_written_too, refusal, source};

/// Invocation `i` has a ray query `q`, and `origin`, which is 0.25 along x and y from (i, 0, 0).
fn shader(declarations: &str, statements: &str) -> Value {
    let text = format!(
        "#extension GL_EXT_ray_query : require
        #extension GL_EXT_ray_tracing_position_fetch : require
        layout(local_size_x = {LANES}) in;
        layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
        layout(set = 0, binding = 1, std430) buffer Out {{ int results[]; }};
        {declarations}
        void main() {{
            uint i = gl_LocalInvocationIndex;
            vec3 origin = vec3(float(i) + 0.25, 0.25, 0.0), up = vec3(0.0, 0.0, 1.0);
            rayQueryEXT q;
            ivec4 r = ivec4(-1);
            {statements}
            for (uint k = 0u; k < 4u; k++) results[4u * i + k] = r[k];
        }}"
    );
    source("a.comp", &text)
}

fn job(scene: Value) -> Value {
    json!({"scenes": {"scene": scene}, "buffers": {"Out": {"words": vec![0; 4 * LANES as usize]}}})
}

fn results(of_invocation: impl Fn(i32) -> [i32; 4]) -> Value {
    let words: Vec<u32> = (0..LANES as i32).flat_map(of_invocation).map(|word| word as u32).collect();
    json!({"buffers": {"Out": {"words": words}}})
}

/// Half of the unit square at (x, 0, z). A ray that goes up meets its back.
fn triangle(x: i32, z: i32) -> [i32; 9] {
    [x, 0, z, x + 1, 0, z, x, 1, z]
}

fn row(z: i32) -> Vec<i32> {
    (0..LANES as i32).flat_map(|x| triangle(x, z)).collect()
}

#[test]
fn the_nearest_of_many_triangles_is_committed() {
    let mut random = fastrand::Rng::with_seed(3);
    let places: Vec<[i32; 2]> = (0..300).map(|k| [random.i32(0..LANES as i32), k * 7 % 300 - 20]).collect();
    let statements = "rayQueryInitializeEXT(q, scene, gl_RayFlagsNoneEXT, 0xffu, origin, 2.5, 2.0 * up, 120.25);
        while (rayQueryProceedEXT(q)) {}
        if (rayQueryGetIntersectionTypeEXT(q, true) == gl_RayQueryCommittedIntersectionTriangleEXT) {
            r.x = rayQueryGetIntersectionPrimitiveIndexEXT(q, true);
            r.y = int(round(2.0 * rayQueryGetIntersectionTEXT(q, true)));
            r.z = int(round(dot(rayQueryGetIntersectionBarycentricsEXT(q, true), vec2(4.0, 40.0))));
            r.w = int(rayQueryGetIntersectionFrontFaceEXT(q, true));
        }";
    let expected = results(|i| {
        let met = places.iter().zip(0..).filter(|&(&[x, z], _)| x == i && (6..=240).contains(&z));
        met.min_by_key(|&(&[_, z], _)| z).map_or([-1; 4], |(&[_, z], primitive)| [primitive, z, 11, 0])
    });
    let triangles: Vec<_> = places.iter().flat_map(|&[x, z]| triangle(x, z)).collect();
    expect_when_written_too(shader("", statements), job(json!({"triangles": triangles})), expected);
}

#[test]
fn instances_have_transforms_masks_and_numbers() {
    // Instance k stretches z by 2, and lifts by 10 - k.
    let instance = |k: i32| {
        json!({
            "geometries": [{"triangles": triangle(-5, 0)}, {"triangles": row(1)}],
            "transform": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 10 - k],
            "mask": 1 << k, "custom_index": 100 + k, "record_offset": 7 * k,
        })
    };
    let statements = "rayQueryInitializeEXT(q, scene, gl_RayFlagsOpaqueEXT, i, origin, 0.0, up, 100.0);
        rayQueryProceedEXT(q);
        if (rayQueryGetIntersectionTypeEXT(q, true) != gl_RayQueryCommittedIntersectionNoneEXT) {
            vec3 corners[3];
            rayQueryGetIntersectionTriangleVertexPositionsEXT(q, true, corners);
            r.x = 1000 * rayQueryGetIntersectionInstanceIdEXT(q, true) + rayQueryGetIntersectionInstanceCustomIndexEXT(q, true);
            r.y = 100 * rayQueryGetIntersectionGeometryIndexEXT(q, true) + int(rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(q, true));
            r.z = int((rayQueryGetIntersectionObjectToWorldEXT(q, true) * vec4(corners[1], 1.0)).z) + 100 * int(corners[1].x);
            r.w = int(2.0 * rayQueryGetIntersectionObjectRayOriginEXT(q, true).z) + int(200.0 * rayQueryGetIntersectionObjectRayDirectionEXT(q, true).z)
                + int(2000.0 * rayQueryGetIntersectionWorldToObjectEXT(q, true)[2].z);
        }";
    let expected = results(|i| match (0..6).rev().find(|k| i >> k & 1 != 0) {
        Some(k) => [1000 * k + 100 + k, 100 + 7 * k, 12 - k + 100 * (i + 1), k - 10 + 1100],
        None => [-1; 4],
    });
    let scene = json!({"instances": (0..6).map(instance).collect::<Vec<_>>()});
    expect_when_written_too(shader("", statements), job(scene), expected);
}

#[test]
fn the_shader_judges_candidates() {
    let layers: Vec<_> = (1..=6).flat_map(row).collect();
    let boxes: Vec<_> = (0..LANES as i32).step_by(2).flat_map(|x| [x, 0, 2, x + 1, 1, 4]).collect();
    let scene = json!({"instances": [{"geometries": [{"triangles": layers, "opaque": false}]}, {"geometries": [{"boxes": boxes}]}]});
    let statements = "rayQueryInitializeEXT(q, scene, 0u, 1u, origin, 0.0, up, 50.0);
        while (rayQueryProceedEXT(q)) {
            if (rayQueryGetIntersectionTypeEXT(q, false) == gl_RayQueryCandidateIntersectionTriangleEXT) {
                if (rayQueryGetIntersectionTEXT(q, false) > float(i % 7u) + 0.5) rayQueryConfirmIntersectionEXT(q);
            } else if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(q) && rayQueryGetIntersectionTEXT(q, true) > 3.5) {
                rayQueryGenerateIntersectionEXT(q, 3.5);
            }
        }
        r.x = int(rayQueryGetIntersectionTypeEXT(q, true));
        if (r.x != 0) r.yz = ivec2(round(2.0 * rayQueryGetIntersectionTEXT(q, true)), rayQueryGetIntersectionPrimitiveIndexEXT(q, true));";
    let expected = results(|i| match i % 7 + 1 {
        4.. if i % 2 == 0 => [2, 7, i / 2, -1],
        7 => [0, -1, -1, -1],
        z => [1, 2 * z, (z - 1) * LANES as i32 + i, -1],
    });
    expect_when_written_too(shader("", statements), job(scene), expected);
}

#[test]
fn flags_of_the_ray_and_the_instance_cull() {
    // From the nearest: a back, a front, a back that is never culled, and one that is not opaque.
    let instance = |z, flags| json!({"geometries": [{"triangles": row(z)}], "flags": flags});
    let scene = json!({"instances": [instance(1, 0), instance(2, 2), instance(3, 1), instance(4, 8)]});
    let declarations = "int nearest(vec3 origin, uint flags, float least) {
        rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, flags, 0xffu, origin, least, vec3(0.0, 0.0, 1.0), 9.0);
        while (rayQueryProceedEXT(q)) rayQueryConfirmIntersectionEXT(q);
        return rayQueryGetIntersectionTypeEXT(q, true) == 0u ? 0 : int(round(rayQueryGetIntersectionTEXT(q, true)));
    }";
    let statements = "const uint flags[5] = uint[](0u, gl_RayFlagsCullBackFacingTrianglesEXT, gl_RayFlagsCullFrontFacingTrianglesEXT,
            gl_RayFlagsCullOpaqueEXT, gl_RayFlagsCullNoOpaqueEXT);
        for (int k = 0; k < 4; k++) r[k] = nearest(origin, flags[i % 5u], float(k) + 0.5);";
    let expected = results(|i| [[1, 2, 3, 4], [2, 2, 3, 0], [1, 3, 3, 4], [4; 4], [1, 2, 3, 0]][i as usize % 5]);
    expect(shader(declarations, statements), job(scene), expected);
}

#[test]
fn queries_in_an_array_stop_independently() {
    let scene =
        json!({"instances": [{"geometries": [{"triangles": ([row(1), row(2), row(3)].concat()), "opaque": false}]}]});
    let statements = "rayQueryEXT both[2];
        uint first = i & 1u;
        rayQueryInitializeEXT(both[first], scene, gl_RayFlagsTerminateOnFirstHitEXT, 1u, origin, 0.0, up, 9.0);
        rayQueryInitializeEXT(both[1u - first], scene, 0u, 1u, origin, 0.5, up, 9.0);
        r = ivec4(0);
        while (rayQueryProceedEXT(both[first])) { r.x++; rayQueryConfirmIntersectionEXT(both[first]); }
        while (rayQueryProceedEXT(both[1u - first])) if (++r.y == 2) rayQueryTerminateEXT(both[1u - first]);
        r.zw = ivec2(rayQueryGetRayFlagsEXT(both[0]), 2.0 * rayQueryGetRayTMinEXT(both[0]));";
    expect(shader("", statements), job(scene), results(|i| if i % 2 == 0 { [1, 2, 4, 0] } else { [1, 2, 0, 1] }));
}

#[test]
fn a_fragment_is_in_shadow() {
    let text = "#extension GL_EXT_ray_query : require
        layout(set = 0, binding = 0) uniform accelerationStructureEXT scenes[2];
        layout(location = 0) out float lit;
        void main() {
            rayQueryEXT q;
            rayQueryInitializeEXT(q, scenes[1], gl_RayFlagsTerminateOnFirstHitEXT, 1u, vec3(gl_FragCoord.x - 0.25, 0.25, 0), 0.0, vec3(0, 0, 1), 9.0);
            rayQueryProceedEXT(q);
            lit = float(rayQueryGetIntersectionTypeEXT(q, true) == 0u) * dFdx(gl_FragCoord.x);
        }";
    let job = json!({"size": [3, 1], "scenes": {"scenes[1]": {"triangles": triangle(1, 4)}}});
    expect_when_written_too(
        source("a.frag", text),
        job,
        json!({"outputs": [{"lit": [1.0]}, {"lit": [0.0]}, {"lit": [1.0]}]}),
    );
}

#[test]
fn a_ray_tracing_stage_has_no_machine_code() {
    let message = refusal(source("a.rmiss", "#extension GL_EXT_ray_tracing : require\nvoid main() {}"));
    assert!(message.contains("ray miss shader is not offered"), "{message}");
}
