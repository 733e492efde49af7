program = executable(
  'test_api',
  'test_api.c',
  c_args: '-DEXAMPLES="@0@"'.format(meson.project_source_root() / 'examples'),
  dependencies: [testing, threads],
  include_directories: includes,
  link_with: shared,
)
test('api/api', program, timeout: 120)

# Built here too, so that it gets our warnings and the linter.
executable('busiest', '../../examples/busiest.c', include_directories: includes, link_with: shared)

# A Python that is not sanitized cannot load a library that is.
if get_option('b_sanitize') == 'none'
  foreach name : ['exports', 'fleet', 'frames', 'python']
    test(
      'api/' + name,
      python,
      args: ['-B', files('run.py'), name],
      env: {'TRACEMILL': tracemill.full_path(), 'TRACEMILL_LIBRARY': shared.full_path()},
      depends: [tracemill, shared, static],
      timeout: 300,
    )
  endforeach
endif
