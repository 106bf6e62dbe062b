// Generated from plugin/page/ by scripts/generate_dsh_client.py. Edit those files, not this one.
window.__ModuleLoader__.load({ id: 'dsh-echolocate', factory(require) {
'use strict'

const React = require('react')

// ---- dom.js
/** Building elements without JSX. Strings only ever become text nodes. */

/** `h("p.hint", props?, ...children)`, or `h(Component, props?, ...children)`. */
function h(type, ...rest) {
  const hasProps = rest[0]?.constructor === Object && !React.isValidElement(rest[0])
  const props = hasProps ? rest.shift() : {}
  if (typeof type !== 'string') return React.createElement(type, props, ...rest)
  const [tag, ...classes] = type.split('.')
  const className = [...classes, props.className].filter(Boolean).join(' ') || undefined
  return React.createElement(tag, { ...props, className }, ...rest)
}

/** A button that stays focusable while it is `off`, so that the keyboard never loses its place. */
function Button({ kind, off, onClick, children, ...rest }) {
  const press = (event) => (off ? event.preventDefault() : onClick?.())
  const state = { className: kind, 'aria-disabled': off || undefined, onClick: press }
  return h('button.button', { type: 'button', ...state, ...rest }, children)
}

/** Any address but an http(s) one is drawn as plain text. */
function Link({ url, children }) {
  if (!/^https?:\/\//i.test(url)) return h('span', children)
  return h('a', { href: url, target: '_blank', rel: 'noopener noreferrer' }, children)
}

function Fold({ title, open, children }) {
  return h('details.fold', { open }, h('summary', title, h(Icon, { name: 'chevron' })), children)
}

const ICONS = {
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  chevron: 'M4 6l4 4 4-4',
  next: 'M6 4l4 4-4 4',
  plus: 'M8 3v10M3 8h10',
  check: 'M3 8.5l3.2 3.2L13 5',
  posts: 'M2.5 2.5h3l8 11h-3zM13 2.5L9 7M3 13.5L7 9',
  page: 'M9 1.5H4.5a1.5 1.5 0 0 0-1.5 1.5v10a1.5 1.5 0 0 0 1.5 1.5h7a1.5 1.5 0 0 0 1.5-1.5V5.5zM9 1.5v4h4M5.5 8.5h5M5.5 11.5h3',
}

function Icon({ name }) {
  return h('svg.icon', { className: name, viewBox: '0 0 16 16', 'aria-hidden': true }, h('path', { d: ICONS[name] }))
}

const en = {
  "language": "en",
  "comma": ", ",
  "aside": "{name} ({remark})",
  "nthKey": "{name} (key {count})",
  "milliseconds": "{count} ms",
  "seconds": "{count} s",
  "title": "echolocate",
  "about": "Web search, X search and page reading, with sources.",
  "loading": "Loading…",
  "crashed": "echolocate could not draw this. Search is not affected.",
  "signedOut": "You are no longer logged in to dsh. Open it again from its link.",
  "unreachable": "The plugin does not answer. Check that dsh is running and the plugin is on.",
  "unreadable": "The settings cannot be loaded",
  "unreadable.advice": "Mend what is named below, then try again.",
  "requestFailed": "That did not work",
  "original": "Original message",
  "retry": "Try again",
  "cancel": "Cancel",
  "remove": "Remove",
  "python.installing": "Setting up Python…",
  "python.once": "This happens once. Searches wait for it.",
  "python.failed": "Python could not be set up",
  "python.advice": "Nothing can be searched or read until it is.",
  "python.partly": "An optional package could not be installed",
  "overridden.both": "dsh is sending searches and page fetches elsewhere",
  "overridden.search": "dsh is sending searches elsewhere",
  "overridden.fetch": "dsh is sending page fetches elsewhere",
  "overridden.why": "The choice saved under Plugins › Web search outranks this plugin. Switching back clears that choice.",
  "overridden.byHand": "Switch off any other search plugin. Then, under Settings › Open configuration file, delete searchProvider and fetchProvider from the entry “web”.",
  "overridden.back": "Switch back",
  "now": "Routes now",
  "search": "Search",
  "read": "Reading",
  "x": "X",
  "proxy": "Proxy",
  "noEngine": "No engine",
  "sentTo.search": "Queries can go to {names}",
  "sentTo.read": "Addresses can go to {names}",
  "sentTo.x": "Queries can go to {names}",
  "sentTo.nobody": "Only the site itself is contacted",
  "skipped": "Skipped: {names}",
  "cooling": "Cooling",
  "until": "until {time}",
  "wake": "Clear",
  "wakeEngine": "Clear the cooldown of {name}",
  "route.switch": "Automatic route",
  "route.automatic": "Engines join as you set them up. Tick or reorder below to choose your own.",
  "route.named.search": "Off: only the ticked engines, in this order. Reading and X bring in no others by themselves.",
  "route.named.read": "Off: only the ticked readers, in this order.",
  "route.named.x": "Off: only the ticked engines, in this order. The web never stands in.",
  "route.last": "A route needs one engine. Tick another first.",
  "use": "Use {name}",
  "move.up": "Move {name} up",
  "move.down": "Move {name} down",
  "moved": "{name} is now number {count}",
  "others": "{count} more engines",
  "others.one": "1 more engine",
  "advanced": "Advanced",
  "unsaved": "Unsaved",
  "modified": "Modified",
  "reset": "Reset",
  "resetField": "Reset {name}",
  "source.file": "saved on this computer",
  "source.env": "from the variable {variable}",
  "source.dsh": "from dsh’s credential {variable}",
  "keys": "{count} keys",
  "keys.one": "1 key",
  "key.keep": "Leave blank to keep the current key",
  "key.clear": "Clear key",
  "key.clearing": "Removed when you save",
  "key.undo": "Keep it",
  "key.overridden": "The variable {variable} overrides the key saved here.",
  "key.fromEnvironment": "A key saved here may be overridden while {variable} is set.",
  "test": "Test connection",
  "test.busy": "Testing…",
  "test.works": "Works",
  "test.unsaved": "Not saved yet",
  "results": "{count} results",
  "results.one": "1 result",
  "posts": "{count} posts",
  "posts.one": "1 post",
  "characters": "{count} characters",
  "characters.one": "1 character",
  "servers": "MCP servers",
  "servers.about": "Any MCP server with a search tool can be an engine on the search route.",
  "servers.idle": "It is not on the search route. Tick it under Search to use it.",
  "servers.new": "Add an MCP server",
  "servers.thenTest": "You can test it once it is added.",
  "servers.add": "Add",
  "servers.confirm": "Remove it and its key",
  "options": "Options",
  "try": "Try it",
  "try.route": "Route to try",
  "try.query": "A query or a URL",
  "try.address": "A URL",
  "try.run": "Run",
  "try.busy": "Running…",
  "try.about": "A real call, never from the cache.",
  "try.unsaved": "A real call, with your unsaved changes.",
  "attempts": "Attempts",
  "degraded": "From the web, not X",
  "usage": "Use this month",
  "usage.none": "No engine has been called this month.",
  "usage.engine": "Engine",
  "usage.calls": "Calls",
  "usage.success": "Success",
  "usage.latency": "Mean time",
  "usage.recent": "Latest",
  "usage.pulse": "{good} of the last {count} calls succeeded",
  "changes": "{count} unsaved changes",
  "changes.one": "1 unsaved change",
  "save": "Save",
  "discard": "Discard",
  "saved": "Saved. It applies from the next call.",
  "notSaved": "Nothing was saved. {refusal}",
  "card.x": "Search X",
  "card.read": "Read page",
  "card.running": "Running…",
  "card.failed": "Failed",
  "card.stopped": "Stopped",
  "card.cut": "more were left out",
  "card.passages": "Matching passages, of {total} characters",
  "card.part": "Characters {from} to {to} of {total}",
  "card.inspect": "Inspect"
}

const zh = {
  "language": "zh",
  "comma": "、",
  "aside": "{name}（{remark}）",
  "nthKey": "{name}（密钥 {count}）",
  "milliseconds": "{count} 毫秒",
  "seconds": "{count} 秒",
  "title": "echolocate",
  "about": "网页搜索、X 搜索和网页读取，均附来源。",
  "loading": "正在加载…",
  "crashed": "echolocate 无法显示这部分内容，搜索不受影响。",
  "signedOut": "dsh 的登录已失效，请通过它的链接重新打开。",
  "unreachable": "插件没有响应。请确认 dsh 正在运行且插件已启用。",
  "unreadable": "无法加载设置",
  "unreadable.advice": "请按下面的信息修正（如设置文件中出错的行和列），然后重试。",
  "requestFailed": "操作未成功",
  "original": "原始信息",
  "retry": "重试",
  "cancel": "取消",
  "remove": "移除",
  "python.installing": "正在准备 Python 环境…",
  "python.once": "只需准备一次，完成后即可搜索。",
  "python.failed": "Python 环境准备失败",
  "python.advice": "修复前无法搜索或读取。请确认已安装 Python 3.11 或更高版本，且网络或代理可以下载软件包，然后重试。",
  "python.partly": "一个可选的软件包安装失败，请检查网络或代理",
  "overridden.both": "dsh 的搜索和网页获取当前未使用 echolocate",
  "overridden.search": "dsh 的搜索当前未使用 echolocate",
  "overridden.fetch": "dsh 的网页获取当前未使用 echolocate",
  "overridden.why": "“插件 › 网页搜索”中保存的选择优先于本插件，切换回来会清除该选择。",
  "overridden.byHand": "请先停用其他搜索插件，再到“设置 › 打开配置文件”中删除 web 条目下的 searchProvider 和 fetchProvider。",
  "overridden.back": "切换回来",
  "now": "当前路线",
  "search": "搜索",
  "read": "读取",
  "x": "X",
  "proxy": "代理",
  "noEngine": "没有可用的引擎",
  "sentTo.search": "查询可能发送给 {names}",
  "sentTo.read": "网址可能发送给 {names}",
  "sentTo.x": "查询可能发送给 {names}",
  "sentTo.nobody": "只访问网站本身，不经过第三方",
  "skipped": "已跳过：{names}",
  "cooling": "冷却中",
  "until": "至 {time}",
  "wake": "解除",
  "wakeEngine": "解除 {name} 的冷却",
  "route.switch": "自动选择路线",
  "route.automatic": "配置好的引擎会自动加入；在下方勾选或排序即改为自定义。",
  "route.named.search": "已关闭：只按此顺序使用勾选的引擎；自动的读取和 X 路线也不会引入其他服务。",
  "route.named.read": "已关闭：只按此顺序使用勾选的读取器。",
  "route.named.x": "已关闭：只按此顺序使用勾选的引擎，不会用网页搜索代替。",
  "route.last": "路线至少需要一个引擎，请先勾选其他引擎。",
  "use": "使用 {name}",
  "move.up": "上移 {name}",
  "move.down": "下移 {name}",
  "moved": "{name} 已移到第 {count} 位",
  "others": "其他 {count} 个引擎",
  "others.one": "其他 1 个引擎",
  "advanced": "高级",
  "unsaved": "未保存",
  "modified": "已修改",
  "reset": "恢复默认",
  "resetField": "将{name}恢复默认",
  "source.file": "已保存在本机",
  "source.env": "来自环境变量 {variable}",
  "source.dsh": "来自 dsh 凭据 {variable}",
  "keys": "{count} 个密钥",
  "keys.one": "1 个密钥",
  "key.keep": "留空表示保持当前密钥",
  "key.clear": "清除密钥",
  "key.clearing": "保存后清除",
  "key.undo": "保留",
  "key.overridden": "环境变量 {variable} 覆盖了此处保存的密钥。",
  "key.fromEnvironment": "设置了 {variable} 时，此处保存的密钥可能被它覆盖。",
  "test": "测试连接",
  "test.busy": "正在测试…",
  "test.works": "连接正常",
  "test.unsaved": "尚未保存",
  "results": "{count} 条结果",
  "results.one": "1 条结果",
  "posts": "{count} 条帖子",
  "posts.one": "1 条帖子",
  "characters": "{count} 个字符",
  "characters.one": "1 个字符",
  "servers": "MCP 服务器",
  "servers.about": "任何带搜索工具的 MCP 服务器都可以作为搜索路线上的引擎。",
  "servers.idle": "它不在搜索路线上，请在“搜索”中勾选后使用。",
  "servers.new": "添加 MCP 服务器",
  "servers.thenTest": "添加后即可测试连接。",
  "servers.add": "添加",
  "servers.confirm": "移除它及其密钥",
  "options": "选项",
  "try": "试一试",
  "try.route": "要试的路线",
  "try.query": "关键词或网址",
  "try.address": "网址",
  "try.run": "运行",
  "try.busy": "运行中…",
  "try.about": "真实调用，不使用缓存。",
  "try.unsaved": "真实调用，包含尚未保存的更改。",
  "attempts": "各次尝试",
  "degraded": "来自网页，并非 X",
  "usage": "本月用量",
  "usage.none": "本月还没有调用过任何引擎。",
  "usage.engine": "引擎",
  "usage.calls": "调用",
  "usage.success": "成功率",
  "usage.latency": "平均耗时",
  "usage.recent": "最近",
  "usage.pulse": "最近 {count} 次调用中 {good} 次成功",
  "changes": "{count} 项更改未保存",
  "changes.one": "1 项更改未保存",
  "save": "保存",
  "discard": "放弃",
  "saved": "已保存，下次调用即生效。",
  "notSaved": "未保存：{refusal}",
  "card.x": "X 搜索",
  "card.read": "读取网页",
  "card.running": "运行中…",
  "card.failed": "失败",
  "card.stopped": "已停止",
  "card.cut": "其余已省略",
  "card.passages": "匹配的段落，全文 {total} 个字符",
  "card.part": "第 {from} 至 {to} 个字符，全文 {total} 个",
  "card.inspect": "查看详情"
}

// ---- words.js
/** The page's own words, Python's, and numbers and times, in dsh's present language. */

const NAMESPACE = 'echolocate'

/** `t(key, values?)`. dsh redraws a slot when the language changes. */
let t

function registerWords(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  t = ctx.locale.bind(NAMESPACE)
}

/** Python gives each of its texts as `{en, zh}`. */
const say = (text) => text?.[t('language')] ?? ''

const amount = (value) => value.toLocaleString(t('language'))

const counted = (key, count) => t(count === 1 ? `${key}.one` : key, { count: amount(count) })

const listed = (names) => names.join(t('comma'))

const duration = (seconds) =>
  seconds < 1 ? t('milliseconds', { count: Math.round(seconds * 1000) }) : t('seconds', { count: seconds.toFixed(1) })

/** A Unix time, with its date unless that is today. */
function moment(time) {
  const date = new Date(time * 1000)
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: 'short', day: 'numeric' }
  return date.toLocaleString(t('language'), { ...day, hour: 'numeric', minute: '2-digit' })
}

/** An engine's name, and which of its keys where it has several. Usage can outlive an engine. */
function nameOf(view, engine, keyIndex = null) {
  const name = say(view.engines[engine]?.label) || engine
  return keyIndex === null ? name : t('nthKey', { name, count: keyIndex + 1 })
}

// ---- notices.js
/** Saying that something is wrong, and what to do about it. */

/** Words from an engine or the core, which are English. In another language they are folded away. */
function Verbatim({ lines }) {
  const text = lines.filter(Boolean).join('\n')
  if (!text) return null
  const body = h('p.verbatim', { lang: 'en' }, text)
  return t('language') === 'en' ? body : h(Fold, { title: t('original') }, body)
}

function Notice({ tone, title, advice, detail, children }) {
  return h(
    'div.notice',
    { className: tone, role: tone === 'bad' ? 'alert' : 'status' },
    h('div.words', h('strong', title), advice && h('p', advice), detail && h('p.verbatim', detail)),
    children,
  )
}

/** A failure as Python explains it: `{cause, fix, detail}`. */
function Failure({ failure }) {
  return h(
    'div.notice.bad',
    h(
      'div.words',
      h('strong', say(failure.cause)),
      failure.fix && h('p', say(failure.fix)),
      h(Verbatim, { lines: [failure.detail] }),
    ),
  )
}

/** The error of a `useTask` whose request did not get through. */
function TaskError({ task }) {
  return task.error ? h(Notice, { tone: 'bad', title: t('requestFailed'), detail: task.error }) : null
}

// ---- sources.js
/** What came from the web, for the try box and the tool cards. All of it is drawn as text. */

function Sources({ sources }) {
  const source = ({ url, title, snippet, publishedAt }, index) =>
    h(
      'li',
      { key: index },
      h(Link, { url }, title || url),
      snippet && h('p.snippet', snippet),
      h('p.hint', [URL.canParse(url) && new URL(url).host, publishedAt].filter(Boolean).join(' · ')),
    )
  return h('ol.sources', sources.map(source))
}

function Excerpt({ url, title, excerpt }) {
  return h(
    'div.page',
    h(Link, { url }, title || url),
    title && h('p.hint', url),
    excerpt && h('p.excerpt', { tabIndex: 0 }, excerpt),
  )
}

// ---- cards.js
/** The cards of x_search and read_page in a conversation. web_search keeps dsh's own. */

function XSearchCard({ block, inspect }) {
  const meta = Array.isArray(block.meta?.sources) ? block.meta : null
  const degraded = meta?.status === 'degraded'
  const facts = meta && [counted(degraded ? 'results' : 'posts', meta.sources.length), meta.truncated && t('card.cut')]
  return h(
    ToolCard,
    { block, inspect, meta, facts, icon: 'posts', title: t('card.x'), subject: argument(block, 'query'), degraded },
    meta?.sources.length > 0 && h(Sources, meta),
  )
}

function ReadPageCard({ block, inspect }) {
  const meta = typeof block.meta?.totalChars === 'number' ? block.meta : null
  const subject = meta?.title || argument(block, 'url')
  return h(
    ToolCard,
    { block, inspect, meta, facts: meta && [extent(meta)], icon: 'page', title: t('card.read'), subject },
    meta && h(Excerpt, meta),
  )
}

function extent({ focused, offset = 0, nextOffset, totalChars }) {
  const total = amount(totalChars)
  if (focused) return t('card.passages', { total })
  if (!offset && !nextOffset) return counted('characters', totalChars)
  return t('card.part', { from: amount(offset), to: amount(nextOffset ?? totalChars), total })
}

function argument(block, name) {
  try {
    const value = JSON.parse((block.call ?? block).argsRaw)[name]
    return typeof value === 'string' ? value : ''
  } catch {
    return '' // the model is still writing the arguments, or wrote no JSON
  }
}

/** Without `meta` (a failure, or another plugin's tool of this name) it shows the text that the model got. */
function ToolCard({ block, inspect, meta, facts, icon, title, subject, degraded, children }) {
  const text = (block.content ?? []).map((part) => part.text ?? '').join('\n')
  const stopped = block.error?.code === 'interrupted'
  const running = !('kind' in block)
  return h(
    'details.tool',
    { 'aria-busy': running },
    h(
      'summary',
      h(Icon, { name: icon }),
      h(Icon, { name: 'chevron' }),
      h('span', title),
      subject && h('span.subject', subject),
      degraded && h('span.tag.warn', t('degraded')),
      block.isError &&
        h('span.tag', { className: stopped ? 'warn' : 'bad' }, t(stopped ? 'card.stopped' : 'card.failed')),
    ),
    h(
      'div.sheet',
      meta ? children : h('p.excerpt', { tabIndex: 0 }, running ? t('card.running') : text),
      h(Verbatim, { lines: meta?.notes ?? [] }),
      h(
        'div.foot',
        h('p.hint', meta && [...facts, meta.engine].filter(Boolean).join(' · ')),
        inspect && h(Button, { kind: 'link', onClick: inspect }, t('card.inspect')),
      ),
    ),
  )
}

// ---- field.js
/** One setting, drawn from Python's description of it. `form` is `{draft, errors, edit}`. */

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other)

/** The value on screen: the unsaved one if there is one. */
const valueOf = (field, draft) => (field.key in draft ? (draft[field.key] ?? field.default) : field.value)

/** Going back to the saved value is no change, and going to the default is a reset. */
function setValue(field, form, value) {
  form.edit(field.key, same(value, field.value) ? undefined : same(value, field.default) ? null : value)
}

const isLocked = (field) => field.source === 'env'

function Switch({ checked, onChange, ...rest }) {
  const state = { role: 'switch', 'aria-checked': checked, onClick: () => onChange(!checked) }
  return h('button.switch', { type: 'button', ...state, ...rest })
}

function Field({ field, form, placeholder }) {
  const id = React.useId()
  const error = form.errors[field.key]
  const value = valueOf(field, form.draft)
  const secret = field.control === 'secret'
  const help = field.choices?.find((choice) => choice.value === value)?.help ?? field.help
  const shared = { id, 'aria-describedby': `${id}-help`, 'aria-invalid': Boolean(error) }
  return h(
    'div.field',
    { 'data-control': field.control },
    h(
      'div.caption',
      h('label', { htmlFor: id }, say(field.label)),
      h(secret ? KeyState : ValueState, { field, form, value, refocus: () => document.getElementById(id).focus() }),
    ),
    h('div.control', h(secret ? KeyInput : Control, { field, form, value, shared, placeholder })),
    h('p.hint', { id: `${id}-help`, className: error && 'bad' }, say(error) || (secret ? keyHint(field) : say(help))),
  )
}

function Control({ field, form, value, shared, placeholder }) {
  const common = { ...shared, disabled: isLocked(field) }
  if (field.control === 'switch') {
    return h(Switch, { ...common, checked: value, onChange: (checked) => setValue(field, form, checked) })
  }
  const typed = { ...common, value, onChange: (event) => setValue(field, form, event.target.value) }
  if (field.control === 'choice') {
    const options = field.choices.map((one) => h('option', { key: one.value, value: one.value }, say(one.label)))
    return h('select', typed, options)
  }
  return h('input', {
    ...typed,
    type: 'text',
    inputMode: field.control === 'number' ? 'decimal' : undefined,
    placeholder: placeholder ?? (field.placeholder || field.default),
    autoComplete: 'off',
    spellCheck: false,
  })
}

function ValueState({ field, form, value, refocus }) {
  if (isLocked(field)) return h('span.tag', t('source.env', field))
  if (field.source === 'dsh' && !(field.key in form.draft)) return h('span.tag', t('source.dsh', field))
  if (!field.source || value === '' || same(value, field.default)) return null
  const reset = () => {
    setValue(field, form, field.default)
    refocus()
  }
  const label = t('resetField', { name: say(field.label) })
  return h(
    React.Fragment,
    h('span.tag', t('modified')),
    h(Button, { kind: 'link', onClick: reset, 'aria-label': label }, t('reset')),
  )
}

// React would copy a controlled value into the `value` attribute, and so put the key in the page's markup.
function KeyInput({ field, form, shared }) {
  const input = React.useRef()
  const typed = form.draft[field.key] ?? ''
  React.useLayoutEffect(() => {
    if (input.current.value.trim() !== typed) input.current.value = typed
  }, [typed])
  return h('input', {
    ...shared,
    ref: input,
    type: 'password',
    autoComplete: 'new-password',
    placeholder: field.count && form.draft[field.key] !== null ? t('key.keep') : '',
    onChange: (event) => form.edit(field.key, event.target.value.trim() || undefined),
  })
}

function KeyState({ field, form }) {
  const clearing = form.draft[field.key] === null
  const source = field.count > 0 && `${counted('keys', field.count)} · ${t(`source.${field.source}`, field)}`
  const toggle = () => form.edit(field.key, clearing ? undefined : null)
  return h(
    React.Fragment,
    clearing ? h('span.tag.warn', t('key.clearing')) : source && h('span.tag', source),
    field.stored > 0 && h(Button, { kind: 'link', onClick: toggle }, t(clearing ? 'key.undo' : 'key.clear')),
  )
}

function keyHint(field) {
  if (field.source !== 'env') return say(field.help)
  return t(field.stored ? 'key.overridden' : 'key.fromEnvironment', field)
}

/** The fields of an engine or a server, the rarely needed ones folded away. `presets` fill in blank fields. */
function FieldGrid({ fields, form, presets, children }) {
  const chooser = fields.find((field) => field.name === 'preset')
  const preset = (chooser && presets[valueOf(chooser, form.draft)]) ?? {}
  const draw = (field) => h(Field, { key: field.key, field, form, placeholder: preset[field.name] })
  const advanced = fields.filter((field) => field.advanced)
  const opened = React.useRef(false) // an error opens the fold, and mending it must not close it
  opened.current ||= advanced.some((field) => field.key in form.errors)
  return h(
    React.Fragment,
    h('div.grid', children, fields.filter((field) => !field.advanced).map(draw)),
    advanced.length > 0 && h(Fold, { title: t('advanced'), open: opened.current }, h('div.grid', advanced.map(draw))),
  )
}

// ---- store.js
/** What Python last described, and the changes not yet saved. Both entry points share it, and it outlives either. */

const READY_POLL_MS = 10000
const SETUP_POLL_MS = 1000

let state = {
  host: null,
  view: null,
  trouble: '', // why the view is missing or out of date
  draft: {}, // by key; null resets
  errors: {}, // by key, as {en, zh}
  justSaved: false,
  switchBack: null,
}
const listeners = new Set()
let writes = 0

function publish(change) {
  state = { ...state, ...change }
  listeners.forEach((listener) => listener())
}

function subscribe(listener) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

const useStore = () => React.useSyncExternalStore(subscribe, () => state)

async function ask(request) {
  const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(request) }
  const response = await fetch('api/echolocate', options).catch(() => null)
  if (!response?.ok) throw new Error(t(response?.status === 401 ? 'signedOut' : 'unreachable'))
  const { host, result, error } = await response.json()
  publish({ host })
  if (error) throw new Error(error)
  return result
}

async function refresh() {
  const began = writes
  try {
    if (state.host?.python.state !== 'ready') await ask({ op: 'host' })
    const view = state.host.python.state === 'ready' ? await ask({ op: 'describe' }) : state.view
    if (began === writes) publish({ view, trouble: '' })
  } catch (error) {
    publish({ trouble: error.message })
  }
}

/** Keeps the view current while the page is on screen: the CLI and running agents change it too. */
function useRefreshing() {
  const ready = useStore().host?.python.state === 'ready'
  React.useEffect(() => {
    const tick = () => document.hidden || refresh()
    const timer = setInterval(tick, ready ? READY_POLL_MS : SETUP_POLL_MS)
    window.addEventListener('focus', tick)
    refresh()
    return () => {
      clearInterval(timer)
      window.removeEventListener('focus', tick)
    }
  }, [ready])
}

/** Send a request that changes something. It gives the new view, or else the errors that this returns. */
async function write(request) {
  const result = await ask(request)
  if (result.errors) return result.errors
  writes += 1
  publish({ view: result, trouble: '' })
  return null
}

/** Make a real call, which the view's usage and cooldowns then show. */
async function rehearse(request) {
  const result = await ask(request)
  refresh()
  return result
}

const without = (object, keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))

