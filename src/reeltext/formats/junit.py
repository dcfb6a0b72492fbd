"""The checks' verdicts as JUnit XML, which CI services display."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from reeltext.checks.audit import Verdict
from reeltext.errors import printable
from reeltext.files import write_text

_ELEMENTS = {"failed": "failure", "skipped": "skipped", "warned": "system-out"}


def write_junit(verdicts: Sequence[Verdict], file: Path) -> None:
    states = Counter(verdict.state for verdict in verdicts)
    counts = {"tests": len(verdicts), "failures": states["failed"], "skipped": states["skipped"]}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        {"name": "reeltext", "errors": "0"} | {k: str(n) for k, n in counts.items()},
    )
    for verdict in verdicts:
        name = f"{verdict.check}[{verdict.partition}]" if verdict.partition else verdict.check
        case = ElementTree.SubElement(suite, "testcase", classname=verdict.asset, name=name)
        if verdict.problems:
            # XML has no way to write a control character.
            lines = [printable(problem) for problem in verdict.problems]
            summary = {} if verdict.state == "warned" else {"message": lines[0]}
            ElementTree.SubElement(case, _ELEMENTS[verdict.state], summary).text = "\n".join(lines)
    write_text(file, ElementTree.tostring(root, "unicode", xml_declaration=True))
