import pytest
from django.core.management import CommandError, call_command

from moderation.models import KeywordList, Severity, Term


def test_the_command_imports_and_adds_to_a_list_of_the_same_name(site, tmp_path):
    file = tmp_path / "scams.txt"
    file.write_text("casino\n加微信\ncasino\n")
    call_command("import_list", file, "--severity", "high")
    file.write_text("term,exact\ncasino,no\nspam,yes\n")
    call_command("import_list", file)
    assert KeywordList.objects.filter(name="scams", active=True, severity=Severity.HIGH).exists()
    terms = Term.objects.order_by("pk").values_list("text", "exact")
    assert list(terms) == [("casino", False), ("加微信", False), ("spam", True)]
    file.write_text("\n")
    with pytest.raises(CommandError, match="holds no term"):
        call_command("import_list", file)
    with pytest.raises(CommandError, match=r"missing\.txt: No such file"):
        call_command("import_list", tmp_path / "missing.txt")


def test_a_dry_run_prints_only_terms_on_standard_output(site, tmp_path, capsys):
    file = tmp_path / "scams.txt"
    file.write_bytes("关键词\n먹튀\n".encode() + b"casino\nCASINO\n")
    call_command("import_list", file, "--dry-run")
    out, err = capsys.readouterr()
    assert out == "먹튀\ncasino\n"
    assert err.splitlines() == [
        f"{file}:1: Skipped “关键词”. It is a heading.",
        f"{file}:4: Skipped “CASINO”. It repeats an earlier term.",
    ]
    assert not KeywordList.objects.exists()


@pytest.mark.parametrize(
    ("data", "option", "answer", "terms"),
    [
        ("먹튀".encode("cp949"), "--encoding NAME", "--encoding cp949", "먹튀\n"),
        (b"bet,vice\npoker,cards", "--column A", "--column A", "bet\npoker\n"),
        (b"Spring\nterm\nbet", "--title yes", "--title yes", "bet\n"),
        ("term\n赌博、毒品".encode(), "--split yes", "--split yes", "赌博\n毒品\n"),
    ],
)
def test_an_ambiguous_file_names_the_option_to_give(tmp_path, capsys, data, option, answer, terms):
    (file := tmp_path / "scams.csv").write_bytes(data)
    with pytest.raises(CommandError, match=option):
        call_command("import_list", file, "--dry-run")
    call_command("import_list", file, "--dry-run", *answer.split())
    assert capsys.readouterr().out == terms
