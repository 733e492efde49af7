// Writes the timelines, as an observer of the machine.
#include "kernel/dump/filtered.h"
#include "kernel/objects.h"
#include "kernel/transitions.h"
#include "kernel/why/cause.h"

/** Raise it whenever anything else would be recorded. Changes to the machine count by themselves.
 */
enum {
	TIMELINE_VERSION = 2
};

#define PHASE_FLAGS (TML_PHASE_PARITY | TML_PHASE_VOIDS_LAST | TML_PHASE_VOIDS_LAST_CPU)

/** What is kept of a thread. */
struct life {
	struct tml_track *tracks; // by timeline; NULL until the thread is first heard of
	int64_t phase_start_ns;	  // TML_NO_TIME until it has had one
	struct tml_cause cause;	  // that will have ended the present sleep, as far as is known
	uint64_t transit_ns;
	bool is_woken; // since it last ran
};

struct recorder {
	struct tml_machine *machine;
	struct tml_history_writer *writer;
	struct tml_objects *objects;
	struct tml_clues clues;
	size_t life_annex;
	TML_VEC(struct tml_track *) holders; // by CPU
};

static void recorder_deinit(struct recorder *self)
{
	tml_vec_deinit(&self->holders);
	tml_clues_deinit(&self->clues);
	tml_objects_destroy(self->objects);
	tml_machine_destroy(self->machine);
}

static void set(struct recorder *self, struct tml_track *track, uint64_t value)
{
	tml_track_set(self->writer, track, self->machine->now_ns, value);
}

static void set_holder(struct recorder *self, int32_t cpu, uint64_t identity)
{
	if (!tml_machine_ensure(self->machine, tml_vec_cover(&self->holders, (size_t)cpu)))
		return;
	struct tml_track **track = &self->holders.data[cpu];
	if (!*track)
		*track = tml_track_open(self->writer,
					tml_timeline_key((uint32_t)cpu, TML_TIMELINE_HOLDER));
	set(self, *track, identity);
}

static struct tml_cause cause_of_first_sight(struct tml_machine *m, const struct tml_thread *thread)
{
	if (thread->born_ns == TML_NO_TIME)
		return tml_unknown_cause(m, "the trace has not shown it yet");
	const struct tml_thread *parent = tml_machine_thread(m, thread->ppid);
	if (!parent || parent == thread)
		return tml_unknown_cause(m, "it was yet to be forked");
	return (struct tml_cause){ parent->serial, .is_birth = true };
}

static struct life *life_of(struct recorder *self, const struct tml_thread *thread)
{
	struct life *life = tml_thread_annex(thread, self->life_annex);
	if (tml_unlikely(!life->tracks))
		*life = (struct life){ tml_tracks_open(self->writer,
						       tml_timeline_key(thread->serial, 0), 1,
						       TML_THREAD_TIMELINE_COUNT),
				       TML_NO_TIME,
				       .cause = cause_of_first_sight(self->machine, thread) };
	return life;
}

static uint64_t phase_of(const struct life *life)
{
	return life->tracks[TML_TIMELINE_PHASE].value;
}

/** Whether it is a phase that something ends. That of a thread which is absent is its birth. */
static bool is_sleep(enum tml_phase_kind kind)
{
	return kind == TML_PHASE_ABSENT || kind >= TML_PHASE_ASLEEP;
}

/** Of several changes at one time, the first tells how the last phase that took any time ended. */
static void set_phase(struct recorder *self, struct life *life, uint64_t phase, uint64_t flags)
{
	uint64_t last = phase_of(life);
	if (life->phase_start_ns == self->machine->now_ns) {
		flags = last & PHASE_FLAGS;
	} else {
		flags |= ~last & TML_PHASE_PARITY;
		if (is_sleep(tml_phase_kind(last))) {
			set(self, &life->tracks[TML_TIMELINE_CAUSE], tml_cause_pack(life->cause));
			set(self, &life->tracks[TML_TIMELINE_TRANSIT], life->transit_ns);
		}
	}
	life->phase_start_ns = self->machine->now_ns;
	set(self, &life->tracks[TML_TIMELINE_PHASE],
	    phase ? phase | flags : flags & TML_PHASE_VOIDS_LAST);
}

