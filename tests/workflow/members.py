"""Sites with accounts."""

import json
import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl

from tests.support import Reply, redirect

USER, PASSWORD = "ada", "correct-horse-9"
ACCOUNT = {"JSLINKS_USER": USER, "JSLINKS_PASSWORD": PASSWORD}

FORM = """<title>Sign in</title><form role=search><input name=q></form>
<form method=post action=/login><input name=who><input type=password name=word><button>Go</button></form>"""

TURN_AWAY = {
    "redirect": lambda hit: redirect(f"/login?next={hit.path}"),
    "redirect to a page with a form": lambda hit: redirect("/welcome"),
    "redirect to a public page": lambda hit: redirect("/about"),
    "form in place": lambda hit: FORM,
    "401": lambda hit: Reply("Who are you?", 401),
    "403": lambda hit: Reply("No", 403),
    "public version": lambda hit: "<title>Guest</title><a href=/login>Log in</a>",
}


class Club:
    """A cookie holds the session, which ends after `lasts` pages. `/` leads to /1, /2 and so on."""

    def __init__(self, turn_away="redirect", pages=6, lasts=None, extra=None):
        self.tokens, self.issued = set(), []
        self.paths = {"/", *(f"/{number}" for number in range(1, pages + 1))}
        self._turn_away, self._size, self._lasts, self._extra = (
            TURN_AWAY[turn_away],
            pages,
            lasts,
            extra or {},
        )
        self.pages = {
            "/login": self._login,
            "/welcome": FORM,
            "/about": "<title>About</title>",
            **dict.fromkeys([*self.paths, *self._extra], self._page),
        }

    def admit(self):
        self.issued.append(token := secrets.token_hex(12))
        self.tokens.add(token)
        self._served = 0
        return token

    def save_login(self, path, domain="127.0.0.1"):
        """As Playwright saves one."""
        cookie = {"name": "sid", "value": self.admit(), "domain": domain, "path": "/", "expires": -1}
        path.write_text(json.dumps({"cookies": [{**cookie, "httpOnly": True}], "origins": []}))
        return path

    def _login(self, hit):
        if dict(parse_qsl(hit.body.decode())) == {"who": USER, "word": PASSWORD}:
            return redirect("/", **{"Set-Cookie": f"sid={self.admit()}; Path=/; HttpOnly"})
        return FORM

    def _page(self, hit):
        sent = SimpleCookie(hit.headers.get("Cookie", ""))
        if "sid" not in sent or sent["sid"].value not in self.tokens:
            return self._turn_away(hit)
        if hit.path in self._extra:
            return self._extra[hit.path]
        self._served += 1
        if self._served == self._lasts:
            self.tokens.clear()
        number = int(hit.path[1:] or 0)
        onward = [f"/{number + 1}"] * (number < self._size) + [*self._extra] * (not number)
        links = "".join(f"<a href={path}>more</a>" for path in onward)
        return f"<title>Members</title><a href=/logout>Log out</a>{links}"


class App:
    """A single-page application that keeps a token in local storage, and asks for the name first."""

    SHELL = """<title>App</title><main></main><script>
    const main = document.querySelector("main");
    async function show() {
      const headers = {Authorization: "Bearer " + localStorage.token};
      const answer = await fetch("/api/view?route=" + location.hash.slice(2), {headers});
      if (answer.ok) return void (main.innerHTML = await answer.text());
      localStorage.removeItem("token");
      WHEN_REFUSED;
    }
    function ask() {
      main.innerHTML = "<input type=email><input type=password hidden><button>Sign in</button>";
      const [who, word, button] = main.children;
      button.onclick = async () => {
        if (word.hidden) return void (word.hidden = false);
        const answer = await fetch("/api/token", {method: "POST", body: who.value + ":" + word.value});
        if (answer.ok) localStorage.token = await answer.text(), location = "/";
      };
    }
    location.pathname == "/signin" ? ask() : show();
    </script>"""

    def __init__(self, when_refused="ask()", last_route=None):
        self.token, self.last_route, self._valid = secrets.token_hex(12), last_route, True
        shell = self.SHELL.replace("WHEN_REFUSED", when_refused)
        self.pages = {"/": shell, "/signin": shell, "/api/token": self._issue, "/api/view": self._view}

    def save_login(self, path, origin):
        entry = {"origin": origin, "localStorage": [{"name": "token", "value": self.token}]}
        path.write_text(json.dumps({"cookies": [], "origins": [entry]}))
        return path

    def _issue(self, hit):
        return self.token if hit.body.decode() == f"{USER}:{PASSWORD}" else Reply(status=401)

    def _view(self, hit):
        route = int(hit.query["route"]) if hit.query.get("route", "").isdigit() else 0
        self._valid &= self.last_route is None or route <= self.last_route
        if hit.headers["Authorization"] != f"Bearer {self.token}" or not self._valid:
            return Reply(status=401)
        return f"<h1>View {route}</h1>" + f"<a href='#/{route + 1}'>more</a>" * (route < 2)