/** `draft` with a field set, where `undefined` takes its change back. */
const withChange = (draft, key, value) =>
  value === undefined ? without(draft, [key]) : { ...draft, [key]: value }

function edit(key, value) {
  publish({ draft: withChange(state.draft, key, value), errors: without(state.errors, [key]), justSaved: false })
}

const discard = () => publish({ draft: {}, errors: {} })

/** Only what changed is sent, so that a change made elsewhere stays. */
async function save() {
  const changes = state.draft
  const errors = await write({ op: 'save', changes })
  if (errors) return publish({ errors })
  const done = Object.keys(changes).filter((key) => state.draft[key] === changes[key])
  publish({ draft: without(state.draft, done), errors: {}, justSaved: true })
}

/** The state of one request: `{run, busy, result, error}`. A later run supersedes an earlier one. */
function useTask(work) {
  const [progress, setProgress] = React.useState({})
  const latest = React.useRef(0)
  async function run(...values) {
    const turn = ++latest.current
    setProgress({ busy: true })
    const outcome = await work(...values).then(
      (result) => ({ result }),
      (error) => ({ error: error.message }),
    )
    if (turn === latest.current) setProgress(outcome)
  }
  function forget() {
    latest.current += 1
    setProgress({})
  }
  return { run, forget, ...progress }
}

