"""The owner's CSS selectors: `remove`, `main` and `fields`."""

from resiliparse.parse.html import HTMLTree


def check_selector(selector: str, *, is_field: bool = False) -> None:
    """Raises ValueError with the cause, and the likely fix if there is one."""
    tree = HTMLTree.parse("<p>")
    assert tree.body is not None
    tree.body.query_selector(selector.partition("::")[0] if is_field else selector)
