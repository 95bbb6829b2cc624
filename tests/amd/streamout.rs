//! Transform feedback in draws that a job cannot describe: of several groups, whose primitives share vertices.

use amd::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, rings};
use amd::generation::{Generation, RDNA2, RDNA3};
use amd::isa::WaveSize::{self, Wave32, Wave64};
use amd::isa::{ExportTarget, Opcode};
use amd::{Backend, Program};
use amd_emulator::{BufferDescriptor, Fault, LoadedProgram, Memory, OrderedCount, Workgroup, WorkgroupResources};
use middle::pipeline::{PassManager, Passes};
use shaderlens::{Engine, Request, Source};

use crate::{llvm, model};

const SHADER: &str = "#version 450
    layout(xfb_buffer = 0, xfb_offset = 0) flat out int id;
    layout(xfb_buffer = 1, xfb_offset = 4, xfb_stride = 12) flat out ivec2 multiples;
    void main() { id = gl_VertexID; multiples = gl_VertexID * ivec2(2, 3); gl_Position = vec4(0.0); }";
const BACKENDS: [&Backend; 3] = [&amd::GFX1030, &amd::GFX1100, &amd::GFX1201];
const BUFFER_WORDS: usize = 4096;
const GAP: u32 = 0xdead;

fn compile(backend: &Backend, wave: WaveSize) -> Program {
    let request = Request::new([Source::new("a.vert", SHADER)]);
    let mut stage = shaderlens::internal::link_stages(&request, None).unwrap().remove(0);
    Passes::new(&mut stage.shader).optimize_and_lower_alu();
    backend.compile_program(stage.shader, &stage.destination, wave, &mut PassManager::default()).unwrap()
}

/// What each group has. Its primitives go round its vertices, as a strip does.
#[derive(Clone, Copy, Debug)]
struct Shape {
    vertices: u32,
    primitives: u32,
    corners: u32,
}

impl Shape {
    /// They take three waves of 32, or two of 64. Some lanes have only a vertex, or some waves only primitives.
    fn all() -> impl Iterator<Item = Self> {
        (1..=3).flat_map(|corners| {
            [(70, 65), (20, 70)].map(|(vertices, primitives)| Self { vertices, primitives, corners })
        })
    }

    fn corners_of(self, primitive: u32) -> impl Iterator<Item = u32> {
        (0..self.corners).map(move |corner| (primitive + corner) % self.vertices)
    }
}

/// Group n has the vertices from 1,000 × n on, and its lanes have them last first.
struct Draw<'a> {
    program: &'a Program,
    shape: Shape,
    room: u32,
    memory: Memory,
    buffers: [u64; 2],
    table: u64,
    /// In memory for RDNA4, and in GDS for the others.
    counter: u64,
    ordered_count: OrderedCount,
}

impl<'a> Draw<'a> {
    fn new(program: &'a Program, shape: Shape, room: u32) -> Self {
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
        Self { program, shape, room, memory, buffers, table, counter, ordered_count: OrderedCount::default() }
    }

    fn argument(&self, argument: Argument, turn: u32, wave: u32, lane: u32) -> u32 {
        let Shape { vertices, primitives, corners } = self.shape;
        let lanes = self.program.wave.lanes() as u32;
        let index = wave * lanes + lane;
        let in_wave = |count: u32| count.saturating_sub(wave * lanes).min(lanes);
        let stride = model(self.program.generation).index_stride;
        match argument {
            Argument::Rings => self.table as u32,
            Argument::CaptureCounter => self.counter as u32,
            Argument::CaptureRoom => self.room,
            Argument::PrimitiveVertices => corners,
            Argument::GroupCounts => turn | vertices << 12 | primitives << 22,
            Argument::WaveInfo => in_wave(vertices) | in_wave(primitives) << 8 | wave << 24,
            Argument::VertexId => (1000 * turn + vertices - 1).wrapping_sub(index),
            Argument::Primitive => {
                let lanes = self.shape.corners_of(index).map(|vertex| vertices - 1 - vertex);
                lanes.zip(0..).map(|(lane, corner)| lane << (stride * corner)).sum()
            }
            _ => 0,
        }
    }

    fn run_group(&mut self, turn: u32) -> Result<(), Fault> {
        let Program { code, generation, wave: size, interface, .. } = self.program;
        let code = LoadedProgram::load(code, model(generation), *size, &mut self.memory);
        let waves = (self.shape.vertices.max(self.shape.primitives) as usize).div_ceil(size.lanes());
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

        let exported = |target| {
            let exports = group.waves.iter().flat_map(|wave| &wave.exports);
            exports.filter(|export| export.target == target).map(|export| export.exec.count_ones()).sum::<u32>()
        };
        assert_eq!(exported(ExportTarget::PRIMITIVE), self.shape.primitives);
        assert_eq!(exported(ExportTarget::position(0)), self.shape.vertices);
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
        for shape in Shape::all() {
            let mut draw = Draw::new(&program, shape, ROOM);
            for turn in 0..3 {
                draw.run_group(turn).unwrap();
            }
            let primitives = (0..3u32).flat_map(|turn| (0..shape.primitives).map(move |primitive| (turn, primitive)));
            let ids_of =
                |(turn, primitive): (u32, u32)| shape.corners_of(primitive).map(move |vertex| 1000 * turn + vertex);
            let ids: Vec<u32> = primitives.take(ROOM as usize).flat_map(ids_of).collect();
            let context = format!("{} {wave:?}, {shape:?}", program.generation.chip.name);
            assert_eq!(draw.captured(0), padded(ids.iter().copied()), "{context}");
            assert_eq!(draw.captured(1), padded(ids.iter().flat_map(|id| [GAP, 2 * id, 3 * id])), "{context}");

            // A query of the primitives that were generated reads the counter.
            let counted = draw.ordered_count.sum + draw.memory.dwords(draw.counter, 2).unwrap()[1];
            assert_eq!(counted, 3 * shape.primitives, "{context}");
        }
    }
}

#[test]
fn a_group_waits_for_those_before_it() {
    for backend in BACKENDS {
        let program = compile(backend, Wave32);
        let mut draw = Draw::new(&program, Shape { vertices: 3, primitives: 1, corners: 3 }, 1000);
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

#[test]
fn a_shader_without_parameters_captures_before_it_exports() {
    let text = "#version 450
        layout(xfb_buffer = 0, xfb_offset = 0) out gl_PerVertex { vec4 gl_Position; };
        void main() { gl_Position = vec4(gl_VertexID); }";
    let request = Request::new([Source::new("a.vert", text)]);
    let job = serde_json::from_value(serde_json::json!({ "vertices": 2 })).unwrap();
    for engine in [Engine::Gfx1030, Engine::Gfx1100, Engine::Gfx1201] {
        let ran = shaderlens::run(&request, engine, &job, None);
        assert!(ran.ok, "{:?}", ran.diagnostics);
        assert_eq!(ran.xfb[0], [[Some(0); 4], [Some(1f32.to_bits()); 4]].concat());
    }
}
