import pytest

from gateway.core.settings.authority import Fact
from gateway.errors import HitlError
from gateway.store.state import known_settings, secrets_file
from gateway.store.state.known_settings import Address, KnownSettings, Operator

KNOWN = """{"serial": "s1", "facts": {"sam": {"words": "Sam, an operator", "mark": "m", "engagements": ["*"]}},
"operators": {"sam": {"engagements": ["*"], "addresses": [{"channel": "sms", "address": "+1", "options": {"a": "b"}}]}},
"former": {"old": {"channel": "sms", "address": "+2", "options": {}}}}"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_secrets_read_the_same_however_they_are_saved(tmp_path, encoding, bom, newline):
    (tmp_path / secrets_file.FILE_NAME).write_bytes(f"{bom}A='sämple'{newline}B=2{newline}".encode(encoding))
    assert secrets_file.read_secrets(tmp_path) == {"A": "sämple", "B": "2"}


def test_only_a_comment_after_the_quotes_is_no_part_of_a_secret(tmp_path):
    (tmp_path / secrets_file.FILE_NAME).write_text("A='a'  # checked\nB=\"b\" # too\nC=c #1\nD='d' #2'\n")
    assert secrets_file.read_secrets(tmp_path) == {"A": "a", "B": "b", "C": "c #1", "D": "d' #2"}


def test_secrets_in_a_legacy_encoding_are_refused(tmp_path):
    (tmp_path / secrets_file.FILE_NAME).write_bytes("A=sämple".encode("cp1252"))
    with pytest.raises(HitlError, match="Save it as UTF-8"):
        secrets_file.read_secrets(tmp_path)


def test_the_known_settings_of_release_0_2_0_open(tmp_path):
    (tmp_path / known_settings.FILE_NAME).write_text(KNOWN)
    assert known_settings.read(tmp_path) == KnownSettings(
        "s1",
        {"sam": Fact("Sam, an operator", "m", ("*",))},
        {"sam": Operator(("*",), [Address("sms", "+1", {"a": "b"})])},
        {"old": Address("sms", "+2", {})},
    )


@pytest.mark.parametrize("damaged", ["", "[]", KNOWN[:50], KNOWN.replace('"former"', '"other"')])
def test_damaged_known_settings_count_as_none(tmp_path, damaged):
    (tmp_path / known_settings.FILE_NAME).write_text(damaged)
    assert known_settings.read(tmp_path) is None
