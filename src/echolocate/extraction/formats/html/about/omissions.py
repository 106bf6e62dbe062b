"""What belongs to a page but is not in its text: frames, files, videos, attachments and a paywalled rest."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import unquote

from echolocate.core.document import Omission
from echolocate.core.tree import IMAGE
from echolocate.extraction.formats.html.about.metadata import Metadata
from echolocate.extraction.formats.html.page import Block, Embed, ParsedPage
from echolocate.text.markdown import absolute

_MAX_LISTED = 10  # of one kind
_NEAR = 12  # blocks after the text, where its attachments and notices may still be
_TOUCHING = 4  # blocks
_LITTLE_TEXT = 400  # characters; with less, a page is there for what it embeds
_LONGEST_TEASER = 4000  # bytes
_MAX_LINE = 400  # characters of a line that offers files

_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|wps|et|ofd|csv|rtf|epub|zip|rar|7z)(?:$|[?#&\s(（])", re.I)
_VIEWED_FILE = re.compile(r"[?&](?:file|url|src)=([^&#]+)")
_PLAYER = re.compile(
    r"youtu\.?be|vimeo|bilibili|youku|v\.qq\.com|iqiyi|douyin|tiktok|dailymotion|wistia|brightcove|vidyard|loom\.com"
    r"|jwplatform|twitch|ted\.com|soundcloud|spotify|podcast|player|videopress|cloudflarestream|/videos?/|\.(?:mp4|webm|m3u8|mp3|swf|flv)\b"
)
_FURNITURE = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adsystem|pos\.baidu|\bads?\b|\badserv|captcha|challenge|incapsula"
    r"|facebook\.com/(?:\S+/)?plugins/(?:like|share|page|comments)|twitter\.com/widgets|disqus|giscus|utteranc|ghbtns"
    r"|buywithprime|newsletter|subscribe|signup|login|consent|cookie|tracking|pixel|\blikes?\b|\bshare\b|\bchat|\.(?:svg|png|gif)$"
)
_ATTACHMENT_LABEL = re.compile(
    r"\W{0,2}(?:(?:相关|相關|文件)?附件|(?:相关|相關)?(?:文件|文档|资料|表格|檔案)下[载載]"
    r"|attachments?\b|attached files?\b|downloads\W*$)",
    re.IGNORECASE,
)
_ATTACHMENT_NAMES = re.compile(r"attach|fujian|\battnm\b|annex", re.IGNORECASE)
_PAYWALL_NOTICE = re.compile(
    r"(?:subscribe|sign (?:in|up)|log ?in|register|upgrade|become a \w+|(?:create an?|start (?:a|your)) [\w -]{0,30})"
    r"[\w ,]{0,30} to (?:(?:continue|keep) reading|read (?:on|the (?:full|rest|whole))|(?:read|unlock) this)"
    r"|to (?:continue|keep) reading[\w ,]{0,30}(?:subscri|sign (?:in|up)|log ?in|regist)|keep reading with a"
    r"|(?:article|story|post|content) is (?:only )?(?:(?:available|reserved|exclusive) )?(?:only )?(?:for|to) "
    r"(?:our )?(?:paid |paying |premium )?(?:subscribers|members)|reached (?:your|the) [\w ]{0,20}article limit"
    r"|(?:订阅|訂閱|付费|付費|登录|登入|购买|开通|開通|成为).{0,12}"
    r"(?:继续阅读|繼續閱讀|(?:阅读|閱讀|查看|解锁|解鎖)(?:全文|全部内容|完整))"
    r"|[试試][读讀].{0,4}[结結]束|(?:剩余|剩餘|还有) ?\d+ ?%.{0,6}(?:未[读讀]|[内內]容)"
    r"|(?:会员|會員|订户|付费用户)专享(?:文章|内容)"
    r"|réservée? aux abonnés|exclusiv[oa] para (?:suscriptores|assinantes)|有料会員限定"
)
_LOAD_MORE = re.compile(
    r"\s*(?:load more(?: (?!comments|reviews)\w+)?"
    r"|(?:show|view|see) more (?:results|products|items|posts|replies|answers)"
    r"|(?:点击|點擊)?(?:加载|載入)更多)\W{0,4}",
    re.IGNORECASE,
)
_NEXT_PAGE = re.compile(r"\s*(?:next page|下一?[页頁])\W{0,4}", re.IGNORECASE)
_HIDDEN_IN_POST = re.compile(r"隐藏内容请回复|回复可见|隱藏內容請回復|回覆可見")


def pages(page: ParsedPage, metadata: Metadata, chosen: Sequence[int], *, is_thread: bool) -> Omission | None:
    """Further pages, unless the pager is far from the text, and so turns the pages of its comments or teasers."""
    following, unproven = metadata.pager
    if not chosen or (following and is_thread):
        return following
    first, last = min(chosen), max(chosen)
    if following:
        places = _places_of(page, following.url or "", metadata.base)
        is_near = any(first - _NEAR <= place <= last + 2 * _NEAR for place in places)
        return following if is_near or not places else None
    for url in unproven[:_MAX_LISTED]:
        places = _places_of(page, url, metadata.base)
        is_near = any(abs(place - last) <= _NEAR for place in places)
        labels = () if places else _labels_of_asides(page, last - _NEAR, last + _NEAR)
        if is_near or any(map(_NEXT_PAGE.fullmatch, labels)):
            return Omission("pages", url=url)
    return Omission("pages") if _ends_with_more(page, last) else None


def _labels_of_asides(page: ParsedPage, first: int, last: int) -> list[str]:
    """The words of each button and each entry of a menu between two blocks."""
    parts = (content for _, content, _, index in page.asides if first <= index <= last)
    return [run[0] for part in parts if isinstance(part, ParsedPage) for block in part.blocks for run in block.runs]


def _places_of(page: ParsedPage, url: str, base: str) -> list[int]:
    """The short blocks that link to the address."""
    name = url.rstrip("/").rpartition("/")[2].rpartition("?")[2][-6:]
    return [
        index
        for index, block in enumerate(page.blocks)
        if len(block.text) < 100 and any(name in link and absolute(link, base) == url for _, _, link in block.runs)
    ]


def _ends_with_more(page: ParsedPage, last: int) -> bool:
    """Whether the text ends at a button or a pager that only a script obeys."""
    near = range(max(last - 2, 0), min(last + _TOUCHING, len(page.blocks)))
    labels = _labels_of_asides(page, near.start, near.stop)
    for block in map(page.blocks.__getitem__, near):
        if any(link.startswith(("javascript:", "#")) and _NEXT_PAGE.fullmatch(text) for text, _, link in block.runs):
            return True
        labels.append(block.text)
    return any(_LOAD_MORE.fullmatch(label) for label in labels)


def embedded(page: ParsedPage, metadata: Metadata, chosen: Sequence[int]) -> list[Omission]:
    """The frames, files and players amid the chosen text, or anywhere on a page that has little text."""
    size = sum(len(page.blocks[index].text) for index in chosen[:_LITTLE_TEXT])
    embeds = [embed for embed in page.embeds if not embed.box.is_in_landmark]
    if size >= _LITTLE_TEXT:
        first, last = min(chosen), max(chosen)
        embeds = [embed for embed in embeds if first - 2 <= embed.block <= last + 1]
    found = list(dict.fromkeys(filter(None, (_omission_of(embed, metadata.base) for embed in embeds))))
    if metadata.is_video and not any(omission.kind == "video" for omission in found):
        found.append(Omission("video"))  # a script sets the player up
    if chosen and size < _LITTLE_TEXT:
        found += _pictures(page, metadata.base, chosen)
    return found[:_MAX_LISTED]


def _pictures(page: ParsedPage, base: str, chosen: Sequence[int]) -> list[Omission]:
    """A notice is often a line or two, and then pictures of its pages, each in a paragraph of its own."""
    first, last = min(chosen), max(chosen)
    urls = []
    for _, address, box, block in page.asides:
        is_alone = box.tag in ("p", "figure", "center") and box.start == box.end
        if isinstance(address, str) and is_alone and first <= block <= last + 1 and not box.is_in_landmark:
            urls.append(absolute(address[:2000], base))
    return [Omission("images", url=url) for url in dict.fromkeys(urls) if url]


def _omission_of(embed: Embed, base: str) -> Omission | None:
    attributes = embed.attributes
    sources = (attributes.get(name) or "" for name in ("data-src", "data-lazy-src", "src", "data"))
    url = next(filter(None, (absolute(source.strip()[:2000], base) for source in sources if source.strip())), "")
    if embed.tag in ("video", "audio"):
        is_decoration = "controls" not in attributes and ("loop" in attributes or "muted" in attributes)
        return None if is_decoration else Omission("video", url=url or None)
    is_tiny = any(attributes.get(side) in ("0", "1", "0px", "1px") for side in ("width", "height"))
    if not url or is_tiny:
        return None
    viewed = _VIEWED_FILE.search(url)
    if viewed and _FILE.search(inner := unquote(viewed[1])):
        return Omission("file", url=absolute(inner, url) or url)
    if _FILE.search(url) or attributes.get("type") == "application/pdf":
        return Omission("file", url=url)
    address = url.partition("?")[0].lower()
    if _PLAYER.search(address):
        return Omission("video", url=url)
    if _FURNITURE.search(f"{attributes.get('class')} {attributes.get('id')} {address}".lower().replace("_", "-")):
        return None
    return Omission("frame", url=url)


def find_attachments(page: ParsedPage, chosen: Sequence[int]) -> dict[int, list[str]]:
    """The blocks that offer the text's own files, with their links. A label such as 附件 comes with none.

    A file that a sentence merely cites is no attachment.
    """
    if not chosen:
        return {}
    found: dict[int, list[str]] = {}
    label = None
    last = end = max(chosen)
    for index in range(min(chosen), len(page.blocks)):
        block = page.blocks[index]
        if index > end + _NEAR:
            break
        if len(block.text) > _MAX_LINE:
            label = None
            continue
        is_labelled = _ATTACHMENT_LABEL.match(block.text) is not None
        links = _file_links(block, is_offered=is_labelled or label is not None)
        if links and not block.box.is_in_landmark:
            is_alone = index <= last + 2 and len(block.text) < 15 + sum(
                len(text) for text, _, link in block.runs if link
            )
            is_named = _ATTACHMENT_NAMES.search(f"{block.names} {block.box.names}")
            if is_labelled or label is not None or is_named or (is_alone and index >= last - _NEAR):
                found[index] = links
                end = max(end, index)
                if label is not None:
                    found.setdefault(label, [])
                continue
        label = index if is_labelled and len(block.text) < 30 else None
    return found


def _file_links(block: Block, *, is_offered: bool) -> list[str]:
    """A download script's address may not name the file, but then the link's text does, or a label offers it."""
    links = [(link, text) for text, style, link in block.runs if link and style != IMAGE]
    return [link for link, text in links if _FILE.search(f"{link} {text}") or (is_offered and "?" in link)]


def attached(attachments: dict[int, list[str]], base: str) -> list[Omission]:
    urls = dict.fromkeys(filter(None, (absolute(link, base) for links in attachments.values() for link in links)))
    if len(urls) > _MAX_LISTED:
        return [Omission("attachment", len(urls))]
    return [Omission("attachment", url=url) for url in urls]


def paywall(page: ParsedPage, metadata: Metadata, chosen: Sequence[int]) -> Omission | None:
    """Many sites declare an article closed and send all of it, so the declaration counts only beside a short text."""
    if not chosen:
        return None
    texts = [page.blocks[index].text for index in chosen]
    last = max(chosen)
    around_end = (block.text for block in page.blocks[max(last - _NEAR, 0) : last + _NEAR])
    whole = "\n".join(texts)
    if (
        (metadata.is_paywalled and len(whole.encode(errors="replace")) < _LONGEST_TEASER)
        or any(5 < len(text) < 300 and _PAYWALL_NOTICE.search(text.lower()) for text in around_end)
        or (not whole.isascii() and _HIDDEN_IN_POST.search(whole))
    ):
        return Omission("paywall")
    return None
