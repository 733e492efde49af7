program = executable('test_xctrace_ids', 'test_ids.c', dependencies: [read_xctrace, testing])
test('read/xctrace/ids', program)

fuzzed_formats += {'xctrace': read_xctrace}
cli_tests += ['xctrace', 'xctrace_damage', 'xctrace_toc', 'ratios']
