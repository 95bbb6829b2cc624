//! Register allocation: `assign` looks for a place for everything, `spill` makes room if there is none, and `check`
//! proves the outcome right in a debug build.

mod assign;
mod check;
mod spill;

use intel_isa::REGISTER_COUNT;
use intel_isa::generation::FIRST_END_OF_THREAD_REGISTER;
use ir::Arena;

use crate::liveness::Liveness;
use crate::mir::{Code, Role, VReg};

pub use spill::SpillCounts;

/// How many more registers are freed each time that there was still no room.
const SPILL_STEP: u32 = 4;

/// The registers that a program may use: so many from `r0` on, and always those that can end a thread.
#[derive(Clone, Copy)]
pub struct Budget {
    pub low_registers: u8,
}

impl Budget {
    pub const ALL: Self = Self { low_registers: FIRST_END_OF_THREAD_REGISTER };

    pub fn registers(self) -> u32 {
        u32::from(self.low_registers) + REGISTER_COUNT as u32 - u32::from(FIRST_END_OF_THREAD_REGISTER)
    }

    /// The payload arrives whatever the budget, and spilling it takes a few registers more.
    fn with_room_for_payload(self, code: &Code) -> Self {
        let fields = code.vregs.iter().filter(|(_, info)| matches!(info.role, Role::Payload(_)));
        let needed = fields.map(|(_, info)| u32::from(info.registers)).sum::<u32>() + SPILL_STEP;
        Self { low_registers: self.low_registers + needed.saturating_sub(self.registers()) as u8 }
    }

    fn allows(self, register: usize) -> bool {
        register < self.low_registers.into()
            || (FIRST_END_OF_THREAD_REGISTER.into()..REGISTER_COUNT).contains(&register)
    }
}

pub struct Allocation {
    /// In bytes from the start of `r0`.
    pub addresses: Arena<VReg, u16>,
    /// How many registers are used at some time.
    pub registers: u32,
    /// For each instruction: the dwords that are in use as it ends.
    pub pressure: Vec<u32>,
}

/// Fails if the code would have to spill.
pub fn allocate(code: &Code, liveness: &Liveness, budget: Budget) -> Option<Allocation> {
    let allocation = assign::assign(code, liveness, budget)?;
    if cfg!(debug_assertions)
        && let Err(fault) = check::check(code, &allocation)
    {
        panic!("{fault}\n{}", crate::print_mir::code(code, Some(&allocation)));
    }
    Some(allocation)
}

/// Spills until the code fits. Fails only if it cannot even with all spilled that can be.
pub fn allocate_by_spilling(code: &mut Code, budget: Budget) -> Option<(Allocation, SpillCounts)> {
    let budget = budget.with_room_for_payload(code);
    let mut counts = SpillCounts::default();
    let mut liveness = Liveness::of(code);
    for target in (0..=budget.registers() - SPILL_STEP).rev().step_by(SPILL_STEP as usize) {
        if spill::spill(code, &liveness, target, &mut counts) {
            liveness = Liveness::of(code);
            if let Some(allocation) = allocate(code, &liveness, budget) {
                return Some((allocation, counts));
            }
        }
    }
    None
}
