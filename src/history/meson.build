history_sources = files(
  'cache.c',
  'cursor.c',
  'packer.c',
  'reader.c',
  'store.c',
  'writer.c',
)
history_uses = [model]
history = declare_dependency(
  link_with: static_library('history', history_sources, dependencies: history_uses),
  dependencies: history_uses,
)
