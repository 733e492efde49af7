#include "model/batch.h"

void tml_batch_clear(struct tml_batch *batch)
{
	batch->events.count = batch->losses.count = batch->warnings.count = 0;
	batch->values.count = batch->text.size = 0;
	tml_error_destroy(TML_TAKE(batch->error));
	batch->is_last = false;
	batch->input_bytes = 0;
	tml_arena_reset(&batch->arena);
}

void tml_batch_deinit(struct tml_batch *batch)
{
	tml_vec_deinit(&batch->events);
	tml_vec_deinit(&batch->losses);
	tml_vec_deinit(&batch->warnings);
	tml_error_destroy(TML_TAKE(batch->error));
	tml_vec_deinit(&batch->values);
	tml_buf_deinit(&batch->text);
	tml_arena_deinit(&batch->arena);
}

bool tml_batch_reserve_values(struct tml_batch *batch, size_t total)
{
	uintptr_t old_start = (uintptr_t)batch->values.data;
	if (!tml_vec_reserve(&batch->values, total))
		return false;
	if ((uintptr_t)batch->values.data != old_start) {
		tml_vec_each(event, &batch->events) {
			size_t index =
				((uintptr_t)event->values - old_start) / sizeof(union tml_value);
			event->values = event->values ? batch->values.data + index : NULL;
		}
	}
	return true;
}

struct tml_selection *tml_selections_copy(const struct tml_selection *selections, size_t count,
					  struct tml_arena *arena)
{
	struct tml_selection *copy = tml_arena_copy(arena, selections, count * sizeof(*copy));
	for (size_t i = 0; copy && i < count; i++) {
		copy[i].picks = tml_arena_copy(arena, copy[i].picks,
					       copy[i].pick_count * sizeof(*copy[i].picks));
		if (!copy[i].picks)
			return NULL;
	}
	return copy;
}
