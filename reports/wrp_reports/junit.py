"""junit.xml: a suite for each part, a case for each check, and an error for each gap."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from wrp_reports import matrix
from wrp_reports.checks import Check, Part
from wrp_reports.report import Report
from wrp_reports.text import one_line, visible

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def add_case(suite: Element, group: str, name: str) -> Element:
    """Return a new case, which passes until it gets a child."""
    return SubElement(suite, "testcase", classname=one_line(group), name=one_line(name))


def add_check(suite: Element, check: Check) -> None:
    """Add a check, under its mode."""
    case, message = add_case(suite, check.group, check.name), one_line(check.detail.partition("\n")[0])
    if check.status == "skip":
        SubElement(case, "skipped", message=message)
    elif check.status == "fail":
        failure = SubElement(case, "failure", message=message, type=one_line(check.kind or "failure"))
        failure.text = visible(
            check.detail.rstrip("\n") + (f"\nrepeat: {check.command}" if check.command else "")
        )


def add_gaps(suite: Element, gaps: list[str]) -> None:
    """Add each as an error, so that a system that reads only this file does not show a pass."""
    for number, gap in enumerate(gaps, 1):
        case = add_case(suite, suite.attrib["name"], f"missing results {number}")
        SubElement(case, "error", message=one_line(gap))


def suite_of(part: Part) -> Element:
    """Return a part's suite. Of generated workloads beyond the matrix's, only failures have a case each."""
    suite, laid_out = Element("testsuite", name=part.key), matrix.lay_out(part.checks)
    for check in part.checks:
        if check.name in laid_out.rows or check.status == "fail":
            add_check(suite, check)
    for mode, looks in laid_out.folded.items():
        if passed := looks["pass"] + looks["model"]:
            add_check(suite, Check(mode, "more generated workloads that passed", "pass"))
            SubElement(suite[-1], "system-out").text = f"{passed} workloads"
        if looks["skip"]:
            add_check(
                suite,
                Check(
                    mode, "more generated workloads that were skipped", "skip", f"{looks['skip']} workloads"
                ),
            )
    add_gaps(suite, part.gaps)
    if part.state == "not run":
        SubElement(suite, "system-out").text = f"not run: '{part.command}' runs it"
    elif part.measured:
        SubElement(suite, "system-out").text = part.measured
    return suite


def render(report: Report) -> str:
    """Return the XML."""
    root = Element("testsuites", name="wrp")
    root.extend([suite_of(part) for part in report.parts.values()])
    if report.input_gaps:
        add_gaps(SubElement(root, "testsuite", name="input"), report.input_gaps)
    for holder in [root, *root]:
        holder.attrib |= {total: str(len(list(holder.iter(tag)))) for total, tag in COUNTED.items()}
    indent(root, " ")
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"
