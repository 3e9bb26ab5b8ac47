// The findings, and the two kinds of picture that they carry.

// Where a dimension's extent and selection lie on `length` pixels. Each stretch between two of
// their edges gets a least width, so that one element past a million can be seen.
function spans({ size, low, high }, origin, length) {
  const edges = [...new Set([0n, size, low, high + 1n])].sort((a, b) => (a < b ? -1 : 1));
  const whole = Number(edges.at(-1) - edges[0]) || 1;
  const shares = edges.slice(1).map((edge, i) => Math.max(Number(edge - edges[i]) / whole, 0.07));
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const at = (edge) => origin + length * sum(shares.slice(0, edges.indexOf(edge))) / sum(shares);
  const extent = [at(0n), at(size)];
  const selected = [at(low), at(high + 1n)].sort((a, b) => a - b);
  const inside = [Math.max(extent[0], selected[0]), Math.min(extent[1], selected[1])];
  return { extent, selected, inside };
}

function selectionPicture(selection) {
  const all = selection.map((side, index) => {
    const size = BigInt(side.size);
    const [low, high] = [side.low, side.high].map((bound) => BigInt.asIntN(64, BigInt(bound)));
    return { index, size, low, high, fits: low >= 0n && low <= high && high < size };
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
    `${side.low}..${side.high} of ${counted(side.size, "element")}`));
  return element("figure", { class: "selection" },
    shape("svg", { viewBox: `0 0 340 ${height}`, role: "img",
                   "aria-label": "The selection's bounds over the extent" },
      box("selected", "outside"), box("extent", "extent"), box("inside", "inside")),
    element("figcaption", {}, legend({ read: "selected", error: "outside" }), caption,
      remark("Bounding box; thin parts are widened.")));
}

function sidesPicture({ shared, groups: sides, hidden }) {
  if (!sides.length) return null;
  const largest = sides.reduce((a, b) => (b.size > a.size ? b : a));
  const row = (title, cells) => element("tr", {}, element("th", { scope: "row" }, title), cells);
  return element("div", { class: "scroll" },
    element("table", { class: "sides" },
      row("", sides.map((side) => element("th", { scope: "col" }, side.ranks))),
      shared && row("last in step", element("td", { colspan: sides.length }, shared)),
      row("then", sides.map((side) =>
        element("td", { class: side.call === largest.call ? "" : "odd" }, side.call))),
      row("now", sides.map((side) => element("td", {}, side.now)))),
    hidden > 0 && remark(`and ${counted(hidden, "more rank")} in other groups`));
}

function findingCard(finding) {
  const { location, selection } = finding;
  const where = [
    place(location) + (location?.file && location.function ? ` in ${location.function}` : ""),
    finding.ranks,
    finding.count > 1 && counted(finding.count, "time"),
  ];
  const sides = finding.sides && sidesPicture(finding.sides);
  const notes = element("ul", {}, finding.notes.map((note) => element("li", {}, note)));
  return element("article", { class: `card finding ${finding.severity}` },
    element("div", { class: "line" },
      element("code", { class: "kind" }, `${finding.severity}[${finding.check}]`),
      element("span", { class: "soft", title: location?.file ?? "" },
        where.filter(Boolean).join(" · "))),
    element("h3", {}, finding.message),
    element("div", { class: "beside" },
      element("div", {},
        finding.source && element("pre", {},
          element("span", { class: "soft" }, `${location.line}  `), finding.source),
        sides,
        sides ? element("details", {}, element("summary", { class: "soft" }, "Notes"), notes)
              : notes,
        finding.help && element("p", { class: "help" }, element("b", {}, "Help: "), finding.help)),
      selection && selectionPicture(selection)));
}

function findingsSection(report) {
  const leftOut = report.findings_left_out;
  return report.findings.length + leftOut > 0 && element("section", { id: "findings" },
    element("h2", {}, "Findings"),
    report.findings.map(findingCard),
    leftOut && remark(`${counted(leftOut, "more finding")}, counting notes on failed calls ` +
                      "that the program handled; report --all shows them."));
}
