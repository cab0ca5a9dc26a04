"""Models side by side, and whether the data tell them apart."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recapture.grammar import listed
from recapture.inference.ranking import Standing, ranking_in_words, standings
from recapture.inference.statistics import summarise
from recapture.notices import as_caution
from recapture.season.checks.goodness import Checks, check
from recapture.season.results.estimate import RunEstimate
from recapture.summary import Summary


@dataclass(frozen=True)
class Row:
    """One model. None stands for what does not exist, or cannot be compared.

    `reason` says why it was not fitted.
    `behind` is the best score less this one. `worse` says whether that is more than chance would give.
    """

    model: str
    total: Summary | None = None
    pd: float | None = None
    dic: float | None = None
    pd_variance: float | None = None
    dic_variance: float | None = None
    score: float | None = None
    behind: float | None = None
    behind_se: float | None = None
    worse: bool | None = None
    p_values: Mapping[str, Mapping[str, float | None]] | None = None
    converged: bool | None = None
    notes: tuple[str, ...] = ()
    reason: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`outcomes` holds each model's fit, or the reason why there is none."""

    outcomes: Mapping[str, RunEstimate | str]
    notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def fits(self) -> dict[str, RunEstimate]:
        return {name: fit for name, fit in self.outcomes.items() if isinstance(fit, RunEstimate)}

    @cached_property
    def checks(self) -> dict[str, Checks]:
        return {name: check(fit) for name, fit in self.fits.items()}

    @property
    def converged(self) -> bool:
        return all(fit.converged for fit in self.fits.values())

    @property
    def first(self) -> RunEstimate:
        """The fit whose level and headline all the rows use."""
        return next(iter(self.fits.values()))

    @property
    def warnings(self) -> tuple[str, ...]:
        """The fits' warnings, each once, with the models that gave it."""
        givers: dict[str, list[str]] = {}
        for name, fit in self.fits.items():
            for warning in fit.warnings:
                givers.setdefault(warning, []).append(name)
        return tuple(
            as_caution(text).prefixed(f"({', '.join(names)}) ") if len(names) < len(self.fits) else text
            for text, names in givers.items()
        )

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        """Of the models that can be ranked."""
        alike = _alike({name: _trials(fit) for name, fit in self.fits.items()})
        return standings(
            {name: self.checks[name].trials.score for name in alike if self.fits[name].converged}
        )

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        same = _alike({name: (_trials(fit), _catches(fit)) for name, fit in self.fits.items()})
        return tuple(
            self._row(name, fit, name in same) if isinstance(fit, RunEstimate) else Row(name, reason=fit)
            for name, fit in self.outcomes.items()
        )

    @cached_property
    def left_out(self) -> list[str]:
        """The seasons that only some of the models estimate. Unless that is all, they are in no total."""
        titles = [[season.title for season in fit.trapping.seasons] for fit in self.fits.values()]
        shared = set(titles[0]).intersection(*titles)
        others = dict.fromkeys(title for own in titles for title in own if title not in shared)
        return list(others) if shared else []

    def _total(self, fit: RunEstimate) -> Summary:
        """The sum over the seasons that every model estimates."""
        seasons = [n for n, season in enumerate(fit.trapping.seasons) if season.title not in self.left_out]
        totals = [fit.quantities[fit.outline.total_name(self.first.headline, season)] for season in seasons]
        draws = np.sum([total.draws for total in totals], axis=0)
        return summarise(draws, self.first.options.level, min(total.moments for total in totals))

    def _row(self, name: str, fit: RunEstimate, same_counts: bool) -> Row:
        checks, notes = self.checks[name], list(self.notes.get(name, ()))
        row = Row(name, self._total(fit), checks.pd, pd_variance=checks.pd_variance)
        if unshared := [season.title for season in fit.trapping.seasons if season.title in self.left_out]:
            notes.append(f"Its total leaves out {listed(unshared)}, which another model cannot estimate.")
        if np.isnan(fit.fish_by_group[0, 0]).any():
            notes.append("Its total is for the fished strata only.")
        if checks.pd < 0:
            notes.append("Its pD is negative, so DIC means nothing for it.")
        elif same_counts:
            row = replace(row, dic=checks.dic, dic_variance=checks.dic_variance)
        else:
            notes.append("It was fitted to other counts than the rest, so its DIC cannot be compared.")
        if name in self._standings:
            row = replace(row, **self._standings[name]._asdict())
        else:
            notes.append(
                f"It {'has other trials' if fit.converged else 'has NOT CONVERGED'}, so it is not ranked."
            )
        return replace(row, p_values=checks.p_values, converged=fit.converged, notes=tuple(notes))

    @property
    def verdict(self) -> str:
        """Whether the data tell the models apart, and which do not fit, in words."""
        misfits = [name for name in self._standings if self.checks[name].misfits]
        ranking = ranking_in_words(self._standings, "trial")
        return f"{ranking} The p-values show lack of fit in {listed(misfits)}." if misfits else ranking

    def table(self) -> pd.DataFrame:
        """A row for each model. The p-values are for the catch and the recaptures together."""
        lines = [
            {end: getattr(row.total, end, None) for end in ("median", "lower", "upper")}
            | {name: getattr(row, name) for name in ("pd", "dic", "score", "behind", "behind_se", "worse")}
            | {f"p_{measure}": values["both"] for measure, values in (row.p_values or {}).items()}
            | {"note": row.reason or " ".join(row.notes)}
            for row in self.rows
        ]
        return pd.DataFrame(lines, pd.Index(list(self.outcomes), name="model"))

    def record(self) -> dict[str, Any]:
        """What `--json` prints."""
        first = self.first
        about = {"headline": first.headline, "level": first.options.level, "seed": first.options.seed}
        return {"models": self.rows, "verdict": self.verdict, **about, "warnings": self.warnings}

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"


def _trials(fit: RunEstimate) -> bytes:
    releases = fit.trapping.releases
    trials = np.c_[fit.trapping.day[releases.position], releases.marked, releases.recaptured]
    return bytes(np.nan_to_num(trials, nan=-1))


def _catches(fit: RunEstimate) -> bytes:
    catch = fit.outline.grouping.catch
    return bytes(catch[~np.isnan(catch)])


def _alike(observations: Mapping[str, object]) -> list[str]:
    """The largest set of models that were fitted to the same observations."""
    ((commonest, _),) = Counter(observations.values()).most_common(1)
    return [name for name, seen in observations.items() if seen == commonest]
