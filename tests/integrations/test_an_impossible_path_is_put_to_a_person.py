import pytest

from gateway.integrations.claude_code.patterns import covers


@pytest.mark.parametrize("path", ["prod/a\0.txt", "dev/\ud800", "~\0"])
def test_a_path_that_no_file_can_have_is_covered(path):
    assert covers("Write(prod/**)", "Write", {"file_path": path}, "/sample")
