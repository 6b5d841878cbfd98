const MOST_RESULTS = 100;
const FIRST_NEIGHBOURS = 14;
const FIRST_MEMBERS = 60;

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

// Strings among the children become text nodes, so nothing from the project is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

async function load() {
  const encoded = atob(byId("data").textContent);
  const bytes = new Uint8Array(encoded.length).map((_, index) => encoded.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await load();
const symbols = data.symbols.map(([id, name, kind, line, parent, signature, doc, unresolved]) => {
  const path = id.split("::", 1)[0];
  const title = id.slice(path.length + 2) || path;
  const lower = { id: id.toLowerCase(), title: title.toLowerCase(), name: name.toLowerCase() };
  return { id, kind, line, parent, signature, doc, unresolved, path, title, lower, members: [], incoming: [], outgoing: [], uses: 0 };
});
const symbolsById = new Map(symbols.map((symbol) => [symbol.id, symbol]));
for (const symbol of symbols) {
  symbol.parent = symbols[symbol.parent];
  symbol.parent?.members.push(symbol);
}
for (const [from, to, kind, confidence, sites] of data.links) {
  const [source, target] = [symbols[from], symbols[to]];
  source.outgoing.push({ other: target, kind, confidence, sites });
  target.incoming.push({ other: source, kind, confidence, sites });
  if (confidence >= data.sure && kind !== "dispatch" && kind !== "import" && source.path !== target.path) target.uses++;
}
const mostUsed = [...symbols].sort((a, b) => b.uses - a.uses);
const packages = data.packages.map(([path, files, size, uses]) => ({ path, files, size, uses: new Map(uses) }));
const packageOf = new Map(data.packageOf);
let expanded = new Set();

const address = (symbol) => `#${encodeURIComponent(symbol.id)}`;
const packageAddress = (own) => `#${encodeURIComponent(`${own.path}/`)}`;
const grade = (confidence) => (confidence >= data.sure ? "sure" : confidence >= data.likely ? "likely" : "possible");

function card(symbol, note = symbol.kind) {
  const properties = { className: "card", href: address(symbol), title: `${symbol.id}\n${note}` };
  return element("a", properties, element("b", {}, symbol.title), element("small", {}, `${note} · ${symbol.path}`));
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  const rank = ({ lower }) =>
    [lower.name === last || lower.title === last, lower.name.startsWith(last), lower.title.includes(last), true].indexOf(true);
  const found = last
    ? mostUsed.filter(({ lower }) => words.every((word) => lower.id.includes(word)))
    : symbols.filter((symbol) => !symbol.parent);
  const ranks = [[], [], [], []];
  for (const symbol of found) ranks[last ? rank(symbol) : 0].push(symbol);
  const shown = ranks.flat().slice(0, MOST_RESULTS);
  const part = shown.length < found.length ? `${shown.length} of ` : "";
  byId("count").textContent = `${last ? "Matches" : "Files"}: ${part}${number(found.length)}`;
  byId("results").replaceChildren(...shown.map((symbol) => element("li", {}, card(symbol))));
  byId("results").scrollTop = 0;
}

// The first few of a list, with a button for the rest.
function some(key, items, first, render) {
  if (expanded.has(key) || items.length <= first) return items.map(render);
  const onclick = () => (expanded.add(key), show());
  return [...items.slice(0, first).map(render), element("button", { onclick }, `Show all ${number(items.length)}`)];
}

function side(symbol, direction, heading) {
  const links = symbol[direction].filter((link) => ["", link.kind].includes(byId("kind").value));
  const shown = links.filter((link) => link.confidence >= byId("least").valueAsNumber);
  const render = ({ other, kind, confidence, sites }) => {
    const figure = (Math.floor(confidence * 100 + 1e-6) / 100).toFixed(2);
    const made = card(other, `${kind}${sites > 1 ? ` ×${sites}` : ""}, ${grade(confidence)} ${figure}`);
    made.dataset.grade = grade(confidence);
    return made;
  };
  const notes = [
    links.length > shown.length && `${number(links.length - shown.length)} more at a lower confidence.`,
    direction === "incoming" && symbol.unresolved && `Unresolved calls of this name: ${number(symbol.unresolved)}.`,
  ];
  return element(
    "div",
    { id: direction },
    element("h3", {}, `${heading} (${number(shown.length)})`),
    notes.map((note) => note && element("p", { className: "faint" }, note)),
    some(direction, shown, FIRST_NEIGHBOURS, render),
  );
}

function drawEdges() {
  const graph = byId("graph");
  if (!graph) return;
  const middle = (box) => box.offsetTop + box.offsetHeight / 2;
  const svg = document.createElementNS(byId("legend").namespaceURI, "svg");
  for (const box of graph.querySelectorAll("[data-grade]")) {
    const [from, to] = box.parentNode.id === "incoming" ? [box, byId("centre")] : [byId("centre"), box];
    const [left, right] = [from.offsetLeft + from.offsetWidth, to.offsetLeft];
    const bend = (left + right) / 2;
    const curve = `M${left} ${middle(from)}C${bend} ${middle(from)} ${bend} ${middle(to)} ${right} ${middle(to)}`;
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("class", box.dataset.grade);
    path.setAttribute("d", `${curve}m-6 -4l6 4l-6 4`);
  }
  graph.querySelector("svg")?.remove();
  graph.prepend(svg);
}

function symbolView(symbol) {
  const { parent, members } = symbol;
  const centre = element("div", { id: "centre", className: "card" }, element("b", {}, symbol.title));
  const place = `${symbol.kind} at ${symbol.path}:${symbol.line}`;
  return [
    element("h2", {}, symbol.title),
    element("p", { className: "faint" }, place, parent && [", in ", element("a", { href: address(parent) }, parent.title)]),
    symbol.signature && element("pre", { id: "signature" }, symbol.signature),
    symbol.doc && element("pre", { id: "doc", className: "faint" }, symbol.doc),
    element("div", { id: "graph" }, side(symbol, "incoming", "Used by"), centre, side(symbol, "outgoing", "Uses")),
    members.length && element("h3", {}, `Members (${number(members.length)})`),
    element("div", { id: "members", className: "cards" }, some("members", members, FIRST_MEMBERS, (each) => card(each))),
  ];
}

function startView() {
  const hubs = mostUsed.slice(0, FIRST_MEMBERS).filter((symbol) => symbol.uses);
  return [
    element("h2", {}, data.repository),
    element("p", { className: "faint" }, `${number(symbols.length)} symbols, with ${number(data.links.length)} links between them.`),
    packages.length > 1 && [element("h3", {}, "Packages, each above those that it depends on"), packageMap(packages, packageAddress)],
    hubs.length && element("h3", {}, "Most used from other files, by sure edges"),
    element("div", { className: "cards" }, hubs.map((hub) => card(hub, `${number(hub.uses)} links`))),
  ];
}

function packageView(own) {
  const files = symbols.filter((symbol) => !symbol.parent && packageOf.get(symbol.path) === own.path);
  const hubs = mostUsed.filter((symbol) => symbol.uses && packageOf.get(symbol.path) === own.path).slice(0, FIRST_NEIGHBOURS);
  const neighbours = packages.filter((other) => other === own || own.uses.has(other.path) || other.uses.has(own.path));
  return [
    element("h2", {}, own.path),
    element("p", { className: "faint" }, `A package of ${number(own.files)} files and ${number(own.size)} symbols.`),
    neighbours.length > 1 && packageMap(neighbours, packageAddress, own),
    hubs.length && element("h3", {}, "Most used from other files, by sure edges"),
    element("div", { className: "cards" }, hubs.map((hub) => card(hub, `${number(hub.uses)} links`))),
    element("h3", {}, `Files (${number(files.length)})`),
    element("div", { id: "members", className: "cards" }, some("files", files, FIRST_MEMBERS, (each) => card(each))),
  ];
}

function addressed() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return ""; // The address was not percent-encoded text.
  }
}

function show() {
  const symbol = symbolsById.get(addressed());
  const own = packages.find((each) => `${each.path}/` === addressed());
  document.title = symbol ? `${symbol.title} · ${data.repository}` : data.repository;
  byId("least-shown").value = byId("least").valueAsNumber.toFixed(2);
  byId("view").replaceChildren(...(symbol ? symbolView(symbol) : own ? packageView(own) : startView()).flat().filter(Boolean));
  drawEdges();
}

byId("repository").textContent = data.repository;
byId("warnings").append(...data.warnings.map((warning) => element("li", {}, `Warning: ${warning}`)));
byId("kind").append(...[...new Set(data.links.map((link) => link[2]))].sort().map((kind) => element("option", {}, kind)));
byId("least").value = data.likely;
byId("kind").onchange = byId("least").oninput = show;
byId("search").oninput = search;
byId("search").onkeydown = (event) => event.key === "Enter" && byId("results").querySelector("a")?.click();
addEventListener("resize", drawEdges);
addEventListener("hashchange", () => {
  expanded = new Set();
  show();
  document.querySelector("main").scrollTop = 0;
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").select();
});
search();
show();
