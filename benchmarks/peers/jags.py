"""Run the `jags` command line on a model made of parts."""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from .draws import Draws


@dataclass(frozen=True)
class Part:
    """Lines of a JAGS model with their data, starting values and monitored nodes. Parts add up.

    A monitored vector is written ``name[]``, since JAGS does not tell one of length 1 from a scalar.
    """

    code: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    start: dict[str, Any] = field(default_factory=dict)
    monitor: tuple[str, ...] = ()

    def __add__(self, other: "Part") -> "Part":
        return Part(
            f"{self.code}\n{other.code}",
            self.data | other.data,
            self.start | other.start,
            self.monitor + other.monitor,
        )


def run(
    model: Part, *, draws: int = 2000, burn_in: int = 1000, thin: int = 1, chains: int = 2, seed: int = 1
) -> Draws:
    """Keep `draws` per chain of the monitored scalars and vectors.

    Half of `burn_in` adapts the samplers. The chains share their starting values, not their seeds.
    The CPU time leaves out compiling, burn-in and writing the draws.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.bug").write_text(f"model {{\n{model.code}\n}}\n")
        (folder / "data.R").write_text(_dump(model.data))
        for chain, state in enumerate(np.random.default_rng(seed).integers(1, 2**31, chains), 1):
            generator = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {state}\n'
            (folder / f"start{chain}.R").write_text(generator + _dump(model.start))
        script = [
            "load glm",
            'model in "model.bug"',
            'data in "data.R"',
            f"compile, nchains({chains})",
            *(f'parameters in "start{chain}.R", chain({chain})' for chain in range(1, chains + 1)),
            "initialize",
            f"adapt {burn_in // 2}",
            f"update {burn_in - burn_in // 2}",
            *(f"monitor {node.removesuffix('[]')}, thin({thin})" for node in model.monitor),
            "pwd",
            f"update {draws * thin}",
            "pwd",
            "coda *",
            "exit\n",
        ]
        (folder / "script").write_text("\n".join(script))
        seconds = _execute(folder)
        return Draws(_read_coda(folder, model.monitor, chains, draws), seconds)


def _dump(values: dict[str, Any]) -> str:
    """R's dump format, in which arrays are column-major."""
    lines = []
    for name, value in values.items():
        array = np.asarray(value, dtype=float)
        numbers = ", ".join("NA" if np.isnan(x) else repr(x) for x in array.ravel(order="F").tolist())
        shape = ", ".join(map(str, array.shape or (1,)))
        lines.append(f'"{name}" <- structure(c({numbers}), .Dim = c({shape}))\n')
    return "".join(lines)


def _execute(folder: Path) -> float:
    """CPU seconds between the script's two `pwd` lines: JAGS has no clock of its own."""
    log, clock = [], []
    with psutil.Popen(
        ["jags", "script"], cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        for line in process.stdout:
            log.append(line)
            if line.rstrip().endswith(folder.name):
                clock.append(sum(process.cpu_times()[:2]))
    text = "".join(log)
    if process.returncode or len(clock) != 2 or re.search("error|failed", text, re.IGNORECASE):
        raise RuntimeError(f"JAGS failed:\n{text}")
    return clock[1] - clock[0]


def _read_coda(folder: Path, monitor: tuple[str, ...], chains: int, draws: int) -> dict[str, np.ndarray]:
    labels = [line.split()[0] for line in (folder / "CODAindex.txt").read_text().splitlines()]
    nodes = np.array([label.partition("[")[0] for label in labels])
    files = [folder / f"CODAchain{chain}.txt" for chain in range(1, chains + 1)]
    columns = [pd.read_csv(file, sep=r"\s+", header=None, usecols=[1]).to_numpy(float) for file in files]
    table = np.reshape(columns, (chains, len(labels), draws)).transpose(0, 2, 1)
    return {
        node: table[..., nodes == node if f"{node}[]" in monitor else labels.index(node)]
        for node in dict.fromkeys(nodes.tolist())
    }
