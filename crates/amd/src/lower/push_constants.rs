//! Gives words of the push constants the user SGPRs that no other argument needs. Needs IR without dead code.

use std::collections::BTreeSet;

use ir::*;

use crate::abi::{self, Argument};
use crate::generation::Generation;
use crate::intrinsic::{Access, Intrinsic, Intrinsics, Space};

pub(super) fn declared_bytes(shader: &Shader) -> u32 {
    let blocks = shader.variables.values().filter(|variable| variable.mode == Mode::PushConstant);
    let bytes = |block: &Variable| Some(shader.types.extent(block.ty, shader.types.block_rules(block.ty)?).size);
    blocks.filter_map(bytes).max().unwrap_or(0)
}

pub fn is_push_constant_pointer(function: &Function, intrinsics: &Intrinsics, value: Value) -> bool {
    function[value].op == Op::pack_64_2x32_split
        && intrinsics.of(function, function.args(value)[0]) == Some(Intrinsic::Argument(Argument::PushConstants))
}

pub(super) fn inline(shader: &mut Shader, intrinsics: &mut Intrinsics, generation: &Generation) -> bool {
    let Needs { mut arguments, offsets, has_other_loads } = Needs::of(&shader.function, intrinsics);
    // Spilling may yet show that this is needed.
    if generation.memory.sets_up_scratch {
        arguments.insert(Argument::Scratch);
    }
    let room = abi::user_sgprs(shader.stage).saturating_sub(arguments.len());
    // The pointer has an SGPR too, unless nothing is left behind it.
    let frees_pointer = !has_other_loads && offsets.len() <= room + 1;
    let inlined: BTreeSet<u32> = offsets.into_iter().take(room + usize::from(frees_pointer)).collect();
    rewrite_where(
        shader,
        |inst| inst.op == Op::target_value,
        |b, value| {
            let offset = word_offset(b.function(), intrinsics, value).filter(|offset| inlined.contains(offset));
            let argument = offset.map(|offset| intrinsics.intern(Intrinsic::Argument(Argument::PushConstant(offset))));
            argument.map(|argument| b.emit(Op::target_value, Shape::WORD, argument, &[])).into()
        },
    )
}

/// Of a load of a whole word of the push constants, if that is constant.
fn word_offset(function: &Function, intrinsics: &Intrinsics, value: Value) -> Option<u32> {
    let Intrinsic::Load(Access { space: Space::Global, offset, bytes: 4, .. }) = intrinsics.of(function, value)? else {
        return None;
    };
    let &[pointer, further] = function.args(value) else { return None };
    let further =
        function.scalar_constant(further).filter(|_| is_push_constant_pointer(function, intrinsics, pointer))?;
    offset.checked_add(further as u32)
}

#[derive(Default)]
struct Needs {
    /// Those in user SGPRs.
    arguments: BTreeSet<Argument>,
    /// Of the words that could be in SGPRs.
    offsets: BTreeSet<u32>,
    has_other_loads: bool,
}

impl Needs {
    fn of(function: &Function, intrinsics: &Intrinsics) -> Self {
        let mut needs = Self::default();
        function.walk(function.body, &mut |value| match intrinsics.of(function, value) {
            Some(Intrinsic::Argument(argument)) if argument.is_user_sgpr() => _ = needs.arguments.insert(argument),
            Some(Intrinsic::Load(_)) => match word_offset(function, intrinsics, value) {
                Some(offset) => _ = needs.offsets.insert(offset),
                None => {
                    needs.has_other_loads |= is_push_constant_pointer(function, intrinsics, function.args(value)[0])
                }
            },
            _ => {}
        });
        needs
    }
}
