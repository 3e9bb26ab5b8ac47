// Reads the report and puts the page together.

// As in the text report, characters that would hide or reorder text show as their bytes. The
// remarks have been through that already, and their newlines are structure.
function visible(key, value) {
  if (typeof value !== "string" || key === "remarks") return value;
  return value.replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) =>
    Array.from(new TextEncoder().encode(character),
      (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join(""));
}

function pageHeader(report) {
  const { totals } = report;
  const figures = [
    ["read", bytes(totals.read)],
    ["written", bytes(totals.write)],
    ["transfers", count(totals.calls)],
    [report.processes > 1 ? "in transfers, all processes" : "in transfers",
     duration(totals.seconds)],
    ["from start to end", duration(report.seconds)],
  ];
  const isGood = report.verdict.startsWith("no problems") && !report.remarks;
  const tone = report.troubles ? "error"
    : report.findings[0]?.severity ?? (isGood ? "good" : "note");
  return element("header", { class: tone },
    element("div", { class: "soft" }, `h5san ${report.release} · `,
      element("code", {}, report.command)),
    element("h1", {}, report.verdict[0].toUpperCase() + report.verdict.slice(1)),
    element("div", { class: "totals" }, figures.map(([name, value]) =>
      element("div", { class: "card" },
        element("b", {}, value), element("span", { class: "soft" }, name)))),
    report.remarks && element("pre", { id: "remarks" }, report.remarks.trim()));
}

function showReport() {
  const report = JSON.parse(document.getElementById("data").textContent, visible);
  document.title = `h5san: ${report.verdict}`;
  fill(document.getElementById("report"), {},
    [pageHeader, findingsSection, chartsSection, ledgerSection].map((part) => part(report)));
}

showReport();
