//! IPython's spellings of commands, so that its notebooks run unchanged.

use jitpad_jit::errors::usage;

use super::call::{Call, Command, Result, words};
use super::table::find;

/// Each magic with the command that it stands for.
const MAGICS: [(&str, &str); 8] = [
    ("%time", "time"),
    ("%%time", "time"),
    ("%timeit", "timeit"),
    ("%%timeit", "timeit"),
    ("%run", "load"),
    ("%who", "vars"),
    ("%whos", "vars"),
    ("%reset", "reset"),
];

const MATPLOTLIB: Command = Command {
    name: "%matplotlib",
    arguments: "[inline]",
    help: "Does nothing, as figures are always shown in place",
    run: matplotlib,
    words: |_| words(["inline"], [""; 0]),
};

pub fn names() -> impl Iterator<Item = &'static str> {
    MAGICS.iter().map(|&(magic, _)| magic).chain([MATPLOTLIB.name])
}

pub fn command_for(magic: &str) -> Result<&'static Command> {
    match MAGICS.iter().find(|&&(known, _)| known == magic) {
        Some((_, name)) => find(name),
        None if magic == MATPLOTLIB.name => Ok(&MATPLOTLIB),
        None => {
            let hint = match find(magic.trim_start_matches('%')) {
                Ok(command) => format!("did you mean :{}?", command.name),
                Err(_) => format!("the magics are {}", names().collect::<Vec<_>>().join(", ")),
            };
            Err(usage(format!("there is no magic {magic}")).with_hint(hint))
        }
    }
}

fn matplotlib(call: &mut Call<'_, '_>) -> Result {
    match call.words[..] {
        [] | ["inline"] => Ok(()),
        _ => Err(usage("inline is the only backend of matplotlib here")),
    }
}
