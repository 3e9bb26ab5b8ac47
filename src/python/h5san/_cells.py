"""Names places in IPython's cells as its tracebacks do: Cell In[3], line 2."""

from __future__ import annotations

import json
import linecache
import os
import re
from typing import Any

# A path that ends in what may be a cell's file name, its line, and a top-level statement's name.
PLACE = re.compile(r"(?<![^\s(])(?:\S*/)?([^\s/(]+):(\d+)( in <module>)?")
PAGE_DATA = re.compile(r'(?<=<script type="application/json" id="data">).*?(?=</script>)', re.S)
CONTEXT_LINES = 2


class Cells:
    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def numbers(self) -> dict[str, int]:
        """The latest run of each cell, by the name of the file that it was compiled as.

        IPython 7 keeps none, and shows the files' names in its own tracebacks too.
        """
        return dict(getattr(self.shell.compile, "_filename_map", {}))

    def reword(self, text: str) -> str:
        """Renames the places in findings or in a report, and quotes the line of each `at`."""
        cells = {os.path.basename(file): (file, n) for file, n in self.numbers().items()}
        # The folder is the one part of a cell's path that may hold a space. It may be cut short.
        for folder in {os.path.dirname(file) for file, _ in cells.values()} - {""}:
            parts = folder.split("/")
            for first in range(len(parts)):
                text = text.replace("/".join([*parts[first:], ""]), "")

        def rename(place: re.Match[str]) -> str:
            cell = cells.get(place[1])
            return f"Cell In[{cell[1]}], line {place[2]}" if cell else place[0]

        lines = []
        for line in text.split("\n"):
            lines.append(PLACE.sub(rename, line))
            place = PLACE.search(line) if line.startswith("  at ") else None
            if place and place[1] in cells:
                source = linecache.getline(cells[place[1]][0], int(place[2])).strip()
                lines += [f"  {place[2]:>5} | {source}"] if source else []
        return "\n".join(lines)

    def reword_page(self, page: str) -> str:
        """The same for the HTML report, which is drawn from the JSON in it."""
        numbers = self.numbers()

        def rename(member: dict[str, Any]) -> dict[str, Any]:
            if member.get("file") in numbers and "line" in member:
                member["cell"] = f"Cell In[{numbers[member['file']]}]"
                if "source" in member:
                    first = member["first_line"] = max(member["line"] - CONTEXT_LINES, 1)
                    lines = linecache.getlines(member["file"])
                    member["source"] = "".join(lines[first - 1 : member["line"] + CONTEXT_LINES])
            for key in member.keys() & {"message", "help", "title", "remarks", "notes"}:
                words = member[key]
                if isinstance(words, list):
                    member[key] = [self.reword(note) for note in words]
                elif words:
                    member[key] = self.reword(words)
            return member

        def rewrite(data: re.Match[str]) -> str:
            return json.dumps(json.loads(data[0], object_hook=rename)).replace("<", "\\u003c")

        return PAGE_DATA.sub(rewrite, page, count=1)
