#include "profile/tables/common.h"

enum {
	BATCH_ROWS = 1024
};

static const struct tml_column columns[] = {
	{ "stack", TML_COLUMN_ID, TML_COLUMN_KEY, "its number in this input" },
	{ "caller", TML_COLUMN_ID, 0, "the stack without its innermost frame" },
	{ "depth", TML_COLUMN_ID, 0, "how many callers it has" },
	{ "function", TML_COLUMN_TEXT, 0, "that of its innermost frame" },
	{ "module", TML_COLUMN_TEXT, 0, "the binary that has the function" },
	{ "file", TML_COLUMN_TEXT, 0, "where the frame had reached, or else the function starts" },
	{ "line", TML_COLUMN_ID, 0, "the line there" },
};

struct stacks_cursor {
	struct tml_cursor cursor;
	const struct tml_stacks *stacks;
	size_t yielded;
	uint32_t depths[]; // by id less one
};

static void add_row(struct stacks_cursor *self, uint32_t id, struct tml_rows *rows)
{
	const struct tml_stacks *stacks = self->stacks;
	struct tml_stack stack = tml_stacks_node(stacks, id);
	const struct tml_frame *frame = tml_stacks_frame(stacks, stack.frame);
	const struct tml_function *function = tml_stacks_function(stacks, frame->function);
	uint32_t line = frame->line ? frame->line : function->line;
	self->depths[id - 1] = stack.caller ? self->depths[stack.caller - 1] + 1 : 0;
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_int(id),
		tml_cell_if(stack.caller, tml_cell_int(stack.caller)),
		tml_cell_int(self->depths[id - 1]),
		tml_cell_name(&stacks->names, function->name),
		tml_cell_name(&stacks->names, function->module),
		tml_cell_name(&stacks->names, frame->file ? frame->file : function->file),
		tml_cell_if(line, tml_cell_int(line)),
	};
	tml_rows_add(rows, row);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct stacks_cursor *self = (struct stacks_cursor *)cursor;
	for (size_t i = 0; i < BATCH_ROWS && self->yielded < self->stacks->nodes.count; i++)
		add_row(self, (uint32_t)++self->yielded, rows);
	cursor->done = self->yielded == self->stacks->nodes.count;
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	free(cursor);
}

static struct tml_error *open_stacks(struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	(void)request;
	const struct tml_stacks *stacks = &source->profile->stacks;
	struct stacks_cursor *self =
		calloc(1, sizeof(*self) + stacks->nodes.count * sizeof(*self->depths));
	if (!self)
		return tml_error_nomem();
	self->cursor = (struct tml_cursor){ columns, TML_COUNT(columns), fill, .destroy = destroy };
	self->stacks = stacks;
	*ret = &self->cursor;
	return NULL;
}

const struct tml_table tml_stacks_table = {
	.name = "stacks",
	.doc = "the call tree of all samples, whatever the filters: each stack and its caller",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_OF_SAMPLES,
	.open = open_stacks,
};
