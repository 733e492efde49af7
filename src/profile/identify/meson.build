sources = files(
  'identify.c',
)
uses = [codec, model]
