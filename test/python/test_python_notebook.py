"""`%load_ext h5san` in a real kernel. A kernel is slow to start, so each serves several tests."""

import json
import re
from html.parser import HTMLParser

import imitations
import pytest
from kernel import run_cells
from lab import IMPORTABLE, PYTHON

pytestmark = pytest.mark.needs("h5py", "ipykernel")

HOSTILE = "\"'><img src=x onerror=alert(1)></script></iframe>&amp;"
OPEN = """\
import h5py, numpy, os, threading
f = h5py.File("a.h5", "w")
x, small = f.create_dataset("x", (8,), "i8"), f.create_dataset("small", (8,), "i1")
space = h5py.h5s.create_simple((16,))
def overrun(): x.id.write(space, space, numpy.zeros(16, "i8"))"""
CLAMP = "values = numpy.arange(8) * 1000\nsmall[:] = values"
CELLS = {
    "load": "%load_ext h5san",
    "open": OPEN,
    "first": CLAMP,
    "again": CLAMP,
    "clean": "small[:] = 1",
    "missing": "f['X']",
    "refused": "overrun()",
    "unrelated": "f.get('X'); 1 / 0",
    "chained": "try: f['y']\nexcept KeyError as error: raise ValueError('mine') from error",
    "thread": "t = threading.Thread(target=lambda: small.write_direct(values))\n"
    "t.start(); t.join()",
    "loop": """\
whole, wide = small.id.get_space(), values.copy()
for wide[0] in range(1000, 11500): small.id.write(whole, whole, wide)
try: overrun()
except OSError: pass""",
    "many": "small[:] = values\n" * 23,
    "hostile": f"f.create_dataset({HOSTILE!r}, (8,), 'i1')[:] = values",
    "slow": """\
with h5py.File("b.h5", "w") as g:
    g.create_dataset("z", data=numpy.ones((1000, 1000)), chunks=(1000, 1000), compression=1)
with h5py.File("b.h5", rdcc_nbytes=1 << 20) as g:
    z = g["z"]
    for row in range(20): z[row]""",
    "report": "%h5san",
    "filtered": "%h5san --dataset /x",
    "wrong flag": "%h5san --nope",
    "help": "%h5san --help",
    "reload": "%reload_ext h5san",
    "reloaded": CLAMP,
    "unload": "%unload_ext h5san",
    "unloaded": "f['Y']",
    "no magic": "%h5san",
}


def run(lab, cells, env=None):
    temporary = lab.folder / "with space"
    temporary.mkdir()
    env = lab.environment(IMPORTABLE | {"TMPDIR": temporary} | (env or {}))
    outputs = run_cells(PYTHON, list(cells), lab.folder, env)
    assert not list(temporary.glob("h5san-*")), "the record outlived the kernel"
    return outputs


@pytest.fixture(scope="module")
def under():
    """What stands under each of CELLS, once `notebook` has run them."""
    return {}


@pytest.fixture
def notebook(under, lab):
    if not under:
        under.update(zip(CELLS, run(lab, CELLS.values()), strict=True))
    return under


def place(name, line):
    return f"Cell In[{list(CELLS).index(name) + 1}], line {line}"


def checks(text):
    return re.findall(r"h5san: \w+\[([\w-]+)\]", text)


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def page_of(output):
    ((tag, attributes),) = elements(output.html)
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    return attributes["srcdoc"]


def data_of(output):
    return json.loads(re.search(r'id="data">(.*?)</script>', page_of(output), re.S)[1])


@pytest.mark.parametrize("name", ["first", "again", "reloaded"])
def test_finding_stands_under_its_cell_each_time(notebook, name):
    assert checks(notebook[name].stderr) == ["lossy-conversion"]
    lines = f"  at {place(name, 2)}\n      2 | small[:] = values\n  through h5py\n"
    assert lines in notebook[name].stderr


@pytest.mark.parametrize("name", ["load", "open", "clean", "slow", "reload", "unload"])
def test_correct_cell_shows_nothing(notebook, name):
    assert not any(vars(notebook[name]).values())


@pytest.mark.parametrize(
    ("name", "kind", "check"),
    [
        ("missing", "KeyError", "name-not-found"),
        ("refused", "OSError", "selection-out-of-extent"),
        ("chained", "KeyError", "name-not-found"),
    ],
)
def test_explanation_stands_once_beneath_its_exception(notebook, name, kind, check):
    output = notebook[name]
    assert re.search(rf"^{kind}: .*\nh5san: \w+\[{check}\]", output.error, re.M)
    assert checks(output.error + output.stderr) == [check]
    assert place(name, 1) in output.error.partition("\nh5san: ")[2]


