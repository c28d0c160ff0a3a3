// Modal dialogs. The browser holds the focus inside one, and gives it back afterwards.

import { button, byKey, el, fill } from "./dom.js";

let opened = 0;

/**
 * Resolves to what `submit` returned, or to undefined if the user backed out.
 * While `submit` fails, the dialog stays open with its message, and with whatever was typed.
 * `body` is a list of nodes, or a function that makes one and is given a way to close the dialog.
 */
export function ask({ title, body, confirm, cancel = "Cancel", isDangerous, submit = () => true }) {
  const from = document.activeElement.dataset.key;
  const id = `dialog-${++opened}`;
  const problem = el("div.problem", { role: "alert" });
  let result, isBusy, submitted;

  function close(value) {
    result = value;
    dialog.close();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    dialog.setAttribute("aria-busy", "true");
    try {
      close(await submit());
    } catch (error) {
      fill(problem, el("p", {}, error.message));
    }
    isBusy = false;
    dialog.removeAttribute("aria-busy");
  }

  const content = el("div.content", { id: `${id}-body` }, body.call ? body(close) : body);
  const back = button(cancel, () => isBusy || close());
  const go = confirm && el(`button.${isDangerous ? "danger" : "primary"}`, {}, confirm);
  const dialog = el(
    "dialog",
    {
      "aria-labelledby": id,
      "aria-describedby": isDangerous ? content.id : null,
      role: isDangerous ? "alertdialog" : null,
      oncancel: (event) => isBusy && event.preventDefault(),
    },
    el("form", { onsubmit: (event) => (submitted = Promise.all([submitted, onsubmit(event)])) }, el("h2", { id }, title), content, problem, el("footer", {}, back, go)),
  );
  document.body.append(dialog);
  dialog.showModal();
  if (content.scrollHeight > content.clientHeight) content.tabIndex = 0;
  (dialog.querySelector("textarea") ?? back).focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      byKey(from)?.focus({ preventScroll: true }); // Its button may have been drawn anew since.
      // A second Escape closes even a busy dialog, and what was sent still counts.
      resolve(Promise.resolve(submitted).then(() => result));
    });
  });
}
