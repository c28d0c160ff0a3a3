// Builds the page from nodes. A string only ever becomes a text node, and never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** el("p.note", {title: "…", onclick}, "text", node, [more]). Empty children are skipped. */
export function el(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value != null) node.setAttribute(key, value);
  }
  node.append(...present(children));
  return node;
}

/** The user's own words, which must not change the direction of the text around them. */
export const words = (text, name = "span") => el(`${name}.words`, { dir: "auto" }, text);

export const empty = (heading, text, ...more) =>
  el("div.empty.card", {}, el("h2", {}, heading), el("p", {}, text), more);

export const button = (label, onclick, { style = "plain", key, ...attributes } = {}) =>
  el(`button.${style}`, { type: "button", onclick, "data-key": key, ...attributes }, label);

const ICONS = {
  pin: "M9 4h6l-.6 6 3.1 4h-11l3.1-4zM12 14v6",
  edit: "M5 19l1-4.2L16.2 4.6a1.4 1.4 0 012 0l1.2 1.2a1.4 1.4 0 010 2L9.2 18zM14.5 6.5l3 3",
  trash: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l.8 12.5h9.4L17.5 7M10.2 11v5M13.8 11v5",
  info: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17zM12 11v5M12 8v.1",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
};

/** `about` tells a screen reader which row the button belongs to. */
export function iconButton(icon, title, onclick, { about, ...options } = {}) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[icon]);
  svg.append(path);
  const label = about ? `${title}: ${clipped(about)}` : title;
  return button(svg, onclick, { style: "icon", title, "aria-label": label, ...options });
}

export const byKey = (key) =>
  key ? document.querySelector(`section:not([hidden]) [data-key="${CSS.escape(key)}"]`) : null;

export const focusHeading = () =>
  document.querySelector("main > section:not([hidden]) h1")?.focus({ preventScroll: true });

/** Redraws a container. Focus stays on the same control, or else on the nearest that is left. */
export function fill(container, ...children) {
  const controls = [...container.querySelectorAll("[data-key]")];
  const place = controls.indexOf(document.activeElement);
  container.replaceChildren(...present(children));
  if (place < 0) return;
  for (const old of [...controls.slice(place), ...controls.slice(0, place).reverse()]) {
    const now = byKey(old.dataset.key);
    now?.focus({ preventScroll: true });
    if (now === document.activeElement) return;
  }
  focusHeading();
}

/** One button for each of `choices`, a list of [value, label], of which one is pressed. */
export function chips(container, choices, chosen, choose) {
  const chip = ([value, label]) =>
    button(label, () => choose(value), {
      style: "chip",
      key: `show ${value}`,
      "aria-pressed": value === chosen,
    });
  fill(container, choices.map(chip));
}

export function whenTyped(input, act) {
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(act, 200);
  });
}

export function clipped(text, length = 80) {
  const characters = [...text.replace(/\s+/g, " ")];
  const start = characters.slice(0, length).join("");
  return characters.length > length ? `${start.trimEnd()}…` : start;
}

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString()} ${number === 1 ? one : many}`;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const HOUR = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
export const day = (iso) => DAY.format(new Date(iso));
export const hour = (iso) => HOUR.format(new Date(iso));
