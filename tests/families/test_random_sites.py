"""Endless families of random shape end, and finite ones are whole, in whatever order pages finish."""

import base64
import json
import random
from contextlib import suppress
from datetime import date, timedelta
from hashlib import sha1
from urllib.parse import parse_qsl, quote

import pytest

from tests.families.walking import labelled, walk

SEEDS = range(8)
SPARE = 600


def names(dice, count):
    found = {}
    while len(found) < count:
        found[
            "".join(dice.choices("bdfgklmnprstv", k=1) + dice.choices("aeioulnr", k=dice.randint(3, 7)))
        ] = 1
    return list(found)


def month_addresses(dice):
    top, key, *months = names(dice, 14)
    epoch = date(1970, 1, 1)
    return dice.choice(
        [
            lambda y, m: f"/{top}/{y}/{months[m]}",
            lambda y, m: f"/{top}/{months[m]}-{y}.html",
            lambda y, m: f"/{key}/{top}/{y}-{m + 1:02}/",
            lambda y, m: f"/{top}?{key}={y}{m + 1:02}",
            lambda y, m: f"/{top}.php?y={y}&m={m + 1}",
            lambda y, m: f"/?{key}={months[m]}&{top}={y}",
            lambda y, m: f"/{top}/{m + 1}.{y}",
            lambda y, m: f"/{top}?from={y}-{m + 1}&to={y + m // 11}-{(m + 1) % 12 + 1}",
            lambda y, m: f"/{top}/{date(y, m + 1, 1):%A-%d-%B-%Y}",
            lambda y, m: f"/{top}/{y + 543}/{m + 1}",
            lambda y, m: f"/{top}/{months[m]}/{y - 621}",
            lambda y, m: f"/{top}?limit=20&at={sha1(f'{y} {m}'.encode()).hexdigest()}",
            lambda y, m: f"/{top}?{key}={y * 12 + m - 24_000}",
            lambda y, m: f"/{top}/{base64.urlsafe_b64encode(f'month={y}-{m:02};'.encode()).decode()}",
            lambda y, m: f"/{top}?t={(date(y, m + 1, 1) - epoch).days * 86_400}",
        ]
    )


def calendar(seed, plain=False):
    dice = random.Random(seed)
    address, first = month_addresses(dice), dice.randrange(2015 * 12, 2030 * 12)
    words, shown = names(dice, 8), names(dice, 12)
    events = {first + step: f"/{words[0]}/{words[n + 1]}" for n, step in enumerate((-9, 3, 31))}
    months = {address(*divmod(n, 12)): n for n in range(1960 * 12, 2250 * 12)}
    with suppress(ValueError):  # the last years of other eras
        months |= {address(y, m): y * 12 + m for y in (9357, 9447, 10_521, 10_611) for m in range(12)}
    extras = {name for name in ("years", "days", "print", "clock") if dice.random() < 0.4 and not plain}

    def page(hit):
        if hit.target == "/":
            return labelled([(address(*divmod(first, 12)), "Calendar")])
        target = hit.target.partition("/day-")[0].partition("&day=")[0]
        if hit.target in events.values() or hit.path.startswith("/print"):
            return "Details"
        if (n := months.get(target, months.get(target + "/"))) is None:
            return None
        here = address(*divmod(n, 12))
        if target != hit.target:
            return "Nothing today" + labelled([(here, "Month")])
        steps = [-1, 1, *((-12, 12) if "years" in extras else ())]
        links = [(address(*divmod(n + step, 12)), words[4 + k]) for k, step in enumerate(steps)]
        if "days" in extras:
            joint = "&day=" if "?" in here else "/day-"
            links += [(f"{here.rstrip('/')}{joint}{day}", day) for day in range(1, 29 + n % 3)]
        if "print" in extras:
            links.append((f"/print?from={quote(here, safe='')}", "Print"))
        links += [(events[n], "An event")] if n in events else []
        clock = f"Made in {dice.randrange(10**6)} µs" if "clock" in extras else ""
        return f"<h1>{shown[n % 12]} {n // 12}</h1>{labelled(links)}{clock}"

    return {"*": page}, set(events.values())


