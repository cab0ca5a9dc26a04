"""Working out, on another thread, what follows from some work."""

import threading
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from recapture.app.reading import Reading, read
from recapture.app.results import Shown, analyse
from recapture.app.work import Work
from recapture.display.presented import Presented
from recapture.errors import InputError
from recapture.notices import NOWHERE, remedy
from recapture.tables.questions import Question, Unanswered

Kept = TypeVar("Kept")

_CLOSED_OR_OPEN = Question(
    "closed_or_open",
    "Could animals arrive, leave or die between the visits? The file cannot tell, and the numbers differ.",
    NOWHERE,
    (
        remedy("No: estimate a closed population", command="closed"),
        remedy("Yes: estimate survival", command="survival"),
        remedy("They are carcasses: estimate escapement", command="escapement"),
    ),
)


class Recent(Generic[Kept]):
    """The last few things that were slow to make, so that Undo is quick."""

    def __init__(self) -> None:
        self._held: deque[tuple[object, Kept]] = deque(maxlen=3)

    def get(self, key: object) -> Kept | None:
        return next((kept for own, kept in list(self._held) if own == key), None)

    def get_or_make(self, key: object, make: Callable[[], Kept]) -> Kept:
        if (kept := self.get(key)) is None:
            self._held.append((key, kept := make()))
        return kept


class _Stopped(Exception):
    pass


@dataclass(eq=False)
class Job:
    """It can be watched and stopped from another thread. `reading` and then `outcome` are set as it goes."""

    work: Work
    reading: Reading | None = None
    outcome: Shown | InputError | None = None
    stage: str = "Reading"
    share: float | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    @property
    def is_running(self) -> bool:
        return self.outcome is None and not self.stop.is_set()

    def run(self, readings: Recent[Reading], results: Recent[Presented], folder: Path) -> None:
        try:
            self.outcome = self._shown(readings, results, folder)
        except _Stopped:
            pass
        except InputError as problem:
            self.outcome = problem
        except Exception as error:
            self.outcome = our_fault(error)

    def _shown(self, readings: Recent[Reading], results: Recent[Presented], folder: Path) -> Shown:
        self._progress("Reading")
        reading = readings.get_or_make(self.work.reading_key, lambda: read(self.work, folder))
        self.reading = reading
        if reading.problem:
            raise reading.problem
        if self.work.may_be_open:
            raise Unanswered([_CLOSED_OR_OPEN])
        self._progress("Starting")
        work = reading.in_use(self.work)
        key = work.reading_key, work.analysis, work.options
        result = results.get_or_make(key, lambda: analyse(work, reading, self._progress))
        self._progress("Checking")
        shown = Shown(work, reading, result, self._progress)
        if shown.strata:
            shown.strata.charts(log=False)
        return shown

    def _progress(self, stage: str, share: float | None = None) -> None:
        if self.stop.is_set():
            raise _Stopped
        self.stage = stage
        self.share = share


def our_fault(error: Exception) -> InputError:
    """A fault of ours must not cost the user their choices."""
    traceback.print_exception(error)
    return InputError(f"This failed, through no fault of yours ({error!r}). The terminal has details.")
