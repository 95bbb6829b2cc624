//! Transform feedback is the work of a fixed-function unit, which copies from each vertex's entry in the URB. This
//! turns a layout into the declarations that tell it what to copy.

use link::ports::Capture;
use source::Diagnostic;

use crate::abi::{EntryLayout, StreamOutDeclaration};
use crate::refusal;

const MAX_DECLARATIONS_PER_STREAM: usize = 128;

pub(super) fn declarations(capture: &Capture, layout: EntryLayout) -> Result<Vec<StreamOutDeclaration>, Diagnostic> {
    let mut declarations: Vec<StreamOutDeclaration> = Vec::new();
    // For each buffer, the offset that the declarations so far have reached.
    let mut reached = [0; 4];
    for word in &capture.words {
        // The unit copies whole dwords.
        if word.bytes() < 4 {
            return Err(refusal(None, "transform feedback of values that have fewer than 32 bits"));
        }
        let dword = layout.vertex_dword(word.channel).ok_or_else(|| refusal(None, "capturing this output"))?;
        let buffer = word.buffer;
        let stream = capture.streams[buffer];

        let mut skipped = word.offset.saturating_sub(reached[buffer]) / 4;
        while skipped > 0 {
            let dwords = skipped.min(4);
            declarations.push(StreamOutDeclaration { stream, buffer, slot: None, component_mask: (1 << dwords) - 1 });
            skipped -= dwords;
        }
        reached[buffer] = word.offset + 4;

        let slot = Some(dword / 4);
        let component_mask = 1 << (dword % 4);
        match declarations.last_mut() {
            Some(last) if last.buffer == buffer && last.slot == slot && last.component_mask < component_mask => {
                last.component_mask |= component_mask;
            }
            _ => declarations.push(StreamOutDeclaration { stream, buffer, slot, component_mask }),
        }
    }

    declarations.sort_by_key(|declaration| declaration.stream);
    if declarations.chunk_by(|a, b| a.stream == b.stream).any(|stream| stream.len() > MAX_DECLARATIONS_PER_STREAM) {
        return Err(refusal(None, "more than 128 stream-out declarations in a stream"));
    }
    Ok(declarations)
}
