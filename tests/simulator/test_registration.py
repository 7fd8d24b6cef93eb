import base64
import gzip
import json

import pytest
from simulator.bot import outcome

PATH = "/oauth/v1/app/registration"
BEGIN = {
    "action": "begin",
    "archetype": "PersonalAgent",
    "auth_method": "client_secret",
    "request_user_info": "open_id",
}


class Scan:
    def __init__(self, http):
        self.http = http
        begun = http.post(PATH, data=BEGIN).json()
        self.link, self.code = begun["verification_uri_complete"], begun["device_code"]

    def poll(self):
        response = self.http.post(PATH, data={"action": "poll", "device_code": self.code})
        return response.status_code, response.json()


@pytest.fixture
def scan(bot):
    return Scan(bot.http)


def test_an_approved_scan_gives_a_working_app_with_the_default_template(bot, sim, scan):
    assert scan.poll() == (400, {"error": "authorization_pending"})
    app = sim.approve_scan()
    user_info = {"open_id": sim.user, "tenant_brand": "feishu"}
    granted = {"client_id": app.app_id, "client_secret": app.secret, "user_info": user_info}
    assert scan.poll() == (200, granted)
    assert not app.scopes & {"im:message.urgent", "im:message.group_msg"}

    bot.log_in(app)
    assert bot.post("hello").chat_id == sim.say("hi").chat_id
    assert outcome(bot.send("hello", to=sim.group)) == (400, 230002)
    sim.invite(app)
    assert outcome(bot.send("hello", to=sim.group)) == (200, 0)


def test_addons_decide_what_the_app_gets(sim, scan):
    addons = {"preset": False, "scopes": {"tenant": ["im:resource", "im:misspelt"]}}
    packed = base64.urlsafe_b64encode(gzip.compress(json.dumps(addons).encode())).decode()
    with pytest.raises(ValueError, match="malformed"):
        sim.approve_scan(f"{scan.link}&addons=e30")
    app = sim.approve_scan(f"{scan.link}&addons={packed.rstrip('=')}")
    assert (app.scopes, app.events, app.callbacks) == ({"im:resource"}, set(), set())


def test_a_client_id_amends_that_app(sim, scan):
    sim.unconfigure_callbacks()
    assert sim.approve_scan(f"{scan.link}&clientID={sim.app.app_id}") is sim.app
    assert sim.app.callbacks == {"card.action.trigger"}


def test_denied_and_expired_scans(bot, sim, scan, clock):
    sim.deny_scan()
    assert scan.poll() == (400, {"error": "access_denied"})
    late = Scan(bot.http)
    clock.now += 600
    assert late.poll() == (400, {"error": "expired_token"})
    with pytest.raises(ValueError, match="expired"):
        sim.approve_scan(late.link)


def test_the_request_must_be_form_encoded(bot):
    assert bot.http.post(PATH, json=BEGIN).status_code == 400


def test_only_the_pages_own_post_approves(bot, sim, scan):
    verdict = {"verdict": "approve"}
    assert "Approve" in bot.http.get(f"{scan.link}&verdict=approve").text
    foreign = bot.http.post(scan.link, data=verdict, headers={"Origin": "http://localhost:1"})
    assert foreign.status_code == 403
    assert scan.poll()[0] == 400
    bot.http.post(scan.link, data=verdict, headers={"Origin": sim.url})
    assert scan.poll()[0] == 200


def test_the_link_opens_a_page_that_approves(browser, scan):
    with browser.new_page() as page:
        page.goto(f"{scan.link}&name=<b>hitl</b>")
        assert "<b>hitl</b>" in page.get_by_role("heading").inner_text()
        page.get_by_role("button", name="Approve").click()
        assert "Approved" in page.get_by_role("status").inner_text()
    assert "client_secret" in scan.poll()[1]