// ---- now.js
/** The top of the page: the state of the host, and where each kind of call goes under the saved settings. */

function HostNotices() {
  const { host, view, trouble } = useStore()
  const python = host?.python.state ?? 'starting'
  return h(
    React.Fragment,
    (host?.overridden.search || host?.overridden.fetch) && h(Overridden, host.overridden),
    (python === 'failed' || (python === 'ready' && host.python.detail)) && h(SetupFailed, host.python),
    python !== 'failed' &&
      trouble &&
      h(
        Notice,
        { tone: 'bad', title: t('unreadable'), advice: t('unreadable.advice'), detail: trouble },
        h(Button, { onClick: refresh }, t('retry')),
      ),
    python === 'installing' && h(Installing, host.python),
    ['starting', 'ready'].includes(python) && !view && !trouble && h('p.hint', { role: 'status' }, t('loading')),
  )
}

function Installing({ detail }) {
  return h(
    'div.notice',
    { role: 'status' },
    h(
      'div.words',
      h('strong', t('python.installing')),
      h('p', t('python.once')),
      h('progress', { 'aria-label': t('python.installing') }),
      h(Verbatim, { lines: [detail] }),
    ),
  )
}

/** While Python is `ready`, what failed is a package that only some engines or settings need. */
function SetupFailed({ state, detail, fix }) {
  const retry = useTask(() => ask({ op: 'retry' }))
  const notice =
    state === 'failed'
      ? { tone: 'bad', title: t('python.failed'), advice: t('python.advice') }
      : { tone: 'warn', title: t('python.partly') }
  return h(
    Notice,
    { ...notice, detail: [detail, fix].filter(Boolean).join('\n') },
    h(Button, { onClick: retry.run, off: retry.busy }, t('retry')),
  )
}

