/** One route's editor, as it would be with the unsaved changes: the ticked engines in order, then the others by group. */

import React from 'react'
import { Button, h, Icon } from './dom.js'
import { EngineRow } from './engine.js'
import { Field, isLocked, Switch, useTarget } from './field.js'
import { TaskError } from './notices.js'
import { useTask, write } from './store.js'
import { counted, nameOf, say, t } from './words.js'

export function RouteEditor({ view, form, route }) {
  const id = React.useId()
  // Python knows which settings a tick or an order comes to.
  const change = useTask((request) => write({ ability: route.ability, ...request }))
  useTarget(route.chain, form, id)
  const locked = isLocked(route.chain)
  const hint = route.automatic ? t('route.automatic') : t(`route.named.${route.ability}`)
  const onChange = (automatic) => change.run({ op: 'order', order: automatic ? [] : route.chosen })
  return h(
    React.Fragment,
    h(
      'div.rows',
      route.fields.map((field) => h(Field, { key: field.key, field, form })),
      h(
        'div.field',
        { 'data-control': 'switch' },
        h('div.caption', h('label', { htmlFor: id }, t('route.switch'))),
        h('div.control', h(Switch, { id, checked: route.automatic, disabled: locked, onChange })),
        h('p.hint', locked ? t('source.env', route.chain) : hint),
      ),
    ),
    h(TaskError, { task: change }),
    h('h4', say(route.chain.label)),
    h(EngineList, { view, form, route, locked, change }),
  )
}

function EngineList({ view, form, route, locked, change }) {
  const { chosen } = route
  const [showsOthers, setShowsOthers] = React.useState(false)
  const [announcement, announce] = React.useState('')
  const [lastTicked, setLastTicked] = React.useState(null)
  const dragged = React.useRef(null)
  const others = route.marks.filter((mark) => !mark.within && !chosen.includes(mark.engine))
  React.useEffect(() => {
    if (others.some((mark) => mark.engine === form.target?.engine)) setShowsOthers(true)
  }, [form.target])

  // A row that is unticked inside another's card may move out of it, and must not vanish.
  const movedOut = others.some((mark) => mark.engine === lastTicked)
  React.useEffect(() => {
    if (movedOut) setShowsOthers(true)
  }, [movedOut])

  async function move(engine, place) {
    if (place === chosen.indexOf(engine)) return
    await change.run({ op: 'order', order: chosen.filter((other) => other !== engine).toSpliced(place, 0, engine) })
    announce(t('moved', { name: nameOf(view, engine), count: place + 1 }))
  }

  function tickOf({ engine, ticked, within }) {
    const onChange = (on) => {
      if (!within) setShowsOthers(true)
      setLastTicked(engine)
      return change.run({ op: 'tick', engine, on })
    }
    const refusal = change.result?.errors?.[engine]?.text
    return { checked: ticked, onChange, disabled: locked, refusal, wasLast: engine === lastTicked }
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
    // The engines that take turns under this one's name.
    const members = route.marks.filter(({ within }) => within === engine)
    const holdsTarget = members.some((member) => member.engine === form.target?.engine)
    return h(
      EngineRow,
      { key: engine, view, form, mark, ability: route.ability, tick: tickOf(mark), holdsTarget, ...ordering },
      members.length > 0 && h('ul.engines', members.map(row)),
    )
  }

  const groups = Object.groupBy(others, (mark) => say(view.engines[mark.engine].group))
  const unfold = { kind: 'wide', 'aria-expanded': showsOthers, onClick: () => setShowsOthers(!showsOthers) }
  // One list for all, so that a row keeps its open card and the focus when it is ticked.
  const rows = [
    ...chosen.flatMap((engine) => route.marks.filter((mark) => mark.engine === engine)).map(row),
    others.length > 0 &&
      h('li', { key: ':others' }, h(Button, unfold, counted('others', others.length), h(Icon, { name: 'chevron' }))),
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
