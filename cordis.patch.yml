# A patch replaces a row's whole config, so it names both providers.
- id: web
  config:
    searchProvider: echolocate
    fetchProvider: echolocate
- insert:
    - id: echolocate
      name: dsh-echolocate
