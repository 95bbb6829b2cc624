//! Says what each instruction waits for, since the hardware does not find dependencies itself. The rules are in
//! `intel_isa`'s `scoreboard`.
//!
//! It takes one pass. A branch waits for the in-order pipes to drain, so only tokens are carried along jumps. Those of a
//! forward jump are added to the tokens at its target. Those of a backward jump are waited for at the head of the loop.

use intel_isa::generation::{MAX_DISTANCE, PIPE_DEPTH, TOKEN_COUNT};
use intel_isa::{
    Descriptor, Destination, Detail, Distance, ExtendedDescriptor, Format, Instruction, Opcode, Pipe, Pipes, Place,
    REGISTER_BYTES, REGISTER_COUNT, Register, Source, Swsb, Token, TokenMode, Type,
};

use super::Line;

const PIPES: [Pipe; 2] = [Pipe::Float, Pipe::Integer];

/// After the general registers come these, in the same numbering.
const ADDRESS: usize = REGISTER_COUNT;
const ACCUMULATOR: usize = ADDRESS + 1;
const FIRST_FLAG: usize = ACCUMULATOR + 1;
const TRACKED: usize = FIRST_FLAG + 2;

pub fn add_waits(lines: Vec<Line>) -> Vec<Line> {
    let last_halt = lines.iter().rposition(|line| line.instruction.opcode == Opcode::Halt);
    let mut board = Scoreboard {
        out: Vec::with_capacity(lines.len() + lines.len() / 4),
        issued: [1; 2],
        finished: [1; 2],
        writes: [[0; 2]; TRACKED],
        reads: [[0; 2]; TRACKED],
        tokens: Tokens::default(),
        next_token: 0,
        blocks: Vec::new(),
        halted: Tokens::default(),
    };
    for (position, line) in lines.into_iter().enumerate() {
        match line.instruction.opcode.info().format {
            _ if line.is_loop_head() => board.begin_loop(line),
            Format::Jump | Format::Fork => board.branch(line, Some(position) == last_halt),
            _ => board.instruction(line),
        }
    }
    board.out
}

/// The registers that an instruction reads, or those that it writes.
#[derive(Clone, Copy, Default)]
struct Registers {
    /// A bit for each general register.
    general: u128,
    /// A bit for each of the others, from [`ADDRESS`] on.
    special: u8,
}

impl Registers {
    fn add_special(&mut self, number: usize) {
        self.special |= 1 << (number - ADDRESS);
    }

    fn add(&mut self, place: Place, bytes: usize) {
        match place {
            Place::Direct { register: Register::General(first), offset } => {
                let count = (usize::from(offset) + bytes).div_ceil(REGISTER_BYTES);
                self.general |= ((1 << count) - 1) << first;
            }
            Place::Direct { register: Register::Address, .. } => self.add_special(ADDRESS),
            Place::Direct { register: Register::Accumulator(_), .. } => self.add_special(ACCUMULATOR),
            Place::Direct { register: Register::Flag(number), .. } => {
                self.add_special(FIRST_FLAG + usize::from(number))
            }
            Place::Indirect { .. } => self.add_special(ADDRESS),
            _ => {}
        }
    }

