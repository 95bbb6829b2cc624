//! The element formats of typed buffer accesses.

use std::fmt;

/// How a channel's bits become a register's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferFormat {
    /// The width of each channel, from x, which has the lowest bits.
    pub channels: &'static [u8],
    pub numeric: Numeric,
}

/// The hardware numbers the formats from 1 in this order.
const FAMILIES: [(&[u8], &[Numeric]); 14] = {
    use Numeric::*;
    const FIXED: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
    const ANY: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
    const RAW: &[Numeric] = &[Uint, Sint, Float];
    [
        (&[8], FIXED),
        (&[16], ANY),
        (&[8, 8], FIXED),
        (&[32], RAW),
        (&[16, 16], ANY),
        (&[11, 11, 10], &[Float]),
        (&[10, 11, 11], &[Float]),
        (&[2, 10, 10, 10], &[Unorm, Snorm, Uint, Sint]),
        (&[10, 10, 10, 2], FIXED),
        (&[8, 8, 8, 8], FIXED),
        (&[32, 32], RAW),
        (&[16, 16, 16, 16], ANY),
        (&[32, 32, 32], RAW),
        (&[32, 32, 32, 32], RAW),
    ]
};

impl BufferFormat {
    pub fn from_code(code: u8) -> Option<Self> {
        Self::all().nth(usize::from(code).checked_sub(1)?)
    }

    /// The number in an MTBUF instruction or a buffer descriptor, if the hardware has the format.
    pub fn code(self) -> Option<u8> {
        Self::all().position(|format| format == self).map(|index| index as u8 + 1)
    }

    pub fn bytes(self) -> usize {
        self.channels.iter().map(|&bits| usize::from(bits)).sum::<usize>() / 8
    }

    fn all() -> impl Iterator<Item = Self> {
        FAMILIES
            .iter()
            .flat_map(|&(channels, numerics)| numerics.iter().map(move |&numeric| Self { channels, numeric }))
    }
}

impl fmt::Display for BufferFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BUF_FMT_")?;
        for bits in self.channels.iter().rev() {
            write!(f, "{bits}_")?;
        }
        f.write_str(match self.numeric {
            Numeric::Unorm => "UNORM",
            Numeric::Snorm => "SNORM",
            Numeric::Uscaled => "USCALED",
            Numeric::Sscaled => "SSCALED",
            Numeric::Uint => "UINT",
            Numeric::Sint => "SINT",
            Numeric::Float => "FLOAT",
        })
    }
}
