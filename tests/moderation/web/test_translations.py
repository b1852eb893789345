import shutil
import subprocess

import pytest
from django.core.management import call_command

from captions.matching import Reason
from moderation.web.display import REASONS
from tests.helpers.sites import ROOT


@pytest.mark.parametrize("locale", ["zh_Hans", "ko"])
def test_every_string_is_translated_and_compiled(locale, tmp_path, monkeypatch, settings):
    for folder in ("moderation", "templates", "captions/matching/lists"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "moderation" / "locale"]
    call_command("makemessages", locale=[locale], verbosity=0)
    catalogue = f"moderation/locale/{locale}/LC_MESSAGES/django"

    def run(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert run("msgattrib", "--untranslated", f"{catalogue}.po") == ""
    assert run("msgattrib", "--only-fuzzy", f"{catalogue}.po") == ""
    run("msgfmt", "--check-format", "-o", "fresh.mo", f"{catalogue}.po")
    assert run("msgunfmt", "fresh.mo") == run("msgunfmt", f"{catalogue}.mo")


def test_every_reason_for_a_match_has_words():
    assert set(REASONS) == set(Reason)
