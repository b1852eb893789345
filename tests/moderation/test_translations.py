import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command

import moderation
from captions.matching import Reason
from moderation.templatetags.display import REASONS

PACKAGE = Path(moderation.__file__).parent


@pytest.mark.parametrize("locale", ["zh_Hans", "ko"])
def test_every_string_is_translated_and_compiled(locale, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(PACKAGE, tmp_path / "moderation"))
    call_command("makemessages", locale=[locale], verbosity=0)
    catalogue = f"locale/{locale}/LC_MESSAGES/django"

    def run(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert run("msgattrib", "--untranslated", f"{catalogue}.po") == ""
    assert run("msgattrib", "--only-fuzzy", f"{catalogue}.po") == ""
    run("msgfmt", "--check-format", "-o", "fresh.mo", f"{catalogue}.po")
    assert run("msgunfmt", "fresh.mo") == run("msgunfmt", f"{catalogue}.mo")


def test_every_reason_for_a_match_has_words():
    assert set(REASONS) == set(Reason)
