//! `:time` and `:timeit`.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use jitpad_ir::{Diagnostic, ErrorKind, Span};
use jitpad_jit::{Clock, Launches, errors};
use jitpad_output::{Entry, format_duration};

use super::call::{Call, Result};

pub fn size(bytes: usize) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub fn measure(call: &mut Call<'_, '_>, shows_value: bool) -> Result<Clock> {
    let code = &call.workspace.engine().compiler.sources[call.file].text[call.rest.clone()];
    if code.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#')) {
        return call.wrong_arguments();
    }
    call.engine().clock = Clock::default();
    (call.run_nested)(call.workspace, call.file, call.rest.clone(), shows_value, call.sink)?;
    Ok(std::mem::take(&mut call.engine().clock))
}

pub fn time(call: &mut Call<'_, '_>) -> Result {
    call.engine().devices.take_traffic();
    call.engine().devices.settings().is_timed = true;
    let measured = measure(call, true);
    call.engine().devices.settings().is_timed = false;
    let Clock { compiling, running, kernels, .. } = measured?;
    let copies = call.engine().devices.take_traffic();
    let mut by_device = IndexMap::<&str, (usize, Duration)>::new();
    for ((device, ..), launches) in &kernels {
        let (count, time) = by_device.entry(device).or_default();
        *count += launches.count;
        *time += launches.time;
    }
    if kernels.len() > 1 || kernels.keys().any(|(.., part)| part.is_some()) {
        list_kernels(call, &kernels)?;
    }
    let on_host = running.saturating_sub(copies.time + by_device.values().map(|&(_, time)| time).sum());
    let mut parts = vec![
        format!("compile {}", format_duration(compiling)),
        format!("run {} on the host", format_duration(on_host)),
    ];
    for (device, (count, time)) in by_device {
        parts.push(format!(
            "{count} kernel{} {} on {device}",
            if count == 1 { "" } else { "s" },
            format_duration(time)
        ));
    }
    if !copies.time.is_zero() {
        parts.push(format!(
            "copies {} ({} in, {} out)",
            format_duration(copies.time),
            size(copies.bytes_in),
            size(copies.bytes_out)
        ));
    }
    call.note(parts.join(", "))
}

fn list_kernels(call: &mut Call<'_, '_>, kernels: &IndexMap<(String, String, Option<Span>), Launches>) -> Result {
    let row = |((device, name, part), launches): (&(String, String, Option<Span>), &Launches)| {
        let frame = part.map(|span| errors::frame(span, &call.workspace.engine().compiler.sources));
        let (line, source) =
            frame.map_or_else(Default::default, |it| (format!("{}:{}", it.file, it.line), it.source.trim().to_owned()));
        let numbers = [launches.count.to_string(), launches.max_threads.to_string(), format_duration(launches.time)];
        let texts = [name.clone(), line, source, device.clone()];
        texts.map(Entry::Text).into_iter().chain(numbers.map(Entry::Number)).collect()
    };
    let rows: Vec<Vec<Entry>> = kernels.iter().map(row).collect();
    call.table("kernels", &["kernel", "line", "source", "device", "launches", "threads", "time"], rows)
}

/// The fewest and the most runs that `:timeit` makes. After the fewest, it stops once [`TIME_BUDGET`] is spent.
pub const RUNS: (usize, usize) = (5, 1000);
const TIME_BUDGET: Duration = Duration::from_secs(1);

pub fn timeit(call: &mut Call<'_, '_>) -> Result {
    let runs = take_runs(call)?.map_or(RUNS, |runs| (runs, runs));
    // The first line of `%%timeit` is setup code, which runs once.
    if let Some(length) = call.workspace.engine().compiler.sources[call.file].text[call.rest.clone()].find('\n') {
        call.workspace.run_python(call.file, call.rest.start..call.rest.start + length, false, call.sink)?;
        call.rest.start += length;
    }
    let times: Vec<Duration> = repeat(call, runs, |_| Ok(()))?.iter().map(|clock| clock.running).collect();
    let [best, lower, median, upper] = [0, 1, 2, 3].map(|quarter| format_duration(times[times.len() * quarter / 4]));
    call.note(format!("median {median} of {} runs, half of them from {lower} to {upper}, best {best}", times.len()))
}

/// Runs the code between `least` and `most` times, each after `prepare`. Returns the clocks, the fastest run's first.
pub fn repeat(
    call: &mut Call<'_, '_>,
    (least, most): (usize, usize),
    prepare: impl Fn(&mut Call<'_, '_>) -> Result,
) -> Result<Vec<Clock>> {
    let mut clocks = Vec::new();
    let began = Instant::now();
    while clocks.len() < least || clocks.len() < most && began.elapsed() < TIME_BUDGET {
        if call.engine().interrupt().swap(false, Ordering::Relaxed) {
            return Err(Diagnostic::new(ErrorKind::KeyboardInterrupt, ""));
        }
        prepare(call)?;
        clocks.push(measure(call, false)?);
    }
    clocks.sort_unstable_by_key(|clock| clock.running);
    Ok(clocks)
}

/// Takes IPython's `-n LOOPS` and `-r REPEATS` off the code. Returns their product, if either was there.
fn take_runs(call: &mut Call<'_, '_>) -> Result<Option<usize>> {
    let mut runs = None;
    loop {
        let rest = &call.workspace.engine().compiler.sources[call.file].text[call.rest.clone()];
        let number = rest.strip_prefix("-n").or(rest.strip_prefix("-r")).unwrap_or_default().trim_start_matches(' ');
        let code = number.trim_start_matches(|c: char| c.is_ascii_digit());
        match number[..number.len() - code.len()].parse::<usize>() {
            Ok(0) => return call.wrong_arguments(),
            Ok(count) => runs = Some(count.saturating_mul(runs.unwrap_or(1))),
            Err(_) => return Ok(runs),
        }
        call.rest.start = call.rest.end - code.trim_start_matches(' ').len();
    }
}
