//! Interface blocks, and the blocks behind buffer references: GLSL 4.60 sections 4.3.9 and 4.4.5.

use ir::{Decorations, Field, LayoutRules, Mode, Packing, StructId, StructType, Type, TypeId};
use rustc_hash::FxHashSet;
use source::Span;

use super::Parser;
use super::interface::BlockDefaults;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::scope::Symbol;
use super::specifier::Declarator;
use super::varying::XFB_KEYS;
use crate::dialect::with;
use crate::extensions::Extension::EXT_scalar_block_layout;
use crate::features::{ENHANCED_LAYOUTS, IO_BLOCKS, UNIFORM_BLOCKS};
use crate::keyword::Keyword;
use crate::limits;
use crate::names::{Name, Names};
use crate::report::Result;
use crate::token::{Kind, Punct};
use crate::tree::{VarFlags, Variable};

/// What a block says before its `{`.
pub(super) struct Header {
    pub name: Name,
    pub span: Span,
    pub mode: Mode,
    pub decorations: Decorations,
    /// Inputs and outputs have none.
    rules: Option<LayoutRules>,
    /// The language leaves the offsets to the implementation, so the source cannot set any.
    has_open_packing: bool,
    align: Option<u32>,
}

pub(super) struct Member {
    pub declarator: Declarator,
    pub decorations: Decorations,
}

