/* The fragments that follow the preamble of CTF 2 metadata. */
#include "base/buf.h"
#include "fuzz/fuzz.h"
#include "read/ctf/metadata/promises.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_puts(&text, "\036{\"type\": \"preamble\", \"version\": 2,"
			    "\"uuid\": [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}\036");
	tml_buf_put(&text, data, size);
	tml_error_destroy(parse_and_check(text.data, text.size));
	return 0;
}
