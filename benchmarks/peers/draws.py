"""What every peer returns."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Draws:
    """Arrays by name, with axes (chain, draw, ...), and all chains' CPU seconds after warm-up."""

    values: dict[str, np.ndarray]
    cpu_seconds: float

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[name]
