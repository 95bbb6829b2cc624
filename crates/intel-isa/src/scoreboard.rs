//! The software scoreboard (SWSB). The hardware does not track dependencies through registers, so each instruction
//! says what it waits for.
//!
//! Arithmetic and branches run in one of two in-order pipes, and are waited for by their [`Distance`] in that pipe.
//! `send` and `math` finish in any order: each takes a [`Token`], by which others wait until it has read its sources, or
//! written its destination. A wait holds for all later instructions too, and taking a token waits for its last holder.
//!
//! | An instruction that | must wait for an earlier one that | unless both are in one in-order pipe |
//! | --- | --- | --- |
//! | reads a general register, or an address in `a0` | writes it | it must still wait |
//! | writes a general register or `a0` | reads or writes it | it need not |
//! | reads a flag or an accumulator | writes it | it need not |
//! | writes a flag or an accumulator | reads or writes it | it need not |
//!
//! An out-of-order instruction reads its predicate as it issues, so nothing waits for that. ANV states no wait for a
//! descriptor in `a0`, or for `a0` as a plain source, so none is required here.

use crate::generation::{MATH_IS_OUT_OF_ORDER, MAX_DISTANCE, TOKEN_COUNT};
use crate::{Format, Instruction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipe {
    Float,
    Integer,
}

/// The pipes that a distance is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipes {
    /// `F@n` or `I@n`.
    One(Pipe),
    /// `A@n`: that far back in each.
    All,
    /// `@n`: as [`Instruction::inferred_pipes`] says. It is the only form that can stand beside a token.
    Inferred,
}

/// Waits until the instruction `count` back in a pipe has finished, and with it all before it. The last one is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Distance {
    pub pipes: Pipes,
    pub count: u8,
}

/// Also known as an SBID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    pub id: u8,
    pub mode: TokenMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenMode {
    /// `$n`: this out-of-order instruction takes the token. Each must, unless it ends the thread.
    Set,
    /// `$n.src`: waits until the holder has read its sources.
    Source,
    /// `$n.dst`: waits until it has finished.
    Destination,
}

/// What one instruction can say. More takes a `sync.nop` before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Swsb {
    pub distance: Option<Distance>,
    pub token: Option<Token>,
}

const BOTH: u8 = 0x80;
const TOKEN_CODES: [(TokenMode, u8); 3] =
    [(TokenMode::Destination, 0x20), (TokenMode::Source, 0x30), (TokenMode::Set, 0x40)];
const PIPE_CODES: [(Pipes, u8); 4] =
    [(Pipes::Inferred, 0x00), (Pipes::All, 0x08), (Pipes::One(Pipe::Float), 0x10), (Pipes::One(Pipe::Integer), 0x18)];

impl Swsb {
    pub const NONE: Self = Self { distance: None, token: None };

    pub const fn distance(pipes: Pipes, count: u8) -> Self {
        Self { distance: Some(Distance { pipes, count }), token: None }
    }

    pub const fn token(id: u8, mode: TokenMode) -> Self {
        Self { distance: None, token: Some(Token { id, mode }) }
    }

    /// Beside a distance, a token's mode is implied.
    const fn implied_mode(is_out_of_order: bool) -> TokenMode {
        if is_out_of_order { TokenMode::Set } else { TokenMode::Destination }
    }

    pub(crate) fn encode(self, is_out_of_order: bool) -> Option<u8> {
        if self.distance.is_some_and(|distance| !(1..=MAX_DISTANCE).contains(&distance.count))
            || self.token.is_some_and(|token| token.id >= TOKEN_COUNT)
        {
            return None;
        }
        match (self.distance, self.token) {
            (None, None) => Some(0),
            (Some(distance), None) => Some(PIPE_CODES.iter().find(|row| row.0 == distance.pipes)?.1 | distance.count),
            (None, Some(token)) => Some(TOKEN_CODES.iter().find(|row| row.0 == token.mode)?.1 | token.id),
            (Some(distance), Some(token)) => {
                let fits = distance.pipes == Pipes::Inferred && token.mode == Self::implied_mode(is_out_of_order);
                fits.then_some(BOTH | distance.count << 4 | token.id)
            }
        }
    }

    pub(crate) fn decode(bits: u8, is_out_of_order: bool) -> Option<Self> {
        let id = bits & 0xf;
        if bits == 0 {
            Some(Self::NONE)
        } else if bits & BOTH != 0 {
            let token = Some(Token { id, mode: Self::implied_mode(is_out_of_order) });
            Some(Self { token, ..Self::distance(Pipes::Inferred, bits >> 4 & 7) })
        } else if let Some(&(mode, _)) = TOKEN_CODES.iter().find(|row| row.1 == bits & 0xf0) {
            Some(Self::token(id, mode))
        } else {
            let &(pipes, _) = PIPE_CODES.iter().find(|row| row.1 == bits & 0xf8)?;
            Some(Self::distance(pipes, bits & 7))
        }
    }
}

impl Instruction {
    pub fn is_out_of_order(&self) -> bool {
        match self.opcode.info().format {
            Format::Send | Format::Systolic => true,
            Format::Math(_) => MATH_IS_OUT_OF_ORDER,
            _ => false,
        }
    }

    /// The in-order pipe that it runs in, and counts in. The destination's type decides, even for a `mov`.
    pub fn pipe(&self) -> Option<Pipe> {
        match self.opcode.info().format {
            Format::Unary | Format::Binary | Format::Ternary if self.destination.ty.is_float() => Some(Pipe::Float),
            Format::Unary | Format::Binary | Format::Ternary | Format::Jump | Format::Fork => Some(Pipe::Integer),
            Format::Math(_) | Format::Sync(_) | Format::Send | Format::Systolic | Format::Bare => None,
        }
    }

    /// What [`Pipes::Inferred`] means here. The sources' types decide, so a conversion waits in the pipe that it does
    /// not run in. A `send` waits in all. Other instructions without typed sources must name their pipe.
    pub fn inferred_pipes(&self) -> Option<Pipes> {
        let format = self.opcode.info().format;
        if format == Format::Send {
            Some(Pipes::All)
        } else if !format.is_alu() && format != Format::Systolic {
            None
        } else if self.used_sources().iter().all(|source| source.ty.is_float()) {
            Some(Pipes::One(Pipe::Float))
        } else {
            Some(Pipes::One(Pipe::Integer))
        }
    }
}
