"""The SARIF and CSV reports, and names that must stay text in every format."""

import csv
import io
import json
import re
import urllib.parse
from xml.etree import ElementTree

import pytest
from formats import FAULT_LINE, FORMATS, NAMES, render, write, write_awkward_names
from lab import TESTS

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def csv_rows(lab, *flags):
    return list(csv.DictReader(io.StringIO(render(lab, "csv", *flags), newline=""), strict=True))


def sarif_run(lab, *flags, cwd=None):
    log = json.loads(render(lab, "sarif", *flags, cwd=cwd))
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    return run


def physical_location(run):
    (result,) = run["results"]
    return result["locations"][0]["physicalLocation"]


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_passes_on_control_characters_or_invalid_utf8(lab, form):
    write_awkward_names(lab)
    output = render(lab, form, "--all")
    assert "température" in output
    assert CONTROL.findall(output.replace("\r\n", "\n") if form == "csv" else output) == []
    assert not re.search("^two", output, re.M)


def test_text_shows_awkward_names_as_they_are_spelled(lab):
    write_awkward_names(lab)
    words = "".join(render(lab, "text", "--all").split())
    assert [shown for shown in NAMES.values() if "/" + "".join(shown.split()) not in words] == []


def test_json_gives_awkward_names_back(lab):
    found = [finding["object"] for finding in write_awkward_names(lab).findings()]
    assert found == ["/" + name.decode(errors="backslashreplace") for name in NAMES]


def test_html_holds_no_markup_from_names_or_source_lines(lab):
    write_awkward_names(lab)
    page = render(lab, "html")
    assert (page.count("</script>"), page.count("<img"), page.count("<!--")) == (2, 0, 0)


def test_baseline_of_awkward_names_silences_each_with_one_line(lab):
    write_awkward_names(lab)
    (lab.folder / "known.supp").write_text(render(lab, "suppressions"), encoding="utf-8")
    report = lab.report(lab.records, "--suppressions", "known.supp")
    assert report["findings"] == []
    assert [rule["hits"] for rule in report["suppressions"]] == [1] * len(NAMES)


def test_csv_keeps_each_awkward_name_in_its_cell(lab):
    write_awkward_names(lab)
    found = [row["object"] for row in csv_rows(lab) if row["failed"] == "0"]
    assert found == ["/" + shown for shown in NAMES.values()]


def test_csv_cell_never_begins_like_a_formula(lab):
    write(lab, [(name, "x") for name in ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "a=1"]])
    found = [row["file"] for row in csv_rows(lab) if row["failed"] == "0"]
    assert found == ["'=1+1", "'+1", "'-1", "'@A1", "' =1", r"\x09=1", "a=1"]


@pytest.mark.parallel
def test_csv_has_the_rows_of_the_json_ledger(lab):
    program = lab.compile("cases/mpi-conversion-breaks-collective.c")
    ledger = lab.run(lab.mpi(2, [program])).report["io"]
    rows = csv_rows(lab)
    assert len(rows) == len(ledger) > 0
    for row, expected in zip(rows, ledger, strict=True):
        for key in ["file", "object", "direction", "path", "io_mode", "calls", "failed", "bytes"]:
            assert row[key] == str(expected[key])
        assert row["global_cause"] == ", ".join(expected["global_cause"])
        assert float(row["seconds"]) == expected["seconds"]
        assert (row["ranks"], int(row["line"])) == ("0-1", expected["location"]["line"])


def test_csv_of_no_rows_is_its_heading(lab):
    write(lab, [("a.h5", "x")])
    assert re.fullmatch(r"file,object,[\w,]+,seconds\r\n", render(lab, "csv", "--dataset", "y"))


