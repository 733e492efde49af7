sources = files(
  'arrows.c',
  'build/lanes.c',
  'build/pass.c',
  'build/plots.c',
  'build/record.c',
  'chart.c',
  'detail.c',
  'legend.c',
  'listing.c',
)
uses = [query]
