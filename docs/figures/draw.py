"""Draw the tutorial's figures again, by running its code: python docs/figures/draw.py"""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent

with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    shutil.copytree(HERE.parents[1] / "examples", "examples")
    tutorial = (HERE.parent / "tutorial.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", tutorial, re.DOTALL)), {})
    for name in re.findall(r"\(figures/(.*?)\)", tutorial):
        with Image.open(name) as image:
            image.convert("RGB").quantize(256).save(HERE / name, optimize=True)
