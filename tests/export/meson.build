program = executable('test_flame', 'test_flame.c', dependencies: [export_stacks, testing])
test('export/flame', program)

fuzz_targets += {'stacks_export': [export_stacks, read_folded, read_pprof, dependency('expat')]}
cli_tests += ['export', 'export_ctf', 'export_folded', 'export_html', 'export_outputs', 'export_parquet', 'export_perfetto', 'export_pprof', 'export_svg']

subdir('oak')
