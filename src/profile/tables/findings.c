#include <inttypes.h>
#include <stdio.h>

#include "model/finding.h"
#include "profile/groups.h"
#include "profile/tables/common.h"
#include "profile/totals.h"

enum {
	TOP_FUNCTIONS = 5,
	TOP_PLACES = 3,
	MAX_MEASURES = 6,
	MAX_NAME_SIZE = 100,
};

struct findings {
	const struct tml_source *source;
	const struct tml_request *request;
	const struct tml_tree *tree;
	struct tml_rows *rows;
};

static double percent(const struct findings *self, __int128 part)
{
	return tml_cell_percent(part, self->tree->magnitude).real;
}

/** A module's name; or a file's with its folder, since so many are called index.js. */
static const char *short_place(const struct findings *self, const struct tml_function *key)
{
	struct tml_text path =
		tml_stacks_name(self->tree->stacks, key->file ? key->file : key->module);
	size_t start = path.size;
	for (int parts = key->file ? 2 : 1; start && (path.data[start - 1] != '/' || --parts);)
		start--;
	return path.data + start;
}

static void tell_extent(const struct findings *self)
{
	const struct tml_tree *tree = self->tree;
	const struct tml_profile *profile = self->source->profile;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_printf(&text, "%s sample%s", tml_count_label(tree->sample_count).text,
		       tml_plural(tree->sample_count));
	if (profile->run_count > 1)
		tml_buf_printf(&text, " from %zu runs", profile->run_count);
	else if (tree->bounds.first_ns != TML_NO_TIME)
		tml_buf_printf(
			&text, " in %s",
			tml_duration_label(tml_elapsed(tree->bounds.first_ns, tree->bounds.last_ns))
				.text);
	tml_finding_add(self->rows, (struct tml_finding){ .topic = "Profile" }, "%s (%s); %s: %s",
			tml_buf_string(&text), self->source->format, tree->measure->name,
			tml_measure_label(tree->measure, tree->nodes[0].total).text);
	self->rows->failed |= text.failed;
}

static void tell_gaps(const struct findings *self)
{
	const struct tml_profile *profile = self->source->profile;
	const struct {
		uint64_t count;
		const char *what;
	} gaps[] = {
		{ profile->lost_samples, "samples lost by the profiler" },
		{ profile->damaged_places, "damaged places skipped" },
		{ profile->unknown_frames, "addresses with no symbol" },
	};
	for (size_t i = 0; i < TML_COUNT(gaps); i++) {
		if (gaps[i].count)
			tml_finding_add(self->rows, (struct tml_finding){ .topic = "Gaps" },
					"%s: %s", gaps[i].what,
					tml_count_label(gaps[i].count).text);
	}
}

static int compare_by_self(const void *left, const void *right)
{
	const struct tml_group *a = left, *b = right;
	int order = TML_COMPARE(tml_magnitude(b->self), tml_magnitude(a->self));
	order = order ? order : TML_COMPARE(a->thread, b->thread);
	return order ? order : memcmp(&a->key, &b->key, sizeof(a->key));
}

/** The groups with any `self`, heaviest first. */
static struct tml_error *rank(const struct findings *self, enum tml_grouping by,
			      struct tml_groups *ret)
{
	TML_TRY(tml_tree_group(self->tree, by, self->request, ret));
	size_t count = 0;
	tml_vec_each(group, &ret->list) {
		if (group->self)
			ret->list.data[count++] = *group;
	}
	ret->list.count = count;
	tml_vec_sort(&ret->list, compare_by_self);
	return NULL;
}

/** Moves @p offset back to the start of a UTF-8 character. */
static size_t align(struct tml_text text, size_t offset)
{
	while (offset && (text.data[offset] & 0xc0) == 0x80)
		offset--;
	return offset;
}

/** A long name loses its middle, since both its scope and its last part tell it from others. */
static void put_name(struct tml_buf *buf, struct tml_text name)
{
	if (name.size <= MAX_NAME_SIZE) {
		tml_buf_puts(buf, name.data);
		return;
	}
	tml_buf_printf(buf, "%.*s...%.*s", (int)align(name, MAX_NAME_SIZE / 2), name.data,
		       MAX_NAME_SIZE, name.data + align(name, name.size - MAX_NAME_SIZE / 2));
}

static struct tml_error *tell_functions(const struct findings *self)
{
	const struct tml_tree *tree = self->tree;
	TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
	TML_TRY(rank(self, TML_BY_FUNCTION, &groups));
	groups.list.count = TML_MIN(groups.list.count, TOP_FUNCTIONS);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_vec_each(group, &groups.list) {
		const struct tml_function *key = &group->key;
		const char *place = short_place(self, key);
		text.size = 0;
		put_name(&text, tml_stacks_name(tree->stacks, key->name));
		if (*place && key->file && key->line)
			tml_buf_printf(&text, " (%s:%" PRIu32 ")", place, key->line);
		else if (*place)
			tml_buf_printf(&text, " (%s)", place);
		tml_finding_add(
			self->rows, (struct tml_finding){ "Functions", .command = "top PATH" },
			"%.1f%%, %s, in %s", percent(self, group->self),
			tml_measure_label(tree->measure, group->self).text, tml_buf_string(&text));
	}
	return tml_buf_check(&text);
}

