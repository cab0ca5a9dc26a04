"""Simulated surveys, fish by fish and in continuous time. Nothing here shares code with the models."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit


class CarcassSurvey(NamedTuple):
    """The three tables, the share processed at each visit, and what was really there."""

    histories: pd.DataFrame
    chops: pd.DataFrame
    covariates: pd.DataFrame
    processed: list[float]
    escapement: int
    present: int
    females: int

    def options(self):
        return {"chops": self.chops, "covariates": self.covariates, "processed": self.processed}


@dataclass(frozen=True)
class Spawning:
    """A river's run and its crew. Effects are on the logit scale, and lengths are in sds.

    `trend` is the change in capture from the first visit to the last, `crowding` its fall at the peak,
    and `flood` the fall in both capture and persistence in one week near the peak. `decay` is the
    weekly fall in a carcass's persistence as it ages, and `fading` that in its capture. The crew chops
    the share `chopped` of the tagged carcasses that it finds again.
    """

    fish: int = 4000
    visits: int = 12
    persistence: float = 0.55
    capture: float = 0.4
    tagged: float = 0.3
    measured: float = 0.15
    unknown: float = 0.05
    trend: float = 0
    crowding: float = 0
    weekly_sd: float = 0
    flood: float = 0
    selectivity: float = 0
    subsampled: bool = False
    second_peak: float = 0
    decay: float = 0
    fading: float = 0
    only_fresh: bool = False
    chopped: float = 0.5
    all_tags_read: bool = False

    def survey(self, seed):
        random = np.random.default_rng(seed)
        visits, fish = self.visits, self.fish
        female = random.random(fish) < 0.45
        jack = ~female & (random.random(fish) < 0.25)
        length = np.where(jack, random.normal(560, 50, fish), random.normal(820 - 50 * female, 70))
        size = (length - 760) / 115
        late = random.random(fish) < self.second_peak
        share = random.beta(5, 6, fish) * (1 - 0.45 * (self.second_peak > 0)) + 0.4 * late
        death = (visits - 1) * (share + 0.03 * female).clip(0, 0.999)

        week = np.linspace(-0.5, 0.5, visits)
        peak = np.exp(-0.5 * (week / 0.15) ** 2)
        flood = self.flood * (np.arange(visits) == visits // 2 + random.integers(-1, 2))
        capture = logit(self.capture) + self.trend * week - self.crowding * peak - flood
        capture += self.weekly_sd * random.standard_normal(visits)
        persistence = logit(self.persistence) - flood + self.weekly_sd / 2 * random.standard_normal(visits)
        processed = np.where(self.subsampled & (peak > 0.4), np.where(peak > 0.9, 1 / 3, 1 / 2), 1.0)

        codes = np.zeros((fish, visits), int)
        lying, tagged, present = np.ones(fish, bool), np.zeros(fish, bool), np.zeros(fish, bool)
        for visit in range(1, visits):
            age = (visit - 1 - death).clip(0)
            stays = expit(persistence[visit] + 0.6 * self.selectivity * size - self.decay * age)
            lying &= random.random(fish) < stays ** (visit - death).clip(0, 1)
            here = lying & (death < visit)
            present |= here
            ease = self.selectivity * (size + 0.6 * (female - 0.5)) - self.fading * (visit - death)
            chance = expit(capture[visit] + ease)
            share = np.where(tagged & self.all_tags_read, 1, processed[visit])
            found = here & (random.random(fish) < chance * share)
            returned = found & (random.random(fish) < np.where(tagged, 1 - self.chopped, self.tagged))
            returned &= tagged | (age == 0) | (not self.only_fresh)
            codes[found, visit] = np.where(returned[found], 1, 2)
            tagged |= returned
            lying &= ~found | returned

        listed = tagged | (codes.any(axis=1) & (random.random(fish) < self.measured))
        names = [str(visit + 1) for visit in range(visits)]
        tags = pd.DataFrame({"tag": 1001 + np.arange(listed.sum())})
        covariates = tags.assign(
            sex=pd.Series(np.where(female, "F", "M")[listed]).mask(random.random(len(tags)) < self.unknown),
            length=pd.Series(length[listed].round(-1)).mask(random.random(len(tags)) < self.unknown),
        )
        return CarcassSurvey(
            tags.join(pd.DataFrame(codes[listed], columns=names)),
            pd.DataFrame([(codes[~listed] == 2).sum(axis=0)], columns=names),
            covariates,
            processed.tolist(),
            fish,
            int(present.sum()),
            int(female.sum()),
        )


class Migration(NamedTuple):
    """A column a site, and the chance that one of these fish reaches each site below the first."""

    table: pd.DataFrame
    cumulative: np.ndarray


@dataclass(frozen=True)
class Smolts:
    """Tagged fish on their way down. A share `barged` of those detected at the third site are taken out."""

    fish: int = 2000
    sites: tuple[str, ...] = ("Release", "Weir", "Upper Dam", "Middle Dam", "Lower Dam", "Estuary")
    survival: tuple[float, ...] = (0.85, 0.55, 0.93, 0.8, 0.7)
    detection: tuple[float, ...] = (0.6, 0.35, 0.15, 0.4, 0.3)
    selectivity: float = 0
    barged: float = 0
    years: int = 1
    yearly_sd: float = 0

    def migration(self, seed):
        random = np.random.default_rng(seed)
        size = random.standard_normal(self.fish)
        year = random.integers(self.years, size=self.fish)
        noise = self.yearly_sd * random.standard_normal((2, self.years, len(self.survival)))[:, year]
        survival = expit(logit(self.survival) + self.selectivity * size[:, None] + noise[0])
        detection = expit(logit(self.detection) - self.selectivity * size[:, None] + noise[1])
        alive = np.cumprod(random.random(survival.shape) < survival, axis=1)
        codes = np.c_[np.ones(self.fish, int), alive * (random.random(alive.shape) < detection)]
        taken = (codes[:, 2] == 1) & (random.random(self.fish) < self.barged)
        codes[taken, 2] = 2
        codes[taken, 3:] = 0
        table = pd.DataFrame({"tag": [f"T{number:06}" for number in range(1, self.fish + 1)]})
        table["length"] = (105 + 12 * size).round()
        if self.years > 1:
            table["year"] = 2021 + year
        table[list(self.sites)] = codes
        return Migration(table, survival.cumprod(axis=1).mean(axis=0))
