// The table of transfers: source lines, each with its datasets beneath. It sorts by any column, and
// filters by words, direction, mode and rank.

const ROWS_AT_FIRST = 25;

// A row has a `line`, the `names` of its datasets, and figures. A column with `show` holds numbers,
// and one that is `ofLine` is left empty beneath the line.
function ledgerColumns({ lines, rank_axis: axis }) {
  const nameCallers = callersNamer(lines);
  const places = new Map(lines.map((line) => [line, nameCallers(line)]));
  const nameDataset = datasetNamer(lines.flatMap((line) => line.parts));
  const paths = { sync: "at once", async_inline: "async, ran at once", background: "background" };
  const ranks = (row) =>
    rankList(axis, [...row.bins].filter((bin) => bin < binCount(axis)).sort((a, b) => a - b));
  return [
    { title: "line", value: (row) => places.get(row.line), wraps: true, ofLine: true },
    { title: "dataset", wraps: true, value: (row) => nameDataset(row.names) +
      (row.datasets > 1 ? ` (${count(row.datasets)}${row.isPart ? " more" : ""} datasets)` : "") },
    { title: "direction", value: (row) => row.line.direction, ofLine: true },
    { title: "calls", value: (row) => row.calls, show: count },
    figuresOfLines(lines).failed && { title: "failed", value: (row) => row.failed, show: count },
    { title: "bytes", value: (row) => row.bytes, show: bytes },
    { title: "time", value: (row) => row.seconds, show: duration },
    { title: "rate", value: (row) => (row.seconds ? row.bytes / (row.seconds + row.deferred) : 0),
      show: (rate) => `${bytes(rate)}/s` },
    lines.some((line) => line.path !== "sync") &&
      { title: "ran", value: ({ line }) => paths[line.path] ?? line.path, ofLine: true },
    lines.some((line) => line.mode) && { title: "mode", wraps: true, ofLine: true,
      value: ({ line, calls, failed }) => [line.mode, line.reason].filter(Boolean).join(": ") ||
        (failed === calls ? "none: the calls failed" : "without MPI-IO") },
    axis.count > 1 && { title: axis.width > 1 ? "ranks among" : "ranks", value: ranks, wraps: true },
  ].filter(Boolean);
}

function ledgerRow(row, columns) {
  return element("tr", { class: row.isPart ? "part" : "whole" },
    columns.map(({ title, value, show, wraps, ofLine }) => element("td",
      { class: show ? "number" : wraps ? "name" : "", "data-title": title },
      !(ofLine && row.isPart) && (show ? show(value(row)) : wrappable(value(row))))));
}

// A line's row, and the rows that it opens to.
function ledgerGroup(row, columns, order, opened) {
  const group = element("tbody", {}, ledgerRow(row, columns));
  if (row.parts.length < 2) return group;
  const cell = group.rows[0].cells[1];
  const toggle = element("button", { class: "toggle" }, [...cell.childNodes]);
  const show = (most) => {
    const more = element("button", { class: "more" }, `Show ${count(row.parts.length - most)} more`);
    more.onclick = () => show(Infinity);
    toggle.setAttribute("aria-expanded", most > 0);
    group.replaceChildren(group.rows[0]);
    if (!most) return;
    const parts = row.parts.sort((a, b) => (a.datasets > 1) - (b.datasets > 1) || order(a, b));
    fill(group, {}, [parts.slice(0, most).map((part) => ledgerRow(part, columns)),
      most < parts.length && element("tr", {}, element("td", { colspan: columns.length }, more))]);
  };
  toggle.onclick = () => {
    if (!opened.delete(row.line)) opened.add(row.line);
    show(opened.has(row.line) ? ROWS_AT_FIRST : 0);
    toggle.focus();
  };
  cell.append(toggle);
  show(opened.has(row.line) ? ROWS_AT_FIRST : 0);
  return group;
}

// The lines that pass the filter, each summed over its datasets that do. `unsure` counts datasets
// of which the page knows only a pattern, and which the words may or may not have been meant for.
function filterLines(lines, { terms, direction, mode, bin }) {
  let unsure = 0;
  const rows = lines
    .filter((line) => (!direction || line.direction === direction) && (!mode || line.mode === mode))
    .map((line) => {
      const words = [line.direction, line.mode, line.reason, ...line.callers.map(placeInFunction)]
        .join(" ").toLowerCase();
      const wanted = terms.filter((term) => !words.includes(term));
      const kept = line.parts.filter((part) => {
        const name = `${part.file}:${part.object}`.toLowerCase();
        const matches = wanted.every((term) => name.includes(term));
        if (!matches && part.datasets > 1) unsure += figuresOf([part], bin).datasets;
        return matches;
      });
      const parts = kept.map((part) => ({ line, names: part, isPart: true, ...figuresOf([part], bin) }))
        .filter((part) => part.calls);
      return { line, parts, names: parts.length === 1 ? parts[0].names : line,
               ...figuresOf(kept, bin) };
    });
  return { rows: rows.filter((row) => row.calls), unsure };
}

