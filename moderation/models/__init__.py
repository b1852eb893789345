from moderation.models.audit import Action, AuditEntry
from moderation.models.captions import StoredCaption
from moderation.models.checks import PassedVideo, SpotCheck
from moderation.models.copies import CopyGroup, GroupChange, Sample, SampleKey
from moderation.models.decisions import Decision
from moderation.models.detections import Detection, Part, Verdict
from moderation.models.keywords import AllowedPhrase, Category, DismissedPhrase, KeywordList, ListAction, Severity, Term
from moderation.models.people import Role, Token, User
from moderation.models.site import SavedQueue, Site
from moderation.models.tallies import Tally
from moderation.models.tasks import Fetch, Preview, Scan, ScanStatus, SecondLook
from moderation.models.uploads import Batch, Upload
from moderation.models.videos import Leftover, State, Video
from moderation.models.webhooks import Delivery, Endpoint, Outcome, ReportVersion

__all__ = [
    "Action",
    "AllowedPhrase",
    "AuditEntry",
    "Batch",
    "Category",
    "CopyGroup",
    "Decision",
    "Delivery",
    "Detection",
    "DismissedPhrase",
    "Endpoint",
    "Fetch",
    "GroupChange",
    "KeywordList",
    "Leftover",
    "ListAction",
    "Outcome",
    "Part",
    "PassedVideo",
    "Preview",
    "ReportVersion",
    "Role",
    "Sample",
    "SampleKey",
    "SavedQueue",
    "Scan",
    "ScanStatus",
    "SecondLook",
    "Severity",
    "Site",
    "SpotCheck",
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
