#!/usr/bin/env python3
"""Compare Csmith's random programs with their translations. Needs Debian's csmith and its headers.

Csmith's own loops rarely hold much, so for an even seed the whole program is generated without
global state and is called from a loop that can be split. All of it then goes through the front
end and is printed again.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from toolchain import ROOT, Failure, Layout, Parcc, check, compile_c, split_lines

FLAGS = ["-w", "-O1", "-I/usr/include/csmith"]
WHOLE = ["--max-funcs", "4"]
PURE = [
    *["--nomain", "--no-global-variables", "--no-volatiles", "--no-packed-struct", "--no-jumps"],
    *["--no-pointers", "--max-funcs", "3", "--max-block-depth", "3", "--max-array-dim", "2"],
]
CALLER = b"""
static long out[300];
int main(void)
{
    for (int i = 0; i < 300; i++) {
        __typeof__(func_1()) result = func_1();
        out[i] = i + *(unsigned char *)&result;
    }
    printf("%ld %ld\\n", out[3], out[299]);
}
"""


def generate(seed: int, folder: Path) -> bytes:
    # Csmith leaves a file in its working directory.
    command = ["csmith", "--seed", str(seed), *(WHOLE if seed % 2 else PURE)]
    text = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    return text if seed % 2 else text + CALLER


def compare(parcc: Parcc, source: Path) -> str:
    """Returns the outcome. Raises Failure on any difference."""
    sequential = compile_c("gcc", source, FLAGS, source.with_suffix(""))
    try:
        expected = check(["timeout", "1", sequential])
    except Failure:
        return "did not finish sequentially"
    translated, profile = source.with_name("out.c"), source.with_name("profile.json")
    parcc.translate(source, ["--report", *FLAGS], translated)
    got = Layout(2, "mpi").launch([parcc.compile(translated, FLAGS)], profile)
    if got != expected:
        raise Failure(f"status {got.status}, other output\n{got.stderr.decode(errors='replace')}")
    return "agreed, with a split loop" if split_lines(profile) else "agreed, with none"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="of the first program (default: %(default)s)")
    add("--programs", type=int, default=100, help="how many (default: %(default)s)")
    add("--build", type=Path, default=ROOT / "build", help="parcc's build folder")
    add("--failures", type=Path, default=Path("fuzz-failures"), help="a folder for those that fail")
    options, outcomes = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.c")
        for seed in range(options.seed, options.seed + options.programs):
            source.write_bytes(generate(seed, Path(folder)))
            try:
                outcomes[compare(Parcc(options.build), source)] += 1
            except Failure as failure:
                options.failures.mkdir(parents=True, exist_ok=True)
                saved = options.failures / f"csmith_{seed}.c"
                saved.write_bytes(source.read_bytes())
                print(f"FAILED {saved}: {failure}", flush=True)
                outcomes["failed"] += 1
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:7} {outcome}")
    return int(outcomes["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
