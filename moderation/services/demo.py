"""A small list and a video that it flags, for a first look."""

from importlib.resources import as_file, files

from django.utils.translation import gettext as _

from moderation.models import Batch, Category, KeywordList, Severity, User
from moderation.services.terms import keywords
from moderation.services.uploads import intake

TERMS = ["加微信", "online casino", "free bitcoin", "稳赚不赔", "카지노"]


def load(user: User) -> tuple[KeywordList, Batch]:
    name = _("Demo")
    keyword_list = KeywordList.objects.filter(name=name).first()
    keyword_list = keyword_list or KeywordList(name=name, category=Category.SCAM, severity=Severity.HIGH)
    keyword_list.active = True
    keywords.save_list(user, keyword_list)
    keywords.add_terms(user, keyword_list, TERMS)
    batch = Batch.objects.create(sender=user, name=name)
    with as_file(files("moderation.services") / "demo.mp4") as path, intake.copy_of(path) as copy:
        intake.admit(batch, path.name, copy)
    return keyword_list, batch
