#include "kernel/why/cause.h"

#include "kernel/needs.h"
#include "kernel/tap.h"

enum {
	ADDRESS,
	DEVICE,
};

/** The tracepoints that tell what a CPU attends to, in LTTng's spellings and the kernel's. */
static const struct telltale {
	const char *name;
	enum tml_path_state state;
} telltales[] = {
	{ "timer_hrtimer_expire_entry", TML_PATH_TIMER },
	{ "timer_hrtimer_expire_exit", TML_PATH_UNKNOWN },
	{ "hrtimer_expire_entry", TML_PATH_TIMER },
	{ "hrtimer_expire_exit", TML_PATH_UNKNOWN },
	{ "block_rq_complete", TML_PATH_DISK },
	{ "net_if_receive_skb", TML_PATH_NETWORK },
	{ "netif_receive_skb", TML_PATH_NETWORK },
};

static int64_t context_start_of(const struct tml_cpu *cpu)
{
	const struct tml_line *line = tml_open_line(cpu);
	return line ? cpu->interrupts[line->kind].start_ns : cpu->slice.start_ns;
}

/** Only on loopback is a packet received at the address from which it was sent. */
static struct tml_packet *slot_of(struct tml_clues *clues, const struct tml_tapped *tapped)
{
	const union tml_value *address = tapped->fields[ADDRESS], *device = tapped->fields[DEVICE];
	if (!address || !device || !tml_text_is(tml_value_text(device), "lo"))
		return NULL;
	return &clues->in_flight[address->u % TML_COUNT(clues->in_flight)];
}

static void on_send(void *context, const struct tml_tapped *tapped)
{
	struct tml_clues *clues = context;
	const struct tml_cpu *cpu = tapped->event.cpu;
	struct tml_packet *slot = slot_of(clues, tapped);
	bool has_sender = !cpu->open_count && cpu->current && !cpu->current->is_idle;
	if (slot)
		*slot = (struct tml_packet){ tapped->fields[ADDRESS]->u,
					     has_sender ? cpu->current->serial : 0,
					     clues->machine->now_ns, clues->machine->hole_edges };
}

static void on_telltale(void *context, const struct tml_tapped *tapped)
{
	struct tml_clues *clues = context;
	const struct tml_cpu *cpu = tapped->event.cpu;
	if (!tml_machine_ensure(clues->machine, tml_vec_cover(&clues->by_cpu, (size_t)cpu->id)))
		return;
	struct tml_clue *clue = &clues->by_cpu.data[cpu->id];
	*clue = (struct tml_clue){ ((const struct telltale *)tapped->meaning)->state,
				   tml_open_line(cpu), .context_start_ns = context_start_of(cpu) };
	struct tml_packet *slot = slot_of(clues, tapped);
	if (slot && slot->address == tapped->fields[ADDRESS]->u &&
	    slot->hole_edges == clues->machine->hole_edges) {
		clue->packet = *slot;
		slot->sender = 0;
	}
}

static struct tml_packet restored_packet(const struct tml_machine *m, int64_t address,
					 int64_t sender, int64_t sent_ns)
{
	const struct tml_thread *thread = tml_machine_thread(m, (int32_t)sender);
	return (struct tml_packet){ (uint64_t)address, thread ? thread->serial : 0,
				    TML_MIN(sent_ns, m->now_ns), m->hole_edges };
}

static void on_packet_record(void *context, const struct tml_tapped *tapped)
{
	struct tml_clues *clues = context;
	struct tml_packet_record record;
	tml_record_read(&record, tapped->event.values);
	clues->in_flight[(uint64_t)record.address % TML_COUNT(clues->in_flight)] =
		restored_packet(clues->machine, record.address, record.sender, record.sent_ns);
}

static void on_clue_record(void *context, const struct tml_tapped *tapped)
{
	struct tml_clues *clues = context;
	struct tml_machine *m = clues->machine;
	struct tml_clue_record record;
	tml_record_read(&record, tapped->event.values);
	const struct tml_cpu *cpu =
		(uint64_t)record.cpu < m->cpus.count ? m->cpus.data[record.cpu] : NULL;
	if (cpu && record.state >= TML_PATH_TIMER && record.state <= TML_PATH_NETWORK &&
	    tml_machine_ensure(m, tml_vec_cover(&clues->by_cpu, (size_t)cpu->id)))
		clues->by_cpu.data[cpu->id] =
			(struct tml_clue){ (enum tml_path_state)record.state, tml_open_line(cpu),
					   context_start_of(cpu),
					   restored_packet(m, 0, record.sender, record.sent_ns) };
}

