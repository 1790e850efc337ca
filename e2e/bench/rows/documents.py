"""Converting and comparing documents, and the pages that show them."""

import sys
import threading
import time
from collections import defaultdict

from e2e.bench.clients import now
from e2e.bench.figures import against, megabytes
from e2e.bench.fleet import Fleet
from e2e.bench.programs import run
from e2e.bench.sample_documents import DOCUMENTS, SPARSE_TABLES, prose
from gateway.documents import child
from gateway.documents.registry import format_of
from tests.support.office_files import saved

_MANIFEST = "phases:\n  design: {{status: awaiting_approval, gate: design-signoff, artifacts: [{}]}}\n"


def conversions(scratch, samples):
    for name, (suffix, library, program, make) in DOCUMENTS.items():
        (path := scratch / f"sample{suffix}").write_bytes(content := make(0)[0])
        ours, theirs = [], []
        for _ in range(samples + 1):
            started = now()
            child.document_in(child.convert(format_of(path.name), content))
            ours.append(now() - started)
            theirs.append(run(sys.executable, "-c", program, path)[0])
        # The first of each compiles its sources.
        yield against(f"Converting {name}", ours[1:], f"reading its text with {library}", theirs[1:], 2)


def pages(scratch, samples):
    with Fleet(scratch / "documents") as fleet:
        fleet.serve()
        fleet.wait_for_scan()
        slugs = (f"client-{number}" for number in range(1000))

        def opened(cases):
            """The times of each case's first opening, in a round of its own, and of its second."""
            times = defaultdict(list)
            for version in range(samples):
                links = [_ask(fleet, next(slugs), case(version)) for case in cases]
                for again in (False, True):
                    for case, link in zip(cases, links, strict=True):
                        assert "data-preparing" not in fleet.reviewer.get(link)
                        times[again, case].append(fleet.reviewer.took)
            return [[times[again, case] for case in cases] for again in (False, True)]

        for name, (suffix, _, _, make) in DOCUMENTS.items():
            first, again = opened([lambda n: {f"a{suffix}": make(n)[0]}, lambda n: {"a.md": make(n)[1]}])  # noqa: B023
            for what, (ours, markdown) in (("first opened", first), ("opened again", again)):
                yield against(f"The page of {name}, {what}", ours, "its words as Markdown", markdown, 2)
        _, (big, small) = opened([markdown_files(30, 40_960), markdown_files(3, 4096)])
        yield against("A page of 30 files of 40 KB, opened again", big, "3 of 4 KB", small, 3)
        (sparse, plain), _ = opened([lambda _: {"a.md": SPARSE_TABLES}, markdown_files(1, len(SPARSE_TABLES))])
        yield against("A page of 15 KB of sparse tables", sparse, "as much prose", plain, 10)


def comparing(scratch, rows=20_000, books=3):
    """The server's own memory. That of its child processes has limits of its own."""
    names, (old, new) = [f"book-{n}.xlsx" for n in range(books)], _workbooks(rows, books)
    with Fleet(scratch / "comparing") as fleet:
        fleet.serve()
        fleet.wait_for_scan()
        with _Peak(fleet.usage) as memory:
            link = _ask(fleet, "books", dict(zip(names, old, strict=True)))
            for name, content in zip(names, new, strict=True):
                fleet.write("../new", name, content)
            for name in names:
                (fleet.root / "new" / name).rename(fleet.path("books", name))
            fleet.wait_for(slug="books", round_=2)
            while "data-preparing" in (page := fleet.reviewer.get(link)):
                time.sleep(0.5)
        assert page.count("<ins>Changed</ins>") == books
    what = f"The server's peak memory while it compares {books} workbooks of {rows:,} rows"
    yield against(what, [memory.peak], "its size at the start", [memory.start], 1.6, unit=megabytes)


class _Peak:
    """Looks at a process's resident memory every two milliseconds."""

    def __init__(self, process):
        self._process, self._ended = process, threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self.start = self.peak = process.memory_info().rss

    def _watch(self):
        while not self._ended.wait(0.002):
            self.peak = max(self.peak, self._process.memory_info().rss)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._ended.set()
        self._thread.join()


def _workbooks(rows, count):
    """Two versions of each, which differ in one cell."""
    import openpyxl

    def workbook(number, state):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("Sample orders")
        sheet.append(["Order", "Shop", "Units", "Price", "Weight", "State"])
        for n in range(rows):
            sheet.append(
                [f"Order {number}-{n}", f"Shop {n % 40}", n % 97, n % 1009, n % 53, state if n == 9 else "Open"]
            )
        return saved(book)

    return [[workbook(number, state) for number in range(count)] for state in ("Open", "Changed")]


def markdown_files(count, size):
    return lambda version: {f"part-{n}.md": "\n\n".join(prose(size // 60, version + n))[:size] for n in range(count)}


def _ask(fleet, slug, files):
    """The review link, once the gateway has converted the files by itself."""
    fleet.add_files(slug, {**files, "manifest.yaml": _MANIFEST.format(", ".join(files))})
    _, link = fleet.provider.next_text()
    while any(map(format_of, files)) and not any(fleet.root.glob(f".hitl/converted/{slug}/*/outline")):
        time.sleep(0.05)
    time.sleep(0.1)
    return link
