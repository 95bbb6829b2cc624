//! The commands of a `[test]` section.

use ir::{Scalar, Stage};

use crate::assembly::Topology;
use crate::buffers::Binding;
use crate::picture::Picture;
use crate::probe::Probe;
use crate::query::Query;
use crate::state::Setting;
use crate::surface::Format;
use crate::textures::Parameter;
use crate::words::{self, count, counts, floats};
use crate::{Outcome, lacks};

#[derive(Clone)]
pub enum Command {
    /// Whether the program must link.
    Link(bool),
    Set(Setting),
    Uniform {
        name: String,
        scalar: Scalar,
        values: Vec<u64>,
    },
    Subroutine {
        stage: Stage,
        uniform: String,
        function: String,
    },
    /// Binds a buffer of so many zero bytes.
    Buffer(Binding, u32),
    Write {
        buffer: Binding,
        offset: u32,
        bytes: Vec<u8>,
    },
    Texture(u32, Picture),
    /// Of the texture that was made last.
    TextureParameter(Parameter),
    Image(u32, Format),
    /// Draws to, and probes, the texture of a unit, or else the window.
    Framebuffer(Option<u32>),
    Clear,
    Draw(Draw),
    Compute([u32; 3]),
    Probe(Probe),
    Query(Query),
    /// Has nothing to order, since each command ends before the next begins.
    Barrier,
}

#[derive(Clone)]
pub struct Draw {
    pub topology: Topology,
    pub vertices: Vertices,
    pub instances: u32,
    pub captures: bool,
}

#[derive(Clone)]
pub enum Vertices {
    /// Rows of the vertex data.
    Rows { first: u32, count: u32 },
    /// Each area is a corner and a size.
    Rectangle { area: [f32; 4], in_pixels: bool, texture_area: Option<[f32; 4]> },
}

impl Command {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        Ok(match *row {
            ["link", verdict @ ("success" | "error"), ..] => Self::Link(verdict == "success"),
            ["uniform", ty, name, ref values @ ..] => {
                let (scalar, columns, rows) = words::numeric_type(ty).ok_or_else(|| lacks(&row[..2]))?;
                let values = values.iter().chain(std::iter::repeat(&"0")).take(columns * rows);
                let values = values.map(|word| words::bits(word, scalar)).collect::<Outcome<_>>()?;
                Self::Uniform { name: name.into(), scalar, values }
            }
            ["subuniform", stage, uniform, function] => {
                Self::Subroutine { stage: stage_named(stage)?, uniform: uniform.into(), function: function.into() }
            }
            ["atomic", "counters", counters] => Self::Buffer(Binding::Counters(0), 4 * count(counters)?),
            ["atomic", "counter", "buffer", binding, counters] => {
                Self::Buffer(Binding::Counters(count(binding)?), 4 * count(counters)?)
            }
            ["atomic", "counter", binding, index, value] => {
                write(Binding::Counters(count(binding)?), 4 * count(index)?, "uint", &[value])?
            }
            ["ssbo", binding, bytes] => Self::Buffer(Binding::Storage(count(binding)?), count(bytes)?),
            ["ssbo", binding, "subdata", ty, offset, ref values @ ..] => {
                write(Binding::Storage(count(binding)?), count(offset)?, ty, values)?
            }
            ["xfb", "buffer", "object", index, bytes] => Self::Buffer(Binding::Capture(count(index)?), count(bytes)?),
            ["texture", ref rest @ ..] => Picture::parse(rest).map(|(unit, picture)| Self::Texture(unit, picture))?,
            ["texparameter", _, ref rest @ ..] => Self::TextureParameter(Parameter::parse(rest)?),
            ["image", "texture", unit, format] => Self::Image(count(unit)?, Format::parse(format)?),
            ["fb", "tex", "2d" | "layered", unit] => Self::Framebuffer(Some(count(unit)?)),
            ["fb", "winsys"] => Self::Framebuffer(None),
            ["clear"] => Self::Clear,
            ["draw", ref rest @ ..] => Self::Draw(Draw::parse(rest)?),
            ["xfb", "draw", ref rest @ ..] => Self::Draw(Draw { captures: true, ..Draw::parse(rest)? }),
            ["compute", _, _, _] => Self::Compute(counts(&row[1..])?),
            ["probe", ..] | ["relative", "probe", ..] => Self::Probe(Probe::parse(row)?),
            ["active" | "verify", ..] => Self::Query(Query::parse(row)?),
            ["memory", "barrier", _] => Self::Barrier,
            _ => Self::Set(Setting::parse(row)?),
        })
    }
}

fn write(buffer: Binding, offset: u32, ty: &str, values: &[&str]) -> Outcome<Command> {
    let (scalar, ..) = words::numeric_type(ty).ok_or_else(|| lacks(&["subdata", ty]))?;
    let mut bytes = Vec::new();
    for value in values {
        bytes.extend(&words::bits(value, scalar)?.to_le_bytes()[..scalar.bytes() as usize]);
    }
    Ok(Command::Write { buffer, offset, bytes })
}

fn stage_named(name: &str) -> Outcome<Stage> {
    Ok(match name {
        "GL_VERTEX_SHADER" => Stage::Vertex,
        "GL_TESS_CONTROL_SHADER" => Stage::TessControl,
        "GL_TESS_EVALUATION_SHADER" => Stage::TessEval,
        "GL_GEOMETRY_SHADER" => Stage::Geometry,
        "GL_FRAGMENT_SHADER" => Stage::Fragment,
        "GL_COMPUTE_SHADER" => Stage::Compute,
        _ => return Err(lacks(&[name])),
    })
}

impl Draw {
    fn parse(row: &[&str]) -> Outcome<Self> {
        let (adverbs, rest) = row.split_at(row.iter().take_while(|word| word.starts_with(char::is_lowercase)).count());
        let is_instanced = adverbs.contains(&"instanced");
        let (topology, vertices, instances) = match (adverbs, rest) {
            (["arrays"] | ["arrays", "instanced"], [topology, numbers @ ..]) => {
                let [first, count] = counts(numbers)?;
                let instances = if is_instanced { counts::<3>(numbers)?[2] } else { 1 };
                (topology.parse().map_err(|_| lacks(&[topology]))?, Vertices::Rows { first, count }, instances)
            }
            (["rect", kinds @ ..] | ["instanced", "rect", kinds @ ..], [first, others @ ..])
                if kinds.iter().all(|kind| ["ortho", "patch", "tex"].contains(kind)) =>
            {
                let (instances, numbers) = if is_instanced { (count(first)?, others) } else { (1, rest) };
                let area = floats(numbers)?;
                let texture_area = kinds.contains(&"tex").then(|| floats(&numbers[4..])).transpose()?;
                let topology = if kinds.contains(&"patch") { Topology::Patches } else { Topology::TriangleStrip };
                (topology, Vertices::Rectangle { area, in_pixels: kinds.contains(&"ortho"), texture_area }, instances)
            }
            _ => return Err(lacks(&[&["draw"], adverbs].concat())),
        };
        Ok(Self { topology, vertices, instances, captures: false })
    }
}
