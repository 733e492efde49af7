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
	{ "self_percent", TML_COLUMN_PERCENT, 0, "that, of all selected weight, signs aside" },
	{ "total", TML_COLUMN_AMOUNT, 0, "the weight of those with it on their stack, each once" },
	{ "total_percent", TML_COLUMN_PERCENT, 0, "likewise" },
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

/** In the order of enum tml_grouping. */
static const char *const groupings[] = { "function", "line", "file", "module", "thread", NULL };

/** A table has the columns before FUNCTION, and these. */
struct shape {
	size_t first, last;
};

static struct shape shape_of(const struct tml_profile *profile, enum tml_grouping by)
{
	switch (by) {
	case TML_BY_FILE:
		return (struct shape){ tml_profile_is_report(profile) ? MODULE : FILE_NAME,
				       FILE_NAME };
	case TML_BY_MODULE:
		return (struct shape){ MODULE, MODULE };
	case TML_BY_THREAD:
		return (struct shape){ PID, COMM };
	default:
		return (struct shape){ FUNCTION, COLUMN };
	}
}

static void add_row(const struct tml_tree *tree, const struct tml_group *group, struct shape shape,
		    struct tml_rows *rows)
{
	const struct tml_profile *profile = tree->source->profile;
	const struct tml_intern *names = &tree->stacks->names;
	const struct tml_function *key = &group->key;
	struct tml_sampled_thread thread = tml_profile_thread(profile, group->thread);
	bool has_total = !tml_profile_is_report(profile);
	struct tml_cell row[WIDTH] = {
		[SELF] = tml_measure_cell(tree->measure, group->self),
		[SELF_PERCENT] = tml_cell_percent(group->self, tree->magnitude),
		[TOTAL] = tml_cell_if(has_total, tml_measure_cell(tree->measure, group->total)),
		[TOTAL_PERCENT] =
			tml_cell_if(has_total, tml_cell_percent(group->total, tree->magnitude)),
		[HITS] = tml_cell_uint(group->hits),
		[FUNCTION] = tml_cell_name(names, key->name),
		[MODULE] = tml_cell_name(names, key->module),
		[FILE_NAME] = tml_cell_name(names, key->file),
		[LINE] = tml_cell_if(key->line, tml_cell_int(key->line)),
		[COLUMN] = tml_cell_if(key->column, tml_cell_int(key->column)),
		[PID] = tml_cell_if(thread.pid != TML_NO_ID, tml_cell_int(thread.pid)),
		[TID] = tml_cell_if(thread.tid != TML_NO_ID, tml_cell_int(thread.tid)),
		[COMM] = tml_cell_name(names, (uint32_t)thread.name),
	};
	// The unattributed keeps its name, or it would pass for code of no known file or thread.
	if (shape.first != FUNCTION && key->name)
		row[shape.last] = row[FUNCTION];
	memmove(row + FUNCTION, row + shape.first, (rows->width - FUNCTION) * sizeof(*row));
	tml_rows_add(rows, row);
}

/** What any frame of a profile says. */
struct places {
	bool has_modules, has_files, has_reached_lines;
};

static struct places places_of(const struct tml_stacks *stacks)
{
	struct places places = { 0 };
	for (uint32_t id = 1; id <= stacks->frames.texts.count; id++) {
		const struct tml_frame *frame = tml_stacks_frame(stacks, id);
		const struct tml_function *function = tml_stacks_function(stacks, frame->function);
		places.has_modules |= function->module != 0;
		places.has_files |= function->file || frame->file;
		places.has_reached_lines |= frame->line != 0;
	}
	return places;
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	enum tml_grouping by = tml_request_grouping(request, groupings);
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	TML_TRY(tml_tree_init(&tree, source, request, request->measure));
	TML_AUTO(tml_vec_deinit) struct tml_groups groups = { 0 };
	TML_TRY(tml_tree_group(&tree, by, request, &groups));
	if (by == TML_BY_LINE && !places_of(tree.stacks).has_reached_lines)
		tml_warn(
			&source->options.monitor,
			"%s: its samples do not say which line they reached, so each row is a whole "
			"function",
			source->path);
	tml_vec_each(group, &groups.list)
		add_row(&tree, group, shape_of(source->profile, by), rows);
	return NULL;
}

static struct tml_error *check_focus(const struct tml_source *source,
				     const struct tml_request *request)
{
	if (!request->callers_of && !request->callees_of)
		return NULL;
	if (request->callers_of && request->callees_of)
		return tml_error_new(TML_ERROR_USAGE, "give --callers or --callees, not both");
	if (tml_request_grouping(request, groupings) == TML_BY_THREAD)
		return tml_error_new(TML_ERROR_USAGE, "threads have no callers or callees; to see "
						      "which ran a function, use --function");
	if (tml_profile_is_report(source->profile))
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: a report has no stacks; 'tracemill report references' "
				     "shows its callers and callees",
				     source->path);
	return NULL;
}

/** Text for people leaves out the columns that this profile never fills. */
static void hide_empty_columns(const struct tml_profile *profile, struct tml_column *shown)
{
	struct places places = places_of(&profile->stacks);
	shown[MODULE].flags |= places.has_modules ? 0 : TML_COLUMN_DETAIL;
	shown[FILE_NAME].flags |= places.has_files ? 0 : TML_COLUMN_DETAIL;
	shown[LINE].flags |= places.has_files ? 0 : TML_COLUMN_DETAIL;
}

static struct tml_error *open_top(struct tml_source *source, const struct tml_request *request,
				  struct tml_cursor **ret)
{
	TML_TRY(check_focus(source, request));
	struct shape shape = shape_of(source->profile, tml_request_grouping(request, groupings));
	size_t key_count = shape.last - shape.first + 1;
	struct tml_column shown[WIDTH];
	memcpy(shown, columns, sizeof(columns));
	if (shape.first == FUNCTION)
		hide_empty_columns(source->profile, shown);
	memmove(shown + FUNCTION, shown + shape.first, key_count * sizeof(*shown));
	const struct tml_whole_table table = { shown, FUNCTION + key_count, .make = make };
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
