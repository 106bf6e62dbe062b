/** What Python last described, and the changes not yet saved. Both entry points share it, and it outlives either. */

import React from 'react'
import { say, t } from './words.js'

const READY_POLL_MS = 10000
const SETUP_POLL_MS = 1000
const PREVIEW_DELAY_MS = 250

let state = {
  host: null,
  view: null,
  trouble: '', // why the view is missing or out of date
  draft: {}, // by key; null resets
  startedFrom: {}, // by key: the revision of the saved value that the change began with
  errors: {}, // by key: {text, place, conflict}
  dropped: [], // a sentence for each change that no longer had anything to change
  saveError: '',
  justSaved: false,
  target: null, // the field to bring into view: {tab, engine, key}
  switchBack: null,
}
const listeners = new Set()
let queue = Promise.resolve()
let previewTimer

export function publish(change) {
  state = { ...state, ...change }
  listeners.forEach((listener) => listener())
}

function subscribe(listener) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export const useStore = () => React.useSyncExternalStore(subscribe, () => state)

export const hasUnsaved = () => Object.keys(state.draft).length > 0

export async function ask(request) {
  const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(request) }
  const response = await fetch('api/echolocate', options).catch(() => null)
  if (!response?.ok) throw new Error(t(response?.status === 401 ? 'signedOut' : 'unreachable'))
  const { host, result, error, said } = await response.json()
  publish({ host })
  if (error) throw new Error(say(said) || error)
  return result
}

/** A request that gives a new view. They go one at a time, each with the draft as the one before has left it. */
export function write(request) {
  const turn = queue.then(async () => {
    const { draft: changes, startedFrom } = state
    const result = await ask({ ...request, changes, startedFrom })
    if (result.view) take(result, changes)
    return result
  })
  queue = turn.catch(() => {})
  return turn
}

/** `settled` changes are no longer unsaved, unless they were typed again meanwhile. `edits` are new ones. */
function take({ view, settled, edits, dropped }, sent) {
  const done = settled.filter((key) => state.draft[key] === sent[key])
  const retyped = settled.filter((key) => !done.includes(key))
  const draft = { ...without(state.draft, done), ...edits }
  const startedFrom = { ...view.revisions, ...without(state.startedFrom, retyped) }
  publish({
    view,
    draft,
    startedFrom: only(startedFrom, draft),
    errors: Object.keys(draft).length ? without(state.errors, [...done, ...Object.keys(edits)]) : {},
    dropped: [...state.dropped, ...dropped],
    saveError: state.trouble ? '' : state.saveError,
    justSaved: state.justSaved && !Object.keys(edits).length,
    trouble: '',
  })
}

export async function refresh() {
  try {
    if (state.host?.python.state !== 'ready') await ask({ op: 'host' })
    if (state.host.python.state === 'ready') await write({ op: 'describe' })
    else publish({ trouble: '' })
  } catch (error) {
    publish({ trouble: error.message })
  }
}

/** Keeps the view current while the page is on screen: the CLI and running agents change it too. */
export function useRefreshing() {
  const python = useStore().host?.python
  const settled = python?.state === 'ready' && !python.extras?.some((extra) => extra.state === 'installing')
  React.useEffect(() => {
    const tick = () => document.hidden || refresh()
    const timer = setInterval(tick, settled ? READY_POLL_MS : SETUP_POLL_MS)
    window.addEventListener('focus', tick)
    refresh()
    return () => {
      clearInterval(timer)
      window.removeEventListener('focus', tick)
    }
  }, [settled])
}

/** Make a real call, which the view's usage and cooldowns then show. */
export async function rehearse(request) {
  const result = await ask(request)
  refresh()
  return result
}

export const without = (object, keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))

const only = (object, model) => Object.fromEntries(Object.entries(object).filter(([key]) => key in model))

/** `draft` with a field set, where `undefined` takes its change back. */
export const withChange = (draft, key, value) =>
  value === undefined ? without(draft, [key]) : { ...draft, [key]: value }

export function edit(key, value) {
  const draft = withChange(state.draft, key, value)
  const startedFrom = only({ ...state.view.revisions, ...state.startedFrom }, draft)
  publish({ draft, startedFrom, errors: without(state.errors, [key]), justSaved: false })
  clearTimeout(previewTimer)
  previewTimer = setTimeout(refresh, PREVIEW_DELAY_MS)
}

/** Settle a conflict for the unsaved value: it now starts from what was saved elsewhere. */
export function keepMine(key) {
  publish({ startedFrom: { ...state.startedFrom, [key]: state.errors[key].revision } })
  return save()
}

export function discard() {
  publish({ draft: {}, startedFrom: {}, errors: {}, dropped: [], saveError: '' })
  refresh()
}

/** Python saves each change that it can, and gives the others back as errors. */
export async function save() {
  publish({ saveError: '' })
  try {
    const { errors, saved } = await write({ op: 'save' })
    publish({ errors, justSaved: saved > 0 })
  } catch (error) {
    publish({ saveError: error.message })
    await refresh()
  }
}

export const reveal = (place) => publish({ target: { ...place } })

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
