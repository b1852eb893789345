from moderation.models.content.captions import StoredCaption
from moderation.models.content.copies import CopyGroup, GroupChange, Sample, SampleKey
from moderation.models.content.detections import Detection, Part, Verdict
from moderation.models.content.tasks import Fetch, Preview, Scan, ScanStatus, SecondLook
from moderation.models.content.uploads import Batch, Upload
from moderation.models.content.videos import Leftover, State, Video
from moderation.models.keywords import AllowedPhrase, Category, DismissedPhrase, KeywordList, ListAction, Severity, Term
from moderation.models.people import Role, Token, User
from moderation.models.records.audit import Action, AuditEntry
from moderation.models.records.checks import PassedVideo, SpotCheck
from moderation.models.records.decisions import Decision
from moderation.models.records.tallies import Tally
from moderation.models.site import SavedQueue, Site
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
