"""The web application: who may call it, and where each call goes."""

from __future__ import annotations

import secrets
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException, NotFound

from htmlql.facts.errors import HtmlqlError
from htmlql.ui.workbench.kept_work import keep_work, kept_work
from htmlql.ui.workbench.saving import save
from htmlql.ui.workbench.supervisor import Supervisor
from htmlql.ui.workbench.worker import JOBS, LOOKUPS, ActionReply, as_json, refusal

_HOSTS = ("127.0.0.1", "localhost")
_NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:"
_POLICY = (
    f"{_NOTHING}; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# The workbench reaches into the preview, hence the shared origin. Nothing in it can run or make a request.
_PREVIEW_POLICY = f"{_NOTHING}; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox allow-same-origin"
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


def make_app(supervisor: Supervisor, token: str, port: int) -> Flask:
    app = Flask(__name__)
    hosts = {f"{host}:{port}".removesuffix(":80") for host in _HOSTS}

    @app.before_request
    def guard() -> None:
        host = request.headers.get("Host", "")
        if host not in hosts:
            raise Forbidden("the workbench answers only under its loopback address")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise Forbidden("the workbench answers only its own page")
        # Not a cookie: browsers send those to every port of a host.
        given = request.args.get("token") if request.path == "/" else request.headers.get("X-Token")
        if request.endpoint != "static" and not secrets.compare_digest(
            (given or "").encode(), token.encode()
        ):
            raise Forbidden("open the address that `htmlql serve` printed, with its token")

    @app.after_request
    def confine(response: Response) -> Response:
        is_preview = request.path == "/static/preview.html"
        response.headers["Content-Security-Policy"] = _PREVIEW_POLICY if is_preview else _POLICY
        response.headers["Cache-Control"] = "max-age=60" if request.endpoint == "static" else "no-store"
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return Response(f"{error.description}\n", error.code, mimetype="text/plain")

    @app.get("/")
    def index() -> Response:
        return app.send_static_file("index.html")

    @app.post("/api/<action>")
    def call(action: str) -> Response:
        arguments = request.get_json()
        if not isinstance(arguments, dict):
            raise BadRequest("the arguments are one JSON object")
        try:
            reply = _answer(supervisor, action, arguments)
        except HtmlqlError as error:
            reply = refusal(str(error))
        except (AttributeError, KeyError, TypeError):
            raise BadRequest(f"these are not the arguments of {action}") from None
        return Response(reply.body, reply.status, content_type=reply.content_type)

    return app


def _answer(supervisor: Supervisor, action: str, arguments: dict[str, Any]) -> ActionReply:
    if action in LOOKUPS:
        return supervisor.look_up(action, arguments)
    if action in JOBS:
        is_abandoned = request.environ.get("waitress.client_disconnected", bool)
        return supervisor.run(arguments.pop("job"), action, arguments, is_abandoned)
    if action == "keep_work":
        keep_work(supervisor.launch, **arguments)
        return as_json({})
    if action == "kept_work":
        return as_json(kept_work(supervisor.launch, **arguments))
    if action == "progress":
        return as_json(supervisor.progress(arguments["job"]))
    if action == "cancel":
        supervisor.cancel(arguments["job"])
        return as_json({})
    if action == "save":
        # A query from the command line goes back beside its file, where its relative paths start.
        folder = supervisor.launch.query_folder if arguments.pop("beside_query", False) else ""
        return as_json(save(folder, **arguments))
    raise NotFound(f"there is no action {action}")
