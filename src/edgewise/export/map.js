// The map of the packages: rows of boxes, each above those that it depends on.

const MOST_PACKAGES = 30;
const MOST_ARROWS_OF_ONE = 4;
const MOST_IN_A_ROW = 6;
const MAP_WIDTH = 1100;
const BOX = { width: 168, height: 42 };
const ROW_HEIGHT = 84;

function drawn(tag, attributes, ...children) {
  const made = document.createElementNS(document.getElementById("legend").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Within a cycle no order is right, so the one that uses the others most, and is least used, goes first.
function fromUsersToUsed(shown) {
  const left = new Set(shown);
  const order = [];
  while (left.size) {
    const weigh = (own) => {
      const used = [...left].reduce((sum, other) => sum + (other.uses.get(own.path) ?? 0), 0);
      const uses = [...left].reduce((sum, other) => sum + (own.uses.get(other.path) ?? 0), 0);
      return used / (used + uses || 1);
    };
    const next = [...left].reduce((best, each) => (weigh(each) < weigh(best) ? each : best));
    order.push(next);
    left.delete(next);
  }
  return order;
}

function inRows(shown, arrows) {
  const rows = [];
  const rowOf = new Map();
  const linked = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const order = fromUsersToUsed(shown);
  for (const own of order.filter((each) => linked.has(each))) {
    const above = arrows.filter(({ from, to }) => to === own && rowOf.has(from)).map(({ from }) => rowOf.get(from));
    let row = Math.max(-1, ...above) + 1;
    while (rows[row]?.length >= MOST_IN_A_ROW) row++;
    (rows[row] ??= []).push(own);
    rowOf.set(own, row);
  }
  const apart = order.filter((each) => !linked.has(each));
  while (apart.length) rows.push(apart.splice(0, MOST_IN_A_ROW));
  return rows;
}

// Each box goes as near as it can below those that use it.
function centres(rows, arrows) {
  const places = new Map();
  rows.forEach((row, depth) => {
    const pull = (own) => {
      const users = arrows.filter(({ from, to }) => to === own && places.has(from));
      return users.reduce((sum, { from }) => sum + places.get(from).x, 0) / users.length || MAP_WIDTH / 2;
    };
    const sorted = row.map((own) => [pull(own), own]).sort((a, b) => a[0] - b[0]);
    // Rows of one are staggered, so that arrows do not run through the boxes between.
    const shift = row.length === 1 ? (depth % 2 ? 1 : -1) * BOX.width * 0.8 : 0;
    sorted.forEach(([, own], index) => {
      places.set(own, { x: (MAP_WIDTH * (index + 0.5)) / row.length + shift, y: depth * ROW_HEIGHT + BOX.height / 2 + 2 });
    });
  });
  return places;
}

function arrowPath({ from, to, count }, places) {
  const [start, end] = [places.get(from), places.get(to)];
  const way = end.y > start.y ? 1 : -1;
  const aside = way > 0 ? 0 : 24;
  const [top, bottom] = [start.y + (way * BOX.height) / 2, end.y - (way * BOX.height) / 2];
  const bend = (top + bottom) / 2;
  const [x1, x2] = [start.x + aside, end.x + aside];
  const curve = `M${x1} ${top}C${x1} ${bend} ${x2} ${bend} ${x2} ${bottom}m-4 ${-6 * way}l4 ${6 * way}l4 ${-6 * way}`;
  const title = drawn("title", {}, `${from.path} → ${to.path}: ${count} sure edges`);
  const path = drawn("path", { d: curve, class: way > 0 ? "" : "back" }, title);
  path.style.strokeWidth = Math.min(5, 0.8 + Math.log10(count));
  return path;
}

function packageMap(packages, addressOf, chosen) {
  const shown = packages.filter((each, index) => index < MOST_PACKAGES || each === chosen);
  const byPath = new Map(shown.map((each) => [each.path, each]));
  const all = shown.map((from) =>
    [...from.uses].filter(([path]) => byPath.has(path)).map(([path, count]) => ({ from, to: byPath.get(path), count })),
  );
  const arrows = chosen
    ? all.flat().filter(({ from, to }) => from === chosen || to === chosen)
    : all.flatMap((own) => own.slice(0, MOST_ARROWS_OF_ONE));
  const rows = inRows(shown, arrows);
  const places = centres(rows, arrows);
  const paths = arrows.map((arrow) => arrowPath(arrow, places));
  const height = (rows.length - 1) * ROW_HEIGHT + BOX.height + 4;
  const map = drawn("svg", { id: "map", viewBox: `0 0 ${MAP_WIDTH} ${height}` }, ...paths);
  for (const own of shown) {
    const { x, y } = places.get(own);
    const name = own.path.length > 21 ? `…${own.path.slice(-20)}` : own.path;
    const box = drawn(
      "a",
      { href: addressOf(own), class: own === chosen ? "chosen" : "" },
      drawn("title", {}, own.path),
      drawn("rect", { x: x - BOX.width / 2, y: y - BOX.height / 2, ...BOX, rx: 6 }),
      drawn("text", { x, y: y - 3, class: "name" }, name),
      drawn("text", { x, y: y + 13 }, `${own.size.toLocaleString("en")} symbol${own.size === 1 ? "" : "s"}`),
    );
    box.onpointerenter = box.onpointerleave = ({ type }) => {
      map.classList.toggle("pointing", type === "pointerenter");
      arrows.forEach(({ from, to }, index) => paths[index].classList.toggle("near", from === own || to === own));
    };
    map.append(box);
  }
  const notes = ["An arrow is as thick as its sure edges are many. One that points up closes a cycle."];
  if (shown.length < packages.length) notes.push(`The ${shown.length} largest of ${packages.length} packages are shown.`);
  if (!chosen && arrows.length < all.flat().length) notes.push("Each shows its strongest dependencies; click one for all.");
  return element("div", {}, map, element("p", { className: "faint" }, notes.join(" ")));
}

