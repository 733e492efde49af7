#include "kernel/why/summary.h"

#include <inttypes.h>

#include "base/mishap.h"
#include "base/units.h"
#include "kernel/needs.h"
#include "kernel/tables.h"

enum {
	LONGEST_COUNT = 5,
	MAX_LEVELS = 8,	   // of waits in the tree; a longer chain skips to its last
	LEAST_PERCENT = 2, // of a line of its own
};

const struct tml_column tml_chain_columns[] = {
	{ "duration_ns", TML_COLUMN_DURATION, 0, "of this line, which includes those under it" },
	{ "percent", TML_COLUMN_PERCENT, 0, "of the path" },
	{ "chain", TML_COLUMN_TEXT, 0, "who did what" },
	{ "level", TML_COLUMN_ID, TML_COLUMN_DETAIL, "it is indented by two spaces for each" },
	{ "tid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "who that was" },
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "of its longest unbroken stretch" },
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "of that stretch" },
};

/** What a thread did: wait for a waker or behind a holder, or spend a segment. It has no padding.
 */
struct deed {
	const char *call, *object, *cause, *span;
	uint32_t parent; // the wait that it is part of, or 0
	uint32_t thread, waker;
	int32_t holder_tid;
	uint16_t state, is_unborn;
	uint16_t is_holder; // it tells who had the CPU that its parent waited for
	uint16_t is_remote; // threads between it and its parent are left out
};

struct node {
	const struct deed *deed;
	uint32_t id;
	uint64_t ns;
	struct tml_link doer, waker;	  // as they were last called
	struct tml_range latest, longest; // of its unbroken stretches
};

struct tree {
	struct tml_intern deeds;
	TML_VEC(struct node) nodes; // by id less 1, until they are sorted
	uint64_t total_ns;
	struct tml_buf line;
};

static void tree_deinit(struct tree *tree)
{
	tml_intern_deinit(&tree->deeds);
	tml_vec_deinit(&tree->nodes);
	tml_buf_deinit(&tree->line);
}

static uint64_t duration_of(const struct tml_segment *segment)
{
	return tml_elapsed(segment->start_ns, segment->end_ns);
}

static void extend(struct node *node, const struct tml_segment *segment)
{
	struct tml_range *latest = &node->latest, *longest = &node->longest;
	if (!node->ns || latest->end_ns != segment->start_ns)
		latest->begin_ns = segment->start_ns;
	latest->end_ns = segment->end_ns;
	if (tml_elapsed(latest->begin_ns, latest->end_ns) >
	    tml_elapsed(longest->begin_ns, longest->end_ns))
		*longest = *latest;
	node->ns += duration_of(segment);
}

/** Returns NULL if memory is short. */
static struct node *charge(struct tree *tree, struct deed deed, const struct tml_link *doer,
			   const struct tml_segment *segment)
{
	deed.thread = doer->thread;
	deed.call = doer->call;
	deed.object = doer->object;
	deed.is_unborn = doer->is_unborn;
	uint32_t id = tml_intern_add(&tree->deeds, TML_BYTES_OF(deed));
	if (!id || !tml_vec_cover(&tree->nodes, id - 1))
		return NULL;
	struct node *node = &tree->nodes.data[id - 1];
	node->deed = tml_intern_record(&tree->deeds, id);
	node->id = id;
	node->doer = *doer;
	extend(node, segment);
	return node;
}

/** Waits for a CPU share a line, whatever the call. Those who had the CPU come under it. */
static bool add_queuing(struct tree *tree, struct deed deed, const struct tml_segment *segment)
{
	struct tml_link doer = segment->link;
	doer.call = doer.object = NULL;
	const struct node *node = charge(tree, deed, &doer, segment);
	if (!node || !(segment->holder_tid || segment->cause)) // an idle CPU has only a name
		return node;
	deed = (struct deed){ .cause = segment->holder_tid ? segment->cause : NULL,
			      .parent = node->id,
			      .holder_tid = segment->holder_tid,
			      .is_holder = true };
	return charge(tree, deed, &doer, segment);
}

