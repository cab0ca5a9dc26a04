"""What an import asks, decides and warns of.

An open question gets a provisional answer, so that the import goes on and finds the other questions.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date

from recapture.errors import unknown
from recapture.grammar import listed
from recapture.notices import NOWHERE, Caution, Notice, Place, Remedy, Setting, Words, remedy
from recapture.options.fields import Pairs
from recapture.tables.content import folded
from recapture.tables.questions import Question, Unanswered

Choices = Mapping[str, str]  # the word that gives each answer, and what it does

_OPENS_A_CLAIM = ("they", "the", "each", "it", "these", "this")
_PAST = {
    "take": "took",
    "set": "set",
    "give": "gave",
    "keep": "kept",
    "leave": "left",
    "multiply": "multiplied",
}


def key_for(*parts: object) -> str:
    """The name of a question. It needs no quotes, and stays the same as the logs grow."""
    return ".".join(re.sub(r"[^\w.]+|_", "-", folded(str(part))).strip("-") or "blank" for part in parts)


class Inquiry:
    """`span` is the first and last day that are imported."""

    def __init__(self, answers: Pairs) -> None:
        self.span = date.min, date.max
        self.answers = {key_for(key): folded(word) for key, word in answers}
        self.questions: dict[str, Question] = {}
        self.decisions: dict[Notice, None] = {}
        self.warnings: dict[Caution, None] = {}
        self._heeded: set[str] = set()

    def ask(
        self,
        kind: str,
        key: str,
        problem: Words,
        place: Place,
        choices: Choices,
        *,
        fish: float | None = None,
        others: Iterable[Remedy] = (),
        hint: Words = "",
    ) -> str:
        """The user's choice or, for now, the first. `others` are answers that other options give.

        `hint` follows the problem in the question, but not in the record of its answer.
        """
        if word := self._answer(key, choices):
            self._record(kind, key, problem, place, choices, word)
            return word
        asked = problem + hint if hint else problem
        answers = (*others, *_remedies(key, choices))
        self.questions.setdefault(key, Question(kind, asked, place, answers, round(fish) if fish else None))
        return next(iter(choices), "")

    def assume(
        self, kind: str, key: str, problem: str, place: Place, choices: Choices, *, matters: object = True
    ) -> str:
        """The first choice, unless the user gave another. It is recorded if it `matters` to the table."""
        chosen = self._answer(key, choices) or next(iter(choices))
        if matters:
            self._record(kind, key, problem, place, choices, chosen)
        return chosen

    def stated(self, key: str) -> str | None:
        """The answer to a question that has no fixed choices."""
        self._heeded.add(key)
        return self.answers.get(key)

    def decide(self, kind: str, statement: Words, place: Place = NOWHERE) -> None:
        self.decisions[Notice(kind, statement, place)] = None

    def warn(self, kind: str, problem: Words, *remedies: Remedy, place: Place = NOWHERE) -> None:
        self.warnings[Caution(Notice(kind, problem, place, remedies))] = None

    def raise_questions(self) -> None:
        if self.questions:
            raise Unanswered(self.questions.values())

    def close(self) -> None:
        self.raise_questions()
        if idle := [key for key in self.answers if key not in self._heeded]:
            self.warn(
                "idle_answer", "These logs raise no question for " + Setting("answer") + f" {listed(idle)}."
            )

    def _answer(self, key: str, choices: Choices) -> str | None:
        word = self.answers.get(key)
        if word is not None and word not in choices:
            raise unknown(f"answer to {key} called", word, choices)
        self._heeded.add(key)
        return word

    def _record(self, kind: str, key: str, problem: Words, place: Place, choices: Choices, word: str) -> None:
        rest = {other: action for other, action in choices.items() if other != word}
        who = "As answered, the import" if key in self.answers else "The import"
        record = problem + f" {who} {_as_done(choices[word])}."
        self.decisions[Notice(kind, record, place, _remedies(key, rest))] = None


def _as_done(choice: str) -> str:
    """A choice is an order, such as 'Count them', or a claim, such as 'They were released'."""
    first, _, rest = choice.partition(" ")
    word = first.lower()
    if word in _OPENS_A_CLAIM:
        return f"took it that {word} {rest}"
    return f"{_PAST.get(word, word.removesuffix('e') + 'ed')} {rest}"


def _remedies(key: str, choices: Choices) -> tuple[Remedy, ...]:
    return tuple(remedy(action, answer=f"{key}={word}") for word, action in choices.items())
