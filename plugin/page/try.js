/** The try box: one real call on the whole route, with its attempts on a timeline. */

import React from 'react'
import { extent } from './cards.js'
import { Button, h } from './dom.js'
import { Failure, Notes, TypedErrors } from './notices.js'
import { Excerpt, Sources } from './sources.js'
import { rehearse, useTask } from './store.js'
import { counted, duration, listed, nameOf, say, t } from './words.js'

export function TryBox({ view }) {
  const [ability, setAbility] = React.useState(view.routes[0].ability)
  const [text, setText] = React.useState('')
  const [reading, setReading] = React.useState({ query: '', wholeSite: false })
  const task = useTask((signal) => rehearse({ op: 'try', ability, text, ...(ability === 'read' && reading) }, signal))
  const { result } = task
  const onSubmit = (event) => {
    event.preventDefault()
    if (text.trim()) task.run()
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
        'span.buttons',
        h(Button, { kind: 'primary', type: 'submit', off: task.busy || !text.trim() }, t(task.busy ? 'try.busy' : 'try.run')),
        h(Button, { onClick: task.stop, off: !task.busy }, t('try.stop')),
      ),
      ability === 'read' && h(ReadingOptions, { reading, setReading }),
    ),
    h('p.hint', t('try.about')),
    h(
      'div.report',
      { 'aria-live': 'polite' },
      task.stopped && h('p.hint', t('card.stopped')),
      task.failure && h(Failure, task),
      result?.errors && h(TypedErrors, result),
      result?.failure && h(Failure, result),
      result?.ok && h(Verdict, { view, result }),
      ...(result?.passedOver ?? []).map(({ engine, keyIndex, cause }) =>
        h('p.hint.warn', t('passedOver', { name: nameOf(view, engine, keyIndex), reason: say(cause) })),
      ),
      result?.attempts?.length > 0 && h(Timeline, { view, attempts: result.attempts }),
    ),
    result?.ok && h(Answer, result),
  )
}

function ReadingOptions({ reading, setReading }) {
  const setQuery = ({ target }) => setReading({ ...reading, query: target.value })
  const setWholeSite = ({ target }) => setReading({ ...reading, wholeSite: target.checked })
  const label = t('try.question')
  return h(
    'div.reading',
    h('input', { type: 'text', value: reading.query, placeholder: label, 'aria-label': label, onChange: setQuery }),
    h('label', h('input', { type: 'checkbox', checked: reading.wholeSite, onChange: setWholeSite }), t('try.wholeSite')),
  )
}

function Verdict({ view, result }) {
  const size = result.page ? extent(result.page) : counted('results', result.sources.length)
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
  const attempt = ({ engine, keyIndex, start, seconds, url, tone, cause, notes }, index) =>
    h(
      'li',
      { key: index },
      h('span.name', nameOf(view, engine, keyIndex)),
      h('span.track', h('span.bar', { className: tone, style: { left: share(start), width: share(seconds) } })),
      h('span.hint', duration(seconds)),
      url && h('p.why.hint', url),
      (cause || notes) && h('div.why', cause && h('p.hint', { className: tone }, say(cause)), h(Notes, { notes })),
    )
  return h('ol.timeline', { 'aria-label': t('attempts') }, attempts.map(attempt))
}

function Answer({ notes, summary, sources, page }) {
  if (!page && !summary && !sources.length) return h(Notes, { notes })
  return h(
    'div.sheet',
    summary && h('p.snippet', summary),
    page ? h(Excerpt, page) : h(Sources, { sources }),
    h(Notes, { notes }),
  )
}
