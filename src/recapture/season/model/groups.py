"""Which fish there are: the groups that share the trap, and when each is present."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recapture.arrays import Floats, Mask
from recapture.errors import InputError, unknown
from recapture.models.part import Part
from recapture.notices import Caution, Setting, caution, remedy
from recapture.season.data.labels import Label
from recapture.season.data.season import Season
from recapture.season.data.trapping import Trapping
from recapture.season.model.places import labels_of

# Results go by these names, so a group with one of them would take their place.
RESERVED = ("unmarked", "population", "capture_probability")


def bounds(labels: str | None) -> list[str]:
    """The strata in a run's start or end: dated seasons each need their own."""
    return [label.strip() for label in labels.split(",")] if labels else []


class Grouping(NamedTuple):
    """Groups against the catch.

    `shares` is (catch column, group, stratum): the share of the group's fish that belong in that column.
    `present` is (group, stratum). `catch` is (column, stratum), unobserved where none of the column's groups
    is present.
    `opens` and `closes` mark the strata where the user says that the run starts and ends.
    `unassigned` fish were counted, but put in no column.
    """

    names: tuple[str, ...]
    shares: Floats
    present: Mask
    catch: Floats
    opens: Mask
    closes: Mask
    unassigned: Floats

    @property
    def mixed(self) -> bool:
        """Whether some column holds fish of two groups."""
        return bool(((self.shares > 0).sum(axis=1) > 1).any())

    @property
    def total_catch(self) -> Floats:
        """Each stratum's catch of fish that are in the run."""
        return np.asarray(np.nansum(self.catch, axis=0) + self.unassigned)

    @property
    def whole(self) -> "Grouping":
        """The run as one group. Its catch is known where every column that could hold fish was counted."""
        present = np.asarray(self.present.any(axis=0))
        possible = ((self.shares > 0) & self.present).any(axis=1)
        complete = present & ~(possible & np.isnan(self.catch)).any(axis=0)
        return self._replace(
            names=("unmarked",),
            shares=np.ones((1, 1, len(present))),
            present=present[None],
            catch=np.where(complete, self.total_catch, np.nan)[None],
            unassigned=np.zeros(len(present)),
        )

    @property
    def seen(self) -> Floats:
        """(group, stratum): the share of the group's fish whose column was counted."""
        return np.asarray((self.shares * ~np.isnan(self.catch)[:, None]).sum(axis=0) * self.present)

    @property
    def rough_catch(self) -> Floats:
        """(group, stratum): each group's catch by simple arithmetic, to start from."""
        solved = np.linalg.solve(self.shares.transpose(2, 0, 1), np.nan_to_num(self.catch).T[..., None])
        return np.asarray(np.maximum(solved[..., 0].T, 0))


