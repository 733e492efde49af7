sources = files(
  'child.c',
  'counter.c',
  'descriptors.c',
  'refusal.c',
  'syscall.c',
  'target.c',
)
uses = [model, pmu, threads]
