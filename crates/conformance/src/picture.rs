//! The textures that a `texture` command can ask for.

use run::resources::Resources;
use run::texture::{Layout, Shape};

use crate::surface::{Format, Surface};
use crate::words::{count, counts, floats};
use crate::{Outcome, lacks};

type Colour = [f32; 4];

const RGBW: [Colour; 4] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];
const YMCK: [Colour; 4] = [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]];

#[derive(Clone)]
pub struct Picture {
    layout: Layout,
    format: Format,
    pattern: Pattern,
}

#[derive(Clone)]
enum Pattern {
    /// Four colours that meet at a point, from the lower left by rows.
    Quadrants([u32; 2], [Colour; 4]),
    /// Four colours in the same order, in tiles of a size, over and over.
    Tiles([u32; 2], [Colour; 4]),
    /// A colour for each texel, in the order of memory.
    Texels,
    Layers,
    Levels,
    /// From 0 at the left to 1 at the right.
    Depths,
    Blank,
}

impl Picture {
    /// Also gives the unit.
    pub fn parse(row: &[&str]) -> Outcome<(u32, Self)> {
        let line = |[width, layers]: [u32; 2]| Layout { layers, ..Layout::new(Shape::D1, [width, 1, 1]) };
        let stack = |[width, height, layers]: [u32; 3]| Layout { layers, ..Layout::new(Shape::D2, [width, height, 1]) };
        let plane = |[width, height]: [u32; 2]| stack([width, height, 1]);
        let halves = |size: [u32; 2]| size.map(|extent| extent / 2);
        let mut format = Format::Rgba8;
        let (unit, layout, pattern) = match *row {
            ["rgbw", "1D", unit] => (unit, line([4, 1]), Pattern::Texels),
            ["rgbw", "3D", unit] => (unit, Layout::new(Shape::D3, [2; 3]), Pattern::Texels),
            ["rgbw", "1DArray", unit, ref size @ ..] => (unit, line(counts(size)?), Pattern::Layers),
            ["rgbw", "2DArray", unit, ref size @ ..] => (unit, stack(counts(size)?), Pattern::Layers),
            ["junk", "2DArray", unit, ref size @ ..] => (unit, stack(counts(size)?), Pattern::Blank),
            ["rgbw", unit, width, height, ref named @ ..] => {
                let size = counts(&[width, height])?;
                format = named.first().map_or(Ok(format), |name| Format::parse(name))?;
                (unit, plane(size), Pattern::Quadrants(halves(size), RGBW))
            }
            ["checkerboard", unit, "0", ref numbers @ ..] if numbers.len() == 10 => {
                let size = counts(numbers)?;
                let even = floats(&numbers[2..])?;
                let odd = floats(&numbers[6..])?;
                (unit, plane(size), Pattern::Quadrants(halves(size), [even, odd, odd, even]))
            }
            ["quads", unit, "0", ref numbers @ ..] if numbers.len() == 20 => {
                let colours = floats::<16>(&numbers[4..])?.as_chunks().0.try_into().expect("four colours");
                (
                    unit,
                    plane(counts(numbers)?),
                    Pattern::Tiles(counts(&numbers[2..])?.map(|extent| extent.max(1)), colours),
                )
            }
            ["miptree", unit] => (unit, Layout { levels: 4, ..plane([8, 8]) }, Pattern::Levels),
            ["shadow1D", unit, width] => (unit, line([count(width)?, 1]), Pattern::Depths),
            ["shadow1DArray", unit, ref size @ ..] => (unit, line(counts(size)?), Pattern::Depths),
            ["shadow2D" | "shadowRect", unit, ref size @ ..] => (unit, plane(counts(size)?), Pattern::Depths),
            ["shadow2DArray", unit, ref size @ ..] => (unit, stack(counts(size)?), Pattern::Depths),
            _ => return Err(lacks(&[&["texture"], row].concat())),
        };
        let format = if matches!(pattern, Pattern::Depths) { Format::Rgba32f } else { format };
        Ok((count(unit)?, Self { layout, format, pattern }))
    }

    pub fn create(&self, resources: &mut Resources) -> Surface {
        let surface = Surface::new(resources, self.layout, self.format);
        let [width, height, _] = self.layout.size;
        surface.paint(resources, |[x, y, z], layer, level| match self.pattern {
            Pattern::Quadrants([right, up], colours) => colours[usize::from(x >= right) + 2 * usize::from(y >= up)],
            Pattern::Tiles([across, up], colours) => colours[(x / across % 2 + 2 * (y / up % 2)) as usize],
            Pattern::Texels => [RGBW, YMCK].as_flattened()[((z * height + y) * width + x) as usize],
            Pattern::Layers => RGBW[layer as usize % 4],
            Pattern::Levels => RGBW[level as usize],
            Pattern::Depths => {
                let depth = x as f32 / (width - 1).max(1) as f32;
                [depth, depth, depth, 1.0]
            }
            Pattern::Blank => [0.0; 4],
        });
        surface
    }
}
