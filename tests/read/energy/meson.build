fuzzed_formats += {'energy_log': read_energy}
cli_tests += ['energy', 'energy_text']
