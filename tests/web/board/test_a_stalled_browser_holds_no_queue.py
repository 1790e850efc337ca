"""A stream that cannot be written to keeps nothing for its reader, and then skips to the newest version."""

import asyncio

from tests.support.board_site import Board


def test_a_thousand_changes_become_one_event(world):
    board = Board(world)
    request = board.client.build_request("GET", "/events")
    headers = [(name.lower(), value) for name, value in request.headers.raw]
    scope = {"type": "http", "method": "GET", "path": "/events", "query_string": b"", "headers": headers}

    async def versions_heard():
        heard, stalled, reading, caught_up = [], asyncio.Event(), asyncio.Event(), asyncio.Event()

        async def send(message):
            if b"event: change" in (body := message.get("body", b"")):
                stalled.set()
                await reading.wait()
                heard.append(int(body.rpartition(b"-")[2]))
                if heard[-1] == board.live_summaries.version:
                    caught_up.set()

        async def receive():
            await caught_up.wait()
            return {"type": "http.disconnect"}

        stream = asyncio.create_task(board.app(scope, receive, send))
        await stalled.wait()
        for _ in range(1000):
            board.live_summaries.touch()
            await asyncio.sleep(0)
        reading.set()
        await stream
        return heard

    first = board.live_summaries.version
    assert asyncio.run(asyncio.wait_for(versions_heard(), 60)) == [first, first + 1000]