/** Returns one without `on_event` if the class is of no use. */
static struct tml_tap tap_for(struct tml_clues *clues, const char *name,
			      enum tml_record_kind record)
{
	struct tml_tap tap = { .context = clues,
			       .fields = { [ADDRESS] = { "skbaddr", TML_TAP_INTEGER },
					   [DEVICE] = { "name", TML_TAP_TEXT } } };
	if (strcmp(name, "net_dev_queue") == 0)
		tap.on_event = on_send;
	if (record == TML_RECORD_CLUE || record == TML_RECORD_PACKET)
		tap.on_event = record == TML_RECORD_CLUE ? on_clue_record : on_packet_record;
	for (size_t i = 0; i < TML_COUNT(telltales); i++) {
		if (strcmp(name, telltales[i].name) == 0) {
			tap.on_event = on_telltale;
			tap.meaning = &telltales[i];
		}
	}
	return tap;
}

/** Whether every wake-up in an interrupt can be told from one by the thread that it landed on. */
static bool shows_interrupts(const struct tml_clues *clues)
{
	if (clues->machine->dialect.wakes_have_flags)
		return true;
	uint32_t ops = clues->machine->dialect.ops;
	if (clues->machine->dialect.tracer == TML_TRACER_ZEPHYR) // it has one kind
		return ops & TML_OPS(IRQ_ENTRY);
	return ops & TML_OPS(IRQ_ENTRY) && ops & TML_OPS(SOFTIRQ_ENTRY) &&
	       (ops & TML_OPS(VECTOR_ENTRY) ||
		(clues->has_timer_entries && clues->has_timer_exits));
}

void tml_clues_warn(const struct tml_clues *clues, const struct tml_source *source)
{
	const struct tml_monitor *monitor = &source->options.monitor;
	if (!(clues->machine->dialect.ops & TML_OPS(WAKING)))
		tml_warn(monitor,
			 "the trace has no sched_waking events, and a sched_wakeup can come "
			 "on another CPU than the waker's, so some wakers may be wrong");
	if (shows_interrupts(clues))
		return;
	if (clues->machine->dialect.tracer == TML_TRACER_FTRACE)
		tml_warn(
			monitor,
			"%s: it has neither the column of flags nor every kind of interrupt, so a "
			"thread may be taken for the waker when an interrupt landed on it; give the "
			"trace.dat, or the output of 'trace-cmd report -l'",
			clues->machine->dialect.recording->path);
	else
		tml_warn(
			monitor,
			"the trace lacks the entries of IRQ handlers, softirqs or hrtimers, so a "
			"thread may be taken for the waker when one of those interrupted it; record %s too",
			clues->machine->dialect.tracer == TML_TRACER_ZEPHYR
				? "with CONFIG_TRACING_ISR=y"
				: "irq_* and timer_hrtimer_expire_*");
}

struct tml_error *tml_clues_attach(struct tml_clues *clues, struct tml_machine *machine,
				   const struct tml_source *source)
{
	clues->machine = machine;
	for (size_t i = 0; i < source->class_count; i++) {
		struct tml_tap tap = tap_for(clues, tml_tracepoint_name(&source->classes[i]),
					     tml_machine_binding(machine, i)->record);
		if (!tap.on_event || source->classes[i].recording != machine->dialect.recording)
			continue;
		const struct telltale *telltale = tap.meaning;
		clues->has_timer_entries |= telltale && telltale->state == TML_PATH_TIMER;
		clues->has_timer_exits |= telltale && telltale->state == TML_PATH_UNKNOWN;
		TML_TRY(tml_machine_tap(machine, source, i, &tap));
	}
	return NULL;
}

void tml_clues_deinit(struct tml_clues *clues)
{
	tml_vec_deinit(&clues->by_cpu);
}

struct tml_cause tml_unknown_cause(struct tml_machine *machine, const char *reason)
{
	return (struct tml_cause){ .name = tml_machine_intern(machine, tml_text_of(reason)) };
}

static bool still_holds(const struct tml_clue *clue, const struct tml_cpu *cpu)
{
	return clue->state && clue->line == tml_open_line(cpu) &&
	       clue->context_start_ns == context_start_of(cpu);
}

/** @p threads are by serial. */
static int32_t sender_of(const struct tml_map *threads, const struct tml_packet *packet)
{
	const struct tml_thread *thread = tml_map_get_pointer(threads, packet->sender);
	return thread ? thread->handle : TML_UNKNOWN_ID;
}

void tml_clues_dump(struct tml_clues *clues, struct tml_record_sink sink)
{
	struct tml_machine *m = clues->machine;
	TML_AUTO(tml_map_deinit) struct tml_map threads = { 0 };
	for (const struct tml_thread *thread = TAILQ_FIRST(&m->all_threads); thread;
	     thread = TAILQ_NEXT(thread, all_link))
		tml_machine_ensure(m, tml_map_set_pointer(&threads, thread->serial, thread));
	for (size_t id = 0; id < clues->by_cpu.count; id++) {
		const struct tml_clue *clue = &clues->by_cpu.data[id];
		const struct tml_clue_record record = { (int64_t)id, clue->state,
							sender_of(&threads, &clue->packet),
							clue->packet.sent_ns };
		if (still_holds(clue, m->cpus.data[id]))
			tml_record_put(sink, TML_RECORD_CLUE, &record);
	}
	for (size_t i = 0; i < TML_COUNT(clues->in_flight); i++) {
		const struct tml_packet *packet = &clues->in_flight[i];
		const struct tml_packet_record record = { (int64_t)packet->address,
							  sender_of(&threads, packet),
							  packet->sent_ns };
		if (record.sender != TML_UNKNOWN_ID && packet->hole_edges == m->hole_edges)
			tml_record_put(sink, TML_RECORD_PACKET, &record);
	}
}

