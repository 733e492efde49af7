test('scripts/check_layers', python, args: [unittest, 'test_check_layers'], workdir: meson.current_source_dir())
