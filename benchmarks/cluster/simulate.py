#!/usr/bin/env python3
"""Print the simulated tables of docs/cluster.md. Each case is 'KERNEL SIZE STEPS'."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean

from simulator import Cluster, Simulator

SCALING = ["stencil 6144 6000", "jacobi 4096 600", "nbody 65536 2", "product 8192 1", "lu 4096 1"]
SHAPES = ["4x1", "16x1", "64x1", "8x8"]
UNEVEN = ["nbody 8192 100", "stencil 2048 2000"]
UNEVEN_SPEEDS = [1, 0.75, 0.5, 0.25]
# From the paper on the SUIF-based compiler: seconds on one process, and speed-up on 16.
PUBLISHED = {
    "1 50000 10000": (11.21, 12.6),
    "2 50000 10000": (0.57, 9.8),
    "3 50000 10000": (6.13, 13.7),
    "4 50000 10000": (1.80, 11.8),
    "5 50000 10000": (38.03, 14.5),
    "6 5000 32": (58.23, 15.4),
    "7 50000 10000": (14.50, 11.5),
    "8 5000 10000": (53.76, 11.8),
}


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells: object) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))


def plot(curves: dict[str, dict[int, float]], path: Path) -> None:
    lines = [
        "set terminal svg size 640,420 background 'white'",
        "set title 'Simulated speed-up over one rank'; set xlabel 'nodes of one rank'",
        "set logscale xy 2; set key top left; set grid",
        "plot x title 'ideal' dashtype 2 linecolor 'gray', "
        + ", ".join(f"'-' with linespoints title '{name}'" for name in curves),
    ]
    for curve in curves.values():
        lines += [f"{ranks} {gain}" for ranks, gain in {1: 1.0, **curve}.items()] + ["e"]
    drawn = subprocess.check_output(["gnuplot"], input="\n".join(lines), text=True)
    path.write_text(drawn)


def scaling(simulator: Simulator, options: argparse.Namespace) -> None:
    shapes = [tuple(map(int, shape.split("x"))) for shape in options.shapes]
    curves = {}
    print_head("Kernel, size, steps", "gcc", "One rank", *options.shapes, "Explicit MPI")
    for case in options.cases or SCALING:
        gcc = "" if options.skip_gcc else f"{simulator.run_sequentially(case):.2f} s"
        alone = simulator.simulate(case, Cluster([1]))
        cells, curve, by_hand = [], {}, ""
        for nodes, cores in shapes:
            time = simulator.simulate(case, Cluster([1] * nodes, cores))
            if cores == 1:
                curve[nodes] = alone / time
            cells.append(f"{time:.3f} s, {alone / time / (nodes * cores):.0%}")
        if case.startswith(("stencil", "nbody")):
            time = simulator.simulate(case, Cluster([1] * (nodes * cores)), by_hand=True)
            by_hand = f"{time:.3f} s"
        print_row(case, gcc, f"{alone:.2f} s", *cells, by_hand)
        curves[case] = curve
    if options.plot:
        plot(curves, options.plot)


def livermore(simulator: Simulator, options: argparse.Namespace) -> None:
    gains = []
    print_head("Kernel, size, repetitions", "One rank, s", "Published", "parcc")
    for case in options.cases or PUBLISHED:
        seconds, published = PUBLISHED[case]
        simulator.run_sequentially(case)
        speed = simulator.simulate(case, Cluster([1])) / seconds
        gains.append(seconds / simulator.simulate(case, Cluster([speed] * 8, 2, 1, 50)))
        print_row(case, seconds, f"{published}x", f"{gains[-1]:.1f}x")
    print_row("geometric mean", "", "12.5x", f"{geometric_mean(gains):.1f}x")


def uneven(simulator: Simulator, options: argparse.Namespace) -> None:
    """Equal nodes with the same summed speed show what perfect shares would reach."""
    mean = sum(UNEVEN_SPEEDS) / len(UNEVEN_SPEEDS)
    print_head("Kernel, size, steps", "Equal nodes", "Unequal nodes", "Throughput kept")
    for case in options.cases or UNEVEN:
        simulator.run_sequentially(case)
        equal = simulator.simulate(case, Cluster([mean] * len(UNEVEN_SPEEDS)))
        unequal = simulator.simulate(case, Cluster(UNEVEN_SPEEDS))
        print_row(case, f"{equal:.2f} s", f"{unequal:.2f} s", f"{equal / unequal:.0%}")


def main() -> None:
    tables = {"scaling": scaling, "livermore": livermore, "uneven": uneven}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--cases", nargs="+")
    parser.add_argument("--shapes", nargs="+", default=SHAPES, help="NODESxCORES")
    parser.add_argument("--runs", type=int, default=1, help="of which the quickest counts")
    parser.add_argument("--skip-gcc", action="store_true", help="compare with one rank only")
    parser.add_argument("--plot", type=Path, help="an SVG file for gnuplot to draw")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    options = parser.parse_args()
    source = "livermore.c" if options.table == "livermore" else "kernels.c"
    with tempfile.TemporaryDirectory() as folder:
        simulator = Simulator(options.build, source, Path(folder), options.runs)
        print("Simulated\n")
        tables[options.table](simulator, options)


if __name__ == "__main__":
    main()
