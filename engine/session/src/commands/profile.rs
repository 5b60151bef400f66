//! `:profile`: what each source line of a kernel did on the emulator, or else [what it cost on the CPU](cpu_profile).

use std::collections::BTreeMap;

use jitpad_device::{LineCounts, Multiprocessor, Occupancy};
use jitpad_jit::errors::usage;
use jitpad_jit::{Clock, Engine, ProfiledLaunch};
use jitpad_output::{Entry, Output, Tone};
use jitpad_targets::Resources;

use super::call::{Call, Result};
use super::{cpu_profile, listing};

pub fn profile(call: &mut Call<'_, '_>) -> Result {
    let named =
        call.words.first().copied().filter(|word| word.strip_prefix("sm_").is_some_and(|it| it.parse::<u32>().is_ok()));
    if call.words.len() == usize::from(named.is_some()) {
        return call.wrong_arguments();
    }
    let gpu = named.map_or(Ok(Multiprocessor::ALL[0]), multiprocessor)?;
    let file = call.file;
    let text = call.engine().compiler.sources[file].text.clone();
    let code = call.rest.end - text[call.rest.clone()].trim_start()[named.map_or(0, str::len)..].trim_start().len()
        ..call.rest.end;
    // Code that launches nothing needs no device, so one that does not work is no error here.
    let is_emulated = call.engine().devices.is_emulated().unwrap_or(false);
    call.engine().clock = Clock::default();
    call.workspace.start_profile()?;
    call.engine().devices.settings().profiles = is_emulated.then(Vec::new);
    let ran = call.workspace.run_python(call.file, code, true, call.sink);
    let profiles = call.engine().devices.settings().profiles.take().unwrap_or_default();
    let (on_cpu, in_host) = call.workspace.finish_profile()?;
    ran?;
    if profiles.is_empty() {
        let Clock { compiling, kernels, .. } = std::mem::take(&mut call.engine().clock);
        if !is_emulated && (named.is_some() || !kernels.is_empty()) {
            return Err(usage("only the emulator counts what a kernel does").with_hint("pick it with :device emulator"));
        }
        return if named.is_some() {
            call.note("no kernel was launched")
        } else {
            cpu_profile::show(call, on_cpu, in_host, compiling)
        };
    }
    for launch in profiles {
        let ProfiledLaunch { profile, part, .. } = &launch;
        let Engine { compiler, devices, .. } = &*call.workspace.engine();
        let mut lines = BTreeMap::<_, Vec<LineCounts>>::new();
        for (&(_, line), &counts) in &profile.lines {
            if let Some(span) = devices.lines().frames(line).first().copied().or(*part) {
                lines.entry(jitpad_jit::line_of(span, &compiler.sources)).or_default().push(counts);
            }
        }
        let notes = lines.into_iter().map(|(line, parts)| (line, entries(&parts))).collect();
        let columns = ["instructions", "transactions", "ideal", "bank conflicts", "divergent branches"];
        (call.sink)(Output::Table(listing::annotated(&profile.kernel, &columns, notes, &compiler.sources)));
        call.note(totals(profile.total()))?;
        match on_gpu(&launch, gpu)? {
            Some(text) => call.note(text)?,
            None if named.is_some() => {
                return Err(usage("registers and occupancy need ptxas").with_hint("pip install nvidia-cuda-nvcc-cu12"));
            }
            None => {}
        }
    }
    Ok(())
}

fn multiprocessor(name: &str) -> Result<Multiprocessor> {
    let names = Multiprocessor::ALL.map(|it| it.capability.architecture());
    let found = names.iter().position(|known| known == name).map(|at| Multiprocessor::ALL[at]);
    found.ok_or_else(|| usage(format!("no architecture is named '{name}'; they are {}", names.join(", "))))
}

fn totals(counts: LineCounts) -> String {
    let LineCounts { instructions, flops, global_bytes, global_transactions, bank_conflicts, .. } = counts;
    let intensity = match global_bytes {
        0 => String::new(),
        _ => format!(", {:.2} FLOPs per byte", flops as f64 / global_bytes as f64),
    };
    format!(
        "total: {instructions} instructions, {global_transactions} transactions, {bank_conflicts} bank conflicts\n\
         {flops} FLOPs, {global_bytes} bytes of global memory{intensity}"
    )
}

/// The registers and the occupancy that a launch would have on a GPU, if ptxas is installed.
fn on_gpu(launch: &ProfiledLaunch, gpu: Multiprocessor) -> Result<Option<String>> {
    let Some(Resources { registers, spilled_bytes }) = launch.kernel.resources(gpu.capability)? else {
        return Ok(None);
    };
    let shared_bytes = launch.kernel.kernel.info().static_shared_bytes + launch.shape.dynamic_shared_bytes;
    let Occupancy { percent, limit } =
        gpu.occupancy(launch.shape.block.volume() as u32, registers, shared_bytes as u32);
    let name = gpu.capability.architecture();
    let limit = limit.map_or(String::new(), |limit| format!(", limited by {limit}"));
    Ok(Some(format!("{name}: {registers} registers, {spilled_bytes} bytes spilled, {percent}% occupancy{limit}")))
}

/// The totals for one source line. Those that a better kernel would lower are highlighted.
fn entries(parts: &[LineCounts]) -> Vec<Entry> {
    let sum = |count: fn(&LineCounts) -> u64| parts.iter().map(count).sum::<u64>();
    let transactions = sum(|it| it.global_transactions);
    let ideal = sum(|it| it.ideal_global_transactions);
    let entry = |(count, unavoidable): (u64, u64)| match Entry::Number(count.to_string()) {
        number if count > unavoidable => number.toned(Tone::Warning),
        number if count == 0 => number.toned(Tone::Quiet),
        number => number,
    };
    let counts = [
        (sum(|it| it.instructions), u64::MAX),
        (transactions, ideal),
        (ideal, ideal),
        (sum(|it| it.bank_conflicts), 0),
        (sum(|it| it.divergent_branches), 0),
    ];
    counts.map(entry).into()
}
