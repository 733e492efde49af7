query_sources = files(
  'calendar.c',
  'pack.c',
  'plan.c',
  'query.c',
  'runs.c',
  'sorter.c',
  'times.c',
)
query_uses = [model, write]
query = declare_dependency(
  link_with: static_library('query', query_sources, dependencies: query_uses),
  dependencies: query_uses,
)
