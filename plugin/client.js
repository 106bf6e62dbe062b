// Generated from plugin/page/ by scripts/generate_dsh_client.py. Edit those files, not this one.
window.__ModuleLoader__.load({ id: 'dsh-echolocate', factory(require) {
'use strict'
const module = { exports: {} };
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// plugin/page/main.js
var main_exports = {};
__export(main_exports, {
  apply: () => apply,
  inject: () => inject
});
module.exports = __toCommonJS(main_exports);
var import_react17 = __toESM(require("react"), 1);

// plugin/page/cards.js
var import_react5 = __toESM(require("react"), 1);

// plugin/page/dom.js
var import_react = __toESM(require("react"), 1);
function h(type2, ...rest) {
  const hasProps = rest[0]?.constructor === Object && !import_react.default.isValidElement(rest[0]);
  const props = hasProps ? rest.shift() : {};
  if (typeof type2 !== "string") return import_react.default.createElement(type2, props, ...rest);
  const [tag, ...classes] = type2.split(".");
  const className = [...classes, props.className].filter(Boolean).join(" ") || void 0;
  return import_react.default.createElement(tag, { ...props, className }, ...rest);
}
function Button({ kind, off, onClick, children, ...rest }) {
  const press = (event) => off || event.detail > 1 ? event.preventDefault() : onClick?.();
  const state2 = { className: kind, "aria-disabled": off || void 0, onClick: press };
  return h("button.button", { type: "button", ...state2, ...rest }, children);
}
function Link({ url, children }) {
  if (!/^https?:\/\//i.test(url)) return h("span", children);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, children);
}
function Fold({ title, open, children }) {
  return h("details.fold", { open }, h("summary", title, h(Icon, { name: "chevron" })), children);
}
var ICONS = {
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  chevron: "M4 6l4 4 4-4",
  next: "M6 4l4 4-4 4",
  plus: "M8 3v10M3 8h10",
  check: "M3 8.5l3.2 3.2L13 5",
  globe: "M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M1.5 8h13M8 1.5c-3.5 3.5-3.5 9.5 0 13c3.5-3.5 3.5-9.5 0-13",
  posts: "M2.5 2.5h3l8 11h-3zM13 2.5L9 7M3 13.5L7 9",
  page: "M9 1.5H4.5a1.5 1.5 0 0 0-1.5 1.5v10a1.5 1.5 0 0 0 1.5 1.5h7a1.5 1.5 0 0 0 1.5-1.5V5.5zM9 1.5v4h4M5.5 8.5h5M5.5 11.5h3"
};
function Icon({ name }) {
  return h("svg.icon", { className: name, viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] }));
}

// plugin/page/notices.js
var import_react3 = __toESM(require("react"), 1);

// plugin/page/store.js
var import_react2 = __toESM(require("react"), 1);

// plugin/page/en.json
var en_default = {
  language: "en",
  comma: ", ",
  nthKey: "{name} (key {count})",
  milliseconds: "{count} ms",
  seconds: "{count} s",
  title: "echolocate",
  about: "Web search, X search and page reading, with sources.",
  loading: "Loading…",
  crashed: "echolocate could not draw this. Search is not affected.",
  signedOut: "You are no longer logged in to dsh. Open it again from its link.",
  unreachable: "The plugin does not answer. Check that dsh is running and the plugin is on.",
  unreadable: "The settings cannot be loaded",
  "unreadable.advice": "Fix the problem below, then try again.",
  original: "Original messages",
  retry: "Try again",
  cancel: "Cancel",
  remove: "Remove",
  "python.installing": "Setting up Python…",
  "python.once": "This happens once. Searches wait for it.",
  "python.failed": "Python could not be set up",
  "python.advice": "Nothing can be searched or read until it is.",
  "overridden.both": "dsh is sending searches and page fetches elsewhere",
  "overridden.search": "dsh is sending searches elsewhere",
  "overridden.fetch": "dsh is sending page fetches elsewhere",
  "overridden.why": "The choice saved under Plugins › Web search overrides this plugin. Switching back clears that choice.",
  "overridden.byHand": "Switch off any other search plugin. Then, under Settings › Open configuration file, delete searchProvider and fetchProvider from the entry “web”.",
  "overridden.back": "Switch back",
  "overridden.route": "dsh’s own choice answers, not these engines",
  "overridden.reading": "Only read_page takes this route. web_fetch is dsh’s own.",
  now: "Routes now",
  search: "Search",
  read: "Reading",
  x: "X",
  proxy: "Proxy",
  "sentTo.search": "Queries can go to {names}",
  "sentTo.read": "Addresses can go to {names}",
  "sentTo.x": "Queries can go to {names}",
  "sentTo.nobody": "Only the site itself is contacted",
  until: "until {time}",
  use: "Use {name}",
  "move.up": "Move {name} up",
  "move.down": "Move {name} down",
  others: "{count} more engines to set up",
  "others.one": "1 more engine to set up",
  advanced: "Advanced",
  unsaved: "Unsaved",
  reset: "Reset",
  resetField: "Reset {name}",
  "source.file": "saved on this computer",
  "source.env": "from the variable {variable}",
  "source.dsh": "from dsh’s credential {variable}",
  keys: "{count} keys",
  "keys.one": "1 key",
  "key.keep": "Leave blank to keep the current key",
  "key.clear": "Clear key",
  "key.overridden": "The variable {variable} overrides a key that is saved here.",
  test: "Test connection",
  "test.busy": "Testing…",
  "test.works": "Works",
  "test.read": "read a page",
  results: "{count} results",
  "results.one": "1 result",
  posts: "{count} posts",
  "posts.one": "1 post",
  characters: "{count} characters",
  "characters.one": "1 character",
  servers: "MCP servers",
  "servers.about": "Any MCP server with a search tool can be an engine on the search route.",
  "servers.new": "Add an MCP server",
  options: "Options",
  try: "Try it",
  "try.route": "Route to try",
  "try.query": "A query or a URL",
  "try.address": "A URL",
  "try.run": "Run",
  "try.busy": "Running…",
  "try.about": "A real call, never from the cache.",
  "try.question": "A question about it (optional)",
  "try.wholeSite": "Answer from the whole site",
  attempts: "Attempts",
  degraded: "From the web, not X",
  usage: "Use this month",
  "usage.none": "No engine has been called this month.",
  "usage.engine": "Engine",
  "usage.calls": "Calls",
  "usage.latency": "Mean time",
  save: "Save",
  saved: "Saved",
  "card.x": "Search X",
  "card.read": "Read page",
  "card.running": "Running…",
  "card.failed": "Failed",
  "card.stopped": "Stopped",
  "card.cut": "more were left out",
  "card.passages": "Matching passages, of {total} characters",
  "card.site": "{read} of {known} known pages read",
  "card.part": "Characters {from} to {to} of {total}",
  "card.inspect": "Inspect",
  "card.search": "Search the web",
  "card.fetch": "Fetch page",
  "card.someFailed": "{failed} of {count} failed",
  "card.partial": "Not the whole page",
  "card.nearest": "No match; the nearest passages, of {total} characters",
  place: "Plugins › echolocate › {path}",
  dismiss: "OK",
  downloading: "Downloading {download}",
  "extra.installing": "Installing {what}…",
  "extra.meanwhile": "This happens once. Everything else works meanwhile.",
  "extra.failed": "Could not install {what}",
  passedOver: "Passed over: {name} · {reason}",
  clearCooldown: "Clear",
  "clearCooldown.of": "Clear the cooldown of {name}",
  check: "Check everything",
  "check.busy": "Checking…",
  "check.about": "One real call to each engine and reader in use.",
  "check.verdict": "{good} of {count} work from this network.",
  "check.copy": "Copy the report",
  "check.copied": "Copied.",
  "check.noSecrets": "It holds no key or password.",
  "check.report": "The report",
  "route.reset": "Reset to automatic",
  forOneSite: "For their own sites ({count})",
  add: "Add",
  "save.use": "Save and use",
  undo: "Undo",
  undone: "Undone",
  confirm: "Make this change?",
  "confirm.yes": "Change",
  "try.stop": "Stop",
  "usage.successes": "Worked",
  "usage.failures": "Failed",
  "usage.others": "Other",
  "usage.others.about": "Other: the page was blocked or missing, or the call was cut short.",
  logins: "Logins",
  "login.site": "The site to sign in to",
  "login.add": "Add login",
  "login.import": "Import cookies.txt",
  "login.waiting": "Sign in, in the window that opens. Then close it, or press Done.",
  "login.done": "Done",
  "login.saved": "Pages of {origin} are now read as you.",
  "login.added": "added {time}",
  "login.expired": "Expired",
  "login.out": "Log out",
  "card.question": "Question",
  "card.page": "Page {number}"
};

// plugin/page/zh.json
var zh_default = {
  language: "zh",
  comma: "、",
  nthKey: "{name}（密钥 {count}）",
  milliseconds: "{count} 毫秒",
  seconds: "{count} 秒",
  title: "echolocate",
  about: "网页搜索、X 搜索和网页读取，均附来源。",
  loading: "正在加载…",
  crashed: "echolocate 无法显示这部分内容，搜索不受影响。",
  signedOut: "dsh 的登录已失效，请通过它的链接重新打开。",
  unreachable: "插件没有响应。请确认 dsh 正在运行且插件已启用。",
  unreadable: "无法加载设置",
  "unreadable.advice": "请按下面的信息修正（如设置文件中出错的行和列），然后重试。",
  original: "原始信息",
  retry: "重试",
  cancel: "取消",
  remove: "移除",
  "python.installing": "正在准备 Python 环境…",
  "python.once": "只需准备一次，完成后即可搜索。",
  "python.failed": "Python 环境准备失败",
  "python.advice": "修复前无法搜索或读取。",
  "overridden.both": "dsh 的搜索和网页获取当前未使用 echolocate",
  "overridden.search": "dsh 的搜索当前未使用 echolocate",
  "overridden.fetch": "dsh 的网页获取当前未使用 echolocate",
  "overridden.why": "“插件 › 网页搜索”中保存的选择优先于本插件，切换回来会清除该选择。",
  "overridden.byHand": "请先停用其他搜索插件，再到“设置 › 打开配置文件”中删除 web 条目下的 searchProvider 和 fetchProvider。",
  "overridden.back": "切换回来",
  "overridden.route": "由 dsh 自己选择的服务回答，不使用这里的引擎",
  "overridden.reading": "只有 read_page 使用此路线，web_fetch 由 dsh 自己处理。",
  now: "当前路线",
  search: "搜索",
  read: "读取",
  x: "X",
  proxy: "代理",
  "sentTo.search": "查询可能发送给 {names}",
  "sentTo.read": "网址可能发送给 {names}",
  "sentTo.x": "查询可能发送给 {names}",
  "sentTo.nobody": "只访问网站本身，不经过第三方",
  until: "至 {time}",
  use: "使用 {name}",
  "move.up": "上移 {name}",
  "move.down": "下移 {name}",
  others: "其他 {count} 个待设置的引擎",
  "others.one": "其他 1 个待设置的引擎",
  advanced: "高级",
  unsaved: "未保存",
  reset: "恢复默认",
  resetField: "将{name}恢复默认",
  "source.file": "已保存在本机",
  "source.env": "来自环境变量 {variable}",
  "source.dsh": "来自 dsh 凭据 {variable}",
  keys: "{count} 个密钥",
  "keys.one": "1 个密钥",
  "key.keep": "留空表示保持当前密钥",
  "key.clear": "清除密钥",
  "key.overridden": "环境变量 {variable} 优先于此处保存的密钥。",
  test: "测试连接",
  "test.busy": "正在测试…",
  "test.works": "连接正常",
  "test.read": "已读取网页",
  results: "{count} 条结果",
  "results.one": "1 条结果",
  posts: "{count} 条帖子",
  "posts.one": "1 条帖子",
  characters: "{count} 个字符",
  "characters.one": "1 个字符",
  servers: "MCP 服务器",
  "servers.about": "任何带搜索工具的 MCP 服务器都可以作为搜索路线上的引擎。",
  "servers.new": "添加 MCP 服务器",
  options: "选项",
  try: "试一试",
  "try.route": "要试的路线",
  "try.query": "关键词或网址",
  "try.address": "网址",
  "try.run": "运行",
  "try.busy": "运行中…",
  "try.about": "真实调用，不使用缓存。",
  "try.question": "要问的问题（可选）",
  "try.wholeSite": "在整个网站中查找答案",
  attempts: "各次尝试",
  degraded: "来自网页，并非 X",
  usage: "本月用量",
  "usage.none": "本月还没有调用过任何引擎。",
  "usage.engine": "引擎",
  "usage.calls": "调用",
  "usage.latency": "平均耗时",
  save: "保存",
  saved: "已保存",
  "card.x": "X 搜索",
  "card.read": "读取网页",
  "card.running": "运行中…",
  "card.failed": "失败",
  "card.stopped": "已停止",
  "card.cut": "其余已省略",
  "card.passages": "匹配的段落，全文 {total} 个字符",
  "card.site": "已读取 {known} 个已知网页中的 {read} 个",
  "card.part": "第 {from} 至 {to} 个字符，全文 {total} 个",
  "card.inspect": "查看详情",
  "card.search": "网页搜索",
  "card.fetch": "获取网页",
  "card.someFailed": "{count} 个中 {failed} 个失败",
  "card.partial": "内容不完整",
  "card.nearest": "没有匹配，以下为最接近的段落，全文 {total} 个字符",
  place: "插件 › echolocate › {path}",
  dismiss: "知道了",
  downloading: "正在下载 {download}",
  "extra.installing": "正在安装{what}…",
  "extra.meanwhile": "只需安装一次，期间其他功能照常可用。",
  "extra.failed": "{what}安装失败",
  passedOver: "已跳过：{name} · {reason}",
  clearCooldown: "解除",
  "clearCooldown.of": "解除 {name} 的冷却",
  check: "全部检查",
  "check.busy": "正在检查…",
  "check.about": "对正在使用的每个引擎和读取器各发起一次真实调用。",
  "check.verdict": "{count} 项中有 {good} 项在当前网络下可用。",
  "check.copy": "复制报告",
  "check.copied": "已复制。",
  "check.noSecrets": "报告不含密钥或密码。",
  "check.report": "报告内容",
  "route.reset": "恢复自动",
  forOneSite: "仅用于各自的网站（{count}）",
  add: "添加",
  "save.use": "保存并使用",
  undo: "撤销",
  undone: "已撤销",
  confirm: "要进行这项更改吗？",
  "confirm.yes": "更改",
  "try.stop": "停止",
  "usage.successes": "成功",
  "usage.failures": "失败",
  "usage.others": "其他",
  "usage.others.about": "其他：网页被拦截或不存在，或调用被提前结束。",
  logins: "登录",
  "login.site": "要登录的网站",
  "login.add": "添加登录",
  "login.import": "导入 cookies.txt",
  "login.waiting": "请在打开的窗口中登录，然后关闭窗口或点击“完成”。",
  "login.done": "完成",
  "login.saved": "现在会以你的身份读取 {origin} 的网页。",
  "login.added": "添加于 {time}",
  "login.expired": "已过期",
  "login.out": "退出登录",
  "card.question": "问题",
  "card.page": "第 {number} 页"
};

// plugin/page/words.js
var NAMESPACE = "echolocate";
var t;
function registerWords(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en: en_default, zh: zh_default }));
  t = ctx.locale.bind(NAMESPACE);
}
var say = (text) => text?.[t("language")] ?? text?.en ?? "";
var amount = (value) => value.toLocaleString(t("language"));
var counted = (key, count) => t(count === 1 ? `${key}.one` : key, { count: amount(count) });
var listed = (names) => names.join(t("comma"));
var duration = (seconds) => seconds < 1 ? t("milliseconds", { count: Math.round(seconds * 1e3) }) : t("seconds", { count: seconds.toFixed(1) });
function moment(time) {
  const date = new Date(time * 1e3);
  const day = date.toDateString() === (/* @__PURE__ */ new Date()).toDateString() ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString(t("language"), { ...day, hour: "numeric", minute: "2-digit" });
}
function nameOf(view, engine, keyIndex = null) {
  const name = say(view.engines[engine]?.label) || engine;
  return keyIndex === null ? name : t("nthKey", { name, count: keyIndex + 1 });
}

