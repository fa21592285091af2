"""Runs `fault.py LAUNCHER... PROGRAM ACTION`, and prints how the job ended.

It interrupts the launcher if the program says "ready". The job must end, and leave no process.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

MARK = f"FAULT_TEST={os.getpid()}"


def survivors() -> list[int]:
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if MARK.encode() in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def stop_job() -> None:
    for process in survivors():
        os.kill(process, signal.SIGKILL)
    sys.exit("the job did not end")


signal.signal(signal.SIGALRM, lambda *_: stop_job())
signal.alarm(30)
job = subprocess.Popen(
    ["env", MARK, *sys.argv[1:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
)
assert job.stdout
for line in job.stdout:
    print(line, end="")
    if line == "ready\n":
        # The launcher runs under `timeout`, which would pass the signal on twice.
        os.kill(int(subprocess.check_output(["pgrep", "--parent", str(job.pid)])), signal.SIGINT)
status = job.wait()
while survivors():
    time.sleep(0.05)
print(f"{sys.argv[-1]}: status {status}")
