"""The sites' replies here are synthetic, but for the saved WeChat pages."""

import json
import lzma

import pytest

from echolocate.core.failure import Failure, Kind
from echolocate.engines.sites import wechat
from tests.support.network import PUBLIC, Internet, TlsServer, certificate
from tests.support.reader import ARTICLE, PROSE, reader
from tests.support.server import Response
from tests.support.shared import outside

RAW = "raw.githubusercontent.com"
HOSTS = ("github.com", "api.github.com", RAW, "arxiv.org", "mp.weixin.qq.com")
REPO = "https://github.com/owner/tool"
API = "/repos/owner/tool"
PAPER = f"""<html><head><title>Echoes</title></head><body><nav>Report an issue</nav><article class="ltx_document">
<h1>Echoes</h1><p>{PROSE * 2}</p></article></body></html>"""


@pytest.fixture
def web(tmp_path, monkeypatch):
    path, context = certificate(tmp_path, *HOSTS)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    with TlsServer(context) as server:
        server.internet = Internet(monkeypatch, tls_server=server)
        server.internet.names = {host: [PUBLIC] for host in HOSTS}
        yield server


@pytest.fixture
async def read(web):
    async with reader() as made:
        yield made


def post(login, day, body, **more):
    return {"user": login and {"login": login}, "created_at": f"2026-03-{day:02}T10:00:00Z", "body": body, **more}


async def test_a_github_file_is_untouched(read, web):
    web.on("/owner/tool/main/docs/index.html", b"<html><p>git add .</p></html>\n")
    document = await read(f"{REPO}/blob/main/docs/index.html#L1")
    assert (document.content, document.title) == ("<html><p>git add .</p></html>\n", "owner/tool: docs/index.html")
    assert (document.url, web.internet.looked_up) == (f"{REPO}/blob/main/docs/index.html", [RAW])


async def test_a_readme_of_any_name(read, web):
    web.on(f"{API}/readme", b"Tool\n====\n\nSee [the guide](docs/guide.md).")
    assert (await read(f"{REPO}.git")).links[0].url == f"{REPO}/blob/HEAD/docs/guide.md"


@pytest.mark.parametrize("address", ["93.184.216.99", "0.0.0.0"])
async def test_a_raw_host_that_hangs_or_is_poisoned_gives_way_to_the_api(read, web, address):
    web.internet.names[RAW], web.internet.dead = [address], {address}
    web.on(f"{API}/contents/a.py", b"print(1)")
    assert (await read(f"{REPO}/blob/main/a.py", timeout=15)).content == "print(1)"
    assert "0.0.0.0" not in web.internet.dialled


async def test_a_folder_with_its_readme(read, web):
    kinds = {"README.md": "file", "__init__.py": "file", "io": "dir"}
    entries = [{"name": n, "path": f"src/{n}", "type": k, "html_url": f"{REPO}/x/{n}"} for n, k in kinds.items()]
    web.on(f"{API}/contents/src", entries)
    web.on("/owner/tool/main/src/README.md", b"The source.")
    document = await read(f"{REPO}/tree/main/src")
    assert [link.text for link in document.links] == ["io/", "README.md", "__init__.py"]
    assert document.content.endswith("\n\nThe source.")


async def test_a_pull_request_with_its_replies_in_order(read, web):
    facts = {"title": "Fix it", "number": 7, "state": "closed", "comments": 1, "pull_request": {"merged_at": "x"}}
    web.on(f"{API}/issues/7", post("author", 1, "One\r\nTwo", **facts))
    web.on(f"{API}/issues/7/comments", [post(None, 4, "Thanks", html_url=f"{REPO}/pull/7#issuecomment-9")])
    web.on(f"{API}/pulls/7/comments", [post("keeper", 2, "Why?", path="a.py", author_association="OWNER")])
    web.on(
        f"{API}/pulls/7/reviews", [post("keeper", 2, "", state="COMMENTED"), post("keeper", 3, "", state="APPROVED")]
    )
    document = await read(f"{REPO}/pull/7")
    assert document.content.split("\n\n") == [
        *("# Fix it #7", "Pull request, merged. Opened by author, 2026-03-01.", "One\nTwo"),
        *("## keeper (owner), 2026-03-02, on `a.py`", "Why?", "## keeper, 2026-03-03, approved"),
        *("## ghost, 2026-03-04", "Thanks"),
    ]
    assert document.content[document.anchors["issuecomment-9"] :].startswith("## ghost")


