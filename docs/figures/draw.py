"""Draw the README's figure, and the tutorial's by running its code: python docs/figures/draw.py"""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image

import recapture

HERE = Path(__file__).resolve().parent

with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    shutil.copytree(HERE.parents[1] / "examples", "examples")
    tutorial = (HERE.parent / "tutorial.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)), {})
    recapture.plots.save(recapture.plots.run(recapture.fit("examples/season.csv", seed=1)), "run.png")
    for name in ["run.png", *re.findall(r"\(figures/(.*?)\)", tutorial)]:
        with Image.open(name) as image:
            image.convert("RGB").quantize(256).save(HERE / name, optimize=True)
