"""The one check for secrets. It serves the files of a folder, a patch, and a call's arguments."""

from __future__ import annotations

import re

from gateway.core.request.call import Call

SNIFFED_BYTES = 32 * 2**10
"""Keys are small, so only a file of up to this size is looked into."""
_NAME = re.compile(
    r"""(.*\.env | \.env[._-].+ | \.envrc) | id_(rsa|dsa|ecdsa|ed25519)(_sk)? | signing\.key
    | .+\.(p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup)
    | [._]netrc | \.(pgpass|git-credentials|htpasswd|pypirc|dockercfg|vault-token)
    | \.?(credentials|secrets?)(\.(json|ya?ml|toml|ini))? | client_secret.*\.json
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TEMPLATE = re.compile(r".*[._-](example|sample|template|dist)(\.env)?", re.IGNORECASE)
# The key itself has to follow, so that a guide which only names the format is no secret.
_CONTENT = re.compile(
    rb"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----[^-]{0,200}?(-[^-]{1,100}){0,3}?[A-Za-z0-9+/]{40}"
    rb"|_authToken=[^$\s]{8}|aws_secret_access_key\s*=\s*[A-Za-z0-9+/]{40}|AGE-SECRET-KEY-1[A-Z0-9]{40}"
)
# Tokens whose issuers gave them a prefix, so that they can be told from any other random text.
_TOKEN = re.compile(
    rb"""(?:(?<![A-Za-z0-9]) | (?<=\\[nrt]))
    (?: gh[pousr]_[A-Za-z0-9]{20} | github_pat_\w{20} | glpat-[\w-]{20} | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{40}
    | xox[abpr]-[0-9]{6}[\w-]{10} | [sr]k_live_[A-Za-z0-9]{20} | sk-(?:ant|proj)-[\w-]{30} | sk-[A-Za-z0-9]{40}
    | hf_[A-Za-z]{34} | SG\.[\w-]{22}\.[\w-]{43} | hitl_[0-9a-f]{48} )
    """,
    re.VERBOSE,
)
PATCH_SUFFIXES = (".patch", ".diff")
_NEXT_FILE = re.compile(rb"^(?=diff --git )", re.MULTILINE)
_PATCHED_NAME = re.compile(rb'^(?:\+\+\+|---) "?([^\t\r\n"]+)', re.MULTILINE)
_WITHHELD = b"Withheld, since it looks like a secret: "


def has_secret_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(_NAME.fullmatch(name)) and not _TEMPLATE.fullmatch(name)


def holds_secret(content: bytes) -> bool:
    return bool(_CONTENT.search(content) or _TOKEN.search(content))


def call_holds_secret(call: Call) -> bool:
    return holds_secret(f"{call.id} {call.args}".encode(errors="replace"))


def secret_in_patch(patch: bytes) -> str | None:
    """Returns the name of the first file in a patch that looks like a secret, or was withheld as one."""
    for part in _NEXT_FILE.split(patch):
        if withheld := re.search(rb"^" + _WITHHELD + rb"(.*)", part, re.MULTILINE):
            return withheld[1].decode(errors="replace")
        if name := _secret_of(part):
            return name
    return None


def without_secrets(patch: bytes) -> bytes:
    """Returns the patch with a line in the place of each secret file's changes. That line still blocks its gate."""
    parts = []
    for part in _NEXT_FILE.split(patch):
        name = _secret_of(part)
        parts.append(part.partition(b"\n")[0] + b"\n" + _WITHHELD + name.encode() + b"\n" if name else part)
    return b"".join(parts)


def _secret_of(part: bytes) -> str | None:
    """Of one file's changes. A line that is removed gives a secret away as much as one that is added."""
    paths = (path.decode(errors="replace") for path in _PATCHED_NAME.findall(part) if path != b"/dev/null")
    names = [re.sub("^[ab]/", "", path) for path in paths]
    if name := next(filter(has_secret_name, names), None):
        return name
    return next(iter(names), "a file") if holds_secret(part) else None
