program = executable('test_guard', 'test_guard.c', dependencies: [view, testing])
test('view/guard', program)

fuzz_targets += {'view_request': view}
cli_tests += ['view', 'view_panels', 'view_safety', 'view_timeline']
