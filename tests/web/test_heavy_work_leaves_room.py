"""What keeps one engagement's heavy work from holding up the others. The benchmark times it."""

import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from msgspec import msgpack

from gateway.documents.errors import Unreadable
from gateway.documents.model import Document, Flow, Paragraph, Run, Sheet, SheetCell
from gateway.documents.worker import DOCUMENT
from gateway.services.documents.decoding import AT_ONCE, document_in
from gateway.web.artifacts import cards
from gateway.web.isolation import Collector, isolated
from tests.support.review_site import Reviewer


class Cycle:
    def __init__(self):
        self.me = self


@pytest.fixture
def thawed():
    yield
    gc.unfreeze()


def test_a_collection_searches_only_what_is_new_and_old_cycles_go_in_the_end(thawed):
    collector, cycle = Collector(), Cycle()
    alive = weakref.ref(cycle)
    with collector.running():
        kept = [[] for _ in range(10_000)]
        gc.collect()
        assert len(gc.get_objects()) < len(kept)
        del cycle
        collector.tidy()
        assert alive()
        kept = [object() for _ in range(sys.getallocatedblocks())]
        for _ in range(5):
            collector.tidy()
        assert alive() is None


def test_a_crowd_that_waits_leaves_threads(thawed):
    crowd, app = threading.Barrier(60), FastAPI(lifespan=lambda _: isolated())
    app.post("/")(lambda: crowd.wait(60))
    with TestClient(app) as client, ThreadPoolExecutor(crowd.parties) as pool:
        assert len({*pool.map(lambda _: client.post("/").json(), range(crowd.parties))}) == crowd.parties


def test_people_who_open_a_page_together_share_its_comparison(world, monkeypatch):
    world.sync(world.add())
    world.write("acme", "assets/plan.md", "# Plan\n\nKeep the shop where it is.\n")
    world.sync()
    dana, compared, compare, second = Reviewer(world), [], cards.compare_files, threading.Event()

    def slowly(*args):
        compared.append(args)
        if len(compared) > 1:
            second.set()
        second.wait(0.3)
        return compare(*args)

    monkeypatch.setattr(cards, "compare_files", slowly)
    with ThreadPoolExecutor(4) as pool:
        assert all("where it is" in page.text for page in pool.map(lambda _: dana.get(), range(4)))
    assert len(compared) == 1


def test_a_large_document_is_the_same_when_decoded_in_pieces():
    cells = tuple(SheetCell(row, 0, f"A sample cell, number {row}") for row in range(10_000))
    blocks = tuple(Paragraph((Run(cell.text),)) for cell in cells)
    parts = (Sheet("Large", cells, frozen_rows=1, blocks=blocks[:2]), Sheet("Small", cells[:1]), Flow(blocks))
    data = msgpack.encode(document := Document(parts, frozenset({"notes"}), ("A notice.",)))
    assert len(data) > 2 * AT_ONCE and document_in({DOCUMENT: data}) == document
    with pytest.raises(Unreadable):
        document_in({DOCUMENT: data[:-40]})
