//! Writes portable IR as a SPIR-V 1.5 module for Vulkan 1.2.
//!
//! What only OpenGL has is put in Vulkan's terms: loose uniforms form one block, atomic counters a storage buffer,
//! and each opaque member of a struct a variable of its own.

mod alu;
mod builtins;
mod control;
mod cooperative_matrix;
mod entry;
mod image;
mod interface;
mod memory;
mod module;
mod prepare;
mod ray;
mod resources;
mod subgroup;
mod types;

use ir::*;
use link::ports::Capture;
use middle::pipeline::PassManager;
use rustc_hash::FxHashMap;
use source::Diagnostic;
use spirv::Op as Spv;

use self::builtins::DeclaredBuiltin;
use self::module::{Id, Module, NO_RESULT};
use self::resources::Declared;
use self::types::Layout;
use super::typed::{Typing, Written};

pub fn write(mut shader: Shader, capture: &Capture, manager: &mut PassManager) -> Written<Vec<u32>> {
    prepare::prepare(&mut manager.over(&mut shader));
    if let Some(refusal) = prepare::refusal(&shader) {
        return Written::new(Vec::new(), vec![refusal]);
    }
    let mut writer = Writer {
        shader: &shader,
        function: &shader.function,
        typing: Typing::of(&shader),
        xfb: Some(capture).filter(|capture| !capture.varyings.is_empty()),
        module: Module::new(),
        ids: SideTable::with_len(shader.function.insts.len()),
        declared: SideTable::default(),
        aggregates: FxHashMap::default(),
        builtins: Vec::new(),
        block: 0,
        sparse_texel: None,
        diagnostics: Vec::new(),
    };
    if prepare::needs_vulkan_memory_model(&shader) {
        writer.module.require(spirv::Capability::VulkanMemoryModel);
        writer.module.require(spirv::Capability::VulkanMemoryModelDeviceScope);
    }
    writer.declare_variables();
    let main = writer.main();
    writer.entry_point(main);
    manager.ended("write_spirv");
    Written::new(writer.module.finish(), writer.diagnostics)
}

struct Writer<'a> {
    shader: &'a Shader,
    function: &'a Function,
    typing: Typing<'a>,
    xfb: Option<&'a Capture>,
    module: Module,
    /// Of the values computed so far, each in its own type. Constants and derefs are made where they are used.
    ids: SideTable<Value, Id>,
    declared: SideTable<VarId, Declared>,
    aggregates: FxHashMap<(TypeId, Layout), Id>,
    builtins: Vec<DeclaredBuiltin>,
    /// The label of the block being written.
    block: Id,
    /// A lookup that is still to come, and its result, which the instruction for its residency has given already.
    sparse_texel: Option<(Value, Id)>,
    diagnostics: Vec<Diagnostic>,
}

impl Writer<'_> {
    /// Writes an instruction other than control flow, and gives its result if it has one.
    fn instruction(&mut self, value: Value) -> Id {
        use Op::*;
        let Inst { op, imm, flags, .. } = self.function[value];
        match (op, imm) {
            (load_const | undef, _) | (_, Imm::Deref(_)) => NO_RESULT,
            _ if op.is_alu() => self.alu(value),
            (vec | mov | fdot | pack | unpack, _) => self.vector_op(value),
            _ if let Some((_, texel)) = self.sparse_texel.take_if(|(lookup, _)| *lookup == value) => texel,
            (_, Imm::Tex(info)) => self.texture(value, info),
            (image_deref_load, _) if flags.contains(Flags::ATOMIC) => self.atomic_texel_load(value),
            (
                image_deref_load | image_deref_store | image_deref_residency | image_deref_size | image_deref_samples,
                _,
            ) => self.image(value),
            _ if Op::MATRIX_OPS.contains(&op) => self.cooperative_matrix(value),
            _ if Op::RAY_QUERY_OPS.contains(&op) || Op::RAY_STAGE_OPS.contains(&op) => self.ray(value),
            (load_deref, _) => self.load(value),
            (store_deref, Imm::Index(mask)) => self.store(value, mask),
            (_, Imm::Atomic(atomic)) => self.atomic(value, atomic),
            (deref_buffer_array_length, _) => self.array_length(value),
            (_, Imm::Barrier(kind)) => self.barrier(kind),
            _ => self.stage_op(value).unwrap_or_else(|| self.subgroup(value)),
        }
    }

    /// A value's bits, as components of type `scalar`.
    fn value(&mut self, value: Value, scalar: Scalar) -> Id {
        let Inst { op, shape, .. } = self.function[value];
        if let Some(bits) = self.function.constant(value) {
            return self.constant(scalar, &bits[..shape.components.into()]);
        }
        let ty = self.vector(scalar, shape.components);
        match op {
            Op::undef => self.module.constant(Spv::Undef, ty, &[]),
            _ if self.typing.scalar(value) == scalar => self.ids[value],
            _ => self.module.op(Spv::Bitcast, ty, &[self.ids[value]]),
        }
    }

    /// An operand, in the type that its instruction takes it in.
    fn operand(&mut self, value: Value, position: usize) -> Id {
        self.value(self.function.args(value)[position], self.typing.operand(value, position))
    }

    /// The operands from `first` on.
    fn operands(&mut self, value: Value, first: usize) -> Vec<Id> {
        (first..self.function.args(value).len()).map(|position| self.operand(value, position)).collect()
    }

    fn result_type(&mut self, value: Value) -> Id {
        self.vector(self.typing.scalar(value), self.function.shape(value).components)
    }

    fn unsupported(&mut self, variable: &Variable, what: &str) {
        self.diagnostics.push(Diagnostic::error(variable.span, format!("SPIR-V for Vulkan has no {what}")));
    }
}
