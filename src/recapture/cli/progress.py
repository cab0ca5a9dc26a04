"""Progress on standard error, for work that turns out to be slow."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_SECONDS = 1.5
LOG_SECONDS = 5


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function of a stage and its share done: a bar on a terminal, a line now and then in a log."""
    due = time.monotonic() + QUIET_SECONDS
    bar = None

    def update(stage: str, share: float) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            print(f"{stage}: {share:.0%}", file=sys.stderr)
            due = time.monotonic() + LOG_SECONDS
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            bar.add_task(stage, total=1)
        bar.update(bar.task_ids[0], description=stage, completed=share)

    with ExitStack() as stack:
        yield update
