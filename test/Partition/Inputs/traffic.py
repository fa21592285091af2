"""traffic.py SOURCE PROFILE: a line marked `// moves BYTES` is split, and sends no more."""

import json
import re
import sys
from pathlib import Path

source, profile = (Path(name).read_text() for name in sys.argv[1:])
loops = {loop["line"]: loop for loop in json.loads(profile)["loops"]}
for number, line in enumerate(source.splitlines(), 1):
    if limit := re.search(r" // moves (\d+)$", line):
        loop = loops[number]
        assert loop["max_ranks"] > 1 and 0 < loop["bytes"] <= int(limit[1]), loop
