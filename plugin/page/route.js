/** One route's editor: the chosen engines in their order, then the others by group. */

import React from 'react'
import { Button, h, Icon } from './dom.js'
import { EngineRow } from './engine.js'
import { Field, isLocked, setValue, Switch, valueOf } from './field.js'
import { counted, nameOf, say, t } from './words.js'

export function RouteEditor({ view, form, route }) {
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
