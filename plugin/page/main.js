/** The plugin's browser half: puts the settings page and the tool cards in dsh's slots. */

import React from 'react'
import { ReadPageCard, WebFetchCard, WebSearchCard, XSearchCard } from './cards.js'
import { h } from './dom.js'
import { Notice } from './notices.js'
import { Page } from './page.js'
import { hasUnsaved, publish } from './store.js'
import { NAMESPACE, registerWords, t } from './words.js'
import cardStyles from './cards.css'
import controlStyles from './controls.css'
import pageStyles from './page.css'

const PACKAGE = 'dsh-echolocate'

// One missing service here would replace the whole of dsh's UI with an error, so each is asked for where it is used.
export const inject = []

export function apply(ctx) {
  ctx.inject(['slots', 'locale'], (scope) => safely(() => mount(scope)))
  ctx.inject(['configForms'], (scope) => safely(() => offerSwitchBack(scope)))
}

function mount(ctx) {
  registerWords(ctx)
  ctx.effect(() => {
    const style = document.createElement('style')
    style.textContent = [controlStyles, pageStyles, cardStyles].join('\n')
    document.head.append(style)
    return () => style.remove()
  })
  ctx.effect(() => {
    const warn = (event) => hasUnsaved() && event.preventDefault()
    window.addEventListener('beforeunload', warn)
    return () => window.removeEventListener('beforeunload', warn)
  })

  const fill = (name, options, component, own) => {
    const guarded = (props) => h('div.echolocate', h(Boundary, h(component, { ...props, ...own })))
    ctx.slots.inject(name, () => safely(() => ctx.slots.register({ name, locale: NAMESPACE, ...options }, guarded)))
  }
  fill('plugins.bundle.config', { key: PACKAGE }, Page)
  fill('settings.section', { id: PACKAGE, order: 90, label: () => t('title') }, Page, { titled: true })
  fill('tool.call.toolview', { key: 'x_search' }, XSearchCard)
  fill('tool.call.toolview', { key: 'read_page' }, ReadPageCard)
  // The lowest priority is drawn. dsh's own cards know nothing of a query that failed, or of what mends it.
  fill('tool.call.toolview', { key: 'web_search', priority: -1 }, WebSearchCard)
  fill('tool.call.toolview', { key: 'web_fetch', priority: -1 }, WebFetchCard)
}

// Neither position of dsh's own switch names a plugin's provider: only clearing its choice gives search back to us.
function offerSwitchBack(ctx) {
  const unset = ['searchProvider', 'fetchProvider'].map((field) => ({ op: 'unset', path: [field] }))
  ctx.effect(() => {
    publish({ switchBack: () => ctx.configForms.get('web').mutate(unset) })
    return () => publish({ switchBack: null })
  })
}

function safely(step) {
  try {
    return step()
  } catch (error) {
    console.error('echolocate:', error)
    return () => {}
  }
}

class Boundary extends React.Component {
  state = { error: null }

  static getDerivedStateFromError(error) {
    return { error }
  }

  render() {
    const { error } = this.state
    return error ? h(Notice, { tone: 'bad', title: t('crashed'), detail: String(error) }) : this.props.children
  }
}
