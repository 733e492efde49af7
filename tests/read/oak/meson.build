program = executable('test_oak_reader', 'test_reader.c', dependencies: [read_oak, testing])
test('read/oak', program, args: meson.current_source_dir() / '../../fuzz/corpus/oak')

fuzzed_formats += {'oak': read_oak}
cli_tests += ['oak', 'oak_damage']
