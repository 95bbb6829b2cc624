//! Fragment shaders, with textures, derivatives and discards, and at times a vertex shader before them.

use serde_json::{Value, json};

use crate::choices::Choices;
use crate::program::{Generator, Kind, LANES, Program, Variable};
use crate::statement::Context;
use crate::types::Scalar::*;
use crate::types::{BOOL, Type, UINT, Vector};

/// Both are odd, so that the quads at two edges have helpers.
const SIZE: [u32; 2] = [9, 7];

/// Every texture is 4 texels wide, and its texels are whole numbers.
const DECLARATIONS: &str = "layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform sampler2D pyramid;
layout(binding = 2) uniform usampler2DArray stack;
layout(binding = 3) uniform sampler2DShadow depths;
layout(location = 0) flat in uvec2 tag;
layout(location = 1) in vec3 slope;
layout(location = 0) out uint out0;
layout(location = 1) out vec4 out1;
vec3 ramp;
vec2 centre(uvec2 texel) { return (vec2(texel % 8u) - 1.5) * 0.25; }
";

/// `slope` is a multiple of 1/126 at any pixel's centre, so the sum is never near a tie.
const MAIN: &str = "id = uint(gl_FragCoord.x) + 10u * uint(gl_FragCoord.y);
    ramp = clamp(roundEven(slope + 0.004), -8.0, 8.0); hash = id ^ tag.x ^ uint(ramp.x + 8.0); body(); out0 = hash;";

const VARYINGS: &str = "layout(location = 0) flat out uvec2 tag;
layout(location = 1) out vec3 slope;
layout(location = 2) out vec4 unread;
";

pub fn generate_fragment(choices: &mut Choices) -> Program {
    let mut generator = Generator::new(choices, Kind::Fragment);
    let mut text = generator.all_but_main(LANES, false);
    // A float is kept from zero, whose sign is open.
    let colour = generator.expression(Float(32).times(4), 2);
    text += &format!("void main() {{ {MAIN} out1 = {colour} + 9.0; }}\n");
    let earlier_stage = choices.one_in(3).then(|| vertex_stage(choices));
    Program { text, earlier_stage, kind: Kind::Fragment, has_subgroups: false, lanes: SIZE[0] * SIZE[1] }
}

fn vertex_stage(choices: &mut Choices) -> String {
    let mut generator = Generator::new(choices, Kind::Vertex);
    let text = generator.all_but_main(LANES, false);
    let outputs = [("tag", Uint(32).times(2)), ("slope", Float(32).times(3)), ("unread", Float(32).times(4))];
    let stores = outputs.map(|(name, ty)| format!("{name} = {};", generator.expression(ty, 2))).join(" ");
    let start = "id = gl_VertexIndex; hash = id; body(); gl_Position = vec4(1);";
    format!("{text}{VARYINGS}void main() {{ {start} {stores} }}\n")
}

/// `inputs` are the varyings of the three vertices.
pub fn job(inputs: Option<Value>) -> Value {
    let mut random = fastrand::Rng::with_seed(2);
    let mut texels = |count: usize, least: i32| Vec::from_iter((0..4 * count).map(|_| random.i32(least..=8)));
    let textures = json!({
        "picture": {"size": [4, 4], "texels": texels(16, -8), "nearest": true},
        "pyramid": {"size": [4, 4], "levels": 3, "texels": texels(21, -8), "nearest": true, "clamp": true},
        "stack": {"size": [4, 4, 3], "texels": texels(48, 0), "nearest": true},
        "depths": {"size": [4, 4], "texels": texels(16, -8), "nearest": true},
    });
    let inputs = inputs.unwrap_or(json!({"tag": [5, 77], "slope": [-8, 0, 3, 8, 5, 3, 1, -7, 6]}));
    json!({"stage": "frag", "size": SIZE, "inputs": inputs, "textures": textures})
}

impl Generator<'_> {
    pub fn fragment_declarations(&mut self) -> String {
        for (name, ty) in [("tag", Uint(32).times(2)), ("ramp", Float(32).times(3))] {
            self.scope.push(Variable { name: name.into(), ty: Type::Vector(ty), is_writable: false });
        }
        DECLARATIONS.into()
    }

    pub fn fragment_statement(&mut self, context: Context) -> String {
        let has_whole_quads = context.is_top && !self.has_returned;
        let (ty, value) = match self.choices.below(8) {
            // A discard in a function would leave the caller unsure of its quads.
            1 if context.is_in_body => {
                self.has_returned = true;
                return format!("if ({} && note(id) && note(id)) discard;", self.expression(BOOL, 2));
            }
            2..=4 if has_whole_quads => self.derivative(),
            5 if has_whole_quads => self.implicit_lookup(),
            _ => self.explicit_lookup(),
        };
        self.declare(Type::Vector(ty), true, &value)
    }

    /// Which pixels a coarse derivative takes is open, so these are fine ones.
    fn derivative(&mut self) -> (Vector, String) {
        let ty = Float(32).times(1 + self.choices.below(3));
        let function = self.choices.pick(&["dFdxFine", "dFdyFine", "fwidthFine"]);
        (ty, format!("clamp({function}({}), -8.0, 8.0)", self.expression(ty, 2)))
    }

    fn implicit_lookup(&mut self) -> (Vector, String) {
        let at = format!("centre({})", self.expression(Uint(32).times(2), 2));
        let colour = Float(32).times(4);
        match self.choices.below(5) {
            0 => (colour, format!("texture(picture, {at})")),
            1 => (colour, format!("textureProj(picture, vec3({at}, 1.0) * 2.0)")),
            2 => (colour, format!("textureOffset(picture, {at}, ivec2(-1, 2), 1.0)")),
            // The coordinates change by one texel for each pixel, so the bias is the level.
            3 => (colour, format!("texture(pyramid, gl_FragCoord.xy * 0.25, float({}))", self.choices.below(3))),
            _ => (Float(32).times(1), format!("texture(depths, vec3({at}, {}))", self.reference())),
        }
    }

    fn explicit_lookup(&mut self) -> (Vector, String) {
        let texel = self.expression(Uint(32).times(2), 2);
        let at = format!("centre({texel})");
        let up_to_two = self.index(3, 2);
        let colour = Float(32).times(4);
        match self.choices.below(9) {
            0 => (colour, format!("texelFetch(picture, ivec2({texel} % 4u), 0)")),
            1 => (colour, format!("textureLod(pyramid, {at}, float({up_to_two}))")),
            2 => (colour, format!("textureLodOffset(picture, {at}, 0.0, ivec2(3, -2))")),
            3 => (colour, format!("textureGather(picture, {at} + 0.125, {})", self.choices.below(4))),
            4 => (colour, format!("textureGather(depths, {at} + 0.125, {})", self.reference())),
            5 => {
                let step = format!("0.25 * float(1u << ({up_to_two}))");
                (colour, format!("textureGrad(pyramid, {at}, vec2({step}, 0), vec2(0, {step}))"))
            }
            6 => (Uint(32).times(4), format!("textureLod(stack, vec3({at}, float({up_to_two})), 0.0)")),
            7 => (Int(32).times(2), format!("textureSize(pyramid, int({up_to_two}))")),
            _ => (UINT, format!("texelFetch(stack, ivec3({texel} % 4u, {up_to_two}), 0).z")),
        }
    }

    fn reference(&mut self) -> String {
        format!("{} + 0.5", self.expression(Float(32).times(1), 1))
    }
}
