//! Built-in variables, which enter the tree when the source first names them, and their redeclarations.

use ir::{Builtin, Decorations, Field, Interpolation, Mode, Scalar, Stage, StructType, Type, TypeId};
use source::Span;

use super::Parser;
use super::block::{Header, Member};
use super::layout::{CONSERVATIVE_DEPTH, FRAGMENT_COORDINATES, Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::scope::Symbol;
use super::specifier::Declarator;
use super::varying::XFB_KEYS;
use crate::builtins::variables::{CONSTANTS, Marks, Row, STRUCTS, VARIABLES, limit};
use crate::dialect::Stages;
use crate::features::V130;
use crate::names::Name;
use crate::report::Result;
use crate::token::Punct;
use crate::tree::{VarFlags, Variable, VariableId};
use crate::type_names::builtin_type;

const BUILT_IN: VarFlags = VarFlags::GLOBAL.union(VarFlags::BUILT_IN);

impl Parser<'_> {
    pub(super) fn builtin_symbol(&mut self, name: Name) -> Option<Symbol> {
        if !self.names[name].starts_with("gl_") {
            return None;
        }
        let symbol = match &self.names[name] {
            "gl_in" if self.interface.has_vertex_arrays(Mode::In) => {
                Symbol::Variable(self.vertex_block(name, Mode::In, false))
            }
            "gl_out" if self.dialect.stage == Stage::TessControl => {
                Symbol::Variable(self.vertex_block(name, Mode::Out, false))
            }
            "gl_MeshVerticesEXT" if self.dialect.stage == Stage::Mesh => {
                Symbol::Variable(self.vertex_block(name, Mode::Out, false))
            }
            "gl_MeshPrimitivesEXT" if self.dialect.stage == Stage::Mesh => {
                Symbol::Variable(self.vertex_block(name, Mode::Out, true))
            }
            "gl_WorkGroupSize" if self.interface.info.local_size_x.is_some() => {
                let id =
                    self.builtin_constant(name, Scalar::U32, self.interface.info.local_size().map(u64::from).into());
                self.tree.variables[id].flags.set(VarFlags::SPECIALIZED, self.interface.info.vulkan);
                Symbol::Variable(id)
            }
            text if let Some(row) = VARIABLES.iter().find(|row| row.name == text && self.has_global(row)) => {
                Symbol::Variable(self.builtin_variable(row, row.mode))
            }
            text if let Some(row) = CONSTANTS.iter().find(|row| row.name == text && self.allows(row.gate)) => {
                let value = row.value.iter().map(|&scalar| (scalar as u32).into()).collect();
                Symbol::Variable(self.builtin_constant(name, row.scalar, value))
            }
            text => {
                let row = STRUCTS.iter().find(|row| row.name == text && self.allows(row.gate))?;
                Symbol::Type(self.table_type(row.name))
            }
        };
        self.scopes.add_builtin(name, symbol);
        Some(symbol)
    }

    /// Whether the row's name stands by itself here, and not only as a member of `gl_in` or `gl_out`.
    fn has_global(&self, row: &Row) -> bool {
        if !self.allows(row.gate) {
            return false;
        }
        if !row.marks.contains(Marks::BLOCK) {
            return true;
        }
        matches!(self.dialect.stage, Stage::Vertex | Stage::TessEval | Stage::Geometry)
            && !self.interface.has_redeclared_vertex_block(Mode::Out, false, self.names)
    }

    fn builtin_constant(&mut self, name: Name, scalar: Scalar, value: Vec<u64>) -> VariableId {
        let ty = TypeId::vector(scalar, value.len() as u8);
        let mode = Mode::Constant;
        self.tree.variables.push(Variable { name, ty, mode, value, flags: BUILT_IN, ..Variable::default() })
    }

    /// A type as the tables write it.
    fn table_type(&mut self, text: &str) -> TypeId {
        if let Some((element, length)) = text.strip_suffix(']').and_then(|text| text.split_once('[')) {
            let element = self.table_type(element);
            return self.shader.types.array(element, length.parse().unwrap_or(0));
        }
        let Some(row) = STRUCTS.iter().find(|row| row.name == text) else {
            let (ty, _) = builtin_type(text).expect("a type of the tables");
            return self.shader.types.intern(ty);
        };
        let known = self.types().structs.iter().find_map(|(id, known)| (known.name == text).then_some(id));
        if let Some(id) = known {
            return self.shader.types.intern(Type::Struct(id));
        }
        let mut fields = Vec::new();
        for (ty, names) in row.members.iter().filter_map(|run| run.split_once(' ')) {
            let ty = self.table_type(ty);
            fields.extend(names.split(' ').map(|name| Field { name: name.into(), ty, ..Field::default() }));
        }
        self.shader.types.add_struct(StructType { name: text.into(), fields, ..StructType::default() })
    }

    fn builtin_variable(&mut self, row: &Row, mode: Mode) -> VariableId {
        let is_member = row.marks.contains(Marks::BLOCK);
        let per_primitive = row.marks.contains(Marks::PRIMITIVE);
        let decorations = Decorations {
            builtin: Some(row.builtin),
            interpolation: row.marks.contains(Marks::FLAT).then_some(Interpolation::Flat),
            patch: row.marks.contains(Marks::PATCH),
            per_vertex: per_primitive || (is_member && self.interface.has_vertex_arrays(mode)),
            per_primitive,
            framebuffer_fetch: row.marks.contains(Marks::FETCH),
            invariant: self.is_invariant_by_pragma(mode),
            ..Decorations::default()
        };
        let mut flags = BUILT_IN;
        flags.set(VarFlags::VERTEX_MEMBER, is_member);
        flags.set(VarFlags::READ_ONLY, decorations.framebuffer_fetch);
        let mut ty = self.table_type(row.ty);
        if decorations.per_vertex {
            // The indices of a mesh are in no block, so their row has the array already.
            let element = if is_member { ty } else { self.element_type(ty) };
            ty = self.over_vertices(element, mode, per_primitive);
        }
        let name = self.names.intern(row.name);
        let span = self.cursor.previous_span();
        let value = match row.name {
            // Near, far and their difference, until the application calls `glDepthRange`.
            "gl_DepthRange" => [0.0, 1.0, 1.0].map(|depth| ir::float_bits(depth, 32)).to_vec(),
            _ => Vec::new(),
        };
        self.tree.variables.push(Variable { name, ty, mode, decorations, span, flags, value, ..Variable::default() })
    }

    fn over_vertices(&mut self, ty: TypeId, mode: Mode, per_primitive: bool) -> TypeId {
        self.shader.types.array(ty, self.interface.array_length(mode, per_primitive).unwrap_or(0))
    }

    /// `gl_in`, `gl_out` or one of a mesh's two arrays. Its type has no members, since each is a variable of its own.
    fn vertex_block(&mut self, name: Name, mode: Mode, per_primitive: bool) -> VariableId {
        let block = self.type_table.add_struct(
            StructType {
                name: self.interface.builtin_block_name(per_primitive).into(),
                is_block: true,
                ..StructType::default()
            },
            &mut self.shader.types,
        );
        let ty = self.over_vertices(block, mode, per_primitive);
        let flags = BUILT_IN | VarFlags::VERTEX_ARRAY;
        let decorations = Decorations { per_vertex: true, per_primitive, ..Decorations::default() };
        self.tree.variables.push(Variable { name, ty, mode, decorations, flags, ..Variable::default() })
    }

    fn vertex_row(&self, name: Name, per_primitive: bool) -> Option<&'static Row> {
        let is_in_block =
            |row: &Row| row.marks.contains(Marks::BLOCK) && row.marks.contains(Marks::PRIMITIVE) == per_primitive;
        VARIABLES.iter().find(|row| is_in_block(row) && row.name == &self.names[name] && self.allows(row.gate))
    }

    fn vertex_members(&self, mode: Mode, per_primitive: bool) -> impl Iterator<Item = VariableId> {
        let is_member = move |variable: &Variable| {
            variable.mode == mode
                && variable.decorations.per_primitive == per_primitive
                && variable.flags.contains(VarFlags::VERTEX_MEMBER)
        };
        self.interface.variables(self.tree).filter(move |&id| is_member(&self.tree.variables[id]))
    }

    /// The array that stands for a member of `block`, which is `gl_in` or one of its kin.
    pub(super) fn vertex_member(&mut self, block: VariableId, name: Name) -> Option<VariableId> {
        let mode = self.tree.variables[block].mode;
        let per_primitive = self.tree.variables[block].decorations.per_primitive;
        if let Some(known) = self.known_vertex_member(mode, per_primitive, name) {
            return Some(known);
        }
        if self.interface.has_redeclared_vertex_block(mode, per_primitive, self.names) {
            return None;
        }
        let row = self.vertex_row(name, per_primitive)?;
        Some(self.builtin_variable(row, mode))
    }

    fn known_vertex_member(&self, mode: Mode, per_primitive: bool, name: Name) -> Option<VariableId> {
        self.vertex_members(mode, per_primitive).find(|&id| self.tree.variables[id].name == name)
    }

    /// Goes on from the `}` of a block called `gl_PerVertex`, or one of a mesh's two.
    pub(super) fn redeclare_vertex_block(&mut self, header: &Header, members: Vec<Member>) -> Result<()> {
        let Header { name, mode, span, .. } = *header;
        let per_primitive = header.decorations.per_primitive;
        let block = self.interface.builtin_block_name(per_primitive);
        if !Stages::BEFORE_RASTER.union(Stages::MESH).has(self.dialect.stage) || &self.names[name] != block {
            return self.fail(span, format!("this stage has no `{}` with these qualifiers", &self.names[name]));
        }
        let is_mentioned =
            |id: VariableId| self.tree.variables[id].flags.intersects(VarFlags::USED | VarFlags::REDECLARED);
        if self.vertex_members(mode, per_primitive).any(is_mentioned) {
            return self
                .fail(span, format!("`{block}` must be redeclared before any of its members is used or redeclared"));
        }
        if self.interface.has_vertex_arrays(mode) {
            self.redeclare_vertex_instance(mode, per_primitive)?;
        } else if !self.cursor.at(Punct::Semicolon) {
            return self.fail(self.cursor.peek().span, "this block must be redeclared without an instance name");
        }
        for member in members {
            self.redeclare_vertex_member(header, member)?;
        }
        self.end_statement()
    }

    /// Reads the instance after the block, such as `gl_in[]`.
    fn redeclare_vertex_instance(&mut self, mode: Mode, per_primitive: bool) -> Result<()> {
        let expected = match (self.dialect.stage, mode) {
            (Stage::Mesh, _) if per_primitive => "gl_MeshPrimitivesEXT",
            (Stage::Mesh, _) => "gl_MeshVerticesEXT",
            (_, Mode::In) => "gl_in",
            _ => "gl_out",
        };
        // Only the size matters, so any element type will do.
        let mut instance = self.declarator(TypeId::FLOAT)?;
        if &self.names[instance.name] != expected || self.is_array(self.element_type(instance.ty)) {
            return self.fail(instance.span, format!("this block must be redeclared as `{expected}[]`"));
        }
        self.vertex_array(&mut instance, mode, &mut Decorations { per_primitive, ..Decorations::default() });
        if let Some(Symbol::Variable(id)) = self.look_up(instance.name)
            && let Type::Array { length, .. } = self.types()[instance.ty]
        {
            let sized = self.shader.types.array(self.element_type(self.tree.variables[id].ty), length);
            self.resize(id, sized, instance.span);
        }
        Ok(())
    }

    fn redeclare_vertex_member(&mut self, header: &Header, Member { declarator, decorations }: Member) -> Result<()> {
        let Declarator { name, ty, span } = declarator;
        let mode = header.mode;
        let per_primitive = header.decorations.per_primitive;
        let Some(row) = self.vertex_row(name, per_primitive) else {
            return self.fail(span, format!("`{}` has no member `{}`", &self.names[header.name], &self.names[name]));
        };
        let id = match self.known_vertex_member(mode, per_primitive, name) {
            Some(known) => known,
            None => self.builtin_variable(row, mode),
        };
        let repeats = self.tree.variables[id].flags.contains(VarFlags::REDECLARED);
        self.error_if(repeats, span, "this member is already redeclared");
        self.check_redeclared_type(row, declarator)?;

        let is_array = self.interface.has_vertex_arrays(mode);
        let ty = if is_array { self.over_vertices(ty, mode, per_primitive) } else { ty };
        let variable = &mut self.tree.variables[id];
        variable.decorations = Decorations {
            builtin: variable.decorations.builtin,
            per_vertex: variable.decorations.per_vertex,
            per_primitive,
            invariant: variable.decorations.invariant || decorations.invariant,
            xfb_offset: decorations.xfb_offset.or(header.decorations.xfb_offset),
            ..decorations
        };
        variable.ty = ty;
        variable.span = span;
        variable.flags |= VarFlags::REDECLARED | VarFlags::IN_REDECLARED_BLOCK;
        if !is_array {
            self.scopes.add_builtin(name, Symbol::Variable(id));
        }
        Ok(())
    }

    fn check_redeclared_type(&mut self, row: &Row, declarator: Declarator) -> Result<()> {
        let own = self.table_type(row.ty);
        match (self.types()[own], self.types()[declarator.ty]) {
            (Type::Array { element, length: 0 }, Type::Array { element: again, length }) if element == again => {
                self.check_builtin_length(declarator.name, length, declarator.span);
                Ok(())
            }
            (Type::Array { element, .. }, Type::Array { element: again, length: 0 }) if element == again => Ok(()),
            _ if own == declarator.ty => Ok(()),
            _ => self.fail(declarator.span, format!("`{}` has the type `{}`", row.name, row.ty)),
        }
    }

    /// For the built-in arrays whose size the shader chooses.
    pub(super) fn check_builtin_length(&mut self, name: Name, length: u32, span: Span) {
        let most = match &self.names[name] {
            "gl_TexCoord" => limit("gl_MaxTextureCoords"),
            "gl_ClipDistance" => limit("gl_MaxClipDistances"),
            "gl_CullDistance" => limit("gl_MaxCullDistances"),
            _ => return,
        };
        if length > most {
            self.report.error(span, format!("`{}` can have at most {most} elements", &self.names[name]));
        }
    }

    /// A global declaration whose name starts with `gl_`.
    pub(super) fn redeclare_builtin(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: Declarator,
        mode: Mode,
    ) -> Result<VariableId> {
        let Declarator { name, ty, span } = declarator;
        let symbol = self.look_up(name);
        let row = VARIABLES.iter().find(|row| row.name == &self.names[name] && self.has_global(row));
        let (Some(Symbol::Variable(id)), Some(row)) = (symbol, row) else {
            return self.fail(span, "names that start with `gl_` are reserved");
        };
        let fetches = row.marks.contains(Marks::FETCH);
        // `gl_LastFragData` is declared with no storage qualifier.
        let own_mode = if fetches { Mode::Temp } else { row.mode };
        if mode != own_mode {
            return self.fail(span, format!("`{}` must keep its storage qualifier", row.name));
        }
        self.check_redeclared_type(row, declarator)?;
        let Variable { flags, ty: earlier, .. } = self.tree.variables[id];
        let is_first = !flags.contains(VarFlags::REDECLARED);
        let mut words = KeywordSet::STORAGE.union(KeywordSet::PRECISION);
        let mut keys = KeySet::NONE;
        let is_late = is_first && flags.contains(VarFlags::USED);
        match row.builtin {
            Builtin::FragCoord if self.allows(FRAGMENT_COORDINATES) => {
                keys = KeySet::of(&[Key::OriginUpperLeft, Key::PixelCenterInteger]);
                let origin_upper_left = qualifiers.item(Key::OriginUpperLeft).is_some();
                let pixel_center_integer = qualifiers.item(Key::PixelCenterInteger).is_some();
                let differs = origin_upper_left != self.interface.info.origin_upper_left
                    || pixel_center_integer != self.interface.info.pixel_center_integer;
                let message = "`gl_FragCoord` has been used or declared with another layout";
                self.error_if(is_late || (!is_first && differs), span, message);
                self.interface.info.origin_upper_left = origin_upper_left;
                self.interface.info.pixel_center_integer = pixel_center_integer;
            }
            Builtin::FragDepth if self.allows(CONSERVATIVE_DEPTH) => {
                keys = KeySet::of(&[Key::Depth]);
                let declared = self.layout_word(qualifiers, Key::Depth);
                let differs =
                    self.interface.info.depth_layout.is_some() && declared != self.interface.info.depth_layout;
                self.error_if(is_late || differs, span, "`gl_FragDepth` has been used or declared with another layout");
                self.interface.info.depth_layout = declared;
            }
            Builtin::PrimitiveIndices | Builtin::FragStencilRef => {}
            _ if row.marks.contains(Marks::COLOR) && self.allows(V130) => words = self.varying_words(mode),
            _ if self.is_unsized(earlier) => {
                words = self.varying_words(mode);
                self.resize(id, ty, span);
            }
            _ if fetches => {}
            // An input or output array of a fixed size, such as `gl_SampleMask`, may be declared again as it is.
            _ if self.is_array(earlier) && !row.ty.ends_with("[]") && mode != Mode::Uniform => {}
            _ if row.marks.contains(Marks::BLOCK) && self.reaches(410, 310) && ty == earlier && !is_late => {
                words = self.varying_words(mode);
            }
            _ => return self.fail(span, format!("`{}` cannot be redeclared like this", row.name)),
        }
        let is_captured = mode == Mode::Out && row.marks.contains(Marks::BLOCK);
        self.allow_only(qualifiers, words, keys.with_if(is_captured, &XFB_KEYS), "this built-in");
        let mut decorations = self.tree.variables[id].decorations.clone();
        self.interpolation(qualifiers, mode, span, &mut decorations);
        if is_captured {
            self.capture(qualifiers, ty, None, &mut decorations);
        }
        let variable = &mut self.tree.variables[id];
        variable.decorations = decorations;
        variable.span = span;
        variable.flags |= VarFlags::REDECLARED;
        Ok(id)
    }
}
