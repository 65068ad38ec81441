"""A page for each kind of gesture and sequence, with the links that a person can get out of it."""

from typing import NamedTuple

from tests.browser.pages import page
from tests.support import Reply


class Case(NamedTuple):
    links: set
    markup: str


def case(links, body, script=""):
    return Case(set(links.split()), page(body, script))


def numbered(name, numbers):
    return " ".join(f"{name}-{number}" for number in numbers)


GESTURES = {
    "click": case("kiln", '<div id="it">Kiln</div>', "$('it').addEventListener('click', () => go('kiln'))"),
    "double-click": case("ledger", """<p ondblclick="go('ledger')">Ledger</p>"""),
    "mouse-down": case("pedal", """<p onmousedown="go('pedal')">Pedal</p>"""),
    "context-menu": case(
        "properties", '<p id="it">File</p>', "$('it').oncontextmenu = () => (show('properties'), false)"
    ),
    "hover": case("glaze", '<p id="it">Glazes</p>', "$('it').onpointerenter = () => show('glaze')"),
    "css-hover": case(
        "stoneware",
        """<style>li ul { display: none } li:hover > ul { display: block }</style>
        <ul><li>Clays<ul><li><button onclick="go('stoneware')">Stoneware</button></ul></ul>""",
    ),
    "menu-inside-its-button": case(
        "logs",
        '<button id="it" aria-haspopup="true">More</button>',
        """onclick = ({target}) => { if (target !== $('it')) $('it').replaceChildren('More'); };
        $('it').onclick = ({target}) => {
            if (target !== $('it')) return;
            const item = Object.assign(document.createElement('button'), {textContent: 'Logs'});
            item.onclick = () => go('logs');
            $('it').replaceChildren('More', item);
        }""",
    ),
    "load-more-whose-row-another-control-rewords": case(
        "second",
        '<main><p id="note">Notes</p><b id="tab">Tab</b>'
        '<div><ul id="list"></ul><button id="it">More</button></div>',
        """$('tab').onclick = () => { $('note').textContent += ' again'; };
        $('it').onclick = () => {
            const count = $('list').children.length;
            const item = `<li>${count ? link('second') : 'None'}`;
            if (count < 2) $('list').insertAdjacentHTML('beforeend', item);
        }""",
    ),
    "jquery-data-without-a-prototype": case(
        "kept",
        '<button id="it">Kept</button>',
        "$('it').jQuery351 = Object.create(null); $('it').onclick = () => go('kept')",
    ),
    "leave": case(
        "left-one left-two",
        "<h1>Cards</h1><div>one</div><div>two</div>",
        """const leave = ({target}) => show('left-' + target.textContent);
        for (const card of document.querySelectorAll('div')) card.onmouseleave = leave""",
    ),
    "counted-key": case(
        "fifth",
        "<p>Press J",
        "let n = 0; onkeydown = (event) => event.key === 'j' && ++n === 5 && show('fifth')",
    ),
    "walking-key": case(
        "last-slide",
        "<p>Slide" * 14,
        """let at = 0;
        onkeydown = (event) => {
            const slide = event.key === 'ArrowRight' && document.querySelectorAll('p')[at++];
            if (slide) slide.className = 'seen-' + at;
            if (slide && at === 14) show('last-slide');
        }""",
    ),
    "focus": case("hint", """<input aria-label="Code" onfocus="show('hint')">"""),
    "enter": case(
        "row",
        '<div id="it" tabindex="0">Row</div>',
        "$('it').onkeyup = (e) => e.key === 'Enter' && go('row')",
    ),
    "document-keys": case(
        "later help",
        "<p>Slides</p>",
        """document.addEventListener('keydown', (event) => {
            if (event.key === 'ArrowRight') go('later');
            if (event.key === '?') show('help');
        })""",
    ),
    "select": case(
        "oslo lima",
        """<select onchange="go(this.value)"><option value="">Office<option>oslo<option>lima</select>""",
    ),
    "jump-menu": case(
        "spring autumn",
        """<form><select id="it"><option value="">Term<option>spring<option>autumn</select>
        <input type="button" value="Go" onclick="$('it').value && go($('it').value)"></form>""",
    ),
    "check-box": case("sold", """<label><input type="checkbox" onchange="show('sold')">Sold too</label>"""),
    "radios": case(
        "rail ferry",
        """<form id="it"><label><input type="radio" name="by" value="rail">Rail</label>
        <label><input type="radio" name="by" value="ferry">Ferry</label></form><p id="out"></p>""",
        "$('it').onchange = (event) => { $('out').innerHTML = link(event.target.value); }",
    ),
    "details": case(
        "footnote", """<details ontoggle="show('footnote', this)"><summary>Notes</summary></details>"""
    ),
    "search-box": case(
        "suggestion",
        '<input type="search" id="it"><p id="out"></p>',
        """let timer;
        $('it').oninput = () => {
            clearTimeout(timer);
            timer = setTimeout(() => { $('out').innerHTML = link('suggestion'); }, 200);
        }""",
    ),
    "get-form": case(
        "rooms?beds=2&view=sea",
        """<form id="it" action="/found/rooms"><input name="beds" value="2">
        <input type="hidden" name="view" value="sea"><button>Look</button></form>""",
    ),
    "pop-up": case("map", """<button onclick="open(found('map'), 'map', 'width=300')">Map</button>"""),
    "trusted-input": case(
        "turnstile", """<button onclick="event.isTrusted && go('turnstile')">Enter here</button>"""
    ),
    "scroll": case(
        numbered("batch", range(1, 4)),
        '<div id="list"><div style="height: 1500px"></div></div><p id="end">…</p>',
        """let batch = 0;
        new IntersectionObserver(([entry]) => {
            if (!entry.isIntersecting || batch === 3) return;
            $('list').insertAdjacentHTML('beforeend',
                '<p style="height: 1500px">' + link('batch-' + ++batch));
        }).observe($('end'))""",
    ),
    "scroll-up": case(
        "yesterday",
        '<div id="chat" style="height: 200px; overflow: auto"><p style="height: 900px">Today</p></div>',
        """$('chat').scrollTop = 900;
        $('chat').onscroll = () => $('chat').scrollTop < 10 && !document.links.length && show('yesterday')""",
    ),
    "virtual-list": case(
        numbered("part", range(3, 9)),
        """<div id="box" style="height: 200px; overflow-y: scroll">
        <div id="rows" style="height: 900px; box-sizing: border-box"></div></div>""",
        """const draw = () => {
            const first = Math.min(6, Math.floor($('box').scrollTop / 100));
            $('rows').style.paddingTop = first * 100 + 'px';
            const row = (n) => `<div style="height: 100px">${link('part-' + (first + n))}</div>`;
            $('rows').innerHTML = [0, 1, 2].map(row).join('');
        };
        $('box').onscroll = draw;
        draw()""",
    ),
    "narrow-screen": case(
        "drawer",
        """<style>#it { display: none } @media (max-width: 600px) { #it { display: block } }</style>
        <button id="it" onclick="show('drawer')">☰</button>""",
    ),
}

