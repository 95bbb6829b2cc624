//! The pixels of a fragment shader's job. The triangle has its corners at the origin and at the ends of the two edges.

use crate::engine::{Pixel, Quad};
use crate::multisample::{CENTRE, Pattern, Samples, Weights};

#[derive(Clone)]
pub(super) struct Rectangle {
    pub size: [u32; 2],
    pub pattern: Pattern,
    /// As in the job.
    pub coverage: Vec<u32>,
    pub runs_per_sample: bool,
}

impl Rectangle {
    /// Those that have something covered. A shader that runs for each sample gets each quad once for every sample.
    pub fn quads(&self) -> Vec<Quad> {
        self.quads_in([0, 0], self.size)
    }

    /// Likewise, of a part that begins at an even column and row.
    pub fn quads_in(&self, [left, bottom]: [u32; 2], [width, height]: [u32; 2]) -> Vec<Quad> {
        let shaded_samples: Vec<Option<u32>> =
            if self.runs_per_sample { (0..self.pattern.count()).map(Some).collect() } else { vec![None] };
        let mut quads = Vec::new();
        for y in (bottom..bottom + height).step_by(2) {
            for x in (left..left + width).step_by(2) {
                let corners = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
                quads.extend(shaded_samples.iter().map(|&shaded| corners.map(|at| self.pixel(at, shaded))));
            }
        }
        quads.retain(|quad: &Quad| quad.iter().any(|pixel| pixel.is_covered));
        quads
    }

    fn coverage(&self, [x, y]: [u32; 2]) -> u32 {
        let [width, height] = self.size;
        if x >= width || y >= height {
            0
        } else if self.coverage.is_empty() {
            self.pattern.full_coverage()
        } else {
            self.coverage[(y * width + x) as usize % self.coverage.len()]
        }
    }

    fn pixel(&self, at: [u32; 2], shaded: Option<u32>) -> Pixel {
        let in_window = |in_pixel: [f32; 2]| [0, 1].map(|axis| at[axis] as f32 + in_pixel[axis]);
        let weights = |in_pixel: [f32; 2]| {
            let linear = [0, 1].map(|axis| in_window(in_pixel)[axis] / self.size[axis] as f32);
            Weights { perspective: linear, linear }
        };
        let coverage = self.coverage(at);
        let shading_point = shaded.and_then(|sample| self.pattern.position(sample)).unwrap_or(CENTRE);
        let samples = Samples {
            coverage,
            shaded,
            at_centroid: weights(self.pattern.centroid(coverage)),
            at_sample: weights(shading_point),
        };
        let [x, y] = in_window(shading_point);
        let Weights { perspective, linear } = weights(CENTRE);
        Pixel {
            position: [x, y, 0.5, 1.0],
            is_covered: coverage & shaded.map_or(u32::MAX, |sample| 1 << sample) != 0,
            perspective,
            linear,
            samples: (self.pattern.count() > 1).then_some(samples),
        }
    }
}
