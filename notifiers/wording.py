"""What every channel says, as plain text. Channels add their own escaping and limits."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from notifiers import reply_words
from notifiers.base import Decision, Message
from notifiers.language import ENGLISH, N_, Language

_LEADS = {"ask": N_("Approval needed"), "remind": N_("Reminder"), "escalate": N_("Escalated")}
_SUBJECTS = {"digest": N_("Approvals are waiting"), "test": N_("Test message from the approval gateway")}
_LONGEST_NAME = 120
_NUMBERS_END = "0123456789.,'’ \n"
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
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
    """Cut between words. A number at the cut goes too, since a part of it would read as another amount."""
    if len(text) <= limit:
        return text
    room = max(limit - 3, 0)
    gap = max(text.rfind(" ", 0, room + 1), text.rfind("\n", 0, room + 1))
    return text[: gap if gap > room // 2 else room].rstrip(_NUMBERS_END) + "..."


def name(text: str) -> str:
    """A name is never cut to fit. The limit is for text that is no name."""
    return shorten(line(text), _LONGEST_NAME)


def is_request(message: Message) -> bool:
    return message.kind in _LEADS


def lead(message: Message) -> str:
    """The words that tell a request from its reminder."""
    _ = message.language.gettext
    return _(_LEADS[message.kind]) if is_request(message) else _("Update")


def headline(message: Message, *, title_limit: int = 200) -> str:
    """Who asks whom for what, for which client and by when. Our own words lead, so it can't pass for a reply."""
    _ = message.language.gettext
    asking = _asking(message, _request(message, title_limit))
    if absent := name(message.on_behalf_of):
        asking = _("%(deed)s, on behalf of %(name)s", deed=asking, name=absent)
    sentence = _("%(lead)s: %(asking)s.", lead=lead(message), asking=asking)
    if not message.answer_by:
        return sentence
    by_when = _("Answer by %(time)s.", time=line(message.answer_by))
    return f"{sentence} {by_when}"


def _request(message: Message, title_limit: int) -> str:
    _, title = message.language.gettext, shorten(line(message.title), title_limit)
    request = _('"%(text)s"', text=title) if title else _("a request")
    if client := name(message.client):
        request = _("%(request)s for %(client)s", request=request, client=client)
    # A later round may be a reopening, with nothing revised.
    return _("round %(round)s of %(request)s", round=message.round, request=request) if message.round > 1 else request


def _asking(message: Message, request: str) -> str:
    _, requester = message.language.gettext, name(message.requester)
    if requester and (firm := name(message.brand)) and firm != requester:
        requester = _("%(name)s of %(firm)s", name=requester, firm=firm)
    # With neither link nor code this is for a shared room, where "you" would be everyone.
    if message.link or message.code:
        if requester:
            return _("%(requester)s asks you to review %(request)s", requester=requester, request=request)
        return _("you are asked to review %(request)s", request=request)
    whom = name(message.name) or _("an approver")
    if requester:
        return _("%(requester)s asks %(name)s to review %(request)s", requester=requester, name=whom, request=request)
    return _("%(name)s is asked to review %(request)s", name=whom, request=request)


def subject(message: Message) -> str:
    return " - ".join(filter(None, (_subject(message), name(message.brand))))


def _subject(message: Message) -> str:
    _, title = message.language.gettext, shorten(line(message.title), 80)
    if not is_request(message) and not (message.kind == "notice" and title):
        return _(_SUBJECTS[message.kind]) if message.kind in _SUBJECTS else _("News from the approval gateway")
    kind = lead(message)
    if message.round > 1:
        kind = _("%(lead)s (round %(round)s)", lead=kind, round=message.round)
    client = f" ({name(message.client)})" if line(message.client) else ""
    return _("%(lead)s: %(title)s", lead=kind, title=(title or _("a request")) + client)


def opening(message: Message, limit: int = 2000) -> str:
    """The headline of a request, or the text of any other message."""
    if is_request(message):
        return headline(message)
    return shorten(not_a_reply(from_firm(message), message.language), limit)


def from_firm(message: Message) -> str:
    """The text of a message that is no request, led by the firm's name."""
    return ": ".join(filter(None, (name(message.brand), lines(message.text))))


def no_room(message: Message) -> str:
    return message.language.gettext("Its arguments do not fit here. Read them on the page.")


def summary(message: Message, limit: int) -> str:
    """The requester's words, marked line by line so that they can't pass for ours."""
    if message.is_call:
        whole = _quoted_arguments(message)
        return whole if message.arguments and len(whole) <= limit else no_room(message)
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


def not_a_reply(text: str, language: Language = ENGLISH) -> str:
    """A message to oneself comes back as inbound, so ours never start with a reply word."""
    return as_a_note(text, language) if reply_words.starts_like_a_decision(text, language) else text


def as_a_note(text: str, language: Language) -> str:
    return language.gettext("Note: %(text)s", text=text)


def labels(language: Language) -> dict[Decision, str]:
    """For a chat message's buttons."""
    _ = language.gettext
    return {"approve": _("Approve"), "request_changes": _("Request changes"), "reject": _("Reject")}


def guidance(message: Message, *, replies: bool = False, buttons: bool = False, terse: bool = False) -> str:
    """How to answer, to follow the link. `replies` and `buttons` say what the channel offers."""
    _, local = message.language.gettext, bool(message.link) and message.link_is_local
    said = [_("That link opens on the gateway's computer only.")] if local else []
    if message.code and is_request(message) and (replies or buttons):
        if message.needs_form and not terse:
            said.append(_("Approving takes the form on the page."))
        forms = _reply_forms(message, terse)
        if buttons:
            # A press is lost while the gateway is off, and a typed reply is kept.
            said.append(_("If a button brings no confirmation, reply %(forms)s", forms=forms))
        elif terse or message.needs_form or (message.link and not local):
            said.append(_("Or reply %(forms)s", forms=forms))
        else:
            said.append(_("Reply %(forms)s", forms=forms))
    elif local and message.kind != "notice":
        said.append(_("Open it there, or ask the gateway's operator for another way to answer."))
    elif is_request(message) and not message.link:
        said.append(_("No personal link is posted here. Answer from your own message or your inbox on the gateway."))
    return " ".join(said)


def _reply_forms(message: Message, terse: bool) -> str:
    _ = message.language.gettext
    approve, reject, changes, _ask = (f"{word} {message.code}" for word in reply_words.shown(message.language))
    if terse:
        return reject if message.needs_form else message.language.any_of((approve, reject))
    # Translators: each fact is a reply word with its code. This stands for `forms`.
    refusals = _("%(reject)s or %(changes)s and what to change.", reject=reject, changes=changes)
    return refusals if message.needs_form else f"{approve}, {refusals}"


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
    request = _request(replace(message, round=1), title_limit=200)
    return f"{request}\n{shorten(lines(outcome), 500)}"
