/* Any metadata file. The seeds are TSDL, plain and in packets. */
#include "fuzz/fuzz.h"
#include "read/ctf/metadata/promises.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	tml_error_destroy(parse_and_check(data, size));
	return 0;
}
