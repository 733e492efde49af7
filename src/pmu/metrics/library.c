#include "pmu/metrics/library.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "base/suggest.h"

struct tml_error *tml_metric_library_open(struct tml_platform *platform,
					  struct tml_metric_library *ret)
{
	struct tml_perfmon_files found = { 0 };
	TML_TRY(tml_platform_files(platform, TML_PERFMON_METRICS, &found));
	if (!found.count)
		return tml_error_new(TML_ERROR_MISSING,
				     "mapfile.csv names no metric file for this model of CPU; give "
				     "one with --catalog");
	ret->files = calloc(found.count, sizeof(*ret->files));
	if (!ret->files)
		return tml_error_nomem();
	ret->count = found.count;
	for (size_t i = 0; i < found.count; i++) {
		ret->files[i].core_pmu = found.items[i].core_pmu;
		TML_TRY(tml_metric_file_load(found.items[i].path, &ret->files[i]));
	}
	return NULL;
}

void tml_metric_library_deinit(struct tml_metric_library *library)
{
	for (size_t i = 0; i < library->count; i++)
		tml_metric_file_deinit(&library->files[i]);
	free(library->files);
	*library = (struct tml_metric_library){ 0 };
}

static bool is_for_same_cores(const struct tml_metric_file *a, const struct tml_metric_file *b)
{
	return !a->core_pmu || !b->core_pmu || strcmp(a->core_pmu, b->core_pmu) == 0;
}

/** Whether an earlier file has a metric of the same name for the same cores, and so wins. */
static bool is_shadowed(const struct tml_metric_library *library, const struct tml_metric *metric)
{
	for (const struct tml_metric_file *file = library->files; file < metric->file; file++) {
		if (is_for_same_cores(file, metric->file) &&
		    tml_metric_file_find(file, metric->name))
			return true;
	}
	return false;
}

