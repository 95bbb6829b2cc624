//! Transform feedback in draws that a job cannot describe: of several groups, whose primitives share vertices.

use amd::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, rings};
use amd::generation::{Generation, RDNA2, RDNA3};
use amd::isa::Opcode;
use amd::isa::WaveSize::{self, Wave32, Wave64};
use amd::{Backend, Program};
use amd_emulator::{BufferDescriptor, Fault, LoadedProgram, Memory, OrderedCount, Workgroup, WorkgroupResources};
use middle::pipeline::{PassManager, Passes};
use shaderlens::{Request, Source};

use crate::{llvm, model};

const SHADER: &str = "#version 450
    layout(xfb_buffer = 0, xfb_offset = 0) flat out int id;
    layout(xfb_buffer = 1, xfb_offset = 4, xfb_stride = 12) flat out ivec2 multiples;
    void main() { id = gl_VertexID; multiples = gl_VertexID * ivec2(2, 3); gl_Position = vec4(0.0); }";
const BACKENDS: [&Backend; 3] = [&amd::GFX1030, &amd::GFX1100, &amd::GFX1201];
/// Of a group. It takes three waves of 32, or two of 64.
const VERTICES: u32 = 70;
const BUFFER_WORDS: usize = 4096;
const GAP: u32 = 0xdead;

fn compile(backend: &Backend, wave: WaveSize) -> Program {
    let request = Request::new([Source::new("a.vert", SHADER)]);
    let mut stage = shaderlens::internal::link_stages(&request, None).unwrap().remove(0);
    Passes::new(&mut stage.shader).optimize_and_lower_alu();
    backend.compile_program(stage.shader, &stage.destination, wave, &mut PassManager::default()).unwrap()
}

/// A strip of points, lines or triangles for each group. Group n has the vertices from 1,000 × n on, last first.
struct Draw<'a> {
    program: &'a Program,
    corners: u32,
    room: u32,
    memory: Memory,
    buffers: [u64; 2],
    table: u64,
    /// In memory for RDNA4, and in GDS for the others.
    counter: u64,
    ordered_count: OrderedCount,
}

impl<'a> Draw<'a> {
    fn new(program: &'a Program, corners: u32, room: u32) -> Self {
        let mut memory = Memory::default();
        let [attributes, buffers @ ..] = [(); 3].map(|_| memory.allocate_dwords(&[GAP; BUFFER_WORDS]));
        let mut table = [0; 64];
        let mut describe = |place: u32, descriptor: BufferDescriptor| {
            table[place as usize / 4..][..4].copy_from_slice(&descriptor.pack());
        };
        describe(rings::ATTRIBUTES, BufferDescriptor::structured(attributes, 64, u32::MAX));
        for (address, index) in buffers.into_iter().zip(0..) {
            let place = rings::CAPTURES + index * BUFFER_DESCRIPTOR_BYTES;
            describe(place, BufferDescriptor::raw(address, 4 * BUFFER_WORDS as u32));
        }
        let table = memory.allocate_dwords(&table);
        let counter = memory.allocate_dwords(&[0, 0]);
        Self { program, corners, room, memory, buffers, table, counter, ordered_count: OrderedCount::default() }
    }

    fn primitives(&self) -> u32 {
        VERTICES + 1 - self.corners
    }

    fn argument(&self, argument: Argument, turn: u32, wave: u32, lane: u32) -> u32 {
        let lanes = self.program.wave.lanes() as u32;
        let index = wave * lanes + lane;
        let in_wave = |count: u32| count.saturating_sub(wave * lanes).min(lanes);
        let stride = model(self.program.generation).index_stride;
        match argument {
            Argument::Rings => self.table as u32,
            Argument::CaptureCounter => self.counter as u32,
            Argument::CaptureRoom => self.room,
            Argument::PrimitiveVertices => self.corners,
            Argument::GroupCounts => turn | VERTICES << 12 | self.primitives() << 22,
            Argument::WaveInfo => in_wave(VERTICES) | in_wave(self.primitives()) << 8 | wave << 24,
            Argument::VertexId => (1000 * turn + VERTICES - 1).wrapping_sub(index),
            // A primitive's lane is not that of its first vertex.
            Argument::Primitive if index < self.primitives() => {
                (0..self.corners).map(|corner| (VERTICES - 1 - index - corner) << (stride * corner)).sum()
            }
            _ => 0,
        }
    }

