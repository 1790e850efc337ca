import random

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.yamldoc import Set, parse, splice, to_data
from tests.support.yaml_layouts import BEGIN, END, Writer, random_edits, saved

seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)
seeds = st.integers(0, 2**32)


@seeded
@given(seeds)
def test_every_byte_outside_the_edited_entry_stays(seed):
    rng = random.Random(seed + 1)
    snapshot = Writer(random.Random(seed), anchors=False)
    snapshot.document()
    marked = rng.randrange(len(snapshot.paths))
    text = Writer(random.Random(seed), anchors=False, marked=marked).document()
    # Block text that ends a file without a newline needs its header changed, which has a test of its own.
    if rng.random() < 0.3 and not text.replace(END, "").endswith("still text\n"):
        text = "".join(text.rsplit("\n", 1))
    data, encoding = saved(text, rng)
    before, rest = data.decode(encoding).split(BEGIN)
    entry, after = rest.split(END)
    doc = parse((before + entry + after).encode(encoding))
    edits, expected = random_edits(rng, to_data(doc.root), under=snapshot.paths[marked])

    result = splice(doc, edits)

    assert to_data(parse(result).root) == expected
    assert result.startswith(before.encode(encoding))
    assert result.endswith(after.encode(encoding))
    assert len(result) >= len((before + after).encode(encoding))


@seeded
@given(seeds)
def test_edits_anywhere_change_only_their_own_data_even_among_anchors(seed):
    rng = random.Random(seed)
    text = Writer(rng, anchors=True).document()
    data, encoding = saved(text if rng.random() < 0.7 else text.removesuffix("\n"), rng)
    doc = parse(data)
    edits, expected = random_edits(rng, to_data(doc.root))

    result = splice(doc, edits)

    assert to_data(parse(result).root) == expected
    # The orchestrator's reader, which is stricter about anchors, must still take it.
    yaml.compose(result.decode(encoding), yaml.SafeLoader)


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_encoding_and_its_mark_stay(encoding, bom):
    text = bom + "client: Zoë\r\nstatus: waiting\r\n"
    assert splice(parse(text.encode(encoding)), [Set(("status",), "done")]) == text.replace("waiting", "done").encode(
        encoding
    )
