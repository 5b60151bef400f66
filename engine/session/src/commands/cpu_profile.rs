//! The CPU's side of `:profile`: each source line's share of the time, its tiers and its allocations.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use jitpad_jit::{Line, Profile, line_of};
use jitpad_output::{Entry, Output, Tone, format_duration};

use super::call::{Call, Result};
use super::{listing, timing};
use crate::HostProfile;

/// A profile with less time than this has too few samples to go by.
const MIN_TIME: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Cost {
    tiers: IndexMap<&'static str, Duration>,
    allocations: u64,
    bytes: u64,
}

pub fn show(call: &mut Call<'_, '_>, profile: Profile, host: Option<HostProfile>, compiling: Duration) -> Result {
    let sources = &call.workspace.engine().compiler.sources;
    let mut lines = BTreeMap::<Line, Cost>::new();
    for (&(span, tier), &time) in &profile.native {
        if let Some(span) = span {
            *lines.entry(line_of(span, sources)).or_default().tiers.entry(tier).or_default() += time;
        }
    }
    for (&span, &(allocations, bytes)) in &profile.allocations {
        let cost = lines.entry(line_of(span, sources)).or_default();
        cost.allocations += allocations;
        cost.bytes += bytes;
    }
    // Showing the value allocates, which is no cost of the user's code.
    lines.retain(|&line, cost| line != line_of(call.span, sources) || !cost.tiers.is_empty());
    let native: Duration = profile.native.values().sum();
    let mut parts = vec![(native, "in native code")];
    if let Some(HostProfile { lines: interpreted, in_hooks }) = host {
        for (line, time) in interpreted {
            *lines.entry(line).or_default().tiers.entry("CPython").or_default() += time;
        }
        parts.push((profile.in_host.saturating_sub(in_hooks), "in CPython"));
        parts.push((profile.in_engine.saturating_sub(compiling) + in_hooks, "crossing between them"));
    }
    let total: Duration = parts.iter().map(|&(time, _)| time).sum();

    if !lines.is_empty() {
        let notes = lines.into_iter().map(|(line, cost)| (line, entries(cost, total))).collect();
        (call.sink)(Output::Table(listing::annotated("", &["time", "share", "tier", "allocations"], notes, sources)));
    }
    let parts = parts.into_iter().chain([(compiling, "compiling")]);
    let summary: Vec<String> = parts.map(|(time, what)| format!("{} {what}", format_duration(time))).collect();
    let advice =
        if total < MIN_TIME { "\nthere is a sample each millisecond, so a longer run would say more" } else { "" };
    call.note(summary.join(", ") + advice)
}

fn entries(Cost { mut tiers, allocations, bytes }: Cost, total: Duration) -> Vec<Entry> {
    let time: Duration = tiers.values().sum();
    tiers.sort_by_key(|_, &time| Reverse(time));
    tiers.retain(|_, &mut part| part >= time / 20);
    let tier = |(name, part): (&&str, &Duration)| match tiers.len() {
        1 => name.to_string(),
        _ => format!("{name} {:.0}%", 100.0 * part.div_duration_f64(time)),
    };
    let names = Entry::from(tiers.iter().map(tier).collect::<Vec<_>>().join(", "));
    let allocated =
        if allocations == 0 { String::new() } else { format!("{allocations} ({})", timing::size(bytes as usize)) };
    vec![
        Entry::Number(format_duration(time)),
        Entry::Share(time.div_duration_f64(total.max(Duration::from_nanos(1)))),
        if tiers.contains_key("CPython") { names.toned(Tone::Warning) } else { names },
        Entry::Number(allocated),
    ]
}
