"""Answers in other engagements, while one engagement does something heavy."""

import io
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle

from e2e.bench.clients import Browser
from e2e.bench.figures import against
from e2e.bench.fleet import Fleet
from e2e.bench.rows import quorum, restless
from e2e.bench.rows.documents import markdown_files
from e2e.bench.sample_documents import SPARSE_TABLES, prose
from e2e.support.harness import until
from tests.support.chain_kit import add_chain
from tests.support.office_files import saved

OTHERS, PACE, QUIET = 40, 0.1, 4
TOGETHER = 5
"""People of the quorum who answer at the same moment."""
_MANIFEST = "phases:\n  design: {{status: awaiting_approval, gate: design-signoff, artifacts: [{}]}}\n"


class Elsewhere:
    """Answers in small engagements. Some approvals are taken back in turn, so that they never run out."""

    def __init__(self, fleet, cases):
        self._browser = Browser(fleet.port)
        links = [fleet.provider.next_text()[1] for _ in range(OTHERS + cases * QUIET)]
        forms = [(link, self._browser.fill(link)) for link in links]
        self._once, ways = iter(forms[OTHERS:]), ("approve", "retract")
        self._posts = cycle((link, {**form, "decision": way}) for way in ways for link, form in forms[:OTHERS])

    def quiet(self):
        """Approvals only, since taking one back brings messages, and those would make the gateway less quiet."""
        return [time.sleep(PACE) or self._browser.post(*next(self._once)) for _ in range(QUIET)]

    def answer(self):
        time.sleep(PACE)
        return self._browser.post(*next(self._posts))


def _ask(fleet, slug, files):
    fleet.add_files(slug, {"manifest.yaml": _MANIFEST.format(", ".join(files)), **files})
    return fleet.link(slug=slug)


def _open(fleet, link):
    until(lambda: "data-preparing" not in fleet.reviewer.get(link), "the page")


def _page(files):
    return lambda fleet, slug: _open(fleet, _ask(fleet, slug, files))


def _comparison(name, old, new):
    def run(fleet, slug):
        link = _ask(fleet, slug, {name: old})
        fleet.write("../new", name, new)
        (fleet.root / "new" / name).rename(fleet.path(slug, name))
        fleet.wait_for(slug=slug, round_=2)
        _open(fleet, link)

    return run


def _chain(fleet, count):
    add_chain(fleet.world, count, "chain", last="running")

    def run(fleet, _):
        fleet.halt("chain")
        link = fleet.link(slug="chain", gate=f"gate-{count}")
        fleet.reviewer.post(link, fleet.reviewer.fill(link))
        until(lambda: f"record: hitl/gate-{count}.yaml" in fleet.path("chain").read_text(), "the manifest's entry")

    return run


def _quorum(fleet, count):
    crowd = quorum.people(count)
    quorum.configure(fleet, crowd, [{"match": {"engagement": "all"}, "approvers": [*crowd], "quorum": "all"}])
    fleet.add_engagement("all")

    def answer(person):
        browser, link = Browser(fleet.port), fleet.provider.sent_to(person["sms"])[0].link
        browser.post(link, browser.fill(link))

    def run(fleet, _):
        fleet.halt("all")
        for person in crowd.values():
            until(partial(fleet.provider.sent_to, person["sms"]), "the texts")
        with ThreadPoolExecutor(TOGETHER) as together:
            list(together.map(answer, [*crowd.values()][:TOGETHER]))

    return run


def _manifest():
    note = "The shop moves its orders and stock to a new platform, in steps that are tested. " * 3
    log = "".join(f'  - at: "2026-03-02T09:00:00Z"\n    agent: writer-{n}\n    note: {note}\n' for n in range(10_000))
    text = f"log:\n{log}{_MANIFEST.format('')}"

    def run(fleet, slug):
        link = _ask(fleet, slug, {"manifest.yaml": text})
        fleet.reviewer.post(link, fleet.reviewer.fill(link))
        until(lambda: fleet.path(slug).stat().st_size > len(text), "the manifest's entry")

    return run


def _restless(fleet, slug):
    restless.halt(fleet, slug)
    restless.append(fleet, [slug], 3)


def _sheets(cells):
    """Two versions, with one cell in a hundred changed."""
    import openpyxl

    rng = random.Random(0)
    rows = [[f"Item {n}", *(rng.randrange(10_000) for _ in range(9))] for n in range(cells // 10)]
    for version in (0, 1):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for number, row in enumerate(rows):
            sheet.append([*row[:-1], row[-1] + version * (number % 10 == 0)])
        book.save(file := io.BytesIO())
        yield file.getvalue()


def _reports(paragraphs):
    """Two versions, with one paragraph in ten changed."""
    import docx

    for version in (0, 1):
        document = docx.Document()
        for number, text in enumerate(prose(paragraphs, 0)):
            document.add_paragraph(text.replace("shop", "store") if version and number % 10 == 0 else text)
        yield saved(document)


def _cases(fleet, full):
    """Each is set up before the gateway starts, and is then run with a name for any engagement that it adds."""
    gates, people, cells, pages = (300, 200, 200_000, 300) if full else (30, 20, 20_000, 30)
    return {
        f"the last of {gates} chained gates is decided": _chain(fleet, gates),
        f"a quorum of {people} is asked": _quorum(fleet, people),
        "a 3 MB manifest is decided": _manifest(),
        "5 MB is appended to": _restless,
        "30 files of 40 KB are shown": _page(markdown_files(30, 40_960)(0)),
        "sparse tables are shown": _page({"a.md": SPARSE_TABLES}),
        f"{cells:,} cells are compared": _comparison("a.xlsx", *_sheets(cells)),
        f"{pages} pages are compared": _comparison("a.docx", *_reports(9 * pages)),
    }


def measure(scratch, full):
    with Fleet(scratch / "isolation") as fleet, ThreadPoolExecutor(1) as heavy:
        cases = _cases(fleet, full)
        for number in range(OTHERS + len(cases) * QUIET):
            fleet.add_engagement(f"other-{number}")
            fleet.halt(f"other-{number}")
        fleet.serve()
        fleet.wait_for_scan()
        elsewhere = Elsewhere(fleet, len(cases))
        quiet, slowest = [], {}
        for number, (what, run) in enumerate(cases.items()):
            fleet.wait_for_idle()
            quiet += elsewhere.quiet()
            running, samples = heavy.submit(run, fleet, f"heavy-{number}"), []
            while not running.done():
                samples.append(elsewhere.answer())
            running.result()
            # What follows a case, such as freeing its memory, belongs to it.
            slowest[what] = max([*samples, *(elsewhere.answer() for _ in range(3))])
    for what, seconds in slowest.items():
        yield against(f"Slowest answer elsewhere while {what}", [seconds], "a quiet gateway's median", quiet, 50)
