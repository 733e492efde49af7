cli_tests += ['speedscope']
fuzzed_formats += {'speedscope': read_speedscope}
