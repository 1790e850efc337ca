"""What keeps one engagement's heavy work from holding up the others. The benchmark times it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.testclient import TestClient

from gateway.server import allow_many_threads
from gateway.web.artifacts import cards
from tests.support.review_site import Reviewer


def test_a_crowd_that_waits_leaves_threads():
    @asynccontextmanager
    async def lifespan(_):
        allow_many_threads()
        yield

    crowd, app = threading.Barrier(60), FastAPI(lifespan=lifespan)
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