CONTROLS = {
    "delegation": case(
        "card-7 card-8",
        '<div class="card" data-n="7"><b>Seven</b></div><div class="card" data-n="8"><b>Eight</b></div>',
        """document.addEventListener('click', ({target}) => {
            const card = target.closest('.card');
            if (card) go('card-' + card.dataset.n);
        })""",
    ),
    "jquery-style": case(
        "berth-3 berth-4",
        '<table><tr class="berth"><td>3</td></tr><tr class="berth"><td>4</td></tr></table>',
        """const events = {click: [{selector: 'tr.berth', handler() { go('berth-' + this.textContent); }}]};
        const _data = (node) => node === document ? events : undefined;
        window.jQuery = Object.assign(() => {}, {fn: {jquery: '3'}, _data});
        document.addEventListener('click', (event) => {
            for (const {selector, handler} of events[event.type]) {
                for (let node = event.target; node.matches; node = node.parentNode) {
                    if (node.matches(selector)) handler.call(node);
                }
            }
        })""",
    ),
    "react-style": case(
        "prop",
        '<div id="root"><p>Text</p><span id="it">Open</span></div>',
        """$('it').__reactProps$k2 = {onClick: () => go('prop')};
        $('root').addEventListener('click', (event) => event.target.__reactProps$k2?.onClick())""",
    ),
    "closed-shadow": case(
        "sealed",
        "<tide-table></tide-table>",
        """customElements.define('tide-table', class extends HTMLElement {
            connectedCallback() {
                const root = this.attachShadow({mode: 'closed'});
                root.innerHTML = '<h2>Tides</h2><button>Week</button>';
                root.lastChild.onclick = () => go('sealed');
            }
        })""",
    ),
    "frame": case("framed", '<iframe src="/parts/framed"></iframe>'),
    "frameset": Case(
        {"contents"},
        '<frameset cols="50%,50%"><frame src="/parts/contents"><frame src="about:blank"></frameset>',
    ),
    "dynamic-import": case(
        "chunk",
        """<button onclick="import('/parts/chart.js').then((chart) => chart.draw())">Chart</button>""",
    ),
}

