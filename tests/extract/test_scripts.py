# ruff: noqa: E501
import json
from base64 import b64encode

import pytest

from tests.extract.reading import HOME, links, only, read_script

FILLER = "function filler(a, b) { var re = /[}'`]/, s = `${a}}`; return a / b + re.exec(s) + 'x'.repeat(99) + b / 2 + a.some(long => long) }\n"
CHUNKS = 'r.u=e=>e+{1:"",2:"",12:""}[e]+".js";'


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('location.href = "a"; top.location = "b"; location.replace("c")', {"/dir/a", "/dir/b", "/dir/c"}),
        ('location.hash = "/a"; location.hash = "top"; location.search = "b=1"', {"/dir/page#/a", "/dir/page?b=1"}),
        ('var n = "/a/b.html"; m.run(["$templateCache", c => c.put(n, "")]); open("/c.html")', {"/c.html"}),
        ('history.pushState({}, "", "/a"); window["open"]("/b.html")', {"/a", "/b.html"}),
        ('x.open("put", "/a"); navigator.sendBeacon("/b")', {"PUT /a", "POST /b"}),
        ('const o = {method: "DELETE"}; fetch("/a", o); fetch("/b", {method: m})', {"DELETE /a"}),
        ('$.ajax({url: "a.php", type: "post"}); $.get("b")', {"POST /dir/a.php", "/dir/b"}),
        ('var $ = window.jQuery; $.get("a"); (function ($) { $.get("b") })(jQuery)', {"/dir/a", "/dir/b"}),
        ('const c = axios.create({baseURL: "/v2/"}); c.post("/a")', {"POST /v2/a"}),
        ('const root = "/r/"; fetch(root + "a"); fetch(`${root}b`); fetch("".concat(root, "c"))', {"/r/a", "/r/b", "/r/c"}),
        ('fetch(location.origin + "/a"); fetch(location.protocol + "//" + location.host + "/b")', {"/a", "/b"}),
        ('fetch(["", "a", 7].join("/")); fetch(atob("L2I=")); fetch("\\x2f\\u0063")', {"/a/7", "/b", "/c"}),
        ('fetch("/s?q=" + encodeURIComponent("a&b"))', {"/s?q=a%26b"}),
        ('const c = {api: {root: "/r"}}; fetch(c.api.root + (x ? "/a" : "/b"))', {"/r/a", "/r/b"}),
        ('let u = "/a"; u += "/b"; fetch(u)', {"/a/b"}),
        ('var u = "/a"; if (x) u = "/b"; fetch(u)', {"/a", "/b"}),
        ('function go(n) { location = "/p/" + n } go("a"); go("b")', {"/p/a", "/p/b"}),
        ('const url = n => "/p/" + n; fetch(url("a")); url("b")', {"/p/a"}),
        ('["a", "b"].forEach(n => fetch("/" + n)); for (const n of ["c"]) open("/" + n)', {"/a", "/b", "/c"}),
        ('class A { root = "/r"; f() { fetch(this.root + "/a") } }', {"/r/a"}),
        ('(function (e) { e.HOME = "/h" })(R); location = R.HOME', {"/h"}),
        ('var e = "/a"; function f() { var e = "/b"; fetch(e + "/c") }', {"/b/c"}),
        ('menu = [{href: "/a"}, {to: "/b"}, ["C", "c.html"]]; openWindow("/d")', {"/a", "/b", "/dir/c.html", "/d"}),
        ("el.innerHTML = '<a href=\"/a\">' + t + '</a><a href=\"/b/' + id + '\">'", {"/a"}),
        ("JSON.parse('{\"url\": \"/a\"}')", {"/a"}),
        ('self.__next_f.push([1, "5:[\\"$\\",\\"a\\",null,{\\"href\\":\\"/a\\"}]\\n"])', {"/a"}),
        ('router.push({path: "/a"}); this.router.navigate(["/b", "c"]); navigate("d")', {"/a", "/b/c"}),
        ('ROUTES = {a: "/a"}; pages = ["/b"]; state = {"next": "/c"}; unit = "/d"', {"/a", "/b", "/c"}),
        ('a.setAttribute("href", "/a"); a.setAttribute("download", "b.html")', {"/a"}),
        ("setTimeout(\"location.href = '/a'\", 9)", {"/a"}),
        ('h("a", {href: "https://other.test/a"})', {"https://other.test/a"}),
        ('const c = {api: {root: "/r"}}, {api: {root: r}} = c, [, b] = ["/a", "/b"]; fetch(r + b)', {"/r/b"}),
        ('[{s: "a"}, {s: "b"}].forEach(({s}) => open("/d/" + s))', {"/d/a", "/d/b"}),
        ('const url = ({n}) => "/p/" + n; fetch(url({n: "a"})); url({n: "b"})', {"/p/a"}),
        ('const o = {a: "x"}; for (const k in o) fetch("/" + k); Object.values(o).map(v => fetch("/" + v))', {"/a", "/x"}),
        ('function to(k) { if (k) return "/a"; return "/b" } location = to(z)', {"/a", "/b"}),
        ('fetch("/A".toLowerCase()); fetch(new URL("b", "https://site.test/v/"))', {"/a", "/v/b"}),
        ('$(location).attr("href", "a"); (function (fetch) { fetch("b") })(f)', {"/dir/a", "/dir/b"}),
        ('table({ajax: {type: "POST", url: "/rows"}}); c.ajax("PUT", "/b")', {"POST /rows", "PUT /b"}),
        ('ready && request(o, "/api/a")', {"/api/a"}),
        ('fetch("/a"); function (( {', {"/a"}),
    ],
)  # fmt: skip
def test_values_that_flow_into_sinks(code, expected):
    assert links(read_script(code)) == expected


