sources = files(
  'attribute.c',
  'charge.c',
  'groups.c',
  'meter.c',
  'tables/attribution.c',
  'tables/charges.c',
  'tables/findings.c',
  'tables/info.c',
  'tables/measures.c',
  'tables/ratios.c',
  'tables/references.c',
  'tables/top.c',
  'tables/xctrace_tables.c',
  'totals.c',
  'tree.c',
  'weigher.c',
)
uses = [identify, model]
