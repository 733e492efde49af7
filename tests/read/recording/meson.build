cli_tests += ['recorded', 'recorded_threads']