// plugin/page/store.js
var READY_POLL_MS = 1e4;
var SETUP_POLL_MS = 1e3;
var state = {
  host: null,
  view: null,
  trouble: null,
  // the failure that leaves the view missing or out of date
  typed: {},
  // by key: text that is not saved yet
  errors: {},
  // by key: why the typed text was refused
  outcome: null,
  // of the latest change: {done, undo}, {question, reply} or {failure}
  target: null,
  // the field to bring into view: {tab, engine, key}
  switchBack: null
};
var listeners = /* @__PURE__ */ new Set();
var queue = Promise.resolve();
function publish(change) {
  state = { ...state, ...change };
  listeners.forEach((listener) => listener());
}
function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
var useStore = () => import_react2.default.useSyncExternalStore(subscribe, () => state);
var hasUnsaved = () => Object.keys(state.typed).length > 0;
var failureOf = (error) => error.failure ?? { cause: { en: error.message }, fixes: [] };
async function ask(request, signal) {
  const body = JSON.stringify(request);
  const options = { method: "POST", headers: { "content-type": "application/json" }, body, signal };
  const response = await fetch("api/echolocate", options).catch(() => null);
  if (!response?.ok) throw new Error(t(response?.status === 401 ? "signedOut" : "unreachable"));
  const { host, result, error, failure } = await response.json();
  publish({ host });
  if (error) throw Object.assign(new Error(error), { failure });
  return result;
}
function inTurn(work) {
  const turn = queue.then(work);
  queue = turn.catch(() => {
  });
  return turn;
}
var refresh = () => inTurn(async () => {
  try {
    if (state.host?.python.state !== "ready") await ask({ op: "host" });
    const view = state.host.python.state === "ready" ? await ask({ op: "describe" }) : state.view;
    publish({ view, trouble: null });
  } catch (error) {
    publish({ trouble: failureOf(error) });
  }
});
function useRefreshing() {
  const python = useStore().host?.python;
  const settled = python?.state === "ready" && !python.extras?.some((extra) => extra.state === "installing");
  import_react2.default.useEffect(() => {
    const isTyping = () => hasUnsaved() && document.activeElement?.matches(".echolocate .field input");
    const tick = () => document.hidden || isTyping() || refresh();
    const timer = setInterval(tick, settled ? READY_POLL_MS : SETUP_POLL_MS);
    window.addEventListener("focus", tick);
    refresh();
    return () => {
      clearInterval(timer);
      window.removeEventListener("focus", tick);
    };
  }, [settled]);
}
async function act(request) {
  state.outcome?.reply?.(false);
  const answer = await inTurn(() => ask(request)).catch((error) => ({ failure: failureOf(error) }));
  if (answer.question) {
    state.outcome?.reply?.(false);
    const agrees = await new Promise((reply) => publish({ outcome: { ...answer, reply } }));
    if (state.outcome?.question === answer.question) publish({ outcome: null });
    return agrees && act({ ...request, agreed: answer.question.map(({ en }) => en) });
  }
  await refresh();
  const errors = { ...state.errors, ...answer.errors };
  publish({ outcome: answer.done || answer.failure ? answer : null, errors });
  const place = answer.failure?.fixes[0]?.place;
  if (place?.engine) reveal(place.tab === "servers" ? place : { ...place, tab: request.ability ?? place.tab });
  return Boolean(answer.done);
}
async function rehearse(request, signal) {
  publish({ errors: {} });
  try {
    const result = await ask({ ...request, typed: state.typed }, signal);
    if (result.errors) publish({ errors: result.errors });
    return result;
  } finally {
    refresh();
  }
}
var without = (object, keys) => Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
var type = (key, value) => publish({ typed: value === void 0 ? without(state.typed, [key]) : { ...state.typed, [key]: value } });
var forget = (keys) => publish({ typed: without(state.typed, keys), errors: without(state.errors, keys) });
async function submit(request, keys) {
  const values = Object.fromEntries(Object.entries(state.typed).filter(([key]) => keys.includes(key)));
  publish({ errors: without(state.errors, keys) });
  const isSaved = await act({ ...request, values });
  if (isSaved) forget(keys.filter((key) => state.typed[key] === values[key]));
  return isSaved;
}
var reveal = (place) => publish({ target: { ...place } });
function useTask(work) {
  const [progress, setProgress] = import_react2.default.useState({});
  const latest = import_react2.default.useRef();
  async function run() {
    latest.current?.abort();
    const { signal } = latest.current = new AbortController();
    setProgress({ busy: true });
    const outcome = await work(signal).then(
      (result) => ({ result }),
      (error) => ({ failure: failureOf(error) })
    );
    if (!signal.aborted) setProgress(outcome);
  }
  function stop() {
    latest.current?.abort();
    setProgress({ stopped: true });
  }
  return { run, stop, ...progress };
}

