//! Parses the commands of a `[test]` section.

use ir::{Scalar, Stage};

use crate::assembly::Topology;
use crate::buffers::{Binding, COUNTER_BYTES};
use crate::fault::{Outcome, unsupported, unsupported_form};
use crate::picture::Picture;
use crate::probe::Probe;
use crate::query::Query;
use crate::rect::Rect;
use crate::state::Setting;
use crate::surface::Format;
use crate::textures::{Parameter, handle_of};
use crate::words::{self, NumericType, floats, uint, uints};

#[derive(Clone)]
pub enum Command {
    ExpectLinkSuccess,
    ExpectLinkError,
    Set(Setting),
    Uniform {
        name: String,
        scalar: Scalar,
        /// The bits of each scalar.
        values: Vec<u64>,
    },
    Subroutine {
        stage: Stage,
        uniform: String,
        function: String,
    },
    /// Binds a new buffer of zeros.
    CreateBuffer {
        binding: Binding,
        bytes: u32,
    },
    WriteBuffer {
        binding: Binding,
        offset: u32,
        bytes: Vec<u8>,
    },
    CreateTexture {
        unit: u32,
        picture: Picture,
    },
    /// Applies to the texture of the active unit.
    TextureParameter(Parameter),
    /// Binds a unit's texture to the image unit of the same number.
    BindImage {
        unit: u32,
        format: Format,
    },
    /// Gives a unit's texture a bindless handle. With a format, it is that of a storage image.
    MakeResident {
        unit: u32,
        format: Option<Format>,
    },
    /// Later commands draw to, and probe, the texture of this unit.
    TargetTexture {
        unit: u32,
    },
    TargetWindow,
    Clear,
    Draw(Draw),
    Compute {
        groups: [u32; 3],
    },
    Probe(Probe),
    Query(Query),
    /// Has nothing to order, since each command ends before the next begins.
    Barrier,
}

impl Command {
    pub fn parse(row: &[&str]) -> Outcome<Self> {
        Ok(match *row {
            ["link", "success", ..] => Self::ExpectLinkSuccess,
            ["link", "error", ..] => Self::ExpectLinkError,
            ["uniform", "handle", name, unit] => {
                Self::Uniform { name: name.into(), scalar: Scalar::U64, values: vec![handle_of(uint(unit)?).into()] }
            }
            ["uniform", ty, name, ref values @ ..] => Self::uniform(ty, name, values)?,
            ["subuniform", stage, uniform, function] => {
                Self::Subroutine { stage: stage_named(stage)?, uniform: uniform.into(), function: function.into() }
            }
            ["atomic", "counters", counters] => {
                Self::CreateBuffer { binding: Binding::Counters(0), bytes: COUNTER_BYTES * uint(counters)? }
            }
            ["atomic", "counter", "buffer", point, counters] => {
                Self::CreateBuffer { binding: Binding::Counters(uint(point)?), bytes: COUNTER_BYTES * uint(counters)? }
            }
            ["atomic", "counter", point, index, value] => {
                Self::write_buffer(Binding::Counters(uint(point)?), COUNTER_BYTES * uint(index)?, "uint", &[value])?
            }
            ["ssbo", point, bytes] => {
                Self::CreateBuffer { binding: Binding::Storage(uint(point)?), bytes: uint(bytes)? }
            }
            ["ssbo", point, "subdata", ty, offset, ref values @ ..] => {
                Self::write_buffer(Binding::Storage(uint(point)?), uint(offset)?, ty, values)?
            }
            ["xfb", "buffer", "object", point, bytes] => {
                Self::CreateBuffer { binding: Binding::Capture(uint(point)?), bytes: uint(bytes)? }
            }
            ["texture", ref rest @ ..] => {
                let (unit, picture) = Picture::parse(rest)?;
                Self::CreateTexture { unit, picture }
            }
            ["texparameter", _target, ref rest @ ..] => Self::TextureParameter(Parameter::parse(rest)?),
            ["image", "texture", unit, format] => Self::BindImage { unit: uint(unit)?, format: Format::parse(format)? },
            ["resident", "texture", .., unit] => Self::MakeResident { unit: uint(unit)?, format: None },
            ["resident", "image", "texture", unit, format] => {
                Self::MakeResident { unit: uint(unit)?, format: Some(Format::parse(format)?) }
            }
            ["fb", "tex", "2d" | "layered", unit] => Self::TargetTexture { unit: uint(unit)? },
            ["fb", "winsys"] => Self::TargetWindow,
            ["clear"] => Self::Clear,
            ["draw", ref rest @ ..] => Self::Draw(Draw::parse(rest)?),
            ["xfb", "draw", ref rest @ ..] => Self::Draw(Draw { captures: true, ..Draw::parse(rest)? }),
            ["compute", x, y, z] => Self::Compute { groups: uints(&[x, y, z])? },
            ["probe", ..] | ["relative", "probe", ..] => Self::Probe(Probe::parse(row)?),
            ["active" | "verify", ..] => Self::Query(Query::parse(row)?),
            ["memory", "barrier", _] => Self::Barrier,
            _ => Self::Set(Setting::parse(row)?),
        })
    }

