sources = files(
  'folded.c',
  'pprof.c',
  'svg.c',
)
uses = [codec, profile, write]
