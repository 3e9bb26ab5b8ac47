// A stack: the user's frames with their source, and each run of libraries' frames folded.

function usersFrames(stack) {
  return stack.filter((frame) => !frame.library);
}

function excerpt({ source, first_line: first, line }) {
  const lines = source.split("\n").slice(0, -1).map(visibleText);
  const indent = Math.min(...lines.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  return element("pre", { class: "source" }, lines.map((text, i) =>
    element("span", { class: first + i === line ? "here" : "", "data-line": first + i },
      text.slice(indent) || " ")));
}

function frameView(frame) {
  return element("li", { class: "frame" },
    element("code", { title: frame.file ?? frame.module ?? "" }, wrappable(placeInFunction(frame))),
    frame.first_line && excerpt(frame));
}

function foldedFrames(frames, open) {
  const names = [...new Set(frames.map((frame) => frame.library_name).filter(Boolean))];
  const where = names.length ? ` in ${names.slice(0, 3).join(", ")}${names[3] ? ", …" : ""}` : "";
  return element("li", { class: "library" }, element("details", open ? { open } : {},
    element("summary", { class: "soft" }, counted(frames.length, "library frame") + where),
    element("ol", { class: "stack soft" }, frames.map(frameView))));
}

function stackView(stack) {
  if (!stack.length) return null;
  const runs = [];
  for (const frame of stack) {
    if (frame.library && runs.at(-1)?.[0].library) runs.at(-1).push(frame);
    else runs.push([frame]);
  }
  const isAllLibrary = !usersFrames(stack).length;
  return element("div", {},
    isAllLibrary && remark("No frame is the program's own: a library made this call by itself."),
    element("ol", { class: "stack" }, runs.map((run) =>
      (run[0].library ? foldedFrames(run, isAllLibrary) : frameView(run[0])))));
}
