sources = files(
  'cache.c',
  'cursor.c',
  'occurrences.c',
  'packer.c',
  'pyramid/builder.c',
  'pyramid/paint.c',
  'pyramid/piece.c',
  'pyramid/walk.c',
  'reader.c',
  'store.c',
  'writer.c',
)
uses = [model]
