test('codec/json', executable('test_json', 'test_json.c', dependencies: [codec, testing]))
test(
  'codec/json_stream',
  executable('test_json_stream', 'test_json_stream.c', dependencies: [codec, testing]),
)
test('codec/protobuf', executable('test_protobuf', 'test_protobuf.c', dependencies: [codec, testing]))

test('codec/toml', executable('test_toml', 'test_toml.c', dependencies: [codec, testing]))
toml_to_json = executable('toml_to_json', 'toml_to_json.c', dependencies: [codec, write])
test(
  'codec/tomllib',
  python,
  args: [unittest, 'test_tomllib'],
  env: {'TOML_TO_JSON': toml_to_json.full_path()},
  depends: toml_to_json,
  workdir: meson.current_source_dir(),
  timeout: 120,
)
fuzz_targets += {'toml': codec}

test(
  'codec/tracepoint',
  executable('test_tracepoint', 'test_tracepoint.c', dependencies: [codec, testing]),
)
fuzz_targets += {'tracepoint': codec}
