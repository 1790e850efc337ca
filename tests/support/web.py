"""Single HTTP calls that outwait a busy machine, and that load the certificates only once."""

from functools import partial

import httpx

_OPTIONS = {"timeout": 60, "verify": httpx.create_ssl_context(), "trust_env": False}
get, head, post, request = (partial(call, **_OPTIONS) for call in (httpx.get, httpx.head, httpx.post, httpx.request))