def test_handled_failure_does_not_explain_another_exception(notebook):
    output = notebook["unrelated"]
    assert (output.error.splitlines()[-1], output.stderr) == (
        "ZeroDivisionError: division by zero",
        "",
    )


def test_threads_finding_stands_under_the_cell(notebook):
    assert f"  at {place('thread', 1)} in <lambda>\n" in notebook["thread"].stderr


def test_long_loop_is_one_problem_and_crowds_out_no_other(notebook):
    assert checks(notebook["loop"].stderr) == ["lossy-conversion", "selection-out-of-extent"]
    assert "  seen: 10500 times\n" in notebook["loop"].stderr


def test_many_problems_are_cut_short(notebook):
    assert len(checks(notebook["many"].stderr)) == 20
    assert notebook["many"].stderr.endswith("h5san: and 3 more; %h5san --all shows them\n")


def test_report_has_the_findings_and_advice_with_their_cells(notebook):
    problems = data_of(notebook["report"])["problems"]
    (advice,) = (p["callers"][0] for p in problems if p["severity"] == "advice")
    assert f"{advice['cell']}, line {advice['line']}" == place("slow", 5)
    assert f"lossy-conversion at {place('again', 2)}: /small (2 times)" in notebook["report"].text
    assert not re.search(r"ipykernel_\d", notebook["report"].text)


def test_names_stay_text_in_the_report(notebook):
    problems = data_of(notebook["report"])["problems"]
    assert sum(HOSTILE in problem["message"] for problem in problems) == 1
    assert "img" not in dict(elements(page_of(notebook["report"])))


def test_magic_takes_the_reports_flags(notebook):
    assert set(checks(notebook["filtered"].text)) == {"selection-out-of-extent"}
    assert "UsageError: %h5san: report has no flag --nope" in notebook["wrong flag"].stderr
    assert "--dataset GLOB" in notebook["help"].text
    assert not notebook["help"].html


def test_unloading_leaves_what_a_script_has(notebook):
    assert re.search(r"\n  at .*/\d+.py:1 in <module>\n", notebook["unloaded"].error)
    assert "`%h5san` not found" in notebook["no magic"].stderr


def test_loading_after_h5py_names_the_open_file_and_checks_the_next(lab):
    early = "import h5py; early = h5py.File('early.h5', 'w')"
    _, load, empty, _, fault, report = run(
        lab, [early, "%load_ext h5san", "%h5san", OPEN, CLAMP, "%h5san"]
    )
    assert "too late to check early.h5" in load.stderr
    assert empty.text.startswith("h5san: no ")
    assert "  at Cell In[5], line 2\n" in fault.stderr
    assert "  at Cell In[5], line 2\n" in report.text


@pytest.mark.needs("netCDF4")
def test_each_packages_hdf5_reaches_the_notebook(lab):
    netcdf = """\
import netCDF4
netCDF4.Dataset("a.nc", "w").close()
reader = netCDF4.Dataset("a.nc")
netCDF4.Dataset("a.nc", "a")"""
    swallowed = "try: netCDF4.Dataset('a.nc', 'a')\nexcept OSError: pass"
    cells = [
        "%load_ext h5san",
        OPEN,
        netcdf,
        CLAMP,
        "f['X']",
        swallowed + "\n1 / 0",
        "%h5san --all",
    ]
    paths = {"PYTHONPATH": f"{lab.folder}:{IMPORTABLE['PYTHONPATH']}"}
    *_, second, clamp, first, other, report = run(lab, cells, imitations.wheels(lab.folder) | paths)
    assert checks(second.error + second.stderr) == ["file-still-open"]
    assert "  at Cell In[3], line 4\n" in second.error
    assert checks(clamp.stderr) == ["lossy-conversion"]
    assert (checks(first.error), checks(other.error)) == (["name-not-found"], [])
    data = data_of(report)
    assert {"file-still-open", "lossy-conversion"} <= {p["check"] for p in data["problems"]}
    assert data["processes"] == 1


def test_terminal_ipython_under_run_names_its_cells_and_keeps_the_record(lab):
    cells = ["%load_ext h5san", OPEN, CLAMP, "%h5san"]
    script = lab.script(f"""\
import IPython
shell = IPython.InteractiveShell.instance()
for cell in {cells}: shell.run_cell(cell, store_history=True)
""")
    outcome = lab.run(script, env={"IPYTHONDIR": lab.folder})
    assert "  at Cell In[3], line 2\n      2 | small[:] = values\n" in outcome.stderr
    assert "  at Cell In[3], line 2\n" in outcome.stdout
    assert outcome.finding("lossy-conversion")["object"] == "/small"
