/** The cards of x_search and read_page in a conversation. web_search keeps dsh's own. */

import { Button, h, Icon } from './dom.js'
import { Verbatim } from './notices.js'
import { Excerpt, Sources } from './sources.js'
import { amount, counted, t } from './words.js'

export function XSearchCard({ block, inspect }) {
  const meta = Array.isArray(block.meta?.sources) ? block.meta : null
  const degraded = meta?.status === 'degraded'
  const facts = meta && [counted(degraded ? 'results' : 'posts', meta.sources.length), meta.truncated && t('card.cut')]
  return h(
    ToolCard,
    { block, inspect, meta, facts, icon: 'posts', title: t('card.x'), subject: argument(block, 'query'), degraded },
    meta?.sources.length > 0 && h(Sources, meta),
  )
}

export function ReadPageCard({ block, inspect }) {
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
