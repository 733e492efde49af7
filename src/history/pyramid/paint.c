#include "history/pyramid/paint.h"

#include "base/units.h"

struct tml_error *tml_grid_init(struct tml_grid *grid, struct tml_range range, uint32_t pixels)
{
	uint64_t ns = tml_elapsed(range.begin_ns, range.end_ns);
	uint32_t count = (uint32_t)TML_MIN(pixels, ns);
	uint64_t step_ns = ns / count, rest_ns = ns % count;
	*grid = (struct tml_grid){ count, 63 - (unsigned)__builtin_clzll(step_ns),
				   calloc((size_t)count + 1, sizeof(*grid->edges_ns)) };
	if (!grid->edges_ns)
		return tml_error_nomem();
	uint64_t cell_ns = UINT64_C(1) << grid->shift;
	for (uint64_t x = 0; x <= count; x++) {
		uint64_t edge_ns = (uint64_t)range.begin_ns + x * step_ns + x * rest_ns / count;
		uint64_t rounding_ns = !x ? 0 : x == count ? cell_ns - 1 : cell_ns / 2;
		grid->edges_ns[x] = (int64_t)((edge_ns + rounding_ns) & -cell_ns);
	}
	return NULL;
}

void tml_grid_deinit(struct tml_grid *grid)
{
	free(TML_TAKE(grid->edges_ns));
}

struct painter {
	const struct tml_grid *grid;
	struct tml_strokes *strokes;
	enum tml_piece_kind kind;
	bool failed;
	int64_t stroke_start_ns; // of the last stroke's interval, if that is a wide one

	// The open column.
	uint32_t x;
	bool is_touched;
	uint64_t sum; // the marks, or the time in states that are not quiet
	double min, max;
	struct tml_mean mean;
	struct tml_poll narrow;
	uint64_t wide_value; // at its middle, or 0
	int64_t wide_start_ns;
};

static struct tml_range column_of(const struct painter *self)
{
	const int64_t *edges_ns = self->grid->edges_ns + self->x;
	return (struct tml_range){ edges_ns[0], edges_ns[1] };
}

/** The last stroke, if it ends at the open column. */
static struct tml_stroke *neighbour(const struct painter *self)
{
	size_t count = self->strokes->list.count;
	struct tml_stroke *last = count ? &self->strokes->list.data[count - 1] : NULL;
	return last && last->x1 == self->x ? last : NULL;
}

static TML_INLINE void put_state(struct painter *self, uint64_t value, uint32_t fill, uint32_t x1)
{
	struct tml_stroke *last = neighbour(self);
	if (last && last->value == value && last->fill == fill &&
	    (fill || self->stroke_start_ns == self->wide_start_ns))
		last->x1 = x1;
	else
		self->failed |= !tml_vec_push(
			&self->strokes->list,
			(struct tml_stroke){ self->x, x1, .value = value, .fill = fill });
	self->stroke_start_ns = self->wide_start_ns;
}

static void put_level(struct painter *self, double min, double max)
{
	struct tml_stroke *last = neighbour(self);
	if (last && last->min == min && last->max == max)
		last->x1++;
	else
		self->failed |= !tml_vec_push(
			&self->strokes->list,
			(struct tml_stroke){ self->x, self->x + 1, .min = min, .max = max });
}

static uint32_t fill_of(uint64_t loud_ns, uint64_t column_ns)
{
	uint64_t fill = loud_ns ? (loud_ns * TML_MAX_FILL - 1) / column_ns + 1 : 1;
	return (uint32_t)TML_MIN(fill, TML_MAX_FILL);
}

static void close_column(struct painter *self)
{
	if (!self->is_touched)
		return;
	struct tml_range column = column_of(self);
	uint64_t ns = tml_elapsed(column.begin_ns, column.end_ns);
	if (self->kind == TML_PIECE_LEVEL) {
		put_level(self, self->min, self->max);
	} else if (self->kind == TML_PIECE_RATE) {
		put_level(self, self->mean.rate, self->mean.rate);
		self->mean = (struct tml_mean){ 0 };
	} else if (self->kind == TML_PIECE_MARK) {
		double rate = (double)self->sum * TML_NS_PER_S / (double)ns;
		put_level(self, rate, rate);
	} else if (self->narrow.count) {
		uint64_t value = self->narrow.shares[tml_poll_best(&self->narrow, 0)].value;
		put_state(self, value,
			  value & TML_STATE_QUIET ? TML_MAX_FILL : fill_of(self->sum, ns),
			  self->x + 1);
	} else if (self->wide_value) {
		put_state(self, self->wide_value, 0, self->x + 1);
	}
	self->is_touched = false;
	self->sum = self->wide_value = self->narrow.count = 0;
}

/** The column of @p time_ns, if that is not before the open one or after the last. */
static uint32_t column_at(const struct painter *self, int64_t time_ns)
{
	uint32_t x = self->x;
	while (x + 1 < self->grid->count && self->grid->edges_ns[x + 1] <= time_ns)
		x++;
	return x;
}

static TML_INLINE void move_to(struct painter *self, uint32_t x)
{
	if (x != self->x)
		close_column(self);
	self->x = x;
}

static TML_INLINE void add_narrow(struct painter *self, const struct tml_piece *piece)
{
	self->is_touched = true;
	self->sum += piece->loud_ns;
	for (size_t i = 0; i < piece->share_count; i++)
		tml_poll_add(&self->narrow, piece->shares[i]);
}

