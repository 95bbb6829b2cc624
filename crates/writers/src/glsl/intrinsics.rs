//! The instructions that are neither arithmetic nor texturing: memory, images, barriers and subgroups.

use ir::*;

use super::Writer;
use super::expression::Expr;

impl Writer<'_> {
    pub(super) fn intrinsic(&mut self, value: Value) -> Expr {
        use Op::*;
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let ty = if shape == Shape::NONE { TypeId::VOID } else { self.typing.ty(value) };
        let mut x = self.operands(value);
        if matches!(op, image_deref_load | image_deref_store | image_deref_atomic) {
            let image = self.shader.image_type(args[0]);
            if !image.multisampled {
                x.remove(2);
            }
            if image.kind == ImageKind::SubpassInput {
                x.remove(1);
                return self.call("subpassLoad", ty, &x);
            }
        }
        if self.function[value].flags.contains(Flags::ATOMIC) && op.is(Attributes::READS) {
            return self.atomic_load(value, x);
        }
        let function = match (op, imm) {
            (load_deref, _) => match self.shader.types[x[0].ty] {
                Type::AtomicCounter => "atomicCounter",
                Type::Subroutine(_) => return Expr::postfix(format!("{}()", x[0].text), ty),
                _ => return self.construct(ty, x),
            },
            (_, Imm::Atomic(atomic)) => return self.atomic(value, atomic, x),
            (deref_buffer_array_length, _) => return Expr::postfix(format!("{}.length()", x[0].text), ty),
            (pack, _) => return self.repack("pack", self.typing.scalar(value), ty, x, shape.bits),
            (unpack, _) => return self.repack("unpack", self.typing.operand(value, 0), ty, x, shape.bits),
            (emit_vertex, Imm::Index(0)) => "EmitVertex",
            (end_primitive, Imm::Index(0)) => "EndPrimitive",
            (emit_vertex | end_primitive, Imm::Index(stream)) => {
                x.push(Expr::fixed(stream));
                if op == emit_vertex { "EmitStreamVertex" } else { "EndStreamPrimitive" }
            }
            (printf, Imm::Index(string)) => {
                self.require("EXT_debug_printf");
                x.insert(0, Expr::fixed(format!("{:?}", self.shader.strings[string as usize])));
                "debugPrintfEXT"
            }
            (is_helper_invocation, _) => {
                self.require("EXT_demote_to_helper_invocation");
                "helperInvocationEXT"
            }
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
            _ => return self.subgroup(value, x),
        };
        self.call(function, ty, &x)
    }

    /// `whole` is the type of the scalar that is joined or split, and `bits` the width of the result.
    fn repack(&mut self, verb: &str, whole: Scalar, ty: TypeId, args: Vec<Expr>, bits: u8) -> Expr {
        let is_of_words = [ty, args[0].ty].contains(&TypeId::vector(Scalar::U32, 2));
        self.require_scalar(whole);
        let suffix = match whole {
            Scalar::F64 => "Double2x32",
            Scalar::U64 if is_of_words => "Uint2x32",
            // The functions for signed integers go with signed halves.
            Scalar::I64 => {
                let (from, to) = if verb == "pack" {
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
                &bits.to_string()
            }
        };
        self.call(&format!("{verb}{suffix}"), ty, &args)
    }

    fn atomic(&mut self, value: Value, atomic: Atomic, args: Vec<Expr>) -> Expr {
        let ty = self.typing.ty(value);
        let scalar = self.typing.scalar(value);
        let verb = match atomic.op {
            AtomicOp::Iadd | AtomicOp::Fadd => "Add",
            AtomicOp::Imin | AtomicOp::Umin => "Min",
            AtomicOp::Imax | AtomicOp::Umax => "Max",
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
        if scalar.is_float() && !(is_image && atomic.op == AtomicOp::Xchg) {
            self.require("EXT_shader_atomic_float");
        } else if scalar.bits() == 64 {
            self.require("EXT_shader_atomic_int64");
        }
        // The plain functions work at the scope of the device, which holds every other.
        self.call(&format!("{}{verb}", if is_image { "imageAtomic" } else { "atomic" }), ty, &args)
    }

    /// The barriers beside it give its ordering.
    fn atomic_load(&mut self, value: Value, mut args: Vec<Expr>) -> Expr {
        let scalar = self.typing.scalar(value);
        self.require("KHR_memory_scope_semantics");
        if scalar.bits() == 64 {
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
            Some(Scope::Subgroup) => Some("subgroupBarrier"),
            _ => (execution > Some(Scope::Subgroup)).then_some("barrier"),
        };
        let order = match (memory, storage) {
            _ if storage.is_empty() => None,
            (None | Some(Scope::Invocation), _) => None,
            (Some(Scope::Subgroup), _) => wait.is_none().then_some("subgroupMemoryBarrier"),
            (_, Storage::BUFFER) => Some("memoryBarrierBuffer"),
            (_, Storage::SHARED) => Some("memoryBarrierShared"),
            (_, Storage::IMAGE) => Some("memoryBarrierImage"),
            (_, Storage::ATOMIC_COUNTER) => Some("memoryBarrierAtomicCounter"),
            (Some(Scope::Workgroup), _) if self.shader.stage == Stage::Compute => Some("groupMemoryBarrier"),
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

    fn subgroup(&mut self, value: Value, mut args: Vec<Expr>) -> Expr {
        use Op::*;
        let Inst { op, shape, imm, .. } = self.function[value];
        let ty = self.typing.ty(value);
        let operand = args.first().and_then(|arg| self.shader.types[arg.ty].scalar());
        // More OpenGL drivers have the older extensions.
        let is_gl = !self.shader.info.vulkan;
        let (extension, name) = match op {
            ballot if shape.bits == 64 => ("ARB_shader_ballot", "ballotARB"),
            read_invocation if is_gl && shape.bits == 32 => ("ARB_shader_ballot", "readInvocationARB"),
            read_first_invocation if is_gl && shape.bits == 32 => ("ARB_shader_ballot", "readFirstInvocationARB"),
            vote_any if is_gl => ("ARB_shader_group_vote", "anyInvocationARB"),
            vote_all if is_gl => ("ARB_shader_group_vote", "allInvocationsARB"),
            vote_ieq if is_gl && args[0].ty == TypeId::BOOL => ("ARB_shader_group_vote", "allInvocationsEqualARB"),
            elect => ("KHR_shader_subgroup_basic", "subgroupElect"),
            vote_any => ("KHR_shader_subgroup_vote", "subgroupAny"),
            vote_all => ("KHR_shader_subgroup_vote", "subgroupAll"),
            vote_ieq | vote_feq => ("KHR_shader_subgroup_vote", "subgroupAllEqual"),
            ballot => ("KHR_shader_subgroup_ballot", "subgroupBallot"),
            inverse_ballot => ("KHR_shader_subgroup_ballot", "subgroupInverseBallot"),
            ballot_bitfield_extract => ("KHR_shader_subgroup_ballot", "subgroupBallotBitExtract"),
            ballot_bit_count_reduce => ("KHR_shader_subgroup_ballot", "subgroupBallotBitCount"),
            ballot_bit_count_inclusive => ("KHR_shader_subgroup_ballot", "subgroupBallotInclusiveBitCount"),
            ballot_bit_count_exclusive => ("KHR_shader_subgroup_ballot", "subgroupBallotExclusiveBitCount"),
            ballot_find_lsb => ("KHR_shader_subgroup_ballot", "subgroupBallotFindLSB"),
            ballot_find_msb => ("KHR_shader_subgroup_ballot", "subgroupBallotFindMSB"),
            read_first_invocation => ("KHR_shader_subgroup_ballot", "subgroupBroadcastFirst"),
            read_invocation => ("KHR_shader_subgroup_ballot", "subgroupBroadcast"),
            shuffle => ("KHR_shader_subgroup_shuffle", "subgroupShuffle"),
            shuffle_xor => ("KHR_shader_subgroup_shuffle", "subgroupShuffleXor"),
            shuffle_up => ("KHR_shader_subgroup_shuffle_relative", "subgroupShuffleUp"),
            shuffle_down => ("KHR_shader_subgroup_shuffle_relative", "subgroupShuffleDown"),
            quad_broadcast => ("KHR_shader_subgroup_quad", "subgroupQuadBroadcast"),
            quad_swap_horizontal => ("KHR_shader_subgroup_quad", "subgroupQuadSwapHorizontal"),
            quad_swap_vertical => ("KHR_shader_subgroup_quad", "subgroupQuadSwapVertical"),
            quad_swap_diagonal => ("KHR_shader_subgroup_quad", "subgroupQuadSwapDiagonal"),
            inclusive_scan => ("KHR_shader_subgroup_arithmetic", "subgroupInclusive"),
            exclusive_scan => ("KHR_shader_subgroup_arithmetic", "subgroupExclusive"),
            reduce => match imm {
                Imm::Reduction(Reduction { cluster_size: Some(size), .. }) => {
                    args.push(Expr::fixed(format!("{size}u")));
                    ("KHR_shader_subgroup_clustered", "subgroupClustered")
                }
                _ => ("KHR_shader_subgroup_arithmetic", "subgroup"),
            },
            _ => unreachable!("portable IR has no `{}`", op.name()),
        };
        self.require(extension);
        match operand {
            Some(Scalar::I8 | Scalar::U8) => self.require("EXT_shader_subgroup_extended_types_int8"),
            Some(Scalar::I16 | Scalar::U16) => self.require("EXT_shader_subgroup_extended_types_int16"),
            Some(Scalar::I64 | Scalar::U64) => self.require("EXT_shader_subgroup_extended_types_int64"),
            Some(Scalar::F16) => self.require("EXT_shader_subgroup_extended_types_float16"),
            _ => {}
        }
        let combination = match imm {
            Imm::Reduction(Reduction { op: Some(op), .. }) => match op {
                fadd | iadd => "Add",
                fmul | imul => "Mul",
                fmin | imin | umin => "Min",
                fmax | imax | umax => "Max",
                iand => "And",
                ior => "Or",
                _ => "Xor",
            },
            _ => "",
        };
        self.call(&[name, combination].concat(), ty, &args)
    }
}
