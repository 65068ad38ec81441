"""Turns documentation, which authors write in Markdown or HTML, into plain text."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

MAX_PARSED = 20_000

# Only these are taken for tags, so that `List<String>` and `Bearer <token>` stay as they are.
_BLOCK_TAGS = "blockquote|br|dd|details|div|dl|dt|h[1-6]|hr|li|ol|p|pre|summary|table|tbody|thead|tr|ul"
_INLINE_TAGS = "a|b|center|code|em|font|i|img|small|span|strong|sub|sup|td|th|tt|u"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*+\s*/?"""
_tag = re.compile(rf"<(/?)(?:({_BLOCK_TAGS})|({_INLINE_TAGS}))({_ATTRIBUTES})>", re.IGNORECASE)
_link_target = re.compile(r"""href\s*=\s*["']?(https?://[^\s"']+)""", re.IGNORECASE)
_has_marks = re.compile(r"[*_`<&\[#\\|\n]")
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "text_join"])


def without_tags(text: str) -> str:
    return _tag.sub(lambda tag: " " if tag[2] or tag[3].lower() in ("td", "th") else "", text)


def readable(text: str) -> str:
    """Paragraphs, list items and table rows get a line each, and a link gets its address in brackets."""
    if not _has_marks.search(text):
        return text
    parsed = "".join(_blocks(_markdown.parse(text[:MAX_PARSED]))).rstrip("\n") + without_tags(
        text[MAX_PARSED:]
    )
    lines = (line.rstrip() for line in parsed.splitlines())
    return "\n".join(line for line in lines if line not in ("", "•")).strip()


def one_line(text: str) -> str:
    """A dot parts a heading from what follows it."""
    return " ".join(re.sub(r"(?<=\w)\n(?!•)", " · ", readable(text)).split())


def _blocks(tokens: Sequence[Token]) -> Iterator[str]:
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "inline":
            yield _inline(token.children or [])
        elif token.type == "fence":
            yield token.content
        elif token.type == "list_item_open":
            yield f"{token.info}. " if token.info else "• "
        elif token.type in ("td_open", "th_open") and previous and previous.type != "tr_open":
            yield " · "
        elif token.type in ("paragraph_close", "heading_close", "tr_close"):
            yield "\n"


def _inline(tokens: Sequence[Token]) -> str:
    parts: list[str] = []
    opened: list[tuple[int, Token]] = []
    for token in tokens:
        if token.nesting > 0:
            opened.append((len(parts), token))
        elif token.nesting < 0:
            start, opening = opened.pop()
            parts[start:] = [_enclosed(opening, "".join(parts[start:]), parts[start - 1] if start else "")]
        elif token.type == "code_inline":
            parts.append(token.content.replace("<", "\0"))  # Hides its tags from _replace_tags.
        elif token.type == "text_special" and token.info == "escape" and token.content in "\\.":
            parts.append(token.markup)  # More likely a Windows path or a pattern than an escape.
        else:
            parts.append({"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content))
    return _replace_tags("".join(parts)).replace("\0", "<")


def _enclosed(opening: Token, text: str, before: str) -> str:
    if opening.type == "link_open":
        return text + _address(str(opening.attrs["href"]), text)
    # Not emphasis: `2*3*4`, `*/*`, `__init__`.
    is_literal = before[-1:].isalnum() and len(opening.markup) == 1
    is_literal |= not any(map(str.isalnum, text)) or (
        opening.markup == "__" and text.isidentifier() and text.islower()
    )
    return f"{opening.markup}{text}{opening.markup}" if is_literal else text


def _address(url: str, text: str) -> str:
    return f" ({url})" if url.startswith(("http://", "https://")) and not text.endswith(url) else ""


def _replace_tags(text: str) -> str:
    target = ""

    def replace(tag: re.Match[str]) -> str:
        nonlocal target
        name, closes = (tag[2] or tag[3]).lower(), bool(tag[1])
        if name == "a" and closes:
            return _address(target, text[max(0, tag.start() - len(target)) : tag.start()])
        if name == "a":
            target = link[1] if (link := _link_target.search(tag[4])) else ""
        if tag[2]:
            return "\n• " if name == "li" and not closes else "\n"
        return " " if name in ("td", "th") else ""

    lines = (" ".join(line.split()) for line in _tag.sub(replace, text).split("\n"))
    return "\n".join(lines).replace("•\n", "• ")
