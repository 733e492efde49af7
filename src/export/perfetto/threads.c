#include "export/perfetto/threads.h"

static void describe_process(struct tml_pf_threads *threads, const struct tml_pf_thread *leader)
{
	struct tml_pf_message track =
		tml_pf_begin_packet(threads->writer, leader->since_ns, TML_PF_PACKET_TRACK);
	tml_pb_put_varint(track.buf, TML_PF_TRACK_UUID, ++threads->writer->last_uuid);
	size_t process = tml_pb_begin(track.buf, TML_PF_TRACK_PROCESS);
	tml_pb_put_explicit(track.buf, TML_PF_PROCESS_PID, (uint32_t)leader->tid);
	tml_pf_put_text(track.buf, TML_PF_PROCESS_NAME,
			tml_intern_text(&threads->names, leader->name));
	tml_pb_end(track.buf, process);
	tml_pf_end(track);
}

static void put_rename(struct tml_pf_threads *threads, const struct tml_pf_thread *thread)
{
	struct tml_pf_message event = tml_pf_begin_ftrace(threads->writer, thread->since_ns, 0,
							  thread->tid, TML_PF_FTRACE_RENAME);
	tml_pb_put_varint(event.buf, TML_PF_RENAME_TID, (uint32_t)thread->tid);
	tml_pf_put_text(event.buf, TML_PF_RENAME_COMM,
			tml_intern_text(&threads->names, thread->name));
	tml_pf_end(event);
}

static void describe(struct tml_pf_threads *threads, const struct tml_pf_thread *thread)
{
	// A description needs a PID. Events name a thread too, so only a track is worth a guess.
	if (thread->pid == TML_UNKNOWN_ID && !thread->has_tracks) {
		if (thread->name && thread->last_ns == TML_NO_TIME)
			put_rename(threads, thread);
		return;
	}
	int32_t pid = thread->pid == TML_UNKNOWN_ID ? thread->tid : thread->pid;
	if (pid == thread->tid && thread->name)
		describe_process(threads, thread);
	struct tml_pf_message track =
		tml_pf_begin_packet(threads->writer, thread->since_ns, TML_PF_PACKET_TRACK);
	tml_pb_put_varint(track.buf, TML_PF_TRACK_UUID, thread->track);
	size_t start = tml_pb_begin(track.buf, TML_PF_TRACK_THREAD);
	tml_pb_put_explicit(track.buf, TML_PF_THREAD_PID, (uint32_t)pid);
	tml_pb_put_explicit(track.buf, TML_PF_THREAD_TID, (uint32_t)thread->tid);
	if (thread->name)
		tml_pf_put_text(track.buf, TML_PF_THREAD_NAME,
				tml_intern_text(&threads->names, thread->name));
	tml_pb_end(track.buf, start);
	tml_pf_end(track);
}

static void start(struct tml_pf_threads *threads, struct tml_pf_thread *record, int32_t tid,
		  int64_t since_ns)
{
	struct tml_pf_writer *writer = threads->writer;
	*record = (struct tml_pf_thread){ tid,
					  TML_UNKNOWN_ID,
					  .track = ++writer->last_uuid,
					  .since_ns = tml_pf_clip(writer, since_ns),
					  .last_ns = TML_NO_TIME,
					  .calls_end_ns = TML_NO_TIME };
}

static struct tml_pf_thread *holder_of(struct tml_pf_threads *threads, int32_t tid, int64_t born_ns)
{
	struct tml_pf_thread *record = tml_map_get_pointer(&threads->by_tid, (uint32_t)tid);
	if (tml_likely(record))
		return record;
	record = tml_arena_alloc(&threads->arena, sizeof(*record));
	if (!tml_pf_ensure(threads->writer,
			   record && tml_map_set_pointer(&threads->by_tid, (uint32_t)tid, record)))
		return &threads->spare;
	start(threads, record, tid, born_ns);
	return record;
}

