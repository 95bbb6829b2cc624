//! Inputs and outputs as the words that pass between stages, which no lowering changes.
//!
//! A 64-bit scalar takes two words. A narrower one is widened to a word: a half float to a float, and an integer by
//! its sign.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::*;

/// The location that stands for the second source of blending. No draw buffer has it.
pub const SECOND_SOURCE: u32 = 8;

/// Four words that pass from one stage to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Varying {
    Location(u32),
    /// A built-in, and which four of its elements.
    Builtin(Builtin, u32),
}

/// One word of a varying: the varying, and which of its four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Channel(pub Varying, pub u8);

impl Channel {
    /// The word at an offset into a built-in or, without one, into all locations.
    pub fn at(builtin: Option<Builtin>, word: u32) -> Self {
        let varying = match builtin {
            Some(builtin) => Varying::Builtin(builtin, word / 4),
            None => Varying::Location(word / 4),
        };
        Self(varying, (word % 4) as u8)
    }
}

/// The words of a vertex, a patch or a fragment. Those that are missing are undefined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Varyings(pub BTreeMap<Channel, u32>);

impl Varyings {
    pub fn get(&self, channel: Channel) -> Option<u32> {
        self.0.get(&channel).copied()
    }

    pub fn set(&mut self, channel: Channel, word: Option<u32>) {
        match word {
            Some(word) => self.0.insert(channel, word),
            None => self.0.remove(&channel),
        };
    }

    pub fn builtin(&self, builtin: Builtin, word: u32) -> Option<u32> {
        self.get(Channel::at(Some(builtin), word))
    }

    pub fn set_builtin(&mut self, builtin: Builtin, words: &[u32]) {
        for (index, &word) in (0..).zip(words) {
            self.0.insert(Channel::at(Some(builtin), index), word);
        }
    }
}

/// Where one scalar of an input or output is, and how it is interpolated.
#[derive(Clone, Copy, Debug)]
pub struct VaryingScalar {
    pub first: Channel,
    pub scalar: Scalar,
    pub interpolation: Option<Interpolation>,
}

impl VaryingScalar {
    pub fn channels(self) -> impl Iterator<Item = Channel> {
        let Channel(varying, first) = self.first;
        (0..self.scalar.bits().div_ceil(32)).map(move |word| Channel(varying, first + word))
    }

    /// The scalar's bits, from whatever gives its words.
    pub fn read(self, mut word: impl FnMut(Channel) -> Option<u32>) -> Option<u64> {
        let mut bits = 0;
        for (channel, shift) in self.channels().zip([0, 32]) {
            bits |= u64::from(word(channel)?) << shift;
        }
        Some(match self.scalar {
            Scalar::Bool => u64::from(bits != 0),
            Scalar::F16 => float_bits(float_value(bits, 32), 16),
            other => truncate(bits, other.bits()),
        })
    }

    pub fn write(self, varyings: &mut Varyings, bits: Option<u64>) {
        let widened = bits.map(|bits| match self.scalar {
            Scalar::F16 => float_bits(float_value(bits, 16), 32),
            other if other.is_signed() => sign_extend(bits, other.bits()) as u64,
            _ => bits,
        });
        for (channel, shift) in self.channels().zip([0, 32]) {
            varyings.set(channel, widened.map(|bits| (bits >> shift) as u32));
        }
    }
}

impl Decorations {
    /// The built-in that this is, unless it is one of those that have locations.
    pub fn unlocated_builtin(&self) -> Option<Builtin> {
        self.builtin.filter(|builtin| !matches!(builtin, Builtin::FixedFunction | Builtin::FragData))
    }

    /// In words, four to a location.
    pub fn first_word(&self) -> u32 {
        if self.unlocated_builtin().is_some() {
            return 0;
        }
        let location = self.location.unwrap_or(0) + SECOND_SOURCE * self.index.unwrap_or(0);
        4 * location + self.component.unwrap_or(0)
    }
}

impl Shader {
    /// Whether an input comes from the hardware, rather than from a stage or a buffer before.
    pub fn is_system_value(&self, variable: &Variable) -> bool {
        use Builtin::*;
        if variable.mode != Mode::In {
            return false;
        }
        match variable.decorations.unlocated_builtin() {
            None => false,
            Some(TessLevelOuter | TessLevelInner | ClipDistance | CullDistance | PointCoord | ViewportIndex) => false,
            Some(PrimitiveId) => self.stage != Stage::Fragment,
            Some(_) => !variable.decorations.per_vertex,
        }
    }

