//! From a deref to bytes: where variables are put, and what may be assumed of the memory that an access reaches.

use ir::*;
use middle::lower::memory::table_words;
use middle::lower::words::{Words, from_words, to_words, word_count};

/// How many blocks, images, samplers and scenes a type has.
pub fn member_count(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length } => member_count(types, element).saturating_mul(length.max(1)),
        Type::Struct(id) if !types[id].is_block => {
            types[id].fields.iter().fold(0, |sum, field| sum.saturating_add(member_count(types, field.ty)))
        }
        Type::Struct(_) | Type::Image(_) | Type::Sampler { .. } | Type::AccelerationStructure => 1,
        _ => 0,
    }
}

/// Whether it is an array of resources whose length only the application knows.
pub fn is_unsized(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Array { length: 0, .. })
}

/// What may be assumed of the memory that an access reaches.
#[derive(Clone, Copy)]
pub struct Visibility {
    /// Other invocations may be writing it, or waiting for what is written.
    pub is_coherent: bool,
    /// Nothing changes it while the shader runs.
    pub is_constant: bool,
}

/// Where the variables that are in no buffer have been put so far.
pub struct Layouts {
    /// Where each shared variable, local and table begins in its memory.
    starts: SideTable<VarId, Option<u32>>,
    writes_buffers: bool,
}

/// Shared or private memory, which variables take room in as they are met.
pub struct Pool<'a> {
    pub used: &'a mut u32,
    pub limit: u32,
    /// What the widest access needs. Every variable that is as large gets it.
    pub alignment: u32,
}

impl Layouts {
    pub fn new(shader: &Shader) -> Self {
        use Op::*;
        let function = &shader.function;
        let writes = |value: Value| {
            let op = function[value].op;
            matches!(op, store_deref | store_deref_offset | deref_atomic | image_deref_store | image_deref_atomic)
                && !matches!(shader.pointee(function.args(value)[0]).mode, Mode::Temp | Mode::Out | Mode::Shared)
        };
        Self { starts: SideTable::default(), writes_buffers: function.any(writes) }
    }

    /// `access` is the instruction, and `qualifiers` are those of what its first operand points at.
    pub fn visibility(&self, shader: &Shader, access: Value, qualifiers: Access) -> Visibility {
        let Deref { ty, mode, .. } = shader.pointee(shader.function.args(access)[0]);
        let is_payload_of = |stage: Stage| mode == Mode::TaskPayload && shader.stage == stage;
        let is_coherent = shader.types[ty] == Type::AtomicCounter
            || is_payload_of(Stage::Task)
            || qualifiers.intersects(Access::COHERENT | Access::VOLATILE)
            || shader.function[access].flags.contains(Flags::ATOMIC);
        // Vulkan lets bindings alias only where the shader says so, which GLSL cannot.
        let is_unaliased = shader.info.vulkan || qualifiers.contains(Access::RESTRICT) || !self.writes_buffers;
        let is_never_written = mode.is_read_only()
            || is_payload_of(Stage::Mesh)
            || (qualifiers.contains(Access::READONLY) && is_unaliased);
        Visibility { is_coherent, is_constant: is_never_written && !is_coherent }
    }

    /// Where a table begins in the constant data, to which it is added when it is first met.
    pub fn start_of_table(&mut self, shader: &Shader, table: VarId, data: &mut Vec<u32>) -> u32 {
        *self.starts[table].get_or_insert_with(|| {
            let start = 4 * data.len() as u32;
            data.extend(table_words(shader, table));
            start
        })
    }

    /// Where a variable begins in its pool. `None` if the pool has overflowed.
    pub fn start_in(&mut self, shader: &Shader, variable: VarId, pool: Pool) -> Option<u32> {
        let start = *self.starts[variable].get_or_insert_with(|| {
            let Variable { ty, mode, .. } = shader.variables[variable];
            let extent = shader.types.extent(ty, mode.loose_rules());
            let least = if extent.size >= pool.alignment { pool.alignment } else { 4 };
            let start = pool.used.next_multiple_of(extent.align.max(least));
            *pool.used = start.saturating_add(extent.size).min(pool.limit + 1);
            start
        });
        (*pool.used <= pool.limit).then_some(start)
    }
}

