#include "model/profile.h"

#include <strings.h>

#include "base/suggest.h"

enum {
	MAX_DAMAGE_WARNINGS = 10,
	MAX_LISTED_MEASURES = 20,
};

static const char *copy(struct tml_profile *profile, const char *text)
{
	const char *result = text ? tml_arena_strdup(&profile->arena, text) : NULL;
	profile->stacks.failed |= text && !result;
	return result;
}

static struct tml_error *find_or_add_measure(struct tml_profile *profile, const char *path,
					     struct tml_measure measure, uint32_t *ret)
{
	measure.scale = measure.scale ? measure.scale : 1;
	for (*ret = 0; *ret < profile->measures.count; ++*ret) {
		const struct tml_measure *known = &profile->measures.data[*ret];
		if (strcmp(known->name, measure.name) != 0)
			continue;
		if (strcmp(known->unit, measure.unit) == 0 && known->scale == measure.scale)
			return NULL;
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: its '%s' in %s cannot be added to the earlier one in %s; "
				     "open the runs one at a time",
				     path, measure.name, measure.unit, known->unit);
	}
	if (*ret == TML_MAX_MEASURES)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d measures; record fewer events",
				     path, TML_MAX_MEASURES);
	measure.name = copy(profile, measure.name);
	measure.unit = copy(profile, measure.unit);
	measure.alias = copy(profile, measure.alias);
	if (profile->stacks.failed || !tml_vec_push(&profile->measures, measure))
		return tml_error_nomem();
	return NULL;
}

struct tml_error *tml_profile_add_measure(struct tml_profile *profile, const char *path,
					  struct tml_measure measure, uint32_t *ret)
{
	TML_TRY(find_or_add_measure(profile, path, measure, ret));
	if (!tml_vec_cover(&profile->open_run.measured, *ret))
		return tml_error_nomem();
	profile->open_run.measured.data[*ret] = true;
	return NULL;
}

void tml_profile_add_caveat(struct tml_profile *profile, uint32_t measure, const char *path,
			    const char *text)
{
	const char *caveat = text ? tml_arena_printf(&profile->arena, "%s: %s", path, text) : NULL;
	profile->stacks.failed |=
		!caveat || !tml_vec_push(&profile->measures.data[measure].caveats, caveat);
}

uint32_t tml_profile_add_thread(struct tml_profile *profile, int64_t pid, int64_t tid,
				struct tml_text name)
{
	struct tml_sampled_thread thread = { pid, tid,
					     tml_stacks_add_name(&profile->stacks, name) };
	uint32_t id = tml_intern_add(&profile->threads, TML_BYTES_OF(thread));
	profile->stacks.failed |= !id;
	profile->open_run.has_pids |= pid != TML_NO_ID;
	profile->open_run.has_tids |= tid != TML_NO_ID;
	profile->open_run.has_comms |= name.size != 0;
	return id;
}

struct tml_sampled_thread tml_profile_thread(const struct tml_profile *profile, uint32_t id)
{
	if (!id)
		return (struct tml_sampled_thread){ TML_NO_ID, TML_NO_ID, 0 };
	return *(const struct tml_sampled_thread *)tml_intern_record(&profile->threads, id);
}

struct tml_error *tml_profile_damage(struct tml_profile *profile, const struct tml_options *options,
				     struct tml_error *err)
{
	if (!err || tml_error_code(err) != TML_ERROR_DAMAGED)
		return err;
	if (!options->salvage)
		return tml_error_suffix(err, "; --salvage goes on without it");
	if (++profile->damaged_places <= MAX_DAMAGE_WARNINGS)
		tml_warn(&options->monitor, "skipped damage: %s", tml_error_message(err));
	else if (profile->damaged_places == MAX_DAMAGE_WARNINGS + 1)
		tml_warn(&options->monitor, "there is more damage; 'tracemill info' counts it");
	tml_error_destroy(err);
	return NULL;
}

static struct tml_error *check_measure(struct tml_measure *measure, const char *path)
{
	if (measure->magnitude / measure->scale >= TML_MAX_TOTAL)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: the total of '%s' exceeds the limit of 2^64; check the file "
			"for a spoilt number",
			path, measure->name);
	const struct tml_reading *clash =
		tml_readings_sort(measure->readings.data, measure->readings.count);
	if (clash)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: two readings of %s cover the time %s, which would "
				     "count twice; give one log for each stretch of time",
				     path, measure->name,
				     tml_time_label(clash->range.begin_ns).text);
	return NULL;
}

struct tml_error *tml_profile_check(struct tml_profile *profile, const char *path)
{
	if (profile->stacks.failed || profile->ledger.failed)
		return tml_error_nomem();
	tml_vec_each(measure, &profile->measures)
		TML_TRY(check_measure(measure, path));
	return tml_spool_check(&profile->samples);
}

