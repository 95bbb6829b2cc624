//! Our layouts against what a browser's WebGL 2 really does.

use js_sys::{Array, Uint32Array};
use shaderlens::{Compiled, Request, Source, compile};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_test::{console_log, wasm_bindgen_test};
use web_sys::{HtmlCanvasElement, WebGl2RenderingContext as Gl, WebGlProgram};

const VERTICES: u32 = 3;

/// Component `c` of the output numbered `n` is `100 n + 10 vertex + c`, so a value tells where it came from.
const OUTPUTS: &str = "#version 300 es
    out vec3 position;
    out float age;
    flat out ivec2 cell;
    out mat2x3 frame;
    flat out uint seed;
    out vec4 idle;
    void main() {
        float v = float(10 * gl_VertexID);
        position = vec3(100, 101, 102) + v;
        age = 200.0 + v;
        cell = ivec2(300, 301) + int(v);
        frame = mat2x3(400, 401, 402, 403, 404, 405) + v;
        seed = 500u + uint(v);
        gl_Position = vec4(600, 601, 602, 603) + v;
        idle = vec4(-1);
        gl_PointSize = 1.0;
    }";
const NUMBERED: [&str; 6] = ["position", "age", "cell", "frame", "seed", "gl_Position"];

const FRAGMENT: &str = "#version 300 es\nout lowp vec4 colour;\nvoid main() { colour = vec4(1); }";

/// Headless Firefox has no WebGL. Any other browser must.
fn context() -> Option<Gl> {
    let window = web_sys::window().unwrap();
    let canvas: HtmlCanvasElement = window.document().unwrap().create_element("canvas").unwrap().unchecked_into();
    let context = canvas.get_context("webgl2").unwrap();
    if context.is_none() {
        assert!(window.navigator().user_agent().unwrap().contains("Firefox"), "this browser has no WebGL 2");
        console_log!("skipped: this Firefox has no WebGL 2");
    }
    context.map(JsCast::unchecked_into)
}

/// Links one program twice: in the browser, and here.
fn link(gl: &Gl, vertex: &str, varyings: &[&str], separate: bool) -> (WebGlProgram, Compiled) {
    let program = gl.create_program().unwrap();
    for (kind, text) in [(Gl::VERTEX_SHADER, vertex), (Gl::FRAGMENT_SHADER, FRAGMENT)] {
        let shader = gl.create_shader(kind).unwrap();
        gl.shader_source(&shader, text);
        gl.compile_shader(&shader);
        assert_eq!(gl.get_shader_parameter(&shader, Gl::COMPILE_STATUS), true, "{:?}", gl.get_shader_info_log(&shader));
        gl.attach_shader(&program, &shader);
    }
    let names: Array = varyings.iter().copied().map(JsValue::from).collect();
    gl.transform_feedback_varyings(
        &program,
        &names,
        if separate { Gl::SEPARATE_ATTRIBS } else { Gl::INTERLEAVED_ATTRIBS },
    );
    gl.link_program(&program);
    assert_eq!(gl.get_program_parameter(&program, Gl::LINK_STATUS), true, "{:?}", gl.get_program_info_log(&program));

    let mut request = Request::new([Source::new("a.vert", vertex), Source::new("a.frag", FRAGMENT)]);
    request.xfb_varyings = varyings.iter().map(|&name| name.into()).collect();
    request.xfb_separate = separate;
    request.emit = Some(Vec::new());
    let compiled = compile(&request);
    assert!(compiled.ok, "{:?}", compiled.diagnostics);
    (program, compiled)
}

