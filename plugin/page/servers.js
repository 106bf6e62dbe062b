/** The MCP servers: each one an engine's row with a way to remove it, and the form that adds another. */

import React from 'react'
import { Button, h, Icon } from './dom.js'
import { EngineRow } from './engine.js'
import { Field, FieldGrid } from './field.js'
import { TaskError } from './notices.js'
import { useTask, withChange, without, write } from './store.js'
import { say, t } from './words.js'

export function Servers({ view, form }) {
  const [adding, setAdding] = React.useState(false)
  const opener = React.useRef()
  const [earlier] = React.useState(view.servers)
  const route = view.routes.find(({ ability }) => ability === 'search')
  const finish = () => {
    setAdding(false)
    opener.current.querySelector('button').focus()
  }
  const row = (mark) => {
    const action = h(Remove, { engine: view.engines[mark.engine], onDone: finish })
    const idle = !mark.ticked && h('p.hint.warn', t('servers.idle'))
    return h(
      EngineRow,
      { key: mark.engine, view, form, mark, ability: route.ability, action, startsOpen: !earlier.includes(mark.engine) },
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

function Remove({ engine, onDone }) {
  const [asking, setAsking] = React.useState(false)
  const task = useTask(async () => {
    const { errors } = await write({ op: 'remove', name: engine.id })
    return errors ? say(errors.name.text) : onDone()
  })
  const refusal = task.result ?? task.error
  // Cancel takes the place of Remove, so that a second click there deletes nothing.
  return h(
    React.Fragment,
    asking && h(Button, { kind: 'danger', onClick: task.run, off: task.busy }, t('servers.confirm')),
    h(Button, { kind: asking ? '' : 'danger', onClick: () => setAsking(!asking) }, t(asking ? 'cancel' : 'remove')),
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
    const { errors: refused } = await write({ op: 'add', ...server })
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
