// Reads the report and puts the page together.

// As in the text report, characters that would hide or reorder text show as their bytes.
function visibleText(text) {
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) =>
    Array.from(new TextEncoder().encode(character),
      (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join(""));
}

// In the remarks and in source, newlines are structure.
function readReport() {
  const paths = new Set();
  const report = JSON.parse(document.getElementById("data").textContent, function (key, value) {
    if (typeof value !== "string" || key === "remarks" || key === "source") return value;
    if (["file", "module"].includes(key) && !("dataset" in this)) paths.add(visibleText(value));
    return visibleText(value);
  });
  learnPaths(paths);
  return report;
}

function listed({ first, count: total }) {
  return first.join(", ") + (total > first.length ? ` and ${count(total - first.length)} more` : "");
}

function whatRan(report) {
  const { commands, hosts, hdf5 } = report;
  const date = new Date(report.started * 1000).toISOString();
  const facts = [
    hosts.count && `on ${listed(hosts)}`,
    `${date.slice(0, 10)} ${date.slice(11, 16)} UTC`,
    `for ${duration(report.seconds)}`,
    hdf5.count && `HDF5 ${[...new Set(hdf5.first.map((one) => one.split(" ")[0]))].join(", ")}`,
  ];
  return element("div", { id: "run" },
    element("div", { class: "soft" }, `h5san ${report.release} checked the HDF5 calls of`),
    element("div", { class: "command", tabindex: 0 }, element("code", {}, commands.first[0]),
      commands.count > 1 && ` and ${counted(commands.count - 1, "other command")}`),
    element("div", { class: "soft facts" }, facts.filter(Boolean).join(" · ")));
}

// A filtered page never says of the run what is true only of a part.
function headline({ verdict, unfiltered, hidden_count: hidden }) {
  if (!unfiltered) return verdict;
  return verdict.replace(/no (problems found|findings)/, "no problems match the filter") +
    (hidden ? `; the filter hides ${counted(hidden, "problem")}` : "");
}

function toneOf(report) {
  const severities = [...report.problems, ...report.hidden_problems].map((one) => one.severity);
  const isGood = report.verdict.startsWith("no problems") && !report.remarks && !report.unfiltered;
  return report.troubles ? "error"
    : ["error", "warning", "advice"].find((severity) => severities.includes(severity))
      ?? (isGood ? "good" : "note");
}

function filterBanner(report) {
  const { unfiltered: whole, hidden_problems: problems, hidden_count: total } = report;
  if (!whole) return null;
  const flags = Object.entries(report.filter).filter(([, value]) => value !== null)
    .map(([flag, value]) => `--${flag} ${value}`).join(" ");
  const hides = (part, all, noun) => all > part && `${count(all - part)} of ${counted(all, noun)}`;
  const hidden = [hides(report.finding_count, whole.finding_count, "finding"),
                  hides(report.totals.calls, whole.totals.calls, "transfer")].filter(Boolean);
  const nameCallers = callersNamer(problems, 2);
  return element("div", { id: "filter", class: "banner" },
    element("p", {}, "This page shows only what matches ", element("code", {}, flags), ". ",
      hidden.length ? `That hides ${hidden.join(" and ")}. ` : "",
      element("b", {}, `The whole run: ${whole.verdict}.`)),
    total > 0 && element("ul", {},
      problems.map((problem) => element("li", {}, "Hidden: ", kind(problem), ` ${problem.message} `,
        element("code", { class: "soft" }, nameCallers(problem)))),
      total > problems.length && element("li", {}, `and ${count(total - problems.length)} more`)));
}

function pageHeader(report) {
  return element("header", { class: toneOf(report) }, whatRan(report),
    element("h1", {}, capital(headline(report))),
    report.hung && element("p", { id: "hung" },
      "The ranks had stopped making the same calls and stood waiting for each other, so h5san " +
      "ended the job."),
    filterBanner(report));
}

function remarksSection({ remarks }) {
  return remarks && element("section", {}, element("h2", {}, "About this run"),
    element("pre", { id: "remarks" }, remarks.trim()));
}

function showReport() {
  const report = readReport();
  document.title = `h5san: ${headline(report)}`;
  fill(document.getElementById("report"), {},
    [pageHeader, problemsSection, remarksSection, timeSection, flameGraph, chartsSection,
     ledgerSection]
      .map((part) => part(report)));
}

showReport();
