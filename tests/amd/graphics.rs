//! Interpolation, exports, typed buffers and images. Compute kernels do not reach these, so the expected values are
//! worked out from the specifications.

use amd::isa::{
    BufferFormat, ExportTarget, Numeric,
    WaveSize::{Wave32, Wave64},
};
use amd_emulator::*;
use run::texture::*;

use crate::bench::{Bench, floats, words};
use crate::{RDNA3, llvm, model};

#[test]
fn each_quad_interpolates_its_own_primitive() {
    let text = "s_mov_b32 m0, 0x10040; lds_param_load v3, attr1.y; v_interp_p10_f32 v4, v3, v1, v3;
        v_interp_p2_f32 v4, v3, v2, v4; exp mrt1 off, v4, off, off done";
    let Some(mut bench) = Bench::new(text, &RDNA3, Wave32) else { return };
    let result = bench.run(|group| {
        for (primitive, coefficients) in [(0, [1.0, 10.0, 100.0]), (1, [2.0, 20.0, 200.0])] {
            group.set_parameter(0x10040, primitive, 1, 1, coefficients.map(f32::to_bits)).unwrap();
        }
        group.waves[0].set_vgpr(1, |lane| (lane as f32).to_bits());
        group.waves[0].set_vgpr(2, |_| 0.5f32.to_bits());
        group.waves[0].set_exec(0b1000_0100);
    });
    let [export] = &result.unwrap().exports[..] else { panic!("expected one export") };
    assert_eq!((export.target, export.done, export.exec), (ExportTarget::mrt(1), true, 0b1000_0100));
    let [None, Some(green), None, None] = &export.channels else { panic!("expected only green") };
    assert_eq!([green[2], green[7]].map(f32::from_bits), [71.0, 242.0]);
}

#[test]
fn the_attribute_ring_interleaves_32_vertices() {
    let text = "v_add_nc_u32 v4, 16, v0; buffer_store_b128 v[4:7], v4, s[0:3], 0 idxen offset:16; exp pos0 v0, v0, v0, v0 done";
    let Some(mut bench) = Bench::new(text, &RDNA3, Wave32) else { return };
    let address = bench.memory.allocate(vec![0; 2048]);
    let swizzle = Some(Swizzle { element_bytes: 16, index_stride: 32 });
    let ring = BufferDescriptor { swizzle, ..BufferDescriptor::structured(address, 32, 64) };
    assert!(bench.run(|group| group.waves[0].set_sgprs(0, &ring.pack())).unwrap().exports[0].stores_pending);
    let first_word = |offset| bench.memory.dwords(address + offset, 1).unwrap()[0];
    assert_eq!([512 + 16 * 16, 512 + 16 * 31, 1024, 1536, 1536 + 16].map(first_word), [16, 31, 0, 32, 33]);
}

#[test]
fn typed_buffers_convert_and_check_their_range() {
    let text = "buffer_load_format_xyzw v[4:7], v0, s[0:3], 0 idxen;
        tbuffer_load_format_xyzw v[8:11], v0, s[0:3], 0 format:[BUF_FMT_2_10_10_10_SINT] idxen; s_waitcnt vmcnt(0);
        tbuffer_store_format_xy v[4:5], v0, s[0:3], 0 format:[BUF_FMT_16_16_FLOAT] idxen";
    let Some(mut bench) = Bench::new(text, &RDNA3, Wave32) else { return };
    let address = bench.memory.allocate_dwords(&[0, 0x4030_7f80]);
    let format = Some(BufferFormat { channels: &[8, 8], numeric: Numeric::Snorm });
    let buffer = BufferDescriptor { format, ..BufferDescriptor::structured(address, 4, 2) };
    let wave = bench.run(|group| group.waves[0].set_sgprs(0, &buffer.pack())).unwrap();
    assert_eq!(floats(&wave, 4, 1), [-1.0, 1.0, 0.0, 1.0]);
    assert_eq!(words(&wave, 8, 1), [-128i32 as u32, 31, 3, 1]);
    assert_eq!(floats(&wave, 4, 2), [0.0; 4]);
    assert_eq!(bench.memory.dwords(address, 2).unwrap(), [0, 0x3c00_bc00]);
}

/// Texels that hold their own x, y, slice and level.
fn self_describing(layout: Layout) -> Vec<u8> {
    let mut bytes = Vec::new();
    for level in 0..layout.levels {
        let [width, height, depth] = layout.level_size(level);
        for index in 0..width * height * depth * layout.layers {
            let texel = [index % width, index / width % height, index / width / height, level];
            bytes.extend(texel.map(|channel| (channel as f32).to_le_bytes()).as_flattened());
        }
    }
    bytes
}

