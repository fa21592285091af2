#!/usr/bin/env python3
"""Simulate generated code on a cluster with SimGrid's SMPI, one rank to a node.

Computing really runs, and takes this machine's time. The network is a model: a full-duplex link
from each node to a switch that is never the limit. Every result is compared with gcc's.
"""

import argparse
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "utils"))
from toolchain import LIBS, ROOT, Failure, Parcc, check, compile_c  # noqa: E402

HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
CASES = ["stencil 4096 400", "product 3072 1", "nbody 65536 2"]
PLATFORM = """<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{last}" speed="1Gf"
           bw="{gigabits}Gbps" lat="{hop}us" sharing_policy="SPLITDUPLEX"/>
</platform>
"""
# Hosts are as fast as this one, and links do what they say, without SMPI's corrections for TCP.
SETTINGS = [
    "smpi/host-speed:1Gf",
    "network/model:CM02",
    "network/crosstraffic:0",
    "network/TCP-gamma:1e12",
    "smpi/bcast:scatter_rdb_allgather",
]


def build(parcc: Parcc, folder: Path) -> Path:
    """SMPI has its own mpi.h, so the runtime is compiled anew."""
    flags = [*FLAGS, "-fPIC", "-D_GNU_SOURCE", "-I/usr/include/smpi", f"-I{ROOT}/runtime"]
    runtime = [
        source
        for part in ("itermap", "shmdev")
        for source in sorted((ROOT / "runtime" / part).glob("*.c"))
        if source.name not in ("start.c", "cluster.c")
    ]
    translated, kernels, program = folder / "kernels.c", folder / "kernels.o", folder / "simulated"
    parcc.translate(HERE / "kernels.c", [], translated)
    check(["gcc", *flags, "-Dmain=simulated_main", "-c", translated, "-o", kernels])
    link = ["-shared", "-Wl,-Bsymbolic", "-o", str(program), "-lsimgrid", *LIBS]
    check(["gcc", *flags, "-O2", kernels, HERE / "smpi.c", *runtime, *link])
    return program


@dataclass(frozen=True)
class Simulation:
    program: Path
    platform: Path

    def seconds(self, case: str, ranks: int, expected: bytes) -> float:
        # The cost model keeps a lone rank on the original loop, even if the kernel is faster.
        force = ["env", "PARCC_FORCE=1"] if ranks == 1 else []
        launcher = [*force, "smpirun", "-np", str(ranks), "-platform", str(self.platform)]
        settings = [f"--cfg={setting}" for setting in SETTINGS]
        result = check([*launcher, *settings, self.program, *case.split()])
        if result.stdout != expected:
            raise Failure(f"{case} on {ranks} ranks differs from the sequential program")
        return float(re.findall(rb"^seconds (\S+)", result.stderr, re.MULTILINE)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", default=CASES, help="each is 'KERNEL SIZE STEPS'")
    parser.add_argument("--ranks", nargs="+", type=int, default=[4, 16, 64])
    parser.add_argument("--gigabits", type=float, default=100)
    parser.add_argument("--microseconds", type=float, default=2, help="from node to node")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sequential = compile_c("gcc", HERE / "kernels.c", FLAGS, folder / "sequential")
        simulation = Simulation(build(Parcc(options.build), folder), folder / "platform.xml")
        simulation.platform.write_text(
            PLATFORM.format(
                last=max(options.ranks) - 1, gigabits=options.gigabits, hop=options.microseconds / 2
            )
        )
        print("Simulated speed-up over one rank, and efficiency\n")
        print("| Kernel, size, steps | One rank |", *(f"{n} ranks |" for n in options.ranks))
        print("|" + "---|" * (2 + len(options.ranks)))
        for case in options.cases:
            expected = check([sequential, *case.split()]).stdout
            alone = simulation.seconds(case, 1, expected)
            gains = {n: alone / simulation.seconds(case, n, expected) for n in options.ranks}
            cells = (f"{gain:.1f}x, {gain / n:.0%} |" for n, gain in gains.items())
            print(f"| {case} | {alone:.2f} s |", *cells, flush=True)


if __name__ == "__main__":
    main()
