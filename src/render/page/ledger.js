// The table of transfers, which sorts by any column and filters by words.

const ROWS_AT_FIRST = 25;

// A column with `show` holds numbers.
function ledgerColumns(rows) {
  const mode = (row) => (row.collective ? "collective" : "independent") +
                        (row.causes ? ` (${row.causes})` : "");
  return [
    { title: "dataset", value: datasetNamer(rows), wraps: true, hint: (row) => row.file },
    { title: "line", value: (row) => place(row.location), wraps: true,
      hint: (row) => row.location?.file },
    { title: "direction", value: (row) => row.direction },
    { title: "calls", value: (row) => row.calls, show: count },
    { title: "failed", value: (row) => row.failed, show: count, optional: true },
    { title: "bytes", value: (row) => row.bytes, show: bytes },
    { title: "time", value: (row) => row.seconds, show: duration },
    { title: "rate", value: (row) => (row.seconds ? row.bytes / row.seconds : 0),
      show: (rate) => `${bytes(rate)}/s` },
    { title: "path", value: (row) => row.path },
    { title: "mode", value: (row) => (row.io_mode ? mode(row) : ""), optional: true, wraps: true,
      hint: (row) => [row.io_mode, ...row.global_cause].join(" ") },
    { title: "ranks", value: (row) => row.ranks?.replace(/^ranks? /, "") ?? "", optional: true },
  ].filter((column) => !column.optional || rows.some(column.value));
}

function ledgerRow(row, columns) {
  return element("tr", {}, columns.map(({ value, show, wraps, hint }) =>
    element("td", { class: show ? "number" : wraps ? "name" : "", title: hint?.(row) ?? "" },
      show ? show(value(row)) : value(row))));
}

function ledgerSection({ io: rows, totals }) {
  if (!rows.length) return remark("No dataset was read or written.");
  const columns = ledgerColumns(rows);
  const collator = new Intl.Collator("en", { numeric: true });
  const words = new Map(rows.map((row) => [row, [
    row.file, row.location?.function,
    ...columns.filter((column) => !column.show).map((column) => column.value(row)),
  ].join(" ").toLowerCase()]));
  const state = { by: columns.find(({ title }) => title === "time"), sign: -1, all: false };
  const search = element("input", { type: "search", "aria-label": "Filter",
                                    placeholder: "Filter by dataset, file, line, path or mode" });
  const direction = menu("Direction", { "": "reads and writes", read: "reads", write: "writes" });
  const body = element("tbody", {});
  const status = element("span", { class: "soft", role: "status" });
  const more = element("button", { class: "more" }, "Show all");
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
    const terms = search.value.toLowerCase().split(/\s+/);
    const { value, show } = state.by;
    const compare = show ? (a, b) => a - b : collator.compare;
    const matches = rows
      .filter((row) => !direction.value || row.direction === direction.value)
      .filter((row) => terms.every((term) => words.get(row).includes(term)))
      .sort((a, b) => state.sign * compare(value(a), value(b)));
    const shown = state.all ? matches : matches.slice(0, ROWS_AT_FIRST);
    body.replaceChildren();
    fill(body, {}, shown.map((row) => ledgerRow(row, columns)));
    headings.forEach((heading, i) => heading.setAttribute("aria-sort",
      columns[i] !== state.by ? "none" : state.sign > 0 ? "ascending" : "descending"));
    status.textContent = `${count(shown.length)} of ${counted(matches.length, "matching row")}`;
    more.hidden = shown.length === matches.length;
  }

  search.oninput = direction.onchange = refresh;
  more.onclick = () => {
    state.all = true;
    refresh();
  };
  refresh();
  return element("section", { id: "ledger" }, element("h2", {}, "Ledger"),
    element("div", { class: "card" },
      element("div", { class: "line" }, search, direction),
      element("div", { class: "scroll" },
        element("table", {}, element("thead", {}, element("tr", {}, headings)), body)),
      element("div", { class: "line" }, status, more),
      totals.rows > rows.length && remark(
        `This page holds the ${count(rows.length)} slowest of ${count(totals.rows)} rows; ` +
        "report --all or --format csv has every one.")));
}
