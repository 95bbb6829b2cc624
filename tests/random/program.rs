//! Whole programs: a compute shader that fills a buffer, a vertex shader with transform feedback, or a fragment shader.
//! Each invocation folds what it computes into a hash.

use crate::choices::Choices;
use crate::statement::Context;
use crate::types::Scalar::{self, *};
use crate::types::{Type, UINT};

/// More than a wave of either size, and no multiple of one.
pub const LANES: u32 = 72;
/// Of each array of inputs.
const INPUTS: usize = 128;

const EXTENSIONS: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
";

const HASH: &str = "uint id, hash;
bool note(uint word) { hash = hash * 0x01000193u + (word ^ word >> 13); return (hash & 64u) == 0u; }
uint fold(uvec2 v) { return v.x * 33u + v.y; }
uint fold(uvec3 v) { return fold(v.xy) * 33u + v.z; }
uint fold(uvec4 v) { return fold(v.xyz) * 33u + v.w; }
";

const COMPUTE: &str = "layout(local_size_x = LANES) in;
layout(std430, set = 0, binding = 0) readonly buffer In {
    f16vec4 small[128]; uint inputs[128]; uint64_t longs[128]; i16vec2 shorts[128]; int8_t bytes[128];
};
layout(std430, set = 0, binding = 1) buffer Out { f16vec4 halves[LANES]; uint totals[4]; uint words[LANES * 8u]; };
shared uint exchange[LANES];
";

const COMPUTE_MAIN: &str = "void main() { id = gl_LocalInvocationIndex; hash = id; body(); words[id * 8u] ^= hash; }\n";

const PORTABLE: &str = "layout(local_size_x = LANES) in;
layout(std430, set = 0, binding = 0) readonly buffer In { uint inputs[128]; };
layout(std430, set = 0, binding = 1) buffer Out { uint totals[4]; uint words[LANES * 8u]; };
shared uint exchange[LANES];
";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Compute,
    /// A compute shader with only the types that WGSL and HLSL have too.
    Portable,
    Vertex,
    Fragment,
}

impl Kind {
    pub fn is_compute(self) -> bool {
        matches!(self, Self::Compute | Self::Portable)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Compute | Self::Portable => "comp",
            Self::Vertex => "vert",
            Self::Fragment => "frag",
        }
    }
}

#[derive(Clone)]
pub struct Program {
    pub text: String,
    /// A vertex shader that is linked before a fragment shader.
    pub earlier_stage: Option<String>,
    pub kind: Kind,
    pub has_subgroups: bool,
    /// Invocations, or vertices.
    pub lanes: u32,
}

/// The words of `In`.
pub fn inputs() -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut half = || u32::from(half::f16::from_f32(random.i8(-8..=8).into()).to_bits());
    let halves: Vec<_> = (0..2 * INPUTS).map(|_| half() | half() << 16).collect();
    let word = |_| (random.u32(..) >> random.choice([0, 0, 12, 24, 29]).unwrap()) ^ random.choice([0, 0, !0]).unwrap();
    halves.into_iter().chain((0..4 * INPUTS + INPUTS / 4).map(word)).collect()
}

/// Its array `inputs`.
pub fn input_words() -> Vec<u32> {
    inputs()[2 * INPUTS..][..INPUTS].into()
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_writable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// Those that can be written are `inout`.
    pub parameters: Vec<Variable>,
    pub result: Option<Type>,
    pub cost: usize,
}

pub struct Generator<'a> {
    pub choices: &'a mut Choices,
    pub kind: Kind,
    /// A program keeps to a few, so that they meet often.
    pub scalars: Vec<Scalar>,
    pub structs: Vec<Type>,
    pub functions: Vec<Function>,
    pub scope: Vec<Variable>,
    /// How many more statements there may be.
    pub fuel: u32,
    /// The most statements that the function runs, so far.
    pub cost: usize,
    /// Some invocation may have returned, or been discarded.
    pub has_returned: bool,
    names: u32,
}

/// A compute or a vertex shader. One with subgroup operations has `subgroup_lanes` invocations.
pub fn generate(choices: &mut Choices, subgroup_lanes: u32) -> Program {
    use Kind::*;
    let (kind, has_subgroups) = choices.pick(&[(Compute, false), (Compute, true), (Vertex, false), (Compute, false)]);
    let lanes = if has_subgroups { subgroup_lanes } else { LANES };
    let mut generator = Generator::new(choices, kind);
    let mut text = generator.all_but_main(lanes, has_subgroups);
    text += &if kind == Compute { COMPUTE_MAIN.into() } else { generator.vertex_main() };
    Program { text, earlier_stage: None, kind, has_subgroups, lanes }
}

pub fn generate_portable(choices: &mut Choices) -> Program {
    let kind = Kind::Portable;
    let text = Generator::new(choices, kind).all_but_main(LANES, false) + COMPUTE_MAIN;
    Program { text, earlier_stage: None, kind, has_subgroups: false, lanes: LANES }
}

