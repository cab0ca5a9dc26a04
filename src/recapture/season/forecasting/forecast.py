"""Part-way through a season: the fish so far, and how the run will end."""

from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from recapture.display.presented import Presented
from recapture.errors import InputError
from recapture.files import PathLike
from recapture.inference.samplers import Progress
from recapture.options.forecast import ForecastOptions
from recapture.options.keywords import keywords
from recapture.options.results import Questions
from recapture.season.answers.questions import Asked
from recapture.season.data.trapping import Trapping
from recapture.season.fit import table_and_options
from recapture.season.forecasting.making import background_of, outlook_at
from recapture.season.forecasting.outlook import Background, Outlook
from recapture.season.forecasting.present import known_then
from recapture.season.forecasting.view import ForecastView
from recapture.season.model.model import Model
from recapture.season.model.outlining import reported_outline
from recapture.season.model.presets import preset
from recapture.season.table.reading import Table


class Forecast(Outlook, Presented):
    """The fish `so_far`, the final `total`, and the `answers`. Its `report` is a bulletin of one page."""

    analysis = "forecast"

    @cached_property
    def _background(self) -> Background:
        is_current = self.background and self.background.level == self.options.level
        return self.background if self.background and is_current else background_of(self)

    @keywords(Questions)
    def view(self, **questions: Any) -> ForecastView:
        """Questions that are given here take the place of those that the forecast was made with."""
        asked = Questions.of(self.questions.changed() | questions)
        return ForecastView(replace(self, questions=asked) if questions else self, lambda: self._background)

    def save(self, path: PathLike) -> Path:
        return Presented.save(replace(self, background=self._background), path)

    def __repr__(self) -> str:
        return f"<Forecast with {self.elapsed} of {len(self.season)} strata past>"


@keywords(ForecastOptions)
def forecast(
    source: Table, model: str | Model = "smooth", *, progress: Progress | None = None, **options: Any
) -> Forecast:
    """Forecast the last season of a table, or the one named by `season`, from it and the seasons before it.

    Parameters
    ----------
    source, model, progress
        As in `fit`. The run must be that of `smooth`.

    Examples
    --------
    >>> result = forecast("examples/season.csv", as_of=18, target=200_000, seed=1)
    >>> result.total["unmarked"].median, result.answers.targets[0].chance
    """
    as_of = ForecastOptions.of({**options, "init": None, "trial_log": None}).as_of
    options.pop("as_of", None)
    questions = Questions.taken_from(options)
    own_model = model if isinstance(model, Model) else None
    table, chosen = table_and_options(source, {**options, "model": None if own_model else model})
    if not (own_model or preset(chosen.model, Trapping(table))).run.forecasts:
        raise InputError(
            "Only the smooth model can forecast: the others have no run where nobody has fished."
        )

    present = known_then(table, chosen, as_of)
    if questions.changed():
        Asked(questions, reported_outline(present.setup(own_model)))
    outlook = outlook_at(present, own_model, questions, progress)
    return Forecast(**{entry.name: getattr(outlook, entry.name) for entry in fields(outlook)})
