"""stopwatch.py FILE COMMAND...: runs the command, and writes its status, times and peak memory to the file.

A new process inherits its parent's peak memory. This small parent keeps the suite's own out of the figures.
"""

import os
import sys
import time


def main(file: str, *command: str) -> None:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    with open(file, "w") as stream:
        print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, peak, file=stream)


if __name__ == "__main__":
    main(*sys.argv[1:])
