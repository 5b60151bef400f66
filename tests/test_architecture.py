"""Checks the source tree against docs/architecture.md."""

import graphlib
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CRATES = [path.parent for path in sorted([*ROOT.glob("engine/*/Cargo.toml"), *ROOT.glob("*/Cargo.toml")])]
CRATES.remove(ROOT / "tests")
COMMENT_OR_LITERAL = re.compile(r'//[^\n]*|r(#+)".*?"\1|"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])\'', re.DOTALL)
USE = re.compile(r"(pub(?:\(\w+\))? )?\buse ([^;]*);")


def test_the_table_lists_every_crate_below_those_that_it_depends_on():
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/architecture.md").read_text().split("\n## ")[1], re.MULTILINE)
    listed = [ROOT / name for row in rows for name in re.findall(r"`(.*?)`", row)]
    assert sorted(listed) == sorted(CRATES)
    above = set()
    for crate in listed:
        manifest = tomllib.loads((crate / "Cargo.toml").read_text())
        assert {name for name in manifest.get("dependencies", {}) if name.startswith("jitpad")} <= above, crate.name
        above.add(manifest["package"]["name"])


def test_no_crate_has_more_than_a_sixth_of_the_source():
    lines = {crate.name: sum(path.read_text().count("\n") for path in crate.glob("src/**/*.rs")) for crate in CRATES}
    assert max(lines.values()) <= sum(lines.values()) / 6, lines


@pytest.mark.parametrize("crate", CRATES, ids=lambda crate: crate.name)
def test_no_modules_import_each_other_in_a_circle(crate):
    graphlib.TopologicalSorter(imports_of(crate / "src")).prepare()


def test_a_circle_is_found_through_a_re_export(tmp_path):
    (tmp_path / "lib.rs").write_text("mod a; mod b; pub use a::A;")
    (tmp_path / "a.rs").write_text("pub struct A(crate::b::B);")
    (tmp_path / "b.rs").write_text("use crate::{A}; pub struct B(Box<A>);")
    assert imports_of(tmp_path) == {(): set(), ("a",): {("b",)}, ("b",): {("a",)}}


def imports_of(folder):
    """The modules that each module of a crate refers to. A module is a tuple of names."""
    sources = {}
    for path in folder.rglob("*.rs"):
        module = tuple(part for part in path.relative_to(folder).with_suffix("").parts if part not in ("lib", "mod"))
        if module[-1:] not in [("main",), ("tests",)]:
            sources[module] = COMMENT_OR_LITERAL.sub("", path.read_text()).split("#[cfg(test)]\nmod tests {")[0]

    def absolute(module, path):
        first, *rest = path
        if first in ("crate", "self"):
            return (*(module if first == "self" else ()), *rest)
        if first == "super":
            return absolute(module[:-1], rest if rest[0] == "super" else ["self", *rest])
        return (*module, *path) if (*module, first) in sources else None

    bound = {}
    mentioned = {module: [] for module in sources}
    for module, source in sources.items():
        code = USE.sub("", source)
        mentioned[module] += [absolute(module, path.split("::")) for path in re.findall(r"\w+(?:::\w+)+", code)]
        for is_public, tree in USE.findall(source):
            for path in filter(None, (absolute(module, path) for path in use_paths(tree))):
                bound[(*module, path[-1])] = path
                only_re_exports = (
                    is_public and path[: len(module)] == module and not re.search(rf"\b{path[-1]}\b", code)
                )
                mentioned[module].append(None if only_re_exports else path)

    def owner(path):
        length = max(length for length in range(len(path) + 1) if path[:length] in sources)
        original = bound.get(path[: length + 1], path[: length + 1])
        return path[:length] if original == path[: length + 1] else owner(original + path[length + 1 :])

    return {module: {owner(path) for path in paths if path} - {module} for module, paths in mentioned.items()}


def use_paths(tree):
    """Each path of a `use` tree such as `a::{b, c::{self, d}}`, as a list of names."""
    open_groups = [[]]
    path = []
    for token in re.findall(r"\w+|[{},]", re.sub(r" as \w+", "", tree) + ","):
        if token == "{":
            open_groups.append(open_groups[-1] + path)
        elif token in "}," and path:
            yield open_groups[-1] + ([] if path == ["self"] else path)
        if token == "}":
            open_groups.pop()
        path = [] if token in "{}," else [*path, token]
