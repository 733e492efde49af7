#include "cost/counters.h"

struct last_reading {
	int64_t time_ns;
	uint64_t total;
};

/** Returns NULL if memory is short. */
static struct last_reading *last_reading(struct tml_counters *self, uint32_t measure,
					 uint32_t subject)
{
	uint64_t key = (uint64_t)measure << 32 | subject;
	struct last_reading *last = tml_map_get_pointer(&self->last_readings, key);
	if (tml_likely(last))
		return last;
	last = tml_arena_alloc(&self->arena, sizeof(*last));
	if (!last || !tml_map_set_pointer(&self->last_readings, key, last)) {
		self->spans->failed = true;
		return NULL;
	}
	last->time_ns = TML_NO_TIME;
	return last;
}

static void read_total(struct tml_counters *self, struct tml_increase increase, uint32_t subject,
		       uint64_t total)
{
	struct last_reading *last = last_reading(self, increase.measure, subject);
	if (!last)
		return;
	// An interrupt can come between an event's timestamp and its contexts, so the next total
	// may be a little lower. One that falls by half is a new counter's.
	if (total < last->total && total > last->total / 2)
		total = last->total;
	increase.start_ns = last->time_ns;
	increase.is_known = last->time_ns != TML_NO_TIME && total >= last->total;
	increase.amount = increase.is_known ? total - last->total : 0;
	*last = (struct last_reading){ increase.end_ns, total };
	self->on_increase(self->spans, &increase);
}

static void read_sample(struct tml_counters *self, const struct tml_cost_class *class,
			const union tml_value *values, struct tml_increase increase)
{
	const struct tml_event_class *declared = class->emitter.class;
	// Where each counter takes samples of its own, a 0 says nothing of the others.
	bool has_time = tml_field_locate(declared, class->sampled_ns, values)->u;
	bool *is_in_every_sample = &self->is_in_every_sample[increase.measure];
	*is_in_every_sample |= has_time && increase.amount;
	if (!increase.amount && !(has_time && *is_in_every_sample))
		return;
	increase.tid = (int32_t)tml_field_locate(declared, class->sampled_tid, values)->i;
	struct last_reading *last = last_reading(self, increase.measure, (uint32_t)increase.tid);
	if (!last)
		return;
	increase.start_ns = last->time_ns;
	increase.is_known = true;
	last->time_ns = increase.end_ns;
	self->on_increase(self->spans, &increase);
}

static void read_event(struct tml_counters *self, const struct tml_event *event)
{
	const struct tml_machine *machine = self->spans->pass.machine;
	const struct tml_cost_class *class = &self->set.classes[event->class_id];
	const union tml_value *values =
		event->values + machine->dialect.selections[event->class_id].slot_count;
	struct tml_emitters *emitters = &self->spans->emitters;
	const struct tml_emitter *emitter =
		class->has_thread_totals
			? tml_emitters_find(emitters, &class->emitter, values, event->cpu)
			: NULL;
	for (size_t i = 0; i < class->probe_count; i++) {
		const struct tml_cost_probe *probe = &class->probes[i];
		enum tml_cost_origin origin = self->set.measures.data[probe->measure].origin;
		uint64_t value = event->values[probe->slot].u;
		struct tml_increase increase = { probe->measure, event->cpu, .tid = TML_UNKNOWN_ID,
						 .end_ns =
							 TML_MAX(machine->now_ns, event->time_ns) };
		if (origin == TML_COST_SAMPLED) {
			increase.amount = value;
			read_sample(self, class, values, increase);
		} else if (origin == TML_COST_CPU_TOTAL && event->cpu != TML_NO_CPU) {
			read_total(self, increase, (uint32_t)event->cpu, value);
		} else if (origin == TML_COST_THREAD_TOTAL && emitter) {
			increase.emitter = emitter;
			increase.tid = emitter->tid;
			increase.comm =
				tml_emitters_name(emitters, emitter, &class->emitter, values);
			read_total(self, increase, emitter->index, value);
		}
	}
}

struct tml_error *tml_counters_init(struct tml_counters *counters, struct tml_span_pass *spans,
				    void (*on_increase)(struct tml_span_pass *,
							const struct tml_increase *))
{
	*counters = (struct tml_counters){ spans, .on_increase = on_increase };
	return tml_cost_measures_bind(spans->pass.source, &spans->rules, &counters->set);
}

struct tml_error *tml_counters_attach(struct tml_counters *counters)
{
	struct tml_pass *pass = &counters->spans->pass;
	TML_TRY(tml_span_pass_attach(pass));
	return tml_cost_measures_select(&counters->set, pass->source,
					pass->machine->dialect.selections);
}

struct tml_error *tml_counters_apply(struct tml_counters *counters, struct tml_event_run run)
{
	struct tml_pass *pass = &counters->spans->pass;
	size_t applied = 0;
	for (size_t i = 0; i < run.count; i++) {
		const struct tml_event *event = run.events[i];
		if (event->class_id < 0 || !counters->set.classes[event->class_id].probe_count ||
		    event->time_ns == TML_NO_TIME)
			continue;
		TML_TRY(tml_span_pass_apply(
			pass, (struct tml_event_run){ run.events + applied, i - applied }));
		read_event(counters, event);
		applied = i;
	}
	return tml_span_pass_apply(
		pass, (struct tml_event_run){ run.events + applied, run.count - applied });
}

bool tml_counters_allow(const struct tml_counters *counters, const struct tml_increase *increase)
{
	const struct tml_pass *pass = &counters->spans->pass;
	const struct tml_request *request = pass->request;
	bool has_cpu = counters->set.measures.data[increase->measure].origin == TML_COST_CPU_TOTAL;
	if (!tml_range_holds(request->range, increase->end_ns) ||
	    !tml_id_list_allows(&request->cpus, has_cpu ? increase->cpu : TML_UNKNOWN_ID))
		return false;
	if (!tml_request_filters_threads(request))
		return true;
	const struct tml_thread *thread = tml_machine_thread(pass->machine, increase->tid);
	if (thread || !increase->emitter)
		return tml_pass_allows_thread(pass, thread);
	TML_AUTO_FREE char *comm = strndup(increase->comm.data, increase->comm.size);
	pass->rows->failed |= !comm;
	return comm &&
	       tml_request_allows_thread(request, increase->tid, increase->emitter->pid, comm);
}

void tml_counters_deinit(struct tml_counters *counters)
{
	tml_cost_measures_deinit(&counters->set);
	tml_map_deinit(&counters->last_readings);
	tml_arena_deinit(&counters->arena);
}
