#!/usr/bin/env python3
"""Time the runtime's cost model, its latency, and its behaviour on busy cores. Needs two cores."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "utils"))
from toolchain import (  # noqa: E402
    MPIEXEC,
    ROOT,
    Command,
    Layout,
    Parcc,
    Run,
    check,
    compile_c,
    run,
)

HERE = Path(__file__).parent
# Where a short loop happens to lie in a cache line changes its time by more than is being measured.
COMMON_FLAGS = ["-ffp-contract=off", "-falign-functions=64", "-falign-loops=64"]
KERNELS = ["axpy", "dot", "sines", "maximum", "stencil", "roots", "handover"]
ONCE_SIZE = 8_000_000
CORES = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
PINS = [["taskset", "-c", core] for core in CORES]
UNPINNED = ["taskset", "-c", ",".join(CORES)]


@dataclass(frozen=True)
class Job:
    """A way to start the sweep program: one command for each rank, without its arguments."""

    ranks: Sequence[Command]
    transport: str = "auto"
    forced: bool = False

    def launch(self, arguments: Command) -> Run:
        command: list[str | Path] = [MPIEXEC]
        for rank in self.ranks:
            command += ["-n", "1", *rank, *arguments, ":"]
        result = run(command[:-1], Layout(len(self.ranks), self.transport, self.forced).env())
        if result.status != 0:
            sys.exit(result.stderr.decode())
        return result

    def time(self, arguments: Command) -> list[float]:
        return [float(line) for line in self.launch(arguments).stdout.split()]


@dataclass(frozen=True)
class Bench:
    folder: Path
    kernels: Sequence[str]
    sizes: Sequence[int]
    transports: Sequence[str]
    seconds: float
    runs: int

    def job(self, ranks: int, transport: str = "auto", forced: bool = False) -> Job:
        return Job([[*UNPINNED, self.folder / "parallel"]] * ranks, transport, forced)

    def race(self, jobs: Sequence[Job], kernel: str, sizes: Sequence[int]) -> list[list[float]]:
        """For each job, the nanoseconds of a call at each size in its best run. The jobs take
        turns, so that a slow spell of the machine falls on all alike."""
        arguments = [kernel, str(self.seconds), *map(str, sizes)]
        rounds = [[job.time(arguments) for job in jobs] for _ in range(self.runs)]
        return [[min(times) for times in zip(*runs)] for runs in zip(*rounds)]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, *cells: object) -> None:
    print(f"\n{title}\n")
    print_row(*cells)
    print("|" + "---|" * len(cells))


def sweep(bench: Bench) -> None:
    """The fixed choices are the sequential program, and forced runs on 1 and on 2 ranks."""
    title = "Time on 2 ranks over sequential (and over the best fixed choice)"
    print_head(title, "Kernel", "Transport", *bench.sizes)
    jobs = [Job([[*UNPINNED, bench.folder / "sequential"]]), bench.job(1, forced=True)]
    jobs += [bench.job(2, name, forced) for name in bench.transports for forced in (False, True)]
    for kernel in bench.kernels:
        alone, local, *rest = bench.race(jobs, kernel, bench.sizes)
        for transport, free, forced in zip(bench.transports, rest[::2], rest[1::2]):
            best = [min(times) for times in zip(alone, local, forced)]
            cells = (f"{f / a:.2f} ({f / b:.2f})" for f, a, b in zip(free, alone, best))
            print_row(kernel, transport, *cells)


def latency(bench: Bench) -> None:
    print_head("Nanoseconds, forced, on 2 ranks", "Transport", "Enter, step, leave", "Step")
    jobs = [bench.job(2, transport, forced=True) for transport in bench.transports]
    regions, steps = (bench.race(jobs, kernel, [2]) for kernel in ("sines", "thousand-steps"))
    for transport, (region,), (thousand,) in zip(bench.transports, regions, steps):
        print_row(transport, f"{region:.0f}", f"{thousand / 1000:.0f}")


def once(bench: Bench) -> None:
    """Medians, since a single call has no mean, and its best would hide what a user meets."""
    jobs = [Job([[*UNPINNED, bench.folder / "once-sequential"]])]
    program: Command = [*UNPINNED, bench.folder / "once-parallel"]
    jobs += [Job([program]), *(Job([program] * 2, name) for name in bench.transports)]
    times: dict[str, list[list[float]]] = defaultdict(lambda: [[] for _ in jobs])
    for _ in range(bench.runs):
        for column, job in enumerate(jobs):
            for line in job.launch([str(ONCE_SIZE)]).stdout.decode().splitlines():
                loop, time = line.split()
                times[loop][column].append(float(time))
    print_head("Time of an only call over sequential", "Loop", "1 rank", *bench.transports)
    for loop, (alone, *others) in times.items():
        print_row(loop, *(f"{median(other) / median(alone):.2f}" for other in others))


def start(bench: Bench) -> None:
    print_head("Milliseconds for a program that does nothing", "Program", "Alone", 2, 8)
    launchers: list[Command] = [[], [MPIEXEC, "-n", "2"], [MPIEXEC, "-n", "8"]]
    for name in ("sequential", "parallel"):
        program: Command = [bench.folder / name, "axpy", "0", "1"]
        runs = ([check([*way, *program]).seconds for _ in range(bench.runs)] for way in launchers)
        print_row(name, *(f"{1000 * median(seconds):.1f}" for seconds in runs))


@contextmanager
def spinning(pin: Command) -> Iterator[None]:
    with subprocess.Popen([*pin, "sh", "-c", "while :; do :; done"]) as rival:
        try:
            yield
        finally:
            rival.kill()


def uneven(bench: Bench) -> None:
    sizes = [size for size in bench.sizes if size >= 10**4]
    print_head("Throughput over the sum of both ranks' own", "Handicap", "Transport", *sizes)
    first, second = ([*pin, str(bench.folder / "parallel")] for pin in PINS)

    def compare(handicap: str, ranks: Sequence[Command]) -> None:
        jobs = [Job([rank]) for rank in ranks] + [Job(ranks, name) for name in bench.transports]
        one, other, *together = bench.race(jobs, "sines", sizes)
        for transport, both in zip(bench.transports, together):
            shares = (1 / b / (1 / x + 1 / y) for x, y, b in zip(one, other, both))
            print_row(handicap, transport, *(f"{share:.2f}" for share in shares))

    compare("none", [first, second])
    preload = ["env", f"LD_PRELOAD={bench.folder / 'slow_sine.so'}"]
    compare("rank 1 is slower", [[*preload, *first], [*preload, "SINE_REPEATS=2", *second]])
    for rank in (1, 0):
        with spinning(PINS[rank]):
            compare(f"a process spins on rank {rank}'s core", [first, second])


def crowded(bench: Bench) -> None:
    sizes = [size for size in bench.sizes if size >= 10**4]
    print_head("Time on 8 ranks over time on 2, on 2 cores", "Kernel", "Transport", *sizes)
    for kernel in ["sines", "stencil"]:
        for transport in bench.transports:
            two, eight = bench.race([bench.job(n, transport) for n in (2, 8)], kernel, sizes)
            print_row(kernel, transport, *(f"{e / t:.2f}" for t, e in zip(two, eight)))


TABLES: dict[str, Callable[[Bench], None]] = {
    table.__name__: table for table in (sweep, once, start, latency, uneven, crowded)
}


def build(parcc: Parcc, flags: Command, folder: Path) -> None:
    compile_c("gcc", HERE / "slow_sine.c", ["-O2", "-shared", "-fPIC"], folder / "slow_sine.so")
    for source, prefix in (("once.c", "once-"), ("sweep.c", "")):
        compile_c("gcc", HERE / source, flags, folder / f"{prefix}sequential")
        parcc.translate(HERE / source, [], folder / f"{prefix}parallel.c")
        parcc.compile(folder / f"{prefix}parallel.c", flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=list(TABLES))
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=KERNELS)
    parser.add_argument(
        "--sizes", nargs="+", type=int, default=[16, *(10**e for e in range(1, 9))]
    )
    parser.add_argument("--transports", nargs="+", default=["auto", "mpi"])
    parser.add_argument("--seconds", type=float, default=0.1, help="for each size")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cflags", default="-O2")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--keep", type=Path, help="build the programs here, unless they are")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        if not (folder / "parallel").exists():
            flags = [*options.cflags.split(), *COMMON_FLAGS]
            build(Parcc(options.build, embed_runtime=True), flags, folder)
        bench = Bench(
            folder,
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
