"""Keeping one channel's listener running."""

from __future__ import annotations

import logging
import threading
import time

from gateway.core.delivery.pacing import backoff
from gateway.services.delivery.channel_calls import calling
from gateway.services.delivery.outbox import Outbox
from notifiers.base import Channel, Permanent, ReplyHandler, SendError

STEADY = 30.0
"""Seconds after which a listener counts as working again, and the longest pause between tries."""
_TRIES_BEFORE_ALERT = 3
log = logging.getLogger(__name__)


class Listener:
    def __init__(self, name: str, channel: Channel, reply_handler: ReplyHandler, outbox: Outbox) -> None:
        self.channel, self._outbox = channel, outbox
        self._topic, self._reply_handler, self._live_summaries = f"channel:{name}", reply_handler, outbox.live_summaries
        self._stop = threading.Event()
        self.thread = threading.Thread(target=self._run, name=f"listen-{name}", daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._live_summaries.alert(self._topic, None)

    def _run(self) -> None:
        tries = 0
        while not self._stop.is_set():
            started = time.monotonic()
            mended = threading.Timer(STEADY, self._live_summaries.alert, (self._topic, None))
            mended.daemon = True
            mended.start()
            try:
                with calling(self.channel, self._outbox.configured.secrets):
                    self.channel.listen(self._reply_handler, self._stop)
            except SendError as error:
                tries = 1 if time.monotonic() - started > STEADY else tries + 1
                if not self._stop.is_set() and (tries >= _TRIES_BEFORE_ALERT or isinstance(error, Permanent)):
                    self._alert(error)
                pause = max(min(backoff(tries).total_seconds(), STEADY), getattr(error, "retry_after", None) or 0)
            else:
                if not self._stop.is_set():
                    # It has nothing to listen to.
                    self._reply_handler.caught_up()
                return
            finally:
                mended.cancel()
            self._stop.wait(pause)

    def _alert(self, error: SendError) -> None:
        text = f"Replies by {self.channel.label} are not coming in; it is tried again. {error}"
        if self._live_summaries.alert(self._topic, text):
            log.warning(text)