fn check_capture(varyings: &[&str], separate: bool) {
    let Some(gl) = context() else { return };
    let (program, compiled) = link(&gl, OUTPUTS, varyings, separate);
    let xfb = compiled.xfb.unwrap();
    assert_eq!(xfb.varyings.len(), varyings.len());

    // Buffers of exactly the predicted size: WebGL refuses a draw that would overflow one.
    let bind = |buffer: &shaderlens::XfbBuffer| {
        let object = gl.create_buffer().unwrap();
        gl.bind_buffer_base(Gl::TRANSFORM_FEEDBACK_BUFFER, buffer.index, Some(&object));
        gl.buffer_data_with_i32(Gl::TRANSFORM_FEEDBACK_BUFFER, (buffer.stride * VERTICES) as i32, Gl::STREAM_READ);
        object
    };
    let objects: Vec<_> = xfb.buffers.iter().map(bind).collect();
    gl.use_program(Some(&program));
    gl.enable(Gl::RASTERIZER_DISCARD);
    gl.begin_transform_feedback(Gl::POINTS);
    gl.draw_arrays(Gl::POINTS, 0, VERTICES as i32);
    gl.end_transform_feedback();
    assert_eq!(gl.get_error(), Gl::NO_ERROR);

    for (buffer, object) in xfb.buffers.iter().zip(&objects) {
        let words = Uint32Array::new_with_length(buffer.stride * VERTICES / 4);
        gl.bind_buffer(Gl::TRANSFORM_FEEDBACK_BUFFER, Some(object));
        gl.get_buffer_sub_data_with_i32_and_array_buffer_view(Gl::TRANSFORM_FEEDBACK_BUFFER, 0, &words);
        for varying in xfb.varyings.iter().filter(|varying| varying.buffer == buffer.index) {
            let number = 1 + NUMBERED.iter().position(|&name| name == varying.name).unwrap() as u32;
            for (vertex, component) in (0..VERTICES).flat_map(|vertex| (0..varying.size / 4).map(move |c| (vertex, c)))
            {
                let value = 100 * number + 10 * vertex + component;
                let bits = if varying.gl_type.starts_with("GL_FLOAT") { (value as f32).to_bits() } else { value };
                let found = words.get_index((vertex * buffer.stride + varying.offset) / 4 + component);
                assert_eq!(found, bits, "component {component} of {} for vertex {vertex}", varying.name);
            }
        }
    }
}

#[wasm_bindgen_test]
fn interleaved_values_are_where_we_say() {
    check_capture(&["age", "frame", "cell", "gl_Position", "position", "seed"], false);
}

#[wasm_bindgen_test]
fn separate_values_are_where_we_say() {
    check_capture(&["cell", "position", "seed", "gl_Position"], true);
}

#[wasm_bindgen_test]
fn std140_members_are_where_we_say() {
    let Some(gl) = context() else { return };
    let vertex = "#version 300 es
        struct Light { vec3 place; bool on; vec2 cone[2]; };
        layout(std140) uniform Scene {
            float a; vec2 b; vec3 c; float d; float e[3]; mat3 f; layout(row_major) mat2x3 g; Light lights[2]; int h;
        };
        void main() { gl_Position = vec4(a); }";
    let (program, compiled) = link(&gl, vertex, &[], false);
    let members = &compiled.layout.unwrap().blocks[0].members;
    assert_eq!(gl.get_program_parameter(&program, Gl::ACTIVE_UNIFORMS), members.len() as u32);
    for index in 0..members.len() as u32 {
        let name = gl.get_active_uniform(&program, index).unwrap().name();
        let ours = members.iter().find(|member| member.name == name.strip_suffix("[0]").unwrap_or(&name)).unwrap();
        let ask = |what| Array::from(&gl.get_active_uniforms(&program, &Array::of1(&index.into()), what)).get(0);
        assert_eq!(ask(Gl::UNIFORM_OFFSET), ours.offset, "{name}");
        assert_eq!(ask(Gl::UNIFORM_ARRAY_STRIDE), ours.array_stride.unwrap_or(0), "{name}");
        assert_eq!(ask(Gl::UNIFORM_MATRIX_STRIDE), ours.matrix_stride.unwrap_or(0), "{name}");
    }
}
