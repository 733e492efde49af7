sources = files(
  'cut.c',
  'plan.c',
  'streams.c',
)
uses = [query, write]
