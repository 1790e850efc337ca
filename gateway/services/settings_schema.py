"""The JSON Schema of the settings: what their keys declare, and what each channel says of itself."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import notifiers
from gateway.core.settings.declaration import DEFINITIONS, schema_of
from gateway.core.settings.top_level import KEYS, VERSION
from gateway.services.channel_names import ChannelNames
from notifiers.base import Channel, Option

_HEADING = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "$id": f"urn:hitl-gateway:settings:{VERSION}",
    "title": "hitl-gateway settings",
    "description": "The operator's hitl.yaml. ${NAME} reads the environment. `hitl doctor` checks more than this.",
}


def settings_schema() -> tuple[dict[str, Any], list[str]]:
    """The schema, and why each channel that it leaves out cannot be loaded."""
    schema: dict[str, Any] = deepcopy(_HEADING | schema_of(KEYS) | {"$defs": DEFINITIONS})
    parts, left_out = schema["$defs"], []
    for name in ChannelNames():
        try:
            channel = notifiers.load(name)
        except notifiers.BrokenChannel as error:
            left_out.append(str(error))
            continue
        schema["properties"]["channels"]["properties"][name] = _section(channel)
        parts["person"]["properties"][name] = _text(channel.address_help)
        if channel.takes_replies or name in notifiers.CHANNELS:
            parts["wayToDecide"]["enum"].append(name)
    return schema, left_out


def _section(channel: type[Channel]) -> dict[str, Any]:
    options = {option.name: _option(option) for option in channel.options}
    return {"type": ["object", "null"], "properties": options, "additionalProperties": False}


def _option(option: Option) -> dict[str, Any]:
    advice = ". It may be a secret, so take it from the environment with ${NAME}" if option.secret else ""
    return _text(option.help.rstrip(".") + advice) | ({"default": option.default} if option.default else {})


def _text(words: str) -> dict[str, Any]:
    return {"$ref": "#/$defs/text", "description": f"{words[:1].upper()}{words[1:].rstrip('.')}."}
