"""What the page says of engines, routes and settings, in both languages."""

from __future__ import annotations

from echolocate.engines.kit.declaration import Group, Text
from echolocate.settings.schema import Setting

# fmt: off
NONE = Text("None", "不指定")
CUSTOM = Text("Custom", "自定义")
FREE_ABOUT = Text(
    "The engines that need no account, taking turns so that no one quota runs out first.",
    "无需账号的引擎轮流使用，避免某一家的额度先耗尽。")
STAND_IN = Text("web search stands in when X cannot be searched", "无法搜索 X 时由网页搜索代替")
FOR_ONE_SITE = Text("for their own sites: {names}", "仅用于各自的网站：{names}")
ONLY_FOR = Text("Only for {host}", "仅用于 {host}")
WITH_READERS = Text("With readers for {names}", "含 {names} 的专用读取器")
LOSES = Text("{route} will no longer use {names}.", "“{route}”将不再使用 {names}。")
LOSES_ALL = Text("{route} will have no engine: it loses {names}.", "“{route}”将没有可用的引擎：不再使用 {names}。")
GOES_FIRST = Text("{route} will ask {names} first.", "“{route}”将首先使用 {names}。")
GAINS = Text("{route} will also use {names}.", "“{route}”还将使用 {names}。")
NEW_RECIPIENTS = Text("Queries or addresses will also go to {names}.", "查询或网址还将发送给 {names}。")
NEEDS_KEY = Text("Needs a key", "需要密钥")
AWAITS_NAMING = Text(
    "Enter a key, or tick the engine to use {names} if dsh has it. That key also pays for a chat model.",
    "请填写密钥；如果 dsh 中已有 {names}，勾选此引擎即可使用它。该密钥也用于对话模型计费。")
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
RECIPIENTS_IN_CHINESE = {
    "Baidu": "百度", "Bocha": "博查", "Google": "谷歌", "Volcengine": "火山引擎", "WeChat": "微信", "Zhipu": "智谱",
    "DNS over HTTPS": "加密 DNS",
}
HAS = {
    "": Text("Free", "免费"),
    "apiKey": Text("Key set", "已设密钥"),
    "baseURL": Text("Address set", "已设地址"),
    "bin": Text("Installed", "已安装"),
    "server": Text("Set up", "已配置"),
}
LACKS = {
    "apiKey": Text("Key missing", "缺少密钥"),
    "baseURL": Text("Address missing", "缺少地址"),
    "bin": Text("Not installed", "未安装"),
    "command": Text("Not installed", "未安装"),
}
PASSED_OVER = {
    "broken": Text("A setting is not valid", "设置无效"),
    "not-ready": Text("Not ready", "未就绪"),
    "not-named": Text("Uses your chat key", "使用对话密钥"),
    "cloud-never": Text("Cloud reading is off", "云端读取已关闭"),
    "keyless-off": Text("Keyless readers are off", "免密钥读取已关闭"),
    "cooling": Text("Cooling", "冷却中"),
    "limit": Text("Monthly limit reached", "已达每月上限"),
}
COOLING = Text("Cooling: {cause}", "冷却中：{cause}")
NOTHING_FOUND = Text("It answered, but found nothing", "有应答，但没有找到结果")
NOT_ASKED = Text("Not asked", "不会使用")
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
PROBLEM = Text("Something needs mending.", "有一处问题需要处理。")

GONE = Text("This engine or setting no longer exists.", "该引擎或设置已不存在。")
CHAT_ENDPOINT = Text(
    "This is your chat model's endpoint, and it gets only your chat key. "
    "A key that you save here goes to the vendor, unless you also enter an endpoint.",
    "这是对话模型的接口地址，只会收到对话所用的密钥。在这里保存的密钥会发给服务商，除非你同时填写接口地址。",
)
RETYPE = Text(
    "*** stands for a hidden secret. Type the whole value again.", "*** 代表已隐藏的密码，请重新填写完整内容。")
BAD_NAME = Text("", "名称最多 40 个字符，只能含文字、数字、连字符和下划线，且不能与内置引擎重名。")
NAME_TAKEN = Text("There is already a server of this name.", "已有同名的服务器。")
NO_TRANSPORT = Text("Choose a preset, or enter a URL or a command.", "请选择预设，或填写地址或命令。")
TWO_TRANSPORTS = Text("Enter a URL or a command, not both.", "地址和命令只能填写一个。")
NO_CARRIER = Text(
    "Say how the key is sent: bearer, header:NAME or query:NAME with a URL, env:NAME with a command.",
    "请填写密钥发送方式：地址用 bearer、header:名称 或 query:名称，命令用 env:名称。")
CHANGED_ELSEWHERE = Text("It was changed elsewhere after you began.", "你开始修改后，此项已在别处被更改。")
ONLY_ENGINE = Text(
    "It is the only engine that searches may use. Choose another and save, then remove this one.",
    "它是搜索唯一可用的引擎。请先选择其他引擎并保存，再移除它。")
BAD_ADDRESS = Text("", "请填写完整的 http 或 https 网址；在整个网站中查找时还需要填写问题。")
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

# fmt: on


def invalid(setting: Setting, english: str) -> Text:
    """Why a typed value was refused."""
    expected = _EXPECTED.get(setting.type, "的值无效。").format(least=setting.least, most=setting.most)
    return Text(english, f"“{setting.label.zh}”{expected}")
