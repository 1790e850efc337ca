"""The Python API."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from gateway.core.calls.asking import Asking, fit_for_a_record
from gateway.core.check.own_request import Own
from gateway.core.limits import CALLER_KEY
from gateway.core.request.call import Call, checked_id
from gateway.core.times import duration_text
from gateway.integrations.errors import GatewayError, translated
from gateway.integrations.local import Local
from gateway.presentation.results import Calls, Engagement, Permit, Result
from gateway.services.orchestrator import uploads
from gateway.store.settings_file import SettingsSource

if TYPE_CHECKING:
    from gateway.integrations.remote import Remote

_Path: TypeAlias = str | os.PathLike[str]
_Content: TypeAlias = str | bytes | os.PathLike[str]
_Duration: TypeAlias = float | str | timedelta


class Client:
    """An orchestrator's hold on a gateway. It cannot approve, is safe to share among threads, and needs no closing.

    Every method raises `GatewayError` when it cannot tell. A rejection is a result, not an error.
    """

    def __init__(self, _calls: Local | Remote, /) -> None:
        """Use `Client.local` or `Client.remote`."""
        self._calls = _calls

    @classmethod
    def local(cls, folder: _Path | None = None, *, config: _Path | None = None) -> Client:
        """On this machine's files. The arguments are the commands' `--dir` and `--config`."""
        with translated():
            place = Path(folder).expanduser().absolute() if folder else None
            return cls(Local(SettingsSource(config=Path(config) if config else None, folder=place)))

    @classmethod
    def remote(cls, url: str, token: str, *, timeout: float = 60.0) -> Client:
        """On a running gateway. `timeout` is the seconds for which one try waits on the network."""
        from gateway.integrations.remote import Remote

        return cls(Remote(url, token, timeout))

    def request(
        self,
        engagement: str,
        gate: str,
        *,
        phase: str | None = None,
        title: str | None = None,
        summary: str | None = None,
        files: Mapping[str, _Content] | None = None,
        artifacts: Sequence[_Path] | None = None,
        exclude: Sequence[str] | None = None,
        reveal: Sequence[str] | None = None,
        fields: Sequence[Mapping[str, Any]] | None = None,
        refs: Mapping[str, str] | None = None,
        requested_by: str | None = None,
        expire_after: _Duration | None = None,
        attempt: str | int | None = None,
    ) -> Result:
        """Halt at a gate. A repeat changes nothing while the request is undecided, or approved and not yet taken.

        `files` are written into the engagement and reviewed: each is text, bytes, or a `Path` to read.
        `artifacts` are there already. With an `attempt`, a repeat changes nothing however late it comes.
        """
        # Not at the top, since pydantic would slow down the start of every other command.
        from gateway.services.orchestrator.submissions import submission_of

        if isinstance(artifacts, list | tuple):
            artifacts = [os.fspath(path) if isinstance(path, os.PathLike) else path for path in artifacts]
        wording = {"phase": phase, "title": title, "summary": summary, "artifacts": artifacts, "fields": fields}
        about = {
            "exclude": exclude,
            "reveal": reveal,
            "refs": refs,
            "requested_by": requested_by,
            "expire_after": expire_after,
            "attempt": attempt,
        }
        with translated():
            submission = submission_of({"gate": gate, **wording, **about, "files": _pack(files or {})})
            return self._calls.request(engagement, submission)

    def check(
        self, engagement: str, gate: str | None = None, *, attempt: str | int | None = None, digest: str | None = None
    ) -> Result:
        """What to do next, for the whole engagement or for one gate. It changes nothing.

        With the `attempt` or the `digest` of your request, the result is about that request and no other.
        """
        with translated():
            return self._calls.check(engagement, gate or None, Own.named(gate, attempt, digest))

    def resume(
        self,
        engagement: str,
        gate: str,
        *,
        key: str | None = None,
        attempt: str | int | None = None,
        digest: str | None = None,
    ) -> Result:
        """End the halt and take the decision. One caller gets `proceed` for an approval, and others `already_taken`.

        A caller that gives the same `key` as the taker, such as its run's id after a crash, gets `proceed` again.
        Give your request's `attempt` or `digest`, so that you cannot take an approval of someone else's.
        """
        _check_key(key)
        with translated():
            return self._calls.resume(engagement, gate, Own.named(gate, attempt, digest), key)

    def wait(
        self,
        engagement: str,
        gate: str | None = None,
        *,
        timeout: float | None = None,
        attempt: str | int | None = None,
        digest: str | None = None,
    ) -> Result:
        """Check until `next` is not `wait`, or `timeout` seconds have passed. It takes no decision."""
        with translated():
            return self._calls.wait(engagement, gate or None, Own.named(gate, attempt, digest), timeout)

    def permit(
        self,
        engagement: str,
        tool: str,
        args: Mapping[str, Any] | str | bytes,
        *,
        id: str,
        take: bool = True,
        ask: bool = True,
        key: str | None = None,
        expire_after: _Duration | None = None,
        requested_by: str | None = None,
        refs: Mapping[str, str] | None = None,
        title: str | None = None,
        summary: str | None = None,
        accept_edits: bool = False,
    ) -> Permit:
        """Ask whether `tool` may be called with exactly `args`, a mapping or its JSON text. It returns at once.

        The first use of an `id` asks people, and repeats ask nobody again. One caller gets `proceed` for an approval,
        and others `already_taken`. Without `take`, the approval is only looked at, and the result is false. Without
        `ask`, an id that was never used raises `not_found`. `key` is as for `resume`.

        `title` and `summary` say why, and are not compared on a repeat. With `accept_edits`, you promise to make the
        call with the result's `args`, which an approver may have changed.
        """
        _check_key(key)
        try:
            deadline = duration_text(expire_after)
        except ValueError as error:
            raise GatewayError(f"`expire_after`: {error}.", "Correct that argument.") from None
        with translated():
            beside = (deadline or "", requested_by or "", refs or {}, title or "", summary or "")
            asking = Asking(Call.of(id, tool, args), *beside, accepts_edits=bool(accept_edits))
            return self._calls.permit(engagement, asking, key, take=bool(take), ask=bool(ask))

    def report(self, engagement: str, id: str, ok: bool, detail: str = "") -> Permit:
        """Put on record that a call which you took has succeeded or failed. Its approvers read `detail`."""
        if not isinstance(ok, bool) or not isinstance(detail, str | None):
            raise GatewayError("`ok` has to be True or False, and `detail` has to be text.", "Correct that argument.")
        with translated():
            return self._calls.report(engagement, checked_id(id), ok, fit_for_a_record(detail or ""))

    @overload
    def cancel(self, engagement: str, *, id: str, reason: str | None = None) -> Permit: ...

    @overload
    def cancel(
        self,
        engagement: str,
        gate: str,
        *,
        reason: str | None = None,
        attempt: str | int | None = None,
        digest: str | None = None,
    ) -> Result: ...

    def cancel(
        self,
        engagement: str,
        gate: str | None = None,
        *,
        id: str | None = None,
        reason: str | None = None,
        attempt: str | int | None = None,
        digest: str | None = None,
    ) -> Result | Permit:
        """Withdraw the request at a `gate`, or the call with an `id`, if it is undecided or not yet taken.

        The result says how it stands afterwards: its status is `withdrawn` unless it was refused or taken first.
        """
        if bool(gate) == (id is not None):
            raise GatewayError("This needs either a `gate` or a call's `id`.", "Give one of them.")
        with translated():
            own = Own.named(gate or checked_id(id), attempt, digest)
            return self._calls.cancel(engagement, gate or None, id, own, reason or "")

    def calls(self, engagement: str, *, after: str | None = None) -> Calls:
        """The calls that have changed since the `cursor` of an earlier result, or from the start. It takes none."""
        with translated():
            return self._calls.calls(engagement, after or "")

    def reply(self, engagement: str, gate: str, text: str, *, question: str | None = None) -> Result | Permit:
        """Reply to a reviewer's question. It decides nothing, and a repeat changes nothing.

        Name the `question` if several are open, or to correct a reply. With a call's id as `gate`, you get a `Permit`.
        """
        if not all(isinstance(given, str) for given in (gate, text, question or "")):
            raise GatewayError("`gate`, `text` and `question` have to be text.", "Correct that argument.")
        with translated():
            return self._calls.reply(engagement, gate, text, question)

    def attachment(self, engagement: str, gate: str, sha256: str) -> bytes:
        """The bytes of one of the gate's `attachments`."""
        if not re.fullmatch("[0-9a-f]{64}", sha256):
            raise GatewayError("That is not a SHA-256 hash.", "Give a `sha256` from the gate's `attachments`.")
        with translated():
            return self._calls.attachment(engagement, gate, sha256)

    def status(self) -> tuple[Engagement, ...]:
        """Every engagement that this client may see, by slug."""
        with translated():
            return self._calls.status()


def _check_key(key: str | None) -> None:
    if key is not None and not re.fullmatch(CALLER_KEY, key):
        raise GatewayError("That cannot be a key.", "Use 1 to 255 ASCII characters without spaces.")


def _pack(files: Mapping[str, _Content]) -> dict[str, dict[str, str]]:
    if not isinstance(files, Mapping):
        raise GatewayError("`files` is not a mapping.", 'Write {"assets/plan.md": Path("plan.md")}.')
    contents: dict[str, bytes] = {}
    for path, content in files.items():
        contents[path] = _read(path, content)
        uploads.check_sizes({name: len(data) for name, data in contents.items()})
    return {path: {"base64": base64.b64encode(data).decode()} for path, data in contents.items()}


def _read(path: str, content: _Content) -> bytes:
    if isinstance(content, bytes):
        return content
    try:
        if isinstance(content, str):
            return content.encode()
        with open(os.fspath(content), "rb") as file:
            return file.read(uploads.MAX_BYTES + 1)
    except OSError as error:
        raise GatewayError(f"{content!s} cannot be read: {error.strerror}.", "Check the path.") from None
    except (TypeError, ValueError):
        raise GatewayError(f"The content of {path!r} cannot be saved.", "Give Unicode text, bytes or a Path.") from None
