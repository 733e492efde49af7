sources = files(
  'areas.c',
  'binary.c',
  'cfi.c',
  'debuginfo.c',
  'demangle.c',
  'die.c',
  'jit.c',
  'kernel.c',
  'listing.c',
  'module.c',
  'places.c',
  'plt.c',
  'shortfall.c',
  'space.c',
  'symbols.c',
  'symtab.c',
)
uses = [model, dependency('libdw'), dependency('libelf'), cc.find_library('iberty')]
