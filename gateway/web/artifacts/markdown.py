"""Markdown as safe HTML. The reviewer signs these bytes, so what can't be formatted is shown as text, not dropped."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup

from gateway.presentation.hidden_characters import visible

_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---(?:\n|\Z)")
_EXTERNAL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_NOT_CONTENT = re.compile(r"^[ >]*\d+[.)] |\]\[[^\[\]\n]*\]", re.MULTILINE)
_MOST_TOKENS = 60_000
_MOST_LINK_TEXT = 500_000
_TAGS = "a blockquote br code div em h3 h4 h5 h6 hr img li ol p pre s span strong table tbody td th thead tr ul"
_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "div": {"tabindex"}, "*": {"class", "dir"}},
    url_schemes={"http", "https", "mailto"},
)


class Target(NamedTuple):
    """Another file of the same round."""

    page: str
    image: str | None


@dataclass(frozen=True, slots=True)
class Rendered:
    html: Markup
    complete: bool
    """False when words of the source have no place in it, such as the cells beyond a table's last column."""


def render_markdown(
    text: str, find: Callable[[str], Target | None] = lambda _: None, *, whole: bool = False
) -> Rendered:
    """`find` resolves a relative address; nothing else is ever loaded. With `whole`, source stands in for a loss."""
    text = re.sub(r"\r\n?", "\n", text)
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    env: EnvType = {"find": find}
    tokens = _PARSER.parse(text[len(front) :], env)
    inline = [child for token in tokens for child in token.children or ()]
    # A few bytes of source can ask for a vast table, or repeat one long address thousands of times.
    link_text = sum(len(str(value)) for token in inline for value in token.attrs.values())
    if len(tokens) + len(inline) > _MOST_TOKENS or link_text > _MOST_LINK_TEXT:
        return Rendered(Markup(_block(text)), complete=True)
    for token in tokens:
        _restyle(token)
    body = _CLEANER.clean((_block(front) if front else "") + _PARSER.renderer.render(tokens, _PARSER.options, env))
    addresses = " ".join(str(token.attrs.get("href") or token.attrs.get("src") or "") for token in inline)
    shown = re.sub(r'<img [^>]*?alt="([^"]*)"[^>]*>|<[^>]*>', r" \1 ", body)
    missing = _words(_NOT_CONTENT.sub(" ", text)) - _words(f"{shown} {addresses}")
    if missing and whole:
        return Rendered(Markup(_block(text)), complete=True)
    return Rendered(Markup(body), complete=not missing)


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unquote(html.unescape(html.unescape(text)))))


def _block(text: str) -> str:
    return f"<pre><code>{visible(text)}</code></pre>\n"


def _aside(text: object) -> str:
    return f' <span class="muted">({visible(text)})</span>' if text else ""


def _restyle(token: Token) -> None:
    if token.type in ("heading_open", "heading_close"):
        token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    # A browser skips what has a direction of its own when it looks for one, so only the outermost block asks.
    if token.nesting == 1 and token.level == 0:
        token.attrs["dir"] = "auto"
    if alignment := token.attrs.pop("style", None):
        token.attrs["class"] = str(alignment).removeprefix("text-align:")


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(visible(tokens[idx].content))

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<code>{visible(tokens[idx].content)}</code>"

    def code_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _block(tokens[idx].content)

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        language = f'<span class="language">{visible(token.info)}</span>' if token.info.strip() else ""
        return f"<pre>{language}<code>{visible(token.content)}</code></pre>\n"

    def definition(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        meta = tokens[idx].meta
        line = f"[{meta['label']}]: {unquote(meta['url'])} {meta['title']}"
        return f'<p class="muted small">{visible(line)}</p>\n'

    def table_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<div class="scroll" dir="auto" tabindex="0"><table>'

    def table_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>\n"

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        address, title = str(tokens[idx].attrs["href"]), tokens[idx].attrs.get("title")
        target = env["find"](unquote(address.partition("#")[0]))
        href = address if _EXTERNAL.match(address) else target.page if target else None
        ending = "</a>" if href else "" if address.startswith("#") else _aside(unquote(address))
        env.setdefault("endings", []).append(ending + _aside(title))
        return f'<a href="{html.escape(href)}">' if href else ""

    def link_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(env["endings"].pop())

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        address, title = unquote(str(token.attrs["src"])), _aside(token.attrs.get("title"))
        target = env["find"](address)
        if target and target.image:
            return f'<img src="{html.escape(target.image)}" alt="{html.escape(token.content or address)}">{title}'
        shown = address if len(address) <= 200 else f"{address[:60]}…"
        return f'<span class="no-image">Image not shown: {visible(token.content)}{_aside(shown)}</span>{title}'


_PARSER = MarkdownIt("commonmark", {"html": False, "inline_definitions": True}, renderer_cls=_Renderer)
_PARSER.enable(["table", "strikethrough"])
