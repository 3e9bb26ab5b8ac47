// The pictures of the whole job. Each is left out if the job gives it nothing to show.

const DIRECTIONS = { read: "read", write: "write" };

function legend(keys) {
  return element("span", { class: "line soft" }, element("span", {}),
    Object.entries(keys).map(([tone, words]) => element("span", { class: `key ${tone}` }, words)));
}

function chartCard(id, title, corner, ...content) {
  return element("div", { id, class: "card" },
    element("div", { class: "line" }, element("h3", {}, title), corner), ...content);
}

// Writes stacked on reads. `edge(i)` names the left edge of bar i, and every `step`th is shown.
function barChart(name, series, amount, edge, step) {
  const [left, right, top, bottom] = [76, 515, 12, 150];
  const bars = series.read.length;
  const width = (right - left) / bars;
  const peak = Math.max(...series.read.map((read, i) => read + series.write[i]));
  const y = (value) => bottom - (bottom - top) * value / peak;
  const parts = [0, peak / 2, peak].filter((value) => amount(value)).flatMap((value) => [
    shape("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
    label(left - 6, y(value) + 4, "end", amount(value)),
  ]);
  for (let i = 0; i < bars; i++) {
    let floor = bottom;
    for (const direction of Object.keys(DIRECTIONS).filter((key) => series[key][i])) {
      const value = series[direction][i];
      const height = Math.max(bottom - y(value), 1.5);
      floor -= height;
      parts.push(shape("rect",
        { class: direction, x: left + (i + 0.08) * width, y: floor, width: width * 0.84, height },
        shape("title", {}, `${direction}, ${edge(i)} to ${edge(i + 1)}: ${amount(value)}`)));
    }
  }
  for (let i = 0; i <= bars; i += step)
    parts.push(label(left + i * width, bottom + 17, "middle", edge(i)));
  return shape("svg", { viewBox: "0 0 545 172", role: "img", "aria-label": name }, parts);
}

function throughputChart({ timeline, seconds }) {
  if (!seconds || ![...timeline.read, ...timeline.write].some(Boolean)) return null;
  const bins = timeline.read.length;
  const rate = (value) => `${bytes(value * bins / seconds)}/s`;
  return chartCard("throughput", "Throughput over time", legend(DIRECTIONS),
    barChart("Throughput", timeline, rate, (i) => duration(seconds * i / bins), bins / 4));
}

function sizesChart({ sizes }) {
  const used = [...sizes.read.keys()].filter((i) => sizes.read[i] + sizes.write[i]);
  if (!used.length) return null;
  const first = Math.max(used[0] - 2, 0);
  const end = Math.min(used.at(-1) + 3, sizes.read.length);
  const series = { read: sizes.read.slice(first, end), write: sizes.write.slice(first, end) };
  const edge = (i) =>
    (first + i === sizes.read.length ? "more" : bytes(first + i ? 4 ** (first + i) : 0));
  const calls = (value) => (Number.isInteger(value) ? count(value) : "");
  return chartCard("sizes", "Calls by transfer size", legend(DIRECTIONS),
    barChart("Transfer sizes", series, calls, edge, Math.ceil((end - first) / 8)));
}

function datasetLabel(dataset, name) {
  return element("code", { title: `${dataset.file}: ${dataset.object}` }, name(dataset));
}

function datasetsLeftOut({ datasets, dataset_count }) {
  return dataset_count > datasets.length &&
    remark(`Of ${count(dataset_count)} datasets, the ${datasets.length} that took longest.`);
}

function heatRows({ datasets, rank_axis: axis }, measure) {
  const name = datasetNamer(datasets);
  const amount = measure === "bytes" ? bytes : (value) => duration(value / 1e9);
  const last = axis.first + axis.count - 1;
  const kind = axis.count <= 64 ? "strip heat parted" : "strip heat";
  const ranks = (bin) => {
    const from = axis.first + bin * axis.width;
    const to = Math.min(from + axis.width - 1, last);
    return from === to ? `rank ${from}` : `ranks ${from}-${to}`;
  };
  const rows = datasets.flatMap((dataset) => {
    const peak = Math.max(...dataset.heat[measure]);
    const cells = dataset.heat[measure].map((value, bin) => element("span", {
      style: `opacity: ${value ? 0.1 + 0.9 * value / peak : 0}`,
      title: `${ranks(bin)}: ${amount(value)}`,
    }));
    return [datasetLabel(dataset, name), element("div", { class: kind }, cells),
            element("span", { class: "soft" }, `≤ ${amount(peak)}`)];
  });
  const ends = [axis.first, last].map((rank) => element("span", {}, `rank ${rank}`));
  return [...rows, element("span", {}), element("div", { class: "ends soft" }, ends)];
}

function heatMap(report) {
  const { count: ranks, width } = report.rank_axis;
  if (ranks < 2 || !report.datasets.length) return null;
  const measure = menu("Measure", { bytes: "bytes", nanoseconds: "time" });
  const strips = element("div", { class: "strips" }, heatRows(report, measure.value));
  measure.onchange = () => strips.replaceChildren(...heatRows(report, measure.value));
  return chartCard("heat", "Ranks by dataset", measure, strips,
    remark("Full colour is the dataset's busiest rank." +
           (width > 1 ? ` Each cell shows the busiest of ${count(width)} ranks.` : "")),
    datasetsLeftOut(report));
}

function modesChart(report) {
  const total = (dataset) => dataset.collective + dataset.independent;
  const datasets = report.datasets.filter(total);
  if (!datasets.length) return null;
  const modes = { collective: "collective", independent: "independent" };
  const name = datasetNamer(datasets);
  const peak = Math.max(...datasets.map(total));
  const rows = datasets.flatMap((dataset) => [
    datasetLabel(dataset, name),
    element("div", { class: "strip" }, Object.keys(modes).map((mode) =>
      dataset[mode] && element("span", {
        class: mode,
        style: `width: max(2px, ${100 * dataset[mode] / peak}%)`,
        title: `${mode}: ${bytes(dataset[mode])}`,
      }))),
    element("span", { class: "soft" },
      `${Math.floor(100 * dataset.collective / total(dataset))}% of ${bytes(total(dataset))}`),
  ]);
  return chartCard("modes", "Collective against independent", legend(modes),
    element("div", { class: "strips" }, rows),
    remark("Bytes through MPI-IO, and the share that HDF5 really moved collectively."),
    datasetsLeftOut(report));
}

function chartsSection(report) {
  const charts = [throughputChart, sizesChart, heatMap, modesChart].map((draw) => draw(report));
  return charts.some(Boolean) && element("section", {},
    element("h2", {}, "Where the I/O went"), element("div", { class: "charts" }, charts));
}
