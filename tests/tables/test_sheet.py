"""Cells as people and spreadsheets save them are read as what they mean, or named."""

import csv
import io
import zipfile
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from recapture import InputError, read_seasons
from recapture.options.reading import SheetOptions
from recapture.tables.column import Column
from recapture.tables.delimited import grid_of_text
from recapture.tables.sheet import read_sheet
from recapture.tables.sources import files_in

NAMES = "stratum=Stat Wk #,marked=Fish Out,recaptured=Came Back,unmarked=No Clip"


@pytest.fixture
def text(tmp_path):
    def read(content, encoding="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(content.replace(" / ", "\n").encode(encoding))
        return read_sheet(tmp_path / "t.csv", SheetOptions(**options))

    return read


@pytest.fixture
def workbook(tmp_path):
    def read(rows, change=lambda book: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book)
        book.save(tmp_path / "t.xlsx")
        return read_sheet(tmp_path / "t.xlsx")

    return read


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("≥60 mm", "utf-8"), ("≥60 mm", "utf-8-sig"), ("≥60 mm", "utf-16"), ("Río “Ñ” €", "cp1252")],
)
def test_encodings(text, label, encoding):
    assert text(f"size,n / {label},1", encoding).text("size") == [label]


def test_the_visible_sheet_is_read_and_named(shared):
    sheet = read_sheet(shared / "faults/hidden-sheet.xlsx")
    assert sheet.grid.sheet == "2024" and "'2024' was read" in sheet.notes[0]
    assert read_sheet(shared / "faults/hidden-sheet.xlsx", SheetOptions(sheet="old")).grid.sheet == "old"


def test_a_title_block_is_not_the_header(shared):
    path = shared / "faults/title-block.xlsx"
    assert read_sheet(path, SheetOptions(sheet="Data"), lambda name: "date" in name.lower()).header_row == 6
    assert read_seasons(path, column=NAMES)[0].total_catch[0] == 20


def test_the_header_row_can_be_named(text):
    assert list(text("a,b,c / 1,2,3 / 10,42,95", header_row=2).columns) == ["1", "2", "3"]
    with pytest.raises(InputError, match="row 9"):
        text("a,b / 1,2", header_row=9)


@pytest.mark.parametrize("name", ["formula-uncached.xlsx", "formula-error.xlsx"])
def test_a_failed_formula_names_its_cell(shared, name):
    with pytest.raises(InputError) as caught:
        read_seasons(shared / "faults" / name)
    assert (caught.value.notice.kind, caught.value.column) == ("broken_cell", "unmarked")
    assert caught.value.row > 1


def test_formulas_that_were_and_were_not_worked_out(tmp_path, workbook):
    with xlsxwriter.Workbook(tmp_path / "f.xlsx") as book:
        cells = book.add_worksheet()
        cells.write_row(0, 0, ["saved", "unsaved", "lookup"])
        cells.write_formula(1, 0, "=2+3", value=5)
        cells.write_formula(1, 1, "=2+3")
        cells.write_formula(1, 2, "=MATCH(1,Z1:Z2,0)", value="#N/A")
    sheet = read_sheet(tmp_path / "f.xlsx")
    assert sheet.counts("saved").tolist() == [5]
    for name in ("unsaved", "lookup"):
        with pytest.raises(InputError, match=f"row 2, column '{name}'"):
            sheet.counts(name)
    assert_array_equal(workbook([["a", "b"], [1, "#N/A"]]).counts("b"), [np.nan])


def test_a_merged_label_repeats_and_a_merged_count_is_named(workbook):
    def merge(book):
        book.active.merge_cells("A2:A3")
        book.active.merge_cells("C2:C3")

    sheet = workbook([["year", "week", "catch"], [2023, 1, 50], [None, 2, None]], merge)
    assert sheet.text("year") == ["2023", "2023"]
    with pytest.raises(InputError, match=r"row 3.*merged"):
        sheet.counts("catch")


@pytest.mark.parametrize("cell", ["B2", "XFD2000", "XFD1048576"])
def test_a_stray_cell_on_another_sheet(workbook, cell):
    def stray(book):
        other = book.create_sheet("Other", 0)
        other["A1"] = "notes"
        other[cell] = "x"

    assert workbook([["x", "y"], [1, 2]], stray).numbers("y").tolist() == [2]


def test_times_and_durations_of_a_workbook(workbook):
    def as_time_of_day(book):
        book.active["C3"].number_format = "h:mm"

    sheet = workbook(
        [
            ["checked", "set", "fished"],
            [datetime(2024, 3, 1, 8, 30), time(14, 15), timedelta(hours=26.5)],
            [date(2024, 3, 2), None, 1.25],
        ],
        as_time_of_day,
    )
    assert sheet.moments("checked").tolist() == [datetime(2024, 3, 1, 8, 30), datetime(2024, 3, 2)]
    assert_array_equal(sheet.clock("set"), [14.25, np.nan])
    assert sheet.hours("fished").tolist() == [26.5, 30]


