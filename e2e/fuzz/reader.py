"""Any bytes give a document or a named error, and whatever was read can be written and read back."""

import random
from pathlib import Path

import yaml

from gateway.yamldoc import YamlError, emit, parse, to_data
from tests.support.yaml_layouts import Writer

MANIFESTS = Path(__file__).parents[2] / "tests" / "manifests"
RARE_SYNTAX = [
    b"? a\n: b\n? c\nd: [e: f, ? g, {h}, i: ]\n",
    b"- - &a !t a\n  - |2+\n     b\n\n- ? k\n  : - *a\n- !!map &m\n  &k x: >\n  y:\n- *k : *m\n",
    b'{"a": {"b":1},\n\t"c": [\n\t\t2\n\t]\n}',
]


def seeds():
    yield from (path.read_bytes() for path in sorted(MANIFESTS.glob("*.yaml")))
    yield from (Writer(random.Random(seed), anchors=True).document().encode() for seed in range(60))
    yield from RARE_SYNTAX


def check(data):
    try:
        value = to_data(parse(data).root)
    except YamlError as error:
        assert error.problem.line
        assert error.problem.cure
        return
    text = emit(value)
    assert to_data(parse(text.encode()).root) == value
    assert yaml.safe_load(text) == value
