//! `:profile` on the CPU.

use crate::{after, column, transcript};

/// It spends nearly all its time on the line with the sine, and allocates on the two after the loop.
const WAVES: &str = "
import math, time
def waves(seconds):
    total, end = 0.5, time.perf_counter() + seconds
    while time.perf_counter() < end:
        for i in range(10000):
            total = math.sin(math.sin(math.sin(total + 1e6)))
    words = [str(i + 1000) for i in range(50)]
    return len(words) + (total > 9)";

#[test]
fn time_and_allocations_go_to_their_lines() {
    for backend in ["cranelift", "llvm"] {
        let mut session = after(&[WAVES, &format!(":backend {backend}")]);
        let [sources, shares, tiers, allocations] =
            ["source", "share", "tier", "allocations"].map(|name| column(&mut session, ":profile waves(0.1)", name));
        let largest = |shares: &[String]| shares.iter().filter_map(|it| it.parse::<f64>().ok()).fold(0.0, f64::max);
        assert!(largest(&shares) > 0.5 && tiers.iter().any(|it| it.contains("runtime")), "{shares:?} {tiers:?}");
        assert!(sources.iter().any(|it| it.contains("math.sin")), "{sources:?}");
        let mut counts = allocations.iter().filter_map(|it| it.split(' ').next()?.parse::<u32>().ok());
        assert!(counts.any(|count| (50..60).contains(&count)), "{allocations:?}");
    }
}

#[test]
fn a_function_is_shown_in_the_tier_that_it_had_reached() {
    let source = "
def collatz(limit):
    steps = 0
    for start in range(1, limit):
        while start != 1:
            start = 3 * start + 1 if start & 1 else start >> 1
            steps += 1
    return steps";
    let mut session = after(&[source, ":backend eager", "collatz(100)\ncollatz(100)", ":backend auto"]);
    let tiers = column(&mut session, ":profile collatz(200000)", "tier").join(" ");
    assert!(tiers.contains("llvm") && !tiers.contains("cranelift"), "{tiers}");
}

#[test]
fn a_profile_that_fails_leaves_the_usual_code() {
    let mut session = after(&[WAVES, "waves(0.0)"]);
    assert!(session.eval(":profile waves(0.01) // 0").unwrap_err().to_string().contains("ZeroDivisionError"));
    assert_eq!(transcript(&mut session, &["waves(0.0)"]), "50\n");
}