    /// Whether an input makes a fragment shader run for each sample. Naming it is enough, even if its value is unused.
    pub fn asks_for_samples(&self, variable: &Variable) -> bool {
        if self.stage != Stage::Fragment || variable.mode != Mode::In {
            return false;
        }
        let members = self.types.fields(self.types.without_arrays(variable.ty));
        variable.decorations.sample
            || matches!(variable.decorations.builtin, Some(Builtin::SampleId | Builtin::SamplePosition))
            || members.iter().any(|member| member.decorations.sample)
    }

    pub fn runs_per_sample(&self) -> bool {
        self.variables.values().any(|variable| self.asks_for_samples(variable))
    }

    /// Whether the shader runs for each sample, although no instruction is left that says so.
    pub fn has_idle_sample_inputs(&self) -> bool {
        let asks = |value| self.function[value].variable().is_some_and(|id| self.asks_for_samples(&self.variables[id]));
        self.runs_per_sample() && !self.function.any(asks)
    }

    /// The variable of a system value, which is declared if it was not.
    pub fn system_value(&mut self, builtin: Builtin, name: &str, ty: TypeId) -> VarId {
        let is_wanted = |variable: &Variable| variable.decorations.builtin == Some(builtin) && variable.ty == ty;
        if let Some((id, _)) = self.variables.iter().find(|(_, variable)| is_wanted(variable)) {
            return id;
        }
        let mut variable = Variable::new(name, ty, Mode::In);
        variable.decorations.builtin = Some(builtin);
        self.variables.push(variable)
    }

    /// The type of an input or output for one vertex.
    pub fn varying_type(&self, variable: &Variable) -> TypeId {
        match self.types.elements(variable.ty) {
            Some((element, _)) if variable.decorations.per_vertex => element,
            _ => variable.ty,
        }
    }

    /// The scalars of an input or output for one vertex, in declaration order.
    pub fn varying_scalars(&self, variable: &Variable) -> Vec<VaryingScalar> {
        let decorations = &variable.decorations;
        let mut walk = Walk { types: &self.types, builtin: decorations.unlocated_builtin(), scalars: Vec::new() };
        walk.visit(self.varying_type(variable), decorations.first_word(), 0, decorations.interpolation);
        walk.scalars
    }
}

struct Walk<'a> {
    types: &'a Types,
    builtin: Option<Builtin>,
    scalars: Vec<VaryingScalar>,
}

impl Walk<'_> {
    /// Members have locations as in the first of an array of blocks, which begins `skipped` words earlier.
    fn visit(&mut self, ty: TypeId, mut word: u32, skipped: u32, interpolation: Option<Interpolation>) {
        let types = self.types;
        if let Some((element, length)) = types.elements(ty) {
            let stride = types.varying_stride(ty, self.builtin.is_some());
            for index in 0..length {
                self.visit(element, word + index * stride, skipped + index * stride, interpolation);
            }
        } else if types.as_struct(ty).is_some() {
            for Field { ty, decorations, .. } in types.fields(ty) {
                if decorations.location.is_some() {
                    word = skipped + decorations.first_word();
                }
                self.visit(*ty, word, skipped, decorations.interpolation.or(interpolation));
                word = 4 * (word / 4 + types.location_count(*ty));
            }
        } else if types.scalar_count(ty) > 0 {
            let scalar = types[ty].scalar().unwrap_or(Scalar::U64);
            self.scalars.push(VaryingScalar { first: Channel::at(self.builtin, word), scalar, interpolation });
        }
    }
}

impl Types {
    /// The words from one element of an input or output to the next. A built-in's arrays are packed.
    pub fn varying_stride(&self, outer: TypeId, is_builtin: bool) -> u32 {
        let element = self.elements(outer).map_or(outer, |(element, _)| element);
        let is_packed = is_builtin || self.shape(outer).is_some();
        match self.shape(element) {
            Some(shape) if is_packed => u32::from(shape.bits.div_ceil(32) * shape.components),
            _ => 4 * self.location_count(element),
        }
    }
}
