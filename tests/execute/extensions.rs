use serde_json::{Value, json};

use crate::harness::{LANES, each_way, expect, expect_when_written_too, fragment, source};

fn with(extension: &str, name: &str, text: &str) -> Value {
    source(name, &format!("#extension GL_{extension} : require\n{text}"))
}

#[test]
fn barycentrics_blend_the_inputs_of_each_vertex() {
    let text = "#extension GL_EXT_fragment_shader_barycentric : require
        pervertexEXT in int corner[];
        void main() { colour = vec4(gl_BaryCoordEXT.xy, gl_BaryCoordNoPerspEXT.z, corner[int(gl_FragCoord.x) % 3]); }";
    fragment(text, json!({"inputs": {"corner": [5, -6, 7]}}), |[x, _], [u, v]| {
        Some([1.0 - u - v, u, v, [5.0, -6.0, 7.0][x as usize % 3]])
    });
}

#[test]
fn the_shading_rate_gives_the_size_of_a_fragment() {
    let text = "#extension GL_EXT_fragment_shading_rate : require
        #extension GL_EXT_fragment_invocation_density : require
        void main() { colour = vec4(gl_ShadingRateEXT, gl_FragSizeEXT, gl_FragInvocationCountEXT); }";
    fragment(text, json!({"shading_rate": 9}), |_, _| Some([9.0, 4.0, 2.0, 1.0]));

    let text = "void main() { gl_PrimitiveShadingRateEXT = gl_VertexIndex | gl_ShadingRateFlag2HorizontalPixelsEXT; }";
    let outputs = json!([{"gl_PrimitiveShadingRateEXT": [4]}, {"gl_PrimitiveShadingRateEXT": [5]}]);
    expect_when_written_too(
        with("EXT_fragment_shading_rate", "a.vert", text),
        json!({"vertices": 2}),
        json!({"outputs": outputs}),
    );
}

#[test]
fn quads_vote() {
    let text = "#extension GL_KHR_shader_subgroup_vote : require
        #extension GL_EXT_shader_quad_control : require
        layout(full_quads) in;
        void main() {
            ivec2 at = ivec2(gl_FragCoord);
            colour = vec4(subgroupQuadAny(at == ivec2(3, 2)), subgroupQuadAll(at.x < 5), subgroupQuadAny(at.x == 11), subgroupAll(at.x >= 0));
        }";
    fragment(text, json!({}), |[x, y], _| Some([x / 2 == 1 && y / 2 == 1, x < 4, x == 10, true].map(f32::from)));
}

#[test]
fn sparse_lookups_tell_which_levels_are_missing() {
    let text = "layout(set = 0, binding = 0) uniform sampler2D t; layout(location = 0) out vec4 colour;
        void main() {
            vec4 fine, fetched, unused;
            float level = floor(gl_FragCoord.x);
            bool has_fine = sparseTexelsResidentARB(sparseTextureLodARB(t, vec2(0.5), level, fine));
            bool has_fetched = sparseTexelsResidentARB(sparseTexelFetchARB(t, ivec2(0), int(level), fetched));
            bool has_gathered = sparseTexelsResidentARB(sparseTextureGatherARB(t, vec2(0.5), unused));
            colour = vec4(has_fine ? fine.y : -1.0, has_fetched ? fetched.w : -1.0, has_gathered, 0.0);
        }";
    let texture = json!({"size": [2, 2], "levels": 2, "missing_levels": 1, "nearest": true, "texels": (0..20).collect::<Vec<_>>()});
    let outputs = json!([{"colour": [-1.0, -1.0, 0.0, 0.0]}, {"colour": [17.0, 19.0, 0.0, 0.0]}]);
    let job = json!({"size": [2, 1], "textures": {"t": texture}});
    expect_when_written_too(with("ARB_sparse_texture2", "a.frag", text), job, json!({"outputs": outputs}));
}

#[test]
fn handles_pick_textures_and_images() {
    let text = "layout(local_size_x = 1) in;
        layout(std140) uniform Material { sampler2D maps[2]; uvec2 target; };
        void main() {
            vec4 sum = textureLod(maps[0], vec2(0.5), 0.0) + 10.0 * texelFetch(maps[1], ivec2(0), 0);
            imageStore(image2D(target), ivec2(0), sum);
        }";
    let texel = |value: u32| json!({"size": [1, 1], "texels": ([value; 4])});
    let job = json!({
        "uniforms": {"maps": [7, 2], "target": [3, 0]},
        "textures": {"sampler2D(2)": texel(4), "sampler2D(7)": texel(1), "image2D(3)": texel(0)},
    });
    expect(
        with("ARB_bindless_texture", "a.comp", text),
        job,
        json!({"textures": {"image2D(3)": {"texels": ([41.0; 4])}}}),
    );
}

