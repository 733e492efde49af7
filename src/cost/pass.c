#include "cost/pass.h"

/** Returns NULL if memory is short. */
static struct tml_cost_account *keep(struct tml_cost_pass *self, struct tml_map *map, uint64_t key,
				     struct tml_cost_account *account)
{
	if (!account)
		account = tml_book_open_account(&self->book);
	self->book.failed |= account && !tml_map_set_pointer(map, key, account);
	return account;
}

static struct tml_cost_account *account_of_thread(struct tml_cost_pass *self,
						  const struct tml_thread *thread)
{
	if (thread->is_idle)
		return tml_sundry(&self->book, TML_SUNDRY_IDLE);
	struct tml_cost_account *account = tml_map_get_pointer(&self->by_thread, (uintptr_t)thread);
	if (account)
		return account;
	if (thread->born_ns == TML_NO_TIME)
		account = tml_map_get_pointer(&self->by_tid, (uint32_t)thread->tid);
	tml_map_remove(&self->by_tid, (uint32_t)thread->tid);
	return keep(self, &self->by_thread, (uintptr_t)thread, account);
}

/** Returns NULL if @p tid is no thread's, or if memory is short. */
static struct tml_cost_account *account_of_tid(struct tml_cost_pass *self, int32_t tid)
{
	if (tid <= 0)
		return NULL;
	const struct tml_thread *thread = tml_machine_thread(self->spans.pass.machine, tid);
	if (thread)
		return account_of_thread(self, thread);
	struct tml_cost_account *account = tml_map_get_pointer(&self->by_tid, (uint32_t)tid);
	if (!account && (account = keep(self, &self->by_tid, (uint32_t)tid, NULL)))
		account->tid = tid;
	return account;
}

static struct tml_cost_account *account_of_emitter(struct tml_cost_pass *self,
						   const struct tml_emitter *emitter)
{
	struct tml_cost_account *account = emitter ? account_of_tid(self, emitter->tid) : NULL;
	if (account && emitter->pid != TML_UNKNOWN_ID)
		account->pid = emitter->pid;
	return account;
}

static void set_name(struct tml_cost_pass *self, struct tml_cost_account *account,
		     struct tml_text name)
{
	struct tml_intern *comms = &self->spans.comms;
	if (!name.size || tml_text_equal(name, tml_intern_text(comms, account->comm)))
		return;
	account->comm = tml_intern_add(comms, name);
	self->book.failed |= !account->comm;
}

void tml_cost_pass_on_slice(void *context, const struct tml_slice *slice)
{
	struct tml_cost_pass *self = context;
	if (!self->spans.knows_scheduler)
		return;
	if (!slice->thread)
		tml_tenancy_disown(&self->tenancy, slice->cpu);
	tml_tenancy_seat(&self->tenancy, slice->cpu, NULL);
}

void tml_cost_pass_on_change(void *context, const struct tml_thread *thread)
{
	struct tml_cost_pass *self = context;
	tml_span_pass_on_change(context, thread);
	if (self->spans.knows_scheduler && thread->cpu)
		tml_tenancy_seat(&self->tenancy, thread->cpu->id, account_of_thread(self, thread));
}

void tml_cost_pass_on_thread(void *context, const struct tml_thread *thread)
{
	struct tml_cost_pass *self = context;
	tml_span_pass_on_thread(context, thread);
	struct tml_cost_account *account = tml_map_get_pointer(&self->by_thread, (uintptr_t)thread);
	if (!account)
		return;
	tml_map_remove(&self->by_thread, (uintptr_t)thread);
	account->tid = thread->tid;
	if (thread->pid != TML_UNKNOWN_ID)
		account->pid = thread->pid;
	account->born_ns = thread->born_ns;
	account->process_born_ns = thread->process_born_ns;
	set_name(self, account, tml_machine_name(self->spans.pass.machine, thread->name));
}

static void charge_thread(struct tml_cost_pass *self, const struct tml_increase *increase)
{
	struct tml_cost_account *account = account_of_emitter(self, increase->emitter);
	if (account)
		set_name(self, account, increase->comm);
	else
		account = tml_sundry(&self->book, TML_SUNDRY_UNKNOWN);
	account->balances[increase->measure].read_ns = increase->end_ns;
	if (!increase->is_known)
		tml_book_doubt(account, increase->measure);
	tml_book_charge(tml_tenancy_payer(&self->tenancy, account, increase->end_ns),
			increase->measure, increase->amount);
}

