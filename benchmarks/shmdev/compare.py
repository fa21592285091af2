#!/usr/bin/env python3
"""Compare libparcc_shmdev.so with stock MPICH and Open MPI, and shared with plain memory."""

import argparse
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "utils"))
from toolchain import MPICC, MPIEXEC, ROOT, Command, Parcc, check, compile_c  # noqa: E402

HERE = Path(__file__).parent
BOUND = ["--bind-to", "core", "-n", "2"]

Times = dict[tuple[str, str], float]


def measure(commands: dict[str, Command], runs: int) -> dict[str, list[Times]]:
    """Runs the commands in turn, so that all meet the same moods of the machine."""
    results: dict[str, list[Times]] = defaultdict(list)
    for _ in range(runs):
        for name, command in commands.items():
            rows = map(str.split, check(command).stdout.decode().splitlines())
            results[name].append({(item, size): float(time) for item, size, time in rows})
    return results


def speedups(base: Times, other: Times) -> dict[str, float]:
    """For each item, the geometric mean over its sizes; and the same over the items."""
    ratios = defaultdict(list)
    for (item, size), time in base.items():
        ratios[item].append(time / other[item, size])
    means = {item: geometric_mean(values) for item, values in ratios.items()}
    return means | {"geometric mean": geometric_mean(means.values())}


def messages(build: Path, folder: Path, runs: int) -> None:
    program = compile_c(MPICC, HERE / "mpbench.c", ["-O2"], folder / "mpich")
    library = (build / "lib" / "libparcc_shmdev.so").resolve(strict=True)
    commands: dict[str, Command] = {
        "MPICH": [MPIEXEC, *BOUND, program],
        "shmdev": [MPIEXEC, *BOUND, "env", f"LD_PRELOAD={library}", program],
    }
    if compiler := shutil.which("mpicc.openmpi"):
        program = compile_c(compiler, HERE / "mpbench.c", ["-O2"], folder / "openmpi")
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        commands["Open MPI"] = ["mpiexec.openmpi", *as_root, *BOUND, program]
    results = measure(commands, runs)
    stock = results.pop("MPICH")
    columns = [list(map(speedups, stock, times)) for times in results.values()]
    print("Speed over stock MPICH: median (least to greatest)\n")
    print(f"| Item | {' | '.join(results)} |\n|---|{'---|' * len(results)}")
    for item in columns[0][0]:
        cells = ([ratios[item] for ratios in column] for column in columns)
        texts = (f"{median(cell):.2f} ({min(cell):.2f} to {max(cell):.2f})" for cell in cells)
        print(f"| {item} | {' | '.join(texts)} |")
    print("\nMPICH's latency in each run, us:", *(times["latency", "8"] for times in stock))


def memory(build: Path, folder: Path, runs: int) -> None:
    parcc, source = Parcc(build, embed_runtime=True), HERE / "memory.c"
    plain = compile_c("gcc", source, ["-O2"], folder / "plain")
    parcc.translate(source, [], folder / "shared.c")
    shared = parcc.compile(folder / "shared.c", ["-O2"])
    print(
        "Milliseconds: median (least to greatest)\n\n| Use | gcc | parcc, 2 ranks |\n|---|---|---|"
    )
    for use in check([plain]).stdout.decode().split():
        results = measure({"gcc": [plain, use], "parcc": [MPIEXEC, "-n", "2", shared, use]}, runs)
        cells = ([time for run in column for time in run.values()] for column in results.values())
        texts = (f"{median(cell):.0f} ({min(cell):.0f} to {max(cell):.0f})" for cell in cells)
        print(f"| {use} | {' | '.join(texts)} |")


def main() -> None:
    tables = {table.__name__: table for table in (messages, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tables[options.table](options.build, Path(folder), options.runs)


if __name__ == "__main__":
    main()
