sources = files(
  'line.c',
  'reader.c',
  'sniff.c',
)
uses = [model]
