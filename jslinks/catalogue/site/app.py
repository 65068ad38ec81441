"""Puts the pages and the API together, behind their protection."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import DBAPIError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jslinks import __version__
from jslinks.catalogue.errors import CatalogueError
from jslinks.catalogue.site import api, pages
from jslinks.catalogue.site.render import render
from jslinks.catalogue.store.database import Database
from jslinks.web import Exposure, Protection

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(database: Database, exposure: Exposure) -> FastAPI:
    app = FastAPI(
        title="jslinks catalogue",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # These load their scripts from another site.
        redoc_url=None,
    )
    app.state.database = database
    app.state.editable = exposure.local or bool(exposure.token)
    app.include_router(pages.router)
    app.include_router(api.router)
    for kind in (HTTPException, RequestValidationError, CatalogueError, DBAPIError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Protection, exposure=exposure, public_reads=True, explain=_refusal)
    app.add_middleware(_with_headers)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, reason = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, reason = 422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
    else:
        status, reason = 503, "The catalogue's database cannot be used just now."
    return _refusal(request, status, reason)


def _refusal(request: HTTPConnection, status: int, reason: str) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": reason}, status)
    if status == 401:
        reason = "Nothing was saved. Go back, try again, and give this catalogue's token as the password."
    return render(request, "error.html", status, reason=reason, is_missing=status == 404)


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return middleware
