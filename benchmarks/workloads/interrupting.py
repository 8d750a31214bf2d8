"""interrupting.py FOLDER PARTS PIDS ARGUMENT...: runs Python with the arguments, which write parts.

It kills the first of the cluster's processes when 60% of the parts are written, and the run itself at 80%.
Then it runs it again, and prints the CPU time that the cluster has used meanwhile.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path


def main(folder: str, parts: str, pids: str, *arguments: str) -> None:
    import psutil  # type: ignore[import-untyped]

    cluster = [psutil.Process(int(pid)) for pid in pids.split(",")]
    before = sum(sum(each.cpu_times()[:2]) for each in cluster)
    shutil.rmtree(folder, ignore_errors=True)

    def wait_for(share: float) -> None:
        while len(list(Path(folder).glob("part-*"))) < share * int(parts):
            if run.poll() is not None:
                sys.exit("error: the run ended before it could be killed")
            time.sleep(0.02 + (time.monotonic() - start) / 200)

    start = time.monotonic()
    with subprocess.Popen([sys.executable, *arguments]) as run:
        wait_for(0.6)
        victim, *others = cluster
        seconds = sum(victim.cpu_times()[:2])
        victim.kill()
        wait_for(0.8)
        run.kill()
    subprocess.run([sys.executable, *arguments], check=True)
    seconds += sum(sum(each.cpu_times()[:2]) for each in others)
    print(json.dumps({"cluster_seconds": seconds - before}))


if __name__ == "__main__":
    main(*sys.argv[1:])
