foreach name : ['change', 'query', 'samples', 'settle', 'sort', 'times']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [query, testing])
  test('query/' + name, program)
endforeach
