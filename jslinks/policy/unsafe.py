"""Which requests change a site, as far as their method, URL, body or label can tell."""

import re
from functools import lru_cache
from itertools import starmap
from urllib.parse import parse_qsl, unquote, urlsplit

from jslinks.policy.graphql import graphql_operations
from jslinks.policy.titles import STORED, is_title

READING_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})

_ENDS_SESSION = r"(?:log|sign) ?(?:out|off)|abmelden|d[eé]connexion|cerrar sesi[oó]n"
_DESTROYS = r"delete|del|remove|destroy|erase|purge|wipe|trash|unsubscribe|revoke|deactivate|uninstall"
# Also names of ordinary pages (/reset, /cancel), so these act only when the URL says on what.
_ALTERS = (
    r"cancel|approve|reject|reset|disable|enable|activate|ban|unban|publish|unpublish|(?:up|down)?vote"
    r"|unfollow|unlike|toggle|restart|reboot|shutdown|clear|flush|drop|kill|empty|add ?to ?(?:cart|basket)"
)
# Everyday words, which act only as `?action=stop`, `/jobs/7/stop` or `/stop?id=7`.
_OPERATES = (
    r"stop|start|pause|suspend|terminate|abort|retry|rerun|execute|rebuild|(?:un|re)?deploy|install|upgrade"
    r"|restore|revert|rollback|(?:un)?b?lock|close|reopen|accept|decline|resend|refund|follow|like|mark"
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
) | {*re.sub(r"\(.*?\)|\w?\?", "", _OPERATES).split("|")}
"""Parts of the URLs worth showing to `url_acts`, where looking at every request would be costly."""

# These two meet every link. Lowering the text is several times faster than a pattern that ignores case.
_label = re.compile(ACTING_LABEL)
_any_verb = re.compile(rf"{_ENDS_SESSION}|{_DESTROYS}|{_ALTERS}|{_OPERATES}".replace(" ", "."))
_ends_session = re.compile(rf"(?:\w+ )?(?:{_ENDS_SESSION})(?: \w+)?")
# Not /del-mar or /trash-pickup: before another word, these three need the URL to say on what.
_destroys = re.compile(rf"(?!(?:del|trash|wipe) )(?:{_DESTROYS})(?: \w+)?|\w+ (?:delete|remove|destroy)")
_alters = re.compile(rf"(?:\w+ )?(?:{_DESTROYS}|{_ALTERS})(?: \w+){{0,2}}")
_verb = re.compile(rf"{_DESTROYS}|{_ALTERS}")
# The visitor's own things need no identifier: /delete-my-account, /clear-cache, /cart/empty.
_on_own = re.compile(
    rf"(?:{_DESTROYS}|clear|flush|empty|cancel|disable) (?:(?:my|all|this|the|user|from) ){{0,2}}"
    rf"(?:{STORED})|(?:{STORED}) (?:clear|flush|empty)"
)
# Also run together with what they work on: `stopall`, `clearlog`.
_order = re.compile(rf"(?:{_DESTROYS}|{_ALTERS}|{_OPERATES})(?:{STORED}|(?: \w+)*)")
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
_tracking = re.compile(r"utm_\w+|gclid|fbclid|ref|lang|locale|hl")
_ORDER_KEYS = frozenset({"action", "act", "do", "op", "operation", "cmd", "command", "task"})
_COMMAND_KEYS = _ORDER_KEYS | {"mode", "method", "_method", "event"}

_other_method = re.compile(r"""\b_method(?:=|"\s*:?\s*"?)(?:put|patch|delete)\b""", re.IGNORECASE)


def label_acts(text: str) -> bool:
    """Whether a control with this label plainly changes something."""
    return _label.match(text.strip().lower()) is not None


@lru_cache(maxsize=16384)
def url_acts(url: str) -> bool:
    """Whether requesting this URL plainly changes something, whatever the method."""
    if not _any_verb.search(unquote(url).lower()):
        return False
    parts = urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    return _target_acts(parts.path, parts.query) or _target_acts(route, route_query)


def _words(name: str) -> str:
    return _word_break.sub(" ", name).strip().lower()


def _target_acts(path: str, query: str) -> bool:
    given = ((key.lower(), value) for key, value in parse_qsl(query, keep_blank_values=True))
    parameters = [(key, value) for key, value in given if not _tracking.fullmatch(key)]
    return any(starmap(_parameter_acts, parameters)) or _path_acts(path, [key for key, _ in parameters])


def _parameter_acts(key: str, value: str) -> bool:
    return bool(
        (key in _ORDER_KEYS and _order.fullmatch(_words(value)))
        or (key in _COMMAND_KEYS and _command_acts(_words(value), on_something=True))
        or _command_acts(_words(key), on_something=key == "add-to-cart")
    )


def _path_acts(path: str, keys: list[str]) -> bool:
    path = _date.sub("/blog", path)
    segments = [unquote(segment).partition(";")[0] for segment in path.split("/") if segment]
    if not segments:
        return False
    segments[-1], is_program = _program_suffix.subn("", segments[-1])
    has_id = any(map(_identifier.fullmatch, segments))
    ends_with_id = any(map(_identifier.fullmatch, segments[-2:]))
    names_one = any(key.endswith(("id", "token", "nonce")) for key in keys)
    if _prose_folders.search(path) and not (names_one or ends_with_id):
        return False
    if _static_suffix.search(segments[-1]) or (_file_suffix.search(segments[-1]) and not names_one):
        return _file_acts(segments)
    if (ends_with_id or "id" in keys) and re.fullmatch(_OPERATES, segments[-1].lower()):
        return True
    for segment in segments[-3:]:
        words = _words(segment)
        if _on_own.fullmatch(words) or _ends_session.fullmatch(words):
            return True
        if _command_acts(words, has_id or names_one):
            verbs = set(filter(_verb.fullmatch, words.split()))
            # A program's name, or a query that gives it something to work on, leaves no room for a title.
            if is_program or keys or not (verbs and is_title(segment, verbs, segments, has_id=has_id)):
                return True
    return _on_own.fullmatch(_words(" ".join(segments[-2:]))) is not None


def _file_acts(segments: list[str]) -> bool:
    """A static page can end a session, and nothing more. Another file can be what a command works on."""
    stem, _, suffix = segments[-1].rpartition(".")
    if suffix.startswith("htm"):
        return re.fullmatch(_ENDS_SESSION, _words(stem)) is not None
    return segments[-2:-1] == ["delete"] and not _static_suffix.search(segments[-1])


def _command_acts(words: str, on_something: bool) -> bool:
    return bool(
        _ends_session.fullmatch(words)
        or _destroys.fullmatch(words)
        or (on_something and _alters.fullmatch(words))
    )


def only_looks(method: str, url: str, body: str, *, may_post: bool) -> bool:
    """Whether a request changes nothing. `may_post` holds for a script's request while its page loads."""
    if url_acts(url) or _other_method.search(body) or _other_method.search(url):
        return False
    operations = graphql_operations(url, body) if body or "query=" in url else set()
    if "mutation" in operations:
        return False
    return method in READING_METHODS or (method == "POST" and (may_post or operations == {"query"}))
