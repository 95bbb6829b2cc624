//! Finds uniforms by the names that OpenGL gives them, and sets them.

use ir::{LayoutRules, Mode, Scalar, Shader, Type, TypeId, Variable, float_value};
use run::resources::{DEFAULT_BLOCK, Resources, members, uniforms};

use crate::buffers;
use crate::fault::Outcome;

/// Where a uniform is stored. It is a scalar, vector, matrix or opaque value, or an array of them. A write to an array
/// goes to its first element.
pub struct Place<'a> {
    pub shader: &'a Shader,
    pub ty: TypeId,
    pub rules: LayoutRules,
    /// The name of its block.
    buffer: String,
    pub offset: u32,
}

/// In an array of blocks, `block_index` chooses the block.
pub fn find<'a>(shader: &'a Shader, name: &str, block_index: u32) -> Option<Place<'a>> {
    shader.variables.values().find_map(|variable| match variable.mode {
        Mode::Uniform => find_in_default_block(shader, variable, name),
        Mode::Ubo => find_in_block(shader, variable, name, block_index),
        _ => None,
    })
}

fn find_in_default_block<'a>(shader: &'a Shader, variable: &Variable, name: &str) -> Option<Place<'a>> {
    let path = name.strip_prefix(&variable.name)?;
    let whole = Place {
        shader,
        ty: variable.ty,
        rules: variable.mode.loose_rules(),
        buffer: DEFAULT_BLOCK.into(),
        offset: variable.decorations.offset.unwrap_or(0),
    };
    whole.follow(path)
}

fn find_in_block<'a>(shader: &'a Shader, variable: &Variable, name: &str, block_index: u32) -> Option<Place<'a>> {
    let types = &shader.types;
    let ty = types.without_arrays(variable.ty);
    // A member's name starts with the name of the block only if the block has an instance name.
    let path =
        if variable.name.is_empty() { &format!(".{name}") } else { name.strip_prefix(&types.as_struct(ty)?.name)? };
    let mut blocks = members(types, variable);
    let index = (block_index as usize).min(blocks.len() - 1);
    let (buffer, _) = blocks.swap_remove(index);
    let whole = Place { shader, ty, rules: types.block_rules(ty)?, buffer, offset: 0 };
    whole.follow(path)
}

impl Place<'_> {
    /// Takes a path such as `[2].colour`.
    fn follow(self, path: &str) -> Option<Self> {
        if let Some(rest) = path.strip_prefix('[') {
            let (index, rest) = rest.split_once(']')?;
            self.element(index.parse().ok()?)?.follow(rest)
        } else if let Some(rest) = path.strip_prefix('.') {
            let name_length = rest.find(['.', '[']).unwrap_or(rest.len());
            let (name, rest) = rest.split_at(name_length);
            self.field(name)?.follow(rest)
        } else if path.is_empty() {
            Some(self)
        } else {
            None
        }
    }

    fn element(self, index: u32) -> Option<Self> {
        let types = &self.shader.types;
        let Type::Array { element, length } = types[self.ty] else { return None };
        if index >= length {
            return None;
        }
        let offset = self.offset + index * types.array_stride(element, self.rules);
        Some(Self { ty: element, offset, ..self })
    }

    fn field(self, name: &str) -> Option<Self> {
        let types = &self.shader.types;
        let fields = types.fields(self.ty);
        let index = fields.iter().position(|field| field.name == name)?;
        let field = &fields[index];
        let (offset, _) = types.place_fields(self.ty, self.rules).nth(index)?;
        Some(Self { ty: field.ty, rules: self.rules.enter(field), offset: self.offset + offset, ..self })
    }

    /// The type without its arrays.
    pub fn element_type(&self) -> Type {
        let types = &self.shader.types;
        types[types.without_arrays(self.ty)]
    }

    /// 0 for anything but a matrix, or an array of them.
    pub fn matrix_stride(&self) -> u32 {
        let types = &self.shader.types;
        types.matrix_stride(types.without_arrays(self.ty), self.rules).unwrap_or(0)
    }

    pub fn is_row_major_matrix(&self) -> bool {
        self.rules.row_major && self.matrix_stride() != 0
    }

    /// An opaque value is stored as a `uint`, and a bindless handle in 64 bits.
    fn scalar(&self) -> Scalar {
        match self.element_type() {
            Type::Handle(_) => Scalar::U64,
            other => other.scalar().unwrap_or(Scalar::U32),
        }
    }

    /// The values are of type `given`, matrices by column.
    pub fn write(&self, resources: &mut Resources, given: Scalar, values: &[u64]) -> Outcome {
        // OpenGL checks nothing that is written to a block.
        if self.buffer == DEFAULT_BLOCK {
            self.check_type(given, values.len())?;
        }
        let scalar = self.scalar();
        for (index, &bits) in (0..).zip(values) {
            let bits = match scalar {
                Scalar::Bool if given.is_float() => u64::from(float_value(bits, given.bits()) != 0.0),
                Scalar::Bool => u64::from(bits != 0),
                _ => bits,
            };
            let buffer = resources.buffers[&self.buffer];
            let bytes = &bits.to_le_bytes()[..scalar.bytes() as usize];
            buffers::write(resources, buffer, self.scalar_offset(index), bytes)?;
        }
        Ok(())
    }

    fn check_type(&self, given: Scalar, count: usize) -> Outcome {
        let types = &self.shader.types;
        let element = types.without_arrays(self.ty);
        let scalar = self.scalar();
        let is_alike = scalar.is_float() == given.is_float() && scalar.bits() == given.bits();
        let scalar_fits = is_alike || scalar == Scalar::Bool;
        let count_fits = count == types.scalar_count(element).max(1) as usize;
        if scalar_fits && count_fits {
            return Ok(());
        }
        Err(format!("the uniform is a {}", types.name(element)).into())
    }

    /// Where in the buffer a scalar is, counting those of a matrix by column.
    fn scalar_offset(&self, index: u32) -> u32 {
        let rows = match self.element_type() {
            Type::Matrix { rows, .. } => u32::from(rows),
            _ => 4,
        };
        let column = index / rows;
        let row = index % rows;
        let scalar_bytes = self.scalar().bytes();
        if self.is_row_major_matrix() {
            self.offset + row * self.matrix_stride() + column * scalar_bytes
        } else {
            self.offset + column * self.matrix_stride() + row * scalar_bytes
        }
    }
}

pub fn set_subroutine(shader: &Shader, resources: &mut Resources, uniform: &str, function: &str) -> Outcome {
    let place = find(shader, uniform, 0).ok_or_else(|| format!("no subroutine uniform is `{uniform}`"))?;
    let Some(index) = shader.subroutines.iter().position(|subroutine| subroutine.name == function) else {
        return Err(format!("no subroutine is `{function}`").into());
    };
    place.write(resources, Scalar::U32, &[index as u64])
}

/// Gives each subroutine uniform the first function that suits it.
pub fn reset_subroutines(shader: &Shader, resources: &mut Resources) {
    for variable in shader.variables.values() {
        let Type::Subroutine(ty) = shader.types[shader.types.without_arrays(variable.ty)] else { continue };
        let first_suitable = shader.subroutines.iter().position(|subroutine| subroutine.types.contains(&ty));
        let Some(index) = first_suitable else { continue };
        for uniform in uniforms(shader, variable) {
            resources.write(&uniform, 0, std::iter::repeat(index as u64));
        }
    }
}
