machines = custom_target(
  input: ['make_machines.py', '../cli/made_machine.py'],
  output: 'machines.h',
  command: [python, '-B', '@INPUT0@', '@OUTPUT@'],
  env: {'PYTHONPATH': meson.current_source_dir() / '../cli'},
)
pmu_on_machines = declare_dependency(sources: machines, dependencies: pmu)

program = executable('test_platform', 'test_platform.c', dependencies: [pmu_on_machines, testing])
test('pmu/platform', program)

fuzz_targets += {'catalog': pmu_on_machines, 'event_list': pmu_on_machines}
cli_tests += ['pmu', 'pmu_catalogs', 'pmu_qualifiers']
