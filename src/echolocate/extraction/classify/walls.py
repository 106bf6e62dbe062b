"""Bot checks and refusals, by their wording, markup and addresses."""

from __future__ import annotations

import re
from typing import NamedTuple

from echolocate.extraction.classify.evidence import FEW_WORDS, LONG, SHORT, TINY, Evidence


class Wall(NamedTuple):
    name: str
    titles: str = ""
    """Matches a whole title, or a whole part of one."""
    phrases: str = ""
    """Matches at the start of a sentence."""
    markup: str = ""
    """Found in the challenge page's HTML, but not in the ordinary pages that the same vendor guards."""
    address: str = ""
    """Found in the address that the wall redirects to."""


_WALLS = (
    Wall(
        "Cloudflare",
        titles="just a moment|attention required",
        phrases=r"enable javascript and cookies to continue|checking (?:if the site connection|your browser before)"
        r"|verify(?:ing)? you are human(?: by completing|\. this may take)|sorry, you have been blocked"
        r"|\S+ needs to review the security of your connection|performing security verification"
        r"|this website (?:is using|uses) a security service to protect|the owner of this website .{0,80}has banned"
        r"|正在验证您是否是真人|请完成以下操作，验证您是真人|\S+ 需要先检查您的连接的安全性",
        markup=r"_cf_chl_opt|cf-browser-verification|/cdn-cgi/challenge-platform/h/\w/orchestrate",
    ),
    Wall(
        "WeChat",
        phrases="当前环境异常|环境异常$|完成验证后即可继续访问|访问过于频繁，请用微信扫描|请在微信客户端打开链接",
        markup="secitptpage/(?:template/)?verify",
        address=r"mp\.weixin\.qq\.com/mp/wappoc_appmsgcaptcha",
    ),
    Wall(
        "Zhihu",
        phrases="您当前请求存在异常|系统监测到您的网络环境存在异常",
        markup='id="zh-zse-ck"',
        address=r"zhihu\.com/account/unhuman",
    ),
    Wall(
        "Reddit",
        phrases="you've been blocked by network security|whoa there, pardner"
        "|your request has been blocked due to a network policy",
    ),
    Wall(
        "Akamai",
        phrases=r"you don't have permission to access \"?http|reference #\d+\.[0-9a-f]+\.\d+",
        markup="sec-if-cpt-container|bm-verify=",
    ),
    Wall(
        "DataDome",
        phrases="please enable js and disable any ad blocker",
        markup=r"(?:geo|ct)\.captcha-delivery\.com",
    ),
    Wall(
        "Baidu",
        titles="百度安全验证",
        address=r"wappass\.baidu\.com/static/captcha",
    ),
    Wall("Sogou", phrases="此验证码用于确认这些请求是您的正常行为", address=r"sogou\.com/antispider"),
    Wall(
        "HUMAN",
        titles="access to this page has been denied",
        phrases="press (?:&|and) hold to confirm|access to this page has been denied",
        markup='id="px-captcha"',
    ),
    Wall(
        "Imperva",
        titles="pardon our interruption",
        phrases="(?:request unsuccessful. )?incapsula incident id|as you were browsing,? something about your browser",
        markup=r"_incapsula_resource\?(?:cwudnsai|swudnsai)|incapsula incident id",
    ),
    Wall("AWS WAF", markup=r"window\.gokuprops|awswafintegration\.checkforcerefresh"),
    Wall(
        "Amazon",
        titles="robot check",
        phrases="sorry, we just need to make sure you're not a robot",
        markup="/errors/validatecaptcha",
    ),
    Wall("Google", phrases="our systems have detected unusual traffic", address=r"google\.[a-z.]+/sorry/"),
    Wall("Anubis", titles="making sure you're not a bot", markup='id="anubis_challenge"'),
    Wall("Vercel", titles="vercel security checkpoint"),
    Wall("Fastly", titles="client challenge"),
    Wall("DDoS-Guard", titles="ddos-guard"),
    Wall("Sucuri", titles="sucuri website firewall", markup="sucuri_cloudproxy_js"),
    Wall("Kasada", markup=r"kpsdk\.now"),
    Wall(
        "Alibaba Cloud",
        titles="滑动验证页面",
        phrases="为了更好的访问体验，请进行验证|亲，请拖动下方滑块",
        markup=r"aliyun_waf_aa|acw_sc__v2|var arg1='[0-9a-f]{40}'",
        address="/_____tmd_____/punish",
    ),
    Wall("Jiasule", markup="__jsl_clearance"),
    Wall("SafeLine", markup=r"/\.safeline/"),
)

