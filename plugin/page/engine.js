/** An engine's row, and the card that opens under it. */

import React from 'react'
import { Button, h, Icon, Link } from './dom.js'
import { FieldGrid } from './field.js'
import { Failure, Notes, TaskError } from './notices.js'
import { publish, rehearse, useTask } from './store.js'
import { Pulse } from './usage.js'
import { counted, duration, say, t } from './words.js'

/** The unsaved changes of this engine alone. */
const changesOf = (engine, draft) =>
  Object.fromEntries(engine.fields.filter(({ key }) => key in draft).map(({ key }) => [key, draft[key]]))

/** `tick` is `{checked, onChange, disabled, refusal, wasLast}`. `tools` go at the row's end, and `children` in its card. */
export function EngineRow({ view, form, mark, ability, tick, tools, drag, action, startsOpen, holdsTarget, children }) {
  const engine = view.engines[mark.engine]
  const [open, setOpen] = React.useState(Boolean(startsOpen))
  const [asked, setAsked] = React.useState(null) // a tick that Python has not answered yet
  const name = say(engine.label)
  const wanted = holdsTarget || form.target?.engine === engine.id || engine.fields.some(({ key }) => key in form.errors)
  React.useEffect(() => {
    if (wanted) setOpen(true)
  }, [wanted])
  // Ticking moves the row up among the chosen ones, which may be off screen.
  const row = React.useRef()
  React.useEffect(() => {
    if (tick?.checked && row.current.contains(document.activeElement)) row.current.scrollIntoView({ block: 'nearest' })
  }, [tick?.checked])
  // A row that moves into or out of another's card is drawn anew, and the keyboard's place goes with it.
  React.useEffect(() => {
    if (tick?.wasLast && document.activeElement === document.body) row.current.querySelector('input').focus()
  }, [])
  const onTick = async ({ target: { checked } }) => {
    if (checked && !mark.ready) setOpen(true)
    setAsked(checked)
    await tick.onChange(checked)
    setAsked(null)
  }
  const box = tick && { type: 'checkbox', checked: asked ?? tick.checked, disabled: tick.disabled, onChange: onTick }
  const use = view.usage.find((one) => one.engine === engine.id)
  const unsaved = Object.keys(changesOf(engine, form.draft)).length > 0
  const tone = mark.passedOver && tick?.checked !== false ? 'warn' : mark.good ? 'good' : ''
  return h(
    'li.engine',
    { ref: row, 'aria-label': name },
    h(
      'div.head',
      drag ?? {},
      box && h('input', { ...box, 'aria-label': t('use', { name }) }),
      h(
        'button.opener',
        { type: 'button', 'aria-expanded': open, onClick: () => setOpen(!open) },
        h('span.name', name),
        h('span.tag', { className: tone }, say(mark.text)),
        unsaved && h('span.tag.info', t('unsaved')),
        h('span.cost', say(mark.aside) || (say(engine.cost) !== say(mark.text) && say(engine.cost))),
        use && h(Pulse, { outcomes: use.recent, slots: 10 }),
        h(Icon, { name: 'chevron' }),
      ),
      tools,
    ),
    tick?.refusal && h('p.hint.warn.refusal', { role: 'alert' }, say(tick.refusal)),
    open && h(EngineCard, { view, form, engine, mark, ability, action }, children),
  )
}

function EngineCard({ view, form, engine, mark, ability, action, children }) {
  return h(
    'div.card',
    h('p.about', say(engine.about)),
    engine.cost &&
      h('p.hint', say(engine.cost), engine.link && ' · ', engine.link && h(Link, engine.link, say(engine.link.text))),
    mark.aside && h('p.hint', say(mark.aside)),
    mark.advice && h('p.hint.warn', say(mark.advice)),
    children,
    h(FieldGrid, { fields: engine.fields, form, presets: view.newServer.presets }),
    mark.testable && h(TestBar, { engine, ability, changes: changesOf(engine, form.draft) }, action),
  )
}

/** Test connection. Its outcome is dropped as soon as the values that it was made with change. */
function TestBar({ engine, ability, changes, children }) {
  const test = useTask(async () => {
    const result = await rehearse({ op: 'test', engine: engine.id, ability, changes })
    if (result.errors) publish({ errors: result.errors })
    return result
  })
  React.useEffect(() => test.forget, [JSON.stringify(changes)])
  const unsaved = Object.keys(changes).length > 0
  const { result } = test
  const found = result?.ok && (ability === 'read' ? t('test.read') : counted('results', result.count))
  const worked = found && [t('test.works'), found, duration(result.seconds)].join(' · ')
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
      result?.notes && h(Notes, result),
      h(TaskError, { task: test }),
    ),
  )
}
