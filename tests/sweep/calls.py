"""Parses the test calls in `cases/`, and lists the supported names that they must cover."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from operands import OPERANDS, Typing, typings

MODULES = (
    "array, bisect, cmath, collections, copy, functools, heapq, itertools, math, operator, random, string, struct, "
    "sys, typing"
)
CHOICE = re.compile(r"\[\|(.*?)\|\]")


@dataclass(frozen=True)
class Case:
    # The modules and classes whose names this case counts as covering.
    owners: tuple[str, ...]
    marks: str
    text: str

    @property
    def identifiers(self) -> set[str]:
        nodes = ast.walk(ast.parse(self.text))
        return {
            it.id if isinstance(it, ast.Name) else it.attr for it in nodes if isinstance(it, ast.Name | ast.Attribute)
        }

    @property
    def parameters(self) -> list[str]:
        names = {it.id for it in ast.walk(ast.parse(self.text)) if isinstance(it, ast.Name)}
        return sorted(names & OPERANDS.keys())

    @property
    def ways(self) -> set[str]:
        return {"njit"} if "J" in self.marks else {"native", "hosted"} | ({"njit"} if "N" in self.marks else set())

    def typings(self) -> list[Typing]:
        return typings(self.parameters, "DTYPE" in self.text)

    def source(self, typing: Typing) -> str:
        *steps, result = map(ast.unparse, ast.parse(self.text.replace("DTYPE", f"np.{typing.dtype}")).body)
        body = "".join(f"    {line}\n" for line in [*steps, f"return {result}"])
        extra = "from numba import typed, types\n" * ("typed" in self.identifiers)
        return f"import {MODULES}\nimport numpy as np\n{extra}def f({', '.join(self.parameters)}):\n{body}"


def expand(line: str) -> Iterator[str]:
    parts = CHOICE.split(line)
    choices = [part.split() if at % 2 else [part] for at, part in enumerate(parts)]
    return map("".join, itertools.product(*choices))


def all_cases() -> list[Case]:
    cases, owners = list[Case](), tuple[str, ...]()
    for path in sorted(Path(__file__).parent.glob("cases/*.txt")):
        # An indented line continues the one before.
        for line in re.sub(r"\n +", " ", path.read_text()).splitlines():
            if line.startswith("= "):
                owners = tuple(line.split()[1:])
            elif line and not line.startswith("#"):
                marks, _, calls = line.partition(" ") if re.match(r"[~^*0NJ]+ ", line) else ("", "", line)
                cases += [Case(owners, marks, text) for text in expand(calls)]
    return cases


def supported_names(page: str) -> set[tuple[str, str]]:
    """The names in docs/supported.md, as pairs of a module or class and a name."""
    names, module = set[tuple[str, str]](), ""
    for line in page.splitlines():
        module = line[3:] if line.startswith("## ") else module
        words = re.findall(r"`(\w+)`", line) if module else []
        owner = f"{module}.{words.pop(0)}" if words and line.startswith("|") else module
        names.update((owner, word) for word in words)
    return names
