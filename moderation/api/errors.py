"""Gives every error of the API one shape, whichever layer it comes from."""

from http import HTTPStatus

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja.errors import HttpError, ValidationError

from moderation.access.middleware import Handler
from moderation.access.problems import Problem, explain

NOT_FOUND = Problem(404, "not_found", "There is nothing at this address that this token may see.")
PLAIN = {
    400: Problem(400, "bad_request", "The request is malformed, or names a host that this site does not serve."),
    404: NOT_FOUND,
    405: Problem(405, "method_not_allowed", "This address takes only the methods in the Allow header."),
    500: Problem(500, "server_error", "Something went wrong. The server's log names the cause."),
}


def respond(problem: Problem) -> HttpResponse:
    headers = {"WWW-Authenticate": "Bearer"} if problem.status == HTTPStatus.UNAUTHORIZED else {}
    return JsonResponse({"error": problem.code, "detail": problem.detail}, status=problem.status, headers=headers)


def handle(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, Http404 | ObjectDoesNotExist):  # The latter if it was deleted during the request.
        return respond(NOT_FOUND)
    if isinstance(error, ValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors[:10])
        return respond(Problem(422, "invalid", "; ".join(faults)))
    if isinstance(error, HttpError):  # Ninja's answer to whatever goes wrong in parsing a body.
        cause = error.__cause__
        return respond(cause if isinstance(cause, Problem) else Problem(400, "bad_request", f"Not JSON: {cause}"))
    if problem := explain(error):
        return respond(problem)
    raise error


def as_json(inner: Handler) -> Handler:
    """The middleware that replaces Django's error pages."""

    def replace(request: HttpRequest) -> HttpResponse:
        response = inner(request)
        problem = PLAIN.get(response.status_code)
        if problem and request.path.startswith("/api/") and not isinstance(response, JsonResponse):
            response.content, response["Content-Type"] = respond(problem).content, "application/json"
            response["Content-Length"] = len(response.content)
        return response

    return replace
