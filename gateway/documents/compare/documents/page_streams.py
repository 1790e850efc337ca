"""A PDF's words as texts that can be compared whatever pages they fall on."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gateway.documents.model.drawn import Page, Word

WIDEST_SPACE = 0.03
_MARGIN = 0.12
"""As parts of the page: a gap that parts two cells, and how far in a running header or footer may lie."""
_FIGURE = re.compile(r"(?<!\w)(?!(?:19|20)\d\d\b)\d")
"""A number other than a year. A row that has one is data, even if it repeats."""


class Placed(NamedTuple):
    page: int
    word: Word


def streams(old: Sequence[Page], new: Sequence[Page]) -> list[tuple[list[Placed], list[Placed]]]:
    """The bodies of both versions, and then their running headers and footers."""
    (old_body, old_running), (new_body, new_running) = _body_and_running(old), _body_and_running(new)
    return [(_without_repeated_headings(old_body), _without_repeated_headings(new_body)), (old_running, new_running)]


def _lines(words: Sequence[Placed]) -> Iterator[Sequence[Placed]]:
    ends = (at for at, (_, word) in enumerate(words, 1) if "\n" in word.after)
    return (words[start:end] for start, end in pairwise(sorted({0, *ends, len(words)})))


def _without_repeated_headings(words: Sequence[Placed]) -> list[Placed]:
    """Without the header row that a long table repeats at the top of each further page."""
    kept: list[Placed] = []
    on_this_page: set[str] = set()
    page, follows_a_row = 0, False
    for line in _lines(words):
        text, is_repeated = " ".join(word.text for _, word in line), False
        is_a_row = any(b.box[0] - a.box[2] > WIDEST_SPACE for (_, a), (_, b) in pairwise(line))
        if line[0].page != page:
            is_repeated = is_a_row and follows_a_row and text in on_this_page and not _FIGURE.search(text)
            page, on_this_page = line[0].page, set()
        on_this_page.add(text)
        follows_a_row = is_a_row
        if not is_repeated:
            kept += line
    return kept


def _body_and_running(pages: Sequence[Page]) -> tuple[list[Placed], list[Placed]]:
    """The body, and apart from it the running headers and footers, which stay put while the body flows past them."""
    paragraphs: list[list[Placed]] = []
    for number, page in enumerate(pages):
        paragraphs.append([])
        for word in page.words:
            paragraphs[-1].append(Placed(number, word))
            if word.after == "\n\n":
                paragraphs.append([])
    outer = {
        index: _without_a_number(" ".join(word.text for _, word in words))
        for index, words in enumerate(paragraphs)
        if words and not any(_MARGIN < (word.box[1] + word.box[3]) / 2 < 1 - _MARGIN for _, word in words)
    }
    on_pages = {(form, paragraphs[index][0].page) for index, forms in outer.items() for form in forms}
    repeats = Counter(form for form, _ in on_pages)
    body: list[Placed] = []
    running: list[Placed] = []
    for index, words in enumerate(paragraphs):
        is_running = any(2 * repeats[form] > len(pages) for form in outer.get(index, ()))
        (running if is_running else body).extend(words)
    return body, running


def _without_a_number(text: str) -> list[str]:
    """The text with each number left out in turn. A footer differs only in its page number, unlike a table's rows."""
    numbers = list(re.finditer(r"\d+", text))
    return [f"{text[: number.start()]}#{text[number.end() :]}" for number in numbers[:4] + numbers[4:][-4:]] or [text]
