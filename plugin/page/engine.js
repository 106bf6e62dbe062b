/** An engine's row, and the card that opens under it. */

import React from 'react'
import { Button, h, Icon, Link } from './dom.js'
import { FieldGrid } from './field.js'
import { Failure, TaskError, Verbatim } from './notices.js'
import { publish, rehearse, useTask } from './store.js'
import { Pulse } from './usage.js'
import { counted, duration, say, t } from './words.js'

/** The unsaved changes of this engine alone. */
const changesOf = (engine, draft) =>
  Object.fromEntries(engine.fields.filter(({ key }) => key in draft).map(({ key }) => [key, draft[key]]))

/** `tick` is `{checked, onChange, disabled}`. `tools` go at the row's end, and `children` in its card. */
export function EngineRow({ view, form, mark, tick, tools, drag, action, startsOpen = false, children }) {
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
