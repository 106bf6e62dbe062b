/** The bar that saves. Before that it says what the changes would do to the routes, and afterwards what was left out. */

import React from 'react'
import { Button, h, Icon } from './dom.js'
import { PlaceLink } from './notices.js'
import { discard, edit, keepMine, publish, useStore } from './store.js'
import { counted, say, t } from './words.js'

const SAVED_NOTE_MS = 2500
const GAP_PX = 16

/** Scroll the focused control out from under the bar. Browsers do not count a sticky element as covering anything. */
export function uncoverFocus(editor) {
  const focused = document.activeElement
  const bar = editor.querySelector('.savebar')
  if (!bar || !editor.contains(focused) || bar.contains(focused) || focused.matches('[role=tabpanel]')) return
  const { top } = bar.getBoundingClientRect()
  if (focused.getBoundingClientRect().bottom < top) return
  focused.style.scrollMarginBottom = `${window.innerHeight - top + GAP_PX}px`
  focused.scrollIntoView({ block: 'nearest' })
}

export function SaveBar({ saving, refocus }) {
  const { view, draft, errors, dropped, saveError, justSaved } = useStore()
  const changed = Object.keys(draft).length
  React.useEffect(() => {
    const timer = justSaved && !changed && setTimeout(() => publish({ justSaved: false }), SAVED_NOTE_MS)
    return () => clearTimeout(timer)
  }, [justSaved, changed])
  // These buttons go away once pressed, and would take the keyboard's place in the page with them.
  const button = (label, action, props) => {
    const onClick = () => {
      refocus()
      action()
    }
    return h(Button, { onClick, ...props }, label)
  }
  const refusal = ([key, { text, place, revision }]) =>
    h(
      'li',
      { key },
      place && h(PlaceLink, { place }),
      h('span.bad', say(text)),
      revision !== undefined && button(t('conflict.mine'), () => keepMine(key), { kind: 'link' }),
      button(t('dropChange'), () => edit(key, undefined), { kind: 'link' }),
    )
  const effects = changed ? view.effects : []
  const lines = [
    saveError && h('li', { key: ':error' }, h('span.bad', t('notSaved', { refusal: saveError }))),
    ...Object.entries(errors).map(refusal),
    ...dropped.map((text) => h('li', { key: text.en }, h('span.warn', say(text)))),
    ...effects.map(({ text, loss }) => h('li', { key: text.en }, h('span', { className: loss && 'warn' }, say(text)))),
  ].filter(Boolean)
  const unsaved = counted('changes', changed)
  const actions = changed
    ? [
        h('span.count', justSaved ? t('savedOthers', { unsaved }) : unsaved),
        button(t('discard'), discard),
        button(t('save'), saving.run, { kind: 'primary', off: saving.busy, 'aria-keyshortcuts': 'Control+S Meta+S' }),
        h('kbd.hint', { 'aria-hidden': true }, navigator.platform.startsWith('Mac') ? '⌘S' : 'Ctrl+S'),
      ]
    : [
        justSaved && h('span.worked.count', h(Icon, { name: 'check' }), t('saved')),
        dropped.length > 0 && button(t('dismiss'), () => publish({ dropped: [] })),
      ]
  return h(
    'div.dock',
    { 'aria-live': 'polite' },
    actions.some(Boolean) && h('div.savebar', lines.length > 0 && h('ul', lines), h('div.buttons', ...actions)),
  )
}
