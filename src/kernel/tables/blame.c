#include "kernel/tables/blame.h"

struct tml_error *tml_blame_attach(struct tml_pass *pass)
{
	struct tml_clues *clues = &((struct tml_blame_pass *)pass)->clues;
	TML_TRY(tml_clues_attach(clues, pass->machine, pass->source));
	tml_clues_warn(clues, pass->source);
	return NULL;
}

void tml_blame_on_wake(void *context, const struct tml_thread *thread, const struct tml_cpu *cpu,
		       bool is_birth)
{
	(void)is_birth;
	struct tml_blame_pass *self = context;
	enum tml_line_kind kind = tml_unseen_interrupt(&self->clues, thread, cpu);
	if (kind == TML_LINE_KIND_COUNT)
		tml_map_remove(&self->unseen, thread->serial);
	else
		self->pass.rows->failed |= !tml_map_set(&self->unseen, thread->serial, kind + 1);
}

void tml_blame_deinit(struct tml_pass *pass)
{
	struct tml_blame_pass *self = (struct tml_blame_pass *)pass;
	tml_clues_deinit(&self->clues);
	tml_map_deinit(&self->unseen);
}

struct tml_blame tml_blame_for(const struct tml_blame_pass *self, const struct tml_wait *wait)
{
	const struct tml_waker *waker = &wait->waker;
	if (waker->line)
		return (struct tml_blame){ waker->line->kind, TML_UNKNOWN_ID, waker->line->name };
	uint32_t unseen = (uint32_t)tml_map_get(&self->unseen, wait->thread->serial);
	if (unseen)
		return (struct tml_blame){ unseen - 1, TML_UNKNOWN_ID, 0 };
	return (struct tml_blame){ TML_LINE_KIND_COUNT, waker->tid, waker->name };
}
