from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.clips import Text, draw_clip


def test_from_first_start_to_a_flagged_clip(page, tmp_path):
    expect(page.get_by_text("There is no active keyword")).to_be_visible()
    steps.add_list(page, "Scams", "加微信", "online casino")
    (tmp_path / "notes.txt").write_text("no video")
    files = [
        draw_clip(tmp_path / "zh.mp4", [Text("加微信领取资料", start=1.0, end=2.4)]),
        draw_clip(tmp_path / "en.webm", [Text("Best ONLINE CASINO in town", start=0.4, end=2.0)]),
        tmp_path / "notes.txt",
        draw_clip(tmp_path / "harmless.mkv", [Text("Good morning", start=0.4, end=2.0)]),
    ]
    steps.upload(page, files)
    expect(page.get_by_role("listitem").filter(has_text="notes.txt")).to_contain_text("not a video")
    expect(page.get_by_role("listitem").filter(has_text="harmless.mkv")).to_contain_text("No keywords found")

    page.get_by_role("link", name="Review this batch").click()
    expect(page.locator("[data-item]")).to_have_count(2)
    row = page.locator("[data-item]", has_text="zh.mp4")
    expect(row.locator("mark")).to_have_text("加微信")
    steps.expect_loaded(row.locator("img").last)

    row.get_by_role("link").click()
    steps.expect_loaded(page.locator(".crop"))
    assert 1.0 <= steps.player_time(page) < 2.4
    page.get_by_role("button", name="Violation").click()
    expect(page.get_by_role("heading", name="en.webm")).to_be_visible()


def test_a_korean_keyword_flags_a_korean_clip(page, tmp_path):
    steps.add_list(page, "도박", "카지노")
    steps.upload(page, draw_clip(tmp_path / "광고.mp4", [Text("오늘 밤 카지노에서 만나요", start=0.4, end=2.0)]))
    expect(page.get_by_role("listitem").filter(has_text="광고.mp4").locator("mark")).to_have_text("카지노")


def test_a_term_added_later_shows_its_effect_first_and_then_flags_the_past(page, tmp_path):
    steps.upload(page, draw_clip(tmp_path / "past.mp4", [Text("Claim your free bitcoin")], seconds=1))
    steps.add_list(page, "Later", "unrelated")
    page.get_by_label("Terms, one a line").fill("bitcoin")
    expect(page.get_by_text("Would flag 1 of")).to_be_visible()
    page.get_by_role("button", name="Add terms").click()
    expect(page.get_by_role("link", name="bitcoin")).to_be_visible()

    page.goto("/queue/?term=bitcoin")
    expect(page.locator("mark")).to_have_text("bitcoin")
    steps.expect_loaded(page.locator(".thumbs img").last)
    page.goto("/lists/")
    page.get_by_label("Try a sentence").fill("get b1tcoin")
    expect(page.locator("#tried")).to_contain_text("Digits or symbols for letters")


def test_a_file_shows_its_terms_before_it_is_imported(page):
    page.goto("/lists/new/")
    page.get_by_label("Name").fill("Imported")
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": "六合彩\n网络赌博\n六合彩\n".encode()}
    page.get_by_label("Or a file").set_input_files(file)
    expect(page.locator(".chips .tag")).to_have_text(["六合彩", "网络赌博"])
    expect(page.get_by_text("Repeats 1")).to_be_visible()
    page.get_by_role("button", name="Create list").click()
    expect(page.get_by_text("Terms added: 2.")).to_be_visible()


def test_a_dropped_folder_is_sent_whole(page, tmp_path):
    (tmp_path / "day" / "late").mkdir(parents=True)
    draw_clip(tmp_path / "day" / "late" / "deep.mp4", seconds=0.4)
    for n in range(120):  # More than a browser lists, or Django takes, at once.
        (tmp_path / "day" / f"{n}.txt").write_text("no video")
    page.goto("/uploads/")
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        data = {"items": [], "files": [str(tmp_path / "day")], "dragOperationsMask": 1}
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 250, "data": data})
    expect(page.get_by_role("heading", name="day", exact=True)).to_be_visible()
    expect(page.locator("#live-summary")).to_contain_text("Refused 120")
    page.goto(page.url + "?page=3")
    expect(page.get_by_role("link", name="day/late/deep.mp4")).to_be_visible()
