"""Where our Markdown differs from CommonMark: a few tags, lists' own numbers, and markers inside names and paths."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from gateway.documents.markdown.emphasis import is_emphasis

_IN_A_SUMMARY = ("b", "strong", "i", "em", "code")
"""Elsewhere Markdown has its own way to say these, so the tags are more likely what the text is about."""
PAIRED_TAGS = ("details", "summary", "sub", "sup", "kbd", *_IN_A_SUMMARY)
_TAG = re.compile(rf'<(?:(br) ?/?|(/?)({"|".join(PAIRED_TAGS)})|(details) open(?:="(?:open)?")?)>', re.IGNORECASE)
_WINDOWS_PATH = re.compile(r"[(\"']?(?:[A-Za-z]:\\|\\\\\w|\S*\\[^\W_])")
_LONGEST_PATH = 260
_RULE = re.compile(r"[\s>]*[-:|][-:|\s]*")
_MOST_CELLS = 15_000
_EMPHASES = ("em", "strong", "s")
_AS_TYPED = {"softbreak": "\n", "hardbreak": "\n", "code_inline": "`", "link_open": "[", "link_close": "]"}


def extend(parser: MarkdownIt) -> MarkdownIt:
    parser.enable(["table", "strikethrough"]).use(footnote_plugin, inline=False, move_to_end=False)
    parser.inline.ruler.before("escape", "path", _backslash_in_a_path)
    parser.inline.ruler.before("autolink", "tag", _tag)
    return parser


def asks_for_too_many_cells(text: str) -> bool:
    """A table's short rows are filled out with empty cells, so a few bytes can ask for millions."""
    cells = unwritten = width = 0
    for line in text.split("\n"):
        if not line.strip(" \t"):
            width = 0
        elif "-" in line and "|" in line and _RULE.fullmatch(line):
            width = max(width, sum("-" in cell for cell in line.split("|")))
        cells += width
        unwritten += max(0, width - 1 - line.count("|") + line.count("\\|"))
    return cells > _MOST_CELLS or unwritten > 300 + len(text) // 50


def _backslash_in_a_path(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "\\":
        return False
    start = re.split(r"\s", state.src[max(0, state.pos - _LONGEST_PATH) : state.pos])[-1]
    rest = re.split(r"\s", state.src[state.pos : state.pos + _LONGEST_PATH], maxsplit=1)[0]
    if rest == "\\" or not _WINDOWS_PATH.match(start + rest):
        return False
    if not silent:
        state.pending += "\\"
    state.pos += 1
    return True


def _tag(state: StateInline, silent: bool) -> bool:
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("tag", (found[1] or found[3] or found[4]).lower(), 0)
        token.content, token.meta = found[0], {"closes": bool(found[2])}
    state.pos = found.end()
    return True


def keep_as_typed(tokens: Sequence[Token]) -> None:
    """Turn back into text what only looks like markup, and give list items their own numbers."""
    _unpair_tags([child for token in tokens for child in token.children or () if child.type == "tag"])
    lists: list[list[Token]] = []
    for token in tokens:
        if token.children:
            _unpair_emphasis(token.children)
        elif token.type in ("ordered_list_open", "bullet_list_open"):
            lists.append([])
        elif token.type == "list_item_open":
            lists[-1].append(token)
        elif token.type in ("ordered_list_close", "bullet_list_close"):
            items = lists.pop()
            for item in items if {item.info for item in items} not in ({""}, {"0"}, {"1"}) else ():
                item.attrs["value"] = int(item.info)


def _unpair_tags(tags: Sequence[Token]) -> None:
    """One without a partner is a word, as in `List<b>` or "the <details> element"."""
    open_: dict[str, list[Token]] = {name: [] for name in PAIRED_TAGS}
    for tag in tags:
        if tag.tag == "br":
            continue
        if tag.tag in _IN_A_SUMMARY and not open_["summary"]:
            tag.type = "text"
        elif not tag.meta["closes"]:
            open_[tag.tag].append(tag)
        elif open_[tag.tag]:
            open_[tag.tag].pop()
        else:
            tag.type = "text"
    for tag in (tag for left in open_.values() for tag in left):
        tag.type = "text"


def _unpair_emphasis(children: Sequence[Token]) -> None:
    if not any(child.tag in _EMPHASES for child in children):
        return
    typed = [
        child.content
        if child.type == "text"
        else child.markup
        if _emphasises(child)
        else _AS_TYPED.get(child.type, " ")
        for child in children
    ]
    text, starts = "".join(typed), [0, *accumulate(map(len, typed))]
    open_: list[int] = []
    for index, child in enumerate(children):
        if _emphasises(child) and child.nesting == 1:
            open_.append(index)
        elif _emphasises(child):
            first = open_.pop()
            if not is_emphasis(text, range(*starts[first : first + 2]), range(*starts[index : index + 2])):
                for marker in (children[first], child):
                    marker.type, marker.content, marker.nesting = "text", marker.markup, 0


def _emphasises(token: Token) -> bool:
    return token.nesting != 0 and token.tag in _EMPHASES


def heading_names(tokens: Sequence[Token]) -> Iterator[tuple[Token, str]]:
    """Each heading, with the name that GitHub gives it for links."""
    used: Counter[str] = Counter()
    for token, inline in pairwise(tokens):
        if token.type == "heading_open":
            words = "".join(inner.content for inner in inline.children or () if inner.type in ("text", "code_inline"))
            name = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield token, f"{name}-{used[name]}" if used[name] else name
            used[name] += 1


def with_footnotes_last(tokens: Sequence[Token]) -> tuple[list[Token], dict[str, int]]:
    """And their numbers by label: in the order of citing, then those that nothing cites, which GitHub would drop."""
    body: list[Token] = []
    notes: list[list[Token]] = []
    inside = [body]
    for token in tokens:
        if token.type == "footnote_reference_open":
            notes.append([])
            inside.append(notes[-1])
        inside[-1].append(token)
        if token.type == "footnote_reference_close":
            inside.pop()
    cited = [inner.meta["label"] for token in tokens for inner in token.children or () if inner.type == "footnote_ref"]
    labels = dict.fromkeys([*cited, *(note[0].meta["label"] for note in notes)])
    numbers = {label: number for number, label in enumerate(labels, 1)}
    if notes:
        notes.sort(key=lambda note: numbers[note[0].meta["label"]])
        body += [Token("footnotes_open", "ol", 1, attrs={"class": "footnotes"})]
        body += [*(token for note in notes for token in note), Token("footnotes_close", "ol", -1)]
    return body, numbers