/** A thread that takes its leader's TID by an exec has lived beside it, and so continues it. */
static bool succeeds(const struct tml_thread *thread, const struct tml_pf_thread *record)
{
	return record->serial && thread->serial > record->serial &&
	       (thread->born_ns == TML_NO_TIME || thread->born_ns >= record->last_ns);
}

/** The end of a leader is that of its process, so it comes as late as it can. */
static void replace(struct tml_pf_threads *threads, struct tml_pf_thread *record, int64_t born_ns)
{
	int64_t freed_ns = TML_MAX(record->last_ns, record->since_ns) + 1;
	if (born_ns > freed_ns)
		freed_ns = born_ns - 1;
	describe(threads, record);
	struct tml_pf_message event =
		tml_pf_begin_ftrace(threads->writer, freed_ns, 0, 0, TML_PF_FTRACE_FREE);
	tml_pb_put_varint(event.buf, TML_PF_TASK_TID, (uint32_t)record->tid);
	tml_pf_end(event);
	start(threads, record, record->tid, freed_ns + 1);
}

static void set_name(struct tml_pf_threads *threads, struct tml_pf_thread *record,
		     struct tml_text name)
{
	if (name.size && !tml_text_equal(name, tml_intern_text(&threads->names, record->name)))
		tml_pf_ensure(threads->writer,
			      (record->name = tml_intern_add(&threads->names, name)));
}

static void learn(struct tml_pf_threads *threads, struct tml_pf_thread *record,
		  const struct tml_machine *machine, const struct tml_thread *thread)
{
	if (succeeds(thread, record))
		replace(threads, record, thread->born_ns);
	if (thread->serial < record->serial)
		return;
	record->serial = thread->serial;
	if (thread->pid != TML_UNKNOWN_ID)
		record->pid = thread->pid;
	set_name(threads, record, tml_machine_name(machine, thread->name));
}

struct tml_pf_thread *tml_pf_thread_of(struct tml_pf_threads *threads,
				       const struct tml_machine *machine,
				       const struct tml_thread *thread)
{
	struct tml_pf_thread *record = holder_of(threads, thread->tid, thread->born_ns);
	if (tml_likely(record->serial == thread->serial && record->pid == thread->pid))
		return record;
	learn(threads, record, machine, thread);
	// A process is named after its leader, which may be filtered out or never run.
	const struct tml_thread *leader = tml_machine_thread(machine, thread->pid);
	if (leader && leader != thread)
		learn(threads, holder_of(threads, leader->tid, leader->born_ns), machine, leader);
	return record;
}

struct tml_pf_thread *tml_pf_thread_named(struct tml_pf_threads *threads, int32_t tid, int32_t pid,
					  struct tml_text name)
{
	struct tml_pf_thread *record = holder_of(threads, tid, TML_NO_TIME);
	if (record->pid == TML_UNKNOWN_ID)
		record->pid = pid;
	if (!record->serial || !record->name)
		set_name(threads, record, name);
	return record;
}

void tml_pf_threads_retire(struct tml_pf_threads *threads, const struct tml_machine *machine,
			   const struct tml_thread *thread)
{
	struct tml_pf_thread *record = tml_map_get_pointer(&threads->by_tid, (uint32_t)thread->tid);
	if (record && record->serial == thread->serial)
		learn(threads, record, machine, thread);
}

struct tml_error *tml_pf_threads_finish(struct tml_pf_threads *threads)
{
	for (size_t i = 0; i < threads->by_tid.capacity; i++) {
		struct tml_map_entry entry = threads->by_tid.entries[i];
		if (entry.value)
			describe(threads, tml_map_get_pointer(&threads->by_tid, entry.key));
		TML_TRY(tml_pf_drain(threads->writer));
	}
	return NULL;
}

void tml_pf_threads_deinit(struct tml_pf_threads *threads)
{
	tml_map_deinit(&threads->by_tid);
	tml_intern_deinit(&threads->names);
	tml_arena_deinit(&threads->arena);
}
