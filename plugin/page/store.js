/** What Python last described, and the changes not yet saved. Both entry points share it, and it outlives either. */

import React from 'react'
import { t } from './words.js'

const READY_POLL_MS = 10000
const SETUP_POLL_MS = 1000

let state = {
  host: null,
  view: null,
  trouble: '', // why the view is missing or out of date
  draft: {}, // by key; null resets
  errors: {}, // by key, as {en, zh}
  justSaved: false,
  switchBack: null,
}
const listeners = new Set()
let writes = 0

export function publish(change) {
  state = { ...state, ...change }
  listeners.forEach((listener) => listener())
}

function subscribe(listener) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export const useStore = () => React.useSyncExternalStore(subscribe, () => state)

export async function ask(request) {
  const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(request) }
  const response = await fetch('api/echolocate', options).catch(() => null)
  if (!response?.ok) throw new Error(t(response?.status === 401 ? 'signedOut' : 'unreachable'))
  const { host, result, error } = await response.json()
  publish({ host })
  if (error) throw new Error(error)
  return result
}

export async function refresh() {
  const began = writes
  try {
    if (state.host?.python.state !== 'ready') await ask({ op: 'host' })
    const view = state.host.python.state === 'ready' ? await ask({ op: 'describe' }) : state.view
    if (began === writes) publish({ view, trouble: '' })
  } catch (error) {
    publish({ trouble: error.message })
  }
}

/** Keeps the view current while the page is on screen: the CLI and running agents change it too. */
export function useRefreshing() {
  const ready = useStore().host?.python.state === 'ready'
  React.useEffect(() => {
    const tick = () => document.hidden || refresh()
    const timer = setInterval(tick, ready ? READY_POLL_MS : SETUP_POLL_MS)
    window.addEventListener('focus', tick)
    refresh()
    return () => {
      clearInterval(timer)
      window.removeEventListener('focus', tick)
    }
  }, [ready])
}

/** Send a request that changes something. It gives the new view, or else the errors that this returns. */
export async function write(request) {
  const result = await ask(request)
  if (result.errors) return result.errors
  writes += 1
  publish({ view: result, trouble: '' })
  return null
}

/** Make a real call, which the view's usage and cooldowns then show. */
export async function rehearse(request) {
  const result = await ask(request)
  refresh()
  return result
}

export const without = (object, keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))

/** `draft` with a field set, where `undefined` takes its change back. */
export const withChange = (draft, key, value) =>
  value === undefined ? without(draft, [key]) : { ...draft, [key]: value }

export function edit(key, value) {
  publish({ draft: withChange(state.draft, key, value), errors: without(state.errors, [key]), justSaved: false })
}

export const discard = () => publish({ draft: {}, errors: {} })

/** Only what changed is sent, so that a change made elsewhere stays. */
export async function save() {
  const changes = state.draft
  const errors = await write({ op: 'save', changes })
  if (errors) return publish({ errors })
  const done = Object.keys(changes).filter((key) => state.draft[key] === changes[key])
  publish({ draft: without(state.draft, done), errors: {}, justSaved: true })
}

/** The state of one request: `{run, busy, result, error}`. A later run supersedes an earlier one. */
export function useTask(work) {
  const [progress, setProgress] = React.useState({})
  const latest = React.useRef(0)
  async function run(...values) {
    const turn = ++latest.current
    setProgress({ busy: true })
    const outcome = await work(...values).then(
      (result) => ({ result }),
      (error) => ({ error: error.message }),
    )
    if (turn === latest.current) setProgress(outcome)
  }
  function forget() {
    latest.current += 1
    setProgress({})
  }
  return { run, forget, ...progress }
}
