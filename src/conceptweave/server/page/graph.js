import { byId, element } from "./shared.js";

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

const inWords = (relation) => relation.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();

// Nodes stand on an ellipse in the order that the paths reach them, so no two labels overlap.
export function drawKnowledge({ paths, triples, attention }) {
  byId("knowledge").hidden = !paths.length;
  const routes = paths.map((path) => path.filter((_, i) => i % 2 === 0));
  const ends = new Set(routes.flatMap((route) => [route[0], route.at(-1)]));
  const nodes = [...new Set(routes.flat())];
  const radius = Math.max(75, 11 * nodes.length);
  const place = (node) => {
    const angle = (2 * Math.PI * nodes.indexOf(node)) / nodes.length;
    return [-1.7 * radius * Math.cos(angle), -radius * Math.sin(angle)];
  };
  const captions = paths.map((_, i) => {
    const edges = triples[i].map(([start, relation, end]) => `${start} ${inWords(relation)} ${end}`);
    return (attention.length ? `${Math.round(100 * attention[i])}%: ` : "") + edges.join(", ");
  });
  const lines = routes.map((route, i) => {
    const attributes = { points: route.map(place).join(" "), "stroke-width": 1 + 16 * (attention[i] ?? 0) };
    return shape("polyline", attributes, shape("title", {}, captions[i]));
  });
  const labels = nodes.map((node) => {
    const width = 18 + 8.5 * node.length;
    return shape(
      "g",
      { transform: `translate(${place(node)})`, class: ends.has(node) ? "concept" : "" },
      shape("rect", { x: -width / 2, y: -14, width, height: 28, rx: 14 }),
      shape("text", {}, node),
    );
  });
  const [x, y] = [1.7 * radius + 75, radius + 20];
  byId("graph").setAttribute("viewBox", `${-x} ${-y} ${2 * x} ${2 * y}`);
  byId("graph").replaceChildren(...lines, ...labels);
  byId("paths").replaceChildren(...captions.map((caption) => element("li", {}, caption)));
}
