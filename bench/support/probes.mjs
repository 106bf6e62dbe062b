/** A dsh plugin whose one tool is the floor for a search: it makes a request and returns the reply. */

export const inject = ['tools']

export function apply(ctx) {
  ctx.tools.register({
    name: 'bare_request',
    execute: async ({ url }) => (await fetch(url)).text(),
    description: 'A benchmark.',
    parameters: { type: 'object', properties: {} },
    isConcurrencySafe: () => true,
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
  })
}