UNKNOWN_WALL = Wall(
    "",
    titles="access denied|(?:403 )?forbidden|(?:request|access) (?:rejected|blocked)|blocked|(?:429 )?too many requests"
    "|请稍候|請稍候|un instant|un momento|nur einen moment|один момент|しばらくお待ちください|잠시만 기다리십시오"
    "|(?:human|bot|security) (?:verification|check)|captcha|verification required|are you (?:a )?(?:robot|human)"
    "|(?:安全|人机|访问|滑动|滑块)验证|验证码(?:中间页)?|访问(?:被拒绝|受限|异常)"
    "|禁止访问|拒绝访问|доступ (?:ограничен|запрещ[её]н)",
    phrases=r"(?:please )?(?:verify|confirm|prove) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)"
    r"|(?:please )?(?:complete|solve) the (?:security check|captcha)(?: below)?(?: to (?:continue|access|proceed)|\W*$)"
    r"|we(?:'ve| have) detected unusual (?:activity|traffic)|the requested url was rejected|checking your browser"
    r"|your (?:ip(?: address)?|request|access) (?:has been|was) (?:temporarily )?(?:blocked|denied|banned)"
    r"|(?:请|請)(?:先)?(?:完成|进行|進行)(?:下方|以下)?(?:安全|人机|人機)?(?:验证|驗證)|请?(?:按住|拖动|向右滑动)滑块"
    r"|您?的?(?:访问|请求|操作)(?:过于|太)频繁|您的(?:访问|请求|ip)(?:已被|被|存在)(?:拦截|阻断|限制|异常)"
    r"|(?:(?:sorry|unfortunately)\W+)?(?:this|the|our) \w+ is(?: not |n't | un)available in your (?:region|country)"
    r"|(?:很?抱歉\W*)?(?:[该此本]\w{2}在)?[您你]所在的?(?:国家或)?(?:地区|国家)(?:暂时?)?(?:无法|不可|不支持)"
    r"|ロボットではないことを|подтвердите, что (?:вы не робот|запросы отправляли вы)"
    r"|bitte bestätigen sie, dass sie (?:ein mensch|kein roboter)|(?:veuillez )?confirme[rz] que vous (?:êtes|n'êtes)"
    r"|(?:verifica|verifique|confirma) que (?:eres|es|no eres) (?:un )?(?:humano|robot)",
)
_WALL_WORDS = r"verif|secur|check|block|denied|access|human|robot|moment|sorry|available|验证|驗證|访问|异常|提示"


def known_wall(page: Evidence) -> str:
    """The name of the vendor whose wall it is, or ""."""
    if page.headers.get("cf-mitigated") == "challenge":
        return "Cloudflare"
    if page.headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return "AWS WAF"
    return next((wall.name for wall in _WALLS if page.size < LONG and is_behind(page, wall)), "")


def is_behind(page: Evidence, wall: Wall) -> bool:
    is_error = (page.status or 200) >= 400
    if wall.address and re.search(wall.address, page.url.lower()):
        return True
    titled, phrases = page.is_titled(wall.titles), page.says(wall.phrases)
    if not (is_error or titled or phrases) and page.size >= FEW_WORDS:
        return False  # markup alone would not be enough, and it is slow to search
    marked = bool(wall.markup and re.search(wall.markup, page.markup) and not re.search(wall.markup, page.text.lower()))
    signs = marked + titled + min(phrases, 2)
    if is_error:
        return signs >= 1
    if page.is_file and not phrases:
        return False
    is_article = page.headline and not re.search(_WALL_WORDS, page.headline) and page.size > 1.5 * FEW_WORDS
    if is_article and not (marked or titled):
        return False
    if page.has_a_subject and not titled:
        return (signs >= 2 and page.size < TINY) or (marked and page.size < FEW_WORDS)
    if signs >= 2:
        return page.size < SHORT or titled
    return signs == 1 and page.size < (TINY if phrases else FEW_WORDS)
