"""Telegram's Bot API.

    with Telegram() as telegram:                      # channels: {telegram: telegram.settings}
        ask = telegram.wait_for(1, to="12345")        # .text .link .code .buttons (labels) .edited
        telegram.press(ask, "Request changes")
        question = telegram.wait_for(2, to="12345")
        telegram.write("12345", "Add a budget", reply_to=question)

The kinds of call, for `on=` in a fault: "send", or a method's name such as "getUpdates" or "editMessageText".
"""

import itertools
import threading
import time
from dataclasses import dataclass

from tests.standins.server import Reply, StandIn, link_in

BOT_ID = 7000001


@dataclass
class Chat:
    to: str
    id: int
    text: str
    markup: dict
    edited: bool = False

    @property
    def buttons(self):
        return {key["text"]: key["callback_data"] for row in self.markup.get("inline_keyboard", ()) for key in row}

    @property
    def link(self):
        return link_in(self.text)

    @property
    def code(self):
        return self.buttons["Reject"].partition(":")[2] if self.buttons else None


class Telegram(StandIn):
    bot_token = f"{BOT_ID}:sample-telegram_token"

    def __init__(self):
        super().__init__()
        self.blocked = set()
        self.webhook = ""
        self.answered = []
        self.updates = []
        self.update_ids = itertools.count(500)
        self._ids = itertools.count(1)
        self._news = threading.Condition(self.lock)

    @property
    def settings(self):
        return {"bot_token": self.bot_token, "base_url": self.url}

    def write(self, sender, text, *, reply_to=None, chat=None, **more):
        message = self._json(chat or sender, next(self._ids), text, sender) | more
        if "photo" in more or "document" in more:
            message["caption"] = message.pop("text")
        if reply_to:
            message["reply_to_message"] = self._json(reply_to.to, reply_to.id, reply_to.text)
        return self.deliver({"message": message})

    def press(self, message, label=None, *, sender=None, data=None):
        press = {
            "id": f"press-{next(self._ids)}",
            "from": {"id": int(sender or message.to), "is_bot": False},
            "message": self._json(message.to, message.id, message.text),
            "data": data or message.buttons[label],
        }
        return self.deliver({"callback_query": press})

    def deliver(self, update):
        """Queue an update, such as one that `write` or `press` returned, to repeat it."""
        with self._news:
            self.updates.append(update | {"update_id": next(self.update_ids)})
            self._news.notify_all()
        return update

    def pass_time(self, seconds):
        """Uncollected, a press is kept for 150 seconds and a message for a day."""
        with self._news:
            self.updates = [each for each in self.updates if seconds < (150 if "callback_query" in each else 86400)]

    def kind(self, request):
        method = request.path.rpartition("/")[2]
        return "send" if method == "sendMessage" else method

    def too_many(self, retry_after):
        return _error(429, "Too Many Requests", parameters={"retry_after": retry_after})

    def handle(self, request):
        if not request.path.startswith(f"/bot{self.bot_token}/"):
            return _error(401, "Unauthorized")
        body = request.data
        match self.kind(request):
            case "send":
                return self._send(body)
            case "editMessageText":
                return self._edit(body)
            case "getUpdates":
                return _error(409, "Conflict: webhook is active") if self.webhook else self._poll(body)
            case "answerCallbackQuery":
                self.answered.append(body["callback_query_id"])
                return _ok(True)
            case "getMe":
                return _ok({"id": BOT_ID, "is_bot": True, "username": "sample_approvals_bot"})
            case "getWebhookInfo":
                return _ok({"url": self.webhook})
        return _error(404, "Not Found")

    def _send(self, body):
        message = Chat(str(body["chat_id"]), next(self._ids), body["text"], body.get("reply_markup", {}))
        if message.to in self.blocked:
            return _error(403, "Forbidden: bot was blocked by the user")
        if not 0 < len(message.text.encode("utf-16-le")) <= 2 * 4096:
            return _error(400, "Bad Request: message is too long")
        if any(len(data.encode()) > 64 for data in message.buttons.values()):
            return _error(400, "Bad Request: BUTTON_DATA_INVALID")
        self.messages.append(message)
        return _ok(self._json(message.to, message.id, message.text))

    def _edit(self, body):
        for message in self.sent_to(str(body["chat_id"])):
            if message.id == body["message_id"]:
                new = body["text"], body.get("reply_markup", {})
                if (message.text, message.markup) == new:
                    return _error(400, "Bad Request: message is not modified")
                message.text, message.markup, message.edited = *new, True
                return _ok(self._json(message.to, message.id, message.text))
        return _error(400, "Bad Request: message to edit not found")

    def _poll(self, body):
        deadline = time.monotonic() + body.get("timeout", 0)
        with self._news:
            self.updates = [each for each in self.updates if each["update_id"] >= body.get("offset", 0)]
            while not self.updates and not self.closing.is_set() and time.monotonic() < deadline:
                self._news.wait(0.1)
            return _ok(self.updates[:100])

    def _json(self, chat, number, text, sender=BOT_ID):
        return {
            "message_id": number,
            "date": int(time.time()),
            "chat": {"id": int(chat), "type": "group" if int(chat) < 0 else "private"},
            "from": {"id": int(sender), "is_bot": sender == BOT_ID},
            "text": text,
        }


def _ok(result):
    return Reply(200, {"ok": True, "result": result})


def _error(status, description, **more):
    return Reply(status, {"ok": False, "error_code": status, "description": description} | more)
