sources = files(
  'file.c',
  'locations.c',
  'measures.c',
  'reader.c',
  'sniff.c',
)
uses = [codec, model]