static bool add_segment(struct tree *tree, const struct tml_link *chain,
			const struct tml_segment *segment)
{
	uint32_t parent = 0;
	for (size_t level = 0; level < TML_MIN(segment->depth, (size_t)MAX_LEVELS); level++) {
		const struct deed wait = { .parent = parent, .waker = chain[level + 1].thread };
		struct node *node = charge(tree, wait, &chain[level], segment);
		if (!node)
			return false;
		node->waker = chain[level + 1];
		parent = node->id;
	}
	bool needs_cause =
		segment->state == TML_PATH_UNKNOWN || segment->state == TML_PATH_INTERRUPT;
	const struct deed deed = { .cause = needs_cause ? segment->cause : NULL,
				   .span = segment->span,
				   .parent = parent,
				   .state = segment->state,
				   .is_remote = segment->depth > MAX_LEVELS };
	if (segment->state == TML_PATH_RUNNABLE)
		return add_queuing(tree, deed, segment);
	return charge(tree, deed, &segment->link, segment);
}

static void put_thread(struct tml_buf *line, const char *name, int32_t tid)
{
	tml_buf_printf(line, "%s (%" PRId32 ")", name ? name : "?", tid);
}

static void put_clause(struct tml_buf *line, const char *before, const char *text)
{
	if (text)
		tml_buf_printf(line, "%s%s", before, text);
}

void tml_put_wait_site(struct tml_buf *line, struct tml_text call, struct tml_text object)
{
	bool is_implied = object.size && tml_text_is(call, "futex");
	if (call.size && !is_implied)
		tml_buf_printf(line, " in %.*s", (int)call.size, call.data);
	if (object.size)
		tml_buf_printf(line, " on %.*s", (int)object.size, object.data);
}

static void put_deed(struct tml_buf *line, const struct node *node)
{
	static const char *const verbs[TML_PATH_STATE_COUNT] = {
		[TML_PATH_UNKNOWN] = " is not accounted for",
		[TML_PATH_RUNNING] = " ran",
		[TML_PATH_RUNNABLE] = " waited for a CPU",
		[TML_PATH_TIMER] = " waited for a timer",
		[TML_PATH_DISK] = " waited for a disk",
		[TML_PATH_NETWORK] = " waited for the network",
		[TML_PATH_INTERRUPT] = " waited for an interrupt",
	};
	const struct deed *deed = node->deed;
	if (deed->is_holder) {
		tml_buf_puts(line, deed->holder_tid ? "behind " : "while that CPU was idle");
		if (deed->holder_tid)
			put_thread(line, deed->cause, deed->holder_tid);
		return;
	}
	tml_buf_puts(line, deed->is_remote ? "further on, " : "");
	put_thread(line, node->doer.name, node->doer.tid);
	if (deed->waker) {
		tml_buf_puts(line, deed->is_unborn ? " was yet to be forked by " : " waited for ");
		put_thread(line, node->waker.name, node->waker.tid);
	} else {
		tml_buf_puts(line, verbs[deed->state]);
	}
	tml_put_wait_site(line, tml_text_of(deed->call ? deed->call : ""),
			  tml_text_of(deed->object ? deed->object : ""));
	put_clause(line, ", during ", deed->span);
	put_clause(line, ": ", deed->cause);
}

static void begin_line(struct tree *tree, int level)
{
	tree->line.size = 0;
	tml_buf_printf(&tree->line, "%*s", 2 * level, "");
}

/** @param node NULL for a line that sums several. */
static void end_line(struct tree *tree, int level, uint64_t ns, const struct node *node,
		     struct tml_rows *rows)
{
	const struct tml_cell row[TML_CHAIN_COLUMN_COUNT] = {
		tml_cell_uint(ns),
		tml_cell_real(100 * (double)ns / (double)tree->total_ns),
		tml_rows_copy(rows, tml_buf_text(&tree->line)),
		tml_cell_int(level),
		node ? tml_cell_int(node->doer.tid) : TML_NULL_CELL,
		node ? tml_cell_time(node->longest.begin_ns) : TML_NULL_CELL,
		node ? tml_cell_time(node->longest.end_ns) : TML_NULL_CELL,
	};
	tml_rows_add(rows, row);
}

static bool is_notable(const struct tree *tree, uint64_t ns)
{
	return (unsigned __int128)ns * 100 >= (unsigned __int128)tree->total_ns * LEAST_PERCENT;
}

