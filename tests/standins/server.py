"""What the HTTP stand-ins share: a loopback server, a log of requests, and scripted faults."""

import json
import re
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def wait_until(condition, timeout=60, what="the condition"):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.01)
    return value


def link_in(text):
    found = re.search(r"https?://[^\s<>|]+", text)
    return found and found[0]


def code_in(text):
    found = re.search(r"[Rr]eply .*REJECT (\w+)", text)
    return found and found[1]


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)
    reply: "Reply | None" = None

    @property
    def data(self):
        if "json" in self.headers.get("content-type", ""):
            return json.loads(self.body or "{}")
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


@dataclass
class Reply:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    processed: bool = False
    hangs: bool = False
    reply: Reply | None = None


class Mailbox:
    """Looks through a stand-in's `messages`."""

    def sent_to(self, to):
        return [message for message in list(self.messages) if message.to == to]

    def wait_for(self, count=1, *, to=None, timeout=60):
        """Wait for the `count`th message (to `to`) and return it."""

        def found():
            return (self.sent_to(to) if to else self.messages)[count - 1 :]

        return wait_until(found, timeout, f"message {count} to {to or 'anyone'}")[0]


class StandIn(Mailbox):
    """Faults are used up in order by calls of the kind `on`: "send" unless you name another."""

    tls = None
    """A server's TLS context, to be set before it starts."""

    def __init__(self):
        self.requests = []
        self.messages = []
        self.lock = threading.RLock()
        self.closing = threading.Event()
        self._released = threading.Event()
        self._faults = defaultdict(deque)

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def rate_limit(self, retry_after=1, *, times=1, on="send"):
        self._script(on, times, Fault(reply=self.too_many(retry_after)))

    def fail(self, status=503, body="", *, headers=None, processed=False, times=1, on="send"):
        self._script(on, times, Fault(processed=processed, reply=Reply(status, body, headers or {})))

    def hang(self, *, processed=False, times=1, on="send"):
        """Say nothing until `release` or the end, then drop the connection."""
        self._script(on, times, Fault(processed=processed, hangs=True))

    def drop_answer(self, *, processed=True, times=1, on="send"):
        self._script(on, times, Fault(processed=processed))

    def release(self):
        released, self._released = self._released, threading.Event()
        released.set()

    def clear_faults(self):
        self._faults.clear()

    def calls(self, kind="send"):
        """Every request of that kind, the failed ones too."""
        return [request for request in list(self.requests) if self.kind(request) == kind]

    def kind(self, request):
        return "send"

    def too_many(self, retry_after):
        return Reply(429, "", {"Retry-After": str(retry_after)})

    def handle(self, request):
        raise NotImplementedError

    def _script(self, on, times, fault):
        self._faults[on].extend([fault] * times)

    def _answer(self, request):
        with self.lock:
            released = self._released
            script = self._faults[self.kind(request)]
            fault = script.popleft() if script else None
            self.requests.append(request)
        if fault is None:
            return self.handle(request)
        if fault.processed:
            self.handle(request)
        if fault.hangs and not self.closing.is_set():
            released.wait()
        return fault.reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        # The parent looks the host's name up, which takes seconds on some Macs.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
        reply = request.reply = self.server.standin._answer(request)
        if reply is None:
            return
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        try:
            self.send_response(reply.status)
            self.send_header("Content-Type", "text/plain" if is_text else "application/json")
            self.send_header("Content-Length", str(len(content)))
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            pass

    do_GET = do_POST = serve

    def log_message(self, *_):
        pass
