cli_tests += ['v8', 'chrome']
fuzzed_formats += {'cpuprofile': read_v8, 'chrome_trace': read_v8}
