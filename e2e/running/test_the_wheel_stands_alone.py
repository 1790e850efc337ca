import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from e2e.support.demo import demo
from tests.support import web


def build(source, target, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    [built] = folder.iterdir()
    return built


def test_the_demo_runs_from_a_wheel_made_from_the_source_archive(tmp_path):
    with tarfile.open(build(Path(__file__).parents[2], "sdist", tmp_path / "sdist")) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    [source] = (tmp_path / "source").iterdir()
    with zipfile.ZipFile(build(source, "wheel", tmp_path / "wheel")) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"gateway", "notifiers"}
        wheel.extractall(tmp_path / "site")

    env = {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "from gateway.web.templating import asset_folder; print(asset_folder('static'))"]
    found = subprocess.run(where, cwd=tmp_path, env={**os.environ, **env}, capture_output=True, text=True)
    assert found.stdout.strip() == str((tmp_path / "site/gateway/static").resolve())
    with demo(tmp_path, "--listen", "127.0.0.1:0", env=env) as running:
        link = running.link("new online shop")
        assert web.get(link.split("/r/")[0] + "/static/base.css").status_code == 200
        running.answer(link, "approve")
        running.says("approved design-signoff, so the run moves on")
        running.end()
