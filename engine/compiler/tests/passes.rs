//! Runs single passes on IR text. `passes/NAME.ir` holds functions, a line `# run: PASS[, PASS]` and, for
//! inference, a line `# args: TYPE[, TYPE]`. What the passes make of them is compared with `passes/NAME.snap`.

use std::path::Path;

use jitpad_compiler::Compiler;
use jitpad_ir::Function;
use libtest_mimic::{Arguments, Trial};

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let paths = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let trials = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ir")).map(|path| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        Trial::test(name.clone(), move || {
            let result = transform(&std::fs::read_to_string(&path).unwrap());
            insta::with_settings!({
                snapshot_path => "passes",
                prepend_module_to_snapshot => false,
                omit_expression => true
            }, {
                insta::assert_snapshot!(name, result);
            });
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

/// Runs the passes that a test names, and returns the text to compare with its snapshot.
fn transform(text: &str) -> String {
    let setting = |name: &str| text.lines().find_map(|line| line.strip_prefix(name));
    let passes = setting("# run: ").expect("a line names the passes");
    let args = setting("# args: ").unwrap_or("");
    let holder = Function::parse(&format!("typed function f -> tuple[{args}] {{\nblock0:\nunreachable\n}}")).unwrap();
    let mut functions = Function::parse_all(text).unwrap();
    let mut changed = vec![false; functions.len()];
    for pass in passes.split(", ") {
        let outcomes = Compiler::run_on_all(pass, &mut functions, holder.result.kind().children())
            .unwrap_or_else(|error| panic!("{error}"));
        for (any, outcome) in changed.iter_mut().zip(outcomes) {
            *any |= outcome;
        }
    }
    let shown = |(function, changed): (&Function, bool)| {
        if changed { function.to_string() } else { format!("{} is unchanged\n", function.name) }
    };
    functions.iter().zip(changed).map(shown).collect::<Vec<_>>().join("\n")
}
