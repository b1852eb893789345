import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from moderation.operations import webserver
from tests.helpers import making, services
from tests.helpers.serving import Platform
from tests.helpers.sites import ROOT, Site


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def test_every_locked_package_has_its_licence_stated():
    locked = set(re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    assert locked - set(re.findall(r"`([\w-]+)`", (ROOT / "NOTICE.md").read_text())) == set()


def test_the_help_names_every_command(tmp_path):
    commands = {path.stem.replace("_", "-") for path in (ROOT / "moderation/management/commands").glob("[a-z]*.py")}
    assert commands <= set(re.findall(r"^  (\S+)", Site(tmp_path).run("help"), re.MULTILINE))


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """The command of a new environment that has the package, its dependencies and nothing else."""
    git = ["git", "--git-dir", tmp_path / "source.git", "--work-tree", ROOT, "-c", "user.name=a", "-c", "user.email=a"]
    run("git", "init", "--quiet", "--bare", tmp_path / "source.git")
    run(*git, "add", "--all")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "The files as they are")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, source = tmp_path / "venv/bin/pip", f"git+{(tmp_path / 'source.git').as_uri()}"
    if request.param == "wheel":
        run(pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    run(pip, "install", "--quiet", "--no-compile", "--constraint", ROOT / "requirements.txt", source)
    yield tmp_path / "venv/bin/captionwatch"
    shutil.rmtree(tmp_path / "venv")


@pytest.mark.full
def test_the_installed_package_reads_and_serves(installed, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    for namesake in ("manage", "moderation", "captions", "gunicorn"):
        (home / f"{namesake}.py").write_text("raise SystemExit('This is a file of the user.')")
    (home / "terms.txt").write_text("加微信\n카지노\n")
    site = Site(Path("data"))
    site.command, site.folder = [installed], home

    for package in ("captions", "moderation"):
        (there,) = installed.parents[1].glob(f"lib/*/site-packages/{package}")
        files = [path for path in (ROOT / package).rglob("*") if path.is_file() and path.suffix != ".pyc"]
        assert [path for path in files if not (there / path.relative_to(ROOT / package)).exists()] == []

    site.run("extract", making.DEMO, "--out", "results")
    assert "加微信领取资料" in [c["text"] for c in json.loads((home / "results/demo.json").read_text())["captions"]]

    site.run("import-list", "terms.txt")
    with site.serving() as address:
        platform = Platform(home / "data", address)
        result = platform.result(platform.send(making.DEMO.read_bytes()))
        assert {hit["term"] for hit in result["detections"]} == {"加微信", "카지노"}
        platform.headers = {"Accept-Language": "ko"}
        page = platform.call("GET", site.setup_path).text
        assert "비밀번호" in page
        assets = re.findall(r'"(/static/[^"]+)"', page + platform.call("GET", "/api/v1/docs").text)
        assert {Path(asset).name for asset in assets} >= {"site.css", "swagger-ui-bundle.js"}
        assert all(platform.call("GET", asset).content for asset in assets)


@pytest.mark.full
def test_the_compose_file_is_valid_and_has_no_default_password(tmp_path):
    shutil.copy(ROOT / "compose.yaml", tmp_path)
    command = [services.program("docker-compose"), "config", "--format", "json"]
    options = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}}
    secrets = [f"{name}_PASSWORD=secret" for name in ("POSTGRES", "REDIS", "S3")]
    for missing in secrets:
        (tmp_path / ".env").write_text("\n".join(set(secrets) - {missing}))
        assert missing.split("=")[0] in subprocess.run(command, capture_output=True, text=True, **options).stderr

    (tmp_path / ".env").write_text("\n".join(secrets))
    config = json.loads(run(*command, **options))["services"]
    published = {name: [port["host_ip"] for port in it["ports"]] for name, it in config.items() if "ports" in it}
    assert published == {"site": ["127.0.0.1"]}
    assert config["site"]["environment"] == config["worker"]["environment"]


def test_the_compose_file_has_enough_connections_for_the_documented_scale():
    """By the figures in docs/scaling.md. No default may depend on the host's cores."""
    defaults = dict(re.findall(r"\$\{(\w+):-(\d+)\}", (ROOT / "compose.yaml").read_text()))
    containers = int(re.search(r"--scale worker=(\d+)", (ROOT / "docs/installing.md").read_text())[1])
    each_machine, each_reader, for_superusers = 16, 4, 3
    site = webserver.DATABASE_CONNECTIONS + each_machine
    worker = each_machine + each_reader * int(defaults["CAPTIONWATCH_WORKERS"])
    assert site + containers * worker + for_superusers <= int(defaults["POSTGRES_MAX_CONNECTIONS"])
