use serde_json::json;

use crate::harness::{expect, source};

#[test]
fn vertices_over_several_waves_with_transform_feedback() {
    let text = "in vec2 corner; in dvec3 far; uniform mat2 turn;
        layout(xfb_buffer = 1, xfb_offset = 4, xfb_stride = 16) out uvec2 id;
        out vec3 other;
        void main() {
            gl_Position = vec4(turn * corner, 0.0, 1.0);
            gl_PointSize = corner.x;
            id = uvec2(gl_VertexID, far.z);
            other = vec3(corner, gl_VertexID);
        }";
    let job = json!({"vertices": 70, "inputs": {"corner": [1, 2, 3, 4], "far": [0, 0, 9]}, "uniforms": {"turn": [0, 1, -1, 0]}});
    let vertex = |id: u32| {
        let [x, y] = [1.0, 2.0].map(|first| first + 2.0 * f64::from(id % 2));
        json!({"gl_Position": [-y, x, 0.0, 1.0], "gl_PointSize": [x], "id": [id, 9], "other": [x, y, f64::from(id)]})
    };
    let captured: Vec<_> = (0..70).flat_map(|id| [None, Some(id), Some(9), None]).collect();
    expect(
        source("a.vert", text),
        job,
        json!({"outputs": (0..70).map(vertex).collect::<Vec<_>>(), "xfb": [[], captured]}),
    );
}

#[test]
fn a_vertex_shader_before_a_geometry_shader() {
    let vertex =
        "#version 460\nin vec2 at; out vec2 onward; void main() { onward = at.yx; gl_Position = vec4(at, at); }";
    let geometry = "#version 460\nlayout(points) in; layout(points, max_vertices = 1) out; in vec2 onward[];
        void main() { gl_Position = gl_in[0].gl_Position + onward[0].x; EmitVertex(); }";
    let request = json!({"sources": [{"name": "a.vert", "text": vertex}, {"name": "a.geom", "text": geometry}]});
    let outputs = json!([{"onward": [2.0, 1.0], "gl_Position": [1.0, 2.0, 1.0, 2.0]}, {"onward": [4.0, 3.0]}]);
    expect(request, json!({"inputs": {"at": [1, 2, 3, 4]}}), json!({"outputs": outputs}));
}

#[test]
fn a_control_shader_reads_its_neighbours_outputs() {
    let text = "layout(vertices = 3) out; in int weight[]; out int doubled[]; patch out int total;
        void main() {
            doubled[gl_InvocationID] = 2 * weight[gl_PatchVerticesIn - 1 - gl_InvocationID];
            barrier();
            if (gl_InvocationID == 1) { total = doubled[0] + doubled[2]; gl_TessLevelInner[1] = 4.0; }
        }";
    let expected = json!({
        "outputs": [{"doubled": [8]}, {"doubled": [6]}, {"doubled": [4]}],
        "patch": {"total": [12], "gl_TessLevelInner": [null, 4.0]},
    });
    expect(source("a.tesc", text), json!({"inputs": {"weight": [1, 2, 3, 4]}}), expected);
}

#[test]
fn an_evaluation_shader_blends_its_patch() {
    let text = "layout(triangles) in; in float height[]; patch in vec2 shift; out float blended;
        void main() { blended = shift.y; for (int k = 0; k < gl_PatchVerticesIn; k++) blended += gl_TessCoord[k] * height[k]; }";
    let job = json!({"inputs": {"height": [1, 10, 100], "shift": [0, 1000]}, "tess_coords": [[1, 0], [0.25, 0.25]]});
    expect(source("a.tese", text), job, json!({"outputs": [{"blended": [1001.0]}, {"blended": [1052.75]}]}));
}

#[test]
fn a_geometry_shader_emits_strips_and_captures_them() {
    let text = "layout(lines, invocations = 2) in; layout(line_strip, max_vertices = 4) out; in int base[];
        layout(xfb_offset = 0) out int number;
        void main() {
            for (int k = 0; k < 2 + 2 * gl_InvocationID; k++) {
                number = base[gl_InvocationID] + k;
                EmitVertex();
                if (k == 1) EndPrimitive();
            }
        }";
    let strips = json!([{"vertices": [0, 1]}, {"vertices": [2, 3]}, {"vertices": [4, 5]}]);
    expect(
        source("a.geom", text),
        json!({"inputs": {"base": [10, 20]}}),
        json!({"strips": strips, "xfb": [[10, 11, 20, 21, 22, 23]]}),
    );
}

#[test]
fn narrow_outputs_are_captured_at_their_own_width() {
    let text = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(xfb_offset = 0) out f16vec2 halves; layout(xfb_offset = 4) out int16_t negated;
        layout(xfb_offset = 6) out u8vec2 bytes;
        void main() { halves = f16vec2(gl_VertexID, -2); negated = int16_t(-gl_VertexID); bytes = u8vec2(7, gl_VertexID); }";
    let captured = [0xc000_0000_u32, 0x0007_0000, 0xc000_3c00, 0x0107_ffff];
    expect(source("a.vert", text), json!({"vertices": 2}), json!({"xfb": [captured]}));
}
