// One event: its syntax, the order in which names are looked up, and its qualifiers.
#include "pmu/resolve.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "pmu/builtin.h"
#include "pmu/lookup.h"
#include "pmu/names.h"
#include "pmu/qualifiers.h"
#include "pmu/tracepoints.h"

enum {
	MAX_EVENT_SIZE = 1024
};

struct job {
	struct tml_lookup lookup;
	struct tml_qualifiers qualifiers;
	const char *text;
	/** Why the catalogue, or tracefs, could not be asked. */
	struct tml_error *no_catalog, *no_tracefs;
};

static void job_deinit(struct job *job)
{
	tml_vec_deinit(&job->lookup.instances);
	tml_vec_deinit(&job->qualifiers.terms);
	tml_error_destroy(job->no_catalog);
	tml_error_destroy(job->no_tracefs);
}

static bool is_found(const struct job *job)
{
	return job->lookup.instances.count;
}

/** Moves @p err to @p store if it is TML_ERROR_MISSING. Otherwise returns it. */
static struct tml_error *keep_missing(struct tml_error *err, struct tml_error **store)
{
	if (!err || tml_error_code(err) != TML_ERROR_MISSING)
		return err;
	*store = err;
	return NULL;
}

/** Some names hold colons, so the longest that ends at one wins. */
static const struct tml_catalog_entry *find_longest(const struct tml_catalog *catalog,
						    const char *text, size_t *ret_size)
{
	for (size_t size = strlen(text); size; size--) {
		if (text[size] && text[size] != ':')
			continue;
		const struct tml_catalog_entry *entry =
			tml_catalog_find(catalog, (struct tml_text){ text, size });
		*ret_size = size;
		if (entry)
			return entry;
	}
	return NULL;
}

static struct tml_error *find_in_catalog(struct job *job, const char *text, size_t *ret_size)
{
	for (int needs_uncore = 0; needs_uncore <= 1 && !job->no_catalog; needs_uncore++) {
		const struct tml_catalog *catalog;
		TML_TRY(keep_missing(
			tml_platform_catalog(job->lookup.platform, needs_uncore, &catalog),
			&job->no_catalog));
		const struct tml_catalog_entry *entry = find_longest(catalog, text, ret_size);
		if (entry)
			return tml_lookup_entry(&job->lookup, entry);
	}
	return NULL;
}

static struct tml_error *find_tracepoint(struct job *job, const char *text, size_t *ret_size)
{
	size_t size = tml_tracepoint_size(text);
	if (!size || job->lookup.only.count)
		return NULL;
	TML_AUTO_FREE char *name = strndup(text, size);
	if (!name)
		return tml_error_nomem();
	TML_TRY(keep_missing(tml_lookup_tracepoint(&job->lookup, name), &job->no_tracefs));
	*ret_size = is_found(job) ? size : *ret_size;
	return NULL;
}

/** Looks up the name that @p text starts with: first among those that need no catalogue. */
static struct tml_error *find_name(struct job *job, const char *text, size_t *ret_size)
{
	*ret_size = strcspn(text, ":");
	TML_AUTO_FREE char *name = strndup(text, *ret_size);
	if (!name)
		return tml_error_nomem();
	if (!*name)
		return tml_error_new(TML_ERROR_QUERY, "it has no name; see 'tracemill pmu list'");
	if (!job->lookup.only.count && tml_stat_event_kind_of(name) < TML_STAT_EVENT_KINDS)
		return tml_error_new(TML_ERROR_QUERY,
				     "it is no perf event, so it cannot be in a group and takes no "
				     "qualifier; write it alone, after 'tracemill stat -e'");
	// On a PMU that was named, its own alias comes before the generic event of that name.
	if (job->lookup.only.count)
		TML_TRY(tml_lookup_alias(&job->lookup, name));
	if (!is_found(job))
		TML_TRY(tml_lookup_builtin(&job->lookup, name));
	if (!is_found(job))
		TML_TRY(find_tracepoint(job, text, ret_size));
	if (!is_found(job) && !job->lookup.only.count)
		TML_TRY(tml_lookup_alias(&job->lookup, name));
	return is_found(job) ? NULL : find_in_catalog(job, text, ret_size);
}

