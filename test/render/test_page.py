"""The HTML report, in headless Chromium."""

import html
import json
import os
import re
import shutil
import tempfile

import pytest
from bench import ranks as generated
from formats import FAULT_LINE, NAMES, render, write_awkward_names
from lab import TESTS
from rank_scripts import run_script

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    *["--disable-background-networking", "--disable-component-update"],
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
DRIVER = """<script>{
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const tips = (selector) => all(selector).map((node) => node.title);
const datasets = () => texts("#ledger td:first-child");
const click = (words) => all("button").find((node) => node.textContent === words).click();
const enter = (selector, value, event) => {
  all(selector)[0].value = value;
  all(selector)[0].dispatchEvent(new Event(event));
};
let answer;
try { answer = (() => { BODY })(); } catch (error) { answer = String(error); }
document.body.appendChild(document.createElement("output")).textContent = JSON.stringify(answer);
}</script></body>"""

# Dataset /dN is written once with N + 1 KiB; /d3 is also read.
MANY_DATASETS = r"""
#include <hdf5.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    static char values[2 << 20], name[16];
    hid_t file = H5Fcreate("many.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    for (int i = 0; i < atoi(argv[1]); i++) {
        hid_t space = H5Screate_simple(1, (hsize_t[]){(i % 100 + 1) * 1024}, NULL);
        snprintf(name, sizeof name, "d%d", i);
        hid_t x = H5Dcreate2(file, name, H5T_NATIVE_CHAR, space, 0, 0, 0);
        H5Dwrite(x, H5T_NATIVE_CHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        if (i == 3)
            H5Dread(x, H5T_NATIVE_CHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        H5Dclose(x), H5Sclose(space);
    }
    H5Fclose(file);
}
"""


