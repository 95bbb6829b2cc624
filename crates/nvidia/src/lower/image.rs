//! Storage images are surfaces, and subpass inputs are textures.

use ir::*;
use middle::lower::memory::load_flags;
use middle::lower::words::Words;
use nvidia_isa::{Dimension, Instruction, Lod, Opcode, Order};

use super::Context;
use super::memory::atomic_operation;
use super::texture::{Handle, Lookup};
use crate::abi::Resource;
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
    /// Gives the result, if the instruction has one. `shape` is its own, or for a residency code that of the texel.
    pub(super) fn image(&mut self, b: &mut Builder, value: Value, shape: Shape) -> Option<Value> {
        let Inst { op, imm, .. } = b.function()[value];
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
        if image.texel.bits() != 32 {
            return Some(self.unsupported(b, value, "images whose texels do not have 32-bit channels"));
        }

        let mut operands = Words::from_slice(&[self.handle_of(b, args[0])]);
        operands.extend(b.channels(args[1]).into_iter().take(image.coordinates().into()));
        if image.multisampled {
            operands[1] = self.column_of_sample(b, args[0], operands[1], args[2]);
        }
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

    /// A surface has no samples, so those of a pixel lie side by side. What is outside the image stays outside.
    fn column_of_sample(&mut self, b: &mut Builder, image: Value, x: Value, sample: Value) -> Value {
        let handle = self.texture_handle(b, image);
        let samples = self.samples(b, handle);
        expr!(b, (bcsel (ult sample samples) (iadd (imul (umin x 0xffff) samples) sample) {-1}))
    }

    /// What the framebuffer holds for the fragment at a location.
    pub(super) fn attachment(&mut self, b: &mut Builder, location: u32) -> Value {
        let coordinates = [0, 1].map(|axis| self.pixel_position(b, axis));
        let handle = Handle::Bound(self.driver_handle(b, Resource::Attachment(location)));
        let lookup = Lookup { coordinates: Words::from_slice(&coordinates), ..Lookup::default() };
        let load = Instruction::new(Opcode::Tld).with(Dimension::D2).with(Lod::Zero);
        self.look_up(b, Op::target_value, load, handle, &lookup)
    }

    fn pixel_position(&mut self, b: &mut Builder, axis: u8) -> Value {
        let position = self.fragment_value(b, Builtin::FragCoord, axis.into()).expect("a fragment has a position");
        b.f2i(position, 32)
    }

    /// Its coordinates are relative to the fragment.
    fn subpass_input(&mut self, b: &mut Builder, image: ImageType, args: &[Value]) -> Value {
        let mut coordinates = Words::new();
        for axis in 0..2 {
            coordinates.push(expr!(b, (iadd {self.pixel_position(b, axis)} {b.channel(args[1], axis)})));
        }
        let handle = self.texture_handle(b, args[0]);
        let sample = image.multisampled.then_some(args[2]);
        self.fetch(b, image, handle, Lookup { coordinates, sample, ..Lookup::default() })
    }
}
