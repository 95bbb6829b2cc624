//! A module that glslang makes must mean what its GLSL does.

use shaderlens::{Emit, Request, Source, Verdict, compare, compile};

use crate::{glslang, optimized, request};

const FRAGMENT: &str = "#version 450
layout(binding = 0) uniform Scene { mat4 view; layout(row_major) mat3x2 warp; vec3 light; float gains[3]; } scene;
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform texture2D depths;
layout(binding = 3) uniform samplerShadow comparison;
layout(push_constant) uniform Draw { int mode; float cut; };
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 1, component = 2) in float fade;
layout(location = 0) out vec4 colour;
vec3 shade(sampler2D map, inout float weight) {
    weight *= scene.gains[uint(mode) % 3u];
    if (weight < 0.2) return vec3(0.5);
    return textureLod(map, scene.warp * vec3(uv, 1), 0).rgb * max(dot(normalize(normal), scene.light), 0);
}
void main() {
    float weight = fade;
    colour = scene.view * vec4(shade(albedo, weight), dFdx(uv.x));
    colour.a += weight * textureLod(sampler2DShadow(depths, comparison), vec3(uv, 0.5), 0);
    if (uv.y < cut - 1.0) discard;
}";

const COMPUTE: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
struct Item { uvec2 key; float16_t weights[3]; };
layout(binding = 0) readonly buffer Items { Item items[]; };
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(set = 1, binding = 1) buffer Sums { uint total; uint sums[]; };
layout(binding = 2) readonly buffer Unused { uint unused; };
shared uint tile[8];
const uint TABLE[4] = uint[](3, 1, 4, 1);
void main() {
    uint lane = gl_LocalInvocationIndex;
    tile[lane] = items[lane].key.y + words[lane];
    barrier();
    uint carry, sum = uaddCarry(tile[7 - lane], TABLE[lane & 3u], carry);
    atomicAdd(total, carry + uint(uint64_t(sum) * 0x12345678ul >> 32));
    sums[gl_GlobalInvocationID.x] = subgroupInclusiveAdd(sum);
}";

const GEOMETRY: &str = "#version 450
layout(lines) in;
layout(points, max_vertices = 4) out;
layout(location = 0) in Vertex { vec2 uv; flat int id; } vertices[];
layout(location = 0, xfb_offset = 4) out vec2 uv;
layout(location = 1, stream = 1, xfb_buffer = 2, xfb_offset = 0, xfb_stride = 32) out dvec2 precise_place;
void main() {
    for (int i = 0; i < 2; i++) {
        gl_Position = gl_in[i].gl_Position;
        uv = vertices[i].uv * vertices[1 - i].id;
        EmitStreamVertex(0);
        precise_place = dvec2(gl_in[i].gl_Position.zw);
        EmitStreamVertex(1);
    }
}";

const TESS_CONTROL: &str = "#version 450
layout(vertices = 3) out;
layout(location = 0) in vec3 place[];
layout(location = 0) out vec3 moved[];
layout(location = 1) patch out float size;
void main() {
    moved[gl_InvocationID] = place[2 - gl_InvocationID];
    barrier();
    size = distance(moved[0], moved[1]);
    gl_TessLevelOuter[gl_InvocationID] = 2.0;
}";

const MESH: &str = "#version 450
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 2) in;
layout(lines, max_vertices = 2, max_primitives = 1) out;
taskPayloadSharedEXT float height;
layout(location = 0) perprimitiveEXT out Line { float size; } sizes[];
vec2 ends[2] = vec2[](vec2(1, 2), vec2(3, 4));
void main() {
    SetMeshOutputsEXT(2, 1);
    gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = vec4(ends[gl_LocalInvocationIndex], height, 1);
    if (gl_LocalInvocationIndex == 1) {
        gl_PrimitiveLineIndicesEXT[0] = uvec2(1, 0);
        gl_MeshPrimitivesEXT[0].gl_CullPrimitiveEXT = height < 0;
        sizes[0].size = 2 * height;
    }
}";

const RAY_QUERY: &str = "#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) uniform sampler2D map;
layout(location = 0) pervertexEXT in vec3 corners[];
layout(location = 0) out vec4 colour;
bool is_blocked(rayQueryEXT query) {
    rayQueryProceedEXT(query);
    return rayQueryGetIntersectionTypeEXT(query, true) != 0;
}
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 1, corners[1] * gl_BaryCoordEXT.y, 0, vec3(0, 0, 1), 9);
    bool is_there = sparseTexelsResidentARB(sparseTextureLodARB(map, corners[2].xy, 0, colour));
    colour.a = float(is_there) + 2 * float(is_blocked(query));
}";

const INTERPOLATION: &str = "#version 450
#extension GL_EXT_fragment_shader_barycentric : require
struct Tag { int id; float weight; };
layout(location = 0) in Varyings { flat Tag tag; centroid vec2 uv; };
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(interpolateAtCentroid(gl_BaryCoordEXT).xy + uv, tag.id * tag.weight, gl_HelperInvocation);
}";

pub const SHADERS: [(&str, &str); 7] = [
    ("a.frag", FRAGMENT),
    ("a.comp", COMPUTE),
    ("a.geom", GEOMETRY),
    ("a.tesc", TESS_CONTROL),
    ("a.mesh", MESH),
    ("rays.frag", RAY_QUERY),
    ("inputs.frag", INTERPOLATION),
];

