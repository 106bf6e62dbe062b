"""WeChat articles: a few paragraphs, hidden until scripts run, in megabytes of scripts."""

from __future__ import annotations

import re
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from echolocate.engines.kit import Document, iso_date
from echolocate.engines.sites._declare import site_reader

if TYPE_CHECKING:
    from echolocate.engines.local._http.session import Session
    from echolocate.net.url import Url

HOSTS = ("mp.weixin.qq.com",)
_BEIJING = 8 * 3600


async def read(visit: Session, location: Url) -> Document | None:
    if location.path != "/s" and not location.path.startswith("/s/"):
        return None
    _, page = await visit.get(location._replace(fragment=""))
    return await visit.workers.run(article, page.body, page.url) if page.status == 200 else None


def article(body: bytes, url: str) -> Document | None:
    """None for a page that holds no article, such as a captcha or a notice of deletion."""
    from selectolax.lexbor import LexborHTMLParser

    from echolocate.extraction.formats.html.extract import extract_html

    tree = LexborHTMLParser(body)
    content = tree.css_first("#js_content")
    if content is None or not content.text(strip=True):
        return None
    title, account = (
        " ".join(node.text().split()) if (node := tree.css_first(selector)) else ""
        for selector in ("#activity-name", "#js_name, #post-user")
    )
    html = f"<h1>{escape(title)}</h1><p>{escape(account)}</p><div>{content.inner_html}</div>"
    created = re.search(rb'\bvar ct = "(\d{10})"', body)
    published = iso_date(int(created[1]) + _BEIJING) if created else None
    return replace(extract_html(html, url, whole_page=True), title=title, published_at=published)


ENGINES = (site_reader("WeChat", HOSTS, r"/s(?:/|$)", read),)
