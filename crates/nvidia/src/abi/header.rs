//! The shader program header: 128 bytes before a graphics shader's code, which tell the fixed-function units what it
//! reads and writes.

use std::ops::Range;

use ir::{Primitive, Shader, Stage};

use super::attribute::{DISTANCES, GENERIC, LINEAR_WEIGHTS, LOCATIONS, PERSPECTIVE_WEIGHTS};

type Field = Range<u32>;

const KIND: Field = 0..5;
const VERSION: Field = 5..10;
const STAGE: Field = 10..14;
const SEPARATE_TARGETS: Field = 14..15;
const KILLS_PIXELS: Field = 15..16;
const STORES_GLOBALLY: Field = 16..17;
const SASS_VERSION: Field = 17..21;
const ACCESSES_MEMORY: Field = 26..27;
const USES_DOUBLES: Field = 27..28;
const STREAMS: Field = 28..32;
const LOCAL_BYTES: Field = 32..56;
const PATCH_WORDS: Field = 56..64;
const THREADS_PER_PRIMITIVE: Field = 88..96;
const TOPOLOGY: Field = 120..124;
const MAX_VERTICES: Field = 128..140;

/// Before the rasteriser, these maps have a bit for each word of the attributes.
const INPUT_MAP: u32 = 160;
const OUTPUT_MAP: u32 = 400;
/// A fragment shader has two bits for each generic word, which moves the later ones up.
const PIXEL_GENERIC_MAP: u32 = 192;
const PIXEL_DISTANCE_MAP: u32 = 464;
const COLOUR_MAP: Field = 576..608;
const WRITES_SAMPLE_MASK: Field = 608..609;
const WRITES_DEPTH: Field = 609..610;

/// What `IPA` gives for a generic attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    /// The provoking vertex's bits.
    Constant = 1,
    /// The value times `gl_FragCoord.w`, which is linear on the screen. The shader divides.
    Perspective = 2,
    ScreenLinear = 3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header(pub [u32; 32]);

/// For whoever launches the code.
impl Header {
    fn get(&self, field: Field) -> u32 {
        field.rev().fold(0, |high, bit| high << 1 | self.0[bit as usize / 32] >> (bit % 32) & 1)
    }

    /// Whether a stage before the rasteriser gets this word of each input vertex.
    pub fn reads(&self, address: u32) -> bool {
        self.get(bit(INPUT_MAP + address / 4)) != 0
    }

    /// Whether this word of each output vertex is passed on.
    pub fn writes(&self, address: u32) -> bool {
        self.get(bit(OUTPUT_MAP + address / 4)) != 0
    }

    /// `None` for a generic word that a fragment shader does not read. Of the others, the distances have perspective, the
    /// position and the point's coordinates are linear, and the rest are constant.
    pub fn interpolation(&self, address: u32) -> Option<Interpolation> {
        match self.get(pixel_field(address)) {
            _ if (LINEAR_WEIGHTS..PERSPECTIVE_WEIGHTS).contains(&address) => Some(Interpolation::ScreenLinear),
            _ if (PERSPECTIVE_WEIGHTS..PERSPECTIVE_WEIGHTS + 12).contains(&address) => Some(Interpolation::Perspective),
            0 => None,
            _ if (DISTANCES..super::attribute::POINT_COORD).contains(&address) => Some(Interpolation::Perspective),
            _ if address >= DISTANCES => Some(Interpolation::ScreenLinear),
            _ if (super::attribute::POSITION..GENERIC).contains(&address) => Some(Interpolation::ScreenLinear),
            1 => Some(Interpolation::Constant),
            2 => Some(Interpolation::Perspective),
            _ => Some(Interpolation::ScreenLinear),
        }
    }

    /// A bit for each channel of a render target that the shader writes.
    pub fn colour_mask(&self, target: u32) -> u32 {
        self.get(COLOUR_MAP) >> (4 * target) & 0xf
    }

    /// The first of the four registers that a target's colour is in at `EXIT`. Targets that are not written have none.
    pub fn colour_register(&self, target: u32) -> u8 {
        4 * (0..target).filter(|&earlier| self.colour_mask(earlier) != 0).count() as u8
    }

    pub fn sample_mask_register(&self) -> Option<u8> {
        (self.get(WRITES_SAMPLE_MASK) != 0).then(|| self.colour_register(Self::TARGETS))
    }

    pub fn depth_register(&self) -> Option<u8> {
        (self.get(WRITES_DEPTH) != 0).then(|| self.colour_register(Self::TARGETS) + 1)
    }

    /// The first colour is `gl_FragColor`, and goes to every target.
    pub fn broadcasts_colour(&self) -> bool {
        self.get(SEPARATE_TARGETS) == 0
    }

    /// A geometry shader's vertices beyond this number are dropped.
    pub fn max_vertices(&self) -> u32 {
        self.get(MAX_VERTICES)
    }

