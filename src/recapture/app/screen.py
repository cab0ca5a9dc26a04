"""A workspace as HTML. The templates escape all that they are given."""

from hashlib import sha256

from recapture.app.cells import Cells, fates_grid
from recapture.app.controls import ANALYSES, LOGS, VISITS
from recapture.app.form import Form, choices_of
from recapture.app.messages import Wording, letters
from recapture.app.reading import Reading, command
from recapture.app.results import Shown
from recapture.app.running import Job
from recapture.app.uploads import roles_for, without_folders
from recapture.app.visits import Visits
from recapture.app.work import BY_STRATUM
from recapture.app.workspace import Workspace
from recapture.display import words
from recapture.display.document import Table
from recapture.display.result_text import verdict
from recapture.display.web import templates_in
from recapture.errors import InputError
from recapture.notices import Notice, as_caution
from recapture.options.reading import PANEL
from recapture.planning.visits_text import plans_grid
from recapture.season.sensitivity_text import sensitivity_grid, sensitivity_verdict
from recapture.tables.limits import FILE_BYTES
from recapture.tables.questions import Unanswered


class Screen:
    """What the templates ask about the present work. A job moves on, so it is looked at once."""

    def __init__(self, space: Workspace, job: Job) -> None:
        self.space = space
        self.work = job.work
        self.is_running = job.is_running
        self.outcome = None if self.is_running else job.outcome
        self.is_read = job.reading is not None
        self.reading = space.last_reading or Reading()
        self.shown = self.outcome if isinstance(self.outcome, Shown) else None
        self.problem = self.outcome if isinstance(self.outcome, InputError) else None
        self.in_use = self.reading.in_use(self.work)
        self.unsuited = self.reading.unsuited(self.work)
        table = self.reading.path.name if self.reading.path else None
        self.wording = Wording(self.work.controls, "", tuple(self.reading.explanation.roles), table)
        self.form = Form(self.work, self.reading)
        self.cells = Cells(self.work, self.reading, self.problem)
        self.log_wording = Wording(self.work.controls, LOGS)

    @property
    def state(self) -> str:
        if self.is_running:
            return "running"
        if self.shown:
            return "done"
        return "problem" if self.problem else "stopped"

    @property
    def problem_wording(self) -> Wording:
        if self.work.refusals:
            return self.log_wording if next(iter(self.work.refusals)).startswith(LOGS) else self.wording
        return self.log_wording if self.work.origin == "logs" and not self.reading.imported else self.wording

    @property
    def questions(self) -> list[Notice]:
        """While one answer is being tried, the other questions can be answered."""
        problem = self.reading.problem if self.is_running else self.problem
        if not isinstance(problem, Unanswered):
            return []
        return [each for each in problem.questions if not (self.is_running and self._is_answered(each))]

    def _is_answered(self, question: Notice) -> bool:
        answers = filter(None, map(self.problem_wording.settings, question.remedies))
        return any(self.work.with_remedy(answer) == self.work for answer in answers)

    @property
    def before(self) -> Shown | None:
        """The last result, if it is another estimate of the same thing."""
        earlier = self.space.earlier
        if not earlier or earlier.work.subject != self.work.subject:
            return None
        return None if self.shown and self.shown.result is earlier.result else earlier

    @property
    def clickable(self) -> Shown | None:
        """The result whose strata are on show. Until there is a new one, the last one's can be changed."""
        shown = self.shown or self.before
        return shown if shown and shown.strata and (self.shown or shown.reading is self.reading) else None

    @property
    def differences(self) -> list[str]:
        """What has changed since the result before."""
        assert self.before is not None
        old, new = self.before.work, self.in_use
        found = [] if old.files == new.files else ["the files"]
        found += [change.text for change in new.changes if change not in old.changes]
        replaced = {change.name for change in new.changes if change.item is None}
        gone = (change for change in old.changes if change not in new.changes and change.name not in replaced)
        found += [f"took back {change.text}" for change in gone]
        return found if old.settings.get("seed") == new.settings.get("seed") else [*found, "the seed"]

    @property
    def command(self) -> str | None:
        is_usable = self.is_read and self.reading.path and not self.problem
        return command(self.in_use, self.reading) if is_usable else None


def _key(*parts: object) -> str:
    """An id, by which the browser knows an element again."""
    return "k" + sha256(repr(parts).encode()).hexdigest()[:12]


_TEMPLATES = templates_in("recapture.app")
_TEMPLATES.globals |= {
    "ANALYSES": ANALYSES,
    "BY_STRATUM": BY_STRATUM,
    "FILE_BYTES": FILE_BYTES,
    "READING": PANEL,
    "Table": Table,
    "as_caution": as_caution,
    "choices_of": choices_of,
    "fates_grid": fates_grid,
    "key": _key,
    "letters": letters,
    "plans_grid": plans_grid,
    "roles_for": roles_for,
    "sensitivity_grid": sensitivity_grid,
    "sensitivity_verdict": sensitivity_verdict,
    "verdict": verdict,
    "visit_wording": Wording(Visits.controls, VISITS),
    "words": words,
}


def html_of(space: Workspace) -> str:
    screen = Screen(space, space.job) if space.job else None
    return without_folders(
        _TEMPLATES.get_template("page.html").render(space=space, screen=screen), space.folder
    )
