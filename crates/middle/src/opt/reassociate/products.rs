//! Multiplies first the constants of a product, and then the pairs of factors that other products have too:
//! `colour * a * b` takes six multiplications, and `colour * (a * b)` four.

use ir::*;
use rustc_hash::FxHashMap;

use super::{Factors, Forest, WINDOW, multiply};

/// The lesser handle is first.
type Pair = [Value; 2];

fn pair_of(first: Value, second: Value) -> Pair {
    [first.min(second), first.max(second)]
}

/// Each pair of a product's factors, with their places.
fn pairs(factors: &[Value]) -> impl Iterator<Item = (Pair, [usize; 2])> {
    let places = (0..factors.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    places.map(|[first, second]| (pair_of(factors[first], factors[second]), [first, second]))
}

/// What is known of a pair while the products are walked in order.
#[derive(Clone, Copy, Default)]
struct Sharing {
    /// How many products nearby have it.
    products: u32,
    /// Where the last of them is.
    position: u32,
    /// Their product, once it has been made.
    made: Option<Value>,
}

struct Product {
    root: Value,
    factors: Factors,
    /// For each of [`pairs`], its place in the list of all pairs.
    sharings: Vec<usize>,
}

pub fn share_factors(shader: &mut Shader, forest: &Forest) -> bool {
    let (products, mut sharings) = survey(&shader.function, forest);
    let function = &shader.function;
    let is_promising = |product: &Product| {
        let is_shared = product.sharings.iter().any(|&index| sharings[index].products > 1);
        is_shared || merged_constants(function, &product.factors).is_some()
    };
    let promising: Vec<Product> = products.into_iter().filter(is_promising).collect();
    if promising.is_empty() {
        return false;
    }
    let mut promising = promising.into_iter().peekable();
    let mut replacements = Forwarding::default();
    rewrite_where(
        shader,
        |inst| inst.op == Op::fmul,
        |b, value| {
            let Some(product) = promising.next_if(|product| product.root == value) else { return Action::Keep };
            let factors = product.factors.iter().map(|&factor| replacements.resolve(factor)).collect();
            let new = rebuild(b, factors, &product.sharings, &mut sharings);
            replacements.replace(value, new);
            Action::Replace(new)
        },
    )
}

/// The products of three or more factors, and how their pairs are shared.
fn survey(function: &Function, forest: &Forest) -> (Vec<Product>, Vec<Sharing>) {
    let mut products = Vec::new();
    let mut sharings = Vec::<Sharing>::new();
    let mut latest = FxHashMap::<Pair, usize>::default();
    for &root in &forest.products {
        let has_inner = function.args(root).iter().any(|&arg| forest.is_inner(function, arg, Op::fmul, root));
        if !has_inner || forest.is_absorbed(function, root) {
            continue;
        }
        let factors = forest.factors(function, root, root);
        let position = forest.nodes[root].position;
        let count = |(pair, _): (Pair, [usize; 2])| {
            let near = latest.get(&pair).copied().filter(|&index| position - sharings[index].position <= WINDOW);
            let index = near.unwrap_or(sharings.len());
            if near.is_none() {
                sharings.push(Sharing::default());
                latest.insert(pair, index);
            }
            if sharings[index].position != position {
                sharings[index].products += 1;
                sharings[index].position = position;
            }
            index
        };
        products.push(Product { root, sharings: pairs(&factors).map(count).collect(), factors });
    }
    (products, sharings)
}

/// The product of the constants, if there are several and it is a normal float.
fn merged_constants(function: &Function, factors: &[Value]) -> Option<f32> {
    let constants = factors.iter().filter_map(|&factor| function.scalar_constant(factor));
    let product = constants.clone().map(|bits| float_value(bits, 32)).product::<f64>() as f32;
    (constants.count() > 1 && product.is_normal()).then_some(product)
}

fn rebuild(b: &mut Builder, mut factors: Factors, indices: &[usize], sharings: &mut [Sharing]) -> Value {
    if let Some(constant) = merged_constants(b.function(), &factors) {
        factors.retain(|factor| b.function()[*factor].op != Op::load_const);
        factors.push(b.float(32, constant.into()));
        return multiply(b, &factors);
    }
    let is_constant = |place: usize| b.function()[factors[place]].op == Op::load_const;
    let candidates = pairs(&factors).zip(indices).filter(|((_, places), _)| !places.iter().copied().all(is_constant));
    let best = candidates.max_by_key(|&(_, &index)| (sharings[index].made.is_some(), sharings[index].products));
    if let Some(((_, [first, second]), &index)) = best
        && sharings[index].products > 1
    {
        let made = *sharings[index].made.get_or_insert_with(|| b.fmul(factors[first], factors[second]));
        factors.remove(second);
        factors.remove(first);
        factors.insert(0, made);
    }
    multiply(b, &factors)
}