    /// Values that the script leaves out are zero.
    fn uniform(ty: &str, name: &str, values: &[&str]) -> Outcome<Self> {
        let NumericType { scalar, columns, rows } =
            NumericType::parse(ty).ok_or_else(|| unsupported(&["uniform", ty]))?;
        let padded = values.iter().chain(std::iter::repeat(&"0")).take(columns * rows);
        let values = padded.map(|word| words::bits(word, scalar)).collect::<Outcome<_>>()?;
        Ok(Self::Uniform { name: name.into(), scalar, values })
    }

    fn write_buffer(binding: Binding, offset: u32, ty: &str, values: &[&str]) -> Outcome<Self> {
        let scalar = NumericType::parse(ty).ok_or_else(|| unsupported(&["subdata", ty]))?.scalar;
        let mut bytes = Vec::new();
        for value in values {
            let bits = words::bits(value, scalar)?;
            bytes.extend(&bits.to_le_bytes()[..scalar.bytes() as usize]);
        }
        Ok(Self::WriteBuffer { binding, offset, bytes })
    }
}

fn stage_named(name: &str) -> Outcome<Stage> {
    Ok(match name {
        "GL_VERTEX_SHADER" => Stage::Vertex,
        "GL_TESS_CONTROL_SHADER" => Stage::TessControl,
        "GL_TESS_EVALUATION_SHADER" => Stage::TessEval,
        "GL_GEOMETRY_SHADER" => Stage::Geometry,
        "GL_FRAGMENT_SHADER" => Stage::Fragment,
        "GL_COMPUTE_SHADER" => Stage::Compute,
        _ => return Err(unsupported(&[name])),
    })
}

#[derive(Clone)]
pub struct Draw {
    pub topology: Topology,
    pub vertices: Vertices,
    pub instances: u32,
    /// Transform feedback is on.
    pub captures: bool,
}

#[derive(Clone)]
pub enum Vertices {
    /// Rows of the vertex data.
    Rows {
        first: u32,
        count: u32,
    },
    Rectangle(Rectangle),
}

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub area: Rect<f32>,
    /// Of `area`.
    pub units: Units,
    pub texture_area: Option<Rect<f32>>,
}

#[derive(Clone, Copy)]
pub enum Units {
    ClipSpace,
    Pixels,
}

impl Draw {
    /// Takes what follows `draw`: keywords in lower case, and then arguments.
    fn parse(row: &[&str]) -> Outcome<Self> {
        let keyword_count = row.iter().take_while(|word| word.starts_with(char::is_lowercase)).count();
        let (keywords, arguments) = row.split_at(keyword_count);
        let are_known = |modifiers: &[&str]| modifiers.iter().all(|word| matches!(*word, "ortho" | "patch" | "tex"));
        match (keywords, arguments) {
            (["arrays"] | ["arrays", "instanced"], [topology, numbers @ ..]) => {
                let [first, count] = uints(numbers)?;
                let instances = if keywords.contains(&"instanced") {
                    let [_, _, instances] = uints(numbers)?;
                    instances
                } else {
                    1
                };
                let topology = topology.parse().map_err(|_| unsupported(&[topology]))?;
                Ok(Self { topology, vertices: Vertices::Rows { first, count }, instances, captures: false })
            }
            (["rect", modifiers @ ..], [_, ..]) if are_known(modifiers) => Self::rectangle(modifiers, arguments, 1),
            (["instanced", "rect", modifiers @ ..], [instances, numbers @ ..]) if are_known(modifiers) => {
                Self::rectangle(modifiers, numbers, uint(instances)?)
            }
            _ => Err(unsupported_form("draw", keywords)),
        }
    }

    fn rectangle(modifiers: &[&str], numbers: &[&str], instances: u32) -> Outcome<Self> {
        let area = Rect::new(floats(numbers)?);
        let texture_area = if modifiers.contains(&"tex") { Some(Rect::new(floats(&numbers[4..])?)) } else { None };
        let units = if modifiers.contains(&"ortho") { Units::Pixels } else { Units::ClipSpace };
        let topology = if modifiers.contains(&"patch") { Topology::Patches } else { Topology::TriangleStrip };
        let vertices = Vertices::Rectangle(Rectangle { area, units, texture_area });
        Ok(Self { topology, vertices, instances, captures: false })
    }
}
