//! Makes whole shaders of the examples in the tables.

use super::OptionRow;
use super::masks::Bit;

/// The GLSL that an example is written in.
#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    /// Suits both OpenGL and Vulkan.
    Desktop,
    /// OpenGL's alone, because its output has no location.
    OpenGl,
    /// Writes to `gl_FragColor`.
    Compatibility,
    Es,
}

impl Dialect {
    fn version(self) -> &'static str {
        match self {
            Self::Desktop | Self::OpenGl => "450",
            Self::Compatibility => "450 compatibility",
            Self::Es => "310 es",
        }
    }

    fn output(self) -> &'static str {
        match self {
            Self::Desktop | Self::Es => "layout(location = 0) out uvec2 result;\n",
            Self::OpenGl => "out uvec2 result;\n",
            Self::Compatibility => "",
        }
    }
}

/// Each extension that an example may need, with the pieces of GLSL that show that it does.
const EXTENSIONS: [(&str, &[&str]); 8] = [
    ("GL_INTEL_shader_integer_functions2", &["average", "Saturate"]),
    ("GL_EXT_shader_explicit_arithmetic_types", &["Uint2x32", "u8vec", "int64_t"]),
    ("GL_ARB_sparse_texture_clamp", &["ClampARB"]),
    ("GL_KHR_shader_subgroup_ballot", &["subgroupBallot", "gl_SubgroupSize"]),
    ("GL_KHR_shader_subgroup_shuffle", &["subgroupShuffle"]),
    ("GL_KHR_shader_subgroup_arithmetic", &["subgroupOr", "subgroupAdd"]),
    ("GL_KHR_shader_subgroup_vote", &["subgroupAll"]),
    ("GL_EXT_shader_subgroup_extended_types_int64", &["Shuffle(x", "Or(x", "Add(x", "Equal(x"]),
];

const INPUTS: &str = "layout(location = 0) flat in uvec2 a;
layout(location = 1) flat in uvec2 b;";

const MULTIPLY: &str = "uint64_t multiply(uint a, uint b) {
    uvec2 halves;
    umulExtended(a, b, halves.y, halves.x);
    return packUint2x32(halves);
}";

/// `example` is the body of `main`, after any declarations and a blank line.
fn shader(example: &str, dialect: Dialect) -> String {
    let mut text = format!("#version {}\n", dialect.version());
    for (extension, signs) in EXTENSIONS {
        if signs.iter().any(|sign| example.contains(sign)) {
            text += &format!("#extension {extension} : require\n");
        }
    }
    text += &format!("\n{INPUTS}\n{}", dialect.output());

    let mut body = example;
    if let Some((declarations, statements)) = example.split_once("\n\n") {
        text += &format!("{declarations}\n");
        body = statements;
    }
    text += "\nvoid main() {\n";
    for line in body.lines() {
        text += &format!("    {line}\n");
    }
    text + "}\n"
}

impl OptionRow {
    /// A fragment shader whose IR the option changes or, if it acts on the other languages alone, whose WGSL.
    pub fn example(&self) -> String {
        shader(self.example, self.example_dialect)
    }
}

impl Bit {
    /// A fragment shader whose IR the bit changes, if GLSL can make an op that it covers.
    pub fn example(&self) -> Option<String> {
        if self.expression.is_empty() {
            return None;
        }
        let declarations = if self.expression.contains("multiply") { format!("{MULTIPLY}\n\n") } else { String::new() };
        let operands = "uint64_t x = packUint2x32(a), y = packUint2x32(b);\ndouble p = a.x * 0.25lf, q = b.x * 0.75lf;";
        let example = format!("{declarations}{operands}\nresult = unpackUint2x32(uint64_t({}));", self.expression);
        Some(shader(&example, Dialect::Desktop))
    }
}
