sources = files(
  'parse.c',
  'reader.c',
  'samples.c',
)
uses = [codec, model]
