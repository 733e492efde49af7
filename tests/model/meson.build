foreach name : ['condition', 'scan']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [model, testing])
  test('model/' + name, program)
endforeach
