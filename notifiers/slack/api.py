"""The Slack SDK over our transport, and what Slack's errors mean."""

from __future__ import annotations

import logging
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from slack_sdk import WebClient
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.client import BaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web import SlackResponse

from notifiers import transport
from notifiers.base import Passing, Permanent, SendError, Unknown
from notifiers.tracebacks import log_unexpected

# The SDK logs whole payloads, with their links and codes.
_SILENT = logging.Logger("slack_sdk", logging.CRITICAL + 1)
_TOKEN_CURE = "Check bot_token and app_token, and that the app is still installed."
_CURES = {
    **dict.fromkeys(("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"), _TOKEN_CURE),
    **dict.fromkeys(("channel_not_found", "user_not_found"), "Check the ID. A private channel must invite the app."),
    "not_allowed_token_type": "bot_token starts with xoxb- and app_token with xapp-.",
    "missing_scope": "Update the app from the gateway's manifest and reinstall it; app_token needs connections:write.",
    "not_in_channel": "Invite the app to the channel.",
    "is_archived": "The channel is archived: use another.",
    "user_disabled": "That member is deactivated: give the person another channel.",
    "messages_tab_disabled": "Turn on the app's Messages tab, as the gateway's manifest does.",
}


class Web(WebClient):
    def __init__(self, token: str, base_url: str, timeout: float) -> None:
        super().__init__(token, base_url, logger=_SILENT)
        self._seconds = timeout

    def api_call(self, api_method: str, **request: Any) -> SlackResponse:
        """Each of the SDK's methods ends here.

        Its own would post twice, follow a redirect with the token, and hide whether a failed request ever left.
        """
        form = {key: value for key, value in (request.get("params") or {}).items() if value is not None}
        headers = {"authorization": f"Bearer {form.pop('token', self.token)}"}
        body = {"json": request["json"]} if request.get("json") else {"data": form}
        url, repeatable = self.base_url + api_method, api_method != "chat.postMessage"
        answer = transport.call(
            "Slack", "POST", url, timeout=self._seconds, repeatable=repeatable, headers=headers, **body
        )
        said = answer.json()
        if not answer.ok or "ok" not in said:
            raise transport.refusal("Slack", answer, "Check base_url.", repeatable=repeatable)
        error = re.sub(r"\W", "", str(said.get("error")))[:60]
        # A message that its reader deleted has no buttons left to remove.
        if said["ok"] or (error, api_method) == ("message_not_found", "chat.update"):
            return SlackResponse(
                client=self, http_verb="POST", api_url=url, req_args={}, data=said, headers={}, status_code=200
            )
        if error in ("ratelimited", "rate_limited", "service_unavailable"):
            raise Passing(
                f"Slack is busy ({error}).", retry_after=transport.retry_after(answer.headers.get("retry-after"))
            )
        if error in ("internal_error", "fatal_error", "request_timeout"):
            raise (Passing if repeatable else Unknown)(f"Slack failed part-way ({error}).")
        raise Permanent(f"Slack refused ({error}). {_CURES.get(error, 'Check the settings of the Slack app.')}")


@contextmanager
def connection(
    web: Web, app_token: str, handle: Callable[[dict[str, Any], Callable[[dict[str, Any] | None], None]], None]
) -> Iterator[Callable[[], bool]]:
    """An open Socket Mode connection. Yields a function that says whether it still stands.

    `handle` gets each payload, and a function that acknowledges it.
    """

    def hand_over(client: BaseSocketModeClient, request: SocketModeRequest) -> None:
        def acknowledge(answer: dict[str, Any] | None) -> None:
            client.send_socket_mode_response(SocketModeResponse(request.envelope_id, answer))

        try:
            handle(request.payload, acknowledge)
        except Exception as error:
            # The SDK would tell only its own logger, which is silent. A `SendError` has been logged already.
            if not isinstance(error, SendError):
                log_unexpected("Something that Slack sent could not be handled.", error, [app_token, web.token or ""])

    # The SDK takes the context for its websocket from the web client.
    web.ssl = transport.tls_with_system_store()
    # Reconnecting after a failure is the caller's job. The SDK still follows Slack's routine requests to move.
    client = SocketModeClient(app_token, logger=_SILENT, web_client=web, auto_reconnect_enabled=False, ping_interval=3)
    client.socket_mode_request_listeners.append(hand_over)

    def stands() -> bool:
        with client.connect_operation_lock:
            return client.is_connected()

    try:
        try:
            client.connect()
        except SendError:
            raise
        except Exception as error:
            raise Passing("Could not connect to Slack's Socket Mode. Check the network.") from error
        yield stands
    finally:
        if client.current_session and (sock := client.current_session.sock):
            # Wakes the SDK's reader, which `close` would wait three seconds for.
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RD)
        client.close()
