"""Cases as C text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import algorithms, idioms, shapes
from .arrays import Global
from .case import Case

SUPPORT = Path(__file__).with_name("support.h")

Shape = Callable[[Case], None]
# Those that keep data on other nodes from one loop to the next. Repetition is weight.
CLUSTER_SHAPES: list[Shape] = [
    *[algorithms.stepping, algorithms.factorization, algorithms.products, algorithms.sparse] * 2,
    *[algorithms.stepping, algorithms.particles, algorithms.dynamic, algorithms.solves],
    *[algorithms.routines, algorithms.diamonds] * 2,
    *[shapes.stencil, shapes.contraction, shapes.elimination, shapes.pipeline],
]
SHAPES: list[Shape] = [
    *CLUSTER_SHAPES,
    *[shapes.affine, shapes.affine, shapes.reduction, shapes.recurrence, shapes.branches] * 2,
    *[shapes.cycles, shapes.carried, shapes.conversions, idioms.library] * 2,
    *[shapes.stencil, shapes.contraction, shapes.scalars, shapes.scratch, shapes.indirect],
    *[shapes.last_store, shapes.pointers, shapes.packed, algorithms.solves],
    *[idioms.calls, idioms.jumps, idioms.pragmas, idioms.checks, idioms.checks],
    *[idioms.strings, idioms.chains, shapes.matrices],
]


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
    """Makes the data and calls the kernel, perhaps often, and then after changing some of it."""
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
    for table in case.tables:
        setup.append(f"int *{table.name} = {table.contents};")
        redraw = f"memcpy({table.name}, {table.contents}, {table.length} * sizeof(int));"
        changes += [redraw] * case.chance(0.7)
    call = [f"if (!setjmp(escape)) kernel$({', '.join(arguments)});", *hashes]
    again = call * case.rng.choice([0, 0, 3]) + changes + call if case.chance(0.3) else []
    report = [f'printf("{case.seed} %016lx\\n", hash);', "fflush(stdout);"]
    return [f"srand(state = hash = {case.seed});", *setup, *call, *again, *cleanup, *report]


def make_case(seed: int, choices: Sequence[Shape]) -> Text:
    case = Case(seed)
    shape = case.rng.choice(choices)
    shape(case)
    parameters = case.parameters | {k: v for a in case.arrays for k, v in a.parameters().items()}
    head = [
        f"/* Case {seed}: {shape.__name__}. */",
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
    return Text(seed, shape.__name__, [line.replace("$", f"_{seed}") for line in lines], optional)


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
