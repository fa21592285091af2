"""Building and running C programs, for the tests, the fuzzer and the benchmarks."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Debian points the plain names at Open MPI whenever both are installed.
MPICC = os.environ.get("MPICC") or shutil.which("mpicc.mpich") or "mpicc"
MPIEXEC = os.environ.get("MPIEXEC") or shutil.which("mpiexec.mpich") or "mpiexec"
LIBS = ["-lm", "-pthread"]
TIME_LIMIT = 120  # seconds, for any one command

Command = Sequence[str | Path]


class Failure(Exception):
    """A command failed, or a program did not behave as the sequential one does."""


@dataclass(frozen=True)
class Run:
    """What a command did. Two runs are equal if they keep parcc's promise to each other."""

    status: int
    stdout: bytes
    stderr: bytes = field(compare=False)
    seconds: float = field(compare=False)


def run(command: Command, env: Mapping[str, str] | None = None, stdin: Path | None = None) -> Run:
    start = time.perf_counter()
    with open(stdin or os.devnull, "rb") as feed:
        child = subprocess.Popen(
            command,
            stdin=feed,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            start_new_session=True,
        )
    try:
        stdout, stderr = child.communicate(timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        raise Failure(f"{spell(command)} ran past {TIME_LIMIT} s") from None
    finally:
        if child.returncode is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
    return Run(child.wait(), stdout, stderr, time.perf_counter() - start)


def check(command: Command) -> Run:
    """Runs a command that must succeed."""
    result = run(command)
    if result.status != 0:
        errors = result.stderr.decode(errors="replace")
        raise Failure(f"{spell(command)} ended with status {result.status}\n{errors}")
    return result


def spell(command: Command) -> str:
    return shlex.join(map(str, command))


def header(source: Path, key: str) -> list[str]:
    """The words of the `// key: ...` comment that opens a sample program."""
    for line in source.read_text(errors="replace").splitlines():
        if line.startswith(f"// {key}:"):
            return line.partition(":")[2].split()
    return []


def compile_c(compiler: str, source: Path, flags: Command, program: Path) -> Path:
    check([compiler, source, *flags, "-o", program, *LIBS])
    return program


@dataclass(frozen=True)
class Verdict:
    """A loop that parcc can split."""

    line: int
    remark: str  # "split: independent iterations; reduction of sum"

    @property
    def techniques(self) -> list[str]:
        parts = self.remark.partition(": ")[2].split("; ")
        return [re.split(" of | if | on ", part)[0] for part in parts]


@dataclass(frozen=True)
class Parcc:
    """A build of parcc. Linking its runtime is quicker than compiling the embedded copy."""

    build: Path
    embed_runtime: bool = False

    def translate(self, source: Path, flags: Command, output: Path) -> Run:
        runtime = [] if self.embed_runtime else ["--link-runtime"]
        result = check([self.build / "bin" / "parcc", source, "-o", output, *runtime, *flags])
        # parcc survives its own faults by leaving loops alone, which no comparison would notice.
        if fault := re.search(rb".*internal error.*", result.stderr + result.stdout):
            raise Failure(fault[0].decode(errors="replace").strip())
        return result

    def report(self, source: Path, flags: Command, output: Path) -> list[Verdict]:
        """Translates, and says how."""
        loops = json.loads(self.translate(source, [*flags, "--report=json"], output).stdout)[
            "loops"
        ]
        return [
            Verdict(loop["line"], loop["remark"]) for loop in loops if loop["outcome"] == "split"
        ]

    def compile(self, translated: Path, flags: Command) -> Path:
        runtime = [] if self.embed_runtime else [self.build / "lib" / "libparcc_runtime.a"]
        return compile_c(MPICC, translated, [*flags, *runtime], translated.with_suffix(""))


@dataclass(frozen=True)
class Layout:
    """How a translated program is launched."""

    ranks: int
    transport: str = "auto"
    forced: bool = True
    nodes: int = 1  # that MPICH's launcher makes of this machine

    def __str__(self) -> str:
        return spell([*(f"{name}={value}" for name, value in self.env().items()), *self.launcher()])

    def env(self) -> dict[str, str]:
        return {"PARCC_TRANSPORT": self.transport} | ({"PARCC_FORCE": "1"} if self.forced else {})

    def launcher(self) -> list[str]:
        each = -(-self.ranks // self.nodes)
        hosts = ",".join(f"127.0.0.{node + 1}:{each}" for node in range(self.nodes))
        placement = ["-launcher", "fork", "-hosts", hosts] if self.nodes > 1 else []
        return [MPIEXEC, *placement, "-n", str(self.ranks)]

    def launch(
        self, command: Command, profile: Path | None = None, stdin: Path | None = None
    ) -> Run:
        env = self.env() | ({"PARCC_PROFILE": str(profile)} if profile else {})
        return run([*self.launcher(), *command], env, stdin)


def split_lines(profile: Path) -> set[int]:
    """The lines of the loops that ran on several ranks. Consumes the profile, if there is one."""
    if not profile.exists():
        return set()
    loops = json.loads(profile.read_text())["loops"]
    profile.unlink()
    return {loop["line"] for loop in loops if loop["max_ranks"] > 1}
