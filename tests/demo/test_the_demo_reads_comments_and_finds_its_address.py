import pytest

from gateway.demo.lan import interfaces, lan_address
from gateway.demo.sample import Sample
from gateway.errors import HitlError


def design(comment):
    gate = {"gate": "g", "status": "changes_requested", "comment": comment, "values": {}}
    gates = [{**gate, "earlier_comments": [], "artifact_comments": []}]
    return Sample("harbor-books").work("design", {"gates": gates, "phases": [{"id": "design", "gate": "g"}]})


@pytest.mark.parametrize(
    ("comment", "weeks", "rate"),
    [
        ("Make the pilot 6 weeks", 6, 900),
        ("Take the pilot from 3 to 5 weeks and the rate to 1,050.", 5, 1050),
        ("A pilot of eight weeks instead of three", 8, 900),
        ("A pilot of 26 weeks", 26, 900),
        ("Make the pilot 0 weeks, or 99999", 3, 900),
        ("Mention the 4 cafés {{ 7 * 7 }}", 3, 900),
    ],
)
def test_a_figure_in_a_comment_changes_the_work(comment, weeks, rate):
    files = design(comment).files
    assert f"weeks: {weeks}\n".encode() in files["contracts/design.yaml"]
    assert f"day_rate: {rate}\n".encode() in files["contracts/design.yaml"]
    assert comment[:20].encode() in files["assets/plan.md"]
    assert (files["assets/timeline.png"] == design("Other").files["assets/timeline.png"]) == (weeks == 3)


def test_wifi_is_preferred_to_tunnels_and_bridges():
    found = {"lo0": "127.0.0.1", "utun3": "10.8.0.2", "docker0": "172.17.0.1", "en5": "169.254.3.3"}
    assert lan_address({**found, "en0": "192.168.1.20"}) == "192.168.1.20"
    with pytest.raises(HitlError, match="--listen"):
        lan_address({"lo0": "127.0.0.1"})


def test_the_interfaces_of_this_machine_can_be_read():
    assert "127.0.0.1" in dict(interfaces()).values()
