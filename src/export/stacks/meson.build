sources = files(
  'folded.c',
  'outline.c',
  'pprof.c',
  'svg.c',
)
uses = [codec, profile, write]
