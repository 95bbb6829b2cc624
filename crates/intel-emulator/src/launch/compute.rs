//! The walkers of workgroups: compute, task and mesh shaders.

use intel::abi::{Field, task_entry};
use ir::Channel;
use machine::lower::mesh::payload_bytes;
use run::driver::meshes::{self, Records};
use run::engine::{Launch, Mesh, Stop, grid};

use super::entries::{SLOT, blank_entry, output_word};
use super::state;
use super::submission::{JUNK_DWORD, Submission, thread_numbers};
use crate::send::Urb;

/// The hardware keeps other things above a handle, which code must mask away.
const HANDLE_NOISE: u32 = 0x5a_0000;

/// What all workgroups of a dispatch have in common.
#[derive(Clone, Copy)]
struct Grid {
    groups: [u32; 3],
    push_constants: u64,
}

impl Submission<'_> {
    pub fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop> {
        let grid = self.grid(groups);
        self.resources.workgroups(groups).try_for_each(|id| self.run_workgroup(grid, id, &mut Urb::default()))
    }

    pub fn run_tasks(&mut self, groups: [u32; 3]) -> Result<Vec<Launch>, Stop> {
        let shader = self.launcher.shader;
        let slots = task_entry::PAYLOAD_SLOT + payload_bytes(shader).div_ceil(4 * SLOT as u32);
        self.run_with_entries(groups, slots, |entry| {
            let counts = &entry[SLOT * task_entry::COUNTS_SLOT as usize..];
            let payload = &entry[SLOT * task_entry::PAYLOAD_SLOT as usize..];
            // Shared memory that the shader has not written passes through as it was.
            let written = |offset: u32| payload[offset as usize / 4].filter(|&word| word != JUNK_DWORD);
            Launch {
                groups: [1, 2, 3].map(|axis| counts[axis].unwrap_or(0)),
                payload: meshes::payload_scalars(shader, written),
            }
        })
    }

    pub fn shade_meshes(&mut self, groups: [u32; 3]) -> Result<Vec<Mesh>, Stop> {
        let shader = self.launcher.shader;
        let layout = &self.launcher.program.interface.mesh;
        self.run_with_entries(groups, layout.slots(), |entry| {
            let word_of = |is_per_primitive: bool| {
                let (records, first_slot) = layout.records(is_per_primitive);
                move |index: u32, channel: Channel| {
                    let record = &entry[SLOT * (first_slot + index * records.slots()) as usize..];
                    Some(output_word(channel, record[records.word(channel)? as usize]?))
                }
            };
            let primitives = Records { count: entry[0].unwrap_or(0), word: &word_of(true) };
            meshes::mesh(shader, Records { count: entry[1].unwrap_or(0), word: &word_of(false) }, primitives)
        })
    }

    /// Gives each workgroup an entry of so many slots to write, and one with the job's payload.
    fn run_with_entries<T>(
        &mut self,
        groups: [u32; 3],
        slots: u32,
        read: impl Fn(&[Option<u32>]) -> T,
    ) -> Result<Vec<T>, Stop> {
        let grid = self.grid(groups);
        let mut from_task = blank_entry(task_entry::PAYLOAD_SLOT);
        from_task.extend(meshes::payload_words(self.resources).into_iter().map(Some));
        let mut results = Vec::new();
        for id in self.resources.workgroups(groups) {
            let mut urb = Urb::default();
            let output = urb.allocate(blank_entry(slots));
            let input = urb.allocate(from_task.clone());
            let header = [meshes::group_index(id, groups), output | HANDLE_NOISE, input | HANDLE_NOISE];
            self.run_workgroup(grid, header, &mut urb)?;
            results.push(read(urb.entry(output).expect("it was allocated above")));
        }
        Ok(results)
    }

    fn grid(&mut self, groups: [u32; 3]) -> Grid {
        Grid { groups, push_constants: state::push_constants(self.launcher.shader, self.resources) }
    }

    /// The three dwords go into `r0.1`, `r0.6` and `r0.7`.
    fn run_workgroup(&mut self, shared: Grid, [first, second, third]: [u32; 3], urb: &mut Urb) -> Result<(), Stop> {
        let Grid { groups, push_constants } = shared;
        let locals: Vec<_> = grid(self.launcher.shader.info.local_size()).collect();
        let thread_count = locals.len().div_ceil(self.lanes());
        let thread = |(index, locals): (usize, &[[u32; 3]])| {
            self.thread(locals.len(), |field| match field {
                Field::Header => {
                    let numbers = thread_numbers(index, thread_count);
                    vec![JUNK_DWORD, first, numbers, JUNK_DWORD, JUNK_DWORD, JUNK_DWORD, second, third]
                }
                Field::LocalIds(axis) => {
                    let word = |local: &[u32; 3]| local[usize::from(axis)];
                    locals.chunks(2).map(|pair| word(&pair[0]) | pair.get(1).map_or(0, word) << 16).collect()
                }
                Field::InlineData => {
                    let address = [push_constants as u32, (push_constants >> 32) as u32];
                    let draw_id = 0;
                    address.into_iter().chain(groups).chain([draw_id]).collect()
                }
                _ => Vec::new(),
            })
        };
        let threads = locals.chunks(self.lanes()).enumerate().map(thread).collect();
        self.run(threads, urb).map(drop)
    }
}
