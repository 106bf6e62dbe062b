/** The top of the page: the state of the host, and where each kind of call goes under the saved settings. */

import React from 'react'
import { Button, h, Icon } from './dom.js'
import { Notice, TaskError, Verbatim } from './notices.js'
import { ask, refresh, useStore, useTask, write } from './store.js'
import { listed, moment, nameOf, say, t } from './words.js'

export function HostNotices() {
  const { host, view, trouble } = useStore()
  const python = host?.python.state ?? 'starting'
  return h(
    React.Fragment,
    (host?.overridden.search || host?.overridden.fetch) && h(Overridden, host.overridden),
    (python === 'failed' || (python === 'ready' && host.python.detail)) && h(SetupFailed, host.python),
    python !== 'failed' &&
      trouble &&
      h(
        Notice,
        { tone: 'bad', title: t('unreadable'), advice: t('unreadable.advice'), detail: trouble },
        h(Button, { onClick: refresh }, t('retry')),
      ),
    python === 'installing' && h(Installing, host.python),
    ['starting', 'ready'].includes(python) && !view && !trouble && h('p.hint', { role: 'status' }, t('loading')),
  )
}

function Installing({ detail }) {
  return h(
    'div.notice',
    { role: 'status' },
    h(
      'div.words',
      h('strong', t('python.installing')),
      h('p', t('python.once')),
      h('progress', { 'aria-label': t('python.installing') }),
      h(Verbatim, { lines: [detail] }),
    ),
  )
}

/** While Python is `ready`, what failed is a package that only some engines or settings need. */
function SetupFailed({ state, detail, fix }) {
  const retry = useTask(() => ask({ op: 'retry' }))
  const notice =
    state === 'failed'
      ? { tone: 'bad', title: t('python.failed'), advice: t('python.advice') }
      : { tone: 'warn', title: t('python.partly') }
  return h(
    Notice,
    { ...notice, detail: [detail, fix].filter(Boolean).join('\n') },
    h(Button, { onClick: retry.run, off: retry.busy }, t('retry')),
  )
}

function Overridden({ search, fetch }) {
  const { switchBack } = useStore()
  const task = useTask(async () => {
    await switchBack()
    await refresh()
    return true
  })
  const title = t(search && fetch ? 'overridden.both' : search ? 'overridden.search' : 'overridden.fetch')
  const byHand = !switchBack || task.result || task.error
  return h(
    Notice,
    { tone: 'warn', title, advice: t(byHand ? 'overridden.byHand' : 'overridden.why') },
    switchBack && h(Button, { onClick: task.run, off: task.busy }, t('overridden.back')),
  )
}

export function Now({ view }) {
  return h(
    React.Fragment,
    view.problems.map((problem) => h(Problem, { key: problem.detail, problem })),
    h(
      'section.now',
      { 'aria-label': t('now') },
      h(
        'dl',
        view.routes.map((route) => h(Line, { key: route.ability, term: t(route.ability) }, h(Path, { view, route }))),
        view.proxy && h(Line, { term: t('proxy') }, view.proxy),
        view.cooling.length > 0 &&
          h(Line, { term: t('cooling') }, ...view.cooling.map((rest) => h(Cooling, { view, rest }))),
      ),
    ),
  )
}

const Line = ({ term, children }) => h('div.line', h('dt', term), h('dd', children))

function Path({ view, route }) {
  const cooling = view.cooling.filter((rest) => rest.ability === route.ability).map((rest) => rest.engine)
  const resting = (engine) => (view.engines[engine].members ?? [engine]).every((one) => cooling.includes(one))
  const stop = (engine, index) =>
    h(
      'li',
      { key: engine },
      index > 0 && h(Icon, { name: 'next' }),
      h('span.stop', h('span.dot', { className: resting(engine) ? 'warn' : 'good' }), nameOf(view, engine)),
    )
  const skipped = route.marks
    .filter((mark) => route.skipped.includes(mark.engine))
    .map((mark) => t('aside', { name: nameOf(view, mark.engine), remark: say(mark.text) }))
  const names = listed([...new Set(route.recipients.map((one) => one.name))])
  const hosts = listed([...new Set(route.recipients.map((one) => one.host))].filter(Boolean))
  return h(
    React.Fragment,
    h(
      'div.path',
      route.path.length ? h('ol', route.path.map(stop)) : h('span.warn', t('noEngine')),
      route.remark && h('span.hint', say(route.remark)),
    ),
    (names || route.members.length > 0) &&
      h('p.hint', { title: hosts }, names ? t(`sentTo.${route.ability}`, { names }) : t('sentTo.nobody')),
    skipped.length > 0 && h('p.hint.warn', t('skipped', { names: listed(skipped) })),
  )
}

function Cooling({ view, rest }) {
  const wake = useTask(() => write({ op: 'wake', engine: rest.engine }))
  const name = nameOf(view, rest.engine, rest.keyIndex)
  const facts = [t(rest.ability), say(rest.cause.cause), t('until', { time: moment(rest.until) })]
  return h(
    'div.rest',
    h('span', { title: rest.cause.detail }, name, h('span.hint', facts.join(' · '))),
    h(Button, { kind: 'link', onClick: wake.run, 'aria-label': t('wakeEngine', { name }) }, t('wake')),
    h(TaskError, { task: wake }),
  )
}

function Problem({ problem }) {
  const reset = useTask(() => write({ op: 'save', changes: { [problem.reset]: null } }))
  return h(
    Notice,
    { tone: 'warn', title: say(problem.cause), detail: reset.error ?? problem.detail },
    problem.reset && h(Button, { onClick: reset.run, off: reset.busy }, t('reset')),
  )
}
