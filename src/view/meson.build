sources = files(
  'browser.c',
  'desks.c',
  'guard.c',
  'params.c',
  'routes.c',
  'routes/source.c',
  'routes/table.c',
  'server.c',
)
uses = [assets, export, query, dependency('libmicrohttpd')]
