"""Notices in place of a page: it is missing, the site is down, or it wants a login, consent or a newer browser."""

from __future__ import annotations

import re

from echolocate.extraction.classify.evidence import FEW_WORDS, LONG, TINY, Evidence, is_sentence, lowered, text_size

_CONSENT_TITLES = (
    r"before you continue|bevor (?:sie|du) (?:zu|fortf)|avant (?:d'accéder|de continuer)|prima di continuare"
    r"|antes de (?:ir a|contin)|(?:在)?继续(?:使用|前往|访问).{0,20}之?前|在[您你]继续|繼續(?:使用|前往).{0,20}之?前"
)
_CONSENT_PHRASES = (
    r"(?:we|this (?:web)?site|our (?:web)?site)(?: and our (?:\w+ ){0,2}partners)? uses? cookies"
    r"|we and our (?:\w+ ){0,2}partners (?:store|process|use)|wir (?:verwenden|nutzen) cookies"
    r"|nous utilisons des cookies|(?:usamos|utilizamos) cookies|(?:我们|我們|本网站|本網站)[会會]?使用 ?cookie"
)
_CONSENT_ADDRESS = r"//(?:consent\.(?:google|youtube|yahoo)|guce\.(?:yahoo|aol|oath))\.[a-z.]+/|//myprivacy\.dpgmedia\."
_CONSENT_WORDS = (
    r"cookie|consent|tracking|privacy|personali[sz]|partners|accept|reject|\bads\b|settings|preferences|options"
    r"|your data|datenschutz|akzeptier|confidentialité|privacidad|隐私|隱私|同意|接受|拒绝|个性化|设置"
)
_COOKIES = r"cookie|クッキー|쿠키|куки|çerez|eväste|ciastecz|\bsütik|\bkakor|informasjonskaps|คุกกี้|ملفات تعريف الارتباط"
"""Most languages have borrowed the word."""
_BUTTON = r"""<button|<input\b[^<>]{0,300}type=["']?(?:submit|button)|role=["']?button"""
_POLICY_WORDS = r"cookie|privacy|policy|terms|datenschutz|隐私|隱私|政策"

_OLD_BROWSER = (
    r"(?:(?:sorry|oops)\W+)?(?:(?:it (?:looks|seems) like )?(?:your|this) (?:web )?browser(?: version)? is(?:n't| not"
    r"| no longer)? (?:out[ -]of[ -]date|outdated|too old|(?:un)?supported)|you(?: are|'re) using an? (?:outdated"
    r"|unsupported|old) (?:web )?browser|(?:unsupported|outdated) browser|browser (?:not supported|out of date)"
    r"|(?:please )?(?:update|upgrade) your (?:web )?browser)"
    r"|(?:很?抱歉\W*)?(?:[您你]的?)?(?:当前|正在)?(?:使用的)?[浏瀏][览覽]器(?:的?版本)?(?:过低|過低|太低|过旧|太旧|已过时|不受支持)"
    r"|请(?:升级|更新)(?:[您你]的)?浏览器"
)
_BROWSER_WORDS = r"browser|chrome|firefox|safari|\bedge\b|explorer|up(?:grade|date)|experience|[浏瀏][览覽]器|升级|体验"

_OUTAGE_TITLES = (
    r"(?:(?:http |error )?5\d\d\W*)?(?:bad gateway|gateway time-?out|service (?:temporarily )?unavailable"
    r"|internal server error)|(?:site |website )?(?:under|down for) maintenance|account suspended|database error"
    r"|(?:网站|站点|系统)(?:暂时无法访问|(?:正在)?(?:升级)?维护中|已?(?:暂停|关闭))"
)
_OUTAGE_PHRASES = (
    r"error establishing a database connection|this (?:account|site|website) has been suspended"
    r"|the server (?:is temporarily unable to service|encountered an internal error)"
    r"|(?:该|此|本|您的|您访问的)(?:网站|站点|域名).{0,20}(?:未.{0,16}备案|已被?(?:管理员)?(?:暂停|关闭|停止))"
)

_MISSING_TITLES = (
    r"(?:oops\W+|sorry\W+)?(?:(?:http |error )?(?:404|410)(?: error)?\W*)?"
    r"(?:(?:(?:page|file|article|post|content) )?not found|(?:that |this )?page (?:can't|cannot|could not) be found)?"
    r"(?:\W*404\)?)?|(?:404\W*)?(?:错误)?(?:(?:页面|网页|文章|内容|頁面|網頁)(?:不存在|未找到|找不到|已删除|没有?找到)了?"
    r"|找不到(?:页面|网页|頁面|網頁)|ページが見つかりません|страница не найдена|seite nicht gefunden"
    r"|page (?:introuvable|non trouvée)|página no encontrada)|404 ?(?:错误|页面)"
)
_MISSING_PHRASES = (
    r"(?:(?:oops|sorry|we're sorry|unfortunately|we(?:'ve)? looked everywhere)\W+(?:but )?)?"
    r"(?:(?:the|this|that) (?:requested )?(?:page|url|article|post)(?: that)?(?: you(?:'re| are| were)? "
    r"(?:looking for|requested))? (?:(?:was|is|could|can) ?(?:not|n't|'t) (?:be )?found|does(?: not|n't) exist"
    r"|(?:is )?no longer (?:exists|available)|is gone|(?:has been|might have been) (?:removed|deleted))"
    r"|we (?:can't|cannot|couldn't|could not) (?:seem to )?find (?:(?:the|that|this) page|what you)"
    r"|looks like you(?:'ve)? followed a broken link)"
    r"|(?:很?抱歉|对不起|哎呀)?\W*(?:[您你]要?(?:所要?)?(?:访问|查找|请求|浏览|找)的|指定的|该|此)"
    r"(?:页面|网页|文章|内容|主题|帖子|版块)(?:不存在|未找到|找不到|已被?(?:发布者|作者)?删除|因违规无法查看|被多人投诉)"
    r"|你似乎来到了没有知识存在的荒原|此[帐账]号已(?:被屏蔽|自主注销)"
)

