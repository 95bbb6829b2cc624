//! Takes common factors out of sums, and begins a sum with a term that is no product, so that every product is fused.

use ir::*;
use smallvec::SmallVec;

use super::{Factors, Forest, MAX_LEAVES, multiply};

#[derive(Clone)]
struct Term {
    is_negated: bool,
    factors: Factors,
}

type Terms = SmallVec<[Term; MAX_LEAVES]>;

impl Term {
    fn is_product(&self) -> bool {
        self.factors.len() > 1
    }

    fn has_factor(&self, factor: Value) -> bool {
        self.is_product() && self.factors.contains(&factor)
    }
}

pub fn regroup(shader: &mut Shader, forest: &Forest) -> bool {
    let function = &shader.function;
    let mut improvable = Vec::new();
    for &root in forest.sums.iter().filter(|&&sum| !forest.is_absorbed(function, sum)) {
        if let Some(terms) = improvable_terms(function, forest, root) {
            improvable.push((root, terms));
        }
    }
    if improvable.is_empty() {
        return false;
    }
    // The first to be reached is on top.
    improvable.reverse();
    let mut replacements = Forwarding::default();
    rewrite_where(
        shader,
        |inst| inst.op == Op::fadd,
        |b, value| {
            let Some((_, mut terms)) = improvable.pop_if(|(root, _)| *root == value) else { return Action::Keep };
            for factor in terms.iter_mut().flat_map(|term| &mut term.factors) {
                *factor = replacements.resolve(*factor);
            }
            let new = build(b, terms);
            replacements.replace(value, new);
            Action::Replace(new)
        },
    )
}

/// The terms of a sum, if it can be made with fewer instructions than it has.
fn improvable_terms(function: &Function, forest: &Forest, root: Value) -> Option<Terms> {
    let mut tree = Tree { function, forest, root, terms: Terms::new(), sums: 0, instructions: 0 };
    tree.add_sum(root, false);
    let has_two_products = tree.terms.iter().filter(|term| term.is_product()).count() > 1;
    if has_two_products && least_cost(&tree.terms) < tree.instructions { Some(tree.terms) } else { None }
}

struct Tree<'a> {
    function: &'a Function,
    forest: &'a Forest,
    root: Value,
    terms: Terms,
    sums: usize,
    /// How many it takes as it stands.
    instructions: usize,
}

impl Tree<'_> {
    fn add_sum(&mut self, sum: Value, is_negated: bool) {
        self.sums += 1;
        let mut is_fused = false;
        for &arg in self.function.args(sum) {
            is_fused |= self.add(arg, is_negated);
        }
        self.instructions += usize::from(!is_fused);
    }

    /// Tells whether the operand is a product.
    fn add(&mut self, value: Value, is_negated: bool) -> bool {
        let is_inner = |op| self.forest.is_inner(self.function, value, op, self.root);
        if is_inner(Op::fneg) {
            return self.add(self.function.args(value)[0], !is_negated);
        }
        if is_inner(Op::fadd) && self.sums + 1 < MAX_LEAVES {
            self.add_sum(value, is_negated);
            return false;
        }
        let is_product = is_inner(Op::fmul);
        let factors =
            if is_product { self.forest.factors(self.function, value, self.root) } else { short_copy(&[value]) };
        self.instructions += factors.len() - 1;
        self.terms.push(Term { is_negated, factors });
        is_product
    }
}

/// In instructions, with nothing taken out. Each addition but the first can take a product for nothing.
fn plain_cost(terms: &[Term]) -> usize {
    let multiplications: usize = terms.iter().map(|term| term.factors.len() - 1).sum();
    let additions = terms.len() - 1;
    let fused = terms.iter().filter(|term| term.is_product()).count().min(additions);
    multiplications + additions - fused
}

fn least_cost(terms: &[Term]) -> usize {
    Factoring::best(terms).map_or_else(|| plain_cost(terms), |factoring| factoring.cost)
}

/// `factor * (inner) + rest`
struct Factoring {
    inner: Terms,
    /// Its last term is that product. The second factor there stands in for the inner sum.
    rest: Terms,
    cost: usize,
}

impl Factoring {
    /// By the factor that most terms have, if that saves anything.
    fn best(terms: &[Term]) -> Option<Self> {
        let count = |factor| terms.iter().filter(|term| term.has_factor(factor)).count();
        let candidates = terms.iter().filter(|term| term.is_product()).flat_map(|term| &term.factors);
        let &factor = candidates.max_by_key(|&&factor| count(factor)).filter(|&&factor| count(factor) > 1)?;

        let (mut inner, mut rest): (Terms, Terms) = terms.iter().cloned().partition(|term| term.has_factor(factor));
        for Term { factors, .. } in &mut inner {
            factors.remove(factors.iter().position(|&known| known == factor)?);
        }
        rest.push(Term { is_negated: false, factors: Factors::from_slice(&[factor, factor]) });
        let cost = least_cost(&inner) + plain_cost(&rest);
        (cost < plain_cost(terms)).then_some(Self { inner, rest, cost })
    }
}

fn build(b: &mut Builder, terms: Terms) -> Value {
    let Some(Factoring { inner, mut rest, .. }) = Factoring::best(&terms) else { return add_up(b, terms) };
    rest.last_mut().expect("the factored term").factors[1] = build(b, inner);
    add_up(b, rest)
}

fn add_up(b: &mut Builder, mut terms: Terms) -> Value {
    if let Some(plain) = terms.iter().position(|term| !term.is_product()) {
        terms[..=plain].rotate_right(1);
    }
    let mut sum = None;
    for Term { is_negated, factors } in terms {
        let product = multiply(b, &factors);
        let term = if is_negated { b.fneg(product) } else { product };
        sum = Some(sum.map_or(term, |sum| b.fadd(sum, term)));
    }
    sum.expect("a term")
}