// plugin/page/notices.js
function Notes({ notes = [], details = [] }) {
  const all = notes.filter((note) => note?.en);
  const foreign = all.filter((note) => !note[t("language")]);
  const folded = [...foreign.map(say).filter((one) => !details.some((line) => line.includes(one))), ...details];
  const shown = all.filter((note) => !foreign.includes(note)).map(say);
  const lines = (some) => some.length > 0 && h("p.verbatim", some.join("\n"));
  return h(
    import_react3.default.Fragment,
    lines(shown),
    folded.length > 0 && h(Fold, { title: t("original") }, h("div", { lang: "en" }, lines(folded)))
  );
}
function Notice({ tone, title, advice, detail, children }) {
  return h(
    "div.notice",
    { className: tone, role: tone === "bad" ? "alert" : "status" },
    h("div.words", h("strong", title), advice && h("p", advice), detail && h("p.verbatim", detail)),
    children
  );
}
var PlaceLink = ({ place }) => h(Button, { kind: "link", onClick: () => reveal(place) }, say(place.path));
function Fix({ fix: { advice, place }, inChat }) {
  const where = place && (inChat ? h("span.place", t("place", { path: say(place.path) })) : h(PlaceLink, { place }));
  return h("p.fix", advice && h("span", say(advice)), where);
}
function Failure({ failure, inChat }) {
  return h(
    "div.notice.bad",
    h(
      "div.words",
      h("strong", say(failure.cause)),
      h(Notes, failure),
      ...failure.fixes.map((fix) => h(Fix, { fix, inChat }))
    )
  );
}
var TypedErrors = ({ errors }) => errors && h("p.hint.bad", Object.values(errors).map(say).join(" "));

// plugin/page/sources.js
var import_react4 = __toESM(require("react"), 1);
function Sources({ sources }) {
  const source = ({ url, title, snippet, publishedAt, omitted, notes }, index) => h(
    "li",
    { key: index },
    h(Link, { url }, title || url),
    snippet && h("p.snippet", snippet),
    h("p.hint", [URL.canParse(url) && new URL(url).host, publishedAt].filter(Boolean).join(" · ")),
    h(Caveats, { omitted, notes })
  );
  return h("ol.sources", sources.map(source));
}
function Excerpt({ url, title, queries = [], blocks = [], pictures = [], omitted, site, notes }) {
  return h(
    "div.page",
    h(Link, { url }, title || url),
    title && h("p.hint", url),
    queries.length > 0 && h("p.question", h("strong", t("card.question")), listed(queries)),
    blocks.length > 0 && h("div.excerpt", { tabIndex: 0 }, ...blocks.map((block) => h(Block, block))),
    ...pictures.map((picture) => h(Picture, picture)),
    site && h(Sources, site),
    h(Caveats, { omitted, notes })
  );
}
function Block({ kind, text, rows }) {
  if (kind === "page") return h("p.hint", t("card.page", { number: text }));
  if (kind !== "table") return h({ heading: "h5", code: "pre" }[kind] ?? "p", text);
  const row = (cells, index) => h("tr", { key: index }, ...cells.map((cell) => h(index ? "td" : "th", cell)));
  return h("table", h("tbody", rows.map(row)));
}
function Picture({ url, caption, preview }) {
  const image = /^data:image\/jpeg;/.test(preview) && h("img", { src: preview, alt: "" });
  return h("figure", image, h("figcaption.hint", h(Link, { url }, say(caption))));
}
function Caveats({ omitted = [], notes }) {
  return h(
    import_react4.default.Fragment,
    ...omitted.map(({ text, url }) => h("p.hint.warn", say(text), url && " ", url && h(Link, { url }, url))),
    h(Notes, { notes })
  );
}

// plugin/page/cards.js
var WebSearchCard = (props) => h(SearchCard, { ...props, icon: "globe", title: t("card.search") });
var XSearchCard = (props) => h(SearchCard, { ...props, icon: "posts", title: t("card.x") });
function SearchCard({ block, inspect, icon, title }) {
  const { sources, answer, truncated, queries = [] } = block.meta ?? {};
  const subject = listed(queries.map(({ query }) => query)) || argument(block, "queries") || argument(block, "query");
  const failed = queries.filter(({ failure }) => failure).length;
  const tags = [
    queries.some(({ degraded }) => degraded) && t("degraded"),
    !block.isError && failed > 0 && t("card.someFailed", { failed, count: queries.length })
  ];
  const body = Array.isArray(sources) && h(
    import_react5.default.Fragment,
    ...queries.map((outcome) => h(QueryOutcome, { outcome, named: queries.length > 1 })),
    answer && h("p.snippet", answer),
    sources.length > 0 ? h(Sources, { sources }) : queries.length === 0 && h("p.hint", counted("results", 0))
  );
  return h(ToolCard, { block, inspect, icon, title, subject, tags, facts: [truncated && t("card.cut")] }, body);
}
function QueryOutcome({ outcome: { query, failure, count, posts, engine, notes }, named }) {
  const found = !failure && [counted(posts ? "posts" : "results", count), say(engine)].join(" · ");
  return h(
    "div.query",
    (named || found) && h("p", named && h("strong", query), found && h("span.hint", found)),
    failure ? h(Failure, { failure, inChat: true }) : h(Notes, { notes })
  );
}
var ReadPageCard = (props) => h(PageCard, { ...props, title: t("card.read") });
var WebFetchCard = (props) => h(PageCard, { ...props, title: t("card.fetch") });
function PageCard({ block, inspect, title }) {
  const page = typeof block.meta?.totalChars === "number" && block.meta;
  const status = block.meta?.statusCode >= 400 && `HTTP ${block.meta.statusCode}`;
  const subject = [page.title || argument(block, "url"), page.queries?.[0]].filter(Boolean).join(" · ");
  const tags = [status, page.omitted?.length > 0 && t("card.partial")];
  const facts = page ? [!block.meta.pictures && extent(page), say(page.engine)] : [];
  return h(ToolCard, { block, inspect, icon: "page", title, subject, tags, facts }, page && h(Excerpt, page));
}
function extent({ site, focused, nearest, offset = 0, nextOffset, totalChars }) {
  if (site) return t("card.site", { read: amount(site.read), known: amount(site.known) });
  const total = amount(totalChars);
  if (focused) return t(nearest ? "card.nearest" : "card.passages", { total });
  if (!offset && !nextOffset) return counted("characters", totalChars);
  return t("card.part", { from: amount(offset), to: amount(nextOffset ?? totalChars), total });
}
function argument(block, name) {
  try {
    return listed([JSON.parse((block.call ?? block).argsRaw)[name]].flat().filter((one) => typeof one === "string"));
  } catch {
    return "";
  }
}
var textOf = (block) => (block.content ?? []).map((part) => part.text ?? "").join("\n");
function stateOf({ kind, isError, error, meta }) {
  if (!kind) return "running";
  if (meta?.stopped || /^(interrupted|ABORTED)/.test(error?.code)) return "stopped";
  return isError || meta?.failure ? "failed" : "done";
}
function ToolCard({ block, inspect, icon, title, subject, tags, facts, children }) {
  const state2 = stateOf(block);
  const failure = block.meta?.failure && h(Failure, { failure: block.meta.failure, inChat: true });
  const text = () => h("p.excerpt", { tabIndex: 0 }, textOf(block));
  const unfinished = ["running", "stopped"].includes(state2) && h("p.hint", t(`card.${state2}`));
  return h(
    "details.tool",
    { "aria-busy": state2 === "running" },
    h(
      "summary",
      h(Icon, { name: icon }),
      h(Icon, { name: "chevron" }),
      h("span", title),
      subject && h("span.subject", subject),
      ...tags.filter(Boolean).map((tag) => h("span.tag.warn", tag)),
      state2 === "stopped" && h("span.tag", t("card.stopped")),
      state2 === "failed" && h("span.tag.bad", t("card.failed"))
    ),
    h(
      "div.sheet",
      unfinished || children || failure || text(),
      h(
        "div.foot",
        h("p.hint", facts.filter(Boolean).join(" · ")),
        inspect && h(Button, { kind: "link", onClick: inspect }, t("card.inspect"))
      )
    )
  );
}

// plugin/page/page.js
var import_react16 = __toESM(require("react"), 1);