def ask(lab, body, *flags):
    """What the JavaScript function `body` returns on the page of the latest records."""
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH")
    page = lab.folder / "page.html"
    driven = render(lab, "html").replace("</body>", DRIVER.replace("BODY", body))
    page.write_text(driven, encoding="utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, *FLAGS, *flags, f"--user-data-dir={profile}", "--dump-dom"]
        outcome = lab.native([*command, page.as_uri()])
    answer = re.search("<output>(.*)</output>", outcome.stdout, re.S)
    assert answer, outcome.stderr
    return json.loads(html.unescape(answer[1]))


def write_datasets(lab, count):
    (lab.folder / "many.c").write_text(MANY_DATASETS)
    return lab.run([lab.compile(lab.folder / "many.c"), count])


def page_data(lab, *flags):
    return json.loads(re.search('id="data">(.*?)</script>', render(lab, "html", *flags), re.S)[1])


def test_page_refers_to_nothing_outside_itself_and_parses_no_strings_as_markup(lab):
    write_datasets(lab, 1)
    page = render(lab, "html")
    assert "default-src 'none'" in page
    assert re.findall(r"https?://[^\"]*", page) == ["http://www.w3.org/2000/svg"]
    assert re.findall(r"\b(?:src|href)=|url\(|@import|(?:inner|outer|Adjacent)HTML|{{", page) == []


def test_ledger_sorts_and_filters(lab):
    write_datasets(lab, 30)
    seen = ask(
        lab,
        """const seen = { verdict: texts("h1"), first: datasets().length };
        click("bytes"); seen.largest = datasets().slice(0, 2);
        click("bytes"); seen.smallest = datasets().slice(0, 2);
        click("dataset"); click("Show all"); seen.named = datasets();
        enter("#ledger input", "D2 write", "input"); seen.words = datasets();
        enter("#ledger input", "", "input"); enter("#ledger select", "read", "change");
        seen.reads = datasets();
        seen.charts = all(".charts > *").map((node) => node.id);
        seen.sizes = texts("#sizes title");
        return seen;""",
    )
    assert seen == {
        "verdict": ["No problems found in 1 process"],
        "first": 25,
        "largest": ["/d29", "/d28"],
        "smallest": ["/d0", "/d1"],
        "named": [f"/d{i}" for i in sorted([3, *range(30)])],
        "words": [f"/d{i}" for i in [2, *range(20, 30)]],
        "reads": ["/d3"],
        "charts": ["throughput", "sizes"],
        "sizes": [
            "write, 1 KiB to 4 KiB: 3",
            "read, 4 KiB to 16 KiB: 1",
            "write, 4 KiB to 16 KiB: 12",
            "write, 16 KiB to 64 KiB: 15",
        ],
    }


def test_long_ledger_keeps_its_slowest_rows_and_says_so(lab):
    ledger = write_datasets(lab, 1100).report["io"]
    data = page_data(lab)
    slowest = sorted((row["seconds"] for row in ledger), reverse=True)
    assert [row["seconds"] for row in data["io"]] == slowest[:1000]
    written = sum(row["bytes"] for row in ledger if row["direction"] == "write")
    assert data["totals"]["write"] == written
    assert sum(data["timeline"]["write"]) == pytest.approx(written, abs=60)
    assert len(page_data(lab, "--all")["io"]) == 1101
    assert "1,000 slowest of 1,101 rows" in ask(lab, 'return texts("#ledger p")[0];')


def test_awkward_names_and_source_lines_stay_text(lab):
    write_awkward_names(lab)
    seen = ask(
        lab,
        """return { names: datasets(), headlines: texts(".finding h3"),
                    source: texts(".finding pre")[0], added: all("img, pre b").length };""",
    )
    assert set(seen["names"]) == {f"{name.replace('/', '_')}:/{name}" for name in NAMES.values()}
    for headline, shown in zip(seen["headlines"], NAMES.values(), strict=True):
        assert f" /{shown} in " in headline
    assert re.fullmatch(rf'{FAULT_LINE}  H5Dwrite\(.*// </script><b>"fault"', seen["source"])
    assert seen["added"] == 0


def test_bad_selection_is_drawn_over_its_dataset(lab):
    lab.run([lab.compile("cases/selection-past-extent.c")])
    extent, inside, whole = ask(
        lab,
        """return [".extent", ".inside", ".outside"].map((name) => {
          const { x, y, width, height } = all(name)[0].getBBox();
          return [x, width, y, height];
        });""",
    )
    row = extent[3] / 10
    assert whole == pytest.approx([*extent[:2], extent[2] + 8 * row, 4 * row], abs=0.01)
    assert inside == pytest.approx([*whole[:3], 2 * row], abs=0.01)


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_text_is_readable_in_both_colour_schemes(lab, scheme):
    def luminance(colour):
        channels = [(int(value) / 255) ** 2.2 for value in re.findall(r"\d+", colour)]
        return 0.05 + sum(a * b for a, b in zip([0.2126, 0.7152, 0.0722], channels, strict=True))

    lab.run([lab.compile("cases/selection-past-extent.c")])
    paper, *inks = ask(
        lab,
        """return [getComputedStyle(all(".card")[0]).backgroundColor,
          ...all("h1, h3, .soft, .kind, .help b").map((node) => getComputedStyle(node).color)];""",
        f"--blink-settings=preferredColorScheme={int(scheme == 'light')}",
    )
    ratios = [luminance(ink) / luminance(paper) for ink in inks]
    assert min(ratios if scheme == "dark" else [1 / ratio for ratio in ratios]) >= 4.5


@pytest.mark.parallel
def test_transfer_that_lost_collective_mode_shows_as_independent(lab):
    lab.run(lab.mpi(2, [lab.compile("cases/mpi-conversion-breaks-collective.c")]))
    seen = ask(lab, 'return [all("#modes .strip .independent").length, texts("#ledger td")];')
    assert seen[0] == 1
    assert any(cell.startswith("independent (conversion") for cell in seen[1])


@pytest.mark.parallel
def test_ranks_that_passed_different_shapes_stand_side_by_side(lab):
    lab.run(lab.mpi(3, [lab.compile("cases/mpi-create-shape-differs.c")]), "--hang-timeout", "2")
    ranks, calls = ask(lab, 'return [texts(".sides [scope=col]"), texts(".sides td")];')
    assert ranks == ["rank 0", "rank 1", "rank 2"]
    assert [re.search(r"shape (\d+)", call)[1] for call in calls[1:4]] == ["1000", "2000", "3000"]


def test_many_ranks_are_binned_and_the_one_that_diverged_stands_out(lab):
    lab.records = lab.folder / "records"
    generated.generate(lab.records, 300, "skip")
    last = lab.records / "n2-1299-0.h5san"
    size = generated.STEPS * generated.TILE**2 * 8
    usual, double = (generated.counters(generated.STEPS, n) for n in (size, 2 * size))
    last.write_text(last.read_text().replace(usual, double))
    seen = ask(
        lab,
        """const cells = tips(".heat:first-of-type > *");
        enter("#heat select", "nanoseconds", "change");
        return { cells, time: tips(".heat > *")[0], ranks: texts(".sides [scope=col]"),
                 odd: texts(".odd"), remark: texts("#heat p")[0] };""",
    )
    assert len(seen["cells"]) == 100
    assert seen["cells"][-2:] == ["ranks 294-296: 3.13 MiB", "ranks 297-299: 6.25 MiB"]
    assert seen["time"] == "ranks 0-2: 100 ms"
    assert "busiest of 3 ranks" in seen["remark"]
    assert seen["ranks"] == ["ranks 0-298", "rank 299"]
    assert [call.split()[0] for call in seen["odd"]] == ["H5Fclose"]
    assert len(render(lab, "html")) < 64 * 1024
    assert page_data(lab, "--rank", "7-9")["rank_axis"] == {"first": 7, "count": 3, "width": 1}


@pytest.mark.parallel
def test_ranks_that_wait_on_different_files_stand_side_by_side(lab):
    script = "* create a.h5\n* create b.h5\n0 close a.h5\n* close b.h5\n1 close a.h5"
    run_script(lab, 2, script, "--hang-timeout", "1")
    cells = ask(lab, 'return texts(".sides td");')
    assert cells[:2] == ["a collective call on a.h5", "a collective call on b.h5"]
    assert ["in H5Fclose" in cell for cell in cells[2:]] == [True, True]


def test_format_1_keeps_both_its_pictures(lab):
    lab.records = TESTS / "records/format-1"
    caption, sides = ask(lab, 'return [texts(".selection")[0], texts(".sides td").join()];')
    assert "dimension 0: 10..13 of 12 elements" in caption
    assert "H5Awrite on attribute step of /density (value 1)" in sides
