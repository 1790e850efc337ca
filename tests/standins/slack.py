"""Slack's Web API and its Socket Mode websocket.

    with Slack() as slack:                        # channels: {slack: slack.settings}
        ask = slack.wait_for(1, to="U123")        # .text .link .code .buttons (labels) .edited
        slack.press(ask, "Request changes")       # waits for a connection, then for the acknowledgement
        slack.submit(slack.wait_for_dialog(), "Add a budget")
        slack.write("U123", f"APPROVE {ask.code}")

The kinds of call, for `on=` in a fault: "send", or a method's name such as "chat.update".
"""

import html
import itertools
import json
import logging
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.standins.server import Reply, StandIn, link_in, wait_until


@dataclass
class Post:
    to: str
    channel: str
    ts: str
    fallback: str
    blocks: list
    edited: bool = False

    @property
    def text(self):
        """All that a reader sees, the buttons aside."""
        parts = [each["text"] for each in _texts(self.blocks)]
        return html.unescape("\n".join(parts) or self.fallback)

    @property
    def link(self):
        return link_in(self.text)

    @property
    def buttons(self):
        return {key["text"]["text"]: key for row in self.blocks if row["type"] == "actions" for key in row["elements"]}

    @property
    def code(self):
        return self.buttons["Reject"]["value"] if self.buttons else None


@dataclass
class Dialog:
    user: str
    view: dict