/// The constant part of where a scalar or a vector lies.
#[derive(Clone, Copy)]
pub struct VectorPlace {
    pub offset: u32,
    /// The distance between its components: more than their size in a row-major matrix.
    pub component_stride: u32,
    /// A power of two that divides the rest of the address, up to 4.
    pub alignment: u32,
}

/// An access of one word or less. A boolean takes a whole one.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u32,
    pub bytes: u32,
}

impl VectorPlace {
    /// `place` counts from the start of something that is aligned to a word.
    pub fn new(place: &Place, component_stride: u32) -> Self {
        let strides = place.steps.iter().fold(4, |bits, step| bits | step.stride);
        Self { offset: place.offset, component_stride, alignment: 1 << strides.trailing_zeros() }
    }

    /// The place of a scalar that `load_deref_offset` or `store_deref_offset` reaches, before the offset is added.
    pub fn of_displaced(self, scalar: Shape) -> Self {
        Self { alignment: u32::from(scalar.bits.min(32) / 8), ..self }
    }

    /// One for each word of a value.
    fn pieces(self, shape: Shape) -> impl Iterator<Item = Piece> {
        let bytes = if matches!(shape.bits, 8 | 16) { u32::from(shape.bits / 8) } else { 4 };
        let per_component = u32::from(shape.bits.div_ceil(32));
        let within = move |word: u32| word / per_component * self.component_stride + word % per_component * 4;
        (0..word_count(shape)).map(move |word| Piece { offset: self.offset.wrapping_add(within(word)), bytes })
    }

    /// Builds a value from what `load` gives for each piece, zero-extended. A narrow component is taken from the widest
    /// aligned piece around it, which its neighbours then share.
    pub fn load(self, b: &mut Builder, shape: Shape, mut load: impl FnMut(&mut Builder, Piece) -> Value) -> Value {
        let mut words = Words::new();
        for own @ Piece { offset, bytes } in self.pieces(shape) {
            let is_whole_in_piece = self.alignment >= bytes && offset.is_multiple_of(bytes);
            let within = if is_whole_in_piece { offset % self.alignment } else { 0 };
            let piece = if is_whole_in_piece { Piece { offset: offset - within, bytes: self.alignment } } else { own };
            let loaded = load(b, piece);
            words.push(if within == 0 { loaded } else { expr!(b, (ubfe loaded {8 * within} {8 * bytes})) });
        }
        from_words(b, shape, &words)
    }

    /// Hands `store` each piece of the components in the mask, with its word. Halves go two to a word where they can.
    pub fn store(
        self,
        b: &mut Builder,
        value: Value,
        write_mask: u32,
        store: &mut dyn FnMut(&mut Builder, Piece, Value),
    ) {
        let shape = b.shape(value);
        let is_word_aligned = self.alignment == 4 && self.offset.is_multiple_of(4);
        let holds_pairs = shape.bits == 16 && shape.components.is_multiple_of(2) && self.component_stride == 2;
        if holds_pairs && is_word_aligned && write_mask == shape.full_mask() {
            let halves = b.channels(value);
            let words: Words = halves.chunks(2).map(|pair| b.pack_32_2x16_split(pair[0], pair[1])).collect();
            let words = b.vec(&words);
            return Self { component_stride: 4, ..self }.store(b, words, b.shape(words).full_mask(), store);
        }
        let words = to_words(b, value);
        let words_per_component = words.len() / usize::from(shape.components);
        for (index, (piece, word)) in self.pieces(shape).zip(words).enumerate() {
            if write_mask >> (index / words_per_component) & 1 != 0 {
                store(b, piece, word);
            }
        }
    }
}

/// The length of the unsized array at `deref`, which begins at `offset` in a buffer of `size` bytes.
pub fn array_length(b: &mut Builder, deref: Value, offset: u32, size: Value) -> Option<Value> {
    let (element, _) = b.shader.types.elements(b.shader.pointee(deref).ty)?;
    let stride = b.shader.types.array_stride(element, b.shader.memory_place(deref).rules);
    Some(expr!(b, (udiv (usub_sat size offset) stride)))
}
