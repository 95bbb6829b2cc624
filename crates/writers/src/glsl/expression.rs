//! Expressions: operands in the type that is wanted of them, calls, and paths into variables.

use ir::*;
use source::Diagnostic;

use super::Writer;
use super::names::legal;
use crate::typed::clamp_index;

/// Precedence, loosest first. All operators below the sums share one level, so their operands are always parenthesised.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Loose,
    Sum,
    Product,
    Unary,
    Postfix,
}

#[derive(Clone)]
pub struct Expr {
    pub text: String,
    pub level: Level,
    pub ty: TypeId,
}

impl Expr {
    pub fn postfix(text: String, ty: TypeId) -> Self {
        Self { text, level: Level::Postfix, ty }
    }

    /// An argument that must stay a constant expression.
    pub fn fixed(text: impl ToString) -> Self {
        Self::postfix(text.to_string(), TypeId::VOID)
    }

    /// The text, as an operand that must hold together at `level`.
    pub fn at(self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text }
    }

    pub fn swizzle(self, picks: &[u8], scalar: Scalar) -> Self {
        let text = format!("{}.{}", self.at(Level::Postfix), swizzle_letters(picks));
        Self::postfix(text, TypeId::vector(scalar, picks.len() as u8))
    }

    pub fn unary(self, operator: &str) -> Self {
        Self { ty: self.ty, level: Level::Unary, text: format!("{operator}{}", self.at(Level::Postfix)) }
    }

    pub fn binary(self, operator: &str, right: Self, ty: TypeId) -> Self {
        let (level, left_level, right_level) = match operator {
            "*" | "/" | "%" => (Level::Product, Level::Product, Level::Unary),
            "+" | "-" => (Level::Sum, Level::Sum, Level::Product),
            "<" | ">=" | "==" | "!=" => (Level::Loose, Level::Sum, Level::Sum),
            _ => (Level::Loose, Level::Unary, Level::Unary),
        };
        Self { text: format!("{} {operator} {}", self.at(left_level), right.at(right_level)), level, ty }
    }
}

pub fn swizzle_letters(picks: &[u8]) -> String {
    picks.iter().map(|&pick| char::from(b"xyzw"[usize::from(pick)])).collect()
}

/// The array of blocks that a built-in is a member of.
fn builtin_block(stage: Stage, mode: Mode, decorations: &Decorations) -> Option<&'static str> {
    let is_member = decorations.per_vertex && decorations.builtin? != Builtin::PrimitiveIndices;
    is_member.then_some(match (stage, mode) {
        (Stage::Mesh, _) if decorations.per_primitive => "gl_MeshPrimitivesEXT",
        (Stage::Mesh, _) => "gl_MeshVerticesEXT",
        (_, Mode::In) => "gl_in",
        _ => "gl_out",
    })
}

fn list(args: &[Expr]) -> String {
    let texts: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
    texts.join(", ")
}

