sources = files(
  'log.c',
  'mcollection.c',
  'perf_stat.c',
  'reader.c',
  'windows.c',
)
uses = [codec, model]
