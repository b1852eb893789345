"""A batch accounts for every file, whatever becomes of the tab, the session or the network."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import making, steps
from tests.helpers.relay import relay
from tests.helpers.serving import eventually

BATCH_PAGE = re.compile(r"/batches/[^/]+/$")


@pytest.fixture
def network(server, errors):
    with relay(server.address) as network:
        yield network
    errors[:] = [error for error in errors if "Failed to load resource" not in str(error[1])]


@pytest.fixture(scope="module")
def uploader(page, new_page):
    steps.add_user(page, "sender", "Uploader")
    return steps.sign_in(new_page(), "sender")


@pytest.fixture
def tab(uploader, network):
    """The upload page, through the network. Its clock runs, and can be moved on."""
    tab = uploader.context.new_page()
    tab.clock.install()
    tab.goto(f"{network.address}/uploads/")
    yield tab
    tab.close()


@pytest.fixture
def files(tmp_path):
    """Ten names for one video, so that it is read only once."""
    paths = [tmp_path / f"{tmp_path.name} {n}.mp4" for n in range(1, 11)]
    for path in paths:
        path.write_bytes(making.DEMO.read_bytes())
    return paths


def choose(tab, files):
    tab.get_by_label("Choose files").set_input_files(files)


def expect_counts(tab, words):
    expect(tab.locator("#sent-count")).to_have_text(words)


def expect_whole_batch(tab, files):
    expect(tab).to_have_url(BATCH_PAGE)
    expect(tab.locator("#drop")).to_have_count(0)
    expect(tab.locator("#live-files .name")).to_have_text([path.name for path in files])
    expect(tab.locator("#missing")).to_have_count(0)
    rows = tab.request.get(f"{tab.url}results.csv").text().splitlines()[1:]
    assert [row.split('"')[1] for row in rows] == [path.name for path in files]


def move_clock_until(tab, words):
    def shown():
        tab.clock.fast_forward(11_000)
        return words.is_visible()

    eventually(shown)


@pytest.mark.parametrize("place", ["batch", "upload"])
def test_after_a_closed_tab_the_batch_names_the_missing_files_and_takes_them(tab, uploader, network, files, place):
    network.fail("held", after=6)
    choose(tab, files)
    expect_counts(tab, "6 sent, 4 to go")
    missing = tab.locator("#file-rows li:not(.sent) span").all_inner_texts()
    tab.close()

    network.mend()
    uploader.goto(f"{network.address}/uploads/")
    uploader.get_by_role("link", name="Not arrived 4").click()
    expect(uploader.locator("#missing")).to_have_text(f"Not arrived: 4 of 10 files. {', '.join(missing)}")
    expect(uploader.locator("#live-files .name")).to_have_text(missing)
    address, before = uploader.url.partition("?")[0], network.files
    if place == "upload":
        uploader.goto(f"{network.address}/uploads/")
    choose(uploader, files)
    expect_whole_batch(uploader, files)
    assert (uploader.url, network.files - before) == (address, 4)
    uploader.goto("/uploads/")


def test_when_the_server_stops_the_counts_are_true_and_retry_adds_no_row(tab, network, files):
    network.fail("down", after=3)
    choose(tab, files)
    expect_counts(tab, "3 sent, 7 not sent")
    expect(tab.locator("#file-rows li").first).to_contain_text("The server cannot be reached.")
    expect(tab.get_by_role("button", name="Retry")).to_be_visible()
    network.mend()
    tab.get_by_role("button", name="Retry").click()
    expect_whole_batch(tab, files)


def test_files_whose_answers_are_lost_count_once(tab, network, files):
    network.fail("lost", after=4)
    choose(tab, files)
    expect_whole_batch(tab, files)


def test_a_lost_answer_to_the_list_makes_no_second_batch(tab, files):
    tab.route("**/batches/", lambda route: (route.fetch(), route.abort()), times=1)
    choose(tab, files)
    expect_counts(tab, "0 sent, 10 not sent")
    tab.get_by_role("button", name="Retry").click()
    expect_whole_batch(tab, files)
    tab.goto("/uploads/")
    expect(tab.get_by_role("link", name=f"{files[0].name} +9")).to_have_count(1)


@pytest.mark.parametrize(
    ("fault", "cause"), [("silent", "The server does not answer."), ("held", "The server did not answer in time.")]
)
def test_silence_is_named_and_sending_can_go_on(tab, network, files, fault, cause):
    network.fail(fault, after=2)
    choose(tab, files[:4])
    expect_counts(tab, "2 sent, 2 to go")
    move_clock_until(tab, tab.get_by_role("button", name="Retry"))
    expect_counts(tab, "2 sent, 2 not sent")
    if fault == "silent":
        expect(tab.locator("#sending-problem")).to_contain_text(cause)
        move_clock_until(tab, tab.locator("#offline", has_text=cause))
    else:
        expect(tab.locator("#file-rows li").first).to_contain_text("Not sent. The server did")
    network.mend()
    tab.get_by_role("button", name="Retry").click()
    expect_whole_batch(tab, files[:4])


def test_sending_can_be_stopped_and_the_rest_cancelled(tab, network, files):
    network.fail("held", after=2)
    choose(tab, files)
    expect_counts(tab, "2 sent, 8 to go")
    tab.get_by_role("button", name="Stop sending").click()
    expect_counts(tab, "2 sent, 8 not sent")
    tab.get_by_role("link", name="See the results").click()
    tab.get_by_role("button", name="Cancel the rest").click()
    expect(tab.get_by_role("link", name=re.compile("Cancelled (8|10)"))).to_be_visible()
    expect(tab.locator("#live-summary")).not_to_contain_text(re.compile("Not arrived|Not fully read"))


def test_cancelling_elsewhere_ends_the_sending(tab, page, network, files):
    held = []
    tab.route("**/files/", lambda route: held.append(route))
    choose(tab, files)
    expect(tab.locator("#file-rows .sending")).to_have_count(3)
    page.goto("/uploads/")
    page.get_by_role("link", name=f"{files[0].name} +9").click()
    page.get_by_role("button", name="Cancel the rest").click()
    expect(page.get_by_text("Files cancelled: 10.")).to_be_visible()
    for route in held[:3]:
        route.continue_()
    expect(tab.get_by_role("link", name="Cancelled 10")).to_be_visible()
    expect(tab).to_have_url(BATCH_PAGE)
    assert len(held) == 3


def test_an_ended_session_is_named_and_a_stale_token_is_renewed(tab, uploader, network, files):
    network.fail("held", after=3)
    choose(tab, files)
    expect_counts(tab, "3 sent, 7 to go")
    tab.get_by_role("button", name="Stop sending").click()
    network.mend()
    uploader.goto("/uploads/")
    uploader.locator(".top summary").click()
    uploader.get_by_role("button", name="Sign out").click()
    expect(uploader.get_by_role("button", name="Sign in")).to_be_visible()
    tab.get_by_role("button", name="Retry").click()
    expect(tab.locator("#sending-problem")).to_contain_text("session")
    expect(tab.locator("#offline")).to_contain_text("session")
    expect_counts(tab, "3 sent, 7 not sent")

    with tab.context.expect_page() as opened:
        tab.locator("#sending-problem").get_by_role("link").click()
    steps.sign_in(opened.value, "sender").close()
    tab.get_by_role("button", name="Retry").click()
    expect_whole_batch(tab, files)


def test_a_lowered_role_is_named_with_a_way_on(page, new_page, network):
    steps.add_user(page, "demoted", "Moderator")
    theirs = steps.sign_in(new_page(), "demoted")
    page.get_by_role("link", name="demoted").click()
    page.get_by_label("Role").select_option(label="Uploader")
    page.get_by_role("button", name="Save").click()
    expect(theirs.locator("#offline")).to_contain_text("role")
    theirs.get_by_role("link", name="Go to the start page").click()
    expect(theirs.get_by_role("heading", name="Drop videos or folders here")).to_be_visible()
    theirs.close()


def test_a_file_over_the_limit_gets_a_refused_row_and_is_not_sent(tab, network, tmp_path):
    with (tmp_path / "huge.mp4").open("wb") as sparse:
        sparse.truncate(8 * 2**30 + 1)
    choose(tab, tmp_path / "huge.mp4")
    expect(tab.locator("#live-files li")).to_have_text(re.compile(r"huge.mp4.*limit of 8 GiB.*Refused", re.S))
    assert network.files == 0


def test_system_files_are_skipped_and_a_vanished_file_is_named(tab, files):
    folder = files[0].parent
    for name in (".DS_Store", "Thumbs.db", f"._{files[0].name}"):
        (folder / name).write_text("not a video")
    tab.route("**/batches/", lambda route: (files[9].unlink(), route.continue_()), times=1)
    tab.get_by_label("Choose a folder").set_input_files(folder)
    expect_counts(tab, "9 sent, 1 not sent, system files skipped: 3")
    expect(tab.locator("#file-rows li").first).to_contain_text("moved or changed on this device")
    tab.get_by_role("link", name="See the results").click()
    expect(tab.locator("#missing")).to_contain_text("1 of 10 files")
