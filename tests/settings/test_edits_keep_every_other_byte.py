import pytest

from gateway.cli.options import source
from gateway.errors import HitlError
from gateway.services.settings_edits import additions, edit_settings, spelled
from gateway.yamldoc import Set

TEXT = b"# Ours\r\nPeople:\r\n    sam: {name: Sam,   operator: yes}   # sample\r\ngroups: {leads: sam}\r\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "kept.yaml").write_bytes(TEXT)
    (tmp_path / "hitl.yaml").symlink_to("kept.yaml")
    return tmp_path / "hitl.yaml"


def add_dana(root):
    return [Set(spelled(root, "people", "dana"), {"name": "Dana"}), *additions(root, ("groups", "leads"), ["dana"])]


def test_an_edit_follows_the_files_own_spelling_and_line_ends(file):
    settings = edit_settings(source(file, None), add_dana)
    assert (settings.file, list(settings.people)) == (file, ["sam", "dana"])
    assert file.is_symlink()
    added = b"    dana:\r\n        name: Dana\r\ngroups: {leads: [sam, dana]}"
    assert file.read_bytes() == TEXT.replace(b"groups: {leads: sam}", added)


def test_settings_that_would_not_load_are_not_written(file):
    with pytest.raises(HitlError, match=r"hitl\.yaml: Nothing was changed.*`lee`, who is not in `people`"):
        edit_settings(source(file, None), lambda root: additions(root, ("groups", "leads"), ["lee"]))
    assert file.read_bytes() == TEXT
    assert sorted(path.name for path in file.parent.iterdir()) == ["hitl.yaml", "kept.yaml"]


def test_a_save_by_someone_else_meanwhile_is_kept(file):
    def save_once(_):
        if b"listen" not in file.read_bytes():
            file.write_bytes(TEXT + b"listen: 9000\r\n")

    settings = edit_settings(source(file, None), add_dana, check=save_once)
    assert (settings.port, list(settings.people)) == (9000, ["sam", "dana"])
