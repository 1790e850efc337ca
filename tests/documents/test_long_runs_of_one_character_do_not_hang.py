"""Each input is long enough to take many minutes if the work grew with its square."""

from gateway.documents import encoding
from gateway.documents.layout.mock_up import MockUp
from gateway.documents.readers.sheets.references import moved
from gateway.presentation.results import to_json
from gateway.store.state.secrets_file import FILE_NAME, read_secrets
from tests.web.review.test_artifacts_read_safely import stored

LONG = 1_000_000


def test_letters_in_a_file_of_unknown_encoding():
    assert encoding.decode(b"Gr\xf6\xdfe " + b"a" * LONG).encoding == "WINDOWS-1252"


def test_unclosed_addresses_in_a_mock_up():
    for run in ("url(", 'url("', "@import ", "/*", "'", "@media ", "width: "):
        page = f"<style>{run * (LONG // 10)}</style>"
        mock_up = MockUp(page, stored("a.html", page), [])
        assert mock_up.html.startswith("<style>") and not mock_up.is_for_a_desktop


def test_open_brackets_in_a_formula():
    assert moved("A1+" + "[" * LONG, 1, 1) == "B2+" + "[" * LONG


def test_spaces_in_a_secret(tmp_path):
    (tmp_path / FILE_NAME).write_text(f" A = x{' ' * LONG}y ")
    assert read_secrets(tmp_path) == {"A": f"x{' ' * LONG}y"}


def test_a_pattern_of_artifacts_is_refused(world):
    world.add(manifest=f"hitl_gates:\n  go: {{status: halted, artifacts: ['*/{'[' * 100_000}']}}\n")
    report = world.check()
    assert report.exit_code == 13 and "over 1,000 characters" in to_json(report)["problems"][0]
