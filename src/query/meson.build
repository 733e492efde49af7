query_sources = files(
  'calendar.c',
  'events/census.c',
  'events/conditions.c',
  'events/emitter.c',
  'events/stream.c',
  'open.c',
  'pack.c',
  'plan.c',
  'print_events.c',
  'query.c',
  'registry.c',
  'runs.c',
  'sorter.c',
  'tables/event_counts.c',
  'tables/events.c',
  'tables/info.c',
  'tables/losses.c',
  'tables/overview.c',
  'tables/whole.c',
  'times.c',
)
query_uses = [ctf, kernel, write]
query = declare_dependency(
  link_with: static_library('query', query_sources, dependencies: query_uses),
  dependencies: query_uses,
)
