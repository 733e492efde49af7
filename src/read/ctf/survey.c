// Counting needs no order, so the streams are cut into tasks that any thread may take. The results
// are then gathered in the order of the tasks, whatever the number of threads.
#include "base/workers.h"
#include "read/ctf/source.h"
#include "read/ctf/walker.h"

enum {
	MIN_TASK_SIZE = 1 << 20,
	MAX_TASKS = 1 << 14, // about; a larger input has larger tasks
};

struct task {
	struct tml_ctf_span span;
	struct tml_ctf_times times;
	struct tml_survey found; // the losses alone
	struct tml_error *error;
};

/** Where a task is worked on. A thread has two, and walks them abreast. */
struct track {
	struct task *task; // NULL if it is idle
	struct tml_ctf_walker walker;
	struct tml_ctf_counter counter;
	struct tml_buf scratch;
	struct tml_batch batch;
};

struct job {
	struct tml_ctf_program program;
	struct tml_ctf_walk walk;
	TML_VEC(struct task) tasks;
	uint64_t total_bytes;
	TML_VEC(struct track) tracks;

	atomic_size_t next_task, next_track;
	atomic_bool is_stopping; // a task has failed, so the later ones do not matter
	_Atomic uint64_t done_bytes;
};

static void job_deinit(struct job *job)
{
	tml_vec_each(task, &job->tasks) {
		tml_survey_deinit(&task->found);
		tml_error_destroy(task->error);
	}
	tml_vec_each(track, &job->tracks) {
		tml_ctf_counter_deinit(&track->counter);
		tml_buf_deinit(&track->scratch);
		tml_batch_deinit(&track->batch);
	}
	tml_vec_deinit(&job->tasks);
	tml_vec_deinit(&job->tracks);
	tml_ctf_program_deinit(&job->program);
}

static struct tml_error *add_tasks(struct job *job, struct tml_ctf_span span, uint64_t task_size)
{
	const struct tml_ctf_extent *extents = span.stream->extents.list.data;
	uint64_t size = 0;
	for (size_t first = span.first, i = first; i < span.end; i++) {
		size += extents[i].end - extents[i].offset;
		if (size < task_size && i + 1 < span.end)
			continue;
		if (!tml_vec_push(&job->tasks,
				  (struct task){ .span = { span.stream, first, i + 1 } }))
			return tml_error_nomem();
		job->total_bytes += size;
		first = i + 1;
		size = 0;
	}
	return NULL;
}

static struct tml_error *plan_job(struct job *job, const struct tml_ctf_source *ctf,
				  struct tml_range range)
{
	const struct tml_source *source = &ctf->source;
	TML_TRY(tml_ctf_program_compile(source, &ctf->traces, NULL, &job->program));
	job->walk = (struct tml_ctf_walk){ &job->program, range, TML_CTF_WINDOW_SIZE,
					   .salvage = source->options.salvage };
	tml_vec_each(stream, &ctf->streams.list) {
		struct tml_ctf_span span;
		TML_TRY(tml_ctf_stream_seek(stream, range, &span));
		TML_TRY(add_tasks(job, span, TML_MAX(source->size / MAX_TASKS, MIN_TASK_SIZE)));
	}
	size_t threads = TML_MAX(TML_MIN(source->options.jobs, (job->tasks.count + 1) / 2), 1);
	for (size_t i = 0; i < 2 * threads; i++) {
		if (!tml_vec_push(&job->tracks, (struct track){ 0 }))
			return tml_error_nomem();
		TML_TRY(tml_ctf_counter_init(&job->tracks.data[i].counter, source->class_count));
	}
	return NULL;
}

static void begin_window(struct track *track)
{
	tml_batch_clear(&track->batch);
	tml_ctf_walker_begin(&track->walker, &track->scratch, &track->batch);
}

static void end_task(struct job *job, struct track *track, struct tml_error *err)
{
	struct task *task = TML_TAKE(track->task);
	task->error = err;
	task->times = track->walker.times;
	tml_ctf_walker_deinit(&track->walker);
	if (err)
		job->is_stopping = true;
}

/** Gives an idle track the next task, if there is one. */
static void take_task(struct job *job, struct track *track)
{
	size_t index = job->is_stopping ? SIZE_MAX : job->next_task++;
	if (index >= job->tasks.count)
		return;
	track->task = &job->tasks.data[index];
	struct tml_ctf_walk walk = job->walk;
	walk.counter = &track->counter;
	struct tml_error *err = tml_ctf_walker_init(&track->walker, track->task->span, &walk);
	if (err)
		end_task(job, track, err);
	else
		begin_window(track);
}

