fuzzed_traces += {'trace_dat': chart, 'ftrace_text': chart}
cli_tests += ['ftrace_dat', 'ftrace_damage', 'ftrace_text']
