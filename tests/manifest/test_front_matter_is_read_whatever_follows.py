import pytest

from gateway.errors import HitlError
from gateway.yamldoc import parse_file, to_data


def test_nul_bytes_after_the_front_matter_do_not_change_its_encoding():
    assert to_data(parse_file(b"---\na: bc\n---\n:\0", "state.md").root) == {"a": "bc"}


def test_nul_bytes_in_the_front_matter_are_refused():
    with pytest.raises(HitlError, match="NUL bytes"):
        parse_file(b"---\nab:\0c\0\n---\n", "state.md")
