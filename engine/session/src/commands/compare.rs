//! `:compare`: one expression under two setups, with its times and whether its answers agree.

use std::time::Duration;

use indexmap::IndexSet;
use jitpad_compiler::{Compiler, Globals as _, default_pipeline, is_valid};
use jitpad_ir::{ErrorKind, GlobalId, Name, TypeKind};
use jitpad_jit::errors::usage;
use jitpad_jit::{Engine, MAIN, PipelineEdit};
use jitpad_output::{Entry, Tone, format_duration};
use jitpad_pass::Pipeline;

use super::call::{Call, Result};
use super::timing::{self, RUNS};

const HINT: &str = "a setup is a backend, a target, default or current for a pipeline, -STEP, +PASS@STEP, \
    or several of those with commas between";

/// The settings that a comparison can vary.
struct Setup {
    target: Name,
    backend: Option<String>,
    /// What replaces the target's pipelines, if anything.
    pipeline: Option<Pipeline<Compiler>>,
}

impl Setup {
    fn current(engine: &Engine) -> Setup {
        Setup { target: engine.target, backend: engine.backend().map(String::from), pipeline: None }
    }

    fn parse(text: &str, engine: &mut Engine) -> Result<Setup> {
        let mut setup = Setup::current(engine);
        let targets = engine.compiler.targets();
        let (named, others): (Vec<&str>, Vec<&str>) = text.split(',').partition(|word| targets.get(word).is_ok());
        for target in named {
            setup.target = targets.get(target).map_err(usage)?.name;
        }
        for word in others {
            let pipeline = setup.pipeline.clone().unwrap_or_else(|| engine.compiler.pipelines(setup.target).remove(0));
            let added = word.strip_prefix('+').and_then(|it| it.split_once('@'));
            let edit = added.map(|(pass, after)| PipelineEdit::Add { pass, after, reason: "added by :compare" });
            match (word, edit.or(word.strip_prefix('-').map(PipelineEdit::Remove))) {
                (_, Some(edit)) => setup.pipeline = Some(engine.edit_pipeline(setup.target, &pipeline, edit)?),
                ("current", _) => {}
                ("default", _) => {
                    setup.pipeline = Some(default_pipeline().finish(engine.compiler.passes()).map_err(usage)?)
                }
                ("auto", _) => setup.backend = None,
                _ if engine.host_backend_names().iter().any(|name| name == word) => setup.backend = Some(word.into()),
                _ => return Err(usage(format!("'{word}' is no setup")).with_hint(HINT)),
            }
        }
        Ok(setup)
    }

    /// Runs `work` with these settings, and with everything compiled however cold it is.
    fn during<T>(self, call: &mut Call<'_, '_>, work: impl FnOnce(&mut Call<'_, '_>) -> Result<T>) -> Result<T> {
        let engine = call.engine();
        let before = Setup::current(engine);
        engine.set_backend(self.backend.as_deref())?;
        engine.target = self.target;
        engine.is_timing = true;
        let own = self.pipeline.map(|pipeline| engine.compiler.set_pipelines(self.target, vec![pipeline]));
        let result = work(call);
        let engine = call.engine();
        if let Some(own) = own {
            engine.compiler.set_pipelines(self.target, own);
        }
        engine.is_timing = false;
        engine.target = before.target;
        engine.set_backend(before.backend.as_deref()).and(result)
    }
}

/// What one setup gave.
struct Measured {
    compiling: Duration,
    /// The time of each run, the shortest first.
    times: Vec<Duration>,
    is_native: bool,
}

