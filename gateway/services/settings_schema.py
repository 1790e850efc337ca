"""The JSON Schema of the settings: the fixed part from its file, and what each channel says of itself."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import Any

import notifiers
from gateway.services.channel_names import ChannelNames
from notifiers.base import Channel, Option


def settings_schema() -> tuple[dict[str, Any], list[str]]:
    """The schema, and why each channel that it leaves out cannot be loaded."""
    schema = json.loads((files("gateway") / "schemas" / "settings.schema.json").read_text(encoding="utf-8"))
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
