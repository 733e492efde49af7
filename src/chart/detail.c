#include "base/units.h"
#include "chart/chart.h"
#include "kernel/spans/span.h"

struct inquiry {
	struct tml_chart *chart;
	uint32_t row;
	struct tml_piece piece;
	struct tml_detail *detail;
	struct tml_buf text; // of the next field, or of the name
};

static void inquiry_deinit(struct inquiry *self)
{
	tml_buf_deinit(&self->text);
}

static const char *take_text(struct inquiry *self)
{
	const char *text = tml_arena_strdup(&self->detail->arena, tml_buf_string(&self->text));
	self->text.failed |= !text;
	self->text.size = 0;
	return text;
}

static void add_field(struct inquiry *self, const char *label)
{
	struct tml_detail *detail = self->detail;
	detail->fields[detail->field_count].label = label;
	detail->fields[detail->field_count++].text = take_text(self);
}

/** What holds at the interval's last nanosecond in another of its row's lanes; or no style. */
static struct tml_error *look_beside(const struct inquiry *self, enum tml_slot slot,
				     struct tml_look *ret)
{
	const struct tml_pyramid lane = tml_chart_slot(self->chart, self->row, slot);
	int64_t last_ns = tml_piece_last(&self->piece);
	struct tml_piece piece;
	TML_TRY(tml_pyramid_find(&lane, (struct tml_range){ last_ns, last_ns + 1 }, 0, &piece));
	*ret = tml_look_unpack(piece.start_ns == TML_NO_TIME ? 0 : piece.shares[0].value);
	return NULL;
}

/** The wait that a wake-up begins covers the end of a sleep, and the time in the queue after it. */
static struct tml_error *add_waker(struct inquiry *self, bool is_asleep)
{
	int64_t time_ns = is_asleep ? self->piece.end_ns : self->piece.start_ns;
	const struct tml_pyramid lane = tml_chart_slot(self->chart, self->row, TML_SLOT_WOKEN);
	struct tml_piece mark;
	TML_TRY(tml_pyramid_find(&lane, (struct tml_range){ time_ns, time_ns + 1 }, 0, &mark));
	if (mark.start_ns == TML_NO_TIME)
		return NULL;
	const struct tml_arrow arrow = { .from = (uint32_t)mark.notes[TML_WAKE_OTHER],
					 .from_cpu = (int32_t)mark.notes[TML_WAKE_CPU] };
	tml_chart_put_waker(self->chart, &arrow, &self->text);
	add_field(self, "woken by");
	return NULL;
}

static struct tml_error *describe_status(struct inquiry *self, enum tml_thread_status status)
{
	struct tml_detail *detail = self->detail;
	int64_t number;
	struct tml_text word;
	tml_value_decode(TML_ATTR_THREAD_STATUS, status, NULL, &number, &word);
	detail->name = word.data;
	bool is_asleep = status == TML_THREAD_BLOCKED || status == TML_THREAD_WAITING;
	detail->is_wait = is_asleep || status == TML_THREAD_RUNNABLE;
	struct tml_look call, queue;
	TML_TRY(look_beside(self, TML_SLOT_CALLS, &call));
	TML_TRY(look_beside(self, TML_SLOT_RUN_QUEUE, &queue));
	if (queue.style && !is_asleep)
		detail->cpu = (int32_t)queue.name;
	if (call.style) {
		tml_buf_puts(&self->text, tml_chart_name(self->chart, call.name));
		add_field(self, "system call");
	}
	return detail->is_wait ? add_waker(self, is_asleep) : NULL;
}

static struct tml_error *note_key(void *context, const struct tml_stored_span *span)
{
	struct inquiry *self = context;
	const struct tml_detail *detail = self->detail;
	int64_t origin_ns = self->chart->origin_ns;
	if (span->tid == detail->tid && span->start_ns == origin_ns + detail->start_ns &&
	    span->end_ns == origin_ns + detail->end_ns && strcmp(span->name, detail->name) == 0 &&
	    span->key.size && !detail->field_count) {
		tml_buf_put(&self->text, span->key.data, span->key.size);
		add_field(self, "key");
	}
	return NULL;
}

static struct tml_error *describe_span(struct inquiry *self, uint32_t fate)
{
	static const char *const causes[TML_SPAN_FATE_COUNT] = {
		[TML_SPAN_NO_BEGIN] = "the trace has only its end",
		[TML_SPAN_NO_END] = "the trace has only its begin",
		[TML_SPAN_LOST] = "its other event may be among those lost",
		[TML_SPAN_AMBIGUOUS] = "nothing tells which event is its other one",
	};
	self->detail->is_span = true;
	if (fate != TML_SPAN_WHOLE && fate < TML_SPAN_FATE_COUNT) {
		tml_buf_puts(&self->text, causes[fate]);
		add_field(self, "unpaired");
		return NULL;
	}
	TML_TRY(tml_buf_check(&self->text));
	int64_t end_ns = self->chart->origin_ns + self->piece.end_ns;
	return tml_span_store_query(&self->chart->spans,
				    (struct tml_range){ end_ns - 1, end_ns + 1 },
				    (struct tml_span_visitor){ note_key, self });
}

