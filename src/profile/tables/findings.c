#include <inttypes.h>
#include <stdio.h>

#include "model/finding.h"
#include "profile/groups.h"
#include "profile/tables/common.h"
#include "profile/totals.h"

enum {
	TOP_FUNCTIONS = 5,
	TOP_MODULES = 3,
	MAX_MEASURES = 6,
	MAX_NAME_SIZE = 100,
};

struct findings {
	const struct tml_source *source;
	const struct tml_request *request;
	const struct tml_tree *tree;
	struct tml_rows *rows;
};

static double percent(__int128 part, __int128 whole)
{
	return tml_cell_percent(part, whole).real;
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
	return a->self != b->self ? TML_COMPARE(b->self, a->self)
				  : memcmp(&a->key, &b->key, sizeof(a->key));
}

static struct tml_error *heaviest(const struct findings *self, enum tml_grouping by, size_t most,
				  struct tml_groups *ret)
{
	TML_TRY(tml_tree_group(self->tree, by, self->request, ret));
	tml_vec_sort(&ret->list, compare_by_self);
	while (ret->list.count &&
	       (ret->list.count > most || !ret->list.data[ret->list.count - 1].self))
		ret->list.count--;
	return NULL;
}

static struct tml_error *tell_functions(const struct findings *self)
{
	const struct tml_tree *tree = self->tree;
	TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
	TML_TRY(heaviest(self, TML_BY_FUNCTION, TOP_FUNCTIONS, &groups));
	tml_vec_each(group, &groups.list) {
		const struct tml_function *key = &group->key;
		struct tml_text name = tml_stacks_name(tree->stacks, key->name);
		char line[16] = "";
		if (key->file && key->line)
			snprintf(line, sizeof(line), ":%" PRIu32, key->line);
		const char *place = short_place(self, key);
		tml_finding_add(
			self->rows, (struct tml_finding){ "Functions", .command = "top PATH" },
			"%.1f%%, %s, in %.*s%s%s%s%s%s", percent(group->self, tree->nodes[0].total),
			tml_measure_label(tree->measure, group->self).text, MAX_NAME_SIZE,
			name.data, name.size > MAX_NAME_SIZE ? "..." : "", *place ? " (" : "",
			place, line, *place ? ")" : "");
	}
	return NULL;
}

static struct tml_error *tell_places(const struct findings *self, enum tml_grouping by,
				     struct tml_finding finding)
{
	TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
	TML_TRY(heaviest(self, by, TOP_MODULES + 1, &groups));
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	size_t count = 0;
	tml_vec_each(group, &groups.list) {
		const char *place = short_place(self, &group->key);
		if (*place && count++ < TOP_MODULES)
			tml_buf_printf(&text, "%s%s %.1f%%", text.size ? ", " : "", place,
				       percent(group->self, self->tree->nodes[0].total));
	}
	if (text.size)
		tml_finding_add(self->rows, finding, "%s", tml_buf_string(&text));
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

static void tell_views(const struct findings *self)
{
	const struct tml_profile *profile = self->source->profile;
	size_t thread_count = profile->threads.texts.count;
	if (thread_count > 1)
		tml_finding_add(
			self->rows,
			(struct tml_finding){ "Threads", .command = "top PATH --by thread" },
			"%s were sampled, counting one under each of its names",
			tml_count_label(thread_count).text);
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
	TML_TRY(tell_measures(&self));
	tell_views(&self);
	return NULL;
}