def shop(seed):
    dice = random.Random(seed)
    top, item, *words = names(dice, 80)
    groups = {
        words.pop(): [words.pop() for _ in range(dice.randint(4, 9))] for _ in range(dice.randint(3, 6))
    }
    group_of = {value: group for group, values in groups.items() for value in values}
    ids = {value: n + 3 for n, value in enumerate(group_of)}
    joint, order = dice.choice("/-+,_"), dice.choice([sorted, list])
    address = dice.choice(
        [
            lambda on: f"/{top}/{joint.join(order(on))}",
            lambda on: f"/{top}/{joint.join(order(on)) or 'all'}.html",
            lambda on: f"/{top}?" + "&".join(f"{group_of[value]}={value}" for value in order(on)),
            lambda on: f"/{top}?" + "&".join(f"{group_of[value]}[]={ids[value]}" for value in order(on)),
            lambda on: f"/{top}?f={joint.join(order(on))}",
            lambda on: f"/{top}?f={sum(2**40 << ids[value] for value in on)}",
            lambda on: f"/{top}/{sha1(repr(sorted(on)).encode()).hexdigest()[:16]}",
            lambda on: f"/{top}/{'-'.join(str(ids[value]) for value in order(on))}",
            lambda on: f"/{top}?f={quote(json.dumps(order(on)))}",
            lambda on: f"/{top}/{base64.urlsafe_b64encode(json.dumps(order(on)).encode()).decode()}",
            lambda on: "/".join(
                [f"/{top}", *(next((v for v in on if group_of[v] == g), "all") for g in groups)]
            ),
        ]
    )
    products = {
        f"/{item}/{name}": {dice.choice(values) for values in groups.values()} for name in names(dice, 200)
    }
    states, size = {address([]): ([], 1)}, 12
    exclusive = dice.random() < 0.5 or address([]).endswith("/all")

    def link(on, number=1):
        url = address(on)
        url += f"{'&' if '?' in url else '?'}page={number}" if number > 1 else ""
        states[url] = (on, number)
        return url

    def toggled(on, value):
        rest = [v for v in on if v != value and not (exclusive and group_of[v] == group_of[value])]
        return rest if value in on else [*rest, value]

    def page(hit):
        if hit.target in products:
            return f"<h1>{hit.target}</h1>"
        if hit.target not in states:
            return None
        on, number = states[hit.target]
        rows = [url for url, traits in products.items() if traits >= set(on)]
        links = [(link(toggled(on, value)), f"{value} ({len(rows) // 3})") for value in group_of]
        links += [(link(on, number + 1), "More")] if number * size < len(rows) else []
        links += [(url, url[-5:]) for url in rows[(number - 1) * size : number * size]]
        return f"<p>{len(rows)} results</p>{labelled(links)}"

    return {"/": labelled([(address([]), "Shop")]), "*": page}, set(products)


def archive(seed):
    """A finite series. The site answers for a page past its end in one of several ways."""
    dice = random.Random(seed)
    top, key, onward, *words = names(dice, 400)
    start, count = date(dice.randint(1995, 2020), 1, 1), dice.randint(150, 250)
    first, ids = dice.choice([1, 1850, 2000, 100_000]), [dice.randbytes(8).hex() for _ in range(count + 1)]
    shapes = [
        lambda n: f"/{top}/{start + timedelta(n)}",
        lambda n: f"/{top}/{start + timedelta(n):%Y/%m/%d}/",
        lambda n: f"/{top}?{key}={start + timedelta(n):%Y%m%d}",
        lambda n: f"/{top}?{key}={first + n}",
        lambda n: f"/{top}/{key}-{first + count - n}.html",
        lambda n: f"/{top}?{key}={20 * n}&sort=asc",
        lambda n: f"/{top}/{ids[n]}",
    ]
    address = dice.choice(shapes)
    shows = [
        lambda n: f'<img src="/pictures{address(n).replace("?", "/")}.png">',
        lambda n: f"<p>{words[n]}</p>",
        lambda n: f"<td>{n * 7919 % 100_003}</td>",
        lambda n: labelled([(f"https://elsewhere.test/{words[n]}", "Source")]),
        *([] if address is shapes[-1] else [lambda n: "Nothing of its own"]),
    ]
    show = dice.choice(shows)
    pages = {
        address(n): show(n) + labelled([(address(k), onward) for k in (n - 1, n + 1) if 0 <= k < count])
        for n in range(count)
    }
    beyond = dice.choice([None, "No such entry", *([pages[address(count - 1)]] if show in shows[:4] else [])])
    return {"/": labelled([(address(0), "Begin")]), **pages, "*": beyond}, set(pages)


