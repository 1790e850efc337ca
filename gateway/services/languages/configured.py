"""The languages that one version of the settings describes, built and checked."""

from __future__ import annotations

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from gettext import GNUTranslations
from pathlib import Path

from babel.messages import Catalog

from gateway.core.delivery.replies import Vocabulary
from gateway.core.settings import Settings, SettingsError, Value
from gateway.core.settings.authority import Fact
from gateway.core.settings.people import language_tag
from gateway.presentation.vocabulary import faults_of_reply_words, signatures_of, vocabulary_of
from gateway.services.languages import catalogues
from gateway.text import listing, plural
from notifiers.language import ENGLISH, Language


@dataclass(frozen=True, slots=True)
class _Own:
    file: Path
    catalogue: Catalog
    compiled: bytes


def own_files(settings: Settings) -> list[Path]:
    return sorted(settings.catalogues.glob("[!.]*.po")) if settings.catalogues else []


class Languages:
    """Raises `SettingsError`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._own: dict[str, _Own] = {}
        self._built: dict[str, Language] = {}
        self.warnings: list[str] = []
        if settings.catalogues and not settings.catalogues.is_dir():
            self.warnings.append(f"There is no folder {settings.catalogues}. Make it, or take `catalogues` out.")
        for file in own_files(settings):
            self._read_own(file)
        for tag, own in self._own.items():
            self._check_own(tag, own)
        for chosen in filter(None, (settings.language, *(person.language for person in settings.people.values()))):
            self._check_chosen(chosen)

    def of(self, person: str) -> Language:
        """Someone who is not known has the settings' language."""
        return self.tagged(self._settings.language_of(person))

    def tagged(self, tag: str) -> Language:
        """A sentence comes from the firm's catalogue before the gateway's, and from `de-CH` before `de`."""
        if tag not in self._built:
            own = [self._own[wider].compiled for wider in _widening(tag) if wider in self._own]
            shipped = [catalogues.shipped(wider) for wider in _widening(tag) if wider in catalogues.shipped_tags()]
            layers = [GNUTranslations(io.BytesIO(compiled)) for compiled in (*own, *shipped)]
            for layer in layers[1:]:
                layers[0].add_fallback(layer)
            self._built[tag] = Language(tag, layers[0] if layers else ENGLISH.translations)
        return self._built[tag]

    def vocabulary(self, person: str) -> Vocabulary:
        return vocabulary_of(self.of(person), self._signatures)

    @cached_property
    def _signatures(self) -> frozenset[str]:
        """Those of every language, since a phone's need not be its owner's."""
        languages = [ENGLISH, *map(self.tagged, self._tags())]
        return frozenset(signature for language in languages for signature in signatures_of(language))

    def facts(self) -> dict[str, Fact]:
        """A catalogue can swap the labels of two buttons, so the operators hear of each change to one."""
        found = {}
        for own in self._own.values():
            sentences = [
                (message.context, message.id, message.string) for message in catalogues.translated(own.catalogue)
            ]
            mark = hashlib.sha256(ascii(sentences).encode()).hexdigest()
            found[f"the catalogue {own.file.name}"] = Fact(f"a version with {plural(len(sentences), 'sentence')}", mark)
        return found

    def _tags(self) -> list[str]:
        return sorted({"en", *catalogues.shipped_tags(), *self._own})

    def _read_own(self, file: Path) -> None:
        tag = language_tag(file.stem)
        if tag is None or (locale := catalogues.locale_of(tag)) is None:
            cure = "Name it after the language's code, such as it.po or de-CH.po."
            raise SettingsError("This catalogue is not named after a language.", cure, file=str(file))
        if other := self._own.get(tag):
            raise SettingsError(f"{other.file.name} is for the same language.", "Keep one of them.", file=str(file))
        catalogue = catalogues.read_catalogue(file, locale)
        self._own[tag] = _Own(file, catalogue, catalogues.compiled(catalogue, file))

    def _check_own(self, tag: str, own: _Own) -> None:
        messages, template = catalogues.translated(own.catalogue), catalogues.template()
        if fault := next(faults_of_reply_words(self.tagged(tag)), None):
            line = next((message.lineno for message in messages if message.context == "reply words"), None)
            raise SettingsError(fault, "Choose another word.", file=str(own.file), line=line)
        # These two are no errors, or an upgrade that rewords a sentence would keep the gateway from starting.
        unknown = [message for message in messages if template.get(message.id, message.context) is None]
        if unknown:
            self.warnings.append(
                f"{own.file}:{unknown[0].lineno}: the gateway has no such sentence, so it is not used"
                f" ({len(unknown):,} in this file). `hitl catalogue {tag}` prints those that it has."
            )
        is_new = not {*_widening(tag)[1:]} & {*self._tags()}
        lacking = len(template) - len(messages) + len(unknown)
        if is_new and lacking and tag not in ("en", *catalogues.shipped_tags()):
            self.warnings.append(f"{own.file} lacks {plural(lacking, 'sentence')}, which reviewers get in English.")

    def _check_chosen(self, chosen: Value) -> None:
        if not {*_widening(chosen.text)} & {*self._tags()}:
            message = f"There is no catalogue for the language `{chosen.text}`."
            cure = f"Choose {listing(self._tags(), 'or')}, or translate what `hitl catalogue {chosen.text}` prints."
        elif catalogues.locale_of(chosen.text) is None:
            message, cure = f"The region in `{chosen.text}` is not known.", f"Write `{_widening(chosen.text)[-1]}`."
        else:
            return
        raise SettingsError(message, cure, file=str(self._settings.file or "hitl.yaml"), line=chosen.line)


def _widening(tag: str) -> list[str]:
    """`de-CH`, then `de`."""
    parts = tag.split("-")
    return ["-".join(parts[:length]) for length in range(len(parts), 0, -1)]
