//! What a unit has declared about its stage: its layout, its blocks, and the defaults that later declarations inherit.

use ir::{Interlock, Mode, Packing, Primitive, ShaderInfo, Stage};
use rustc_hash::FxHashMap;
use source::Span;

use crate::builtins::variables::limit;
use crate::dialect::{Api, Dialect};
use crate::extensions::Extension;
use crate::names::{Name, Names};
use crate::tree::{Tree, VariableId};

pub(super) struct Interface {
    stage: Stage,
    pub info: ShaderInfo,
    pub defaults: Defaults,
    pub critical_section: CriticalSection,
    /// The names of the blocks so far, `gl_PerVertex` included. Each mode has names of its own.
    blocks: Vec<(Name, Mode)>,
    /// The size of the first array over vertices that stated one.
    stated_vertices: Option<u32>,
    /// Where this unit's variables start in the tree, after those of the stage's earlier units.
    first_variable: usize,
}

/// How far `main` has come through the calls of a fragment interlock.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CriticalSection {
    Absent,
    Begun(Span),
    Ended,
}

/// What later declarations inherit.
#[derive(Default)]
pub(super) struct Defaults {
    pub uniform: BlockDefaults,
    pub buffer: BlockDefaults,
    pub bindless: super::bindless::Bindless,
    pub stream: Option<u32>,
    pub xfb_buffer: Option<u32>,
    /// Where the next atomic counter goes, by binding.
    pub counter_offsets: FxHashMap<u32, u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockDefaults {
    pub packing: Option<Packing>,
    pub row_major: bool,
}

impl Interface {
    pub fn new(dialect: &Dialect, first_variable: usize) -> Self {
        let info = ShaderInfo {
            version: Some(dialect.version.number.into()),
            es: dialect.version.es,
            vulkan: dialect.api == Api::Vulkan,
            ..ShaderInfo::default()
        };
        Self {
            stage: dialect.stage,
            info,
            defaults: Defaults::default(),
            critical_section: CriticalSection::Absent,
            blocks: Vec::new(),
            stated_vertices: None,
            first_variable,
        }
    }

    /// `dialect` has the extensions that are enabled at the end of the unit.
    pub fn finish(self, dialect: &Dialect) -> ShaderInfo {
        let has_critical_section = self.critical_section != CriticalSection::Absent;
        let default_interlock = if has_critical_section { Some(Interlock::PixelOrdered) } else { None };
        ShaderInfo {
            compatibility: dialect.is_compatibility(),
            draw_buffers: dialect.extensions.contains(Extension::EXT_draw_buffers),
            interlock: self.info.interlock.or(default_interlock),
            ..self.info
        }
    }

    /// The variables that this unit has declared or mentioned so far.
    pub fn variables(&self, tree: &Tree) -> impl Iterator<Item = VariableId> + use<> {
        tree.variables.handles().skip(self.first_variable)
    }

    /// Records the name of a block, and tells whether it is new.
    pub fn add_block(&mut self, name: Name, mode: Mode) -> bool {
        let is_new = !self.blocks.contains(&(name, mode));
        if is_new {
            self.blocks.push((name, mode));
        }
        is_new
    }

    /// The block that holds the built-in outputs of a vertex, or of a mesh's primitive.
    pub fn builtin_block_name(&self, per_primitive: bool) -> &'static str {
        match self.stage {
            Stage::Mesh if per_primitive => "gl_MeshPerPrimitiveEXT",
            Stage::Mesh => "gl_MeshPerVertexEXT",
            _ => "gl_PerVertex",
        }
    }

    pub fn has_redeclared_vertex_block(&self, mode: Mode, per_primitive: bool, names: &Names) -> bool {
        self.blocks.iter().any(|&(name, other)| other == mode && &names[name] == self.builtin_block_name(per_primitive))
    }

    /// Whether this is where the pipeline starts or ends, so that no other stage is on the far side.
    pub fn is_pipeline_end(&self, mode: Mode) -> bool {
        matches!((self.stage, mode), (Stage::Vertex, Mode::In) | (Stage::Fragment, Mode::Out))
    }

    /// How an error names an input or output.
    pub fn describe(&self, mode: Mode) -> &'static str {
        match (self.stage, mode) {
            (Stage::Vertex, Mode::In) => "a vertex input",
            (Stage::Fragment, Mode::Out) => "a fragment output",
            (_, Mode::In) => "this input",
            _ => "this output",
        }
    }

    /// Whether the inputs or outputs are arrays over the vertices of a primitive.
    pub fn has_vertex_arrays(&self, mode: Mode) -> bool {
        matches!(
            (self.stage, mode),
            (Stage::TessControl, _) | (Stage::Mesh, Mode::Out) | (Stage::TessEval | Stage::Geometry, Mode::In)
        )
    }

    /// The length of those arrays, if the layout so far has settled it.
    pub fn array_length(&self, mode: Mode, per_primitive: bool) -> Option<u32> {
        array_length(self.stage, mode, per_primitive, &self.info)
    }

    /// The length that an array over vertices must have. Before the layout, the first to state one sets it.
    pub fn required_vertices(&mut self, mode: Mode, stated: u32) -> u32 {
        match self.array_length(mode, false) {
            Some(count) => count,
            None => *self.stated_vertices.get_or_insert(stated),
        }
    }
}

/// The length of a stage's arrays over vertices, or over a mesh's primitives, if its layout has settled it.
pub fn array_length(stage: Stage, mode: Mode, per_primitive: bool, info: &ShaderInfo) -> Option<u32> {
    match (stage, mode) {
        // An array cannot be empty, even if the mesh is.
        (Stage::Mesh, _) if per_primitive => info.output_primitives.map(|count| count.max(1)),
        (Stage::Mesh, _) => info.output_vertices.map(|count| count.max(1)),
        (Stage::Fragment, _) => Some(3),
        (Stage::Geometry, _) => info.input_primitive.map(|primitive| match primitive {
            Primitive::Lines => 2,
            Primitive::Triangles => 3,
            Primitive::LinesAdjacency => 4,
            Primitive::TrianglesAdjacency => 6,
            _ => 1,
        }),
        (_, Mode::Out) => info.output_vertices,
        _ => Some(limit("gl_MaxPatchVertices")),
    }
}
