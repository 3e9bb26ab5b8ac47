// The pictures of the whole job. Each is left out if the job gives it nothing to show.
// They are laid out as text is, so that their labels keep their size on any screen.

const DIRECTIONS = { read: "read", write: "write" };
const MODES = { collective: "collective", independent: "independent" };
const LINES_DRAWN = 8;

function chartCard(id, title, corner, sentence, ...content) {
  return element("div", { id, class: "card" },
    element("div", { class: "line" }, element("h3", {}, title), corner),
    element("p", { class: "about" }, sentence), ...content);
}

// Writes stacked on reads. `edge(i)` names the left edge of bar i, and every `step`th is shown.
function barChart([across, upward], series, amount, edge, step) {
  const bars = [...series.read.keys()];
  const peak = Math.max(...bars.map((i) => series.read[i] + series.write[i]));
  const bar = (i) => element("div", {}, Object.keys(DIRECTIONS).map((direction) =>
    series[direction][i] && element("span", {
      class: direction,
      style: `height: ${100 * series[direction][i] / peak}%`,
      title: `${direction}, ${edge(i)} to ${edge(i + 1)}: ${amount(series[direction][i])}`,
    })));
  const ticks = [...bars, bars.length].filter((i) => i % step === 0).map((i) =>
    element("span", { style: `left: ${100 * i / bars.length}%` }, edge(i)));
  return element("div", { class: "plot soft", role: "img", "aria-label": `${upward} by ${across}` },
    element("div", { class: "axis upward" }, upward),
    element("div", { class: "levels" },
      [peak, peak / 2, 0].map((value) => element("span", {}, amount(value)))),
    element("div", { class: "bars" }, bars.map(bar)),
    element("div", { class: "ticks" }, ticks),
    element("div", { class: "axis across" }, across));
}

function throughputChart({ timeline, seconds, filter }) {
  if (!seconds || ![...timeline.read, ...timeline.write].some(Boolean)) return null;
  const bins = timeline.read.length;
  const rate = (value) => `${bytes(value * bins / seconds)}/s`;
  return chartCard("throughput", "Throughput over time", legend(DIRECTIONS),
    "How fast all processes together read and wrote. A gap is time spent on something else." +
      (filter.file || filter.dataset ? " It counts all datasets, whatever the filter." : ""),
    barChart(["time since the start", "bytes per second"], timeline, rate,
      (i) => duration(seconds * i / bins), bins / 3));
}

function sizesChart({ sizes }) {
  const used = [...sizes.read.keys()].filter((i) => sizes.read[i] + sizes.write[i]);
  if (!used.length) return null;
  const first = Math.max(used[0] - 1, 0);
  const end = Math.min(used.at(-1) + 2, sizes.read.length);
  const series = { read: sizes.read.slice(first, end), write: sizes.write.slice(first, end) };
  const edge = (i) =>
    (first + i === sizes.read.length ? "more" : bytes(first + i ? 4 ** (first + i) : 0));
  const calls = (value) => (Number.isInteger(value) ? count(value) : "");
  return chartCard("sizes", "Calls by transfer size", legend(DIRECTIONS),
    "How much each successful call moved. Many small calls take longer than a few large ones.",
    barChart(["bytes in one call", "calls"], series, calls, edge, Math.ceil((end - first) / 4)));
}

function stripRow(name, strip, figure) {
  return element("div", { class: "row" }, name, strip,
    element("span", { class: "soft figure" }, figure));
}

// Each is a name, and a value for each bin of ranks in `heat.bytes` and `heat.nanoseconds`.
function heatOfDatasets({ datasets }) {
  const name = datasetNamer(datasets);
  return datasets.map((dataset) => ({ name: name(dataset), heat: dataset.heat }));
}

function heatOfLines({ lines, rank_axis: axis }) {
  return [...grouped(lines, callersNamer(lines))].map(([name, group]) => {
    const parts = group.flatMap((line) => line.parts);
    const bins = Array.from({ length: binCount(axis) }, (_, bin) => figuresOf(parts, bin));
    return { name: name || "unknown", heat: { bytes: bins.map((bin) => bin.bytes),
                                              nanoseconds: bins.map((bin) => bin.seconds * 1e9) } };
  }).sort((a, b) => sum(b.heat.nanoseconds) - sum(a.heat.nanoseconds));
}

function heatRows(report, kind, measure) {
  const axis = report.rank_axis;
  const items = kind === "dataset" ? heatOfDatasets(report) : heatOfLines(report);
  const total = kind === "dataset" ? report.dataset_count : items.length;
  const shown = kind === "dataset" ? items : items.slice(0, LINES_DRAWN);
  const amount = measure === "bytes" ? bytes : (value) => duration(value / 1e9);
  const row = (title, values) => {
    const peak = Math.max(...values);
    const cells = values.map((value, bin) => element("span", {
      style: `opacity: ${value ? 0.1 + 0.9 * value / peak : 0}`,
      title: `${binName(axis, bin)}: ${amount(value)}`,
    }));
    return stripRow(title,
      element("div", { class: `strip heat${axis.count <= 32 ? " parted" : ""}` }, cells),
      amount(peak));
  };
  const ends = [String(axis.first), element("span", { class: "axis" }, "MPI rank"),
                String(axis.first + axis.count - 1)].map((end) => element("span", {}, end));
  return [
    element("div", { class: "strips" },
      element("div", { class: "row soft heads" }, element("span", { class: "axis" }, kind),
        element("div", { class: "ends" }, ends), element("span", { class: "figure" }, "busiest")),
      total > 1 &&
        row(element("b", {}, `all ${counted(total, kind)}`), report.heat_of_all[measure]),
      shown.map(({ name, heat }) => row(element("code", {}, wrappable(name)), heat[measure]))),
    element("div", { class: "scale soft" }, "none", element("span", {}), "the row's busiest rank"),
    total > shown.length ? remark(`The ${shown.length} that took longest have a row each.`) : "",
  ];
}

