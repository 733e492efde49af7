write_sources = files(
  'babeltrace.c',
  'escape.c',
  'fields.c',
  'histogram.c',
  'layout.c',
  'output.c',
  'records.c',
  'text.c',
  'value.c',
)
write_uses = [model]
write = declare_dependency(
  link_with: static_library('write', write_sources, dependencies: write_uses),
  dependencies: write_uses,
)
