//! What code must leave between instructions that depend on each other.
//!
//! The hardware does not interlock. An instruction of fixed latency is covered by the stalls between it and the next
//! that touches its registers. One of variable latency is counted by a scoreboard barrier, on which that one must wait:
//! by its write barrier for its destinations, and by either barrier for its sources in general registers. Convergence
//! barriers need neither.

use arrayvec::ArrayVec;

use crate::{File, Flags, Generation, Instruction, Opcode, Register, Type, Value};

/// The cycles that must pass between an instruction that raises a barrier and one that waits on it.
pub const BARRIER_SET_UP: u8 = 2;

/// The cycles that NVIDIA's compiler leaves after a product of matrices, on Ampere and on Hopper. No latency is longer.
pub const MATRIX_LATENCY: u8 = 24;
/// Those that it leaves before one.
const MATRIX_SET_UP: u8 = 7;

/// What runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Alu,
    Fma,
    /// `Fma`, twice over.
    WideFma,
    Half,
    HalfAlu,
    Double,
    Tensor,
    /// The tensor cores, on a whole tile.
    Matrix,
    Vote,
    Dispatch,
    /// It also converts, and counts bits.
    Transcendental,
    /// Special registers, and other slow work on the warp as a whole.
    Warp,
    Constant,
    /// Local memory is a part of global memory.
    Global,
    /// Shuffles go through shared memory's crossbar.
    Shared,
    Texture,
    Attribute,
    Branch,
    Uniform,
}

/// The point of a pipeline at which an instruction reads or writes a register, which is what the tables go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Port {
    Alu,
    Fma,
    /// The factors of a wide multiplication.
    WideFactor,
    /// The low word of its addend or its result.
    WideLow,
    WideHigh,
    Half,
    HalfAlu,
    HalfToFloat,
    /// Also the tensor cores.
    Double,
    /// A unit of variable latency.
    Queue,
    /// One that computes an address first.
    Memory,
    /// The guard, or the predicate of a vote or a branch, which are read as the instruction is dispatched.
    Dispatch,
    Uniform,
    /// `UMOV`, `ULDC` and `VOTEU`, which skip the uniform datapath's arithmetic.
    UniformMove,
    /// The handle of a bindless constant.
    Handle,
    Matrix,
}

/// One register that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub register: Register,
    pub port: Port,
}

impl Instruction {
    pub fn unit(&self) -> Unit {
        let modifiers = &self.modifiers;
        match self.opcode.unit() {
            Unit::Warp => Unit::Warp,
            _ if self.is_uniform() => Unit::Uniform,
            Unit::Dispatch if modifiers.data_type == Type::U32 => Unit::Alu,
            unit => unit,
        }
    }

    fn port(&self) -> Port {
        match self.unit() {
            Unit::Alu | Unit::Vote => Port::Alu,
            Unit::Fma | Unit::WideFma => Port::Fma,
            Unit::Half if self.has(Flags::TO_FLOAT) => Port::HalfToFloat,
            Unit::Half => Port::Half,
            Unit::HalfAlu => Port::HalfAlu,
            Unit::Double | Unit::Tensor => Port::Double,
            Unit::Matrix => Port::Matrix,
            Unit::Dispatch => Port::Dispatch,
            Unit::Transcendental | Unit::Warp | Unit::Constant | Unit::Texture | Unit::Branch => Port::Queue,
            Unit::Global | Unit::Shared | Unit::Attribute => Port::Memory,
            Unit::Uniform if matches!(self.opcode, Opcode::Mov | Opcode::Ldc | Opcode::Vote) => Port::UniformMove,
            Unit::Uniform => Port::Uniform,
        }
    }

    /// Each register that it reads, the guard included.
    pub fn reads(&self) -> ArrayVec<Access, 14> {
        let own_port = self.port();
        let is_wide = self.unit() == Unit::WideFma;
        let mut reads = ArrayVec::new();
        reads.extend(self.guard.register().map(|register| Access { register, port: Port::Dispatch }));
        for (index, source) in self.sources.iter().enumerate() {
            match source.value {
                Value::Register(first) => reads.extend((0..self.source_width(index)).map(|word| {
                    let port = match (first.file, index, word) {
                        (File::General, 0 | 1, _) if is_wide => Port::WideFactor,
                        (File::General, _, 0) if is_wide => Port::WideLow,
                        (File::General, ..) if is_wide => Port::WideHigh,
                        _ if self.opcode == Opcode::Vote => Port::Dispatch,
                        _ => own_port,
                    };
                    Access { register: first.plus(word), port }
                })),
                Value::Bindless { handle, .. } => {
                    reads.extend(
                        [0, 1].map(|word| Access { register: Register::uniform(handle + word), port: Port::Handle }),
                    );
                }
                _ => {}
            }
        }
        reads
    }

