#include "record/sample/journal.h"

#include <inttypes.h>
#include <stdio.h>

#include "record/sample/schema.h"
#include "write/ctf/writer.h"

// The values of fields, in an initialiser.
// clang-format off
#define ID(id) { .i = (id) }
#define TASK(task) ID((task).pid), ID((task).tid)
#define TEXT(text) { .bytes = (text).data }, { (text).size }
#define STRING(string) { .bytes = (string) }, { strlen(string) }
// clang-format on

enum {
	/** The task, and `cpu_ns` or `preempted`, which come before counts or a stack. */
	LEADING_VALUES = 3,
	/** The lengths and the mask of a stack. */
	STACK_VALUES = 5,
};

struct values {
	TML_VEC(union tml_value) list;
};

struct cpu_stream {
	struct tml_ctf_outlet *outlet;
	struct values wait;  // of the next `sched_out`
	int32_t waiting_tid; // 0: none is held
};

struct tml_journal {
	const struct tml_sample_plan *plan;
	uint64_t begin_ns;
	struct tml_ctf_writer *writer;
	struct tml_ctf_outlet *symbols, *session;
	struct cpu_stream *cpus;
	struct values sample;
	bool failed;
	struct tml_arena arena;
};

static struct tml_error *add_outlets(struct tml_journal *self)
{
	struct tml_ctf_outlet_spec spec = { "symbols", TML_CHANNEL_SESSION, TML_NO_CPU,
					    .begin_ns = self->begin_ns };
	TML_TRY(tml_ctf_writer_add(self->writer, spec, &self->symbols));
	spec.name = "session";
	TML_TRY(tml_ctf_writer_add(self->writer, spec, &self->session));
	struct tml_cpus cpus = self->plan->cpus;
	for (size_t i = 0; i < cpus.count; i++) {
		char name[16];
		snprintf(name, sizeof(name), "cpu_%" PRIu32, cpus.ids[i]);
		spec = (struct tml_ctf_outlet_spec){ name, TML_CHANNEL_CPU, (int32_t)cpus.ids[i],
						     .begin_ns = self->begin_ns };
		TML_TRY(tml_ctf_writer_add(self->writer, spec, &self->cpus[i].outlet));
	}
	return NULL;
}

static struct tml_error *begin(struct tml_journal *self, const struct tml_journal_spec *spec)
{
	self->cpus = tml_arena_array(&self->arena, spec->plan->cpus.count, sizeof(*self->cpus));
	if (!self->cpus)
		return tml_error_nomem();
	struct tml_ctf_spec schema;
	TML_TRY(tml_schema_make(spec, &self->arena, &schema));
	// It holds the kernel's addresses, and perhaps the contents of stacks.
	TML_TRY(tml_ctf_writer_create(spec->path, &schema, true, &self->writer));
	TML_TRY(add_outlets(self));
	tml_ctf_outlet_put(self->session, TML_CLASS_BEGIN, self->begin_ns,
			   (union tml_value[]){ ID(spec->pid) });
	return tml_journal_flush(self);
}

struct tml_error *tml_journal_create(const struct tml_journal_spec *spec, struct tml_journal **ret)
{
	struct tml_journal *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct tml_journal){ spec->plan, .begin_ns = spec->begin_ns };
	struct tml_error *err = begin(self, spec);
	if (err) {
		tml_journal_remove(self);
		tml_journal_destroy(self);
		return err;
	}
	*ret = self;
	return NULL;
}

void tml_journal_destroy(struct tml_journal *self)
{
	if (!self)
		return;
	tml_ctf_writer_destroy(self->writer);
	for (size_t i = 0; self->cpus && i < self->plan->cpus.count; i++)
		tml_vec_deinit(&self->cpus[i].wait);
	tml_vec_deinit(&self->sample);
	tml_arena_deinit(&self->arena);
	free(self);
}

void tml_journal_remove(struct tml_journal *self)
{
	if (self->writer)
		tml_ctf_writer_remove(self->writer);
}

size_t tml_journal_pending(const struct tml_journal *self)
{
	return tml_ctf_writer_pending(self->writer);
}

