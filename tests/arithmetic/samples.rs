//! Operands: all of them where they are few, and otherwise edges and seeded random values.

use fastrand::Rng;

use crate::oracle::from_float;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    pub bits: u8,
    pub is_float: bool,
}

const RANDOM_TUPLES: usize = 400;

impl Domain {
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn edges(self) -> Vec<u64> {
        let mask = self.mask();
        let top = 1u64 << (self.bits - 1);
        let mut edges: Vec<u64> = if self.is_float {
            let floats = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4294967296.0, 4503599627370497.0, f64::INFINITY, f64::NAN];
            let infinity = from_float(f64::INFINITY, self.bits);
            let positive = floats.map(|float| from_float(float, self.bits)).into_iter().chain([
                1,
                infinity - 1,
                from_float(1.0, self.bits) - 1,
            ]);
            positive.flat_map(|bits| [bits, bits ^ top]).collect()
        } else {
            [0, 1, 2, 3, 7, 8, 31, 32, 33, 64, 0xffff_ffff, 1 << 32, top - 1, top, top + 1, mask - 1, mask]
                .map(|bits| bits & mask)
                .into()
        };
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// If `is_tame`, a float is of a size at which rounding errors stay small.
    pub fn random(self, random: &mut Rng, is_tame: bool) -> u64 {
        match random.u8(..4) {
            _ if self.is_float && is_tame => {
                from_float((0.25 + 3.0 * random.f64()) * if random.u8(..4) == 0 { -1.0 } else { 1.0 }, self.bits)
            }
            0 if !is_tame => random.choice(self.edges()).unwrap(),
            1 | 2 if self.is_float => {
                from_float((random.f64() - 0.5) * 2f64.powi(random.i32(-4..56) * i32::from(self.bits) / 64), self.bits)
            }
            1 => random.u64(..34) & self.mask(),
            2 => (random.u64(..) >> random.u8(..64)) & self.mask(),
            _ => random.u64(..) & self.mask(),
        }
    }
}

/// Every combination, if there are at most 2^`exhaustive_bits`.
pub fn tuples(domains: &[Domain], exhaustive_bits: u32, is_tame: bool, random: &mut Rng) -> Vec<Vec<u64>> {
    let is_exhaustive = domains.iter().all(|domain| domain.bits <= 8)
        && domains.iter().map(|domain| u32::from(domain.bits)).sum::<u32>() <= exhaustive_bits;
    let listed = |domain: &Domain| if is_exhaustive { (0..=domain.mask()).collect() } else { domain.edges() };
    let extend = |tuples: Vec<Vec<u64>>, values: Vec<u64>| {
        tuples.iter().flat_map(|tuple| values.iter().map(move |&value| [&tuple[..], &[value]].concat())).collect()
    };
    let mut tuples = if is_exhaustive || (domains.len() <= 2 && !is_tame) {
        domains.iter().map(listed).fold(vec![vec![]], extend)
    } else {
        Vec::new()
    };
    let any = |_| domains.iter().map(|domain| domain.random(random, is_tame)).collect();
    tuples.extend((0..if is_exhaustive { 0 } else { RANDOM_TUPLES }).map(any));
    tuples
}
