"""Runs one target under atheris: python -m e2e.fuzz TARGET SECONDS FOLDER."""

import importlib
import shutil
import sys
import tempfile
from pathlib import Path

import atheris


def main(path, seconds, folder):
    name = path.replace("/", ".")
    # The fuzzer runs no exit handlers, so each run clears away the files of the last.
    scratch = Path(folder, f"{name}.scratch").absolute()
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    tempfile.tempdir = str(scratch)
    with atheris.instrument_imports(include=["gateway"]):
        target = importlib.import_module(f"e2e.fuzz.{name}")
    corpus = Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={seconds}", "-max_len=2048", "-timeout=10", f"-artifact_prefix={corpus}-"]
    atheris.Setup([name, str(corpus), *flags], target.check)
    atheris.Fuzz()


main(*sys.argv[1:])