function Overridden({ search, fetch }) {
  const { switchBack } = useStore()
  const task = useTask(async () => {
    await switchBack()
    await refresh()
    return true
  })
  const title = t(search && fetch ? 'overridden.both' : search ? 'overridden.search' : 'overridden.fetch')
  const byHand = !switchBack || task.result || task.error
  return h(
    Notice,
    { tone: 'warn', title, advice: t(byHand ? 'overridden.byHand' : 'overridden.why') },
    switchBack && h(Button, { onClick: task.run, off: task.busy }, t('overridden.back')),
  )
}

function Now({ view }) {
  return h(
    React.Fragment,
    view.problems.map((problem) => h(Problem, { key: problem.detail, problem })),
    h(
      'section.now',
      { 'aria-label': t('now') },
      h(
        'dl',
        view.routes.map((route) => h(Line, { key: route.ability, term: t(route.ability) }, h(Path, { view, route }))),
        view.proxy && h(Line, { term: t('proxy') }, view.proxy),
        view.cooling.length > 0 &&
          h(Line, { term: t('cooling') }, ...view.cooling.map((rest) => h(Cooling, { view, rest }))),
      ),
    ),
  )
}

const Line = ({ term, children }) => h('div.line', h('dt', term), h('dd', children))

function Path({ view, route }) {
  const cooling = view.cooling.filter((rest) => rest.ability === route.ability).map((rest) => rest.engine)
  const resting = (engine) => (view.engines[engine].members ?? [engine]).every((one) => cooling.includes(one))
  const stop = (engine, index) =>
    h(
      'li',
      { key: engine },
      index > 0 && h(Icon, { name: 'next' }),
      h('span.stop', h('span.dot', { className: resting(engine) ? 'warn' : 'good' }), nameOf(view, engine)),
    )
  const skipped = route.marks
    .filter((mark) => route.skipped.includes(mark.engine))
    .map((mark) => t('aside', { name: nameOf(view, mark.engine), remark: say(mark.text) }))
  const names = listed([...new Set(route.recipients.map((one) => one.name))])
  const hosts = listed([...new Set(route.recipients.map((one) => one.host))].filter(Boolean))
  return h(
    React.Fragment,
    h(
      'div.path',
      route.path.length ? h('ol', route.path.map(stop)) : h('span.warn', t('noEngine')),
      route.remark && h('span.hint', say(route.remark)),
    ),
    (names || route.members.length > 0) &&
      h('p.hint', { title: hosts }, names ? t(`sentTo.${route.ability}`, { names }) : t('sentTo.nobody')),
    skipped.length > 0 && h('p.hint.warn', t('skipped', { names: listed(skipped) })),
  )
}

