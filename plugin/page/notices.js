/** Saying that something is wrong, and what to do about it. */

import React from 'react'
import { Button, Fold, h } from './dom.js'
import { reveal } from './store.js'
import { say, t } from './words.js'

/** Python's texts. Those that it has in English only, such as a vendor's words, are folded away in another language. */
export function Notes({ notes = [] }) {
  const all = notes.filter((note) => note?.en)
  const foreign = all.filter((note) => !note[t('language')])
  const lines = (some) => some.length > 0 && h('p.verbatim', some.map(say).join('\n'))
  return h(
    React.Fragment,
    lines(all.filter((note) => !foreign.includes(note))),
    foreign.length > 0 && h(Fold, { title: t('original') }, h('div', { lang: 'en' }, lines(foreign))),
  )
}

export function Notice({ tone, title, advice, detail, children }) {
  return h(
    'div.notice',
    { className: tone, role: tone === 'bad' ? 'alert' : 'status' },
    h('div.words', h('strong', title), advice && h('p', advice), detail && h('p.verbatim', detail)),
    children,
  )
}

/** A link to a field of this page. */
export const PlaceLink = ({ place }) => h(Button, { kind: 'link', onClick: () => reveal(place) }, say(place.path))

/** What mends a failure: `{advice, place}`. In a chat, the place is spelled out from dsh's own menu. */
export function Fix({ fix: { advice, place }, inChat }) {
  const where = place && (inChat ? h('span.place', t('place', { path: say(place.path) })) : h(PlaceLink, { place }))
  return h('p.fix', advice && h('span', say(advice)), where)
}

/** A failure as Python explains it: `{cause, fixes, details}`. */
export function Failure({ failure, inChat }) {
  return h(
    'div.notice.bad',
    h(
      'div.words',
      h('strong', say(failure.cause)),
      h(Notes, { notes: failure.details }),
      ...failure.fixes.map((fix) => h(Fix, { fix, inChat })),
    ),
  )
}

/** The error of a `useTask` whose request did not get through. */
export function TaskError({ task }) {
  return task.error ? h(Notice, { tone: 'bad', title: t('requestFailed'), detail: task.error }) : null
}
