"""Who posted a video, in the API, the pages, the exports and the commands."""

import json
import shutil

import pytest
from django.core.management import call_command
from django.urls import reverse

from moderation import webhooks
from moderation.models import Delivery, Role, Upload, Video
from moderation.services.uploads import intake
from tests.helpers import making
from tests.helpers.calling import Caller

POST = {"reference": "post/7", "account": "小明 88", "title": "=<b>Watch</b>", "link": "https://example.com/p/7"}


def send(caller, **fields):
    with making.DEMO.open("rb") as file:
        return caller.client.post("/api/v1/videos", {"file": file} | fields).json()


def posted(account, *lines, **fields):
    video = making.video(*lines)
    video.uploads.update(account=account, **fields)
    return video


def test_the_post_belongs_to_the_upload_and_shows_wherever_the_video_does(admin):
    webhooks.add_endpoint(admin.user, "http://127.0.0.1:1/")
    platform = Caller()
    assert send(platform, **POST).items() >= POST.items()
    assert send(platform, account="other")["title"] is None
    video = making.read(Video.objects.get(), "hello")

    report = json.loads(Delivery.objects.latest("pk").body)["data"]
    assert [post["account"] for post in report["posts"]] == ["other", POST["account"]]
    (listed,) = platform.get(f"videos?account={POST['account']}")["items"]
    assert listed.items() >= POST.items()
    for name in ("clip", "evidence"):
        page = admin.get(reverse(name, args=[video.uid])).text
        assert all(text in page for text in ("post/7", "小明 88", "&lt;b&gt;Watch", 'href="https://example.com/p/7"'))
    exports = [reverse("export_queue") + "?state=all", reverse("export_batch", args=[video.uploads.first().batch.uid])]
    for address in exports:
        assert all(text in admin.get(address).getvalue().decode() for text in POST.values())


@pytest.mark.parametrize("link", ["javascript:alert(1)", " JavaScript:alert(1)//https://a.b", "//a.b", "data:,x"])
def test_a_link_is_live_only_if_it_is_http_or_https(moderator, link):
    page = moderator.get(posted("", "hello", link=link).get_absolute_url()).text
    assert (link in page, f'href="{link}' in page) == (True, False)


def test_an_account_leads_to_its_videos_and_counts_its_violations(admin):
    making.keyword_list("casino")
    first, second, deleted, current = (posted("spammer", "casino") for _ in range(4))
    other = posted("other", "casino", reference="post/9")
    for video in (first, second, deleted, other):
        making.decide(admin, video, "violation")
    intake.delete(admin.user, deleted)
    assert "3 earlier violations by this account" in admin.get(current.get_absolute_url()).text

    def listed(**query):
        return set(admin.get(reverse("queue"), {"state": "all"} | query).context["page"].rows)

    assert (listed(account="spammer"), listed(reference="post/9")) == ({first, second, current}, {other})


def test_an_uploader_learns_nothing_of_other_senders_accounts(site):
    partner = Caller("partner", Role.UPLOADER)
    send(Caller(), **POST)
    report = send(partner, account="ours")
    assert (report["account"], [post["account"] for post in report["posts"]]) == ("ours", ["ours"])
    assert partner.get(f"videos?account={POST['account']}")["items"] == []


def test_the_upload_page_and_the_command_set_an_account(uploader, tmp_path):
    uploader.post(reverse("start_batch"), {"files": '[["a.mp4", 5, 0]]', "account": " from the page "})
    shutil.copy(making.DEMO, tmp_path)
    for account in ("one", "one", "two"):
        call_command("add", tmp_path, "--account", account)
    assert list(Upload.objects.order_by("pk").values_list("account", flat=True)) == ["from the page", "one", "two"]
