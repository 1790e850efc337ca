"""Sample rows, as months of use leave them in the ledger and among the links."""

from gateway.store.state import ledger, links

_KINDS = ("ask", "notice", "remind", "notice", "ask", "notice", "ask", "notice", "notice", "digest")
_BODY = f'{{"summary": "{"A sample summary. " * 20}"}}'
_COLUMNS = """id, intent, ref, token, kind, engagement, gate, round, state, "over", body, created, at, tried,
    channel, person, seq, by_hand, reason, cause, tries, repeated"""
_LINKS = """INSERT INTO links (token, kind, person, engagement, gate, round, code, created, expires)
    SELECT token, 'review', person, engagement, gate, round, rowid, at, at + 30 * 86400
    FROM deliveries WHERE kind = 'ask' AND engagement LIKE 'past-%'"""


def _rows(count, now):
    for number in range(count):
        at, kind = now - 86400 * (88 - 84 * number / count), _KINDS[number % len(_KINDS)]
        about = ("", "", 0) if kind == "digest" else (f"past-{number // 40}", f"gate-{number // 10 % 4}", 1)
        end = ("", _BODY) if kind in ("notice", "digest") else ("Approved.", "")
        name, state = f"msg_{number:024}", "delivered" if number % 99 else "failed"
        yield name, name, f"SM{number:032}", f"{number:022}", kind, *about, state, *end, at, at, at


def add_past_messages(gateway, count, now):
    """They are all to `dana`, settled, and recent enough to be kept. About one in a hundred failed."""
    insert = f"INSERT INTO deliveries ({_COLUMNS}) VALUES ({'?, ' * 14} 'sms', 'dana', 1, 0, '', '', 1, 0)"
    with gateway.database.write(ledger.SCHEMA) as connection:
        connection.executemany(insert, _rows(count, now.timestamp()))
    with gateway.database.write(links.SCHEMA) as connection:
        connection.execute(_LINKS)
