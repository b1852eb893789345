from playwright.sync_api import expect

from tests.helpers import steps
from tests.helpers.workbooks import xlsx


def choose(page, name, data):
    page.get_by_label("Or a file").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})


def test_a_file_stays_chosen_through_a_name_error_and_a_question(page):
    steps.add_list(page, "Taken", "spam")
    page.goto("/lists/new/")
    page.get_by_label("Name").fill("Taken")
    choose(
        page, "a.xlsx", xlsx([["Spring review"], ["Keyword", "Variant", "Note"], ["casino", "kasino", "seen twice"]])
    )
    page.get_by_label("A · Keyword").check()
    expect(page.locator("#preview .tag")).to_have_text(["casino"])
    page.get_by_label("B · Variant").check()
    expect(page.locator("#preview .tag")).to_have_text(["casino", "kasino"])
    expect(page.locator(".skipped")).to_contain_text("Spring review It is a title.")
    page.get_by_role("button", name="Create list").click()
    expect(page.get_by_text("already exists")).to_be_visible()
    expect(page.get_by_label("Name")).to_be_focused()
    page.get_by_label("Exact spelling only").check()
    expect(page.locator("#preview .tag")).to_have_text(["casino (Exact)", "kasino (Exact)"])
    page.get_by_label("Name").fill("Free")
    page.get_by_role("button", name="Create list").click()
    expect(page.get_by_text("Terms added: 2.")).to_be_visible()


def test_the_encoding_is_named_on_the_page_and_holds_for_that_file_only(page):
    steps.add_list(page, "Encodings", "spam")
    choose(page, "a.txt", "먹튀".encode("cp949"))
    expect(page.locator("#preview")).to_contain_text("encoding cannot be told")
    page.get_by_label("Encoding of the file").select_option("cp949")
    expect(page.locator("#preview .tag")).to_have_text(["먹튀"])
    choose(page, "b.txt", "赌博".encode())
    expect(page.locator("#preview .tag")).to_have_text(["赌博"])
    page.get_by_role("button", name="Add terms").click()
    expect(page.get_by_role("link", name="赌博")).to_be_visible()


def test_a_failed_request_replaces_the_old_preview_and_keeps_the_form(page, errors):
    page.goto("/lists/new/")
    page.get_by_label("Name").fill("Failing")
    terms, preview = page.get_by_label("Terms, one a line"), page.locator("#preview")
    for failure, cause in [
        (lambda route: route.abort(), "did not answer"),
        (lambda route: route.fulfill(status=500), "could not do this"),
    ]:
        terms.fill("casino")
        expect(preview).to_contain_text("no captions to try it on")
        page.route("**/lists/preview/", failure)
        terms.fill("lottery")
        expect(preview).to_contain_text(cause)
        expect(preview).not_to_contain_text("casino")
        page.unroute("**/lists/preview/")

    cookies = page.context.cookies()
    page.context.clear_cookies()
    page.route("**/status/", lambda route: route.fulfill(status=404))  # Else the page would reload to sign in.
    page.get_by_role("button", name="Create list").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    expect(terms).to_have_value("lottery")
    page.context.add_cookies(cookies)
    page.unroute("**/status/")
    page.goto("/lists/")
    errors.clear()  # The browser logs each failed request.