// plugin/page/field.js
var import_react6 = __toESM(require("react"), 1);
var Tab = import_react6.default.createContext();
function useTarget() {
  const { target } = useStore();
  return import_react6.default.useContext(Tab) === target?.tab ? target : null;
}
function useAnchor(key) {
  const id = import_react6.default.useId();
  const target = useTarget();
  import_react6.default.useEffect(() => {
    if (!target || target.key !== key) return;
    requestAnimationFrame(() => {
      document.getElementById(id)?.focus();
      document.getElementById(id)?.scrollIntoView({ block: "center" });
      publish({ target: null });
    });
  }, [target]);
  return id;
}
function Switch({ checked, onChange, role = "switch", ...rest }) {
  const onClick = (event) => event.detail > 1 || onChange(!checked);
  return h("button", { type: "button", className: role, role, "aria-checked": checked, onClick, ...rest });
}
var set = (field, value) => act({ op: "save", values: { [field.key]: value === field.default ? null : value } });
function Field({ field, placeholder, grouped }) {
  const { typed, errors } = useStore();
  const id = useAnchor(field.key);
  const error = errors[field.key];
  const value = typed[field.key] ?? field.value;
  const secret = field.control === "secret";
  const help = field.note ?? field.choices?.find((choice) => choice.value === value)?.help ?? field.help;
  const shared = { id, "aria-describedby": `${id}-help`, "aria-invalid": Boolean(error) };
  const refocus = () => document.getElementById(id).focus();
  import_react6.default.useEffect(() => void (error && refocus()), [error]);
  return h(
    "div.field",
    { "data-control": field.control },
    h("div.caption", h("label", { htmlFor: id }, say(field.label)), h(secret ? KeyState : ValueState, { field, refocus })),
    h("div.control", h(secret ? KeyInput : Control, { field, value, shared, placeholder, grouped })),
    h(
      "p.hint",
      { id: `${id}-help`, className: error ? "bad" : field.note && "warn" },
      say(error) || (secret && field.overrides ? t("key.overridden", field) : say(help))
    )
  );
}
function Control({ field, value, shared, placeholder, grouped }) {
  const common = { ...shared, disabled: field.overrides };
  const onType = ({ target }) => type(field.key, target.value === field.value ? void 0 : target.value);
  if (field.control === "switch") return h(Switch, { ...common, checked: value, onChange: (on) => set(field, on) });
  if (field.control === "choice") {
    const options = field.choices.map((one) => h("option", { key: one.value, value: one.value }, say(one.label)));
    const onChange = grouped ? onType : ({ target }) => set(field, target.value);
    return h("select", { ...common, value, onChange }, options);
  }
  return h("input", {
    ...common,
    value,
    onChange: onType,
    type: "text",
    inputMode: field.control === "number" ? "decimal" : void 0,
    placeholder: placeholder ?? (field.placeholder || field.default),
    autoComplete: "off",
    spellCheck: false
  });
}
function ResetButton({ field, refocus, children, ...rest }) {
  const onClick = () => {
    refocus();
    forget([field.key]);
    set(field, null);
  };
  return h(Button, { kind: "link", onClick, ...rest }, children);
}
function ValueState({ field, refocus }) {
  if (["env", "dsh"].includes(field.source)) return h("span.tag", t(`source.${field.source}`, field));
  const label = t("resetField", { name: say(field.label) });
  const isEvident = ["switch", "choice"].includes(field.control) && !field.note;
  return field.source === "file" && !isEvident && h(ResetButton, { field, refocus, "aria-label": label }, t("reset"));
}
function KeyInput({ field, value = "", shared }) {
  const input = import_react6.default.useRef();
  import_react6.default.useLayoutEffect(() => {
    if (input.current.value.trim() !== value) input.current.value = value;
  }, [value]);
  return h("input", {
    ...shared,
    ref: input,
    type: "password",
    autoComplete: "new-password",
    placeholder: field.count ? t("key.keep") : "",
    onChange: (event) => type(field.key, event.target.value.trim() || void 0)
  });
}
function KeyState({ field, refocus }) {
  return h(
    import_react6.default.Fragment,
    field.count > 0 && h("span.tag", `${counted("keys", field.count)} · ${t(`source.${field.source}`, field)}`),
    field.stored > 0 && h(ResetButton, { field, refocus }, t("key.clear"))
  );
}
function FieldGrid({ fields, presets }) {
  const { typed, errors } = useStore();
  const target = useTarget();
  const chooser = fields.find((field) => field.name === "preset");
  const chosen = chooser && (typed[chooser.key] ?? chooser.value);
  const preset = chosen ? { name: `${chosen}-mcp`, ...presets[chosen] } : {};
  const draw = (field) => h(Field, { key: field.key, field, grouped: true, placeholder: preset[field.name] });
  const advanced = fields.filter((field) => field.advanced);
  const opened = import_react6.default.useRef(false);
  opened.current ||= advanced.some(({ key }) => key in errors || key === target?.key);
  return h(
    import_react6.default.Fragment,
    h("div.grid", fields.filter((field) => !field.advanced).map(draw)),
    advanced.length > 0 && h(Fold, { title: t("advanced"), open: opened.current }, h("div.grid", advanced.map(draw)))
  );
}
function Form({ fields, request, label = t("save"), tools, onDone, children, ...rest }) {
  const { typed } = useStore();
  const keys = fields.map(({ key }) => key);
  const off = !keys.some((key) => key in typed);
  const onSubmit = async (event) => {
    event.preventDefault();
    if (!off && await submit(request ?? { op: "save" }, keys)) onDone?.();
  };
  const cancel = () => {
    forget(keys);
    onDone?.();
  };
  const buttons = [
    h(Button, { onClick: cancel, off: off && !onDone }, t("cancel")),
    h(Button, { kind: "primary", type: "submit", off }, label)
  ];
  return h("form.form", { onSubmit, ...rest }, children, h("div.actions", tools, h("span.buttons", ...buttons)));
}

// plugin/page/logins.js
var import_react7 = __toESM(require("react"), 1);
function Logins({ view }) {
  const id = useAnchor("logins");
  const [url, setUrl] = import_react7.default.useState("");
  const file = import_react7.default.useRef();
  const task = useTask(async (signal) => {
    const cookies = await file.current.files[0]?.text();
    file.current.value = "";
    const added = await ask({ op: "login", url, cookies }, signal);
    setUrl("");
    await refresh();
    return added;
  });
  const off = task.busy || !url.trim();
  const onSubmit = (event) => {
    event.preventDefault();
    if (!off) task.run();
  };
  const logout = async (origin) => {
    document.getElementById(id).focus();
    task.stop();
    await act({ op: "logout", url: origin });
  };
  const row = ({ origin, added, hasExpired }) => h(
    "li.engine.login",
    { key: origin, "aria-label": origin },
    h("span.name", origin),
    hasExpired ? h("span.tag.warn", t("login.expired")) : h("span.hint", t("login.added", { time: moment(added) })),
    h(Button, { onClick: () => logout(origin) }, t("login.out"))
  );
  const address = { id, type: "text", value: url, placeholder: "https://wiki.example.com", "aria-label": t("login.site") };
  return h(
    "section.logins",
    { "aria-label": t("logins") },
    h("h4", t("logins")),
    h("p.hint", say(view.logins.limits)),
    view.logins.saved.length > 0 && h("ul.engines", view.logins.saved.map(row)),
    h(
      "form.actions",
      { onSubmit },
      h("input", { ...address, onChange: ({ target }) => setUrl(target.value) }),
      h(Button, { kind: "primary", type: "submit", off }, t("login.add")),
      h(Button, { onClick: () => file.current.click(), off }, t("login.import")),
      h("input", { ref: file, type: "file", hidden: true, onChange: task.run })
    ),
    h(
      "div.report",
      { role: "status" },
      task.busy && h(
        "div.actions",
        h("span.aside", t("login.waiting")),
        h(Button, { onClick: task.stop }, t("cancel")),
        h(Button, { onClick: () => act({ op: "signedIn" }) }, t("login.done"))
      ),
      task.result && h("p", t("login.saved", task.result)),
      task.failure && h(Failure, task)
    )
  );
}

// plugin/page/now.js
var import_react9 = __toESM(require("react"), 1);

// plugin/page/checkup.js
var import_react8 = __toESM(require("react"), 1);
function Checkup({ view }) {
  const task = useTask((signal) => rehearse({ op: "check" }, signal));
  const probes = task.result?.probes;
  const verdict = probes && t("check.verdict", { good: probes.filter(({ ok }) => ok).length, count: probes.length });
  return h(
    "div.checkup",
    h(
      "div.actions",
      h(Button, { onClick: task.run, off: task.busy }, t(task.busy ? "check.busy" : "check")),
      h("span.aside.hint", { role: "status" }, verdict || t("check.about"))
    ),
    task.failure && h(Failure, task),
    h(TypedErrors, task.result ?? {}),
    ...(task.result?.fixes ?? []).map((fix) => h(Fix, { fix })),
    probes && h("ul.probes", { "aria-label": t("check") }, ...probes.map((probe) => h(Probe, { view, probe }))),
    probes && h(Report, { text: task.result.report })
  );
}
function Probe({ view, probe: { engine, ability, ok, seconds, failure } }) {
  return h(
    "li",
    h("span.name", `${t(ability)} · ${nameOf(view, engine)}`),
    ok ? h("span.worked", h(Icon, { name: "check" }), `${t("test.works")} · ${duration(seconds)}`) : h(Failure, { failure })
  );
}
function Report({ text }) {
  const copy = useTask(async () => {
    await navigator.clipboard.writeText(text);
    return true;
  });
  return h(
    import_react8.default.Fragment,
    h(
      "div.actions",
      h(Button, { onClick: copy.run }, t("check.copy")),
      h("span.aside.hint", { role: "status" }, t(copy.result ? "check.copied" : "check.noSecrets"))
    ),
    h(Fold, { title: t("check.report"), open: Boolean(copy.failure) }, h("pre.verbatim", { tabIndex: 0 }, text))
  );
}

// plugin/page/now.js
function Now({ view, overridden }) {
  const line = (route) => h(Line, { key: route.ability, term: t(route.ability) }, h(NextCall, { view, ...route, overridden }));
  return h(
    import_react9.default.Fragment,
    view.problems.map((problem) => h(Problem, { key: problem.detail.en, problem })),
    h(
      "section.now",
      { "aria-label": t("now") },
      h("dl", view.routes.map(line), view.proxy && h(Line, { term: t("proxy") }, view.proxy)),
      h(Checkup, { view })
    )
  );
}
var Line = ({ term, children }) => h("div.line", h("dt", term), h("dd", children));
function NextCall({ view, ability, next, overridden }) {
  if (ability === "search" && overridden.search) return h("span.warn", t("overridden.route"));
  const step = (engine, index) => h(
    "li",
    { key: engine },
    index > 0 && h(Icon, { name: "next" }),
    h("span.step", h("span.dot.good"), nameOf(view, engine))
  );
  const names = listed(next.recipients.map(say));
  return h(
    import_react9.default.Fragment,
    h(
      "div.path",
      next.path.length ? h("ol", next.path.map(step)) : h("span.warn", say(next.idle)),
      ...next.remarks.map((remark) => h("span.hint", say(remark)))
    ),
    ability === "read" && overridden.fetch && h("p.hint.warn", t("overridden.reading")),
    (names || next.path.length > 0) && h("p.hint", names ? t(`sentTo.${ability}`, { names }) : t("sentTo.nobody")),
    next.passedOver.map((passed) => h(PassedOver, { key: `${passed.engine} ${passed.keyIndex}`, view, passed }))
  );
}
function PassedOver({ view, passed: { engine, keyIndex, cause, until, place } }) {
  const name = nameOf(view, engine, keyIndex);
  const reason = [say(cause), until && t("until", { time: moment(until) })].filter(Boolean).join(" · ");
  const onClick = () => act({ op: "clearCooldown", engine, keyIndex });
  const clear = { kind: "link", onClick, "aria-label": t("clearCooldown.of", { name }) };
  return h(
    "div.passed",
    h("span.hint.warn", t("passedOver", { name, reason })),
    until ? h(Button, clear, t("clearCooldown")) : place && h(PlaceLink, { place })
  );
}
function Problem({ problem: { cause, detail, reset } }) {
  const onClick = () => act({ op: "save", values: { [reset]: null } });
  return h(Notice, { tone: "warn", title: say(cause), detail: say(detail) }, reset && h(Button, { onClick }, t("reset")));
}

