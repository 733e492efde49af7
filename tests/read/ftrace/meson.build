fuzzed_traces += {'trace_dat': query, 'ftrace_text': query}
cli_tests += ['ftrace_dat', 'ftrace_damage', 'ftrace_text']
