//! Fuzzes jitpad's own parsers with seeded input. Each must succeed or fail with an ordinary error.
//!
//! `JITPAD_FUZZ_ROUNDS` multiplies the number of inputs.

use jitpad_session::completeness;
use jitpad_session::ir::{Function, verify};

use crate::{DOT, after, column};

/// Characters and numbers that parsers trip over.
const EDGE_CASES: &[&str] = &[
    "",
    " ",
    "\n",
    "\t",
    "#",
    ",",
    ":",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "\\",
    "-",
    "0",
    "-1",
    "é",
    "😀",
    "\0",
    "?",
    "%",
    "\u{a0}",
    "4294967296",
    "9223372036854775808",
    "99999999999999999999999",
];

fn seeds(count: u64) -> impl Iterator<Item = fastrand::Rng> {
    let multiplier = std::env::var("JITPAD_FUZZ_ROUNDS").map_or(1, |multiplier| multiplier.parse().unwrap());
    (0..count * multiplier).map(fastrand::Rng::with_seed)
}

fn pick<'w>(rng: &mut fastrand::Rng, words: &[&'w str]) -> &'w str {
    let words = if rng.u8(..5) == 0 { EDGE_CASES } else { words };
    words[rng.usize(..words.len())]
}

fn random_words(rng: &mut fastrand::Rng, words: &[&str], max_words: usize, separator: &str) -> String {
    (0..rng.usize(..=max_words)).map(|_| pick(rng, words)).collect::<Vec<_>>().join(separator)
}

#[test]
fn commands() {
    let mut session = after(&[DOT, "dot(v, v)"]);
    let forms = column(&mut session, ":help", "command");
    // Skip the commands that would read or write files, or delete the function that the others inspect.
    let is_harmless = |form: &&String| ![":load", ":save", ":reset"].iter().any(|name| form.starts_with(name));
    let forms: Vec<&String> = forms.iter().filter(is_harmless).collect();
    let mut accepted = 0;
    let mut refused = 0;
    for mut rng in seeds(2000) {
        let mut words = forms[rng.usize(..forms.len())].split([' ', '[', ']', '|']).filter(|word| !word.is_empty());
        let name = words.next().unwrap();
        let name =
            [name, name, name, &name.replace(':', "%"), &name.replace(':', "%%"), "dot?"][rng.usize(..6)].to_owned();
        let words: Vec<&str> = words.chain(["dot", "dot", "v", "cpu", "dce", "dce#2", "fold#0", "fold,ssa"]).collect();
        // Make `timeit` fail to parse, since a successful one takes a second.
        let arguments = random_words(&mut rng, &words, 4, " ") + if name.contains("timeit") { " (" } else { "" };
        let line = format!("{name} {arguments}");
        completeness(&line);
        for (at, _) in line.char_indices() {
            session.complete(&line, at);
        }
        match session.eval(&line) {
            Ok(_) => accepted += 1,
            Err(error) if error.class == "InternalError" => panic!("{line:?}: {error}"),
            Err(_) => refused += 1,
        }
    }
    assert!(accepted > 100 && refused > 100, "{accepted} and {refused}");
}

#[test]
fn ir_text() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/compiler/tests/passes")).unwrap();
    let mut paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ir"));
    paths.sort();
    let texts: Vec<String> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
    let split = |text| {
        str::split_inclusive(text, is_edge)
            .flat_map(|word| word.rfind(is_edge).map_or([word, ""], |at| word.split_at(at).into()))
    };
    let vocabulary: Vec<&str> = texts.iter().flat_map(|text| split(text)).collect();
    let mut accepted = 0;
    for mut rng in seeds(10_000) {
        let mut words: Vec<&str> = split(&texts[rng.usize(..texts.len())]).collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..words.len());
            let alike = |word: &&str| word.bytes().next() == words[at].bytes().next();
            let candidates: Vec<&str> = (0..100).map(|_| pick(&mut rng, &vocabulary)).collect();
            words[at] = candidates.iter().copied().find(alike).filter(|_| rng.bool()).unwrap_or(candidates[0]);
        }
        let text = words.concat();
        let check = || {
            let functions = Function::parse_all(&text).unwrap_or_default();
            for function in functions.iter().filter(|function| verify(function).is_ok()) {
                let printed = function.to_string();
                assert_eq!(Function::parse(&printed).unwrap().to_string(), printed);
            }
            functions.len()
        };
        accepted += std::panic::catch_unwind(check).unwrap_or_else(|_| panic!("on this text:\n{text}"));
    }
    assert!(accepted > 100, "{accepted}");
}

/// Checks only that no spec crashes. `tests/fuzz` compares the results of nearly valid specs with CPython's.
#[test]
fn format_specs() {
    let attempts = "
def attempt(how, spec):
    try:
        return len(how(spec)) >= 0
    except Exception:
        return False
hows = [
    lambda spec: format(-12, spec), lambda spec: format(0.5, spec), lambda spec: format('é', spec),
    lambda spec: format(1 - 2j, spec), lambda spec: format(True, spec), lambda spec: ('%' + spec) % 3.5,
    lambda spec: ('%' + spec) % (65, 'x'), lambda spec: ('{' + spec + '}').format(1, 2.5, name='x'),
]
accepted = 0
def run(spec):
    global accepted
    accepted += sum([attempt(how, spec) for how in hows])";
    let mut session = after(&[attempts]);
    let parts: Vec<&str> =
        "< > ^ = + z # 0 7 12 _ . . .3 d x c n e f g s r a % ! !r * name {} {1}".split(' ').collect();
    for mut rng in seeds(1000) {
        let spec = random_words(&mut rng, &parts, 5, "").replace("4294967296", "4");
        let escaped: String = spec.chars().map(|c| format!("\\U{:08x}", u32::from(c))).collect();
        if let Err(error) = session.eval(&format!("run('{escaped}')")) {
            assert_eq!(error.class, "UnsupportedError", "{spec:?}: {error}");
        }
    }
    assert_eq!(crate::transcript(&mut session, &["500 < accepted"]), "True\n");
}
