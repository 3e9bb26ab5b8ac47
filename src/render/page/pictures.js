// The pictures that a problem may carry.

// Places some edges on `length` pixels. Each stretch between two of them gets a least width, so
// that one element past a million can be seen.
function edgeScale(given, origin, length) {
  const edges = [...new Set(given)].sort((a, b) => (a < b ? -1 : 1));
  const whole = Number(edges.at(-1) - edges[0]) || 1;
  const shares = edges.slice(1).map((edge, i) => Math.max(Number(edge - edges[i]) / whole, 0.07));
  return (edge) => origin + length * sum(shares.slice(0, edges.indexOf(edge))) / sum(shares);
}

// Where a dimension's extent and selection lie.
function spans({ size, low, high }, origin, length) {
  const at = edgeScale([0n, size, low, high + 1n], origin, length);
  const extent = [at(0n), at(size)];
  const selected = [at(low), at(high + 1n)].sort((a, b) => a - b);
  const inside = [Math.max(extent[0], selected[0]), Math.min(extent[1], selected[1])];
  return { extent, selected, inside };
}

function selectionPicture(selection) {
  const all = selection.map((side) => {
    const [index, base] = [side.index, BigInt(side.base)];
    const size = BigInt(side.size);
    const [low, high] = [side.low, side.high].map((bound) => BigInt.asIntN(64, BigInt(bound)));
    return { index, base, size, low, high, fits: low >= 0n && low <= high && high < size };
  });
  const shown = [...all].sort((a, b) => a.fits - b.fits).slice(0, 2)
    .sort((a, b) => a.index - b.index);
  const flat = shown.length === 1;
  const height = flat ? 44 : 130;
  const x = spans(shown.at(-1), 1, 338);
  const y = flat ? { extent: [1, 43], selected: [10, 34], inside: [10, 34] }
                 : spans(shown[0], 1, height - 2);
  const box = (part, name) => x[part][1] > x[part][0] && y[part][1] > y[part][0] && shape("rect", {
    class: name, x: x[part][0], y: y[part][0],
    width: x[part][1] - x[part][0], height: y[part][1] - y[part][0],
  });
  const caption = shown.map((side, i) => remark(
    `${flat ? "" : ["↓ ", "→ "][i]}dimension ${side.index}: ` +
    `${side.low + side.base}..${side.high + side.base} of ${counted(side.size, "element")}`));
  return element("figure", { class: "selection" },
    shape("svg", { viewBox: `0 0 340 ${height}`, role: "img",
                   "aria-label": "The selection's bounds over the extent" },
      box("selected", "outside"), box("extent", "extent"), box("inside", "inside")),
    element("figcaption", {}, legend({ read: "selected", error: "outside" }), caption,
      remark("Bounding box; thin parts are widened.")));
}

// What nobody wrote, and the slabs of the ranks next to it, in the two dimensions that tell most.
function holesPicture(data) {
  const sizes = data.shape.map(BigInt);
  const boxes = (name) => {
    const [low, high] = [data[`${name}_low`], data[`${name}_high`]];
    const length = Math.floor(Math.min(low.length, high.length) / sizes.length);
    return Array.from({ length }, (_, n) => sizes.map((_, i) =>
      [BigInt(low[n * sizes.length + i]), BigInt(high[n * sizes.length + i]) + 1n]));
  };
  const [holes, slabs, whole] = [boxes("holes"), boxes("neighbours"), sizes.map((size) => [0n, size])];
  const divides = (i, some) => some.some((box) => box[i][1] - box[i][0] < sizes[i]);
  const weight = (i) => 2 * divides(i, holes) + divides(i, slabs);
  const shown = [...sizes.keys()].sort((a, b) => weight(b) - weight(a)).slice(0, 2)
    .sort((a, b) => a - b);
  const flat = shown.length === 1;
  const height = flat ? 44 : 130;
  const axis = (i, length) => {
    const at = edgeScale([whole, ...holes, ...slabs].flatMap((box) => box[i]), 1, length - 2);
    return (box) => box[i].map(at);
  };
  const [across, down] = [axis(shown.at(-1), 340), flat ? () => [1, 43] : axis(shown[0], height)];
  const rectangle = (box, name) => {
    const [[left, right], [top, bottom]] = [across(box), down(box)];
    return shape("rect", { class: name, x: left, y: top, width: right - left, height: bottom - top });
  };
  const label = (box, n) => shape("text",
    { class: "rank", x: sum(across(box)) / 2, y: sum(down(box)) / 2 }, data.neighbours[n]);
  const caption = shown.map((i, n) => remark(`${flat ? "" : ["↓ ", "→ "][n]}dimension ` +
    `${data.fortran ? sizes.length - i : i}: ${counted(sizes[i], "element")}`));
  return element("figure", { class: "selection holes" },
    shape("svg", { viewBox: `0 0 340 ${height}`, role: "img",
                   "aria-label": "The elements that nobody wrote, within the extent" },
      rectangle(whole, "extent"), slabs.map((box) => rectangle(box, "neighbour")),
      holes.map((box) => rectangle(box, "outside")), slabs.map(label)),
    element("figcaption", {},
      legend({ error: "never written", ...slabs.length > 0 && { read: "the ranks next to it" } }),
      caption, remark("Bounding boxes; thin parts are widened.")));
}

function sideCard(side, hasOdd) {
  const top = (stack) => JSON.stringify(usersFrames(stack).slice(0, 1).map(place));
  const movedOn = top(side.now_stack) !== top(side.call_stack);
  return element("div", { class: side.odd ? "side odd" : "side" },
    element("div", { class: "line" }, element("b", { class: "ranks" }, side.ranks),
      hasOdd && element("span", { class: "soft" }, side.odd ? "differs" : "as most ranks")),
    element("h4", {}, "Next call"), element("p", { class: "call" }, side.call),
    stackView(side.call_stack),
    element("h4", {}, "Last seen"), element("p", { class: "now" }, side.now),
    movedOn && stackView(side.now_stack));
}

function sidesPicture({ shared, groups: sides, hidden }) {
  const hasOdd = sides.some((side) => side.odd);
  return element("div", { class: "sides" },
    shared && element("p", { class: "shared" }, "The last call that all made: ",
      element("code", {}, shared)),
    element("div", { class: "abreast" }, sides.map((side) => sideCard(side, hasOdd))),
    hidden > 0 && remark(`and ${counted(hidden, "more rank")} in other groups`),
    element("div", { class: "verdict" }, hasOdd
      ? legend({ error: "differs from what most ranks did", note: "as most ranks" })
      : remark("No side is marked, since no call was made by more ranks than every other. " +
               "Any side may be the one to change.")));
}
