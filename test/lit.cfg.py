"""lit's view of the tests. docs/testing.md lists the substitutions."""

import os
import shutil
import sys
from pathlib import Path

import lit.formats

suite = globals()["config"]  # lit defines it before it runs this file
source, build = Path(suite.source), Path(suite.build)
sys.path.insert(0, str(source / "utils"))
import toolchain  # noqa: E402

suite.name = "parcc"
suite.test_format = lit.formats.ShTest(execute_external=True)
suite.suffixes = [".c", ".test"]
suite.excludes = ["Inputs", "Unit"]
suite.test_source_root = str(source / "test")
suite.test_exec_root = str(build / "test")

# The project's programs come first, then FileCheck, `not`, `count` and `split-file`.
folders = [build / "bin", Path(suite.filecheck).resolve().parent, os.environ["PATH"]]
suite.environment["PATH"] = os.pathsep.join(map(str, folders))
suite.environment["PYTHONDONTWRITEBYTECODE"] = "1"

if shutil.which("chromium"):
    suite.available_features.add("chromium")
if any(Path("/usr/lib").glob("*/libscalapack-mpich.so")):
    suite.available_features.add("scalapack")
if shutil.which("mpicc.openmpi"):
    suite.available_features.add("openmpi")

suite.substitutions += [
    ("%parcc", str(build / "bin" / "parcc")),
    ("%mpicc", toolchain.MPICC),
    ("%mpiexec", f"timeout -k 5 {toolchain.TIME_LIMIT} {toolchain.MPIEXEC}"),
    ("%differential", f"{sys.executable} {source}/utils/differential.py --build {build}"),
    ("%python", sys.executable),
    ("%build", str(build)),
    ("%root", str(source)),
]
