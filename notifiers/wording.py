"""What every channel says, as plain text. Channels add their own escaping and limits."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from notifiers.base import Message

LOCAL_LINK = "That link opens on the gateway's computer only."
OPT_OUT = "Reply STOP to opt out."
NO_ROOM = "Its arguments do not fit here. Read them on the page."

_LEADS = {"ask": "Approval needed", "remind": "Reminder", "escalate": "Escalated"}
_SUBJECTS = {"digest": "Approvals are waiting", "test": "Test message from the approval gateway"}
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_REPLY_WORD = re.compile(r"\W*(approve|reject|changes|(approved|rejected)\s+\w{3,8})\b", re.IGNORECASE)
# Persian and Indic names, and many emoji, are misspelled without these two.
_JOINERS = "\u200c\u200d"


def line(text: str) -> str:
    """`text` on one line, without the characters that move a cursor or reorder what is shown."""
    if text.isprintable():
        return " ".join(text.split())
    kept = (
        char
        for char in _TERMINAL_ESCAPE.sub("", text)
        if char.isspace() or char in _JOINERS or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
    )
    return " ".join("".join(kept).split())


def lines(text: str) -> str:
    """Like `line`, but the line breaks stay."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line(each) for each in text.splitlines())).strip()


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 3, 0)].rstrip() + "..."


def is_request(message: Message) -> bool:
    return message.kind in _LEADS


def headline(message: Message, *, title_limit: int = 200, name_limit: int = 80) -> str:
    """Who asks whom for what, for which client and by when. Our own words lead, so it can't pass for a reply."""

    def name(text: str) -> str:
        return shorten(line(text), name_limit)

    # With neither link nor code this is for a shared room, where "you" would be everyone.
    whom = "you" if message.link or message.code else name(message.name) or "an approver"
    requester, title = name(message.requester), shorten(line(message.title), title_limit)
    if requester and (firm := name(message.brand)) and firm != requester:
        requester += f" of {firm}"
    words = f"{requester} asks {whom}" if requester else f"{whom} {'are' if whom == 'you' else 'is'} asked"
    what = f'"{title}"' if title else "a request"
    # A later round may be a reopening, with nothing revised.
    words += f" to review round {message.round} of {what}" if message.round > 1 else f" to review {what}"
    if client := name(message.client):
        words += f" for {client}"
    if absent := name(message.on_behalf_of):
        words += f", on behalf of {absent}"
    by_when = f" Answer by {line(message.answer_by)}." if message.answer_by else ""
    return f"{_LEADS[message.kind]}: {words.removesuffix('.')}.{by_when}"


def subject(message: Message) -> str:
    return f"{_subject(message)} - {shorten(firm, 40)}" if (firm := line(message.brand)) else _subject(message)


def _subject(message: Message) -> str:
    if not is_request(message) and not (message.kind == "notice" and line(message.title)):
        return _SUBJECTS.get(message.kind, "News from the approval gateway")
    again = f" (round {message.round})" if message.round > 1 else ""
    client = f" ({shorten(line(message.client), 40)})" if line(message.client) else ""
    return f"{_LEADS.get(message.kind, 'Update')}{again}: {shorten(line(message.title), 80) or 'a request'}{client}"


def opening(message: Message, limit: int = 2000) -> str:
    """The headline of a request, or the text of any other message."""
    return headline(message) if is_request(message) else shorten(not_a_reply(from_firm(message)), limit)


def from_firm(message: Message) -> str:
    """The text of a message that is no request, led by the firm's name."""
    return ": ".join(filter(None, (shorten(line(message.brand), 40), lines(message.text))))


def summary(message: Message, limit: int) -> str:
    """The requester's words, marked line by line so that they can't pass for ours."""
    if message.is_call:
        whole = _quoted_arguments(message)
        return whole if message.arguments and len(whole) <= limit else NO_ROOM
    return shorten("\n".join(f"> {each}".rstrip() for each in lines(message.summary[: limit * 2]).splitlines()), limit)


def link_only(message: Message) -> Message:
    """For a call that a message cannot show whole."""
    return replace(message, code="", arguments="")


def shows_call(message: Message, text: str) -> bool:
    """Whether `text` has the call's tool and every argument. Any other message passes."""
    if not message.is_call:
        return True
    return bool(message.arguments) and line(message.title) in text and _quoted_arguments(message) in text


def _quoted_arguments(message: Message) -> str:
    return "\n".join(f"> {each}" for each in message.arguments.split("\n"))


def starts_like_a_reply(text: str) -> bool:
    return bool(_REPLY_WORD.match(text))


def is_own_request(text: str) -> bool:
    """Whether this is a request of ours that came back, with nothing added before or after it."""
    text = line(text)
    opens = text.startswith(tuple(f"{lead}: " for lead in _LEADS.values()))
    return opens and bool(re.search(rf"(and what to change\.|REJECT \w+|{re.escape(OPT_OUT)})$", text))


def not_a_reply(text: str) -> str:
    """A message to oneself comes back as inbound, so ours never start with a reply word."""
    return f"Note: {text}" if starts_like_a_reply(text) else text


def guidance(message: Message, *, replies: bool = False, buttons: bool = False, terse: bool = False) -> str:
    """How to answer, to follow the link. `replies` and `buttons` say what the channel offers."""
    local = bool(message.link) and message.link_is_local
    said = [LOCAL_LINK] if local else []
    code = message.code if is_request(message) and (replies or buttons) else ""
    refuse = f"REJECT {code} or CHANGES {code} and what to change."
    if code and terse:
        said.append(f"Or reply REJECT {code}" if message.needs_form else f"Or reply APPROVE {code} or REJECT {code}")
    elif code:
        if message.needs_form:
            said.append("Approving takes the form on the page.")
        if buttons:
            # A press is lost while the gateway is off, and a typed reply is kept.
            lead = "If a button brings no confirmation, reply"
        else:
            lead = "Or reply" if message.needs_form or (message.link and not local) else "Reply"
        said.append(f"{lead} {refuse}" if message.needs_form else f"{lead} APPROVE {code}, {refuse}")
    elif local and message.kind != "notice":
        said.append("Open it there, or ask the gateway's operator for another way to answer.")
    elif is_request(message) and not message.link and not code:
        said.append("No personal link is posted here. Answer from your own message or your inbox on the gateway.")
    return " ".join(said)


def plain(message: Message, *, limit: int, replies: bool = False, buttons: bool = False) -> str:
    """The whole message in about `limit` characters. Text is shortened, never the link or the code."""
    text = _plain(message, limit, replies, buttons)
    return text if shows_call(message, text) else _plain(link_only(message), limit, replies, buttons)


def _plain(message: Message, limit: int, replies: bool, buttons: bool) -> str:
    tail = "\n".join(filter(None, [message.link, guidance(message, replies=replies, buttons=buttons)]))
    room = limit - len(tail) - 4
    head = opening(message, max(room, 80))
    room -= len(head)
    quoted = summary(message, room) if is_request(message) and room >= 40 else ""
    return "\n\n".join(filter(None, [head, quoted, tail])) or subject(message)


def closed(message: Message, outcome: str) -> str:
    """What a chat message becomes once its round is over."""
    client = f" for {shorten(line(message.client), 80)}" if line(message.client) else ""
    return f'"{shorten(line(message.title), 200)}"{client}\n{shorten(lines(outcome), 500)}'