    fn run_group(&mut self, turn: u32) -> Result<(), Fault> {
        let Program { code, generation, wave: size, interface, .. } = self.program;
        let code = LoadedProgram::load(code, model(generation), *size, &mut self.memory);
        let waves = (VERTICES as usize).div_ceil(size.lanes());
        let needs = WorkgroupResources { waves, lds_bytes: interface.lds_bytes as usize, scratch_bytes_per_lane: 0 };
        let mut group = Workgroup::new(&code, needs);
        // The first wave starts last, so the others must wait for it.
        for (wave, number) in group.waves.iter_mut().rev().zip(0..) {
            wave.set_exec(0);
            for &(argument, reg) in &interface.arguments {
                for lane in 0..if reg.is_vgpr() { size.lanes() } else { 1 } {
                    wave.set(reg, lane, self.argument(argument, turn, number, lane as u32));
                }
            }
        }
        group.ordered_count = self.ordered_count;
        group.run(&mut self.memory, 10_000).map_err(|error| error.fault)?;
        self.ordered_count = group.ordered_count;
        Ok(())
    }

    fn captured(&self, buffer: usize) -> Vec<u32> {
        self.memory.dwords(self.buffers[buffer], BUFFER_WORDS).unwrap()
    }
}

fn padded(words: impl Iterator<Item = u32>) -> Vec<u32> {
    words.chain(std::iter::repeat(GAP)).take(BUFFER_WORDS).collect()
}

#[test]
fn the_primitives_that_fit_are_written_whole_and_in_order() {
    const ROOM: u32 = 100;
    for (backend, wave) in BACKENDS.into_iter().flat_map(|backend| [(backend, Wave32), (backend, Wave64)]) {
        let program = compile(backend, wave);
        for corners in 1..=3 {
            let mut draw = Draw::new(&program, corners, ROOM);
            for turn in 0..3 {
                draw.run_group(turn).unwrap();
            }
            let firsts = (0..3).flat_map(|turn| 1000 * turn..1000 * turn + draw.primitives());
            let ids: Vec<u32> = firsts.take(ROOM as usize).flat_map(|first| first..first + corners).collect();
            let context = format!("{} {wave:?}, {corners} corners", program.generation.chip.name);
            assert_eq!(draw.captured(0), padded(ids.iter().copied()), "{context}");
            assert_eq!(draw.captured(1), padded(ids.iter().flat_map(|id| [GAP, 2 * id, 3 * id])), "{context}");

            // A query of the primitives that were generated reads the counter.
            let counted = draw.ordered_count.sum + draw.memory.dwords(draw.counter, 2).unwrap()[1];
            assert_eq!(counted, 3 * draw.primitives(), "{context}");
        }
    }
}

#[test]
fn a_group_waits_for_those_before_it() {
    for backend in BACKENDS {
        let program = compile(backend, Wave32);
        let mut draw = Draw::new(&program, 3, 1000);
        assert!(matches!(draw.run_group(1), Err(Fault::OutOfTurn | Fault::StepLimit)));
        assert_eq!(draw.captured(0), [GAP; BUFFER_WORDS]);
    }
}

/// What the first `ds_ordered_count` has in the place of an offset.
fn ordered_count_control(code: &[u32], generation: &Generation) -> i32 {
    let mut rest = code;
    loop {
        let (instruction, dwords) = generation.isa.decode(rest).unwrap();
        if instruction.opcode == Opcode::ds_ordered_count {
            return instruction.modifiers.offset;
        }
        rest = &rest[dwords..];
    }
}

#[test]
fn llvm_asks_gds_for_an_ordered_sum_as_we_do() {
    // One dword of counter 0, after which the wave is released and done.
    let source = "define amdgpu_gs float @add(ptr addrspace(2) inreg %turn, i32 %count) {
        %sum = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) %turn, i32 %count, i32 0, i32 0, i1 false,
            i32 16777216, i1 true, i1 true)
        %result = bitcast i32 %sum to float
        ret float %result
    }";
    for (generation, backend) in [(&RDNA2, &amd::GFX1030), (&RDNA3, &amd::GFX1100)] {
        let Some(theirs) = llvm::compile_shader(source, "add", generation, Wave32) else { return };
        let ours = compile(backend, Wave32).code;
        assert_eq!(ordered_count_control(&ours, generation), ordered_count_control(&theirs, generation));
    }
}
