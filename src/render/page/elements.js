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

function label(x, y, anchor, words) {
  return shape("text", { x, y, "text-anchor": anchor }, words);
}

function remark(words) {
  return element("p", { class: "soft" }, words);
}

function menu(name, choices) {
  const options = Object.entries(choices).map(([value, words]) =>
    element("option", { value }, words));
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

function counted(value, noun) {
  return `${count(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;
}

function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

function place(location) {
  if (location?.file) return `${baseName(location.file)}:${location.line}`;
  if (location?.function) return location.function;
  return location?.module ? `${baseName(location.module)}+0x${location.offset.toString(16)}` : "";
}

// Names a dataset of `items`, with its file if they have several.
function datasetNamer(items) {
  const severalFiles = items.some((item) => item.file !== items[0].file);
  return (item) => (severalFiles ? `${baseName(item.file)}:` : "") + item.object;
}
