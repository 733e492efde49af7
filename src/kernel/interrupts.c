// Hard interrupts, x86 vectors and softirqs.
#include "kernel/transitions.h"

const struct tml_line tml_untraced_lines[TML_LINE_KIND_COUNT] = {
	{ TML_LINE_IRQ, .number = -1 },
	{ TML_LINE_VECTOR, .number = -1 },
	{ TML_LINE_SOFTIRQ, .number = -1 },
};

const char *tml_line_kind_name(enum tml_line_kind kind)
{
	static const char *const names[] = { "irq", "vector", "softirq" };
	return names[kind];
}

static struct tml_text softirq_name(int32_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };
	return tml_text_of((size_t)vector < TML_COUNT(names) ? names[vector] : "");
}

static struct tml_key key_of(const struct tml_line *line, enum tml_owner owner, int32_t subject)
{
	return (struct tml_key){
		owner, (uint32_t)subject,
		line->kind == TML_LINE_SOFTIRQ ? TML_ATTR_SOFTIRQ : TML_ATTR_HANDLER,
		line->kind == TML_LINE_SOFTIRQ ? (uint32_t)line->number : line->path
	};
}

/** Finds a line by all that identifies it, which its path does within a kind. */
static struct tml_line *look_up_line(struct tml_machine *m, enum tml_line_kind kind, int32_t number,
				     struct tml_text name)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_put_int(&text, number);
	if (kind == TML_LINE_IRQ) {
		tml_buf_putc(&text, '/');
		tml_buf_put(&text, name.data, name.size);
	}
	uint32_t path = tml_machine_intern(m, tml_buf_text(&text));
	uint64_t key = (uint64_t)kind << 32 | path;
	struct tml_line *line = tml_map_get_pointer(&m->lines, key);
	if (line || !tml_machine_ensure(m, path && !text.failed))
		return line;

	line = tml_arena_alloc(&m->arena, sizeof(*line));
	if (!tml_machine_ensure(m, line && tml_map_set_pointer(&m->lines, key, line)))
		return NULL;
	*line = (struct tml_line){ kind, number, tml_machine_intern(m, name),
				   (uint32_t)m->lines.count - 1, .path = path };
	line->track = tml_machine_track(
		m, key_of(line, kind == TML_LINE_SOFTIRQ ? TML_OWNER_SOFTIRQS : TML_OWNER_IRQS, 0));
	return line;
}

static bool can_be(enum tml_line_kind kind, int32_t number)
{
	return kind != TML_LINE_SOFTIRQ || (uint32_t)number < TML_MAX_SOFTIRQS;
}

struct tml_line *tml_find_line(struct tml_machine *m, enum tml_line_kind kind, int32_t number,
			       struct tml_text name)
{
	return can_be(kind, number) ? look_up_line(m, kind, number, name) : NULL;
}

static uint64_t number_key(enum tml_line_kind kind, int32_t number)
{
	return (uint64_t)kind << 32 | (uint32_t)number;
}

bool tml_is_latest_line(const struct tml_machine *m, const struct tml_line *line)
{
	return tml_map_get_pointer(&m->latest_lines, number_key(line->kind, line->number)) == line;
}

static int32_t number_of(struct tml_kernel_event event)
{
	return tml_event_has(event, TML_INTERRUPT_NUMBER)
		       ? tml_event_id(event, TML_INTERRUPT_NUMBER)
		       : -1;
}

/** An exit has no name, so it stands for the line that its number stood for last. */
static struct tml_line *line_of(struct tml_machine *m, struct tml_kernel_event event,
				enum tml_line_kind kind)
{
	int32_t number = number_of(event);
	if (!can_be(kind, number)) {
		tml_machine_contradict(m);
		return NULL;
	}
	uint64_t key = number_key(kind, number);
	struct tml_line *line = tml_map_get_pointer(&m->latest_lines, key);
	bool is_named = tml_event_has(event, TML_INTERRUPT_NAME);
	if (line && !is_named)
		return line;
	struct tml_text name = is_named ? tml_value_text(&event.values[TML_INTERRUPT_NAME])
			       : !tml_event_has(event, TML_INTERRUPT_NUMBER) ? tml_text_of("isr")
			       : kind == TML_LINE_SOFTIRQ
				       ? softirq_name(number)
				       : tml_machine_name(m, event.binding->name);
	if (line && tml_text_equal(name, tml_machine_name(m, line->name)))
		return line;
	line = look_up_line(m, kind, number, name);
	if (line)
		tml_machine_ensure(m, tml_map_set_pointer(&m->latest_lines, key, line));
	return line;
}

