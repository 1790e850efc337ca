"""Sample rows, as months of use leave them in the ledger and among the links."""

from datetime import timedelta

from gateway.core.delivery.effects import Effect
from gateway.store.state import links
from gateway.store.state.ledger import Ledger

_KINDS = ("ask", "notice", "remind", "notice", "ask", "notice", "ask", "notice", "notice", "digest")
_BODY = f'{{"summary": "{"A sample summary. " * 20}"}}'


def add_past_messages(gateway, count, now):
    """They are all to `dana`, settled, and recent enough to be kept. One request in a hundred failed."""
    ledger, made = Ledger(gateway.database), []
    ledger.busy_channels()
    gateway.links.newest("inbox", "dana")
    with ledger.transaction(), gateway.database.write(links.SCHEMA) as connection:
        for number in range(count):
            at, kind = now - timedelta(days=88 - 84 * number / count), _KINDS[number % len(_KINDS)]
            name, token = f"msg_{number:024}", f"{number:022}"
            about = {"engagement": f"past-{number // 40}", "gate": f"gate-{number // 10 % 4}", "round": 1}
            sent = {"id": name, "intent": name, "ref": f"SM{number:032}", "created": at, "at": at, "tried": at}
            if kind in ("notice", "digest"):
                rest = {"body": _BODY, "state": "delivered", **(about if kind == "notice" else {})}
            else:
                rest = {"over": "Approved.", "state": "delivered" if number % 250 else "failed", **about}
                made.append((token, *about.values(), f"{number:05}", at.timestamp(), at.timestamp() + 30 * 86400))
            ledger.save(Effect(kind=kind, channel="sms", person="dana", due=None, tries=1, token=token, **sent, **rest))
        columns = "token, kind, person, engagement, gate, round, code, created, expires"
        connection.executemany(f"INSERT INTO links ({columns}) VALUES (?, 'review', 'dana', ?, ?, ?, ?, ?, ?)", made)
