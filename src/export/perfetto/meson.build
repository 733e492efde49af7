sources = files(
  'counters.c',
  'logs.c',
  'perfetto.c',
  'samples.c',
  'scheduler.c',
  'slices.c',
  'threads.c',
  'timeline.c',
  'writer.c',
)
uses = [codec, cost, query]
