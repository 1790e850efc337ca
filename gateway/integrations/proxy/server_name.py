"""The server's command as reviewers are shown it: bound whole, but without the secrets in it."""

from __future__ import annotations

import hmac
import os
import re
import secrets
import shlex
from collections.abc import Sequence
from pathlib import Path

from gateway.core.request.secrets import holds_secret
from gateway.store.files import create_exclusive, make_dirs

_HIDDEN = "..."
_SECRET_STEMS = "token|secret|pass|passwd|password|passphrase|pwd|key|auth|authorization|credential|cookie|[_-]pat"
_SECRET_WORD = rf"(?:{_SECRET_STEMS})s?(?:[_-][\w-]*)?"
_SECRET_NAME = re.compile(rf"[\w.-]*{_SECRET_WORD}", re.IGNORECASE)
_SECRET_OPTION = rf"(?:--?[\w.-]*{_SECRET_WORD}|-[kpt])"
_SECRETS_IN_A_WORD = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        # A named value, to the end of the word: API_KEY=x, "token": "x", Authorization: Bearer x, ?sig=x.
        rf"""((?:{_SECRET_WORD}|[?&]sig)["']?\s*[=:]\s*).+""",
        # An option's value inside a script for a shell, or joined to its option as in -px.
        rf"((?:^|\s){_SECRET_OPTION}\s+|\bbearer\s+|^-p).+",
        # A user with a password, in an address or as in user:x@host.
        r"(://)\S+(?=@)",
        r"(^[\w.=-]+:)(?!//)\S+(?=@)",
    )
]
_RANDOM_TEXT = re.compile(r"(?<![a-z0-9])(?=[a-z]*\d)(?=\d*[a-z])[a-z0-9]{20,}|[0-9a-f-]{32,}", re.IGNORECASE)
"""A long run of letters and digits, or a UUID, as in a key that nothing names."""
_SHORTEST_VARIABLE = 6
"""A variable with a shorter value, such as USE_AUTH=true, holds no secret."""


def server_name(command: Sequence[str], memory: Path) -> str:
    """Return the command with its working folder. A mark stands for whatever is hidden, so that this is bound too."""
    words = [*command, os.getcwd()]
    shown = [_shown(word, before) for before, word in zip(["", *command], command, strict=False)]
    shown.append(_HIDDEN if holds_secret(os.fsencode(words[-1])) else _as_text(words[-1]))
    name = f"{shlex.join(shown[:-1])} (in {shown[-1]})"
    return name if shown == words else f"{name} #{_mark(words, memory)}"


def _shown(word: str, before: str) -> str:
    if re.fullmatch(_SECRET_OPTION, before, re.IGNORECASE) and not word.startswith("--"):
        return _HIDDEN
    if before in ("-u", "--user") and ":" in word:
        return _HIDDEN
    for value in _secret_variables():
        word = word.replace(value, _HIDDEN)
    for pattern in _SECRETS_IN_A_WORD:
        word = pattern.sub(rf"\1{_HIDDEN}", word)
    return _HIDDEN if holds_secret(os.fsencode(word)) else _RANDOM_TEXT.sub(_HIDDEN, _as_text(word))


def _secret_variables() -> list[str]:
    """Return the values that a shell may have put into the command for a name such as $API_KEY, longest first."""
    values = (value for name, value in os.environ.items() if _SECRET_NAME.fullmatch(name) and not os.path.isdir(value))
    return sorted((value for value in values if len(value) >= _SHORTEST_VARIABLE), key=len, reverse=True)


def _as_text(word: str) -> str:
    return os.fsencode(word).decode(errors="replace")


def _mark(words: Sequence[str], memory: Path) -> str:
    """Return a hash under a key that stays on this machine, so that no reader can test a guess at a password."""
    make_dirs(memory, mode=0o700)
    create_exclusive(memory / "mark.key", secrets.token_bytes(32), mode=0o600)
    return hmac.new((memory / "mark.key").read_bytes(), os.fsencode("\0".join(words)), "sha256").hexdigest()[:12]
