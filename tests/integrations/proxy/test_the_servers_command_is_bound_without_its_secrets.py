import shlex

import pytest

from gateway.integrations.proxy.server_name import server_name


@pytest.fixture
def name(tmp_path, monkeypatch):
    monkeypatch.chdir("/")
    return lambda command, memory="memory": server_name(shlex.split(command), tmp_path / memory)


@pytest.mark.parametrize(
    "command",
    [
        "npx -y @modelcontextprotocol/server-filesystem@2026.1.14 '/srv/my files'",
        "python -m shop --keyspace production --no-auth --url https://shop.example:8443/api",
        "docker run -i --rm -e GITHUB_TOKEN ghcr.io/sample/server:v2",
    ],
)
def test_a_plain_command_is_shown_whole(name, command):
    assert name(command) == f"{command} (in /)"


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("s --token SAMPLE --stage prod", "s --token ... --stage prod"),
        ("s --api-key=SAMPLE", "s --api-key=..."),
        ("s -p SAMPLE -pSAMPLE -u dana:SAMPLE", "s -p ... -p... -u ..."),
        ("env AWS_ACCESS_KEY_ID=SAMPLE STAGE=prod s", "env AWS_ACCESS_KEY_ID=... STAGE=prod s"),
        ("s postgres://dana:SAMPLE@/SAMPLE@prod/shop", "s postgres://...@prod/shop"),
        ("s 'dana:SAMPLE@tcp(prod)/shop'", "s 'dana:...@tcp(prod)/shop'"),
        ("s 'https://prod/mcp?apiKey=SAMPLE'", "s 'https://prod/mcp?apiKey=...'"),
        ("s --header 'Authorization: Basic SAMPLE'", "s --header 'Authorization: ...'"),
        ("""s '{"password": "SAMPLE"}'""", """s '{"password": ...'"""),
        ("sh -c 's --password SAMPLE'", "sh -c 's --password ...'"),
        ("s ghp" + "_SAMPLE" + "x" * 30, "s ..."),
        ("s https://prod/0SAMPLE0123456789abcdef/mcp", "s https://prod/.../mcp"),
    ],
)
def test_a_secret_is_hidden_and_still_bound(name, command, shown):
    assert name(command).startswith(f"{shown} (in /) #")
    assert name(command) == name(command) != name(command.replace("SAMPLE", "OTHERS"))
    assert name(command) != name(command, "another machine")


def test_the_value_of_a_secret_variable_is_hidden(name, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "sample words")
    assert name("s 'sample words'").startswith("s ... (in /) #")


def test_the_working_folder_is_bound(name, monkeypatch):
    monkeypatch.chdir("/usr")
    assert name("./server") == "./server (in /usr)"
