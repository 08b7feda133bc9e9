"""A verdict as JUnit XML: a suite for each run, and a case for each criterion."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree as xml

from ..common.outputs import replacing
from ..common.text import printable
from ..score.decide.outcomes import Criterion, Verdict
from ..score.decide.verdict import figures_of

_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def write_junit(verdict: Verdict, path: Path) -> None:
    """An undecided criterion is a failure of its own type: as a skip, it would show green."""
    everything = [each for run in verdict.verdicts for each in run.criteria]
    root = xml.Element("testsuites", {"name": "steady", **_counts(everything)})
    for run in verdict.verdicts:
        suite = xml.SubElement(root, "testsuite", {"name": run.run, **_counts(run.criteria)})
        for each in run.criteria:
            name = ", ".join(filter(None, (each.figure, each.dataset, each.arm, each.category)))
            name += " against the baseline" * (each.baseline is not None)
            case = xml.SubElement(suite, "testcase", classname=run.run, name=name)
            if each.failure:
                xml.SubElement(case, "failure", type=each.verdict, message=each.failure).text = run.sentence
            if each.low is not None:
                xml.SubElement(case, "system-out").text = figures_of(each)
        xml.SubElement(suite, "system-out").text = run.sentence
    xml.indent(root)
    text = _NOT_XML.sub("\ufffd", printable(xml.tostring(root, encoding="unicode")))
    with replacing(path) as partial:
        partial.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', encoding="utf-8")


def _counts(criteria: Sequence[Criterion]) -> dict[str, str]:
    failures = sum(not each.passed for each in criteria)
    return {"tests": str(len(criteria)), "failures": str(failures), "errors": "0", "skipped": "0"}
