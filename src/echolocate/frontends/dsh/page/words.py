"""What the page says of engines, settings and failures, in both languages. Its users have no terminal open."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from echolocate.core.failure import Kind
from echolocate.engines.kit.declaration import Engine, Group, Text
from echolocate.settings.schema import Setting

# fmt: off
NONE = Text("None", "不指定")
CUSTOM = Text("Custom", "自定义")
FREE_LABEL = Text("Free engines", "免费引擎")
FREE_ABOUT = Text(
    "The engines that need no account, taking turns so that no one quota runs out first.",
    "无需账号的引擎轮流使用，避免某一家的额度先耗尽。")
STAND_IN = Text("web search stands in when X cannot be searched", "无法搜索 X 时由网页搜索代替")
AWAITS_NAMING = Text(
    "This key also pays for a chat model, so searches spend it only once you tick or enable the engine.",
    "该密钥也用于对话模型计费，勾选或启用此引擎后才会用于搜索。")
GET = {"apiKey": Text("Get a key", "获取密钥"), "": Text("How to set it up", "安装说明")}

GROUPS = {
    Group.FREE: Text("No key needed", "免密钥"),
    Group.KEYED: Text("With your own key or address", "自备密钥或地址"),
    Group.CHINA: Text("China", "国内引擎"),
    Group.PROGRAM: Text("Signed-in programs", "已登录的程序"),
    Group.X: Text("X", "X"),
    Group.MCP: Text("MCP servers", "MCP 服务器"),
    Group.LOCAL: Text("This computer", "本机"),
}
HAS = {
    "nothing": Text("Free", "免费"),
    "apiKey": Text("Key set", "已设密钥"),
    "chatKey": Text("Chat key found", "发现对话密钥"),
    "baseURL": Text("Address set", "已设地址"),
    "bin": Text("Installed", "已安装"),
    "server": Text("Set up", "已配置"),
}
LACKS = {
    "apiKey": (Text("Key missing", "缺少密钥"), Text("Enter a key to search with it.", "填写密钥后才能用它搜索。")),
    "baseURL": (Text("Address missing", "缺少地址"), Text("Enter its endpoint.", "请填写接口地址。")),
    "bin": (Text("Not installed", "未安装"), Text(
        "Install the program, or enter its path.", "请安装该程序，或填写其路径。")),
    "": (Text("Not ready", "未就绪"), Text("Check its settings and its sign-in.", "请检查它的设置和登录状态。")),
}
CHOICES = {
    "mode": {
        "fallback": (Text("Fallback", "依次回退"), Text(
            "Ask the first engine, and the next only if it fails or is slow.",
            "先问第一个引擎，出错或太慢才问下一个。")),
        "single": (Text("Single engine", "单一引擎"), Text(
            "Only the first engine is ever asked.", "只使用第一个引擎，失败也不换。")),
        "round-robin": (Text("Round robin", "轮流使用"), Text(
            "The engines take turns, which spreads the quotas.", "各引擎轮流使用，分摊额度。")),
        "fuse": (Text("Fuse", "融合结果"), Text(
            "Ask several engines at once and merge their results. Spends more.",
            "同时询问多个引擎并合并结果，消耗更多额度。")),
    },
    "cloudRead": {
        "auto": (Text("Public pages only", "仅公开网页"), Text(
            "A public page that is blocked or needs scripts may go to a cloud reader.",
            "公开网页被拦截或需要脚本时，可交给云端读取。")),
        "always": (Text("Always", "始终允许"), Text(
            "Any page that is blocked or needs scripts may go to a cloud reader, whatever its address holds.",
            "网页被拦截或需要脚本时都可交给云端读取，即使网址中可能含有私密内容。")),
        "never": (Text("Never", "从不"), Text(
            "No address is sent to a cloud reader.", "不向云端读取服务发送任何网址。")),
    },
}

STOPS = Text(
    "A setting is not valid. Nothing is searched or read until it is mended.", "有一项设置无效，修正前无法搜索或读取。")
UNUSABLE = Text("An engine's setting is not valid, so that engine is skipped.", "某个引擎的设置无效，该引擎已被跳过。")
IGNORED = Text("The settings file has an entry that is ignored.", "设置文件中有一项无法识别，已被忽略。")
STORE_TROUBLE = Text("The store is not usable, so usage is not counted.", "存储不可用，无法统计用量。")

GONE = Text("This engine or setting no longer exists. Discard the change.", "该引擎或设置已不存在，请放弃这项更改。")
RETYPE = Text(
    "*** stands for a hidden secret. Type the whole value again.", "*** 代表已隐藏的密码，请重新填写完整内容。")
BAD_NAME = Text("", "名称最多 40 个字符，只能含文字、数字、连字符和下划线，且不能与内置引擎重名。")
NAME_TAKEN = Text("There is already a server of this name.", "已有同名的服务器。")
NO_TRANSPORT = Text("Choose a preset, or enter a URL or a command.", "请选择预设，或填写地址或命令。")
TWO_TRANSPORTS = Text("Enter a URL or a command, not both.", "地址和命令只能填写一个。")
NO_CARRIER = Text(
    "Say how the key is sent: bearer, header:NAME or query:NAME with a URL, env:NAME with a command.",
    "请填写密钥发送方式：地址用 bearer、header:名称 或 query:名称，命令用 env:名称。")
ONLY_ENGINE = Text(
    "It is the only engine that searches may use. Choose another and save, then remove this one.",
    "它是搜索唯一可用的引擎。请先选择其他引擎并保存，再移除它。")
BAD_ADDRESS = Text("", "请填写完整的 http 或 https 网址。")
BAD_QUERY = Text("", "请填写几个关键词或一句话。")

_EXPECTED = {
    "integer": "应为 {least:,} 到 {most:,} 之间的整数。",
    "number": "应为 {least:,} 到 {most:,} 之间的数字。",
    "keys": "含有密钥中不会出现的字符，请重新完整复制。",
    "sites": "应为 example.com 这样的域名，多个用逗号分隔。",
    "endpoint": "应为 https://主机:端口 形式的地址，不能含 ? 或 #。",
    "url": "应为 http 或 https 地址。",
    "proxy": "应为 http://主机:端口、socks5://主机:端口 或 off。",
    "store": "应为 redis://主机:端口 形式的地址。",
    "command": "中的引号没有闭合。",
    "auth": "应为 bearer、header:名称、query:名称 或 env:名称。",
    "variable": "应为变量名（如 MY_SEARCH_KEY），而不是密钥本身。",
}

_LATER = Text("Try again shortly, or add another engine to the route.", "请稍后重试，或在路线中加入其他引擎。")
_CLOUD = Text("A cloud reader may get through: see Cloud reading.", "云端读取也许可以读到，请查看“云端读取”设置。")
_SIGN_IN = Text("Sign in to the program again.", "请重新登录该程序。")
_FAILURES: dict[Kind, tuple[Text, Text | None]] = {
    Kind.AUTH: (Text("The key or sign-in was refused", "密钥或登录被拒绝"), Text(
        "Copy the key again from the vendor's site, or make a new one.", "请到服务商网站重新复制密钥，或新建一个。")),
    Kind.QUOTA: (Text("The quota is spent", "额度已用完"), Text(
        "Wait for it to return, top it up, or give another engine a key.",
        "请等待额度恢复、充值，或为其他引擎填写密钥。")),
    Kind.RATE: (Text("Too many requests", "请求过于频繁"), _LATER),
    Kind.DENIED: (Text("The vendor refuses this network address", "服务商拒绝了当前网络地址"), Text(
        "Try without the VPN or proxy, or use an engine with a key.", "请关闭 VPN 或代理后重试，或改用有密钥的引擎。")),
    Kind.SETUP: (Text("A setting is missing or wrong", "设置缺失或有误"), Text(
        "Check the route, the engine's settings and your account with the vendor.",
        "请检查路线、引擎设置，以及服务商处是否已开通。")),
    Kind.REQUEST: (Text("The request was refused", "请求被拒绝"), Text(
        "Try other words, and check the endpoint and the model.", "请换个说法，并检查接口地址和模型。")),
    Kind.SERVER: (Text("The service has an error of its own", "服务端出错"), _LATER),
    Kind.NETWORK: (Text("No connection", "无法连接"), Text(
        "Check the network and the endpoint, or set a proxy under Options.",
        "请检查网络和接口地址，或在“选项”中设置代理。")),
    Kind.TIMEOUT: (Text("No answer in time", "等待超时"), Text(
        "Check the proxy, or raise the attempt timeout under Options.", "请检查代理，或在“选项”中调高单次超时。")),
    Kind.UNREADABLE: (Text("The reply could not be understood", "无法解析返回内容"), Text(
        "Check the endpoint. If it is right, echolocate may need an update.",
        "请检查接口地址；如无误，可能需要更新 echolocate。")),
    Kind.JUNK: (Text("The results are about something else", "结果与查询无关"), _LATER),
    Kind.LIMIT: (Text("Your monthly limit stops it", "受每月上限限制"), Text(
        "Raise the monthly limit on its card, or wait for next month.", "请在引擎卡片中调高每月上限，或等到下个月。")),
    Kind.CANCELLED: (Text("Stopped before it answered", "未及应答，已取消"), None),
    Kind.MISSING: (Text("The page does not exist", "网页不存在"), Text("Check the address.", "请检查网址。")),
    Kind.BLOCKED: (Text("The site blocks automatic readers", "网站拦截了自动读取"), _CLOUD),
    Kind.LOGIN: (Text("The page needs a login", "网页需要登录"), None),
    Kind.SCRIPT_ONLY: (Text("The page has no text until its scripts run", "网页需要运行脚本才有内容"), _CLOUD),
    Kind.UNREACHABLE: (Text("The site cannot be reached", "无法访问该网站"), Text(
        "Check the address, or set a proxy under Options.", "请检查网址，或在“选项”中设置代理。")),
    Kind.UNUSABLE: (Text("The file cannot be turned into text", "该文件无法转换为文本"), None),
    Kind.FORBIDDEN: (Text("The address is not a public one", "该地址不是公网地址"), Text(
        "To read pages on your own network, switch on Private network under Options.",
        "如需读取内网网页，请在“选项”中开启“内网访问”。")),
}
# fmt: on


def one_site(readers: Sequence[Engine]) -> Text | None:
    en, zh = (", ".join(reader.description.label[at] for reader in readers) for at in range(2))
    return Text(f"{en} for its own site only", f"{zh} 仅用于其对应的网站") if readers else None


def invalid(setting: Setting, english: str) -> Text:
    """Why a typed value was refused."""
    expected = _EXPECTED.get(setting.type, "的值无效。").format(least=setting.least, most=setting.most)
    return Text(english, f"“{setting.label.zh}”{expected}")


def failure(kind: Kind, detail: str | None, own_fix: str | None = None, engine: Engine | None = None) -> dict[str, Any]:
    """The cause and the fix by kind. `detail` has the engine's own words, and its fix if that is no command."""
    cause, fix = _FAILURES[kind]
    if kind is Kind.AUTH and engine and not engine.takes_key:
        fix = _SIGN_IN if engine.group is Group.PROGRAM else _LATER
    advice = "" if "echolocate " in (own_fix or "") else own_fix
    return {"cause": cause, "fix": fix, "detail": "\n".join(filter(None, (detail, advice)))}