const SQUARE: Layout = Layout { levels: 3, ..Layout::new(Shape::D2, [4, 4, 1]) };
const LINEAR: Sampler = Sampler::new(Filter::Linear);
const NEAREST: Sampler = Sampler::new(Filter::Nearest);

/// Runs `text` with the image in s[0:7], the sampler in s[8:11] and each lane's addresses from v8 on, and expects
/// v[4:7] of lane 0 to be `expected`.
fn check_image<const N: usize>(
    text: &str,
    layout: Layout,
    sampler: Sampler,
    addresses: impl Fn(usize) -> [f32; N],
    expected: [f32; 4],
) {
    let Some(mut bench) = Bench::new(text, &RDNA3, Wave32) else { return };
    let image = ImageDescriptor::new(bench.memory.allocate(self_describing(layout)), layout);
    let result = bench.run(|group| {
        let wave = &mut group.waves[0];
        wave.set_sgprs(0, &image.pack(model(&RDNA3)));
        wave.set_sgprs(8, &sampler_descriptor(&sampler));
        for index in 0..N {
            wave.set_vgpr(8 + index as u16, |lane| addresses(lane)[index].to_bits());
        }
        wave.set_exec(1);
    });
    assert_eq!(floats(&result.unwrap(), 4, 0), expected, "{text}");
}

fn check_sample<const N: usize>(
    opcode: &str,
    dim: &str,
    layout: Layout,
    sampler: Sampler,
    addresses: [f32; N],
    expected: [f32; 4],
) {
    let dmask = if opcode.contains("gather") { 1 } else { 15 };
    let text = format!("image_{opcode} v[4:7], v[8:{}], s[0:7], s[8:11] dmask:{dmask} dim:SQ_RSRC_IMG_{dim}", 7 + N);
    check_image(&text, layout, sampler, |_| addresses, expected);
}

#[test]
fn filters_blend_texels_and_levels() {
    check_sample("sample_lz", "2D", SQUARE, NEAREST, [0.6, 0.9], [2.0, 3.0, 0.0, 0.0]);
    check_sample("sample_lz", "2D", SQUARE, LINEAR, [0.5, 0.4375], [1.5, 1.25, 0.0, 0.0]);
    check_sample("sample_l", "2D", SQUARE, LINEAR, [0.5, 0.5, 0.25], [1.25, 1.25, 0.0, 0.25]);
    check_sample("sample_d", "2D", SQUARE, NEAREST, [0.0, 0.5, 0.25, 0.0, 0.6, 0.1], [1.0, 0.0, 0.0, 1.0]);
    check_sample("sample_lz", "3D", Layout::new(Shape::D3, [2; 3]), LINEAR, [0.25, 0.75, 0.5], [0.0, 1.0, 0.5, 0.0]);
    check_sample(
        "sample_lz",
        "2D_ARRAY",
        Layout { layers: 3, ..SQUARE },
        NEAREST,
        [0.0, 0.3, 9.0],
        [0.0, 1.0, 2.0, 0.0],
    );
}

#[test]
fn addresses_of_16_bits_are_packed_in_pairs() {
    let pair = |low: u32, high: u32| f32::from_bits(low | high << 16);
    let [quarter, half, one] = [0x3400, 0x3800, 0x3c00];
    let sample = "image_sample_l v[4:7], v[8:9], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D a16";
    check_image(sample, SQUARE, LINEAR, |_| [pair(half, half), pair(quarter, one)], [1.25, 1.25, 0.0, 0.25]);
    let gradients = "image_sample_d v[4:7], v[8:12], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D a16";
    check_image(gradients, SQUARE, NEAREST, |_| [0.0, 0.5, 0.25, 0.0, pair(half, quarter)], [1.0, 0.0, 0.0, 1.0]);
    let biased = "image_sample_b v[4:7], v[8:9], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D a16";
    let one_texel_apart = |lane| [pair(one, 0), pair([0, quarter][lane % 2], [half, 0x3a00][lane / 2 % 2])];
    check_image(biased, SQUARE, NEAREST, one_texel_apart, [0.0, 1.0, 0.0, 1.0]);
    let load = "image_load v[4:7], v8, s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D a16";
    check_image(load, SQUARE, NEAREST, |_| [pair(3, 2)], [3.0, 2.0, 0.0, 0.0]);
}

