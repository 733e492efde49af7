fuzzed_formats += {'pprof': read_pprof}
cli_tests += ['pprof', 'pprof_damage']