    fn numbers(self) -> impl Iterator<Item = usize> {
        let members = |set: u128| {
            let rest = std::iter::successors(Some(set), |&bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
        };
        members(self.general).chain(members(self.special.into()).map(|number| ADDRESS + number))
    }
}

/// What a line reads and what it writes.
fn footprint(line: &Line) -> (Registers, Registers) {
    let instruction = &line.instruction;
    let mut reads = Registers { general: line.indirect_reads, special: 0 };
    let mut writes = Registers::default();
    let last_channel = usize::from(instruction.exec_size) - 1;
    if let (Detail::Send(send), Some((_, lengths))) = (instruction.detail, line.message) {
        let bytes = |registers: u8| usize::from(registers) * REGISTER_BYTES;
        reads.add(instruction.sources[0].place, bytes(lengths.payload));
        reads.add(instruction.sources[1].place, bytes(lengths.data));
        writes.add(instruction.destination.place, bytes(lengths.response));
        if send.descriptor == Descriptor::Address || !matches!(send.extended, ExtendedDescriptor::Immediate(_)) {
            reads.add_special(ADDRESS);
        }
    } else if instruction.opcode == Opcode::Dpas {
        let bytes = usize::from(intel_isa::MATRIX_REGISTERS) * REGISTER_BYTES;
        instruction.sources.iter().for_each(|source| reads.add(source.place, bytes));
        writes.add(instruction.destination.place, bytes);
    } else {
        for source in instruction.used_sources() {
            reads.add(source.place, (source.region.element(last_channel) + 1) * source.ty.bytes());
        }
        let Destination { place, stride, ty } = instruction.destination;
        writes.add(place, (last_channel * usize::from(stride) + 1) * ty.bytes());
    }

    let flag = FIRST_FLAG + instruction.flag as usize / 2;
    if instruction.predicate.is_some() {
        reads.add_special(flag);
    }
    if instruction.writes_flag() {
        writes.add_special(flag);
    }
    if instruction.writes_accumulator {
        reads.add_special(ACCUMULATOR);
        writes.add_special(ACCUMULATOR);
    }
    (reads, writes)
}

/// The general registers that the holder of a token may not yet have read, and written.
#[derive(Clone, Copy, Default)]
struct Outstanding {
    reads: u128,
    writes: u128,
}

#[derive(Clone, Copy, Default)]
struct Tokens([Outstanding; TOKEN_COUNT as usize]);

/// Sets of tokens, with a bit for each.
#[derive(Clone, Copy, Default)]
struct TokenWaits {
    sources: u16,
    destinations: u16,
}

impl Tokens {
    fn add_all(&mut self, other: &Self) {
        for (own, theirs) in self.0.iter_mut().zip(&other.0) {
            own.reads |= theirs.reads;
            own.writes |= theirs.writes;
        }
    }

    /// Waits for the tokens whose outstanding writes or reads are among those that `clashes` gives for them.
    fn wait(&mut self, clashes: impl Fn(usize) -> Outstanding) -> TokenWaits {
        let mut waits = TokenWaits::default();
        for (id, outstanding) in self.0.iter_mut().enumerate() {
            if outstanding.writes & clashes(id).writes != 0 {
                waits.destinations |= 1 << id;
                *outstanding = Outstanding::default();
            } else if outstanding.reads & clashes(id).reads != 0 {
                waits.sources |= 1 << id;
                outstanding.reads = 0;
            }
        }
        waits
    }
}

impl TokenWaits {
    /// A `sync` for each kind of wait.
    fn instructions(self) -> impl Iterator<Item = Instruction> {
        let kinds = [
            (self.destinations, TokenMode::Destination, Opcode::SyncAllWr),
            (self.sources, TokenMode::Source, Opcode::SyncAllRd),
        ];
        kinds.into_iter().filter(|&(set, ..)| set != 0).map(|(set, mode, opcode)| {
            if set.is_power_of_two() {
                return Instruction::sync(Opcode::SyncNop, Swsb::token(set.ilog2() as u8, mode));
            }
            let sources = [Source::immediate(set.into(), Type::UD), Source::NULL, Source::NULL];
            Instruction { sources, ..Instruction::sync(opcode, Swsb::NONE) }
        })
    }

