// Locale methods that either agree with Intl, for en-US in UTC, or throw and say what to use instead.
(host) => {
  "use strict";

  // accept returns the options, if the locale is American English and every option is a known one.
  const accept = (advice, locales, options = {}, known = {}) => {
    const locale = [locales].flat()[0] ?? "en";
    if (!["en", "en-us"].includes(String(locale).toLowerCase())) refuse(`the locale ${locale}`, advice);
    for (const [name, value] of Object.entries(options)) {
      if (value !== undefined && !known[name]?.(value)) refuse(`the option ${name}: ${value}`, advice);
    }
    return options;
  };
  const refuse = (what, advice) => {
    throw new RangeError(`There is no Intl here, so ${what} is not supported. Use ${advice}.`);
  };
  const oneOf = (...values) => (value) => values.includes(value);
  const digits = (value) => Number.isInteger(value) && value >= 0 && value <= 20;

  const collation = { numeric: oneOf(true, false), sensitivity: oneOf("base", "accent", "variant") };
  function localeCompare(other, locales, options) {
    const advice = "a < b ? -1 : a > b ? 1 : 0";
    const { numeric = false, sensitivity = "variant" } =
      locales === undefined && options === undefined ? {} : accept(advice, locales, options, collation);
    const levels = sensitivity === "base" ? 1 : sensitivity === "accent" ? 2 : 3;
    const order = host.collate(`${this}`, `${other}`, levels, +numeric);
    return typeof order === "number" ? order : refuse(`comparing text that holds "${order}"`, advice);
  }

  // Intl rounds the shortest decimal form half up, where toFixed rounds the binary value.
  const scaled = (number, places) => {
    if (typeof number === "bigint") return number * 10n ** BigInt(places);
    const [mantissa, exponent] = number.toExponential().split("e");
    const figures = mantissa.replace(".", "");
    const shift = Number(exponent) - figures.length + 1 + places;
    const unit = 10n ** BigInt(Math.abs(shift));
    return shift >= 0 ? BigInt(figures) * unit : (BigInt(figures) + unit / 2n) / unit;
  };

  function formatNumber(locales, options) {
    const known = {
      style: oneOf("decimal", "currency"), currency: oneOf("USD"), useGrouping: oneOf(true, false),
      minimumFractionDigits: digits, maximumFractionDigits: digits,
    };
    const given = accept("toFixed()", locales, options, known);
    const money = given.style === "currency";
    if (money && !given.currency) refuse("a currency style without a currency", "toFixed()");
    const least = given.minimumFractionDigits ?? Math.min(money ? 2 : 0, given.maximumFractionDigits ?? 2);
    const most = given.maximumFractionDigits ?? Math.max(least, money ? 2 : 3);
    if (least > most) throw new RangeError("maximumFractionDigits is less than minimumFractionDigits");

    const sign = (this < 0 || Object.is(this, -0) ? "-" : "") + (money ? "$" : "");
    const size = this < 0 ? -this : this;
    if (size !== size || size === Infinity) return sign + (size > 0 ? "∞" : "NaN");
    const text = String(scaled(size, most)).padStart(most + 1, "0");
    const whole = text.slice(0, text.length - most);
    const fraction = text.slice(whole.length).replace(/0+$/, "").padEnd(least, "0");
    const grouped = given.useGrouping === false ? whole : whole.replace(/\B(?=(\d{3})+$)/g, ",");
    return sign + grouped + (fraction && "." + fraction);
  }

  const two = (n) => String(n).padStart(2, "0");
  const day = (d) => `${d.getUTCMonth() + 1}/${d.getUTCDate()}/${d.getUTCFullYear()}`;
  const time = (d) =>
    `${d.getUTCHours() % 12 || 12}:${two(d.getUTCMinutes())}:${two(d.getUTCSeconds())} ${d.getUTCHours() < 12 ? "AM" : "PM"}`;
  const formatDate = (...parts) => function (locales, options) {
    const advice = "toISOString(), or getUTCMonth() and its kin";
    accept(advice, locales, options, { timeZone: oneOf("UTC") });
    if (this.getUTCFullYear() < 1) refuse("a year before 1", advice);
    return Number.isNaN(this.getTime()) ? "Invalid Date" : parts.map((part) => part(this)).join(", ");
  };

  const changeCase = (method) => function (locales) {
    accept(`${method}()`, locales);
    return `${this}`[method]();
  };

  return {
    String: { localeCompare, toLocaleLowerCase: changeCase("toLowerCase"), toLocaleUpperCase: changeCase("toUpperCase") },
    Number: { toLocaleString: formatNumber },
    BigInt: { toLocaleString: formatNumber },
    Array: {
      toLocaleString(locales, options) {
        return Array.from(this, (item) => item?.toLocaleString(locales, options)).join();
      },
    },
    Date: {
      toLocaleString: formatDate(day, time),
      toLocaleDateString: formatDate(day),
      toLocaleTimeString: formatDate(time),
    },
  };
};
