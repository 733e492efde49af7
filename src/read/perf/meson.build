sources = files(
  'chain.c',
  'classes.c',
  'event.c',
  'header.c',
  'hit.c',
  'lane.c',
  'order.c',
  'outline.c',
  'reader.c',
  'sample.c',
  'stream.c',
  'tasks.c',
  'trace.c',
  'weights.c',
)
uses = [model, codec, symbols, zstd]
