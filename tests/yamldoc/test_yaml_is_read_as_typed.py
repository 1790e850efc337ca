from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.yamldoc import YamlError, emit, parse, to_data

MANIFESTS = Path(__file__).parents[1] / "manifests"
SAMPLE = "# 顧客\nclient: Zoë 😀\nphases:\n  design:\n    summary: |-\n      one\n      two\n    status: done\n"


def read(text):
    return to_data(parse(text.encode()).root)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", [SAMPLE, SAMPLE.rstrip(), "顧客: x\n" + SAMPLE.partition("\n")[2]])
def test_a_file_saved_another_way_reads_the_same(encoding, bom, newline, text):
    data = (bom + text.replace("\n", newline)).encode(encoding)
    if encoding not in ("utf-8", "utf-32-be") and not bom and not text[0].isascii():
        with pytest.raises(YamlError, match="byte-order mark"):
            parse(data)
        return
    root = parse(data).root
    assert to_data(root) == yaml.safe_load(text)
    assert root.entries["phases"].entries["design"].key_lines == {"summary": 5, "status": 8}


@pytest.mark.parametrize("data", [b"", b"\n", b"# only a comment", b"---\n", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_has_no_root(data):
    assert parse(data).root is None


@pytest.mark.parametrize(
    "text",
    ["010", "1.10", "no", "On", "2026-03-02", "2026-13-45", "+1555", "12:30", "1_000", "0x1f", "1e3", ".nan", "-0"],
)
def test_ambiguous_scalars_stay_text_as_keys_and_values(text):
    assert read(f"{text}: {text}") == {text: text}


def test_unambiguous_scalars_get_their_type():
    assert repr(read("[~, null, TRUE, fAlse, 0, -12, 0.94, '7', 'true']")) == repr(
        [None, None, True, False, 0, -12, 0.94, "7", "true"]
    )
    assert read("9" * 5000) == "9" * 5000


def test_tags_are_ignored():
    assert read("a: !!python/object/apply:print [hello]\nb: !Ref c") == {"a": ["hello"], "b": "c"}


def test_own_keys_beat_merged_ones_and_the_first_merge_beats_the_next():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2, w: 2}\nc: {x: 3, <<: [*a, *b], z: 3, '<<': 4}\n"
    assert read(text)["c"] == {"x": 3, "y": 1, "z": 3, "w": 2, "<<": 4}


@pytest.mark.parametrize(
    ("data", "line", "words"),
    [
        ((MANIFESTS / "duplicate-key.yaml").read_bytes(), 5, "Duplicate key 'status'"),
        (b"1: a\n'1': b\n", 2, "Duplicate key '1'"),
        (b"a: &a {x: 1}\nb:\n  <<: *a\n  x: 2\n  x: 3\n", 5, "Duplicate key 'x'"),
        (b"a: &a {x: 1}\nb:\n  <<: *a\n  <<: *a\n", 4, "Duplicate key '<<'"),
        (b"a: 1\nclient: Zo\xeb\n", 2, "Latin-1"),
        ("a: 1\nb: 2\n".encode("utf-16")[:-1], 2, "cut short"),
        (b"a:\n\tb: 1\n", 2, "tab"),
        (b"a:\n  b: c\n\td: 1\n", 3, "tab"),
        (b"a: 1\r\n<<<<<<< HEAD\r\nb: 1\r\n=======\r\nb: 2\r\n>>>>>>> other\r\n", 2, "conflict markers"),
        (b"a: 1\nb: 2\0\0\0\0", 2, "NUL"),
        (b"\0" * 64, 1, "NUL"),
        ("é: é\nlog: \x1b[31m\n".encode(), 2, "U+001B"),
        (b"a: 1\n---\na: 2\n", 2, "second YAML document"),
        (b"a: 1\n? [b]\n: 2\n", 2, "used as a key"),
        (b"a: {{name}}\n", 1, "used as a key"),
        (b"a: &a [1]\n*a : 2\n", 2, "used as a key"),
        (b"a: 1\nb: *missing\n", 2, "*missing has no anchor"),
        (b"a: &a\n  b: *a\n", 2, "inside its own anchor"),
        (b"a: 1\n<<: 2\n", 2, "merge only maps"),
        (b"a: 1\ntitle: Plan: final\n", 2, "double quotes"),
        (b'a: "open\nb: 2\nc: 3\n', 1, "Close the quotes"),
        (b"a: 1\nb: [x, y\nc: 3\n", 2, "Close each"),
        (b"a: 1\nstray words\nc: 3\n", 2, "key: value"),
        (b"a: 1\nb: !%ed%a0%80 x\n", 2, "tag"),
        (b"[" * 101 + b"]" * 101, 1, "deeper than 100"),
        (b"a: &a " + b"[" * 60 + b"]" * 60 + b"\nb: " + b"[" * 60 + b"*a" + b"]" * 60, 2, "deeper than 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_with_its_line_and_a_cure(data, line, words):
    with pytest.raises(YamlError) as caught:
        parse(data)
    assert words in str(caught.value)
    assert caught.value.problem.line == line
    assert caught.value.problem.cure


def test_the_size_limit_is_exact():
    assert parse(b"a: 1\n", max_bytes=5).root
    with pytest.raises(YamlError, match="limit of 4 bytes"):
        parse(b"a: 1\n", max_bytes=4)


def test_conflict_markers_quoted_in_a_summary_are_text():
    assert read("summary: |\n  <<<<<<< HEAD\n") == {"summary": "<<<<<<< HEAD\n"}


TRICKY = [
    "no",
    "Y",
    "~",
    "<<",
    "=",
    "---",
    "...",
    "a: b",
    "a #b",
    "a:",
    "- a",
    "1e3",
    "\x85",
    "a\u2028 b",
    "\ufeff",
    "a?b",
]
texts = st.text() | st.sampled_from([*TRICKY, "k" * 2000, "😀" * 300]) | st.text("a:# ,[]{}?-'\"\\\n\t.1é")
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=12))
def test_what_is_written_reads_back_the_same_here_and_in_pyyaml(value):
    text = emit(value)
    assert repr(read(text)) == repr(value)
    assert repr(yaml.safe_load(text)) == repr(value)


def test_records_are_written_to_be_read_by_people():
    value = {
        "digest": "sha256:9f",
        "by": ["dana"],
        "at": "2026-03-02",
        "comment": "Looks right.",
        "files": [{"size": 1}],
    }
    assert (
        emit(value) == 'digest: sha256:9f\nby: [dana]\nat: "2026-03-02"\ncomment: Looks right.\nfiles:\n  - size: 1\n'
    )


def test_written_list_items_can_be_joined():
    items = [{"seq": 1, "by": ["dana"]}, "text", ["a"], None]
    assert read("history:\n" + "".join(emit([item]) for item in items)) == {"history": items}


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "\ud800"], ids=ascii)
def test_what_json_cannot_hold_is_not_written(value):
    with pytest.raises(ValueError, match="not a"):
        emit({"a": value})
