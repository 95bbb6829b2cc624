//! Pixels that have several samples.

/// Vulkan's standard positions, in sixteenths of a pixel.
#[rustfmt::skip]
const PATTERNS: [&[[u8; 2]]; 5] = [
    &[[8, 8]],
    &[[12, 12], [4, 4]],
    &[[6, 2], [14, 6], [2, 10], [10, 14]],
    &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
    &[
        [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
        [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
    ],
];

pub const CENTRE: [f32; 2] = [0.5; 2];

/// Where the samples of every pixel are. The default is one, at the centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern(&'static [[u8; 2]]);

impl Default for Pattern {
    fn default() -> Self {
        Self(PATTERNS[0])
    }
}

impl Pattern {
    /// `None` unless the count is 1, 2, 4, 8 or 16.
    pub fn standard(count: u32) -> Option<Self> {
        PATTERNS.into_iter().map(Self).find(|pattern| pattern.count() == count)
    }

    pub fn count(self) -> u32 {
        self.0.len() as u32
    }

    /// The mask of a pixel that is wholly covered.
    pub fn full_coverage(self) -> u32 {
        (1 << self.count()) - 1
    }

    /// From the pixel's corner, by sample.
    pub fn positions(self) -> impl Iterator<Item = [f32; 2]> {
        self.0.iter().map(|position| position.map(|sixteenths| f32::from(sixteenths) / 16.0))
    }

    /// For a driver's table of sixteen samples, in sixteenths of a pixel. Those that the pattern lacks are at the centre.
    pub fn table(self) -> [[u8; 2]; 16] {
        std::array::from_fn(|sample| self.0.get(sample).copied().unwrap_or([8; 2]))
    }

    pub fn position(self, sample: u32) -> Option<[f32; 2]> {
        self.positions().nth(sample as usize)
    }

    /// The centre, unless the pixel is partly covered. Then it is the first of the covered samples nearest to that.
    pub fn centroid(self, coverage: u32) -> [f32; 2] {
        if coverage == self.full_coverage() {
            return CENTRE;
        }
        let covered = self.positions().zip(0..).filter(|(_, sample)| coverage >> sample & 1 != 0);
        let distance = |[x, y]: [f32; 2]| (x - 0.5) * (x - 0.5) + (y - 0.5) * (y - 0.5);
        covered.map(|(position, _)| position).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(CENTRE)
    }
}

/// The places in a pixel for which the rasteriser gives barycentrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Centre,
    Centroid,
    /// The sample that is being shaded.
    Sample,
}

/// The weights of the second and the third vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    pub perspective: [f32; 2],
    pub linear: [f32; 2],
}

/// What a [pixel](crate::engine::Pixel) has besides when there are several samples in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Samples {
    /// A bit for each sample of the pixel that the primitive covers.
    pub coverage: u32,
    /// The one that this invocation is for, if the shader runs for each.
    pub shaded: Option<u32>,
    pub at_centroid: Weights,
    pub at_sample: Weights,
}
