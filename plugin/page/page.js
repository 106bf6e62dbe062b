/** The settings page: the truth about now, a tab for each thing to set, and the bar that saves. */

import React from 'react'
import { Button, h, Icon } from './dom.js'
import { Field } from './field.js'
import { HostNotices, Now } from './now.js'
import { RouteEditor } from './route.js'
import { Servers } from './servers.js'
import { discard, edit, publish, save, useRefreshing, useStore, useTask } from './store.js'
import { TryBox } from './try.js'
import { Usage } from './usage.js'
import { counted, say, t } from './words.js'

const SAVED_NOTE_MS = 2500

/** In the Settings dialog it is `titled`; under Plugins, dsh has drawn the title already. */
export function Page({ titled }) {
  useRefreshing()
  const { host, view, trouble } = useStore()
  // The editor outlasts a passing fault, with what is typed in it; routes that may be untrue do not.
  const current = view && !trouble && host.python.state !== 'failed'
  return h(
    'div.settings',
    titled && h('header', h('h2', t('title')), h('p.lead', t('about'))),
    h(HostNotices),
    current && h(Now, { view }),
    view && h(Editor, { view }),
  )
}

function Editor({ view }) {
  const { draft, errors } = useStore()
  const saving = useTask(save)
  const area = React.useRef()
  const shared = { view, form: { draft, errors, edit } }
  const tabs = {
    ...Object.fromEntries(view.routes.map((route) => [route.ability, h(RouteEditor, { ...shared, route })])),
    servers: h(Servers, shared),
    options: h(Options, shared),
    try: h(React.Fragment, h(TryBox, shared), h(Usage, { view })),
  }
  const changed = Object.keys(draft).length
  const onKeyDown = ({ key, target, nativeEvent }) => {
    const inField = target.tagName === 'INPUT' && !target.form
    if (key === 'Enter' && inField && changed && !nativeEvent.isComposing) saving.run()
  }
  // The bar's buttons go away with the changes, and would take the keyboard's place in the page with them.
  const refocus = () => area.current?.querySelector('[role=tabpanel]:not([hidden])').focus({ preventScroll: true })
  return h('div.editor', { ref: area, onKeyDown }, h(Tabs, { tabs }), h(SaveBar, { changed, saving, refocus }))
}

/** Every panel stays mounted, so that a half-filled form survives a look at another tab. */
function Tabs({ tabs }) {
  const names = Object.keys(tabs)
  const [current, setCurrent] = React.useState(names[0])
  const id = React.useId()
  const onKeyDown = (event) => {
    const at = names.indexOf(current)
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key]
    if (to === undefined) return
    event.preventDefault()
    document.getElementById(id + names.at(to % names.length)).focus()
  }
  const tab = (name) => {
    const select = () => setCurrent(name)
    const state = { 'aria-selected': name === current, 'aria-controls': `${id}${name}-panel` }
    const keyboard = { tabIndex: name === current ? 0 : -1, onFocus: select, onClick: select }
    return h('button', { key: name, id: id + name, type: 'button', role: 'tab', ...state, ...keyboard }, t(name))
  }
  const panel = (name) => {
    const state = { id: `${id}${name}-panel`, 'aria-labelledby': id + name, hidden: name !== current }
    return h('div.panel', { key: name, role: 'tabpanel', tabIndex: -1, ...state }, tabs[name])
  }
  return h(React.Fragment, h('div.tabs', { role: 'tablist', onKeyDown }, names.map(tab)), names.map(panel))
}

function Options({ view, form }) {
  const section = ({ title, fields }) =>
    h(
      'section',
      { key: title.en },
      h('h4', say(title)),
      h('div.rows', ...fields.map((field) => h(Field, { field, form }))),
    )
  return view.sections.map(section)
}

function SaveBar({ changed, saving, refocus }) {
  const { errors, justSaved } = useStore()
  React.useEffect(() => {
    const timer = justSaved && setTimeout(() => publish({ justSaved: false }), SAVED_NOTE_MS)
    return () => clearTimeout(timer)
  }, [justSaved])
  const andRefocus =
    (...steps) =>
    () =>
      [refocus, ...steps].forEach((step) => step())
  if (!changed) {
    const note = justSaved && h('div.savebar', h('span.worked', h(Icon, { name: 'check' }), t('saved')))
    return h('div.dock', { 'aria-live': 'polite' }, note)
  }
  const refusal = say(Object.values(errors)[0]) || saving.error
  return h(
    'div.dock',
    { 'aria-live': 'polite' },
    h(
      'div.savebar',
      h('span', { className: refusal && 'bad' }, refusal ? t('notSaved', { refusal }) : counted('changes', changed)),
      h(Button, { onClick: andRefocus(discard, saving.forget) }, t('discard')),
      h(Button, { kind: 'primary', onClick: andRefocus(saving.run), off: saving.busy }, t('save')),
    ),
  )
}