function Cooling({ view, rest }) {
  const wake = useTask(() => write({ op: 'wake', engine: rest.engine }))
  const name = nameOf(view, rest.engine, rest.keyIndex)
  const facts = [t(rest.ability), say(rest.cause.cause), t('until', { time: moment(rest.until) })]
  return h(
    'div.rest',
    h('span', { title: rest.cause.detail }, name, h('span.hint', facts.join(' · '))),
    h(Button, { kind: 'link', onClick: wake.run, 'aria-label': t('wakeEngine', { name }) }, t('wake')),
    h(TaskError, { task: wake }),
  )
}

function Problem({ problem }) {
  const reset = useTask(() => write({ op: 'save', changes: { [problem.reset]: null } }))
  return h(
    Notice,
    { tone: 'warn', title: say(problem.cause), detail: reset.error ?? problem.detail },
    problem.reset && h(Button, { onClick: reset.run, off: reset.busy }, t('reset')),
  )
}

// ---- usage.js
/** Each engine's use this month, at a glance. */

const SLOT_PX = 4

/** The latest outcomes, oldest first: a success is as tall as it was slow, and a failure is -1. */
function Pulse({ outcomes, slots }) {
  const recent = outcomes.slice(-slots)
  if (!recent.length) return null
  const slowest = Math.max(1, ...recent)
  const beat = (milliseconds, index) => {
    const height = `${milliseconds < 0 ? 100 : 25 + (75 * milliseconds) / slowest}%`
    return h('span.bar', { key: index, className: milliseconds < 0 ? 'bad' : 'good', style: { height } })
  }
  const label = t('usage.pulse', { good: recent.filter((one) => one >= 0).length, count: recent.length })
  return h(
    'span.pulse',
    { role: 'img', 'aria-label': label, title: label, style: { width: slots * SLOT_PX - 1 } },
    recent.map(beat),
  )
}

function Usage({ view }) {
  const row = ({ engine, calls, monthlyLimit, successes, failures, latencySeconds, recent }) =>
    h(
      'tr',
      { key: engine },
      h('th', { scope: 'row' }, nameOf(view, engine)),
      h('td', (monthlyLimit ? [calls, monthlyLimit] : [calls]).map(amount).join(' / ')),
      h('td', successes + failures ? `${Math.round((100 * successes) / (successes + failures))}%` : '–'),
      h('td', latencySeconds === null ? '–' : duration(latencySeconds)),
      h('td', h(Pulse, { outcomes: recent, slots: 30 })),
    )
  const columns = ['engine', 'calls', 'success', 'latency', 'recent']
  const head = h('tr', ...columns.map((column) => h('th', { scope: 'col' }, t(`usage.${column}`))))
  return h(
    'section',
    h('h4', t('usage')),
    view.usage.length
      ? h('table.usage', { 'aria-label': t('usage') }, h('thead', head), h('tbody', view.usage.map(row)))
      : h('p.hint', t('usage.none')),
  )
}

// ---- engine.js
/** An engine's row, and the card that opens under it. */

/** The unsaved changes of this engine alone. */
const changesOf = (engine, draft) =>
  Object.fromEntries(engine.fields.filter(({ key }) => key in draft).map(({ key }) => [key, draft[key]]))

/** `tick` is `{checked, onChange, disabled}`. `tools` go at the row's end, and `children` in its card. */
function EngineRow({ view, form, mark, tick, tools, drag, action, startsOpen = false, children }) {
  const engine = view.engines[mark.engine]
  const [open, setOpen] = React.useState(startsOpen)
  const name = say(engine.label)
  const atFault = engine.fields.some(({ key }) => key in form.errors)
  React.useEffect(() => {
    if (atFault) setOpen(true)
  }, [atFault])
  // Ticking moves the row up among the chosen ones, which may be off screen.
  const row = React.useRef()
  React.useEffect(() => {
    if (tick?.checked && row.current.contains(document.activeElement)) row.current.scrollIntoView({ block: 'nearest' })
  }, [tick?.checked])
  const onTick = ({ target: { checked } }) => {
    tick.onChange(checked)
    if (checked && !mark.ready) setOpen(true)
  }
  const use = view.usage.find((one) => one.engine === engine.id)
  const unsaved = Object.keys(changesOf(engine, form.draft)).length > 0
  const tone = mark.good ? 'good' : !mark.ready && tick?.checked !== false ? 'warn' : ''
  return h(
    'li.engine',
    { ref: row, 'aria-label': name },
    h(
      'div.head',
      drag ?? {},
      tick && h('input', { ...tick, type: 'checkbox', onChange: onTick, 'aria-label': t('use', { name }) }),
      h(
        'button.opener',
        { type: 'button', 'aria-expanded': open, onClick: () => setOpen(!open) },
        h('span.name', name),
        unsaved ? h('span.tag.info', t('unsaved')) : h('span.tag', { className: tone }, say(mark.text)),
        h('span.cost', say(engine.cost) !== say(mark.text) && say(engine.cost)),
        use && h(Pulse, { outcomes: use.recent, slots: 10 }),
        h(Icon, { name: 'chevron' }),
      ),
      tools,
    ),
    open && h(EngineCard, { view, form, engine, mark, action }, children),
  )
}

function EngineCard({ view, form, engine, mark, action, children }) {
  return h(
    'div.card',
    h('p.about', say(engine.about)),
    engine.cost &&
      h('p.hint', say(engine.cost), engine.link && ' · ', engine.link && h(Link, engine.link, say(engine.link.text))),
    mark.fix && (mark.ready || mark.detail) && h('p.hint.warn', say(mark.fix)),
    h(Verbatim, { lines: [mark.detail] }),
    children,
    h(FieldGrid, { fields: engine.fields, form, presets: view.newServer.presets }),
    engine.testable && h(TestBar, { engine, changes: changesOf(engine, form.draft) }, action),
  )
}

