"""A record holds findings and collective calls as data, and older records still mean the same."""

import re

from lab import SOURCE, TESTS


def lines_of(lab, kind):
    text = "".join(path.read_text() for path in lab.records.glob("*.h5san"))
    rows = [line.split("\t") for line in text.splitlines()]
    return [dict(field.split("=", 1) for field in row[1:]) for row in rows if row[:1] == [kind]]


def test_finding_has_its_variant_fix_and_numbers(lab):
    lab.run([lab.compile("cases/selection-past-extent.c")])
    [found] = lines_of(lab, "finding")
    assert (found["variant"], found["fix"]) == ("past-end", "select-within-shape")
    assert found["help"].endswith(f"shape, {found['argument']}")
    assert [found[f"numbers.{name}"] for name in ("shape", "low", "high")] == [
        "10,6",
        "8,0",
        "11,5",
    ]


def test_finding_on_an_attribute_names_it(lab):
    lab.run(lab.script('import h5py\nh5py.File("a.h5", "w").attrs["big"] = range(20000)'))
    [found] = [line for line in lines_of(lab, "finding") if line["check"] == "attribute-too-large"]
    assert (found["object"], found["attribute"], found["numbers.shape"]) == ("/", "big", "20000")


def test_steps_without_roles_give_the_same_owner_and_fix(lab):
    records = TESTS / "records/format-1"
    assert not any("\trole=" in path.read_text() for path in records.glob("*.h5san"))
    [found] = [f for f in lab.report(records)["findings"] if f["check"] == "collective-mismatch"]
    assert found["object"] == "/density"
    assert found["help"].startswith("give every rank the same value")


def test_every_fix_is_used_and_has_only_placeholders_that_can_be_filled():
    table = (SOURCE / "src/model/fixes.def").read_text().partition("*/")[2]
    fixes = re.findall(r'^FIX\((\w+), "(.+?)",', table, re.M)
    code = "".join(path.read_text() for path in (SOURCE / "src").rglob("*.c"))
    assert len({name for _, name in fixes}) == len(fixes) == table.count("FIX(")
    assert {constant for constant, _ in fixes} - set(re.findall(r"\bFIX_(\w+)", code)) == set()
    assert set(re.findall(r"\{.{0,2}", table.replace("()}", "}"))) == {"{0}", "{1}", "{2}", "{3}"}