def test_sarif_result_names_its_rule_level_and_line(lab):
    finding = write(lab, [("a.h5", "x")], "my src/é#1.c").finding("selection-out-of-extent")
    run = sarif_run(lab)
    assert physical_location(run) == {
        "artifactLocation": {"uri": "my%20src/%C3%A9%231.c", "uriBaseId": "SRCROOT"},
        "region": {"startLine": FAULT_LINE},
    }
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == lab.folder.resolve().as_uri() + "/"
    (result,) = run["results"]
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert (result["ruleId"], rule["id"], result["level"]) == (*[finding["check"]] * 2, "error")
    assert result["message"]["text"].startswith(finding["message"] + "\nnote: dimension 0")
    assert result["message"]["text"].endswith("help: " + finding["help"])


def test_sarif_rules_carry_the_manuals(lab):
    write(lab, [("a.h5", "x")])
    rules = {rule["id"]: rule for rule in sarif_run(lab)["tool"]["driver"]["rules"]}
    assert [name for name, rule in rules.items() if not rule["shortDescription"]["text"]] == []
    assert "Wrong:" in rules["collective-mismatch"]["help"]["text"]
    names = ["collective-mismatch", "small-transfers"]
    assert [rules[name]["defaultConfiguration"]["level"] for name in names] == ["error", "note"]


def test_sarif_source_outside_the_working_directory_has_a_file_uri(lab):
    write(lab, [("a.h5", "x")], "code-2/writer.c")
    (lab.folder / "code").mkdir()
    artifact = physical_location(sarif_run(lab, cwd=lab.folder / "code"))["artifactLocation"]
    assert artifact == {"uri": (lab.folder.resolve() / "code-2/writer.c").as_uri()}


def test_sarif_finding_without_a_line_points_at_the_program(lab):
    write(lab, [("a.h5", "x")], flags=["-g0"])
    location = physical_location(sarif_run(lab))
    assert list(location) == ["artifactLocation"]
    assert urllib.parse.unquote(location["artifactLocation"]["uri"]).endswith("/writer")


def test_sarif_has_one_result_for_a_problem_whose_fingerprint_survives_moved_lines(lab):
    def fingerprints(pairs, **how):
        write(lab, pairs, **how)
        return [result["partialFingerprints"]["h5san/v1"] for result in sarif_run(lab)["results"]]

    (before,) = fingerprints([("a.h5", "x"), ("b.h5", "x"), ("c.h5", "y")])
    assert fingerprints([("a.h5", "x")], source="moved/writer.c", prelude="\n" * 7) == [before]
    assert fingerprints([("a.h5", "y")]) != [before]


def test_sarif_message_makes_no_link_or_placeholder_of_a_name(lab):
    write(lab, [("a.h5", "{{data}}[a](b)\n")])
    (result,) = sarif_run(lab)["results"]
    assert r" /{{{{data}}}}\[a\](b)\\x0a in " in result["message"]["text"]


def test_junit_is_xml_whatever_the_names_hold(lab):
    names = NAMES | {"]]>\uffff".encode(): r"]]>\xef\xbf\xbf"}
    write(lab, [(name.replace(b"/", b"_"), name) for name in names])
    (failure,) = ElementTree.fromstring(render(lab, "junit", "--all")).iter("failure")
    assert [shown for shown in names.values() if f"/{shown}" not in failure.text] == []
    assert failure.get("type") == "error"


def test_junit_of_a_run_that_is_not_whole_has_an_error(lab):
    write(lab, [])
    assert ElementTree.fromstring(render(lab, "junit"))[0].get("errors") == "0"
    (lab.records / "bad.h5san").write_text("nonsense\n")
    (error,) = ElementTree.fromstring(render(lab, "junit")).iter("error")
    assert error.get("message") == "1 record is unreadable"


def test_sarif_has_handled_failures_only_with_all(lab):
    notes = lab.run([lab.compile(TESTS / "cases/ok-probe-then-create.c")]).findings()
    assert notes
    assert sarif_run(lab)["results"] == []
    assert [r["level"] for r in sarif_run(lab, "--all")["results"]] == ["note"] * len(notes)
