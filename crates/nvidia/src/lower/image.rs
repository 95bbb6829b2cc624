//! Storage images are surfaces, and subpass inputs are textures.

use ir::*;
use middle::lower::memory::load_flags;
use middle::lower::words::Words;
use nvidia_isa::{Dimension, Instruction, Opcode, Order};

use super::Context;
use super::memory::atomic_operation;
use super::texture::Lookup;
use crate::intrinsic::Intrinsic;

fn dimension(image: ImageType) -> Dimension {
    match (image.dim, image.arrayed) {
        (Dim::Buffer, _) => Dimension::Buffer,
        (Dim::D1, false) => Dimension::D1,
        (Dim::D1, true) => Dimension::Array1d,
        (Dim::D2 | Dim::Rect, false) => Dimension::D2,
        (Dim::D2 | Dim::Rect, true) | (Dim::Cube, _) => Dimension::Array2d,
        (Dim::D3, _) => Dimension::D3,
    }
}

impl Context {
    /// Gives the result, if the instruction has one.
    pub(super) fn image(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        let image = b.shader.image_type(args[0]);
        if matches!(op, Op::image_deref_size | Op::image_deref_samples) {
            let handle = self.texture_handle(b, args[0]);
            return Some(if op == Op::image_deref_size {
                self.size(b, image, handle, None)
            } else {
                self.samples(b, handle)
            });
        }
        if image.kind == ImageKind::SubpassInput {
            return Some(self.subpass_input(b, image, &args));
        }
        if image.multisampled {
            return Some(self.unsupported(b, value, "multisampled storage images"));
        }
        if image.texel.bits() != 32 {
            return Some(self.unsupported(b, value, "images whose texels do not have 32-bit channels"));
        }

        let mut operands = Words::from_slice(&[self.handle_of(b, args[0])]);
        operands.extend(b.channels(args[1]).into_iter().take(image.coordinates().into()));
        for &data in &args[3..] {
            operands.extend(b.channels(data));
        }
        let declared = b.shader.root_variable(args[0]).map(|id| b.shader.variables[id].decorations.access);
        // A bindless handle does not keep the qualifiers of its declaration.
        let is_coherent = declared.is_none_or(|access| access.intersects(Access::COHERENT | Access::VOLATILE));
        let order = if is_coherent { Order::Device } else { Order::Weak };
        let (kind, instruction) = match imm {
            Imm::Atomic(atomic) => {
                let (operation, ty) = atomic_operation(atomic.op, 32);
                (Op::target_atomic, Instruction::new(Opcode::Suatom).with(operation).with(ty).with(Order::Device))
            }
            _ if op == Op::image_deref_store => (Op::target_effect, Instruction::new(Opcode::Sust).with(order)),
            _ => (Op::target_load, Instruction::new(Opcode::Suld).with(order)),
        };
        b.flags |= load_flags(b.shader, value);
        let Instruction { opcode, modifiers, .. } = instruction.with(dimension(image));
        let result = self.emit(b, kind, Intrinsic::Surface { opcode, modifiers }, shape, &operands);
        (shape != Shape::NONE).then_some(result)
    }

    /// Its coordinates are relative to the fragment.
    fn subpass_input(&mut self, b: &mut Builder, image: ImageType, args: &[Value]) -> Value {
        let mut coordinates = Words::new();
        for axis in 0..2 {
            let position = self.fragment_value(b, Builtin::FragCoord, axis.into()).expect("a fragment has a position");
            coordinates.push(expr!(b, (iadd (f2i position 32) {b.channel(args[1], axis)})));
        }
        let handle = self.texture_handle(b, args[0]);
        let sample = image.multisampled.then_some(args[2]);
        self.fetch(b, image, handle, Lookup { coordinates, sample, ..Lookup::default() })
    }
}
