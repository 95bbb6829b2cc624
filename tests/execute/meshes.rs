use serde_json::{Value, json};

use crate::harness::{expect, expect_when_written_too, refusal, source};

fn shader(stage: &str, text: &str) -> Value {
    source(&format!("a.{stage}"), &format!("#extension GL_EXT_mesh_shader : require\n{text}"))
}

#[test]
fn one_invocation_writes_a_mesh_of_more_than_a_wave() {
    let text = "layout(local_size_x = 1) in; layout(lines, max_vertices = 100, max_primitives = 99) out;
        layout(push_constant) uniform P { uint count; };
        layout(location = 0) out vec2 uv[];
        void main() {
            SetMeshOutputsEXT(count, count - 1u);
            for (uint k = 0u; k < count; k++) {
                gl_MeshVerticesEXT[k].gl_Position = vec4(k, 0, gl_WorkGroupID.y, 1);
                uv[k] = vec2(k * k, -1);
                if (k > 0u) gl_PrimitiveLineIndicesEXT[k - 1u] = uvec2(k, k - 1u);
            }
        }";
    let mesh = |group: u8| {
        let vertex = |k: f32| json!({"gl_Position": [k, 0.0, f32::from(group), 1.0], "uv": [k * k, -1.0]});
        let vertices: Vec<_> = (0..70u8).map(|k| vertex(k.into())).collect();
        let primitives: Vec<_> = (1..70).map(|k| json!({"gl_PrimitiveLineIndicesEXT": [k, k - 1]})).collect();
        json!({"vertices": vertices, "primitives": primitives})
    };
    let job = json!({"groups": [1, 2, 1], "uniforms": {"count": [70]}});
    expect_when_written_too(shader("mesh", text), job, json!({"meshes": [mesh(0), mesh(1)]}));
}

#[test]
fn waves_write_each_others_vertices_and_primitives() {
    let text =
        "layout(local_size_x = 40, local_size_y = 2) in; layout(triangles, max_vertices = 82, max_primitives = 80) out;
        struct Payload { float scale; uint offsets[2]; };
        taskPayloadSharedEXT Payload payload;
        shared uint squares[80];
        layout(location = 0) out Vertex { vec4 pair[2]; } vertices[];
        layout(location = 2) perprimitiveEXT flat out uint tag[];
        void main() {
            uint i = gl_LocalInvocationIndex, other = 79u - i;
            squares[i] = i * i;
            barrier();
            SetMeshOutputsEXT(82u, 80u);
            for (uint k = other; k < 82u; k += 80u) {
                gl_MeshVerticesEXT[k].gl_Position = vec4(payload.scale * float(k));
                vertices[k].pair[k & 1u] = vec4(k);
                vertices[k].pair[~k & 1u] = vec4(0.5);
            }
            gl_PrimitiveTriangleIndicesEXT[other] = other + uvec3(0, 1, 2);
            tag[other] = squares[other] + payload.offsets[i & 1u];
            gl_MeshPrimitivesEXT[other].gl_Layer = int(gl_LocalInvocationID.y);
            gl_MeshPrimitivesEXT[other].gl_CullPrimitiveEXT = other % 3u == 0u;
        }";
    let vertex = |k: u8| {
        let mut pair = [[f32::from(k); 4], [0.5; 4]];
        pair.rotate_left(usize::from(k) % 2);
        json!({"gl_Position": ([0.25 * f32::from(k); 4]), "Vertex.pair": pair.as_flattened()})
    };
    let primitive = |k: u32| {
        json!({
            "gl_PrimitiveTriangleIndicesEXT": [k, k + 1, k + 2],
            "tag": [k * k + [1000, 2000][(79 - k as usize) % 2]],
            "gl_Layer": [(79 - k) / 40],
            "gl_CullPrimitiveEXT": [k.is_multiple_of(3)],
        })
    };
    let mesh = json!({"vertices": (0..82).map(vertex).collect::<Vec<_>>(), "primitives": (0..80).map(primitive).collect::<Vec<_>>()});
    let job = json!({"uniforms": {"payload.scale": [0.25], "payload.offsets": [1000, 2000]}});
    expect_when_written_too(shader("mesh", text), job, json!({"meshes": [mesh]}));
}

#[test]
fn a_mesh_without_primitives_is_empty() {
    let text = "layout(local_size_x = 3) in; layout(points, max_vertices = 3, max_primitives = 3) out;
        void main() {
            if (gl_WorkGroupID.x == 0u) return;
            SetMeshOutputsEXT(3u, gl_WorkGroupID.x - 1u);
            gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_PointSize = 2.0;
            if (gl_LocalInvocationIndex + 1u < gl_WorkGroupID.x) gl_PrimitivePointIndicesEXT[0] = 2u;
        }";
    let empty = json!({"vertices": [], "primitives": []});
    let point = json!({"vertices": vec![json!({"gl_PointSize": [2.0]}); 3], "primitives": [{"gl_PrimitivePointIndicesEXT": [2]}]});
    expect(shader("mesh", text), json!({"groups": [3, 1, 1]}), json!({"meshes": [empty, empty, point]}));
}

