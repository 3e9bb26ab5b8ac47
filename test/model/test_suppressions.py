"""Living with findings: suppressions, baselines, `enable`, `disable` and `max_repeats`."""

import os
import re

import pytest
from lab import TESTS, line_with

LOSSY = "lossy-conversion"
EXTENT = "selection-out-of-extent"
OVERLAP = "overlapping-writes"
USE = "suppressions=rules"


@pytest.fixture
def noisy(lab):
    return lab.compile("programs/losses/noisy.c")


def rules(lab, content):
    (lab.folder / "rules").write_bytes(content if isinstance(content, bytes) else content.encode())


def printed(outcome):
    return re.findall(r"h5san: (?:error|warning)\[(.+?)\]", outcome.stderr)


def left(report):
    return [(f["check"], f["object"]) for f in report["findings"]]


@pytest.mark.parametrize(
    "glob",
    ["/a", "/[a-c]", "noisy.h5", "*.h5", "clamp_*", "noisy.c", "losses/noisy.c", "noisy", "*"],
)
def test_rule_matches_object_file_function_source_or_module_live(lab, noisy, glob):
    rules(lab, f"{LOSSY}:{glob}\n")
    assert printed(lab.selected([noisy, "a"], USE)) == [EXTENT]


@pytest.mark.parametrize("rule", [f"{LOSSY}:/A", f"{LOSSY}:oisy.c", f"{LOSSY}:main", "id-leak:*"])
def test_rule_for_something_else_hides_nothing(lab, noisy, rule):
    rules(lab, rule)
    assert printed(lab.selected([noisy, "a"], USE)) == [LOSSY, EXTENT]


CLAMP = line_with("programs/losses/noisy.c", "40000")


@pytest.mark.parametrize(
    ("glob", "hidden"),
    [
        (f"noisy.c:{CLAMP}", "ab"),
        (f"losses/noisy.c:{CLAMP} in clamp_thrice", "ab"),
        (f"./noisy.c:{CLAMP}:9", "ab"),
        (f"noisy.c:{CLAMP - 1}-{CLAMP + 1}", "ab"),
        ("noisy.c:*", "ab"),
        ("clamp_thrice()", "ab"),
        ("./noisy.h5", "ab"),
        ("losses/", "ab"),
        ("noisy.h5:/a", "a"),
        ("*.h5: b", "b"),
        ("a", "a"),
        ("./a", "a"),
        ("/a/", "a"),
        ('"/a"', "a"),
        ("'/[b-c]'  # it's meant", "b"),
        ("`/a`", "a"),
        ("\u201c/a\u201d", "a"),
        ('"noisy.h5":"/b"', "b"),
        ('"noisy.h5:/b"', "b"),
        (f"noisy.c:{CLAMP + 1}", ""),
        (f"noisy.c:{CLAMP}0", ""),
        (f"noisy.c:{CLAMP // 10}", ""),
        (f"noisy.c:{CLAMP} in main", ""),
        (f"noisy.c:1-{CLAMP - 1}", ""),
        (f"other.c:{CLAMP}", ""),
        (f"*{CLAMP}", ""),
        ("other.h5:/a", ""),
        ("noisy.h5:", ""),
        ("noisy.c:", ""),
        ("/", ""),
        ("./*", ""),
        ('""', ""),
    ],
)
def test_rule_may_be_typed_as_reports_and_programs_spell_it(lab, noisy, glob, hidden):
    rules(lab, f"{LOSSY}:{glob}\n{EXTENT}:*")
    kept = [(LOSSY, f"/{name}") for name in "ab" if name not in hidden]
    outcome = lab.run([noisy, "a", "b"], options=f"{USE}:print=1")
    assert left(outcome.report) == kept
    assert printed(lab.selected([noisy, "a", "b"], USE)) == sorted({check for check, _ in kept})


def test_place_without_lines_may_be_copied_from_the_report(lab):
    command = [lab.compile("programs/losses/noisy.c", "-g0"), "a"]
    place = re.search(r"  at (.*\+0x\w+\)?)", lab.selected(command).stderr)[1]
    rules(lab, f"all:{place}")
    assert printed(lab.selected(command, USE)) == [EXTENT]


def test_quotes_protect_a_hash_and_an_open_one_is_named(lab, noisy):
    rules(lab, f'{LOSSY}:"/a #1" # why\n{EXTENT}:"/short')
    outcome = lab.selected([noisy, "a #1"], USE)
    assert printed(outcome) == [EXTENT]
    assert 'rules, line 2: "/short has no closing quote' in outcome.stderr


