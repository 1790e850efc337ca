"""Running the demo: the server, the runs of the orchestrator, and what is said between the messages."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from gateway.core.check.verdict import Next
from gateway.core.settings import Settings
from gateway.demo import refunds
from gateway.demo.narrator import Narrator, Start
from gateway.demo.project import FINISHED, LIVE, VISITOR, prepare
from gateway.errors import HitlError
from gateway.server import Server
from gateway.services.access.links import review_link, signin_url, url_of
from gateway.services.monitoring.summary import DecisionBrief, GateBrief
from gateway.services.reading.call import read_calls
from gateway.store.engagement.calls import open_calls
from gateway.store.engagement.folder import Folder
from gateway.store.settings_file import SettingsSource

_PAUSE = 0.1
_MESSAGE_WAIT = 10.0


@dataclass(frozen=True, kw_only=True)
class Address:
    host: str
    port: int | None
    """None is the usual port, or any other if that is busy."""
    shown_as: str = ""
    """The host for links, if it is not `host`."""


class Runner:
    def __init__(self, narrator: Narrator, address: Address) -> None:
        self._narrator, self._address = narrator, address
        self._public_url = ""
        self._over = False
        self._seen: dict[str, tuple[DecisionBrief, ...]] = {}

    def run(self, keep_in: Path | None) -> None:
        """Until a signal. Without `keep_in`, the files are in a scratch folder that goes with it."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._end)
        with ExitStack() as stack:
            root = keep_in or Path(stack.enter_context(TemporaryDirectory(prefix="hitl-demo-")))
            self._config = prepare(root.expanduser().absolute())
            self._server = self._listen()
            director = threading.Thread(target=self._direct, name="demo")
            try:
                self._server.run(lambda: self._open(director))
            finally:
                self._end()
                if director.ident:
                    director.join()
        self._narrator.farewell(keep_in)

    def _end(self, *_: object) -> None:
        self._over = True

    def _listen(self) -> Server:
        source, port = SettingsSource(config=self._config, serving=True), self._address.port

        def adjust(settings: Settings) -> Settings:
            return replace(
                settings,
                host=self._address.host,
                port=settings.port if port is None else port,
                public_url=self._public_url or settings.public_url,
            )

        try:
            server = Server(source, adjust=adjust)
        except HitlError:
            if port is not None:
                raise
            port = 0
            server = Server(source, adjust=adjust)
        if self._address.shown_as:
            self._public_url = f"http://{self._address.shown_as}:{server.gateway.settings.port}"
            server.gateway.settings = replace(server.gateway.settings, public_url=self._public_url)
        return server

    def _open(self, director: threading.Thread) -> None:
        gateway = self._server.gateway
        self._board = signin_url(gateway, gateway.settings.operators[0])
        self._narrator.welcome(self._config.parent, self._board)
        director.start()

    def _direct(self) -> None:
        try:
            self._wait_for(lambda: self._server.live_summaries.progress is None, _MESSAGE_WAIT)
            # One at a time, so that each message follows the run that caused it.
            self._seen[FINISHED] = self._decisions(FINISHED)
            for slug in (*LIVE, refunds.SLUG):
                self._invoke(slug)
            if not self._over:
                self._narrator.start(self._start())
            while not self._over:
                for slug in self._seen:
                    if self._decisions(slug) != self._seen[slug]:
                        self._invoke(slug)
                time.sleep(_PAUSE)
        except BrokenPipeError:
            pass
        finally:
            self._server.stop()

    def _wait_for(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not (self._over or condition()) and time.monotonic() < deadline:
            time.sleep(_PAUSE / 4)

    def _decisions(self, slug: str) -> tuple[DecisionBrief, ...]:
        summary = self._server.live_summaries.get(slug)
        return summary.decisions if summary else ()

    def _asking(self, slug: str) -> GateBrief | None:
        summary = self._server.live_summaries.get(slug)
        return next((gate for gate in summary.open_gates if gate.seats), None) if summary else None

    def _invoke(self, slug: str) -> None:
        """One run of the orchestrator, in a process of its own."""
        if self._over:
            return
        self._seen[slug] = self._decisions(slug)
        with subprocess.Popen(
            [sys.executable, "-m", "gateway.demo", str(self._config), slug],
            cwd=Path(__file__).parents[2],
            env={**os.environ, "PYTHONIOENCODING": "utf-8:replace"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            # Ctrl-C is for the demo, which lets this short run finish.
            start_new_session=True,
        ) as process:
            self._narrator.orchestrator(slug, process.stdout or ())
        if process.returncode == Next.WAIT:
            self._wait_for(lambda: self._told(slug), _MESSAGE_WAIT)

    def _told(self, slug: str) -> bool:
        """Say whether each open request has had its message, or the visitor has answered already."""
        if self._decisions(slug) != self._seen[slug]:
            return True
        summary = self._server.live_summaries.get(slug)
        sent = {gate.id for gate in summary.open_gates if self._was_sent(slug, gate)} if summary else set()
        # The summary may not know of every call yet.
        settings = self._server.gateway.settings
        calls = read_calls(settings, slug, open_calls(Folder(settings, slug)))
        return bool(sent) and all(call.key.name in sent for call in calls if call.is_open)

    def _was_sent(self, slug: str, gate: GateBrief) -> bool:
        deliveries = self._server.delivery_service.deliveries(slug, gate.id)
        return any(delivery.round == gate.round and delivery.state != "intended" for delivery in deliveries)

    def _start(self) -> Start:
        gateway = self._server.gateway
        start = Start(board=self._board, local_only=gateway.settings.url_is_loopback)
        for slug in (*LIVE, refunds.SLUG):
            if (gate := self._asking(slug)) and gate.round:
                person = min((seat.person for seat in gate.seats), key=lambda name: name != VISITOR)
                link = url_of(gateway, review_link(gateway, person, slug, gate.id, gate.round))
                hint = "Make the pilot 6 weeks" if (slug, gate.id) == (LIVE[0], "design-signoff") else ""
                return replace(start, link=link, title=gate.heading, hint=hint)
        return start
