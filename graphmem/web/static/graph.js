// Draws the trails with Cytoscape, which paints on a canvas and so parses no markup.

import { byId, fill, iconButton, words } from "./dom.js";
import { FONT_SIZE, PADDING, layOut } from "./layout.js";

const MARGIN = 20;
const container = byId("graph");
let cy, library, scene, drawnWidth;

function stylesheet() {
  const page = getComputedStyle(container);
  // Resolved through an element, since a custom property may hold a function such as light-dark().
  function colour(name) {
    container.style.color = `var(--${name})`;
    return page.color;
  }
  const rule = (selector, style) => ({ selector, style });
  const lit = (severity) => [
    rule(`node[lit = "${severity}"]`, {
      "background-color": colour(`${severity}-wash`),
      "border-color": colour(severity),
      "border-width": 1.5,
    }),
    rule(`edge[lit = "${severity}"]`, {
      width: 2,
      color: colour(severity),
      "line-color": colour(severity),
      "target-arrow-color": colour(severity),
    }),
  ];
  return [
    rule("node", {
      shape: "round-rectangle",
      "corner-radius": 10,
      label: "data(label)",
      width: "data(width)",
      height: "data(height)",
      padding: PADDING,
      color: colour("ink"),
      "background-color": colour("card"),
      "border-color": colour("line-strong"),
      "border-width": 1,
      "font-family": page.fontFamily.replaceAll('"', ""),
      "font-size": FONT_SIZE,
      "font-weight": 500,
      "line-height": 1.3,
      "text-valign": "center",
      "text-wrap": "wrap",
      "overlay-opacity": 0,
    }),
    rule("edge", {
      label: "data(label)",
      width: 1,
      color: colour("muted"),
      "curve-style": "straight",
      "line-color": colour("line-strong"),
      "target-arrow-color": colour("line-strong"),
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.8,
      "font-family": page.fontFamily.replaceAll('"', ""),
      "font-size": 11,
      "text-wrap": "wrap",
      "text-max-width": 72,
      "text-background-color": colour("card"),
      "text-background-opacity": 1,
      "text-background-padding": 3,
      "overlay-opacity": 0,
    }),
    ...lit("warning"),
    ...lit("critical"),
    rule('node[kind = "memory"]', {
      "background-color": colour("accent-wash"),
      "border-color": colour("accent"),
    }),
    rule('node[kind = "request"]', {
      color: colour("card"),
      "background-color": colour("ink"),
      "border-width": 0,
    }),
    rule("[?faint]", { opacity: 0.45 }),
  ];
}

function fit() {
  cy.fit(undefined, MARGIN);
  cy.zoom(Math.min(cy.zoom(), 1.1));
  cy.center();
}

function zoomBy(factor) {
  const renderedPosition = { x: cy.width() / 2, y: cy.height() / 2 };
  cy.zoom({ level: cy.zoom() * factor, renderedPosition });
}

function caption(lit, raised) {
  if (!raised) return "Choose a memory to see more of its risks, or a risk to see why.";
  return lit < raised ? `The ${lit} gravest of ${raised} paths.` : "From your request to your memory.";
}

function draw() {
  drawnWidth = container.clientWidth;
  if (!drawnWidth) return;
  const font = getComputedStyle(container).fontFamily;
  const { nodes, edges, hasRoomForLabels, litCount } = layOut(scene, drawnWidth, font);
  fill(byId("caption"), caption(litCount, scene.raised.length));
  const isFaint = ({ lit, fact, kind }) =>
    scene.raised.length > 0 && !lit && kind !== "request" && fact !== scene.chosen;
  const ids = new Map(nodes.map((node, number) => [node, `n${number}`]));
  cy.elements().remove();
  cy.add([
    ...nodes.map((node) => {
      const { kind, label, width, height, lit, fact, text, reason, x, y } = node;
      const data = { kind, label, width, height, lit, fact, text, reason, faint: isFaint(node) };
      return { data: { id: ids.get(node), ...data }, position: { x, y } };
    }),
    ...edges.map(({ from, to, label, lit }) => {
      const faint = isFaint({ ...from, lit });
      const data = { label: hasRoomForLabels && !faint ? label : "", lit, faint };
      return { data: { source: ids.get(from), target: ids.get(to), ...data } };
    }),
  ]);
  const { w, h } = cy.elements().boundingBox();
  const scale = Math.min(1.1, (drawnWidth - 2 * MARGIN) / w);
  container.style.height = `${Math.max(200, h * scale + 2 * MARGIN)}px`;
  cy.resize();
  fit();
}

async function start() {
  await import("./cytoscape.min.js"); // Not a module: it sets a global.
  cy = globalThis.cytoscape({
    container,
    style: stylesheet(),
    minZoom: 0.2,
    maxZoom: 3,
    autounselectify: true,
    boxSelectionEnabled: false,
    userZoomingEnabled: false, // The wheel scrolls the page, and so does a finger.
    userPanningEnabled: matchMedia("(pointer: fine)").matches,
  });
  cy.on("tap", "node", ({ target }) => {
    const { kind, fact, text, reason } = target.data();
    if (kind === "memory") {
      scene.chosen = scene.chosen === fact ? null : fact;
      draw();
    }
    if (reason ?? text) fill(byId("caption"), words(reason ?? text));
  });
  cy.on("mouseover mouseout", "node", ({ type }) =>
    container.classList.toggle("over", type === "mouseover"),
  );
  matchMedia("(prefers-color-scheme: dark)").onchange = () => cy.style(stylesheet());
  addEventListener("resize", () => container.clientWidth !== drawnWidth && draw());
  fill(
    byId("zoom"),
    iconButton("minus", "Zoom out", () => zoomBy(0.8)),
    iconButton("plus", "Zoom in", () => zoomBy(1.25)),
    iconButton("fit", "Fit the graph", fit),
  );
}

/** The library is loaded on first use: it is many times the size of the rest of the page. */
export async function drawGraph({ watched, raised, request }) {
  scene = { watched, raised, request, chosen: null };
  await (library ??= start());
  draw();
}