def test_file_from_the_first_release_hides_what_it_did(lab, noisy):
    known = ["plain", "frames2", "a b", "hash#1", "c:d", "st*r", "end ", '"quoted"', "it's"]
    known += ["größe", "line:3"]
    new = ["plainer", "frames4", "star", "end", "quoted", "line"]
    sample = TESTS / "suppressions/release-0.1.supp"
    outcome = lab.run([noisy, *known, *new], "--suppressions", sample)
    assert left(outcome.report) == [(LOSSY, f"/{name}") for name in new]
    assert [rule["hits"] for rule in outcome.report["suppressions"]] == [3] * len(known) + [1]


def test_suppressed_finding_reaches_neither_callback_nor_count(lab):
    rules(lab, f"{LOSSY}:/a")
    program = lab.compile("programs/losses/noisy.c", "-DLISTEN", link_h5san=True)
    outcome = lab.selected([program, "a"], USE)
    assert outcome.stdout == f"heard {EXTENT}\noverrun -1\ncounted 1\n"


@pytest.mark.parametrize(("rule", "status"), [("*:*", 0), (f"{LOSSY}:*", 42)])
def test_only_an_unsuppressed_error_halts(lab, noisy, rule, status):
    rules(lab, rule)
    outcome = lab.selected([noisy, "a"], f"{USE}:halt_on_error=1:exitcode=42")
    assert (outcome.status, printed(outcome)) == (status, [EXTENT] if status else [])


@pytest.mark.parametrize("option", [USE, "disable=all"])
def test_silenced_overrun_is_still_refused(lab, noisy, option):
    rules(lab, "all:*")
    outcome = lab.selected([noisy], option)
    assert (outcome.stdout, outcome.stderr) == ("overrun -1\n", "")


def test_run_counts_hits_lists_unused_lines_and_succeeds(lab, noisy):
    rules(lab, f"# known\n{LOSSY}:noisy.c\n{EXTENT}:/short\nid-leak:*\n")
    outcome = lab.run([noisy, "a", "b"], "--suppressions", "rules")
    assert (outcome.status, outcome.findings()) == (0, [])
    hits = [(rule["line"], rule["hits"]) for rule in outcome.report["suppressions"]]
    assert hits == [(2, 6), (3, 1), (4, 0)]
    assert f"suppressed 6 times: {LOSSY}:noisy.c ({lab.folder}/rules, line 2)" in outcome.stderr
    assert f"unused suppression: id-leak:* ({lab.folder}/rules, line 4)" in outcome.stderr


def test_report_applies_rules_that_the_run_did_not_have(lab, noisy):
    lab.run([noisy, "a", "b"])
    rules(lab, f"{LOSSY}:/a\n{EXTENT}:overrun")
    assert left(lab.report(lab.records, "--suppressions", "rules")) == [(LOSSY, "/b")]


def test_rule_that_moved_since_the_run_is_listed_once(lab, noisy):
    rules(lab, f"{LOSSY}:/a")
    lab.run([noisy, "a"], options=USE)
    rules(lab, f"# now the second line\n{LOSSY}:/a")
    report = lab.report(lab.records, "--suppressions", "rules")
    assert [(rule["line"], rule["hits"]) for rule in report["suppressions"]] == [(2, 3)]


def test_baseline_hides_awkward_names_and_nothing_new(lab, noisy):
    names = ["a b", "end ", "a #1", "#", "st*r", "wh?", "[x]", "b\\s", "c:d", "größe", "t\tb"]
    names += ["two\nlines", "cr\r", os.fsdecode(b"latin\xe9"), "esc\x1b", "\u202e"]
    lab.run([noisy, *names])
    baseline = lab.h5san("report", lab.records, "--format", "suppressions").stdout
    rules(lab, baseline)
    new = ["a", "star", "who", "x", "end"]
    outcome = lab.run([noisy, *names, *new], options=USE)
    assert left(outcome.report) == [(LOSSY, f"/{name}") for name in new]
    assert all(rule["hits"] for rule in outcome.report["suppressions"])
    assert printed(lab.selected([noisy, *names], USE)) == []
    lab.run([noisy, *names], options=USE)
    assert lab.h5san("report", lab.records, "--format", "suppressions").stdout == baseline


