#include "read/pprof/locations.h"

#include <inttypes.h>

/** Where a location lies. */
struct place {
	const struct tml_pprof_record *location;
	uint64_t offset; // in its module, or else its address
	uint32_t module;
	enum tml_code_kind kind;
};

/** Finds what a location refers to. Id 0 is nothing, and so is what was salvaged. */
static struct tml_error *follow(struct tml_pprof_file *file,
				const struct tml_pprof_record *location,
				const struct tml_pprof_table *table, uint64_t id,
				const struct tml_pprof_record **ret)
{
	*ret = tml_pprof_find(table, id);
	if (*ret || !id)
		return NULL;
	return tml_pprof_damage(file, location->offset,
				"a location names %s %" PRIu64 ", which is missing",
				table == &file->mappings ? "mapping" : "function", id);
}

static struct tml_error *find_place(struct tml_pprof_file *file,
				    const struct tml_pprof_record *location, struct place *ret)
{
	*ret = (struct place){ location, .offset = location->fields[TML_PPROF_LOCATION_ADDRESS] };
	const struct tml_pprof_record *mapping;
	TML_TRY(follow(file, location, &file->mappings,
		       location->fields[TML_PPROF_LOCATION_MAPPING], &mapping));
	if (!mapping)
		return NULL;
	TML_TRY(tml_pprof_string(file, mapping->offset, mapping->fields[TML_PPROF_MAPPING_FILE],
				 &ret->module));
	uint64_t start = mapping->fields[TML_PPROF_MAPPING_START];
	if (ret->module && ret->offset >= start)
		ret->offset += mapping->fields[TML_PPROF_MAPPING_OFFSET] - start;
	if (tml_after_prefix(tml_stacks_name(&file->profile->stacks, ret->module).data, "[kernel"))
		ret->kind = TML_CODE_RUNTIME;
	return NULL;
}

static uint32_t name_address(struct tml_stacks *stacks, const struct place *place)
{
	if (!place->module && !place->offset)
		return tml_stacks_add_name(stacks, tml_text_of("[unknown]"));
	const char *path = tml_stacks_name(stacks, place->module).data;
	TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 };
	tml_buf_printf(&name, "%.255s%s0x%" PRIx64, basename(path), *path ? "+" : "",
		       place->offset);
	stacks->failed |= name.failed;
	return tml_stacks_add_name(stacks, tml_buf_text(&name));
}

static uint32_t to_line(uint64_t number)
{
	return number <= UINT32_MAX ? (uint32_t)number : 0;
}

static struct tml_error *describe(struct tml_pprof_file *file,
				  const struct tml_pprof_record *record,
				  struct tml_function *function)
{
	const uint64_t *fields = record->fields;
	uint32_t system_name;
	TML_TRY(tml_pprof_string(file, record->offset, fields[TML_PPROF_FUNCTION_NAME],
				 &function->name));
	TML_TRY(tml_pprof_string(file, record->offset, fields[TML_PPROF_FUNCTION_SYSTEM_NAME],
				 &system_name));
	if (!function->name)
		function->name = system_name;
	function->line = to_line(fields[TML_PPROF_FUNCTION_LINE]);
	return tml_pprof_string(file, record->offset, fields[TML_PPROF_FUNCTION_FILE],
				&function->file);
}

static struct tml_error *add_frame(struct tml_pprof_file *file, const struct place *place,
				   struct tml_pprof_line line, struct tml_pprof_sites *sites)
{
	struct tml_stacks *stacks = &file->profile->stacks;
	struct tml_pprof_site *site = &sites->list.data[sites->list.count - 1];
	struct tml_function function = { .module = place->module, .kind = place->kind };
	const struct tml_pprof_record *record;
	TML_TRY(follow(file, place->location, &file->functions, line.function, &record));
	if (record)
		TML_TRY(describe(file, record, &function));
	if (site->count && file->options->no_inline)
		return NULL;
	if (!function.name) {
		function.name = name_address(stacks, place);
		site->is_unnamed = true;
	}
	struct tml_frame frame = { tml_stacks_add_function(stacks, function), function.file,
				   to_line(line.number) };
	site->count++;
	return tml_vec_push(&sites->frames, tml_stacks_add_frame(stacks, frame))
		       ? NULL
		       : tml_error_nomem();
}

struct tml_error *tml_pprof_resolve(struct tml_pprof_file *file, struct tml_pprof_sites *ret)
{
	tml_vec_each(location, &file->locations.records) {
		struct place place;
		TML_TRY(find_place(file, location, &place));
		if (!tml_vec_push(&ret->list,
				  (struct tml_pprof_site){ .first = ret->frames.count }))
			return tml_error_nomem();
		if (!location->line_count)
			TML_TRY(add_frame(file, &place, (struct tml_pprof_line){ 0 }, ret));
		for (size_t i = location->line_count; i--;)
			TML_TRY(add_frame(file, &place, file->lines.data[location->first_line + i],
					  ret));
	}
	return NULL;
}

void tml_pprof_sites_deinit(struct tml_pprof_sites *sites)
{
	tml_vec_deinit(&sites->list);
	tml_vec_deinit(&sites->frames);
}