fn verdict(name: &str, text: &str, module: &[u8]) -> (Verdict, String) {
    let compared = compare(&Request::new([Source::new(name, text)]), &request(module), None);
    assert!(compared.ok, "{name}: {:?}", compared.diagnostics);
    (compared.stages[0].verdict, format!("{name}: {}", compared.stages[0].detail))
}

#[test]
fn a_module_is_the_same_as_its_source() {
    for (name, text) in SHADERS {
        let Some(plain) = glslang(name, text, &[]) else { return };
        let Some(optimized) = optimized(&plain, &[]) else { return };
        for module in [plain, optimized] {
            let (verdict, detail) = verdict(name, text, &module);
            assert_eq!(verdict, Verdict::Same, "{detail}");
        }
    }
}

#[test]
fn a_module_without_names_is_matched_by_location_and_binding() {
    for (name, text) in &SHADERS[..2] {
        let Some(stripped) = glslang(name, text, &["-g0"]) else { return };
        let (same, detail) = verdict(name, text, &stripped);
        assert_eq!(same, Verdict::Same, "{detail}");

        let changed = text.replace("scene.light", "scene.light.zyx").replace("7 - lane", "lane");
        let (different, detail) = verdict(name, &changed, &stripped);
        assert_eq!(different, Verdict::Differs, "{detail}");
    }
}

#[test]
fn an_array_keeps_its_stride_when_the_optimiser_drops_members() {
    let text = "#version 450
        struct Light { vec4 place; vec4 colour; vec4 unused; };
        layout(set = 0, binding = 0) uniform Lights { Light lights[4]; };
        layout(location = 0) out vec4 lit;
        void main() { lit = lights[1].colour * lights[int(gl_FragCoord.x) & 3].place; }";
    let Some(plain) = glslang("a.frag", text, &[]) else { return };
    let Some(trimmed) = optimized(&plain, &["--eliminate-dead-members"]) else { return };
    let (verdict, detail) = verdict("a.frag", text, &trimmed);
    assert_eq!(verdict, Verdict::Same, "{detail}");
}

#[test]
fn transform_feedback_is_laid_out_as_from_glsl() {
    let Some(module) = glslang("a.geom", GEOMETRY, &[]) else { return };
    let [from_glsl, from_spirv] = [Request::new([Source::new("a.geom", GEOMETRY)]), request(&module)].map(|request| {
        let xfb = compile(&request).xfb.unwrap();
        let buffers: Vec<_> = xfb.buffers.iter().map(|buffer| (buffer.index, buffer.stride, buffer.stream)).collect();
        let varyings = xfb.varyings.into_iter().map(|found| (found.name, found.buffer, found.offset, found.glsl_type));
        (buffers, varyings.collect::<Vec<_>>())
    });
    assert_eq!(from_glsl.0, [(0, 12, 0), (2, 32, 1)]);
    assert_eq!(from_spirv, from_glsl);
}

#[test]
fn glsl_and_spirv_written_from_a_module_mean_the_same() {
    let Some(module) = glslang("a.frag", FRAGMENT, &[]) else { return };
    let mut request = request(&module);
    request.emit = Some(vec![Emit::Glsl, Emit::Spirv]);
    let compiled = compile(&request);
    assert!(compiled.ok, "{:?}", compiled.diagnostics);
    let stage = &compiled.stages[0];

    let words: Vec<u8> = stage.spirv.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
    let (verdict, detail) = verdict("a.frag", stage.glsl.as_ref().unwrap(), &words);
    assert_eq!(verdict, Verdict::Same, "{detail}");
}

/// The text of the line that the first instruction with this mnemonic is mapped to.
fn line_of(module: &[u8], mnemonic: &str) -> String {
    let compiled = compile(&request(module));
    let stage = &compiled.stages[0];
    let line = stage.asm.as_ref().unwrap().lines().position(|line| line.contains(mnemonic)).unwrap();
    let location = &stage.locations[stage.asm_lines[line].unwrap() as usize];
    let file = compiled.files.iter().find(|file| file.name == location.file).unwrap();
    file.text.lines().nth(location.line as usize - 1).unwrap().into()
}

#[test]
fn instructions_are_mapped_to_the_embedded_source_or_the_disassembly() {
    let text = "#version 450\r\n// é in a comment\r\nlayout(location = 0) in float x;\r\nlayout(location = 0) out float y;\r\n\
        void main() {\r\n    float root = sqrt(x);\r\n    y = exp2(root);\r\n}\r\n";
    for debug_information in [&["-g"][..], &["-gVS"], &["-g", "--target-env", "spirv1.0"]] {
        let Some(module) = glslang("a.frag", text, debug_information) else { return };
        assert_eq!(line_of(&module, "v_sqrt_f32").trim(), "float root = sqrt(x);", "{debug_information:?}");
        assert_eq!(line_of(&module, "v_exp_f32").trim(), "y = exp2(root);", "{debug_information:?}");
    }
    let mut later_revision = glslang("a.frag", text, &["-gVS"]).unwrap();
    let name = later_revision.windows(10).position(|bytes| bytes == b"DebugInfo.").unwrap();
    later_revision[name..name + 13].copy_from_slice(b"DebugInfo.102");
    assert_eq!(line_of(&later_revision, "v_sqrt_f32").trim(), "float root = sqrt(x);");

    let module = glslang("a.frag", text, &[]).unwrap();
    assert!(line_of(&module, "v_sqrt_f32").contains("Sqrt"));
}
