import openpyxl
import pytest
from playwright.sync_api import expect

from recapture.display import words
from tests.app.tab import SMALL

ODD = SMALL.replace("marked,recaptured", "out,back", 1)


def test_the_header_row_is_chosen_and_week_numbers_are_not_offered_as_fish(tab, shared):
    tab.open(shared / "faults/title-block.xlsx")
    tab.reaches("problem")
    expect(tab[".cells .header"]).to_contain_text("Stat Wk #")
    tab.button("If that row is not the header").click()
    expect(tab["#set-header_row"]).to_be_focused()
    tab.choose("header_row", "2")
    expect(tab[".cells .header"]).to_contain_text("Date:")
    tab.choose("header_row", "6")
    tab.role("Fish Out", "marked")
    tab.role("Came Back", "recaptured")
    tab.reaches("problem")
    assert not [text for text in tab["#messages button[data-action]"].all_inner_texts() if "Stat Wk" in text]
    tab.role("No Clip", "unmarked")
    tab.role("Stat Wk #", "stratum")
    tab.reaches("done")


def test_chosen_columns_do_not_outlast_their_table(tab):
    book = openpyxl.Workbook()
    for name, text in {"Odd": ODD, "Plain": SMALL}.items():
        sheet = book.create_sheet(name)
        for row in text.splitlines():
            sheet.append([int(cell) if cell.isdecimal() else cell for cell in row.split(",")])
    book.save(path := tab.folder / "book.xlsx")
    tab.open(path)
    tab.choose("sheet", "Odd")
    tab.role("out", "marked")
    tab.role("back", "recaptured")
    total = tab.total()
    tab.choose("sheet", "Plain")
    assert tab.total() == total

    tab.drop("trap.csv", ODD)
    expect(tab["#sheet summary"]).to_contain_text("trap.csv")
    tab.role("out", "marked")
    tab.drop("trap.csv", SMALL)
    expect(tab[".problem"]).to_contain_text("There is no column 'out'")
    tab.button("Forget the columns").click()
    tab.reaches("done")


def test_columns_are_mapped_as_lags(tab):
    tab.drop("lags.csv", "week,marked,same,next,unmarked\n1,50,3,2,80\n2,50,5,3,120\n3,50,6,0,60\n")
    tab.role("same", "lag0")
    tab.role("next", "lag1")
    tab.reaches("done")
    expect(tab["[data-row='2'] .trial"].last).to_have_text("8")


@pytest.mark.parametrize("width", [320, 390, 700])
def test_a_narrow_screen_keeps_everything_in_reach(new_tab, width):
    tab = new_tab(width)
    expect(tab["#tab-visits"]).to_be_in_viewport(ratio=1)
    assert tab.fits_the_screen()
    tab.drop("small.csv", SMALL)
    tab.reaches("done")
    expect(tab[".total"]).to_be_in_viewport(ratio=1)
    assert tab.fits_the_screen()

    row = tab["[data-row='2']"]
    row.locator("th").scroll_into_view_if_needed()
    for part in (row.locator("th"), *row.locator("input").all()):
        expect(part).to_be_in_viewport(ratio=0.99)
    row.locator("td").last.scroll_into_view_if_needed()
    expect(row.locator("th")).to_be_in_viewport(ratio=0.99)

    tab.type("burn_in", "1000000")
    tab.reaches("running")
    expect(tab["#cancel"]).to_be_in_viewport(ratio=1)
    tab["#cancel"].click()
    tab["#tab-visits"].click()
    expect(tab[".total"]).to_have_text("565")
    assert tab.fits_the_screen()


def test_focus_is_kept_after_a_warnings_button_and_after_cancel(tab):
    rows = [f"{week},400,{0 if week == 5 else 75 + week},500" for week in range(1, 10)]
    tab.drop("failed.csv", "\n".join(["week,marked,recaptured,unmarked", *rows]))
    total = tab.total()
    expect(tab["#strata .suspect th"]).to_contain_text("5")
    tab[".warning [data-action=remedy][value*=drop_marks]"].first.press("Enter")
    tab.reaches("done")
    assert tab.changes() == ["Drop trial 5"]
    expect(tab["#status"]).to_be_focused()
    tab["#undo"].click()

    tab.type("burn_in", "1000000")
    tab.page.wait_for_selector("progress[value]")
    tab["#cancel"].press("Enter")
    tab.reaches("stopped")
    expect(tab["#status"]).to_be_focused()
    tab.press("Tab")
    expect(tab["#resume"]).to_be_focused()
    tab["#undo"].click()
    assert tab.total() == total  # This waits its turn, so the slow fit has really stopped.


def test_strata_are_changed_by_keyboard(small):
    small.tab_to(small[".strip button"].first)
    small.press("ArrowRight", "ArrowRight", "Enter", "ArrowDown", "Enter")
    small.reaches("done")
    expect(small["[data-stratum='3']"].first).to_be_focused()
    small.tab_to(small["#strata input"].first)
    small.press("ArrowRight", "ArrowRight", "ArrowDown", "Space")
    small.reaches("done")
    expect(small["[aria-label='Jump after 2']"]).to_be_focused()
    assert small.changes() == ["Drop catch 3", "Jump after 2"]


def test_two_visits_have_one_message_that_points_at_the_right_field(tab, command):
    def problem_with(**typed):
        for name, text in typed.items():
            tab.type(f"visits.{name}", text)
        expect(tab["#page"]).to_have_attribute("aria-busy", "false")
        assert not any("--" in text for text in tab[".message"].all_inner_texts())
        return tab[".problem"].all_inner_texts()

    tab["#tab-visits"].click()
    (problem,) = problem_with(population="80")
    assert "“Guess of the population” is 80, but 140 animals were seen" in problem
    (problem,) = problem_with(population="", marked="5", caught="5", recaptured="5")
    assert "seen every animal" in problem
    (problem,) = problem_with(recaptured="6")
    assert "“Recaptured”" in problem
    assert tab[".total"].count() == 0

    problem_with(marked="50", caught="100", recaptured="1")
    tab.button("Give an upper bound").click()
    expect(tab["[id='set-visits.max_population']"]).to_be_focused()
    tab.button("Or use a prior that falls away").click()
    (arguments,) = tab.copied()
    assert tab[".total"].inner_text() == words.count(
        command(*arguments, "--json").json["population"]["median"]
    )