    /// Takes out a wait that an instruction can state for itself.
    fn take_single(&mut self, has_distance: bool) -> Option<Token> {
        if self.destinations.is_power_of_two() {
            Some(Token { id: std::mem::take(&mut self.destinations).ilog2() as u8, mode: TokenMode::Destination })
        } else if self.sources.is_power_of_two() && !has_distance {
            Some(Token { id: std::mem::take(&mut self.sources).ilog2() as u8, mode: TokenMode::Source })
        } else {
            None
        }
    }
}

/// An `if` or a loop that is open.
struct Block {
    /// The tokens at the jumps that go to its next `else`, `endif` or `while`.
    jumps: Tokens,
    /// Of a loop: the position of its head in the output, and the tokens there.
    head: Option<(usize, Tokens)>,
}

struct Scoreboard {
    out: Vec<Line>,
    /// For each pipe: the number of its last instruction, and of the last that is known to have finished.
    issued: [u32; 2],
    finished: [u32; 2],
    /// For each register and each pipe: the number of the last instruction that wrote it, and that read it.
    writes: [[u32; 2]; TRACKED],
    reads: [[u32; 2]; TRACKED],
    tokens: Tokens,
    next_token: u8,
    blocks: Vec<Block>,
    /// The tokens at every `halt`.
    halted: Tokens,
}

impl Scoreboard {
    fn instruction(&mut self, mut line: Line) {
        let (reads, writes) = footprint(&line);
        let mut distance = self.wait_in_order(self.last_clashes(line.instruction.pipe(), reads, writes));
        let clashes = Outstanding { writes: reads.general | writes.general, reads: writes.general };
        let mut waits = self.tokens.wait(|_| clashes);

        let instruction = &mut line.instruction;
        // Beside a token, a distance cannot name its pipe.
        let inferred = instruction.inferred_pipes();
        let is_inferred =
            distance.is_none_or(|distance| inferred == Some(Pipes::All) || inferred == Some(distance.pipes));
        let mut token = None;
        if instruction.is_out_of_order() && !instruction.ends_thread() {
            token = Some(Token { id: self.free_token(), mode: TokenMode::Set });
        } else if is_inferred && !instruction.is_out_of_order() {
            token = waits.take_single(distance.is_some());
        }
        let mut separate = None;
        if token.is_some() && is_inferred {
            distance = distance.map(|distance| Distance { pipes: Pipes::Inferred, ..distance });
        } else if token.is_some() {
            separate = distance.take();
        }
        instruction.swsb = Swsb { distance, token };
        match instruction.opcode {
            Opcode::SyncNop => instruction.sources[0] = Source::NULL,
            Opcode::SyncAllWr => self.tokens = Tokens::default(),
            _ => {}
        }

        let separate =
            separate.map(|distance| Instruction::sync(Opcode::SyncNop, Swsb::distance(distance.pipes, distance.count)));
        self.out.extend(waits.instructions().chain(separate).map(|sync| line.with(sync)));
        self.out.push(line);
        if let Some(Token { id, mode: TokenMode::Set }) = token {
            self.tokens.0[usize::from(id)] = Outstanding { reads: reads.general, writes: writes.general };
        } else if let Some(pipe) = line.instruction.pipe() {
            self.issue(pipe as usize, reads, writes);
        }
    }

    /// For each pipe, the last instruction that must have finished.
    fn last_clashes(&self, own: Option<Pipe>, reads: Registers, writes: Registers) -> [u32; 2] {
        let mut last = [0; 2];
        for (pipe, last) in last.iter_mut().enumerate() {
            let is_own = own == Some(PIPES[pipe]);
            // Within a pipe, flags and the accumulator are forwarded, and nothing overtakes an earlier read or write.
            for register in reads.numbers().filter(|&register| !is_own || register <= ADDRESS) {
                *last = self.writes[register][pipe].max(*last);
            }
            for register in writes.numbers().filter(|_| !is_own) {
                *last = self.writes[register][pipe].max(self.reads[register][pipe]).max(*last);
            }
        }
        last
    }

