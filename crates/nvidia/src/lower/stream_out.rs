//! Transform feedback is the work of a fixed-function unit, which copies attributes from each vertex. This turns a
//! layout into the map that tells it which.

use link::ports::Capture;

use crate::abi::{StreamOut, attribute};

/// Fails with what the unit cannot do.
pub(super) fn attribute_map(capture: &Capture, layout: attribute::Layout) -> Result<[StreamOut; 4], &'static str> {
    let mut buffers: [StreamOut; 4] = std::array::from_fn(|buffer| StreamOut {
        stream: capture.streams[buffer],
        stride: capture.strides[buffer],
        attributes: Vec::new(),
    });
    for word in &capture.words {
        if word.bytes() < 4 {
            return Err("transform feedback of values that have fewer than 32 bits");
        }
        let address = layout.address(word.channel).ok_or("capturing this output")?;
        let index = word.offset as usize / 4;
        if index >= StreamOut::MAX_ATTRIBUTES {
            return Err("capturing beyond the first 512 bytes of a vertex");
        }
        let attributes = &mut buffers[word.buffer].attributes;
        attributes.resize(attributes.len().max(index + 1), StreamOut::SKIP);
        attributes[index] = (address / 4) as u8;
    }
    Ok(buffers)
}
