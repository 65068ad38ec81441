"""What a caller asks for, read from a query, a form or a JSON object."""

import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from starlette.exceptions import HTTPException
from starlette.requests import Request

from jslinks.crawling.credentials import parse_headers
from jslinks.errors import InputError
from jslinks.service.errors import BadCall

DEFAULT_TIMEOUT = 30.0
FORM = "application/x-www-form-urlencoded"


def default_timeout(max_timeout: float) -> float:
    return min(DEFAULT_TIMEOUT, max_timeout)


class PageOrder(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    url: str = Field(description="The page, as an http or https URL.")
    timeout: float = Field(
        DEFAULT_TIMEOUT, gt=0, description="Seconds for the whole call, time in the queue included."
    )
    wait: float = Field(0, ge=0, description="Seconds that the page's timers run on after it has loaded.")
    images: bool = Field(False, description="Load images.")
    headers: dict[str, str] = Field(
        {}, description="The page's request headers, as a JSON object.", repr=False
    )

    @field_validator("headers", mode="before")
    @classmethod
    def _read_headers(cls, given: Any) -> dict[str, str]:
        """Splash also takes a list of pairs."""
        try:
            return parse_headers(dict(given) if isinstance(given, list) else given)
        except (TypeError, ValueError, InputError) as error:
            explanation = str(error) if isinstance(error, InputError) else "headers must be a JSON object"
            raise BadCall(explanation) from None

    @classmethod
    async def read(cls, request: Request, max_timeout: float) -> Self:
        given = {"timeout": default_timeout(max_timeout), **request.query_params, **await _body(request)}
        try:
            order = cls.model_validate(given)
        except ValidationError as error:
            raise BadCall(cls._explain(error)) from None
        if order.timeout > max_timeout:
            raise BadCall(f"timeout is above {max_timeout:g} seconds, this server's --max-timeout")
        if order.wait >= order.timeout:
            raise BadCall(f"wait must be less than timeout, which is {order.timeout:g} seconds")
        return order

    @classmethod
    def _explain(cls, error: ValidationError) -> str:
        problem = error.errors()[0]
        name = "".join(map(str, problem["loc"]))[:80]
        if problem["type"] == "missing":
            return f"{name} is missing"
        if problem["type"] == "extra_forbidden":
            return (
                f"unknown parameter {name!r}; the parameters are {', '.join(cls.model_fields)}, "
                "and an & within url is written %26"
            )
        return f"{name or 'a parameter'}: {problem['msg']}"


class LinksOrder(PageOrder):
    explore: bool | None = Field(None, description="Click, hover and scroll; by default as JSLINKS_EXPLORE.")


async def _body(request: Request) -> dict[str, Any]:
    body, content_type = await request.body(), request.headers.get("content-type", "").lower()
    if not body:
        return {}
    # curl and wget call every body a form, unless they are told otherwise.
    if "form" in content_type and not body.lstrip().startswith(b"{"):
        try:
            async with request.form(max_files=0) as form:
                return dict(form)
        except HTTPException as error:
            raise BadCall(f"the form cannot be read: {error.detail}") from None
    try:
        given = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise BadCall(f"the body is neither a form nor JSON: {error}") from None
    if not isinstance(given, dict):
        raise BadCall("the body must be a JSON object")
    return given