@pytest.mark.parametrize(
    "code",
    [
        'fetch("/user/" + id + "/posts"); fetch(`/p/${id}`); fetch("/q?id=" + id); fetch("/u/:id")',
        'var e = "/a"; function f(e) { fetch(e + "/b") } function g({e}) { fetch(e + "/c") }',
        'let u = "/user/"; u += id; fetch(u)',
        'let u = "/user"; u = root + u; fetch(u)',
        'fetch(`/${a ? "x" : "y"}/${a ? 1 : 2}`)',
        'a = ["text/html", "MM/DD/YYYY", "./Card.vue", "America/New_York", "/9j/4AAQSkZJRg", "/usr/bin/env"]',
        'createElementNS("http://www.w3.org/2000/svg", "a"); x = {url: "http://json-schema.org/schema"}',
        'throw Error("https://lib.test/errors/" + 1); console.warn("https://lib.test/a"); /* fetch("/a") */',
        'p = {repository: {url: "https://lib.test/a"}}; a.href = "http://a/"; fetch("http://localhost:3000/a")',
        'if (p === "/a.html" || p.startsWith("/api/b") || p.endsWith("c.php")) require("./d.json")',
        'c = {baseUrl: "/api/v1", $ref: "#/definitions/a", token: "string.html"}; cache.get("/a"); s = "#!/bin/sh"',
        'import {api} from "client"; api.get("/users")',
        'function f() { let $ = this.getValue(); return $.get("username") }',
        'createRoot(e); R.createElement(Jump, {path: ["securityDefinitions", name]}); p = "#/securityDefinitions/a"',
        'import a from "./a"; import("lodash")',
        'new Request("probe"); addPath(root, "/frame.html"); require("./end-of-stream.js"); c.ajax("PUT", u)',
        'rules = [[/(<)(a)/, ["delimiter.html", "tag.html"]], [/a/, {cases: {"@default": "name.php"}}]]',
        'o.workerSrc || (o.workerSrc = "./worker.mjs"); images = {path: "/_next/image", loader: "default"}',
        'function fetch(tag, where) {} fetch("title", children)',
        'const {a, ...rest} = {a: "x", b: "y"}; fetch("/p/" + rest.a); fetch("lib.wasm")',
        'function f({name = "a.html"}) { o.receiver || (o.receiver = "b.html") }',
        'if (a || e(u.toLowerCase(), "/user/keys.json")) suffix = "/__data.json"',
    ],
)  # fmt: skip
def test_what_is_no_link(code):
    assert links(read_script(code)) == set()


@pytest.mark.parametrize(
    ("code", "acts"),
    [
        ('function f() { if (!confirm("?")) return; location = "/a" }', True),
        ('dialog.confirm("?").then(() => { location = "/a" })', True),
        ('function ask(u) { if (confirm("?")) location = u } ask("/a")', True),
        ('r=[{path:"/shutdown-server",component:1}]', True),
        ('function deleteAll() { location = "/a" }', True),
        ('function f() { confirm("?") } function g() { location = "/a" }', False),
    ],
)
def test_code_that_acts(code, acts):
    assert bool(only(read_script(code)).acts) is acts


