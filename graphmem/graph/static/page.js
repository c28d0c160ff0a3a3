// Draws an overview, or one node with its neighbours. The user's words only ever become text nodes.
(() => {
  "use strict";
  const MOST_DRAWN = 14, MOST_LISTED = 300, SMALL_GRAPH = 45, ROW = 54, GAP = 92;
  const WIDTHS = { Subject: 84, Fact: 230, Message: 230, Concept: 132, Summary: 210 };
  const GRAVITY = ["critical", "high", "warning", "low", "info", "off"];
  // What an edge is called from its source, and from its target.
  const HEADINGS = {
    OF: ["Whose", "Facts"], ABOUT: ["Concept", "Facts"], STATES: ["Facts", "Said in"],
    SUPERSEDES: ["Replaces", "Replaced by"], HAZARD: ["Hazards", "Puts at stake"],
    RISK: ["Risks", "A risk for"], IS_A: ["Is a", "Includes"],
    CONTAINS: ["Contains", "Is in"], INVOLVES: ["Involves", "Is involved in"],
  };

  const $ = (id) => document.getElementById(id);
  const data = JSON.parse($("data").textContent);
  const nodes = new Map(data.nodes.map((node) => [node.id, node]));
  const links = new Map(data.nodes.map((node) => [node.id, []]));
  for (const edge of data.edges) {
    links.get(edge.source).push({ edge, other: nodes.get(edge.target), out: true });
    links.get(edge.target).push({ edge, other: nodes.get(edge.source), out: false });
  }

  const name = (node) => node.text ?? node.name;
  const words = (code) => code.toLowerCase().replaceAll("_", " ");
  const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  const day = (time) => time.slice(0, 10).replaceAll("-", "\u2011"); // These hyphens do not break.
  const ofType = (type) => data.nodes.filter((node) => node.type === type);
  const linked = (node, type) => links.get(node.id).filter((link) => link.edge.type === type);
  const isOfMap = (link) => link.other.type === "Concept" && link.edge.type !== "ABOUT";
  const gravest = (list) => [...list].sort((a, b) =>
    isOfMap(a) - isOfMap(b) || GRAVITY.indexOf(a.edge.severity) - GRAVITY.indexOf(b.edge.severity));
  const facts = ofType("Fact").sort((a, b) =>
    b.current - a.current || GRAVITY.indexOf(a.stakes) - GRAVITY.indexOf(b.stakes));

  function shortened(text, most) {
    const letters = [...text.slice(0, 1000).replace(/\s+/g, " ")];
    return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
  }

  // The picture

  const cy = cytoscape({
    container: $("graph"), minZoom: 0.15, maxZoom: 2.5, autounselectify: true, boxSelectionEnabled: false,
  });

  function paint() {
    const colour = (key) => getComputedStyle(document.body).getPropertyValue(`--${key}`).trim();
    const font = { "font-family": "system-ui, sans-serif", label: "data(label)" };
    const line = (key) => ({ "line-color": colour(key), "target-arrow-color": colour(key) });
    cy.style(Object.entries({
      node: {
        ...font, shape: "round-rectangle", width: "data(width)", height: 42, "font-size": 13,
        color: colour("ink"), "text-valign": "center", "text-wrap": "wrap", "text-max-width": "data(room)",
        "background-color": colour("panel"), "border-width": 1, "border-color": colour("line"),
      },
      ".Fact": { "background-color": colour("fact"), "border-color": colour("link") },
      ".Subject": { "background-color": colour("ink"), color: colour("page"), "border-width": 0 },
      ".Summary, .Message, .over": { "border-style": "dashed", color: colour("faint") },
      ".chosen": { "border-width": 3, "border-color": colour("link") },
      edge: {
        ...font, ...line("line"), width: 1.3, "curve-style": "bezier", "target-arrow-shape": "triangle",
        "font-size": 12, color: colour("faint"), "text-background-color": colour("page"),
        "text-background-opacity": 1, "text-background-padding": 2,
      },
      ".rightwards": { "source-endpoint": "50% 0", "target-endpoint": "-50% 0" },
      ".leftwards": { "source-endpoint": "-50% 0", "target-endpoint": "50% 0" },
      ".OF": { "target-arrow-shape": "none" },
      // Around one node the edges share a trunk, and each label sits on its own branch.
      ".from, .to": { label: "", "curve-style": "round-taxi", "taxi-direction": "horizontal" },
      ".from": { "taxi-turn": 30, "target-label": "data(label)", "target-text-offset": 56 },
      ".to": { "taxi-turn": -30, "source-label": "data(label)", "source-text-offset": 56 },
      "edge.warning": { ...line("warning"), color: colour("warning") },
      "edge.critical": { ...line("critical"), color: colour("critical"), width: 2 },
    }).map(([selector, style]) => ({ selector, style })));
  }

  function fit() {
    cy.resize();
    cy.fit(undefined, 24);
    cy.zoom(Math.min(Math.max(cy.zoom(), 0.6), 1.2)); // Smaller cannot be read; dragging shows the rest.
    cy.center();
  }

  // `places` gives each node its column and row.
  function draw(places, edges, chosen, gap = GAP) {
    const widths = [];
    for (const [node, [column]] of places) widths[column] = Math.max(widths[column] ?? 0, WIDTHS[node.type]);
    const x = (column) => widths.slice(0, column).reduce((sum, w) => sum + w + gap, widths[column] / 2);
    const columns = new Map([...places].map(([node, [column]]) => [node.id, column]));
    cy.elements().remove();
    cy.add([...places].map(([node, [column, row]]) => ({
      data: {
        id: node.id, opens: node.opens ?? node.id, width: WIDTHS[node.type], room: WIDTHS[node.type] - 16,
        label: node.label ?? shortened(name(node), Math.round(WIDTHS[node.type] / 4.4)),
      },
      classes: [node.type, node === chosen ? "chosen" : "", node.current === false ? "over" : ""],
      position: { x: x(column), y: row * ROW },
    })));
    const seen = new Set();
    for (const { source, target, type, severity, relation, label } of edges) {
      const step = columns.get(target) - columns.get(source), pair = `${source} ${target}`;
      if (Number.isNaN(step) || source === target || seen.has(pair)) continue;
      seen.add(pair);
      cy.add({
        data: { source, target, label: label ?? (type === "OF" ? "" : severity ?? words(relation ?? type)) },
        classes: [
          type, severity ?? "", step > 0 ? "rightwards" : step < 0 ? "leftwards" : "",
          source === chosen?.id ? "from" : target === chosen?.id ? "to" : "",
        ],
      });
    }
    fit();
  }

  // A tree from each root: a leaf takes the next row, and a parent stands level with its children.
  function asTrees(roots, childrenOf) {
    const children = new Map(roots.map((root) => [root, []])), places = new Map();
    for (const [node, own] of children) {
      for (const child of childrenOf(node)) {
        if (!children.has(child)) { own.push(child); children.set(child, []); }
      }
    }
    let next = 0;
    function place(node, column) {
      const rows = children.get(node).map((child) => place(child, column + 1));
      const row = rows.length ? (rows[0] + rows.at(-1)) / 2 : next++;
      places.set(node, [column, row]);
      return row;
    }
    for (const root of roots) place(root, 0);
    return places;
  }

  function drawWhole() {
    const neighbours = (node) => links.get(node.id).map((link) => link.other);
    const places = asTrees(ofType("Subject"), (node) => neighbours(node).filter((n) => n.type !== "Message"));
    draw(places, data.edges);
  }

  function drawFacts(shown) {
    const children = new Map(), edges = [];
    function join(parent, child, edge) {
      children.set(parent, [...(children.get(parent) ?? []), child]);
      edges.push(edge);
    }
    for (const fact of shown) {
      for (const { other, edge } of linked(fact, "OF")) join(other, fact, edge);
      for (const { other: concept, edge } of linked(fact, "ABOUT")) {
        join(fact, concept, edge);
        const hazards = gravest(linked(fact, "HAZARD"));
        if (!hazards.length) continue;
        const named = hazards.slice(0, 5).map((link) => link.other.name).join(", ");
        const label = `${count(hazards.length, "hazard")}\n${shortened(named, 23)}`;
        const summary = { id: `${fact.id} hazards`, type: "Summary", label, opens: fact.id };
        join(concept, summary, { ...hazards[0].edge, source: concept.id, target: summary.id, label: "risks" });
      }
    }
    const roots = [...children.keys()].filter((node) => node.type === "Subject");
    draw(asTrees(roots, (node) => children.get(node) ?? []), edges);
  }

  function drawAround(node) {
    const around = gravest(links.get(node.id)), places = new Map([[node, [1, 0]]]);
    const isLeft = ({ edge, out }) => (edge.type === "OF" ? out : !out);
    for (const [column, left] of [[0, true], [2, false]]) {
      const others = new Set(around.filter((link) => isLeft(link) === left).map((link) => link.other));
      const side = [...others].filter((other) => !places.has(other)).slice(0, MOST_DRAWN);
      side.forEach((other, row) => places.set(other, [column, row - (side.length - 1) / 2]));
    }
    draw(places, around.map((link) => link.edge), node, 1.6 * GAP);
    return new Set([node, ...around.map((link) => link.other)]).size - places.size;
  }

  // The list

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter(Boolean));
    return made;
  }

  function about(node) {
    const parts = {
      Fact: () => [
        node.concept && `${words(node.relation)} ${node.concept.replaceAll("-", " ")}`,
        node.current ? `${node.stakes} stakes` : node.status, node.pinned && "pinned",
        `${node.current ? "since" : "from"} ${day(node.valid_from)}`,
      ],
      Message: () => [node.role, node.conversation, day(node.at)],
      Concept: () => [node.kind, node.names.split("|").filter((n) => n !== node.name).slice(0, 6).join(", ")],
      Subject: () => [count(linked(node, "OF").length, "fact")],
    };
    return parts[node.type]().filter(Boolean).join(" · ");
  }

  function list(entries) {
    const items = entries.slice(0, MOST_LISTED).map(({ other, edge }) => element("li", {},
      element("a", { href: `#${encodeURIComponent(other.id)}` }, shortened(name(other), 200)),
      edge?.severity && element("span", { className: edge.severity }, ` ${edge.severity}`),
      element("p", {}, edge?.reason ?? about(other))));
    const more = entries.length - items.length;
    return element("ul", {}, ...items, more && element("li", {}, `${more} more. Search to find them.`));
  }

  function showList(heading, found) {
    $("details").replaceChildren(element("h2", {}, heading), list(found.map((other) => ({ other }))));
  }

  function showNode(node) {
    const groups = new Map();
    for (const link of gravest(links.get(node.id))) {
      const heading = HEADINGS[link.edge.type][link.out ? 0 : 1];
      if (!groups.has(heading)) groups.set(heading, []);
      groups.get(heading).push(link);
    }
    $("details").replaceChildren(
      element("h2", {}, name(node)),
      element("p", {}, about(node)),
      ...[...groups].flatMap(([heading, group]) => [
        element("h3", {}, group.length > 1 ? `${heading} (${group.length})` : heading), list(group),
      ]));
  }

  // Where the reader is, which the address keeps so that Back works.

  const chosen = () => data.nodes.find((node) => `#${encodeURIComponent(node.id)}` === location.hash);

  function showDetails() {
    const wanted = $("search").value.trim().toLowerCase(), node = chosen();
    if (wanted) {
      const found = data.nodes.filter((n) => `${name(n)}|${n.names ?? ""}`.toLowerCase().includes(wanted));
      const length = (n) => (n.type === "Fact" ? 0 : name(n).length);
      showList(`${found.length.toLocaleString("en")} found`, found.sort((a, b) => length(a) - length(b)));
    } else if (node) showNode(node);
    else showList(facts.length ? "Facts" : "No facts", facts);
    $("details").scrollTop = 0;
  }

  function show() {
    const node = chosen();
    let left = 0;
    if (node) left = drawAround(node);
    else if (nodes.size <= SMALL_GRAPH && !data.edges.some((edge) => edge.type === "HAZARD")) drawWhole();
    else {
      drawFacts(facts.slice(0, MOST_DRAWN));
      left = facts.length - MOST_DRAWN;
    }
    const rest = left > 0 ? `The gravest are drawn, and the list has ${left.toLocaleString("en")} more. ` : "";
    $("caption").textContent = `${rest}Select a box to see its links. Drag to move, and scroll to zoom.`;
    $("search").value = "";
    showDetails();
  }

  $("counts").textContent = `${count(facts.length, "fact")}, ${count(ofType("Concept").length, "concept")}`;
  $("search").addEventListener("input", showDetails);
  cy.on("tap", "node", (event) => { location.hash = encodeURIComponent(event.target.data("opens")); });
  addEventListener("hashchange", () => { show(); $("details").focus({ preventScroll: true }); });
  addEventListener("resize", fit);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  paint();
  show();
})();
