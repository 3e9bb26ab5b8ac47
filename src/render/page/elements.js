// Elements and units. Strings enter the page only as text nodes, so no name can become markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function element(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function legend(keys) {
  return element("span", { class: "keys soft" },
    Object.entries(keys).map(([tone, words]) => element("span", { class: `key ${tone}` }, words)));
}

// Lets a long path wrap after its slashes rather than in the middle of a word.
function wrappable(words) {
  return words.split(/(?<=[/:])(?!\d|O\b)/).flatMap((part) => [part, element("wbr", {})]);
}

function remark(words) {
  return element("p", { class: "soft" }, words);
}

function menu(name, choices) {
  const options = choices.map(([value, words]) => element("option", { value }, words));
  return element("select", { "aria-label": name }, options);
}

function rounded(value) {
  return String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

function bytes(value) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; value >= 1024 && unit < units.length - 1; unit++) value /= 1024;
  return `${rounded(value)} ${units[unit]}`;
}

function duration(seconds) {
  const units = [[3600, "h"], [60, "min"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${rounded(seconds / size)} ${unit}`;
}

function count(value) {
  return value.toLocaleString("en-US");
}

function counted(value, noun, nouns = `${noun}s`) {
  return `${count(value)} ${Number(value) === 1 ? noun : nouns}`;
}

// 0% and 100% mean none and all, so rounding never gives them.
function percent(part, whole) {
  if (!part || part === whole) return part ? "100%" : "0%";
  const share = 100 * part / whole;
  return share < 0.1 ? "under 0.1%" : share > 99.9 ? "over 99.9%" : `${Number(share.toFixed(1))}%`;
}

function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}

function capital(words) {
  return words[0].toUpperCase() + words.slice(1);
}

// The items under each key, in the order in which the keys first come.
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
