"""Names come from files, and must stay text in every output."""

import re
import unicodedata

# Controls, marks that turn the direction of text, surrogates, separators of lines, and what is no character.
INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp", "Cn"}


def visible(text: str) -> str:
    """Return the text with an escape for each character that would not show, but for ends of lines."""
    return re.sub(
        r"[^\n -~]",
        lambda found: ascii(found[0])[1:-1] if unicodedata.category(found[0]) in INVISIBLE else found[0],
        text,
    )


def one_line(text: str) -> str:
    """Return the same, with ends of lines escaped too."""
    return visible(text).replace("\n", r"\n")


def fence_for(text: str, least: int) -> str:
    """Return more backticks than the text has in a row."""
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def code_span(text: str) -> str:
    """Return Markdown in which no character of the text has a meaning."""
    fence, shown = fence_for(text, 1), one_line(text)
    padding = " " if "`" in shown or not shown else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def code_cell(text: str) -> str:
    """Return the same for a table, where a bar would end the cell even in a span."""
    return code_span(text.replace("|", r"\x7c"))


def code_block(text: str) -> str:
    """Return the same for several lines."""
    fence = fence_for(text, 3)
    return f"{fence}text\n{visible(text)}\n{fence}"