_LOGIN_TITLES = (
    r"(?:user |member |account |please )?(?:log|sign)[ -]?(?:in|on)(?: (?:to|or|required)\b.{0,40})?"
    r"|authentication required|sina visitor system"
    r"|.{0,12}(?:登录|登入|登錄|统一身份认证)|ログイン|로그인|anmelden|connexion|iniciar sesión|вход"
)
_LOGIN_PHRASES = (
    r"(?:please |you (?:must|need to|have to) )?(?:be )?(?:log|sign)(?:ged|ed)?[ -]?in(?: or \w+(?: up)?)? to "
    r"(?:continue|(?:view|see|read|access) (?:this|the))|请先?登录后(?:再|继续)?(?:查看|访问|阅读|浏览)|请先登录$"
    r"|[您你]?需要先?登录(?:后)?才[能可](?:查看|访问|阅读|继续)|登录后(?:即可|才能|可)?(?:查看|继续)"
    r"|(?:抱歉\W*)?[您你](?:尚未|还没有?|未)登录\W*(?:没有权限|无权|无法|不能)|抱歉\W*本帖要求阅读权限"
)
_LOGIN_REFUSALS = (
    r"(?:sorry\W+)?you(?: are|'re) (?:currently )?not (?:logged|signed) in|(?:permission|access) denied"
    r"|(?:sorry\W+)?you do(?: not|n't) have (?:enough |sufficient )?(?:rights|permission|access)"
    r"|(?:对不起\W*|抱歉\W*)?[您你](?:(?:尚未|还没有?|未)登录|(?:没有|无)(?:足够的?)?(?:访问)?权)"
)
"""Above a login form, these say that it stands in for the page."""
_LOGIN_WORDS = (
    r"(?:log|sign)\w{0,3}[ -]?(?:in|up)\b|password|account|member|regist|subscri|restricted|private|©"
    r"|登录|密码|[账帐][号户]|注册|会员|权限|订阅|付费"
)
_LOGIN_ADDRESS = (
    r"/(?:log-?in|sign[-_]?in|sso|authwall|servicelogin)\b[^?]*\?.*(?:next|return|redirect|continue|service)"
)
_LOGIN_FORM = r"""<input\b[^<>]{0,500}(?:type=["']?password|autocomplete=["']?username)"""
_LOGIN_LABELS = r"forgot (?:your )?(?:password|email)|password$|忘记密码|密码$|扫码登录|获取(?:短信)?验证码"


def is_missing(page: Evidence) -> bool:
    return _is_notice(page, _MISSING_TITLES, _MISSING_PHRASES)


def is_down(page: Evidence) -> bool:
    return _is_notice(page, _OUTAGE_TITLES, _OUTAGE_PHRASES)


def _is_notice(page: Evidence, titles: str, phrases: str) -> bool:
    titled, said = page.is_titled(titles), page.says(phrases)
    if titled and said:
        return True
    return not page.has_a_subject and page.size < (TINY if said else 1.5 * FEW_WORDS if titled else 0)


def is_login(page: Evidence) -> bool:
    has_form = bool(re.search(_LOGIN_FORM, page.markup) if page.html else page.says(_LOGIN_LABELS))
    if has_form and page.says(_LOGIN_REFUSALS) > bool(page.headline):  # one may be the note of a login box
        return True
    titled = page.is_titled(_LOGIN_TITLES) and not page.has_a_subject
    sent_here = bool(re.search(_LOGIN_ADDRESS, page.url.lower()[:2000]))
    is_about_more = page.headline and not (sent_here or re.search(_LOGIN_WORDS, lowered(page.title)))
    if is_about_more and any(is_sentence(line) and not re.search(_LOGIN_WORDS, line) for line in page.lines):
        return False  # the login box stands beside something that can be read
    if titled or sent_here:
        return has_form or (titled and sent_here) or page.size < FEW_WORDS / 2
    return page.size < (TINY if has_form else FEW_WORDS) and bool(page.says(_LOGIN_PHRASES))


def asks_consent(page: Evidence) -> bool:
    """A banner over a page is no wall, and neither is a cookie policy that was asked for."""
    if re.search(_CONSENT_ADDRESS, page.url.lower()[:200]):
        return True
    if page.size >= LONG:
        return False
    has_known_words = page.says(_CONSENT_PHRASES)
    if has_known_words and any(re.match(_CONSENT_TITLES, part) for part in page.title_parts):
        return True
    if re.search(_POLICY_WORDS, lowered(page.title)):
        return False
    # In any language, a wall speaks of cookies and has a button to accept them.
    about_cookies = sum(text_size(line) for line in page.lines if re.search(_COOKIES, line))
    asks = about_cookies > page.size / 3 and re.search(_BUTTON, page.markup)
    if asks and page.is_redirected:
        return True
    return bool(asks or has_known_words) and not any(map(is_sentence, page.besides(_CONSENT_WORDS)))


def refuses_browser(page: Evidence) -> bool:
    if not _is_notice(page, _OLD_BROWSER, _OLD_BROWSER):
        return False
    others = page.besides(_BROWSER_WORDS)
    return sum(map(text_size, others)) < TINY and not any(map(is_sentence, others))
