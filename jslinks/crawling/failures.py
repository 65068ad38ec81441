"""Says in a few plain words why a download failed."""

import re

from scrapy import exceptions

_PLAIN_WORDS: dict[type[BaseException], str] = {
    exceptions.CannotResolveHostError: "the host name does not resolve",
    exceptions.DownloadConnectionRefusedError: "connection refused",
    exceptions.DownloadTimeoutError: "timed out",
    exceptions.ResponseDataLossError: "the response was cut off",
    exceptions.DecompressionError: "the response cannot be decompressed",
}
TOO_LARGE = "larger than DOWNLOAD_MAXSIZE"
FORBIDDEN = "refused: robots.txt forbids it"
NO_RULES = "refused: robots.txt answers with a server error, which forbids every page"
NO_HTTPS = ("connection refused", "timed out", "the TLS handshake failed", "the server closed the connection")

_BY_MESSAGE = {
    NO_RULES: NO_RULES,
    r"robots\.txt": FORBIDDEN,
    "max size|DOWNLOAD_MAXSIZE": TOO_LARGE,
    "certificate|VerificationError": "the TLS certificate is not trusted for this host",
    "OpenSSL|SSL routines": "the TLS handshake failed",
    "ConnectionLost|ConnectionDone": "the server closed the connection",
    "MalformedResponse|ParseError|BadResponseVersion": "the answer is not HTTP",
}
_URL = re.compile(r"https?://\S+")


def describe(error: BaseException) -> str:
    for kind, words in _PLAIN_WORDS.items():
        if isinstance(error, kind):
            return words
    message = " ".join(str(error).split())
    for pattern, words in _BY_MESSAGE.items():
        if re.search(pattern, _URL.sub("", message)):
            return words
    if isinstance(error, exceptions.DownloadCancelledError) and not message:
        return TOO_LARGE  # Scrapy gives no reason when a body of unknown length passes the limit
    return message[:300] or type(error).__name__