static void describe_place(struct inquiry *self, struct tml_look look)
{
	if (look.number >= TML_LOOK_CPU_BASE)
		self->detail->cpu = (int32_t)(look.number - TML_LOOK_CPU_BASE);
	if (look.number)
		return;
	tml_buf_puts(&self->text, "several that overlap");
	add_field(self, "made of");
}

static struct tml_error *describe_state(struct inquiry *self)
{
	struct tml_detail *detail = self->detail;
	struct tml_look look = tml_look_unpack(self->piece.shares[0].value);
	enum tml_row_type type = tml_chart_row(self->chart, self->row)->type;
	detail->style = look.style;
	if (type == TML_ROW_THREAD && look.style < TML_THREAD_STATUS_COUNT)
		return describe_status(self, look.style);
	tml_chart_put_caption(self->chart, self->row, look, &self->text);
	if (!self->text.size)
		tml_buf_puts(&self->text,
			     look.style == TML_STYLE_LOST ? "events are missing" : "unknown");
	detail->name = take_text(self);
	if (type == TML_ROW_SPANS)
		return describe_span(self, look.number);
	if (type == TML_ROW_CPU && look.style == TML_STYLE_NAMED)
		detail->tid = tml_chart_row(self->chart, look.number)->tid;
	else if (look.style != TML_STYLE_NAMED && look.style != TML_THREAD_UNKNOWN)
		describe_place(self, look);
	return NULL;
}

static void add_level(struct inquiry *self, const char *label, double level)
{
	const char *unit = tml_chart_name(self->chart, tml_chart_row(self->chart, self->row)->unit);
	tml_buf_printf(&self->text, "%s%s%s", tml_real_label(level).text,
		       *unit && *unit != '/' ? " " : "", unit);
	add_field(self, label);
}

static struct tml_error *describe_rate(struct inquiry *self, const struct tml_pyramid *lane,
				       struct tml_range range)
{
	struct tml_mean mean;
	TML_TRY(tml_pyramid_mean(lane, range, &mean));
	if (mean.ns > tml_piece_mean_in(&self->piece, range).ns)
		add_level(self, "mean here", mean.rate);
	add_level(self, "this reading", self->piece.mean.rate);
	return NULL;
}

static struct tml_error *describe_plot(struct inquiry *self, const struct tml_pyramid *lane,
				       struct tml_range range)
{
	self->detail->style = TML_STYLE_NAMED;
	tml_chart_put_label(self->chart, self->row, &self->text);
	self->detail->name = take_text(self);
	if (lane->kind == TML_PIECE_RATE)
		return describe_rate(self, lane, range);
	if (lane->kind == TML_PIECE_LEVEL) {
		add_level(self, "value", self->piece.max);
		return NULL;
	}
	// The pixel's edges were moved, so the one that was found may be just outside.
	range.begin_ns = TML_MIN(range.begin_ns, self->piece.start_ns);
	range.end_ns = TML_MAX(range.end_ns, self->piece.start_ns + 1);
	uint64_t count;
	TML_TRY(tml_pyramid_count(lane, range, &count));
	tml_buf_printf(&self->text, "%s in %s", tml_count_label(count).text,
		       tml_duration_label(tml_elapsed(range.begin_ns, range.end_ns)).text);
	add_field(self, "events here");
	return NULL;
}

struct tml_error *tml_chart_detail(struct tml_chart *chart, uint32_t row, size_t lane,
				   struct tml_range range, struct tml_detail *ret)
{
	TML_AUTO(inquiry_deinit) struct inquiry self = { chart, row, .detail = ret };
	const struct tml_pyramid pyramid = tml_chart_lane(chart, row, lane);
	TML_TRY(tml_pyramid_pick(&pyramid, range, &self.piece));
	if (self.piece.start_ns == TML_NO_TIME)
		return NULL;
	ret->start_ns = self.piece.start_ns;
	ret->end_ns = self.piece.end_ns;
	ret->tid = tml_chart_row(chart, row)->tid;
	ret->cpu = tml_chart_row(chart, row)->cpu;
	TML_TRY(pyramid.kind == TML_PIECE_STATE ? describe_state(&self)
						: describe_plot(&self, &pyramid, range));
	return tml_buf_check(&self.text);
}
