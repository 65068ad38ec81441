const RANGES = { "Hand tools": ["saws", "planes", "chisels"], "Power tools": ["drills", "sanders"] };
const GUIDES = ["sharpening", "joinery", "finishing", "clamping", "measuring", "storage"];
const main = document.querySelector("main");

function add(parent, tag, text, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

// A router: pages change with no request, and no anchor names them.
function go(...segments) {
  history.pushState(null, "", ["", ...segments].join("/"));
  show();
}

// A menu whose items exist only while the pointer is over it.
function hoverMenu(element, fill) {
  element.addEventListener("mouseenter", () => element.querySelector("ul") || fill(add(element, "ul", "")));
  element.addEventListener("mouseleave", () => element.querySelector("ul")?.remove());
}

function showHome() {
  const list = add(main, "div", "");
  const more = add(main, "button", "More guides");
  more.onclick = () => {
    for (const guide of GUIDES.slice(list.children.length).slice(0, 2)) {
      add(list, "div", `Guide: ${guide}`, { className: "card", onclick: () => go("guides", guide) });
    }
    more.hidden = list.children.length === GUIDES.length;
  };
  more.click();
  add(main, "button", "Track my order", { onclick: () => go("orders", "latest") });
}

function show() {
  const [, section, name] = location.pathname.split("/");
  document.title = name ? `${name} - Tool shop` : "Tool shop";
  main.replaceChildren();
  add(main, "h1", document.title);
  if (!name) showHome();
  if (section === "orders") {
    // The crawl presses this button, reports the request, and does not send it.
    add(main, "button", "Cancel order", { onclick: () => fetch(`/api/orders/${name}`, { method: "DELETE" }) });
  }
}

hoverMenu(document.querySelector("#products"), (ranges) => {
  for (const [range, tools] of Object.entries(RANGES)) {
    hoverMenu(add(ranges, "li", range), (items) => {
      for (const tool of tools) add(items, "li", tool, { onclick: () => go("shop", tool) });
    });
  }
});
addEventListener("popstate", show);
show();
