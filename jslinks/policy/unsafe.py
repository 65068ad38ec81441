"""Which requests change a site, as far as their method, URL, body or label can tell."""

import json
import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})

_ENDS_SESSION = r"(?:log|sign) ?(?:out|off)|abmelden|d[eé]connexion|cerrar sesi[oó]n"
_DESTROYS = r"delete|del|remove|destroy|erase|purge|wipe|trash|unsubscribe|revoke|deactivate|uninstall"
# Also names of ordinary pages (/reset, /cancel), so these act only when the URL says on what.
_ALTERS = (
    r"cancel|approve|reject|reset|disable|enable|activate|ban|unban|publish|unpublish|(?:up|down)?vote"
    r"|unfollow|unlike|toggle|restart|reboot|shutdown|clear|flush|drop|kill|empty|add ?to ?(?:cart|basket)"
)

ACTING_LABEL = (
    rf"^[^a-z0-9\u00c0-\u024f\u0400-\u04ff\u3040-\ud7af]*(?:yes,? )?"
    rf"(?:(?:(?:log|sign)[ -]?(?:me )?(?:out|off)|{_DESTROYS}|move to trash|discard|approve|unpublish|ban"
    r"|add to (?:cart|basket)|buy now|place order|pay now|empty (?:cart|trash)|restart|reboot|shut ?down"
    r"|(?:cancel|close) (?:my )?(?:account|order|subscription|booking)|(?:clear|flush) cache"
    r"|abmelden|ausloggen|löschen|entfernen|(?:se )?déconne(?:xion|cter)|supprimer|cerrar sesión|eliminar"
    r"|borrar|excluir|remover|elimina|verwijderen|uitloggen|usuń|wyloguj)(?![a-z])"
    r"|удалить|выйти|выход|删除|刪除|移除|注销|登出|退出|削除|ログアウト|삭제|로그아웃)"
)
"""Valid in Python and in JavaScript, ignoring case: the in-page agent tests controls with it."""

_STEMS = (
    *_DESTROYS.split("|"),
    *("cancel", "approve", "reject", "reset", "disable", "enable", "activate", "ban", "publish", "vote"),
    *("unfollow", "unlike", "toggle", "restart", "reboot", "shutdown", "clear", "flush", "drop", "kill"),
    *("empty", "cart", "basket", "abmelden", "connexion", "cerrar"),
    *(start + end for start in ("log", "sign") for end in ("out", "off", "?out", "?off", "Out", "Off")),
)
ACTING_WILDCARDS = frozenset(
    spelling for stem in _STEMS for spelling in (stem, stem[0].upper() + stem[1:], stem.title(), stem.upper())
)
"""Parts of the URLs worth showing to `url_acts`, where looking at every request would be costly."""

_label = re.compile(ACTING_LABEL, re.IGNORECASE)
_any_verb = re.compile(rf"{_ENDS_SESSION}|{_DESTROYS}|{_ALTERS}".replace(" ", "."), re.IGNORECASE)
_ends_session = re.compile(rf"(?:\w+ )?(?:{_ENDS_SESSION})(?: \w+)?")
# Not /del-mar or /trash-pickup: before another word, these three need the URL to say on what.
_destroys = re.compile(rf"(?!(?:del|trash|wipe) )(?:{_DESTROYS})(?: \w+)?|\w+ (?:delete|remove|destroy)")
_alters = re.compile(rf"(?:\w+ )?(?:{_DESTROYS}|{_ALTERS})(?: \w+){{0,2}}")
_word_break = re.compile(r"[-_.+ ]+|(?<=[a-z])(?=[A-Z])")
_identifier = re.compile(r"\d+|[0-9a-f-]{16,}", re.IGNORECASE)
_program_suffix = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|json)$", re.IGNORECASE)
_file_suffix = re.compile(r"\.[a-z][a-z0-9]{0,4}$", re.IGNORECASE)
_static_suffix = re.compile(r"\.(?:m?js|css|svg|woff2?)$", re.IGNORECASE)
_prose_folders = re.compile(
    r"/(?:docs?|documentation|reference|manual|guides?|wiki|blog|news|help|faq|tutorials?|articles?|tags?)/",
    re.IGNORECASE,
)
# The date before an article's title, as in /2024/05/remove-stains, is no identifier.
_date = re.compile(r"(?:/(?:19|20)\d\d(?:/[0-3]\d){1,2}|(?<=/blog|/news)/(?:19|20)\d\d)(?=/\w+-)")
_COMMAND_KEYS = frozenset(
    {"action", "act", "do", "op", "operation", "cmd", "command", "task", "mode", "method", "_method", "event"}
)