#[test]
fn channels_of_16_bits_are_packed_in_pairs() {
    let text = "v_mov_b32 v6, 1.0; v_mov_b32 v7, 2.0;
        image_sample_l v[4:5], v[8:10], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D d16";
    let [first, second] = [0x3d00_3d00, 0x3400_0000].map(f32::from_bits);
    check_image(text, SQUARE, LINEAR, |_| [0.5, 0.5, 0.25], [first, second, 1.0, 2.0]);
}

#[test]
fn a_cube_keeps_its_face_when_its_layer_is_clamped() {
    let cubes = Layout { layers: 12, ..Layout::new(Shape::Cube, [1; 3]) };
    check_sample("sample_lz", "CUBE", cubes, NEAREST, [1.5, 1.5, 3.0 - 16.0], [0.0, 0.0, 3.0, 0.0]);
    check_sample("sample_lz", "CUBE", cubes, NEAREST, [1.5, 1.5, 3.0 + 32.0], [0.0, 0.0, 9.0, 0.0]);
}

#[test]
fn a_mixed_multiply_add_takes_either_half_of_its_literal() {
    // The assembler cannot spell it: v_fma_mix_f32 v1, lo(0x34003a00), v0, hi(0x34003a00), with 0.75 and 0.25.
    let Some(mut bench) = Bench::new(".long 0xcc206001, 0x0bfe00ff, 0x34003a00", &RDNA3, Wave32) else { return };
    let wave = bench.run(|group| group.waves[0].set_vgpr(0, |_| 4f32.to_bits())).unwrap();
    assert_eq!(floats(&wave, 1, 0), [3.25]);
}

#[test]
fn a_buffer_descriptor_reaches_the_upper_half_of_the_address_space() {
    let text =
        "s_buffer_load_b32 s4, s[0:3], 0; buffer_load_b32 v2, off, s[0:3], 0 offset:4; s_waitcnt 0; v_mov_b32 v1, s4";
    let Some(mut bench) = Bench::new(text, &RDNA3, Wave32) else { return };
    bench.memory.skip_to(0xffff_8000 << 32);
    let buffer = BufferDescriptor::raw(bench.memory.allocate_dwords(&[7, 9]), 8);
    let wave = bench.run(|group| group.waves[0].set_sgprs(0, &buffer.pack())).unwrap();
    assert_eq!(words(&wave, 1, 0), [7, 9]);
}

#[test]
fn wrexec_gives_the_new_mask_where_saveexec_gives_the_old() {
    let text = "s_mov_b32 exec_lo, 3; s_and_not1_wrexec_b32 s0, 15; v_mov_b32 v1, s0";
    let Some(mut bench) = Bench::new(text, &RDNA3, Wave32) else { return };
    let wave = bench.run(|_| {}).unwrap();
    assert_eq!((wave.exec(), words(&wave, 1, 2)), (12, [12]));
}

#[test]
fn coordinates_wrap() {
    use Wrap::*;
    for (wrap, x) in [(Repeat, 2.0), (MirroredRepeat, 1.0), (ClampToEdge, 0.0), (MirrorClampToEdge, 1.0)] {
        check_sample(
            "sample_lz",
            "2D",
            SQUARE,
            Sampler { wrap: [wrap; 3], ..NEAREST },
            [-0.3, 0.0],
            [x, 0.0, 0.0, 0.0],
        );
    }
    let bordered = Sampler { wrap: [ClampToBorder; 3], border: Border::OpaqueWhite, ..NEAREST };
    check_sample("sample_lz", "2D", SQUARE, bordered, [-0.3, 0.0], [1.0; 4]);
}

#[test]
fn offsets_comparisons_and_gathers() {
    let right_and_up = f32::from_bits(0x3f01);
    check_sample("sample_lz_o", "2D", SQUARE, NEAREST, [right_and_up, 0.3, 0.6], [2.0, 1.0, 0.0, 0.0]);
    check_sample("sample_c_lz", "2D", SQUARE, LINEAR, [1.5, 0.4375, 0.5], [0.25, 0.25, 0.25, 1.0]);
    check_sample("gather4_lz", "2D", SQUARE, NEAREST, [0.5, 0.5], [1.0, 2.0, 2.0, 1.0]);
}

