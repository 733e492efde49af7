base_sources = files(
  'archive.c',
  'arena.c',
  'buf.c',
  'error.c',
  'file.c',
  'input.c',
  'intern.c',
  'map.c',
  'members.c',
  'monitor.c',
  'suggest.c',
  'units.c',
  'vec.c',
  'workers.c',
)
base_uses = [
  declare_dependency(include_directories: includes),
  libarchive,
  libm,
  threads,
  xxhash,
  zlib,
]
base = declare_dependency(
  link_with: static_library(
    'base',
    base_sources,
    dependencies: base_uses,
    implicit_include_directories: false, # or our archive.h would hide libarchive's
  ),
  dependencies: base_uses,
)
