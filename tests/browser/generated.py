"""A seed gives a site whose pages share widgets, and the number of steps to each link of each page.

A widget's links are the same on every page but for its last, which a few pages give another value.
"""

import random
from typing import NamedTuple

from tests.browser.pages import page


class Widget(NamedTuple):
    code: str
    """Fills `box`. `put(parent, n)` shows link n, and `add(parent, tag, text)` makes an element."""
    steps: list
    """How many it takes to each link."""


WIDGETS = {
    "stepper": Widget(
        """let at = 0;
        const less = add(box, 'button', '−'), more = add(box, 'button', '+'), out = add(box, 'p');
        const turn = (by) => { at = Math.max(0, Math.min(5, at + by)); out.textContent = 'Size ' + at;
            if (at == 2 || at == 5) put(out, +(at == 5)); };
        less.onclick = () => turn(-1); more.onclick = () => turn(1)""",
        [2, 5],
    ),
    "chips": Widget(
        """const chosen = ['', ''], bars = [add(box, 'div'), add(box, 'div')], out = add(box, 'p');
        bars.forEach((bar, side) => ['ash', 'elm', 'yew'].forEach((name) => {
            add(bar, 'button', name + side).onclick = () => {
                chosen[side] = name; out.textContent = 'Showing ' + chosen;
                if (chosen == 'elm,') put(out, 0);
                if (chosen == 'ash,elm') put(out, 1);
            } }))""",
        [1, 2],
    ),
    "context menu": Widget(
        """const file = add(box, 'p', 'Ledger'), menu = add(box, 'div');
        file.oncontextmenu = (event) => { event.preventDefault(); menu.replaceChildren();
            for (const n of [0, 1]) add(menu, 'button', 'Entry ' + 'ab'[n]).onclick = () => put(menu, n) }""",
        [2, 2],
    ),
    "shared drawer": Widget(
        """let row; const rows = add(box, 'div'), drawer = add(box, 'div'), out = add(box, 'p');
        drawer.hidden = true;
        add(drawer, 'button', 'Open').onclick = () => { drawer.hidden = true; put(out, row) };
        for (const n of [0, 1])
            add(rows, 'button', 'Parcel ' + 'ab'[n]).onclick = () => { row = n; drawer.hidden = false }""",
        [2, 2],
    ),
    "maze": Widget(
        """(function draw(way) { box.replaceChildren();
            if (way.length == 3) return /.sn/.test(way) ? put(box, +(way == 'ssn')) : add(box, 'i', 'Wall');
            for (const turn of 'ns') add(box, 'button', 'Door ' + turn).onclick = () => draw(way + turn);
        })('')""",
        [3, 3],
    ),
    "large tree": Widget(
        """add(box, 'button', 'Index').onclick = ({target}) => { target.remove();
            for (let n = 0; n < 40; n++) { const row = add(box, 'div'), button = add(row, 'b', 'Shelf ' + n);
                const out = add(row, 'ul');
                button.onclick = () => { out.innerHTML = '<li>Volume'.repeat(80);
                    if (n == 3 || n == 30) put(add(out, 'li'), +(n == 30)) } } }""",
        [2, 2],
    ),
}

# The markup that holds a page's value, and the code that reads it.
SOURCES = {
    "template": ('<template id="{key}">{value}</template>', "$('{key}').innerHTML"),
    "style": (
        "<style>body {{ --{key}: {value} }}</style>",
        "getComputedStyle(document.body).getPropertyValue('--{key}')",
    ),
    "comment": ('<i id="{key}"><!--{value}--></i>', "$('{key}').firstChild.data"),
    "object": ("<script>var {key} = {{edition: {{name: '{value}'}}}}</script>", "{key}.edition.name"),
    "distant": (
        '<footer data-{key}="{value}"></footer>',
        "document.querySelector('[data-{key}]').dataset.{key}",
    ),
}
# A dear widget is reused where these agree. Any other source is for widgets that are pressed on every page.
INPUTS = ["object", "distant"]

_RUNTIME = """const add = (parent, tag, textContent = '') =>
    parent.appendChild(Object.assign(document.createElement(tag), {textContent}));"""


def generate(seed, size=10):
    """The site's pages, and for each the number of steps to each of its links under /found/."""
    rng = random.Random(seed)
    names = rng.sample(list(WIDGETS), len(WIDGETS))
    sources = {name: rng.choice(INPUTS if name == "large tree" else list(SOURCES)) for name in names}
    keys = {name: "".join(rng.choices("bdfgkmnpvz", k=6)) for name in names}
    odd_pages = {name: rng.randrange(size - 3, size) for name in names}
    code = _RUNTIME + "".join(
        _mounted(WIDGETS[name], SOURCES[sources[name]][1], keys[name]) for name in names
    )
    pages, truth = {f"/app-{seed}.js": code}, {}
    for number in range(size):
        path, markup = f"/site-{seed}/{'abcdefghijklmnopqrstuvwxyz'[number]}", f"<h1>Page {number}</h1>"
        truth[path] = {}
        for name, key in keys.items():
            value = "rare" if odd_pages[name] == number else "usual"
            markup += SOURCES[sources[name]][0].format(key=key, value=value) + f'<div id="box-{key}"></div>'
            truth[path] |= dict(zip([f"{key}-first", f"{key}-{value}"], WIDGETS[name].steps, strict=True))
        pages[path] = page(f'{markup}<script src="/app-{seed}.js"></script>')
    return pages, truth


def _mounted(widget, read, key):
    put = f"(parent, n) => {{ parent.innerHTML = link('{key}-' + (n ? {read.format(key=key)} : 'first')) }}"
    return f"((box, put) => {{ {widget.code} }})($('box-{key}'), {put});"
