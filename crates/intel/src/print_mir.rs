//! Machine IR as text, for the trace. It follows the listing's syntax, with `%n` for a virtual register.

use std::fmt::{self, Display, Write};

use intel_isa::{Opcode, Predicate, PredicateControl, Region, Type};
use ir::Handle;

use crate::mir::{Code, GRF_BYTES, Grouping, Inst, Op, Operand, Place};
use crate::regalloc::Allocation;

pub fn code(code: &Code, allocation: Option<&Allocation>) -> String {
    let mut text = String::new();
    let mut depth = 1;
    for inst in &code.insts {
        depth -= usize::from(matches!(inst.op, Op::Machine(Opcode::Else | Opcode::Endif | Opcode::While)));
        _ = writeln!(text, "{:1$}{2}", "", 4 * depth, Printed { inst, allocation });
        depth += usize::from(matches!(inst.op, Op::Do { .. } | Op::Machine(Opcode::If | Opcode::Else)));
    }
    text
}

struct Printed<'a> {
    inst: &'a Inst,
    allocation: Option<&'a Allocation>,
}

impl Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let inst = self.inst;
        if inst.no_mask {
            f.write_str("(W) ")?;
        }
        if let Some(Predicate { control, inverted }) = inst.predicate {
            let group = if control == PredicateControl::Each { "" } else { ".any4h" };
            write!(f, "({}{}{group}) ", if inverted { "~" } else { "" }, inst.flag)?;
        }
        f.write_str(match inst.op {
            Op::Machine(opcode) => opcode.info().mnemonic,
            Op::Send(_) => "send",
            Op::MulHigh => "mulh",
            Op::MoveIndirect { .. } => "mov_indirect",
            Op::ReadClock => "read_clock",
            Op::Await => "await",
            Op::Do { .. } => "do",
        })?;
        write!(f, "{} ({}|M{})", if inst.saturate { ".sat" } else { "" }, inst.lanes, inst.first_lane)?;
        if let Some(condition) = inst.condition {
            write!(f, " ({}){}", <&str>::from(condition), inst.flag)?;
        }
        if !inst.is_control() {
            self.operand(f, inst.destination)?;
        }
        for &source in inst.sources.iter().filter(|source| source.place != Place::Null) {
            self.operand(f, source)?;
        }
        match inst.op {
            Op::Send(send) => write!(f, " // {}", send.message),
            _ => Ok(()),
        }
    }
}

impl Printed<'_> {
    fn operand(&self, f: &mut fmt::Formatter, operand: Operand) -> fmt::Result {
        let Operand { place, offset, ty, region, grouping, negate, absolute } = operand;
        write!(f, " {}{}", if negate { "-" } else { "" }, if absolute { "(abs)" } else { "" })?;
        match (place, self.allocation) {
            (Place::Null, _) => f.write_str("null")?,
            (Place::Flag(flag), _) => write!(f, "{flag}")?,
            (Place::Immediate(bits), _) if ty == Type::F => write!(f, "{:?}", f32::from_bits(bits))?,
            (Place::Immediate(bits), _) => write!(f, "{bits:#x}")?,
            (Place::Virtual(vreg), Some(allocation)) => {
                let address = allocation.addresses[vreg] + offset;
                write!(f, "r{}.{}", address / GRF_BYTES, usize::from(address % GRF_BYTES) / ty.bytes())?;
            }
            (Place::Virtual(vreg), None) if offset == 0 => write!(f, "%{}", vreg.index())?,
            (Place::Virtual(vreg), None) => write!(f, "%{}+{offset}", vreg.index())?,
        }
        match region {
            _ if operand.vreg().is_none() || region == Region::PACKED => {}
            Region { vertical, width: 1, .. } => write!(f, "<{vertical}>")?,
            Region { vertical, width, horizontal } => write!(f, "<{vertical};{width},{horizontal}>")?,
        }
        if grouping != Grouping::NONE {
            write!(f, "[{} lanes every {} bytes]", grouping.lanes, grouping.pitch)?;
        }
        write!(f, ":{}", <&str>::from(ty))
    }
}
