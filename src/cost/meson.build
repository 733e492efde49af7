sources = files(
  'book.c',
  'counters.c',
  'measures.c',
  'pass.c',
  'tables/costs.c',
  'tables/readings.c',
  'tables/span_costs.c',
  'tenancy.c',
)
uses = [kernel, model]
