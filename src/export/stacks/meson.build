sources = files(
  'folded.c',
  'gzip.c',
  'outline.c',
  'pprof.c',
  'sheet.c',
  'svg.c',
)
uses = [codec, profile, write]
