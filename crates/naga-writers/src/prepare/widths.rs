//! Finds the widths that a shader cannot keep in a language, and must hold in 32-bit words.

use ir::*;
use middle::lower::words::Widths;
use writers::typed::Typing;

use crate::Language;

/// The types that naga can write in no language.
const LACKING_SCALARS: [Scalar; 5] = [Scalar::I8, Scalar::U8, Scalar::I16, Scalar::U16, Scalar::F64];

/// A value's bits have no type, so where the shader uses one lacking type of a width, all types of that width go.
pub fn lacking(shader: &Shader, language: Language) -> Widths {
    let function = &shader.function;
    let typing = Typing::of(shader);
    let mut widths = Widths::default();
    widths.insert(8);
    if language == Language::Wgsl {
        widths.insert(64);
    }
    function.walk(function.body, &mut |value| {
        let Inst { op, shape, .. } = function[value];
        if let Some(id) = function[value].variable() {
            for scalar in LACKING_SCALARS {
                if shader.types.contains(shader.variables[id].ty, |ty| ty.scalar() == Some(scalar)) {
                    note_use(&mut widths, scalar);
                }
            }
        } else if shape != Shape::NONE && !matches!(op, Op::load_const | Op::undef) {
            note_use(&mut widths, typing.scalar(value));
        }
        if op.is_alu() {
            for position in 0..function.args(value).len() {
                note_use(&mut widths, typing.operand(value, position));
            }
        }
        // naga cannot write that in HLSL.
        if language == Language::Hlsl && joins_or_splits_64_bits(function, value) {
            widths.insert(64);
        }
    });
    widths
}

fn note_use(widths: &mut Widths, scalar: Scalar) {
    if LACKING_SCALARS.contains(&scalar) {
        // Pairs of bytes are packed into 16-bit integers, so bytes take those with them.
        widths.insert(scalar.bits().max(16));
    }
}

fn joins_or_splits_64_bits(function: &Function, value: Value) -> bool {
    let Inst { op, shape, .. } = function[value];
    let changes_width =
        matches!(op, Op::pack | Op::unpack | Op::imul_2x32_64 | Op::umul_2x32_64) || Op::SPLIT_PACKING.contains(&op);
    changes_width && (shape.bits == 64 || function.shape(function.args(value)[0]).bits == 64)
}
