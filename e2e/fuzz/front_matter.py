"""Any Markdown file gives front matter or a named error, and an edit leaves what follows it alone."""

from gateway.yamldoc import Map, Set, SpliceError, YamlError, parse_file, splice, to_data


def seeds():
    text = "---\nstatus: halted\nphases:\n  a: {status: done}\n---\n# Notes\n\n---\nb: c\n"
    yield from (text.encode(codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-32"))
    yield from (text.replace("\n", "\r\n").encode(), b"---\na: |\n  b\n...\n\xff", b"# Notes\n", b"a: b\n")


def check(data):
    try:
        doc = parse_file(data, "state.md")
    except YamlError as error:
        assert error.problem.cure
        return
    if doc.root is not None and not isinstance(doc.root, Map):
        return
    try:
        edited = splice(doc, [Set(("added",), "a\n---\nb")])
    except SpliceError:
        return
    assert to_data(parse_file(edited, "state.md").root) == {**(to_data(doc.root) or {}), "added": "a\n---\nb"}