// plugin/page/outcome.js
var import_react10 = __toESM(require("react"), 1);
var GAP_PX = 16;
function uncoverFocus(page) {
  const focused = document.activeElement;
  const bar = page.querySelector(".outcome");
  if (!bar || !page.contains(focused) || bar.contains(focused) || focused.matches("[role=tabpanel]")) return;
  const { top } = bar.getBoundingClientRect();
  if (focused.getBoundingClientRect().bottom < top) return;
  focused.style.scrollMarginBottom = `${window.innerHeight - top + GAP_PX}px`;
  focused.scrollIntoView({ block: "nearest" });
}
function OutcomeBar() {
  const { outcome } = useStore();
  const earlier = import_react10.default.useRef();
  const onFocus = ({ currentTarget, relatedTarget }) => {
    if (!currentTarget.contains(relatedTarget)) earlier.current = relatedTarget;
  };
  const button = (label, action, props) => {
    const onClick = () => {
      earlier.current?.focus({ preventScroll: true });
      action();
    };
    return h(Button, { onClick, ...props }, t(label));
  };
  const Body = outcome?.question ? Question : Report2;
  return h("div.dock", { "aria-live": "polite", onFocus }, outcome && h(Body, { outcome, button }));
}
var sentences = (texts, props) => h("ul", props, ...texts.map((text) => h("li", say(text))));
function Question({ outcome: { question, reply }, button }) {
  const id = import_react10.default.useId();
  const bar = import_react10.default.useRef();
  import_react10.default.useEffect(() => bar.current.querySelector(".primary").focus({ preventScroll: true }), [question]);
  const onKeyDown = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    bar.current.querySelector("button").click();
  };
  return h(
    "div.outcome",
    { ref: bar, role: "alertdialog", "aria-label": t("confirm"), "aria-describedby": id, onKeyDown },
    h("div.words", h("strong", t("confirm")), sentences(question, { id })),
    h(
      "div.buttons",
      button("cancel", () => reply(false)),
      button("confirm.yes", () => reply(true), { kind: "primary" })
    )
  );
}
function Report2({ outcome: { done, undo, failure }, button }) {
  const words = failure ? [h("p.bad", say(failure.cause)), ...failure.fixes.map((fix) => h(Fix, { fix }))] : [h("strong.worked", h(Icon, { name: "check" }), t(undo ? "saved" : "undone")), sentences(done)];
  return h(
    "div.outcome",
    h("div.words", ...words),
    h(
      "div.buttons",
      undo && button("undo", () => act({ op: "undo", change: undo })),
      button("dismiss", () => publish({ outcome: null }))
    )
  );
}

// plugin/page/route.js
var import_react12 = __toESM(require("react"), 1);

// plugin/page/engine.js
var import_react11 = __toESM(require("react"), 1);
function EngineRow({ view, route, row, folded, holds = [], tools, drag, action, startsOpen, children }) {
  const engine = view.engines[row.engine];
  const { typed } = useStore();
  const target = useTarget();
  const id = useAnchor(`${engine.id}.enabled`);
  const [open, setOpen] = import_react11.default.useState(Boolean(startsOpen));
  import_react11.default.useEffect(() => {
    if ([engine.id, ...holds].includes(target?.engine)) setOpen(true);
  }, [target]);
  if (folded && !open) return null;
  const name = say(engine.label);
  const isChoice = route.single && !["pool", "site"].includes(row.part);
  const onChange = async (on) => {
    await act({ op: "switch", ability: route.ability, engine: engine.id, on: on || isChoice });
    if (document.activeElement.id === id) document.activeElement.scrollIntoView({ block: "nearest" });
  };
  return h(
    "li.engine",
    { "aria-label": name },
    h(
      "div.head",
      drag ?? {},
      h(Switch, { id, role: isChoice ? "radio" : "switch", checked: row.on, onChange, "aria-label": t("use", { name }) }),
      h(
        "button.opener",
        { type: "button", "aria-expanded": open, onClick: () => setOpen(!open) },
        h("span.name", name),
        h("span.tag", { className: row.tone }, say(row.tag)),
        !open && engine.fields.some(({ key }) => key in typed) && h("span.tag.info", t("unsaved")),
        h("span.cost", say(row.aside) || say(engine.cost) !== say(row.tag) && say(engine.cost)),
        h(Icon, { name: "chevron" })
      ),
      tools
    ),
    open && h(
      "div.card",
      h("p.about", say(engine.about)),
      engine.cost && h("p.hint", say(engine.cost), engine.link && " · ", engine.link && h(Link, engine.link, say(engine.link.text))),
      row.aside && h("p.hint", say(row.aside)),
      row.note && h("p.hint.warn", say(row.note)),
      children,
      engine.fields.length > 0 && h(EngineForm, { view, engine, row, ability: route.ability, action })
    )
  );
}
function EngineForm({ view, engine, row, ability, action }) {
  const values = JSON.stringify(useStore().typed);
  const test = useTask(async (signal) => ({ ...await rehearse({ op: "test", engine: engine.id, ability }, signal), values }));
  const { result } = test;
  const found = result?.ok && (ability === "read" ? t("test.read") : counted("results", result.count));
  const failure = test.failure ?? result?.failure;
  const saving = !row.ready && { request: { op: "save", use: { ability, engine: engine.id } }, label: t("save.use") };
  const tester = row.testable && h(Button, { onClick: test.run, off: test.busy }, t(test.busy ? "test.busy" : "test"));
  return h(
    import_react11.default.Fragment,
    h(
      Form,
      { fields: engine.fields, tools: h("span.buttons", tester, action), ...saving },
      h(FieldGrid, { fields: engine.fields, presets: view.newServer.presets })
    ),
    h(
      "div.report",
      // Once a value changes the outcome is void, but it keeps its room.
      { role: "status", style: { visibility: result && result.values !== values ? "hidden" : void 0 } },
      found && h("p.worked", h(Icon, { name: "check" }), [t("test.works"), found, duration(result.seconds)].join(" · ")),
      failure && h(Failure, { failure }),
      result?.errors && !engine.fields.some(({ key }) => key in result.errors) && h(TypedErrors, result),
      result?.notes?.length > 0 && h(Notes, result)
    )
  );
}

// plugin/page/route.js
function RouteEditor({ view, route }) {
  const id = useAnchor(route.key);
  const reset = () => act({ op: "automatic", ability: route.ability });
  return h(
    import_react12.default.Fragment,
    route.fields.length > 0 && h("div.rows", ...route.fields.map((field) => h(Field, { field }))),
    h(
      "div.heading",
      h("div", h("h4", { id, tabIndex: -1 }, say(route.title)), h("p.hint", say(route.hint))),
      h(Button, { onClick: reset, off: route.automatic }, t("route.reset"))
    ),
    h(EngineList, { view, route })
  );
}
function EngineList({ view, route }) {
  const { ability, rows } = route;
  const [unfolded, setUnfolded] = import_react12.default.useState({});
  const dragged = import_react12.default.useRef(null);
  const part = (name) => rows.filter((one) => one.part === name);
  const order = part("route").map(({ engine }) => engine);
  const move = (engine, past) => engine === past || act({ op: "move", ability, engine, past });
  const dragOf = (engine) => ({
    draggable: true,
    onDragStart: () => dragged.current = engine,
    onDragEnd: () => dragged.current = null,
    onDragOver: (event) => dragged.current && event.preventDefault(),
    onDrop: (event) => {
      event.preventDefault();
      move(dragged.current, engine);
    }
  });
  function mover(engine, name, past) {
    const props = { kind: "bare", off: !past, onClick: () => move(engine, past) };
    return h(Button, { ...props, "aria-label": t(`move.${name}`, { name: nameOf(view, engine) }) }, h(Icon, { name }));
  }
  function draw(row, folded = false) {
    const { engine } = row;
    const at = order.indexOf(engine);
    const place = at >= 0 && order.length > 1 && {
      drag: dragOf(engine),
      tools: h("span.movers", mover(engine, "up", order[at - 1]), mover(engine, "down", order[at + 1]))
    };
    const pool = row.holdsPool ? part("pool") : [];
    return h(
      EngineRow,
      { key: engine, view, route, row, folded, holds: pool.map((one) => one.engine), ...place },
      pool.length > 0 && h("ul.engines", pool.map((one) => draw(one)))
    );
  }
  function fold(name, some, label) {
    const onClick = () => setUnfolded({ ...unfolded, [name]: !unfolded[name] });
    const button = h(Button, { kind: "wide", "aria-expanded": Boolean(unfolded[name]), onClick }, label, h(Icon, { name: "chevron" }));
    const groups = Object.entries(Object.groupBy(some, ({ engine }) => say(view.engines[engine].group)));
    const titled = unfolded[name] && name !== "site";
    return [
      some.length > 0 && h("li", { key: `:${name}` }, button),
      ...groups.flatMap(([group, members]) => [
        titled && h("li.group", { key: `:${name}:${group}` }, group),
        ...members.map((row) => draw(row, !unfolded[name]))
      ])
    ];
  }
  const waiting = part("other").filter(({ ready }) => !ready);
  const items = [
    ...[...part("route"), ...part("other").filter(({ ready }) => ready)].map((row) => draw(row)),
    ...fold("site", part("site"), t("forOneSite", { count: part("site").length })),
    ...fold("other", waiting, counted("others", waiting.length))
  ];
  return h("ul.engines", { "aria-label": say(route.title) }, items);
}

// plugin/page/servers.js
var import_react13 = __toESM(require("react"), 1);
function Servers({ view }) {
  const [adding, setAdding] = import_react13.default.useState(false);
  const opener = import_react13.default.useRef();
  const [earlier] = import_react13.default.useState(view.servers);
  const route = view.routes.find(({ ability }) => ability === "search");
  const finish = () => {
    setAdding(false);
    opener.current.querySelector("button").focus();
  };
  const draw = (engine) => {
    const row = route.rows.find((one) => one.engine === engine);
    const remove = async () => {
      if (!await act({ op: "remove", engine })) return;
      forget(view.engines[engine].fields.map(({ key }) => key));
      finish();
    };
    const action = h(Button, { kind: "danger", onClick: remove }, t("remove"));
    return h(EngineRow, { key: engine, view, route, row, action, startsOpen: !earlier.includes(engine) });
  };
  const toggle = { kind: "wide", "aria-expanded": adding, onClick: () => setAdding(!adding) };
  const form = { fields: view.newServer.fields, request: { op: "add" }, label: t("add"), onDone: finish };
  return h(
    import_react13.default.Fragment,
    h("p.lead", t("servers.about")),
    h(
      "ul.engines",
      { "aria-label": t("servers") },
      view.servers.map(draw),
      h("li", { ref: opener }, h(Button, toggle, h(Icon, { name: "plus" }), t("servers.new"))),
      adding && h("li.engine.card", h(Form, { ...form, "aria-label": t("servers.new") }, h(FieldGrid, view.newServer)))
    )
  );
}

