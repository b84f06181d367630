"""Hold design/ to its conventions, and every link of the manual to a file or a heading that exists."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

DESIGN = Path("design")
STATUS = re.compile(r"# .+\n\nStatus: (reference|(proposed|implemented)(, experimental)?)\n")


def prose_of(page: Path) -> str:
    """Return a page without its blocks of code."""
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    """Return them as GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    """Yield each link into the project that leads nowhere."""
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{page}: the link to {path}#{anchor} leads nowhere"


def problems() -> Iterator[str]:
    """Yield all that is wrong."""
    index = prose_of(DESIGN / "README.md")
    for page in sorted(DESIGN.iterdir()):
        if not re.fullmatch(r"(README|[a-z0-9]+(-[a-z0-9]+)*)\.md", page.name):
            yield f"{page} is no page with a kebab-case name"
        elif not STATUS.match(page.read_text(encoding="utf-8")):
            yield f"{page} has no status line under its title"
        elif page.name != "README.md" and f"]({page.name})" not in index:
            yield f"{page} is not in the index"
    for page in [Path("README.md"), Path("corpus/README.md"), *sorted(DESIGN.glob("*.md"))]:
        yield from broken_links(page)


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
