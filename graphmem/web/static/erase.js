// Nothing is erased before the user has seen what goes and what stays.

import { post } from "./api.js";
import { ask } from "./dialog.js";
import { el, fill, words } from "./dom.js";
import { changed } from "./notices.js";

const part = ({ what, quotes, more, until }) =>
  el(
    "li",
    {},
    what,
    until && el("span.muted", {}, ` Kept ${until}.`),
    quotes.map((text) => words(text, "blockquote")),
    more > 0 && el("p.muted", {}, `and ${more.toLocaleString()} more`),
  );

const account = ({ goes, stays }) => [
  el("h3.goes", {}, "What goes"),
  el("ul.parts", { "aria-label": "What goes" }, goes.length ? goes.map(part) : nothing()),
  el("h3.stays", {}, "What stays"),
  el("ul.parts", { "aria-label": "What stays" }, stays.map(part)),
];

const nothing = () => el("li", {}, "Nothing. There is none of it to erase.");

/** `option` is a tick box, {field, label}, that changes the order. `sure` is one that must be set. */
export async function erase(order, { title, confirm = "Delete", done, note, option, sure }) {
  const preview = (wanted) => post("/erase", { ...wanted, dry_run: true });
  const lists = el("div", { "aria-live": "polite" }, account(await preview(order)));
  const tick = (label, attributes) =>
    el("label.tick", {}, el("input", { type: "checkbox", ...attributes }), label);

  let previewed = Promise.resolve();
  function onchange({ target }) {
    const wanted = (order = { ...order, [option.field]: target.checked });
    previewed = preview(wanted).then((found) => wanted === order && fill(lists, account(found)));
    previewed.catch((error) => fill(lists, el("p", {}, error.message)));
  }

  const result = await ask({
    title,
    confirm,
    isDangerous: true,
    body: [
      el("p.muted", {}, note, "This cannot be undone."),
      option && tick(option.label, { onchange }),
      sure && tick(sure, { required: "" }),
      lists,
    ],
    submit: () => previewed.then(() => post("/erase", { ...order, dry_run: false })),
  });
  if (!result) return;
  const lingers = "The words stay on the disk for now: another program is reading it, or it is full.";
  await changed(result.complete ? done : `${done} ${lingers}`);
}
