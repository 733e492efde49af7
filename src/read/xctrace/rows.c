#include "read/xctrace/rows.h"

#include <stdio.h>

#define EVENTS "events"

struct tml_error *tml_xctrace_too_many_counters(const char *path)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it exceeds the limit of %d counters; record fewer events", path,
			     TML_XCTRACE_MAX_COUNTERS);
}

static const char *unit_of(enum tml_xctrace_tag weight_tag)
{
	return weight_tag == TML_XCTRACE_WEIGHT		? TML_UNIT_NS
	       : weight_tag == TML_XCTRACE_CYCLE_WEIGHT ? "cycles"
							: EVENTS;
}

/** Whether a counter of this table has that name already. Two of one name would add up. */
static bool is_counter(const struct tml_xctrace_rows *rows, const char *name)
{
	for (size_t i = 1; i <= rows->table.counter_count; i++) {
		uint32_t measure = rows->table.amounts[i].measure;
		if (strcmp(rows->profile->measures.data[measure].name, name) == 0)
			return true;
	}
	return false;
}

/** @param name NULL if it is unknown. */
static struct tml_error *add_counter(struct tml_xctrace_rows *rows, const char *name)
{
	size_t index = rows->table.counter_count;
	char position[sizeof("pmc") + 20];
	snprintf(position, sizeof(position), "pmc%zu", index);
	struct tml_measure measure = { .name = position, .unit = EVENTS };
	if (name && !is_counter(rows, name))
		measure = (struct tml_measure){ name, EVENTS, .alias = position };
	TML_TRY(tml_profile_add_measure(rows->profile, rows->path, measure,
					&rows->table.amounts[1 + index].measure));
	rows->table.counter_count++;
	return NULL;
}

static struct tml_error *add_named_counters(struct tml_xctrace_rows *rows, const char *list)
{
	TML_AUTO_FREE char *copy = strdup(list);
	if (!copy)
		return tml_error_nomem();
	for (char *rest = *copy ? copy : NULL; rest;) {
		if (rows->table.counter_count == TML_XCTRACE_MAX_COUNTERS)
			return tml_xctrace_too_many_counters(rows->path);
		TML_TRY(add_counter(rows, strsep(&rest, " ")));
	}
	rows->table.knows_counters = true;
	return NULL;
}

/** Two instruments that ran at once each saw all of the time. */
static struct tml_error *check_timed_schema(struct tml_xctrace_rows *rows)
{
	rows->timed_schema = rows->timed_schema ? rows->timed_schema : rows->table.schema;
	if (strcmp(rows->timed_schema, rows->table.schema) == 0)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: its %s and %s tables both measure time, which would count twice; "
			     "export one of them, with table[@schema=\"%s\"] in the XPath",
			     rows->path, rows->timed_schema, rows->table.schema,
			     rows->table.schema);
}

static struct tml_error *add_weight(struct tml_xctrace_rows *rows, enum tml_xctrace_tag tag)
{
	struct tml_measure measure = { .name = unit_of(tag), .unit = unit_of(tag) };
	TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 };
	if (tag == TML_XCTRACE_WEIGHT) {
		TML_TRY(check_timed_schema(rows));
		measure.name = "time";
	} else if (rows->table.sampler && rows->table.sampler->trigger_event) {
		const char *event = rows->table.sampler->trigger_event;
		tml_buf_printf(&name, "%s%s", event, is_counter(rows, event) ? ":trigger" : "");
		measure = (struct tml_measure){ tml_buf_string(&name), EVENTS, .alias = EVENTS };
		TML_TRY(tml_buf_check(&name));
	}
	uint32_t *index = &rows->table.amounts[0].measure;
	TML_TRY(tml_profile_add_measure(rows->profile, rows->path, measure, index));
	if (!rows->profile->run_count && !rows->has_default)
		rows->profile->default_measure = *index;
	rows->has_default = true;
	rows->table.weight_tag = tag;
	return NULL;
}

struct tml_error *tml_xctrace_rows_start_table(struct tml_xctrace_rows *rows, const char *schema,
					       const char *xpath)
{
	memset(&rows->table, 0, sizeof(rows->table));
	rows->table.schema = schema;
	if (rows->toc)
		TML_TRY(tml_xctrace_toc_find(rows->toc, schema, xpath, rows->path,
					     &rows->table.sampler));
	if (strcmp(schema, TML_XCTRACE_TIME_PROFILE) == 0)
		return add_weight(rows, TML_XCTRACE_WEIGHT);
	if (strcmp(schema, TML_XCTRACE_CPU_PROFILE) == 0)
		return add_weight(rows, TML_XCTRACE_CYCLE_WEIGHT);
	const struct tml_sampler *sampler = rows->table.sampler;
	if (!sampler) // then the first row tells
		return NULL;
	TML_TRY(add_named_counters(rows, sampler->counters));
	return add_weight(rows,
			  sampler->trigger_event ? TML_XCTRACE_PMC_EVENT : TML_XCTRACE_WEIGHT);
}