struct tml_error *tml_journal_flush(struct tml_journal *self)
{
	return self->failed ? tml_error_nomem() : tml_ctf_writer_flush(self->writer);
}

struct tml_error *tml_journal_finish(struct tml_journal *self, uint64_t time_ns, int exit_status)
{
	// The end says that nothing is missing, so all else goes to the disk before it.
	TML_TRY(tml_journal_flush(self));
	tml_ctf_outlet_put(self->session, TML_CLASS_END, time_ns,
			   (union tml_value[]){ ID(exit_status) });
	return tml_ctf_writer_finish(self->writer);
}

struct tml_error *tml_journal_lose(struct tml_journal *self, struct tml_moment end, uint64_t count)
{
	self->cpus[end.cpu].waiting_tid = 0;
	return tml_ctf_outlet_lose(self->cpus[end.cpu].outlet, count, end.time_ns);
}

static void put(struct tml_journal *self, struct tml_moment at, size_t class_id,
		const union tml_value *values)
{
	tml_ctf_outlet_put(self->cpus[at.cpu].outlet, class_id, at.time_ns, values);
}

void tml_journal_thread_event(struct tml_journal *self, struct tml_moment at,
			      enum tml_thread_event event, struct tml_task task)
{
	put(self, at, event, (union tml_value[]){ TASK(task) });
}

static union tml_value *set_words(union tml_value *next, struct tml_words words)
{
	next++->u = words.count;
	if (words.count)
		memcpy(next, words.data, words.count * sizeof(*words.data));
	return next + words.count;
}

/** Puts @p stack after the first @p start of @p values. Returns them all, or NULL. */
static union tml_value *set_stack(struct tml_journal *self, struct values *values, size_t start,
				  const struct tml_sample_record *stack)
{
	if (!tml_vec_reserve(&values->list, start + STACK_VALUES + stack->kernel_stack.count +
						    stack->user_stack.count +
						    stack->registers.count +
						    stack->stack_copy.count)) {
		self->failed = true;
		return NULL;
	}
	union tml_value *next = set_words(values->list.data + start, stack->kernel_stack);
	next = set_words(next, stack->user_stack);
	const struct tml_register_set *set = self->plan->registers;
	uint32_t mask = stack->registers.count ? set->dwarf_mask : 0;
	unsigned count = (unsigned)__builtin_popcount(mask);
	next++->u = mask;
	next++->u = count;
	for (unsigned i = 0; i < count; i++)
		next++->u = stack->registers.data[set->places[i]];
	set_words(next, stack->stack_copy);
	return values->list.data;
}

static void set_leading(union tml_value *values, struct tml_task task, uint64_t third)
{
	memcpy(values, (union tml_value[]){ TASK(task), { third } },
	       LEADING_VALUES * sizeof(*values));
}

void tml_journal_sample(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			uint64_t cpu_ns, const uint64_t *counts,
			const struct tml_sample_record *stack)
{
	size_t count = self->plan->counters.count;
	union tml_value *values = set_stack(self, &self->sample, LEADING_VALUES + count, stack);
	if (!values)
		return;
	set_leading(values, task, cpu_ns);
	memcpy(values + LEADING_VALUES, counts, count * sizeof(*counts));
	put(self, at, TML_CLASS_SAMPLE, values);
}

void tml_journal_hold_stack(struct tml_journal *self, size_t cpu, struct tml_task task,
			    const struct tml_sample_record *stack)
{
	struct cpu_stream *stream = &self->cpus[cpu];
	stream->waiting_tid = set_stack(self, &stream->wait, LEADING_VALUES, stack) ? task.tid : 0;
}

void tml_journal_sched_out(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			   bool is_preempted)
{
	struct cpu_stream *stream = &self->cpus[at.cpu];
	union tml_value bare[LEADING_VALUES + STACK_VALUES] = { 0 };
	bool is_held = stream->waiting_tid && stream->waiting_tid == task.tid;
	union tml_value *values = is_held ? stream->wait.list.data : bare;
	set_leading(values, task, is_preempted);
	put(self, at, TML_CLASS_SCHED_OUT, values);
	stream->waiting_tid = 0;
}