#[test]
fn a_task_shader_gathers_a_payload_and_launches() {
    let text = "layout(local_size_x = 80) in;
        struct Payload { uint count; uint doubled[80]; vec2 last; };
        taskPayloadSharedEXT Payload payload;
        layout(set = 0, binding = 0) buffer After { uint reached; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            if (i == 0u) payload.count = gl_WorkGroupID.x;
            payload.doubled[i] = 2u * i;
            barrier();
            if (i % 8u == 0u) atomicAdd(payload.count, payload.doubled[79u - i]);
            barrier();
            if (gl_WorkGroupID.x == 1u) EmitMeshTasksEXT(payload.count, 1u, 1u);
            if (i == 0u) atomicAdd(reached, 1u);
            if (i == 70u) payload.last = vec2(0.5, i);
            EmitMeshTasksEXT(2u, payload.count, gl_NumWorkGroups.x);
        }";
    let sum: u32 = (0..80).step_by(8).map(|i| 2 * (79 - i)).sum();
    let doubled: Vec<u32> = (0..80).map(|i| 2 * i).collect();
    let tasks = json!([
        {"groups": [2, sum, 2], "payload": {"payload.count": [sum], "payload.doubled": doubled, "payload.last": [0.5, 70.0]}},
        {"groups": [sum + 1, 1, 1], "payload": {"payload.last": [null, null]}},
    ]);
    let expected = json!({"tasks": tasks, "buffers": {"After": {"words": [1]}}});
    expect_when_written_too(shader("task", text), json!({"groups": [2, 1, 1]}), expected);
}

#[test]
fn barriers_stand_in_loops_and_branches() {
    for size in [32, 70, 256] {
        let text = format!(
            "layout(local_size_x = {size}) in;
            layout(push_constant) uniform P {{ uint rounds; }};
            struct Payload {{ uint values[{size}]; }};
            taskPayloadSharedEXT Payload payload;
            shared uint passed[{size}];
            void main() {{
                uint i = gl_LocalInvocationIndex, own[20], value = i;
                for (uint round = 0u; round < rounds; round++) {{
                    own[round] = value;
                    passed[i] = value;
                    barrier();
                    if (round != 1u) {{
                        value = passed[(i + 1u) % {size}u];
                        barrier();
                    }} else {{
                        barrier();
                        value += gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
                    }}
                    if (i % 3u == round) continue;
                    for (uint k = 0u; k < i % 4u; k++) value += 7u;
                }}
                payload.values[i] = value + own[i % rounds];
                EmitMeshTasksEXT(i + 2u, 1u, 1u);
            }}"
        );
        let mut rounds = vec![(0..size).collect::<Vec<usize>>()];
        for round in 0..4 {
            let last = &rounds[round];
            let passed = |i: usize| if round == 1 { last[i] + i } else { last[(i + 1) % size] };
            rounds.push((0..size).map(|i| passed(i) + if i % 3 == round { 0 } else { 7 * (i % 4) }).collect());
        }
        let values: Vec<usize> = (0..size).map(|i| rounds[4][i] + rounds[i % 4][i]).collect();
        let request = shader("task", &format!("#extension GL_KHR_shader_subgroup_basic : require\n{text}"));
        let expected = json!({"tasks": [{"groups": [2, 1, 1], "payload": {"payload.values": values}}]});
        expect(request, json!({"uniforms": {"rounds": [4]}}), expected);
    }
}

#[test]
fn a_payload_has_narrow_members() {
    let payload = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = 5) in;
        struct Payload { uint8_t bytes[5]; uint16_t words[5]; };
        taskPayloadSharedEXT Payload payload;";
    let task = "void main() {
            uint i = gl_LocalInvocationIndex;
            payload.bytes[i] = uint8_t(i + 1u);
            payload.words[i] = uint16_t(300u * i);
            EmitMeshTasksEXT(1u, 1u, 1u);
        }";
    let members = json!({"payload.bytes": [1, 2, 3, 4, 5], "payload.words": [0, 300, 600, 900, 1200]});
    expect(shader("task", &format!("{payload}{task}")), json!({}), json!({"tasks": [{"payload": members}]}));

    let mesh = "layout(points, max_vertices = 5, max_primitives = 1) out;
        layout(location = 0) flat out uint sum[];
        void main() {
            uint i = gl_LocalInvocationIndex;
            SetMeshOutputsEXT(5u, 1u);
            sum[i] = uint(payload.bytes[i]) + uint(payload.words[4u - i]) + uint(payload.bytes[1]);
            gl_PrimitivePointIndicesEXT[0] = 4u;
        }";
    let vertices = [1203, 904, 605, 306, 7].map(|sum| json!({"sum": [sum]}));
    let expected = json!({"meshes": [{"vertices": vertices}]});
    expect(shader("mesh", &format!("{payload}{mesh}")), json!({"uniforms": members}), expected);
}

#[test]
fn a_mesh_too_large_for_lds_is_refused() {
    let text = "layout(local_size_x = 1) in; layout(points, max_vertices = 256, max_primitives = 1) out;
        layout(location = 0) out vec4 many[][20];
        void main() { SetMeshOutputsEXT(1u, 1u); many[0][gl_WorkGroupID.x] = vec4(1.0); }";
    assert!(refusal(shader("mesh", text)).contains("more than 64 KiB"));
}

#[test]
fn a_mesh_shader_knows_its_draw() {
    let text = "layout(local_size_x = 1) in; layout(points, max_vertices = 1, max_primitives = 1) out;
        void main() {
            SetMeshOutputsEXT(1, 1);
            gl_MeshVerticesEXT[0].gl_Position = vec4(gl_DrawIDARB + 1);
            gl_PrimitivePointIndicesEXT[0] = 0;
        }";
    let text = format!("#extension GL_ARB_shader_draw_parameters : require\n{text}");
    let mesh = json!({"vertices": [{"gl_Position": ([1.0; 4])}], "primitives": [{"gl_PrimitivePointIndicesEXT": [0]}]});
    expect(shader("mesh", &text), json!({"groups": [1, 1, 1]}), json!({"meshes": [mesh]}));
}
