import pytest
from playwright.sync_api import expect

from moderation.operations.supervisor import FETCHERS
from tests.helpers import making
from tests.helpers.origin import SIGNATURE, answer, offering
from tests.helpers.serving import Platform, eventually, serve

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def origin():
    with offering() as origin:
        yield origin


@pytest.fixture(scope="module")
def server(data, origin):
    hosts = {"CAPTIONWATCH_FETCH_HOSTS": f"127.0.0.1:{origin.server_port}", "CAPTIONWATCH_WEBHOOK_PRIVATE": "127.0.0.1"}
    with serve(data, "--workers", "1", **hosts) as server:
        yield server


def test_a_failed_fetch_goes_to_a_person_and_slow_ones_hold_up_no_reading(page, server, data, origin):
    platform = Platform(data, server.address, ["加微信"])

    def send(response, reference):
        form = {"url": origin.offer(response), "reference": reference}
        return platform.call("POST", "/api/v1/videos", data=form).json()["id"]

    def stall(connection):
        connection.write(answer(Content_Length=1000))
        origin.closing.wait()

    platform.result(send(answer(status=403), "post/7"))
    page.goto("/queue/")
    page.locator("[data-item] .name").click()
    expect(page.get_by_text("The server answered with status 403.")).to_be_visible()
    expect(page.locator("#player")).to_be_hidden()
    assert SIGNATURE not in page.content()

    stalled = [send(stall, f"slow/{number}") for number in range(FETCHERS)]
    eventually(lambda: origin.asked.total() > FETCHERS)
    assert platform.result(platform.send(making.DEMO.read_bytes()))["scan"] == "complete"
    assert {platform.video(uid)["state"] for uid in stalled} == {"waiting"}
