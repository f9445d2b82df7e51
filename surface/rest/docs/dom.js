// Building elements. The page's scripts are joined into one module, so they share their names.

/** Makes an element from "tag.class". A string child is always text, never markup. */
function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  if (classes.length > 0) element.className = classes.join(" ");
  element.append(...children.flat().filter(Boolean));
  return element;
}

let lastId = 0;
const newId = () => `:${++lastId}`; // No capability has such a name, so no link scrolls to one.

const button = (text, onclick, properties) => h("button", { type: "button", onclick, ...properties }, text);

const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/** A row of buttons of which one is pressed. If choose returns false, nothing changes. */
function switcher(label, names, chosen, choose) {
  const mark = (name) => buttons.forEach((b) => (b.ariaPressed = b.textContent === name));
  const buttons = names.map((name) => button(name, () => choose(name) !== false && mark(name)));
  mark(chosen);
  return h("div.switcher", { role: "group", ariaLabel: label }, buttons);
}

/** Copies what source shows. Outside a secure context, it can only select it. */
function copyButton(source) {
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(source);
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(source.textContent);
    copy.textContent = "Copied";
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  return copy;
}
