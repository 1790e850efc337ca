"""Converting documents, and the pages that show them."""

import sys
import time
from collections import defaultdict

from e2e.bench.clients import now
from e2e.bench.figures import against
from e2e.bench.fleet import Fleet
from e2e.bench.programs import run
from e2e.bench.sample_documents import DOCUMENTS, SPARSE_TABLES, prose
from gateway.documents import child
from gateway.documents.registry import format_of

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


def markdown_files(count, size):
    return lambda version: {f"part-{n}.md": "\n\n".join(prose(size // 60, version + n))[:size] for n in range(count)}


def _ask(fleet, slug, files):
    """The review link, once the gateway has converted the files by itself."""
    fleet.add_files(slug, {**files, "manifest.yaml": _MANIFEST.format(", ".join(files))})
    _, link = fleet.provider.next_text()
    while any(map(format_of, files)) and not any(fleet.root.glob(f".hitl/converted/{slug}/*/document")):
        time.sleep(0.05)
    time.sleep(0.1)
    return link
