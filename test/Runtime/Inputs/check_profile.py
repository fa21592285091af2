"""Checks a profile: `check_profile.py FILE LOOP CONDITION...`.

A condition is a Python expression over the fields of the loop whose file or line is LOOP, or of
every loop if that is "all".
"""

import json
import sys
from pathlib import Path

path, name, *conditions = sys.argv[1:]
loops = [
    loop
    for loop in json.loads(Path(path).read_text())["loops"]
    if name in ("all", loop["file"], str(loop["line"]))
]
if not loops:
    sys.exit(f"no loop {name} in {path}")
for loop in loops:
    for condition in conditions:
        if not eval(condition, {}, loop):
            sys.exit(f"{condition} fails for {loop}")
