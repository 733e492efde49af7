sources = files(
  'child.c',
  'counter.c',
  'descriptors.c',
  'power_pmu.c',
  'powercap.c',
  'rapl.c',
  'refusal.c',
  'syscall.c',
  'target.c',
)
uses = [model, pmu, threads]
