sources = files(
  'browser.c',
  'desks.c',
  'guard.c',
  'params.c',
  'routes.c',
  'routes/chart.c',
  'routes/detail.c',
  'routes/flame.c',
  'routes/rows.c',
  'routes/source.c',
  'routes/sql.c',
  'routes/table.c',
  'routes/timeline.c',
  'routes/why.c',
  'server.c',
)
uses = [assets, chart, export, query, sql, dependency('libmicrohttpd')]
