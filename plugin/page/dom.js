/** Building elements without JSX. Strings only ever become text nodes. */

import React from 'react'

/** `h("p.hint", props?, ...children)`, or `h(Component, props?, ...children)`. */
export function h(type, ...rest) {
  const hasProps = rest[0]?.constructor === Object && !React.isValidElement(rest[0])
  const props = hasProps ? rest.shift() : {}
  if (typeof type !== 'string') return React.createElement(type, props, ...rest)
  const [tag, ...classes] = type.split('.')
  const className = [...classes, props.className].filter(Boolean).join(' ') || undefined
  return React.createElement(tag, { ...props, className }, ...rest)
}

/**
 * A button that stays focusable while it is `off`, so that the keyboard never loses its place.
 * The second click of a double click does nothing: by then another button may lie under the pointer.
 */
export function Button({ kind, off, onClick, children, ...rest }) {
  const press = (event) => (off || event.detail > 1 ? event.preventDefault() : onClick?.())
  const state = { className: kind, 'aria-disabled': off || undefined, onClick: press }
  return h('button.button', { type: 'button', ...state, ...rest }, children)
}

/** Any address but an http(s) one is drawn as plain text. */
export function Link({ url, children }) {
  if (!/^https?:\/\//i.test(url)) return h('span', children)
  return h('a', { href: url, target: '_blank', rel: 'noopener noreferrer' }, children)
}

export function Fold({ title, open, children }) {
  return h('details.fold', { open }, h('summary', title, h(Icon, { name: 'chevron' })), children)
}

const ICONS = {
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  chevron: 'M4 6l4 4 4-4',
  next: 'M6 4l4 4-4 4',
  plus: 'M8 3v10M3 8h10',
  check: 'M3 8.5l3.2 3.2L13 5',
  globe: 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M1.5 8h13M8 1.5c-3.5 3.5-3.5 9.5 0 13c3.5-3.5 3.5-9.5 0-13',
  posts: 'M2.5 2.5h3l8 11h-3zM13 2.5L9 7M3 13.5L7 9',
  page: 'M9 1.5H4.5a1.5 1.5 0 0 0-1.5 1.5v10a1.5 1.5 0 0 0 1.5 1.5h7a1.5 1.5 0 0 0 1.5-1.5V5.5zM9 1.5v4h4M5.5 8.5h5M5.5 11.5h3',
}

export function Icon({ name }) {
  return h('svg.icon', { className: name, viewBox: '0 0 16 16', 'aria-hidden': true }, h('path', { d: ICONS[name] }))
}