/** glibc's mutexes wait while their word is 2. Conditions and pools of idle threads do not. */
static bool waits_for_mutex(const struct tml_machine *m, const struct tml_thread *thread)
{
	enum {
		WAIT = 0,
		LOCK_PI = 6,
		LOCK_PI2 = 13,
		COMMAND_MASK = 0x7f
	};
	const struct tml_object *object = tml_thread_object(m, thread);
	if (!object || object->shape->action != TML_ACT_FUTEX)
		return false;
	uint64_t command = object->arguments[TML_ARG_OTHER] & COMMAND_MASK;
	return command == LOCK_PI || command == LOCK_PI2 ||
	       (command == WAIT && (uint32_t)object->arguments[TML_ARG_FLAGS] == 2);
}

static enum tml_phase_kind kind_of_sleep(const struct tml_machine *m,
					 const struct tml_thread *thread)
{
	if (thread->departure == TML_DEPARTURE_UNINTERRUPTIBLE)
		return TML_PHASE_UNINTERRUPTIBLE;
	return waits_for_mutex(m, thread) ? TML_PHASE_LOCKED_OUT : TML_PHASE_ASLEEP;
}

/** The phase that @p thread is in now, with no flags, if it was in @p last. */
static uint64_t phase_for(const struct tml_machine *m, const struct tml_thread *thread,
			  uint64_t last)
{
	if (thread->cpu)
		return tml_phase_pack(TML_PHASE_RUNNING, thread->cpu->id);
	bool has_left = tml_phase_kind(last) == TML_PHASE_RUNNING;
	int32_t cpu =
		has_left || !last ? thread->left_cpu : TML_NO_CPU; // a cut starts with no phase
	switch (thread->status) {
	case TML_THREAD_NONE:
		return 0;
	case TML_THREAD_RUNNABLE:
		// A wake-up from before it blocked may have been used up. Another would show that.
		if (has_left && thread->wait == TML_WAIT_WOKEN)
			return tml_phase_pack(TML_PHASE_ASLEEP, cpu);
		return tml_phase_pack(TML_PHASE_RUNNABLE, (uint32_t)thread->run_queue < TML_MAX_CPUS
								  ? thread->run_queue
								  : TML_NO_CPU);
	case TML_THREAD_BLOCKED:
		return tml_phase_kind(last) >= TML_PHASE_ASLEEP
			       ? last
			       : tml_phase_pack(kind_of_sleep(m, thread), thread->left_cpu);
	case TML_THREAD_WAITING:
		return tml_phase_kind(last) >= TML_PHASE_ASLEEP
			       ? last
			       : tml_phase_pack(TML_PHASE_ASLEEP, cpu);
	default:
		return tml_phase_pack(TML_PHASE_UNKNOWN, TML_NO_CPU);
	}
}

static void expect(struct life *life, struct tml_cause cause)
{
	life->cause = cause;
	life->transit_ns = 0;
}

static void change_phase(struct recorder *self, const struct tml_thread *thread, struct life *life,
			 uint64_t phase)
{
	struct tml_machine *m = self->machine;
	enum tml_phase_kind kind = tml_phase_kind(phase), last = tml_phase_kind(phase_of(life));
	if (kind == TML_PHASE_UNKNOWN && last >= TML_PHASE_ASLEEP)
		expect(life, tml_unknown_cause(m, "events are missing"));
	life->is_woken &= kind == TML_PHASE_RUNNABLE;
	bool has_moved = last == TML_PHASE_RUNNABLE && kind == TML_PHASE_RUNNING &&
			 tml_phase_cpu(phase) != tml_phase_cpu(phase_of(life));
	set_phase(self, life, phase, has_moved ? TML_PHASE_VOIDS_LAST_CPU : 0);
	if (kind >= TML_PHASE_RUNNABLE && last < TML_PHASE_RUNNABLE) {
		uint32_t object =
			tml_machine_intern(m, tml_objects_describe(self->objects, thread));
		set(self, &life->tracks[TML_TIMELINE_SITE], tml_pair_pack(thread->call, object));
	}
	// One that was woken while it was still on its CPU waits for nobody.
	if (is_sleep(kind))
		expect(life, thread->wait ? (struct tml_cause){ .state = TML_PATH_RUNNABLE }
					  : tml_unknown_cause(m, "its wake-up was not traced"));
}

