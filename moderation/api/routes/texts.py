"""Checking a title or a comment against the same lists as the videos."""

from ninja.router import Router
from pydantic import BaseModel, Field

from moderation.api.auth import MODERATOR, Call
from moderation.api.shapes import Input, answers
from moderation.api.video_shapes import SeverityName
from moderation.models import Category, ListAction, Severity
from moderation.services.matching import detecting
from moderation.services.terms.rules import current_rules
from moderation.webhooks.reports import LISTED_DETECTIONS

# An uploader could learn the lists by asking.
router = Router(tags=["Texts"], auth=MODERATOR)
MAX_TEXT_LENGTH = 20_000


class TextToCheck(Input):
    text: str = Field(max_length=MAX_TEXT_LENGTH)


class TextDetection(BaseModel):
    term: str
    start: int = Field(description="In Unicode code points from the start of the text.")
    end: int
    text: str = Field(description="The text from `start` to `end`.")
    value: str | None = Field(description="The plain form of a phone number, link, address or account.")
    list: str
    category: Category
    action: ListAction = Field(description="A hit with `record` does not flag the text.")
    severity: SeverityName
    likely: bool = Field(description="The match is not certain.")


class TextResult(BaseModel):
    flagged: bool
    checked: bool = Field(description="False if no term is active. The text is then flagged, as a video would be.")
    detections: list[TextDetection] = Field(description="The first 100. A term `a+b` gives one for each part.")


@router.post("", response=answers(200, TextResult))
def check_text(request: Call, body: TextToCheck) -> object:
    """Nothing is stored."""
    rules = current_rules()
    matches = detecting.match_text(rules, rules.matchers, body.text)
    places = {(span.start, span.end, m.term.key): m for m in matches for span in m.find.spans}
    detections = [
        {
            "term": term.text,
            "start": start,
            "end": end,
            "text": body.text[start:end],
            "value": find.value or None,
            "list": term.keyword_list.name,
            "category": term.keyword_list.category,
            "severity": Severity(term.keyword_list.severity).name.lower(),
            "action": action,
            "likely": find.likely,
        }
        for (start, end, _key), (find, term, action, _keys) in sorted(places.items())[:LISTED_DETECTIONS]
    ]
    flagged = any(match.action != ListAction.RECORD for match in matches) or not rules.has_terms
    return {"flagged": flagged, "checked": rules.has_terms, "detections": detections}
