ctf_reading = declare_dependency(sources: files('reading.c'), dependencies: [ctf, write])

foreach name : ['clock', 'fast_path', 'fields', 'streams']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [ctf_reading, testing],
  )
  test('read/ctf/' + name, program, timeout: 120)
endforeach
