"""Reads an HTML or XHTML page, with one parse."""

import re

from resiliparse.parse.html import ElementNode, HTMLTree
from w3lib.encoding import html_to_unicode

from searchcrawler.extract.cleaning import drop_code, drop_hidden, drop_permalink_signs, select
from searchcrawler.extract.digests import with_digests
from searchcrawler.extract.document import Document
from searchcrawler.extract.head import read_head
from searchcrawler.extract.layout import lay_out
from searchcrawler.extract.links import links_in
from searchcrawler.extract.main_text import main_spans, mark_landmark
from searchcrawler.extract.markup import COMMENT
from searchcrawler.extract.media import XHTML
from searchcrawler.extract.source import check_shape, xhtml_as_html
from searchcrawler.page import Page

_LITTLE_TEXT = 200  # characters
_LOGIN_TEXT = 1_000
_SCRIPT = "script:not([type*=json i])"
_APP_ROOT = "#root,#app,#__next,#__nuxt,app-root"
_PLACEHOLDER = re.compile(
    r"\A(?:loading|please wait)\W*\Z|\b(?:enable|requires?|needs?|turn on|without) javascript"
    r"|javascript (?:is|must be) (?:required|disabled|enabled|needed)",
    re.IGNORECASE,
)


def read_html(url: str, content_type: str, body: bytes, media_type: str) -> Document:
    encoding, source = html_to_unicode(content_type, body, url=url)
    if media_type == XHTML or source.startswith("<?xml"):
        source = xhtml_as_html(source, served_as_xml=media_type == XHTML)
    check_shape(source)
    tree = HTMLTree.parse(source)
    assert tree.document is not None and tree.document.document_element is not None
    root = tree.document.document_element
    content = tree.body or root  # a frameset has no body

    head = read_head(root, url, encoding)
    scripted = root.query_selector(_SCRIPT) is not None
    drop_code(tree, root)
    drop_permalink_signs(content)
    with_hidden = _serialize(content)
    links = () if head.nofollow else links_in(with_hidden, url, head.resolve)
    changed = drop_hidden(content)
    landmark = mark_landmark(tree, content)
    layout = lay_out(_serialize(content) if changed or landmark is not None else with_hidden)
    needs_javascript = scripted and _is_empty_shell(content, layout.text)
    has_password = content.query_selector("input[type=password i]") is not None
    page = Page(
        url=url,
        title=head.title or next((section.heading for section in layout.sections if section.level == 1), ""),
        lang=head.lang,
        media_type=media_type,
        text=layout.text,
        main=main_spans(tree, content, landmark, layout),
        sections=layout.sections,
        terms=layout.terms,
        ids=layout.ids,
        links=links,
        canonical=head.canonical,
    )
    login_form = has_password and len(page.main_text) < _LOGIN_TEXT
    return Document(
        with_digests(page), head.noindex, head.nofollow, head.refresh_to, needs_javascript, login_form
    )


def _serialize(element: ElementNode) -> str:
    return COMMENT.sub("", element.html)


def _is_empty_shell(body: ElementNode, text: str) -> bool:
    """A short page is not enough: it has no text, says that it waits, or holds an empty application."""
    if len(text) > _LITTLE_TEXT:
        return False
    if not text:
        return body.query_selector("frame,iframe:not(noscript *),a[href]") is None
    notices = "".join("".join((notice.text or "").split()) for notice in select(body, "noscript"))
    if "".join(text.split()) == notices:
        return True
    if not notices and _PLACEHOLDER.search(text):
        return True
    return any(not (app.text or "").strip() for app in select(body, _APP_ROOT))