/** Test connection. Its outcome is dropped as soon as the values that it was made with change. */
function TestBar({ engine, changes, children }) {
  const test = useTask(async () => {
    const result = await rehearse({ op: 'test', engine: engine.id, changes })
    if (result.errors) publish({ errors: result.errors })
    return result
  })
  React.useEffect(() => test.forget, [JSON.stringify(changes)])
  const unsaved = Object.keys(changes).length > 0
  const { result } = test
  const worked = result?.ok && [t('test.works'), counted('results', result.count), duration(result.seconds)].join(' · ')
  return h(
    React.Fragment,
    h(
      'div.actions',
      h(Button, { onClick: test.run, off: test.busy }, t(test.busy ? 'test.busy' : 'test')),
      h(
        'span.outcome',
        { role: 'status' },
        worked && h('span.worked', h(Icon, { name: 'check' }), worked),
        worked && unsaved && h('span.hint', t('test.unsaved')),
      ),
      children,
    ),
    h(
      'div.report',
      { 'aria-live': 'polite' },
      result?.failure && h(Failure, result),
      result?.notes && h(Verbatim, { lines: result.notes }),
      h(TaskError, { task: test }),
    ),
  )
}

// ---- route.js
/** One route's editor: the chosen engines in their order, then the others by group. */

function RouteEditor({ view, form, route }) {
  const id = React.useId()
  const named = valueOf(route.chain, form.draft)
  const automatic = named.length === 0
  const locked = isLocked(route.chain)
  const setOrder = (order) => setValue(route.chain, form, order)
  const hint = locked ? t('source.env', route.chain) : t(automatic ? 'route.automatic' : `route.named.${route.ability}`)
  return h(
    React.Fragment,
    h(
      'div.rows',
      route.fields.map((field) => h(Field, { key: field.key, field, form })),
      h(
        'div.field',
        { 'data-control': 'switch' },
        h('div.caption', h('label', { htmlFor: id }, t('route.switch'))),
        h(
          'div.control',
          h(Switch, {
            id,
            checked: automatic,
            disabled: locked,
            onChange: (on) => setOrder(on ? [] : route.automatic),
          }),
        ),
        h('p.hint', hint),
      ),
    ),
    h(EngineList, { view, form, route, locked, setOrder, chosen: automatic ? route.automatic : named }),
  )
}

function EngineList({ view, form, route, chosen, setOrder, locked }) {
  const [showsOthers, setShowsOthers] = React.useState(false)
  const [announcement, announce] = React.useState('')
  const dragged = React.useRef(null)

  function move(engine, place) {
    if (place === chosen.indexOf(engine)) return
    setOrder(chosen.filter((other) => other !== engine).toSpliced(place, 0, engine))
    announce(t('moved', { name: nameOf(view, engine), count: place + 1 }))
  }

  function tickOf(engine) {
    const checked = chosen.includes(engine)
    const onChange = (on) => {
      setOrder(on ? [...chosen, engine] : chosen.filter((other) => other !== engine))
      setShowsOthers(true)
    }
    // An empty list means automatic, which is the opposite of what unticking the last engine asks for.
    const last = checked && chosen.length === 1
    return { checked, onChange, disabled: locked || last, title: last ? t('route.last') : undefined }
  }

  const dragOf = (engine, place) => ({
    draggable: !locked,
    onDragStart: () => (dragged.current = engine),
    onDragEnd: () => (dragged.current = null),
    onDragOver: (event) => dragged.current && event.preventDefault(),
    onDrop: (event) => {
      event.preventDefault()
      move(dragged.current, place)
    },
  })

  function mover(engine, name, place) {
    const off = locked || place < 0 || place >= chosen.length
    const label = t(`move.${name}`, { name: nameOf(view, engine) })
    return h(Button, { kind: 'bare', off, 'aria-label': label, onClick: () => move(engine, place) }, h(Icon, { name }))
  }

  function row(mark) {
    const { engine } = mark
    const place = chosen.indexOf(engine)
    const ordering = place >= 0 && {
      drag: dragOf(engine, place),
      tools: h('span.movers', mover(engine, 'up', place - 1), mover(engine, 'down', place + 1)),
    }
    const { members } = view.engines[engine]
    return h(
      EngineRow,
      { key: engine, view, form, mark, tick: tickOf(engine), ...ordering },
      members && h(Members, { view, form, marks: route.marks.filter((one) => members.includes(one.engine)) }),
    )
  }

  const others = route.marks.filter((mark) => !chosen.includes(mark.engine))
  const groups = Object.groupBy(others, (mark) => say(view.engines[mark.engine].group))
  const reveal = { kind: 'wide', 'aria-expanded': showsOthers, onClick: () => setShowsOthers(!showsOthers) }
  // One list for all, so that a row keeps its open card and the focus when it is ticked.
  const rows = [
    ...chosen.flatMap((engine) => route.marks.filter((mark) => mark.engine === engine)).map(row),
    others.length > 0 &&
      h('li', { key: ':others' }, h(Button, reveal, counted('others', others.length), h(Icon, { name: 'chevron' }))),
    ...Object.entries(showsOthers ? groups : {}).flatMap(([group, marks]) => [
      h('li.group', { key: `:${group}` }, group),
      ...marks.map(row),
    ]),
  ]
  return h(
    React.Fragment,
    h('ul.engines', { 'aria-label': say(route.chain.label) }, rows),
    h('p.unseen', { role: 'status' }, announcement),
  )
}

/** The engines that take turns under one name. Each one's tick is its own switch. */
function Members({ view, form, marks }) {
  function member(mark) {
    const field = view.engines[mark.engine].fields.find(({ name }) => name === 'enabled')
    const tick = { checked: valueOf(field, form.draft), onChange: (on) => setValue(field, form, on) }
    return h(EngineRow, { key: mark.engine, view, form, mark, tick })
  }
  return h('ul.engines', marks.map(member))
}

// ---- servers.js
/** The MCP servers: each one an engine's row with a way to remove it, and the form that adds another. */

function Servers({ view, form }) {
  const [adding, setAdding] = React.useState(false)
  const opener = React.useRef()
  const [earlier] = React.useState(view.servers)
  const route = view.routes.find(({ ability }) => ability === 'search')
  const finish = () => {
    setAdding(false)
    opener.current.querySelector('button').focus()
  }
  const row = (mark) => {
    const action = h(Remove, { engine: view.engines[mark.engine], form, chain: route.chain, onDone: finish })
    const idle = !route.members.includes(mark.engine) && h('p.hint.warn', t('servers.idle'))
    return h(
      EngineRow,
      { key: mark.engine, view, form, mark, action, startsOpen: !earlier.includes(mark.engine) },
      idle,
    )
  }
  const toggle = { kind: 'wide', 'aria-expanded': adding, onClick: () => setAdding(!adding) }
  return h(
    React.Fragment,
    h('p.lead', t('servers.about')),
    h(
      'ul.engines',
      { 'aria-label': t('servers') },
      route.marks.filter((mark) => view.servers.includes(mark.engine)).map(row),
      h('li', { ref: opener }, h(Button, toggle, h(Icon, { name: 'plus' }), t('servers.new'))),
      adding && h(NewServer, { described: view.newServer, onDone: finish }),
    ),
  )
}

function Remove({ engine, form, chain, onDone }) {
  const [asking, setAsking] = React.useState(false)
  const task = useTask(async () => {
    const errors = await write({ op: 'remove', name: engine.id })
    if (errors) return say(errors.name)
    engine.fields.forEach(({ key }) => form.edit(key, undefined))
    const order = form.draft[chain.key]?.filter((other) => other !== engine.id)
    if (order) form.edit(chain.key, order.length ? order : undefined)
    return onDone()
  })
  const refusal = task.result ?? task.error
  return h(
    React.Fragment,
    h(Button, { kind: asking ? '' : 'danger', onClick: () => setAsking(!asking) }, t(asking ? 'cancel' : 'remove')),
    asking && h(Button, { kind: 'danger', onClick: task.run, off: task.busy }, t('servers.confirm')),
    asking && refusal && h('p.hint.bad', { role: 'alert' }, refusal),
  )
}

