foreach name : ['formula', 'schedule']
  test(
    'pmu/metrics/' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [metrics, testing]),
  )
endforeach

executable('calculate', 'calculate.c', dependencies: metrics)

fuzz_targets += {'metrics': [metrics, pmu_on_machines]}
cli_tests += ['metric_values', 'metrics']