// plugin/page/setup.js
var import_react14 = __toESM(require("react"), 1);
function HostNotices() {
  const { host, view, trouble } = useStore();
  const python = host?.python.state ?? "starting";
  return h(
    import_react14.default.Fragment,
    (host?.overridden.search || host?.overridden.fetch) && h(Overridden, host.overridden),
    python === "failed" && h(SetupFailed, { ...host.python, tone: "bad", title: t("python.failed"), advice: t("python.advice") }),
    python === "installing" && h(Installing, { ...host.python, title: t("python.installing"), advice: t("python.once") }),
    host?.python.extras?.map((extra) => h(Extra, { key: extra.purpose.en, extra })),
    python !== "failed" && trouble && h(
      Notice,
      { tone: "bad", title: t("unreadable"), advice: t("unreadable.advice"), detail: say(trouble.cause) },
      h(Button, { onClick: refresh }, t("retry"))
    ),
    ["starting", "ready"].includes(python) && !view && !trouble && h("p.hint", { role: "status" }, t("loading"))
  );
}
function Extra({ extra }) {
  const what = say(extra.purpose);
  if (extra.state === "failed") return h(SetupFailed, { ...extra, tone: "warn", title: t("extra.failed", { what }) });
  return h(Installing, { ...extra, title: t("extra.installing", { what }), advice: t("extra.meanwhile") });
}
function Installing({ title, advice, download, detail }) {
  return h(
    "div.notice",
    { role: "status" },
    h(
      "div.words",
      h("strong", title),
      h("p", advice),
      h("progress", { "aria-label": title }),
      h("p.verbatim", download ? t("downloading", { download }) : detail)
    )
  );
}
function SetupFailed({ tone, title, advice, ...status }) {
  const { detail, fix } = status[t("language")] ?? status;
  const retry = useTask(() => ask({ op: "retry" }).then(refresh));
  return h(
    Notice,
    { tone, title, advice, detail: [detail, fix].filter(Boolean).join("\n") },
    h(Button, { onClick: retry.run, off: retry.busy }, t("retry"))
  );
}
function Overridden({ search, fetch: fetch2 }) {
  const { switchBack } = useStore();
  const task = useTask(async () => {
    await switchBack();
    await refresh();
    return true;
  });
  const title = t(search && fetch2 ? "overridden.both" : search ? "overridden.search" : "overridden.fetch");
  const byHand = !switchBack || task.result || task.failure;
  return h(
    Notice,
    { tone: "warn", title, advice: t(byHand ? "overridden.byHand" : "overridden.why") },
    switchBack && h(Button, { onClick: task.run, off: task.busy }, t("overridden.back"))
  );
}

// plugin/page/try.js
var import_react15 = __toESM(require("react"), 1);
function TryBox({ view }) {
  const [ability, setAbility] = import_react15.default.useState(view.routes[0].ability);
  const [text, setText] = import_react15.default.useState("");
  const [reading, setReading] = import_react15.default.useState({ query: "", wholeSite: false });
  const task = useTask((signal) => rehearse({ op: "try", ability, text, ...ability === "read" && reading }, signal));
  const { result } = task;
  const onSubmit = (event) => {
    event.preventDefault();
    if (text.trim()) task.run();
  };
  const prompt = t(ability === "read" ? "try.address" : "try.query");
  return h(
    "section.try",
    { "aria-label": t("try") },
    h(
      "form",
      { onSubmit },
      h(
        "select",
        { value: ability, "aria-label": t("try.route"), onChange: (event) => setAbility(event.target.value) },
        view.routes.map((route) => h("option", { key: route.ability, value: route.ability }, t(route.ability)))
      ),
      h("input", {
        type: "text",
        value: text,
        placeholder: prompt,
        "aria-label": prompt,
        onChange: (event) => setText(event.target.value)
      }),
      h(
        "span.buttons",
        h(Button, { kind: "primary", type: "submit", off: task.busy || !text.trim() }, t(task.busy ? "try.busy" : "try.run")),
        h(Button, { onClick: task.stop, off: !task.busy }, t("try.stop"))
      ),
      ability === "read" && h(ReadingOptions, { reading, setReading })
    ),
    h("p.hint", t("try.about")),
    h(
      "div.report",
      { "aria-live": "polite" },
      task.stopped && h("p.hint", t("card.stopped")),
      task.failure && h(Failure, task),
      result?.errors && h(TypedErrors, result),
      result?.failure && h(Failure, result),
      result?.ok && h(Verdict, { view, result }),
      ...(result?.passedOver ?? []).map(
        ({ engine, keyIndex, cause }) => h("p.hint.warn", t("passedOver", { name: nameOf(view, engine, keyIndex), reason: say(cause) }))
      ),
      result?.attempts?.length > 0 && h(Timeline, { view, attempts: result.attempts })
    ),
    result?.ok && h(Answer, result)
  );
}
function ReadingOptions({ reading, setReading }) {
  const setQuery = ({ target }) => setReading({ ...reading, query: target.value });
  const setWholeSite = ({ target }) => setReading({ ...reading, wholeSite: target.checked });
  const label = t("try.question");
  return h(
    "div.reading",
    h("input", { type: "text", value: reading.query, placeholder: label, "aria-label": label, onChange: setQuery }),
    h("label", h("input", { type: "checkbox", checked: reading.wholeSite, onChange: setWholeSite }), t("try.wholeSite"))
  );
}
function Verdict({ view, result }) {
  const size = result.page ? extent(result.page) : counted("results", result.sources.length);
  const engines = listed(result.engines.map((engine) => nameOf(view, engine)));
  return h(
    "p.verdict",
    [size, engines, duration(result.seconds)].join(" · "),
    result.status === "degraded" && h("span.tag.warn", t("degraded"))
  );
}
function Timeline({ view, attempts }) {
  const end = Math.max(1e-3, ...attempts.map(({ start, seconds }) => start + seconds));
  const share = (seconds) => `${seconds / end * 100}%`;
  const attempt = ({ engine, keyIndex, start, seconds, url, tone, cause, notes }, index) => h(
    "li",
    { key: index },
    h("span.name", nameOf(view, engine, keyIndex)),
    h("span.track", h("span.bar", { className: tone, style: { left: share(start), width: share(seconds) } })),
    h("span.hint", duration(seconds)),
    url && h("p.why.hint", url),
    (cause || notes) && h("div.why", cause && h("p.hint", { className: tone }, say(cause)), h(Notes, { notes }))
  );
  return h("ol.timeline", { "aria-label": t("attempts") }, attempts.map(attempt));
}
function Answer({ notes, summary, sources, page }) {
  if (!page && !summary && !sources.length) return h(Notes, { notes });
  return h(
    "div.sheet",
    summary && h("p.snippet", summary),
    page ? h(Excerpt, page) : h(Sources, { sources }),
    h(Notes, { notes })
  );
}

// plugin/page/usage.js
function Usage({ view }) {
  const row = ({ engine, calls, monthlyLimit, successes, failures, others, latencySeconds }) => h(
    "tr",
    { key: engine },
    h("th", { scope: "row" }, nameOf(view, engine)),
    h("td", (monthlyLimit ? [calls, monthlyLimit] : [calls]).map(amount).join(" / ")),
    ...[successes, failures, others].map((count) => h("td", amount(count))),
    h("td", latencySeconds === null ? "–" : duration(latencySeconds))
  );
  const columns = ["engine", "calls", "successes", "failures", "others", "latency"];
  const head = h("tr", ...columns.map((column) => h("th", { scope: "col" }, t(`usage.${column}`))));
  return h(
    "section",
    h("h4", t("usage")),
    view.usage.length ? h("table.usage", { "aria-label": t("usage") }, h("thead", head), h("tbody", view.usage.map(row))) : h("p.hint", t("usage.none")),
    view.usage.some(({ others }) => others > 0) && h("p.hint", t("usage.others.about"))
  );
}

// plugin/page/page.js
function Page({ titled }) {
  useRefreshing();
  const { host, view, trouble } = useStore();
  const current = view && !trouble && host.python.state !== "failed";
  import_react16.default.useEffect(() => () => publish({ target: null, outcome: null }), []);
  const onKeyUp = ({ key, currentTarget }) => key === "Tab" && uncoverFocus(currentTarget);
  return h(
    "div.settings",
    { onKeyUp },
    titled && h("header", h("h2", t("title")), h("p.lead", t("about"))),
    h(HostNotices),
    current && h(Now, { view, overridden: host.overridden }),
    view && h(Editor, { view }),
    h(OutcomeBar)
  );
}
function Editor({ view }) {
  const { target } = useStore();
  const routes = Object.fromEntries(view.routes.map((route) => [route.ability, h(RouteEditor, { view, route })]));
  const tabs = {
    ...routes,
    read: h(import_react16.default.Fragment, routes.read, h(Logins, { view })),
    servers: h(Servers, { view }),
    options: h(Options, { view }),
    try: h(import_react16.default.Fragment, h(TryBox, { view }), h(Usage, { view }))
  };
  return h(Tabs, { tabs, target });
}
function Tabs({ tabs, target }) {
  const names = Object.keys(tabs);
  const [current, setCurrent] = import_react16.default.useState(names[0]);
  import_react16.default.useLayoutEffect(() => {
    if (target) setCurrent(target.tab);
  }, [target]);
  const id = import_react16.default.useId();
  const onKeyDown = (event) => {
    const at = names.indexOf(current);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === void 0) return;
    event.preventDefault();
    document.getElementById(id + names.at(to % names.length)).focus();
  };
  const tab = (name) => {
    const select = () => setCurrent(name);
    const state2 = { "aria-selected": name === current, "aria-controls": `${id}${name}-panel` };
    const keyboard = { tabIndex: name === current ? 0 : -1, onFocus: select, onClick: select };
    return h("button", { key: name, id: id + name, type: "button", role: "tab", ...state2, ...keyboard }, t(name));
  };
  const panel = (name) => {
    const state2 = { id: `${id}${name}-panel`, "aria-labelledby": id + name, hidden: name !== current };
    return h("div.panel", { key: name, role: "tabpanel", tabIndex: -1, ...state2 }, h(Tab.Provider, { value: name }, tabs[name]));
  };
  return h(import_react16.default.Fragment, h("div.tabs", { role: "tablist", onKeyDown }, names.map(tab)), names.map(panel));
}
function Options({ view }) {
  const section = ({ title, fields }) => {
    const rows = h("div.rows", ...fields.map((field) => h(Field, { field })));
    const hasText = fields.some(({ control }) => !["switch", "choice"].includes(control));
    const body = hasText ? h(Form, { fields, "aria-label": say(title) }, rows) : rows;
    return h("section", { key: title.en }, h("h4", say(title)), body);
  };
  return view.sections.map(section);
}

