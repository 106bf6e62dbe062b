/** A dsh plugin with two tools: the floor for a search, and a stopwatch that leaves out dsh's own step. */

export const inject = ['tools']

const get = async (url) => (await fetch(url)).text()

export function apply(ctx) {
  const register = (name, execute) =>
    ctx.tools.register({
      name,
      execute,
      description: 'A benchmark.',
      parameters: { type: 'object', properties: {} },
      isConcurrencySafe: () => true,
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    })

  register('bare_request', ({ url }) => get(url))

  register('stopwatch', async ({ url, count }, { agent, signal }) => {
    const ways = {
      ours: async (query) => (await ctx.tools.get('web_search', agent).execute({ queries: [query] }, { signal })).text,
      bare: (query) => get(`${url}?q=${query}`),
    }
    const times = { ours: [], bare: [] }
    for (let turn = 0; turn < count; turn++) {
      for (const [name, search] of Object.entries(ways)) {
        const began = performance.now()
        const reply = await search(`k${turn}`)
        times[name].push(performance.now() - began)
        if (!reply.includes(`/page/ordinary/k${turn}0`)) throw new Error(`wrong reply: ${reply}`)
      }
    }
    return JSON.stringify(times)
  })
}
