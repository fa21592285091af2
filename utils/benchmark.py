#!/usr/bin/env python3
"""Time the project's programs under parcc and its peers, and print a table in Markdown.

A time is the whole process's, launch included, and the best of interleaved runs. If parcc's output
differs from gcc's, the program fails. A peer whose output differs is marked with a star.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from toolchain import ROOT, Failure, Layout, Parcc, Run, compile_c, run

SUITES = {
    "livermore": ROOT / "benchmarks" / "livermore",
    "programs": ROOT / "benchmarks" / "programs",
    "apps": ROOT / "test" / "Programs" / "Inputs" / "apps",
}
FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
PEERS = {
    "autopar": "gcc -ftree-parallelize-loops={ranks}",
    "polly": "clang-19 -mllvm -polly -mllvm -polly-parallel -lgomp",
    "openmp": "gcc -fopenmp",
}
# parcc is compared with the quickest of each list. A user would not keep a slower build than gcc's.
RIVALS = {"gcc": ["gcc"], "auto": ["gcc", "autopar", "polly"], "OpenMP": ["openmp"]}


@dataclass
class Entry:
    """One program, built in every way."""

    name: str
    launchers: dict[str, Callable[[], Run]]
    techniques: list[str]
    reference: Callable[[], Run]


@dataclass
class Result:
    seconds: dict[str, float]
    inexact: set[str]

    def cell(self, name: str) -> str:
        if name not in self.seconds:
            return "-"
        return f"{self.seconds[name]:.2f}{'*' * (name in self.inexact)}"

    def speedup(self, rival: str) -> float | None:
        times = [self.seconds[name] for name in RIVALS[rival] if name in self.seconds]
        return min(times) / self.seconds["parcc"] if times else None


def select(word: str) -> list[Path]:
    """The programs that a suite, a folder, a file, or the start of a name stands for."""
    path = SUITES.get(word, Path(word))
    if path.is_file():
        return [path]
    if path.is_dir():
        return sorted(path.glob("*.c"))
    found = [source for suite in SUITES.values() for source in sorted(suite.glob(f"{word}*.c"))]
    if not found:
        raise argparse.ArgumentTypeError(f"no program is named {word}")
    return found


def build(options: argparse.Namespace, source: Path, folder: Path) -> Entry:
    flags, text = [*FLAGS, f"-I{source.parent}"], source.read_text()
    annotated = folder / "openmp.c"
    annotated.write_text(text.replace("// omp:", "#pragma omp"))
    recipes = {"gcc": "gcc"} | {name: PEERS[name] for name in options.peers}
    launchers: dict[str, Callable[[], Run]] = {}
    for name, recipe in recipes.items():
        if name != "openmp" or "// omp:" in text:
            compiler, *extra = recipe.format(ranks=options.ranks).split()
            code = annotated if name == "openmp" else source
            program = compile_c(compiler, code, [*flags, *extra], folder / name)
            launchers[name] = partial(run, [program], {"OMP_NUM_THREADS": str(options.ranks)})
    parcc = Parcc(options.build, embed_runtime=True)
    verdicts = parcc.report(source, [], folder / "parcc.c")
    layout = Layout(options.ranks, options.transport, forced=False)
    launchers["parcc"] = partial(layout.launch, [parcc.compile(folder / "parcc.c", flags)])
    plain = compile_c("gcc", source, ["-O2", "-ffp-contract=off"], folder / "reference")
    techniques = sorted({t for v in verdicts for t in v.techniques})
    return Entry(source.stem, launchers, techniques, partial(run, [plain]))


def is_right(got: Run, tuned: Run, entry: Entry) -> bool:
    """gcc 12 fuses complex products under -march=native, so plain -O2 has the last word."""
    return got == tuned or got == entry.reference()


def measure(entry: Entry, rounds: int) -> Result:
    result = Result(dict.fromkeys(entry.launchers, math.inf), set())
    for _ in range(rounds):
        runs = {name: launch() for name, launch in entry.launchers.items()}
        for name, this in runs.items():
            if this.status != 0 or (name == "parcc" and not is_right(this, runs["gcc"], entry)):
                raise Failure(f"{name} ended with status {this.status}, or with other output")
            if this != runs["gcc"]:
                result.inexact.add(name)
            result.seconds[name] = min(result.seconds[name], this.seconds)
    return result


def print_row(name: str, cells: Iterable[str], last: str = "") -> None:
    print(f"| {name:26} |", *(f"{cell:>9} |" for cell in cells), last, "|", flush=True)


def speedups(results: Sequence[Result], rivals: Iterable[str]) -> list[str]:
    columns = [[s for result in results if (s := result.speedup(rival))] for rival in rivals]
    return [f"{geometric_mean(column):.2f}x" if column else "-" for column in columns]


def print_table(options: argparse.Namespace, sources: Sequence[Path]) -> bool:
    """Returns whether every program built and gave the right output."""
    names, results = ["gcc", *options.peers, "parcc"], []
    rivals = [rival for rival, members in RIVALS.items() if set(members) <= set(names)]
    print_row("Seconds", [*names, *(f"vs {rival}" for rival in rivals)], "Techniques")
    print_row("---", ["---:"] * (len(names) + len(rivals)), "---")
    for source in sources:
        try:
            with tempfile.TemporaryDirectory() as folder:
                entry = build(options, source, Path(folder))
                results.append(measure(entry, options.runs))
        except Failure as failure:
            print_row(source.stem, [], f"FAILED: {failure}")
            continue
        cells = [*map(results[-1].cell, names), *speedups(results[-1:], rivals)]
        print_row(entry.name, cells, ", ".join(entry.techniques))
    print_row("geometric mean", [""] * len(names) + speedups(results, rivals))
    print()
    return len(results) == len(sources)


def parse_options(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    suites = [select(suite) for suite in SUITES]
    add(
        "programs",
        nargs="*",
        type=select,
        default=suites,
        help=f"{', '.join(SUITES)} (default: all), files, or starts of names",
    )
    add("--peers", nargs="*", choices=list(PEERS), default=list(PEERS), help="(default: all)")
    add("--runs", type=int, default=3, help="(default: %(default)s)")
    add("--quick", action="store_true", help="one run, and no peer but gcc")
    add("--ranks", type=int, default=2, help="and the peers' threads (default: %(default)s)")
    add("--transport", default="auto", choices=["auto", "mpi"])
    add("--build", type=Path, default=ROOT / "build", help="parcc's build folder")
    options = parser.parse_args(arguments)
    if options.quick:
        options.peers, options.runs = [], 1
    return options


def main() -> int:
    options = parse_options(sys.argv[1:])
    tables: dict[Path, list[Path]] = {}
    for sources in options.programs:
        for source in sources:
            tables.setdefault(source.parent, []).append(source)
    return int(not all([print_table(options, sources) for sources in tables.values()]))


if __name__ == "__main__":
    sys.exit(main())
