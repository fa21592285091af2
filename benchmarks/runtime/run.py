#!/usr/bin/env python3
"""Time the runtime's cost model, its latency, and its behaviour on busy cores. Needs two cores."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "utils"))
from toolchain import MPIEXEC, ROOT, Command, Layout, Parcc, compile_c, run  # noqa: E402

SOURCE = Path(__file__).with_name("sweep.c")
FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
KERNELS = ["axpy", "dot", "sines", "maximum", "stencil", "roots", "handover"]
CORES = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]


@dataclass(frozen=True)
class Bench:
    sequential: Path
    parallel: Path
    kernels: Sequence[str]
    sizes: Sequence[int]
    transports: Sequence[str]
    seconds: float
    runs: int

    def job(self, ranks: int) -> Command:
        return ["taskset", "-c", ",".join(CORES), MPIEXEC, "-n", str(ranks), self.parallel]

    def arguments(self, kernel: str, sizes: Sequence[int]) -> list[str]:
        return [kernel, str(self.seconds), *map(str, sizes)]

    def time(self, command: Command, layout: Layout) -> list[float]:
        """Nanoseconds for a call at each size: the best of the runs."""
        times = []
        for _ in range(self.runs):
            result = run(command, layout.env())
            if result.status != 0:
                sys.exit(result.stderr.decode())
            times.append([float(line) for line in result.stdout.split()])
        return [min(column) for column in zip(*times)]

    def alone(self, kernel: str, sizes: Sequence[int]) -> list[float]:
        return self.time([self.sequential, *self.arguments(kernel, sizes)], Layout(1))

    def split(self, kernel: str, sizes: Sequence[int], layout: Layout) -> list[float]:
        return self.time([*self.job(layout.ranks), *self.arguments(kernel, sizes)], layout)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, *cells: object) -> None:
    print(f"\n{title}\n")
    print_row(*cells)
    print("|" + "---|" * len(cells))


def sweep(bench: Bench) -> None:
    print_head(
        "Time over sequential with the cost model (and always split), on 2 ranks",
        "Kernel",
        "Transport",
        *bench.sizes,
    )
    for kernel in bench.kernels:
        alone = bench.alone(kernel, bench.sizes)
        for transport in bench.transports:
            free = bench.split(kernel, bench.sizes, Layout(2, transport, forced=False))
            forced = bench.split(kernel, bench.sizes, Layout(2, transport))
            cells = (f"{f / a:.2f} ({s / a:.2f})" for a, f, s in zip(alone, free, forced))
            print_row(kernel, transport, *cells)


def latency(bench: Bench) -> None:
    print_head("Nanoseconds, forced, on 2 ranks", "Transport", "Enter, step, leave", "Step")
    for transport in bench.transports:
        (region,) = bench.split("sines", [2], Layout(2, transport))
        (steps,) = bench.split("thousand-steps", [2], Layout(2, transport))
        print_row(transport, f"{region:.0f}", f"{steps / 1000:.0f}")


def uneven(bench: Bench) -> None:
    """Another process spins on rank 1's core, which leaves that rank about half of it."""
    sizes = [size for size in bench.sizes if size >= 10**4]
    print_head("Throughput over the sum of both cores' own, one being shared", "Transport", *sizes)
    on = [["taskset", "-c", core] for core in CORES]
    arguments = bench.arguments("sines", sizes)
    ranks: list[Command] = [["-n", "1", *pin, bench.parallel, *arguments] for pin in on]
    with subprocess.Popen([*on[1], "sh", "-c", "while :; do :; done"]) as rival:
        try:
            free = Layout(1, forced=False)
            fast, slow = (bench.time([*pin, bench.parallel, *arguments], free) for pin in on)
            for transport in bench.transports:
                job = [MPIEXEC, *ranks[0], ":", *ranks[1]]
                both = bench.time(job, Layout(2, transport, forced=False))
                shares = (1 / b / (1 / f + 1 / s) for f, s, b in zip(fast, slow, both))
                print_row(transport, *(f"{share:.2f}" for share in shares))
        finally:
            rival.kill()


def crowded(bench: Bench) -> None:
    sizes = [size for size in bench.sizes if size >= 10**4]
    print_head("Time on 8 ranks over time on 2, on 2 cores", "Kernel", "Transport", *sizes)
    for kernel in ["sines", "stencil"]:
        for transport in bench.transports:
            two, eight = (
                bench.split(kernel, sizes, Layout(ranks, transport, forced=False))
                for ranks in (2, 8)
            )
            print_row(kernel, transport, *(f"{e / t:.2f}" for t, e in zip(two, eight)))


TABLES: dict[str, Callable[[Bench], None]] = {
    table.__name__: table for table in (sweep, latency, uneven, crowded)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=list(TABLES))
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=KERNELS)
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[16, *(10**e for e in range(2, 9))]
    )
    parser.add_argument("--transports", nargs="+", default=["auto", "mpi"])
    parser.add_argument("--seconds", type=float, default=0.1, help="for each size")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, help="build the programs here, unless they are")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        if not (folder / "parallel").exists():
            parcc = Parcc(options.build, embed_runtime=True)
            compile_c("gcc", SOURCE, FLAGS, folder / "sequential")
            parcc.translate(SOURCE, [], folder / "parallel.c")
            parcc.compile(folder / "parallel.c", FLAGS)
        bench = Bench(
            folder / "sequential",
            folder / "parallel",
            options.kernels,
            sorted(options.sizes),
            options.transports,
            options.seconds,
            options.runs,
        )
        for table in options.tables:
            TABLES[table](bench)


if __name__ == "__main__":
    main()
