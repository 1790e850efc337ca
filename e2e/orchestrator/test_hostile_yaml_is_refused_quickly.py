import subprocess
import sys
from pathlib import Path

import pytest

READ_UNDER_CAPS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
from gateway.yamldoc import YamlError, parse, to_data
try:
    to_data(parse(sys.stdin.buffer.read()).root)
    print("read")
except YamlError as error:
    print(error)
"""


def doubling(first, template):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {template.format(n=n)}\n" for n in range(40))


def keys(count):
    return "{" + ", ".join(f"k{n}: 1" for n in range(count)) + "}"


INPUTS = {
    "deep flow": (lambda: "[" * 5_000_000, "deeper than"),
    "deep block": (lambda: "- " * 5_000_000, "deeper than"),
    "deep by aliases": (lambda: "- &a []\n" + "".join(["- &b [*a]\n- &a [*b]\n"] * 10_000), "deeper than"),
    "billion laughs": (lambda: doubling("lol", "[*a{n}, *a{n}, *a{n}]"), "repeat more than"),
    "doubling merges": (lambda: doubling("{k: 1}", "{{<<: [*a{n}, *a{n}]}}"), "repeat more than"),
    "wide merges": (lambda: f"- &a {keys(5000)}\n" + "- {<<: *a}\n" * 50_000, "repeat more than"),
    "nested merges": (lambda: "{<<: " * 90 + keys(50_000) + "}" * 90, "repeat more than"),
    "a long text repeated": (lambda: f"- &a {'x' * 1_000_000}\n" + "- *a\n" * 100_000, "repeat more than"),
    "tag directives": (lambda: "".join(f"%TAG !t{n}! x\n" for n in range(500_000)) + "---\n", "%TAG"),
    "too many values": (lambda: "[" + "1," * 10_000_000 + "]", "more than 2,000,000"),
    "40 MB": (lambda: "a: " + "x" * 40_000_000, "limit of 32 MiB"),
    "a real 3 MB": (lambda: "".join(f"p{n}:\n  status: done\n  files: [a.md]\n" for n in range(80_000)), "read"),
}


@pytest.mark.parametrize(("make", "words"), INPUTS.values(), ids=INPUTS)
def test_the_reader_answers_within_its_memory_and_cpu(make, words):
    done = subprocess.run(
        [sys.executable, "-c", READ_UNDER_CAPS],
        input=make().encode(),
        capture_output=True,
        cwd=Path(__file__).parents[2],
    )
    assert done.returncode == 0, done.stderr.decode()
    assert words in done.stdout.decode()
