write_sources = files(
  'output.c',
)
write_uses = [model]
write = declare_dependency(
  link_with: static_library('write', write_sources, dependencies: write_uses),
  dependencies: write_uses,
)