static struct tml_error *check_row(const struct tml_xctrace_rows *rows, const struct tml_xml *xml,
				   const struct tml_xctrace_row *row)
{
	// If the very first row disagrees, the table of contents is the likelier to be wrong.
	bool doubts_toc =
		rows->table.sampler && rows->table.sampler->trigger && !rows->table.has_rows;
	enum tml_xctrace_tag tag = rows->table.weight_tag;
	if (tag && row->weight_tag && row->weight_tag != tag)
		return doubts_toc
			       ? tml_xctrace_toc_misfit(
					 rows->toc, rows->path,
					 "has the trigger '%s', and the table's weights are in %s",
					 rows->table.sampler->trigger, unit_of(row->weight_tag))
			       : tml_xml_damage(xml,
						"a row's weight is in %s, and its table's in %s",
						unit_of(row->weight_tag), unit_of(tag));
	size_t count = rows->table.counter_count;
	if (rows->table.knows_counters && row->has_counts && row->counter_count != count)
		return doubts_toc
			       ? tml_xctrace_toc_misfit(
					 rows->toc, rows->path,
					 "names %zu counter%s, and the table has %zu", count,
					 tml_plural(count), row->counter_count)
			       : tml_xml_damage(xml, "a row has %zu counter%s, and its table %zu",
						row->counter_count, tml_plural(row->counter_count),
						count);
	return NULL;
}

static struct tml_error *time_of(const struct tml_xctrace_rows *rows, const struct tml_xml *xml,
				 const struct tml_xctrace_row *row, int64_t *ret)
{
	const struct tml_sampler *sampler = rows->table.sampler;
	__int128 time_ns = row->time_ns;
	if (row->time_ns != TML_NO_TIME && sampler && sampler->start_ns != TML_NO_TIME)
		time_ns += sampler->start_ns;
	if (time_ns > TML_MAX_TIME)
		return tml_xml_damage(xml, "a sample's time lies beyond the year 2261");
	*ret = (int64_t)time_ns;
	return NULL;
}

static uint32_t thread_of(struct tml_profile *profile, const struct tml_xctrace_row *row)
{
	struct tml_sampled_thread thread = tml_profile_thread(profile, row->thread);
	if (tml_likely(thread.pid != TML_NO_ID) || !row->process)
		return row->thread;
	if (!row->thread)
		return row->process;
	return tml_profile_add_thread(profile, tml_profile_thread(profile, row->process).pid,
				      thread.tid, tml_stacks_name(&profile->stacks, thread.name));
}

struct tml_error *tml_xctrace_rows_add(struct tml_xctrace_rows *rows, const struct tml_xml *xml,
				       const struct tml_xctrace_row *row)
{
	struct tml_sample sample = TML_BLANK_SAMPLE;
	TML_TRY(check_row(rows, xml, row));
	TML_TRY(time_of(rows, xml, row, &sample.time_ns));
	if (!rows->table.weight_tag && row->weight_tag)
		TML_TRY(add_weight(rows, row->weight_tag));
	while (rows->table.counter_count < row->counter_count)
		TML_TRY(add_counter(rows, NULL));
	rows->table.knows_counters |= row->has_counts;
	rows->table.has_rows = true;

	struct tml_amount *amounts = rows->table.amounts;
	amounts[0].value = row->weight;
	for (size_t i = 0; i < row->counter_count; i++)
		amounts[1 + i].value = row->counts[i];
	bool has_weight = rows->table.weight_tag;
	sample.amounts = amounts + !has_weight;
	sample.amount_count = has_weight + row->counter_count;
	// A timer's sample is taken at the end of the interval that it stands for.
	if (row->weight_tag == TML_XCTRACE_WEIGHT && row->time_ns != TML_NO_TIME)
		sample.before_ns = row->weight;
	sample.stack = row->stack;
	sample.thread = thread_of(rows->profile, row);
	sample.cpu = row->cpu;
	tml_profile_add_sample(rows->profile, &sample);

	rows->count++;
	rows->stackless_count += !row->stack;
	rows->weightless_count += !row->weight_tag;
	return NULL;
}
