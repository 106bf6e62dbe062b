# dsh never falls back from a provider that is missing, and saving its own setting copies these fields into the profile.
# So each is an expression: ours while our row is on, and otherwise dsh's own. A patch replaces a row's whole config.
- id: web
  config:
    searchProvider: !!js >-
      try { [...ctx.get('loader').entries()].some((row) => row.options.id === 'echolocate' && !row.disabled)
      ? 'echolocate' : 'deepseek-official' } catch { 'echolocate' }
    fetchProvider: !!js >-
      try { [...ctx.get('loader').entries()].some((row) => row.options.id === 'echolocate' && !row.disabled)
      ? 'echolocate' : 'http' } catch { 'echolocate' }
- insert:
    - id: echolocate
      name: dsh-echolocate