struct tml_error *tml_profile_end_run(struct tml_profile *profile, const char *path)
{
	struct tml_run *runs = reallocarray(profile->runs, profile->run_count + 1, sizeof(*runs));
	if (!runs)
		return tml_error_nomem();
	profile->open_run.path = copy(profile, path);
	profile->runs = runs;
	profile->runs[profile->run_count++] = profile->open_run;
	profile->open_run = (struct tml_run){ .bounds = TML_NO_BOUNDS };
	return tml_profile_check(profile, path);
}

void tml_profile_deinit(struct tml_profile *profile)
{
	for (size_t i = 0; i < profile->run_count; i++)
		tml_vec_deinit(&profile->runs[i].measured);
	free(profile->runs);
	tml_vec_deinit(&profile->open_run.measured);
	tml_stacks_deinit(&profile->stacks);
	tml_intern_deinit(&profile->threads);
	tml_vec_each(measure, &profile->measures) {
		tml_vec_deinit(&measure->caveats);
		tml_vec_deinit(&measure->readings);
	}
	tml_vec_deinit(&profile->measures);
	tml_vec_deinit(&profile->samplers);
	tml_ledger_deinit(&profile->ledger);
	tml_arena_deinit(&profile->arena);
	tml_spool_deinit(&profile->samples);
}

struct tml_profile *tml_profile_create(void)
{
	struct tml_profile *profile = malloc(sizeof(*profile));
	if (profile)
		*profile = TML_EMPTY_PROFILE;
	return profile;
}

void tml_profile_destroy(struct tml_profile *profile)
{
	if (profile)
		tml_profile_deinit(profile);
	free(profile);
}

/** Whether @p name, alone or before modifiers or terms, starts @p event. */
static bool starts_event(const char *event, const char *name)
{
	size_t size = strlen(name);
	return strncasecmp(event, name, size) == 0 && strchr(":/", event[size]);
}

/** How well @p name fits. 0 is not at all. */
static int fit(const struct tml_measure *measure, const char *name)
{
	if (strcmp(measure->name, name) == 0)
		return 3;
	const char *within_pmu = strchr(measure->name, '/');
	if (starts_event(measure->name, name) ||
	    (within_pmu && starts_event(within_pmu + 1, name)) ||
	    (measure->alias && strcasecmp(measure->alias, name) == 0))
		return 2;
	return strcasecmp(name, "time") == 0 && strcmp(measure->unit, TML_UNIT_NS) == 0 &&
	       strcmp(measure->name, TML_OFF_CPU_NAME) != 0;
}

static struct tml_error *no_such_measure(const struct tml_profile *profile, const char *path,
					 const char *name, bool is_ambiguous)
{
	if (strcasecmp(name, tml_slot_names[TML_SLOT_CPU_ENERGY]) == 0 ||
	    strcasecmp(name, tml_slot_names[TML_SLOT_RAM_ENERGY]) == 0)
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: no %s was measured; for a sampled profile, add a log of it "
			"with --energy FILE",
			path, name);
	struct tml_suggestion suggestion = { .typed = name };
	TML_AUTO(tml_buf_deinit) struct tml_buf known = { 0 };
	size_t listed = 0;
	tml_vec_each(measure, &profile->measures) {
		if (!is_ambiguous)
			tml_suggestion_offer(&suggestion, measure->name);
		if ((!is_ambiguous || fit(measure, name)) && listed++ < MAX_LISTED_MEASURES)
			tml_buf_printf(&known, "%s%s", known.size ? ", " : "use one of ",
				       measure->name);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_MISSING, "%s: it has %s called '%s'", path,
			      is_ambiguous ? "several measures" : "no measure", name);
	return tml_suggestion_add(&suggestion, err, tml_buf_string(&known));
}

struct tml_error *tml_profile_find_measure(const struct tml_profile *profile, const char *path,
					   const char *name, uint32_t *ret)
{
	if (!profile->measures.count)
		return tml_error_new(
			TML_ERROR_MISSING, "%s: it has no samples; %s", path,
			profile->samplers.count
				? "it is a table of contents, so export one of the tables "
				  "that 'tracemill report xctrace-tables' lists"
				: "record for longer");
	*ret = profile->default_measure;
	if (!name)
		return NULL;
	int best = 0;
	size_t ties = 0;
	for (uint32_t i = 0; i < profile->measures.count; i++) {
		int quality = fit(&profile->measures.data[i], name);
		ties += quality == best;
		if (quality > best) {
			best = quality;
			ties = 0;
			*ret = i;
		}
	}
	return best && !ties ? NULL : no_such_measure(profile, path, name, best);
}