#[test]
fn derivatives_come_from_the_quad() {
    let text = "image_sample_b v[4:7], [v10, v8, v9], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D";
    let addresses = |lane: usize| [0.5 + (lane & 1) as f32, 0.5 + (lane & 2) as f32 / 8.0, -0.5];
    check_image(text, SQUARE, LINEAR, addresses, [0.25, 0.25, 0.0, 1.5]);
}

#[test]
fn cube_lookups_find_their_face_and_cross_its_edges() {
    let text = "v_cubema_f32 v11, v8, v9, v10; v_rcp_f32 v11, |v11|; v_cubesc_f32 v12, v8, v9, v10;
        v_cubetc_f32 v13, v8, v9, v10; v_cubeid_f32 v14, v8, v9, v10; s_waitcnt_depctr 0xfff;
        v_fmaak_f32 v12, v12, v11, 1.5; v_fmaak_f32 v13, v13, v11, 1.5;
        image_sample_lz v[4:7], v[12:14], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_CUBE";
    let cube = Layout::new(Shape::Cube, [2, 2, 1]);
    check_image(text, cube, NEAREST, |_| [-2.0, 1.0, 1.0], [1.0, 0.0, 1.0, 0.0]);
    check_image(text, cube, NEAREST, |_| [1.0, -2.0, 1.0], [1.0, 0.0, 3.0, 0.0]);
    // Half way between the right of +z and the left of +x.
    check_image(text, cube, LINEAR, |_| [2.0, -1.0, 2.0], [0.5, 1.0, 2.0, 0.0]);
}

#[test]
fn images_load_store_and_report_their_size() {
    let integers = |_| [1, 0, 1].map(f32::from_bits);
    let text = "image_load_mip v[4:7], v[8:10], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D";
    check_image(text, SQUARE, NEAREST, integers, [1.0, 0.0, 0.0, 1.0]);
    let text = "image_get_resinfo v[4:7], v8, s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D_ARRAY";
    check_image(text, Layout { layers: 5, ..SQUARE }, NEAREST, integers, [2, 2, 5, 3].map(f32::from_bits));
    let text = "image_store v[8:10], v[8:9], s[0:7] dmask:11 dim:SQ_RSRC_IMG_2D;
        image_atomic_add v10, v[8:9], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D;
        image_load v[4:7], v[8:9], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D";
    check_image(text, SQUARE, NEAREST, integers, [2, 0, 0, 1].map(f32::from_bits));
}

#[test]
fn samples_are_stored_side_by_side() {
    let layout = Layout { samples: 4, ..Layout::new(Shape::D2, [2, 2, 1]) };
    let at = |sample| layout.offset(TexelCoord { position: [0, 1, 0], sample, ..TexelCoord::default() });
    assert_eq!((at(3), at(4), layout.bytes()), (Some(11 * 16), None, 256));
}

/// One quad, whose first lane is a helper, covers the four texels of level 1.
#[test]
fn a_pixel_shader_from_llvm_runs() {
    for wave_size in [Wave32, Wave64] {
        let Some(code) = llvm::compile_shader(include_str!("pixel.ll"), "pixel", &RDNA3, wave_size) else { return };
        let mut memory = Memory::default();
        let program = LoadedProgram::load(&code, model(&RDNA3), wave_size, &mut memory);
        let image = ImageDescriptor::new(memory.allocate(self_describing(SQUARE)), SQUARE);
        let mut group = Workgroup::new(&program, WorkgroupResources { lds_bytes: 48, ..WorkgroupResources::default() });
        group.set_parameter(0, 0, 0, 0, [0.25, 0.5, 0.0].map(f32::to_bits)).unwrap();
        group.set_parameter(0, 0, 0, 1, [0.25, 0.0, 0.5].map(f32::to_bits)).unwrap();
        let wave = &mut group.waves[0];
        wave.set_sgprs(0, &[&image.pack(model(&RDNA3))[..], &sampler_descriptor(&LINEAR), &[0]].concat());
        wave.set_vgpr(0, |lane| ((lane % 2) as f32).to_bits());
        wave.set_vgpr(1, |lane| ((lane / 2) as f32).to_bits());
        wave.set_exec(0b1110);
        group.run(&mut memory, 1000).unwrap_or_else(|error| panic!("{error}"));
        let [export] = &group.waves[0].exports[..] else { panic!("expected one export") };
        assert_eq!(export.exec, 0b0100);
        assert_eq!(
            export.channels.each_ref().map(|lanes| f32::from_bits(lanes.as_ref().unwrap()[2])),
            [0.0, 1.0, 2.0, 1.0]
        );
    }
}
