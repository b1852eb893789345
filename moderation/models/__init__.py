from moderation.models.keywords import AllowedPhrase, Category, KeywordList, Severity, Term
from moderation.models.people import Role, User
from moderation.models.records import Action, AuditEntry, Site, Tally
from moderation.models.review import Decision, Detection, Part, Verdict
from moderation.models.uploads import Batch, Upload
from moderation.models.videos import Preview, Scan, ScanStatus, State, StoredCaption, Video

__all__ = [
    "Action",
    "AllowedPhrase",
    "AuditEntry",
    "Batch",
    "Category",
    "Decision",
    "Detection",
    "KeywordList",
    "Part",
    "Preview",
    "Role",
    "Scan",
    "ScanStatus",
    "Severity",
    "Site",
    "State",
    "StoredCaption",
    "Tally",
    "Term",
    "Upload",
    "User",
    "Verdict",
    "Video",
]
