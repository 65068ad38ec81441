"""Shorthands for calling the extractors."""

from jslinks.extract import extract

HOME = "https://site.test"
PAGE = f"{HOME}/dir/page"


def read(body, content_type="text/html", url=PAGE, headers=None, **options):
    body = body.encode() if isinstance(body, str) else body
    given = {name: [value] for name, value in {"content-type": content_type, **(headers or {})}.items()}
    return extract(url, body, given, **options)


def read_script(code, url=f"{HOME}/js/app.js", page_url=PAGE):
    return read(code, "text/javascript", url, expected="script", page_url=page_url)


def links(extraction):
    """Each as `[METHOD ]URL`, less the site's own origin."""
    return {
        f"{sighting.method} {sighting.url.removeprefix(HOME)}".removeprefix("GET ")
        for sighting in extraction.sightings
    }


def only(extraction):
    (sighting,) = extraction.sightings
    return sighting
