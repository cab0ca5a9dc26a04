"""Time the product, beside its peers, and print the tables of docs/speed.md. Run it on an idle machine.

    python -m benchmarks.speed [SECTION ...] [--pymc-python PATH]

The sections are peers, seasons, growth, start and features. `peers` needs JAGS, and PyMC with nutpie.
"""

import argparse
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pandas as pd

import recapture
from benchmarks.speed import features, growth, rates
from benchmarks.studies import markdown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*")
    parser.add_argument("--pymc-python", default=sys.executable, help="an interpreter with PyMC and nutpie")
    arguments = parser.parse_args()
    sections = {
        "peers": lambda: rates.peers(arguments.pymc_python),
        "seasons": rates.seasons,
        "growth": growth.growth,
        "start": features.start,
        "features": features.features,
    }
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    recapture.fit(recapture.simulate(seed=0).season)  # So that compiling is not timed.
    for name in arguments.sections or sections:
        print(f"## {name}\n")
        for rows in sections[name]():
            print(markdown(pd.DataFrame(rows)), end="\n\n", flush=True)


main()
