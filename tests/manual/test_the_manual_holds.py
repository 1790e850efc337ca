import re
from pathlib import Path

import pytest

from gateway.cli.options import load
from gateway.core.manifest import read_manifest
from gateway.core.settings import reader
from gateway.core.settings.people import PERSON_KEYS
from gateway.core.settings.policies import POLICY_KEYS
from gateway.yamldoc import parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], link


def test_the_settings_page_has_every_key_and_its_examples_load(tmp_path):
    page = (ROOT / "docs/settings.md").read_text()
    assert [key for key in (*reader.KEYS, *PERSON_KEYS, *POLICY_KEYS) if not re.search(rf"\b{key}[`:]", page)] == []
    for example in blocks("docs/settings.md", "yaml"):
        (tmp_path / "hitl.yaml").write_text(example)
        settings = load(tmp_path / "hitl.yaml", None)
        assert settings.rules or settings.layout.paths


def test_the_manifest_page_s_examples_read():
    whole, fields, _ = blocks("docs/manifest.md", "yaml")
    assert read_manifest(parse(whole.encode())).gate("design-signoff").halts
    indented = "hitl_gates:\n  order:\n" + re.sub("(?m)^(?=.)", "    ", fields)
    assert len(read_manifest(parse(indented.encode())).gate("order").details.fields) == 5
