import pytest
from playwright.sync_api import expect

from tests.helpers import steps


@pytest.fixture(scope="module")
def other(page, new_page):
    """A second admin's browser."""
    steps.add_user(page, "other", "Admin")
    return steps.sign_in(new_page(), "other")


def open_person(page, name):
    page.goto("/people/")
    page.get_by_role("link", name=name, exact=True).click()


def save(page):
    page.get_by_role("button", name="Save").click()


def test_a_form_left_open_is_refused_and_shows_the_colleagues_change(page, other):
    steps.add_user(page, "ann", "Moderator")
    for admin in (page, other):
        open_person(admin, "ann")
    other.get_by_label("Can sign in").uncheck()
    save(other)
    expect(other.get_by_text("Disabled")).to_be_visible()

    page.get_by_label("Role").select_option(label="Uploader")
    save(page)
    expect(page.get_by_role("alert").filter(has_text="Can sign in: yes → no")).to_be_visible()
    expect(page.get_by_label("Can sign in")).not_to_be_checked()
    save(page)
    expect(page.get_by_role("row", name="ann Disabled Uploader")).to_be_visible()


def test_reloading_the_page_of_a_new_token_makes_no_second_one(page):
    page.goto("/tokens/")
    page.get_by_label("Name").fill("partner")
    page.get_by_role("button", name="Create a token").click()
    expect(page.locator(".secret")).to_contain_text("cw_")
    page.reload()
    expect(page.get_by_text("was already created")).to_be_visible()
    expect(page.locator(".secret")).to_have_count(0)
    expect(page.get_by_role("row", name="partner")).to_have_count(1)


def test_the_subject_filter_shows_and_can_be_removed(page, other):
    page.goto("/audit/")
    page.get_by_role("link", name="other", exact=True).click()
    expect(page.get_by_label("Subject").locator(":checked")).to_have_text("other")
    expect(page.locator("tbody tr")).to_have_count(1)

    page.get_by_label("Subject").select_option(label="Any")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody").get_by_role("link", name="admin", exact=True)).to_be_visible()
    expect(page.get_by_label("Subject")).to_have_count(0)