static uint64_t handler_key(const struct tml_cpu *cpu, const struct tml_line *line)
{
	return (uint64_t)cpu->id << 32 | line->index;
}

/** @p line may be NULL. */
static struct tml_handler *handler_of(struct tml_machine *m, struct tml_cpu *cpu,
				      struct tml_line *line)
{
	if (!line)
		return NULL;
	uint64_t key = handler_key(cpu, line);
	struct tml_handler *handler = tml_map_get_pointer(&m->handlers, key);
	if (tml_likely(handler))
		return handler;
	handler = tml_arena_alloc(&m->arena, sizeof(*handler));
	if (!tml_machine_ensure(m, handler && tml_map_set_pointer(&m->handlers, key, handler)))
		return NULL;
	handler->line = line;
	handler->raised_ns = TML_NO_TIME;
	handler->track = tml_machine_track(m, key_of(line, TML_OWNER_CPU, cpu->id));
	line->cpus_in[TML_SOFTIRQ_NONE]++;
	SLIST_INSERT_HEAD(&cpu->handlers, handler, link);
	return handler;
}

/** The value that stands for all CPUs: one that is in the handler, or the highest status. */
static uint64_t overall_value(const struct tml_machine *m, const struct tml_line *line,
			      const struct tml_cpu *changed)
{
	enum tml_softirq_status status = TML_SOFTIRQ_RUNNING_RAISED;
	while (status && !line->cpus_in[status])
		status--;
	if (line->kind == TML_LINE_SOFTIRQ || status != TML_SOFTIRQ_RUNNING)
		return status;
	for (size_t i = 0; i < m->cpus.count; i++) {
		const struct tml_cpu *cpu = m->cpus.data[((size_t)changed->id + i) % m->cpus.count];
		if (cpu && cpu->open[line->kind] && cpu->open[line->kind]->line == line)
			return tml_number_value(cpu->id);
	}
	return TML_VALUE_UNKNOWN;
}

static void set_status(struct tml_machine *m, struct tml_cpu *cpu, struct tml_handler *handler,
		       enum tml_softirq_status status)
{
	struct tml_line *line = handler->line;
	line->cpus_in[handler->status]--;
	line->cpus_in[status]++;
	handler->status = status;
	if (!handler->track)
		return;
	bool shows_cpu = line->kind != TML_LINE_SOFTIRQ && status == TML_SOFTIRQ_RUNNING;
	tml_record(m, handler->track, shows_cpu ? tml_number_value(cpu->id) : status);
	tml_record(m, line->track, overall_value(m, line, cpu));
}

/** With no switches, the CPU's last caller may have left it long ago. */
static const struct tml_thread *interrupted(const struct tml_machine *m, const struct tml_cpu *cpu)
{
	return m->dialect.calls_name_thread ? NULL : cpu->current;
}

static void tell(const struct tml_machine *m, const struct tml_interrupt *interrupt)
{
	if (m->spec.observer.on_interrupt)
		m->spec.observer.on_interrupt(m->spec.observer.context, interrupt);
}

/** @p end_ns is TML_NO_TIME if the exit is missing. */
static void close_handler(struct tml_machine *m, struct tml_cpu *cpu, enum tml_line_kind kind,
			  int64_t end_ns)
{
	struct tml_handler *handler = TML_TAKE(cpu->open[kind]);
	if (!handler)
		return;
	cpu->open_count--;
	struct tml_interrupt *interrupt = &cpu->interrupts[kind];
	interrupt->end_ns = end_ns;
	interrupt->thread = interrupted(m, cpu);
	tell(m, interrupt);
	if (cpu->open_count == 1 && cpu->open[TML_LINE_SOFTIRQ] && end_ns != TML_NO_TIME) {
		struct tml_interrupt *softirq = &cpu->interrupts[TML_LINE_SOFTIRQ];
		softirq->nested_ns +=
			tml_elapsed(TML_MAX(interrupt->start_ns, softirq->start_ns), end_ns);
	}
	set_status(m, cpu, handler,
		   handler->raised_ns == TML_NO_TIME ? TML_SOFTIRQ_NONE : TML_SOFTIRQ_RAISED);
}

const struct tml_line *tml_open_line(const struct tml_cpu *cpu)
{
	for (enum tml_line_kind kind = 0; cpu->open_count && kind < TML_LINE_KIND_COUNT; kind++) {
		if (cpu->open[kind])
			return cpu->open[kind]->line;
	}
	return NULL;
}

void tml_drop_interrupts(struct tml_machine *m, struct tml_cpu *cpu)
{
	cpu->inner_irqs = 0;
	for (enum tml_line_kind kind = 0; kind < TML_LINE_KIND_COUNT; kind++)
		close_handler(m, cpu, kind, TML_NO_TIME);
}

