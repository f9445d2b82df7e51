// What a program sees beyond the language. Every child parses this file, so it stays small.
// It keeps the built-ins that it needs, since a program may replace them.
(host) => {
  "use strict";
  const { Error, Promise, Proxy, Set, String } = globalThis;
  const { defineProperty, prototype: objectPrototype } = Object;
  const { apply } = Reflect;
  const { rawJSON } = JSON;
  const { has } = Set.prototype;
  const define = (object, name, value) =>
    defineProperty(object, name, { __proto__: null, value, writable: true, configurable: true });

  let list, set;
  const names = () => (list ??= host.names());
  const listed = (name) => apply(has, (set ??= new Set(names())), [name]);

  // The error is made here so that its stack holds the line of the call.
  const tool = (name) => (input = {}) =>
    new Promise((resolve, reject) => host.call(name, input, resolve, reject, new Error()));

  // Any name is a tool, and the host says which it does not know, except for the names
  // that the language itself looks up when it awaits, prints or serializes an object.
  const isTool = (name) =>
    typeof name === "string" && name !== "then" && (!(name === "toJSON" || name in objectPrototype) || listed(name));

  define(globalThis, "tools", new Proxy({}, {
    __proto__: null,
    get: (target, name) => (isTool(name) ? tool(name) : target[name]),
    has: (_, name) => listed(name),
    ownKeys: names,
    getOwnPropertyDescriptor: (_, name) =>
      listed(name) ? { __proto__: null, value: tool(name), enumerable: true, configurable: true } : undefined,
  }));

  const logger = (level) => (...values) => host.log(level, values);
  const log = logger("log"), error = logger("error"), ignore = () => {};
  const counts = { __proto__: null };
  define(globalThis, "console", {
    log, error, warn: logger("warn"), info: logger("info"), debug: logger("debug"),
    trace: log, dir: log, dirxml: log, table: log, group: log, groupCollapsed: log, timeLog: log, groupEnd: ignore,
    time: ignore, timeEnd: ignore, timeStamp: ignore, profile: ignore, profileEnd: ignore, clear: ignore,
    count: (label = "default") => log(label + ":", counts[label] = (counts[label] ?? 0) + 1),
    countReset: (label = "default") => { counts[label] = 0; },
    assert: (holds, ...values) => { if (!holds) error("Assertion failed", ...values); },
  });

  define(globalThis, "setTimeout", (callback, ms = 0, ...values) => {
    if (typeof callback !== "function") throw new TypeError("setTimeout needs a function");
    // Being async, this turns a throw and a rejection alike into a rejection.
    return host.setTimer(async () => await apply(callback, undefined, values), +ms);
  });
  define(globalThis, "clearTimeout", host.clearTimer);

  define(BigInt.prototype, "toJSON", function () { return rawJSON(String(this)); });

  // The engine's own locale methods ignore their arguments. These load locale.js on first use.
  let locale;
  const localize = (type, name) => define(type.prototype, name, function (...values) {
    return apply((locale ??= host.locale()(host))[type.name][name], this, values);
  });
  localize(String, "localeCompare");
  localize(String, "toLocaleLowerCase");
  localize(String, "toLocaleUpperCase");
  localize(Number, "toLocaleString");
  localize(BigInt, "toLocaleString");
  localize(Array, "toLocaleString");
  localize(Date, "toLocaleString");
  localize(Date, "toLocaleDateString");
  localize(Date, "toLocaleTimeString");
};
