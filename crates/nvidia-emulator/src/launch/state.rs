//! Fills the constant banks and the tables of textures and samplers that a program expects.

use std::collections::BTreeMap;

use ir::{Dim, ImageKind, Mode, Shader, Type, VarId};
use nvidia::abi::{BANK_BYTES, ConstantPlace, DescriptorKind, IMAGE_BITS, Interface, Resource, root};
use run::driver::scenes;
use run::engine::Draw;
use run::multisample::Pattern;
use run::resources::{
    ATTACHMENT_TYPE, Buffer, DEFAULT_BLOCK, DRIVER_STATE, Resources, attachment, counter_buffer, members,
};
use run::texture::{Filter, Sampler, Shape};

use crate::{Bindings, TextureHeader};

/// The driver's own textures are numbered from here, away from the handles that a job is likely to choose.
const FIRST_TEXTURE: u32 = 0x8_0000;

/// What the root table has from the command.
#[derive(Clone, Copy, Default)]
pub(super) struct Root {
    pub draw: Draw,
    pub groups: [u32; 3],
    pub pattern: Pattern,
}

pub(super) fn bindings(shader: &Shader, interface: &Interface, root: Root, resources: &mut Resources) -> Bindings {
    let mut driver = Driver {
        shader,
        interface,
        resources,
        tables: BTreeMap::new(),
        bindings: Bindings::default(),
        handle_count: 0,
    };
    driver.write_root(root);
    for descriptor in &interface.descriptors {
        let words = match descriptor.kind {
            DescriptorKind::Buffer => buffer_descriptor(driver.buffer(descriptor.resource)).to_vec(),
            DescriptorKind::Handle => {
                vec![driver.name_and_type(descriptor.resource).map_or(0, |(name, ty)| driver.handle(&name, ty))]
            }
        };
        driver.write_words(descriptor.place, &words);
    }
    for bound in &interface.bound_buffers {
        let buffer = driver.buffer(bound.resource);
        driver.bindings.banks.insert(bound.bank, Buffer { bytes: buffer.bytes.min(BANK_BYTES), ..buffer });
    }

    let Driver { resources, tables, mut bindings, .. } = driver;
    for (bank, table) in tables {
        let bytes = table.len() as u32;
        bindings.banks.insert(bank, Buffer { address: resources.memory.allocate(table), bytes });
    }
    for (&handle, (name, ty)) in &resources.handles {
        if let Some(header) = texture_header(resources, name, Type::Image(*ty)) {
            bindings.handles.insert(handle, (header, sampler(resources, name, Type::Image(*ty))));
        }
    }
    bindings
}

struct Driver<'a> {
    shader: &'a Shader,
    interface: &'a Interface,
    resources: &'a mut Resources,
    /// The banks that are the driver's own.
    tables: BTreeMap<u8, Vec<u8>>,
    bindings: Bindings,
    handle_count: u32,
}

