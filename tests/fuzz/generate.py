"""Generates seeded, well-typed programs from the rules of grammar.toml."""

import random
import re
import textwrap
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from program import KINDS, Kind, Program

GRAMMAR: dict[str, dict[str, list[str]]] = tomllib.loads(Path(__file__).with_name("grammar.toml").read_text())
HOLE = re.compile(r"<([$=+@]?)([a-z_]+)>")

ALWAYS_POSSIBLE = "<+int> = <int>"
WEIGHTS = {
    "stores": 2,
    "classes": 4,
    "big_ints": 2,
    "functions": 3,
    "text": 5,
    "arrays": 5,
    "loops": 3,
    "lists": 4,
    "long_loops": 8,
}
PARAMETERS = {"a": "int", "b": "int", "x": "float", "y": "float"}
TAME = {"int": ["0", "1", "2", "3", "-1", "6", "-9", "41"], "float": ["0.5", "1.0", "-3.25", "7.0", "0.1"]}
EDGES = {
    "int": ["0", "-1", str(2**63 - 1), str(2**63 - 3), str(-(2**63)), str(2**32), str(2**53 + 1), "-64"],
    "float": ["0.0", "-0.0", "inf", "-inf", "nan", "1e308", "5e-324", "9007199254740992.0", "-0.5"],
}
PRINTED = {"set": "sorted({})", **dict.fromkeys(("vector", "whole", "mask", "matrix"), "shown({})")}
UNPRINTED = {"function", "items", "source"}


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    is_assignable: bool = True


class Impossible(Exception):
    """A rule needs a variable that is not in scope."""


