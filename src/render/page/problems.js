// The problems: a few lines each, which open to everything that is known.

function kind({ severity, check }) {
  return element("code", { class: `kind ${severity}` }, `${severity}[${check}]`);
}

// Where ranks part ways, every side is named: the report may not know which is at fault.
function placesOf(problem, nameCallers) {
  const frames = (problem.sides?.groups ?? []).map(({ call_stack, now_stack }) =>
    usersFrames(call_stack)[0] ?? usersFrames(now_stack)[0]);
  const places = new Set(frames.filter(Boolean).map(place));
  return places.size > 1 ? [...places].join(" against ") : nameCallers(problem);
}

function problemSummary(problem, number, report, nameCallers) {
  const facts = [
    problem.subjects,
    problem.ranks,
    problem.count > 1 && counted(problem.count, "time"),
    problem.consequence_count && `led to ${counted(problem.consequence_count, "more failure")}`,
    report.commands.count > 1 && problem.command && `raised by ${problem.command}` +
      (problem.commands > 1 ? ` and ${counted(problem.commands - 1, "more command")}` : ""),
  ];
  return element("summary", {},
    element("div", { class: "line" },
      element("span", {}, number && element("b", {}, `${number}. `), kind(problem)),
      element("code", { class: "where" }, wrappable(placesOf(problem, nameCallers)))),
    element("h3", {}, problem.message),
    element("div", { class: "soft facts" }, facts.filter(Boolean).join(" · ")));
}

function occurrences({ findings, finding_count: total, subjects }) {
  if (total < 2) return null;
  const more = total - findings.length;
  return element("details", { class: "occurrences" },
    element("summary", {}, subjects ? `Each one: ${subjects}` : "Each one"),
    element("ul", {}, findings.map(({ message, ranks, count: times }) =>
      element("li", {}, message, " ", element("span", { class: "soft" },
        [ranks, times > 1 && counted(times, "time")].filter(Boolean).join(" · "))))),
    more > 0 && remark(`and ${count(more)} more; report --all lists them.`));
}

function problemBody(problem) {
  const notes = problem.notes.length > 0 &&
    element("ul", { class: "notes" }, problem.notes.map((note) => element("li", {}, note)));
  const help = problem.help &&
    element("p", { class: "help" }, element("b", {}, "To fix it: "), problem.help);
  const evidence = problem.sides?.groups.length
    ? [sidesPicture(problem.sides), help,
       notes && element("details", {}, element("summary", {}, "Notes"), notes)]
    : [element("div", { class: "beside" }, element("div", {}, notes, help),
         problem.selection && selectionPicture(problem.selection),
         problem.holes && holesPicture(problem.holes)),
       problem.stack.length > 0 && element("h4", {}, "Stack, innermost call first"),
       stackView(problem.stack)];
  return [...evidence,
    problem.lacks_lines && remark("Compile with -g to see source lines."),
    occurrences(problem),
    problem.about && remark(`${problem.check}: ${problem.about} More: h5san explain ${problem.check}`)];
}

function problemCard(problem, number, report, nameCallers) {
  const { consequences = [], consequence_count: total = 0 } = problem;
  const card = element("details",
    { class: `card ${number ? "problem" : "consequence"} ${problem.severity}` },
    problemSummary(problem, number, report, nameCallers),
    element("div", { class: "body" }, problemBody(problem),
      total > 0 && element("h4", {}, "What followed from it"),
      consequences.map((next) => problemCard(next, 0, report, nameCallers)),
      total > consequences.length &&
        remark(`and ${count(total - consequences.length)} more; report --all shows them.`)));
  card.open = number === 1 && report.problems.length === 1;
  return card;
}

function problemsSection(report) {
  const { problems, problems_left_out: leftOut, handled } = report;
  const nameCallers =
    callersNamer(problems.flatMap((problem) => [problem, ...problem.consequences]), 2);
  return element("section", { id: "problems" },
    problems.length > 1 && element("h2", {}, "In the order to fix them"),
    problems.map((problem, i) => problemCard(problem, i + 1, report, nameCallers)),
    leftOut && remark(`${counted(leftOut, "more problem")}; report --all shows them.`),
    handled && remark(`${counted(handled, "note")} on failed calls that the program handled; ` +
                      "report --all shows them."));
}
