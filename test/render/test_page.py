"""The HTML report, in headless browsers."""

import json
import re
import socket
import time

import pytest
from bench import ranks as generated
from browser import ask, chromium, firefox
from formats import FAULT_LINE, NAMES, render, write, write_awkward_names
from lab import TESTS
from rank_scripts import run_script

# The first two bugs are reached through one helper, and the second is rare beside the first.
THREE_BUGS = """\
import h5py, numpy as np
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank

def save(group, name, values, dtype):
    group.create_dataset(name, (32,), dtype)[8 * rank : 8 * rank + 8] = values

with h5py.File("out.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as f:
    for step in range(1200):
        group = f.create_group(f"step_{step}")
        save(group, "ids", np.arange(8) + 2**40, "i4")
        if step % 400 == 399:
            save(group, "energy", np.full(8, 1e60), "f4")
    density = f.create_dataset("density", (4, 816), "f8")
    with density.collective:
        density[rank] = np.ones(816)
    f.attrs["finished_by"] = rank
"""

ONE_RANK_STRAYS = """\
import h5py
from mpi4py import MPI
f = h5py.File("out.h5", "w", driver="mpio", comm=MPI.COMM_WORLD)
if MPI.COMM_WORLD.rank == 1:
    f.create_group("only_here")
    MPI.COMM_WORLD.Barrier()
f.flush()
"""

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


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_three_bugs_in_1200_steps(lab):
    dates = [time.strftime("%Y-%m-%d", time.gmtime())]
    # Whether that advice is due depends on the machine's speed.
    lab.run(lab.mpi(4, lab.script(THREE_BUGS)), options="disable=many-small-objects")
    dates.append(time.strftime("%Y-%m-%d", time.gmtime()))
    seen = ask(
        lab,
        """const seen = { run: texts("#run")[0], verdict: texts("h1")[0],
          bottom: all("#problems")[0].getBoundingClientRect().bottom,
          places: texts(".problem .where"), facts: texts(".problem .facts"),
          closed: shown(".frame").length };
        all(".problem > summary")[1].click();
        seen.frames = shown(".frame > code").map((node) => node.textContent);
        seen.source = shown(".here").map((node) => node.textContent.trim());
        seen.folded = shown(".library summary").map((node) => node.textContent);
        seen.each = texts(".problem:nth-of-type(2) .occurrences li");
        seen.modes = texts("#modes .row:not(.heads)");
        seen.reasons = texts(".reasons li");
        seen.heat = texts("#heat .row code").sort();
        seen.lines = column("line").sort();
        enter("Mode", "independent");
        seen.independent = [...column("mode"), ...texts("[role=status]")];
        enter("Rank", "2"); enter("Filter", "IDS");
        seen.narrowed = [column("dataset"), column("calls"), column("bytes"), column("ranks")];
        return seen;""",
        width=400,
    )
    assert "script.py" in seen["run"]
    assert socket.gethostname() in seen["run"]
    assert any(date in seen["run"] for date in dates)
    assert seen["verdict"] == "3 errors in 4 processes"
    assert seen["bottom"] <= 720
    callers = ["script.py:6 ← script.py:11", "script.py:6 ← script.py:13"]
    assert seen["places"] == [*callers, "script.py:17"]
    assert seen["facts"][0].startswith("/step_*/ids (1200 datasets) in out.h5 · ranks 0-3")

    first = page_data(lab, "--all")["problems"][0]
    listed = [re.search(r"/step_(\d+)/ids", one["message"])[1] for one in first["findings"]]
    assert sorted(map(int, listed)) == list(range(1200))

    assert seen["closed"] == 0
    assert seen["frames"] == ["script.py:6 in save", "script.py:13 in <module>"]
    assert seen["source"] == [THREE_BUGS.splitlines()[line - 1].strip() for line in (6, 13)]
    assert re.match(r"\d+ library frames in .*h5py", seen["folded"][0])
    assert [re.search(r"step_(\d+)/energy", one)[1] for one in seen["each"]] == [
        "399",
        "799",
        "1199",
    ]

    # 4 x 816 x 8 bytes went collectively, and 4 x 1203 x 32 independently.
    assert seen["modes"][0] == "all lines14.5% of 176 KiB"
    reason = "he program did not ask for collective I/O"
    assert seen["reasons"] == [f"T{reason}: 150 KiB (85.5%) in 4,812 calls"]
    assert seen["lines"] == seen["heat"] == ["script.py:16", *callers]
    *modes, total = seen["independent"]
    assert modes == [f"independent: t{reason}"] * 2
    assert re.match(r"Matching: 4,812 calls, 150 KiB .* 85.5% of all bytes", total)
    assert seen["narrowed"] == [["/step_*/ids (1,200 datasets)"], ["1,200"], ["37.5 KiB"], ["2"]]


