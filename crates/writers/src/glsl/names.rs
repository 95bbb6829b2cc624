//! Names. The interface keeps its own wherever GLSL 4.50 allows; everything else gets one that is free.

use ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Diagnostic, Span};

/// Words that some older version leaves to the user. Type names are found by [`is_type_name`].
const KEYWORDS: &str = "active atomic_uint buffer case centroid coherent common demote filter flat invariant layout \
    noperspective partition patch precise readonly resource restrict row_major sample shared smooth subroutine superp \
    uint writeonly lowp mediump highp precision main";

/// The words that every version of GLSL, or Vulkan's, keeps for itself, and that WGSL leaves to the user.
const FREE_IN_WGSL: &str = "bool double fixed float half in input int interface long out output sampler sampler3DRect \
    samplerShadow short uniform unsigned void float16_t subpassInput subpassInputMS nonuniformEXT";

#[derive(Default)]
pub struct Names {
    pub variables: SideTable<VarId, String>,
    /// Of the structs that are declared as such, and of the blocks behind buffer references.
    pub structs: SideTable<StructId, String>,
    /// Those, each after the ones that it holds.
    pub declared: Vec<StructId>,
    pub referenced: FxHashSet<StructId>,
    /// The names that the application knows, which may hide built-in functions.
    kept: FxHashSet<String>,
    /// Every name in use, with the last suffix tried on it.
    taken: FxHashMap<String, u32>,
    values: SideTable<Value, String>,
}

impl Names {
    pub fn of(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut names = Self::default();
        names.keep_interface(shader, diagnostics);
        names.name_the_rest(shader);
        names
    }

    fn keep_interface(&mut self, shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
        let types = &shader.types;
        for (id, variable) in shader.variables.iter().filter(|(_, variable)| !is_internal(variable)) {
            let block = types.block(variable.ty);
            let members = block.iter().flat_map(|block| &block.fields).map(|field| &field.name);
            for name in members.clone().chain([&variable.name]).filter(|name| is_reserved(name)) {
                let message = format!("`{name}` is reserved in GLSL 4.50, so the output calls it `{}`", legal(name));
                diagnostics.push(Diagnostic::warning(variable.span, message));
            }
            // The members of a block without an instance name are global names.
            if variable.name.is_empty() {
                self.kept.extend(members.map(|name| legal(name)));
            }
            if let Some(block) = block {
                self.kept.insert(legal(&block.name));
            }
            self.kept.insert(legal(&variable.name));
            self.variables[id] = legal(&variable.name);
        }
        self.kept.extend(shader.subroutines.iter().map(|subroutine| legal(&subroutine.name)));
        self.kept.extend(types.subroutine_names.values().cloned());
        self.taken.extend(self.kept.iter().map(|name| (name.clone(), 0)));
    }

    /// The structs, the locals and the constant tables.
    fn name_the_rest(&mut self, shader: &Shader) {
        let types = &shader.types;
        // Stages match structs by name, so those of the interface choose first.
        for variable in shader.variables.values().filter(|variable| !is_internal(variable)) {
            let ty = types.without_arrays(variable.ty);
            match types.as_struct(ty) {
                _ if variable.decorations.builtin.is_some() => {}
                Some(block) if block.is_block => {
                    for field in block.fields.iter() {
                        self.declare(types, field.ty);
                    }
                }
                _ => self.declare(types, ty),
            }
        }
        for (id, variable) in shader.variables.iter().filter(|(_, variable)| is_internal(variable)) {
            self.declare(types, variable.ty);
            self.variables[id] = self.numbered(&variable.name);
        }
        shader.function.walk(shader.function.body, &mut |value| {
            if shader.function[value].op == Op::deref_cast
                && let Type::Struct(id) = types[shader.pointee(value).ty]
            {
                self.referenced.insert(id);
                self.declare(types, shader.pointee(value).ty);
            }
        });
    }

