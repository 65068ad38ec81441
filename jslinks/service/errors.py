"""Why a call gets no page. Each kind has its HTTP status, and a message for the caller."""

from typing import ClassVar


class CallError(Exception):
    status: ClassVar[int]


class BadCall(CallError):
    """A parameter is missing, unknown or out of range."""

    status = 400


class Refused(CallError):
    """The URL, or one that it redirects to, is private, forbidden by robots.txt, or plainly acts."""

    status = 403


class PageFailed(CallError):
    """The page could not be fetched or rendered."""

    status = 502


class Unavailable(CallError):
    """The queue is full. Try again after Retry-After seconds."""

    status = 503


class TimedOut(CallError):
    """The call's timeout passed."""

    status = 504
