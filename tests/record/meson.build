# The program's own objects. The linker needs nothing from record/syscall.c, and so leaves it out.
mocked = executable(
  'tracemill-mocked',
  'mock_kernel.c',
  objects: tracemill.extract_all_objects(recursive: false),
  dependencies: cli_uses,
)

test('record/collect', executable('test_collect', 'test_collect.c', dependencies: [record_collect, testing]))
fuzz_targets += {'telegraf': record_collect}

foreach name : ['counter', 'powercap', 'spread']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [record_stat, testing],
  )
  test('record/' + name, program)
endforeach

cli_tests += ['stat', 'stat_energy', 'stat_hardware', 'stat_process']

foreach name : ['proc_text', 'rings']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [record_sample, testing],
  )
  test('record/' + name, program)
endforeach

fuzz_targets += {'platform': record_sample, 'ring_record': record_sample}
cli_tests += ['record', 'record_kernels']
