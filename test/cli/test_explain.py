"""`h5san explain`, and what every check owes: a manual, a faulty program and a correct one."""

import csv
import re

import pytest
from lab import SOURCE, TESTS

CATALOGUE = {
    check: severity + (", opt-in" if opt_in else "")
    for opt_in, check, severity in re.findall(
        r'(OPT_IN_)?CHECK\(\w+, "(.+)", (\w+)\)', (SOURCE / "src/model/catalogue.def").read_text()
    )
}


def test_list_has_every_check_with_its_severity_and_a_summary(lab):
    outcome = lab.h5san("explain")
    listed = re.findall(r"^(\S+) \((.+)\)\n    \S.{15,}\.$", outcome.stdout, re.MULTILINE)
    assert listed == [(check, severity.lower()) for check, severity in CATALOGUE.items()]
    assert (outcome.status, outcome.stderr) == (0, "")


@pytest.mark.parametrize("check", CATALOGUE)
def test_manual_says_what_and_why_with_a_wrong_and_a_right_example(lab, check):
    page = lab.h5san("explain", check).stdout
    parts = re.fullmatch(
        rf"{check}: (.+?)\n\n(.+?)\nWrong[^\n]*:\n(    .+?)\nRight[^\n]*:\n(    .+)",
        page,
        re.DOTALL,
    )
    assert parts, page
    what, why, wrong, right = parts.groups()
    assert len(what.split()) >= 4
    assert len(why.split()) >= 10
    assert wrong.strip() != right.strip()
    assert all(line.startswith("    ") for line in [*wrong.splitlines(), *right.splitlines()])
    assert "*/" not in page.splitlines()[-1][:3]


def test_name_may_have_any_letter_case(lab):
    assert lab.h5san("explain", "Lossy-Conversion").stdout.startswith("lossy-conversion: ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lossy-convertion"], "did you mean 'lossy-conversion'?"),
        (["id-leak", "object-leak"], "one check's name"),
        (["--markdown", "id-leak"], "one check's name"),
    ],
)
def test_wrong_usage_is_refused_with_the_reason(lab, arguments, message):
    outcome = lab.h5san("explain", *arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_list_of_checks_in_the_docs_is_what_explain_writes(lab):
    assert (SOURCE / "docs/checks.md").read_text() == lab.h5san("explain", "--markdown").stdout


@pytest.mark.parametrize("column", ["check", "twin_of"], ids=["faulty", "correct"])
def test_every_check_has_a_program(lab, column):
    checks = set(re.findall(r"^(\S+) \(", lab.h5san("explain").stdout, re.MULTILINE))
    with open(TESTS / "cases/expected.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert checks == {check for row in rows for check in row[column].split()} - {"-"}