@dataclass(frozen=True, kw_only=True)
class Groups(Part):
    """Each catch column is a group, except that `clipped` and `unclipped` make a hatchery and a wild one.

    `clip_shares` pairs a column suffix, or "" for any, with the share of hatchery fish that is clipped;
    `2016:`, `Mill:` or `Mill:2016:` before it keeps it to those seasons.
    `starts_after` pairs a group with the last stratum without it. No fish pass before `run_start` or
    after `run_end`.
    """

    clip_shares: tuple[tuple[str, float], ...] = ()
    starts_after: tuple[tuple[str, str], ...] = ()
    run_start: str | None = None
    run_end: str | None = None

    @property
    def _clips(self) -> dict[Label, float]:
        """A key is scoped as a stratum's label is, with the suffix in the stratum's place."""
        return {Label.parse(key): share for key, share in self.clip_shares}

    def describe(self) -> str:
        facts = [
            f"{share:.1%} of {key.stratum or 'all'} hatchery fish are clipped"
            + (f" in {key.scope}" if key.scope else "")
            for key, share in self._clips.items()
        ]
        facts += [f"{group} starts after stratum {stratum}" for group, stratum in self.starts_after]
        ends = {"starts": self.run_start, "ends": self.run_end}
        facts += [f"the run {verb} in stratum {label}" for verb, label in ends.items() if label is not None]
        return f"It is taken as known that {'; '.join(facts)}." if facts else ""

    def grouping(self, trapping: Trapping, warnings: list[str]) -> Grouping:
        """A group that a season never counts is no part of its run."""
        names, shares = self._shares(trapping)
        if len(names) > 1 and (taken := [name for name in names if name in RESERVED]):
            raise InputError(
                f"A group cannot be called '{taken[0]}', which names a result for all groups together. "
                "Rename its column, for example to 'wild'."
            )
        present = np.ones((len(names), len(trapping)), bool)
        if len(trapping.sites) > 1 and len(names) > 1:
            counts_it = np.array([trapping.has_group(column) for column in trapping.catch])
            # A site that classed no fish has the groups of the others.
            present &= (counts_it | ~counts_it.any(axis=0))[:, trapping.season_of]
        opens, closes = np.zeros((2, len(trapping)), bool)
        for group, stratum in self.starts_after:
            if group not in names:
                raise unknown("group", group, names)
            for last in trapping.positions(stratum):
                present[names.index(group), trapping.starts[trapping.season_of[last]] : last + 1] = False
        for first in (place for label in bounds(self.run_start) for place in trapping.positions(label)):
            present[:, trapping.starts[trapping.season_of[first]] : first], opens[first] = False, True
        for last in (place for label in bounds(self.run_end) for place in trapping.positions(label)):
            present[:, last + 1 : trapping.starts[trapping.season_of[last] + 1]], closes[last] = False, True
        if not present.any(axis=1).all():
            absent = names[int(present.any(axis=1).argmin())]
            raise InputError(
                f"No stratum is left for {absent} fish. Check the start and the end that you gave."
            )

        catch = np.array(list(trapping.catch.values()))
        present &= ~_never_counted(trapping, catch, present)
        # Where the rest of a catch went unassigned, a blank means that none was put in that column.
        settled = (trapping.unassigned > 0) | (trapping.counted & np.isnan(catch).all(axis=0))
        catch[np.isnan(catch) & settled] = 0
        unassigned = trapping.unassigned * present.any(axis=0)
        if (stray := trapping.unassigned > unassigned).any():
            warnings.append(_stray(trapping, "unassigned", trapping.unassigned, stray))
        for column, counts, own in zip(trapping.catch, catch, shares, strict=True):
            possible = ((own > 0) & present).any(axis=0)
            if (stray := ~possible & (counts > 0)).any():
                warnings.append(_stray(trapping, column, counts, stray))
            counts[~possible] = np.nan
        caught = trapping.total_catch, np.nansum(catch, axis=0) + unassigned
        before, after = (np.bincount(trapping.season_of, counts) > 0 for counts in caught)
        if (emptied := (before & ~after)[trapping.season_of]).any():
            raise InputError(
                f"The start and the end that you gave leave out every fish of {trapping.named(emptied)}."
            )
        for column, counts in trapping.catch.items():
            if np.isnan(counts).all():
                raise InputError(
                    f"Column {column} has no count, so its fish cannot be estimated. "
                    "Write 0 where none were caught, or leave the column out."
                )
        warnings += _too_many_clipped(trapping, shares, catch)
        return Grouping(names, shares, present, catch, opens, closes, unassigned)

    def _shares(self, trapping: Trapping) -> tuple[tuple[str, ...], Floats]:
        columns, given = list(trapping.catch), self._clips
        names, shares = list(columns), np.eye(len(columns))[..., None].repeat(len(trapping), axis=2)
        suffixes = [
            name.removeprefix("clipped")
            for name in columns
            if name.startswith("clipped") and "un" + name in columns
        ]
        if given and not suffixes:
            raise InputError(
                Setting("clip_share")
                + " needs the catch in columns named clipped and unclipped. If you give "
                + Setting("groups")
                + ", list those columns too."
            )
        ages = [suffix.lstrip("_") for suffix in suffixes]
        for age in {key.stratum for key in given} - {"", *ages}:
            seasons = [str(season.name) for season in trapping.seasons if season.name is not None]
            raise unknown("season or suffix of clip columns called", age, [*filter(None, ages), *seasons])
        for suffix in suffixes:
            # A site that has no such columns needs no share.
            has_clips = trapping.has_group("clipped" + suffix) | trapping.has_group("unclipped" + suffix)
            pairs = zip(trapping.seasons, has_clips, strict=True)
            share = np.array([self._clip_share(suffix, season) if has else 1 for season, has in pairs])
            hatchery, wild = columns.index("clipped" + suffix), columns.index("unclipped" + suffix)
            names[hatchery], names[wild] = "hatchery" + suffix, "wild" + suffix
            shares[hatchery, hatchery] = share[trapping.season_of]
            shares[wild, hatchery] = 1 - shares[hatchery, hatchery]
        return tuple(names), shares

    def _clip_share(self, suffix: str, season: Season) -> float:
        given = self._clips
        keys = [Label(scope, age) for scope in (*season.scopes, None) for age in (suffix.lstrip("_"), "")]
        share = next((given[key] for key in keys if key in given), 0)
        if not 0 < share <= 1:
            where = f" in season {season.title}" if any(key.scope for key in given) else ""
            raise InputError(
                f"Column clipped{suffix} needs the share of hatchery fish that were clipped{where}, above 0 "
                "and at most 1.",
                remedies=[remedy("Give that share, such as 0.25", clip_share=None)],
                kind="clip_share",
            )
        return share


