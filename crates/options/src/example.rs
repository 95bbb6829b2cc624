//! Makes whole shaders of the examples in the tables.

use super::OptionRow;
use super::masks::Bit;

/// What an example must enable if it holds one of some words.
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

fn shader(example: &str) -> String {
    let needed = EXTENSIONS.iter().filter(|(_, words)| words.iter().any(|word| example.contains(word)));
    let extensions: String = needed.map(|(name, _)| format!("#extension {name} : require\n")).collect();
    let (declarations, statements) =
        example.split_once("\n\n").map_or((String::new(), example), |(first, rest)| (format!("{first}\n"), rest));
    let statements: String = statements.lines().map(|line| format!("    {line}\n")).collect();
    let (version, output) = if example.contains("gl_FragColor") {
        ("450 compatibility", "")
    } else if example.contains("gl_FragCoord") {
        // Without a location for its output, the example is OpenGL's alone.
        ("450", "out uvec2 result;\n")
    } else {
        (if example.contains("mediump") { "310 es" } else { "450" }, "layout(location = 0) out uvec2 result;\n")
    };
    format!("#version {version}\n{extensions}\n{INPUTS}\n{output}{declarations}\nvoid main() {{\n{statements}}}\n")
}

impl OptionRow {
    /// A fragment shader whose IR the option changes or, if it acts on the other languages alone, whose WGSL.
    pub fn example(&self) -> String {
        shader(self.example)
    }
}

impl Bit {
    pub fn example(&self) -> Option<String> {
        let declarations = if self.expression.contains("multiply") { format!("{MULTIPLY}\n\n") } else { String::new() };
        let operands = "uint64_t x = packUint2x32(a), y = packUint2x32(b);\ndouble p = a.x * 0.25lf, q = b.x * 0.75lf;";
        let example = format!("{declarations}{operands}\nresult = unpackUint2x32(uint64_t({}));", self.expression);
        (!self.expression.is_empty()).then(|| shader(&example))
    }
}
