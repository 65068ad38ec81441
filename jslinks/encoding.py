"""JSON as UTF-8, quickly."""

from typing import Any

import orjson
from scrapy.utils.serialize import ScrapyJSONEncoder

_ENCODER = ScrapyJSONEncoder(ensure_ascii=False)


def json_bytes(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_ENCODER.default)
    except orjson.JSONEncodeError:
        # A page's script can make half a surrogate pair, which UTF-8 cannot hold.
        return _ENCODER.encode(value).encode(errors="replace")