def manual(seed):
    """Languages, versions and chapters combine freely, and each combination is a page."""
    dice = random.Random(seed)
    words = names(dice, 60)
    axes = [["en", "de", "fr"], ["stable", "latest", "v1", "v2"], words[: dice.randint(12, 30)]]
    address = dice.choice(["/{}/{}/{}.html", "/docs/{1}/{0}/{2}/", "/{2}?lang={0}&version={1}"]).format
    pages = {}
    for place in ((a, b, c) for a in axes[0] for b in axes[1] for c in axes[2]):
        others = [(*place[:n], value, *place[n + 1 :]) for n, axis in enumerate(axes) for value in axis]
        text = " ".join(names(random.Random(f"{place[0]}{place[2]}"), 60))
        links = labelled((address(*other), "".join(set(other) - set(place))) for other in others)
        pages[address(*place)] = f"<p>{place[1]} {text}</p>{links}"
    return {"/": labelled([(next(iter(pages)), "Manual")]), **pages}, set(pages)


def pedigree(seed):
    """Every page has the same labels on links to ever other pages, as filters have."""
    dice = random.Random(seed)
    words = names(dice, 700)
    ids = [dice.randbytes(8).hex() if seed % 4 < 2 else n for n in range(600)]
    pages = {}
    for n, person in enumerate(ids):
        kin = [(f"/person/{other}", words[-k - 1]) for k, other in enumerate(ids[4 * n + 1 : 4 * n + 5])]
        pages[f"/person/{person}"] = f"<h1>{words[n]}</h1>{labelled([*kin, (f'/place/{words[n]}', 'Born')])}"
    return {"/": labelled([(f"/person/{ids[0]}", "Begin")]), **pages}, set(pages)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [calendar, shop])
def test_an_endless_family_ends_and_gives_what_is_real(make, seed):
    pages, real = make(seed)
    result = walk("/", pages, seed if seed % 2 else None)
    assert result.requests <= len(real) + SPARE
    assert real <= result.visited
    assert result.cut


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [archive, manual, pedigree])
def test_a_finite_family_is_whole(make, seed):
    pages, real = make(seed)
    result = walk("/", pages, seed if seed % 2 else None)
    assert real <= result.visited
    assert len(result.probes) <= 40


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [lambda seed: calendar(seed, plain=True), shop], ids=["calendar", "shop"])
def test_the_cut_does_not_depend_on_which_page_finishes_first(make, seed):
    one, other = (walk("/", make(seed)[0], order).visited for order in (None, seed))
    assert one == other


@pytest.mark.parametrize("seed", [None, 1])
def test_a_pager_that_escapes_its_own_query_ends(seed):
    def listing(hit):
        pairs = parse_qsl(hit.target.partition("?")[2])
        number = ["1", *(value for name, value in pairs if name.endswith("p"))][-1]
        kept = "&".join(f"{quote(quote(name))}={value}" for name, value in pairs)
        return labelled([(f"/item/{number}-7", "Item"), *((f"/?{kept}&amp;amp;p={n}", n) for n in "123")])

    result = walk("/", {"/": listing, "*": "An item"}, seed)
    assert result.requests <= SPARE
    assert {f"/item/{n}-7" for n in "123"} <= result.visited
