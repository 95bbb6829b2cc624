//! Storage images are reached by typed messages to the data port, and subpass inputs through the sampler.

use intel_isa::message::TypedOperation;
use ir::*;
use middle::lower::memory::load_flags;
use middle::lower::words::Words;

use super::Context;
use super::memory::atomic_operands;
use super::texture::Lookup;
use crate::intrinsic::Intrinsic;

impl Context<'_> {
    /// Gives the result, if the instruction has one.
    pub(super) fn image(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        let image = b.shader.image_type(args[0]);
        let surface = self.surface_of(b, args[0]);
        match op {
            Op::image_deref_size => return Some(self.size(b, image, surface, None)),
            Op::image_deref_samples => return Some(self.samples(b, surface)),
            _ => {}
        }
        let mut coordinates: Words = b.channels(args[1]).into_iter().collect();
        if image.kind == ImageKind::SubpassInput {
            // Its coordinates are relative to the fragment.
            for (coordinate, axis) in coordinates.iter_mut().zip(0..2) {
                *coordinate = expr!(b, (iadd {*coordinate} {self.word(b, Intrinsic::PixelPosition(axis), &[])}));
            }
            let sample = image.multisampled.then_some(args[2]);
            return Some(self.fetch(b, surface, Lookup { coordinates, sample, ..Lookup::default() }));
        }
        if image.multisampled {
            return Some(self.unsupported(b, value, "multisampled storage images"));
        }
        if image.texel.bits() != 32 {
            return Some(self.unsupported(b, value, "images whose texels do not have 32-bit channels"));
        }

        let (kind, operation, data) = match imm {
            Imm::Atomic(atomic) => {
                let (atomic, data) = atomic_operands(b, atomic.op, &args[3..]);
                (Op::target_atomic, TypedOperation::Atomic { atomic, returns: true }, data)
            }
            _ if op == Op::image_deref_store => {
                let data = b.channels(args[3]).into_iter().collect();
                (Op::target_effect, TypedOperation::Write(b.shape(args[3]).full_mask() as u8), data)
            }
            _ => (Op::target_load, TypedOperation::Read(shape.full_mask() as u8), Words::new()),
        };
        b.flags |= load_flags(b.shader, value);
        let intrinsic = Intrinsic::Typed { operation, coordinates: coordinates.len() as u8 };
        let result = self.emit(b, kind, intrinsic, shape, &[&[surface], &coordinates[..], &data[..]].concat());
        (shape != Shape::NONE).then_some(result)
    }
}
