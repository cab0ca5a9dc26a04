"""Simulated seasons fitted each second by `recapture design season`, on one core and on two.

    python benchmarks/planning.py [--fits 1000]

The truth is the Trinity River season of 2003 (38 weeks), and the model is `smooth`. Each time is that of the
whole command: start-up, the fit of the real season and starting the workers are included.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

TRINITY = Path(__file__).resolve().parents[2] / "shared" / "data" / "trinity-2003-chinook.csv"
MARKS = (50, 200, 500, 1000)


def design(replicates: int, cores: int) -> tuple[list[dict[str, float]], float]:
    command = [sys.executable, "-m", "recapture", "design", "season", str(TRINITY), "--json", "--seed", "1"]
    command += ["--jump-after", "22,39", "--drop-marks", "41", "--marks", ",".join(map(str, MARKS))]
    command += ["--replicates", str(replicates), "--cores", str(cores)]
    began = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output)["plans"], time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fits", type=int, default=1000)
    replicates = max(parser.parse_args().fits // len(MARKS), 2)
    design(2, 1)  # So that compiling is not timed.
    fits, tables = replicates * len(MARKS), []
    print("| Cores | Fits | Seconds | Fits a second | Not converged |\n|---|---|---|---|---|")
    for cores in (1, 2):
        plans, seconds = design(replicates, cores)
        tables.append(plans)
        failures = sum(plan["not_converged"] for plan in plans)
        print(f"| {cores} | {fits:,} | {seconds:.1f} | {fits / seconds:.1f} | {failures} |", flush=True)
    if tables[0] != tables[1]:
        sys.exit("One core and two gave different results.")


if __name__ == "__main__":
    main()
