"""What a gateway does as it starts to watch a project."""

from __future__ import annotations

import logging

from gateway.core.gate.asking_again import asked_again, can_be_taken
from gateway.services.context import Gateway
from gateway.services.recording import commit
from gateway.store.engagement.calls import every_call
from gateway.store.engagement.folder import Folder
from gateway.store.engagement.names import folder_names
from gateway.store.watched import is_marked, mark_watched

_REASON = "This is a copy of the project, which cannot show whether the approval was used elsewhere."

log = logging.getLogger(__name__)


def start_watching(gateway: Gateway, *, lost_key: bool) -> None:
    """Mark the project as watched. One with no key and no mark is a clone, so its untaken calls are asked again."""
    settings = gateway.settings
    if lost_key and not is_marked(settings):
        for slug in folder_names(settings):
            for key in every_call(Folder(settings, slug), settings.state_dir):
                _ask_again(gateway, slug, key.name)
    try:
        mark_watched(settings)
    except OSError as error:
        log.warning("An orchestrator that cannot read the state folder may be told to use --url: %s", error)


def _ask_again(gateway: Gateway, slug: str, name: str) -> None:
    with gateway.locked(slug, name) as snapshot:
        state = snapshot.state(name)
        if state.last and can_be_taken(state.last) and not (state.taken or state.on_disk.cancelled):
            commit(gateway, snapshot, state, [asked_again(state.last, snapshot.settings, _REASON, gateway.now())])
