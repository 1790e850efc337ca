import html
import re
import sys

import pytest

from e2e.support.harness import until
from gateway.core.gate.hidden_content import KEPT_FROM_CLIENTS
from gateway.documents import registry
from gateway.services.documents import converter
from gateway.services.documents.preparing import Preparer
from tests.documents.test_conversion_is_confined import MISBEHAVING
from tests.support import sample_documents as samples
from tests.support.board_site import GATE, Board
from tests.support.document_text import lines, read
from tests.support.office_files import docx, edited, paragraph, unzipped, xlsx, zipped
from tests.support.review_site import Reviewer, words
from tests.support.revised_documents import SENTENCES, contract_and_model, flowing_pdf


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(converter, "PATIENCE", 60)


def ask(world, files):
    gate = f"status: awaiting_approval, gate: design-signoff, artifacts: [{', '.join(files)}]"
    gate += f", reveal: [{', '.join(KEPT_FROM_CLIENTS)}]"
    world.add(manifest=f"phases:\n  design: {{{gate}}}\n", files=files)
    world.later()
    return Reviewer(world, round_=world.round().number)


def ask_again(world, old, new):
    ask(world, old)
    world.answer("dana", "request_changes", comment="Again")
    return ask(world, new)


def marks(page):
    found = re.findall(r"<(ins|del)>(.*?)</\1>", page.text.split('class="file-content"', 1)[1])
    return [("+" if tag == "ins" else "-") + re.sub("<[^>]+>", "", text) for tag, text in found]


def test_every_word_of_each_format_is_on_the_page_with_its_flags_and_pictures(world):
    files = {"a.docx": samples.report(), "b.xlsx": samples.model(), "c.pptx": samples.deck(), "d.pdf": samples.form()}
    reviewer = ask(world, files)
    page = reviewer.get()
    text = " ".join(html.unescape(re.sub("<[^>]+>", " ", page.text)).split())
    for content in files.values():
        assert [word for word in re.findall(r"\w+", " ".join(lines(read(content)))) if word not in text] == []
    assert "This file has hidden slides and speaker notes" in text and page.text.count('name="note_quote"') == 4
    pictures = re.findall(r'<img src="([^"]+/files/1/[03]/[^"]+)"', page.text)
    assert [reviewer.client.get(url).headers["content-type"] for url in pictures] == ["image/png", "image/webp"]
    assert reviewer.get("/files/1/0/a.docx?download=1").content == files["a.docx"]
    for part in ("0/parts/page-0", "3/parts/page-1", "3/parts/document", f"3/parts/{pictures[0][-64:]}"):
        assert reviewer.get(f"/files/1/{part}").status_code == 404


def test_a_documents_own_words_and_links_stay_text(world):
    content = docx(paragraph("&lt;script&gt;x&lt;/script&gt; pay\u202eme"))
    page = ask(world, {"a.docx": content}).get().text
    assert "&lt;script&gt;x" in page and "U+202E" in page


def test_round_two_marks_words_and_cells_and_nothing_else(world):
    page = ask_again(world, contract_and_model(), contract_and_model("Pay in 20 days, at a rate of 1,000")).get()
    assert {"-30", "+20", "-€950", "+€1,000", "-26,600", "+28,000"} <= set(marks(page))
    assert not any("Riverside" in mark or "=" in mark for mark in marks(page))
    assert "Unchanged: Savings." in words(page)


def test_a_pdfs_changes_are_marked_on_its_page(world):
    new = [sentence.replace("week 60, which was close to", "week 60, which was far below") for sentence in SENTENCES]
    page = ask_again(world, {"a.pdf": flowing_pdf(SENTENCES)}, {"a.pdf": flowing_pdf(new)}).get()
    assert marks(page) == ["-close to", "+far below"]
    assert '<svg class="is-removed"' in page.text and '<svg class="is-added"' in page.text


def test_different_bytes_never_look_the_same_in_silence(world):
    content = docx(paragraph("The same words"))
    old = {"a.docx": content, "b.csv": "a,b\n1,2\n"}
    new = {"a.docx": zipped({**unzipped(content), "docProps/custom.xml": "<a/>"}), "b.csv": 'a,b\n"1",2\n'}
    page = ask_again(world, old, new).get()
    assert "This file changed in a way that isn’t shown here" in words(page) and "The same words" in words(page)
    assert 'Added: "1",2' in words(page)


def test_a_renamed_file_is_compared_with_its_earlier_self(world):
    content = docx(paragraph("The fee is 100 euros, and is due at the end of the month."))
    old = {"terms-v1.docx": content, "a.md": "Moved as it is", "old.md": "Nothing like the other"}
    new = {"final.docx": edited(content, "word/document.xml", "100", "120"), "b/a.md": old["a.md"], "new.md": "Fresh"}
    reviewer = ask_again(world, old, new)
    page = reviewer.get()
    assert marks(page) == ["-100", "+120"] and "Renamed from terms-v1.docx" in words(page)
    assert "1 file changed, 1 added, 1 renamed, 1 removed" in words(page)
    index = [one.path for one in world.round().request.artifacts].index("final.docx")
    assert "<ins>120</ins>" in reviewer.get(f"/files/2/{index}?view=changes").text


