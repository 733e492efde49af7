fuzz_targets += {'recording': chart}
cli_tests += ['recorded', 'recorded_real', 'recorded_threads']