    /// A geometry shader's invocations, or a control shader's output vertices.
    pub fn threads_per_primitive(&self) -> u32 {
        self.get(THREADS_PER_PRIMITIVE)
    }

    pub const TARGETS: u32 = 8;
}

/// For the compiler.
impl Header {
    pub(crate) fn new(shader: &Shader) -> Self {
        let mut header = Self::default();
        let stage = match shader.stage {
            Stage::Vertex | Stage::Task | Stage::Mesh => 1,
            Stage::TessControl => 2,
            Stage::TessEval => 3,
            Stage::Geometry => 4,
            Stage::Fragment => 5,
            _ => return header,
        };
        header.set(KIND, if shader.stage == Stage::Fragment { 2 } else { 1 });
        header.set(VERSION, 4);
        header.set(STAGE, stage);
        header.set(SASS_VERSION, 1);

        let info = &shader.info;
        match shader.stage {
            Stage::TessControl => header.set(THREADS_PER_PRIMITIVE, info.output_vertices.unwrap_or(1)),
            Stage::Geometry => {
                let topology = match info.output_primitive {
                    Some(Primitive::LineStrip) => 6,
                    Some(Primitive::TriangleStrip) => 7,
                    _ => 1,
                };
                header.set(TOPOLOGY, topology);
                header.set(THREADS_PER_PRIMITIVE, info.invocations.unwrap_or(1));
                header.set(MAX_VERTICES, info.output_vertices.unwrap_or(0));
            }
            Stage::Fragment => header.set(SEPARATE_TARGETS, 1),
            _ => {}
        }
        header
    }

    fn set(&mut self, field: Field, value: u32) {
        for (bit, place) in field.zip(0..) {
            let word = &mut self.0[bit as usize / 32];
            *word = *word & !(1 << (bit % 32)) | (value >> place & 1) << (bit % 32);
        }
    }

    pub(crate) fn add_input(&mut self, address: u32) {
        self.set(bit(INPUT_MAP + address / 4), 1);
    }

    pub(crate) fn add_output(&mut self, address: u32) {
        self.set(bit(OUTPUT_MAP + address / 4), 1);
    }

    pub(crate) fn add_patch_output(&mut self, address: u32) {
        self.set(PATCH_WORDS, self.get(PATCH_WORDS).max(address / 4 + 1));
    }

    pub(crate) fn add_stream(&mut self, stream: u32) {
        self.set(STREAMS, self.get(STREAMS) | 1 << stream);
    }

    pub(crate) fn add_pixel_input(&mut self, address: u32, interpolation: Interpolation) {
        let field = pixel_field(address);
        let value = if field.len() == 2 { interpolation as u32 } else { 1 };
        self.set(field, value);
    }

    pub(crate) fn add_colour(&mut self, target: u32, channel: u32) {
        self.set(bit(COLOUR_MAP.start + 4 * target + channel), 1);
    }

    pub(crate) fn add_sample_mask(&mut self) {
        self.set(WRITES_SAMPLE_MASK, 1);
    }

    pub(crate) fn add_depth(&mut self) {
        self.set(WRITES_DEPTH, 1);
    }

    pub(crate) fn broadcast_colour(&mut self) {
        self.set(SEPARATE_TARGETS, 0);
    }

    pub(crate) fn describe_code(&mut self, code: CodeTraits) {
        self.set(KILLS_PIXELS, code.kills_pixels.into());
        self.set(STORES_GLOBALLY, code.stores_globally.into());
        self.set(ACCESSES_MEMORY, code.accesses_memory.into());
        self.set(USES_DOUBLES, code.uses_doubles.into());
        self.set(LOCAL_BYTES, code.local_bytes.next_multiple_of(16));
    }
}

/// What the header says of the finished code.
#[derive(Clone, Copy, Default)]
pub(crate) struct CodeTraits {
    pub kills_pixels: bool,
    pub stores_globally: bool,
    pub accesses_memory: bool,
    pub uses_doubles: bool,
    pub local_bytes: u32,
}

fn bit(position: u32) -> Field {
    position..position + 1
}

/// The part of a fragment shader's input map that stands for a word. The face and the weights have none.
fn pixel_field(address: u32) -> Field {
    const GENERIC_END: u32 = GENERIC + 16 * LOCATIONS;
    const DISTANCES_END: u32 = DISTANCES + 64;
    match address {
        ..GENERIC => bit(INPUT_MAP + address / 4),
        GENERIC..GENERIC_END => {
            let start = PIXEL_GENERIC_MAP + (address - GENERIC) / 2;
            start..start + 2
        }
        DISTANCES..DISTANCES_END => bit(PIXEL_DISTANCE_MAP + (address - DISTANCES) / 4),
        _ => 0..0,
    }
}
