"""Sample files in two versions, for tests of comparisons and for screenshots."""

import io
import textwrap

from gateway.demo.sample import Sample
from tests.support.office_files import png, saved
from tests.support.sample_documents import pdf

SENTENCES = [
    f"Finding {n}: the {place} depot shipped {100 + 7 * n} crates in week {n}, which was close to what we had planned."
    for n, place in enumerate(("north", "south", "east", "west", "coast") * 14, 1)
]


def contract_and_model(comment=""):
    gate = {"gate": "g", "status": "changes_requested" if comment else "pending", "comment": comment, "values": {}}
    report = {"gates": [{**gate, "earlier_comments": [], "artifact_comments": []}]}
    return Sample("linden-hotels").work("engagement", {**report, "phases": [{"id": "engagement", "gate": "g"}]}).files


def flowing_pdf(sentences):
    """Text that runs on from page to page, above a footer."""
    lines = textwrap.wrap(" ".join(sentences), 80)

    def page(number):
        def draw(canvas):
            for index, line in enumerate(lines[36 * number : 36 * number + 36]):
                canvas.drawString(60, 740 - 18 * index, line)
            canvas.drawString(60, 30, f"Sample report, page {number + 1}")

        return draw

    return pdf(*map(page, range(-(-len(lines) // 36))))


def scan(*colours):
    from reportlab.lib.utils import ImageReader

    def page(colour):
        return lambda canvas: canvas.drawImage(ImageReader(io.BytesIO(png(colour))), 0, 0, 600, 800)

    return pdf(*map(page, colours))


def slides(*texts):
    """Each is a title, and the lines below it."""
    import pptx

    deck = pptx.Presentation()
    for title, _, body in (text.partition("\n") for text in texts):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return saved(deck)