#[test]
fn the_framebuffer_is_read_back() {
    let text = "inout vec4 colour;
        void main() { colour = colour.wzyx * 2.0; }";
    let held = json!({"size": [2, 1], "texels": [1, 2, 3, 4, 5, 6, 7, 8]});
    let job = json!({"size": [2, 1], "textures": {"gl_LastFragData[0]": held}});
    let outputs = json!([{"colour": [8.0, 6.0, 4.0, 2.0]}, {"colour": [16.0, 14.0, 12.0, 10.0]}]);
    expect(with("EXT_shader_framebuffer_fetch", "a.frag", text), job, json!({"outputs": outputs}));
}

#[test]
fn the_stencil_is_written() {
    for (value, expected) in [("int(gl_FragCoord.x) * 20", [0, 20, 40]), ("7", [7; 3])] {
        let text = format!(
            "out vec4 colour;
            void main() {{ colour = vec4(1.0); gl_FragDepth = 0.5; gl_FragStencilRefARB = {value}; }}"
        );
        let pixel = |stencil| json!({"colour": ([1.0; 4]), "gl_FragDepth": [0.5], "gl_FragStencilRefARB": [stencil]});
        let request = with("ARB_shader_stencil_export", "a.frag", &text);
        expect(request, json!({"size": [3, 1]}), json!({"outputs": expected.map(pixel)}));
    }
}

#[test]
fn each_invocation_learns_its_own_residency() {
    let text = format!(
        "layout(local_size_x = {LANES}) in;
        layout(set = 0, binding = 0) uniform sampler2D t;
        layout(set = 0, binding = 1, r32f) uniform image2D missing;
        layout(set = 0, binding = 2, r32f) uniform image2D present;
        layout(set = 0, binding = 3) buffer Out {{ uint results[]; }};
        void main() {{
            uint i = gl_LocalInvocationIndex;
            vec4 texel, stored, unused;
            bool is_there = sparseTexelsResidentARB(sparseTextureLodARB(t, vec2(0.5), float(i % 3u == 0u), texel));
            uint images = uint(sparseTexelsResidentARB(sparseImageLoadARB(missing, ivec2(0), unused)));
            images += 2u * uint(sparseTexelsResidentARB(sparseImageLoadARB(present, ivec2(0), stored)));
            results[i] = (is_there ? uint(texel.z) : 0u) + 100u * images + 1000u * uint(stored.x);
        }}"
    );
    let textures = json!({
        "t": {"size": [2, 2], "levels": 2, "missing_levels": 1, "nearest": true, "texels": (0..20).collect::<Vec<_>>()},
        "missing": {"size": [1, 1], "missing_levels": 1},
        "present": {"size": [1, 1], "texels": [5, 0, 0, 1]},
    });
    let job = json!({"textures": textures, "buffers": {"Out": {"words": vec![0; LANES as usize]}}});
    let words: Vec<u32> = (0..LANES).map(|i| if i % 3 == 0 { 5218 } else { 5200 }).collect();
    expect(with("ARB_sparse_texture2", "a.comp", &text), job, json!({"buffers": {"Out": {"words": words}}}));
}

#[test]
fn a_storage_image_has_several_samples() {
    let text = "layout(local_size_x = 4, local_size_y = 2) in;
        layout(set = 0, binding = 0, r32ui) uniform uimage2DMS picture;
        void main() {
            ivec2 pixel = ivec2(gl_LocalInvocationID.x, 0);
            int which = int(gl_LocalInvocationID.y);
            uint size = uint(100 * imageSize(picture).x + 10 * imageSamples(picture));
            imageStore(picture, pixel, which, imageLoad(picture, pixel, which) + size);
            imageAtomicAdd(picture, pixel, which, 1000u * uint(which));
        }";
    let texels = |red: fn(u32) -> u32| (0..8).flat_map(|index| [red(index), 0, 0, 1]).collect::<Vec<_>>();
    let job = json!({"textures": {"picture": {"size": [4, 1], "texels": texels(|index| index)}}});
    let expected = json!({"textures": {"picture": {"texels": texels(|index| index + 420 + 1000 * (index % 2))}}});
    expect(source("a.comp", text), job, expected);
}

