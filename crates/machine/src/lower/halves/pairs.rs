//! Finds the half floats that could share a word: those that the same op makes, best of all from operands that share
//! words too. Most were neighbours in a vector of the source.

use ir::*;
use middle::lower::phis::for_each_feed;

/// How many of the latest instructions without a partner are tried for the next one.
const LOOK_BACK: usize = 8;
const HALF: Shape = Shape::scalar(16);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub low: Value,
    /// Of two instructions, it is the later.
    pub high: Value,
}

/// How the word with two halves is come by.
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    /// They were split from it.
    Whole,
    /// They are the pair with this index.
    Paired(usize),
    Constant,
    /// They are one value.
    Repeated,
    Joined,
}

impl Pair {
    /// Of two instructions, without the condition of a select.
    pub fn operands(self, function: &Function) -> impl Iterator<Item = Self> {
        let operands = function.args(self.low).iter().zip(function.args(self.high));
        let conditions = usize::from(function[self.low].op == Op::bcsel);
        operands.skip(conditions).map(|(&low, &high)| Self { low, high })
    }
}

/// The word that two halves were split from.
pub fn whole(function: &Function, low: Value, high: Value) -> Option<Value> {
    let is_split = function[low].op == Op::unpack_32_2x16_split_x && function[high].op == Op::unpack_32_2x16_split_y;
    (is_split && function.args(low) == function.args(high)).then(|| function.args(low)[0])
}

#[derive(Default)]
pub struct Pairs {
    /// A pair of instructions comes after those of its operands, unless they are a loop's parameters.
    pub list: Vec<Pair>,
    /// The place in the list of the pair that a value is in.
    indices: SideTable<Value, Option<u32>>,
}

impl Pairs {
    pub fn find(function: &Function, has_packed_form: &dyn Fn(Op) -> bool) -> Self {
        let mut pairs = Self::default();
        pairs.add_region(function, function.body, has_packed_form);
        pairs
    }

    pub fn is_empty(&self) -> bool {
        self.list.iter().all(|pair| self.indices[pair.low].is_none())
    }

    pub fn index_of(&self, value: Value) -> Option<usize> {
        self.indices[value].map(|index| index as usize)
    }

    pub fn with(&self, value: Value) -> Option<Pair> {
        Some(self.list[self.index_of(value)?])
    }

    pub fn dissolve(&mut self, index: usize) {
        let Pair { low, high } = self.list[index];
        self.indices[low] = None;
        self.indices[high] = None;
    }

    pub fn supply(&self, function: &Function, pair @ Pair { low, high }: Pair) -> Supply {
        let is_constant = |value: Value| matches!(function[value].op, Op::load_const | Op::undef);
        match self.index_of(low) {
            _ if whole(function, low, high).is_some() => Supply::Whole,
            Some(index) if self.list[index] == pair => Supply::Paired(index),
            _ if is_constant(low) && is_constant(high) => Supply::Constant,
            _ if low == high => Supply::Repeated,
            _ => Supply::Joined,
        }
    }

    fn add(&mut self, pair: Pair) {
        self.indices[pair.low] = Some(self.list.len() as u32);
        self.indices[pair.high] = Some(self.list.len() as u32);
        self.list.push(pair);
    }

    fn add_region(&mut self, function: &Function, region: RegionId, has_packed_form: &dyn Fn(Op) -> bool) {
        let is_candidate = |value: &Value| {
            let Inst { op, shape, .. } = function[*value];
            shape == HALF && (matches!(op, Op::fneg | Op::fabs | Op::bcsel) || has_packed_form(op))
        };
        let values = &function.regions[region];
        let mut upcoming = values.iter().copied().filter(is_candidate).skip(1);
        let mut single = Vec::new();
        for &value in values {
            if let Some(control) = function.control(value) {
                for &inner in &control.regions {
                    self.add_region(function, inner, has_packed_form);
                }
                for_each_feed(function, value, |phis, operands| self.add_phis(function, phis, operands));
                single.clear();
            } else if is_candidate(&value) {
                match self.partner(function, &single, value, upcoming.next()) {
                    Some(place) => self.add(Pair { low: single.remove(place), high: value }),
                    None => single.push(value),
                }
            }
        }
    }

    /// Neighbours are a pair if something gives them a word.
    fn add_phis(&mut self, function: &Function, phis: &[Value], operands: &[Value]) {
        for (phis, operands) in phis.windows(2).zip(operands.windows(2)) {
            let is_free = phis.iter().all(|&phi| function.shape(phi) == HALF && self.indices[phi].is_none());
            let supply = self.supply(function, Pair { low: operands[0], high: operands[1] });
            if is_free && matches!(supply, Supply::Whole | Supply::Paired(_)) {
                self.add(Pair { low: phis[0], high: phis[1] });
            }
        }
    }

    /// The place in `single` of the best low half for `high`. `next` is the candidate after it.
    fn partner(&self, function: &Function, single: &[Value], high: Value, next: Option<Value>) -> Option<usize> {
        let is_wanted_next = next.and_then(|next| self.affinity(function, Pair { low: high, high: next })) > Some(0);
        let rate = |place: usize| {
            let low = single[place];
            let affinity = self.affinity(function, Pair { low, high })?;
            let is_same_expression = function[low].origin == function[high].origin;
            let is_likely = match affinity {
                ..0 => false,
                0 => is_same_expression && place + 1 == single.len() && !is_wanted_next,
                1 => is_same_expression,
                _ => true,
            };
            is_likely.then_some((affinity, place))
        };
        let (_, place) = (single.len().saturating_sub(LOOK_BACK)..single.len()).filter_map(rate).max()?;
        Some(place)
    }

    /// How well the operands of two instructions suit one packed instruction, if it can do their work.
    fn affinity(&self, function: &Function, pair @ Pair { low, high }: Pair) -> Option<i32> {
        let op = function[low].op;
        let chooses_alike = op != Op::bcsel || function.args(low)[0] == function.args(high)[0];
        if op != function[high].op || !chooses_alike || function.args(high).contains(&low) {
            return None;
        }
        let is_in_word = |value: Value| {
            let is_split = matches!(function[value].op, Op::unpack_32_2x16_split_x | Op::unpack_32_2x16_split_y);
            is_split || self.indices[value].is_some()
        };
        let rate = |operand: Pair| match self.supply(function, operand) {
            Supply::Whole | Supply::Paired(_) => 2,
            Supply::Constant | Supply::Repeated => 1,
            Supply::Joined if is_in_word(operand.low) || is_in_word(operand.high) => -2,
            Supply::Joined => 0,
        };
        Some(pair.operands(function).map(rate).sum())
    }
}
