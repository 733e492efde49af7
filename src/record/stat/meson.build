sources = files(
  'bank.c',
  'counts.c',
  'energy.c',
  'gaps.c',
  'groups.c',
  'rates.c',
  'residency.c',
  'selection.c',
  'spread.c',
  'stat.c',
  'sum.c',
  'table.c',
)
uses = [libm, record]
