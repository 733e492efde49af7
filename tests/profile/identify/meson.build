foreach name : ['abridge', 'lines', 'paths', 'project', 'source_map', 'syntax']
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [identify, testing])
  test('profile/identify/' + name, program)
endforeach

cli_tests += ['attribution', 'identifiers', 'packages', 'source_maps']
fuzz_targets += {'config': identify, 'source_map': identify, 'syntax': identify}
