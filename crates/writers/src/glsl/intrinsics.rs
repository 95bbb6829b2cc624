//! The instructions that are neither arithmetic nor texturing: memory, images, derivatives and barriers.

use ir::*;

use super::Writer;
use super::expression::Expr;

impl Writer<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) -> Expr {
        use Op::*;
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let ty = if shape == Shape::NONE { TypeId::VOID } else { self.typing.ty(value) };
        let mut operands = self.operands(value);
        if matches!(op, image_deref_load | image_deref_store | image_deref_atomic | image_deref_residency) {
            let image = self.shader.image_type(args[0]);
            if !image.multisampled {
                operands.remove(2);
            }
            if image.kind == ImageKind::SubpassInput {
                operands.remove(1);
                return self.call("subpassLoad", ty, &operands);
            }
        }
        if self.function[value].flags.contains(Flags::ATOMIC) && op.is(Attributes::READS) {
            return self.atomic_load(value, operands);
        }
        let function = match (op, imm) {
            (load_deref, _) if let Some(moved) = self.barycentrics_elsewhere(value, &operands[0].text) => {
                return Expr::postfix(moved, ty);
            }
            (load_deref, _) => match self.shader.types[operands[0].ty] {
                Type::AtomicCounter => "atomicCounter",
                Type::Handle(_) => {
                    self.require_scalar(Scalar::U64);
                    return Expr::postfix(format!("packUint2x32(uvec2({}))", operands[0].text), ty);
                }
                Type::Subroutine(_) => return Expr::postfix(format!("{}()", operands[0].text), ty),
                _ => return self.construct(ty, operands),
            },
            (_, Imm::Atomic(atomic)) => return self.atomic(value, atomic, operands),
            (deref_buffer_array_length, _) => return Expr::postfix(format!("{}.length()", operands[0].text), ty),
            (pack | unpack, _) => return self.repack(value, operands),
            (emit_vertex, Imm::Index(0)) => "EmitVertex",
            (end_primitive, Imm::Index(0)) => "EndPrimitive",
            (emit_vertex | end_primitive, Imm::Index(stream)) => {
                operands.push(Expr::fixed(stream));
                if op == emit_vertex { "EmitStreamVertex" } else { "EndStreamPrimitive" }
            }
            (printf, Imm::Index(string)) => {
                self.require("EXT_debug_printf");
                operands.insert(0, Expr::fixed(format!("{:?}", self.shader.strings[string as usize])));
                "debugPrintfEXT"
            }
            (is_helper_invocation, _) => {
                self.require("EXT_demote_to_helper_invocation");
                "helperInvocationEXT"
            }
            (image_deref_residency, _) => {
                operands.push(self.sparse_output(value));
                "sparseImageLoadARB"
            }
            (is_sparse_texels_resident, _) => {
                self.require("ARB_sparse_texture2");
                "sparseTexelsResidentARB"
            }
            (_, Imm::Clock(Clock { realtime: false })) => {
                self.require("ARB_shader_clock");
                "clock2x32ARB"
            }
            (_, Imm::Clock(Clock { realtime: true })) => {
                self.require("EXT_shader_realtime_clock");
                "clockRealtime2x32EXT"
            }
            (begin_invocation_interlock, _) => "beginInvocationInterlockARB",
            (end_invocation_interlock, _) => "endInvocationInterlockARB",
            (set_vertex_and_primitive_count, _) => "SetMeshOutputsEXT",
            (launch_mesh_workgroups, _) => "EmitMeshTasksEXT",
            (fdot, _) => "dot",
            (interp_deref_at_centroid, _) => "interpolateAtCentroid",
            (interp_deref_at_sample, _) => "interpolateAtSample",
            (interp_deref_at_offset, _) => "interpolateAtOffset",
            (image_deref_load, _) => "imageLoad",
            (image_deref_store, _) => "imageStore",
            (image_deref_size, _) => "imageSize",
            (image_deref_samples, _) => "imageSamples",
            (ddx, _) => "dFdx",
            (ddy, _) => "dFdy",
            (ddx_fine, _) => "dFdxFine",
            (ddy_fine, _) => "dFdyFine",
            (ddx_coarse, _) => "dFdxCoarse",
            (ddy_coarse, _) => "dFdyCoarse",
            _ => return self.subgroup(value, operands),
        };
        self.call(function, ty, &operands)
    }

    /// SPIR-V can put `Centroid` or `Sample` on the barycentrics, where GLSL has only the functions.
    fn barycentrics_elsewhere(&self, load: Value, input: &str) -> Option<String> {
        let variable = self.shader.root_variable(self.function.args(load)[0])?;
        let decorations = &self.shader.variables[variable].decorations;
        match decorations.builtin? {
            Builtin::BaryCoord | Builtin::BaryCoordNoPersp if decorations.sample => {
                Some(format!("interpolateAtSample({input}, gl_SampleID)"))
            }
            Builtin::BaryCoord | Builtin::BaryCoordNoPersp if decorations.centroid => {
                Some(format!("interpolateAtCentroid({input})"))
            }
            _ => None,
        }
    }

    /// `pack` or `unpack`.
    fn repack(&mut self, value: Value, args: Vec<Expr>) -> Expr {
        let Inst { op, shape, .. } = self.function[value];
        let ty = self.typing.ty(value);
        let verb = op.name();
        // The type of the scalar that is joined or split.
        let whole = if op == Op::pack { self.typing.scalar(value) } else { self.typing.operand(value, 0) };
        let is_of_words = [ty, args[0].ty].contains(&TypeId::vector(Scalar::U32, 2));
        self.require_scalar(whole);
        let suffix = match whole {
            Scalar::F64 => "Double2x32",
            Scalar::U64 if is_of_words => "Uint2x32",
            // The functions for signed integers go with signed halves.
            Scalar::I64 => {
                let (from, to) = if op == Op::pack {
                    (TypeId::vector(Scalar::U32, 2), TypeId::vector(Scalar::U64, 1))
                } else {
                    (TypeId::vector(Scalar::U64, 1), ty)
                };
                let unsigned = self.construct(from, args);
                let repacked = self.call(&format!("{verb}Uint2x32"), to, &[unsigned]);
                return self.construct(ty, vec![repacked]);
            }
            _ => {
                self.require("EXT_shader_explicit_arithmetic_types");
                &shape.bits.to_string()
            }
        };
        self.call(&format!("{verb}{suffix}"), ty, &args)
    }

    fn atomic(&mut self, value: Value, atomic: Atomic, args: Vec<Expr>) -> Expr {
        let ty = self.typing.ty(value);
        let scalar = self.typing.scalar(value);
        let verb = match atomic.op {
            AtomicOp::Iadd | AtomicOp::Fadd => "Add",
            AtomicOp::Imin | AtomicOp::Umin | AtomicOp::Fmin => "Min",
            AtomicOp::Imax | AtomicOp::Umax | AtomicOp::Fmax => "Max",
            AtomicOp::Iand => "And",
            AtomicOp::Ior => "Or",
            AtomicOp::Ixor => "Xor",
            AtomicOp::Xchg => "Exchange",
            AtomicOp::Cmpxchg => "CompSwap",
        };
        let target = self.shader.types[args[0].ty];
        if target == Type::AtomicCounter {
            return match (atomic.op, self.function.scalar_constant(self.function.args(value)[1])) {
                (AtomicOp::Iadd, Some(1)) => self.call("atomicCounterIncrement", ty, &args[..1]),
                // This function alone gives the new value.
                (AtomicOp::Iadd, Some(0xffff_ffff)) => {
                    self.call("atomicCounterDecrement", ty, &args[..1]).binary("+", Expr::fixed("1u"), ty)
                }
                _ => {
                    self.require("ARB_shader_atomic_counter_ops");
                    self.call(&format!("atomicCounter{verb}ARB"), ty, &args)
                }
            };
        }
        let is_image = matches!(target, Type::Image(_));
        if matches!(atomic.op, AtomicOp::Fmin | AtomicOp::Fmax) {
            self.require("EXT_shader_atomic_float2");
        } else if scalar.is_float() && !(is_image && atomic.op == AtomicOp::Xchg) {
            self.require("EXT_shader_atomic_float");
        } else if scalar.bits() == 64 {
            self.require("EXT_shader_atomic_int64");
        }
        // The plain functions work at the scope of the device, which holds every other.
        let family = if is_image { "imageAtomic" } else { "atomic" };
        self.call(&format!("{family}{verb}"), ty, &args)
    }

    /// The barriers beside it give its ordering.
    fn atomic_load(&mut self, value: Value, mut args: Vec<Expr>) -> Expr {
        let scalar = self.typing.scalar(value);
        self.require("KHR_memory_scope_semantics");
        if scalar.is_float() {
            self.require("EXT_shader_atomic_float");
        } else if scalar.bits() == 64 {
            self.require("EXT_shader_atomic_int64");
        }
        args.extend(["gl_ScopeDevice", "gl_StorageSemanticsNone", "gl_SemanticsRelaxed"].map(Expr::fixed));
        let function = if self.function[value].op == Op::image_deref_load { "imageAtomicLoad" } else { "atomicLoad" };
        let loaded = self.call(function, TypeId::vector(scalar, 1), &args);
        self.construct(self.typing.ty(value), vec![loaded])
    }

    /// A barrier may order more than it is asked to, so the functions of core GLSL serve for every scope.
    pub(super) fn barrier(&mut self, value: Value) {
        let Imm::Barrier(Barrier { execution, memory, mut storage }) = self.function[value].imm else { return };
        storage -= Storage::OUTPUT;
        if execution >= Some(Scope::Workgroup) {
            storage -= Storage::SHARED;
        }
        let wait = match execution {
            None | Some(Scope::Invocation) => None,
            Some(Scope::Subgroup) => Some("subgroupBarrier"),
            Some(_) => Some("barrier"),
        };
        let order = match (memory, storage) {
            _ if storage.is_empty() => None,
            (None | Some(Scope::Invocation), _) => None,
            (Some(Scope::Subgroup), _) => wait.is_none().then_some("subgroupMemoryBarrier"),
            (_, Storage::BUFFER) => Some("memoryBarrierBuffer"),
            (_, Storage::SHARED) => Some("memoryBarrierShared"),
            (_, Storage::IMAGE) => Some("memoryBarrierImage"),
            (_, Storage::ATOMIC_COUNTER) => Some("memoryBarrierAtomicCounter"),
            (Some(Scope::Workgroup), _) if self.shader.stage.has_workgroups() => Some("groupMemoryBarrier"),
            _ => Some("memoryBarrier"),
        };
        // The first orders what is released, and the last what is acquired.
        for function in [order, wait, wait.and(order)].into_iter().flatten() {
            if function.starts_with("subgroup") {
                self.require("KHR_shader_subgroup_basic");
            }
            let call = self.call(function, TypeId::VOID, &[]);
            self.line(call.text + ";");
        }
    }
}
