// The flame graph: each frame above what it called, as wide as its time in HDF5.

function flameBranch(branch, stem, whole, zoom) {
  const name = branch.frame ? placeInFunction(branch.frame) : branch.name;
  const tone = branch.frame ? "read" : branch === whole ? "note" : "write";
  const bar = element("button", {
    class: tone,
    title: `${name}: ${duration(branch.seconds)} (${percent(branch.seconds, whole.seconds)}) in ` +
      counted(branch.calls, "call"),
  }, name);
  bar.onclick = () => zoom(branch);
  return element("div", { style: `width: ${100 * branch.seconds / stem.seconds}%` }, bar,
    element("div", { class: "branches" },
      branch.branches.map((next) => flameBranch(next, branch, whole, zoom))));
}

function flameGraph({ flame, processes }) {
  if (!flame.seconds) return null;
  const graph = element("div", { class: "flame" });
  const zoom = (branch) => {
    const top = flameBranch(flame, flame, flame, zoom);
    if (branch !== flame) top.lastChild.replaceChildren(flameBranch(branch, branch, flame, zoom));
    graph.replaceChildren(top);
  };
  zoom(flame);
  return chartCard("flame", "Time in HDF5 by stack",
    legend({ read: "your line", write: "HDF5 function" }),
    `A bar is as wide as its time${processes > 1 ? " in all processes" : ""}, and what it called ` +
      "is beneath it. Click one to widen it, and the top one to go back.", graph);
}