function NewServer({ described, onDone }) {
  const [draft, setDraft] = React.useState({})
  const [errors, setErrors] = React.useState({})
  const edit = (key, value) => {
    setDraft((before) => withChange(before, key, value))
    setErrors((before) => without(before, [key]))
  }
  const form = { draft, errors, edit }
  const suggested = draft.preset ? `${draft.preset}-mcp` : ''
  const server = { name: draft.name || suggested, fields: without(draft, ['name']) }
  const add = useTask(async () => {
    const refused = await write({ op: 'add', ...server })
    return refused ? setErrors(refused) : onDone()
  })
  const onSubmit = (event) => {
    event.preventDefault()
    add.run()
  }
  return h(
    'li.engine',
    h(
      'form.card',
      { 'aria-label': t('servers.new'), onSubmit },
      h(
        FieldGrid,
        { fields: described.fields, form, presets: described.presets },
        h(Field, { field: described.name, form, placeholder: suggested }),
      ),
      h(
        'div.actions',
        h('span.outcome.hint', t('servers.thenTest')),
        h(Button, { onClick: onDone }, t('cancel')),
        h(Button, { kind: 'primary', type: 'submit', off: add.busy }, t('servers.add')),
      ),
      h(TaskError, { task: add }),
    ),
  )
}

// ---- try.js
/** The try box: one real call on the whole route, with its attempts on a timeline. */

function TryBox({ view, form }) {
  const [ability, setAbility] = React.useState(view.routes[0].ability)
  const [text, setText] = React.useState('')
  const task = useTask(() => rehearse({ op: 'try', ability, text, changes: form.draft }))
  const { result } = task
  const onSubmit = (event) => {
    event.preventDefault()
    task.run()
  }
  const prompt = t(ability === 'read' ? 'try.address' : 'try.query')
  return h(
    'section.try',
    { 'aria-label': t('try') },
    h(
      'form',
      { onSubmit },
      h(
        'select',
        { value: ability, 'aria-label': t('try.route'), onChange: (event) => setAbility(event.target.value) },
        view.routes.map((route) => h('option', { key: route.ability, value: route.ability }, t(route.ability))),
      ),
      h('input', {
        type: 'text',
        value: text,
        placeholder: prompt,
        'aria-label': prompt,
        onChange: (event) => setText(event.target.value),
      }),
      h(
        Button,
        { kind: 'primary', type: 'submit', off: task.busy || !text.trim() },
        t(task.busy ? 'try.busy' : 'try.run'),
      ),
    ),
    h('p.hint', t(Object.keys(form.draft).length ? 'try.unsaved' : 'try.about')),
    h(
      'div.report',
      { 'aria-live': 'polite' },
      h(TaskError, { task }),
      result?.errors && h('p.hint.bad', Object.values(result.errors).map(say).join(' ')),
      result?.failure && h(Failure, result),
      result?.ok && h(Verdict, { view, result }),
      result?.attempts?.length > 0 && h(Timeline, { view, attempts: result.attempts }),
    ),
    result?.ok && h(Answer, result),
  )
}

function Verdict({ view, result }) {
  const size = result.page ? counted('characters', result.page.totalChars) : counted('results', result.sources.length)
  const engines = listed(result.engines.map((engine) => nameOf(view, engine)))
  return h(
    'p.verdict',
    [size, engines, duration(result.seconds)].join(' · '),
    result.status === 'degraded' && h('span.tag.warn', t('degraded')),
  )
}

function Timeline({ view, attempts }) {
  const end = Math.max(0.001, ...attempts.map(({ start, seconds }) => start + seconds))
  const share = (seconds) => `${(seconds / end) * 100}%`
  const attempt = ({ engine, keyIndex, start, seconds, tone, failure }, index) =>
    h(
      'li',
      { key: index },
      h('span.name', nameOf(view, engine, keyIndex)),
      h('span.track', h('span.bar', { className: tone, style: { left: share(start), width: share(seconds) } })),
      h('span.hint', duration(seconds)),
      failure &&
        h('div.why', h('p.hint', { className: tone }, say(failure.cause)), h(Verbatim, { lines: [failure.detail] })),
    )
  return h('ol.timeline', { 'aria-label': t('attempts') }, attempts.map(attempt))
}

function Answer({ notes, summary, sources, page }) {
  if (!page && !summary && !sources.length) return h(Verbatim, { lines: notes })
  return h(
    'div.sheet',
    summary && h('p.snippet', summary),
    page ? h(Excerpt, page) : h(Sources, { sources }),
    h(Verbatim, { lines: notes }),
  )
}

// ---- page.js
/** The settings page: the truth about now, a tab for each thing to set, and the bar that saves. */

const SAVED_NOTE_MS = 2500

/** In the Settings dialog it is `titled`; under Plugins, dsh has drawn the title already. */
function Page({ titled }) {
  useRefreshing()
  const { host, view, trouble } = useStore()
  // The editor outlasts a passing fault, with what is typed in it; routes that may be untrue do not.
  const current = view && !trouble && host.python.state !== 'failed'
  return h(
    'div.settings',
    titled && h('header', h('h2', t('title')), h('p.lead', t('about'))),
    h(HostNotices),
    current && h(Now, { view }),
    view && h(Editor, { view }),
  )
}

function Editor({ view }) {
  const { draft, errors } = useStore()
  const saving = useTask(save)
  const area = React.useRef()
  const shared = { view, form: { draft, errors, edit } }
  const tabs = {
    ...Object.fromEntries(view.routes.map((route) => [route.ability, h(RouteEditor, { ...shared, route })])),
    servers: h(Servers, shared),
    options: h(Options, shared),
    try: h(React.Fragment, h(TryBox, shared), h(Usage, { view })),
  }
  const changed = Object.keys(draft).length
  const onKeyDown = ({ key, target, nativeEvent }) => {
    const inField = target.tagName === 'INPUT' && !target.form
    if (key === 'Enter' && inField && changed && !nativeEvent.isComposing) saving.run()
  }
  // The bar's buttons go away with the changes, and would take the keyboard's place in the page with them.
  const refocus = () => area.current?.querySelector('[role=tabpanel]:not([hidden])').focus({ preventScroll: true })
  return h('div.editor', { ref: area, onKeyDown }, h(Tabs, { tabs }), h(SaveBar, { changed, saving, refocus }))
}

/** Every panel stays mounted, so that a half-filled form survives a look at another tab. */
function Tabs({ tabs }) {
  const names = Object.keys(tabs)
  const [current, setCurrent] = React.useState(names[0])
  const id = React.useId()
  const onKeyDown = (event) => {
    const at = names.indexOf(current)
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key]
    if (to === undefined) return
    event.preventDefault()
    document.getElementById(id + names.at(to % names.length)).focus()
  }
  const tab = (name) => {
    const select = () => setCurrent(name)
    const state = { 'aria-selected': name === current, 'aria-controls': `${id}${name}-panel` }
    const keyboard = { tabIndex: name === current ? 0 : -1, onFocus: select, onClick: select }
    return h('button', { key: name, id: id + name, type: 'button', role: 'tab', ...state, ...keyboard }, t(name))
  }
  const panel = (name) => {
    const state = { id: `${id}${name}-panel`, 'aria-labelledby': id + name, hidden: name !== current }
    return h('div.panel', { key: name, role: 'tabpanel', tabIndex: -1, ...state }, tabs[name])
  }
  return h(React.Fragment, h('div.tabs', { role: 'tablist', onKeyDown }, names.map(tab)), names.map(panel))
}

function Options({ view, form }) {
  const section = ({ title, fields }) =>
    h(
      'section',
      { key: title.en },
      h('h4', say(title)),
      h('div.rows', ...fields.map((field) => h(Field, { field, form }))),
    )
  return view.sections.map(section)
}