// plugin/page/cards.css
var cards_default = `/* Results and pages, and the tool cards that hold them, after dsh's own search card. */
.echolocate {
  .sheet {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 12px 14px;
    border: 0.5px solid var(--dsw-alias-border-l1);
    border-radius: var(--dsw-radius-lg);
    background: var(--dsw-alias-markdown-code-block);
  }

  .sources { display: grid; gap: 10px; max-height: 320px; padding-left: 2em; overflow-y: auto; }
  .sources li::marker { color: var(--quiet); }
  .sources li > :first-child, .page > :first-child { font-size: 14px; font-weight: 500; overflow-wrap: anywhere; }
  .snippet, .excerpt { color: var(--dsw-alias-label-secondary); line-height: 19px; }
  .excerpt {
    max-height: 280px;
    overflow: auto;
    white-space: pre-wrap;

    & > * + * { margin-top: 6px; }
    & h5 { color: var(--dsw-alias-label-primary); font-size: inherit; font-weight: 600; }
    & pre { font-size: 12px; white-space: pre-wrap; }
    & table { border-collapse: collapse; font-size: 12px; }
    & :is(th, td) { min-width: 4em; padding: 2px 8px; border: var(--line); text-align: left; vertical-align: top; }
    & th { font-weight: 600; }
  }
  .question { margin-top: 6px; }
  .page .excerpt { margin: 8px 0; }
  & figure { margin: 8px 0; }
  & figure img { display: block; max-width: 100%; max-height: 320px; border-radius: var(--dsw-radius-sm); }
  .query { display: grid; gap: 4px; }
  :is(.query, .question) strong { margin-right: 8px; font-weight: 500; }

  .tool {
    & > summary {
      display: flex;
      align-items: center;
      gap: 8px;
      color: var(--quiet);
      font-size: var(--dsh-content-font-size-secondary, 13px);
      line-height: calc(24px + var(--dsh-content-font-delta, 0px));
      list-style: none;
      white-space: nowrap;

      &:hover { color: var(--dsw-alias-label-primary); }
      &:focus-visible { outline-offset: -2px; }
      .icon { margin: 0 -1px 0 1px; stroke-width: 1; }
      .chevron, &:hover .icon { display: none; }
      &:hover .chevron { display: block; }
    }
    &[aria-busy="true"] > summary { opacity: 0.6; }

    .subject { overflow: hidden; text-overflow: ellipsis; }
    .subject::before { margin-right: 8px; color: var(--dsw-alias-label-caption); content: "·"; }
    .sheet { margin: 4px 0 4px 4px; }
    .foot { display: flex; justify-content: space-between; gap: 12px; }
  }
}
`;

// plugin/page/controls.css
var controls_default = `/* Text, tones and controls, in dsh's own tokens. Everything stays inside .echolocate. */
.echolocate {
  --line: 0.5px solid var(--dsw-alias-border-l3);
  --stroke: 0.5px solid var(--dsw-alias-settings-card-stroke);
  --fill: var(--dsw-alias-bg-module-platform);
  --quiet: var(--dsw-alias-label-tertiary);
  --accent: var(--dsw-alias-state-business-primary);

  min-width: 0;
  color: var(--dsw-alias-label-primary);
  font-size: 13px;
  line-height: 20px;

  & * { box-sizing: border-box; }
  & :where(p, h2, h4, h5, pre, dl, dd, ol, ul) { margin: 0; padding: 0; overflow-wrap: anywhere; }
  & :where(button, input, select) { color: inherit; font: inherit; }
  & :where(button, summary, select, [type="checkbox"]) { cursor: pointer; }
  & :is(:disabled, [aria-disabled]) { cursor: default; opacity: 0.45; }
  & :focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
  & a { color: var(--dsw-alias-link); text-decoration: none; }
  & a:hover { text-decoration: underline; }

  .good { --tone: var(--dsw-alias-state-success-primary); }
  .warn { --tone: var(--dsw-alias-state-warn-primary); }
  .bad { --tone: var(--dsw-alias-state-error-primary); }
  .info { --tone: var(--accent); }

  .lead { color: var(--dsw-alias-label-secondary); }
  .hint, .verbatim, .fold > summary { color: var(--quiet); font-size: 12px; line-height: 18px; }
  .verbatim { max-height: 180px; overflow-y: auto; white-space: pre-wrap; }
  .icon { flex: none; width: 14px; height: 14px; fill: none; stroke: currentColor; stroke-width: 1.2; stroke-linecap: round; stroke-linejoin: round; }
  [aria-expanded="true"] > .chevron, [open] > summary > .chevron { rotate: 180deg; }
  .fold > summary { display: flex; align-items: center; gap: 2px; width: fit-content; font-size: 12px; list-style: none; }

  /* dsh's state colours are too light for small text on white until some of the text colour is mixed in. */
  :is(p, span):is(.good, .warn, .bad, .info) { color: color-mix(in srgb, var(--tone) 68%, var(--dsw-alias-label-primary)); }

  .tag {
    flex: none;
    max-width: 100%;
    padding: 1px 8px;
    border-radius: 10px;
    background: var(--fill);
    color: var(--dsw-alias-label-secondary);
    font-size: 11px;
    line-height: 18px;

    &:is(.good, .warn, .bad, .info) { background: color-mix(in srgb, var(--tone) 13%, transparent); }
  }

  .fix { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; }
  .place { font-weight: 500; }
  .dot { flex: none; width: 6px; height: 6px; border-radius: 50%; corner-shape: round; background: var(--tone); }
  .bar { border-radius: 2px; background: var(--tone, var(--dsw-alias-state-idle-primary)); }
  .worked { display: inline-flex; align-items: center; gap: 6px; }
  .worked .icon { color: var(--dsw-alias-state-success-primary); stroke-width: 2; }

  .button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    max-width: 100%;
    height: 30px;
    padding: 0 12px;
    border: var(--stroke);
    border-radius: var(--dsw-radius-sm);
    background: none;
    white-space: nowrap;

    &:hover:not([aria-disabled], .link, .primary) { background: var(--dsw-alias-interactive-bg-hover); }
    &.primary { border: 0; background: var(--dsw-alias-button-primary-fill); color: var(--dsw-alias-label-primary-foreground); }
    &.primary:hover:not([aria-disabled]) { background: var(--dsw-alias-button-primary-hover); }
    &.danger { color: var(--dsw-alias-state-error-primary); }
    &.link { height: auto; padding: 0; border: 0; color: var(--dsw-alias-link); font-size: 12px; text-align: left; white-space: normal; }
    &.link:hover { text-decoration: underline; }
    &.bare { width: 26px; height: 26px; padding: 0; border: 0; color: var(--dsw-alias-label-secondary); }
    &.bare[aria-disabled] { opacity: 0.25; }
    &.wide { width: 100%; height: 40px; border: 1px dashed var(--dsw-alias-border-l3); border-radius: var(--dsw-radius-md); }
  }

  & :where([type="text"], [type="password"], select) {
    width: 100%;
    min-width: 0;
    height: 34px;
    padding: 0 12px;
    border: var(--stroke);
    border-radius: 10px;
    background: none;
    text-overflow: ellipsis;

    &:focus-visible { outline-offset: -1px; }
    &::placeholder { color: var(--dsw-alias-label-caption); }
    &[aria-invalid="true"] { border-color: var(--dsw-alias-state-error-primary); }
  }

  & select {
    padding-right: 32px;
    border-color: transparent;
    appearance: none;
    background: var(--fill) no-repeat right 10px center / 14px
      url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' stroke='%2381858c' stroke-width='1.3'%3E%3Cpath d='M4 6l4 4 4-4'/%3E%3C/svg%3E");
  }

  [type="checkbox"] { flex: none; width: 15px; height: 15px; margin: 0; accent-color: var(--dsw-alias-brand-primary); }
  & progress { width: 100%; height: 8px; margin: 6px 0; accent-color: var(--accent); }

  .radio {
    flex: none;
    width: 18px;
    height: 18px;
    margin: 0 9px;
    padding: 0;
    border: 1.5px solid var(--quiet);
    border-radius: 50%;
    corner-shape: round;
    background: none;

    &[aria-checked="true"] { border: 5px solid var(--dsw-alias-brand-primary); }
  }

  .switch {
    display: block;
    flex: none;
    width: 36px;
    height: 20px;
    padding: 2px;
    border: 0;
    border-radius: 10px;
    corner-shape: round;
    background: var(--dsw-alias-border-l3);

    &::before {
      display: block;
      width: 16px;
      height: 16px;
      border-radius: 50%;
      corner-shape: round;
      background: var(--dsw-alias-switch-thumb);
      content: "";
      transition: translate 0.12s;
    }
    &[aria-checked="true"] { background: var(--dsw-alias-brand-primary); }
    &[aria-checked="true"]::before { background: var(--dsw-alias-label-primary-foreground); translate: 16px; }
  }

  .notice {
    display: flex;
    align-items: flex-start;
    gap: 16px;
    padding: 10px 14px;
    border-radius: var(--dsw-radius-md);
    background: color-mix(in srgb, var(--tone, var(--accent)) 9%, transparent);

    .words { display: grid; flex: 1; gap: 2px; min-width: 0; }
    & strong { font-weight: 600; }
    & :is(p, summary) { color: var(--dsw-alias-label-secondary); }
  }
}
`;

