"""Cases as C text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .arrays import Global
from .case import Case
from .shapes import generate

SUPPORT = Path(__file__).with_name("support.h")


@dataclass(frozen=True)
class Text:
    """A finished case."""

    seed: int
    shape: str
    lines: list[str]
    optional: list[int]  # the lines that it stays valid without

    def without(self, line: int) -> "Text":
        lines = ["" if number == line else text for number, text in enumerate(self.lines)]
        return Text(self.seed, self.shape, lines, [n for n in self.optional if n != line])


def driver(case: Case, arguments: Sequence[str]) -> list[str]:
    """Makes the data and calls the kernel, perhaps again after changing some of it."""
    shifts = {a.name: case.rng.choice([0, 1, 2, 7, a.host.count()]) for a in case.arrays if a.host}
    setup, hashes, changes, cleanup = [], [], [], []
    for a in case.arrays:
        if a.host:
            setup.append(f"{a.type} *{a.name} = {a.host.name} + {shifts[a.name]};")
            continue
        count = max([a.count(), *(shifts[b.name] + b.count() for b in case.arrays if b.host is a)])
        setup.append(f"{a.type} *{a.name} = {a.allocation(count)};")
        setup.append(f"fill_{a.type}({a.name}, {count});")
        hashes.append(f"hash_{a.type}({a.name}, {count});")
        changes.append(f"fill_{a.type}({a.name}, {case.rng.randint(0, count)});")
        cleanup += [f"free({a.name});"] * (not isinstance(a, Global))
    call = [f"kernel$({', '.join(arguments)});", *hashes]
    again = changes + call if case.chance(0.3) else []
    report = [f'printf("{case.seed} %016lx\\n", hash);', "fflush(stdout);"]
    return [f"state = hash = {case.seed};", *setup, *call, *again, *cleanup, *report]


def make_case(seed: int) -> Text:
    case = generate(seed)
    parameters = case.parameters | {k: v for a in case.arrays for k, v in a.parameters().items()}
    head = [
        f"/* Case {seed}: {case.shape}. */",
        *(line for array in case.arrays for line in array.declarations()),
        *case.declarations,
        f"static void kernel$({', '.join(parameters) or 'void'})",
        "{",
        *indent(case.locals),
    ]
    tail = [*indent(case.results), "}", "static void case$(void)", "{"]
    tail += [*indent(driver(case, list(parameters.values()))), "}"]
    lines = [*head, *(line.text for line in case.body), *tail]
    optional = [len(head) + k for k, line in enumerate(case.body) if line.optional]
    return Text(seed, case.shape, [line.replace("$", f"_{seed}") for line in lines], optional)


def indent(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def assemble(cases: Sequence[Text]) -> tuple[str, dict[int, Text]]:
    """A program that prints one line for each case, and the case that each of its lines is in."""
    lines, owners = [f'#include "{SUPPORT.name}"'], {}
    for case in cases:
        for line in ["", *case.lines]:
            lines.append(line)
            owners[len(lines)] = case
    calls = [f"case_{case.seed}();" for case in cases]
    return "\n".join([*lines, "", "int main(void)", "{", *indent(calls), "}", ""]), owners