class Slack(StandIn):
    bot_token = "xoxb-sample-bot-token"
    app_token = "xapp-sample-app-token"

    def __init__(self):
        super().__init__()
        self.unknown = set()
        self.dialogs = []
        self.acks = {}
        self.sockets = []
        self._typed = []
        self._triggers = {}
        self._serial = itertools.count(1)

    def __enter__(self):
        quiet = logging.Logger("slack stand-in", logging.CRITICAL)
        self._websockets = serve(self._converse, "127.0.0.1", 0, compression=None, close_timeout=0.2, logger=quiet)
        threading.Thread(target=self._websockets.serve_forever, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_):
        self.disconnect()
        self._websockets.shutdown()
        super().__exit__()

    @property
    def settings(self):
        return {"bot_token": self.bot_token, "app_token": self.app_token, "base_url": f"{self.url}/api/"}

    def press(self, post, label, *, user=None):
        user, trigger = user or post.to, uuid.uuid4().hex
        self._triggers[trigger] = user
        payload = {
            "type": "block_actions",
            "user": {"id": user},
            "trigger_id": trigger,
            "channel": {"id": post.channel},
            "message": {"ts": post.ts, "text": post.fallback, "blocks": post.blocks},
            "actions": [post.buttons[label] | {"action_ts": self._ts()}],
        }
        return self.deliver("interactive", payload)

    def wait_for_dialog(self, count=1):
        return wait_until(lambda: self.dialogs[count - 1 :], what="a dialog")[0]

    def submit(self, dialog, comment):
        """Returns the acknowledgement's payload: None closes the dialog, errors keep it open."""
        (field,) = (block for block in dialog.view["blocks"] if block["type"] == "input")
        assert comment or field.get("optional"), "Slack would not submit an empty required field"
        values = {field["block_id"]: {field["element"]["action_id"]: {"value": comment or None}}}
        view = dialog.view | {"state": {"values": values}}
        return self.deliver("interactive", {"type": "view_submission", "user": {"id": dialog.user}, "view": view})

    def write(self, user, text, *, wait=True, offline=False, **more):
        """What is written `offline` is only in the conversation's history."""
        event = {"type": "message", "channel_type": "im", "channel": _channel(user), "user": user, "ts": self._ts()}
        event |= {"text": html.escape(text, quote=False)} | more
        self._typed.append(event)
        if offline:
            return None
        return self.deliver("events_api", {"type": "event_callback", "event": event}, wait=wait)

    def write_marked_up(self, user, text):
        """`text` is as Slack hands it over, with its own escapes and links."""
        event = {"type": "message", "channel_type": "im", "channel": _channel(user), "user": user, "ts": self._ts()}
        return self.deliver("events_api", {"type": "event_callback", "event": event | {"text": text}})

    def deliver(self, kind, payload, *, wait=True):
        envelope = str(uuid.uuid4())
        self._socket().send(json.dumps({"envelope_id": envelope, "type": kind, "payload": payload}))
        if not wait:
            return envelope
        wait_until(lambda: envelope in self.acks, what="the acknowledgement")
        return self.acks[envelope]

    def ask_to_reconnect(self):
        """What Slack does every few hours. Returns once the new connection stands."""
        old = self._socket()
        old.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
        wait_until(lambda: self._socket() is not old, what="a new connection")
        old.close()

    def disconnect(self):
        for socket in list(self.sockets):
            socket.close()
        wait_until(lambda: not self.sockets)

    def kind(self, request):
        method = request.path.rpartition("/")[2]
        return "send" if method == "chat.postMessage" else method

    def too_many(self, retry_after):
        return Reply(429, {"ok": False, "error": "ratelimited"}, {"Retry-After": str(retry_after)})

    def handle(self, request):
        kind, body = self.kind(request), request.data
        token = self.app_token if kind == "apps.connections.open" else self.bot_token
        if request.headers.get("authorization") != f"Bearer {token}":
            return _error("invalid_auth")
        blocks = body.get("blocks") or body.get("view", {}).get("blocks", [])
        if len(body.get("text", "")) > 4000 or any(not 0 < len(each["text"]) <= 3000 for each in _texts(blocks)):
            return _error("invalid_blocks")
        match kind:
            case "send":
                return self._post(body)
            case "chat.update":
                return self._update(body)
            case "views.open" if body["trigger_id"] in self._triggers:
                view = body["view"] | {"id": f"V{next(self._serial)}"}
                self.dialogs.append(Dialog(self._triggers.pop(body["trigger_id"]), view))
                return _ok(view=view)
            case "conversations.open":
                return _ok(channel={"id": _channel(body["users"])})
            case "conversations.history":
                return self._history(body)
            case "auth.test":
                return _ok(user="approvals", team="Sample Team")
            case "apps.connections.open":
                return _ok(url=f"ws://127.0.0.1:{self._websockets.socket.getsockname()[1]}/link?ticket=sample")
        return _error("invalid_arguments")

    def _post(self, body):
        if body["channel"] in self.unknown:
            return _error("channel_not_found")
        post = Post(body["channel"], _channel(body["channel"]), self._ts(), body["text"], body.get("blocks", []))
        self.messages.append(post)
        return _ok(channel=post.channel, ts=post.ts)

    def _history(self, body):
        ours = [
            {"channel": post.channel, "ts": post.ts, "text": post.fallback, "blocks": post.blocks, "bot_id": "B1"}
            for post in self.messages
        ]
        found = [each for each in ours + self._typed if each["channel"] == body["channel"]]
        found = [each for each in found if float(each["ts"]) > float(body.get("oldest", 0))]
        return _ok(messages=sorted(found, key=lambda each: each["ts"], reverse=True))

    def _update(self, body):
        if body["channel"].startswith(("U", "W")):
            return _error("channel_not_found")
        for post in self.messages:
            if (post.channel, post.ts) == (body["channel"], body["ts"]):
                post.fallback, post.blocks, post.edited = body["text"], body.get("blocks", post.blocks), True
                return _ok(channel=post.channel, ts=post.ts)
        return _error("message_not_found")

    def _socket(self):
        return wait_until(lambda: self.sockets[-1:], what="a Socket Mode connection")[0]

    def _converse(self, socket):
        with suppress(ConnectionClosed):
            socket.send(json.dumps({"type": "hello"}))
            self.sockets.append(socket)
            try:
                for frame in socket:
                    ack = json.loads(frame)
                    self.acks[ack["envelope_id"]] = ack.get("payload")
            finally:
                self.sockets.remove(socket)

    def _ts(self):
        return f"{time.time() + next(self._serial) / 1e6:.6f}"


def _channel(to):
    return "D" + to[1:] if to.startswith(("U", "W")) else to


def _texts(blocks):
    for block in blocks:
        if block["type"] in ("section", "context"):
            yield from block.get("elements") or [block["text"]]
        elif block["type"] == "rich_text":
            yield from (text for part in block["elements"] for text in part["elements"])


def _ok(**body):
    return Reply(200, {"ok": True} | body)


def _error(error):
    return Reply(200, {"ok": False, "error": error})