function SaveBar({ changed, saving, refocus }) {
  const { errors, justSaved } = useStore()
  React.useEffect(() => {
    const timer = justSaved && setTimeout(() => publish({ justSaved: false }), SAVED_NOTE_MS)
    return () => clearTimeout(timer)
  }, [justSaved])
  const andRefocus =
    (...steps) =>
    () =>
      [refocus, ...steps].forEach((step) => step())
  if (!changed) {
    const note = justSaved && h('div.savebar', h('span.worked', h(Icon, { name: 'check' }), t('saved')))
    return h('div.dock', { 'aria-live': 'polite' }, note)
  }
  const refusal = say(Object.values(errors)[0]) || saving.error
  return h(
    'div.dock',
    { 'aria-live': 'polite' },
    h(
      'div.savebar',
      h('span', { className: refusal && 'bad' }, refusal ? t('notSaved', { refusal }) : counted('changes', changed)),
      h(Button, { onClick: andRefocus(discard, saving.forget) }, t('discard')),
      h(Button, { kind: 'primary', onClick: andRefocus(saving.run), off: saving.busy }, t('save')),
    ),
  )
}

const cardStyles = `/* Results and pages, and the tool cards that hold them, after dsh's own search card. */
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
  .excerpt { max-height: 220px; overflow-y: auto; white-space: pre-wrap; }
  .page .excerpt { margin-top: 8px; }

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
`

const controlStyles = `/* Text, tones and controls, in dsh's own tokens. Everything stays inside .echolocate. */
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
  & :where(p, h2, h4, dl, dd, ol, ul) { margin: 0; padding: 0; overflow-wrap: anywhere; }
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
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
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
    &.link { height: auto; padding: 0; border: 0; color: var(--dsw-alias-link); font-size: 12px; }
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

  .switch {
    display: block;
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
`

const pageStyles = `/* The layout of the settings page. It is as narrow as 564px in the Settings dialog. */
.echolocate .settings {
  position: relative;
  container-type: inline-size;

  &, .editor, .panel:not([hidden]), .try { display: flex; flex-direction: column; gap: 14px; }
  & h2 { margin-bottom: 6px; font-size: 16px; font-weight: 500; line-height: 24px; }
  & h4 { margin: 8px 0 2px; font-size: 13px; font-weight: 600; }
  & :is(ul, ol:not(.sources)) { list-style: none; }
  & :is(input, select, button, summary, .engine) { scroll-margin-bottom: 80px; } /* clear of the save bar */

  .now {
    padding: 2px 16px;
    border: var(--stroke);
    border-radius: var(--dsw-radius-lg);

    .line { display: grid; grid-template-columns: 68px minmax(0, 1fr); padding: 10px 0; }
    .line + .line { border-top: var(--line); }
    & dt { color: var(--dsw-alias-label-secondary); }
    .path, .path ol { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 6px; }
    .path li, .stop { display: flex; align-items: center; gap: 6px; }
    .path .icon { color: var(--dsw-alias-label-caption); }
    .path { column-gap: 12px; }
    .path + .hint { margin-top: 2px; }
    .stop { font-weight: 500; }
    .rest { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 12px; }
    .rest > span { flex: 1; }
    .rest .hint { margin-left: 8px; }
  }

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
    height: 42px;
    padding: 0;
    border: 0;
    border-radius: var(--dsw-radius-xs);
    background: none;
    text-align: left;
    white-space: nowrap;

    &:focus-visible { outline-offset: -2px; }
    .name, .cost { overflow: hidden; text-overflow: ellipsis; }
    .name { font-size: 14px; }
    .cost { flex: 1; color: var(--quiet); font-size: 12px; text-align: right; }
    &[aria-expanded="true"] .cost { visibility: hidden; }
    .chevron { color: var(--quiet); }
  }

  .card { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; padding: 12px 14px 14px; }
  .head + .card { border-top: var(--line); }
  .about + .hint { margin-top: -6px; }
  .actions { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin-top: 2px; }
  .actions > p { width: 100%; }
  .outcome { display: flex; flex: 1; flex-wrap: wrap; align-items: center; gap: 0 8px; margin-left: 4px; }
  .report { display: grid; gap: 10px; }
  .report:empty { position: absolute; } /* out of the layout, but a live region has to exist before it speaks */

  .try {
    gap: 10px;

    & form { display: grid; grid-template-columns: 104px 1fr auto; gap: 8px; }
    & form .button { height: 34px; padding: 0 16px; }
    & form + .hint { margin-top: -4px; }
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

  .pulse {
    display: inline-flex;
    flex: none;
    align-items: flex-end;
    justify-content: flex-end;
    gap: 1px;
    height: 14px;
    background: repeating-linear-gradient(90deg, var(--dsw-alias-border-l2) 0 3px, transparent 0 4px) bottom / 100% 2px no-repeat;
    vertical-align: middle;
  }
  .pulse .bar { width: 3px; border-radius: 1px; }

  .dock { position: sticky; bottom: 12px; z-index: 1; min-height: 46px; pointer-events: none; }

  .savebar {
    display: flex;
    align-items: center;
    gap: 8px;
    width: fit-content;
    min-height: 46px;
    margin: auto;
    padding: 8px 8px 8px 16px;
    border-radius: var(--dsw-radius-md);
    background: var(--dsw-alias-bg-layer-3);
    box-shadow: var(--dsw-elevation-stroke), 0 6px 24px var(--dsw-alias-bg-mask-2);
    pointer-events: auto;

    & > span { margin-right: 12px; overflow-wrap: anywhere; }
  }

  @container (width < 460px) {
    .tabs { flex-wrap: wrap; gap: 0 16px; }
    .grid { grid-template-columns: minmax(0, 1fr); }
    .opener .cost { visibility: hidden; }
  }
}
`

// ---- main.js
/** The plugin's browser half: puts the settings page and the tool cards in dsh's slots. */

const PACKAGE = 'dsh-echolocate'

// One missing service here would replace the whole of dsh's UI with an error, so each is asked for where it is used.
const inject = []

function apply(ctx) {
  ctx.inject(['slots', 'locale'], (scope) => safely(() => mount(scope)))
  ctx.inject(['configForms'], (scope) => safely(() => offerSwitchBack(scope)))
}

function mount(ctx) {
  registerWords(ctx)
  ctx.effect(() => {
    const style = document.createElement('style')
    style.textContent = [controlStyles, pageStyles, cardStyles].join('\n')
    document.head.append(style)
    return () => style.remove()
  })

  const fill = (name, options, component, own) => {
    const guarded = (props) => h('div.echolocate', h(Boundary, h(component, { ...props, ...own })))
    ctx.slots.inject(name, () => safely(() => ctx.slots.register({ name, locale: NAMESPACE, ...options }, guarded)))
  }
  fill('plugins.bundle.config', { key: PACKAGE }, Page)
  fill('settings.section', { id: PACKAGE, order: 90, label: () => t('title') }, Page, { titled: true })
  fill('tool.call.toolview', { key: 'x_search' }, XSearchCard)
  fill('tool.call.toolview', { key: 'read_page' }, ReadPageCard)
}

// Neither position of dsh's own switch names a plugin's provider: only clearing its choice gives search back to us.
function offerSwitchBack(ctx) {
  const unset = ['searchProvider', 'fetchProvider'].map((field) => ({ op: 'unset', path: [field] }))
  ctx.effect(() => {
    publish({ switchBack: () => ctx.configForms.get('web').mutate(unset) })
    return () => publish({ switchBack: null })
  })
}

function safely(step) {
  try {
    return step()
  } catch (error) {
    console.error('echolocate:', error)
    return () => {}
  }
}

class Boundary extends React.Component {
  state = { error: null }

  static getDerivedStateFromError(error) {
    return { error }
  }

  render() {
    const { error } = this.state
    return error ? h(Notice, { tone: 'bad', title: t('crashed'), detail: String(error) }) : this.props.children
  }
}

return { inject, apply }
} })
