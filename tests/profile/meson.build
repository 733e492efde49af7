foreach name : ['charge', 'meter']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [profile, testing])
  test('profile/' + name, program)
endforeach

cli_tests += ['runs', 'top']
