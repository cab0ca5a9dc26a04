"""Fitting a study: the steps that `closed` and `removal` share."""

from dataclasses import replace
from typing import Any

import numpy as np

from recapture.arrays import Floats
from recapture.histories.closed.abundance import Abundance
from recapture.histories.closed.cautions import cautions, response_shown
from recapture.histories.closed.cells import cells_of
from recapture.histories.closed.checks import checks_of, selectivity_of
from recapture.histories.closed.design import Design, described, design_of
from recapture.histories.closed.limits import reasons_for_no_limit
from recapture.histories.closed.model import Model
from recapture.histories.closed.populations import sizes_of
from recapture.histories.closed.predictions import Predictions
from recapture.histories.closed.study import Study
from recapture.inference.quantities import Draws, elements
from recapture.inference.result import Assumptions
from recapture.inference.samplers import Progress, Sampled
from recapture.inference.sampling import draw_enough
from recapture.inference.stopping import unconverged
from recapture.options.closed import AbundanceOptions


def model_of(study: Study, options: AbundanceOptions) -> Model:
    design = design_of(study, options)
    if design.is_default and not study.is_removal:
        # A row for each capture cannot show a visit with no catch, so the default always leaves it out.
        catch = study.totals(study.histories.seen)
        study = replace(study, effort=study.effort * ((catch > 0) | ~catch.any(axis=1, keepdims=True)))
        design = design_of(study, options)
    return Model(study, design, cells_of(study, design, options.length_classes))


def fit_study(
    study: Study, options: AbundanceOptions, progress: Progress | None
) -> tuple[dict[str, Any], Predictions]:
    """The fields of a `PopulationEstimate`, and what the model predicts."""
    sizes = sizes_of(study.populations, study.population, study.histories.covariates, options.area)
    model = model_of(study, options)
    study, design, abundance = model.study, model.design, Abundance(model)

    def derive(unknowns: Floats, sds: Floats, generator: np.random.Generator) -> Draws:
        return abundance.draw(unknowns, sds, generator) | {"unknowns": unknowns}

    axes, headlines = dict(abundance.axes), ["population"]
    per_draw = model.builder.size + sum(abundance.caught(name).size for name in axes)
    chains = Sampled(model.builder.posterior(), derive, options)
    draws, diagnostics, mixing = draw_enough(
        chains, lambda drawn: elements(drawn, axes, headlines), per_draw, options, progress
    )
    predictions = Predictions.of(model, draws.pop("unknowns"))
    checks = checks_of(predictions, np.random.default_rng([options.seed or 0, 1]))
    if sizes:
        place, group = np.array(study.populations.place), np.array(study.populations.group)
        draws["density"] = draws["population"] / sum(sizes[1].values())
        headlines.append("density")
        if "by" in axes:
            own = [sum(sizes[1][k] for k in set(place[group == number])) for number in range(group.max() + 1)]
            draws["density_by"], axes["density_by"] = draws["by"] / np.array(own), axes["by"]
    unlimited = reasons_for_no_limit(study, design, draws, options.level)
    warnings = [*unconverged(diagnostics, options), *cautions(study, design, checks, unlimited, options)]
    warnings += response_shown(draws.get("response"))
    fields = {
        "options": options,
        "assumptions": Assumptions(design.name, described(design, study), model.builder.priors),
        "draws": draws,
        "diagnostics": diagnostics,
        "mixing": mixing,
        "axes": axes,
        "headlines": tuple(headlines),
        "sources": (study.histories.source,),
        "warnings": (*warnings, *study.histories.notes, *design.notes, *model.cells.notes),
        "is_removal": study.is_removal,
        "visits": study.histories.visits,
        "counts": {
            "caught": study.totals(study.histories.seen).sum(axis=0),
            "recaptured": study.totals(study.recaptured).sum(axis=0),
        },
        "caught": {"population": abundance.taken.sum(keepdims=True)}
        | {name: abundance.caught(name) for name in abundance.axes},
        "grouped_by": study.populations.by,
        "density_per": sizes[0] if sizes else None,
        "no_upper_limit": unlimited,
        "moments": _moments(study, design),
        "checks": checks,
        "selectivity": selectivity_of(predictions),
        "table": study.table.to_csv(index=False),
    }
    return fields, predictions


def _moments(study: Study, design: Design) -> int:
    """Each recapture thins the tail by a power of N. None exists if some may be uncatchable."""
    if study.is_removal or design.is_pooled or not design.terms.names <= {"time", "population"}:
        return 0
    return int(study.totals(study.recaptured).sum(axis=1).min())