void tml_lose_handlers(struct tml_machine *m, struct tml_cpu *cpu)
{
	tml_drop_interrupts(m, cpu);
	for (struct tml_handler *each = SLIST_FIRST(&cpu->handlers); each;
	     each = SLIST_NEXT(each, link)) {
		each->raised_ns = TML_NO_TIME;
		set_status(m, cpu, each, TML_SOFTIRQ_UNKNOWN);
	}
}

void tml_regain_handlers(struct tml_machine *m, struct tml_cpu *cpu)
{
	for (struct tml_handler *each = SLIST_FIRST(&cpu->handlers); each;
	     each = SLIST_NEXT(each, link)) {
		if (each->status == TML_SOFTIRQ_UNKNOWN)
			set_status(m, cpu, each, TML_SOFTIRQ_NONE);
	}
}

void tml_on_interrupt_entry(struct tml_machine *m, struct tml_kernel_event event,
			    enum tml_line_kind kind)
{
	struct tml_cpu *cpu = event.cpu;
	struct tml_handler *handler = handler_of(m, cpu, line_of(m, event, kind));
	if (!handler)
		return;
	if (tml_unlikely(cpu->open[kind])) {
		// Zephyr's interrupts nest, and cannot be told apart: the inner count as the outer.
		if (!tml_event_has(event, TML_INTERRUPT_NUMBER)) {
			cpu->inner_irqs++;
			return;
		}
		tml_machine_contradict(m);
		close_handler(m, cpu, kind, TML_NO_TIME);
	}
	cpu->open[kind] = handler;
	cpu->open_count++;
	cpu->interrupts[kind] = (struct tml_interrupt){ handler->line, m->now_ns, TML_NO_TIME,
							handler->raised_ns, .cpu = cpu->id };
	handler->raised_ns = TML_NO_TIME;
	set_status(m, cpu, handler, TML_SOFTIRQ_RUNNING);
	tml_settle(m, cpu);
}

void tml_on_interrupt_exit(struct tml_machine *m, struct tml_kernel_event event,
			   enum tml_line_kind kind)
{
	struct tml_cpu *cpu = event.cpu;
	if (tml_unlikely(cpu->inner_irqs)) {
		cpu->inner_irqs--;
		return;
	}
	const struct tml_handler *open = cpu->open[kind];
	bool is_paired = open && open->line->number == number_of(event);
	close_handler(m, cpu, kind, is_paired ? m->now_ns : TML_NO_TIME);
	if (open)
		tml_settle(m, cpu);
	if (tml_likely(is_paired))
		return;
	if (open)
		tml_machine_contradict(m);
	const struct tml_line *line = line_of(m, event, kind);
	if (line)
		tell(m, &(struct tml_interrupt){ line, TML_NO_TIME, m->now_ns, TML_NO_TIME,
						 .thread = interrupted(m, cpu), .cpu = cpu->id });
}

void tml_on_softirq_raise(struct tml_machine *m, struct tml_kernel_event event)
{
	struct tml_handler *handler = handler_of(m, event.cpu, line_of(m, event, TML_LINE_SOFTIRQ));
	if (!handler)
		return;
	if (handler->raised_ns == TML_NO_TIME)
		handler->raised_ns = m->now_ns;
	set_status(m, event.cpu, handler,
		   event.cpu->open[TML_LINE_SOFTIRQ] == handler ? TML_SOFTIRQ_RUNNING_RAISED
								: TML_SOFTIRQ_RAISED);
}

bool tml_restore_handler(struct tml_machine *m, struct tml_cpu *cpu,
			 const struct tml_handler_record *record)
{
	enum tml_line_kind kind = (enum tml_line_kind)record->kind;
	int32_t number = (int32_t)record->number;
	bool is_open = record->start_ns != TML_NO_TIME;
	struct tml_handler *handler =
		handler_of(m, cpu, tml_find_line(m, kind, number, record->name));
	if (!handler || (is_open && cpu->open[kind]))
		return false;
	if (record->is_latest)
		tml_machine_ensure(m, tml_map_set_pointer(&m->latest_lines,
							  number_key(kind, number), handler->line));
	if (is_open) {
		cpu->open[kind] = handler;
		cpu->open_count++;
		cpu->interrupts[kind] = (struct tml_interrupt){ handler->line,
								record->start_ns,
								TML_NO_TIME,
								record->served_raise_ns,
								(uint64_t)record->nested_ns,
								.cpu = cpu->id };
	}
	handler->raised_ns = record->raised_ns;
	set_status(m, cpu, handler, (enum tml_softirq_status)record->status);
	return true;
}
