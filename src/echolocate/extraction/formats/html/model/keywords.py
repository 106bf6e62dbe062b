"""Words that mean the same thing, in class names and in many languages' page furniture.

The training pages are in English and Chinese. What the model learns about a group holds for all of its words.
"""

from __future__ import annotations

import numpy as np

from echolocate.extraction.formats.html.model.tokens import Flags, Terms, Vocabulary, cut_into_terms


class Keywords:
    """Named groups of terms. A term is one word or two, and a hyphen joins the two.

    Only six letters of a word count, so `publicité` cannot be one: it would match `public`.
    """

    def __init__(self, **groups: str) -> None:
        self.names = tuple(groups)
        entries = [(term, group) for group, terms in enumerate(groups.values()) for term in terms.split()]
        [terms] = cut_into_terms([term for term, _ in entries])
        hashes = np.zeros(len(entries), dtype=np.uint32)
        hashes[terms.owners] = terms.hashes  # an entry's pair comes after its words, and replaces them
        order = np.argsort(hashes, kind="stable")
        self._vocabulary = Vocabulary(hashes[order])
        self._groups = np.array([group for _, group in entries])[order]

    def find(self, terms: Terms) -> Flags:
        """For each text and group, whether the text has a term of the group."""
        found, places = self._vocabulary.look_up(terms.hashes)
        flags = np.zeros((len(terms.kinds), len(self.names)), dtype=bool)
        flags[terms.owners[found], self._groups[places]] = True
        return flags


NAME_KEYWORDS = Keywords(
    body="""article-body article-content article-text entry-content entry-body post-content story-body story-content
        story-text news-content news-text news-body blog-content markdown prose rich-text richtext wysiwyg trs-editor
        artibody zoom rich-media lemma para paragraph main-text body-text body-copy detail-content
        content-body zhengwen vsb-content art-content art-con text-content post-text doc-content""",
    message="""postbody post-body message-body message-content bb-wrapper cooked t-f pcb reply-content
        topic-content d-post postcontent usertext commtext answer-text
        best-text answer-content rich-content question-content post-message t-msgfont tpc-content read-tpc bbs-content
        conttxt topic-text reply-text reply-body post-msg floor-content thread-content""",
    remark="comment-body comment-content comment-text comment-copy comment-rtjson",
    forum="shreddit qapage discussion-forum js-discussion postlist postbit lemmy comment-node",
    comment="comment disqus cmt pinglun kommentar comentarios coral livefyre",
    review="review reviews rating testimonial",
    card="card tile item grid listing result results product",
    reference="infobox footnote member-signature method-signature func-signature tsd-signature stab deprecated",
    quotation="quote blockquote bb-code",
    related="""related recommended more-stories more-from read-more readmore read-next also popular trending similar
        outbrain taboola teaser latest recent hot rank tuijian xgxw xg most-read suggested recirc
        up-next prev next pagination pager""",
    share="share sharing sharebox sharebar social bdshare bshare addthis addtoany follow fenxiang print",
    caption="caption figcaption credit credits img-desc pic-desc photo gallery slideshow legend cutline",
    author="author authi byline username user-name user poster creator nickname hnuser writer member d-name dark",
    meta="meta date time timestamp published dateline source info editor edit tags tag category breadcrumb crumb ago",
    promotion="""ad ads advert adsbygoogle sponsor promo banner newsletter subscribe signup sign-up cta donate paywall
        optin mailchimp qrcode ewm download-app""",
    navigation="nav navbar navigation menu submenu toc sidebar side aside widget toolbar tabs",
    footer="footer foot copyright disclaimer legal bottom statement",
    overlay="cookie cookies consent gdpr modal popup dialog overlay tooltip dropdown login search drawer privacy",
    signature="signature sign sig postsign bio profile userinfo user-info pls actions reactions vote votes like likes",
)

TEXT_KEYWORDS = Keywords(
    share="""share tweet facebook twitter whatsapp linkedin pinterest telegram instagram teilen partager compartir
        compartilhar condividi delen поделиться bagikan paylaş udostępnij 공유 공유하기 分享 微博 转发 收藏 打印
        シェ 扫一 扫码 维码""",
    related="""related read-more read-also also-read see-also read-next more-from more-on may-also might-also
        recommended trending most-read most-popular previous next-article next-post lesen-sie auch-interessant
        mehr-zum weiterlesen lire-aussi lire-également voir-aussi leia-também leia-mais veja-também lee-también
        leer-más relacionadas puede-interesar leggi-anche lees-ook lees-meer читайте по-теме baca-juga czytaj
        läs-också 관련기사 相关 相關 推荐 推薦 延伸 热门 熱門 一篇 猜你 関連 更多""",
    subscribe="""newsletter subscribe sign-up inbox follow-us click-here log-in sign-in abonnieren abonnez suscríbete
        assine iscriviti подписывайтесь подпишитесь 구독 订阅 訂閱 关注 登录 登入 注册 点击 下载""",
    rights="""copyright rights-reserved privacy cookies terms-of affiliate disclaimer rechte-vorbehalten
        droits-réservés derechos-reservados direitos-reservados riproduzione права-защищены 무단 저작권자 版权 版權
        转载 轉載 免责 声明 聲明 転載""",
    credit="""photo image credit getty shutterstock reuters afp screenshot pictured illustration foto bild crédit
        imagen фото 사진 图片 圖片 料图 供图 摄 攝 写真""",
    byline="""posted published updated written-by min-read author edited editing reporting-by contributed source tags
        filed-under veröffentlicht aktualisiert quelle publié fuente fonte автор источник 기자 编辑 編輯
        责编 来源 來源 作者 发布 标题 校对 审核 标签""",
    navigation="home skip-to back-to menu startseite accueil inicio главная 首页 首頁 位置 返回 关闭 字号 字体 字級",
    advert="advertisement sponsored anzeige werbung pubblicità реклама 广告 廣告 広告",
    reply="""reply replies comment quote joined posts likes kommentare antworten répondre comentarios responder
        комментарии ответить 댓글 回复 回覆 评论 評論 留言 举报 引用 积分 帖子 只看 赞同 楼主""",
    when="""ago yesterday 0000-00 0000-0 00-0000 0-0000 0000年 天前 时前 钟前 月前 年前 昨天 jan-00 feb-00 mar-00 apr-00
        may-00 jun-00 jul-00 aug-00 sep-00 oct-00 nov-00 dec-00 january february march-0000 april-0000 may-0000
        june-0000 july-0000 august september october november december 发表""",
)

PAGE_KEYWORDS = Keywords(
    article="article news blog blog-posting report 0000",
    thread="""discussion discourse-0 discuz qapage phpwind xiuno forum forums vbulletin phpbb xenforo flarum nodebb bbs
        thread viewtopic showthread question comments t-00000 t-000000 q-000000 topic-00000 topic-000000 tieba zhidao
        wenda v2ex nga issues-0 issues-00 issues-000 issues-0000 issues-00000
        思否 知乎 知道 论坛 論壇 社区 贴吧 问答 看板 討論 讨论""",
    product="product offer p dp itm item",
    collection="collection item-list category c shop search tag",
    manual="""sphinx docusaurus mkdocs docutils vitepress vuepress mediawiki javadoc doxygen rustdoc tech-article docs
        doc wiki baike manual""",
)
