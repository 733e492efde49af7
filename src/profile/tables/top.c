#include "profile/groups.h"
#include "profile/tables/common.h"

enum {
	SELF,
	SELF_PERCENT,
	TOTAL,
	TOTAL_PERCENT,
	HITS,
	FUNCTION,
	MODULE,
	FILE_NAME,
	LINE,
	COLUMN,
	PID,
	TID,
	COMM,
	WIDTH,
};

static const struct tml_column columns[WIDTH] = {
	{ "self", TML_COLUMN_AMOUNT, 0, "the weight of the samples that were taken in it" },
	{ "self_percent", TML_COLUMN_PERCENT, 0, "that, of all selected samples" },
	{ "total", TML_COLUMN_AMOUNT, 0, "the weight of those with it on their stack, each once" },
	{ "total_percent", TML_COLUMN_PERCENT, 0, "that, of all selected samples" },
	{ "hits", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "how many samples were taken in it" },
	{ "function", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its name, as the profile has it" },
	{ "module", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its binary" },
	{ "file", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its source file or URL" },
	{ "line", TML_COLUMN_ID, TML_COLUMN_KEY, "where it is defined; by line, the line reached" },
	{ "column", TML_COLUMN_ID, TML_COLUMN_KEY | TML_COLUMN_DETAIL,
	  "where in that line, from 1" },
	{ "pid", TML_COLUMN_ID, TML_COLUMN_KEY, "by thread: its process" },
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "by thread: its id" },
	{ "comm", TML_COLUMN_TEXT, TML_COLUMN_KEY, "by thread: its name at the time" },
};

enum {
	BY_THREAD = TML_BY_MODULE + 1
};

static const char *const groupings[] = { "function", "line", "file", "module", "thread", NULL };

/** Each grouping has the columns before FUNCTION, and these. */
static const struct {
	size_t first, last;
} shapes[] = {
	[TML_BY_FUNCTION] = { FUNCTION, COLUMN },
	[TML_BY_LINE] = { FUNCTION, COLUMN },
	[TML_BY_FILE] = { FILE_NAME, FILE_NAME },
	[TML_BY_MODULE] = { MODULE, MODULE },
	[BY_THREAD] = { PID, COMM },
};

static unsigned grouping_of(const struct tml_request *request)
{
	unsigned by = 0;
	while (request->by && strcmp(request->by, groupings[by]) != 0)
		by++;
	return by;
}

struct sheet {
	const struct tml_profile *profile;
	const struct tml_measure *measure;
	__int128 whole;
	unsigned by;
	struct tml_rows *rows;
};

/** @p row has the cells from FUNCTION on. */
static void add_row(const struct sheet *sheet, const struct tml_group *group, struct tml_cell *row)
{
	row[SELF] = tml_measure_cell(sheet->measure, group->self);
	row[SELF_PERCENT] = tml_cell_percent(group->self, sheet->whole);
	if (!tml_profile_is_report(sheet->profile)) {
		row[TOTAL] = tml_measure_cell(sheet->measure, group->total);
		row[TOTAL_PERCENT] = tml_cell_percent(group->total, sheet->whole);
	}
	row[HITS] = tml_cell_uint(group->hits);
	memmove(row + FUNCTION, row + shapes[sheet->by].first,
		(sheet->rows->width - FUNCTION) * sizeof(*row));
	tml_rows_add(sheet->rows, row);
}

static struct tml_error *make_by_thread(struct tml_source *source,
					const struct tml_request *request, struct tml_rows *rows)
{
	const struct tml_profile *profile = source->profile;
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, source, request, request->measure));
	TML_AUTO_FREE struct tml_group *groups =
		calloc(profile->threads.texts.count + 1, sizeof(*groups));
	if (!groups)
		return tml_error_nomem();
	struct sheet sheet = { profile, weigher.measure, 0, BY_THREAD, rows };
	for (;;) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(&weigher, &sample, &weight));
		if (!sample)
			break;
		struct tml_group *group = &groups[sample->thread];
		group->total = group->self += weight;
		group->hits += sample->hits;
		sheet.whole += weight;
	}
	for (uint32_t id = 0; id <= profile->threads.texts.count; id++) {
		struct tml_sampled_thread thread = tml_profile_thread(profile, id);
		struct tml_cell row[WIDTH] = {
			[PID] = tml_cell_if(thread.pid != TML_NO_ID, tml_cell_int(thread.pid)),
			[TID] = tml_cell_if(thread.tid != TML_NO_ID, tml_cell_int(thread.tid)),
			[COMM] = tml_cell_name(&profile->stacks.names, thread.name),
		};
		if (groups[id].hits || groups[id].self)
			add_row(&sheet, &groups[id], row);
	}
	return NULL;
}