impl Writer<'_> {
    /// An operand, in the type that its instruction takes it in.
    pub(super) fn operand(&mut self, value: Value, position: usize) -> Expr {
        match self.function.args(value)[position] {
            deref if self.function[deref].op.is_deref() => self.path(deref),
            arg => self.value(arg, self.typing.operand(value, position)),
        }
    }

    pub(super) fn operands(&mut self, value: Value) -> Vec<Expr> {
        (0..self.function.args(value).len()).map(|position| self.operand(value, position)).collect()
    }

    /// A value's bits, as components of type `scalar`.
    pub(super) fn value(&mut self, value: Value, scalar: Scalar) -> Expr {
        self.components(value, &[0, 1, 2, 3][..self.function.shape(value).components.into()], scalar)
    }

    /// Some of a value's components, as type `scalar`. It looks through what has no variable.
    pub(super) fn components(&mut self, value: Value, picks: &[u8], scalar: Scalar) -> Expr {
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let ty = TypeId::vector(scalar, picks.len() as u8);
        let picked = picks.iter().map(|&pick| usize::from(pick));
        let whole = match (op, imm) {
            _ if !self.plan.is_inline(value) => Expr::postfix(self.names.value(value), self.typing.ty(value)),
            (Op::load_const | Op::undef, _) => {
                let constant = self.function.constant(value).unwrap_or_default();
                let parts: Vec<_> = picked.map(|pick| constant[pick]).collect();
                return self.constant(scalar, &parts);
            }
            (Op::vec, _) => {
                let parts = picked.map(|pick| self.value(args[pick], scalar)).collect();
                return self.construct(ty, parts);
            }
            (_, Imm::Swizzle(inner)) => {
                let composed: Vec<_> = picked.map(|pick| inner[pick]).collect();
                return self.components(args[0], &composed, scalar);
            }
            _ => self.compute(value),
        };
        let own = self.typing.scalar(value);
        let is_whole = picks.iter().copied().eq(0..shape.components);
        let picked = if is_whole { whole } else { whole.swizzle(picks, own) };
        self.reinterpret(picked, own, scalar, picks.len() as u8)
    }

    /// The expression that gives a value in its own type, even if it has a variable.
    pub(super) fn compute(&mut self, value: Value) -> Expr {
        let Inst { op, shape, imm, .. } = self.function[value];
        let ty = self.typing.ty(value);
        match imm {
            _ if let Some((_, texel)) = self.sparse_texel.take_if(|(lookup, _)| *lookup == value) => {
                Expr::postfix(texel, ty)
            }
            _ if op.is_alu() => self.alu(value),
            _ if op == Op::vec => {
                let parts = self.operands(value);
                self.construct(ty, parts)
            }
            Imm::Swizzle(picks) => {
                let source = self.function.args(value)[0];
                self.components(source, &picks[..shape.components.into()], self.typing.scalar(value))
            }
            Imm::Tex(_) => self.texture(value),
            _ if Op::MATRIX_OPS.contains(&op) => self.cooperative_matrix(value),
            _ if Op::RAY_QUERY_OPS.contains(&op) || Op::RAY_STAGE_OPS.contains(&op) => self.ray(value),
            _ => self.intrinsic(value),
        }
    }

    fn reinterpret(&mut self, expr: Expr, from: Scalar, to: Scalar, components: u8) -> Expr {
        use Scalar::*;
        let ty = TypeId::vector(to, components);
        let function = match (from, to) {
            _ if from == to => return expr,
            (F16, I16) => "float16BitsToInt16",
            (F16, U16) => "float16BitsToUint16",
            (I16, F16) => "int16BitsToFloat16",
            (U16, F16) => "uint16BitsToFloat16",
            (F32, I32) => "floatBitsToInt",
            (F32, U32) => "floatBitsToUint",
            (I32, F32) => "intBitsToFloat",
            (U32, F32) => "uintBitsToFloat",
            (F64, I64) => "doubleBitsToInt64",
            (F64, U64) => "doubleBitsToUint64",
            (I64, F64) => "int64BitsToDouble",
            (U64, F64) => "uint64BitsToDouble",
            _ => return self.construct(ty, vec![expr]),
        };
        self.require_scalar(to);
        self.call(function, ty, &[expr])
    }

    pub(super) fn construct(&mut self, ty: TypeId, mut parts: Vec<Expr>) -> Expr {
        if parts.len() == 1 && parts[0].ty == ty {
            return parts.remove(0);
        }
        Expr::postfix(format!("{}({})", self.type_name(ty), list(&parts)), ty)
    }

    /// Calls a built-in function. Old shaders often have a uniform called `texture`, which hides the function.
    pub(super) fn call(&mut self, function: &str, ty: TypeId, args: &[Expr]) -> Expr {
        if self.names.hides(function) {
            return self.call_through_wrapper(function, ty, args);
        }
        Expr::postfix(format!("{function}({})", list(args)), ty)
    }

    /// The wrapper is declared before whatever hides the function. Constant arguments are written into its body.
    fn call_through_wrapper(&mut self, function: &str, ty: TypeId, args: &[Expr]) -> Expr {
        // These take variables, which a wrapper cannot pass on.
        let families =
            ["atomic", "image", "interpolate", "frexp", "imulExt", "umulExt", "subpass", "sparse", "rayQuery"];
        if families.iter().any(|family| function.starts_with(family)) {
            let message = format!("the output needs the built-in function `{function}`, which a declaration hides");
            self.diagnostics.push(Diagnostic::error(None, message));
        }
        let mut parameters = Vec::new();
        let mut inner = args.to_vec();
        let mut outer = Vec::new();
        for (arg, letter) in inner.iter_mut().zip('a'..).filter(|(arg, _)| arg.ty != TypeId::VOID) {
            parameters.push(self.declarator(arg.ty, &letter.to_string()));
            outer.push(std::mem::replace(arg, Expr::fixed(letter)));
        }
        let keyword = if ty == TypeId::VOID { "" } else { "return " };
        let rest = format!("({}) {{ {keyword}{function}({}); }}\n", parameters.join(", "), list(&inner));
        let known = self.wrappers.iter().find_map(|wrapper| wrapper.strip_suffix(&rest)?.rsplit(' ').next());
        let name = known.map(String::from).unwrap_or_else(|| {
            let result = self.type_name(ty);
            let name = self.names.numbered(function);
            self.wrappers.push(format!("{result} {name}{rest}"));
            name
        });
        Expr::postfix(format!("{name}({})", list(&outer)), ty)
    }

    /// The texture or image that 64 bits stand for.
    pub(super) fn handle(&mut self, image: ImageType, bits: &Expr) -> Expr {
        self.require_handles(image);
        self.require_scalar(Scalar::U64);
        Expr::postfix(format!("{}(unpackUint2x32({}))", image.name(), bits.text), bits.ty)
    }

    pub(super) fn path(&mut self, deref: Value) -> Expr {
        let pointee = self.shader.pointee(deref);
        let args = self.function.args(deref);
        let text = match self.function[deref].op {
            Op::deref_var => self.variable_name(pointee.variable()),
            Op::deref_cast => {
                let address = self.operand(deref, 0);
                match self.shader.types[pointee.ty] {
                    Type::Image(image) => self.handle(image, &address).text,
                    _ => self.construct(pointee.ty, vec![address]).text,
                }
            }
            Op::deref_struct => {
                let parent = self.path(args[0]).text;
                let member = legal(&self.shader.member(deref).name);
                // A block may have no instance name.
                if parent.is_empty() { member } else { format!("{parent}.{member}") }
            }
            _ => {
                let parent = self.path(args[0]).text;
                let index = self.index(deref);
                let variable = self.function[args[0]].variable().map(|id| &self.shader.variables[id].decorations);
                match variable.and_then(|own| builtin_block(self.shader.stage, pointee.mode, own)) {
                    Some(block) => format!("{block}[{index}].{parent}"),
                    None => format!("{parent}[{index}]"),
                }
            }
        };
        Expr::postfix(text, pointee.ty)
    }

    /// A constant index out of range is an error in GLSL, and only undefined in the IR.
    fn index(&mut self, deref: Value) -> String {
        let &[parent, index] = self.function.args(deref) else { unreachable!("`deref_array` has two operands") };
        let length = self.shader.types.elements(self.shader.pointee(parent).ty).map_or(0, |(_, length)| length);
        if let Some(index) = self.function.scalar_constant(index) {
            return clamp_index(index as u32, length).to_string();
        }
        let text = self.operand(deref, 1).text;
        let is_non_uniform = self.function[deref].flags.contains(Flags::NON_UNIFORM);
        if is_non_uniform || (length == 0 && self.function[parent].op == Op::deref_var) {
            self.require("EXT_nonuniform_qualifier");
        }
        if is_non_uniform { format!("nonuniformEXT({text})") } else { text }
    }

    /// The name of a variable; for a built-in, the one that GLSL 4.50 has for it.
    pub(super) fn variable_name(&mut self, id: VarId) -> String {
        let variable = &self.shader.variables[id];
        let Some(builtin) = variable.decorations.builtin else { return self.names.variables[id].clone() };
        let name = variable.name.as_str();
        match builtin {
            Builtin::InstanceId => return "gl_InstanceID".into(),
            Builtin::FragDepth => return "gl_FragDepth".into(),
            Builtin::BaseVertex | Builtin::BaseInstance | Builtin::DrawId => {
                self.require("ARB_shader_draw_parameters");
                return format!("{}ARB", name.trim_end_matches("ARB"));
            }
            Builtin::ViewIndex => self.require(if name.ends_with("OVR") { "OVR_multiview2" } else { "EXT_multiview" }),
            Builtin::Layer | Builtin::ViewportIndex if matches!(self.shader.stage, Stage::Vertex | Stage::TessEval) => {
                self.require("ARB_shader_viewport_layer_array");
            }
            Builtin::FixedFunction if matches!(name, "gl_DepthRange" | "gl_NumSamples") => {}
            Builtin::FixedFunction | Builtin::FragColor | Builtin::FragData | Builtin::ClipVertex => {
                self.needs_compatibility = true;
            }
            Builtin::BaryCoord | Builtin::BaryCoordNoPersp => self.require("EXT_fragment_shader_barycentric"),
            Builtin::ShadingRate | Builtin::PrimitiveShadingRate => self.require("EXT_fragment_shading_rate"),
            Builtin::FragSize | Builtin::FragInvocationCount => self.require("EXT_fragment_invocation_density"),
            Builtin::FragStencilRef => self.require("ARB_shader_stencil_export"),
            Builtin::CullMask => self.require("EXT_ray_cull_mask"),
            Builtin::HitTriangleVertexPositions => self.require("EXT_ray_tracing_position_fetch"),
            _ if name.starts_with("gl_SubGroup") => self.require("ARB_shader_ballot"),
            _ if name.starts_with("gl_Subgroup") && name.ends_with("Mask") => {
                self.require("KHR_shader_subgroup_ballot");
            }
            _ if name.contains("Subgroup") => self.require("KHR_shader_subgroup_basic"),
            _ => {}
        }
        name.into()
    }
}