def test_problem_names_its_command_and_holds_what_followed_from_it(lab):
    (lab.folder / "opener.c").write_text(
        """#include <hdf5.h>
        int main(int argc, char **argv)
        {
            H5open();
            if (argc > 1) {
                H5Fclose(H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
                hid_t file = H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
                H5Gcreate2(file, "first", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
                H5Gcreate2(file, "second", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
                H5Fclose(file);
            }
        }"""
    )
    program = lab.compile(lab.folder / "opener.c")
    (problem,) = lab.run(["sh", "-c", f"{program}; {program} '<b>'"]).report["problems"]
    (consequence,) = problem["consequences"]
    command, facts, followed = ask(
        lab,
        """return [".command", ".problem > summary .facts", ".problem .consequence h3"]
          .map((selector) => texts(selector)[0]);""",
    )
    assert command == "opener and 1 other command"
    assert "led to 1 more failure · raised by opener <b>" in facts
    assert followed == consequence["message"]


def test_filtered_page_names_the_filter_and_what_it_hid(lab):
    verdict = write(lab, [("a.h5", "x"), ("b.h5", "y")]).report["verdict"]
    seen = ask(
        lab,
        'return [texts("h1")[0], all("header")[0].className, ...texts("#filter p, #filter li")];',
        *["--dataset", "/z"],
    )
    assert seen[:2] == [
        "No problems match the filter in 1 process; the filter hides 1 problem",
        "error",
    ]
    assert seen[2] == (
        "This page shows only what matches --dataset /z. That hides 2 of 2 findings and "
        f"4 of 4 transfers. The whole run: {verdict}."
    )
    assert re.fullmatch(rf"Hidden: error\[selection-out-of-extent\] .*:{FAULT_LINE}", seen[3])

    partly = page_data(lab, "--file", "a.h5")
    assert (partly["hidden_count"], partly["finding_count"]) == (0, 1)
    assert page_data(lab, "--check", "object-leak")["hidden_count"] == 1
    (lab.folder / "rules").write_text("all:*\n")
    silenced = page_data(lab, "--dataset", "/z", "--suppressions", lab.folder / "rules")
    assert silenced["hidden_count"] == 0
    assert "unfiltered" not in page_data(lab)


@pytest.mark.parallel
@pytest.mark.needs("h5py", "mpi4py")
def test_hung_job_quotes_each_side_and_blames_none_on_a_tie(lab):
    lab.run(lab.mpi(2, lab.script(ONE_RANK_STRAYS)), "--hang-timeout", "1")
    seen = ask(
        lab,
        """return { verdict: texts("h1")[0], page: texts("main")[0], odd: all(".odd").length,
          where: texts(".where")[0], key: texts(".sides .verdict")[0],
          quoted: all(".side").map((side) => side.querySelector(".here").textContent.trim()) };""",
    )
    assert seen["verdict"].startswith("The job hung")
    assert re.search(r"rank 0: hung in .* at script.py:7\n", seen["page"])
    assert "died" not in seen["page"]
    assert seen["where"] == "script.py:7 against script.py:5"
    assert seen["quoted"] == ["f.flush()", 'f.create_group("only_here")']
    assert seen["odd"] == 0
    assert seen["key"].startswith("No side is marked")


@pytest.mark.parametrize("browser", [chromium, firefox])
def test_narrow_screen_cuts_nothing_and_tells_like_names_apart(lab, browser):
    name = "fields/electromagnetic/a_name_that_is_longer_than_any_phone_is_wide/x"
    for folder in ("runA", "runB"):
        (lab.folder / folder).mkdir()
    write(lab, [(f"{run}/out.h5", name) for run in ("runA", "runB")])
    seen = ask(
        lab,
        """openAll("details"); all(".toggle").forEach((node) => node.click());
        const { clientWidth, scrollWidth } = document.documentElement;
        // A flame graph's bars are as wide as their time, and have their whole names as tips.
        const words = shown("main *:not(.flame *)").filter((node) => node.textContent);
        const isCut = (node) => node.getBoundingClientRect().right > clientWidth ||
          (getComputedStyle(node).overflowX !== "visible" && node.scrollWidth > node.clientWidth);
        return { overflow: scrollWidth - clientWidth, cut: words.filter(isCut).length,
          smallest: Math.min(...words.map((node) => parseFloat(getComputedStyle(node).fontSize))),
          scaled: all("svg text").length, names: column("dataset", ".part"),
          axes: texts(".axis"), sentences: all(".charts .about").length };""",
        width=400,
        browser=browser,
    )
    assert (seen["overflow"], seen["cut"], seen["scaled"]) == (0, 0, 0)
    assert seen["smallest"] >= 12
    assert set(seen["names"]) == {f"runA/out.h5:/{name}", f"runB/out.h5:/{name}"}
    assert seen["axes"] == [
        "bytes per second",
        "time since the start",
        "calls",
        "bytes in one call",
    ]
    assert seen["sentences"] == 2


