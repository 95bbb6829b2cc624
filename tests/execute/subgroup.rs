use crate::harness::{LANES, compute_with, operands};

/// The indices and first operands of the invocations in the same wave as `i` whose second operand is odd.
fn odd_peers(i: u32, wave: u32) -> impl Iterator<Item = (u32, u32)> {
    let peers = (0..).zip(operands()).filter(move |&(other, [_, b])| other / wave == i / wave && b % 2 == 1);
    peers.map(|(other, [a, _])| (other, a))
}

fn where_odd(expression: &str, expected: impl Fn(u32, u32) -> u32) {
    compute_with(
        "",
        &format!("if (b % 2u == 1u) r = {expression};"),
        |_, b, i, wave| if b % 2 == 1 { expected(i, wave) } else { 0 },
    );
}

#[test]
fn reductions_leave_out_inactive_lanes() {
    where_odd("subgroupAdd(a)", |i, wave| odd_peers(i, wave).fold(0, |sum, (_, a)| sum.wrapping_add(a)));
    where_odd("subgroupMul(a | 1u)", |i, wave| {
        odd_peers(i, wave).fold(1, |product, (_, a)| product.wrapping_mul(a | 1))
    });
    where_odd("subgroupClusteredMax(a, 8u)", |i, wave| {
        odd_peers(i, wave).filter(|(other, _)| other / 8 == i / 8).map(|(_, a)| a).max().unwrap()
    });
    where_odd("uint(subgroupAdd(uint64_t(a)) >> 32)", |i, wave| {
        (odd_peers(i, wave).map(|(_, a)| u64::from(a)).sum::<u64>() >> 32) as u32
    });
}

#[test]
fn exchanging_a_constant_gives_it_back() {
    compute_with("", "r = subgroupShuffleXor(7u, 1u) + subgroupBroadcastFirst(20u) * a;", |a, _, _, _| {
        a.wrapping_mul(20).wrapping_add(7)
    });
}

#[test]
fn scans() {
    where_odd("subgroupInclusiveXor(a)", |i, wave| {
        odd_peers(i, wave).filter(|peer| peer.0 <= i).fold(0, |all, (_, a)| all ^ a)
    });
    where_odd("subgroupExclusiveMul(a | 1u)", |i, wave| {
        odd_peers(i, wave).filter(|peer| peer.0 < i).fold(1, |product, (_, a)| product.wrapping_mul(a | 1))
    });
    where_odd("uint(subgroupExclusiveAdd(float(a & 7u)))", |i, wave| {
        odd_peers(i, wave).filter(|peer| peer.0 < i).map(|(_, a)| a & 7).sum()
    });
}

#[test]
fn ballots_and_votes() {
    where_odd("subgroupBallotExclusiveBitCount(subgroupBallot(a > 9u))", |i, wave| {
        odd_peers(i, wave).filter(|&(other, a)| other < i && a > 9).count() as u32
    });
    where_odd(
        "subgroupBroadcastFirst(i) + 100u * uint(subgroupElect()) + 1000u * uint(subgroupAny(a == 2u))",
        |i, wave| {
            let first = odd_peers(i, wave).next().unwrap().0;
            first + 100 * u32::from(first == i) + 1000 * u32::from(odd_peers(i, wave).any(|(_, a)| a == 2))
        },
    );
}

#[test]
fn shuffles() {
    let last_of_wave = "min(gl_SubgroupSize, 80u - gl_SubgroupID * gl_SubgroupSize) - 1u";
    compute_with(
        "",
        &format!("r = subgroupShuffle(a, {last_of_wave} - gl_SubgroupInvocationID) ^ subgroupShuffleXor(b, 5u);"),
        |_, _, i, wave| {
            let first = i / wave * wave;
            operands()[((first + wave).min(LANES) - 1 - (i - first)) as usize][0] ^ operands()[i as usize ^ 5][1]
        },
    );
}