def test_times_as_text(text):
    sheet = text("a,b,c / 3/14/2024 2:15 PM,0830,12:30 / 2024-03-15T00:30:00Z,12:00 am,7.5 / 45367.25,24:00,")
    assert sheet.days("a").tolist() == [date(2024, 3, day) for day in (14, 15, 16)]
    assert sheet.clock("a").tolist() == [14.25, 0.5, 6]
    assert sheet.clock("b").tolist() == [8.5, 0, 24]
    assert_array_equal(sheet.hours("c"), [12.5, 7.5, np.nan])


def test_old_dates(text, workbook):
    assert text("a,b / 3/31/65,31-Mar-68").dates("a") == [date(1965, 3, 31)]
    assert text("a,b / 3/31/65,31-Mar-68").dates("b") == [date(1968, 3, 31)]
    rows = [["plain", "formatted"], [43893, date(2024, 3, 4)]]
    sheet = workbook(rows, lambda book: setattr(book, "epoch", CALENDAR_MAC_1904))
    assert sheet.dates("plain") == sheet.dates("formatted") == [date(2024, 3, 4)]


def test_totals(shared):
    assert len(read_sheet(shared / "faults/unlabelled-total.csv")) == 26
    wrong = read_sheet(shared / "faults/wrong-total.csv").notes[-1]
    assert "18,058" in wrong and "8,058" in wrong and wrong.notice.place.column == "unmarked"
    assert read_sheet(shared / "faults/summer-run/catch.csv").counts("count").sum() == 280


def test_right_totals_and_means_pass(text):
    sheet = text("week,n,flow / 1,5,100 / 2,6,200 / Subtotal,11,150 / 3,7,300 / Subtotal,7, / Total,18,200")
    assert len(sheet) == 3 and not sheet.cautions


@pytest.mark.parametrize(
    "matrix",
    [
        "structure(.Data=c(5,1, 6,2, 7,0), .Dim=c(3,2))",
        "structure(c(5,6,7, 1,2,0), dim=c(3L,2L))",
        "structure(.Data=c(5,1,0, 0,6,2, 0,0,7), .Dim=c(3,3))",
    ],
)
def test_winbugs_matrices(text, matrix):
    sheet = text(f"list(n=c(50,50,50), m={matrix}, u=c(9,9,9))")
    assert (sheet.counts("lag0").tolist(), sheet.counts("lag1").tolist()) == ([5, 6, 7], [1, 2, 0])


def test_a_winbugs_matrix_of_something_else_is_not_lags(text):
    sheet = text("n[] m[] u[,1] u[, 2] / 50 5 10 20 / 50 6 30 40 / END")
    assert list(sheet.columns) == ["n", "m", "u[,1]", "u[,2]"]


def test_members_of_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("x/catch.csv", "visits.csv", "__MACOSX/._visits.csv"):
            archive.writestr(name, "tag,n\n00095,1\n")
    assert [read_sheet(path).text("tag") for path in files_in(tmp_path / "a.zip")] == [["00095"]] * 2
    with pytest.raises(InputError, match="Name one table"):
        read_sheet(tmp_path / "a.zip")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.text('a1é,"\n ', max_size=4), max_size=5), min_size=1, max_size=8))
def test_ragged_and_quoted_rows_come_back_as_written(rows):
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    grid = grid_of_text(written.getvalue().encode(), "t")
    assert grid.rows == [[cell.strip() or None for cell in row] or [None] for row in rows]


def test_columns_hold_only_the_values_in_use():
    column = Column.joined([Column.of("aba"), Column.of("cb")])
    assert list(column) == list("abacb") and column.sizes.tolist() == [2, 2, 1]
    assert column.take([3, 1]).values == ["c", "b"]
    assert column.put([3], "a").values == ["a", "b"]


def test_a_long_log_reads_like_a_short_one(text):
    rows = [f"{number:06},{' Fall' if number % 3 else 'NA'},{number % 5}" for number in range(30_000)]
    sheet = text("\n".join(["Title", "tag,run,n", *rows, "Total,,60000"]))
    assert sheet.labels("run").values == [None, "Fall"] and sheet.text("tag")[95] == "000095"
    assert sheet.counts("n").sum() == 60_000 and sheet.rows[0] == 3 and not sheet.cautions


@pytest.mark.parametrize("last", ["20000", "7", "", " é ", "a long id that the first rows give no room for"])
def test_a_long_column_of_ids_is_read_whole(tmp_path, last):
    ids = [*map(str, range(20_000)), last]
    (tmp_path / "ids.csv").write_text("n,id\n" + "".join(f"1,{each}\n" for each in ids), "utf-8")
    column = read_sheet(tmp_path / "ids.csv").column("id")
    assert list(column) == [each.strip() or None for each in ids]
    assert len(column.values) == len(set(ids))


def test_a_long_column_of_numbers_under_a_number_keeps_its_spelling(tmp_path):
    (tmp_path / "wide.csv").write_text("tag,1\n" + "a,01\nb,1\n" * 10_000, "utf-8")
    assert read_sheet(tmp_path / "wide.csv").text("1")[:2] == ["01", "1"]
