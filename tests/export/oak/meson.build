program = executable('test_oak_root', 'test_root.c', dependencies: [export_oak, testing])
test('export/oak/root', program)

fuzz_targets += {'oak_export': [export_oak, read_oak, dependency('zlib')]}
cli_tests += ['oak_export', 'oak_random']