/** Writes nothing for a group of what has no known thread, file or module. */
static void put_place(const struct findings *self, enum tml_grouping by,
		      const struct tml_group *group, struct tml_buf *buf)
{
	const struct tml_stacks *stacks = self->tree->stacks;
	struct tml_sampled_thread thread = tml_profile_thread(self->source->profile, group->thread);
	put_name(buf, tml_stacks_name(stacks, (uint32_t)thread.name));
	if (thread.tid != TML_NO_ID)
		tml_buf_printf(buf, "%s(%" PRId64 ")", thread.name ? " " : "", thread.tid);
	if (by == TML_BY_FILE && !group->key.file)
		return;
	if (by == TML_BY_FILE && group->key.module)
		tml_buf_printf(buf, "%s ", tml_stacks_name(stacks, group->key.module).data);
	tml_buf_puts(buf, short_place(self, &group->key));
}

static struct tml_error *tell_places(const struct findings *self, enum tml_grouping by,
				     struct tml_finding finding)
{
	TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
	TML_TRY(rank(self, by, &groups));
	if (by == TML_BY_THREAD && groups.list.count < 2)
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf place = { 0 };
	for (size_t i = 0, told = 0; i < groups.list.count && told < TOP_PLACES; i++) {
		place.size = 0;
		put_place(self, by, &groups.list.data[i], &place);
		if (place.size)
			tml_buf_printf(&text, "%s%s %.1f%%", told++ ? ", " : "",
				       tml_buf_string(&place),
				       percent(self, groups.list.data[i].self));
	}
	if (text.size)
		tml_finding_add(self->rows, finding, "%s", tml_buf_string(&text));
	TML_TRY(tml_buf_check(&place));
	return tml_buf_check(&text);
}

static struct tml_error *tell_measures(const struct findings *self)
{
	const struct tml_profile *profile = self->source->profile;
	if (profile->measures.count < 2)
		return NULL;
	TML_AUTO_FREE struct tml_total *totals = NULL;
	TML_TRY(tml_totals_take(self->source, self->request, &totals));
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	for (size_t i = 0; i < TML_MIN(profile->measures.count, MAX_MEASURES); i++) {
		const struct tml_measure *measure = &profile->measures.data[i];
		tml_buf_printf(&text, "%s%s %s", i ? "; " : "", measure->name,
			       tml_measure_label(measure, totals[i].weight).text);
	}
	tml_finding_add(self->rows,
			(struct tml_finding){ "Measures", .command = "report measures PATH" },
			"%s%s", tml_buf_string(&text),
			profile->measures.count > MAX_MEASURES ? "; and more" : "");
	return tml_buf_check(&text);
}

/** A log changes nothing above unless --measure names it, which is easily missed. */
static void tell_energy(const struct findings *self)
{
	tml_vec_each(measure, &self->source->profile->measures) {
		if (!measure->readings.count || self->request->measure)
			continue;
		char command[64];
		snprintf(command, sizeof(command), "top PATH --measure %s", measure->name);
		tml_finding_add(self->rows, (struct tml_finding){ "Energy", .command = command },
				"the readings of %s can be shared among the functions",
				measure->name);
		return;
	}
}

/** Every wait ends in the scheduler, so it is `total` that tells them apart. */
static void tell_waits(const struct findings *self)
{
	tml_vec_each(measure, &self->source->profile->measures) {
		if (strcmp(measure->name, TML_OFF_CPU_NAME) == 0 && measure->total &&
		    !self->request->measure)
			tml_finding_add(
				self->rows,
				(struct tml_finding){
					"Waits", .command = "top PATH --measure " TML_OFF_CPU_NAME
							    " --sort total" },
				"time off a CPU can be charged to the stacks that waited");
	}
}

static void tell_views(const struct findings *self)
{
	const struct tml_profile *profile = self->source->profile;
	if (tml_profile_is_report(profile)) {
		tml_finding_add(
			self->rows,
			(struct tml_finding){ "Source", .command = "report attribution PATH" },
			"costs are charged to functions and packages already");
		return;
	}
	bool has_places = false;
	for (uint32_t id = 1; id <= profile->stacks.functions.texts.count; id++) {
		const struct tml_function *function = tml_stacks_function(&profile->stacks, id);
		has_places |= function->file || function->module;
	}
	if (has_places)
		tml_finding_add(
			self->rows,
			(struct tml_finding){ "Source", .command = "report attribution PATH" },
			"costs can be charged to your project, its packages and the runtime");
	tml_finding_add(
		self->rows,
		(struct tml_finding){ "Stacks", .command = "export PATH --to svg -o flames.svg" },
		"can be drawn as a flame graph");
}

struct tml_error *tml_profile_findings(struct tml_source *source, const struct tml_request *request,
				       struct tml_rows *rows)
{
	const struct tml_profile *profile = source->profile;
	if (!profile->measures.count && profile->samplers.count) {
		tml_finding_add(
			rows,
			(struct tml_finding){ "Profile", .command = "report xctrace-tables PATH" },
			"a table of contents, which lists %zu table%s of samples",
			profile->samplers.count, tml_plural(profile->samplers.count));
		return NULL;
	}
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	TML_TRY(tml_tree_init(&tree, source, request, request->measure));
	const struct findings self = { source, request, &tree, rows };
	tell_extent(&self);
	tell_gaps(&self);
	TML_TRY(tell_functions(&self));
	TML_TRY(tell_places(&self, TML_BY_MODULE,
			    (struct tml_finding){ "Modules", .command = "top PATH --by module" }));
	TML_TRY(tell_places(&self, TML_BY_FILE,
			    (struct tml_finding){ "Files", .command = "top PATH --by file" }));
	if (!tml_source_has_events(source)) // which tell of threads more exactly
		TML_TRY(tell_places(
			&self, TML_BY_THREAD,
			(struct tml_finding){ "Threads", .command = "top PATH --by thread" }));
	TML_TRY(tell_measures(&self));
	tell_energy(&self);
	tell_waits(&self);
	if (tree.sample_count && tree.measure->magnitude)
		tell_views(&self);
	return NULL;
}
