foreach name : ['order', 'sample']
  source = 'test_@0@.c'.format(name)
  program = executable('test_perf_' + name, source, dependencies: [read_perf, testing])
  test('read/perf/' + name, program)
endforeach

fuzzed_formats += {'perf': read_perf}
fuzzed_traces += {'perf_events': chart}
cli_tests += ['perf', 'perf_damage', 'perf_events', 'perf_record', 'perf_symbols', 'perf_unwind']
