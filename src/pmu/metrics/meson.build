sources = files(
  'evaluate.c',
  'file.c',
  'fit.c',
  'input.c',
  'library.c',
  'listing.c',
  'parse.c',
  'plan.c',
  'rule.c',
  'schedule.c',
)
uses = [libm, model, pmu]
