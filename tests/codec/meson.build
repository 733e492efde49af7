test('codec/json', executable('test_json', 'test_json.c', dependencies: [codec, testing]))
test(
  'codec/json_stream',
  executable('test_json_stream', 'test_json_stream.c', dependencies: [codec, testing]),
)
test('codec/protobuf', executable('test_protobuf', 'test_protobuf.c', dependencies: [codec, testing]))