def test_findings_beyond_the_limit_for_one_line_can_be_suppressed_by_name(lab, noisy):
    rules(lab, f"{LOSSY}:/known*\n{EXTENT}:*")
    command = [noisy, *(f"known{i}" for i in range(250)), "new"]
    outcome = lab.run(command, options=USE)
    assert left(outcome.report) == [(LOSSY, "/new")]
    assert outcome.report["suppressions"][0]["hits"] == 750
    assert printed(lab.selected(command, USE)) == [LOSSY]


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{LOSSY}:/a\r\n\r\n{EXTENT}:/short\r\n",
        f"{LOSSY}:/a\r{EXTENT}:/short",
        f"\t{LOSSY}\t:\t/a\t# why\n  \n  # more\n{EXTENT} : /short  ",
        f"{LOSSY.upper()}:/a\n{EXTENT.title()}:/short\n",
    ],
    ids=["bom-crlf", "cr", "blanks", "case"],
)
def test_file_may_be_saved_as_editors_do(lab, noisy, content):
    rules(lab, content)
    assert lab.selected([noisy, "a"], USE).stderr == ""


def test_bad_lines_are_named_once_by_number_and_the_rest_apply(lab, noisy):
    rules(lab, f"# fine\r\nno colon\r\n\r\nlossy-convertion:*\r\n{EXTENT}:\r\n{LOSSY}:/a\r\n")
    for outcome in lab.selected([noisy, "a"], USE), lab.run([noisy, "a"], options=USE):
        assert re.findall(r"rules, line (\d): (.*)", outcome.stderr) == [
            ("2", "'no colon' is not of the form check:glob"),
            ("4", f"unknown check 'lossy-convertion'; did you mean '{LOSSY}'?"),
            ("5", f"nothing follows the colon; {EXTENT}:* matches everything"),
        ]
        assert f"[{LOSSY}]" not in outcome.stderr


@pytest.mark.parametrize(
    ("content", "reason"), [(None, "No such file"), ("all:*".encode("utf-16"), "save it as UTF-8")]
)
def test_unreadable_file_is_named_with_the_reason(lab, noisy, content, reason):
    if content:
        rules(lab, content)
    live = lab.selected([noisy], USE)
    assert (live.status, printed(live)) == (0, [EXTENT])
    assert reason in live.stderr
    lab.run([noisy])
    report = lab.h5san("report", lab.records, "--suppressions", "rules")
    assert report.status == 2
    assert reason in report.stderr


@pytest.mark.parametrize(
    ("options", "checks"),
    [
        (f"disable={LOSSY}", [EXTENT]),
        ("disable=Selection-*", [LOSSY]),
        (f"disable=all:enable={LOSSY}", [LOSSY]),
    ],
)
def test_enable_and_disable_hold_live_and_in_the_report(lab, noisy, options, checks):
    assert printed(lab.selected([noisy, "a"], options)) == checks
    assert [f["check"] for f in lab.run([noisy, "a"], options=options).findings()] == checks


@pytest.mark.parametrize(("repeats", "times"), [(1, 1), (2, 2), (0, 3)])
def test_max_repeats_limits_printing_and_says_what_is_left_out(lab, noisy, repeats, times):
    outcome = lab.selected([noisy, "a"], f"max_repeats={repeats}")
    assert printed(outcome).count(LOSSY) == times
    assert (f"{3 - times} more finding" in outcome.stderr) == (times < 3)


@pytest.mark.parametrize(("repeats", "times"), [(20, 20), (0, 30)])
def test_max_repeats_raises_what_a_report_shows_of_one_line(lab, noisy, repeats, times):
    outcome = lab.run([noisy, *map(str, range(30))], options=f"max_repeats={repeats}")
    assert outcome.stderr.count(f"[{LOSSY}]") == times


@pytest.mark.parallel
@pytest.mark.parametrize(
    ("options", "found"),
    [(USE, 0), (f"disable={OVERLAP}", 0), (f"disable=all:enable={OVERLAP}", 1)],
)
def test_check_across_ranks_obeys_the_options_of_the_run(lab, options, found):
    rules(lab, f"{OVERLAP}:mpi-overlapping-writes.c")
    command = lab.mpi(2, [lab.compile("cases/mpi-overlapping-writes.c")])
    outcome = lab.run(command, options=options, timeout=60)
    assert len(outcome.findings(OVERLAP)) == outcome.stderr.count(f"[{OVERLAP}]") == found
    assert [rule["hits"] for rule in outcome.report["suppressions"]] == [1] * (options == USE)
