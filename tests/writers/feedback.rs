//! Transform feedback on lavapipe puts each value where the layout says.

use shaderlens::{Request, Source, compile};

use crate::vulkan::lavapipe;
use crate::{through_glslang, variants, written};

/// What the buffers hold before the draw.
const GAP: u32 = 0xdead;

/// Draws two points. `expected` gives the words of each buffer for a point.
#[track_caller]
fn check(sources: &[Source], varyings: &[&str], expected: impl Fn(u32) -> Vec<Vec<u32>>) {
    let expected =
        expected(0).into_iter().zip(expected(1)).map(|(first, second)| [first, second].concat()).collect::<Vec<_>>();
    for mut request in variants(sources) {
        request.xfb_varyings = varyings.iter().map(|&name| name.into()).collect();
        let compiled = written(&request);
        let strides = compiled.xfb.unwrap().buffers.into_iter().map(|buffer| buffer.stride as usize);
        let initial: Vec<_> = strides.map(|stride| vec![GAP; 2 * stride / 4]).collect();
        let ours = compiled.stages.iter().map(|stage| stage.spirv.clone()).collect();
        let by_glslang =
            || compiled.stages.iter().map(|stage| through_glslang(stage.stage, stage.glsl.as_ref()?)).collect();
        for modules in [ours, varyings.is_empty().then(by_glslang).flatten()].into_iter().flatten() {
            let modules: Vec<_> = modules;
            let Some(device) = lavapipe() else { return };
            assert_eq!(device.capture(&modules, 2, &initial), expected);
        }
    }
}

fn float(value: u32) -> u32 {
    (value as f32).to_bits()
}

#[test]
fn qualifiers() {
    let text = "#version 450
        layout(xfb_buffer = 0, xfb_stride = 32) out;
        layout(location = 0, xfb_offset = 4) out uvec2 pair;
        layout(location = 1, xfb_offset = 16) out double wide;
        layout(location = 2, xfb_buffer = 1) out Block {
            layout(xfb_offset = 0) int id; float idle; layout(xfb_offset = 8) uint ends[2];
        } block;
        layout(xfb_buffer = 2) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; float gl_PointSize; };
        void main() {
            int n = gl_VertexIndex;
            pair = uvec2(n, 7); wide = 2.0lf; block.id = 10 + n; block.idle = 1.0; block.ends = uint[](20u, 30u);
            gl_Position = vec4(n, 2, 3, 4); gl_PointSize = 1.0;
        }";
    check(&[Source::new("a.vert", text)], &[], |n| {
        let first = vec![GAP, n, 7, GAP, 0, 0x4000_0000, GAP, GAP];
        vec![first, vec![10 + n, GAP, 20, 30], [n, 2, 3, 4].map(float).into()]
    });
}

const PLAIN: &str = "#version 330
    out float size; flat out ivec2 cells[2];
    void main() { size = 5.0; cells = ivec2[](ivec2(gl_VertexID, 1), ivec2(2, 3)); gl_PointSize = 1.0; }";

#[test]
fn list_of_names() {
    let names = ["cells", "gl_SkipComponents1", "gl_NextBuffer", "size"];
    check(&[Source::new("a.vert", PLAIN)], &names, |n| vec![vec![n, 1, 2, 3, GAP], vec![float(5)]]);
}

#[test]
fn part_of_an_output_is_refused() {
    let mut request = Request::new([Source::new("a.vert", PLAIN)]);
    request.emit = Some(vec![shaderlens::Emit::Spirv]);
    request.xfb_varyings = vec!["cells[1]".into()];
    let compiled = compile(&request);
    assert!(compiled.stages[0].spirv.is_none());
    assert!(compiled.diagnostics[0].message.contains("`cells[1]`"));
}

#[test]
fn geometry_shader() {
    let vertex =
        "#version 450\nlayout(location = 0) out int n;\nvoid main() { n = gl_VertexIndex; gl_PointSize = 1.0; }";
    let geometry = "#version 450
        layout(points) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in int n[];
        layout(location = 0, xfb_offset = 4) out ivec2 sums;
        void main() { sums = ivec2(3, 9) + n[0]; EmitVertex(); }";
    check(&[Source::new("a.vert", vertex), Source::new("a.geom", geometry)], &[], |n| vec![vec![GAP, 3 + n, 9 + n]]);
}
