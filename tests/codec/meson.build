test('codec/json', executable('test_json', 'test_json.c', dependencies: [codec, testing]))
