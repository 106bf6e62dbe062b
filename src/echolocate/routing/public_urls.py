"""What a URL's own text tells: whether its site is well known, and whether a part of it could be a secret."""

from __future__ import annotations

import re
from urllib.parse import unquote

from echolocate.core.note import Note
from echolocate.net.url import Url
from echolocate.text.urls import within, without_tracking

# Hosts of private documents are left out: Google Docs, Notion, Feishu, Yuque, Dropbox, Slack and the like.
_WELL_KNOWN = """
    wikipedia.org wikimedia.org wiktionary.org archive.org github.com gitlab.com stackoverflow.com stackexchange.com
    superuser.com serverfault.com askubuntu.com reddit.com ycombinator.com medium.com substack.com dev.to quora.com
    x.com twitter.com youtube.com linkedin.com facebook.com instagram.com threads.net tiktok.com bsky.app imdb.com
    amazon.com ebay.com producthunt.com docs.rs go.dev python.org rust-lang.org nodejs.org
    developer.mozilla.org w3.org ietf.org readthedocs.io learn.microsoft.com developer.apple.com developer.android.com
    developers.google.com cloud.google.com scholar.google.com openai.com anthropic.com deepseek.com kaggle.com
    leetcode.com arxiv.org openreview.net doi.org nature.com science.org sciencedirect.com springer.com wiley.com
    ieee.org acm.org ssrn.com researchgate.net ncbi.nlm.nih.gov nytimes.com wsj.com ft.com bloomberg.com reuters.com
    apnews.com bbc.com bbc.co.uk cnn.com theguardian.com washingtonpost.com economist.com forbes.com cnbc.com
    techcrunch.com theverge.com wired.com arstechnica.com scmp.com qiita.com zenn.dev
    mp.weixin.qq.com news.qq.com new.qq.com zhihu.com weibo.com weibo.cn bilibili.com douban.com xiaohongshu.com
    douyin.com toutiao.com baike.baidu.com baijiahao.baidu.com tieba.baidu.com zhidao.baidu.com csdn.net juejin.cn
    cnblogs.com jianshu.com segmentfault.com oschina.net gitee.com v2ex.com linux.do sspai.com 36kr.com huxiu.com
    ithome.com infoq.cn 51cto.com leetcode.cn nowcoder.com cloud.tencent.com developer.aliyun.com help.aliyun.com
    thepaper.cn caixin.com jiemian.com sina.com.cn sina.cn sohu.com 163.com ifeng.com people.com.cn xinhuanet.com
    news.cn cctv.com xueqiu.com eastmoney.com smzdm.com dianping.com jd.com taobao.com cnki.net
""".split()
# Their subdomains that hold a user's own things.
_PERSONAL = re.compile(r"(?:^|\.)(?:mail|gist|chat|drive|pan|console|accounts?|passport|corp|internal|admin|share)\.")

# Public identifiers that look random, by site. Each pattern is matched in the path and query.
_PUBLIC_IDS = {
    "mp.weixin.qq.com": r"^/s/[\w-]{22}(?![\w-])|(?<=[?&])(?:__biz|mid|idx|sn|chksm)=[^&]*",
    "github.com": r"/(?:commits?|blob|tree|blame|raw|compare)/[0-9a-f.]{7,83}(?!\w)|/GHSA(?:-\w{4}){3}",
    "gitlab.com": r"/(?:commits?|blob|tree|blame|raw)/[0-9a-f]{7,40}(?!\w)",
    "gitee.com": r"/(?:commits?|blob|tree|blame|raw)/[0-9a-f]{7,40}(?!\w)",
    "youtube.com": r"(?<=[?&])v=[\w-]{11}|/channel/UC[\w-]{22}",
    "xiaohongshu.com": r"^/(?:explore|discovery/item|user/profile)/[0-9a-f]{24}",
    "163.com": r"/article/[0-9A-Z]{16}\.html",
    "qq.com": r"^/rain/a/\w{16}",
    "sina.com.cn": r"/doc-\w+\.shtml",
    "infoq.cn": r"^/(?:article|news)/\w{20,25}(?!\w)",
    "qiita.com": r"/items/[0-9a-f]{20}(?!\w)",
    "ft.com": r"^/content/[0-9a-f-]{36}",
    "apnews.com": r"^/article/[\w-]+",
    "sciencedirect.com": r"/pii/\w{17}",
}
_SECRET_NAME = re.compile(
    r"[?&;#](?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credentials?|ticket|sess(?:ion)?_?id|(?:api|access)_?key)"
    r"|(?:[\w.-]*[_.-])?(?:key|sig|sign|auth|authorization|pwd|pass|code|otp|jwt|sid|session|invite|hmac|sk))=[^&;#]",
    re.IGNORECASE,
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_RANDOM_LENGTH = 16
_LONGEST_NUMBER = 20  # digits; the ids of posts on X, Zhihu and Juejin have 19


def is_well_known(host: str) -> bool:
    return within(host, _WELL_KNOWN) and not _PERSONAL.search(host)


def secret_in(url: Url) -> str:
    """What in the URL could be a secret, without quoting it; "" if nothing could."""
    text = f"{url.path}?{'&'.join(without_tracking(url.query))}"
    for site, public_id in _PUBLIC_IDS.items():
        if within(url.host, [site]) and not _PERSONAL.search(url.host):
            text = re.sub(public_id, "", text)
    text = unquote(f"{text}#{url.fragment}")
    if _SECRET_NAME.search(text):
        return Note("a parameter named like a key, a token or a signature", "名称像密钥、令牌或签名的参数")
    text = f"{url.host}/{text}" if "xn--" not in url.host else text
    if _UUID.search(text) or any(map(_holds_token, re.findall(r"[A-Za-z0-9_-]+", text))):
        return Note("a long random part", "一长串随机字符")
    return ""


def _holds_token(run: str) -> bool:
    """Whether a run of letters, digits, `-` and `_` is a token rather than words and numbers."""
    if len(run) < _RANDOM_LENGTH:
        return False
    words = re.split("[_-]", run)
    if any(_is_token(word) for word in words if len(word) >= _RANDOM_LENGTH):
        return True
    # Base64url has `-` and `_` in it, so no one of its words need be long. Unlike a slug, it mixes its cases.
    mixed = "".join(word for word in words if re.search("[a-z0-9][A-Z]|[A-Z]{2}[a-z]", word))
    return len(mixed) >= _RANDOM_LENGTH and _is_choppy(mixed, 3.0)


def _is_token(word: str) -> bool:
    if word.isdigit():
        return len(word) > _LONGEST_NUMBER
    if word.islower() or word.isupper():  # hexadecimal, digits among the letters, or unpronounceable
        return bool(re.search(r"^[0-9a-f]+$|[a-z][0-9]+[a-z]|[^aeiouy0-9]{7}", word.lower()))
    return _is_choppy(word, 3.5)


def _is_choppy(word: str, mean_length: float) -> bool:
    """Whether it changes between digits, capitals and small letters far more often than `camelCase2` does."""
    return len(word) < mean_length * len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", word))
