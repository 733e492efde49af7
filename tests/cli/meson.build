foreach name : [
  'docs',
]
  test(
    'cli/' + name,
    python,
    args: [unittest, 'test_' + name],
    env: {'TRACEMILL': tracemill.full_path()},
    depends: tracemill,
    workdir: meson.current_source_dir(),
    timeout: 300,
  )
endforeach
