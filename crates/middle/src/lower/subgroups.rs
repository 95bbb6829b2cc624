//! Builds the subgroup operations that chips seldom have from `ballot`, `shuffle` and `read_first_invocation`.

use ir::*;
use options::Options;

#[derive(Clone, Copy)]
pub struct SubgroupOptions {
    /// A power of two up to 64. If it is not known, masks are made for 64.
    pub size: Option<u8>,
    /// The width of the components of a `ballot` that the chip gives.
    pub ballot_bits: u8,
    /// Keeps `shuffle_xor` and `quad_broadcast` by a small constant, which a chip may do without an index.
    pub keeps_swizzles: bool,
}

impl SubgroupOptions {
    pub fn of(options: &Options) -> Self {
        Self {
            size: Some(options.subgroup_size as u8).filter(|&size| size != 0),
            ballot_bits: options.ballot_bit_size as u8,
            keeps_swizzles: false,
        }
    }
}

pub fn subgroups(shader: &mut Shader, options: SubgroupOptions) -> bool {
    let mut lowering = Lowering { options, bits: options.size.unwrap_or(64).max(32), lane: None };
    let progress = rewrite(shader, |b, value| lowering.lower(b, value).into());
    if progress {
        shader.info.subgroup_size = shader.info.subgroup_size.or(options.size);
    }
    progress
}

struct Lowering {
    options: SubgroupOptions,
    /// The width of a mask.
    bits: u8,
    lane: Option<VarId>,
}

