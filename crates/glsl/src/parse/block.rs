//! Interface blocks, and the blocks behind buffer references: GLSL 4.60 sections 4.3.9 and 4.4.5.

use ir::{Decorations, Field, LayoutRules, Mode, Packing, StructId, StructType, Type, TypeId};
use rustc_hash::FxHashSet;
use source::Span;

use super::Parser;
use super::layout::{Key, Keys};
use super::qualifier::{Qualifiers, Words};
use super::scope::Symbol;
use super::specifier::Declarator;
use super::stage_layout::BlockDefaults;
use super::varying::XFB_KEYS;
use crate::dialect::with;
use crate::extensions::Extension::EXT_scalar_block_layout;
use crate::features::{ENHANCED_LAYOUTS, IO_BLOCKS, UNIFORM_BLOCKS};
use crate::keywords::Keyword;
use crate::limits;
use crate::names::Name;
use crate::report::Result;
use crate::token::{Kind, Punct};
use crate::tree::{Facts, Variable};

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

pub(super) type Members = Vec<(Declarator, Decorations)>;

impl Parser<'_> {
    pub(super) fn block(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        let mut header = self.block_header(qualifiers)?;
        if qualifiers.item(Key::Reference).is_some() {
            return self.reference_block(&header, qualifiers.value(Key::ReferenceAlign));
        }
        let members = self.block_members(&header)?;
        let Header { name, span, mode, .. } = header;
        if self.blocks.contains(&(name, mode)) {
            return self.fail(span, format!("there is already a block called `{}`", &self.names[name]));
        }
        self.blocks.push((name, mode));
        if &self.names[name] == "gl_PerVertex" {
            return self.redeclare_vertex_block(&header, members);
        }
        let definition = self.block_type(&header, &members)?;
        let block = self.add_struct(definition);
        self.within_limits(block, span)?;
        // OpenGL's drivers let an instance have the name of its block.
        if self.is_vulkan() || self.peek().kind != Kind::Identifier(name) {
            self.declare(name, span, Symbol::Block);
        }
        let is_named = matches!(self.peek().kind, Kind::Identifier(_));
        let mut instance =
            if is_named { self.declarator(block)? } else { Declarator { name: Name::default(), ty: block, span } };
        self.block_instance(qualifiers, &mut header, &mut instance);
        let ty = instance.ty;
        let decorations = header.decorations;
        let variable =
            Variable { name: instance.name, ty, mode, decorations, span, facts: Facts::GLOBAL, ..Variable::default() };
        let id = self.tree.variables.push(variable);
        if is_named {
            self.declare(instance.name, instance.span, Symbol::Variable(id));
        } else {
            (0..)
                .zip(&members)
                .for_each(|(index, (member, _))| self.declare(member.name, member.span, Symbol::Member(id, index)));
        }
        self.end_statement()
    }

    fn block_header(&mut self, qualifiers: &Qualifiers) -> Result<Header> {
        let (name, span) = self.identifier()?;
        let mode = match qualifiers.storage() {
            _ if !self.scopes.is_global() => return self.fail(span, "a block must be declared globally"),
            Some(Keyword::Uniform) if qualifiers.item(Key::PushConstant).is_some() => Mode::PushConstant,
            Some(Keyword::Uniform) => Mode::Ubo,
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
            self.require(IO_BLOCKS, span, "a block of inputs or outputs");
            if self.is_pipeline_end(mode) {
                return self.fail(span, format!("{} cannot be a block", self.describe_interface(mode)));
            }
            let keys = Keys::of(&[Key::Location]).with_if(mode == Mode::Out, &XFB_KEYS);
            self.admit(qualifiers, self.varying_words(mode), keys, "this block");
            self.interpolation(qualifiers, mode, span, &mut header.decorations);
            self.location(qualifiers, mode, &mut header.decorations);
            if mode == Mode::Out {
                self.capture(qualifiers, TypeId::VOID, None, &mut header.decorations);
            }
            return Ok(header);
        }
        if mode == Mode::Ubo {
            self.require(UNIFORM_BLOCKS, span, "a uniform block");
        }
        let keys = Keys::of(&[Key::Packing, Key::MatrixOrder, Key::Align])
            .with_if(mode == Mode::PushConstant, &[Key::PushConstant])
            .with_if(mode != Mode::PushConstant, &[Key::Binding, Key::Set])
            .with_if(mode == Mode::Ssbo, &[Key::Reference, Key::ReferenceAlign]);
        let words = Words::STORAGE.and(self.memory_words(mode));
        self.admit(qualifiers, words, keys, "this block");
        let BlockDefaults { packing, row_major } = self.block_defaults(qualifiers, mode);
        header.has_open_packing =
            packing.map_or(!self.is_vulkan(), |packing| matches!(packing, Packing::Shared | Packing::Packed));
        let packing = packing.unwrap_or(match mode {
            Mode::Ubo if self.is_vulkan() => Packing::Std140,
            Mode::Ubo => Packing::Shared,
            // OpenGL leaves a storage block's layout to the driver, and applications count on Vulkan's.
            _ => Packing::Std430,
        });
        header.rules = Some(LayoutRules { packing, row_major });
        header.align = self.alignment(qualifiers, &header);
        if mode == Mode::Ssbo {
            header.decorations.access = qualifiers.access();
        }
        Ok(header)
    }

    /// The usual compiler for Vulkan lets uniforms be called what they are anyway.
    fn memory_words(&self, mode: Mode) -> Words {
        match mode {
            Mode::Ssbo => Words::MEMORY,
            _ if self.is_vulkan() => Words::of(&[Keyword::ReadOnly, Keyword::Restrict]),
            _ => Words::default(),
        }
    }

    /// The defaults for blocks of this kind, as `qualifiers` override them.
    pub(super) fn block_defaults(&mut self, qualifiers: &Qualifiers, mode: Mode) -> BlockDefaults {
        let defaults = match mode {
            Mode::Ubo => self.defaults.uniform,
            Mode::Ssbo => self.defaults.buffer,
            _ => BlockDefaults::default(),
        };
        let packing = self.layout_word(qualifiers, Key::Packing);
        if let (Some(Packing::Std430), Mode::Ubo, Some(item)) = (packing, mode, qualifiers.item(Key::Packing)) {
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
        self.forbid(!item.value.is_power_of_two(), item.span, "an alignment must be a power of two");
        item.value.is_power_of_two().then_some(item.value)
    }

    fn check_explicit_packing(&mut self, header: &Header, span: Span) {
        self.forbid(header.has_open_packing, span, "`offset` and `align` need a block that is `std140` or `std430`");
    }

    fn block_members(&mut self, header: &Header) -> Result<Members> {
        self.expect(Punct::LeftBrace)?;
        let mut members = Members::new();
        while members.is_empty() || !self.eat(Punct::RightBrace) {
            let start = self.peek().span;
            let qualifiers = self.qualifiers()?;
            let storage = match header.mode {
                Mode::In => Keyword::In,
                Mode::Out => Keyword::Out,
                Mode::Ssbo => Keyword::Buffer,
                _ => Keyword::Uniform,
            };
            let differs = qualifiers.storage().is_some_and(|own| own != storage);
            self.forbid(differs, start, "a member must have the storage qualifier of its block, or none");
            let is_definition = self.peek().kind == Kind::Keyword(Keyword::Struct);
            self.forbid(is_definition, self.peek().span, "a struct cannot be defined inside a block");
            for member in self.member_declarators()? {
                self.forbid(self.is_opaque(member.ty), member.span, "a block cannot hold an opaque type");
                if self.is_unsized(self.element_type(member.ty)) {
                    return self.fail(member.span, "only the outermost size of an array can be left out");
                }
                let mut decorations = self.common_decorations(&qualifiers, member);
                match header.rules {
                    Some(rules) => self.memory_member(&qualifiers, header, rules, &mut decorations),
                    None => self.varying_member(&qualifiers, header, member, &mut decorations),
                }
                members.push((member, decorations));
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
        let words = Words::STORAGE.and(Words::PRECISION).with(&[Keyword::Precise]);
        let words = words.and(self.memory_words(header.mode));
        self.admit(qualifiers, words, Keys::of(&[Key::MatrixOrder, Key::Offset, Key::Align]), "a member of this block");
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
        let keys = Keys::of(&[Key::Location, Key::Component]).with_if(mode == Mode::Out, &XFB_KEYS);
        self.admit(qualifiers, self.varying_words(mode), keys, "a member of this block");
        let Decorations { interpolation, centroid, sample, patch, invariant, .. } = *block;
        *decorations = Decorations { interpolation, centroid, sample, patch, invariant, ..decorations.clone() };
        self.interpolation(qualifiers, mode, member.span, decorations);
        self.check_varying_type(member.ty, mode, decorations, member.span);
        if let Some(item) = qualifiers.item(Key::Location).filter(|_| !self.is_es()) {
            self.require(ENHANCED_LAYOUTS, item.span, "a `location` on a member");
        }
        self.location(qualifiers, mode, decorations);
        self.check_component(qualifiers, member.ty, block.explicit_location || decorations.explicit_location);
        if mode == Mode::Out {
            self.capture(qualifiers, member.ty, Some(block), decorations);
        }
    }

    fn block_type(&mut self, header: &Header, members: &Members) -> Result<StructType> {
        let mut fields = Vec::with_capacity(members.len());
        let mut taken = FxHashSet::default();
        for (position, &(member, ref decorations)) in members.iter().enumerate() {
            self.check_name(member.name, member.span);
            let may_be_open =
                header.mode == Mode::Ssbo && position + 1 == members.len() || !self.is_es() && !self.is_vulkan();
            self.forbid(!may_be_open && self.is_unsized(member.ty), member.span, "this array needs a size");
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
                self.forbid(
                    is_partial,
                    header.span,
                    "either the block, or all its members or none, must have a `location`",
                );
            }
        }
        let packing = header.rules.map(|rules| rules.packing);
        Ok(StructType { name: self.names[header.name].into(), fields, is_block: true, packing })
    }

    fn check_offsets(&mut self, fields: &[Field], members: &Members, rules: LayoutRules) {
        let mut taken = Vec::<std::ops::Range<u32>>::new();
        for (field, (member, _)) in fields.iter().zip(members) {
            let extent = self.types().extent(field.ty, rules.enter(field));
            let end = taken.last().map_or(0, |last| last.end);
            let Decorations { offset, align, .. } = field.decorations;
            if offset.is_some_and(|offset| !offset.is_multiple_of(extent.align)) {
                let message =
                    format!("the offset of `{}` must be a multiple of its alignment, {}", field.name, extent.align);
                self.report.error(member.span, message);
            }
            let start = offset
                .unwrap_or(end)
                .checked_next_multiple_of(extent.align.max(align.unwrap_or(1)))
                .unwrap_or(u32::MAX);
            let bytes = start..start.saturating_add(extent.size);
            // Only Vulkan GLSL lets members stand out of order.
            let collides = match self.is_vulkan() {
                true => taken.iter().any(|other| other.start < bytes.end && bytes.start < other.end),
                false => offset.is_some_and(|offset| offset < end),
            };
            self.forbid(collides, member.span, "this member's offset lies within or before an earlier member");
            taken.push(bytes);
        }
    }

    fn block_instance(&mut self, qualifiers: &Qualifiers, header: &mut Header, instance: &mut Declarator) {
        let mode = header.mode;
        let span = instance.span;
        let decorations = &mut header.decorations;
        let is_open = self.is_unsized(self.element_type(instance.ty));
        self.forbid(is_open, span, "only the outermost size of an array can be left out");
        if header.rules.is_some() {
            let is_open = self.is_vulkan() || mode == Mode::Ssbo && !self.is_es();
            self.forbid(!is_open && self.is_unsized(instance.ty), span, "this array needs a size");
            self.forbid(
                self.is_es() && self.is_array(self.element_type(instance.ty)),
                span,
                "GLSL ES has no arrays of arrays of blocks",
            );
            self.forbid(
                mode == Mode::PushConstant && self.is_array(instance.ty),
                span,
                "push constants cannot be an array",
            );
            self.binding(qualifiers, instance.ty, limits::BLOCK_BINDINGS, decorations);
            return;
        }
        let fields = self.types().fields(self.types().without_arrays(instance.ty));
        decorations.patch |= fields.iter().all(|field| field.decorations.patch);
        if fields.iter().any(|field| field.decorations.xfb_offset.is_some()) {
            decorations.xfb_buffer.get_or_insert(0);
        }
        let is_placed = fields.iter().any(|field| field.decorations.explicit_location);
        let ty = self.vertex_array(instance, mode, decorations);
        self.forbid(
            is_placed && self.is_array(ty),
            span,
            "in an array of blocks, only the block can have a `location`",
        );
        self.forbid(self.is_es() && self.is_unsized(ty), span, "this array needs a size");
        if let Some(item) = qualifiers.item(Key::XfbOffset) {
            self.check_xfb_offset(ty, item.value, item.span);
        }
    }

    /// A block under `GL_EXT_buffer_reference`, which declares a type of pointer and no variable.
    fn reference_block(&mut self, header: &Header, align: Option<u32>) -> Result<()> {
        let id = self.reference_type(header);
        self.forbid(!align.is_none_or(u32::is_power_of_two), header.span, "an alignment must be a power of two");
        self.defaults.reference_aligns[id] = align.or(self.defaults.reference_aligns[id]);
        if self.at(Punct::LeftBrace) {
            let members = self.block_members(header)?;
            self.shader.types[id] = self.block_type(header, &members)?;
            let block = self.shader.types.intern(Type::Struct(id));
            self.within_limits(block, header.span).inspect_err(|_| self.shader.types[id].fields.clear())?;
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
