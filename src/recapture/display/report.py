"""The report's frame: any analysis as one HTML page, with its figures and data inside it."""

import re
from itertools import count
from typing import NamedTuple

import pandas as pd

from recapture.display import result_text
from recapture.display.document import Block, Drawer, Section, Table
from recapture.display.spreadsheets import csv_text
from recapture.display.view import View
from recapture.display.web import data_address, image_address, templates_in
from recapture.display.words import Grid
from recapture.inference.result import Result
from recapture.notices import worded

_NARROW = 5.6  # inches
_MOST_ROWS = 1000
# Excel would take the season 2009-10 for October 2009, and the site 3-5 for 5 March.
_LIKE_A_DATE = re.compile(r"\d+[-/:]\d+")
_PUNCTUATED_NUMBER = re.compile(r"-?\d+(,\d{3})*(,\d{3}|\.\d+)")
_HYPHENATED = re.compile(r"(\S*-\S*)")
_DATES = re.compile(r"(\d+(?:-\d+)+)")


class Image(NamedTuple):
    """An image as a data address, or the reason why there is none."""

    address: str | None
    problem: str | None = None


def report_html(view: View[Result], title: str | None = None, author: str | None = None) -> str:
    """The whole report. It has no scripts, and loads nothing from anywhere."""
    result, document, data = view.result, view.document(), view.readable_data()
    priors = f"The priors. {result_text.notation(result)}"
    methods: list[Block] = [
        document.methods,
        result.assumptions.description,
        result_text.sampling(result),
        Table(result_text.priors_grid(result), priors, left=3),
        Table(result_text.parameters_grid(view.published), "The model's parameters."),
    ]
    cautions = (worded(caution, "reader") for caution in (*view.warnings(), *document.cautions))
    return _TEMPLATES.get_template("report.html").render(
        result=result,
        document=document,
        title=title or document.title,
        author=author,
        cautions=list(dict.fromkeys(cautions)),
        details=[Section("Methods", methods), *document.appendices],
        numbers={"Table": count(1), "Figure": count(1)},
        data=Table(_data_grid(data)) if len(data) <= _MOST_ROWS else None,
        download=data_address("text/csv", csv_text(view.data()).encode("utf-8-sig")),
    )


def notebook_html(view: View[Result]) -> str:
    """The answer, the warnings and one plot, with no styles that could leak into the notebook."""
    return _TEMPLATES.get_template("notebook.html").render(
        result=view.result,
        answer=view.answer(),
        picture=_image(next(iter(view.figures().values()))),
        verdict=result_text.verdict(view.result),
    )


def _image(draw: Drawer) -> Image:
    try:
        figure = draw()
        # A phone shrinks a figure to its own width, and the text with it. So a single column is narrowed.
        if all(axes.get_position().width > 0.5 or axes.get_label() == "<colorbar>" for axes in figure.axes):
            legends = [legend.get_window_extent().width / figure.dpi + 0.1 for legend in figure.legends]
            figure.set_figwidth(min(figure.get_figwidth(), max([_NARROW, *legends])))
        return Image(image_address(figure))
    except Exception as error:  # The numbers matter more than any plot.
        return Image(None, str(error) or type(error).__name__)


def _data_grid(data: pd.DataFrame) -> Grid:
    def cell(value: object) -> str:
        return "" if pd.isna(value) else f"{value:.10g}" if isinstance(value, float) else str(value)

    return list(data.columns), [[cell(value) for value in row] for row in data.astype(object).to_numpy()]


_TEMPLATES = templates_in("recapture.display")
_TEMPLATES.globals |= {"image": _image, "worded": worded, "next": next, "split_at_dates": _DATES.split}
_TEMPLATES.globals["split_at_words"] = _HYPHENATED.split
_TEMPLATES.tests |= {"like_a_date": _LIKE_A_DATE.fullmatch, "punctuated_number": _PUNCTUATED_NUMBER.fullmatch}
