// Turns trails into a tree that grows out of the memories, and gives each node its place.

import { clipped } from "./dom.js";

export const FONT_SIZE = 13;
export const PADDING = 9;
const LINE = 17;
const FOLDED = 2; // Hazards shown for a memory until it is chosen.
const MOST_PATHS = 6;
const NARROW = 640; // Pixels, below which there is room for two columns only.
const UPRIGHT_PATH = 140; // The width of a path that runs down the page.
const LEAST_SCALE = 0.72; // Any smaller, and labels cannot be read.

const ruler = document.createElement("canvas").getContext("2d");

function measured(node, font, widest) {
  ruler.font = `500 ${FONT_SIZE}px ${font}`;
  const width = (text) => ruler.measureText(text).width;
  const lines = [""];
  // By words, and by characters where there are no spaces to break at.
  const pieces = node.label.split(/(?<= )/).flatMap((w) => (width(w) > widest ? [...w] : w));
  for (const piece of pieces) {
    if (lines.at(-1) && width(lines.at(-1) + piece.trimEnd()) > widest) lines.push("");
    lines[lines.length - 1] += piece;
  }
  node.label = lines.map((line) => line.trim()).join("\n");
  node.width = Math.max(...node.label.split("\n").map(width)) + 6;
  node.height = lines.length * LINE - 4;
}

/** `watched` trails stand in the background, and `raised` ones are lit from the request. */
function grow({ watched, raised, chosen }, isNarrow) {
  const nodes = new Map();
  function node(parent, fields) {
    const id = JSON.stringify([parent?.id, fields.fact, fields.label]);
    if (!nodes.has(id)) {
      nodes.set(id, { id, parent, depth: parent ? parent.depth + 1 : 0, children: [], ...fields });
      parent?.children.push(nodes.get(id));
    }
    return nodes.get(id);
  }
  function follow({ fact, text, stops, severity, reason }, isLit) {
    const way = [node(null, { kind: "memory", fact, label: clipped(text), text })];
    for (const { label, link } of stops.toReversed()) {
      way.push(node(way.at(-1), { kind: "thing", fact, label: clipped(label, 40), link }));
    }
    way.at(-1).reason ??= reason;
    for (const stop of isLit ? way : []) stop.lit ??= severity; // The gravest come first.
    return way.at(-1);
  }
  const byFact = Map.groupBy(watched, ({ fact }) => fact);
  const lit = new Set(raised.map(({ fact }) => fact));
  const others = [...byFact.keys()].filter((fact) => !lit.has(fact));
  const backdrop = raised.length ? others.slice(0, isNarrow ? 0 : 4) : others;
  const behind = (facts) => {
    for (const fact of facts) {
      const shown = fact === chosen ? undefined : raised.length ? 1 : FOLDED;
      for (const trail of byFact.get(fact).slice(0, shown)) {
        follow(isNarrow ? { ...trail, stops: trail.stops.slice(0, 1) } : trail, false);
      }
    }
  };
  const half = Math.floor(backdrop.length / 2);
  behind(backdrop.slice(0, half));
  const ends = raised.map((trail) => follow(trail, true));
  behind(backdrop.slice(half));
  return { nodes: [...nodes.values()], ends: [...new Set(ends)] };
}

/** Sets `across` for each node: leaves side by side, and a parent amid its children. */
function spread(roots, size, gap) {
  let next = 0;
  function place(node, least) {
    const room = Math.max(least, size(node));
    if (node.children.length) {
      for (const child of node.children) place(child, room / node.children.length);
      node.across = (node.children[0].across + node.children.at(-1).across) / 2;
    } else {
      node.across = next + room / 2;
      next += room + gap;
    }
  }
  for (const root of roots) {
    place(root, 0);
    next += gap;
  }
}

function arrange(scene, width, font, isUpright) {
  const isNarrow = isUpright || width < NARROW;
  const most = isUpright ? Math.max(1, Math.floor(width / UPRIGHT_PATH)) : MOST_PATHS;
  const raised = scene.raised.slice(0, Math.min(most, MOST_PATHS));
  const { nodes, ends } = grow({ ...scene, raised }, isNarrow);
  const edges = nodes
    .filter(({ parent }) => parent)
    .map((node) => ({ from: node, to: node.parent, label: node.link, lit: node.lit }));
  const roots = nodes.filter(({ parent }) => !parent);
  const middle = (listed) => (listed[0].across + listed.at(-1).across) / 2;
  const isRoomy = (kind) => !isNarrow && (kind === "memory" || !ends.length);
  const widest = (kind) => (isRoomy(kind) ? 200 : 125);
  for (const node of nodes) measured(node, font, widest(node.kind));

  const outer = (length) => length + 2 * PADDING;
  const breadth = (node) => outer(isUpright ? node.width : node.height);
  const length = (node) => outer(isUpright ? node.height : node.width);
  spread(roots, breadth, isUpright ? 8 : 9);
  if (ends.length) {
    const depth = Math.max(...nodes.map((node) => node.depth)) + 1;
    const label = clipped(scene.request, 70);
    const request = { id: "request", kind: "request", label, depth, across: middle(ends) };
    measured(request, font, isUpright ? 240 : 130);
    nodes.push(request);
    edges.push(...ends.map((to) => ({ from: request, to, label: "mentions", lit: to.lit })));
  }

  const gap = isUpright ? 50 : isNarrow ? 30 : ends.length ? 96 : 150;
  let along = 0;
  const columns = Map.groupBy(nodes, ({ depth }) => depth);
  for (let depth = 0; columns.has(depth); depth++) {
    const room = Math.max(...columns.get(depth).map(length));
    for (const node of columns.get(depth)) {
      const place = [along - room / 2, node.across];
      [node.x, node.y] = isUpright ? place.reverse() : place;
    }
    along -= room + gap;
  }
  const span = -along - gap;
  return { nodes, edges, span, hasRoomForLabels: gap > 40, litCount: raised.length };
}

/** Nodes with `x` and `y`, and edges. A lit path too long for the width runs down the page. */
export function layOut(scene, width, font) {
  const level = arrange(scene, width, font, false);
  const isCramped = width < Math.max(NARROW, level.span * LEAST_SCALE);
  return isCramped && scene.raised.length ? arrange(scene, width, font, true) : level;
}