static bool is_alike(struct tml_text a, struct tml_text b)
{
	return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

/** Takes the next item that is not blank off @p list. It is empty at the end. */
static struct tml_text next_item(const char **list, const char *separators)
{
	while (**list && (isspace((unsigned char)**list) || strchr(separators, **list)))
		++*list;
	struct tml_text item = { *list, strcspn(*list, separators) };
	*list += item.size;
	while (item.size && isspace((unsigned char)item.data[item.size - 1]))
		item.size--;
	return item;
}

static bool is_in_group(const struct tml_metric *metric, struct tml_text name)
{
	const char *rest = metric->groups;
	for (struct tml_text group; (group = next_item(&rest, ";")).size;) {
		if (is_alike(group, name))
			return true;
	}
	return false;
}

/** perf puts "tma_" before the names of the top-down spreadsheet. */
static bool is_called(const struct tml_metric *metric, struct tml_text name)
{
	struct tml_text own = tml_text_of(metric->name);
	return is_alike(own, name) ||
	       (name.size > 4 && strncasecmp(name.data, "tma_", 4) == 0 &&
		is_alike(own, (struct tml_text){ name.data + 4, name.size - 4 }));
}

static bool matches_name(const struct tml_metric *metric, const char *word)
{
	return is_called(metric, tml_text_of(word));
}

static bool matches_level(const struct tml_metric *metric, const char *word)
{
	const char prefix[] = "TopdownL";
	if (strncasecmp(word, prefix, strlen(prefix)) != 0)
		return false;
	const char *digits = word + strlen(prefix);
	return metric->level && !digits[strspn(digits, "0123456789")] &&
	       metric->level <= strtoul(digits, NULL, 10);
}

static bool matches_group(const struct tml_metric *metric, const char *word)
{
	return is_in_group(metric, tml_text_of(word));
}

/** "NAME_group" is a node with its children, and reaches a group that has a metric's name. */
static bool matches_family(const struct tml_metric *metric, const char *word)
{
	const char *suffix = strrchr(word, '_');
	if (!suffix || strcasecmp(suffix, "_group") != 0)
		return false;
	struct tml_text name = { word, (size_t)(suffix - word) };
	return is_in_group(metric, name) || (metric->level && is_called(metric, name)) ||
	       (metric->parent && is_called(metric->parent, name));
}

static bool matches_glob(const struct tml_metric *metric, const char *word)
{
	return fnmatch(word, metric->name, FNM_CASEFOLD) == 0;
}

/** The first reading under which a word matches anything is what it means. */
static bool (*const readings[])(const struct tml_metric *, const char *) = {
	matches_name, matches_level, matches_group, matches_family, matches_glob,
};

static struct tml_error *add_matches(const struct tml_metric_library *library, size_t reading,
				     const char *word, struct tml_metric_choices *choices)
{
	for (size_t i = 0; i < library->count; i++) {
		const struct tml_metric_file *file = &library->files[i];
		for (size_t j = 0; j < file->count; j++) {
			struct tml_metric_choice choice = { &file->metrics[j],
							    readings[reading] == matches_name };
			if (readings[reading](choice.metric, word) &&
			    !is_shadowed(library, choice.metric) &&
			    !tml_vec_push(&choices->list, choice))
				return tml_error_nomem();
		}
	}
	return NULL;
}

static void offer_groups(struct tml_suggestion *suggestion, const struct tml_metric *metric,
			 struct tml_arena *arena)
{
	const char *rest = metric->groups;
	for (struct tml_text group; (group = next_item(&rest, ";")).size;) {
		const char *copy = tml_arena_copy(arena, group.data, group.size);
		if (copy)
			tml_suggestion_offer(suggestion, copy);
	}
}

static struct tml_error *unknown(const struct tml_metric_library *library, const char *word)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_suggestion suggestion = { .typed = word };
	for (size_t i = 0; i < library->count; i++) {
		for (size_t j = 0; j < library->files[i].count; j++) {
			const struct tml_metric *metric = &library->files[i].metrics[j];
			tml_suggestion_offer(&suggestion, metric->name);
			offer_groups(&suggestion, metric, &arena);
			if (metric->level == 1)
				tml_suggestion_offer(&suggestion, "TopdownL1");
		}
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_QUERY, "no metric or group is called '%s'", word);
	return tml_suggestion_add(&suggestion, err, "'tracemill pmu metrics' lists them");
}

static struct tml_error *choose_by(const struct tml_metric_library *library, struct tml_text item,
				   struct tml_metric_choices *choices)
{
	TML_AUTO_FREE char *word = strndup(item.data, item.size);
	if (!word)
		return tml_error_nomem();
	size_t before = choices->list.count;
	for (size_t i = 0; i < TML_COUNT(readings) && choices->list.count == before; i++)
		TML_TRY(add_matches(library, i, word, choices));
	return choices->list.count == before ? unknown(library, word) : NULL;
}

static int compare_choices(const void *left, const void *right)
{
	const struct tml_metric *a = ((const struct tml_metric_choice *)left)->metric;
	const struct tml_metric *b = ((const struct tml_metric_choice *)right)->metric;
	return a->file != b->file ? TML_COMPARE(a->file, b->file) : TML_COMPARE(a->rank, b->rank);
}

static void sort_and_merge(struct tml_metric_choices *choices)
{
	tml_vec_sort(&choices->list, compare_choices);
	struct tml_metric_choice *kept = choices->list.data;
	size_t count = 0;
	tml_vec_each(choice, &choices->list) {
		if (count && kept[count - 1].metric == choice->metric)
			kept[count - 1].is_named |= choice->is_named;
		else
			kept[count++] = *choice;
	}
	choices->list.count = count;
}

struct tml_error *tml_metrics_choose(const struct tml_metric_library *library, const char *words,
				     struct tml_metric_choices *choices)
{
	struct tml_text item = next_item(&words, ",");
	if (!item.size)
		return unknown(library, "");
	for (; item.size; item = next_item(&words, ",")) {
		TML_TRY(choose_by(library, item, choices));
		sort_and_merge(choices);
	}
	return NULL;
}
