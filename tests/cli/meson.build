cli_tests += [
  'collect',
  'collect_config',
  'collect_execd',
  'collect_influxdb',
  'ctf_damage',
  'ctf_paths',
  'ctf_tracers',
  'docs',
  'events_filters',
  'events_output',
  'index',
  'kernel_dialects',
  'kernel_flags',
  'kernel_latencies',
  'kernel_losses',
  'kernel_random',
  'kernel_threads',
  'live',
  'live_lttng',
  'state',
  'usage',
  'why',
  'why_random',
  'why_text',
]

foreach name : cli_tests
  test(
    'cli/' + name,
    python,
    args: [unittest, 'test_' + name],
    env: {'TRACEMILL': tracemill.full_path()},
    depends: [tracemill, mocked],
    workdir: meson.current_source_dir(),
    timeout: 300,
  )
endforeach
