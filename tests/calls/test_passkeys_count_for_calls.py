from datetime import UTC, datetime

import pytest

from gateway.services.access.links import review_link
from tests.support.calls import name_of
from tests.support.passkey_kit import DEVICES, settings, signed_form
from tests.support.review_site import Reviewer

POLICY = "match: {tool: refund}, approvers: [dana]"


@pytest.fixture(autouse=True)
def real_time(shop):
    shop.time = datetime.now(UTC).replace(microsecond=0)


def test_a_signed_approval_proceeds_only_while_its_key_is_pinned(shop):
    shop.configure(settings(POLICY))
    shop.add()
    dana = Reviewer(shop)
    shop.ask()
    assert shop.decide().kind != "accepted"
    dana.url = f"/r/{review_link(shop.gateway, 'dana', 'shop', name_of('r-1'), 1).token}"
    assert dana.client.post(dana.url, data=signed_form(dana, DEVICES["dana"])).status_code == 303
    shop.configure(settings(POLICY, dana=DEVICES["lee"].pinned(), lee=DEVICES["dana"].pinned()))
    assert not shop.permit()
    shop.configure(settings(POLICY))
    assert shop.permit()


def test_the_gateways_signature_alone_approves_no_call(shop):
    shop.configure(settings(POLICY, require=False))
    shop.approved()
    shop.configure(settings(POLICY))
    refused = shop.permit()
    assert (refused.next, refused.taken) == ("repair", False) and "passkey" in refused.problems[0]
