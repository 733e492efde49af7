testing = declare_dependency(include_directories: include_directories('.'), dependencies: cmocka)

python = find_program('python3')
unittest = ['-B', '-m', 'unittest']

# A folder adds to these: each fuzz target or format of profiles or traces, with the layer that it
# tries; and its files in cli/, which run the program.
fuzz_targets = {}
fuzzed_formats = {}
fuzzed_traces = {}
cli_tests = []

subdir('base')
subdir('model')
subdir('codec')
subdir('read/ctf/metadata')
subdir('read/ctf')
subdir('write')
subdir('history')
subdir('kernel')
subdir('symbols')
subdir('read/energy')
subdir('read/folded')
subdir('read/ftrace')
subdir('read/oak')
subdir('read/perf')
subdir('read/pprof')
subdir('read/recording')
subdir('read/speedscope')
subdir('read/v8')
subdir('read/xctrace')
subdir('profile')
subdir('profile/identify')
subdir('export')
subdir('pmu')
subdir('pmu/metrics')
subdir('query')
subdir('api')
subdir('record')
subdir('faults')
subdir('view')
subdir('cli')
subdir('fuzz')
subdir('scripts')

test(
  'web',
  find_program('../scripts/test-web'),
  env: {'TRACEMILL': tracemill.full_path()},
  depends: tracemill,
  timeout: 900,
  priority: 1,  # the longest test starts first
)
