"""The keys of `layout`."""

from __future__ import annotations

from gateway.core.manifest import Layout, State
from gateway.core.manifest.layout import PHASE_KEYS, TOP_KEYS
from gateway.core.settings.declaration import Setting, Values
from gateway.core.settings.entry import Entry
from gateway.core.settings.kinds import NAMES, TEXT, built
from gateway.text import keyword

MEANINGS = ("waiting", "complete", "running", "queued", "failed", "skipped")


def _file_name(text: str, entry: Entry) -> str:
    if "/" in text:
        raise entry.error("`layout.file` is a path.", "Give a file name or a pattern, such as state*.yaml.")
    return text


def _layout(values: Values, _: Entry) -> Layout:
    paths = {key: tuple(values.pop(key).split(".")) for key in TOP_KEYS if key in values}
    words = {keyword(word): State(meaning) for meaning, listed in values.pop("words", {}).items() for word in listed}
    return Layout(paths=paths, words=words, **values)


_ROLES = built({role: Setting(TEXT, "Your key for this.") for role in PHASE_KEYS}, lambda values, _: values)
_WORDS = built({meaning: Setting(NAMES, "Your words for this.") for meaning in MEANINGS}, lambda values, _: values)
_IGNORED = NAMES.then(lambda keys, _: frozenset(map(keyword, keys)))
_KEYS = {
    "file": Setting(TEXT.then(_file_name), "The manifest's file name, or a pattern.", '"state*.yaml"'),
    **{key: Setting(TEXT, "Where the file keeps this, as keys joined by dots.") for key in TOP_KEYS},
    "phases": Setting(TEXT, "Where the file keeps its phases, as keys joined by dots.", "workflow.steps"),
    "phase_keys": Setting(_ROLES, "What each phase calls its keys.", "{status: state}"),
    "words": Setting(_WORDS, "The status words.", "{waiting: [on_hold], complete: [shipped]}"),
    "ignore": Setting(_IGNORED, "Keys under which no halt and no file is looked for.", "[tickets]"),
}
LAYOUT = built(_KEYS, _layout).defined_as("layout")
