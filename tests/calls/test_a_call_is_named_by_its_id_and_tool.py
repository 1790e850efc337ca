import pytest

from gateway.errors import HitlError
from gateway.services import operate
from tests.support.calls import name_of
from tests.support.proof_kit import hitl

NAMED = "all `r-1` of `refund`"


def test_notices_name_it_to_the_caller_the_board_and_an_auditor(shop):
    shop.ask()
    shop.file(".yaml").unlink()
    shop.tend()
    snapshot = shop.gateway.snapshot("shop", name_of("r-1"))
    for said in (*shop.permit().notices, *map(str, snapshot.notices), hitl(shop.root, "verify", "--json").out):
        assert f"The record of c{NAMED} was restored" in said
    assert len(shop.permit().notices) == len(snapshot.notices) == 1


def test_a_refused_act_names_it(shop):
    shop.approved()
    sam = shop.gateway.settings.people["sam"]
    with pytest.raises(HitlError, match=f"^C{NAMED} is not waiting"):
        operate.remind(
            shop.gateway, "shop", name_of("r-1"), by=sam, via="board", reason="A sample reason.", person="dana"
        )
