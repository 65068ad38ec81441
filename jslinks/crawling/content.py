"""A page's `content`: its HTML, text or Markdown."""

from w3lib.encoding import html_to_unicode

from jslinks.crawling.visit import Visit

FORMATS = ("html", "text", "markdown")

_DEEPEST = 1024  # browsers nest 512 elements at most


def content_of(visit: Visit, form: str) -> str | None:
    """The page after its scripts ran and before any gesture. None if it is no page."""
    if not (visit.response and visit.extraction.is_html) or visit.redirect:
        return None
    html = (
        visit.rendering.html
        or html_to_unicode(f"charset={visit.extraction.encoding}", visit.response.body)[1]
    )
    return convert(html, visit.task.url, form)


def convert(html: str, url: str, form: str) -> str:
    """The whole page, with its menus and forms. Links in Markdown are absolute."""
    if form == "html":
        return html
    import html_to_markdown as library

    options = library.ConversionOptions(
        output_format="plain" if form == "text" else "markdown",
        base_url=url,
        preprocessing=library.PreprocessingOptions(enabled=False),
        extract_metadata=False,
        exclude_selectors=["svg", "noscript"],
        inline_data_media="alt_text_only",
        escape_asterisks=True,
        escape_underscores=True,
        escape_misc=True,
        max_depth=_DEEPEST,
    )
    return (library.convert(html, options).content or "").strip()
