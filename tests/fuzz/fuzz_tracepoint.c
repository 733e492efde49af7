/** An input is a tracepoint's description, a NUL and a record. One that fits must decode. */
#include "codec/tracepoint.h"
#include "fuzz/fuzz.h"

static void decode(const struct tml_tracepoint *tracepoint, struct tml_text record,
		   struct tml_arena *arena)
{
	size_t room = tml_tracepoint_room(tracepoint, record);
	TML_AUTO_FREE union tml_value *values = calloc(room + 1, sizeof(*values));
	union tml_value *end = values;
	for (size_t i = 0; end && i < tracepoint->field_count; i++)
		end = tml_tracepoint_read(tracepoint, i, record, arena, end);
	if (!end || end > values + room)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;
	struct tml_text description = { (const char *)data, strnlen((const char *)data, size) };
	size_t start = TML_MIN(description.size + 1, size);
	struct tml_text record = { description.data + start, size - start };
	const struct tml_kernel_abi abi = { size & 1, size & 2 ? 4 : 8 };
	struct tml_tracepoint_field field;
	TML_AUTO_FREE char *copy = strndup(description.data, description.size);
	tml_tracepoint_find_field(copy, "commit", &field);
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_tracepoint tracepoint;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_tracepoint_parse(description, abi, &arena, &tracepoint);
	if (!err && tml_tracepoint_fits(&tracepoint, record))
		decode(&tracepoint, record, &arena);
	return 0;
}
