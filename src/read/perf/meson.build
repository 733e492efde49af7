sources = files(
  'chain.c',
  'event.c',
  'header.c',
  'order.c',
  'reader.c',
  'sample.c',
  'stream.c',
  'tasks.c',
  'weights.c',
)
uses = [model, symbols, dependency('libzstd')]