SEQUENCES = {
    "nested-menus": case(
        "chisels",
        '<nav id="it">Shop</nav>',
        """const opens = (element, [name, ...rest]) => element.addEventListener('mouseenter', () => {
            if (!name) return show('chisels', element);
            const child = Object.assign(document.createElement('div'), {textContent: name});
            opens(element.appendChild(child), rest);
        }, {once: true});
        opens($('it'), ['Tools', 'Carving'])""",
    ),
    "lazy-tree": case(
        "taxon-aa taxon-ab taxon-ba taxon-bb",
        '<ul id="tree"></ul>',
        """async function grow(list, path) {
            for (const name of await (await fetch('/parts/branches?of=' + path)).json()) {
                const item = list.appendChild(document.createElement('li'));
                item.innerHTML = path ? link('taxon-' + path + name) : `<span>Genus ${name}</span><ul></ul>`;
                const open = () => grow(item.lastChild, name);
                if (!path) item.firstChild.addEventListener('click', open, {once: true});
            }
        }
        grow($('tree'), '')""",
    ),
    "tabs": case(
        "sizes care",
        '<div><b role="tab">sizes</b> <b role="tab">care</b></div><div id="panel"></div>',
        """for (const tab of document.querySelectorAll('b')) tab.onclick = () => {
            $('panel').innerHTML = '<button>Read on</button>';
            $('panel').firstChild.onclick = () => go(tab.textContent);
        }""",
    ),
    "pager": case(
        numbered("sheet", range(2, 7)),
        '<button id="back">Previous</button><button id="on">Next</button><p id="out"></p>',
        """let at = 1;
        const turn = (by) => {
            at += by;
            $('out').innerHTML = link('sheet-' + at);
            $('back').disabled = at === 1;
            $('on').disabled = at === 6;
        };
        $('back').onclick = () => turn(-1);
        $('on').onclick = () => turn(1);
        turn(0)""",
    ),
    "carousel": case(
        numbered("slide", range(1, 4)),
        """<button id="back" aria-label="Previous slide">‹</button><div id="out"></div>
        <button id="on" aria-label="Next slide">›</button>""",
        """let slide = 0;
        const spin = (by) => { $('out').innerHTML = link('slide-' + (slide = (slide + by + 4) % 4)); };
        $('back').onclick = () => spin(-1);
        $('on').onclick = () => spin(1);
        spin(0)""",
    ),
    "dependent-selects": case(
        "fr-paris fr-lyon it-rome it-pisa",
        """<select id="land"><option value="">Country<option>fr<option>it</select>
        <select id="city" disabled></select>""",
        """const cities = {fr: ['paris', 'lyon'], it: ['rome', 'pisa']};
        $('land').onchange = () => {
            $('city').disabled = false;
            $('city').innerHTML = ['<option value="">City', ...cities[$('land').value]].join('<option>');
        };
        $('city').onchange = () => go($('land').value + '-' + $('city').value)""",
    ),
    "two-filters": case(
        "red-small red-large blue-large",
        """<p id="colour"><button>blue</button><button>red</button></p>
        <p id="size"><button>small</button><button>large</button></p><p id="out"></p>""",
        """const chosen = {colour: 'blue', size: 'small'};
        const filter = () => { $('out').innerHTML = link(chosen.colour + '-' + chosen.size); };
        for (const button of document.querySelectorAll('button')) {
            button.onclick = () => filter(chosen[button.parentNode.id] = button.textContent);
        }
        filter()""",
    ),
    "filters-only-together": case(
        "oak-round",
        """<select id="wood"><option>pine<option>oak<option>ash</select>
        <select id="shape"><option>square<option>round<option>oval</select><p id="out"></p>""",
        """$('wood').onchange = $('shape').onchange = () => {
            const choice = $('wood').value + '-' + $('shape').value;
            if (choice === 'oak-round') $('out').innerHTML = link(choice);
        }""",
    ),
    "pager-of-arrows": case(
        numbered("folio", range(2, 8)),
        '<div id="all"></div>',
        """(function draw(at) {
            $('all').innerHTML = `${link('folio-' + at)}<nav><button>⟨</button><button>⟩</button></nav>`;
            $('all').querySelectorAll('button').forEach((button, onward) => {
                button.disabled = at === (onward ? 7 : 1);
                button.onclick = () => draw(onward ? at + 1 : at - 1);
            });
        })(1)""",
    ),
    "load-more": case(
        numbered("story", range(1, 24)),
        '<button id="it">Load more</button>',
        "let n = 0; $('it').onclick = () => { show('story-' + ++n); $('it').hidden = n === 23; }",
    ),
    "wizard": case(
        "flat-rent flat-buy house-rent house-buy",
        '<div id="step"></div>',
        """function ask([options, ...rest], answers) {
            $('step').innerHTML = options ? '' : link(answers.join('-'));
            for (const option of options ?? []) {
                const onclick = () => ask(rest, [...answers, option]);
                const button = $('step').appendChild(document.createElement('button'));
                Object.assign(button, {textContent: option, onclick});
            }
        }
        ask([['flat', 'house'], ['rent', 'buy']], [])""",
    ),
    "consent-wall": case(
        "behind",
        """<button onclick="go('behind')">Archive</button>
        <div id="wall" role="dialog" style="position: fixed; inset: 0; background: white">We use cookies.
        <button onclick="$('wall').remove()">Accept all</button>
        <button onclick="$('wall').remove()">Reject all</button></div>""",
    ),
}

CASES = GESTURES | CONTROLS | SEQUENCES

PAGES = {
    **{f"/{name}": markup for name, (_, markup) in CASES.items()},
    "/parts/framed": page("""<button onclick="show('framed')">Legend</button>"""),
    "/parts/contents": page("""<span onclick="parent.frames[1].location = found('contents')">One</span>"""),
    "/parts/chart.js": "export const draw = () => show('chunk');",
    "/parts/branches": Reply('["a", "b"]', type="application/json"),
}
