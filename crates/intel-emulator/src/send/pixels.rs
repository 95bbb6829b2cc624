//! The two shared functions that only a fragment shader talks to: the render cache and the pixel interpolator.

use std::array::from_fn;

use intel_isa::message::{Interpolation, InterpolationPoint, RenderTargetMode, RenderTargetWrite};

use super::{Bindings, Request};
use crate::fault::require;
use crate::{Fault, Thread};

/// The weights of the second and the third vertex at a pixel's centre.
#[derive(Clone, Copy, Debug)]
pub struct Barycentrics {
    pub perspective: [f32; 2],
    pub linear: [f32; 2],
}

/// What one channel has handed to a render target.
#[derive(Clone)]
pub(crate) struct TargetWrite {
    /// Of the thread.
    pub channel: usize,
    /// In the binding table, unless the target is null.
    pub surface: Option<u8>,
    pub is_last: bool,
    pub color: [u32; 4],
    pub second_color: Option<[u32; 4]>,
    pub sample_mask: Option<u32>,
    pub depth: Option<u32>,
    pub stencil: Option<u32>,
}

pub(super) fn write_target(
    write: RenderTargetWrite,
    request: &Request,
    thread: &mut Thread,
    bindings: &Bindings,
) -> Result<(), Fault> {
    let instruction = request.instruction;
    let is_dual = matches!(write.mode, RenderTargetMode::DualSourceLow | RenderTargetMode::DualSourceHigh);
    let channel_count = if write.mode == RenderTargetMode::Simd16 { 16 } else { 8 };
    let first_in_half = if write.mode == RenderTargetMode::DualSourceHigh { 8 } else { 0 };
    let first_channel = 16 * u8::from(write.is_upper_half) + first_in_half;
    let has_its_channels = instruction.exec_size == channel_count && instruction.first_channel == first_channel;
    require(has_its_channels, "a render-target write must be for the instruction's own channels")?;
    require(write.is_last || !instruction.ends_thread(), "a thread's final write must be marked as the last")?;

    let per_value = request.registers_of(4);
    let masks = usize::from(write.has_first_alpha) * per_value;
    let color = masks + usize::from(bindings.has_sample_masks);
    let second_color = color + 4 * per_value;
    let depth = second_color + usize::from(is_dual) * 4 * per_value;
    let stencil = depth + usize::from(bindings.has_depth) * per_value;
    require(!bindings.has_stencil || channel_count == 8, "a write with stencil values has eight channels")?;
    request.expect_length(stencil + usize::from(bindings.has_stencil))?;
    request.expect_response(0)?;

    for channel in request.channels() {
        let vector = |start: usize| from_fn(|component| request.dword(start + component * per_value, channel));
        let sample_mask = request.element(masks, usize::from(first_in_half) + channel, 2) as u32;
        thread.target_writes.push(TargetWrite {
            channel: usize::from(first_channel) + channel,
            surface: (!write.is_null).then_some(write.surface),
            is_last: write.is_last,
            color: vector(color),
            second_color: is_dual.then(|| vector(second_color)),
            sample_mask: bindings.has_sample_masks.then_some(sample_mask),
            depth: bindings.has_depth.then(|| request.dword(depth, channel)),
            stencil: bindings.has_stencil.then(|| request.element(stencil, channel, 1) as u32),
        });
    }
    Ok(())
}

/// Only offsets from the centre are modelled.
pub(super) fn interpolate(interpolation: Interpolation, request: &Request, thread: &mut Thread) -> Result<(), Fault> {
    let first_channel = 16 * u8::from(interpolation.is_upper_half);
    let instruction = request.instruction;
    let has_its_channels =
        instruction.exec_size == interpolation.channels && instruction.first_channel == first_channel;
    require(has_its_channels, "an interpolation must be for the instruction's own channels")?;
    let per_value = request.registers_of(4);
    request.expect_length(if interpolation.point == InterpolationPoint::ChannelOffsets { 2 * per_value } else { 1 })?;
    request.expect_response(2 * per_value)?;

    for channel in request.channels() {
        let sixteenths = match interpolation.point {
            InterpolationPoint::Offset(offset) => offset,
            InterpolationPoint::ChannelOffsets => {
                from_fn(|axis| (request.dword(axis * per_value, channel) as i8) << 4 >> 4)
            }
            InterpolationPoint::Sample(_) | InterpolationPoint::Centroid => {
                return Err(Fault::Unsupported("the pixel interpolator's samples"));
            }
        };
        let weights_of = |pixel: usize| {
            let known = thread.barycentrics.get(pixel).ok_or(Fault::Illegal("only a pixel has barycentrics"));
            known.map(|known| if interpolation.is_linear { known.linear } else { known.perspective })
        };
        let pixel = usize::from(first_channel) + channel;
        let mut weights = weights_of(pixel)?;
        for (axis, distance) in sixteenths.into_iter().enumerate() {
            let near = weights_of(pixel & !(1 << axis))?;
            let far = weights_of(pixel | 1 << axis)?;
            weights = from_fn(|index| libm::fmaf(far[index] - near[index], f32::from(distance) / 16.0, weights[index]));
        }
        for (index, weight) in weights.into_iter().enumerate() {
            request.respond(thread, 2 * (channel / 8) + index, channel % 8, 4, weight.to_bits().into());
        }
    }
    Ok(())
}