    /// Each register that it writes.
    pub fn writes(&self) -> ArrayVec<Access, 5> {
        let own_port = self.port();
        let is_wide = self.unit() == Unit::WideFma;
        let mut writes = ArrayVec::new();
        for (index, first) in self.destinations.iter().enumerate() {
            let Some(first) = first else { continue };
            let width = self.destination_width(index);
            writes.extend((0..width).map(|word| {
                let port = match first.file {
                    File::General if is_wide && word + 1 < width => Port::WideLow,
                    File::General if is_wide => Port::WideHigh,
                    _ => own_port,
                };
                Access { register: first.plus(word), port }
            }));
        }
        writes
    }
}

/// What differs among the generations.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The chip has so few units for doubles that the warps of an SM queue for them.
    queues_doubles: bool,
    /// Added to every fixed latency, where the chip's own figures are not public and Ampere's stand in for them.
    margin: u8,
}

impl Generation {
    pub const fn timing(self) -> Timing {
        match self {
            Self::Sm86 | Self::Sm89 => Timing { queues_doubles: true, margin: 0 },
            Self::Sm90 => Timing { queues_doubles: false, margin: 2 },
        }
    }
}

/// The cycles from a write to a read of a general register. The readers are the ports up to `Memory`, in order.
#[rustfmt::skip]
const fn general_latencies(writer: Port) -> [u8; 11] {
    match writer {
        //                    Alu Fma  Factor Low High  Half HalfAlu ToFloat  Double Queue Memory
        Port::Alu =>         [ 4,  5,    5,    5,  3,    5,    5,      5,       6,     4,    5],
        Port::Fma =>         [ 5,  4,    4,    4,  2,    5,    5,      5,       6,     4,    5],
        Port::WideLow =>     [ 3,  2,    4,    2,  2,    3,    3,      3,       6,     4,    5],
        Port::WideHigh =>    [ 5,  4,    6,    4,  2,    5,    5,      5,       6,     4,    5],
        Port::Half =>        [ 5,  5,    5,    5,  3,    4,    5,      5,       6,     4,    5],
        Port::HalfAlu =>     [ 5,  5,    5,    5,  3,    5,    4,      5,       6,     4,    5],
        Port::HalfToFloat => [ 5,  5,    5,    5,  3,    5,    5,      5,       6,     4,    5],
        Port::Double =>      [10, 10,   10,   10,  8,   10,   10,     10,       6,     6,    7],
        Port::Dispatch =>    [ 6,  6,    6,    6,  4,    6,    6,      6,       6,     4,    5],
        _ => [0; 11],
    }
}

const fn predicate_latency(writer: Port, reader: Port) -> u8 {
    match (writer, reader) {
        (Port::Alu, Port::Alu) | (Port::Fma, Port::Fma) => 4,
        (Port::Double, Port::Alu | Port::Fma | Port::Double) => 6,
        (Port::Double, _) => 14,
        (_, Port::Alu | Port::Fma) => 5,
        _ => 13,
    }
}

const fn uniform_latency(writer: Port, reader: Port) -> u8 {
    match (writer, reader) {
        (Port::UniformMove, Port::Handle) => 5,
        (Port::UniformMove, _) => 2,
        (_, Port::Uniform) => 4,
        (_, Port::UniformMove) => 7,
        (_, Port::Queue | Port::Memory | Port::Double) => 9,
        (_, Port::Handle) => 12,
        _ => 6,
    }
}

const fn uniform_predicate_latency(writer: Port, reader: Port) -> u8 {
    match (writer, reader) {
        (Port::UniformMove, Port::Dispatch) => 5,
        (Port::UniformMove, Port::Queue) => 2,
        (Port::UniformMove, _) => 1,
        (_, Port::Uniform) => 4,
        (_, Port::Queue) => 9,
        (_, Port::Dispatch) => 11,
        _ => 6,
    }
}

/// Each answer is the least number of cycles from the first instruction's issue to the second's.
impl Timing {
    /// The figures that code is known to need, for an emulator to hold it to.
    pub const fn without_margin(self) -> Self {
        Self { margin: 0, ..self }
    }

