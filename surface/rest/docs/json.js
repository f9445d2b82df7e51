// JSON whose numbers keep their digits: one that a double would respell stays raw.

const parse = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value));

const compact = (value) => JSON.stringify(value);
const pretty = (value) => JSON.stringify(value, null, 2);

/** A string as itself, and any other value as JSON. */
const asText = (value) => (typeof value === "string" ? value : compact(value));

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

/** An object's own member: a field may be named "constructor". */
const member = (value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined);

function sameJSON(a, b) {
  const sorted = (_, value) => (isObject(value) ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, value[key]])) : value);
  return JSON.stringify(a, sorted) === JSON.stringify(b, sorted);
}

const pointerKeys = (pointer) => pointer.split("/").slice(1).map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

const jsonToken = /("[^"\\]*(?:\\.[^"\\]*)*":?|-?\d[\d.eE+-]*|true|false|null)/g;

/** The value as a program would write it: with bare keys, and a BigInt past 2^53. */
const asJavaScript = (value) =>
  pretty(value).replace(jsonToken, (token) => {
    if (token === '"__proto__":') return '["__proto__"]:';
    if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) return `${token}n`;
    return token.replace(/^"([A-Za-z_]\w*)":$/, "$1:");
  });

/** Colours JSON text, unless it is so long that the elements would stall the page. */
function highlighted(text) {
  if (text.length > 100_000) return [text];
  const kind = (token) => (token.endsWith(":") ? "key" : token.startsWith('"') ? "string" : "literal");
  return text.split(jsonToken).map((part, i) => (i % 2 ? h(`span.${kind(part)}`, {}, part) : part));
}
