foreach name : ['addresses', 'names', 'stacks']
  source = 'test_@0@.c'.format(name)
  program = executable('test_symbol_' + name, source, dependencies: [symbols, testing])
  test('symbols/' + name, program)
endforeach

fuzz_targets += {'binary': symbols, 'listing': symbols}
