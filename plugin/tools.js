/** Our tools, kept in step with the settings, with each agent's preset and with dsh's choice of provider. */

import { manifest } from './manifest.js'
import { overridden } from './providers.js'

const SEARCH = 'web_search'
const BUDGET_MS = 60_000
/** The longest that a model request waits to learn which tools are switched on. */
const SWITCHES_MS = 6_000

/** Returns a function that reads the switches again. */
export function offerTools(ctx, resident, log) {
  const tools = new Map(manifest.tools.map((tool) => [tool.name, definition(tool, resident)]))
  const shared = sharedTools(ctx, [...tools.values()].filter(({ name }) => name !== SEARCH), log)
  const search = agentSearch(ctx, tools.get(SEARCH), log)
  let off = []

  async function refresh() {
    // With no Python to ask, the tools stay: their error tells the user what to install.
    if (resident.answering) {
      const limits = { budgetMs: SWITCHES_MS, signal: AbortSignal.timeout(SWITCHES_MS) }
      off = await resident.call('switchedOff', {}, limits).catch(() => off)
    }
    shared.update(off)
  }

  // Nothing is registered before an agent needs it. By then every plugin has loaded, and none trips over our names.
  ctx.on('agent/created', async ({ agent }) => {
    await refresh()
    search.update(agent)
  })
  ctx.on('agent/disposed', ({ agent }) => search.withdraw(agent))
  ctx.on('agent-preset/selected', (id) => {
    const agent = ctx.get('agents')?.get(id)
    search.withdraw(agent) // ours hides whether the new preset has a search
    search.update(agent)
  })

  // dsh lists the tools just before this event, so a change means listing them again.
  const again = new WeakSet()
  const beforeRequest = async (assembly, context, next) => {
    if (!context?.agent || again.has(context)) return next()
    const offered = () => [...tools.values()].map((tool) => ctx.tools.get(tool.name, context.agent) === tool).join()
    const before = offered()
    await refresh()
    search.update(context.agent)
    if (offered() === before) return next()
    const copy = { ...context }
    again.add(copy)
    return ctx.get('systemPrompt')?.assemble?.(copy) ?? next()
  }
  ctx.on('system-prompt/assemble', beforeRequest, { prepend: true })
  return refresh
}

function definition({ name, description, parameters }, resident) {
  return {
    name,
    description,
    parameters,
    timeoutMs: BUDGET_MS,
    isConcurrencySafe: () => true,
    output: {
      schema: manifest.output,
      render: (_args, value) => [{ type: 'text', text: value.text }],
      presentationMeta: (_args, value) => value.meta,
    },
    execute: (args, { signal } = {}) => resident.call(name, args, { signal, budgetMs: BUDGET_MS }),
  }
}

/** The tools that every agent gets. */
function sharedTools(ctx, tools, log) {
  const disposers = new Map()
  const clashed = new Set()
  return {
    update(off) {
      for (const tool of tools) {
        if (off.includes(tool.name)) {
          disposers.get(tool)?.()
          disposers.delete(tool)
        } else if (!disposers.has(tool)) {
          try {
            disposers.set(tool, ctx.tools.register(tool))
          } catch (error) {
            if (!clashed.has(tool)) log(`${tool.name} is not offered; another plugin may have one: ${error.message}`)
            clashed.add(tool)
          }
        }
      }
    },
  }
}

/** Our web_search, laid over dsh's own for each agent that has that. */
function agentSearch(ctx, tool, log) {
  const disposers = new Map()
  let closed = false

  function withdraw(agent) {
    disposers.get(agent)?.()
    disposers.delete(agent)
  }

  function update(agent) {
    if (closed || overridden(ctx).search) return withdraw(agent)
    if (!agent || disposers.has(agent)) return
    try {
      if (ctx.tools.get(SEARCH, agent)) disposers.set(agent, agent.ctx.tools.register(tool))
    } catch (error) {
      disposers.set(agent, undefined)
      log(`dsh's own web_search stays, and searches through echolocate without filters: ${error.message}`)
    }
  }

  // Unloading a plugin does not undo what it registered on an agent.
  ctx.effect(() => () => {
    closed = true
    for (const agent of [...disposers.keys()]) withdraw(agent)
  })
  return { update, withdraw }
}