void tml_journal_fork(struct tml_journal *self, struct tml_moment at, struct tml_task parent,
		      struct tml_task child, const char *name)
{
	put(self, at, TML_CLASS_FORK,
	    (union tml_value[]){ TASK(parent), TASK(child), STRING(name) });
}

void tml_journal_exec(struct tml_journal *self, struct tml_moment at, struct tml_task task,
		      int32_t old_tid, const char *name)
{
	put(self, at, TML_CLASS_EXEC, (union tml_value[]){ TASK(task), ID(old_tid), STRING(name) });
}

void tml_journal_rename(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			const char *name)
{
	put(self, at, TML_CLASS_RENAME, (union tml_value[]){ TASK(task), STRING(name) });
}

void tml_journal_hidden(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			const char *name)
{
	put(self, at, TML_CLASS_HIDDEN, (union tml_value[]){ TASK(task), STRING(name) });
}

static void put_mapping(struct tml_ctf_outlet *outlet, size_t class_id, uint64_t time_ns,
			const struct tml_mapping_record *mapping)
{
	struct tml_build_id_label id = tml_build_id_label(&mapping->id);
	const union tml_value values[] = { ID(mapping->pid),  { mapping->start },
					   { mapping->size }, { mapping->offset },
					   STRING(id.text),   STRING(mapping->path) };
	tml_ctf_outlet_put(outlet, class_id, time_ns, values);
}

void tml_journal_mapping(struct tml_journal *self, struct tml_moment at,
			 const struct tml_mapping_record *mapping)
{
	put_mapping(self->cpus[at.cpu].outlet, TML_CLASS_MAPPING, at.time_ns, mapping);
}

void tml_journal_energy(struct tml_journal *self, uint64_t time_ns,
			const struct tml_rapl_zone *zone, uint64_t duration_ns, uint64_t energy_uj)
{
	int64_t package = zone->domain == TML_RAPL_PLATFORM ? -1 : (int64_t)zone->package;
	const union tml_value values[] = { STRING(tml_rapl_domain_names[zone->domain]),
					   ID(package),
					   { duration_ns },
					   { energy_uj } };
	tml_ctf_outlet_put(self->session, TML_CLASS_ENERGY, time_ns, values);
}

void tml_journal_counter_gap(struct tml_journal *self, uint64_t time_ns, const char *counter,
			     uint64_t counted_ns, uint64_t missed_ns)
{
	tml_ctf_outlet_put(self->session, TML_CLASS_COUNTER_GAP, time_ns,
			   (union tml_value[]){ STRING(counter), { counted_ns }, { missed_ns } });
}

void tml_journal_sample_gap(struct tml_journal *self, uint64_t time_ns, uint64_t sampled_ns,
			    uint64_t missed_ns)
{
	tml_ctf_outlet_put(self->session, TML_CLASS_SAMPLE_GAP, time_ns,
			   (union tml_value[]){ { sampled_ns }, { missed_ns } });
}

void tml_journal_present_thread(struct tml_journal *self, struct tml_task task, int32_t parent_pid,
				const char *name)
{
	tml_ctf_outlet_put(self->session, TML_CLASS_PRESENT_THREAD, self->begin_ns,
			   (union tml_value[]){ TASK(task), ID(parent_pid), STRING(name) });
}

void tml_journal_present_mapping(struct tml_journal *self, const struct tml_mapping_record *mapping)
{
	put_mapping(self->session, TML_CLASS_PRESENT_MAPPING, self->begin_ns, mapping);
}

void tml_journal_kernel_symbol(struct tml_journal *self, struct tml_journal_symbol symbol,
			       struct tml_text module)
{
	const union tml_value values[] = {
		{ symbol.start }, { symbol.size }, TEXT(symbol.name), TEXT(module)
	};
	tml_ctf_outlet_put(self->symbols, TML_CLASS_KERNEL_SYMBOL, self->begin_ns, values);
}

void tml_journal_jit_symbol(struct tml_journal *self, int32_t pid, struct tml_journal_symbol symbol)
{
	const union tml_value values[] = {
		ID(pid), { symbol.start }, { symbol.size }, TEXT(symbol.name)
	};
	tml_ctf_outlet_put(self->symbols, TML_CLASS_JIT_SYMBOL, self->begin_ns, values);
}