class Writer:
    def __init__(self, rng: random.Random, kind: Kind, depths: list[int]) -> None:
        self.rng, self.depths, self.count, self.in_loop = rng, depths, 0, False
        self.scope = [Variable(name, type) for name, type in PARAMETERS.items()]
        self.rules: dict[str, list[str]] = defaultdict(list, statement=[ALWAYS_POSSIBLE])
        for feature in kind.features:
            for name, rules in GRAMMAR[feature].items():
                # Each program uses a random half of the rules, so that those rules occur together more often.
                chosen = rules if name.startswith("plain_") else rng.sample(rules, (len(rules) + 1) // 2)
                chosen = [rule for rule in chosen if kind.has_loops or "<loop>" not in rule]
                self.rules[name] += chosen * WEIGHTS.get(feature, 1)

    def variables(self, type: str, to_assign: bool = False) -> list[str]:
        types = {type, "counter"} if type == "int" and not to_assign else {type}
        return [it.name for it in self.scope if it.type in types and (it.is_assignable or not to_assign)]

    def value(self, type: str, depth: int) -> str:
        if type == "exit" and self.in_loop:
            return self.rng.choice(["break", "continue"])
        if depth > 0 and self.rules[type] and self.rng.random() < 0.8:
            try:
                return self.expand(self.rng.choice(self.rules[type]), depth - 1)
            except Impossible:
                pass
        if (names := self.variables(type)) and self.rng.random() < 0.75:
            return self.rng.choice(names)
        return self.expand(self.rng.choice(self.rules[f"plain_{type}"] or self.rules[type]), depth)

    def block(self, depth: int, count: int, is_loop: bool = False) -> str:
        was_in_loop, statements = self.in_loop, list[str]()
        self.in_loop |= is_loop
        while len(statements) < count:
            rule = self.rng.choice(self.rules["statement"])
            if depth > 0 or ("<block>" not in rule and "<loop>" not in rule):
                try:
                    statements.append(self.expand(rule, self.rng.choice(self.depths), depth - 1))
                except Impossible:
                    pass
        self.in_loop = was_in_loop
        return "\n".join(statements)

    def expand(self, rule: str, depth: int, nesting: int = 0) -> str:
        outer, made = list(self.scope), dict[tuple[str, str], Variable]()

        def fill(hole: re.Match[str]) -> str:
            mark, type = hole.groups()
            if mark in ("+", "@"):
                self.count += 1
                new = Variable(f"{type}{self.count}", type, mark == "+" and type != "function")
                return made.setdefault((mark, type), new).name
            if mark:
                if names := self.variables(type, mark == "="):
                    return self.rng.choice(names)
                if type == "counter":
                    return self.value(type, 0)
                raise Impossible
            if type not in ("block", "loop"):
                return self.value(type, depth)
            before = list(self.scope)
            body = self.block(nesting, self.rng.choice([1, *self.depths]), type == "loop")
            self.scope = before
            return body

        def line(text: str) -> str:
            # A variable bound by a comprehension or lambda is also in scope to the left of its binding.
            self.scope += [it for (mark, _), it in made.items() if mark == "@" and it not in self.scope]
            if early := re.match(r"(.*?)( for <@\w+> in [^ ]*)(.*)|(.*lambda <@\w+>:)(.*)", text):
                left, binder, right = ("", *early.groups()[3:]) if early[4] else early.groups()[:3]
                if left.strip() or early[4]:
                    binder = HOLE.sub(fill, binder)
                    self.scope += made.values()
                    return HOLE.sub(fill, left) + binder + HOLE.sub(fill, right)
            return textwrap.indent(HOLE.sub(fill, text.lstrip()), "    " * (len(text) - len(text.lstrip())))

        try:
            text = "\n".join(map(line, rule.split("\n"))) if rule.strip() else rule
        finally:
            self.scope = list(outer)
        self.scope += [variable for (mark, _), variable in made.items() if mark == "+"]
        return text

    def parallel_loop(self, extras: int) -> str:
        start = "out = np.zeros(len(u), np.int64)\ntotal, halves, most, product = a & 7, 0.0, 0, 1\n"
        head, outer = f"for i in prange({self.value('rounds', 0)}):\n", self.scope
        self.scope = [*(replace(it, is_assignable=False) for it in outer), Variable("i", "counter", False)]
        body = [self.block(1, extras)]
        body += [self.value(part, max(self.depths)) for part in ("result", "reduction", "dependence")]
        self.scope = outer
        end = "\nprint(shown(out), total, halves, most, product)"
        return start + head + textwrap.indent("\n".join(filter(None, body)), "    ") + end


def generate(seed: int, name: str, is_brief: bool) -> Program:
    rng, kind = random.Random(seed), KINDS[name]
    writer = Writer(rng, kind, [1, 1, 2] if is_brief else [1, 2, 2, 3])
    if name == "parallel":
        body = [writer.parallel_loop(rng.randint(0, 1 if is_brief else 3))]
    elif kind.lines:
        # The margin of 20 lines leaves room for the last statement, and for the three lines around the body.
        body, wanted = [], rng.randint(kind.lines[0], kind.lines[1] - 20)
        while "\n".join(body).count("\n") < wanted:
            scope, statement = list(writer.scope), writer.block(rng.randint(0, 1), 1)
            if statement.count("\n") < 16:
                body.append(statement)
            else:
                writer.scope = scope
    else:
        body = [writer.block(1, rng.randint(1, 2)) if is_brief else writer.block(2, rng.randint(2, 6))]
    made = [it for it in writer.scope if it.type not in UNPRINTED and it.name not in PARAMETERS]
    shown = [PRINTED.get(it.type, "{}").format(it.name) for it in made]
    # Leave some arrays unprinted, so that fusion can eliminate them.
    shown = [text for text in shown if "shown" not in text or text == shown[-1] or rng.random() < 0.4]
    body += [f"print({', '.join(shown)})"] * bool(shown) + ["return a, b, x, y"]
    function = f"{kind.decorator}def f(a, b, x, y, {kind.arrays}):\n" + textwrap.indent("\n".join(body), "    ")

    def call(oddness: float) -> str:
        length = rng.choice((0, 1, 2, 3) if rng.random() < oddness / 2 else kind.lengths)
        numbers = (rng.choice((EDGES if rng.random() < oddness else TAME)[type]) for type in PARAMETERS.values())
        return f"{length} {rng.choice([length, length, 0, 1, -1])} {rng.random() < oddness:d} {' '.join(numbers)}"

    return Program(name, function, (call(0), call(0.2), call(0.6)) if max(kind.lengths) < 1000 else (call(0.1),))
