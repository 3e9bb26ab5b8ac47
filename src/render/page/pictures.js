// The two kinds of picture that a problem may carry.

// Where a dimension's extent and selection lie on `length` pixels. Each stretch between two of
// their edges gets a least width, so that one element past a million can be seen.
function spans({ size, low, high }, origin, length) {
  const edges = [...new Set([0n, size, low, high + 1n])].sort((a, b) => (a < b ? -1 : 1));
  const whole = Number(edges.at(-1) - edges[0]) || 1;
  const shares = edges.slice(1).map((edge, i) => Math.max(Number(edge - edges[i]) / whole, 0.07));
  const at = (edge) => origin + length * sum(shares.slice(0, edges.indexOf(edge))) / sum(shares);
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