// plugin/page/page.css
var page_default = `/* The layout of the settings page. */
.echolocate .settings {
  position: relative;
  container-type: inline-size;

  &, .panel:not([hidden]), .try { display: flex; flex-direction: column; gap: 14px; }
  & h2 { margin-bottom: 6px; font-size: 16px; font-weight: 500; line-height: 24px; }
  & h4 { margin: 8px 0 2px; font-size: 13px; font-weight: 600; }
  & :is(ul, ol:not(.sources)) { list-style: none; }

  .now {
    padding: 2px 16px;
    border: var(--stroke);
    border-radius: var(--dsw-radius-lg);

    .line { display: grid; grid-template-columns: 68px minmax(0, 1fr); padding: 10px 0; }
    .line + .line { border-top: var(--line); }
    & dt { color: var(--dsw-alias-label-secondary); }
    .path, .path ol { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 6px; }
    .path li, .step { display: flex; align-items: center; gap: 6px; }
    .path .icon { color: var(--dsw-alias-label-caption); }
    .path { column-gap: 12px; }
    .path + .hint { margin-top: 2px; }
    .step { font-weight: 500; }
    .passed { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; margin-top: 2px; }
  }

  .checkup { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding: 8px 0 10px; border-top: var(--line); }
  .probes li { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); align-items: start; gap: 0 12px; padding: 3px 0; }

  .tabs {
    display: flex;
    gap: 22px;
    margin-top: 2px;
    border-bottom: var(--line);

    & button { padding: 8px 0; border: 0; background: none; color: var(--quiet); font-size: 14px; white-space: nowrap; }
    & button:hover, [aria-selected="true"] { color: var(--dsw-alias-label-primary); }
    [aria-selected="true"] { box-shadow: inset 0 -2px currentColor; }
  }
  .panel { outline: none; }

  .caption { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 8px; }

  /* Settings one under another, each with its control at the right. */
  .rows .field {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 2px 24px;
    padding: 11px 0;

    & + .field { border-top: var(--line); }
    & label { font-size: 14px; }
    .control { grid-area: 1 / 2 / span 2; align-self: center; }
    &[data-control="number"] .control { width: 96px; }
    &[data-control="choice"] .control { width: 168px; }
    &[data-control="text"] .control { width: 40cqw; }
  }
  .panel > .rows { margin: -11px 0; }

  /* Settings side by side on a card, each with its label above. */
  .grid {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 12px 16px;
    margin-top: 6px;

    &:empty { display: none; }
    .field { display: grid; align-content: start; gap: 4px; }
    [data-control="secret"] { grid-column: 1 / -1; }
    [data-control="switch"] .control { padding: 7px 0; }
  }

  .engines { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; }
  .group { margin: 8px 2px 0; color: var(--quiet); font-size: 12px; }
  .engine { border: var(--stroke); border-radius: var(--dsw-radius-md); }
  .head { display: flex; align-items: center; gap: 10px; padding: 0 12px 0 14px; }
  .movers { display: flex; margin-right: -4px; padding-left: 6px; border-left: var(--line); }

  .opener {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 8px;
    min-width: 0;
    min-height: 42px;
    padding: 0;
    border: 0;
    border-radius: var(--dsw-radius-xs);
    background: none;
    text-align: left;
    white-space: nowrap;

    &:focus-visible { outline-offset: -2px; }
    .name, .cost { overflow: hidden; text-overflow: ellipsis; }
    .name { flex: none; max-width: 60%; font-size: 14px; }
    .cost { flex: 1; color: var(--quiet); font-size: 12px; text-align: right; }
    &[aria-expanded="true"] .cost { visibility: hidden; }
    .chevron { color: var(--quiet); }
  }

  .card { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding: 12px 14px 14px; }
  .head ~ .card { border-top: var(--line); }
  .form { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
  .heading { display: flex; flex-wrap: wrap; align-items: end; justify-content: space-between; gap: 6px 16px; }
  .heading h4 { outline: none; }
  .about + .hint { margin-top: -6px; }
  .actions { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin-top: 2px; }
  .buttons { display: flex; flex-wrap: wrap; gap: 8px; }
  .form .buttons:last-child { margin-left: auto; }
  .aside { flex: 1 1 140px; margin-left: 4px; }
  .report { display: grid; gap: 10px; }
  .report:empty { position: absolute; } /* out of the layout, but a live region has to exist before it speaks */

  .logins { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
  .logins [type="text"] { flex: 1 1 200px; width: auto; }
  .login { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 10px; padding: 6px 8px 6px 14px; }
  .login .button { margin-left: auto; }

  .try {
    gap: 10px;

    & form { display: grid; grid-template-columns: 104px minmax(0, 1fr) auto; gap: 8px; }
    & form .button { height: 34px; padding: 0 16px; }
    & form + .hint { margin-top: -4px; }
    .reading { display: flex; flex-wrap: wrap; grid-column: 1 / -1; align-items: center; gap: 8px 12px; }
    .reading > input { flex: 1 1 160px; width: auto; }
    .reading label { display: flex; align-items: center; gap: 6px; }
    .verdict { display: flex; align-items: center; gap: 8px; font-weight: 500; }
  }

  .timeline {
    display: grid;
    grid-template-columns: fit-content(30%) minmax(0, 1fr) auto;
    align-items: center;
    gap: 2px 12px;

    & li { display: contents; }
    & li > .hint { text-align: right; }
    .name { grid-column: 1; }
    .track { position: relative; height: 6px; border-radius: 2px; background: var(--fill); }
    .bar { position: absolute; min-width: 3px; height: 100%; }
    .why { display: flex; flex-wrap: wrap; grid-column: 2 / -1; gap: 0 10px; margin-bottom: 4px; }
  }

  .usage {
    width: 100%;
    border-collapse: collapse;
    font-variant-numeric: tabular-nums;

    & :is(th, td) { padding: 7px 0 7px 12px; font-weight: 400; text-align: right; }
    & th:first-child { padding-left: 0; text-align: left; }
    & thead { color: var(--quiet); font-size: 12px; }
    & tbody tr { border-top: var(--line); }
  }

  .dock { position: sticky; bottom: 12px; z-index: 1; pointer-events: none; }

  .outcome {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px 20px;
    width: fit-content;
    max-width: 100%;
    margin: auto;
    padding: 10px 12px 10px 16px;
    border-radius: var(--dsw-radius-md);
    background: var(--dsw-alias-bg-layer-3);
    box-shadow: var(--dsw-elevation-stroke), 0 6px 24px var(--dsw-alias-bg-mask-2);
    pointer-events: auto;

    .words { flex: 1 1 auto; max-width: min(100%, 520px); }
    & strong { font-weight: 600; }
    & ul { max-height: 24vh; overflow-y: auto; font-size: 12px; }
    .buttons { margin-left: auto; }
  }

  /* Rows stack. */
  @container (width < 460px) {
    .tabs { flex-wrap: wrap; gap: 0 16px; }
    .grid, .now .line, .probes li, .try form, .timeline { grid-template-columns: minmax(0, 1fr); }
    .rows .field:not([data-control="switch"]) { grid-template-columns: minmax(0, 1fr); }
    .rows .field:not([data-control="switch"]) .control { grid-area: auto; width: auto; }
    .rows .field[data-control="switch"] { column-gap: 8px; }
    .rows .field[data-control="switch"] .control { grid-row: 1; }
    .rows .field > .hint, .timeline .why { grid-column: 1 / -1; }
    .timeline li > .hint { text-align: left; }
    .head { gap: 8px; padding: 0 8px 0 10px; }
    .opener .chevron { margin-left: auto; }
    .opener { flex-wrap: wrap; gap: 2px 6px; padding: 8px 0; white-space: normal; }
    .opener .name { flex: 0 1 auto; max-width: 100%; }
    .opener .cost, .usage :is(th, td):last-child { display: none; }
    .usage :is(th, td) { padding-left: 6px; }
  }

  @container (width < 220px) {
    .now, .card { padding-inline: 8px; }
    .head { flex-wrap: wrap; gap: 0 6px; padding: 0 6px 0 8px; }
    .opener { flex-basis: calc(100% - 44px); }
    .movers { margin-left: auto; border: 0; }
    .button:not(.link, .bare) { height: auto; min-height: 30px; padding: 0 8px; white-space: normal; }
    .notice { flex-direction: column; gap: 8px; padding: 8px; }
    .usage :is(thead, tbody, tr) { display: flex; flex-wrap: wrap; gap: 0 8px; width: 100%; }
    .usage :is(th, td) { padding: 2px 0; text-align: left; }
    .usage th:first-child { width: 100%; }
  }
}

/* In a small window dsh's Settings dialog leaves a page 90px beside its menu. While ours is shown, the menu goes on top. */
@media (width < 640px) {
  [role="dialog"]:has(> nav):has(.echolocate .settings) {
    flex-direction: column;

    & > nav { width: auto; padding-bottom: 0; }
    & > nav > :has(> button) { flex-direction: row; overflow-x: auto; }
    & > nav button { flex: none; width: auto; }
    & > nav + * { min-height: 0; }
  }
}
`;

// plugin/page/main.js
var PACKAGE = "dsh-echolocate";
var inject = [];
function apply(ctx) {
  ctx.inject(["slots", "locale"], (scope) => safely(() => mount(scope)));
  ctx.inject(["configForms"], (scope) => safely(() => offerSwitchBack(scope)));
}
function mount(ctx) {
  registerWords(ctx);
  ctx.effect(() => {
    const style = document.createElement("style");
    style.textContent = [controls_default, page_default, cards_default].join("\n");
    document.head.append(style);
    return () => style.remove();
  });
  ctx.effect(() => {
    const warn = (event) => hasUnsaved() && event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  });
  const fill = (name, options, component, own) => {
    const guarded = (props) => h("div.echolocate", h(Boundary, h(component, { ...props, ...own })));
    ctx.slots.inject(name, () => safely(() => ctx.slots.register({ name, locale: NAMESPACE, ...options }, guarded)));
  };
  fill("plugins.bundle.config", { key: PACKAGE }, Page);
  fill("settings.section", { id: PACKAGE, order: 90, label: () => t("title") }, Page, { titled: true });
  fill("tool.call.toolview", { key: "x_search" }, XSearchCard);
  fill("tool.call.toolview", { key: "read_page" }, ReadPageCard);
  fill("tool.call.toolview", { key: "web_search", priority: -1 }, WebSearchCard);
  fill("tool.call.toolview", { key: "web_fetch", priority: -1 }, WebFetchCard);
}
function offerSwitchBack(ctx) {
  const unset = ["searchProvider", "fetchProvider"].map((field) => ({ op: "unset", path: [field] }));
  ctx.effect(() => {
    publish({ switchBack: () => ctx.configForms.get("web").mutate(unset) });
    return () => publish({ switchBack: null });
  });
}
function safely(step) {
  try {
    return step();
  } catch (error) {
    console.error("echolocate:", error);
    return () => {
    };
  }
}
var Boundary = class extends import_react17.default.Component {
  state = { error: null };
  static getDerivedStateFromError(error) {
    return { error };
  }
  render() {
    const { error } = this.state;
    return error ? h(Notice, { tone: "bad", title: t("crashed"), detail: String(error) }) : this.props.children;
  }
};
return { ...module.exports }
} })