def test_ledger_sorts_and_filters(lab):
    write_datasets(lab, 30)
    seen = ask(
        lab,
        """const datasets = () => column("dataset", ".part");
        const seen = { verdict: texts("h1"), lines: column("dataset").sort() };
        click("/d*"); seen.first = datasets().length;
        click("bytes"); seen.largest = datasets().slice(0, 2);
        click("bytes"); seen.smallest = datasets().slice(0, 2);
        click("dataset"); click("Show 5 more"); seen.named = datasets();
        enter("Filter", "D2 write"); seen.words = datasets();
        seen.total = texts("[role=status]")[0].split(" and ")[0];
        enter("Filter", ""); enter("Direction", "read"); seen.reads = column("dataset");
        seen.charts = all(".charts > *").map((node) => node.id);
        seen.sizes = tips("#sizes .bars span");
        return seen;""",
    )
    assert seen == {
        "verdict": ["No problems found in 1 process"],
        "lines": ["/d* (30 datasets)", "/d3"],
        "first": 25,
        "total": "Matching: 11 calls, 258 KiB",
        "largest": ["/d29", "/d28"],
        "smallest": ["/d0", "/d1"],
        "named": [f"/d{i}" for i in range(30)],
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


def test_long_ledger_sums_the_datasets_that_have_no_room_and_says_so(lab):
    ledger = write_datasets(lab, 1100).report["io"]
    written = sum(row["bytes"] for row in ledger if row["direction"] == "write")
    for flags, most in [((), 1001), (("--all",), 1100)]:
        data = page_data(lab, *flags)
        (parts,) = [line["parts"] for line in data["lines"] if line["direction"] == "write"]
        assert most - 1 <= len(parts) <= most
        assert sum(part["datasets"] for part in parts) == 1100
        assert sum(part["shares"][0][3] for part in parts) == data["totals"]["write"] == written
    assert sum(data["timeline"]["write"]) == pytest.approx(written, abs=60)
    whole, caveat = ask(
        lab,
        """const whole = texts("#ledger p").join("");
        enter("Filter", "d77"); return [whole, texts("#ledger p")[1]];""",
    )
    assert re.fullmatch(r"In all: 1,101 calls, 54.3 MiB and [\d.]+ .?s", whole)
    assert re.match(r"Not searched by name: 10[01] quicker datasets", caveat)


def test_awkward_names_and_source_lines_stay_text(lab):
    write_awkward_names(lab)
    seen = ask(
        lab,
        """all(".toggle")[0].click();
        return { names: column("dataset", ".part"), each: texts(".occurrences li"),
                 source: texts(".here")[0], added: all("img, pre b").length };""",
        *["--dataset", "*", "--file", "*"],
    )
    assert set(seen["names"]) == {f"{name.replace('/', '_')}:/{name}" for name in NAMES.values()}
    for message, shown in zip(seen["each"], NAMES.values(), strict=True):
        assert f" /{shown} in " in message
    assert re.fullmatch(r'\s*H5Dwrite\(.*// </script><b>"fault"', seen["source"])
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


@pytest.mark.having("lib/libhdf5_fortran.so")
def test_picture_counts_dimensions_as_fortran_does(lab):
    outcome = lab.run([lab.compile("cases/fortran-dimension-order.f90", "-lhdf5_fortran")])
    said = re.search(
        r"dimension (\d) selects (\d+\.\.\d+)", outcome.text("selection-out-of-extent")
    )
    caption = ask(lab, 'return texts(".selection p");')
    assert [re.search(r"dimension (\d)", line)[1] for line in caption[:2]] == ["1", "2"]
    assert f"dimension {said[1]}: {said[2]} of" in caption[int(said[1]) - 1]


@pytest.mark.parallel
def test_one_missing_element_shows_beside_the_rank_next_to_it(lab):
    lab.run(lab.mpi(2, [lab.compile("cases/remainder-never-written.c")]))
    ranks, (slab, hole) = ask(
        lab,
        """return [texts(".holes .rank"), all(".holes .neighbour, .holes .outside").map(
          (box) => ["x", "width"].map((name) => Number(box.getAttribute(name))))];""",
    )
    assert ranks == ["1"]
    assert sum(slab) == pytest.approx(hole[0])
    assert hole[1] > 15
    assert sum(hole) == pytest.approx(339)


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
        scheme=scheme,
    )
    ratios = [luminance(ink) / luminance(paper) for ink in inks]
    assert min(ratios if scheme == "dark" else [1 / ratio for ratio in ratios]) >= 4.5


