#include "pmu/metrics/file.h"

#include <ctype.h>

#include "base/content.h"

#define REMEDY "; mend the file, or fetch it again"

enum {
	MAX_NAME_SIZE = 256
};

struct folded {
	char data[MAX_NAME_SIZE];
};

/** Empty if @p name is too long. */
static struct tml_text fold(const char *name, struct folded *room)
{
	size_t size = strlen(name);
	if (size > sizeof(room->data))
		size = 0;
	for (size_t i = 0; i < size; i++)
		room->data[i] = (char)tolower((unsigned char)name[i]);
	return (struct tml_text){ room->data, size };
}

static struct tml_metric *index_find(const struct tml_metric_index *index, const char *name)
{
	struct folded room;
	struct tml_text key = fold(name, &room);
	uint32_t id = key.size ? tml_intern_find(&index->names, key) : 0;
	return id ? index->metrics.data[id - 1] : NULL;
}

static struct tml_error *index_add(struct tml_metric_index *index, const char *name,
				   struct tml_metric *metric)
{
	struct folded room;
	struct tml_text key = fold(name, &room);
	if (!key.size)
		return tml_metric_error(metric, metric->json,
					"a name is longer than %d bytes; shorten it",
					MAX_NAME_SIZE);
	const struct tml_metric *other = index_find(index, name);
	if (other)
		return tml_metric_error(
			metric, metric->json, "the name %s is taken on line %zu; rename one", name,
			tml_document_line(&other->file->document, other->json->offset));
	bool is_added = tml_intern_add(&index->names, key) && tml_vec_push(&index->metrics, metric);
	return is_added ? NULL : tml_error_nomem();
}

static void index_deinit(struct tml_metric_index *index)
{
	tml_intern_deinit(&index->names);
	tml_vec_deinit(&index->metrics);
}

struct tml_error *tml_metric_error(const struct tml_metric *metric, const struct tml_json *place,
				   const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(TML_ERROR_FORMAT, format, args);
	va_end(args);
	if (metric->name)
		err = tml_error_prefix(err, "metric %.*s: ", MAX_NAME_SIZE, metric->name);
	const struct tml_document *document = &metric->file->document;
	return tml_error_prefix(err, "%s: line %zu: ", document->path,
				tml_document_line(document, place->offset));
}

struct tml_error *tml_metric_member(const struct tml_metric *metric, const struct tml_json *object,
				    const char *key, enum tml_json_kind kind,
				    const struct tml_json **ret)
{
	const struct tml_json *member = tml_json_get(object, key);
	*ret = member && member->kind == kind ? member : NULL;
	if (*ret || !member || member->kind == TML_JSON_NULL)
		return NULL;
	return tml_metric_error(metric, member, "%s is %s, and not %s" REMEDY, key,
				tml_json_kind_name(member->kind), tml_json_kind_name(kind));
}

struct tml_error *tml_metric_string(const struct tml_metric *metric, const struct tml_json *object,
				    const char *key, const char **ret)
{
	const struct tml_json *member = NULL;
	*ret = "";
	TML_TRY(tml_metric_member(metric, object, key, TML_JSON_STRING, &member));
	if (!member)
		return NULL;
	if (strlen(member->text.data) != member->text.size)
		return tml_metric_error(metric, member, "%s holds a NUL" REMEDY, key);
	*ret = member->text.data;
	return NULL;
}

static struct tml_error *read_metric(struct tml_metric_file *file, struct tml_metric *metric)
{
	const struct tml_json *json = metric->json;
	const char *name, *legacy_name, *category, *resolutions;
	TML_TRY(tml_metric_string(metric, json, "MetricName", &name));
	if (!*name)
		return tml_metric_error(metric, json, "a metric has no MetricName" REMEDY);
	metric->name = name;
	TML_TRY(tml_metric_string(metric, json, "LegacyName", &legacy_name));
	TML_TRY(tml_metric_string(metric, json, "BriefDescription", &metric->description));
	TML_TRY(tml_metric_string(metric, json, "UnitOfMeasure", &metric->unit));
	TML_TRY(tml_metric_string(metric, json, "MetricGroup", &metric->groups));
	TML_TRY(tml_metric_string(metric, json, "Category", &category));
	TML_TRY(tml_metric_string(metric, json, "ResolutionLevels", &resolutions));
	metric->is_tma = strcmp(category, "TMA") == 0;
	metric->is_per_core = strstr(resolutions, "CORE") && !strstr(resolutions, "THREAD");
	TML_TRY(index_add(&file->by_name, name, metric));
	return *legacy_name ? index_add(&file->by_legacy_name, legacy_name, metric) : NULL;
}