def test_a_bundle_on_another_host_requests_from_the_page_and_imports_from_itself():
    code = 'fetch("/a"); import("./b.js")\n//# sourceMappingURL=app.js.map'
    assert {
        (s.url, s.kind, s.readable) for s in read_script(code, "https://cdn.test/v/app.js").sightings
    } == {
        (f"{HOME}/a", "api", None),
        ("https://cdn.test/v/b.js", "asset", "script"),
        ("https://cdn.test/v/app.js.map", "asset", "data"),
    }


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('r=[{path:"/a",component:1,children:[{path:"b",component:2},{path:":id",children:[{path:"c",component:3}]}]}]', {"/a", "/a/b"}),
        ('k=[{path:"b",element:1}];r=[{path:"/a",children:[{element:1,children:[...k]}]}]', {"/a", "/a/b"}),
        ('(0,j.jsx)(R,{path:"/a",element:1,children:[(0,j.jsx)(R,{path:"b/:tab?",element:2})]})', {"/a", "/a/b"}),
        ('h.createElement(R,{path:"/a"},h.createElement(R,{path:"b"}))', {"/a", "/a/b"}),
        ('<Route path="/a" element={1}><Route path="b" element={2}/></Route>', {"/a", "/a/b"}),
        ('r=[{path:"a",component:1},{path:"**",component:2}]', {"/a"}),
        ('M.forChild([{path:"a",component:1}]);r=[{path:"b",element:1}]', set()),
        ('new R({mode:"hash",routes:[{path:"/a",component:1}]})', {"/dir/page#/a"}),
        ('R({history:createWebHashHistory(),routes:[{path:"/a",component:1}]})', {"/dir/page#/a"}),
        ('m=[{href:"/a/b"}];new R({mode:"hash",routes:[{path:"/a/:id",component:1},{path:"/a",component:1}]})', {"/dir/page#/a", "/dir/page#/a/b"}),
        ('function H(e){e.hashType}function B(e){e.forceRefresh}t.history=H(p);r=[{path:"/a",render:1}]', {"/dir/page#/a"}),
        ('$routeProvider.when("/a",{templateUrl:u})', {"/dir/page#!/a"}),
        ('R([{path:"/a",element:1}],{basename:"/shop/"})', {"/shop/a"}),
        ('R({history:H("/shop"),routes:[{path:"/a",component:1}]})', {"/shop/a"}),
        ('d={"/":[2],"/(app)/a":[3],"/[[lang]]/b":[4],"/c/[id]":[5]}', {"/", "/a", "/b"}),
        ('self.__BUILD_MANIFEST={sortedPages:["/_app","/a","/b/[slug]"]}', {"/a"}),
        ('m={x:{id:"x",parentId:"root",path:"a"},y:{id:"y",parentId:"x",path:"b"},root:{id:"root",parentId:void 0,path:""}}', {"/", "/a", "/a/b"}),
        ('a=R({getParentRoute:()=>root,path:"/a"});b=1;const p=R({getParentRoute:()=>root,path:"/p"}),q=R({getParentRoute:()=>p,path:"/q"})', {"/a", "/p", "/p/q"}),
        ('r=[{path:"/a",alias:["/b"],component:1}]', {"/a", "/b"}),
        ('R.map(function(){this.route("a",{path:"/x"},function(){this.route("b");this.route("c",{path:":id"})})})', {"/x", "/x/b"}),
        ('r=[{path:"/a",element:1},{path:"/b",element:2}];h("a",{href:"#/a"})', {"/dir/page#/a", "/dir/page#/b"}),
        ('r=[{path:"/a",element:1}];h("a",{href:"#/slide"})', {"/a", "/dir/page#/slide"}),
        ('import{createWebHistory}from"v";h=x?createWebHashHistory():createWebHistory();r=[{path:"/a",component:1}]', {"/a"}),
        ('__STORYBOOK_API__.go=t=>`?path=${t}`;api.navigate("/a")', {"/dir/page?path=/a"}),
        ('createRoot(e);A=()=>[{path:"/a",element:1},{path:"b",element:1}];B=()=>[{path:"c",element:1}]', {"/a", "/b"}),
        ('var k=h.createElement(R,{path:"b",element:1});h.createElement(R,{path:"/a"},k)', {"/a", "/a/b"}),
        ('r=[{path:"/:id/a",element:1},{path:"/:id/b",element:1},{path:"/:id/c",element:1}];m=[{link:"/a"},{link:"/b"},{link:"/c"},{link:"/d"}]', {"/d"}),
        ('r=[{path:"/:id/a",element:1}];m=[{link:"/a"}]', {"/a"}),
        ('t={path:"/src/lib",type:"folder",children:[]}', set()),
    ],
)  # fmt: skip
def test_route_tables(code, expected):
    assert links(read_script(code)) == expected


