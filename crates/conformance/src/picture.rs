//! The textures that a `texture` command can ask for.

use ir::ImageFormat;
use run::resources::Resources;
use run::texture::{Layout, Shape};

use crate::fault::{Outcome, unsupported_form};
use crate::rect::Size;
use crate::surface::{Colour, Format, Surface};
use crate::words::{floats, uint, uints};

/// Red, green, blue and white.
const RGBW: [Colour; 4] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];
/// Yellow, magenta, cyan and black.
const YMCK: [Colour; 4] = [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]];

#[derive(Clone)]
pub struct Picture {
    layout: Layout,
    format: Format,
    pattern: Pattern,
}

#[derive(Clone)]
enum Pattern {
    /// Four colours that meet in the middle: lower left, lower right, upper left and upper right.
    Quadrants([Colour; 4]),
    /// Four tiles in the same order, over and over.
    Tiles {
        tile: Size,
        colours: [Colour; 4],
    },
    ColourPerTexel,
    ColourPerLayer,
    ColourPerLevel,
    /// From 0 at the left to 1 at the right.
    DepthRamp,
    Blank,
}

impl Picture {
    /// Takes what follows `texture`, and gives the unit with the picture.
    pub fn parse(row: &[&str]) -> Outcome<(u32, Self)> {
        let (unit, picture) = match *row {
            ["rgbw", "1D", unit] => (unit, Self::rgba8(array_1d([4, 1]), Pattern::ColourPerTexel)),
            ["rgbw", "3D", unit] => (unit, Self::rgba8(Layout::new(Shape::D3, [2; 3]), Pattern::ColourPerTexel)),
            ["rgbw", "1DArray", unit, ref size @ ..] => {
                (unit, Self::rgba8(array_1d(uints(size)?), Pattern::ColourPerLayer))
            }
            ["rgbw", "2DArray", unit, ref size @ ..] => {
                (unit, Self::rgba8(array_2d(uints(size)?), Pattern::ColourPerLayer))
            }
            ["junk", "2DArray", unit, ref size @ ..] => (unit, Self::rgba8(array_2d(uints(size)?), Pattern::Blank)),
            ["rgbw", unit, width, height, ref rest @ ..] => {
                let layout = plain_2d(uints(&[width, height])?);
                let format = match rest.first() {
                    Some(name) => Format::parse(name)?,
                    None => Format::Rgba8,
                };
                (unit, Self { layout, format, pattern: Pattern::Quadrants(RGBW) })
            }
            ["checkerboard", unit, "0", ref numbers @ ..] if numbers.len() == 10 => {
                (unit, Self::checkerboard(numbers)?)
            }
            ["quads", unit, "0", ref numbers @ ..] if numbers.len() == 20 => (unit, Self::tiles(numbers)?),
            ["miptree", unit] => (unit, Self::rgba8(Layout { levels: 4, ..plain_2d([8, 8]) }, Pattern::ColourPerLevel)),
            ["shadow1D", unit, width] => (unit, Self::shadow(array_1d([uint(width)?, 1]))),
            ["shadow1DArray", unit, ref size @ ..] => (unit, Self::shadow(array_1d(uints(size)?))),
            ["shadow2D" | "shadowRect", unit, ref size @ ..] => (unit, Self::shadow(plain_2d(uints(size)?))),
            ["shadow2DArray", unit, ref size @ ..] => (unit, Self::shadow(array_2d(uints(size)?))),
            _ => return Err(unsupported_form("texture", row)),
        };
        Ok((uint(unit)?, picture))
    }

    fn rgba8(layout: Layout, pattern: Pattern) -> Self {
        Self { layout, format: Format::Rgba8, pattern }
    }

    fn shadow(layout: Layout) -> Self {
        let layout = Layout { format: Some(ImageFormat::R16), ..layout };
        Self { layout, format: Format::Rgba32f, pattern: Pattern::DepthRamp }
    }

    /// Takes a size and two colours.
    fn checkerboard(numbers: &[&str]) -> Outcome<Self> {
        let layout = plain_2d(uints(numbers)?);
        let even = floats(&numbers[2..])?;
        let odd = floats(&numbers[6..])?;
        Ok(Self::rgba8(layout, Pattern::Quadrants([even, odd, odd, even])))
    }

    /// Takes a size, the size of a tile, and four colours.
    fn tiles(numbers: &[&str]) -> Outcome<Self> {
        let colour = |index: usize| floats(&numbers[4 + 4 * index..]);
        let colours = [colour(0)?, colour(1)?, colour(2)?, colour(3)?];
        let layout = plain_2d(uints(numbers)?);
        let [width, height] = uints(&numbers[2..])?;
        let tile = Size { width: width.max(1), height: height.max(1) };
        Ok(Self::rgba8(layout, Pattern::Tiles { tile, colours }))
    }

    pub fn create(&self, resources: &mut Resources) -> Surface {
        let surface = Surface::new(resources, self.layout, self.format);
        surface.paint(resources, |position, layer, level| self.colour(position, layer, level));
        surface
    }

    fn colour(&self, [x, y, z]: [u32; 3], layer: u32, level: u32) -> Colour {
        let [width, height, _] = self.layout.size;
        match self.pattern {
            Pattern::Quadrants(colours) => {
                let column = if x < width / 2 { 0 } else { 1 };
                let row = if y < height / 2 { 0 } else { 1 };
                colours[2 * row + column]
            }
            Pattern::Tiles { tile, colours } => {
                let column = x / tile.width % 2;
                let row = y / tile.height % 2;
                colours[(2 * row + column) as usize]
            }
            Pattern::ColourPerTexel => {
                let index = (z * height + y) * width + x;
                [RGBW, YMCK].as_flattened()[index as usize]
            }
            Pattern::ColourPerLayer => RGBW[layer as usize % RGBW.len()],
            Pattern::ColourPerLevel => RGBW[level as usize],
            Pattern::DepthRamp => {
                let depth = x as f32 / (width - 1).max(1) as f32;
                [depth, depth, depth, 1.0]
            }
            Pattern::Blank => [0.0; 4],
        }
    }
}

fn array_1d([width, layers]: [u32; 2]) -> Layout {
    Layout { layers, ..Layout::new(Shape::D1, [width, 1, 1]) }
}

fn array_2d([width, height, layers]: [u32; 3]) -> Layout {
    Layout { layers, ..Layout::new(Shape::D2, [width, height, 1]) }
}

fn plain_2d([width, height]: [u32; 2]) -> Layout {
    array_2d([width, height, 1])
}