@pytest.mark.parallel
def test_transfer_that_lost_collective_mode_shows_as_independent(lab):
    lab.run(lab.mpi(2, [lab.compile("cases/mpi-conversion-breaks-collective.c")]))
    seen = ask(lab, 'return [texts("#modes .about")[0], column("mode")];')
    assert "HDF5 moved 0% collectively" in seen[0]
    (mode,) = seen[1]
    assert mode.startswith("independent: the data had to be converted to another type")


@pytest.mark.parallel
def test_ranks_that_passed_different_shapes_stand_side_by_side(lab):
    lab.run(lab.mpi(3, [lab.compile("cases/mpi-create-shape-differs.c")]), "--hang-timeout", "2")
    ranks, calls, odd = ask(lab, 'return [".side .ranks", ".side .call", ".odd"].map(texts);')
    assert odd == []
    assert ranks == ["rank 0", "rank 1", "rank 2"]
    assert [re.search(r"shape (\d+)", call)[1] for call in calls] == ["1000", "2000", "3000"]


def test_many_ranks_are_binned_and_the_one_that_diverged_stands_out(lab):
    lab.records = lab.folder / "records"
    generated.generate(lab.records, 300, "skip")
    last = lab.records / "n2-1299-0.h5san"
    size = generated.STEPS * generated.TILE**2 * 8
    usual, double = (generated.counters(generated.STEPS, n) for n in (size, 2 * size))
    last.write_text(last.read_text().replace(usual, double))
    seen = ask(
        lab,
        """const cells = [...all(".heat")[1].children].map((node) => node.title);
        enter("Measure", "nanoseconds"); enter("Rank", "99");
        return { cells, time: all(".heat")[1].firstChild.title, ranks: texts(".side .ranks"),
                 odd: texts(".odd .call"), remark: texts("#heat p")[0], last: column("ranks among"),
                 key: texts(".sides .key"), scale: texts(".scale") };""",
    )
    assert len(seen["cells"]) == 100
    assert seen["cells"][-2:] == ["ranks 294-296: 3.13 MiB", "ranks 297-299: 6.25 MiB"]
    assert seen["time"] == "ranks 0-2: 100 ms"
    assert "busiest of 3 ranks" in seen["remark"]
    assert seen["ranks"] == ["ranks 0-298", "rank 299"]
    assert [call.split()[-1] for call in seen["odd"]] == ["solver.c:150"]
    assert seen["key"] == ["differs from what most ranks did", "as most ranks"]
    assert seen["scale"] == ["nonethe row's busiest rank"]
    assert set(seen["last"]) == {"297-299"}
    assert len(render(lab, "html")) < 128 * 1024
    assert page_data(lab, "--rank", "7-9")["rank_axis"] == {"first": 7, "count": 3, "width": 1}


@pytest.mark.parallel
def test_ranks_that_wait_on_different_files_stand_side_by_side(lab):
    script = "* create a.h5\n* create b.h5\n0 close a.h5\n* close b.h5\n1 close a.h5"
    run_script(lab, 2, script, "--hang-timeout", "1")
    cells = ask(lab, 'return [...texts(".side .call"), ...texts(".side .now")];')
    assert cells[:2] == ["a collective call on a.h5", "a collective call on b.h5"]
    assert ["in H5Fclose" in cell for cell in cells[2:]] == [True, True]


def test_format_1_keeps_both_its_pictures(lab):
    lab.records = TESTS / "records/format-1"
    caption, sides = ask(lab, 'return [texts(".selection")[0], texts(".side .call").join()];')
    assert "dimension 0: 10..13 of 12 elements" in caption
    assert "H5Awrite on attribute step of /density (value 1)" in sides