impl<'a> Generator<'a> {
    pub fn new(choices: &'a mut Choices, kind: Kind) -> Self {
        let others =
            [Bool, Int(32), Float(32), Float(16), Float(64), Uint(8), Int(8), Uint(16), Int(16), Uint(64), Int(64)];
        let mut scalars = vec![Uint(32)];
        match kind {
            Kind::Portable => scalars.extend([Bool, Int(32), Float(32)]),
            _ => scalars.extend(others.into_iter().filter(|_| choices.one_in(3))),
        }
        if kind == Kind::Fragment {
            scalars.extend([Float(32); 2]);
        }
        let global = |name: &str| Variable { name: name.into(), ty: Type::Vector(UINT), is_writable: false };
        Self {
            choices,
            kind,
            scalars,
            structs: Vec::new(),
            functions: Vec::new(),
            scope: vec![global("id"), global("hash")],
            fuel: 0,
            cost: 0,
            has_returned: false,
            names: 0,
        }
    }

    /// The declarations, the functions, and `body`, which `main` is to call.
    pub fn all_but_main(&mut self, lanes: u32, has_subgroups: bool) -> String {
        let extensions = if self.kind == Kind::Portable { "" } else { EXTENSIONS };
        let mut text = format!("#version 450\n{extensions}{HASH}const uint LANES = {lanes}u;\n");
        let table: Vec<_> = input_words().iter().map(|word| format!("{word}u")).collect();
        let table = format!("const uint inputs[] = {{ {} }};\n", table.join(", "));
        text += &match self.kind {
            Kind::Compute => COMPUTE.into(),
            Kind::Portable => PORTABLE.into(),
            Kind::Vertex => table,
            Kind::Fragment => table + &self.fragment_declarations(),
        };
        while self.structs.len() < 3 && self.choices.one_in(2) {
            text += &self.declare_struct();
        }
        while self.functions.len() < 4 && self.choices.below(3) > 0 {
            text += &self.declare_function();
        }
        self.fuel = 30;
        self.has_returned = false;
        let body =
            self.block(Context { is_top: true, is_in_body: true, has_subgroups, repeats: 1, ..Context::default() });
        text + &format!("void body() {body}\n")
    }

    pub fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn any_type(&mut self) -> Type {
        let element = match self.choices.one_in(5) && !self.structs.is_empty() {
            true => self.choices.pick(&self.structs),
            false => Type::Vector(self.vector()),
        };
        // The longest are too large for registers, if they are of vectors and indexed.
        let lengths = if matches!(element, Type::Vector(_)) { &[2, 3, 4, 5, 2, 3, 18][..] } else { &[2] };
        if self.choices.one_in(4) { Type::Array(element.into(), self.choices.pick(lengths)) } else { element }
    }

    fn declare_struct(&mut self) -> String {
        let members: Vec<_> = (0..=self.choices.below(3)).map(|_| self.any_type()).collect();
        let text = String::from_iter(members.iter().enumerate().map(|(index, ty)| format!("{ty} m{index}; ")));
        let ty = self.structs.push_mut(Type::Struct(self.structs.len(), members));
        format!("struct {ty} {{ {text}}};\n")
    }

    fn declare_function(&mut self) -> String {
        let start = self.choices.position() - 1;
        let name = self.fresh_name("f");
        let result = self.choices.one_in(2).then(|| self.any_type());
        let parameters: Vec<_> = (0..self.choices.below(4))
            .map(|_| Variable { name: self.fresh_name("p"), ty: self.any_type(), is_writable: self.choices.one_in(2) })
            .collect();
        let list: Vec<_> = parameters
            .iter()
            .map(|Variable { name, ty, is_writable }| {
                format!("{} {ty} {name}", if *is_writable { "inout" } else { "in" })
            })
            .collect();
        let globals = self.scope.len();
        self.scope.extend(parameters.iter().cloned());
        self.fuel = 6;
        self.cost = 1;
        let body = self.block(Context { result: result.as_ref(), repeats: 1, ..Context::default() });
        self.scope.truncate(globals);
        let text =
            format!("{} {name}({}) {body}\n", result.as_ref().map_or("void".into(), Type::to_string), list.join(", "));
        self.functions.push(Function { name, parameters, result, cost: self.cost });
        self.choices.end_part(start);
        text
    }

    /// The hash and a few other values go to two buffers, with gaps.
    fn vertex_main(&mut self) -> String {
        let mut outputs = String::new();
        let mut stores = String::new();
        let mut ends = [4u32, 0];
        for number in 1..=1 + self.choices.below(3) {
            let ty = self.choices.pick(&[Uint(32), Int(32), Float(32), Float(64)]).times(1 + self.choices.below(4));
            let buffer = number % 2;
            let size = if ty.scalar == Float(64) { 8 } else { 4 };
            let offset = (ends[buffer] + 4 * self.choices.below(2) as u32).next_multiple_of(size);
            ends[buffer] = offset + size * ty.count as u32;
            let location = 2 * number;
            outputs += &format!(
                "layout(location = {location}, xfb_buffer = {buffer}, xfb_offset = {offset}) out {ty} out{number};\n"
            );
            // A float is kept from zero, whose sign is open.
            let value = self.expression(ty, 2);
            stores += &format!("out{number} = {value} + {ty}(9); ");
        }
        format!(
            "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out uint out0;\n{outputs}\
            void main() {{ id = gl_VertexIndex; hash = id; body(); out0 = hash; {stores}gl_PointSize = 1.0; }}\n"
        )
    }
}
