sources = files(
  'evaluate.c',
  'file.c',
  'fit.c',
  'input.c',
  'library.c',
  'parse.c',
  'rule.c',
  'schedule.c',
)
uses = [libm, model, pmu]
