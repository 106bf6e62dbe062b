/** Saying that something is wrong, and what to do about it. */

import { Fold, h } from './dom.js'
import { say, t } from './words.js'

/** Words from an engine or the core, which are English. In another language they are folded away. */
export function Verbatim({ lines }) {
  const text = lines.filter(Boolean).join('\n')
  if (!text) return null
  const body = h('p.verbatim', { lang: 'en' }, text)
  return t('language') === 'en' ? body : h(Fold, { title: t('original') }, body)
}

export function Notice({ tone, title, advice, detail, children }) {
  return h(
    'div.notice',
    { className: tone, role: tone === 'bad' ? 'alert' : 'status' },
    h('div.words', h('strong', title), advice && h('p', advice), detail && h('p.verbatim', detail)),
    children,
  )
}

/** A failure as Python explains it: `{cause, fix, detail}`. */
export function Failure({ failure }) {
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
export function TaskError({ task }) {
  return task.error ? h(Notice, { tone: 'bad', title: t('requestFailed'), detail: task.error }) : null
}