#[test]
fn a_critical_section_runs() {
    let text = "layout(pixel_interlock_ordered) in; layout(set = 0, binding = 0) coherent buffer Out { uint seen[]; };
        void main() { beginInvocationInterlockARB(); seen[uint(gl_FragCoord.x)] += 2u; endInvocationInterlockARB(); }";
    let job = json!({"size": [3, 1], "buffers": {"Out": {"words": [1, 2, 3, 4]}}});
    expect_when_written_too(
        with("ARB_fragment_shader_interlock", "a.frag", text),
        job,
        json!({"buffers": {"Out": {"words": [3, 4, 5, 4]}}}),
    );
}

#[test]
fn a_compute_shader_takes_derivatives_over_squares() {
    let text = "layout(local_size_x = 6, local_size_y = 4, local_size_z = 3, derivative_group_quadsNV) in;
        layout(set = 0, binding = 0) buffer Out { uint results[]; };
        void main() {
            vec3 at = vec3(gl_LocalInvocationID);
            results[gl_LocalInvocationIndex] = uint(dFdxFine(at.x * at.x) + 100.0 * dFdyFine(at.x * at.y) + 10000.0 * at.z);
        }";
    let words: Vec<u32> =
        (0..72).map(|index| 2 * ((index % 6) & !1) + 1 + 100 * (index % 6) + 10000 * (index / 24)).collect();
    let job = json!({"buffers": {"Out": {"words": vec![0; 72]}}});
    expect_when_written_too(
        with("NV_compute_shader_derivatives", "a.comp", text),
        job,
        json!({"buffers": {"Out": {"words": words}}}),
    );
}

#[test]
fn floats_have_atomic_extremes_and_sums_everywhere() {
    let text = format!(
        "#extension GL_EXT_shader_atomic_float : require
        layout(local_size_x = {LANES}) in;
        layout(set = 0, binding = 0) buffer Out {{ double sum; float least; float most; }};
        layout(set = 0, binding = 1, r32f) uniform image2D picture;
        void main() {{
            float i = float(gl_LocalInvocationIndex);
            atomicAdd(sum, double(i)); atomicMin(least, 3.0 - i); atomicMax(most, i);
            imageAtomicAdd(picture, ivec2(0), 0.5);
        }}"
    );
    let sum = f64::from((0..LANES).sum::<u32>()).to_bits();
    let words = [sum as u32, (sum >> 32) as u32, (-76f32).to_bits(), 79f32.to_bits()];
    let expected =
        json!({"buffers": {"Out": {"words": words}}, "textures": {"picture": {"texels": [40.0, 0.0, 0.0, 1.0]}}});
    expect_when_written_too(with("EXT_shader_atomic_float2", "a.comp", &text), json!({}), expected);
}

#[test]
fn subgroups_rotate() {
    let text = "layout(local_size_x = 64) in; layout(set = 0, binding = 0) buffer Out { uint results[]; };
        void main() { uint i = gl_LocalInvocationIndex; results[i] = 100u * subgroupRotate(i, 5u) + subgroupClusteredRotate(i, 1u, 4u); }";
    each_way(
        with("KHR_shader_subgroup_rotate", "a.comp", text),
        json!({"buffers": {"Out": {"words": vec![0; 64]}}}),
        |ran, wave| {
            let rotated = |i: u32, by, size| i / size * size + (i + by) % size;
            let words: Vec<_> = (0..64).map(|i| 100 * rotated(i, 5, wave) + rotated(i, 1, 4)).collect();
            crate::harness::close(&ran["buffers"]["Out"]["words"], &json!(words))
        },
    );
}

#[test]
fn both_clocks_advance() {
    for (extension, clock) in
        [("ARB_shader_clock", "clock2x32ARB"), ("EXT_shader_realtime_clock", "clockRealtime2x32EXT")]
    {
        let text = format!(
            "layout(local_size_x = 1) in;
            layout(set = 0, binding = 0) buffer Out {{ uint count; uint has_advanced; }};
            void main() {{
                uint before = {clock}().x;
                atomicAdd(count, 1u);
                has_advanced = uint({clock}().x > before);
            }}"
        );
        let expected = json!({"buffers": {"Out": {"words": [1, 1]}}});
        expect_when_written_too(with(extension, "a.comp", &text), json!({}), expected);
    }
}
