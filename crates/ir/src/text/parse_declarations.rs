//! Reads what stands before `impl main`: the header, structs and variables.

use std::iter::Peekable;

use rustc_hash::FxHashMap;
use strum::VariantArray;

use super::lexer::{Line, Parsed};
use super::{MAGIC, Names, Properties, Property, VERSION};
use crate::*;

/// Types are walked recursively, and a variable's scalars one by one.
const MAX_TYPE_DEPTH: usize = 64;
const MAX_TYPE_SIZE: u32 = 1 << 24;

/// What the names in the text stand for.
#[derive(Default)]
pub(super) struct Declared<'a> {
    variables: FxHashMap<&'a str, VarId>,
    structs: FxHashMap<&'a str, StructId>,
    /// How deeply each struct nests; zero until it is complete.
    depths: SideTable<StructId, usize>,
    built_in_types: FxHashMap<String, Type>,
}

impl Names for Declared<'_> {
    fn variable(&self, name: &str) -> Option<VarId> {
        self.variables.get(name).copied()
    }
}

fn without_suffix(name: &str) -> String {
    name.split('#').next().unwrap_or(name).into()
}

/// Every type that has a name of its own.
fn built_in_types() -> FxHashMap<String, Type> {
    let mut all = vec![Type::AtomicCounter, Type::Sampler { shadow: false }, Type::Sampler { shadow: true }];
    all.extend([Type::AccelerationStructure, Type::RayQuery]);
    for &scalar in Scalar::VARIANTS {
        all.extend((1..=4).map(|components| Type::Vector(scalar, components)));
        if scalar.is_float() {
            for columns in 2..=4 {
                all.extend((2..=4).map(|rows| Type::Matrix { scalar, columns, rows }));
            }
        }
    }
    for texel in [Scalar::F32, Scalar::I32, Scalar::U32] {
        for &kind in ImageKind::VARIANTS {
            let dims = if kind == ImageKind::SubpassInput { &[Dim::D2] } else { Dim::VARIANTS };
            for &dim in dims {
                add_image_types(&mut all, kind, dim, texel);
            }
        }
    }
    let mut types = Types::default();
    let mut by_name = FxHashMap::default();
    for ty in all {
        let id = types.intern(ty);
        by_name.insert(types.name(id), ty);
    }
    by_name
}

fn add_image_types(all: &mut Vec<Type>, kind: ImageKind, dim: Dim, texel: Scalar) {
    for arrayed in [false, true] {
        for multisampled in [false, true] {
            for shadow in [false, true] {
                all.push(Type::Image(ImageType { kind, dim, texel, arrayed, multisampled, shadow }));
            }
        }
    }
}

impl<'a> Declared<'a> {
    /// Reads up to `impl main`. `all` is every line, since a reference may name a struct that comes later.
    pub fn read(
        lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
        all: impl Iterator<Item = Line<'a>>,
        mut first: Line<'a>,
    ) -> Parsed<(Self, Shader)> {
        let mut declared = Self { built_in_types: built_in_types(), ..Self::default() };
        first.expect(MAGIC)?;
        first.word(&format!("version {VERSION} of the format"), |word| (word.parse() == Ok(VERSION)).then_some(()))?;
        let mut shader = declared.header(lines.next().unwrap_or(first))?;
        for mut line in all {
            if line.eat("decl_struct") {
                let name = line.name()?;
                let definition = StructType { name: without_suffix(name), ..StructType::default() };
                declared.structs.insert(name, shader.types.structs.push(definition));
            }
        }
        while let Some(mut line) = lines.next_if(|line| line.peek() != "impl") {
            match line.name()? {
                "decl_label" => shader.label = Some(line.string()?),
                "decl_string" => shader.strings.push(line.string()?),
                "decl_subroutine" => subroutine(&mut line, &mut shader)?,
                "decl_struct" => declared.structure(&mut line, lines, &mut shader.types)?,
                "decl_var" => declared.variable_declaration(&mut line, &mut shader)?,
                other => return line.error(format!("`{other}` does not start a declaration")),
            }
            line.finish()?;
        }
        Ok((declared, shader))
    }

    fn header(&self, mut line: Line<'a>) -> Parsed<Shader> {
        line.expect("shader")?;
        let stage = line.word("a stage such as `frag`", |word| word.parse().ok())?;
        let mut shader = Shader::new(line.string()?, stage, Types::default());
        line.properties(|name, text| shader.info.set(name, text, self))?;
        line.finish()?;
        Ok(shader)
    }

    fn structure(
        &mut self,
        line: &mut Line<'a>,
        lines: &mut impl Iterator<Item = Line<'a>>,
        types: &mut Types,
    ) -> Parsed<()> {
        let is_incomplete = |&id: &StructId| self.depths[id] == 0;
        let id = line.word("a new struct", |name| self.structs.get(name).copied().filter(is_incomplete))?;
        line.properties(|name, text| {
            match name {
                "block" => types[id].is_block = true,
                "packing" => types[id].packing = Some(Packing::from_text(text, self)?),
                _ => return None,
            }
            Some(())
        })?;
        line.expect("{")?;
        let mut depth = 1;
        for mut line in lines.by_ref() {
            if line.eat("}") {
                self.depths[id] = depth;
                return line.finish();
            }
            let (ty, inner) = self.nested_type(&mut line, types)?;
            let mut field = Field { ty, name: line.name()?.into(), ..Field::default() };
            line.properties(|name, text| field.decorations.set(name, text, self))?;
            line.finish()?;
            types[id].fields.push(field);
            depth = depth.max(inner + 1);
        }
        line.error("this struct is never closed")
    }

