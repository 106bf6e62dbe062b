/** One setting, drawn from Python's description of it. `form` is `{draft, errors, edit, target}`. */

import React from 'react'
import { Button, Fold, h } from './dom.js'
import { publish } from './store.js'
import { counted, say, t } from './words.js'

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other)

/** The value on screen: the unsaved one if there is one. */
const valueOf = (field, draft) => (field.key in draft ? (draft[field.key] ?? field.default) : field.value)

/** Going back to the saved value is no change, and going to the default is a reset. */
function setValue(field, form, value) {
  form.edit(field.key, same(value, field.value) ? undefined : same(value, field.default) ? null : value)
}

export const isLocked = (field) => field.overrides

export function Switch({ checked, onChange, ...rest }) {
  const state = { role: 'switch', 'aria-checked': checked, onClick: () => onChange(!checked) }
  return h('button.switch', { type: 'button', ...state, ...rest })
}

/** Bring the control with this id into view when a link leads to `field`. */
export function useTarget(field, form, id) {
  React.useEffect(() => {
    if (form.target?.key !== field.key) return
    // After the tab, the card and the fold around it have opened.
    requestAnimationFrame(() => {
      document.getElementById(id)?.focus()
      document.getElementById(id)?.scrollIntoView({ block: 'center' })
      publish({ target: null })
    })
  }, [form.target])
}

export function Field({ field, form, placeholder }) {
  const id = React.useId()
  const error = form.errors[field.key]?.text
  const value = valueOf(field, form.draft)
  const secret = field.control === 'secret'
  const help = field.choices?.find((choice) => choice.value === value)?.help ?? field.help
  useTarget(field, form, id)
  const shared = { id, 'aria-describedby': `${id}-help`, 'aria-invalid': Boolean(error) }
  return h(
    'div.field',
    { 'data-control': field.control },
    h(
      'div.caption',
      h('label', { htmlFor: id }, say(field.label)),
      h(secret ? KeyState : ValueState, { field, form, value, refocus: () => document.getElementById(id).focus() }),
    ),
    h('div.control', h(secret ? KeyInput : Control, { field, form, value, shared, placeholder })),
    h('p.hint', { id: `${id}-help`, className: error && 'bad' }, say(error) || (secret ? keyHint(field) : say(help))),
  )
}

function Control({ field, form, value, shared, placeholder }) {
  const common = { ...shared, disabled: isLocked(field) }
  if (field.control === 'switch') {
    return h(Switch, { ...common, checked: value, onChange: (checked) => setValue(field, form, checked) })
  }
  const typed = { ...common, value, onChange: (event) => setValue(field, form, event.target.value) }
  if (field.control === 'choice') {
    const options = field.choices.map((one) => h('option', { key: one.value, value: one.value }, say(one.label)))
    return h('select', typed, options)
  }
  return h('input', {
    ...typed,
    type: 'text',
    inputMode: field.control === 'number' ? 'decimal' : undefined,
    placeholder: placeholder ?? (field.placeholder || field.default),
    autoComplete: 'off',
    spellCheck: false,
  })
}

function ValueState({ field, form, value, refocus }) {
  if (['env', 'dsh'].includes(field.source) && !(field.key in form.draft)) {
    return h('span.tag', t(`source.${field.source}`, field))
  }
  if (!field.source || value === '' || same(value, field.default)) return null
  const reset = () => {
    setValue(field, form, field.default)
    refocus()
  }
  const label = t('resetField', { name: say(field.label) })
  return h(
    React.Fragment,
    h('span.tag', t('modified')),
    h(Button, { kind: 'link', onClick: reset, 'aria-label': label }, t('reset')),
  )
}

// React would copy a controlled value into the `value` attribute, and so put the key in the page's markup.
function KeyInput({ field, form, shared }) {
  const input = React.useRef()
  const typed = form.draft[field.key] ?? ''
  React.useLayoutEffect(() => {
    if (input.current.value.trim() !== typed) input.current.value = typed
  }, [typed])
  return h('input', {
    ...shared,
    ref: input,
    type: 'password',
    autoComplete: 'new-password',
    placeholder: field.count && form.draft[field.key] !== null ? t('key.keep') : '',
    onChange: (event) => form.edit(field.key, event.target.value.trim() || undefined),
  })
}

function KeyState({ field, form }) {
  const clearing = form.draft[field.key] === null
  const source = field.count > 0 && `${counted('keys', field.count)} · ${t(`source.${field.source}`, field)}`
  const toggle = () => form.edit(field.key, clearing ? undefined : null)
  return h(
    React.Fragment,
    clearing ? h('span.tag.warn', t('key.clearing')) : source && h('span.tag', source),
    field.stored > 0 && h(Button, { kind: 'link', onClick: toggle }, t(clearing ? 'key.undo' : 'key.clear')),
  )
}

function keyHint(field) {
  if (!field.overrides) return say(field.help)
  return t(field.stored ? 'key.overridden' : 'key.fromEnvironment', field)
}

/** The fields of an engine or a server, the rarely needed ones folded away. `presets` fill in blank fields. */
export function FieldGrid({ fields, form, presets, children }) {
  const chooser = fields.find((field) => field.name === 'preset')
  const preset = (chooser && presets[valueOf(chooser, form.draft)]) ?? {}
  const draw = (field) => h(Field, { key: field.key, field, form, placeholder: preset[field.name] })
  const advanced = fields.filter((field) => field.advanced)
  const opened = React.useRef(false) // an error opens the fold, and mending it must not close it
  opened.current ||= advanced.some(({ key }) => key in form.errors || key === form.target?.key)
  return h(
    React.Fragment,
    h('div.grid', children, fields.filter((field) => !field.advanced).map(draw)),
    advanced.length > 0 && h(Fold, { title: t('advanced'), open: opened.current }, h('div.grid', advanced.map(draw))),
  )
}
