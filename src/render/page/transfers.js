// Sums over the ledger's lines, which the charts and the table share.

// Of those parts of lines, for one bin of ranks or for all.
function figuresOf(parts, onlyBin = null) {
  const figures = { calls: 0, failed: 0, bytes: 0, seconds: 0, deferred: 0, datasets: 0,
                    bins: new Set() };
  for (const part of parts) {
    const shares = part.shares.filter(([bin]) => onlyBin === null || bin === onlyBin);
    if (shares.length) figures.datasets += part.datasets;
    for (const [bin, calls, failed, size, nanoseconds, deferred] of shares) {
      figures.bins.add(bin);
      figures.calls += calls;
      figures.failed += failed;
      figures.bytes += size;
      figures.seconds += nanoseconds / 1e9;
      figures.deferred += deferred / 1e9;
    }
  }
  return figures;
}

function figuresOfLines(lines) {
  return figuresOf(lines.flatMap((line) => line.parts));
}
