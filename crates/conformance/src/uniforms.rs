//! Finds uniforms by the names that OpenGL gives them, and sets them.

use ir::{LayoutRules, Mode, Scalar, Shader, Type, TypeId, Variable, float_value};
use run::resources::{DEFAULT_BLOCK, Resources, members, uniforms};

use crate::Outcome;

/// A scalar, vector, matrix or opaque value; or an array of them, which stands for its first element.
pub struct Place<'a> {
    pub shader: &'a Shader,
    pub ty: TypeId,
    pub rules: LayoutRules,
    pub buffer: String,
    pub offset: u32,
}

/// In an array of blocks, `block_index` chooses the block.
pub fn find<'a>(shader: &'a Shader, name: &str, block_index: u32) -> Option<Place<'a>> {
    let types = &shader.types;
    shader.variables.values().find_map(|variable| match variable.mode {
        Mode::Uniform => {
            let path = name.strip_prefix(&variable.name)?;
            let rules = variable.mode.loose_rules();
            let offset = variable.decorations.offset.unwrap_or(0);
            Place { shader, ty: variable.ty, rules, buffer: DEFAULT_BLOCK.into(), offset }.follow(path)
        }
        Mode::Ubo => {
            let ty = types.without_arrays(variable.ty);
            let mut blocks = members(types, variable);
            let path = if variable.name.is_empty() {
                &format!(".{name}")
            } else {
                name.strip_prefix(&types.as_struct(ty)?.name)?
            };
            let (buffer, _) = blocks.swap_remove((block_index as usize).min(blocks.len() - 1));
            Place { shader, ty, rules: types.block_rules(ty)?, buffer, offset: 0 }.follow(path)
        }
        _ => None,
    })
}

impl Place<'_> {
    /// Takes a path such as `[2].colour`.
    fn follow(self, path: &str) -> Option<Self> {
        let types = &self.shader.types;
        if let (Some(rest), Type::Array { element, length }) = (path.strip_prefix('['), types[self.ty]) {
            let (index, rest) = rest.split_once(']')?;
            let index: u32 = index.parse().ok().filter(|&index| index < length)?;
            let offset = self.offset + index * types.array_stride(element, self.rules);
            return Self { ty: element, offset, ..self }.follow(rest);
        }
        let Some(rest) = path.strip_prefix('.') else { return path.is_empty().then_some(self) };
        let (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let mut fields = types.fields(self.ty).iter().zip(types.place_fields(self.ty, self.rules));
        let (field, (offset, _)) = fields.find(|(field, _)| field.name == name)?;
        Self { ty: field.ty, rules: self.rules.enter(field), offset: self.offset + offset, ..self }.follow(rest)
    }

    pub fn element(&self) -> Type {
        self.shader.types[self.shader.types.without_arrays(self.ty)]
    }

    /// The values are of type `given`, matrices by column.
    pub fn write(&self, resources: &mut Resources, given: Scalar, values: &[u64]) -> Outcome {
        let types = &self.shader.types;
        let element = self.shader.types.without_arrays(self.ty);
        let scalar = types[element].scalar().unwrap_or(Scalar::U32);
        let is_alike = scalar == Scalar::Bool || (scalar.is_float(), scalar.bits()) == (given.is_float(), given.bits());
        // OpenGL checks nothing that is written to a block.
        if self.buffer == DEFAULT_BLOCK && (!is_alike || values.len() != types.scalar_count(element).max(1) as usize) {
            return Err(format!("the uniform is a {}", types.name(element)).into());
        }
        let rows = if let Type::Matrix { rows, .. } = types[element] { u32::from(rows) } else { 4 };
        let strides = [types.matrix_stride(element, self.rules).unwrap_or(0), scalar.bytes()];
        let is_by_rows = self.rules.row_major && strides[0] != 0;
        let [across, down] = if is_by_rows { [strides[1], strides[0]] } else { strides };
        for (index, &bits) in (0..).zip(values) {
            let bits = match scalar {
                Scalar::Bool if given.is_float() => u64::from(float_value(bits, given.bits()) != 0.0),
                Scalar::Bool => u64::from(bits != 0),
                _ => bits,
            };
            let offset = self.offset + index / rows * across + index % rows * down;
            let buffer = resources.buffers[&self.buffer];
            crate::buffers::write(resources, buffer, offset, &bits.to_le_bytes()[..scalar.bytes() as usize])?;
        }
        Ok(())
    }
}

pub fn set_subroutine(shader: &Shader, resources: &mut Resources, uniform: &str, function: &str) -> Outcome {
    let place = find(shader, uniform, 0).ok_or_else(|| format!("no subroutine uniform is `{uniform}`"))?;
    let position = shader.subroutines.iter().position(|subroutine| subroutine.name == function);
    place.write(resources, Scalar::U32, &[position.ok_or_else(|| format!("no subroutine is `{function}`"))? as u64])
}

/// Gives each subroutine uniform the first function that suits it.
pub fn reset_subroutines(shader: &Shader, resources: &mut Resources) {
    let first_suitable = |variable: &Variable| match shader.types[shader.types.without_arrays(variable.ty)] {
        Type::Subroutine(ty) => shader.subroutines.iter().position(|subroutine| subroutine.types.contains(&ty)),
        _ => None,
    };
    for variable in shader.variables.values() {
        let Some(position) = first_suitable(variable) else { continue };
        for uniform in uniforms(shader, variable) {
            resources.write(&uniform, 0, std::iter::repeat(position as u64));
        }
    }
}