static struct tml_error *make_by_frame(struct tml_source *source, const struct tml_request *request,
				       struct tml_rows *rows)
{
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	TML_TRY(tml_tree_init(&tree, source, request, request->measure));
	const struct sheet sheet = { source->profile, tree.measure, tree.nodes[0].total,
				     grouping_of(request), rows };
	TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
	TML_TRY(tml_tree_group(&tree, sheet.by, request, &groups));
	const struct tml_intern *names = &tree.stacks->names;
	tml_vec_each(group, &groups.list) {
		const struct tml_function *key = &group->key;
		struct tml_cell row[WIDTH] = {
			[FUNCTION] = tml_cell_name(names, key->name),
			[MODULE] = tml_cell_name(names, key->module),
			[FILE_NAME] = tml_cell_name(names, key->file),
			[LINE] = tml_cell_if(key->line, tml_cell_int(key->line)),
			[COLUMN] = tml_cell_if(key->column, tml_cell_int(key->column)),
		};
		add_row(&sheet, group, row);
	}
	return NULL;
}

static struct tml_error *check_focus(const struct tml_source *source,
				     const struct tml_request *request)
{
	const char *focus = request->callers_of ? request->callers_of : request->callees_of;
	if (!focus)
		return NULL;
	if (request->callers_of && request->callees_of)
		return tml_error_new(TML_ERROR_USAGE, "give --callers or --callees, not both");
	if (grouping_of(request) == BY_THREAD)
		return tml_error_new(TML_ERROR_USAGE, "threads have no callers or callees; to see "
						      "which ran a function, use --function");
	if (tml_profile_is_report(source->profile))
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: a report has no stacks; 'tracemill report references' "
				     "shows its callers and callees",
				     source->path);
	return tml_function_check(source, focus);
}

/** Text for people leaves out the columns that this profile never fills. */
static void hide_empty_columns(const struct tml_profile *profile, struct tml_column *shown)
{
	const struct tml_stacks *stacks = &profile->stacks;
	bool has_modules = false, has_files = false;
	for (uint32_t id = 1; id <= stacks->frames.texts.count; id++) {
		const struct tml_frame *frame = tml_stacks_frame(stacks, id);
		const struct tml_function *function = tml_stacks_function(stacks, frame->function);
		has_modules |= function->module != 0;
		has_files |= function->file || frame->file;
	}
	shown[MODULE].flags |= has_modules ? 0 : TML_COLUMN_DETAIL;
	shown[FILE_NAME].flags |= has_files ? 0 : TML_COLUMN_DETAIL;
	shown[LINE].flags |= has_files ? 0 : TML_COLUMN_DETAIL;
}

static struct tml_error *open_top(struct tml_source *source, const struct tml_request *request,
				  struct tml_cursor **ret)
{
	TML_TRY(check_focus(source, request));
	unsigned by = grouping_of(request);
	size_t key_count = shapes[by].last - shapes[by].first + 1;
	struct tml_column shown[WIDTH];
	memcpy(shown, columns, sizeof(columns));
	if (shapes[by].first == FUNCTION)
		hide_empty_columns(source->profile, shown);
	memmove(shown + FUNCTION, shown + shapes[by].first, key_count * sizeof(*shown));
	const struct tml_whole_table table = { shown, FUNCTION + key_count,
					       .make = by == BY_THREAD ? make_by_thread
								       : make_by_frame };
	return tml_measured_table_open(table, source, request, ret);
}

const struct tml_table tml_top_table = {
	.name = "top",
	.doc = "where a profile's samples were taken, and under which functions",
	.columns = columns,
	.column_count = WIDTH,
	.order = "self,total,function,module,file,line,column,pid,tid",
	.groupings = groupings,
	.flags = TML_TABLE_OF_SAMPLES,
	.open = open_top,
};
