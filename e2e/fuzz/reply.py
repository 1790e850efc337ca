"""Any text is a whole reply or nothing, and an approval carries no other words."""

from gateway.core.delivery.replies import parse_reply

WORDS = {"approve": "approve", "reject": "reject", "request_changes": "changes"}


def seeds():
    texts = ("APPROVE K7Q2M", " approve k7q2m. ", "REJECT K7Q2M: too dear", "CHANGES K7Q2M - add\na budget", "yes")
    yield from (text.encode() for text in (*texts, "Liked “APPROVE K7Q2M”", "REJECT K7Q2M or CHANGES K7Q2M"))


def check(data):
    text = data.decode(errors="replace")
    if (reply := parse_reply(text)) is None:
        return
    word, *rest = text.lower().split()
    assert word.isascii() and word == WORDS[reply.decision]
    assert reply.code.isascii() and reply.code.isalnum() and rest[0].startswith(reply.code.lower())
    assert text.strip().endswith(reply.comment) or not reply.comment
    assert parse_reply(f"\n {text} ") == reply
    assert parse_reply(f"don't {text}") is None
    if reply.decision == "approve":
        assert "".join(rest).removesuffix(".") == reply.code.lower()
