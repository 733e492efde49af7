sources = files(
  'reader.c',
)
uses = [codec, model, symbols]
