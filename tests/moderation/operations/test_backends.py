import re
import shutil
import stat

import pytest

from tests.helpers import inside, making, services
from tests.helpers.serving import Platform
from tests.helpers.sites import Site, first_backup


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/name"),
        ("DATABASE_URL", "postgres://user:hunter2/x@127.0.0.1/name"),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("CAPTIONWATCH_S3_BUCKET", "s3://bucket"),
        ("CAPTIONWATCH_S3_ENDPOINT", "http://127.0.0.1:1"),
        ("CAPTIONWATCH_S3_ADDRESSING", "host"),
        ("CAPTIONWATCH_SECRET_KEY", "hunter2"),
        ("CAPTIONWATCH_DATA", __file__),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(tmp_path, name, value):
    message = Site(tmp_path, **{name: value}).refuse("check")
    assert name in message
    assert "hunter2" not in message


def test_a_database_that_is_away_is_named(tmp_path):
    (closed,) = services.free_ports(1)
    message = Site(tmp_path, DATABASE_URL=f"postgres://user:hunter2@127.0.0.1:{closed}/name").refuse("token", "a")
    assert "DATABASE_URL" in message
    assert "hunter2" not in message


def test_a_data_folder_that_was_open_is_closed(tmp_path):
    site = Site.of_first_release(tmp_path)
    (theirs := tmp_path / "notes.txt").touch()
    for path in (tmp_path, *tmp_path.rglob("*")):
        path.chmod(0o755)
    site.run("token", "platform")
    assert [path for path in (tmp_path, *tmp_path.rglob("*")) if path.stat().st_mode & 0o077] == [theirs]


def test_a_folder_that_all_users_share_is_refused_and_left_open(tmp_path):
    tmp_path.chmod(0o1777)
    assert "All users share" in Site(tmp_path).refuse("check")
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


def test_a_password_cannot_be_changed_on_a_fresh_site(tmp_path):
    assert "does not exist" in Site(tmp_path).refuse("changepassword", "nobody")


def test_a_site_does_not_start_without_its_videos(tmp_path):
    site = Site.of_first_release(tmp_path)
    shutil.rmtree(tmp_path / "media")
    assert "lacks this site's videos" in site.refuse("token", "platform")


@pytest.mark.full
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (lambda key: services.database(key, "ENCODING 'SQL_ASCII' TEMPLATE template0"), "ENCODING 'UTF8'"),
        (lambda key: services.bucket(key) | {"AWS_SECRET_ACCESS_KEY": "wrong"}, "The S3 bucket failed"),
    ],
    ids=["encoding", "S3 key"],
)
def test_a_backend_that_will_not_do_is_refused(tmp_path, settings, cause):
    assert cause in Site(tmp_path, **settings(tmp_path)).refuse("serve", "--port", 0)


def database(key, pool_mode):
    if not pool_mode:
        return services.database(key)
    query = "?disable_server_side_cursors=True" if pool_mode == "transaction" else ""
    return services.pooled_database(key, pool_mode, query)


@pytest.mark.full
@pytest.mark.parametrize("pool_mode", [None, "session"])
def test_each_session_has_a_timeout_and_no_jit(tmp_path, pool_mode):
    assert Site(tmp_path, **database(tmp_path, pool_mode)).call(inside.session_settings) == ["off", "1min"]


@pytest.mark.full
@pytest.mark.parametrize("pool_mode", ["session", "transaction"])
def test_a_site_is_restored_served_and_backed_up_behind_pgbouncer(tmp_path, pool_mode):
    settings = database(tmp_path, pool_mode)
    site = Site(tmp_path / "site", **settings)
    site.run("restore", first_backup(tmp_path))
    with site.running("serve", "--port", 0, "--workers", 1) as process:
        address = re.search(r"(http://\S+)/ ", process.stdout.readline())[1]
        platform = Platform(site.data, address, ["加微信"], **settings)
        assert platform.result(platform.send(making.DEMO.read_bytes()))["flagged"]
        assert "Videos: 6." in site.run("backup", tmp_path / "backup.tar")
        assert "is running" in Site(tmp_path / "other", **settings).refuse("restore", tmp_path / "backup.tar")


@pytest.mark.full
def test_transaction_mode_with_server_side_cursors_is_refused(tmp_path):
    site = Site(tmp_path, **services.pooled_database(tmp_path, "transaction"))
    assert "?disable_server_side_cursors=True" in site.refuse("token", "platform")


@pytest.mark.full
@pytest.mark.parametrize("pool_mode", [None, "session", "transaction"])
def test_machines_that_start_at_once_make_one_site(tmp_path, pool_mode):
    sites = [Site(tmp_path / name, **database(tmp_path, pool_mode), **services.bucket(tmp_path)) for name in "abc"]
    assert [process.wait() for process in [site.start("token", site.data.name) for site in sites]] == [0, 0, 0]
    assert len(sites[0].call(inside.rows)["moderation_token"]) == 3
