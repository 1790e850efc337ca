from pathlib import Path

import pytest

from gateway.yamldoc import Append, Remove, Set, SpliceError, parse, splice

MANIFESTS = Path(__file__).parents[1] / "manifests"
NEW = Set(("h", "g", "s"), "ok")
BLOCK = "h:\n  g:\n    s: ok\n"

CASES = {
    "empty file": ("", [NEW], BLOCK),
    "only a comment": ("# c", [NEW], "# c\n" + BLOCK[:-1]),
    "only markers": ("---\n...\n", [NEW], f"---\n{BLOCK}...\n"),
    "empty root": ("{}\n", [NEW], BLOCK),
    "empty parent": ("h:\nz: 1\n", [NEW], BLOCK + "z: 1\n"),
    "null parent with a comment": ("h: ~  # c\n", [NEW], "h:  # c\n  g:\n    s: ok\n"),
    "scalar parent": ("h:\n  g: pending\n", [NEW], BLOCK),
    "indentation is followed": ("a:\n    b: 1\n", [NEW], "a:\n    b: 1\nh:\n    g:\n        s: ok\n"),
    "comments stay with their key": (
        "h:\n  a: 1\n    # of a\n\n# of z\nz: 1\n",
        [NEW],
        "h:\n  a: 1\n    # of a\n  g:\n    s: ok\n\n# of z\nz: 1\n",
    ),
    "crlf without a final newline": ("\ufeffé: 😀\r\nh: {}", [NEW], "\ufeffé: 😀\r\nh:\r\n  g:\r\n    s: ok"),
    "flow stays flow": ("h: {a: 1} # c\n", [NEW], "h: {a: 1, g: {s: ok}} # c\n"),
    "json stays json": ('{\n  "a": 1\n}\n', [NEW], '{\n  "a": 1,\n  "h": {"g": {"s": "ok"}}\n}\n'),
    "ambiguous ids are quoted": ("010: a\n", [Set(("010",), "b"), Set(("1.10",), "no")], '010: b\n"1.10": "no"\n'),
    "equal values keep their text": ("a: 'x'\nb: 010\n", [Set(("a",), "x"), Set(("b",), "010")], "a: 'x'\nb: 010\n"),
    "true is not one": ("a: 1\n", [Set(("a",), True)], "a: true\n"),
    "a map is set key by key": (
        "a:\n  b: 1 # c\n  d: 2\n",
        [Set(("a",), {"b": 1, "e": 3})],
        "a:\n  b: 1 # c\n  e: 3\n",
    ),
    "block text is replaced whole": ("a: | # c\n  x\n\nb: 1\n", [Set(("a",), "z")], "a: z # c\n\nb: 1\n"),
    "unended block text keeps its value": ("a: |\n  x", [Set(("b",), 1)], "a: |-\n  x\nb: 1"),
    "absent keys are not removed": ("a: 1\n", [Remove(("b",)), Remove(("a", "b")), Remove(("c", 0))], "a: 1\n"),
    "the last key leaves a map": ("h: # c\n  a: 1\nz: 1\n", [Remove(("h", "a"))], "h: {} # c\nz: 1\n"),
    "the key beside a dash": ("- a: 1\n  b: 2\n", [Remove((0, "a"))], "- b: 2\n"),
    "from flow": ("[a, b, c, d]\n", [Remove((0,)), Remove((2,))], "[b, c]\n"),
    "an item takes its comment": ("- a # 1\n- a # 2\n", [Remove((0,))], "- a # 2\n"),
    "append at the list's indentation": ("h:\n- a\nz: 1\n", [Append(("h",), {"g": 1})], "h:\n- a\n- g: 1\nz: 1\n"),
    "append, then edit the item": ("h: []\n", [Append(("h",), {}), Set(("h", 0, "g"), 1)], "h:\n  - g: 1\n"),
    "at an alias": ("a: &a {s: x}\nb: *a\n", [Set(("b", "s"), "z")], "a: &a {s: x}\nb: {<<: *a, s: z}\n"),
    "at a merged key": ("a: &a {s: x}\nb:\n  <<: *a\n", [Set(("b", "s"), 1)], "a: &a {s: x}\nb:\n  <<: *a\n  s: 1\n"),
    "removing a merged key": (
        "a: &a {s: x, t: 010}\nb: {<<: *a, u: 1}\n",
        [Remove(("b", "s"))],
        "a: &a {s: x, t: 010}\nb: {u: 1, t: 010}\n",
    ),
    "at a used anchor": (
        "a: &a\n  s: x # c\nb: *a\n",
        [Set(("a", "s"), "z")],
        "a:\n  <<: &a\n    s: x # c\n  s: z\nb: *a\n",
    ),
    "at an unused anchor": ("a: &a\n  s: x\n", [Set(("a", "s"), "z")], "a: &a\n  s: z\n"),
    "at an anchored scalar": ("a: &a x\nb: *a\nc: *a\n", [Set(("a",), "z")], "a: z\nb: &a x\nc: *a\n"),
    "a comment touching a quote": ('a: "q"# c\n', [Set(("a",), "z")], "a: z # c\n"),
    "a blank line of tabs": ("a: x\n \t\nb: 1\n", [Set(("a",), [1])], "a: [1]\nb: 1\n"),
    "after an empty flow value": ("[a: ]\n", [Append((), 1)], "[a: , 1 ]\n"),
    "a wrapped key without a value": ("{a\n b}\n", [Set(("a b",), 1)], "{? a\n b: 1}\n"),
    "a key that starts with a colon": ("? a\n:b: 1\n", [Remove((":b",))], "? a\n"),
}


@pytest.mark.parametrize(("before", "edits", "after"), CASES.values(), ids=CASES)
def test_the_edit_is_as_a_careful_person_would_make_it(before, edits, after):
    assert splice(parse(before.encode()), edits).decode() == after


def test_a_decision_lands_between_the_comments_of_a_real_manifest():
    before = (MANIFESTS / "phase-map.yaml").read_bytes()
    entry = {"status": "approved", "round": 2, "decided_by": ["dana"], "comment": "ok\nstatus: rejected"}
    edits = [Set(("hitl_approvals", "design-signoff", key), value) for key, value in entry.items()]
    assert splice(parse(before), edits) == before.replace(
        b"hitl_approvals: {}\n",
        b"hitl_approvals:\n  design-signoff:\n    status: approved\n    round: 2\n    decided_by: [dana]\n"
        b'    comment: "ok\\nstatus: rejected"\n',
    )


@pytest.mark.parametrize(
    ("before", "edit", "words"),
    [
        ("a: [1]\n", Set(("a", "b"), 1), "a list stands"),
        ("a: [1]\n", Set(("a", 1), 1), "no list item 1"),
        ("a: text\n", Append(("a",), 1), "not a list"),
        ("a: 1\n", Set(("a",), "\ud800"), "surrogate"),
        ("a: 1\n", Set(("b",) * 101, 1), "deeper than 100"),
        ("a: |+\n  x\nb: 1\n\n", Remove(("b",)), "would change other parts"),
    ],
)
def test_an_edit_that_would_lose_something_is_refused(before, edit, words):
    with pytest.raises(SpliceError, match=words):
        splice(parse(before.encode()), [edit])
