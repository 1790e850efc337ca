"""Random YAML in the layouts that people and agents write, random edits, and what those edits mean for plain data."""

import copy

from gateway.yamldoc import Append, Remove, Set

BEGIN, END = "\ue000", "\ue001"
SCALARS = [
    *["pending", "two words", "010", "1.10", "no", "7", "true", "~", "null", "2026-03-02", "é😀", "!!str tagged"],
    *['"a # b"', "'it''s: ok'", '""', "sha256:9f"],
]
VALUES = [
    *["approved", "no", "", "two\nlines", "a: b # c", "é😀", "010", 2, 0.5, True, None],
    *[[], {}, ["dana"], ["a, b", None], {"status": "x", "by": ["dana"]}, [{"gate": "g", "more": {"n": 1}}, ["x"]]],
]


class Writer:
    """Writes one document. Every entry is noted with its path, and the one numbered `marked` is put between marks."""

    def __init__(self, rng, *, anchors, marked=None):
        self.rng, self.use_anchors, self.marked = rng, anchors, marked
        self.step = rng.choice([1, 2, 2, 3, 4])
        self.paths, self.anchors, self.count = [], [], 0

    def document(self):
        head = self.rng.choice(["", "", "# About é😀\n", "---\n", "%YAML 1.1\n--- # go\n", "\n\n"])
        tail = self.rng.choice(["", "", "\n", "# The end\n", "...\n"])
        if self.rng.random() < 0.15:
            return head + self.flow_collection((), 0, dict) + "\n" + tail
        return head + self.block((), 0, dict) + tail

    def entry(self, path, write):
        self.paths.append(path)
        return BEGIN + write() + END if len(self.paths) - 1 == self.marked else write()

    def remark(self):
        self.count += 1
        return self.rng.choice(["", "", "", f"  # note {self.count}: [x]", " "])

    def key(self, path):
        self.count += 1
        name = self.rng.choice(["k", "k ", "", "é"]) + str(self.count)
        return (*path, name), self.rng.choice([name, name, name, f'"{name}"', f"{name} "])

    def anchored(self, kind, write):
        if not self.use_anchors or self.rng.random() > 0.25:
            return write("")
        self.count += 1
        name = f"a{self.count}"
        text = write(f"&{name} ")
        self.anchors.append((name, kind))
        return text

    def alias(self, kind=None):
        names = [name for name, held in self.anchors if kind in (None, held)]
        return "*" + self.rng.choice(names) if names and self.rng.random() < 0.3 else None

    def block(self, path, column, kind):
        pad, text = " " * column, ""
        if kind is dict and (alias := self.alias(dict)):
            text += f"{pad}<<: {alias}\n"
        for index in range(self.rng.randint(1, 3)):
            text += self.rng.choice(["", "", "", "", "\n", f"{pad}# above\n", "# margin\n"])
            here, name = self.key(path) if kind is dict else ((*path, index), None)
            lead = pad + ("-" if name is None else f"{name}:")
            text += self.entry(here, lambda here=here, lead=lead: lead + self.block_value(here, column))
        return text

    def block_value(self, path, column):
        rng, in_list = self.rng, isinstance(path[-1], int)
        inner = " " * (column + self.step)
        choice = rng.random() * (1 if len(path) < 4 else 0.55)
        if choice < 0.4:
            return f" {self.flow(path, column)}{self.remark()}\n"
        if choice < 0.45:
            return self.remark() + "\n"
        if choice < 0.5:
            header = rng.choice(["|", ">", "|-", "|+", ">-"])
            return f" {header}{self.remark()}\n{inner}text\n\n{inner}# still text\n"
        if choice < 0.55:
            return rng.choice([f" wrapped\n{inner}text\n", f'{self.remark()}\n{inner}"below"\n'])
        kind = rng.choice([dict, dict, list])
        if in_list and rng.random() < 0.7:
            body = self.block(path, column + 2, kind)
            first = len(body) - len(body.lstrip(BEGIN))
            compact = body.startswith(" " * (column + 2), first) and not body.lstrip(BEGIN + " ").startswith("#")
            return body[:first] + body[first + column + 1 :] if compact else "\n" + body
        step = 0 if kind is list and not in_list and rng.random() < 0.4 else self.step
        return self.anchored(
            kind, lambda anchor: f" {anchor}".rstrip() + self.remark() + "\n" + self.block(path, column + step, kind)
        )

    def flow(self, path, column):
        if alias := self.alias():
            return alias
        if len(path) > 4 or self.rng.random() < 0.6:
            return self.anchored(str, lambda anchor: anchor + self.rng.choice(SCALARS))
        kind = self.rng.choice([dict, list])
        return self.anchored(kind, lambda anchor: anchor + self.flow_collection(path, column, kind))

    def flow_collection(self, path, column, kind):
        pad = " " * (column + 2)
        items = [f"<<: {alias}"] if kind is dict and (alias := self.alias(dict)) else []
        for index in range(self.rng.randint(0 if path else 1, 3)):
            here, name = self.key(path) if kind is dict else ((*path, index), None)
            lead = "" if name is None else f"{name}: "
            items.append(self.entry(here, lambda here=here, lead=lead: lead + self.flow(here, column + 2)))
        last = "," if items and self.rng.random() < 0.2 else ""
        if self.rng.random() < 0.3:
            ends = [*[","] * (len(items) - 1), last]
            body = "\n" + "".join(f"{pad}{item}{end}{self.remark()}\n" for item, end in zip(items, ends, strict=False))
            body += pad[1:]
        else:
            body = self.rng.choice([", ", ", ", ","]).join(items) + last
        return "{" + body + "}" if kind is dict else f"[{body}]"


def saved(text, rng):
    """The text as some editor would save it, and the encoding."""
    newline = rng.choice(["\n", "\n", "\r\n", "\r"])
    encoding, bom = rng.choice([("utf-8", "")] * 4 + [("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-32-be", "")])
    return (bom + text.replace("\n", newline)).encode(encoding), encoding


def places(data, path=()):
    yield path, data
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for step, child in children:
        yield from places(child, (*path, step))


def random_edit(rng, data, under=()):
    path, here = rng.choice([place for place in places(data) if place[0][: len(under)] == under])
    value = rng.choice(VALUES)
    options = [Set(path, value)] if path or here else []
    if len(path) > len(under):
        options.append(Remove(path))
    if here is None or isinstance(here, list):
        options += [Append(path, value)] * 2
    if not (here and isinstance(here, list)):
        options.append(Set((*path, rng.choice(["new", "no", "1.10"])), value))
        if not (isinstance(here, dict) and "entry" in here):
            options.append(Set((*path, "entry", "status"), value))
    return rng.choice(options)


def edited(data, edit, depth=0):
    if depth == len(edit.path):
        return copy.deepcopy([*(data or []), edit.value] if isinstance(edit, Append) else edit.value)
    step = edit.path[depth]
    data = copy.copy(data) if isinstance(step, int) or isinstance(data, dict) else {}
    if isinstance(edit, Remove) and depth == len(edit.path) - 1:
        del data[step]
    else:
        data[step] = edited(data[step] if isinstance(step, int) else data.get(step), edit, depth + 1)
    return data


def random_edits(rng, data, under=()):
    """Up to four edits that fit the data, and the data after them."""
    edits = []
    for _ in range(rng.randint(1, 4)):
        edits.append(random_edit(rng, data, under))
        data = edited(data, edits[-1])
    return edits, data