    fn declare(&mut self, types: &Types, ty: TypeId) {
        let ty = types[types.without_arrays(ty)];
        let (Type::Struct(id) | Type::Reference(id)) = ty else { return };
        if ty == Type::Reference(id) {
            self.referenced.insert(id);
        }
        if !self.structs[id].is_empty() {
            return;
        }
        let StructType { name, fields, .. } = &types[id];
        if name.starts_with("gl_") {
            self.structs[id] = name.clone();
            return;
        }
        // An anonymous struct must get the same name in every stage.
        let is_named = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let first_member = fields.first().map_or("", |field| field.name.trim_matches('_'));
        let name = if is_named { legal(name) } else { format!("Struct_{first_member}") };
        self.structs[id] = if self.taken.contains_key(&name) { self.numbered(&name) } else { name };
        self.taken.insert(self.structs[id].clone(), 0);
        self.kept.insert(self.structs[id].clone());
        for field in fields.iter() {
            self.declare(types, field.ty);
        }
        self.declared.push(id);
    }

    /// A free name like `stem`. No keyword or built-in function ends in an underscore and a number.
    pub fn numbered(&mut self, stem: &str) -> String {
        let stem = stem.strip_prefix("gl_").unwrap_or(stem).trim_end_matches('_');
        let stem = if stem.is_empty() { "local" } else { stem };
        self.free(&format!("{stem}_"))
    }

    fn free(&mut self, prefix: &str) -> String {
        loop {
            let suffix = self.taken.entry(prefix.into()).or_default();
            *suffix += 1;
            let name = format!("{prefix}{suffix}");
            if !self.taken.contains_key(&name) {
                self.taken.insert(name.clone(), 0);
                return name;
            }
        }
    }

    pub fn temporary(&mut self) -> String {
        self.free("t")
    }

    pub fn value(&mut self, value: Value) -> String {
        if self.values[value].is_empty() {
            self.values[value] = self.temporary();
        }
        self.values[value].clone()
    }

    pub fn hides(&self, function: &str) -> bool {
        self.kept.contains(function)
    }
}

/// Whether the application cannot see a variable.
fn is_internal(variable: &Variable) -> bool {
    matches!(variable.mode, Mode::Temp | Mode::Constant)
}

/// Renames what a WGSL source has called by one of GLSL's own words.
pub fn avoid_glsl_words(shader: &mut Shader, diagnostics: &mut Vec<Diagnostic>) {
    let mut rename = |name: &mut String, span: Option<Span>| {
        let stem = name.trim_end_matches(['2', '3', '4', 'x']);
        let is_numeric_type =
            stem != name && matches!(stem, "vec" | "bvec" | "ivec" | "fvec" | "hvec" | "f16vec" | "f16mat");
        let is_texture_type = is_type_name(&name.replacen("texture", "sampler", 1)) && name.contains("texture");
        let new = if name.starts_with("gl_") || name.starts_with("GL_") {
            format!("_{name}")
        } else if is_numeric_type || is_texture_type || FREE_IN_WGSL.split(' ').any(|word| word == name) {
            format!("{name}_")
        } else {
            return;
        };
        diagnostics
            .push(Diagnostic::warning(span, format!("`{name}` is reserved in GLSL, so the output calls it `{new}`")));
        *name = new;
    };
    for variable in shader.variables.values_mut() {
        // Locals get a number in any case.
        if !is_internal(variable) && variable.decorations.builtin.is_none() {
            rename(&mut variable.name, Some(variable.span));
        }
    }
    for definition in shader.types.structs.values_mut() {
        rename(&mut definition.name, None);
        for field in definition.fields.iter_mut() {
            rename(&mut field.name, None);
        }
    }
}

/// The nearest name that is no keyword. It depends on nothing else, so that all stages agree.
pub fn legal(name: &str) -> String {
    if is_reserved(name) { format!("{name}_") } else { name.into() }
}

fn is_reserved(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name) || is_type_name(name)
}

fn is_type_name(name: &str) -> bool {
    let after = |prefixes: &[&str], stem: &str| {
        prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)?.strip_prefix(stem))
    };
    let is_size = |size: &str| matches!(size, "2" | "3" | "4");
    let is_shape = |mut shape: &str| {
        for suffix in ["Shadow", "Array", "MS"] {
            shape = shape.strip_suffix(suffix).unwrap_or(shape);
        }
        shape.parse::<Dim>().is_ok()
    };
    after(&["u", "d", "i64", "u64"], "vec").is_some_and(is_size)
        || after(&["", "d"], "mat").is_some_and(|sizes| sizes.splitn(2, 'x').all(is_size))
        || ["sampler", "image"].iter().any(|stem| after(&["", "i", "u"], stem).is_some_and(is_shape))
}
