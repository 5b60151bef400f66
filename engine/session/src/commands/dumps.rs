//! `:print-after` and `:print-before`.

use jitpad_jit::Engine;
use jitpad_jit::errors::usage;
use jitpad_pass::{LLVM_PREFIX, Selection, When};

use super::call::{Call, Result};
use super::pipeline::step_names;

pub fn print_after(call: &mut Call<'_, '_>) -> Result {
    print(call, When::After)
}

pub fn print_before(call: &mut Call<'_, '_>) -> Result {
    print(call, When::Before)
}

pub fn words(engine: &mut Engine) -> Option<Vec<String>> {
    let steps = step_names(engine);
    let functions = engine.history.function_names().map(|name| name.to_string());
    super::call::words(["all", "changed", "llvm:changed", "off", "--diff", "--fn"], steps.into_iter().chain(functions))
}

fn print(call: &mut Call<'_, '_>, when: When) -> Result {
    let mut dumps = call.engine().compiler.dumps().clone();
    let mut names = Vec::new();
    let mut diff = false;
    let mut function = None;
    let mut words = call.words.iter();
    while let Some(&word) = words.next() {
        match word {
            "--diff" if when == When::After => diff = true,
            "--fn" => {
                function = Some(words.next().map_or_else(|| call.wrong_arguments(), |&name| Ok(name.to_owned()))?)
            }
            _ if word.starts_with('-') => return call.wrong_arguments(),
            _ => names.extend(word.split(',').filter(|name| !name.is_empty())),
        }
    }
    let selection = match names[..] {
        [] => return call.wrong_arguments(),
        ["off"] => Selection::Off,
        ["all"] => Selection::All,
        ["changed"] => Selection::Changed,
        _ => {
            names.iter().try_for_each(|name| check_pass(call.workspace.engine(), name))?;
            Selection::Passes(names.into_iter().map(String::from).collect())
        }
    };
    if let Some(name) = function.as_deref().filter(|name| !may_be_function(call, name)) {
        return Err(usage(format!("no function is named '{name}'")));
    }
    let note = confirmation(when, &selection, diff, function.as_deref());
    if selection != Selection::Off {
        dumps.function = function;
    }
    match when {
        When::Before => dumps.request.before = selection,
        When::After => {
            dumps.request.after = selection;
            dumps.request.diff = diff;
        }
    }
    call.engine().compiler.set_dumps(dumps);
    call.note(note)
}

fn check_pass(engine: &mut Engine, name: &str) -> Result {
    // Listing the backends' phases creates the backends, so that is done only for a name that is not a pass.
    if engine.compiler.passes().get(name).is_ok() || name.strip_prefix(LLVM_PREFIX) == Some("changed") {
        return Ok(());
    }
    let known = step_names(engine);
    let hint = match known.iter().map(|known| (strsim::osa_distance(name, known), known)).min() {
        Some((0, _)) => return Ok(()),
        Some((1..=2, nearest)) => format!("did you mean {nearest}?"),
        _ => ":pipeline lists the passes, and :pipeline --llvm those of LLVM".into(),
    };
    Err(usage(format!("no pass is named '{name}'")).with_hint(hint))
}

/// Whether `--fn` can mean anything by a name. A flag of the command line comes before all definitions.
fn may_be_function(call: &mut Call<'_, '_>, name: &str) -> bool {
    let engine = call.workspace.engine();
    let file = &engine.compiler.sources[call.file];
    file.name == "<command>"
        || file.text.contains(&format!("def {name}("))
        || engine.history.function_names().any(|known| known == name)
        || engine.compiler.cache.iter().any(|function| function.name() == name)
        || call.workspace.describe(name, false).is_some()
}

fn confirmation(when: When, selection: &Selection, diff: bool, function: Option<&str>) -> String {
    let when = if when == When::Before { "before" } else { "after" };
    let passes = match selection {
        Selection::Off => return format!("not printing the code {when} any pass"),
        Selection::All => "every pass".into(),
        Selection::Changed => "each pass that changes it".into(),
        Selection::Passes(names) => names.join(", "),
    };
    let subject = if diff { "changes to the code" } else { "code" };
    let function = function.map_or(String::new(), |name| format!(" of {name}"));
    format!("printing the {subject}{function} {when} {passes}, from the next call on")
}
