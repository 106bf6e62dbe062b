// A stand-in for dsh 0.3 and 0.4, after their source and upgrade guides. It plays one turn and prints what happened.
// Usage: newer_host.mjs PLUGIN_URL QUIRKS STEPS, where QUIRKS and STEPS are JSON.

const [url, ...json] = process.argv.slice(2)
const [quirks, steps] = json.map((text) => JSON.parse(text))
const has = (quirk) => quirks.includes(quirk)

const listeners = {}
const disposers = []
const providers = {}
const hostTools = new Map()
const agentTools = new Map()
let hasRegistry = !has('registry-late')

const registerIn = (tools) => (tool) => {
  tools.set(tool.name, tool)
  return () => tools.delete(tool.name)
}
const agent = { id: 'one', ctx: { tools: { register: registerIn(agentTools) } } }
const presetTools = new Map()
const visible = () => new Map([...hostTools, ...presetTools, ...agentTools])

const ctx = {
  effect: (start) => disposers.push(start()),
  inject() {},
  get: (name) => ({ agents: { get: () => agent } })[name],
  on(event, listener, options) {
    if (has('no-events')) throw new Error(`unknown event ${event}`)
    if (has('no-options') && options) throw new TypeError('listener options are not accepted')
    ;(listeners[event] ??= []).push(listener)
  },
  tools: {
    register: registerIn(hostTools),
    get(name, asker) {
      if (!hasRegistry || has('get-throws')) throw new Error('no tool registry is active')
      return (asker ? visible() : hostTools).get(name)
    },
  },
  web: {
    config: {},
    registerSearchProvider: (provider) => (providers.search = provider),
    registerFetchProvider: (provider) => (providers.fetch = provider),
  },
}

const own = (name, run) => ({
  name,
  execute: async (args, { signal }) => ({ text: JSON.stringify(await run(args, signal)) }),
})

// Nothing catches: in dsh, a listener that throws cancels the conversation.
const emit = (event, ...values) => (listeners[event] ?? []).map((listener) => listener(...values))
const waterfall = (event, values, last) =>
  (listeners[event] ?? []).reduceRight((next, listener) => () => listener(...values, next), last)()

const plugin = await import(url)
plugin.apply(ctx)
await Promise.all(emit('agent/created', { agent }))

// dsh's own tools reach the agent only after that event.
hasRegistry = true
registerIn(presetTools)(own('web_search', ({ queries }, signal) => providers.search.search({ query: queries[0] }, signal)))
registerIn(presetTools)(own('web_fetch', (request, signal) => providers.fetch.fetch(request, signal)))

const played = []
emit('session/event', agent, { type: 'turn/start' })
for (const { name, arguments: args } of steps) {
  const fixed = visible() // before assembly, and for the whole step
  await waterfall('system-prompt/assemble', [{}, { agent, toolStep: fixed }], async () => ({}))
  const tool = fixed.get(name)
  const execution = { signal: new AbortController().signal }
  const { text } =
    tool && tool === visible().get(name)
      ? await waterfall('tools/execute', [execution], () => tool.execute(args, execution))
      : { text: 'UNKNOWN_TOOL' }
  played.push({ text, offered: [...fixed.keys()], ours: Boolean(tool?.parameters) })
  emit('session/event', agent, { type: 'step/end' })
}
console.log(JSON.stringify(played))
disposers.forEach((dispose) => dispose?.())
