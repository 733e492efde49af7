foreach name : ['escape', 'tables']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [write, testing])
  test('write/' + name, program)
endforeach

program = executable(
  'test_ctf',
  'test_ctf.c',
  dependencies: [ctf_reading, testing],
  link_args: '-Wl,--wrap=pwrite64',
)
test('write/ctf', program)
