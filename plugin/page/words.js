/** The page's own words, Python's, and numbers and times, in dsh's present language. */

import en from './en.json'
import zh from './zh.json'

export const NAMESPACE = 'echolocate'

/** `t(key, values?)`. dsh redraws a slot when the language changes. */
export let t

export function registerWords(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  t = ctx.locale.bind(NAMESPACE)
}

/** Python gives each of its texts as `{en, zh}`, or as `{en}` if it quotes someone else. */
export const say = (text) => text?.[t('language')] ?? text?.en ?? ''

export const amount = (value) => value.toLocaleString(t('language'))

export const counted = (key, count) => t(count === 1 ? `${key}.one` : key, { count: amount(count) })

export const listed = (names) => names.join(t('comma'))

export const duration = (seconds) =>
  seconds < 1 ? t('milliseconds', { count: Math.round(seconds * 1000) }) : t('seconds', { count: seconds.toFixed(1) })

/** A Unix time, with its date unless that is today. */
export function moment(time) {
  const date = new Date(time * 1000)
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: 'short', day: 'numeric' }
  return date.toLocaleString(t('language'), { ...day, hour: 'numeric', minute: '2-digit' })
}

/** An engine's name, and which of its keys where it has several. Usage can outlive an engine. */
export function nameOf(view, engine, keyIndex = null) {
  const name = say(view.engines[engine]?.label) || engine
  return keyIndex === null ? name : t('nthKey', { name, count: keyIndex + 1 })
}
