"""The routes, their OpenAPI description and their protection."""

from typing import Any

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from jslinks import __version__
from jslinks.service.endpoints import Endpoints
from jslinks.service.errors import CallError
from jslinks.service.orders import FORM, LinksOrder, PageOrder, default_timeout
from jslinks.web import Exposure, Protection

_STATIC = "/docs/static"
_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")


class Problem(BaseModel):
    detail: str


def create_app(endpoints: Endpoints, exposure: Exposure) -> FastAPI:
    app = FastAPIOffline(
        title="jslinks render service",
        version=__version__,
        redoc_url=None,
        static_url=_STATIC,
        swagger_ui_parameters={"validatorUrl": None},
    )
    token = [Depends(HTTPBearer(auto_error=False))] if exposure.token else []
    errors: dict[int | str, dict[str, Any]] = {
        kind.status: {"description": kind.__doc__, "content": _json(Problem.model_json_schema())}
        for kind in CallError.__subclasses__()
    }
    for path, endpoint, order, answer in (
        ("/render.html", endpoints.render_html, PageOrder, HTMLResponse),
        ("/links", endpoints.links, LinksOrder, JSONResponse),
    ):
        for method, inputs in _inputs(order, endpoints.max_timeout).items():
            app.add_api_route(
                path,
                endpoint,
                methods=[method],
                response_class=answer,
                responses=errors,
                dependencies=token,
                openapi_extra=inputs,
            )

    @app.get("/health")
    async def health() -> dict[str, int | str]:
        """Answers once the browser is running, with the present load. It needs no token."""
        queue = endpoints.queue
        return {"status": "ok", "tabs": queue.tabs, "running": queue.running, "waiting": queue.waiting}

    @app.get("/metrics", response_class=PlainTextResponse, dependencies=token)
    async def metrics() -> Response:
        """Counts, times and load, for Prometheus."""
        return Response(generate_latest(endpoints.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return Response(status_code=307, headers={"Location": "docs"})

    app.add_middleware(_protect, exposure=exposure)
    return app


def _inputs(order: type[PageOrder], max_timeout: float) -> dict[str, dict[str, Any]]:
    """By method. FastAPI cannot describe parameters that may come in three ways."""
    schema = order.model_json_schema()
    schema["properties"]["timeout"] |= {"default": default_timeout(max_timeout), "maximum": max_timeout}
    parameters = [
        {
            "name": name,
            "in": "query",
            "required": name in schema["required"],
            "description": field["description"],
            **({"content": _json(field)} if field.get("type") == "object" else {"schema": field}),
        }
        for name, field in schema["properties"].items()
    ]
    body = {"required": True, "content": {**_json(schema), FORM: {"schema": schema}}}
    return {"GET": {"parameters": parameters}, "POST": {"requestBody": body}}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _protect(app: ASGIApp, exposure: Exposure) -> ASGIApp:
    protected = Protection(app, exposure)
    # A browser that has been given a password sends it again, whichever site's page makes the request.
    no_basic = JSONResponse(
        {"detail": "Send the token as `Authorization: Bearer TOKEN`."}, 401, {"WWW-Authenticate": "Bearer"}
    )

    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in _OPEN_PATHS or scope["path"].startswith(f"{_STATIC}/"):
            await app(scope, receive, send)
        elif exposure.token and not Headers(scope=scope).get("authorization", "").lower().startswith(
            "bearer"
        ):
            await no_basic(scope, receive, send)
        else:
            await protected(scope, receive, send)

    return gate
