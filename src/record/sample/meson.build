sources = files(
  'energy.c',
  'jit_maps.c',
  'journal.c',
  'kernel_names.c',
  'plan.c',
  'probes.c',
  'proc_text.c',
  'procfs.c',
  'record.c',
  'recorder.c',
  'registers.c',
  'rings.c',
  'schema.c',
  'scribe.c',
  'shortfall.c',
  'tasks.c',
)
uses = [record, symbols, write]