@pytest.mark.parametrize("mark", ["#", "#!"])
@pytest.mark.parametrize("code", ['navigate("/a")', 'r=[{path:"/a",loadChildren:1}]'])
def test_a_page_with_a_hash_route_shows_where_routes_go(mark, code):
    assert links(read_script(code, page_url=f"{HOME}/ui/{mark}/start")) == {f"/ui/{mark}/a"}


@pytest.mark.parametrize(
    ("script", "source_map", "is_link"),
    [
        ("app.3f9a1c2b.js?v=1", "app.js.map", True),
        ("app.js", "app.3f9a1c2b.js.map", True),
        ("app.min.js", "app.min.map", True),
        ("app.js", "maps/main.js.map", True),
        ("lib.js", "widgets.min.js.map", False),
    ],
)
def test_a_renamed_script_has_left_its_source_map_behind(script, source_map, is_link):
    assert bool(links(read_script(f"//# sourceMappingURL={source_map}", f"{HOME}/{script}"))) is is_link


def test_a_source_map_within_the_script():
    source_map = json.dumps({"mappings": "", "sources": ["a.js"], "sourcesContent": ['location = "/a"']})
    comment = f"//# sourceMappingURL=data:application/json;base64,{b64encode(source_map.encode()).decode()}"
    assert links(read_script(comment)) == {"/a"}


def test_a_base_name_set_at_run_time_is_the_folder_of_page_and_script():
    code = 'R([{path:"/a",element:1}],{basename:window.base})'
    assert links(read_script(code, f"{HOME}/shop/js/app.js", f"{HOME}/shop/x/y")) == {"/shop/a"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('r.u=e=>"js/"+({7:"cart"}[e]||e)+"."+{7:"aa",2e3:"bb"}[e]+".js"', {"/js/cart.aa.js", "/js/2000.bb.js"}),
        ('r.u=e=>7===e?"js/x.js":"js/"+e+"."+{8:"aa"}[e]+".js"', {"/js/x.js", "/js/8.aa.js"}),
        ('r.u=e=>e+".js";r.p="/build/";r.e(7)', {"/build/7.js"}),
        ('function s(e){return a.p+"js/"+e+"."+{"chunk-1":"aa"}[e]+".js"}', {"/js/chunk-1.aa.js"}),
        (CHUNKS + 'r.f.j=c=>{if(!/^(1(|[23])|4)$/.test(c)){var u=r.p+r.u(c)}}', {"/js/2.js"}),
        (CHUNKS + 'r.f.j=c=>{if(/^(12|2)$/.test(c))d[c]=0;else{var u=r.p+r.u(c)}}', {"/js/1.js"}),
        (CHUNKS + 'r.f.j=c=>{if(o)w();else if(12!=c){var u=r.p+r.u(c)}}', {"/js/1.js", "/js/2.js"}),
        (CHUNKS + 'r.f.j=c=>{if(!/^' + "(a|b|)" * 99 + '$/.test(c)){var u=r.p+r.u(c)}}', {"/js/1.js", "/js/2.js", "/js/12.js"}),
        ('r.miniCssF=e=>({1:"a",2:"b"})[e]+".css";r.f.miniCss=(e,t)=>{d[e]?t.push(d[e]):{2:1}[e]&&l(e)}', {"/js/b.css"}),
        ('m.f=["js/About-Bx9_kQ2a.js","./Cart-0a1b2c3d.css"]', {"/js/About-Bx9_kQ2a.js", "/js/Cart-0a1b2c3d.css"}),
        ('import"./a.js";export*from"../b.js";new Worker(new URL("./c.js",import.meta.url))', {"/js/a.js", "/b.js", "/js/c.js"}),
    ],
)  # fmt: skip
def test_chunks(code, expected):
    extraction = read_script(code)
    assert links(extraction) == expected
    assert all(sighting.readable for sighting in extraction.sightings)


@pytest.mark.parametrize("prefix", ["", "if (a) /}/.test(b);"], ids=["pruned", "too odd to prune"])
def test_a_large_bundle_gives_what_a_small_one_does(prefix):
    code = f'{prefix} const root = "/r/"; {FILLER * 1000} function f() {{ fetch(root + "a") }} {FILLER}'
    assert links(read_script(code)) == {"/r/a"}