async def test_an_endless_issue_says_where_it_was_cut(read, web):
    web.on(f"{API}/issues/7", post("author", 1, None, title="Long", number=7, state="open", comments=900))
    web.on(f"{API}/issues/7/comments", [post("fan", 2, "+1")] * 100)
    document = await read(f"{REPO}/issues/7")
    assert document.content.count("+1") == 300
    assert "first 300 replies" in document.notes[0]


@pytest.mark.parametrize("answer", [Response({}, 403), {"unexpected": 1}, [], "<p>", Response(drip=True)])
async def test_a_failed_shortcut_falls_back_to_the_page(read, web, answer):
    web.on(API, answer)
    web.on("/owner/tool/issues/7", ARTICLE)
    assert (await read(f"{REPO}/issues/7", timeout=5)).title == "Bats"


@pytest.mark.parametrize(("path", "whole_page"), [("/topics/bats", False), ("/owner/tool/wiki", False), ("/a/b", True)])
async def test_other_pages_take_no_shortcut(read, web, path, whole_page):
    web.on(path, ARTICLE)
    await read(f"https://github.com{path}", whole_page=whole_page)
    assert web.internet.looked_up == ["github.com"]


async def test_an_arxiv_abstract(read, web):
    cited = {"title": "Echoes", "author": "The Bat Group", "date": "2026/01/05", "abstract": "We time a &lt; b."}
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in cited.items())
    web.on("/abs/2601.00001", f"<html><head>{head}</head><body>Bibliographic tools</body></html>")
    document = await read("https://arxiv.org/abs/2601.00001v2")
    assert (document.title, document.published_at) == ("Echoes", "2026-01-05")
    assert "Authors: The Bat Group\n\n## Abstract\n\nWe time a < b." in document.content
    assert [link.url for link in document.links] == ["https://arxiv.org/pdf/2601.00001v2"]


@pytest.mark.parametrize(("path", "notes"), [("html/2601.00001", 0), ("pdf/2601.00001.pdf", 1)])
async def test_an_arxiv_paper_comes_from_its_html(read, web, path, notes):
    web.on("/html/2601.00001", PAPER)
    document = await read(f"https://arxiv.org/{path}")
    assert document.content == f"# Echoes\n\n{(PROSE * 2).strip()}"
    assert len(document.notes) == notes


async def test_an_arxiv_paper_without_html_is_read_as_asked(read, web):
    web.on("/pdf/hep-th/9901001", ARTICLE)
    assert (await read("https://arxiv.org/pdf/hep-th/9901001")).title == "Bats"
    assert [request.path for request in web.requests] == ["/html/hep-th/9901001", "/pdf/hep-th/9901001"]


async def test_a_short_wechat_article(read, web):
    page = """<h1 id="activity-name"> 蝙蝠 </h1><a id="js_name">夜行</a><p>微信扫一扫</p>
    <div id="js_content" style="visibility: hidden;"><p>回声定位。</p></div><script>var ct = "1767200400";</script>"""
    web.on("/s/abc", page)
    document = await read("https://mp.weixin.qq.com/s/abc")
    assert (document.content, document.published_at) == ("# 蝙蝠\n\n夜行\n\n回声定位。", "2026-01-01")


async def test_a_wechat_wall_is_a_wall_and_is_fetched_once(read, web):
    web.on("/s/abc", Response("", 302, {"Location": "/mp/wappoc_appmsgcaptcha"}))
    web.on("/mp/", "<h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p>")
    with pytest.raises(Failure) as caught:
        await read("https://mp.weixin.qq.com/s/abc")
    assert (caught.value.kind, len(web.requests)) == (Kind.BLOCKED, 2)


def test_saved_wechat_articles():
    with lzma.open(outside("corpus/pages-zh.jsonl.xz"), "rt", encoding="utf-8") as lines:
        pages = [page for page in map(json.loads, lines) if page["site"] == "mp.weixin.qq.com"]
    assert pages
    for page in pages:
        document = wechat.article(page["html"].encode(), page["url"])
        wanted, found = (set(filter(str.isalpha, text)) for text in (page["text"], document.content))
        assert wanted <= found
        assert page["text"].startswith(document.title)
        assert document.published_at
        assert "微信扫一扫" not in document.content