    /// Whether its latency is variable.
    pub fn needs_barrier(&self, instruction: &Instruction) -> bool {
        instruction.unit() != Unit::Branch && self.is_queued(instruction.port())
    }

    pub fn is_queued(&self, port: Port) -> bool {
        matches!(port, Port::Queue | Port::Memory) || port == Port::Double && self.queues_doubles
    }

    /// It is zero where a barrier does the waiting.
    pub fn read_after_write(&self, file: File, writer: Port, reader: Port) -> u8 {
        if self.is_queued(writer) {
            return 0;
        }
        self.margin
            + match file {
                File::General if writer == Port::Matrix => MATRIX_LATENCY - u8::from(reader == Port::Memory),
                File::General if reader == Port::Matrix => {
                    general_latencies(writer)[Port::Alu as usize].max(MATRIX_SET_UP)
                }
                File::General => general_latencies(writer)[(reader as usize).min(Port::Memory as usize)],
                File::Predicate => predicate_latency(writer, reader),
                File::Uniform => uniform_latency(writer, reader),
                File::UniformPredicate => uniform_predicate_latency(writer, reader),
                File::Barrier => return 0,
            }
    }

    /// That which is enough for any reader. Few programs have a product of matrices, which is the slowest.
    pub fn longest(&self, file: File, writer: Port, has_matrices: bool) -> u8 {
        let for_matrices = if has_matrices { self.read_after_write(file, writer, Port::Matrix) } else { 0 };
        let slowest_readers = [Port::Alu, Port::Double, Port::Dispatch, Port::Handle];
        slowest_readers
            .into_iter()
            .map(|reader| self.read_after_write(file, writer, reader))
            .fold(for_matrices, u8::max)
    }

    /// If the second write has a guard, a later read must also keep its distance from the first.
    pub fn write_after_write(&self, file: File, first: Port, second: Port) -> u8 {
        if self.is_queued(first) || file == File::Barrier {
            return 0;
        }
        let cycles = match (file, first, second) {
            (File::General, Port::Matrix, _) => MATRIX_LATENCY,
            (File::General, Port::Double, Port::WideLow | Port::WideHigh) => 5,
            (File::General, Port::Double, _) if !self.is_queued(second) => 3,
            (File::Predicate, Port::Double, _) => 2,
            (File::Predicate, Port::Alu | Port::Fma, Port::HalfAlu | Port::Double | Port::Queue | Port::Memory) => 2,
            (File::Uniform | File::UniformPredicate, Port::Uniform, Port::UniformMove) => 7,
            (File::Uniform, _, Port::Queue) => 4,
            _ => return 1,
        };
        cycles + self.margin
    }

    pub fn write_after_read(&self, file: File, reader: Port, writer: Port) -> u8 {
        let cycles = match (file, reader, writer) {
            (File::General, _, Port::Queue | Port::Memory) if !self.is_queued(reader) => 2,
            (File::Uniform, Port::Uniform, Port::UniformMove) => 3,
            (File::UniformPredicate, Port::Alu | Port::Uniform, Port::UniformMove) => 2,
            _ => return 1,
        };
        cycles + self.margin
    }

    /// The stall that is safe whatever follows. NVIDIA's compiler has less where the next instruction reaches no
    /// memory.
    pub fn least_stall(&self, instruction: &Instruction) -> u8 {
        match instruction.opcode {
            Opcode::Bar | Opcode::Membar => 6,
            Opcode::Cctl => 11,
            _ => 1,
        }
    }

    /// A guess at the cycles until the result is there, with warm caches, for scheduling and for the estimate of cost.
    pub fn typical_latency(&self, instruction: &Instruction) -> u32 {
        match instruction.unit() {
            Unit::Alu | Unit::Fma | Unit::Vote | Unit::Uniform => 4,
            Unit::WideFma | Unit::Half | Unit::HalfAlu | Unit::Dispatch | Unit::Branch => 5,
            Unit::Double if self.queues_doubles => 48,
            Unit::Double | Unit::Tensor => 8,
            Unit::Transcendental => 18,
            Unit::Matrix => MATRIX_LATENCY.into(),
            Unit::Warp | Unit::Shared | Unit::Constant | Unit::Attribute => 24,
            Unit::Global => 40,
            Unit::Texture => 80,
        }
    }
}
