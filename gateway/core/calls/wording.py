"""The rules speak of a call as a gate with a hash for a name. A person knows it by its id and its tool."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from gateway.core.request.call import Call
from gateway.core.request.key import KEY, PREFIX
from gateway.errors import Problem

_AS_A_GATE = re.compile(f"([Gg])ate `({re.escape(PREFIX)}{KEY.pattern})`")


class CallWording:
    def __init__(self, calls: Iterable[Call | None]) -> None:
        self._calls = {call.name: call for call in calls if call}

    def text(self, text: str) -> str:
        def named(match: re.Match[str]) -> str:
            call = self._calls.get(match[2])
            return f"{'C' if match[1] == 'G' else 'c'}all `{call.id}` of `{call.tool}`" if call else match[0]

        return _AS_A_GATE.sub(named, text)

    def problem(self, problem: Problem) -> Problem:
        return replace(problem, message=self.text(problem.message))