def test_a_long_sheet_goes_on_in_pages_under_its_header(world):
    def row(number, name):
        label = f'<x:c r="A{number}" t="inlineStr"><x:is><x:t>{name}</x:t></x:is></x:c>'
        return f'<x:row r="{number}">{label}<x:c r="B{number}"><x:v>1</x:v></x:c></x:row>'

    reviewer = ask(world, {"a.xlsx": xlsx(row(1, "Heading") + "".join(row(n, f"item{n}") for n in range(2, 1500)))})
    first = reviewer.get().text
    second = reviewer.client.get(html.unescape(re.search(r'href="([^"]+)">Next', first)[1])).text
    assert re.findall(r"item(\d+)", first + second) == [*map(str, range(2, 1500))] and "Heading" in second


def test_a_file_that_cannot_be_shown_gets_a_sentence_and_the_download(world, monkeypatch):
    files = {"a.docx": b"PK\x03\x04 broken", "b.pdf": samples.pdf(lambda canvas: None, encrypt="secret")}
    monkeypatch.setitem(sys.modules, "xlrd", None)
    page = ask(world, {**files, "c.xls": b"old"}).get()
    for sentence in ("is damaged", "locked with a password", "isn’t set up to show"):
        assert sentence in words(page)
    assert all(f"{name}?download=1" in page.text for name in (*files, "c.xls"))


def test_conversion_starts_with_the_round_and_an_early_reviewer_gets_a_page_that_refreshes(world, monkeypatch):
    monkeypatch.setattr(registry, "FORMATS", (MISBEHAVING,))
    monkeypatch.setattr(converter, "PATIENCE", 0.05)
    reviewer = ask(world, {"a.sample": f"wait {world.root}/go", "b.md": "Ready words"})
    page = reviewer.get()
    assert 'http-equiv="refresh"' in page.text and "Ready words" in page.text and "a.sample?download=1" in page.text
    (world.root / "go").touch()
    page = until(lambda: "Converted by" in (text := reviewer.get().text) and text)
    assert "refresh" not in page

    world.gateway.listeners.append(Preparer(reviewer.site.pages.conversions))
    ask(world, {"a.sample": "read"})
    until(lambda: len(list(world.root.glob(".hitl/converted/acme/*/document"))) == 2)


def test_a_kept_page_holds_no_other_reviewers_link_and_no_bytes_that_were_lost(world):
    dana = ask(world, {"a.md": "Secret plan ![x](b.svg)", "b.svg": "<svg/>"})
    assert f'src="{dana.url}/files/1/1/parts/drawing"' in dana.get().text
    sam = Reviewer(world, "sam")
    page = dana.client.get(sam.url).text
    assert f'src="{sam.url}/files/1/1/parts/drawing"' in page and dana.url not in page
    for path in (*world.path("acme", "hitl/objects").iterdir(), world.path("acme", "a.md")):
        path.unlink()
    assert "Secret plan" not in dana.get().text


def test_a_mock_up_is_drawn_with_the_files_of_its_round_and_nothing_that_leads_out(world):
    page = (
        '<meta http-equiv="refresh" content="0;url=/x"><link rel="stylesheet" href="s.css"><script>run()</script>'
        '<body class="dark" onload="run()"><a href="/x">Buy</a><iframe src="/x"></iframe><img src="../logo.svg">'
        '<form action="/x"><input type="password"></form><svg><a href="/x"><text>Logo</text></a></svg>'
    )
    reviewer = ask(world, {"logo.svg": "<svg/>", "ui/a.html": page, "ui/s.css": "p{color:red}</style><a href=/x>"})
    (address,) = re.findall(r'<iframe [^>]*src="([^"]+)"[^>]* sandbox ', reviewer.get().text)
    drawn = reviewer.client.get(address)
    assert drawn.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert all(
        kept in drawn.text for kept in ("Buy", "Logo", "p{color:red}", 'class="dark"', 'src="data:image/svg+xml')
    )
    assert not re.search(r'"/x|<a href|<meta|<link|<iframe|run\(|password', drawn.text)


def test_a_fenced_diagram_is_drawn_and_a_wrong_one_says_so(world):
    page = ask(world, {"a.md": "```mermaid\ngraph LR; Order-->Ship\n```", "b.mmd": "nonsense ->"}).get()
    assert page.text.count('src="data:image/svg+xml;base64,') == 1
    assert all(part in words(page) for part in ("Order-->Ship", "can’t be drawn", "nonsense ->"))


def test_the_board_names_a_rounds_flags(world):
    reviewer = ask(world, {"plan.pptx": samples.deck(), "plain.docx": docx(paragraph("Words")), "bad.pdf": "?"})
    reviewer.get()
    said = Board(world).page(GATE).words
    assert "plan.pptx It has hidden slides and speaker notes." in said and "bad.pdf This file is damaged" in said
    assert "plain.docx" not in said
