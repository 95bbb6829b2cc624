//! Variables and their members, components and elements, and whether each may be read or written.

use ir::{Access, Builtin, ImageKind, ImageType, Mode, Scalar, Stage, StructId, Type, TypeId};
use source::Span;

use super::Parser;
use crate::dialect::{Gate, NEVER, since, with};
use crate::extensions::Extension::{ARB_gpu_shader5, EXT_nonuniform_qualifier};
use crate::features::{ANY_QUALIFIER_ORDER, GPU_SHADER5, PACK_420, STORAGE_BLOCKS, V120};
use crate::hints::{did_you_mean, nearest};
use crate::limits;
use crate::names::Name;
use crate::report::{Reported, Result};
use crate::signature::ExprFlags;
use crate::token::{BinaryOp, Punct};
use crate::tree::{Expr, ExprId, ExprKind, Swizzle, VarFlags, VariableId};

const SWIZZLE_ALPHABETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// Where a chain of members and indices starts.
pub(super) struct Root {
    /// None behind a buffer reference.
    pub variable: Option<VariableId>,
    pub mode: Mode,
    /// The memory qualifiers along the way.
    pub access: Access,
    /// The index that is applied to the variable itself.
    first_index: Option<ExprId>,
    repeats_component: bool,
}

impl Parser<'_> {
    pub(super) fn variable(&mut self, id: VariableId, span: Span) -> ExprId {
        let variable = &mut self.tree.variables[id];
        variable.flags |= VarFlags::USED;
        let flags = match variable.mode {
            Mode::Constant if variable.flags.contains(VarFlags::SPECIALIZED) => ExprFlags::all() - ExprFlags::FIXED,
            Mode::Constant => ExprFlags::all(),
            Mode::Ssbo | Mode::Shared | Mode::TaskPayload => ExprFlags::PURE,
            _ => ExprFlags::PURE | ExprFlags::EAGER,
        };
        let ty = variable.ty;
        self.add(ExprKind::Variable(id), ty, span, flags)
    }

    /// The struct or block that a value of this type has the members of.
    fn members_of(&self, id: ExprId) -> Option<StructId> {
        if let Type::Struct(members) | Type::Reference(members) = self.type_of(id) { Some(members) } else { None }
    }

    pub(super) fn member(&mut self, base: ExprId, member: u32, span: Span) -> ExprId {
        let members = self.members_of(base).expect("a type with members");
        let mut flags = self.expr(base).flags;
        // What is behind a reference is neither constant nor safe to read early.
        if matches!(self.type_of(base), Type::Reference(_)) {
            flags &= ExprFlags::PURE;
        }
        let ty = self.types()[members].fields[member as usize].ty;
        self.add(ExprKind::Member(base, member), ty, span, flags)
    }

    /// Reads a `.` and what follows it.
    pub(super) fn selection(&mut self, base: ExprId) -> Result<ExprId> {
        self.cursor.bump();
        let (name, name_span) = self.identifier()?;
        if &self.names[name] == "length" && self.cursor.eat(Punct::LeftParen) {
            self.expect(Punct::RightParen)?;
            return self.length(base);
        }
        let span = self.cursor.since(self.expr(base).span);
        if let Type::Vector(scalar, size) = self.type_of(base) {
            return self.swizzle(base, scalar, size, name, span);
        }
        // `gl_in[i].gl_Position` is an element of an array that stands for that member.
        if let ExprKind::Index(array, index) = self.expr(base).kind
            && let ExprKind::Variable(block) = self.expr(array).kind
            && self.tree.variables[block].flags.contains(VarFlags::VERTEX_ARRAY)
            && let Some(member) = self.vertex_member(block, name)
        {
            let array = self.variable(member, span);
            let element = self.element_type(self.expr(array).ty);
            return Ok(self.add(ExprKind::Index(array, index), element, span, self.expr(base).flags));
        }
        let members = self.members_of(base);
        match members.and_then(|members| self.type_table.member_position(members, name, &self.shader.types, self.names))
        {
            Some(member) => Ok(self.member(base, member, span)),
            None => {
                let text = &self.names[name];
                let fields = members.map_or(&[][..], |id| &self.shader.types[id].fields);
                let hint = nearest(text, fields.iter().map(|field| field.name.as_str())).map(did_you_mean);
                let message = format!("`{}` has no member `{text}`", self.type_name(self.expr(base).ty));
                Err(self.report.error_with_hint(name_span, message, hint))
            }
        }
    }

    /// `base` is a vector of `size` components of `scalar`.
    fn swizzle(&mut self, base: ExprId, scalar: Scalar, size: u8, name: Name, span: Span) -> Result<ExprId> {
        if size == 1 {
            self.require(PACK_420, span, "a swizzle of a scalar");
        }
        let letters = &self.names[name];
        let alphabets = SWIZZLE_ALPHABETS.map(|alphabet| &alphabet[..size.into()]);
        let Some(swizzle) = alphabets.iter().find_map(|alphabet| read_swizzle(letters, alphabet)) else {
            let message = format!("`{}` has no `.{letters}`", self.type_name(self.expr(base).ty));
            let hint = format!("a swizzle is up to four letters from one of `{}`", alphabets.join("`, `"));
            return Err(self.report.error_with_hint(self.cursor.previous_span(), message, Some(hint)));
        };
        let ty = TypeId::vector(scalar, letters.len() as u8);
        Ok(self.add(ExprKind::Swizzle(base, swizzle), ty, span, self.expr(base).flags))
    }

    /// `base.length()`.
    fn length(&mut self, base: ExprId) -> Result<ExprId> {
        let Expr { ty, flags, .. } = self.expr(base);
        let span = self.cursor.since(self.expr(base).span);
        if let Type::CooperativeMatrix(_) = self.types()[ty] {
            return Ok(self.add(ExprKind::Length(base), TypeId::INT, span, flags & ExprFlags::PURE));
        }
        let Some((_, length)) = self.types().elements(ty) else {
            return self.fail(span, format!("`{}` has no `length()`", self.type_name(ty)));
        };
        self.require(if self.is_array(ty) { V120 } else { ANY_QUALIFIER_ORDER }, span, "`length()` of this type");
        if length == 0 {
            if !self.allows(STORAGE_BLOCKS) {
                return self.fail(span, "this array has no size yet");
            }
            return Ok(self.add(ExprKind::Length(base), TypeId::INT, span, flags & ExprFlags::PURE));
        }
        let length = self.literal(length.into(), TypeId::INT, span);
        if flags.contains(ExprFlags::PURE) {
            return Ok(length);
        }
        // The array is still evaluated, for its effects.
        let effects = self.add(ExprKind::Length(base), TypeId::INT, span, flags);
        let list = self.tree.add_list(&[effects, length]);
        Ok(self.add(ExprKind::Sequence(list), TypeId::INT, span, flags))
    }

    pub(super) fn index(&mut self, base: ExprId, index: ExprId) -> Result<ExprId> {
        let ty = self.expr(base).ty;
        let span = self.cursor.since(self.expr(base).span);
        let index_span = self.expr(index).span;
        if let Type::Reference(_) = self.types()[ty] {
            return self.binary(BinaryOp::Add, base, index);
        }
        let elements = match self.types()[ty] {
            // The target decides how many of them an invocation has.
            Type::CooperativeMatrix(matrix) => {
                Some((TypeId::vector(matrix.scalar, 1), u32::from(matrix.rows) * u32::from(matrix.columns)))
            }
            _ => self.types().elements(ty),
        };
        let Some((element, length)) = elements else {
            return self.fail(span, format!("`{}` cannot be indexed", self.type_name(ty)));
        };
        if !matches!(self.type_of(index), Type::Vector(scalar, 1) if scalar.is_integer()) {
            let message = format!("an index must be an integer, not `{}`", self.type_name(self.expr(index).ty));
            return self.fail(index_span, message);
        }
        let mut flags = self.common_flags(&[base, index]);
        if self.is_constant(index) {
            let value = self.integer(index, "an index")?;
            if length == 0 && (0..limits::TYPE_SCALARS.into()).contains(&value) {
                self.note_index(base, value as u32 + 1, index_span);
            } else if !(0..length.into()).contains(&value) {
                // Other values of the specialisation constants may be the only ones that lead here.
                let is_specialized =
                    !self.is_fixed(index) || (self.is_array(ty) && self.type_table.may_be_specialized(length));
                if length == 0 || !is_specialized {
                    return self.fail(index_span, format!("the index {value} is outside `{}`", self.type_name(ty)));
                }
                flags -= ExprFlags::EAGER;
            }
        } else {
            flags -= ExprFlags::EAGER;
            if self.is_array(ty) {
                self.check_dynamic_index(base, length, index_span);
            }
        }
        Ok(self.add(ExprKind::Index(base, index), element, span, flags))
    }

    /// Records that an array without a size needs at least `length` elements.
    fn note_index(&mut self, array: ExprId, length: u32, span: Span) {
        match (self.expr(array).kind, self.root(array)) {
            (ExprKind::Member(block, member), _) if let Some(block) = self.members_of(block) => {
                let used = self.tree.member_lengths.entry((block, member)).or_default();
                *used = length.max(*used);
            }
            (_, Some(Root { variable: Some(id), .. })) => {
                let variable = &mut self.tree.variables[id];
                variable.used_length = variable.used_length.max(length);
                let name = variable.name;
                self.check_builtin_length(name, length, span);
            }
            _ => {}
        }
    }

    fn check_dynamic_index(&mut self, array: ExprId, length: u32, span: Span) {
        let Some(Root { variable, mode, .. }) = self.root(array) else { return };
        let Expr { ty, kind, .. } = self.expr(array);
        let stage = self.dialect.stage;
        let is_block = self.types().block_rules(ty).is_some();
        let whole = if matches!(kind, ExprKind::Variable(_)) { variable } else { None };
        if length == 0 {
            let is_resource = is_block || self.base_type(ty).is_opaque();
            match whole {
                Some(id) if is_resource && self.allows(with(&[EXT_nonuniform_qualifier])) => {
                    self.tree.variables[id].flags |= VarFlags::RUNTIME_SIZED;
                }
                Some(id) if stage.shares_outputs() && self.tree.variables[id].decorations.per_vertex => {}
                None if matches!(mode, Mode::Ssbo | Mode::Global | Mode::ShaderRecord) && self.is_last_member(kind) => {
                }
                _ => {
                    self.report.error(span, "an array without a size can only be indexed by constants");
                }
            }
        }
        const DESKTOP_ONLY: Gate = since(400, NEVER).or(&[ARB_gpu_shader5]);
        let (gate, what) = match self.base_type(ty) {
            _ if is_block && mode == Mode::Ssbo && self.is_es() => (DESKTOP_ONLY, "blocks"),
            _ if is_block => (GPU_SHADER5, "blocks"),
            Type::Image(ImageType { kind: ImageKind::Image, .. }) if self.is_es() => (DESKTOP_ONLY, "images"),
            // Earlier versions allow a loop's counter, which unrolling makes constant.
            Type::Image(ImageType { kind: ImageKind::Sampler, .. }) if self.reaches(130, 300) => {
                (GPU_SHADER5, "samplers")
            }
            _ if self.reaches(NEVER, 300)
                && (stage, mode) == (Stage::Fragment, Mode::Out)
                && self.base_type(ty) != Type::Vector(Scalar::I32, 1) =>
            {
                (DESKTOP_ONLY, "fragment outputs")
            }
            _ => return,
        };
        self.require(gate, span, format_args!("a variable index into an array of {what}"));
    }

    fn is_last_member(&self, kind: ExprKind) -> bool {
        let ExprKind::Member(base, member) = kind else { return false };
        self.members_of(base).is_some_and(|block| self.types()[block].fields.len() == member as usize + 1)
    }

    /// `None` for a value that is not in any variable.
    pub(super) fn root(&self, mut id: ExprId) -> Option<Root> {
        let mut root = Root {
            variable: None,
            mode: Mode::Global,
            access: Access::empty(),
            first_index: None,
            repeats_component: false,
        };
        loop {
            match self.expr(id).kind {
                ExprKind::Variable(id) => {
                    let variable = &self.tree.variables[id];
                    root.variable = Some(id);
                    root.mode = variable.mode;
                    root.access |= variable.decorations.access;
                    return Some(root);
                }
                ExprKind::Member(base, member) => {
                    root.access |= self.types()[self.members_of(base)?].fields[member as usize].decorations.access;
                    if let Type::Reference(_) = self.type_of(base) {
                        return Some(root);
                    }
                    root.first_index = None;
                    id = base;
                }
                ExprKind::Index(base, index) => {
                    root.first_index = Some(index);
                    id = base;
                }
                ExprKind::Swizzle(base, swizzle) => {
                    root.repeats_component |= swizzle.repeats_component();
                    root.first_index = None;
                    id = base;
                }
                _ => return None,
            }
        }
    }

    /// Checks that an expression can be used for its value.
    #[inline]
    pub(super) fn read(&mut self, id: ExprId) -> Result<ExprId> {
        let Expr { ty, flags, .. } = self.tree.exprs[id];
        let is_plain =
            flags.contains(ExprFlags::EAGER) && matches!(self.types()[ty], Type::Vector(..) | Type::Matrix { .. });
        if is_plain { Ok(id) } else { self.check_read(id) }
    }

    fn check_read(&mut self, id: ExprId) -> Result<ExprId> {
        self.check_whole(id)?;
        let is_write_only =
            |root: Root| matches!(root.mode, Mode::Ssbo | Mode::Global) && root.access.contains(Access::WRITEONLY);
        if self.root(id).is_some_and(is_write_only) {
            let span = self.expr(id).span;
            let message = "this is `writeonly`, so it cannot be read";
            // glslang lets `+=` and its kin pass, and shaders in use rely on that.
            if !self.is_vulkan() {
                return self.fail(span, message);
            }
            self.report.warning(span, message);
        }
        Ok(id)
    }

    /// Refuses what can only be used part by part.
    fn check_whole(&mut self, id: ExprId) -> Result<()> {
        let Expr { ty, span, .. } = self.expr(id);
        match self.base_type(ty) {
            Type::Struct(block) if self.types()[block].is_block => {
                self.fail(span, "a block is not a value; name one of its members")
            }
            _ if self.is_unsized(ty) => self.fail(span, "an array without a size cannot be used as a whole"),
            _ => Ok(()),
        }
    }

    /// Checks that an expression can be assigned to, and records that it is.
    pub(super) fn write(&mut self, id: ExprId) -> Result<()> {
        let Expr { ty, span, .. } = self.expr(id);
        let Some(root) = self.root(id) else {
            return self.fail(span, "this is not a variable, so it cannot be assigned to");
        };
        self.check_whole(id)?;
        let is_const = root.variable.is_some_and(|id| self.tree.variables[id].flags.contains(VarFlags::READ_ONLY));
        let holder = root.variable.map_or(ty, |id| self.tree.variables[id].ty);
        let fault = match root.mode {
            Mode::In => "is an input",
            Mode::Uniform | Mode::Ubo | Mode::PushConstant => "is a uniform",
            Mode::ShaderRecord => "is in the shader record",
            Mode::TaskPayload if self.dialect.stage == Stage::Mesh => "comes from the task shader",
            Mode::HitAttribute if self.dialect.stage != Stage::Intersection => "comes from the intersection",
            mode if is_const || mode == Mode::Constant => "is constant",
            Mode::Ssbo | Mode::Global if root.access.contains(Access::READONLY) => "is `readonly`",
            _ if root.repeats_component => "has a component named twice in this swizzle",
            Mode::Temp if self.is_opaque(holder) => "holds an opaque type",
            Mode::Out if self.dialect.stage == Stage::TessControl && self.is_another_vertex(&root) => {
                "is indexed by something other than `gl_InvocationID`"
            }
            _ => {
                if let Some(id) = root.variable {
                    self.tree.variables[id].flags |= VarFlags::WRITTEN;
                }
                return Ok(());
            }
        };
        Err(self.unwritable(span, root.variable, fault))
    }

    #[cold]
    fn unwritable(&mut self, span: Span, variable: Option<VariableId>, fault: &str) -> Reported {
        let name = variable.map(|id| &self.names[self.tree.variables[id].name]).filter(|name| !name.is_empty());
        let subject = name.map_or("this".into(), |name| format!("`{name}`"));
        self.report.error(span, format!("{subject} {fault}, so it cannot be assigned to"))
    }

    /// An invocation of a control shader writes only its own vertex.
    fn is_another_vertex(&self, root: &Root) -> bool {
        let is_own = |index: ExprId| {
            matches!(self.expr(index).kind, ExprKind::Variable(id)
                if self.tree.variables[id].decorations.builtin == Some(Builtin::InvocationId))
        };
        root.variable.is_some_and(|id| self.tree.variables[id].decorations.per_vertex)
            && !root.first_index.is_some_and(is_own)
    }
}

fn read_swizzle(letters: &str, alphabet: &str) -> Option<Swizzle> {
    if letters.len() > 4 {
        return None;
    }
    let pick = |letter| alphabet.bytes().position(|other| other == letter).map(|pick| pick as u8);
    letters.bytes().map(pick).collect()
}