/** Whether the start of @p text is more likely "SYSTEM:NAME" than an event and a qualifier. */
static bool seems_tracepoint(const struct job *job, const char *text)
{
	size_t size = tml_tracepoint_size(text);
	if (!size || strcspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") < strcspn(text, ":"))
		return false;
	char copy[MAX_EVENT_SIZE + 1];
	snprintf(copy, sizeof(copy), "%s", strchr(text, ':'));
	struct tml_qualifiers qualifiers = { 0 };
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_qualifiers_parse(copy, job->lookup.opts->dialect, &qualifiers);
	tml_vec_deinit(&qualifiers.terms);
	return err;
}

static struct tml_error *unknown_name(struct job *job, const char *text)
{
	struct tml_platform *platform = job->lookup.platform;
	bool is_tracepoint = seems_tracepoint(job, text), has_suggested = false;
	if (is_tracepoint && job->no_tracefs)
		return TML_TAKE(job->no_tracefs);
	TML_AUTO_FREE char *name =
		strndup(text, is_tracepoint ? tml_tracepoint_size(text) : strcspn(text, ":"));
	if (!name)
		return tml_error_nomem();
	struct tml_pmus only = job->lookup.only;
	bool lacks_catalog = job->no_catalog && !is_tracepoint;
	struct tml_error *err = NULL;
	if (only.count)
		err = tml_error_new(TML_ERROR_QUERY, "%s has no event or field '%s'",
				    only.items[0]->name, name);
	else if (lacks_catalog)
		err = tml_error_new(TML_ERROR_QUERY, "the kernel has no such event");
	else
		err = tml_error_new(TML_ERROR_QUERY, "there is no such %s",
				    is_tracepoint ? "tracepoint" : "event");
	err = tml_pmu_suggest(platform, name, err, &has_suggested);
	if (!lacks_catalog)
		return has_suggested ? err : tml_error_suffix(err, "; see 'tracemill pmu list'");
	TML_AUTO(tml_error_drop) struct tml_error *first_part = err;
	return tml_error_new(has_suggested ? TML_ERROR_QUERY : TML_ERROR_MISSING, "%s%s %s",
			     tml_error_message(first_part), has_suggested ? " If not:" : ", and",
			     tml_error_message(job->no_catalog));
}

/** "NAME:qualifiers" */
static struct tml_error *read_plain(struct job *job, char *text)
{
	size_t size = 0;
	TML_TRY(find_name(job, text, &size));
	if (!is_found(job))
		return unknown_name(job, text);
	return tml_qualifiers_parse(text + size, job->lookup.opts->dialect, &job->qualifiers);
}

/** Takes the first term that has no value and is no field of the PMU: that is an event's name. */
static struct tml_error *take_event_term(struct job *job, const char **ret)
{
	struct tml_terms *terms = &job->qualifiers.terms;
	tml_vec_each(term, &terms->list) {
		if (term->text)
			continue;
		const struct tml_term_format *format;
		TML_TRY(tml_device_field(tml_device_of(job->lookup.only.items[0]), term->name,
					 &format));
		if (format->width)
			continue;
		*ret = term->name;
		const struct tml_term *end = terms->list.data + --terms->list.count;
		memmove(term, term + 1, (size_t)(end - term) * sizeof(*term));
		break;
	}
	return NULL;
}

/** "PMU/NAME,terms/" or "PMU/terms/" */
static struct tml_error *find_on_pmu(struct job *job)
{
	const char *name = NULL;
	TML_TRY(take_event_term(job, &name));
	if (!name && !job->qualifiers.terms.list.count)
		return tml_error_new(TML_ERROR_QUERY,
				     "no event stands between the slashes; write PMU/NAME/ or "
				     "PMU/event=N/");
	if (!name)
		return tml_lookup_blank(&job->lookup);
	size_t size = 0;
	TML_TRY(find_name(job, name, &size));
	if (!is_found(job))
		return unknown_name(job, name);
	return name[size] ? tml_error_new(TML_ERROR_QUERY,
					  "'%s' is between the slashes; write it after them",
					  name + size)
			  : NULL;
}

/** What stands before the first slash is a PMU, or else an event. */
static struct tml_error *find_head(struct job *job, char *head)
{
	struct tml_devices *devices = &job->lookup.platform->devices;
	char *glob = strstr(head, "_*"); // perf's way to name every box of a unit
	if (glob && !glob[2])
		*glob = '\0';
	TML_TRY(tml_devices_find(devices, head, &job->lookup.only));
	if (job->lookup.only.count)
		return find_on_pmu(job);
	if (strcmp(head, "cpu") == 0 || tml_after_prefix(head, "uncore_"))
		return tml_devices_lack(devices, head);
	size_t size = 0;
	TML_TRY(find_name(job, head, &size));
	if (is_found(job))
		return tml_qualifiers_parse(head + size, job->lookup.opts->dialect,
					    &job->qualifiers);
	return strpbrk(head, ".:-U") ? unknown_name(job, head) : tml_devices_lack(devices, head);
}

/** "HEAD/terms/qualifiers" */
static struct tml_error *read_slashed(struct job *job, char *text)
{
	char *head = strsep(&text, "/"), *terms = strsep(&text, "/");
	if (!text || strchr(text, '/'))
		return tml_error_new(TML_ERROR_QUERY,
				     "its slashes are not one pair; write PMU/event=N,umask=N/");
	TML_TRY(tml_qualifiers_parse_terms(terms, &job->qualifiers));
	TML_TRY(find_head(job, tml_trim(head)));
	return tml_qualifiers_parse(text, job->lookup.opts->dialect, &job->qualifiers);
}

static struct tml_error *apply_term(const struct job *job, const struct tml_term *term,
				    struct tml_pmu_instance *instance)
{
	struct tml_device *device = tml_device_of(instance->pmu);
	bool is_word = tml_after_prefix(term->name, "config");
	if (instance->attr.type != instance->pmu->type && !is_word)
		return tml_error_new(
			TML_ERROR_QUERY,
			"a generic event has no fields; use the CPU's own name for it, "
			"or write cpu/event=N,umask=N/");
	if (strcmp(term->name, TML_TERM_FILTER1) == 0 && instance->pmu->kind != TML_PMU_UNCORE)
		return tml_error_new(TML_ERROR_QUERY, "only a box has filter1; leave it out");
	const struct tml_term_format *format;
	TML_TRY(tml_device_field(device, term->name, &format));
	if (!format->width && term->replaces && !term->value)
		return NULL;
	uint64_t config = instance->attr.config;
	TML_TRY(tml_device_set(device, term, &instance->attr));
	// A fixed counter has no field but `any`, so the kernel must now find a general one.
	if (instance->attr.config != config && strcmp(term->name, "any") != 0)
		instance->constraint.fixed = 0;
	uint64_t result = tml_term_format_get(format, &instance->attr);
	if (result != term->value && !is_word)
		tml_warn(
			job->lookup.platform->opts.monitor,
			"%s: %s is %#" PRIx64 " and not %#" PRIx64 ", since the value is ORed into "
			"what the event has; to replace it, write the event as raw terms, each once",
			job->text, term->name, result, term->value);
	return NULL;
}

static void warn_of_flags(const struct job *job, const struct tml_pmu_instance *instance)
{
	const struct tml_monitor *monitor = job->lookup.platform->opts.monitor;
	const struct perf_event_attr *attr = &instance->attr;
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
			attr->exclude_idle || attr->exclude_host || attr->exclude_guest;
	if (excludes && instance->pmu->kind == TML_PMU_UNCORE)
		tml_warn(monitor,
			 "%s: an uncore PMU cannot tell whose work it counts, so the kernel will "
			 "refuse this; leave out the qualifier",
			 job->text);
	else if (attr->exclude_user && attr->exclude_kernel &&
		 job->lookup.opts->dialect == TML_DIALECT_TELEGRAF)
		tml_warn(
			monitor,
			"%s: in the telegraf dialect u and k each exclude the other, so nothing is "
			"counted; leave out both",
			job->text);
}

static struct tml_error *apply_qualifiers(struct job *job)
{
	if (job->qualifiers.is_one_unit &&
	    job->lookup.instances.data[0].pmu->kind == TML_PMU_UNCORE)
		job->lookup.instances.count = 1;
	tml_vec_each(instance, &job->lookup.instances) {
		struct perf_event_attr attr = job->qualifiers.attr;
		attr.size = instance->attr.size;
		attr.type = instance->attr.type;
		attr.config = instance->attr.config;
		attr.config1 = instance->attr.config1;
		attr.config2 = instance->attr.config2;
		if (job->qualifiers.wants_max_precise)
			attr.precise_ip = 3;
		instance->attr = attr;
		tml_vec_each(term, &job->qualifiers.terms.list)
			TML_TRY(apply_term(job, term, instance));
	}
	warn_of_flags(job, job->lookup.instances.data);
	return NULL;
}

static struct tml_error *run(struct job *job, char *text, struct tml_pmu_event *ret)
{
	TML_TRY(strchr(text, '/') ? read_slashed(job, text) : read_plain(job, text));
	assert(job->lookup.instances.data); // or there was an error
	enum tml_pmu_kind kind = job->lookup.instances.data[0].pmu->kind;
	TML_TRY(tml_lookup_check_scope(&job->lookup, kind == TML_PMU_UNCORE));
	TML_TRY(apply_qualifiers(job));
	const struct tml_qualifiers *q = &job->qualifiers;
	*ret = (struct tml_pmu_event){
		.text = q->label ? q->label : job->text,
		.has_privilege = q->has_privilege,
		.wants_max_precise = q->wants_max_precise,
		.is_per_core = q->is_per_core,
		.is_retire_latency = q->is_retire_latency,
	};
	return tml_lookup_finish(&job->lookup, ret);
}

struct tml_error *tml_pmu_resolve(struct tml_platform *platform, const char *text,
				  const struct tml_resolve_opts *opts, struct tml_pmu_event *ret)
{
	size_t size = strlen(text);
	if (size > MAX_EVENT_SIZE)
		return tml_error_new(TML_ERROR_QUERY,
				     "event '%.40s...': it exceeds the limit of %d bytes", text,
				     MAX_EVENT_SIZE);
	char *whole = tml_arena_copy(&platform->arena, text, size);
	char *pieces = tml_arena_copy(&platform->arena, text, size);
	if (!whole || !pieces)
		return tml_error_nomem();
	TML_AUTO(job_deinit) struct job job = { .text = tml_trim(whole) };
	job.lookup = (struct tml_lookup){ .platform = platform, .opts = opts };
	struct tml_error *err = run(&job, tml_trim(pieces), ret);
	bool is_about_event = err && (tml_error_code(err) == TML_ERROR_QUERY ||
				      tml_error_code(err) == TML_ERROR_MISSING);
	return is_about_event ? tml_error_prefix(err, "event '%s': ", job.text) : err;
}
