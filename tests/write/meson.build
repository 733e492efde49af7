foreach name : ['escape', 'tables']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [write, testing])
  test('write/' + name, program)
endforeach
