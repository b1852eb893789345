"""Every address of the site, with the lowest role that may use it."""

from django.conf import settings
from django.urls import URLPattern, path
from django.views.i18n import set_language

from captions.matching.lists import MAX_BYTES as LIST_BYTES
from moderation.access.roles import View, allow
from moderation.api.root import api
from moderation.models import Role
from moderation.web.desk import blind
from moderation.web.views import accounts, sso, uploads
from moderation.web.views.admin import integrations, lists, overview, people, report, suggestions, terms
from moderation.web.views.desk import checks, clips, decisions, media, queue, search

EVERYONE, UPLOADER, MODERATOR, ADMIN = None, Role.UPLOADER, Role.MODERATOR, Role.ADMIN


def route(address: str, view: View, name: str, role: Role | None, max_bytes: int = 0) -> URLPattern:
    guarded = view if role is EVERYONE else blind.guard(name, view)
    return path(address, allow(role, guarded, max_bytes), name=name)


urlpatterns = [
    path("api/v1/", api.urls),  # Each of its operations names its own role.
    route("healthz", overview.health, "health", EVERYONE),
    route("metrics", overview.prometheus, "metrics", EVERYONE),  # It asks for a token.
    route("api/v1/docs", integrations.reference, "api_reference", EVERYONE),
    route("language/", set_language, "language", EVERYONE),
    route("setup/<token>/", accounts.setup, "setup", EVERYONE),
    route("login/", accounts.Login.as_view(), "login", EVERYONE),
    route("login/sso/", sso.begin, "sso", EVERYONE),
    route("login/sso/callback/", sso.callback, "sso_callback", EVERYONE),
    route("logout/", accounts.Logout.as_view(), "logout", EVERYONE),
    route("", accounts.home, "home", UPLOADER),
    route("password/", accounts.password, "password", UPLOADER),
    route("status/", overview.status, "status", UPLOADER),
    route("uploads/", uploads.page, "uploads", UPLOADER),
    route("batches/", uploads.start_batch, "start_batch", UPLOADER),
    route("batches/<uuid:uid>/", uploads.batch, "batch", UPLOADER),
    route("batches/<uuid:uid>/files/", uploads.add_file, "add_file", UPLOADER, settings.MAX_UPLOAD_BYTES),
    route("batches/<uuid:uid>/retry/", uploads.retry, "retry_batch", UPLOADER),
    route("batches/<uuid:uid>/cancel/", uploads.cancel, "cancel_batch", UPLOADER),
    route("batches/<uuid:uid>/results.csv", uploads.export, "export_batch", UPLOADER),
    route("queue/", queue.page, "queue", MODERATOR),
    route("queue/videos.csv", queue.export, "export_queue", MODERATOR),
    route("queue/save/", queue.save, "save_queue", MODERATOR),
    route("queue/next/", decisions.next_clip, "next", MODERATOR),
    route("queue/decide/", decisions.decide_many, "decide_many", MODERATOR),
    route("queue/undo/", decisions.undo, "undo", MODERATOR),
    route("videos/<uuid:uid>/", clips.page, "clip", MODERATOR),
    route("videos/<uuid:uid>/evidence/", clips.evidence, "evidence", MODERATOR),
    route("videos/<uuid:uid>/captions.<format>", clips.subtitles, "subtitles", MODERATOR),
    route("videos/<uuid:uid>/reread/", clips.read_again, "read_again", MODERATOR),
    route("videos/<uuid:uid>/looks/", clips.looks, "looks", MODERATOR),
    route("videos/<uuid:uid>/delete/", clips.delete, "delete_video", ADMIN),
    route("videos/<uuid:uid>/claim/", decisions.claim, "claim", MODERATOR),
    route("videos/<uuid:uid>/decide/", decisions.decide, "decide", MODERATOR),
    route("videos/<uuid:uid>/detections/<int:pk>/false/", decisions.false_match, "false_match", MODERATOR),
    route("videos/<uuid:uid>/detections/<int:pk>/allow/", decisions.allow_phrase, "allow_phrase", ADMIN),
    route("videos/<uuid:uid>/detections/<int:pk>/<int:part>/<kind>.jpg", media.picture, "picture", MODERATOR),
    route("videos/<uuid:uid>/flags/<int:pk>/<int:part>/<kind>.jpg", media.moment_picture, "moment_picture", MODERATOR),
    route("videos/<uuid:uid>/poster.jpg", media.poster, "poster", MODERATOR),
    route("videos/<uuid:uid>/play", media.play, "play", MODERATOR),
    route("videos/<uuid:uid>/original", media.original, "original", MODERATOR),
    route("videos/<uuid:uid>/preview/", media.preview, "preview", MODERATOR),
    route("checks/", checks.index, "checks", MODERATOR),
    route("checks/next/", checks.next_check, "next_check", MODERATOR),
    route("checks/<uuid:uid>/", checks.page, "check", MODERATOR),
    route("checks/<uuid:uid>/claim/", checks.claim, "claim_check", MODERATOR),
    route("checks/<uuid:uid>/answer/", checks.answer, "answer_check", MODERATOR),
    route("checks/<uuid:uid>/undo/", checks.undo, "undo_check", MODERATOR),
    route("checks/<uuid:uid>/leave/", checks.leave, "leave_check", MODERATOR),
    route("checks/<uuid:uid>/disagreement/", checks.dispute, "dispute", ADMIN),
    route("checks/<uuid:uid>/rule/", checks.rule, "rule", ADMIN),
    route("search/", search.page, "search", MODERATOR),
    route("search/captions.csv", search.export, "export_search", MODERATOR),
    route("overview/", overview.page, "overview", MODERATOR),
    route("report/", report.page, "report", MODERATOR),
    route("report/totals.csv", report.export, "export_report", MODERATOR),
    route("settings/", overview.site_settings, "settings", ADMIN),
    route("demo/", uploads.demo, "demo", ADMIN),
    route("lists/", lists.index, "lists", ADMIN),
    route("lists/starter/", lists.add_starter, "starter_lists", ADMIN),
    route("lists/term/", terms.add_one, "add_term", ADMIN),
    route("lists/suggestions/", suggestions.page, "suggestions", ADMIN),
    route("lists/try/", lists.try_sentence, "try", ADMIN),
    route("lists/new/", lists.create, "new_list", ADMIN, LIST_BYTES),
    route("lists/preview/", terms.preview, "preview_terms", ADMIN, LIST_BYTES),
    route("lists/impact/", terms.impact, "impact", ADMIN, LIST_BYTES),
    route("lists/allowed/", lists.allowed, "allowed", ADMIN),
    route("lists/<uuid:uid>/", terms.page, "list", ADMIN, LIST_BYTES),
    route("lists/<uuid:uid>/settings/", lists.edit, "edit_list", ADMIN),
    route("lists/<uuid:uid>/switch/", lists.switch, "switch_list", ADMIN),
    route("lists/<uuid:uid>/delete/", lists.delete, "delete_list", ADMIN),
    route("lists/<uuid:uid>/terms.<format>", terms.export, "export_terms", ADMIN),
    route("lists/<uuid:uid>/terms/", terms.change_many, "change_terms", ADMIN),
    route("lists/<uuid:uid>/terms/<int:pk>/", terms.edit, "edit_term", ADMIN),
    route("people/", people.index, "people", ADMIN),
    route("people/<uuid:uid>/", people.edit, "person", ADMIN),
    route("people/<uuid:uid>/unlock/", people.unlock, "unlock", ADMIN),
    route("tokens/", integrations.token_list, "tokens", ADMIN),
    route("tokens/<int:pk>/revoke/", integrations.revoke, "revoke_token", ADMIN),
    route("webhooks/", integrations.endpoints, "endpoints", ADMIN),
    route("webhooks/<uuid:uid>/", integrations.endpoint, "endpoint", ADMIN),
    route("webhooks/<uuid:uid>/<int:pk>.json", integrations.delivery, "delivery", ADMIN),
    route("webhooks/<uuid:uid>/send/", integrations.send, "send_webhook", ADMIN),
    route("webhooks/<uuid:uid>/secret/", integrations.rotate_secret, "rotate_secret", ADMIN),
    route("webhooks/<uuid:uid>/delete/", integrations.delete_endpoint, "delete_endpoint", ADMIN),
    route("audit/", people.audit, "audit", ADMIN),
    route("audit/log.csv", people.export_audit, "export_audit", ADMIN),
]
