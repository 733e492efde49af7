sources = files(
  'browser.c',
  'desks.c',
  'guard.c',
  'params.c',
  'routes.c',
  'routes/chart.c',
  'routes/detail.c',
  'routes/rows.c',
  'routes/source.c',
  'routes/table.c',
  'routes/timeline.c',
  'server.c',
)
uses = [assets, chart, export, query, dependency('libmicrohttpd')]