def _never_counted(trapping: Trapping, catch: Floats, present: Mask) -> Mask:
    """(column, stratum): the seasons in which a column is blank throughout, while others were counted."""
    counted = np.logical_or.reduceat(~np.isnan(catch), trapping.starts[:-1], axis=1)
    # A late group whose time has not come, as in a forecast, has not been passed over.
    was_due = np.logical_or.reduceat(present & ~np.isnan(catch).all(axis=0), trapping.starts[:-1], axis=1)
    return np.asarray((~counted & was_due)[:, trapping.season_of])


def _stray(trapping: Trapping, column: str, counts: Floats, where: Mask) -> Caution:
    problem = (
        f"{counts[where].sum():,.0f} {column} fish were counted in {trapping.named(where)}, "
        "when none are taken to pass. They are not in the totals."
    )
    return caution("outside_run", problem, strata=labels_of(trapping, where))


def _too_many_clipped(trapping: Trapping, shares: Floats, catch: Floats) -> Iterator[str]:
    """Even with no wild fish, the clipped share of a catch can pass the hatchery's only by chance."""
    columns, crossing = list(trapping.catch), 1 - np.eye(len(shares))
    for number, season in enumerate(trapping.seasons):
        own, where = (
            shares[..., trapping.starts[number]],
            f" of {season.name}" if len(trapping.seasons) > 1 else "",
        )
        for unclipped, clipped in np.argwhere(own * crossing):
            pair, share = catch[[clipped, unclipped], trapping.span(number)], own[clipped, clipped]
            found, others = pair[:, ~np.isnan(pair).any(axis=0)].sum(axis=1)
            if found > (expected := share * (found + others)) + 3 * np.sqrt(expected * (1 - share)) + 1:
                yield caution(
                    "clip_share",
                    f"{found / (found + others):.0%} of the fish in columns {columns[clipped]} and "
                    f"{columns[unclipped]}{where} are clipped, which a clip share of {share:.0%} cannot give "
                    "even with no wild fish. The groups' totals are not reliable.",
                    remedy("Check the columns and the share", clip_share=None),
                )
