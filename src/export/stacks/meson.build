sources = files(
  'diff_svg.c',
  'flame.c',
  'folded.c',
  'gzip.c',
  'invert.c',
  'outline.c',
  'picture.c',
  'pprof.c',
  'sheet.c',
  'svg.c',
)
uses = [assets, codec, profile, query, write]
