//! The figures of a program.

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub width: u32,
    pub instructions: u32,
    pub code_size: u32,
    /// One more than the highest register that is used below those of the last message.
    pub registers: u32,
    pub sends: u32,
    pub spills: u32,
    pub fills: u32,
    pub scratch_bytes: u32,
    pub shared_bytes: u32,
    pub estimated_cycles: u32,
    pub cost: u64,
}
