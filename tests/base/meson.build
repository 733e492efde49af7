foreach name : ['archive', 'containers', 'input', 'messages', 'numbers']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [base, testing])
  test('base/' + name, program)
endforeach