static void on_change(void *context, const struct tml_thread *thread)
{
	struct recorder *self = context;
	uint64_t identity = tml_pair_pack((uint32_t)thread->tid, thread->name);
	if (thread->cpu)
		set_holder(self, thread->cpu->id, identity);
	struct life *life = thread->is_idle ? NULL : life_of(self, thread);
	if (!life)
		return;
	uint64_t last = phase_of(life) & ~(uint64_t)PHASE_FLAGS;
	uint64_t phase = phase_for(self->machine, thread, last);
	life->is_woken |= !last && thread->wait == TML_WAIT_WOKEN;
	if (phase != last)
		change_phase(self, thread, life, phase);
	set(self, &life->tracks[TML_TIMELINE_IDENTITY], phase ? identity : 0);
	if (thread->pid != TML_UNKNOWN_ID)
		set(self, &life->tracks[TML_TIMELINE_PID], tml_pair_pack((uint32_t)thread->pid, 0));
}

static void on_doubt(void *context, const struct tml_thread *thread)
{
	struct recorder *self = context;
	struct life *life = thread->is_idle ? NULL : life_of(self, thread);
	if (life && tml_phase_kind(phase_of(life)) != TML_PHASE_UNKNOWN)
		set_phase(self, life, tml_phase_pack(TML_PHASE_UNKNOWN, TML_NO_CPU),
			  TML_PHASE_VOIDS_LAST);
}

/** If so, a thread that the trace has not shown has been asleep since its start. */
static bool has_seen_all_that_ran(const struct tml_machine *m)
{
	return m->known_cpu_count >= m->dialect.recording->cpu_count && !m->hole_edges;
}

static void on_wake(void *context, const struct tml_thread *thread, const struct tml_cpu *cpu,
		    bool is_birth)
{
	struct recorder *self = context;
	struct life *life = life_of(self, thread);
	enum tml_phase_kind kind = tml_phase_kind(phase_of(life));
	bool is_new = life->phase_start_ns == TML_NO_TIME;
	if (is_sleep(kind) && (!is_new || is_birth || has_seen_all_that_ran(self->machine))) {
		life->cause = tml_cause_of_wake(&self->clues, thread, cpu, &life->transit_ns);
		life->cause.is_birth = is_birth;
	} else if (kind == TML_PHASE_RUNNABLE && life->is_woken && !is_birth) {
		on_doubt(self, thread); // a runnable thread cannot be woken
	}
	life->is_woken = is_sleep(kind) || kind == TML_PHASE_UNKNOWN;
}

static void on_slice(void *context, const struct tml_slice *slice)
{
	struct recorder *self = context;
	set_holder(self, slice->cpu, 0);
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	struct recorder *self = context;
	const struct life *life = tml_thread_annex(thread, self->life_annex);
	if (life->tracks)
		tml_tracks_release(self->writer, life->tracks, self->machine->now_ns);
}

static struct tml_error *record(struct tml_source *source, struct tml_history_writer *writer,
				struct tml_intern *ret_names)
{
	TML_AUTO(recorder_deinit) struct recorder self = { .writer = writer };
	const struct tml_machine_spec spec = {
		.wants = { tml_sound_ops(source, TML_NEED_WAKEUPS), .returns = true,
			   .woken_names = true },
		.range = TML_ALL_TIME,
		.observer = { &self, on_slice, .on_thread = on_thread, .on_change = on_change,
			      .on_doubt = on_doubt, .on_wake = on_wake },
		.history = writer,
		.coverage = TML_COVERS_NOTHING,
	};
	TML_TRY(tml_machine_create(source, &spec, &self.machine));
	self.life_annex = tml_machine_add_annex(self.machine, sizeof(struct life));
	TML_TRY(tml_dialect_require(&self.machine->dialect, source, TML_NEED_WAKEUPS));
	TML_TRY(tml_clues_attach(&self.clues, self.machine, source));
	tml_clues_warn(&self.clues, source);
	TML_TRY(tml_objects_create(self.machine, source, &self.objects));
	TML_TRY(tml_machine_run(self.machine, source, TML_ALL_TIME, "indexing"));
	tml_machine_warn(self.machine, &source->options.monitor);
	*ret_names = self.machine->names;
	self.machine->names = (struct tml_intern){ 0 };
	return NULL;
}

const struct tml_index_part tml_timeline_part = { 1, TML_STATE_VERSION << 16 | TIMELINE_VERSION,
						  record };
