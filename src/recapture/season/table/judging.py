"""Judging the columns that no name gave a role: by what they hold, and by what goes with them.

A plain reading is taken, with a note. One that is not plain, and could move the answer, is asked about.
"""

from collections.abc import Sequence

import numpy as np

from recapture.season.data.axis import Stratum
from recapture.season.table.columns import Columns
from recapture.season.table.judging_codes import judge_codes
from recapture.season.table.judging_counts import judge_counts, judge_subsamples
from recapture.season.table.judging_effort import judge_effort, judge_gear
from recapture.season.table.judging_fish import judge_fish, judge_further_fish, judge_origin, judge_unassigned
from recapture.season.table.judging_rows import judge_repeats, judge_sites, judge_totals
from recapture.season.table.seasons import SeasonRows
from recapture.season.table.stratum_labels import ordinals
from recapture.tables.content import words_of
from recapture.tables.values import key_of


def judge(columns: Columns, labels: Sequence[Stratum], seasons: SeasonRows) -> None:
    """Add to the roles, notes and questions of `columns`. Each column gets one question at most."""
    numbers = np.array(ordinals(labels))
    judge_repeats(columns, _candidates(columns), numbers, seasons)
    judge_sites(columns, numbers, seasons)
    judge_totals(columns, seasons)
    judge_unassigned(columns, _candidates(columns))
    judge_origin(columns, _candidates(columns))
    judge_gear(columns, _candidates(columns))
    judge_effort(columns, _candidates(columns))
    judge_fish(columns, _candidates(columns))
    judge_further_fish(columns, _candidates(columns))
    judge_subsamples(columns, _candidates(columns))
    ordered = [sorted(rows, key=numbers.__getitem__) for rows in seasons.values()]
    judge_counts(columns, ordered)
    in_order = [row for rows in ordered for row in rows]
    judge_codes(columns, _candidates(columns), np.argsort(in_order).astype(float))


def _candidates(columns: Columns) -> list[str]:
    """The columns that nobody has said anything of. Naming one as a covariate says what it is."""
    options = columns.options
    settled = {question.place.column for question in columns.questions}
    settled |= {columns.sheet.named(name) for name, _ in (*options.unfished, *options.void)}
    covariates = f" {words_of(' '.join(getattr(options, 'covariate', ())))} "
    free = columns.free().keys() - settled - set(columns.mapped.values())
    names = [name for name in columns.unused if name in free and key_of(name) not in columns.refused]
    return [name for name in names if f" {words_of(name)} " not in covariates]
