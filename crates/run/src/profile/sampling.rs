//! Picks parts of a job that stand for the whole: a grid is laid over it, and each cell gives one.

use crate::job::{Part, Setup};

pub struct Sampling {
    /// How many parts the whole job has.
    pub parts: u64,
    pub columns: u32,
    pub rows: u32,
    /// Coarse to fine, so that any number of them from the first is spread over the whole job.
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy)]
pub struct Sample {
    /// Counted row by row.
    pub cell: usize,
    pub part: Part,
}

impl Sampling {
    /// At most so many parts: tiles of a frame that each fill a wave of `lanes`, or workgroups.
    pub fn of(setup: &Setup, lanes: u32, most: u32) -> Self {
        let most = most.max(1);
        if let Some(size) = setup.frame_size() {
            Self::of_frame(size, lanes, most)
        } else if let Some(groups) = setup.dispatch_size() {
            Self::of_dispatch(groups, setup.workgroup_count(), most)
        } else {
            Self::of_grid(1, [1, 1], |_| Part::Whole)
        }
    }

    /// Each cell gives the tile at its centre.
    fn of_frame([width, height]: [u32; 2], lanes: u32, most: u32) -> Self {
        // A rasteriser fills a wave from a compact block: 4 by 2 pixels, 4 by 4, 8 by 4 or 8 by 8.
        let tile_width = 1 << lanes.ilog2().div_ceil(2);
        let size = [tile_width, lanes / tile_width];
        let tiles = [width.div_ceil(size[0]), height.div_ceil(size[1])];
        let parts = u64::from(tiles[0]) * u64::from(tiles[1]);
        let cells = if parts <= most.into() {
            tiles
        } else {
            // Cells are as nearly square as the frame lets them be.
            let square_rows = libm::round(libm::sqrt(f64::from(most) * f64::from(height) / f64::from(width))) as u32;
            let columns = (most / square_rows.clamp(1, tiles[1])).clamp(1, tiles[0]);
            [columns, (most / columns).min(tiles[1])]
        };
        Self::of_grid(parts, cells, |cell| {
            let origin = [0, 1].map(|axis| (2 * cell[axis] + 1) * tiles[axis] / (2 * cells[axis]) * size[axis]);
            Part::Pixels { origin, size }
        })
    }

    /// Each cell gives any of its workgroups, since evenly spaced ones could all be in one column of an image.
    fn of_dispatch([width, height, _]: [u32; 3], count: u64, most: u32) -> Self {
        let cells = count.min(most.into()) as u32;
        let mut rng = fastrand::Rng::with_seed(0);
        Self::of_grid(count, [cells, 1], |[cell, _]| {
            let start_of = |cell: u32| (u128::from(count) * u128::from(cell) / u128::from(cells)) as u64;
            let number = rng.u64(start_of(cell)..start_of(cell + 1));
            let row = number / u64::from(width);
            let id = [number % u64::from(width), row % u64::from(height), row / u64::from(height)];
            Part::Workgroup(id.map(|coordinate| coordinate as u32))
        })
    }

    fn of_grid(parts: u64, [columns, rows]: [u32; 2], mut part_of: impl FnMut([u32; 2]) -> Part) -> Self {
        let mut cells: Vec<[u32; 2]> = (0..rows).flat_map(|y| (0..columns).map(move |x| [x, y])).collect();
        // It starts from the centre, which says more about a picture than a corner does.
        cells.sort_by_cached_key(|&[x, y]| dither_rank(x.wrapping_sub(columns / 2), y.wrapping_sub(rows / 2)));
        let sample = |[x, y]: [u32; 2]| Sample { cell: (y * columns + x) as usize, part: part_of([x, y]) };
        Self { parts, columns, rows, samples: cells.into_iter().map(sample).collect() }
    }
}

/// A point's place in an ordered dither: the coarser the lattice that it is on, the earlier.
fn dither_rank(x: u32, y: u32) -> u64 {
    let digit = |bit: u32| u64::from(((x ^ y) >> bit & 1) << 1 | (y >> bit & 1));
    (0..u32::BITS).fold(0, |rank, bit| rank << 2 | digit(bit))
}
