//! `:print-after` and `:print-before`.

use jitpad_jit::Engine;
use jitpad_jit::errors::usage;
use jitpad_pass::{Selection, When};

use super::call::{Call, Result};

pub fn print_after(call: &mut Call<'_, '_>) -> Result {
    print(call, When::After)
}

pub fn print_before(call: &mut Call<'_, '_>) -> Result {
    print(call, When::Before)
}

pub fn words(engine: &mut Engine) -> Option<Vec<String>> {
    let steps = engine.inspector().step_names();
    let functions = engine.history.function_names().map(|name| name.as_str());
    super::call::words(["all", "changed", "off", "--diff", "--fn"], steps.into_iter().chain(functions))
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
            let engine = call.workspace.engine();
            // Listing the backends' phases creates the backends, so that is done only for a name that is not a pass.
            let mut is_known = |name: &str| {
                engine.compiler.passes().get(name).is_ok() || engine.inspector().step_names().contains(&name)
            };
            if let Some(name) = names.iter().find(|name| !is_known(name)) {
                return Err(usage(format!(
                    "no pass is named '{name}'; the passes are {}",
                    engine.inspector().step_names().join(", ")
                )));
            }
            Selection::Passes(names.into_iter().map(String::from).collect())
        }
    };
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
    Ok(())
}
