from moderation.models.keywords import AllowedPhrase, Category, KeywordList, Severity, Term
from moderation.models.people import Role, Token, User
from moderation.models.records import Action, AuditEntry, Site, Tally
from moderation.models.review import Decision, Detection, Part, Verdict
from moderation.models.uploads import Batch, Upload
from moderation.models.videos import Leftover, Preview, Scan, ScanStatus, SecondLook, State, StoredCaption, Video
from moderation.models.webhooks import Delivery, Edition, Endpoint, Outcome

__all__ = [
    "Action",
    "AllowedPhrase",
    "AuditEntry",
    "Batch",
    "Category",
    "Decision",
    "Delivery",
    "Detection",
    "Edition",
    "Endpoint",
    "KeywordList",
    "Leftover",
    "Outcome",
    "Part",
    "Preview",
    "Role",
    "Scan",
    "ScanStatus",
    "SecondLook",
    "Severity",
    "Site",
    "State",
    "StoredCaption",
    "Tally",
    "Term",
    "Token",
    "Upload",
    "User",
    "Verdict",
    "Video",
]
