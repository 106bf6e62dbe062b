"""Every setting, declared once. `config`, `doctor`, the settings page and the manual are views of this."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple, TypedDict

from echolocate.engines.kit.declaration import Ability, Engine, Group, Text

FREE = "free"
CHAINS: dict[Ability, str] = {"search": "chain", "x": "xChain", "read": "readChain"}
"""The setting that spells out each route."""
Type = Literal[
    "switch", "integer", "number", "choice", "text", "command", "keys", "sites", "hosts",
    "engine", "engines", "endpoint", "url", "proxy", "store", "auth", "variable",
]  # fmt: skip


class Setting(NamedTuple):
    name: str
    type: Type
    default: Any
    label: Text
    help: Text
    choices: tuple[str, ...] = ()
    """The values of a `choice`; for `engines`, the one ability that they must have."""
    least: float = 0
    most: float = 10**9


class General(TypedDict):
    """The values of `GENERAL`, for the type checker."""

    mode: Literal["fallback", "single", "round-robin", "fuse"]
    engine: str
    chain: tuple[str, ...]
    readChain: tuple[str, ...]
    xChain: tuple[str, ...]
    maxResults: int
    truncateChars: int
    blockedDomains: tuple[str, ...]
    cooldown: bool
    cooldownSeconds: int
    attemptTimeoutMs: int
    timeoutMs: int
    hedge: bool
    cache: bool
    cloudRead: Literal["auto", "always", "never"]
    keylessRead: bool
    allowPrivateNetwork: bool
    privateHosts: tuple[str, ...]
    proxy: str
    store: str
    xSearchTool: bool
    readPageTool: bool
    pictures: bool
    ocr: bool
    dohURL: str


def _table(*settings: Setting) -> dict[str, Setting]:
    return {setting.name: setting for setting in settings}


# fmt: off
GENERAL = _table(
    Setting("mode", "choice", "fallback", Text("Mode", "模式"), Text(
        "How the engines of the search route are used.", "搜索路线上的引擎如何配合。"),
        ("fallback", "single", "round-robin", "fuse")),
    Setting("engine", "engine", "", Text("First engine", "首选引擎"), Text(
        "This engine is asked first. In single mode, no other is asked.",
        "先于任何路线尝试；单一模式下只用它。")),
    Setting("chain", "engines", (), Text("Search route", "搜索路线"), Text(
        "Searches use only these engines, in order. Empty means automatic.",
        "只按此顺序使用这些引擎；留空为自动。"), ("search",)),
    Setting("readChain", "engines", (), Text("Reading route", "读取路线"), Text(
        "Reading uses only these readers, in order. Empty means automatic.",
        "只按此顺序使用这些读取器；留空为自动。"), ("read",)),
    Setting("xChain", "engines", (), Text("X route", "X 路线"), Text(
        "X searches use only these engines, in order. Empty means automatic.",
        "只按此顺序使用这些 X 引擎；留空为自动。"), ("x",)),
    Setting("maxResults", "integer", 8, Text("Result count", "结果数量"), Text(
        "The number of results for each query.", "每次查询返回的结果数。"), least=1, most=100),
    Setting("truncateChars", "integer", 0, Text("Snippet length", "摘要长度"), Text(
        "The most characters in a snippet or a summary. 0 means no fixed limit.",
        "摘要的最大字符数；0 表示不固定截断。")),
    Setting("blockedDomains", "sites", (), Text("Blocked sites", "屏蔽站点"), Text(
        "These sites and their subdomains are left out of every web search.",
        "从所有搜索结果中排除，包括子域名。")),
    Setting("cooldown", "switch", True, Text("Cooldown", "冷却"), Text(
        "Remember which engines failed, and ask them last.", "记住出错的引擎，把它们排到最后。")),
    Setting("cooldownSeconds", "integer", 60, Text("Cooldown time (s)", "冷却时间（秒）"), Text(
        "How long an engine cools down after three failures in a row.",
        "连续失败三次后暂停的时间。"), most=7 * 86400),
    Setting("attemptTimeoutMs", "integer", 15000, Text("Attempt timeout (ms)", "单次超时（毫秒）"), Text(
        "How long to wait for one engine. Reading gets twice as long, and a model four times.",
        "等待单个引擎的时间；读取网页为两倍，运行模型的引擎为四倍。"), least=1),
    Setting("timeoutMs", "integer", 55000, Text("Call timeout (ms)", "总超时（毫秒）"), Text(
        "The time limit of a whole call.", "一次调用的总时限。"), least=1),
    Setting("hedge", "switch", True, Text("Hedging", "并行补发"), Text(
        "When an engine is slower than usual, also start the next engine.", "某个引擎比平时慢时，提前启动下一个。")),
    Setting("cache", "switch", True, Text("Cache", "缓存"), Text(
        "Reuse an answer for ten minutes.", "十分钟内复用相同请求的结果。")),
    Setting("cloudRead", "choice", "auto", Text("Cloud reading", "云端读取"), Text(
        "Whether a page that is blocked or needs JavaScript may go to a cloud reader. Auto sends only public URLs.",
        "网页被拦截或需要脚本时，是否交给云端读取；自动模式只发送公开网址。"), ("auto", "always", "never")),
    Setting("keylessRead", "switch", True, Text("Keyless cloud readers", "免密钥云端读取"), Text(
        "Let the automatic reading route use cloud readers that you have no key for.",
        "允许自动读取路线使用免密钥的服务。")),
    Setting("privateHosts", "hosts", (), Text("Private hosts", "内网主机"), Text(
        "These hosts may be read although their address is private. Give a host, or host:port.",
        "这些主机即使位于内网也可以读取；填写主机名，或 主机名:端口。")),
    Setting("allowPrivateNetwork", "switch", False, Text("Private network", "内网访问"), Text(
        "Allow reading pages on this computer and on the local network.", "允许读取本机和局域网内的网页。")),
    Setting("proxy", "proxy", "", Text("Proxy", "代理"), Text(
        "An http or socks5 URL, or off. Empty means the environment's or the system's proxy.",
        "http 或 socks5 地址，或 off；留空则使用环境变量或系统代理。")),
    Setting("dohURL", "endpoint", "", Text("DNS over HTTPS", "DNS over HTTPS"), Text(
        "Behind a proxy, this server gives a site's real IP address. It must answer in JSON. "
        "Empty means Cloudflare, AliDNS, then DNSPod.",
        "使用代理时，向它查询网站的真实地址；须支持 JSON 格式。留空则依次尝试 Cloudflare、阿里 DNS 和 DNSPod。")),
    Setting("ocr", "switch", False, Text("Text recognition", "文字识别（OCR）"), Text(
        "Read scanned pages and images on this computer. This needs a large download.",
        "在本机识别扫描件和图片中的文字；需要下载较大的组件。")),
    Setting("store", "store", "", Text("Store", "共享存储"), Text(
        "A redis:// URL for a team. Empty means SQLite.", "团队可填 redis:// 地址；留空使用 SQLite。")),
    Setting("xSearchTool", "switch", True, Text("x_search tool", "x_search 工具"), Text(
        "Offer x_search to the model.", "向模型提供 x_search。")),
    Setting("readPageTool", "switch", True, Text("read_page tool", "read_page 工具"), Text(
        "Offer read_page to the model.", "向模型提供 read_page。")),
    Setting("pictures", "switch", True, Text("Pictures", "图片"), Text(
        "Let the model ask read_page for pictures. Turn it off for an MCP client whose model cannot see.",
        "允许模型通过 read_page 获取图片；若 MCP 客户端的模型无法看图，请关闭。")),
)

PER_ENGINE = _table(
    Setting("apiKey", "keys", (), Text("API key", "API 密钥"), Text(
        "One key, or several with commas. When one fails, the next is used.",
        "可填多个，用逗号分隔，失效时自动轮换。")),
    Setting("baseURL", "endpoint", "", Text("Endpoint", "接口地址"), Text(
        "The URL of a gateway or of your own server. The vendor's API path is added after it.",
        "网关或自建服务的地址，其后接服务商自己的路径。")),
    Setting("model", "text", "", Text("Model", "模型"), Text("The model that the engine runs.", "引擎使用的模型。")),
    Setting("bin", "text", "", Text("Program", "程序"), Text("The program's name or path.", "程序的名称或路径。")),
    Setting("enabled", "switch", True, Text("Enabled", "启用"), Text(
        "Let the automatic routes use the engine.", "关闭后不参与自动路线。")),
    Setting("monthlyLimit", "integer", 0, Text("Monthly limit", "每月上限"), Text(
        "The most requests in a calendar month (UTC). 0 means no limit.",
        "每个自然月（UTC）的请求上限；0 表示不限。")),
    Setting("rateLimit", "number", None, Text("Requests a second", "每秒请求数"), Text(
        "The most requests in a second. 0 means no limit. "
        "The default is the vendor's limit, or no limit if you set an endpoint.",
        "默认为服务商的限速，设置接口地址后不限；0 表示不限。"), most=10**5),
)

PER_SERVER = _table(
    Setting("preset", "choice", "", Text("Preset", "预设"), Text(
        "A known server, which fills in the fields that you leave empty.",
        "已知的服务器；其余字段可覆盖预设。")),
    Setting("url", "url", "", Text("URL", "地址"), Text(
        "The URL of a server that uses streamable HTTP.", "Streamable HTTP 服务器的地址。")),
    Setting("command", "command", (), Text("Command", "命令"), Text(
        "The command that starts a stdio server. It is split into words and never given to a shell.",
        "stdio 服务器的启动命令，不经过 shell。")),
    Setting("auth", "auth", "", Text("Key is sent as", "密钥发送方式"), Text(
        "How the key is sent: bearer, header:NAME, query:NAME or env:NAME.",
        "bearer、header:名称、query:名称 或 env:名称。")),
    Setting("apiKeyEnv", "variable", "", Text("Key variable", "密钥变量"), Text(
        "The environment variable or dsh credential that holds the key.", "保存密钥的环境变量或 dsh 凭据名。")),
    Setting("tool", "text", "", Text("Tool", "工具"), Text(
        "The name of the search tool. Empty means automatic.",
        "搜索工具的名称；留空则自动选择。")),
    Setting("maxResults", "integer", 0, Text("Result count", "结果数量"), Text(
        "The number of results from this server. 0 means the general setting.",
        "该服务器的结果数；0 表示跟随全局设置。"), most=100),
)
# fmt: on


def settings_of(engine: Engine) -> list[Setting]:
    """The settings that mean something for this engine, with its own defaults."""
    applies = {
        "apiKey": engine.takes_key,
        "baseURL": engine.takes_base_url,
        "model": engine.model is not None,
        "bin": engine.access.needs == "bin",
    }
    defaults = {"model": engine.model, "bin": engine.bin}
    return [
        setting._replace(default=defaults[name]) if name in defaults else setting
        for name, setting in PER_ENGINE.items()
        if applies.get(name, True)
    ]


def is_for_chat(variable: str, engine: Engine) -> bool:
    """Whether a variable may be in the environment for a chat model. A value stored for searching outranks it."""
    chat_keys = engine.access.chat_key_env
    # An id with a hyphen matches nothing here: no chat client reads DOUBAO_ARK_BASE_URL.
    return bool(chat_keys) and variable in (*chat_keys, f"{engine.id.upper()}_BASE_URL")


def variables_of(name: str, engine: Engine | None = None) -> tuple[str, ...]:
    """The environment variables that set a general setting, or one of an engine's."""
    if engine is None:
        return ("ECHOLOCATE_" + re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper(),)
    if engine.stage == "browser" and name in ("enabled", "bin"):
        return (f"ECHOLOCATE_{engine.id}_{name}".upper(),)
    if name == "apiKey":
        return engine.access.key_env + engine.access.chat_key_env
    # A server's name is the user's own: one called "openai" must not pick up OPENAI_BASE_URL.
    # And GITHUB_BASE_URL, say, is another program's.
    if name == "baseURL" and engine.group is not Group.MCP and engine.is_third_party:
        return (*engine.access.url_env, f"{engine.id.upper().replace('-', '_')}_BASE_URL")
    return ()
