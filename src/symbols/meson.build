sources = files(
  'symbols.c',
)
uses = [model]
