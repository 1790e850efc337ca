"""Files that look as if they held a password or a private key."""

from __future__ import annotations

import re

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


def has_secret_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(_NAME.fullmatch(name)) and not _TEMPLATE.fullmatch(name)


def holds_secret(content: bytes) -> bool:
    return bool(_CONTENT.search(content))
