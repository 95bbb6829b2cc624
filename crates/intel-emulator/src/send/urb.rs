//! The unified return buffer, which holds vertices and patches between stages.

use intel_isa::generation::MAX_URB_CHANNELS;
use intel_isa::message::{self, UrbOperation};

use super::Request;
use crate::fault::require;
use crate::{Fault, Thread};

/// Far from zero, so that a handle is not mistaken for an index.
const FIRST_HANDLE: u32 = 0x1200;
const SLOT_DWORDS: u64 = 4;
const MAX_DWORDS: usize = 8;
/// Where a channel's mask is in its dword.
const MASK_SHIFT: u32 = 16;

/// Its dwords are `None` until they are written.
pub(crate) type Entry = Vec<Option<u32>>;

#[derive(Default)]
pub(crate) struct Urb {
    entries: Vec<Entry>,
}

impl Urb {
    /// Gives its handle.
    pub fn allocate(&mut self, entry: Entry) -> u32 {
        self.entries.push(entry);
        FIRST_HANDLE + self.entries.len() as u32 - 1
    }

    pub fn entry(&self, handle: u32) -> Option<&Entry> {
        self.entries.get(handle.wrapping_sub(FIRST_HANDLE) as usize)
    }

    pub(super) fn access(&mut self, urb: message::Urb, request: &Request, thread: &mut Thread) -> Result<(), Fault> {
        request.expect_channels(MAX_URB_CHANNELS)?;
        let masks = 1 + usize::from(urb.has_channel_offsets);
        let data = masks + usize::from(urb.has_masks);
        let count = match urb.operation {
            UrbOperation::Fence => return Ok(()),
            UrbOperation::Read => request.expect_length(data).map(|()| request.lengths.response.into())?,
            UrbOperation::Write => request.expect_response(0).map(|()| request.length().saturating_sub(data))?,
        };
        require((1..=MAX_DWORDS).contains(&count), "a URB message moves from one to eight dwords")?;

        for channel in request.channels() {
            let own_offset = if urb.has_channel_offsets { request.dword(1, channel) } else { 0 };
            let start = SLOT_DWORDS * u64::from(own_offset.wrapping_add(urb.offset.into()));
            // A shader that indexes past an array reaches past its entry, or finds no handle.
            let position = |dword: usize| usize::try_from(start + dword as u64).unwrap_or(usize::MAX);
            let handle = request.dword(0, channel);
            if urb.operation == UrbOperation::Read {
                for dword in 0..count {
                    let stored = self.entry(handle).and_then(|entry| *entry.get(position(dword))?);
                    request.respond(thread, dword, channel, 4, stored.unwrap_or(0).into());
                }
                continue;
            }
            let entry = self.entries.get_mut(handle.wrapping_sub(FIRST_HANDLE) as usize);
            let entry = entry.ok_or(Fault::Illegal("a URB write must have the handle of an entry"))?;
            let mask = if urb.has_masks { request.dword(masks, channel) >> MASK_SHIFT } else { u32::MAX };
            for dword in (0..count).filter(|dword| mask >> dword & 1 != 0) {
                if let Some(stored) = entry.get_mut(position(dword)) {
                    *stored = Some(request.dword(data + dword, channel));
                }
            }
        }
        Ok(())
    }
}
