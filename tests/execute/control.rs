use crate::harness::{compute, compute_with};

#[test]
fn a_loop_that_lanes_leave_at_different_times() {
    compute("for (uint x = (a & 63u) + 1u; x != 1u; r++) x = x % 2u == 0u ? x / 2u : 3u * x + 1u;", |a, _| {
        let next = |&x: &u32| (x != 1).then_some(if x % 2 == 0 { x / 2 } else { 3 * x + 1 });
        std::iter::successors(Some((a & 63) + 1), next).count() as u32 - 1
    });
}

#[test]
fn a_uniform_counter_differs_after_a_divergent_break() {
    compute("uint k = 0u; for (; k < 8u * n; k++) if ((a >> k % 32u & 1u) != 0u) break; r = k;", |a, _| {
        (0..40).find(|k| a >> (k % 32) & 1 != 0).unwrap_or(40)
    });
}

#[test]
fn continue_and_break_in_nested_loops() {
    let statements = "for (uint x = 0u; x < n + (a & 3u); x++) {
        if ((b >> x & 1u) == 0u) continue;
        for (uint y = 0u; y < 9u; y++) {
            if (y == (a & 7u)) continue;
            if (n == 5u) { if (x + y > (b & 15u)) break; }
            r += x * y + 1u;
        }
        if (r > 60u) break;
        r ^= 1u;
    }";
    compute(statements, |a, b| {
        let mut r = 0;
        for x in (0..5 + (a & 3)).filter(|x| b >> x & 1 != 0) {
            r += (0..9).filter(|&y| y != a & 7).take_while(|y| x + y <= b & 15).map(|y| x * y + 1).sum::<u32>();
            if r > 60 {
                break;
            }
            r ^= 1;
        }
        r
    });
}

#[test]
fn loop_parameters_that_exchange_values() {
    compute(
        "uint x = a, y = b, z = n; for (uint k = 0u; k < (a & 7u); k++) { uint t = x; x = y; y = z; z = t; } r = x - 2u * y;",
        |a, b| {
            let mut values = [a, b, 5];
            values.rotate_left((a & 7) as usize % 3);
            values[0].wrapping_sub(values[1].wrapping_mul(2))
        },
    );
}

#[test]
fn booleans_that_cross_divergent_branches() {
    let statements = "bool odd = false, seen = a > b;
        for (uint k = 0u; k < (b & 7u); k++) {
            if ((a >> k & 1u) != 0u) { odd = !odd; if (k == 4u) { seen = true; break; } } else { seen = seen != odd; }
        }
        r = uint(odd) + 2u * uint(seen);";
    compute(statements, |a, b| {
        let mut odd = false;
        let mut seen = a > b;
        for k in 0..b & 7 {
            if a >> k & 1 == 0 {
                seen ^= odd;
                continue;
            }
            odd = !odd;
            if k == 4 {
                seen = true;
                break;
            }
        }
        u32::from(odd) + 2 * u32::from(seen)
    });
}

#[test]
fn early_returns_and_a_switch_that_falls_through() {
    let function = "uint pick(uint a, inout uint b) {
        switch (a % 5u) {
            case 0u: b += 1u;
            case 1u: b *= 3u; break;
            case 3u: for (uint k = 0u; k < 40u; k++) if (k * k > (b & 255u)) return k;
            default: return 77u;
        }
        return b & 15u;
    }";
    compute_with(function, "r = pick(a, b); r += b;", |a, b, _, _| {
        let tripled = b.wrapping_add(u32::from(a % 5 == 0)).wrapping_mul(3);
        match a % 5 {
            0 | 1 => tripled.wrapping_add(tripled & 15),
            3 => b.wrapping_add((b & 255).isqrt() + 1),
            _ => b.wrapping_add(77),
        }
    });
}

/// Each round of the divergence analysis moves one link along the chain, and it is longer than the rounds allowed.
#[test]
fn a_divergent_value_passes_along_a_long_chain_of_loop_variables() {
    let shifts = String::from_iter((0..40).map(|link| format!("x[{link}] = x[{}] + 1u;", link + 1)));
    let statements =
        format!("uint x[41] = {{}}; for (uint k = 0u; k < 9u * n; k++) {{ {shifts} x[40] = a + k; }} r = x[0];");
    compute(&statements, |a, _| a.wrapping_add(4 + 40));
}

#[test]
fn values_live_through_rows_of_branches_and_loops() {
    let numbered = |line: &dyn Fn(u32) -> String| String::from_iter((0..40).map(line));
    let made = numbered(&|k| format!("uint lane{k} = a * {k}u + b, wave{k} = n * {k}u;"));
    let used = numbered(&|k| {
        format!(
            "if ((b >> {k} % 32 & 1u) == 1u) for (uint y = 0u; y < (a & 3u); y++) r += lane{k} ^ wave{k};
            if (r % 5u == 4u) break;"
        )
    });
    compute(&format!("{made} for (uint x = 3u; x < n; x++) {{ {used} }}"), |a, b| {
        let mut r = 0u32;
        for k in (0..40).chain(0..40) {
            let term = a.wrapping_mul(k).wrapping_add(b) ^ (5 * k);
            r = r.wrapping_add(term.wrapping_mul((b >> (k % 32) & 1) * (a & 3)));
            if r % 5 == 4 {
                break;
            }
        }
        r
    });
}

#[test]
fn values_live_past_many_exits_of_a_loop() {
    let exits = String::from_iter((1..100).map(|k| format!("r += a >> {k} % 32; if ((r + b) % 127u == {k}u) break;")));
    compute(&format!("uint kept = a * b; do {{ {exits} r ^= kept; }} while (r == n);"), |a, b| {
        let mut r = 0u32;
        for k in 1..100 {
            r = r.wrapping_add(a >> (k % 32));
            if r.wrapping_add(b) % 127 == k {
                return r;
            }
        }
        r ^ a.wrapping_mul(b)
    });
}

#[test]
fn values_from_before_a_loop_outlive_its_many_continues() {
    let made = String::from_iter((0..20).map(|n| format!("uint v{n} = a * {}u + b;", 2 * n + 3)));
    let steps =
        String::from_iter((0..20).map(|n| format!("if (((r ^ k) & 31u) == {n}u) continue; r = r * 3u + v{n};")));
    compute(&format!("{made} for (uint k = 0u; k < n; k++) {{ if (r == 7u) break; {steps} }}"), |a, b| {
        let mut r = 0u32;
        for k in 0..5 {
            if r == 7 {
                break;
            }
            for n in 0..20 {
                if (r ^ k) & 31 == n {
                    break;
                }
                r = r.wrapping_mul(3).wrapping_add(a.wrapping_mul(2 * n + 3).wrapping_add(b));
            }
        }
        r
    });
}
