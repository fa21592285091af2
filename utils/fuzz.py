#!/usr/bin/env python3
"""Compare generated loop programs with their translations, and reduce any case that differs.

Each seed is one case. A batch of cases is built once, with flags chosen by its first seed, and
launched in several ways.
"""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from loopgen.program import CLUSTER_SHAPES, SHAPES, SUPPORT, Text, assemble, make_case
from toolchain import ROOT, Failure, Layout, Parcc, Verdict, compile_c, check, split_lines

INCLUDE = f"-I{SUPPORT.parent}"
CFLAGS = ["-O1", "-O2", "-O2", "-O3 -march=native -ffp-contract=off"]


class Mismatch(Failure):
    def __init__(self, layout: Layout, position: int, detail: str) -> None:
        super().__init__(f"{layout}: {detail}")
        self.position = position  # of the first case whose line is wrong or missing


@dataclass
class Tally:
    """How many cases agreed, and what parcc did with them."""

    agreed: Counter[str] = field(default_factory=Counter)  # by shape
    split: Counter[str] = field(default_factory=Counter)
    techniques: Counter[str] = field(default_factory=Counter)
    failed: int = 0

    def add(self, cases: Sequence[Text], verdicts: Sequence[Verdict], lines: set[int]) -> None:
        owners = assemble(cases)[1]
        split = {owners[line].seed: owners[line].shape for line in lines}
        fired = {(owners[v.line].seed, name) for v in verdicts for name in v.techniques}
        self.agreed.update(case.shape for case in cases)
        self.split.update(split.values())
        self.techniques.update(name for seed, name in fired if seed in split)

    def show(self) -> None:
        for shape, count in sorted(self.agreed.items()):
            print(f"{count:7} {shape}, {self.split[shape]} split")
        print("Cases that split, by technique:")
        for name, count in sorted(self.techniques.items()):
            print(f"{count:7} {name}")
        print(
            f"{self.agreed.total()} cases agreed, {self.split.total()} split; {self.failed} failed"
        )


def usual_layouts(rng: Random) -> list[Layout]:
    unforced = Layout(2, rng.choice(["auto", "mpi"]), forced=False)
    other = Layout(rng.choice([1, 3, 3, 4, 5, 7]), rng.choice(["auto", "mpi"]))
    return [Layout(2), Layout(2, "mpi"), unforced, other]


def cluster_layouts(rng: Random) -> list[Layout]:
    mixed = Layout(rng.randint(3, 6), nodes=rng.randint(2, 3))
    apart = [Layout(ranks, "mpi") for ranks in (4, rng.choice([3, 5, 6]))]
    return [*apart, mixed, Layout(2, "mpi", forced=False)]


class Trial:
    """One way to build and launch programs."""

    def __init__(self, options: argparse.Namespace, seed: int, folder: Path) -> None:
        rng = Random(seed)
        self.parcc, self.folder = Parcc(options.build), folder
        self.cflags = f"{rng.choice(CFLAGS)} -DPARCC_VECTOR_LIMIT={rng.choice([0, 1, 2, 2])}"
        self.layouts = (cluster_layouts if options.cluster else usual_layouts)(rng)

    def compare(self, cases: Sequence[Text]) -> tuple[list[Verdict], set[int]]:
        """Returns parcc's verdicts and the lines that split. Raises Failure on any difference."""
        source, translated = self.folder / "in.c", self.folder / "out.c"
        source.write_text(assemble(cases)[0])
        flags = ["-w", "-ffp-contract=off", INCLUDE]
        expected = check([compile_c("gcc", source, ["-O1", *flags], self.folder / "sequential")])
        verdicts = self.parcc.report(source, [INCLUDE], translated)
        program = self.parcc.compile(translated, [*self.cflags.split(), *flags])
        profile, split = self.folder / "profile.json", set()
        for layout in self.layouts:
            got = layout.launch([program], profile)
            if got != expected:
                pairs = zip(got.stdout.splitlines(), expected.stdout.splitlines())
                position = next((k for k, (a, b) in enumerate(pairs) if a != b), None)
                position = got.stdout.count(b"\n") if position is None else position
                detail = f"status {got.status}, other output\n{got.stderr.decode(errors='replace')}"
                raise Mismatch(layout, position, detail)
            split |= split_lines(profile)
        return verdicts, split

    def fails(self, cases: Sequence[Text]) -> Failure | None:
        try:
            self.compare(cases)
        except Failure as failure:
            return failure
        return None

    def reduce(self, cases: Sequence[Text], failure: Failure) -> tuple[Sequence[Text], Failure]:
        """Drops cases, and then statements, for as long as something still fails."""
        while True:
            half = len(cases) // 2
            smaller = [cases[:half], cases[half:]] if half else []
            if half and isinstance(failure, Mismatch):
                smaller.insert(0, [cases[min(failure.position, len(cases) - 1)]])
            if not half:
                smaller = [[cases[0].without(line)] for line in cases[0].optional]
            for candidate in smaller:
                if again := self.fails(candidate):
                    cases, failure = candidate, again
                    break
            else:
                return cases, failure


def make_cases(options: argparse.Namespace, seeds: range) -> list[Text]:
    return [make_case(seed, CLUSTER_SHAPES if options.cluster else SHAPES) for seed in seeds]


def run_batch(options: argparse.Namespace, seeds: range, tally: Tally, folder: Path) -> None:
    trial, cases = Trial(options, seeds[0], folder), make_cases(options, seeds)
    try:
        tally.add(cases, *trial.compare(cases))
    except Failure as first_failure:
        reduced, failure = trial.reduce(cases, first_failure)
        options.failures.mkdir(parents=True, exist_ok=True)
        saved = options.failures / f"case_{reduced[0].seed}.c"
        saved.write_text(assemble(reduced)[0])
        print(f"FAILED {saved} ({trial.cflags}): {failure}", flush=True)
        tally.failed += 1


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="of the first case (default: %(default)s)")
    add("--cases", type=int, default=1000, help="how many (default: %(default)s)")
    add("--batch", type=int, default=40, help="cases in a program (default: %(default)s)")
    add("--build", type=Path, default=ROOT / "build", help="parcc's build folder")
    add("--failures", type=Path, default=Path("fuzz-failures"), help="a folder for reduced cases")
    add("--min-split", type=float, default=0, metavar="SHARE", help="fail if fewer cases split")
    add("--cluster", action="store_true", help="time loops and the like, on 3 to 6 nodes")
    add("--print", action="store_true", help="print the cases as one program, and stop")
    return parser.parse_args()


def main() -> int:
    options, tally = parse_options(), Tally()
    seeds = range(options.seed, options.seed + options.cases)
    if options.print:
        print(assemble(make_cases(options, seeds))[0], end="")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        for first in range(0, len(seeds), options.batch):
            run_batch(options, seeds[first : first + options.batch], tally, Path(folder))
    tally.show()
    return int(tally.failed > 0 or tally.split.total() < options.min_split * len(seeds))


if __name__ == "__main__":
    sys.exit(main())