impl Parser<'_> {
    pub(super) fn block(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let mut header = self.block_header(qualifiers)?;
        if qualifiers.item(Key::Reference).is_some() {
            return self.reference_block(&header, qualifiers.value(Key::ReferenceAlign));
        }
        let members = self.block_members(&header)?;
        let Header { name, span, mode, .. } = header;
        if !self.interface.add_block(name, mode) {
            return self.fail(span, format!("there is already a block called `{}`", &self.names[name]));
        }

        if matches!(&self.names[name], "gl_PerVertex" | "gl_MeshPerVertexEXT" | "gl_MeshPerPrimitiveEXT") {
            return self.redeclare_vertex_block(&header, members);
        }
        let definition = self.block_type(&header, &members)?;
        let block = self.type_table.add_struct(definition, &mut self.shader.types);
        self.within_limits(block, span)?;
        // OpenGL's drivers let an instance have the name of its block.
        if self.is_vulkan() || self.cursor.peek().kind != Kind::Identifier(name) {
            self.declare(name, span, Symbol::Block);
        }
        let is_named = matches!(self.cursor.peek().kind, Kind::Identifier(_));
        let mut instance =
            if is_named { self.declarator(block)? } else { Declarator { name: Names::EMPTY, ty: block, span } };
        self.block_instance(qualifiers, &mut header, &mut instance);
        let ty = instance.ty;
        let decorations = header.decorations;
        let variable = Variable {
            name: instance.name,
            ty,
            mode,
            decorations,
            span,
            member_spans: members.iter().filter(|_| mode == Mode::Out).map(|member| member.declarator.span).collect(),
            flags: VarFlags::GLOBAL,
            ..Variable::default()
        };
        let id = self.tree.variables.push(variable);
        if is_named {
            self.declare(instance.name, instance.span, Symbol::Variable(id));
        } else {
            for (index, Member { declarator, .. }) in (0..).zip(&members) {
                self.declare(declarator.name, declarator.span, Symbol::Member(id, index));
            }
        }
        self.end_statement()
    }

    fn block_header(&mut self, qualifiers: &Qualifiers) -> Result<Header> {
        let (name, span) = self.identifier()?;
        let mode = match qualifiers.storage() {
            _ if !self.scopes.is_global() => return self.fail(span, "a block must be declared globally"),
            Some(Keyword::Uniform) if qualifiers.item(Key::PushConstant).is_some() => Mode::PushConstant,
            Some(Keyword::Uniform) => Mode::Ubo,
            Some(Keyword::Buffer) if qualifiers.item(Key::ShaderRecord).is_some() => Mode::ShaderRecord,
            Some(Keyword::Buffer | Keyword::In | Keyword::Out) => self.global_mode(qualifiers, span),
            _ => return self.fail(span, "a block must be `uniform`, `buffer`, `in` or `out`"),
        };
        let mut header = Header {
            name,
            span,
            mode,
            decorations: Decorations::default(),
            rules: None,
            has_open_packing: false,
            align: None,
        };
        if matches!(mode, Mode::In | Mode::Out) {
            self.varying_header(qualifiers, &mut header)?;
        } else {
            self.memory_header(qualifiers, &mut header);
        }
        Ok(header)
    }

    fn varying_header(&mut self, qualifiers: &Qualifiers, header: &mut Header) -> Result<()> {
        let Header { mode, span, .. } = *header;
        self.require(IO_BLOCKS, span, "a block of inputs or outputs");
        if self.interface.is_pipeline_end(mode) {
            return self.fail(span, format!("{} cannot be a block", self.interface.describe(mode)));
        }
        let keys = KeySet::of(&[Key::Location]).with_if(mode == Mode::Out, &XFB_KEYS);
        self.allow_only(qualifiers, self.varying_words(mode), keys, "this block");
        self.interpolation(qualifiers, mode, span, &mut header.decorations);
        self.location(qualifiers, mode, &mut header.decorations);
        if mode == Mode::Out {
            self.capture(qualifiers, TypeId::VOID, None, &mut header.decorations);
        }
        Ok(())
    }

    fn memory_header(&mut self, qualifiers: &Qualifiers, header: &mut Header) {
        let Header { mode, span, .. } = *header;
        if mode == Mode::Ubo {
            self.require(UNIFORM_BLOCKS, span, "a uniform block");
        }
        let keys = KeySet::of(&[Key::Packing, Key::MatrixOrder, Key::Align])
            .with_if(mode == Mode::PushConstant, &[Key::PushConstant])
            .with_if(mode == Mode::ShaderRecord, &[Key::ShaderRecord])
            .with_if(matches!(mode, Mode::Ubo | Mode::Ssbo), &[Key::Binding, Key::Set])
            .with_if(mode == Mode::Ssbo, &[Key::Reference, Key::ReferenceAlign]);
        let words = KeywordSet::STORAGE.union(self.memory_words(mode));
        self.allow_only(qualifiers, words, keys, "this block");
        let BlockDefaults { packing, row_major } = self.block_defaults(qualifiers, mode);
        header.has_open_packing = match packing {
            Some(packing) => matches!(packing, Packing::Shared | Packing::Packed),
            None => !self.is_vulkan(),
        };
        let packing = packing.unwrap_or(match mode {
            Mode::Ubo if self.is_vulkan() => Packing::Std140,
            Mode::Ubo => Packing::Shared,
            // OpenGL leaves a storage block's layout to the driver, and applications count on Vulkan's.
            _ => Packing::Std430,
        });
        header.rules = Some(LayoutRules { packing, row_major });
        header.align = self.alignment(qualifiers, header);
        if mode == Mode::Ssbo {
            header.decorations.access = qualifiers.access();
        }
    }

    /// The memory qualifiers that a block can have. glslang lets a uniform block be `readonly` and `restrict`, which it
    /// is in any case, and Vulkan shaders rely on that.
    fn memory_words(&self, mode: Mode) -> KeywordSet {
        match mode {
            Mode::Ssbo => KeywordSet::MEMORY,
            _ if self.is_vulkan() => KeywordSet::of(&[Keyword::ReadOnly, Keyword::Restrict]),
            _ => KeywordSet::default(),
        }
    }

    /// The defaults for blocks of this kind, as `qualifiers` override them.
    pub(super) fn block_defaults(&mut self, qualifiers: &Qualifiers, mode: Mode) -> BlockDefaults {
        let defaults = match mode {
            Mode::Ubo => self.interface.defaults.uniform,
            Mode::Ssbo => self.interface.defaults.buffer,
            _ => BlockDefaults::default(),
        };
        let packing = self.layout_word(qualifiers, Key::Packing);
        if packing == Some(Packing::Std430)
            && mode == Mode::Ubo
            && let Some(item) = qualifiers.item(Key::Packing)
        {
            self.require(with(&[EXT_scalar_block_layout]), item.span, "`std430` for uniforms");
        }
        BlockDefaults {
            packing: packing.or(defaults.packing),
            row_major: self.is_row_major(qualifiers).unwrap_or(defaults.row_major),
        }
    }

    fn alignment(&mut self, qualifiers: &Qualifiers, header: &Header) -> Option<u32> {
        let item = qualifiers.item(Key::Align)?;
        self.check_explicit_packing(header, item.span);
        self.error_if(!item.value.is_power_of_two(), item.span, "an alignment must be a power of two");
        item.value.is_power_of_two().then_some(item.value)
    }

    fn check_explicit_packing(&mut self, header: &Header, span: Span) {
        self.error_if(header.has_open_packing, span, "`offset` and `align` need a block that is `std140` or `std430`");
    }

    fn block_members(&mut self, header: &Header) -> Result<Vec<Member>> {
        self.expect(Punct::LeftBrace)?;
        let mut members = Vec::new();
        while members.is_empty() || !self.cursor.eat(Punct::RightBrace) {
            let start = self.cursor.peek().span;
            let qualifiers = self.qualifiers()?;
            let storage = match header.mode {
                Mode::In => Keyword::In,
                Mode::Out => Keyword::Out,
                Mode::Ssbo | Mode::ShaderRecord => Keyword::Buffer,
                _ => Keyword::Uniform,
            };
            let differs = qualifiers.storage().is_some_and(|own| own != storage);
            self.error_if(differs, start, "a member must have the storage qualifier of its block, or none");
            let is_definition = self.cursor.at_keyword(Keyword::Struct);
            self.error_if(is_definition, self.cursor.peek().span, "a struct cannot be defined inside a block");
            for member in self.member_declarators()? {
                self.error_if(self.is_opaque(member.ty), member.span, "a block cannot hold an opaque type");
                let has_matrix = self.types().contains_cooperative_matrix(member.ty);
                self.error_if(has_matrix, member.span, "a block cannot hold a cooperative matrix");
                let of_handle = self.handle_qualifiers(&qualifiers, member.ty);
                let qualifiers = of_handle.as_ref().unwrap_or(&qualifiers);
                if self.is_unsized(self.element_type(member.ty)) {
                    return self.fail(member.span, "only the outermost size of an array can be left out");
                }
                let mut decorations = self.common_decorations(qualifiers, member);
                match header.rules {
                    Some(rules) => self.memory_member(qualifiers, header, rules, &mut decorations),
                    None => self.varying_member(qualifiers, header, member, &mut decorations),
                }
                members.push(Member { declarator: member, decorations });
            }
        }
        Ok(members)
    }

    fn memory_member(
        &mut self,
        qualifiers: &Qualifiers,
        header: &Header,
        rules: LayoutRules,
        decorations: &mut Decorations,
    ) {
        let words = KeywordSet::STORAGE.union(KeywordSet::PRECISION).with(&[Keyword::Precise]);
        let words = words.union(self.memory_words(header.mode));
        self.allow_only(
            qualifiers,
            words,
            KeySet::of(&[Key::MatrixOrder, Key::Offset, Key::Align]),
            "a member of this block",
        );
        if header.mode == Mode::Ssbo {
            decorations.access = qualifiers.access() | header.decorations.access;
        }
        decorations.row_major = self.is_row_major(qualifiers).unwrap_or(rules.row_major);
        decorations.align = self.alignment(qualifiers, header).or(header.align);
        if let Some(item) = qualifiers.item(Key::Offset) {
            if !self.is_vulkan() {
                self.require(ENHANCED_LAYOUTS, item.span, "an `offset` on a member");
            }
            self.check_explicit_packing(header, item.span);
            decorations.offset = Some(item.value);
        }
    }

    fn varying_member(
        &mut self,
        qualifiers: &Qualifiers,
        header: &Header,
        member: Declarator,
        decorations: &mut Decorations,
    ) {
        let Header { mode, decorations: ref block, .. } = *header;
        let keys = KeySet::of(&[Key::Location, Key::Component]).with_if(mode == Mode::Out, &XFB_KEYS);
        self.allow_only(qualifiers, self.varying_words(mode), keys, "a member of this block");
        let Decorations { interpolation, centroid, sample, patch, per_primitive, invariant, .. } = *block;
        *decorations =
            Decorations { interpolation, centroid, sample, patch, per_primitive, invariant, ..decorations.clone() };
        self.interpolation(qualifiers, mode, member.span, decorations);
        self.error_if(decorations.per_vertex, member.span, "`pervertexEXT` goes on the block, not on a member");
        // The one boolean that a stage can pass on.
        if &self.names[member.name] != "gl_CullPrimitiveEXT" {
            self.check_varying_type(member.ty, mode, decorations, member.span);
        }
        if let Some(item) = qualifiers.item(Key::Location)
            && !self.is_es()
        {
            self.require(ENHANCED_LAYOUTS, item.span, "a `location` on a member");
        }
        self.location(qualifiers, mode, decorations);
        self.check_component(qualifiers, member.ty, block.explicit_location || decorations.explicit_location);
        if mode == Mode::Out {
            self.capture(qualifiers, member.ty, Some(block), decorations);
        }
    }

    fn block_type(&mut self, header: &Header, members: &[Member]) -> Result<StructType> {
        let mut fields = Vec::with_capacity(members.len());
        let mut taken = FxHashSet::default();
        for (position, &Member { declarator: member, ref decorations }) in members.iter().enumerate() {
            self.check_name(member.name, member.span);
            let is_runtime_array =
                matches!(header.mode, Mode::Ssbo | Mode::ShaderRecord) && position + 1 == members.len();
            let may_be_open = is_runtime_array || (!self.is_es() && !self.is_vulkan());
            self.error_if(!may_be_open && self.is_unsized(member.ty), member.span, "this array needs a size");
            self.add_field(&mut fields, &mut taken, member, decorations.clone())?;
        }
        match header.rules {
            Some(rules) if fields.iter().any(|field| field.decorations.offset.is_some()) => {
                self.check_offsets(&fields, members, LayoutRules::new(rules.packing));
            }
            Some(_) => {}
            None => {
                let placed = fields.iter().filter(|field| field.decorations.explicit_location).count();
                let is_partial = !header.decorations.explicit_location && placed != 0 && placed != fields.len();
                let message = "either the block, or all its members or none, must have a `location`";
                self.error_if(is_partial, header.span, message);
            }
        }
        let packing = header.rules.map(|rules| rules.packing);
        Ok(StructType { name: self.names[header.name].into(), fields, is_block: true, packing })
    }

    fn check_offsets(&mut self, fields: &[Field], members: &[Member], rules: LayoutRules) {
        let mut taken = Vec::<std::ops::Range<u32>>::new();
        for (field, Member { declarator: member, .. }) in fields.iter().zip(members) {
            let extent = self.types().extent(field.ty, rules.enter(field));
            let end = taken.last().map_or(0, |last| last.end);
            let Decorations { offset, align, .. } = field.decorations;
            if offset.is_some_and(|offset| !offset.is_multiple_of(extent.align)) {
                let message =
                    format!("the offset of `{}` must be a multiple of its alignment, {}", field.name, extent.align);
                self.report.error(member.span, message);
            }
            let align = extent.align.max(align.unwrap_or(1));
            let start = offset.unwrap_or(end).checked_next_multiple_of(align).unwrap_or(u32::MAX);
            let bytes = start..start.saturating_add(extent.size);
            // Only Vulkan GLSL lets members stand out of order.
            let collides = if self.is_vulkan() {
                taken.iter().any(|other| other.start < bytes.end && bytes.start < other.end)
            } else {
                offset.is_some_and(|offset| offset < end)
            };
            self.error_if(collides, member.span, "this member's offset lies within or before an earlier member");
            taken.push(bytes);
        }
    }

    fn block_instance(&mut self, qualifiers: &Qualifiers, header: &mut Header, instance: &mut Declarator) {
        let is_open_inside = self.is_unsized(self.element_type(instance.ty));
        self.error_if(is_open_inside, instance.span, "only the outermost size of an array can be left out");
        if header.rules.is_some() {
            self.memory_instance(qualifiers, header, *instance);
        } else {
            self.varying_instance(qualifiers, header, instance);
        }
    }

    fn memory_instance(&mut self, qualifiers: &Qualifiers, header: &mut Header, instance: Declarator) {
        let Declarator { ty, span, .. } = instance;
        let may_be_open = self.is_vulkan() || (header.mode == Mode::Ssbo && !self.is_es());
        self.error_if(!may_be_open && self.is_unsized(ty), span, "this array needs a size");
        let is_nested = self.is_array(self.element_type(ty));
        self.error_if(self.is_es() && is_nested, span, "GLSL ES has no arrays of arrays of blocks");
        self.error_if(
            header.mode == Mode::PushConstant && self.is_array(ty),
            span,
            "push constants cannot be an array",
        );
        self.error_if(
            header.mode == Mode::ShaderRecord && self.is_array(ty),
            span,
            "a shader record cannot be an array",
        );
        self.binding(qualifiers, ty, limits::BLOCK_BINDINGS, &mut header.decorations);
    }

    fn varying_instance(&mut self, qualifiers: &Qualifiers, header: &mut Header, instance: &mut Declarator) {
        let span = instance.span;
        let fields = self.types().fields(self.types().without_arrays(instance.ty));
        header.decorations.patch |= fields.iter().all(|field| field.decorations.patch);
        header.decorations.per_primitive |= fields.iter().all(|field| field.decorations.per_primitive);
        let is_mixed = fields.iter().any(|field| field.decorations.per_primitive != header.decorations.per_primitive);
        if fields.iter().any(|field| field.decorations.xfb_offset.is_some()) {
            header.decorations.xfb_buffer.get_or_insert(0);
        }
        let is_placed = fields.iter().any(|field| field.decorations.explicit_location);

        self.error_if(is_mixed, span, "either all members of a block must be `perprimitiveEXT`, or none");
        let ty = self.vertex_array(instance, header.mode, &mut header.decorations);
        let message = "in an array of blocks, only the block can have a `location`";
        self.error_if(is_placed && self.is_array(ty), span, message);
        self.error_if(self.is_es() && self.is_unsized(ty), span, "this array needs a size");
        if let Some(item) = qualifiers.item(Key::XfbOffset) {
            self.check_xfb_offset(ty, item.value, item.span);
        }
    }

    /// A block under `GL_EXT_buffer_reference`, which declares a type of pointer and no variable.
    fn reference_block(&mut self, header: &Header, align: Option<u32>) -> Result<()> {
        let id = self.reference_type(header);
        if let Some(align) = align {
            self.error_if(!align.is_power_of_two(), header.span, "an alignment must be a power of two");
            self.type_table.set_reference_align(id, align);
        }
        if self.cursor.at(Punct::LeftBrace) {
            let members = self.block_members(header)?;
            self.shader.types[id] = self.block_type(header, &members)?;
            let block = self.shader.types.intern(Type::Struct(id));
            if let Err(reported) = self.within_limits(block, header.span) {
                // The type is declared already, and nothing must walk its members.
                self.shader.types[id].fields.clear();
                return Err(reported);
            }
        }
        self.end_statement()
    }

    /// Declares the type, unless a declaration without members has.
    fn reference_type(&mut self, header: &Header) -> StructId {
        if let Some(Symbol::Type(ty)) = self.scopes.get(header.name)
            && let Type::Reference(id) = self.types()[ty]
            && self.types()[id].fields.is_empty()
        {
            return id;
        }
        let name = self.names[header.name].into();
        let packing = header.rules.map(|rules| rules.packing);
        let id = self.shader.types.structs.push(StructType { name, fields: Vec::new(), is_block: true, packing });
        let ty = self.shader.types.intern(Type::Reference(id));
        self.declare(header.name, header.span, Symbol::Type(ty));
        id
    }
}
