"""Any text is a whole reply or nothing, and an approval carries no other words."""

from gateway.core.delivery.replies import parse_reply, without_signature

WORDS = {"approve": ("approve", "approved"), "reject": ("reject", "rejected"), "request_changes": ("changes",)}
WORDS["question"] = ("ask",)


def seeds():
    texts = ("APPROVE K7Q2M", " approve k7q2m. ", "REJECT K7Q2M: too dear", "CHANGES K7Q2M - add\na budget", "yes")
    texts += ("Approved K7Q2M!", "APPROVE K7Q2M\n\nSent from my iPhone", "Reject K7Q2M or should I wait?")
    yield from (text.encode() for text in (*texts, "Liked “APPROVE K7Q2M”", "REJECT K7Q2M or CHANGES K7Q2M"))
    yield b"ASK K7Q2M: which plan?"


def check(data):
    text = data.decode(errors="replace")
    if (reply := parse_reply(text)) is None:
        return
    whole, text = text, without_signature(text)
    word, *rest = text.lower().split()
    assert word.isascii() and word in WORDS[reply.decision]
    assert reply.code.isascii() and reply.code.isalnum() and rest[0].startswith(reply.code.lower())
    assert text.strip().endswith(reply.comment) or not reply.comment
    assert parse_reply(f"\n {whole} ") == reply
    assert parse_reply(f"don't {whole}") is None
    if reply.decision == "approve":
        assert "".join(rest).rstrip("!").removesuffix(".") == reply.code.lower()
