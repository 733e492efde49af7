#include "read/xctrace/toc.h"

#include <inttypes.h>
#include <strings.h>

#include "model/calendar.h"
#include "read/xctrace/xml.h"

enum {
	RUN_DEPTH = 2
};

struct toc_reader {
	const struct tml_options *options;
	struct tml_profile *profile;
	struct tml_xctrace_toc *toc;
	struct tml_buf names;

	// Of the current run.
	bool is_in_run;
	struct tml_xctrace_place place;
	int64_t number, start_ns;
	size_t first_entry;
};

static void toc_reader_deinit(struct toc_reader *reader)
{
	tml_buf_deinit(&reader->names);
}

const char *tml_xctrace_schema(const char *name)
{
	static const char *const schemas[] = { TML_XCTRACE_TIME_PROFILE, TML_XCTRACE_CPU_PROFILE,
					       TML_XCTRACE_COUNTERS_PROFILE };
	for (size_t i = 0; name && i < TML_COUNT(schemas); i++) {
		if (strcmp(name, schemas[i]) == 0)
			return schemas[i];
	}
	return NULL;
}

static struct tml_error *require(const struct tml_xml *xml, const char **attributes,
				 const char *name, const char **ret)
{
	*ret = tml_xml_attribute(attributes, name);
	return *ret ? NULL
		    : tml_xml_damage(xml, "a " TML_XCTRACE_COUNTERS_PROFILE " table has no '%s'",
				     name);
}

/** Reads names, with or without quotes, and leaves one space between them. */
static struct tml_error *read_names(struct toc_reader *reader, const struct tml_xml *xml,
				    const char **attributes, const char *attribute,
				    const char **ret)
{
	const char *list;
	TML_TRY(require(xml, attributes, attribute, &list));
	struct tml_buf *names = &reader->names;
	names->size = 0;
	for (const char *pos = list + strspn(list, " "); *pos; pos += strspn(pos, " ")) {
		size_t size = strcspn(pos, " ");
		size_t quotes = *pos == '"' && size > 2 && pos[size - 1] == '"';
		if (memchr(pos + quotes, '"', size - 2 * quotes))
			return tml_xml_damage(xml, "'%s' has a stray quote in: %.200s", attribute,
					      list);
		tml_buf_puts(names, names->size ? " " : "");
		tml_buf_put(names, pos + quotes, size - 2 * quotes);
		pos += size;
	}
	*ret = tml_arena_strdup(&reader->profile->arena, tml_buf_string(names));
	return *ret ? tml_buf_check(names) : tml_error_nomem();
}

static struct tml_error *read_trigger(struct toc_reader *reader, const struct tml_xml *xml,
				      const char **attributes, struct tml_sampler *sampler)
{
	const char *text;
	TML_TRY(require(xml, attributes, "trigger", &text));
	bool is_pmi = strcasecmp(text, "pmi") == 0;
	if (!is_pmi && strcasecmp(text, "time") != 0)
		return tml_xml_damage(xml, "the trigger '%.80s' is neither 'time' nor 'pmi'", text);
	sampler->trigger = is_pmi ? "pmi" : "time";
	if (is_pmi) {
		TML_TRY(read_names(reader, xml, attributes, "pmi-event", &sampler->trigger_event));
		if (!reader->names.size)
			return tml_xml_damage(xml, "'pmi-event' is empty");
	}
	const char *name = is_pmi ? "pmi-threshold" : "sample-rate-micro-seconds";
	TML_TRY(require(xml, attributes, name, &text));
	uint64_t threshold;
	if (!tml_xml_number(text, &threshold))
		return tml_xml_damage(xml, "'%s' is '%.80s', not a whole number", name, text);
	sampler->threshold = (int64_t)threshold;
	return NULL;
}

static struct tml_error *read_table(struct toc_reader *reader, const struct tml_xml *xml,
				    const char **attributes)
{
	reader->place.table++;
	struct tml_sampler sampler = {
		.run = reader->number,
		.schema = tml_xctrace_schema(tml_xml_attribute(attributes, "schema")),
		.threshold = -1,
		.start_ns = TML_NO_TIME,
	};
	if (!sampler.schema)
		return NULL;
	if (strcmp(sampler.schema, TML_XCTRACE_COUNTERS_PROFILE) == 0) {
		TML_TRY(read_trigger(reader, xml, attributes, &sampler));
		TML_TRY(read_names(reader, xml, attributes, "pmc-events", &sampler.counters));
	}
	return tml_vec_push(&reader->toc->entries,
			    (struct tml_xctrace_entry){ sampler, reader->place })
		       ? NULL
		       : tml_error_nomem();
}

static struct tml_error *start_run(struct toc_reader *reader, const struct tml_xml *xml,
				   const char *number_text)
{
	reader->place = (struct tml_xctrace_place){ .run = reader->place.run + 1 };
	uint64_t number = reader->place.run;
	if (number_text && !tml_xml_number(number_text, &number))
		return tml_xml_damage(xml, "a run has the number '%.80s'", number_text);
	reader->is_in_run = true;
	reader->number = (int64_t)number;
	reader->start_ns = TML_NO_TIME;
	reader->first_entry = reader->toc->entries.count;
	return NULL;
}

