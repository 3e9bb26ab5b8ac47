// Names of files, datasets, places and ranks: short, but never the same for two things.

const shortPaths = new Map();

// Each path becomes its shortest ending that no other has.
function learnPaths(paths) {
  const endings = (path) => path.split("/").map((_, i, parts) => parts.slice(-1 - i).join("/"));
  const distinct = [...paths];
  const uses = grouped(distinct.flatMap(endings), (ending) => ending);
  for (const path of distinct)
    shortPaths.set(path, endings(path).find((ending) => uses.get(ending).length === 1) ?? path);
}

function shortPath(path) {
  return shortPaths.get(path) ?? path;
}

function place(frame) {
  if (frame.cell) return `${frame.cell}, line ${frame.line}`; // python/h5san/_cells.py adds this
  if (frame.file) return `${shortPath(frame.file)}:${frame.line}`;
  const address = frame.module && `${shortPath(frame.module)}+0x${frame.offset.toString(16)}`;
  return frame.function && address ? `${frame.function} (${address})`
                                   : frame.function ?? address ?? "";
}

function placeInFunction(frame) {
  return place(frame) + (frame.file && frame.function ? ` in ${frame.function}` : "");
}

// Names the place of one of `items`, with as many callers as tell it from the others'.
function callersNamer(items, least = 1) {
  const starts = ({ callers }) => callers.map((_, i) =>
    callers.slice(0, i + 1).map(place).join(" ← "));
  const distinct = new Set(items.map((item) => starts(item).at(-1)));
  const uses = grouped([...distinct].flatMap((whole) => (whole ?? "").split(" ← ")
    .map((_, i, parts) => parts.slice(0, i + 1).join(" ← "))), (start) => start);
  return (item) => starts(item).find((start, i) => i + 1 >= least && uses.get(start).length === 1)
    ?? starts(item).at(-1) ?? "";
}

// Names a dataset of `items`, with its file if they have several.
function datasetNamer(items) {
  const severalFiles = items.some((item) => item.file !== items[0].file);
  return (item) => (severalFiles ? `${shortPath(item.file)}:` : "") + item.object;
}

function binCount(axis) {
  return Math.ceil(axis.count / axis.width);
}

// "0-62, 70" for those bins of ranks, which are in rising order.
function rankList(axis, bins) {
  const runs = [];
  for (const bin of bins) {
    const from = axis.first + bin * axis.width;
    const to = Math.min(from + axis.width, axis.first + axis.count) - 1;
    if (runs.at(-1)?.[1] === from - 1) runs.at(-1)[1] = to;
    else runs.push([from, to]);
  }
  return runs.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(", ");
}

function binName(axis, bin) {
  const list = rankList(axis, [bin]);
  return `${list.includes("-") ? "ranks" : "rank"} ${list}`;
}
