sources = files(
  'cache.c',
  'cursor.c',
  'occurrences.c',
  'packer.c',
  'reader.c',
  'store.c',
  'writer.c',
)
uses = [model]
