// The form's fields. They judge nothing: the server does, so its problems are the only ones.
//
// An editor is { element, read, child }. read() gives its value, or undefined for none,
// and child(key) gives the field inside it, if there is one.

/** A labelled editor with a place for its problems. `action` is a button beside the label. */
function field({ name, schema: unresolved, required }, value, root, action) {
  const schema = resolve(unresolved, root);
  const editor = editorFor(schema, value ?? undefined, required, root);
  const isGroup = Boolean(editor.child);
  const problem = h("p.problem", { id: newId() });
  const label = h("label", { id: newId() }, name, !required && [" ", h("small", {}, "optional")]);
  const control = Object.assign(editor.element, { id: newId() }, isGroup && { role: "group" });
  label.htmlFor = control.id;
  control.setAttribute("aria-labelledby", label.id);
  control.setAttribute("aria-describedby", problem.id);
  const isNull = schema.nullable && h("input", { type: "checkbox", checked: value === null });
  return {
    label,
    element: h(isGroup ? "div.field.group" : "div.field", {},
      label, control, h("span.actions", {}, isNull && h("label.null", {}, isNull, "null"), action), problem),
    child: editor.child,
    read() {
      try {
        return isNull?.checked ? null : editor.read();
      } catch (error) {
        error.field ??= this;
        throw error;
      }
    },
    report(message) {
      problem.append(h("span", {}, message));
      control.ariaInvalid = true;
    },
  };
}

function editorFor(schema, value, required, root) {
  if (schema.enum) return choiceEditor(schema, schema.enum, value);
  if (schema.type === "boolean") return choiceEditor(schema, [true, false], value);
  if (schema.type === "string") return textEditor(schema, value, (text) => (text || required ? text : undefined));
  if (schema.type === "integer" || schema.type === "number") return textEditor(schema, value, readNumber);
  if (schema.type === "array") return listEditor(schema, value, required, root);
  if (fieldsOf(schema).length === 0) return jsonEditor(value ?? (required && schema.type ? {} : undefined), schema.type ? '{"key": …}' : "any JSON");
  return required ? objectEditor(schema, value, root) : optionalObjectEditor(schema, value, root);
}

const defaultHint = (schema) => ("default" in schema ? `default: ${asText(schema.default)}` : "");

function choiceEditor(schema, choices, value) {
  const options = choices.map((choice) => h("option", { selected: sameJSON(choice, value) }, asText(choice) || '""'));
  const element = h("select", {}, h("option", { value: "" }, defaultHint(schema)), options);
  return { element, read: () => choices[element.selectedIndex - 1] };
}

const plainTyping = { spellcheck: false, autocapitalize: "off", autocomplete: "off" };

function textEditor(schema, value, fromText) {
  const text = value === undefined ? "" : asText(value);
  const mayHaveLines = text.includes("\n") || (schema.type === "string" && !schema.pattern && !schema.format && !schema.maxLength);
  const placeholder = defaultHint(schema) || schema.format || schema.contentEncoding || (schema.type === "string" ? "" : schema.type);
  const element = h(mayHaveLines ? "textarea" : "input", { ...plainTyping, rows: 1, value: text, placeholder });
  return { element, read: () => fromText(element.value) };
}

function readNumber(text) {
  if (text.trim() === "") return undefined;
  try {
    return parse(text);
  } catch {
    return text;
  }
}

function jsonEditor(value, placeholder) {
  const element = h("textarea", { ...plainTyping, rows: 1, value: pretty(value) ?? "", placeholder });
  return { element, read: () => (element.value.trim() === "" ? undefined : parse(element.value)) };
}

function objectEditor(schema, value, root) {
  const fields = new Map(fieldsOf(schema).map((f) => [f.name, field(f, member(value, f.name), root)]));
  return {
    element: h("div.fields", {}, [...fields.values()].map((f) => f.element)),
    read: () => Object.fromEntries([...fields].map(([name, f]) => [name, f.read()]).filter(([, given]) => given !== undefined)),
    child: (key) => fields.get(key),
  };
}

/** It has fields only once they are asked for, which is what ends a recursive type. */
function optionalObjectEditor(schema, value, root) {
  let inner;
  const toggle = button("", () => {
    show(inner ? undefined : {});
    changed(element);
  });
  const element = h("div.items", {}, toggle);
  function show(given) {
    inner?.element.remove();
    inner = given === undefined ? undefined : objectEditor(schema, given, root);
    toggle.textContent = inner ? "Leave out" : "+ Set";
    if (inner) element.append(inner.element);
  }
  show(value);
  return { element, read: () => inner?.read(), child: (key) => inner?.child(key) };
}

function listEditor(schema, value, required, root) {
  const items = [];
  const more = button("+ Add", () => {
    add().element.querySelector("input, select, textarea, button").focus();
    changed(element);
  });
  const element = h("div.items", {}, more);
  function add(given) {
    const remove = button("×", () => drop(item), { ariaLabel: "Remove this item" });
    const item = field({ name: String(items.length), schema: schema.items, required: true }, given, root, remove);
    items.push(item);
    more.before(item.element);
    return item;
  }
  function drop(item) {
    items.splice(items.indexOf(item), 1);
    item.element.remove();
    items.forEach(({ label }, i) => (label.textContent = i));
    more.focus();
    changed(element);
  }
  if (Array.isArray(value)) value.forEach((given) => add(given));
  // A blank item is sent as null, so that the server's indexes are the form's.
  return { element, read: () => (items.length > 0 || required ? items.map((item) => item.read() ?? null) : undefined), child: (key) => items[key] };
}

const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));
