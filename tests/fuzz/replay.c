// Runs a fuzz target on each file of its corpus, so that seeds and past finds are tests.
#include <stdio.h>

#include "base/input.h"
#include "fuzz/fuzz.h"
#include "support/unit.h"

static void corpus_is_harmless(void **state)
{
	const char *folder = *state;
	struct tml_input *corpus;
	assert_ok(tml_input_open(&folder, 1, &(struct tml_monitor){ 0 }, &corpus));
	assert_true(corpus->file_count > 0);
	for (size_t i = 0; i < corpus->file_count; i++) {
		const struct tml_file *file = &corpus->files[i];
		print_message("%s\n", file->name);
		TML_AUTO_FREE uint8_t *data =
			malloc(file->size); // exact, so that ASan sees overruns
		assert_ok(tml_file_read(file, 0, data, file->size));
		assert_int_equal(LLVMFuzzerTestOneInput(data, file->size), 0);
	}
	tml_input_close(corpus);
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fprintf(stderr, "usage: %s CORPUS\n", argv[0]);
		return 2;
	}
	const struct CMUnitTest tests[] = { cmocka_unit_test_prestate(corpus_is_harmless,
								      argv[1]) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
