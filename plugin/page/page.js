/** The settings page: the truth about now, a tab for each thing to set, and the bar that saves. */

import React from 'react'
import { h } from './dom.js'
import { Field } from './field.js'
import { Now } from './now.js'
import { RouteEditor } from './route.js'
import { SaveBar, uncoverFocus } from './savebar.js'
import { Servers } from './servers.js'
import { HostNotices } from './setup.js'
import { edit, hasUnsaved, publish, save, useRefreshing, useStore, useTask } from './store.js'
import { TryBox } from './try.js'
import { Usage } from './usage.js'
import { say, t } from './words.js'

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
    current && h(Now, { view, overridden: host.overridden }),
    view && h(Editor, { view }),
  )
}

function Editor({ view }) {
  const { draft, errors, target } = useStore()
  const saving = useTask(save)
  const area = React.useRef()
  // An engine's fields are on each tab that lists it, and a link leads to one of them.
  const on = (tab) => ({ view, form: { draft, errors, edit, target: target?.tab === tab ? target : null } })
  const tabs = {
    ...Object.fromEntries(view.routes.map((route) => [route.ability, h(RouteEditor, { ...on(route.ability), route })])),
    servers: h(Servers, on('servers')),
    options: h(Options, on('options')),
    try: h(React.Fragment, h(TryBox, on('try')), h(Usage, { view })),
  }
  const onKeyDown = (event) => {
    const { key, target: control, ctrlKey, metaKey, nativeEvent } = event
    const entered = key === 'Enter' && control.tagName === 'INPUT' && !control.form && !nativeEvent.isComposing
    if (!hasUnsaved() || !(entered || (key.toLowerCase() === 's' && (ctrlKey || metaKey)))) return
    event.preventDefault()
    saving.run()
  }
  const uncover = () => uncoverFocus(area.current)
  React.useEffect(() => {
    const observer = new ResizeObserver(uncover)
    observer.observe(area.current.querySelector('.dock'))
    return () => {
      observer.disconnect()
      publish({ target: null })
    }
  }, [])
  const refocus = () => area.current?.querySelector('[role=tabpanel]:not([hidden])').focus({ preventScroll: true })
  // Not on focus, which would move a control from under the pointer in the middle of a click.
  const onKeyUp = ({ key }) => key === 'Tab' && uncover()
  return h('div.editor', { ref: area, onKeyDown, onKeyUp }, h(Tabs, { tabs, target }), h(SaveBar, { saving, refocus }))
}

/** Every panel stays mounted, so that a half-filled form survives a look at another tab. */
function Tabs({ tabs, target }) {
  const names = Object.keys(tabs)
  const [current, setCurrent] = React.useState(names[0])
  React.useLayoutEffect(() => {
    if (target) setCurrent(target.tab)
  }, [target])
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