_other_method = re.compile(r"""\b_method(?:=|"\s*:?\s*"?)(?:put|patch|delete)\b""", re.IGNORECASE)
_graphql_upload = re.compile(r'; name="operations"\r\n(?:[^\r]+\r\n){0,3}\r\n(.*?)\r\n--', re.DOTALL)
_graphql_noise = re.compile(r'"""[\s\S]*?(?<!\\)"""|"(?:\\.|[^"\\\n])*"|#[^\n\r]*')
_graphql_selection = re.compile(r"\{\s*(?:[A-Za-z_]|\.\.\.)")
_graphql_token = re.compile(r"[{}()]|\w+")


def label_acts(text: str) -> bool:
    """Whether a control with this label plainly changes something."""
    return _label.match(text.strip()) is not None


@lru_cache(maxsize=16384)
def url_acts(url: str) -> bool:
    """Whether requesting this URL plainly changes something, whatever the method."""
    if not _any_verb.search(unquote(url)):
        return False
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    return _target_acts(parts.path, parts.query) or _target_acts(route, route_query)


def _words(name: str) -> str:
    return _word_break.sub(" ", name).strip().lower()


def _target_acts(path: str, query: str) -> bool:
    parameters = [(key.lower(), value) for key, value in parse_qsl(query, keep_blank_values=True)]
    for key, value in parameters:
        if key in _COMMAND_KEYS and _command_acts(_words(value), on_something=True):
            return True
        if _command_acts(_words(key), on_something=key == "add-to-cart"):
            return True
    path = _date.sub("/blog", path)
    segments = [unquote(segment).partition(";")[0] for segment in path.split("/") if segment]
    if not segments:
        return False
    segments[-1] = _program_suffix.sub("", segments[-1])
    has_id = any(map(_identifier.fullmatch, segments))
    names_one = any(key.endswith(("id", "token", "nonce")) for key, _ in parameters)
    if _prose_folders.search(path) and not (names_one or any(map(_identifier.fullmatch, segments[-2:]))):
        return False
    if _static_suffix.search(segments[-1]) or (_file_suffix.search(segments[-1]) and not names_one):
        stem, _, suffix = segments[-1].rpartition(".")
        if not (suffix.startswith("htm") or _static_suffix.search(segments[-1])):
            return segments[-2:-1] == ["delete"]
        return suffix.startswith("htm") and re.fullmatch(_ENDS_SESSION, _words(stem)) is not None
    return any(_command_acts(_words(segment), has_id or names_one) for segment in segments[-3:])


def _command_acts(words: str, on_something: bool) -> bool:
    return bool(
        _ends_session.fullmatch(words)
        or _destroys.fullmatch(words)
        or (on_something and _alters.fullmatch(words))
    )


def graphql_operations(url: str, body: str) -> set[str]:
    """The kinds of GraphQL operation in a request; empty if it is not GraphQL or does not show them."""
    if upload := _graphql_upload.search(body):
        body = upload[1]
    documents = [value for key, value in parse_qsl(urlsplit(url).query) if key == "query"]
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        in_form = [value for key, value in parse_qsl(body) if key == "query"]
        documents += in_form or [body] * body.lstrip().startswith(("query", "mutation", "fragment"))
    else:
        for entry in payload if isinstance(payload, list) else [payload]:
            query = entry.get("query") if isinstance(entry, dict) else None
            documents.append(query if isinstance(query, str) else "")
    found = [_operations(document) for document in documents]
    kinds = set().union(*found)
    return kinds if all(found) or "mutation" in kinds else set()


def _operations(document: str) -> set[str]:
    kinds: set[str] = set()
    depth, keyword = 0, ""
    code = _graphql_noise.sub(" ", document)
    if not _graphql_selection.search(code):
        return kinds
    for token in _graphql_token.findall(code):
        if token in "{(":
            if depth == 0 and token == "{":
                kinds.add(keyword or "query")
                keyword = ""
            depth += 1
        elif token in "})":
            depth -= 1
        elif depth == 0 and not keyword:
            keyword = token
    kinds.discard("fragment")
    return kinds if depth == 0 and not keyword and kinds <= {"query", "mutation", "subscription"} else set()


def only_looks(method: str, url: str, body: str, *, may_post: bool) -> bool:
    """Whether a request changes nothing. `may_post` holds for a script's request while its page loads."""
    if url_acts(url) or _other_method.search(body) or _other_method.search(url):
        return False
    operations = graphql_operations(url, body) if body or "query=" in url else set()
    if "mutation" in operations:
        return False
    return method in READING_METHODS or (method == "POST" and (may_post or operations == {"query"}))
