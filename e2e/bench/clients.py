"""The clients, the same for the gateway and for its floors. They are thin, since their own time would hide a gap."""

import queue
import re
import selectors
import socket
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit

from e2e.support.harness import PATIENCE, until
from tests.standins.twilio import Twilio

now = time.perf_counter
_CHANGE = b"event: change"
_KEPT_ALIVE = 3


class Browser:
    def __init__(self, port, cookie=""):
        self.port, self.cookie = port, cookie
        self._connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        self._used = -_KEPT_ALIVE

    def _request(self, method, url, body, status):
        if now() - self._used > _KEPT_ALIVE:
            self._connection.close()
            self._connection.connect()
        headers = {"Cookie": self.cookie, "Content-Type": "application/x-www-form-urlencoded"}
        started = now()
        self._connection.request(method, urlsplit(url)._replace(scheme="", netloc="").geturl(), body, headers)
        response = self._connection.getresponse()
        content = response.read()
        self._used = now()
        self.took = self._used - started
        assert response.status == status, f"{method} gave {response.status}, not {status}: {content[-2000:]}"
        self.cookie = response.getheader("Set-Cookie", self.cookie).partition(";")[0]
        return content.decode()

    def get(self, url, status=200):
        return self._request("GET", url, None, status)

    def post(self, url, form, status=303):
        """The seconds until the whole answer was read."""
        self._request("POST", url, urlencode(form).encode(), status)
        return self.took

    def fill(self, link, decision="approve"):
        """Open a review link, and give its form as a reviewer would send it."""
        hidden = re.findall(r'type="hidden" name="(round|digest)" value="([^"]+)"', self.get(link))
        return {**dict(hidden), "decision": decision, "comment": "I have read it, and this is a sample comment."}

    def stream(self):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        connection.sendall(
            f"GET /events HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nCookie: {self.cookie}\r\n\r\n".encode()
        )
        return connection


class Board:
    """An open board. Like its script, it fetches the page when the stream tells of a change, and paces a burst."""

    def __init__(self, browser):
        self._browser = Browser(browser.port, browser.cookie)
        self._stream = browser.stream()
        self._wanted, self._fetched = threading.Event(), threading.Condition()
        self.waiting, self._since, self._turn, self._closed = None, 0.0, 0, False
        for job in (self._listen, self._refresh):
            threading.Thread(target=job, daemon=True).start()

    def _listen(self):
        with suppress(OSError):
            while data := self._stream.recv(65536):
                if _CHANGE in data:
                    self._wanted.set()

    def _refresh(self):
        with suppress(OSError, HTTPException):
            while self._wanted.wait() and not self._closed:
                self._wanted.clear()
                count = re.search(r"<h1>([\d,]+) gates? (is|are) waiting", self._browser.get("/"))
                waiting = int(count[1].replace(",", "")) if count else 0
                with self._fetched:
                    if waiting != self.waiting:
                        self.waiting, self._since = waiting, now()
                        self._fetched.notify_all()
                time.sleep(0.015 if self._turn < 3 else 0.3)
                self._turn = self._turn + 1 if self._wanted.is_set() else 0

    def shows(self, waiting):
        """When the first page with that many waiting gates had been read."""
        with self._fetched:
            shown = self._fetched.wait_for(lambda: self.waiting == waiting, PATIENCE)
            assert shown, f"the board shows {self.waiting} waiting gates, not {waiting}"
            return self._since

    def wait_for_rest(self):
        until(lambda: self._turn == 0, "the end of a burst")

    def close(self):
        self._closed = True
        self._wanted.set()
        with self._stream, suppress(OSError):
            self._stream.shutdown(socket.SHUT_RDWR)


class Streams:
    def __init__(self, browser, count):
        self._selector = selectors.DefaultSelector()
        for _ in range(count):
            self._selector.register(browser.stream(), selectors.EVENT_READ)
        self.last_heard()

    def last_heard(self):
        """When the last of them had told of a change."""
        behind, deadline = set(self._selector.get_map()), now() + PATIENCE
        while behind:
            assert now() < deadline, f"{len(behind)} streams never heard of the change"
            behind -= {key.fd for key, _ in self._selector.select(1) if _CHANGE in key.fileobj.recv(65536)}
        return now()

    def drain(self):
        while ready := self._selector.select(0.15):
            for key, _ in ready:
                assert key.fileobj.recv(65536), "a stream was closed"

    def close(self):
        for key in self._selector.get_map().values():
            key.fileobj.close()
        self._selector.close()


class Provider(Twilio):
    """It notes when each text arrives, and has delivered it by the time that the gateway asks."""

    def __init__(self):
        super().__init__()
        self._arrivals, self._times = queue.SimpleQueue(), []

    def handle(self, request):
        arrived = now()
        with self.lock:
            reply = super().handle(request)
            if self.kind(request) == "send":
                self.finish(self.messages[-1])
                self._times.append(arrived)
                if " asks you " in self.messages[-1].body:
                    self._arrivals.put((arrived, self.messages[-1].link))
        return reply

    def next_text(self):
        """When the next request arrived, and its link. Receipts are passed over."""
        return self._arrivals.get(timeout=PATIENCE)

    def arrival_of(self, index):
        """When the text with that place among `messages` arrived."""
        until(lambda: len(self._times) > index, "the text")
        return self._times[index]

    def all_followed_up(self):
        return len(self.calls("fetch")) >= len(self.messages)