// Source lines come first where the datasets are too many to draw. Their sums are by bin, and so
// cannot show the busiest of several ranks.
function heatMap(report) {
  const { rank_axis: { count: ranks, width }, datasets, dataset_count: total } = report;
  if (ranks < 2 || !datasets.length) return null;
  const kinds = width > 1 ? ["dataset"] : ["dataset", "source line"];
  if (total > datasets.length) kinds.reverse();
  const kind = menu("Rows", kinds.map((name) => [name, `by ${name}`]));
  const measure = menu("Measure", [["bytes", "bytes"], ["nanoseconds", "time"]]);
  const rows = element("div", {});
  const draw = () => rows.replaceChildren(...heatRows(report, kind.value, measure.value));
  kind.onchange = measure.onchange = draw;
  draw();
  return chartCard("heat", "Work of each rank", [measure, kinds.length > 1 && kind],
    "How evenly the ranks shared the work. A row of one shade is balanced." +
      (width > 1 ? ` Each cell shows the busiest of ${count(width)} ranks.` : ""), rows);
}

function bytesByMode(lines) {
  const of = (mode) => figuresOfLines(lines.filter((line) => line.mode === mode)).bytes;
  const [collective, independent] = Object.keys(MODES).map(of);
  return { collective, independent, total: collective + independent };
}

function modeRow(name, amounts) {
  return stripRow(name,
    element("div", { class: "strip" }, Object.keys(MODES).map((mode) =>
      amounts[mode] && element("span", {
        class: mode,
        style: `flex: ${amounts[mode] / amounts.total}`,
        title: `${mode}: ${bytes(amounts[mode])}`,
      }))),
    `${percent(amounts.collective, amounts.total)} of ${bytes(amounts.total)}`);
}

function reasonsList(lines, total) {
  const reasons = [...grouped(lines.filter((line) => line.mode === "independent"),
                              (line) => line.reason)]
    .map(([reason, group]) => ({ reason, ...figuresOfLines(group) }))
    .sort((a, b) => b.bytes - a.bytes);
  return reasons.length > 0 && [element("h4", {}, "Why transfers were independent"),
    element("ul", { class: "reasons" }, reasons.map((item) => element("li", {},
      `${capital(item.reason)}: ${bytes(item.bytes)} (${percent(item.bytes, total)}) in ` +
      counted(item.calls, "call"))))];
}

function modesChart(report) {
  const lines = report.lines.filter((line) => line.mode);
  const all = bytesByMode(lines);
  if (!all.total) return null;
  const places = [...grouped(lines, callersNamer(report.lines))]
    .map(([name, group]) => ({ name, group, amounts: bytesByMode(group) }))
    .filter(({ amounts }) => amounts.total).sort((a, b) => b.amounts.total - a.amounts.total);
  const rest = places.slice(LINES_DRAWN);
  return chartCard("modes", "Collective against independent", legend(MODES),
    `Of the ${bytes(all.total)} that went through MPI-IO, HDF5 moved ` +
      `${percent(all.collective, all.total)} collectively, with the ranks acting together.`,
    element("div", { class: "strips" },
      element("div", { class: "row soft heads" }, element("span", { class: "axis" }, "source line"),
        element("div", { class: "ends" }, element("span", {}, "0%"),
          element("span", { class: "axis" }, "share of bytes"), element("span", {}, "100%")),
        element("span", { class: "figure" }, "collective")),
      modeRow(element("b", {}, "all lines"), all),
      places.slice(0, LINES_DRAWN).map(({ name, amounts }) =>
        modeRow(element("code", {}, wrappable(name || "unknown")), amounts)),
      rest.length > 0 && modeRow(element("span", {}, counted(rest.length, "other line")),
        bytesByMode(rest.flatMap(({ group }) => group)))),
    reasonsList(lines, all.total));
}

function totalsRow({ totals, processes }) {
  const figures = [
    ["read", bytes(totals.read)],
    ["written", bytes(totals.write)],
    ["transfers", count(totals.calls)],
    [processes > 1 ? "in transfers, all processes" : "in transfers", duration(totals.seconds)],
  ];
  return element("div", { class: "totals" }, figures.map(([name, value]) =>
    element("div", { class: "card" },
      element("b", {}, value), element("span", { class: "soft" }, name))));
}

function chartsSection(report) {
  return report.totals.calls > 0 && element("section", {},
    element("h2", {}, "Where the I/O went"), totalsRow(report),
    element("div", { class: "charts" },
      [throughputChart, sizesChart, heatMap, modesChart].map((draw) => draw(report))));
}
