"""The data that the benchmarks use, and their stopwatches."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from recapture.options.fitting import FitOptions

SHARED = Path(__file__).resolve().parents[3] / "shared"
DATA = SHARED / "data"
TRINITY = "trinity-2003-chinook.csv"
BATTLE = "battle-creek-2004-2025-chinook.csv"
KNIGHTS = "knights-landing-1996-2025-chinook.csv"
MARSH = "marsh-creek-2005-2015-chinook.csv"
CONNE = "conne-1987-smolts.csv"
MILL = "mill-creek-2023-chinook-daily.csv"
SIX_SITES = "programme/six-sites-chinook.csv"

# What each single-season file needs to be told of its field design.
DESIGNS = {
    TRINITY: {"jump_after": [22, 39], "drop_marks": [41]},
    CONNE: {},
    "fallback-adults.csv": {"available": (40, 66)},
    "trinity-2003-steelhead.csv": {
        "groups": ["wild_age0", "wild_age1", "hatchery_age1"],
        "starts_after": {"hatchery_age1": 11},
    },
    "trinity-2003-chinook-clips.csv": {"clip_share": 0.25, "starts_after": {"hatchery": 22}},
    "north-fork-2009-chinook-clips.csv": {"clip_share": 0.25, "starts_after": {"hatchery_age0": 22}},
    "harrison-2011-chinook.csv": {},
    "weir-sockeye.csv": {},
    "marsh-creek-2013-chinook-daily-lags.csv": {},
    MILL: {},
}
_WITH_PEAK_MEMORY = """
import atexit, sys
from recapture.__main__ import main
peak = lambda: next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]
atexit.register(lambda: print("\\n" + (peak() if sys.platform == "linux" else "nan"), file=sys.stderr))
main()
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    status: int
    cpu_seconds: float


def arguments(**options: object) -> list[str]:
    return shlex.split(FitOptions.of(options).arguments())


def _childrens_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def command(*words: object, repeats: int = 1, refused: bool = False, **environment: str) -> Run:
    """The median run of `recapture`, by the clock."""
    runs = []
    for _ in range(repeats):
        began, cpu = time.perf_counter(), _childrens_cpu()
        done = subprocess.run(
            [sys.executable, "-c", _WITH_PEAK_MEMORY, *map(str, words)],
            capture_output=True,
            text=True,
            env=os.environ | environment,
        )
        if done.returncode not in ((2,) if refused else (0, 3)):
            raise RuntimeError(done.stderr)
        megabytes = float(done.stderr.split()[-1]) / 1024
        runs.append(Run(time.perf_counter() - began, megabytes, done.returncode, _childrens_cpu() - cpu))
    return sorted(runs)[repeats // 2]


def seconds(work, repeats: int = 1) -> float:
    """The median time of a call, by the clock."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return sorted(times)[repeats // 2]