pub fn compare(call: &mut Call<'_, '_>) -> Result {
    let names = match call.words[..] {
        [first, "vs", second, _, ..] => [first, second],
        [] | [_, "vs", ..] => return call.wrong_arguments(),
        _ => ["default", "current"],
    };
    let mut code = call.workspace.engine().compiler.sources[call.file].text[call.rest.clone()].to_owned();
    for word in call.words.iter().take(if call.words.get(1) == Some(&"vs") { 3 } else { 0 }) {
        code = code[word.len()..].trim_start().to_owned();
    }
    call.rest.start = call.rest.end - code.len();
    if !is_valid(&format!("({code}\n)")) {
        return Err(usage(":compare takes an expression, such as a call"));
    }
    let setups = [Setup::parse(names[0], call.engine())?, Setup::parse(names[1], call.engine())?];
    let variables = containers_in(&code, call.engine());

    // Each run gets copies of the containers, so that all start alike and the user's own stay as they are.
    run(call, &format!("import copy as {COPY}\n{SAVED} = ({variables})\n{FIRST} = {AGAIN} = {SECOND} = None"))?;
    let compared = measure_both(call, setups, &code, &variables);
    let restored = run(call, &format!("[{variables}] = {SAVED}\ndel {COPY}, {SAVED}, {FIRST}, {AGAIN}, {SECOND}"));
    let (measured, verdict) = compared?;
    restored?;

    let median = |it: &Measured| it.times[it.times.len() / 2];
    let row = |(name, it): (&&str, &Measured)| {
        let speed = median(&measured[0]).as_secs_f64() / median(it).as_secs_f64();
        let times = [it.compiling, median(it), it.times[0]].map(format_duration);
        let numbers = times.into_iter().chain([it.times.len().to_string(), format!("{speed:.2}x")]);
        let name = if it.is_native {
            (*name).into()
        } else {
            Entry::from(format!("{name} (in CPython)")).toned(Tone::Warning)
        };
        std::iter::once(name).chain(numbers.map(Entry::Number)).collect()
    };
    let rows: Vec<_> = names.iter().zip(&measured).map(row).collect();
    call.table("", &["setup", "compile", "median", "best", "runs", "speed"], rows)?;
    call.note(verdict)
}

/// The variables that hold the state of a comparison while it runs.
const COPY: &str = "__compare_copy";
const SAVED: &str = "__compare_saved";
const FIRST: &str = "__compare_first";
const AGAIN: &str = "__compare_again";
const SECOND: &str = "__compare_second";

fn measure_both(
    call: &mut Call<'_, '_>,
    setups: [Setup; 2],
    code: &str,
    variables: &str,
) -> Result<(Vec<Measured>, String)> {
    let mut measured = Vec::new();
    for (setup, answers) in setups.into_iter().zip([&[FIRST, AGAIN][..], &[SECOND]]) {
        measured.push(setup.during(call, |call| measure(call, code, variables, answers))?);
    }
    let verdict = match call.workspace.difference(FIRST, SECOND) {
        Ok(0.0) => "the answers agree exactly".into(),
        Ok(_) if call.workspace.difference(FIRST, AGAIN)? != 0.0 => {
            "the answers cannot be compared, since one setup gives another at each run".into()
        }
        Ok(f64::INFINITY) => "THE ANSWERS DIFFER".into(),
        Ok(error) if error < 1e-6 => format!("the answers agree to within {error:.1e} of their size"),
        Ok(error) => format!("THE ANSWERS DIFFER, by up to {error:.1e} of their size"),
        Err(error) if error.kind == ErrorKind::UnsupportedError => {
            format!("the answers cannot be compared: {}", error.message)
        }
        Err(error) => return Err(error),
    };
    Ok((measured, verdict))
}

/// Keeps the value of `code` and the state of its containers in each of `answers`, and then times it.
fn measure(call: &mut Call<'_, '_>, code: &str, variables: &str, answers: &[&str]) -> Result<Measured> {
    let copy = format!("[{variables}] = {COPY}.deepcopy({SAVED})");
    run(call, &copy)?;
    let compiling = timing::measure(call, false)?.compiling;
    for answer in answers {
        run(call, &format!("{copy}\n{answer} = (({code}\n), {variables})"))?;
    }
    let clocks = timing::repeat(call, RUNS, |call| if variables.is_empty() { Ok(()) } else { run(call, &copy) })?;
    let is_native = clocks.iter().any(|clock| clock.calls > 0);
    Ok(Measured { compiling, times: clocks.iter().map(|clock| clock.running).collect(), is_native })
}

/// The variables in `code` that hold something that it could change, each followed by a comma.
fn containers_in(code: &str, engine: &mut Engine) -> String {
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_container =
        |name: &&str| match engine.compiler.present_type(GlobalId { module: MAIN.into(), name: (*name).into() }).kind()
        {
            TypeKind::Array(array) => !array.on_device && !array.is_read_only,
            TypeKind::Object { class, .. } => ["list", "dict", "set", "collections.deque"].contains(&class.as_str()),
            _ => false,
        };
    IndexSet::<&str>::from_iter(words).into_iter().filter(is_container).map(|name| format!("{name}, ")).collect()
}

fn run(call: &mut Call<'_, '_>, text: &str) -> Result {
    let file = call.engine().compiler.sources.add("<compare>".to_owned(), text.to_owned());
    call.workspace.run_python(file, 0..text.len(), false, call.sink)
}