/** @param latest The last metric so far that states each level. */
static struct tml_error *find_parent(struct tml_metric_file *file, struct tml_metric *metric,
				     const struct tml_metric **latest)
{
	const char *name;
	const struct tml_json *level = NULL;
	TML_TRY(tml_metric_string(metric, metric->json, "ParentCategory", &name));
	TML_TRY(tml_metric_member(metric, metric->json, "Level", TML_JSON_INTEGER, &level));
	if (level && level->integer.bits - 1 < TML_METRIC_MAX_LEVEL) {
		// HBM_Bound names no parent, but stands in its place in the tree.
		metric->parent = latest[level->integer.bits - 1];
		latest[level->integer.bits] = metric;
	}
	if (*name && !(metric->parent = tml_metric_file_find(file, name)))
		return tml_metric_error(metric, tml_json_get(metric->json, "ParentCategory"),
					"its parent %s is not in the file" REMEDY, name);
	return NULL;
}

/** While ranks are given out. */
struct subtree {
	unsigned depth;
	uint32_t size, next_rank;
};

static struct tml_error *measure_subtrees(struct tml_metric_file *file, struct subtree *subtrees)
{
	for (size_t i = 0; i < file->count; i++) {
		const struct tml_metric *metric = &file->metrics[i];
		for (const struct tml_metric *above = metric; above; above = above->parent) {
			subtrees[above - file->metrics].size++;
			if (++subtrees[i].depth > TML_METRIC_MAX_LEVEL)
				return tml_metric_error(
					metric, metric->json,
					"its parents form a loop, or more than %d levels" REMEDY,
					TML_METRIC_MAX_LEVEL);
		}
	}
	return NULL;
}

static void rank_level(struct tml_metric_file *file, struct subtree *subtrees, unsigned level)
{
	uint32_t next_root_rank = 0;
	for (size_t i = 0; i < file->count; i++) {
		struct tml_metric *metric = &file->metrics[i];
		if (subtrees[i].depth != level)
			continue;
		uint32_t *next = metric->parent
					 ? &subtrees[metric->parent - file->metrics].next_rank
					 : &next_root_rank;
		metric->rank = *next;
		metric->level = metric->parent || subtrees[i].size > 1 ? level : 0;
		*next += subtrees[i].size;
		subtrees[i].next_rank = metric->rank + 1;
	}
}

static struct tml_error *build_tree(struct tml_metric_file *file)
{
	const struct tml_metric *latest[TML_METRIC_MAX_LEVEL + 1] = { 0 };
	for (size_t i = 0; i < file->count; i++)
		TML_TRY(find_parent(file, &file->metrics[i], latest));
	TML_AUTO_FREE struct subtree *subtrees = calloc(file->count + 1, sizeof(*subtrees));
	if (!subtrees)
		return tml_error_nomem();
	TML_TRY(measure_subtrees(file, subtrees));
	for (unsigned level = 1; level <= TML_METRIC_MAX_LEVEL; level++)
		rank_level(file, subtrees, level);
	return NULL;
}

struct tml_error *tml_metric_file_parse(struct tml_document document, struct tml_metric_file *ret)
{
	ret->document = document;
	struct tml_json *root = NULL;
	struct tml_error *err =
		tml_json_parse(&document, 0, document.text.size, &ret->arena, &root);
	if (err)
		return tml_error_suffix(err, REMEDY);
	const struct tml_json *list = tml_json_get(root, "Metrics");
	if (!list || list->kind != TML_JSON_ARRAY || !list->count)
		return tml_document_error(&document, (list ? list : root)->offset, TML_ERROR_FORMAT,
					  "it has no Metrics; name a metric file in "
					  "the layout of Intel's perfmon");
	ret->metrics = tml_arena_array(&ret->arena, list->count, sizeof(*ret->metrics));
	if (!ret->metrics)
		return tml_error_nomem();
	for (const struct tml_json *json = list->first; json; json = json->next) {
		struct tml_metric *metric = &ret->metrics[ret->count++];
		*metric = (struct tml_metric){ .file = ret, .json = json };
		TML_TRY(read_metric(ret, metric));
	}
	return build_tree(ret);
}

struct tml_error *tml_metric_file_load(const char *path, struct tml_metric_file *ret)
{
	TML_TRY(tml_content_load(path, TML_METRIC_FILE_MAX_MIB, &ret->content));
	return tml_metric_file_parse((struct tml_document){ path, tml_buf_text(&ret->content) },
				     ret);
}

const struct tml_metric *tml_metric_file_find(const struct tml_metric_file *file, const char *name)
{
	const struct tml_metric *metric = index_find(&file->by_name, name);
	return metric ? metric : index_find(&file->by_legacy_name, name);
}

void tml_metric_file_deinit(struct tml_metric_file *file)
{
	index_deinit(&file->by_name);
	index_deinit(&file->by_legacy_name);
	tml_buf_deinit(&file->content);
	tml_arena_deinit(&file->arena);
}
