#include "chart/chart.h"

#include "chart/build/record.h"

static void drop_chart(struct tml_chart **chart)
{
	tml_chart_close(*chart);
}

struct tml_error *tml_chart_open(struct tml_source *source, struct tml_chart **ret)
{
	TML_AUTO(drop_chart) struct tml_chart *chart = calloc(1, sizeof(*chart));
	if (!chart || !(chart->guide = tml_pyramid_guide_new()))
		return tml_error_nomem();
	TML_TRY(tml_chart_part(source, &chart->part));
	TML_TRY(tml_state_index_open(&chart->index, source, &chart->part));
	TML_TRY(tml_legend_load(chart->index.history, &chart->legend));
	TML_TRY(tml_chart_sum_subtrees(chart));
	if (chart->subtrees[TML_SPANS_ROW].child_count) {
		struct tml_bounds bounds;
		TML_TRY(tml_source_bounds(source, &bounds));
		chart->origin_ns = bounds.first_ns;
		TML_TRY(tml_span_store_open(&chart->spans, source));
	}
	*ret = TML_TAKE(chart);
	return NULL;
}

void tml_chart_close(struct tml_chart *chart)
{
	if (!chart)
		return;
	free((char *)chart->listing.spec.search);
	tml_vec_deinit(&chart->listing.rows);
	tml_span_store_close(&chart->spans);
	tml_vec_deinit(&chart->lossy_cpus);
	free(chart->subtrees);
	free(chart->guide);
	tml_legend_deinit(&chart->legend);
	tml_state_index_close(&chart->index);
	free(chart);
}

const char *tml_chart_name(const struct tml_chart *chart, uint32_t name)
{
	const struct tml_intern *names = &chart->index.names;
	return tml_intern_text(names, name <= names->texts.count ? name : 0).data;
}

static void put_thread(const struct tml_chart *chart, uint32_t name, int32_t tid,
		       struct tml_buf *out)
{
	tml_buf_puts(out, name ? tml_chart_name(chart, name) : "thread");
	if (tid == TML_UNKNOWN_ID)
		return;
	tml_buf_putc(out, ' ');
	tml_buf_put_int(out, tid);
}

void tml_chart_put_label(const struct tml_chart *chart, uint32_t row, struct tml_buf *out)
{
	static const char *const fixed[TML_FIXED_ROW_COUNT] = {
		"",	      "Losses", "CPUs",	     "Spans",	"Counters",
		"Interrupts", "Events", "Processes", "Threads",
	};
	const struct tml_row *self = tml_chart_row(chart, row);
	if (self->type == TML_ROW_THREAD || self->type == TML_ROW_SPANS) {
		put_thread(chart, self->name, self->tid, out);
		return;
	}
	tml_buf_puts(out,
		     row < TML_FIXED_ROW_COUNT ? fixed[row] : tml_chart_name(chart, self->name));
	if (self->cpu != TML_UNKNOWN_ID) {
		const char *lead = self->type == TML_ROW_LOSSES ? "losses, "
				   : self->name			? ", "
								: "";
		tml_buf_printf(out, "%sCPU %d", lead, self->cpu);
	}
	if (self->tid != TML_UNKNOWN_ID) {
		uint32_t holder = tml_legend_holder(&chart->legend, self->tid, self->since_ns);
		tml_buf_puts(out, ", ");
		put_thread(chart, tml_chart_row(chart, holder)->name, self->tid, out);
	}
}

void tml_chart_put_caption(const struct tml_chart *chart, uint32_t row, struct tml_look look,
			   struct tml_buf *out)
{
	if (tml_chart_row(chart, row)->type == TML_ROW_CPU && look.style == TML_STYLE_NAMED)
		put_thread(chart, look.name, tml_chart_row(chart, look.number)->tid, out);
	else
		tml_buf_puts(out, tml_chart_name(chart, look.name));
}

const char *tml_style_name(unsigned style)
{
	static const char *const names[TML_STYLE_COUNT] = {
		[TML_THREAD_NONE] = "unknown",
		[TML_THREAD_UNKNOWN] = "unknown",
		[TML_THREAD_BLOCKED] = "blocked",
		[TML_THREAD_USER] = "user",
		[TML_THREAD_SYSCALL] = "syscall",
		[TML_THREAD_INTERRUPTED] = "interrupted",
		[TML_THREAD_RUNNABLE] = "runnable",
		[TML_THREAD_WAITING] = "blocked",
		[TML_THREAD_FORKED] = "unknown", // the state dump says so of running threads too
		[TML_STYLE_IRQ] = "irq",
		[TML_STYLE_SOFTIRQ] = "softirq",
		[TML_STYLE_NAMED] = "named",
		[TML_STYLE_LOST] = "lost",
	};
	return names[style];
}

/** A main lane is drawn even if it is empty, so that the others keep their meaning. */
static size_t first_extra_lane(const struct tml_chart *chart, uint32_t row)
{
	return tml_legend_seek_lane(&chart->legend, tml_lane_key(row, TML_SLOT_MAIN + 1));
}

size_t tml_chart_lane_count(const struct tml_chart *chart, uint32_t row)
{
	if (tml_chart_row(chart, row)->type == TML_ROW_GROUP)
		return 0;
	return 1 + tml_legend_seek_lane(&chart->legend, tml_lane_key(row, TML_MAX_LANES)) -
	       first_extra_lane(chart, row);
}

struct tml_pyramid tml_chart_lane(const struct tml_chart *chart, uint32_t row, size_t lane)
{
	if (lane >= tml_chart_lane_count(chart, row))
		return (struct tml_pyramid){ .history = chart->index.history };
	uint64_t key = lane ? chart->legend.lanes.data[first_extra_lane(chart, row) + lane - 1].key
			    : TML_SLOT_MAIN;
	return tml_chart_slot(chart, row, tml_lane_slot(key));
}

struct tml_pyramid tml_chart_slot(const struct tml_chart *chart, uint32_t row, enum tml_slot slot)
{
	const struct tml_legend *legend = &chart->legend;
	uint64_t key = tml_lane_key(row, slot);
	size_t index = tml_legend_seek_lane(legend, key);
	struct tml_pyramid pyramid = { chart->index.history, tml_lane_kind(legend, key),
				       .guide = chart->guide };
	if (index < legend->lanes.count && legend->lanes.data[index].key == key)
		pyramid.root = legend->lanes.data[index].root;
	return pyramid;
}
