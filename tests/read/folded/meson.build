program = executable('test_folded_line', 'test_line.c', dependencies: [read_folded, testing])
test('read/folded/line', program)

fuzzed_formats += {'folded': read_folded}
cli_tests += ['folded']
