import json

from tests.delivery.kit import DANA
from tests.support.passkey_kit import DEVICES

PASSKEYS = [DEVICES["dana"].key.to_json()]
POLICY = {"approvers": ["dana"], "require": "passkey"}


def test_a_text_offers_only_refusals_and_an_approval_by_reply_gets_the_page(office, twilio):
    office.set(dana={"sms": DANA, "passkeys": PASSKEYS}, policy=POLICY)
    office.halt()
    text = twilio.messages[0]
    for said in (text.body, office.reply(f"fine {text.code}")):
        assert "REJECT" in said and "APPROVE" not in said
    refusal = office.reply(f"APPROVE {text.code}")
    assert "passkey" in refusal and refusal.endswith(text.link) and office.status() == "pending"
    assert office.reply(f"REJECT {text.code}").startswith("Recorded: you rejected")


def test_a_chat_has_no_approve_button(office, telegram):
    office.set(dana={"telegram": "42", "passkeys": PASSKEYS}, policy=POLICY, channels={"telegram": telegram.settings})
    office.halt()
    sent = json.dumps(telegram.messages[0], default=vars)
    assert "Reject" in sent and '"Approve"' not in sent and "APPROVE" not in sent
