import re

from tests.diff.test_a_part_is_unchanged_only_if_it_is_the_same import deck, report
from tests.support.review_site import words
from tests.web.review.test_documents_are_read_in_the_page import ask, ask_again, patient  # noqa: F401


def test_a_status_cell_and_red_words_keep_their_colours_without_inline_styles(world):
    page = ask(world, {"a.docx": report(colour="FF0000", status="FFC7CE")}).get().text
    assert re.search(r'<td class="on-red"><svg class="swatch"[^>]*aria-label="light red"', page)
    assert '<span class="ink ink-red">Travel is included.</span>' in page and " style=" not in page


def test_without_libreoffice_a_light_that_turned_red_is_sketched_before_and_after(world, monkeypatch):
    monkeypatch.setenv("PATH", "")
    page = ask_again(world, {"a.pptx": deck()}, {"a.pptx": deck(light="DC0000")}).get()
    assert "It looks different. A green ellipse turned red." in words(page)
    assert re.findall(r'<ellipse [^>]*fill="#(\w+)"', page.text)[:2] == ["00AA00", "DC0000"]
