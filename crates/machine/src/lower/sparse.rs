//! In the IR a sparse lookup is two instructions, one for the residency code and then one for the texel. Hardware gives both
//! at once. On every target a code of zero says that all texels were there.

use ir::*;

/// The lookups whose two halves can be one instruction.
#[derive(Default)]
pub struct SparseLookups(Vec<Pair>);

struct Pair {
    code: Value,
    texel: Value,
    /// What takes the texel's place, once the code has been lowered.
    lowered: Option<Value>,
}

impl SparseLookups {
    pub const OPS: &[Op] = &[Op::is_sparse_texels_resident, Op::image_deref_residency];

    pub fn of(function: &Function) -> Self {
        let codes = function.filter(|value| function[value].gives_residency());
        let pair = |code| Some(Pair { code, texel: function.texel_of_code(code)?, lowered: None });
        Self(codes.into_iter().filter_map(pair).collect())
    }

    /// What the lookup for a code is to give besides.
    pub fn texel_shape(&self, function: &Function, code: Value) -> Shape {
        self.0.iter().find(|pair| pair.code == code).map_or(Shape::new(32, 4), |pair| function.shape(pair.texel))
    }

    /// Notes the texel that the lookup for a code has given.
    pub fn share(&mut self, code: Value, texel: Value) {
        if let Some(pair) = self.0.iter_mut().find(|pair| pair.code == code) {
            pair.lowered = Some(texel);
        }
    }

    /// What takes the place of a texel that has come with its code.
    pub fn shared(&self, texel: Value) -> Option<Value> {
        self.0.iter().find(|pair| pair.texel == texel)?.lowered
    }
}

/// The lookup itself, if a texel is only some of its channels.
pub fn unswizzled(function: &Function, texel: Value) -> Value {
    if function[texel].op == Op::mov { function.args(texel)[0] } else { texel }
}
