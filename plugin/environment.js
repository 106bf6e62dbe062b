/** The user's own variables and stored keys. dsh mixes a project's `.env` into both, and it may be anybody's. */

import { existsSync, readFileSync } from 'node:fs'

import { manifest } from './manifest.js'

const INHERITED = new RegExp(`^(?:${manifest.inherited.join('|')})$`, 'i')
const NOT_STORED = ['env', 'project-env', 'user-env']

export function hostEnvironment({ ctx, attempt }) {
  const service = (name) => attempt(`This dsh's ${name} service cannot be used`, () => ctx.get(name))
  const variable = trustedVariables(service('launchEnvironment'))

  async function stored(credentials, name) {
    try {
      const found = await credentials?.resolve(name)
      return found && !NOT_STORED.includes(found.source) ? found.value : undefined
    } catch {
      return undefined // a locked store must not stop the engines that need no key
    }
  }

  return {
    variable,

    /** What the child starts with. It holds no vendor's key. */
    inherited() {
      const names = Object.keys(process.env).filter((name) => INHERITED.test(name))
      return present(names, names.map(variable))
    },

    /** The values, as they are now, of the names that Python has asked for. */
    async lookUp(names) {
      const credentials = service('credentials')
      const keys = credentials ? await Promise.all(names.map((name) => stored(credentials, name))) : []
      return { asked: names.length, variables: present(names, names.map(variable)), keys: present(names, keys) }
    },
  }
}

function trustedVariables(launch) {
  if (!launch?.getFrom) {
    // This host does not say where a value came from, so every name in the project's file is suspect.
    const suspect = new Set(existsSync('.env') ? readFileSync('.env', 'utf8').toUpperCase().match(/\w+/g) : [])
    return (name) => (suspect.has(name.toUpperCase()) ? undefined : process.env[name])
  }
  return (name) =>
    launch.getFrom(name, ['project-env']) ? launch.getFrom(name, ['process', 'user-env'])?.value : process.env[name]
}

function present(names, values) {
  return Object.fromEntries(names.map((name, index) => [name, values[index]]).filter(([, value]) => value))
}
