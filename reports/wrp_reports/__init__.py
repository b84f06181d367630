"""JSON results in; HTML, Markdown and JUnit out."""
