"""The documents that the benchmark converts. Each maker gives the file, and the same words as Markdown."""

import random
import textwrap
from functools import cache

from tests.support.office_files import saved
from tests.support.revised_documents import slides
from tests.support.sample_documents import pdf

SPARSE_TABLES = ("|a" * 250 + "|\n" + "|-" * 250 + "|\n" + "|\n" * 250 + "\n") * 10
_WORDS = "the shop moves its orders and stock to a new platform in steps that we test before each one goes live"


def prose(paragraphs, seed, words=50):
    rng = random.Random(seed)
    return [f"{' '.join(rng.choices(_WORDS.split(), k=words)).capitalize()}." for _ in range(paragraphs)]


@cache
def _report(seed):
    """Each page is a heading and 450 words."""
    import docx

    document, markdown = docx.Document(), []
    for page in range(30):
        document.add_heading(f"Step {page}")
        markdown.append(f"# Step {page}")
        for paragraph in prose(9, f"{seed} {page}"):
            document.add_paragraph(paragraph)
            markdown.append(paragraph)
    return saved(document), "\n\n".join(markdown)


@cache
def _model(seed):
    import openpyxl

    rng, book = random.Random(seed), openpyxl.Workbook()
    rows = [["Item", *(f"Month {n}" for n in range(9))]]
    rows += [[f"Item {n}", *(rng.randrange(10_000) for _ in range(9))] for n in range(499)]
    for row in rows:
        book.active.append(row)
    lines = [f"|{'|'.join(map(str, row))}|" for row in rows]
    return saved(book), "\n".join((lines[0], "|-" * 10 + "|", *lines[1:]))


@cache
def _deck(seed):
    texts = ["\n".join((f"Step {n}", *prose(5, f"{seed} {n}", 12))) for n in range(30)]
    return slides(*texts), "\n\n".join("# " + text.replace("\n", "\n- ") for text in texts)


@cache
def _printed(seed):
    def page(paragraphs):
        def draw(canvas):
            lines = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, 90), "")]
            for index, line in enumerate(lines):
                canvas.drawString(50, 750 - 15 * index, line)

        return draw

    pages = [prose(9, f"{seed} {number}") for number in range(30)]
    return pdf(*map(page, pages)), "\n\n".join(paragraph for one in pages for paragraph in one)


DOCUMENTS = {
    "a 30-page docx": (
        ".docx",
        "python-docx",
        "import sys, docx; [one.text for one in docx.Document(sys.argv[1]).paragraphs]",
        _report,
    ),
    "a 5,000-cell xlsx": (
        ".xlsx",
        "openpyxl",
        "import sys, openpyxl; [list(one.values) for one in openpyxl.load_workbook(sys.argv[1], data_only=True)]",
        _model,
    ),
    "a 30-slide deck": (
        ".pptx",
        "python-pptx",
        "import sys, pptx; [one.text for slide in pptx.Presentation(sys.argv[1]).slides for one in slide.shapes]",
        _deck,
    ),
    "a 30-page PDF": (
        ".pdf",
        "pypdfium2",
        "import sys, pypdfium2; [one.get_textpage().get_text_range() for one in pypdfium2.PdfDocument(sys.argv[1])]",
        _printed,
    ),
}
"""By name: the suffix, the usual library, a program that reads its text with that, and the maker."""
