sources = files(
  'collect.c',
  'config.c',
  'gather.c',
  'keys.c',
  'roster.c',
  'series.c',
  'ticks.c',
)
uses = [codec, record, write]