/** A completion or a packet has no exit, so in a thread it says nothing of later wake-ups. */
static const struct tml_clue *clue_on(const struct tml_clues *clues, const struct tml_cpu *cpu,
				      const struct tml_line *line)
{
	if ((size_t)cpu->id >= clues->by_cpu.count)
		return NULL;
	const struct tml_clue *clue = &clues->by_cpu.data[cpu->id];
	if (!still_holds(clue, cpu))
		return NULL;
	bool is_in_handler = line ? line == clue->line
				  : cpu->current && tml_serves_irq(clues->machine, cpu->current);
	bool is_in_timer = clue->state == TML_PATH_TIMER && clues->has_timer_exits;
	return is_in_handler || is_in_timer ? clue : NULL;
}

static enum tml_path_state state_of(const struct tml_machine *m, const struct tml_line *line)
{
	static const struct {
		enum tml_line_kind kind;
		enum tml_path_state state;
		const char *name;
	} known[] = {
		{ TML_LINE_SOFTIRQ, TML_PATH_TIMER, "TIMER" },
		{ TML_LINE_SOFTIRQ, TML_PATH_TIMER, "HRTIMER" },
		{ TML_LINE_SOFTIRQ, TML_PATH_DISK, "BLOCK" },
		{ TML_LINE_SOFTIRQ, TML_PATH_DISK, "IRQ_POLL" },
		{ TML_LINE_SOFTIRQ, TML_PATH_NETWORK, "NET_RX" },
		{ TML_LINE_SOFTIRQ, TML_PATH_NETWORK, "NET_TX" },
		{ TML_LINE_VECTOR, TML_PATH_TIMER, "local_timer" },
		{ TML_LINE_IRQ, TML_PATH_TIMER, "arch_timer" },
	};
	for (size_t i = 0; i < TML_COUNT(known); i++) {
		if (line->kind == known[i].kind &&
		    strcmp(tml_machine_name(m, line->name).data, known[i].name) == 0)
			return known[i].state;
	}
	return TML_PATH_INTERRUPT;
}

enum tml_line_kind tml_unseen_interrupt(const struct tml_clues *clues,
					const struct tml_thread *woken, const struct tml_cpu *cpu)
{
	if (woken->waker.line)
		return TML_LINE_KIND_COUNT;
	const struct tml_clue *clue = clue_on(clues, cpu, NULL);
	if ((clue && clue->state == TML_PATH_TIMER) || tml_serves_irq(clues->machine, woken))
		return TML_LINE_IRQ;
	return tml_serves_softirqs(clues->machine, woken) ? TML_LINE_SOFTIRQ : TML_LINE_KIND_COUNT;
}

struct tml_cause tml_cause_of_wake(struct tml_clues *clues, const struct tml_thread *woken,
				   const struct tml_cpu *cpu, uint64_t *ret_transit_ns)
{
	struct tml_machine *m = clues->machine;
	const struct tml_line *line = woken->waker.line;
	const struct tml_clue *clue = clue_on(clues, cpu, line);
	*ret_transit_ns =
		clue && clue->packet.sender ? tml_elapsed(clue->packet.sent_ns, m->now_ns) : 0;
	if (clue)
		return (struct tml_cause){ clue->packet.sender, clue->state,
					   .name = line ? line->name : 0 };
	if (tml_unseen_interrupt(clues, woken, cpu) != TML_LINE_KIND_COUNT)
		return (struct tml_cause){ .state = TML_PATH_INTERRUPT, .name = woken->name };
	if (woken->waker.serial)
		return (struct tml_cause){ .thread = woken->waker.serial };
	if (!line && !cpu->current)
		return tml_unknown_cause(m, "what ran on its waker's CPU is not known");
	// An idle CPU wakes a thread only in an interrupt, or to finish another CPU's wake-up.
	enum tml_path_state state = line ? state_of(m, line) : TML_PATH_INTERRUPT;
	bool may_be_relayed = !line || line->kind == TML_LINE_VECTOR || line->number < 0;
	if (state == TML_PATH_INTERRUPT && may_be_relayed && !(m->dialect.ops & TML_OPS(WAKING)))
		return tml_unknown_cause(m, "sched_waking was not traced");
	return (struct tml_cause){ .state = state, .name = line ? line->name : 0 };
}
