#include "chart/chart.h"

struct quiver {
	struct tml_arrows *arrows;
	uint32_t row;
	bool is_waker;
	size_t room;
	bool failed;
};

static bool add_arrow(void *context, const struct tml_piece *mark)
{
	struct quiver *self = context;
	uint32_t other = (uint32_t)mark->notes[TML_WAKE_OTHER];
	const struct tml_arrow arrow = { mark->start_ns, mark->end_ns,
					 self->is_waker ? self->row : other,
					 self->is_waker ? other : self->row,
					 (int32_t)mark->notes[TML_WAKE_CPU] };
	self->failed |= !tml_vec_push(&self->arrows->list, arrow);
	return --self->room && !self->failed;
}

struct tml_error *tml_chart_arrows(const struct tml_chart *chart, uint32_t row,
				   struct tml_range range, size_t limit, struct tml_arrows *ret)
{
	for (enum tml_slot slot = TML_SLOT_WOKEN; slot <= TML_SLOT_WAKES; slot++) {
		const struct tml_pyramid marks = tml_chart_slot(chart, row, slot);
		struct quiver quiver = { ret, row, slot == TML_SLOT_WAKES, .room = limit };
		TML_TRY(tml_pyramid_walk(&marks, range, 0,
					 (struct tml_piece_visitor){ add_arrow, &quiver }));
		if (quiver.failed)
			return tml_error_nomem();
		uint64_t count = limit;
		if (!quiver.room)
			TML_TRY(tml_pyramid_count(&marks, range, &count));
		ret->omitted_count += count - limit;
	}
	return NULL;
}

void tml_chart_put_waker(const struct tml_chart *chart, const struct tml_arrow *arrow,
			 struct tml_buf *out)
{
	if (arrow->from)
		tml_chart_put_label(chart, arrow->from, out);
	else
		tml_buf_printf(out, "something untraced on CPU %d", arrow->from_cpu);
}
