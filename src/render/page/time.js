// The share of the run that HDF5 took, and the costliest lines.

function timeSection({ time_spent: spent }) {
  if (!spent) return null;
  const nameCallers = callersNamer(spent.lines);
  const columns = [
    ["line", "name", (line) => wrappable(nameCallers(line))],
    ["function", "", (line) => line.function],
    ["calls", "number", (line) => count(line.calls)],
    ["time", "number", (line) => duration(line.seconds)],
    ["share", "number", (line) => percent(line.seconds, spent.seconds)],
    spent.processes > 1 && ["by process", "name", (line) => line.spread],
  ].filter(Boolean);
  return element("section", { id: "time" }, element("h2", {}, "Time in HDF5"),
    element("p", {}, element("b", {}, `${spent.total}.`), ` ${capital(spent.split)}.`),
    element("table", {},
      element("thead", {}, element("tr", {},
        columns.map(([title, style]) => element("th", { class: style }, title)))),
      spent.lines.map((line) => element("tbody", {}, element("tr", {},
        columns.map(([title, style, show]) =>
          element("td", { class: style, "data-title": title }, show(line))))))));
}