    fn variable_declaration(&mut self, line: &mut Line<'a>, shader: &mut Shader) -> Parsed<()> {
        let span = line.span();
        let mode = line.word("a mode such as `in`", |word| word.parse().ok().filter(|&mode| mode != Mode::Global))?;
        let ty = self.ty(line, &mut shader.types)?;
        let name = line.word("a new name", |name| (!self.variables.contains_key(name)).then_some(name))?;
        let mut variable = Variable { span, ..Variable::new(without_suffix(name), ty, mode) };
        line.properties(|name, text| variable.decorations.set(name, text, self))?;
        if line.eat("=") {
            variable.initializer.push(line.bits()?);
            while line.eat(",") {
                variable.initializer.push(line.bits()?);
            }
        }
        let given = variable.initializer.len();
        let needed = shader.types.scalar_count(ty) as usize;
        if given != needed && (given != 0 || mode == Mode::Constant) {
            return line.error(format!("`{name}` needs {needed} values, and has {given}"));
        }
        if matches!(mode, Mode::Ubo | Mode::Ssbo | Mode::PushConstant | Mode::ShaderRecord)
            && shader.types.block_rules(ty).is_none()
        {
            return line.error(format!("`{name}` must be a block with a packing"));
        }
        self.variables.insert(name, shader.variables.push(variable));
        Ok(())
    }

    pub fn ty(&self, line: &mut Line<'a>, types: &mut Types) -> Parsed<TypeId> {
        self.nested_type(line, types).map(|(ty, _)| ty)
    }

    /// The rest of `coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>`.
    fn matrix_type(&self, line: &mut Line<'a>) -> Parsed<MatrixType> {
        let start = *line;
        line.expect("<")?;
        let scalar =
            line.word("a scalar type", |name| Scalar::VARIANTS.iter().copied().find(|scalar| scalar.name() == name))?;
        for word in [",", "gl_ScopeSubgroup", ","] {
            line.expect(word)?;
        }
        let rows = line.word("a number of rows", |word| word.parse().ok())?;
        line.expect(",")?;
        let columns = line.word("a number of columns", |word| word.parse().ok())?;
        line.expect(",")?;
        let role = line.word("a use", |word| word.strip_prefix("gl_MatrixUse")?.parse().ok())?;
        line.expect(">")?;
        MatrixType::new(scalar, rows, columns, role).map_or_else(|| start.error("there is no such matrix type"), Ok)
    }

    /// A type, and how deeply it nests.
    fn nested_type(&self, line: &mut Line<'a>, types: &mut Types) -> Parsed<(TypeId, usize)> {
        let start = *line;
        let find = |name| self.structs.get(name).copied();
        let (base, depth) = if line.eat("struct") {
            let id = line.word("a struct declared above", |name| find(name).filter(|&id| self.depths[id] != 0))?;
            (Type::Struct(id), self.depths[id])
        } else if line.eat("ref") {
            (Type::Reference(line.word("a struct", find)?), 0)
        } else if line.eat("handle") {
            let image =
                |name| if let Type::Image(image) = *self.built_in_types.get(name)? { Some(image) } else { None };
            (Type::Handle(line.word("a type of texture or image", image)?), 0)
        } else if line.eat("coopmat") {
            (Type::CooperativeMatrix(self.matrix_type(line)?), 0)
        } else if line.eat("subroutine") {
            (Type::Subroutine(subroutine_type(types, line.name()?)), 0)
        } else {
            (line.word("a type", |name| self.built_in_types.get(name).copied())?, 0)
        };
        let mut lengths = Vec::new();
        while line.eat("[") {
            let is_unsized = line.peek().is_empty();
            lengths.push(if is_unsized { 0 } else { line.word("a length", |word| word.parse().ok())? });
            line.expect("]")?;
        }
        if depth + lengths.len() > MAX_TYPE_DEPTH {
            return start.error(format!("this type nests more than {MAX_TYPE_DEPTH} deep"));
        }
        let mut ty = types.intern(base);
        for &length in lengths.iter().rev() {
            ty = types.array(ty, length);
        }
        if types.count(ty, &|_| 1) > MAX_TYPE_SIZE {
            return start.error(format!("this type has more than {MAX_TYPE_SIZE} members"));
        }
        Ok((ty, depth + lengths.len()))
    }
}

fn subroutine_type(types: &mut Types, name: &str) -> SubroutineTypeId {
    let known = types.subroutine_names.iter().find(|(_, known)| *known == name).map(|(id, _)| id);
    known.unwrap_or_else(|| types.subroutine_names.push(name.into()))
}

fn subroutine(line: &mut Line, shader: &mut Shader) -> Parsed<()> {
    let mut subroutine = Subroutine { name: line.name()?.into(), index: None, types: Vec::new() };
    line.properties(|name, text| {
        match name {
            "index" => subroutine.index = Some(text.parse().ok()?),
            "types" => {
                subroutine.types = text.split('|').map(|name| subroutine_type(&mut shader.types, name)).collect()
            }
            _ => return None,
        }
        Some(())
    })?;
    shader.subroutines.push(subroutine);
    Ok(())
}