static void on_increase(struct tml_span_pass *spans, const struct tml_increase *increase)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)spans;
	enum tml_cost_origin origin = self->counters.set.measures.data[increase->measure].origin;
	if (origin == TML_COST_CPU_TOTAL) {
		tml_tenancy_charge_cpu(&self->tenancy, increase);
	} else if (origin == TML_COST_THREAD_TOTAL) {
		charge_thread(self, increase);
	} else {
		struct tml_cost_account *account = account_of_tid(self, increase->tid);
		tml_tenancy_charge_sample(
			&self->tenancy,
			account ? account : tml_sundry(&self->book, TML_SUNDRY_UNKNOWN), increase);
	}
}

/** A thread's total tells what a span cost only if both its events carry it. */
static void doubt_unread(const struct tml_cost_pass *self, struct tml_cost_account *account)
{
	for (size_t i = 0; i < self->counters.set.measures.count; i++) {
		if (self->counters.set.measures.data[i].origin == TML_COST_THREAD_TOTAL &&
		    account->balances[i].read_ns != self->spans.pass.machine->now_ns)
			tml_book_doubt(account, i);
	}
}

static void on_begin(struct tml_span_pass *spans, struct tml_span *span)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)spans;
	struct tml_cost_account *account = account_of_emitter(self, span->begin.emitter);
	if (!account)
		return;
	if (span->comm)
		account->comm = span->comm;
	tml_tenancy_catch_up(&self->tenancy, account);
	tml_book_begin_span(&self->book, account, span);
	doubt_unread(self, account);
}

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)spans;
	const struct tml_bill *bill = span->note;
	if (!bill) {
		self->book.on_bill(self, span, NULL);
		tml_span_destroy(span);
		return;
	}
	tml_tenancy_catch_up(&self->tenancy, bill->account);
	doubt_unread(self, bill->account);
	tml_book_end_span(&self->book, span,
			  tml_open_spans_innermost(&spans->open, span->begin.emitter));
}

struct tml_error *tml_cost_pass_attach(struct tml_pass *pass)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)pass;
	TML_TRY(tml_counters_attach(&self->counters));
	return tml_tenancy_init(&self->tenancy, &self->book, &self->counters.set, pass->machine,
				self->range);
}

struct tml_error *tml_cost_pass_apply(struct tml_pass *pass, struct tml_event_run run)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)pass;
	TML_TRY(tml_counters_apply(&self->counters, run));
	return self->book.failed ? tml_error_nomem() : NULL;
}

/** What the range cost may be told by a reading at any later time. */
bool tml_cost_pass_has_open_pairs(const struct tml_pass *pass)
{
	(void)pass;
	return true;
}

static void warn_of_scheduler(const struct tml_cost_pass *self)
{
	const struct tml_pass *pass = &self->spans.pass;
	tml_vec_each(measure, &self->counters.set.measures) {
		if (measure->origin == TML_COST_CPU_TOTAL || measure->origin == TML_COST_METERED) {
			tml_warn(&pass->source->options.monitor,
				 "%s: %s is charged to no thread, as the scheduler was not traced; "
				 "record it with: %s",
				 pass->source->path, measure->column.name,
				 tml_dialect_advice(&pass->machine->dialect, TML_NEED_SWITCHES)
					 .text);
			return;
		}
	}
}

struct tml_error *tml_cost_pass_finish(struct tml_cost_pass *self)
{
	TML_TRY(tml_span_pass_finish(&self->spans));
	tml_tenancy_finish(&self->tenancy);
	tml_book_close(&self->book);
	if (!self->spans.knows_scheduler)
		warn_of_scheduler(self);
	return self->book.failed ? tml_error_nomem() : NULL;
}

void tml_cost_pass_deinit(struct tml_pass *pass)
{
	struct tml_cost_pass *self = (struct tml_cost_pass *)pass;
	for (struct tml_span *span = TAILQ_FIRST(&self->spans.open.all.spans); span;
	     span = TAILQ_NEXT(span, open_link))
		tml_bill_destroy(span->note);
	tml_tenancy_deinit(&self->tenancy);
	tml_book_deinit(&self->book);
	tml_counters_deinit(&self->counters);
	tml_map_deinit(&self->by_thread);
	tml_map_deinit(&self->by_tid);
	tml_span_pass_deinit(pass);
}

struct tml_error *tml_cost_pass_open(const struct tml_pass_spec *spec,
				     void (*on_bill)(void *context, const struct tml_span *span,
						     const struct tml_bill *bill),
				     struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(spec, (struct tml_span_listener){ on_begin, on_end }, source,
				   request, &cursor));
	struct tml_cost_pass *self = (struct tml_cost_pass *)cursor;
	TML_TRY(tml_counters_init(&self->counters, &self->spans, on_increase));
	self->range = TML_ALL_TIME;
	self->book =
		(struct tml_book){ self->counters.set.measures.count, self, .on_bill = on_bill };
	*ret = TML_TAKE(cursor);
	return NULL;
}
