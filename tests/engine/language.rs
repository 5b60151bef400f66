//! The limits of the language, which programs with Python's answers cannot test, and the list of supported names.

use std::fmt::Write;
use std::path::Path;

use crate::run;

#[test]
fn what_is_not_supported_is_named() {
    insta::assert_snapshot!(run(&[
        "class Stack(list): pass",
        "import json",
        "memoryview(b'')",
        "b'a'.title()",
        "def outer():\n    result = yield from range(2)\n\nlist(outer())",
        "sorted([1.0, float('nan')])",
    ]));
}

#[test]
fn a_misspelt_name_gets_a_hint() {
    insta::assert_snapshot!(run(&["[1].apend(2)", "{1: 2}.itmes()", "'a'.uper()", "sortd([1])"]));
}

#[test]
fn a_later_cell_widens_a_container_for_all_that_share_it() {
    let cells = ["a = [0.5]\nb = {'k': a}", "def put(x): a.append(x)", "put(1)", "put('two')", "b, b['k'] is a"];
    assert_eq!(run(&cells), "({'k': [0.5, 1, 'two']}, True)\n");
}

#[test]
fn a_container_that_a_suspended_generator_holds_is_left_as_it_is() {
    let cells =
        ["def rows():\n    row = [1]\n    yield row\n    yield row", "g = rows()\nrow = next(g)", "row.append(0.5)"];
    let shown = run(&[&cells[..], &["row is next(g)"]].concat());
    assert!(shown.contains("UnsupportedError: this list[int] cannot take a float"), "{shown}");
    assert!(shown.ends_with("True\n"), "{shown}");
}

#[test]
fn the_list_of_supported_names_is_current() {
    let mut page = String::from(
        "# Supported names\n\nEvery public name of the library, generated from the prelude by\n\
         `JITPAD_REFRESH=1 cargo test -p jitpad-tests --test engine supported`. [The language](language.md) has the limits.\n",
    );
    let quoted = |names: &[&str]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    for module in jitpad_compiler::library_modules() {
        let names = jitpad_compiler::library_names(module);
        if names.is_empty() {
            continue;
        }
        write!(page, "\n## {module}\n\n{}\n", quoted(&names)).unwrap();
        let classes = names.iter().map(|name| (name, jitpad_compiler::library_members(module, name)));
        let rows: Vec<String> = classes
            .filter(|(_, members)| !members.is_empty())
            .map(|(class, members)| format!("| `{class}` | {} |\n", quoted(&members)))
            .collect();
        if !rows.is_empty() {
            write!(page, "\n| Class | Attributes |\n|---|---|\n{}", rows.concat()).unwrap();
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/supported.md");
    if std::env::var_os("JITPAD_REFRESH").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|written| written == page);
    assert!(is_current, "docs/supported.md is stale: run this test with JITPAD_REFRESH=1");
}