    /// The distance that reaches these instructions, if any of them may not have finished.
    fn wait_in_order(&mut self, last: [u32; 2]) -> Option<Distance> {
        let count = |pipe: usize| {
            let back = self.issued[pipe] + 1 - last[pipe];
            (last[pipe] > self.finished[pipe] && back <= PIPE_DEPTH.into()).then(|| back.min(MAX_DISTANCE.into()) as u8)
        };
        let distance = match [count(0), count(1)] {
            [None, None] => return None,
            [Some(count), None] => Distance { pipes: Pipes::One(PIPES[0]), count },
            [None, Some(count)] => Distance { pipes: Pipes::One(PIPES[1]), count },
            [Some(first), Some(second)] => Distance { pipes: Pipes::All, count: first.min(second) },
        };
        for pipe in (0..PIPES.len())
            .filter(|&pipe| matches!(distance.pipes, Pipes::All) || distance.pipes == Pipes::One(PIPES[pipe]))
        {
            self.finished[pipe] =
                self.finished[pipe].max((self.issued[pipe] + 1).saturating_sub(distance.count.into()));
        }
        Some(distance)
    }

    fn issue(&mut self, pipe: usize, reads: Registers, writes: Registers) {
        self.issued[pipe] += 1;
        for register in reads.numbers() {
            self.reads[register][pipe] = self.issued[pipe];
        }
        for register in writes.numbers() {
            self.writes[register][pipe] = self.issued[pipe];
        }
    }

    /// Taking a token waits for its last holder, so they go round, passing over those with a response on its way.
    fn free_token(&mut self) -> u8 {
        let mut in_turn = (0..TOKEN_COUNT).map(|step| (self.next_token + step) % TOKEN_COUNT);
        let id = in_turn.find(|&id| self.tokens.0[usize::from(id)].writes == 0).unwrap_or(self.next_token);
        self.next_token = (id + 1) % TOKEN_COUNT;
        id
    }

    /// Whichever branch has led here may still be reading its flag, and is the last instruction of the integer pipe.
    fn after_branch(&mut self) {
        let pipe = Pipe::Integer as usize;
        self.finished[pipe] = self.finished[pipe].min(self.issued[pipe] - 1);
        for flag in FIRST_FLAG..TRACKED {
            self.reads[flag][pipe] = self.issued[pipe];
        }
    }

    fn begin_loop(&mut self, line: Line) {
        self.after_branch();
        self.out.push(line);
        self.blocks.push(Block { jumps: Tokens::default(), head: Some((self.out.len(), self.tokens)) });
    }

    fn branch(&mut self, mut line: Line, is_last_halt: bool) {
        line.instruction.swsb.distance = self.wait_in_order(self.issued);
        self.issued[Pipe::Integer as usize] += 1;
        self.after_branch();
        self.out.push(line);

        let opcode = line.instruction.opcode;
        if matches!(opcode, Opcode::Else | Opcode::Endif | Opcode::While) {
            let block = self.blocks.pop().expect("an open block");
            self.tokens.add_all(&block.jumps);
            if let Some((position, at_entry)) = block.head {
                self.wait_at_head(position, at_entry);
            }
        }
        if matches!(opcode, Opcode::If | Opcode::Else) {
            self.blocks.push(Block { jumps: Tokens::default(), head: None });
        }
        if opcode == Opcode::Halt {
            self.halted.add_all(&self.tokens);
        }
        if is_last_halt {
            self.tokens = self.halted;
        }
        // Any branch may leave no lane enabled, and then goes on to the end of the block around it.
        if let Some(block) = self.blocks.last_mut() {
            block.jumps.add_all(&self.tokens);
        }
    }

    /// The loop's body knows only of what was outstanding when it was first entered.
    fn wait_at_head(&mut self, position: usize, at_entry: Tokens) {
        let mut at_end = self.tokens;
        let waits = at_end.wait(|id| Outstanding { reads: !at_entry.0[id].reads, writes: !at_entry.0[id].writes });
        let like = Line { runs: self.out[self.out.len() - 1].runs, ..self.out[position - 1] };
        self.out.splice(position..position, waits.instructions().map(|sync| like.with(sync)));
    }
}
