import base64
import random

import pytest

from echolocate.net.url import locate
from echolocate.routing.cloud import why_not_cloud
from echolocate.routing.public_urls import secret_in
from tests.support.network import PUBLIC, Internet

PROXY = "http://proxy.lan:7890"
TRUSTS = ("auto", "named", "always")


@pytest.fixture(autouse=True)
def internet(monkeypatch):
    made = Internet(monkeypatch)
    made.names = {
        "example.com": [PUBLIC],
        "inner.example.com": [PUBLIC, "10.0.0.1"],
        "fake.example.com": ["198.18.0.5", "fc00::5"],
        "fake28.example.com": ["28.0.0.5"],
        "git.acmecorp": ["28.0.0.6"],
        "wiki": ["198.18.0.6"],
        "www.zhihu.com": ["198.18.0.7"],
        "x.com": ["127.0.0.1"],
    }
    return made


def ask(url, trust="auto", from_search=False, wall=False, proxy="off"):
    return why_not_cloud(url, trust=trust, from_search=from_search, wall=wall, proxy=proxy, environ={})


@pytest.mark.parametrize("proxy", ["off", PROXY])
@pytest.mark.parametrize(
    "host",
    """10.0.0.1 0x7f.1 [::ffff:192.168.0.1] 198.18.0.5 localhost nas.local wiki git.acmecorp inner.example.com
    10.0.0.1.nip.io me:SECRET@example.com example.com\\@10.0.0.1 999.1.1.1""".split(),
)
async def test_what_never_goes(host, proxy):
    for trust in TRUSTS:
        said = await ask(f"http://{host}/", trust, from_search=True, wall=True, proxy=proxy)
        assert "not sent to a cloud reader" in said
        assert "cloudRead" not in said
        assert "SECRET" not in said


@pytest.mark.parametrize(
    ("url", "circumstances", "allowed_from"),
    [
        ("https://example.com/a", {}, "auto"),
        (f"https://{PUBLIC}/a", {"proxy": PROXY}, "auto"),
        ("https://example.com/a", {"proxy": PROXY}, "named"),
        ("https://example.com/a", {"proxy": PROXY, "wall": True}, "auto"),
        ("https://fake.example.com/a", {}, "named"),
        ("https://fake28.example.com/a", {}, "named"),
        ("https://unknown.example.com/a", {}, "named"),
        ("https://unknown.example.com/a?token=1", {"from_search": True}, "auto"),
        ("https://www.zhihu.com/question/1", {}, "auto"),
        ("https://x.com/a", {"proxy": PROXY}, "auto"),  # poisoned here, but the proxy resolves it
        ("https://docs.google.com/a", {"proxy": PROXY}, "named"),
        ("https://mail.163.com/a", {"proxy": PROXY}, "named"),
        ("https://example.com/a?token=1", {"wall": True}, "always"),
    ],
)
async def test_the_trust_that_a_url_needs(url, circumstances, allowed_from):
    for trust in TRUSTS:
        said = await ask(url, trust, **circumstances)
        if TRUSTS.index(trust) >= TRUSTS.index(allowed_from):
            assert said == ""
        else:
            assert "set `cloudRead` to `always`" in said
            assert said.is_ours


@pytest.mark.parametrize(
    "url",
    """example.com/a?access_token=x example.com/a?X-Amz-Signature=x example.com/a?b=1&sig=x example.com/#id_token=x
    example.com/cb?code=x example.com/s/1?pwd=ab12 example.com/?next=%2Fa%3FapiKey%3Dx
    example.com/123e4567-e89b-12d3-a456-426614174000 example.com/Plan-0123456789abcdef0123456789abcdef
    docs.google.com/document/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit example.com/#k3Jd9sLq2Zx8Vb1Nm4Tt
    gist.github.com/a/0123456789abcdef0123456789abcdef github.com/a/b/raw/main/c?token=x
    example.com/k3jd9slq2zx8vb1nm4tt example.com/qzkxvbnwrtplmhgf
    mp.weixin.qq.com/s?__biz=MzA3&mid=1&pass_ticket=x mp.weixin.qq.com/s?__biz=MzA3&tempkey=MTI5Ml9hYkNkRWZHaDEyMzRx
    a1b2c3d4e5f6a7b8c9d0.example.com/""".split(),
)
def test_secrets(url):
    assert secret_in(locate(f"https://{url}"))


@pytest.mark.parametrize(
    "url",
    """mp.weixin.qq.com/s/aB3d_Ef9Gh-1JkLmN0pQrS
    mp.weixin.qq.com/s?__biz=MzA3MzI4MjgzMw==&mid=2650912345&idx=1&sn=0123456789abcdef0123456789abcdef#rd
    www.zhihu.com/question/19551234/answer/1923456789012345678 x.com/a/status/1923456789012345678
    medium.com/@a/how-bats-find-their-way-in-2026-3f9a1c7b2d4e www.youtube.com/watch?v=aB3dEf9Gh1J
    github.com/a/b/commit/0123456789abcdef0123456789abcdef01234567 www.bilibili.com/video/BV1xK4y1a7Qz
    example.com/docs/XMLHttpRequestEventTarget/getElementsByTagNameNS example.com/api/WebGL2RenderingContext
    example.com/wiki/List_of_iOS_and_macOS_APIs_in_the_USA example.com/%E8%9D%99%E8%9D%A0%E5%9B%9E%E5%A3%B0%E5%AE%9A
    example.com/2026/01/05/what-is-an-access-token.html?keyword=secret&page=2#internationalization
    example.com/a?utm_source=k3Jd9sLq2Zx8Vb1Nm4Tt www.reddit.com/r/bats/comments/1abc2de/why_do_bats_click/
    example.com/news/202601/t20260105_1234567.html""".split(),
)
def test_public_identifiers_are_no_secrets(url):
    assert secret_in(locate(f"https://{url}")) == ""


@pytest.mark.parametrize("encode", [base64.urlsafe_b64encode, base64.b16encode, base64.b32encode])
def test_random_tokens_are_noticed(encode):
    chance = random.Random(1)
    tokens = [encode(chance.randbytes(20)).decode() for _ in range(1000)]
    assert sum(not secret_in(locate(f"https://example.com/{token}")) for token in tokens) <= 10
