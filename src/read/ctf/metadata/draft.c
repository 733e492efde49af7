#include "read/ctf/metadata/draft.h"

#include <inttypes.h>

struct tml_error *tml_ctf_invalid(const struct tml_ctf_draft *draft, size_t offset,
				  const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err =
		tml_document_verror(&draft->document, offset, TML_ERROR_DAMAGED, format, args);
	va_end(args);
	return tml_error_suffix(err, TML_CTF_REMEDY_INVALID);
}

struct tml_error *tml_ctf_unsupported(const struct tml_ctf_draft *draft, size_t offset,
				      const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err =
		tml_document_verror(&draft->document, offset, TML_ERROR_FORMAT, format, args);
	va_end(args);
	return tml_error_suffix(err, "; tracemill does not read that, so record without it");
}

struct tml_error *tml_ctf_add_clock(struct tml_ctf_draft *draft, size_t offset, uint32_t name,
				    const struct tml_ctf_clock *clock)
{
	if (tml_map_get(&draft->clocks, name))
		return tml_ctf_invalid(draft, offset, "the clock '%s' is declared twice",
				       tml_ctf_name(draft, name));
	if (!clock->frequency)
		return tml_ctf_invalid(draft, offset, "the clock '%s' has a frequency of 0",
				       tml_ctf_name(draft, name));
	struct tml_ctf_clock *copy = tml_arena_alloc(tml_ctf_arena(draft), sizeof(*copy));
	if (!copy || !tml_map_set_pointer(&draft->clocks, name, copy))
		return tml_error_nomem();
	*copy = *clock;
	copy->name = tml_ctf_name(draft, name);
	copy->offset_cycles %= clock->frequency;
	if (__builtin_add_overflow(clock->offset_seconds, clock->offset_cycles / clock->frequency,
				   &copy->offset_seconds))
		return tml_ctf_unsupported(draft, offset, "the clock '%s' is offset by over 2^63 s",
					   copy->name);
	return NULL;
}

struct tml_error *tml_ctf_set_property(struct tml_ctf_draft *draft, uint32_t name,
				       const char *value)
{
	struct tml_property property = { tml_ctf_name(draft, name), value };
	size_t known = tml_map_get(&draft->properties, name);
	if (known)
		draft->environment.data[known - 1] = property;
	else if (!tml_vec_push(&draft->environment, property) ||
		 !tml_map_set(&draft->properties, name, draft->environment.count))
		return tml_error_nomem();
	return NULL;
}

const char *tml_ctf_decimal(struct tml_ctf_draft *draft, struct tml_integer integer)
{
	return tml_arena_printf(tml_ctf_arena(draft), "%s%" PRIu64, integer.negative ? "-" : "",
				integer.negative ? -integer.bits : integer.bits);
}

void tml_ctf_draft_deinit(struct tml_ctf_draft *draft)
{
	tml_ctf_schema_destroy(draft->schema);
	tml_intern_deinit(&draft->names);
	tml_vec_deinit(&draft->streams);
	tml_vec_deinit(&draft->events);
	tml_vec_deinit(&draft->environment);
	tml_map_deinit(&draft->properties);
	tml_map_deinit(&draft->clocks);
	tml_map_deinit(&draft->members);
}
