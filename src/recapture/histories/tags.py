"""Tag numbers as crews type them: which cells are one tag, and which are none."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from recapture.arrays import Integers
from recapture.grammar import number_of
from recapture.kinds import columns
from recapture.tables.sheet import Sheet
from recapture.tables.values import key_of

_PADDING = re.compile(r"^0+(?=.)|(?<=\d)[.,]00?$| |\.(?=[0-9A-F]{10,}$)")
_DECORATION = re.compile(r"(?<=\d)[- ]?(\(R\)|R)$|[-#*_]")
_NO_TAG = {"NONE", "NO TAG", "NOTAG", "NT", "UNTAGGED", "NOT TAGGED", "UNMARKED", "NO"}
_FILLER = re.compile(r"0+|-?9{2,}")
_COLOUR = re.compile(r"(tag|floy|disc|disk)(colou?r|prefix|series)")
_TAG = r"(pit|floy|disc|disk)?(tag|pit)(id|no|num|number|code)?"
_PUT_ON = re.compile(rf"new{_TAG}|{_TAG}(applied|given)")
_READ = re.compile(rf"(recap|recapture|recaptured|old|existing){_TAG}")
# As in 9.89001E+14.
_ROUNDED = re.compile(r"\d[.,](\d*)E\+(\d+)", re.IGNORECASE)
# A PIT tag has at least this many digits.
_LONG = 10
# A real tag is hardly written down more often than this on one visit.
_MOST_REPEATS = 5


def tag_key(tag: str) -> str:
    """A spreadsheet may have taken some tags for numbers, and so changed their zeros."""
    return _PADDING.sub("", tag.upper())


def with_one_tag_column(sheet: Sheet) -> Sheet:
    """A datasheet may have one column for the tags that were put on, and another for those read again."""
    names = [name for name in sheet.columns if not columns.is_mapped(sheet, name)]
    read = next((name for name in names if _READ.fullmatch(key_of(name))), None)
    if read is None or all(columns.sighting(text) is not None for text in columns.distinct(sheet, read)):
        return sheet
    put_on = next((name for name in names if _PUT_ON.fullmatch(key_of(name))), columns.find(sheet, "tag"))
    if put_on is None:
        return sheet
    tags = []
    for row, pair in enumerate(zip(sheet.text(put_on), sheet.text(read), strict=True)):
        found = {tag_key(tag): tag for tag in pair if tag and tag.upper() not in {*_NO_TAG, "0"}}
        if len(found) > 1:
            problem = f"This animal bore tag {pair[1]}, and was given {pair[0]}. Use one in all of its rows."
            raise sheet.error(problem, row, read)
        tags.append(next(iter(found.values()), None))
    others = {name: cells for name, cells in sheet.columns.items() if name not in (put_on, read)}
    return replace(sheet, columns=others).with_column(
        put_on if columns.is_mapped(sheet, put_on) else "tag", tags
    )


def refuse_rounded_tags(sheet: Sheet, name: str) -> None:
    for text in sorted(columns.distinct(sheet, name)):
        if (found := _ROUNDED.fullmatch(text)) and len(found[1]) < int(found[2]):
            problem = f"A spreadsheet has rounded this tag to {text}. Export the column again, as text."
            raise sheet.error(problem, sheet.text(name).index(text), name)


def tags_in(sheet: Sheet, name: str, visit: Integers) -> tuple[list[str | None], list[str]]:
    """Each row's tag, with one spelling for each animal and None for no tag; and notes on that."""
    refuse_rounded_tags(sheet, name)
    tags = [text and text.upper() for text in sheet.text(name)]
    repeats = Counter(zip(tags, visit.tolist(), strict=True))
    often = {tag for (tag, _), rows in repeats.items() if tag and rows > _MOST_REPEATS}
    blank = _NO_TAG | set(filter(_FILLER.fullmatch, often))
    if tags.count("0") > _MOST_REPEATS:
        blank.add("0")
    tags, shortened = _in_full([None if tag in blank else tag for tag in tags], visit)
    tags, respelled = _one_spelling(tags, visit)
    return _with_colours(sheet, tags), shortened + respelled


def _in_full(tags: list[str | None], visit: Integers) -> tuple[list[str | None], list[str]]:
    """A recapture may be noted by the number alone of Y-0123, or by the last digits of a PIT tag.

    Then nearly every short number ends an earlier tag. A second series might too, but would have few gaps.
    """
    first_seen = pd.Series(visit).groupby(np.array(tags, object)).min().to_dict()
    short = {str(tag) for tag in first_seen if str(tag).isdecimal() and len(str(tag)) < _LONG}
    if not short:
        return tags, []
    width, ending_in = max(map(len, short)), defaultdict(list)
    for tag in map(str, first_seen.keys() - short):
        if digits := re.search(r"\d+$", tag):
            ending_in[int(digits[0][-width:] if len(tag) >= _LONG else digits[0])].append(tag)
    earlier = {
        tag: [whole for whole in ending_in[int(tag)] if first_seen[whole] < first_seen[tag]] for tag in short
    }
    in_full = {tag: wholes[0] for tag, wholes in earlier.items() if len(wholes) == 1}
    is_series = len(short) > max(1, 0.8 * np.ptp([int(tag) for tag in short]))
    if is_series or len(in_full) < max(0.9 * len(short), 2):
        return tags, []
    example = min(in_full)
    note = (
        f"{number_of(len(in_full), 'tag')} came again in short, such as {in_full[example]} as {example}. "
        "Each is taken for one animal."
    )
    return [tag and in_full.get(tag, tag) for tag in tags], [note]


def _one_spelling(tags: list[str | None], visit: Integers) -> tuple[list[str | None], list[str]]:
    """'012', '12' and '12R' are one tag, unless such pairs often share a visit, as two series would."""
    keys = {tag: tag_key(_DECORATION.sub("", tag)) for tag in set(tags) if tag}
    if len(set(keys.values())) == len(keys):
        return tags, []
    rows = pd.DataFrame({"tag": tags, "visit": visit}).dropna().drop_duplicates()
    rows["key"] = rows["tag"].map(keys)
    spellings = rows.sort_values(["visit", "tag"]).groupby("key")["tag"].unique()
    varied = spellings[spellings.map(len) > 1]
    first, second = varied.iloc[0][:2]
    found = f"{number_of(len(varied), 'tag')} came in more than one spelling, such as {first} and {second}."
    if rows.duplicated(["key", "visit"]).sum() > len(varied) / 4:
        return tags, [f"{found} They share visits, so they are taken for different animals."]
    usual = {tag: spellings[key][0] for tag, key in keys.items()}
    return [tag and usual[tag] for tag in tags], [f"{found} Each is taken for one animal."]


def _with_colours(sheet: Sheet, tags: list[str | None]) -> list[str | None]:
    """Where a number was issued in two colours, the colour is part of the tag."""
    name = next((name for name in sheet.columns if _COLOUR.fullmatch(key_of(name))), None)
    if name is None or columns.is_mapped(sheet, name):
        return tags
    rows = pd.DataFrame({"tag": tags, "colour": [text and text.upper() for text in sheet.text(name)]})
    is_shared = rows.groupby("tag")["colour"].transform("nunique") > 1
    for row in np.flatnonzero(is_shared & rows["colour"].isna())[:1]:
        raise sheet.error(f"Tag {tags[row]} comes in several colours. Say which this is.", row, name)
    return [
        f"{colour} {tag}" if shared else tag
        for tag, colour, shared in zip(tags, rows["colour"], is_shared, strict=True)
    ]
