foreach name : ['descriptors', 'latency', 'prev_state']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [kernel, testing])
  test('kernel/' + name, program)
endforeach
