fuzz_targets += {'recording': query}
cli_tests += ['recorded', 'recorded_real', 'recorded_threads']
