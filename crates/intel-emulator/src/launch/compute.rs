//! The compute walker.

use intel::abi::Field;
use run::engine::{Stop, grid};

use super::state;
use super::submission::{JUNK_DWORD, Submission, thread_numbers};
use crate::send::Urb;

impl Submission<'_> {
    pub fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop> {
        let push_constants = state::push_constants(self.launcher.shader, self.resources);
        let locals: Vec<_> = grid(self.launcher.shader.info.local_size()).collect();
        let thread_count = locals.len().div_ceil(self.lanes());
        for [x, y, z] in self.resources.workgroups(groups) {
            let thread = |(index, locals): (usize, &[[u32; 3]])| {
                self.thread(locals.len(), |field| match field {
                    Field::Header => {
                        vec![
                            JUNK_DWORD,
                            x,
                            thread_numbers(index, thread_count),
                            JUNK_DWORD,
                            JUNK_DWORD,
                            JUNK_DWORD,
                            y,
                            z,
                        ]
                    }
                    Field::LocalIds(axis) => {
                        let word = |local: &[u32; 3]| local[usize::from(axis)];
                        locals.chunks(2).map(|pair| word(&pair[0]) | pair.get(1).map_or(0, word) << 16).collect()
                    }
                    Field::InlineData => {
                        [push_constants as u32, (push_constants >> 32) as u32].into_iter().chain(groups).collect()
                    }
                    _ => Vec::new(),
                })
            };
            let threads = locals.chunks(self.lanes()).enumerate().map(thread).collect();
            self.run(threads, &mut Urb::default())?;
        }
        Ok(())
    }
}
