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

struct worker {
	struct tml_ctf_counter counter;
	struct tml_buf scratch;
	struct tml_batch batch;
};

struct job {
	struct tml_ctf_program program;
	struct tml_ctf_walk walk;
	TML_VEC(struct task) tasks;
	uint64_t total_bytes;
	TML_VEC(struct worker) workers;

	atomic_size_t next_task, next_worker;
	atomic_bool is_stopping; // a task has failed, so the later ones do not matter
	_Atomic uint64_t done_bytes;
};

static void job_deinit(struct job *job)
{
	tml_vec_each(task, &job->tasks) {
		tml_survey_deinit(&task->found);
		tml_error_destroy(task->error);
	}
	tml_vec_each(worker, &job->workers) {
		tml_ctf_counter_deinit(&worker->counter);
		tml_buf_deinit(&worker->scratch);
		tml_batch_deinit(&worker->batch);
	}
	tml_vec_deinit(&job->tasks);
	tml_vec_deinit(&job->workers);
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
	do {
		if (!tml_vec_push(&job->workers, (struct worker){ 0 }))
			return tml_error_nomem();
		TML_TRY(tml_ctf_counter_init(&job->workers.data[job->workers.count - 1].counter,
					     source->class_count));
	} while (job->workers.count < TML_MIN(source->options.jobs, job->tasks.count));
	return NULL;
}

/** @param monitor Empty but for the calling thread. */
static struct tml_error *run_task(struct job *job, struct worker *worker, struct task *task,
				  const struct tml_monitor *monitor)
{
	struct tml_ctf_walk walk = job->walk;
	walk.counter = &worker->counter;
	TML_AUTO(tml_ctf_walker_deinit) struct tml_ctf_walker walker = { 0 };
	TML_TRY(tml_ctf_walker_init(&walker, task->span, &walk));
	struct tml_batch *batch = &worker->batch;
	do {
		tml_batch_clear(batch);
		tml_ctf_walker_fill(&walker, &worker->scratch, batch);
		if (batch->error)
			return TML_TAKE(batch->error);
		tml_vec_each(loss, &batch->losses)
			TML_TRY(tml_survey_add_loss(&task->found, *loss));
		uint64_t done =
			atomic_fetch_add(&job->done_bytes, batch->input_bytes) + batch->input_bytes;
		TML_TRY(tml_progress(monitor, "reading", TML_MIN(done, job->total_bytes),
				     job->total_bytes));
	} while (!batch->is_last);
	task->times = walker.times;
	return NULL;
}

static void run_tasks(struct job *job, const struct tml_monitor *monitor)
{
	struct worker *worker = &job->workers.data[job->next_worker++];
	while (!job->is_stopping) {
		size_t index = job->next_task++;
		if (index >= job->tasks.count)
			return;
		struct task *task = &job->tasks.data[index];
		task->error = run_task(job, worker, task, monitor);
		if (task->error)
			job->is_stopping = true;
	}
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
	struct tml_ctf_counter *counter = &job->workers.data[0].counter;
	for (size_t i = 1; i < job->workers.count; i++)
		TML_TRY(tml_ctf_counter_absorb(counter, &job->workers.data[i].counter));
	return tml_ctf_counter_finish(counter, ret);
}

struct tml_error *tml_ctf_survey(struct tml_source *source, struct tml_range range,
				 struct tml_survey *ret)
{
	TML_AUTO(job_deinit) struct job job = { 0 };
	TML_TRY(plan_job(&job, (const struct tml_ctf_source *)source, range));
	struct tml_workers helpers = { 0 };
	tml_workers_start(&helpers, job.workers.count - 1, help, &job);
	run_tasks(&job, &source->options.monitor);
	tml_workers_join(&helpers);
	return gather(&job, &source->options.monitor, ret);
}
