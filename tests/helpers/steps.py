"""What users do again and again."""

from playwright.sync_api import expect

PASSWORD = "a long passphrase"


def fill_in_account(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)


def add_user(page, name, role):
    page.goto("/people/")
    fill_in_account(page, name)
    page.get_by_label("Role").select_option(label=role)
    page.get_by_role("button", name="Add a user").click()
    expect(page.get_by_text(f"{name} can now sign in")).to_be_visible()


def sign_in(page, name):
    page.goto("/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()
    return page


def add_list(page, name, *terms):
    page.goto("/lists/new/")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Terms, one a line").fill("\n".join(terms))
    page.get_by_role("button", name="Create list").click()
    expect(page.get_by_text(f"Terms added: {len(terms)}.")).to_be_visible()


def upload(page, files, picker="Choose files"):
    """Returns on the batch's page, once every file has been read."""
    page.goto("/uploads/")
    page.get_by_label(picker).set_input_files(files)
    page.wait_for_url("**/batches/*/")
    expect(page.locator("#live-summary progress")).to_have_count(0)


def wait_for_shortcuts(page):
    """A page that follows a decision ignores keys for a moment."""
    page.locator("html.ready").wait_for()


def expect_loaded(picture):
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("complete", True)
    assert picture.evaluate("async image => (await fetch(image.src)).headers.get('content-type')") == "image/jpeg"
    assert picture.evaluate("image => image.naturalWidth")


def player_time(page):
    """Where the player stands, once it shows that frame."""
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    expect(page.locator("video")).to_have_js_property("seeking", False)
    return page.locator("video").evaluate("player => player.currentTime")
