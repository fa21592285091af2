#!/usr/bin/env python3
"""Check that a translated program prints and returns what the sequential one does.

Comments in the program add to the check:
  // small: ARGS        on a line of its own: the program's arguments
  // expect: parallel   likewise: some loop must run on several ranks
  // splits             at the end of a loop's first line: that loop must run on several ranks
  // stays              likewise: it must not
NAME.in beside NAME.c is its standard input. The common output is printed, for FileCheck.
"""

import argparse
import difflib
import shlex
import sys
import tempfile
from pathlib import Path

from toolchain import ROOT, Failure, Layout, Parcc, Run, compile_c, header, run, split_lines


def marked_lines(source: Path, mark: str) -> set[int]:
    lines = source.read_text(errors="replace").split("\n")
    return {number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}")}


def describe(expected: Run, got: Run) -> str:
    old, new = (r.stdout.decode(errors="replace").splitlines() for r in (expected, got))
    diff = list(difflib.unified_diff(old, new, "sequential", "translated", n=0, lineterm=""))
    status = f"status {got.status}, expected {expected.status}"
    return "\n".join([status, *diff[:20], got.stderr.decode(errors="replace")])


def check_splits(options: argparse.Namespace, split: set[int]) -> None:
    if missing := marked_lines(options.source, "splits") - split:
        raise Failure(f"no split at lines {sorted(missing)}; split: {sorted(split)}")
    if unwanted := split if options.no_split else marked_lines(options.source, "stays") & split:
        raise Failure(f"split at lines {sorted(unwanted)}")
    if not split and (options.split or header(options.source, "expect") == ["parallel"]):
        raise Failure("no loop split")


def layouts(options: argparse.Namespace) -> list[Layout]:
    return [
        Layout(int(ranks), transport, not options.unforced)
        for ranks in options.ranks.split(",")
        for transport in options.transports.split(",")
    ]


def build_translated(options: argparse.Namespace, folder: Path) -> Path:
    parcc, translated = Parcc(options.build, options.embed_runtime), folder / "out.c"
    parcc.translate(options.source, ["--report", *options.flags, *options.parcc_flags], translated)
    return parcc.compile(translated, [*options.cflags, *options.flags])


def compare(options: argparse.Namespace, folder: Path) -> bytes:
    source = options.source
    args = options.args or header(source, "small")
    stdin = source.with_suffix(".in") if source.with_suffix(".in").exists() else None
    flags = ["-O2", "-ffp-contract=off", *options.flags]
    expected = run([compile_c("gcc", source, flags, folder / "sequential"), *args], stdin=stdin)
    if expected.status < 0:
        raise Failure(f"the sequential program died of signal {-expected.status}")
    program = build_translated(options, folder)
    profile = folder / "profile.json"
    for layout in layouts(options):
        try:
            got = layout.launch([program, *args], profile, stdin)
            if got != expected:
                raise Failure(describe(expected, got))
            split = split_lines(profile)
            if layout.ranks > 1:
                check_splits(options, split)
        except Failure as failure:
            raise Failure(f"{layout}: {failure}") from None
    return expected.stdout


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("source", type=Path)
    add("--build", type=Path, default=ROOT / "build", help="parcc's build folder")
    add("--ranks", default="2,3", help="rank counts (default: %(default)s)")
    add("--transports", default="auto,mpi", help="(default: %(default)s)")
    add("--unforced", action="store_true", help="let the cost model decide")
    add("--split", action="store_true", help="some loop must split")
    add("--no-split", action="store_true", help="no loop may split")
    add("--args", type=shlex.split, help="the program's arguments")
    add("--flags", type=shlex.split, default=[], help="for gcc, parcc and mpicc: -D, -I, -std")
    add("--parcc-flags", type=shlex.split, default=[], help="for parcc alone")
    add("--cflags", type=shlex.split, default=["-O2"], help="for mpicc alone (default: -O2)")
    add("--embed-runtime", action="store_true", help="compile the runtime as users do: slower")
    add("--keep", type=Path, metavar="FOLDER", help="build there, and keep the files")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            sys.stdout.buffer.write(compare(options, folder))
        except Failure as failure:
            sys.exit(f"{options.source}: {failure}")


if __name__ == "__main__":
    main()