/** It recurses little more than MAX_LEVELS deep. */
static void add_lines(struct tree *tree, uint32_t parent, int level, struct tml_rows *rows)
{
	uint64_t rest_ns = 0, rest_count = 0;
	tml_vec_each(node, &tree->nodes) {
		if (node->deed->parent != parent)
			continue;
		if (!is_notable(tree, node->ns)) {
			rest_ns += node->ns;
			rest_count++;
			continue;
		}
		begin_line(tree, level);
		put_deed(&tree->line, node);
		end_line(tree, level, node->ns, node, rows);
		add_lines(tree, node->id, level + 1, rows);
	}
	if (!is_notable(tree, rest_ns))
		return;
	begin_line(tree, level);
	tml_buf_printf(&tree->line, "(%s parts of under %d%% each)",
		       tml_count_label(rest_count).text, LEAST_PERCENT);
	end_line(tree, level, rest_ns, NULL, rows);
}

static int compare_nodes(const void *left, const void *right)
{
	const struct node *a = left, *b = right;
	return a->ns != b->ns ? TML_COMPARE(b->ns, a->ns) : TML_COMPARE(a->id, b->id);
}

static void keep_if_long(struct tml_segment *longest, struct tml_segment segment)
{
	for (size_t i = 0; i < LONGEST_COUNT; i++) {
		if (duration_of(&segment) > duration_of(&longest[i])) {
			memmove(&longest[i + 1], &longest[i],
				(LONGEST_COUNT - 1 - i) * sizeof(segment));
			longest[i] = segment;
			return;
		}
	}
}

static void rank_states(struct tml_path_summary *summary)
{
	const uint64_t *ns_in = summary->ns_in;
	for (enum tml_path_state state = 0; state < TML_PATH_STATE_COUNT; state++) {
		size_t rank = 0;
		for (enum tml_path_state other = 0; other < TML_PATH_STATE_COUNT; other++)
			rank += ns_in[other] > ns_in[state] ||
				(ns_in[other] == ns_in[state] && other < state);
		summary->ranking[rank] = state;
	}
}

static struct tml_error *summarize(struct tml_path *path, struct tml_path_summary *ret)
{
	*ret = (struct tml_path_summary){ .chain.width = TML_CHAIN_COLUMN_COUNT,
					  .longest.width = tml_critical_path_table.column_count };
	TML_AUTO(tree_deinit)
	struct tree tree = { .total_ns = tml_elapsed(path->range.begin_ns, path->range.end_ns) };
	struct tml_segment longest[LONGEST_COUNT] = { 0 };
	while (!tml_path_is_done(path)) {
		struct tml_segment segment;
		TML_TRY(tml_path_next(path, &segment));
		ret->ns_in[segment.state] += duration_of(&segment);
		keep_if_long(longest, segment);
		if (!add_segment(&tree, path->chain.data, &segment))
			return tml_error_nomem();
	}
	rank_states(ret);
	ret->name = path->chain.data[0].name;
	for (size_t i = 0; i < LONGEST_COUNT && duration_of(&longest[i]); i++)
		tml_segment_add_row(&ret->longest, &longest[i]);
	tml_vec_sort(&tree.nodes, compare_nodes);
	add_lines(&tree, 0, 0, &ret->chain);
	return ret->chain.failed || ret->longest.failed ? tml_error_nomem()
							: tml_buf_check(&tree.line);
}

/** Consumes @p lack, which may be NULL. */
static struct tml_error *add_gap(struct tml_path_summary *summary, const char *effect,
				 struct tml_error *lack)
{
	if (!lack || tml_is_mishap(lack))
		return lack;
	summary->gaps[summary->gap_count++] = (struct tml_path_gap){ effect, lack };
	return NULL;
}

struct tml_error *tml_explain(struct tml_source *source, const struct tml_request *request,
			      bool wants_spans, struct tml_explanation *ret)
{
	TML_TRY(tml_path_open(&ret->path, source, request, wants_spans));
	TML_TRY(summarize(&ret->path, &ret->summary));
	TML_TRY(add_gap(&ret->summary, "No wait shows its system call:", tml_check_calls(source)));
	if (ret->summary.ns_in[TML_PATH_INTERRUPT])
		TML_TRY(add_gap(&ret->summary,
				"An interrupt may be a timer, a disk or the network:",
				tml_check_interrupts(source)));
	return NULL;
}

void tml_explanation_deinit(struct tml_explanation *explanation)
{
	for (size_t i = 0; i < explanation->summary.gap_count; i++)
		tml_error_destroy(explanation->summary.gaps[i].lack);
	tml_rows_deinit(&explanation->summary.chain);
	tml_rows_deinit(&explanation->summary.longest);
	tml_path_close(&explanation->path);
}
