#include "read/pprof/measures.h"

#include <strings.h>

#define E3 INT64_C(1000)
#define E6 (E3 * E3)
#define E9 (E6 * E3)
#define E12 (E9 * E3)

/** Any other unit is kept as it is. The parts of a count are what our export makes of fractions. */
static const struct conversion {
	const char *from, *to;
	int64_t factor, scale;
} conversions[] = {
	{ "nanoseconds", TML_UNIT_NS, 1, 1 },
	{ "microseconds", TML_UNIT_NS, E3, 1 },
	{ "milliseconds", TML_UNIT_NS, E6, 1 },
	{ "seconds", TML_UNIT_NS, E9, 1 },
	{ "minutes", TML_UNIT_NS, 60 * E9, 1 },
	{ "hours", TML_UNIT_NS, 3600 * E9, 1 },
	{ "ns", TML_UNIT_NS, 1, 1 },
	{ "us", TML_UNIT_NS, E3, 1 },
	{ "ms", TML_UNIT_NS, E6, 1 },
	{ "s", TML_UNIT_NS, E9, 1 },
	{ "picojoules", TML_UNIT_JOULES, 1, TML_ENERGY_SCALE },
	{ "nanojoules", TML_UNIT_JOULES, E3, TML_ENERGY_SCALE },
	{ "microjoules", TML_UNIT_JOULES, E6, TML_ENERGY_SCALE },
	{ "millijoules", TML_UNIT_JOULES, E9, TML_ENERGY_SCALE },
	{ "joules", TML_UNIT_JOULES, E12, TML_ENERGY_SCALE },
	{ "J", TML_UNIT_JOULES, E12, TML_ENERGY_SCALE },
	{ "picocount", TML_UNIT_COUNT, 1, E12 },
	{ "nanocount", TML_UNIT_COUNT, E3, E12 },
	{ "microcount", TML_UNIT_COUNT, E6, E12 },
	{ "millicount", TML_UNIT_COUNT, E9, E12 },
	{ "", TML_UNIT_COUNT, 1, 1 },
};

static struct conversion find_conversion(const char *unit)
{
	size_t size = strlen(unit);
	for (size_t i = 0; i < TML_COUNT(conversions); i++) {
		const char *from = conversions[i].from;
		bool is_singular = size > 2 && strncasecmp(from, unit, size) == 0 &&
				   strcmp(from + size, "s") == 0;
		if (is_singular || strcasecmp(from, unit) == 0)
			return conversions[i];
	}
	return (struct conversion){ unit, unit, 1, 1 };
}

/** Adds a measure whose name differs from all that are @p taken, and takes that. */
static struct tml_error *add_measure(struct tml_pprof_file *file, const char *type,
				     const char *unit, struct tml_intern *taken,
				     struct tml_pprof_measure *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 }, alias = { 0 };
	tml_buf_printf(&alias, "%s/%s", type, unit);
	tml_buf_puts(&name, *type ? type : "value");
	while (!name.failed && tml_intern_find(taken, tml_buf_text(&name)))
		tml_buf_printf(&name, "_%zu", taken->texts.count);
	struct conversion conversion = find_conversion(unit);
	if (strcmp(type, TML_SAMPLES_NAME) == 0 && strcmp(conversion.to, TML_UNIT_COUNT) == 0) {
		conversion.factor *= TML_SAMPLES_SCALE / conversion.scale;
		conversion.scale = TML_SAMPLES_SCALE;
	}
	struct tml_measure measure = { tml_buf_string(&name), conversion.to, conversion.scale,
				       .alias = tml_buf_string(&alias) };
	if (name.failed || alias.failed || !tml_intern_add(taken, tml_buf_text(&name)))
		return tml_error_nomem();
	ret->factor = conversion.factor;
	return tml_profile_add_measure(file->profile, file->window.content->path, measure,
				       &ret->measure);
}

struct tml_error *tml_pprof_add_measures(struct tml_pprof_file *file, struct tml_pprof_measure *ret)
{
	const struct tml_stacks *stacks = &file->profile->stacks;
	uint32_t wanted;
	TML_TRY(tml_pprof_string(file, file->default_type_offset, file->default_type, &wanted));
	TML_AUTO(tml_intern_deinit) struct tml_intern taken = { 0 };
	size_t chosen = file->types.count - 1;
	for (size_t i = 0; i < file->types.count; i++) {
		const struct tml_pprof_record *type = &file->types.data[i];
		uint32_t name, unit;
		TML_TRY(tml_pprof_string(file, type->offset, type->fields[TML_PPROF_TYPE_NAME],
					 &name));
		TML_TRY(tml_pprof_string(file, type->offset, type->fields[TML_PPROF_TYPE_UNIT],
					 &unit));
		TML_TRY(add_measure(file, tml_stacks_name(stacks, name).data,
				    tml_stacks_name(stacks, unit).data, &taken, &ret[i]));
		if (name && name == wanted)
			chosen = TML_MIN(chosen, i);
	}
	if (!file->profile->run_count)
		file->profile->default_measure = ret[chosen].measure;
	return NULL;
}