static struct tml_error *finish_window(struct job *job, struct track *track,
				       const struct tml_monitor *monitor)
{
	struct tml_batch *batch = &track->batch;
	tml_ctf_walker_finish(&track->walker);
	if (batch->error)
		return TML_TAKE(batch->error);
	tml_vec_each(loss, &batch->losses)
		TML_TRY(tml_survey_add_loss(&track->task->found, *loss));
	uint64_t done = atomic_fetch_add(&job->done_bytes, batch->input_bytes) + batch->input_bytes;
	return tml_progress(monitor, "reading", TML_MIN(done, job->total_bytes), job->total_bytes);
}

/** Finishes the track's window, and begins the next one of this task or of another. */
static void move_on(struct job *job, struct track *track, const struct tml_monitor *monitor)
{
	struct tml_error *err = finish_window(job, track, monitor);
	if (err || track->batch.is_last) {
		end_task(job, track, err);
		take_task(job, track);
	} else {
		begin_window(track);
	}
}

/** @param monitor Empty but for the calling thread. */
static void run_tasks(struct job *job, const struct tml_monitor *monitor)
{
	struct track *a = &job->tracks.data[atomic_fetch_add(&job->next_track, 2)], *b = a + 1;
	take_task(job, a);
	take_task(job, b);
	while (a->task && b->task) {
		tml_ctf_walkers_count(&a->walker, &b->walker);
		move_on(job, tml_ctf_walker_is_busy(&a->walker) ? b : a, monitor);
	}
	for (struct track *last = a->task ? a : b; last->task;)
		move_on(job, last, monitor);
}

static void *help(void *job)
{
	run_tasks(job, &(struct tml_monitor){ 0 });
	return NULL;
}

/** Carries the times of a stream's tasks so far, in @p stream, over the next task's. */
static void join_times(struct tml_ctf_times *stream, const struct tml_ctf_times *next)
{
	struct tml_ctf_oddity *step_back = &stream->oddities[TML_CTF_STEP_BACK];
	if (!step_back->file && next->first_ns != TML_NO_TIME && next->first_ns < stream->last_ns)
		*step_back =
			(struct tml_ctf_oddity){ next->first_file, next->first_offset,
						 tml_elapsed(next->first_ns, stream->last_ns) };
	for (size_t kind = 0; kind < TML_CTF_ODDITY_COUNT; kind++) {
		if (!stream->oddities[kind].file)
			stream->oddities[kind] = next->oddities[kind];
	}
	if (next->first_file)
		stream->last_ns = next->last_ns;
}

static struct tml_error *warn_of_oddities(const struct tml_ctf_times *times,
					  const struct tml_monitor *monitor)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (enum tml_ctf_oddity_kind kind = 0; kind < TML_CTF_ODDITY_COUNT; kind++) {
		if (!times->oddities[kind].file)
			continue;
		const char *warning = tml_ctf_oddity_describe(kind, &times->oddities[kind], &arena);
		if (!warning)
			return tml_error_nomem();
		tml_warn(monitor, "%s", warning);
	}
	return NULL;
}

static struct tml_error *gather(struct job *job, const struct tml_monitor *monitor,
				struct tml_survey *ret)
{
	ret->bounds = TML_NO_BOUNDS;
	struct tml_ctf_times stream = { .last_ns = TML_NO_TIME };
	tml_vec_each(task, &job->tasks) {
		if (task->error)
			return TML_TAKE(task->error);
		tml_bounds_widen(&ret->bounds, task->times.bounds.first_ns);
		tml_bounds_widen(&ret->bounds, task->times.bounds.last_ns);
		tml_vec_each(loss, &task->found.losses)
			TML_TRY(tml_survey_add_loss(ret, *loss));
		join_times(&stream, &task->times);
		if (task + 1 == job->tasks.data + job->tasks.count ||
		    task[1].span.stream != task->span.stream) {
			TML_TRY(warn_of_oddities(&stream, monitor));
			stream = (struct tml_ctf_times){ .last_ns = TML_NO_TIME };
		}
	}
	struct tml_ctf_counter *counter = &job->tracks.data[0].counter;
	for (size_t i = 1; i < job->tracks.count; i++)
		TML_TRY(tml_ctf_counter_absorb(counter, &job->tracks.data[i].counter));
	return tml_ctf_counter_finish(counter, ret);
}

struct tml_error *tml_ctf_survey(struct tml_source *source, struct tml_range range,
				 struct tml_survey *ret)
{
	TML_AUTO(job_deinit) struct job job = { 0 };
	TML_TRY(plan_job(&job, (const struct tml_ctf_source *)source, range));
	struct tml_workers helpers = { 0 };
	tml_workers_start(&helpers, job.tracks.count / 2 - 1, help, &job);
	run_tasks(&job, &source->options.monitor);
	tml_workers_join(&helpers);
	return gather(&job, &source->options.monitor, ret);
}