/** Adds as much of one interval as is in the open column. */
static TML_INLINE void add_part(struct painter *self, const struct tml_piece *piece, bool is_wide)
{
	struct tml_range column = column_of(self);
	const struct tml_share share = {
		piece->shares[0].value, tml_range_overlap(column, piece->start_ns, piece->end_ns)
	};
	int64_t middle_ns =
		column.begin_ns + (int64_t)((tml_elapsed(column.begin_ns, column.end_ns) - 1) / 2);
	self->is_touched = true;
	self->sum += share.value & TML_STATE_QUIET ? 0 : share.ns;
	if (!is_wide) {
		tml_poll_add(&self->narrow, share);
	} else if (piece->start_ns <= middle_ns && middle_ns < piece->end_ns) {
		self->wide_value = share.value;
		self->wide_start_ns = piece->start_ns;
	}
}

static void add_long_state(struct painter *self, const struct tml_piece *piece)
{
	const int64_t *edges_ns = self->grid->edges_ns;
	uint32_t last_x = column_at(self, tml_piece_last(piece));
	uint32_t first_whole = self->x + (piece->start_ns > edges_ns[self->x]);
	bool is_wide = first_whole <= last_x && edges_ns[first_whole + 1] <= piece->end_ns &&
		       tml_elapsed(piece->start_ns, piece->end_ns) > UINT64_C(1)
									     << self->grid->shift;
	add_part(self, piece, is_wide);
	if (last_x == self->x)
		return;
	move_to(self, self->x + 1);
	if (last_x > self->x) {
		self->wide_start_ns = piece->start_ns;
		put_state(self, piece->shares[0].value, 0, last_x);
		self->x = last_x;
	}
	add_part(self, piece, is_wide);
}

static bool add_state(void *context, const struct tml_piece *piece)
{
	struct painter *self = context;
	move_to(self, column_at(self, piece->start_ns));
	struct tml_range column = column_of(self);
	if (piece->is_merged ||
	    (piece->start_ns > column.begin_ns && piece->end_ns <= column.end_ns))
		add_narrow(self, piece);
	else
		add_long_state(self, piece);
	return true;
}

static bool add_level(void *context, const struct tml_piece *piece)
{
	struct painter *self = context;
	uint32_t last_x = column_at(self, tml_piece_last(piece));
	for (uint32_t x = column_at(self, piece->start_ns); x <= last_x; x++) {
		move_to(self, x);
		self->min = self->is_touched ? TML_MIN(self->min, piece->min) : piece->min;
		self->max = self->is_touched ? TML_MAX(self->max, piece->max) : piece->max;
		self->is_touched = true;
	}
	return true;
}

static bool add_rate(void *context, const struct tml_piece *piece)
{
	struct painter *self = context;
	uint32_t last_x = column_at(self, tml_piece_last(piece));
	for (uint32_t x = column_at(self, piece->start_ns); x <= last_x; x++) {
		move_to(self, x);
		tml_mean_add(&self->mean, tml_piece_mean_in(piece, column_of(self)));
		self->is_touched = true;
	}
	return true;
}

static bool add_mark(void *context, const struct tml_piece *piece)
{
	struct painter *self = context;
	if (piece->start_ns < self->grid->edges_ns[0])
		return true;
	move_to(self, column_at(self, piece->start_ns));
	self->is_touched = true;
	self->sum += piece->count;
	return true;
}

struct tml_error *tml_pyramid_paint(const struct tml_pyramid *pyramid, const struct tml_grid *grid,
				    struct tml_strokes *strokes)
{
	struct painter self = { grid, strokes, .kind = pyramid->kind };
	static bool (*const adders[])(void *, const struct tml_piece *) = {
		[TML_PIECE_STATE] = add_state,
		[TML_PIECE_LEVEL] = add_level,
		[TML_PIECE_MARK] = add_mark,
		[TML_PIECE_RATE] = add_rate,
	};
	const struct tml_piece_visitor visitor = { adders[self.kind], &self };
	const struct tml_range range = { grid->edges_ns[0], grid->edges_ns[grid->count] };
	strokes->list.count = 0;
	TML_TRY(tml_pyramid_walk(pyramid, range, grid->shift, visitor));
	close_column(&self);
	return self.failed ? tml_error_nomem() : NULL;
}

struct tml_error *tml_pyramid_pick(const struct tml_pyramid *pyramid, struct tml_range range,
				   struct tml_piece *ret)
{
	// Which intervals are wide depends on the columns on either side.
	enum {
		MARGIN = 2,
		COLUMNS = 2 * MARGIN + 1
	};
	uint64_t ns = tml_elapsed(range.begin_ns, range.end_ns);
	if (ns > TML_PYRAMID_MAX_NS / COLUMNS)
		return tml_pyramid_find(pyramid, range, 0, ret);
	const struct tml_range around = { range.begin_ns - MARGIN * (int64_t)ns,
					  range.end_ns + MARGIN * (int64_t)ns };
	TML_AUTO(tml_grid_deinit) struct tml_grid grid = { 0 };
	TML_TRY(tml_grid_init(&grid, around, COLUMNS));
	TML_AUTO(tml_vec_deinit) struct tml_strokes strokes = { 0 };
	TML_TRY(tml_pyramid_paint(pyramid, &grid, &strokes));
	tml_vec_each(stroke, &strokes.list) {
		if (stroke->x0 > MARGIN || stroke->x1 <= MARGIN)
			continue;
		const struct tml_range column = { grid.edges_ns[MARGIN],
						  grid.edges_ns[MARGIN + 1] };
		return tml_pyramid_find(pyramid, column,
					pyramid->kind == TML_PIECE_STATE ? stroke->value : 0, ret);
	}
	// A picture's first and last columns reach further, and so may show what this one does not.
	return tml_pyramid_find(pyramid, range, 0, ret);
}
