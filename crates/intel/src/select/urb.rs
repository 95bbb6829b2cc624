//! Messages to the unified return buffer. Each has eight lanes.

use intel_isa::generation::MAX_URB_CHANNELS;
use intel_isa::message::{Message, Urb, UrbOperation};
use ir::{Op, Value};
use smallvec::smallvec;

use super::Selector;
use super::message::{Item, Items, Request};
use crate::abi::Field;
use crate::mir::{Effect, Place};

const LANES: u8 = MAX_URB_CHANNELS;
/// A message's own offset is below this.
const SLOTS_IN_REACH: u32 = 2048;
const PATCH_HANDLES: u8 = 32;

impl Selector<'_> {
    /// The message, and the handles with any offsets of each lane's own.
    fn urb_address(&self, value: Value, operation: UrbOperation, slot: u16) -> (Urb, Items) {
        let args = self.args(value);
        let mut items: Items = smallvec![Item::Dword(self.plain(args[0]))];
        let base = self.plain(args[1]);
        let whole = base.constant().and_then(|base| base.checked_add(slot.into())).filter(|&sum| sum < SLOTS_IN_REACH);
        if whole.is_none() {
            items.push(Item::Dword(base));
        }
        let offset = whole.map_or(slot, |whole| whole as u16);
        (Urb { operation, offset, has_channel_offsets: whole.is_none(), has_masks: false }, items)
    }

    pub(super) fn urb_read(&mut self, value: Value, slot: u16) {
        let (message, items) = self.urb_address(value, UrbOperation::Read, slot);
        let components = self.components_read(value).max(1);
        let effect = if self.function[value].op == Op::target_value { Effect::None } else { Effect::Reads };
        let payload = self.gather(&items, LANES);
        let request = Request { response: self.response(components, LANES), ..Request::new(LANES, payload, effect) };
        self.send(request, |_| Message::Urb(message));
        self.define_from(value, request.response, components, LANES);
    }

    pub(super) fn urb_write(&mut self, value: Value, slot: u16, ends_thread: bool) {
        let (mut message, mut items) = self.urb_address(value, UrbOperation::Write, slot);
        let &[_, _, mask, ref words @ ..] = self.args(value) else { unreachable!("a place and a mask") };
        message.has_masks = self.stored(mask).place != Place::Null;
        if message.has_masks {
            items.push(Item::Dword(self.plain(mask)));
        }
        let last = words.iter().rposition(|&word| self.stored(word).place != Place::Null).unwrap_or(0);
        let words = self.items(&words[..=last]);

        let mut request;
        if ends_thread {
            request = Request { ends_thread, ..Request::new(LANES, self.gather_afresh(&items, LANES), Effect::Writes) };
            request.data = self.gather_for_end(&words, LANES);
        } else {
            request = Request::new(LANES, self.gather(&items, LANES), Effect::Writes);
            request.data = self.gather_beside(request.payload, &words, LANES);
        }
        self.send(request, |_| Message::Urb(message));
    }

    pub(super) fn patch_handle(&mut self, value: Value) {
        let handles = self.field(Field::PatchHandles);
        let handle = self.pick(handles, PATCH_HANDLES, self.plain(self.args(value)[0]));
        self.define(value, handle);
    }
}