static void end_run(struct toc_reader *reader)
{
	for (size_t i = reader->first_entry; i < reader->toc->entries.count; i++)
		reader->toc->entries.data[i].sampler.start_ns = reader->start_ns;
	reader->is_in_run = false;
}

static struct tml_error *on_start(void *context, const struct tml_xml *xml, const char *name,
				  const char **attributes)
{
	struct toc_reader *reader = context;
	struct tml_error *err = NULL;
	if (xml->depth == RUN_DEPTH && strcmp(name, "run") == 0)
		err = start_run(reader, xml, tml_xml_attribute(attributes, "number"));
	else if (reader->is_in_run && strcmp(name, "table") == 0)
		err = read_table(reader, xml, attributes);
	return tml_profile_damage(reader->profile, reader->options, err);
}

static struct tml_error *on_end(void *context, const struct tml_xml *xml, const char *name,
				const char *text)
{
	struct toc_reader *reader = context;
	if (reader->is_in_run && xml->depth == RUN_DEPTH)
		end_run(reader);
	if (!reader->is_in_run || strcmp(name, "start-date") != 0)
		return NULL;
	__int128 start_ns;
	if (!tml_date_parse(text, &start_ns) || start_ns < TML_MIN_TIME || start_ns > TML_MAX_TIME)
		return tml_profile_damage(
			reader->profile, reader->options,
			tml_xml_damage(
				xml, "the start date '%.80s' is no ISO 8601 date from 1678 to 2261",
				text));
	reader->start_ns = (int64_t)start_ns;
	return NULL;
}

struct tml_error *tml_xctrace_toc_read(const struct tml_content *content,
				       const struct tml_options *options,
				       struct tml_profile *profile, struct tml_xctrace_toc *ret)
{
	static const struct tml_xml_handler handler = { TML_XCTRACE_TOC_ROOT, on_start, on_end };
	*ret = (struct tml_xctrace_toc){ .path = tml_arena_strdup(&profile->arena, content->path) };
	if (!ret->path)
		return tml_error_nomem();
	TML_AUTO(toc_reader_deinit) struct toc_reader reader = { options, profile, .toc = ret };
	uint64_t damaged_places = profile->damaged_places;
	TML_TRY(tml_xml_parse(content, options, profile, &handler, &reader));
	if (reader.is_in_run)
		end_run(&reader);
	if (ret->entries.count)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: it lists no %stable of samples; record with the template 'Time "
			     "Profiler', 'CPU Profiler' or 'CPU Counters'",
			     content->path,
			     profile->damaged_places > damaged_places ? "whole " : "");
}

/** The number after @p prefix in @p xpath, or 0. */
static uint64_t number_after(const char *xpath, const char *prefix)
{
	const char *pos = xpath ? strstr(xpath, prefix) : NULL;
	if (!pos)
		return 0;
	pos += strlen(prefix);
	pos += *pos == '"' || *pos == '\'';
	uint64_t number;
	return tml_xml_take_number(&pos, &number) ? number : 0;
}

struct tml_error *tml_xctrace_toc_find(const struct tml_xctrace_toc *toc, const char *schema,
				       const char *xpath, const char *path,
				       const struct tml_sampler **ret)
{
	// Exports say //trace-toc[1]/run[1]/data[1]/table[2], whatever was asked for.
	uint64_t run = number_after(xpath, "/run["), table = number_after(xpath, "/table[");
	uint64_t number = number_after(xpath, "/run[@number=");
	size_t count = 0;
	tml_vec_each(entry, &toc->entries) {
		if (strcmp(entry->sampler.schema, schema) != 0 ||
		    (run && entry->place.run != run) ||
		    (number && (uint64_t)entry->sampler.run != number))
			continue;
		*ret = &entry->sampler;
		if (run && entry->place.table == table)
			return NULL;
		count++;
	}
	if (count == 1)
		return NULL;
	if (count)
		return tml_xctrace_toc_misfit(toc, path,
					      "lists several %s tables, none at '%.200s'", schema,
					      xpath ? xpath : "");
	if (run || number)
		return tml_xctrace_toc_misfit(toc, path, "lists no %s table in run %" PRIu64,
					      schema, run ? run : number);
	return tml_xctrace_toc_misfit(toc, path, "lists no %s table", schema);
}

struct tml_error *tml_xctrace_toc_misfit(const struct tml_xctrace_toc *toc, const char *path,
					 const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(TML_ERROR_FORMAT, format, args);
	va_end(args);
	err = tml_error_prefix(err, "%s: it does not fit %s: it ", toc->path, path);
	return tml_error_suffix(err, "; export both from the same .trace, or leave out --toc");
}
