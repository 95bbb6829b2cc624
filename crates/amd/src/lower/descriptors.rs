//! Loads of descriptors, from the tables that the pointers among the arguments point at.

use ir::*;

use super::Context;
use super::offsets::sum_of_steps;
use crate::abi::{self, Argument, BUFFER_DESCRIPTOR_BYTES, Resource};
use crate::intrinsic::Intrinsic;

impl Context<'_> {
    /// Made at the start, each pointer serves every branch. Those that are not used drop out.
    pub(super) fn make_pointers(&mut self, b: &mut Builder) {
        let sets = self.lowered.interface.bindings.chunk_by(|a, b| a.set == b.set);
        let mut arguments: Vec<_> = sets.map(|bindings| Argument::DescriptorSet(bindings[0].set)).collect();
        arguments.extend([Argument::PushConstants, Argument::Rings]);
        b.prepend(|b| {
            for argument in arguments {
                self.pointer(b, argument);
            }
        });
    }

    /// The 64-bit address whose low half is an argument.
    pub(super) fn pointer(&mut self, b: &mut Builder, argument: Argument) -> Value {
        let low = self.argument(b, argument);
        expr!(b, (pack_64_2x32_split low {abi::ADDRESS_HIGH}))
    }

    /// The descriptor of a buffer, at a constant offset in a table.
    pub(super) fn buffer_descriptor(&mut self, b: &mut Builder, table: Argument, offset: u32) -> Value {
        self.descriptor(b, table, offset, None, BUFFER_DESCRIPTOR_BYTES)
    }

    /// The descriptor of something that the driver provides: a buffer for uniforms outside blocks, or an attachment.
    pub(super) fn driver_descriptor(&mut self, b: &mut Builder, resource: Resource, bytes: u32) -> Value {
        let binding = self.binding(resource);
        self.descriptor(b, Argument::DescriptorSet(binding.set), binding.offset, None, bytes)
    }

    /// The descriptor that starts `skip` bytes into those of the block or opaque value at `deref`.
    pub(super) fn descriptor_of(&mut self, b: &mut Builder, deref: Value, skip: u32, bytes: u32) -> Value {
        let Some(variable) = b.shader.root_variable(deref) else {
            let handle = b.function().args(deref)[0];
            let entry = expr!(b, (imul (unpack_64_2x32_split_x handle) {abi::HANDLE_BYTES}));
            return self.descriptor(b, Argument::Handles, skip, Some(entry), bytes);
        };
        let binding = self.binding(Resource::Variable(variable));
        let place = b.shader.place(deref, binding.measure());
        let offset = binding.offset.saturating_add(place.offset + skip);
        let dynamic = sum_of_steps(b, &place.steps);
        self.descriptor(b, Argument::DescriptorSet(binding.set), offset, dynamic, bytes)
    }

    fn binding(&self, resource: Resource) -> abi::Binding {
        *self.lowered.interface.bindings.iter().find(|binding| binding.resource == resource).expect("a binding")
    }

    fn descriptor(
        &mut self,
        b: &mut Builder,
        table: Argument,
        offset: u32,
        dynamic: Option<Value>,
        bytes: u32,
    ) -> Value {
        let pointer = self.pointer(b, table);
        let dynamic = dynamic.unwrap_or_else(|| b.word(0));
        let shape = Shape::new(64, bytes as u8 / 8);
        self.emit(b, Op::target_value, Intrinsic::Descriptor { offset }, shape, &[pointer, dynamic])
    }
}

/// The third dword of a buffer descriptor: the size in bytes or, for a texel buffer, in elements.
pub(super) fn num_records(b: &mut Builder, descriptor: Value) -> Value {
    let second_half = b.channel(descriptor, 1);
    expr!(b, (unpack_64_2x32_split_x second_half))
}