impl Driver<'_> {
    fn write(&mut self, place: ConstantPlace, bytes: &[u8]) {
        let table = self.tables.entry(place.bank).or_default();
        let start = place.offset as usize;
        table.resize(table.len().max(start + bytes.len()), 0);
        table[start..][..bytes.len()].copy_from_slice(bytes);
    }

    fn write_words(&mut self, place: ConstantPlace, words: &[u32]) {
        self.write(place, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>());
    }

    fn write_root(&mut self, values: Root) {
        let start = self.interface.root;
        let at = |offset: u32| ConstantPlace { offset: start.offset + offset, ..start };
        self.write_words(at(root::BASE_VERTEX), &[values.draw.base_vertex]);
        self.write_words(at(root::BASE_INSTANCE), &[values.draw.base_instance]);
        self.write_words(at(root::GROUP_COUNT), &values.groups);
        self.write(at(root::SAMPLE_LOCATIONS), &values.pattern.table().map(|[x, y]| y << 4 | x));

        let name = self.name_and_type(Resource::PushConstants).map(|(name, _)| name);
        let mut constants = name.and_then(|name| self.resources.buffer_bytes(&name)).unwrap_or_default().to_vec();
        constants.resize(root::PUSH_CONSTANT_BYTES as usize, 0);
        self.write(at(root::PUSH_CONSTANTS), &constants);
    }

    fn name_and_type(&self, resource: Resource) -> Option<(String, Type)> {
        let variables = &self.shader.variables;
        let (variable, index) = match resource {
            Resource::Attachment(location) => return Some((attachment(location), Type::Image(ATTACHMENT_TYPE))),
            Resource::Member { variable, index } => (&variables[variable], index),
            Resource::PushConstants => (variables.values().find(|variable| variable.mode == Mode::PushConstant)?, 0),
            _ => return None,
        };
        let (name, ty) = members(&self.shader.types, variable).into_iter().nth(index as usize)?;
        Some((name, self.shader.types[ty]))
    }

    fn buffer(&mut self, resource: Resource) -> Buffer {
        let name = match resource {
            Resource::ConstantData => return self.new_buffer(&self.interface.constant_data),
            Resource::Descriptors { variable, kind } => return self.descriptor_table(variable, kind),
            Resource::LooseUniforms => Some(DEFAULT_BLOCK.to_owned()),
            Resource::DriverState => Some(DRIVER_STATE.to_owned()),
            Resource::Counters(binding) => Some(counter_buffer(binding)),
            _ => self.name_and_type(resource).map(|(name, _)| name),
        };
        name.map_or_else(Buffer::default, |name| self.named_buffer(&name))
    }

    /// That of a scene is its tree.
    fn named_buffer(&mut self, name: &str) -> Buffer {
        match self.resources.scenes.get(name) {
            Some(scene) => Buffer { address: scenes::build(scene, &mut self.resources.memory), bytes: 0 },
            None => self.resources.buffers.get(name).copied().unwrap_or_default(),
        }
    }

    fn new_buffer(&mut self, words: &[u32]) -> Buffer {
        Buffer { address: self.resources.memory.allocate_dwords(words), bytes: 4 * words.len() as u32 }
    }

    fn descriptor_table(&mut self, variable: VarId, kind: DescriptorKind) -> Buffer {
        let mut words = Vec::new();
        for (name, ty) in members(&self.shader.types, &self.shader.variables[variable]) {
            match kind {
                DescriptorKind::Buffer => words.extend(buffer_descriptor(self.named_buffer(&name))),
                DescriptorKind::Handle => words.push(self.handle(&name, self.shader.types[ty])),
            }
        }
        self.new_buffer(&words)
    }

    /// Gives a member a new texture header. A handle has few bits for the sampler, so those that are alike are shared.
    fn handle(&mut self, name: &str, ty: Type) -> u32 {
        let Bindings { textures, samplers, .. } = &mut self.bindings;
        let texture = FIRST_TEXTURE + self.handle_count;
        self.handle_count += 1;
        textures.extend(texture_header(self.resources, name, ty).map(|header| (texture, header)));

        let wanted = sampler(self.resources, name, ty);
        let number = samplers.values().position(|known| *known == wanted).unwrap_or(samplers.len()) as u32;
        samplers.insert(number, wanted);
        number << IMAGE_BITS.count_ones() | texture
    }
}

fn buffer_descriptor(Buffer { address, bytes }: Buffer) -> [u32; 4] {
    [address as u32, (address >> 32) as u32, bytes, 0]
}

fn texture_header(resources: &Resources, name: &str, ty: Type) -> Option<TextureHeader> {
    let Type::Image(ty) = ty else { return None };
    let mut image = *resources.images.get(name)?;
    // A storage image's faces are plain layers.
    let has_faces_as_layers = ty.kind == ImageKind::Image && ty.dim == Dim::Cube;
    if has_faces_as_layers {
        image.layout.shape = Shape::D2;
    }
    Some(TextureHeader { image, is_array: ty.arrayed || has_faces_as_layers })
}

fn sampler(resources: &Resources, name: &str, ty: Type) -> Sampler {
    let given = resources.samplers.get(name).copied().unwrap_or(Sampler::new(Filter::Nearest));
    Sampler { unnormalized: matches!(ty, Type::Image(image) if image.dim == Dim::Rect), ..given }
}