function ledgerTotal(rows, all) {
  const total = (key) => sum(rows.map((row) => row[key]));
  const isPart = total("calls") < all.calls;
  return `${isPart ? "Matching" : "In all"}: ${counted(total("calls"), "call")}, ` +
    `${bytes(total("bytes"))} and ${duration(total("seconds"))}` +
    (isPart ? `, which is ${percent(total("bytes"), all.bytes)} of all bytes and ` +
              `${percent(total("seconds"), all.seconds)} of all time` : "");
}

function ratesRemark({ left_out_of_rates: leftOut }, { seconds, deferred }) {
  const sentences = [
    deferred >= Math.max(seconds / 10, 1e-3) &&
      `The rates of writes count ${duration(deferred)} more, in closing or flushing their datasets.`,
    leftOut && `The rates of writes leave out ${duration(leftOut)} in flushes and closes of no ` +
      "one dataset.",
  ].filter(Boolean);
  return sentences.length > 0 && element("div", { class: "soft" }, sentences.join(" "));
}

function ledgerControls({ lines, rank_axis: axis }) {
  const bins = [...Array(binCount(axis)).keys()].map((bin) => [bin, binName(axis, bin)]);
  return {
    search: element("input", { type: "search", "aria-label": "Filter",
                               placeholder: "Filter by dataset, file, line or reason" }),
    direction: menu("Direction", [["", "reads and writes"], ["read", "reads"], ["write", "writes"]]),
    mode: lines.some((line) => line.mode) &&
      menu("Mode", [["", "any mode"], ...Object.entries(MODES)]),
    rank: axis.count > 1 && menu("Rank", [["", "all ranks"], ...bins]),
  };
}

function ledgerSection(report) {
  const { lines, unfiltered } = report;
  if (!lines.length)
    return remark(unfiltered?.totals.calls ? "No read or write matches the filter."
                                           : "No dataset was read or written.");
  const columns = ledgerColumns(report);
  const controls = ledgerControls(report);
  const all = figuresOfLines(lines);
  const collator = new Intl.Collator("en", { numeric: true });
  const state = { by: columns.find(({ title }) => title === "time"), sign: -1, all: false };
  const opened = new Set();
  const table = element("table", {});
  const status = element("b", { role: "status" });
  const caveat = remark("");
  const more = element("button", { class: "more" }, "Show all lines");
  const headings = columns.map((column) => {
    const button = element("button", {}, column.title);
    button.onclick = () => {
      state.sign = state.by === column ? -state.sign : column.show ? -1 : 1;
      state.by = column;
      refresh();
    };
    return element("th", { class: column.show ? "number" : "" }, button);
  });

  function refresh() {
    const { value, show } = state.by;
    const order = (a, b) =>
      state.sign * (show ? value(a) - value(b) : collator.compare(value(a), value(b)));
    const { rows, unsure } = filterLines(lines, {
      terms: controls.search.value.toLowerCase().split(/\s+/),
      direction: controls.direction.value,
      mode: controls.mode.value,
      bin: controls.rank.value ? Number(controls.rank.value) : null,
    });
    const shown = rows.sort(order).slice(0, state.all ? Infinity : ROWS_AT_FIRST);
    for (const group of [...table.tBodies]) group.remove();
    fill(table, {}, shown.map((row) => ledgerGroup(row, columns, order, opened)));
    headings.forEach((heading, i) => heading.setAttribute("aria-sort",
      columns[i] !== state.by ? "none" : state.sign > 0 ? "ascending" : "descending"));
    status.textContent = ledgerTotal(rows, all);
    caveat.textContent = unsure ? `Not searched by name: ${count(unsure)} quicker datasets, ` +
      "which this page holds only as sums. report --all has every one." : "";
    more.hidden = shown.length === rows.length;
  }

  for (const control of Object.values(controls).filter(Boolean)) control.oninput = refresh;
  more.onclick = () => {
    state.all = true;
    refresh();
  };
  table.append(element("thead", {}, element("tr", {}, headings)));
  refresh();
  return element("section", { id: "ledger" }, element("h2", {}, "Reads and writes by source line"),
    element("div", { class: "card" },
      element("div", { class: "line" }, Object.values(controls)),
      element("p", {}, status), caveat, element("div", { class: "scroll" }, table), more,
      ratesRemark(report, all)));
}