impl Lowering {
    fn lane(&mut self, b: &mut Builder) -> Value {
        let id = *self.lane.get_or_insert_with(|| {
            b.shader.system_value(Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", TypeId::UINT)
        });
        let deref = b.deref_var(id);
        b.load(deref)
    }

    fn ballot(&self, b: &mut Builder, condition: Value) -> Value {
        let ballot = b.emit(Op::ballot, self.ballot_shape(), Imm::None, &[condition]);
        self.mask(b, ballot)
    }

    fn ballot_shape(&self) -> Shape {
        Shape::new(self.options.ballot_bits, self.bits.div_ceil(self.options.ballot_bits))
    }

    fn mask(&self, b: &mut Builder, ballot: Value) -> Value {
        reshape_ballot(b, ballot, Shape::scalar(self.bits))
    }

    fn lower(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        Some(match op {
            Op::load_deref if b.shader.pointee(args[0]).mode == Mode::In => return self.system_value(b, args[0]),
            Op::elect => {
                let all = b.bool(true);
                expr!(b, (ieq (find_lsb {self.ballot(b, all)}) {self.lane(b)}))
            }
            Op::vote_any => expr!(b, (ine {self.ballot(b, args[0])} 0)),
            Op::vote_all => {
                let dissent = b.inot(args[0]);
                expr!(b, (ieq {self.ballot(b, dissent)} 0))
            }
            Op::vote_ieq | Op::vote_feq => {
                let first = b.emit(Op::read_first_invocation, b.shape(args[0]), Imm::None, &args);
                let differs = if op == Op::vote_ieq { b.ine(args[0], first) } else { b.fneu(args[0], first) };
                let dissent = b.fold_channels(Op::ior, differs);
                expr!(b, (ieq {self.ballot(b, dissent)} 0))
            }
            Op::ballot if shape != self.ballot_shape() => {
                let mask = self.ballot(b, args[0]);
                reshape_ballot(b, mask, shape)
            }
            Op::inverse_ballot => expr!(b, (ine (iand (ushr {self.mask(b, args[0])} {self.lane(b)}) 1) 0)),
            Op::ballot_bitfield_extract => expr!(b, (ine (iand (ushr {self.mask(b, args[0])} {args[1]}) 1) 0)),
            Op::ballot_bit_count_reduce => expr!(b, (bit_count {self.within_subgroup(b, args[0])})),
            Op::ballot_find_lsb => expr!(b, (find_lsb {self.within_subgroup(b, args[0])})),
            Op::ballot_find_msb => expr!(b, (ufind_msb {self.within_subgroup(b, args[0])})),
            Op::ballot_bit_count_inclusive | Op::ballot_bit_count_exclusive => {
                let first_left_out = b.int(self.bits, if op == Op::ballot_bit_count_inclusive { -2 } else { -1 });
                expr!(b, (bit_count (iand {self.mask(b, args[0])} (inot (ishl first_left_out {self.lane(b)})))))
            }
            Op::shuffle_xor | Op::shuffle_up | Op::shuffle_down | Op::quad_broadcast => {
                let index = self.source_lane(b, op, args[1])?;
                b.emit(Op::shuffle, shape, Imm::None, &[args[0], index])
            }
            _ => return None,
        })
    }

    /// The invocation that a relative shuffle reads, or `None` if the op is to stay.
    fn source_lane(&mut self, b: &mut Builder, op: Op, by: Value) -> Option<Value> {
        let constant = b.function().scalar_constant(by);
        let keeps_swizzles = self.options.keeps_swizzles;
        let stays = match op {
            Op::shuffle_xor => keeps_swizzles && matches!(constant, Some(..32)),
            // A shuffle would not wake the helpers of a quad, so it is used only where a back end asks.
            Op::quad_broadcast => !keeps_swizzles || matches!(constant, Some(..4)),
            _ => false,
        };
        if stays {
            return None;
        }
        let lane = self.lane(b);
        Some(match op {
            Op::shuffle_xor => b.ixor(lane, by),
            Op::shuffle_up => b.isub(lane, by),
            Op::shuffle_down => b.iadd(lane, by),
            _ => expr!(b, (ior (iand lane {!3}) by)),
        })
    }

    /// The bits of a ballot that stand for invocations.
    fn within_subgroup(&self, b: &mut Builder, ballot: Value) -> Value {
        let mask = self.mask(b, ballot);
        match self.options.size {
            Some(size) if size < self.bits => return expr!(b, (iand mask {(1u32 << size) - 1})),
            Some(_) => return mask,
            None => {}
        }
        let id = b.shader.system_value(Builtin::SubgroupSize, "gl_SubgroupSize", TypeId::UINT);
        let size = b.deref_var(id);
        let all = b.int(self.bits, -1);
        expr!(b, (iand mask (ushr all (ineg {b.load(size)}))))
    }

    fn system_value(&mut self, b: &mut Builder, deref: Value) -> Option<Value> {
        let variable = &b.shader.variables[b.shader.root_variable(deref)?];
        let builtin = variable.decorations.builtin?;
        let shape = b.shader.types.shape(variable.ty)?;
        if builtin == Builtin::SubgroupSize {
            return self.options.size.map(|size| b.word(size.into()));
        }
        if !builtin.is_subgroup_mask() {
            return None;
        }
        let own = expr!(b, (ishl {b.int(self.bits, 1)} {self.lane(b)}));
        let mask = match builtin {
            Builtin::SubgroupEqMask => own,
            Builtin::SubgroupGeMask => b.ineg(own),
            Builtin::SubgroupGtMask => expr!(b, (ineg (ishl own 1))),
            Builtin::SubgroupLeMask => expr!(b, (iadd (ishl own 1) {-1})),
            _ => expr!(b, (iadd own {-1})),
        };
        let mask = self.within_subgroup(b, mask);
        Some(super::io::load_whole_vector(b, deref, |b, _| reshape_ballot(b, mask, shape)))
    }
}

/// The same low bits in another shape, padded with zeros. No subgroup has more than 64 invocations.
fn reshape_ballot(b: &mut Builder, ballot: Value, shape: Shape) -> Value {
    let from = b.shape(ballot);
    let first = b.channel(ballot, 0);
    let zero = b.word(0);
    let words = match (from.bits, from.components) {
        _ if from == shape => return ballot,
        (64, _) => [b.unpack_64_2x32_split_x(first), b.unpack_64_2x32_split_y(first), zero, zero],
        (_, 1) => [first, zero, zero, zero],
        _ => [first, b.channel(ballot, 1), zero, zero],
    };
    if shape.bits == 64 { b.pack_64_2x32_split(words[0], words[1]) } else { b.vec(&words[..shape.components.into()]) }
}
