/** The top of the page: where the next call of each kind goes under the saved settings, and who is passed over. */

import React from 'react'
import { Checkup } from './checkup.js'
import { Button, h, Icon } from './dom.js'
import { Notice, PlaceLink, TaskError } from './notices.js'
import { edit, useTask, write } from './store.js'
import { listed, moment, nameOf, say, t } from './words.js'

export function Now({ view, overridden }) {
  const line = (route) =>
    h(Line, { key: route.ability, term: t(route.ability) }, h(NextCall, { view, route, overridden }))
  return h(
    React.Fragment,
    view.problems.map((problem) => h(Problem, { key: problem.detail.en, view, problem })),
    h(
      'section.now',
      { 'aria-label': t('now') },
      h('dl', view.now.map(line), view.proxy && h(Line, { term: t('proxy') }, view.proxy)),
      h(Checkup, { view }),
    ),
  )
}

const Line = ({ term, children }) => h('div.line', h('dt', term), h('dd', children))

function NextCall({ view, route, overridden }) {
  if (route.ability === 'search' && overridden.search) return h('span.warn', t('overridden.route'))
  const step = (engine, index) =>
    h(
      'li',
      { key: engine },
      index > 0 && h(Icon, { name: 'next' }),
      h('span.step', h('span.dot.good'), nameOf(view, engine)),
    )
  const names = listed(route.recipients.map(say))
  return h(
    React.Fragment,
    h(
      'div.path',
      route.path.length ? h('ol', route.path.map(step)) : h('span.warn', t(route.onlyCooling ? 'onlyCooling' : 'noEngine')),
      ...route.remarks.map((remark) => h('span.hint', say(remark))),
    ),
    route.ability === 'read' && overridden.fetch && h('p.hint.warn', t('overridden.reading')),
    (names || route.path.length > 0) && h('p.hint', names ? t(`sentTo.${route.ability}`, { names }) : t('sentTo.nobody')),
    route.passedOver.map((passed) => h(PassedOver, { key: `${passed.engine} ${passed.keyIndex}`, view, passed })),
  )
}

function PassedOver({ view, passed: { engine, keyIndex, cause, until, cooling, place } }) {
  const clear = useTask(() => write({ op: 'clearCooldown', engine, keyIndex }))
  const name = nameOf(view, engine, keyIndex)
  const reason = [say(cause), until && t('until', { time: moment(until) })].filter(Boolean).join(' · ')
  const action = { kind: 'link', onClick: clear.run, off: clear.busy, 'aria-label': t('clearCooldown.of', { name }) }
  return h(
    'div.passed',
    h('span.hint.warn', engine ? t('passedOver', { name, reason }) : reason),
    cooling ? h(Button, action, t('clearCooldown')) : place && h(PlaceLink, { place }),
    h(TaskError, { task: clear }),
  )
}

/** Resetting a setting is an unsaved change like any other, so the bar first says who would then receive traffic. */
function Problem({ view, problem }) {
  const key = problem.reset
  const reset = useTask(async () => (key in view.revisions ? edit(key, null) : write({ op: 'reset', key })))
  return h(
    Notice,
    { tone: 'warn', title: say(problem.cause), detail: reset.error ?? say(problem.detail) },
    problem.reset && h(Button, { onClick: reset.run, off: reset.busy }, t('reset')),
  )
}
