"""Runs programs on a simulated cluster, with SimGrid's SMPI.

Computing really runs, and takes this machine's time. The network is a model: a full-duplex link
from each node to a switch that is never the limit.
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "utils"))
import toolchain  # noqa: E402
from toolchain import LIBS, ROOT, Command, Failure, Parcc, check, compile_c  # noqa: E402

toolchain.TIME_LIMIT = 3600
HERE = Path(__file__).resolve().parent
FLAGS = ["-O3", "-march=native", "-ffp-contract=off"]
REPLACED = ("start.c", "cluster.c", "intercept.c", "crew.c", "stage.c")  # by smpi.c and node.c
SETTINGS = [
    "smpi/host-speed:1Gf",
    # Links do what they say, without SMPI's corrections for TCP.
    "network/model:CM02",
    "network/crosstraffic:0",
    "network/TCP-gamma:1e12",
    # Like MPICH, it sends short messages eagerly, and broadcasts long ones in slices.
    "smpi/async-small-thresh:16384",
    "smpi/bcast:scatter_rdb_allgather",
    # Timing itself takes a microsecond, so shorter gaps between calls of MPI cannot be measured.
    "smpi/cpu-threshold:2e-6",
]


@dataclass(frozen=True)
class Cluster:
    speeds: Sequence[float]  # of each node, relative to this machine
    cores: int = 1  # in each
    gigabits: float = 100
    microseconds: float = 2  # from node to node

    def overheads(self) -> list[str]:
        """Each end of a message costs its processor a tenth of the latency."""
        return [f"smpi/{end}:0:{self.microseconds * 1e-7}:0" for end in ("os", "ois", "or")]

    def platform(self) -> str:
        nodes = "".join(
            f'<host id="n{i}" speed="{speed}Gf"/><link id="l{i}" bandwidth="{self.gigabits}Gbps" '
            f'latency="{self.microseconds / 2}us" sharing_policy="SPLITDUPLEX"/>'
            f'<host_link id="n{i}" up="l{i}_UP" down="l{i}_DOWN"/>\n'
            for i, speed in enumerate(self.speeds)
        )
        return (
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1"><zone id="all" routing="Cluster">\n{nodes}</zone></platform>'
        )


class Simulator:
    """Builds one source in several ways, and insists that they all print the same."""

    def __init__(self, build: Path, source: str, folder: Path, runs: int) -> None:
        self.folder, self.runs = folder, runs
        self.outputs: dict[str, bytes] = {}
        self.sequential = compile_c("gcc", HERE / source, FLAGS, folder / "sequential")
        self.generated = self.translate(Parcc(build), HERE / source)
        self.by_hand = compile_c("smpicc", HERE / "by_hand.c", FLAGS, folder / "by_hand")

    def translate(self, parcc: Parcc, source: Path) -> Path:
        """SMPI has its own mpi.h, so the runtime is compiled anew."""
        includes = ["-I/usr/include/smpi", f"-I{ROOT}/runtime", f"-I{HERE}"]
        flags = [*FLAGS, "-fPIC", "-D_GNU_SOURCE", *includes]
        runtime = [HERE / "smpi.c", HERE / "node.c"] + [
            file
            for part in ("itermap", "shmdev")
            for file in sorted((ROOT / "runtime" / part).glob("*.c"))
            if file.name not in REPLACED
        ]
        text, code, program = (self.folder / f"generated{end}" for end in (".c", ".o", ""))
        parcc.translate(source, [], text)
        check(["gcc", *flags, "-Dmain=simulated_main", "-c", text, "-o", code])
        link = ["-shared", "-Wl,-Bsymbolic,--wrap=parcc_huge_make_all", "-lsimgrid", *LIBS]
        check(["gcc", *flags, "-O2", code, *runtime, "-o", program, *link])
        return program

    def seconds(self, command: Command, case: str) -> float:
        times = []
        for _ in range(self.runs):
            result = check([*command, *case.split()])
            if self.outputs.setdefault(case, result.stdout) != result.stdout:
                raise Failure(f"two runs of {case} differ")
            times.append(float(re.findall(rb"^seconds (\S+)", result.stderr, re.MULTILINE)[0]))
        return min(times)

    def run_sequentially(self, case: str) -> float:
        return self.seconds([self.sequential], case)

    def simulate(self, case: str, cluster: Cluster, by_hand: bool = False) -> float:
        platform, hosts = self.folder / "platform.xml", self.folder / "hosts"
        platform.write_text(cluster.platform())
        nodes = len(cluster.speeds)
        hosts.write_text("".join(f"n{i}\n" for i in range(nodes)))
        launcher = ["env", f"SIMULATED_CORES={cluster.cores}", "smpirun", "-np", str(nodes)]
        launcher += ["-platform", str(platform), "-hostfile", str(hosts)]
        launcher += [f"--cfg={setting}" for setting in SETTINGS + cluster.overheads()]
        program = self.by_hand if by_hand else self.generated
        return self.seconds([*launcher, program], case)
