sources = files(
  'bank.c',
  'counts.c',
  'energy.c',
  'gaps.c',
  'groups.c',
  'metrics.c',
  'rates.c',
  'residency.c',
  'selection.c',
  'spread.c',
  'stat.c',
  'sum.c',
  'table.c',
  'tsc.c',
  'witness.c',
)
uses = [libm, metrics, record]
